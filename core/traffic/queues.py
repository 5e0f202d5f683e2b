"""Who is in each lane, and who holds each turn.

A station is a distance along one lane or turn. A mark is a place on the one axis that they all lie
on (see `PathTable`): a lane's or a turn's `base`, plus the station. A permit is leave to pass a
stop line, and a move's foes are the moves that a car on it could hit.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..city.driving import CLEAR, SPACING, STOP_SHORT
from ..city.layout import Lane
from ..city.paths import NO_LINK
from ..city.turns import Turn
from ..level import Control
from .conflicts import Conflicts
from .fleet import Fleet


@dataclass(frozen=True, slots=True)
class Zone:
    """A part of a lane or a turn with one speed limit and one curvature."""

    end: float
    link: int
    limit: float
    top_speed: float
    slow: float
    """The station where braking for the zones after this one would end in a stop."""


class Span(NamedTuple):
    """The stations of a lane or a turn between which a car's centre is too near an obstacle."""

    first: float
    last: float
    obstacle: int
    """Its place in the list, or `ONCOMING_CAR`."""
    since: float = math.inf
    """When it came to stand there."""
    speed: float | None = None
    """How fast it goes the cars' way, if it is said to move at all."""

    def meets(self, first: float, last: float) -> bool:
        return self.first < last and first < self.last


ONCOMING_CAR = -1
"""A car that has borrowed the lane, to pass an obstacle in its own."""


@dataclass(eq=False, slots=True)
class Junction:
    """The lanes that end at one junction, and how long cars have waited there."""

    waypoint: int
    control: Control
    portal: bool
    all_stop: bool = False
    """Whether every road stops, so that cars go strictly in order of arrival."""
    entries: list[Queue] = field(default_factory=list)
    conflicts: Conflicts | None = None
    """Only at a large junction, where a car may follow its foes in before they are clear."""
    inside: list[Car] = field(default_factory=list)
    """At a large junction, the cars that are past their lines."""
    stale: bool = False
    """Whether it is listed to be looked at again."""
    recall: float = 0.0
    """When a timer will next list it."""
    passed: int = 0
    total_wait: float = 0.0
    longest_wait: float = 0.0


@dataclass(eq=False, slots=True)
class Carriageway:
    """One side of a road: its lanes that run in one direction, from a junction to the next."""

    queues: list[Queue] = field(default_factory=list)
    exits: list[Carriageway] = field(default_factory=list)
    """Each is listed once for each of its lanes, so that wider roads draw more cars."""
    feeders: list[Carriageway] = field(default_factory=list)
    """Those that it is an exit of."""
    jammed: bool = False
    """Whether cars stand long on it, or on every way on from it."""


@dataclass(eq=False, slots=True)
class Move:
    """A turn, and the cars that have a permit for it."""

    turn: Turn
    entry: Queue
    exit: Queue
    base: float
    length: float
    zones: list[Zone]
    slow: float
    """As a zone's, for a car that is about to enter."""
    ask: float
    """The station of the entry lane at which a car asks for a permit."""
    patience: float
    number: int = 0
    """Its place among its junction's moves."""
    foes: tuple[Move, ...] = ()
    foes_held: int = 0
    """How many permits are out for the moves that conflict with it."""
    spare: int = 0
    """How many cars may queue on its last part for a short exit lane, in no other lane's way."""
    rivals: list[Move] = field(default_factory=list)
    """The moves that it merges with. Their cars fall into line, and bar each other no permit."""
    obstructed: list[Span] = field(default_factory=list)
    claimed: list[Span] = field(default_factory=list)

    def room(self) -> int:
        """How many more cars could get through it."""
        if self.obstructed:
            return 0
        return self.exit.room() + (self.spare if self.exit.ceiling is None else 0)


@dataclass(eq=False, slots=True)
class Place:
    """A car's place in a lane, which it has from its permit to enter until it is clear again."""

    car: Car
    queue: Queue
    origin: float
    """The car's odometer at the start of the lane."""
    slot: int

    def station(self, fleet: Fleet) -> float:
        """How far along the lane the car is. It is negative in the junction before."""
        return fleet.odometer[self.car.index] - self.origin

    def follow(self, ahead: Place, fleet: Fleet) -> None:
        fleet.leader[self.slot] = ahead.car.index
        fleet.offset[self.slot] = self.origin - ahead.origin - SPACING


@dataclass(eq=False, slots=True)
class Swerve:
    """A lane change: the car is already on its new lane, less a sideways shift that fades."""

    car: int
    mark: float
    length: float
    shift: float
    """To the right."""
    top_speed: float
    first_row: int
    end_row: int | None = None
    out: float | None = None
    """For a pass on the oncoming lane, the earlier mark from which the shift builds up."""

    def at(self, mark: float) -> tuple[float, float]:
        """The shift at that mark, and how steeply the car is moving to the left."""
        share, way = (mark - self.mark) / self.length, 1.0
        if self.out is not None and share < 0.0:
            share, way = 1.0 - (mark - self.out) / self.length, -1.0
        share = min(max(share, 0.0), 1.0)
        shift = self.shift * (1.0 - share * share * (3.0 - 2.0 * share))
        return shift, way * self.shift * 6.0 * share * (1.0 - share) / self.length


class Car:
    """What is known about a car besides its motion."""

    def __init__(self, index: int, queue: Queue, station: float) -> None:
        self.index = index
        self.place = Place(self, queue, -station, index)
        self.other: Place | None = None
        """In the lane beyond the junction, the lane before it, or the lane that it is leaving."""
        self.route: list[Carriageway] = []
        self.move: Move | None = None
        self.asked = math.inf
        """When it asked for the permit that it is waiting for, or has."""
        self.permit = False
        self.turn_origin = 0.0
        """Its odometer at the start of the turn that it has a permit for."""
        self.after: dict[Car, float] = {}
        """The foes that it has followed into a junction, and how far each lets it go by now."""
        self.before: list[Car] = []
        """The foes that have followed it in."""
        self.turning = False
        self.clearing = False
        """Whether its centre is in the exit lane and its tail still in the junction."""
        self.swerve: Swerve | None = None
        self.away = False
        """Whether it has left by a portal. Its `place` is then the one that it gave up."""
        self.zone = 0
        self.link = NO_LINK
        self.target_speed = 0.0
        self.act_at = 0.0
        """The odometer reading of its next decision."""

    def marks_ahead(self, metres: Floats, fleet: Fleet) -> Floats:
        """Its marks once it has driven so much further, up to a line that it has no permit for."""
        queue, move, here = self.place.queue, self.move, self.place.station(fleet)
        stations = here + metres
        if not (move and self.permit) or self.clearing:
            held: Floats = np.minimum(stations, min(max(queue.line, here), queue.length))
            return queue.base + held
        turned = stations - queue.length
        beyond = move.exit.base + np.minimum(turned - move.length, max(move.exit.line, 0.0))
        onward = np.where(turned < move.length, move.base + turned, beyond)
        return np.where(turned < 0.0, queue.base + stations, onward)


@dataclass(eq=False, repr=False, slots=True)
class Queue:
    """A lane and the cars in it, the foremost first. Those with a permit to leave lead it."""

    lane: Lane
    zones: list[Zone]
    base: float
    carriageway: Carriageway
    source: Junction
    junction: Junction
    lit: bool
    stops: bool
    """Whether it ends at a stop sign."""
    length: float = field(init=False)
    joints: list[float] = field(init=False)
    line: float = field(init=False)
    """The station of a car that waits at the end."""
    hold: float = field(init=False)
    """How far a car may drive with no permit."""
    capacity: int = field(init=False)
    top_speed: float = field(init=False)
    open: bool = field(init=False)
    last_call: float = math.inf
    """The time of the last step before its light turns red."""
    cycle: float = 0.0
    """Its light's, in seconds."""
    obstructed: list[Span] = field(default_factory=list)
    """What obstacles cover, in order."""
    claimed: list[Span] = field(default_factory=list)
    """What moving obstacles are about to cover."""
    brushed: list[Span] = field(default_factory=list)
    """What standing obstacles reach into, even if a car in the middle of the lane gets by."""
    oncoming: Queue | None = None
    """The other lane of a street that has just two, and no median."""
    ceiling: int | None = None
    """While it is blocked: the cars that fit before the obstacle, and those beyond it."""
    moves: dict[Carriageway, Move] = field(default_factory=dict)
    places: list[Place] = field(default_factory=list)
    permits: int = 0
    crossed: int = 0
    """How many of the cars with a permit are past the line."""
    served: float = 0.0
    """When it last got a permit, or a new green."""
    last_crossed: float = 0.0
    """When a car last went past its line."""
    run_claim: float = 0.0
    """The claim that cars take over from the one ahead, until `run_end`."""
    run_end: float = 0.0

    def __post_init__(self) -> None:
        self.length = self.lane.length
        self.joints = [0.0, *accumulate(piece.length for piece in self.lane.path)]
        self.line = self.length - STOP_SHORT
        self.hold = math.inf if self.junction.portal else self.line
        self.capacity = cars_up_to(self.line)
        self.top_speed = max(zone.top_speed for zone in self.zones)
        self.open = not self.lit

    def room(self) -> int:
        """How many more cars may enter."""
        if self.ceiling is not None:
            return min(self.ceiling, self.capacity) - len(self.places)
        if self.junction.portal:
            return self.capacity
        # A light can take a permit back, so there a car counts until it is past the line.
        return self.capacity - len(self.places) + (self.crossed if self.lit else self.permits)

    def fenced_from(self, other: Queue, first: float, last: float) -> bool:
        """Whether something that is in no car's way stands between the two lanes there."""
        between = {span.obstacle for span in other.brushed}
        between -= {span.obstacle for span in self.obstructed}
        return any(span.obstacle in between and span.meets(first, last) for span in self.brushed)

    def zone_at(self, station: float) -> int:
        if station < self.zones[0].end:
            return 0
        return min(bisect_right(self.zones, station, key=attrgetter("end")), len(self.zones) - 1)

    def waiting(self) -> Car | None:
        """The first car with no permit, if it has asked for one."""
        if self.permits < len(self.places):
            place = self.places[self.permits]
            car = place.car
            if car.asked < math.inf and not car.permit and car.place is place:
                return car
        return None

    def first_since(self, car: Car) -> float:
        """Since when the car that is `waiting` has done so at the head of the lane."""
        return max(car.asked, self.last_crossed)

    def insert(self, position: int, place: Place, fleet: Fleet) -> None:
        places = self.places
        if position:
            place.follow(places[position - 1], fleet)
        if position < len(places):
            places[position].follow(place, fleet)
        places.insert(position, place)

    def remove(self, place: Place, fleet: Fleet) -> None:
        places = self.places
        position = places.index(place)
        del places[position]
        fleet.offset[place.slot] = math.inf
        if position == len(places):
            return
        if position:
            places[position].follow(places[position - 1], fleet)
        else:
            fleet.offset[places[0].slot] = math.inf


def cars_up_to(station: float) -> int:
    """How many cars can queue clear of the junction behind, with the first at that station."""
    return 1 + math.floor((station - CLEAR - 0.2) / SPACING)
