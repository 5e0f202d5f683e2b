"""The network as traffic uses it: who is in each lane, and who holds each turn."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from ..city.driving import (
    CLEAR,
    SPACING,
    SPEED_SPREAD,
    STOP_SHORT,
    braking_distance,
    notice_distance,
)
from ..city.layout import Lane
from ..city.network import RoadNetwork
from ..city.path_table import PathTable
from ..city.paths import NO_LINK, Path, length_of
from ..city.turns import Turn
from ..level import Control
from .conflicts import ConflictFinder
from .fleet import Fleet

_PEEP = 10.0  # Metres from the line at which a car that yields can see whether to go.
_AT_LINE = 0.05
# Seconds of waiting after which a car that yields comes before newcomers with right of way.
_MINOR_PATIENCE = 20.0
_ACROSS_PATIENCE = 6.0


class Zone(NamedTuple):
    """A part of a lane or a turn with one speed limit and one curvature."""

    end: float
    link: int
    limit: float
    top_speed: float
    slow: float
    """The station where braking for the zones after this one would end in a stop."""


@dataclass(eq=False, slots=True)
class Junction:
    """The lanes that end at one waypoint, and how long cars have waited there."""

    waypoint: int
    control: Control
    entries: list[Queue] = field(default_factory=list)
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
    foes: list[Move] = field(default_factory=list)
    foes_held: int = 0
    """How many permits are out for the moves that conflict with it."""
    obstructed: bool = False

    def room(self) -> int:
        """How many more cars could get through it."""
        return 0 if self.obstructed else self.exit.room()


@dataclass(eq=False, slots=True)
class Place:
    """A car's place in a lane, which it has from its permit to enter until it is clear again."""

    car: Car
    queue: Queue
    origin: float
    """The car's odometer at the start of the lane."""
    slot: int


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
        self.turning = False
        self.clearing = False
        """Whether its centre is in the exit lane and its tail still in the junction."""
        self.swerve: Swerve | None = None
        self.zone = 0
        self.link = NO_LINK
        self.target_speed = 0.0
        self.act_at = 0.0
        """The odometer reading of its next decision."""
        self.stood = 0
        """The steps that it had spent standing when it left its last junction."""


class Queue:
    """A lane and the cars in it, the foremost first. Those with a permit to leave lead it."""

    def __init__(
        self,
        lane: Lane,
        zones: list[Zone],
        base: float,
        carriageway: Carriageway,
        ends: tuple[Junction, Junction],
    ) -> None:
        self.lane, self.zones, self.base, self.carriageway = lane, zones, base, carriageway
        self.source, self.junction = ends
        self.length = lane.length
        self.joints = [0.0, *accumulate(piece.length for piece in lane.path)]
        self.line = lane.length - STOP_SHORT
        """The station of a car that waits at the end."""
        self.capacity = cars_up_to(self.line)
        self.top_speed = max(zone.top_speed for zone in zones)
        self.lit = self.junction.control == "light"
        self.open = not self.lit
        self.last_call = math.inf
        """The time of the last step before its light turns red."""
        self.obstructed: list[float] = []
        """The stations that obstacles cover, in order."""
        self.ceiling = self.capacity
        """While it is obstructed: the cars that fit before the obstacle, and those beyond it."""
        self.moves: dict[Carriageway, Move] = {}
        self.places: list[Place] = []
        self.permits = 0
        self.served = 0.0
        """When it last got a permit, or a new green."""
        self.run_claim = self.run_end = 0.0
        """The claim that cars take over from the one ahead, and until when."""

    def room(self) -> int:
        """How many more cars may enter."""
        if self.obstructed:
            return min(self.ceiling, self.capacity) - len(self.places)
        # A light can take a permit back, so there a car counts until it has gone.
        return self.capacity - len(self.places) + (0 if self.lit else self.permits)

    def zone_at(self, station: float) -> int:
        return min(bisect_right(self.zones, station, key=attrgetter("end")), len(self.zones) - 1)

    def waiting(self) -> Car | None:
        """The first car with no permit, if it has asked for one."""
        if self.permits < len(self.places):
            place = self.places[self.permits]
            car = place.car
            if car.asked < math.inf and not car.permit and car.place is place:
                return car
        return None

    def insert(self, position: int, place: Place, fleet: Fleet) -> None:
        self.places.insert(position, place)
        self._follow(position, fleet)
        self._follow(position + 1, fleet)

    def remove(self, place: Place, fleet: Fleet) -> None:
        position = self.places.index(place)
        del self.places[position]
        fleet.offset[place.slot] = math.inf
        self._follow(position, fleet)

    def _follow(self, position: int, fleet: Fleet) -> None:
        places = self.places
        if position >= len(places):
            return
        place = places[position]
        if position:
            ahead = places[position - 1]
            fleet.leader[place.slot] = ahead.car.index
            fleet.offset[place.slot] = place.origin - ahead.origin - SPACING
        else:
            fleet.offset[place.slot] = math.inf


class Streets:
    """The lanes and turns that a car can keep driving round. It would never leave the others."""

    def __init__(self, network: RoadNetwork, lateral_limit: float) -> None:
        turns = [turn for turn in network.turns if turn.circulates]
        lanes = [network.lanes[i] for i in sorted({turn.from_lane for turn in turns})]
        self.paths = PathTable([each.path for each in lanes] + [each.path for each in turns])
        controls = {waypoint.id: waypoint.control for waypoint in network.roads.waypoints}
        ids = sorted({turn.waypoint for turn in turns})
        self.junctions = {id_: Junction(id_, controls[id_]) for id_ in ids}
        self.queues: dict[int, Queue] = {}
        for lane, base in zip(lanes, self.paths.bases, strict=False):
            carriageway = self.queues[lane.index - 1].carriageway if lane.number else Carriageway()
            ends = self.junctions[lane.waypoints[0]], self.junctions[lane.waypoints[-1]]
            limits = [network.roads.links[piece.link].speed_limit for piece in lane.path]
            queue = Queue(
                lane, _zones(lane.path, limits, lateral_limit, math.inf), base, carriageway, ends
            )
            self.queues[lane.index] = queue
            carriageway.queues.append(queue)
            queue.junction.entries.append(queue)
        self.moves = [
            self._add_move(turn, base, lateral_limit)
            for turn, base in zip(turns, self.paths.bases[len(lanes) :], strict=True)
        ]
        finder = ConflictFinder()
        for junction in self.junctions.values():
            moves = [move for queue in junction.entries for move in queue.moves.values()]
            for move, foes in zip(moves, finder.among([each.turn for each in moves]), strict=True):
                move.foes = [moves[i] for i in foes]

    def _add_move(self, turn: Turn, base: float, lateral_limit: float) -> Move:
        entry, exit_ = self.queues[turn.from_lane], self.queues[turn.to_lane]
        limits = [turn.speed_limit] * len(turn.path)
        zones = _zones(turn.path, limits, lateral_limit, turn.length + _entry_slow(exit_.zones))
        patience = _ACROSS_PATIENCE * turn.across + _MINOR_PATIENCE * (turn.minor and not entry.lit)
        if entry.junction.control == "stop":
            patience, notice = 0.0, _AT_LINE
        elif patience:
            notice = _PEEP
        else:
            notice = notice_distance(entry.top_speed)
        slow = _entry_slow(zones)
        move = Move(
            turn, entry, exit_, base, turn.length, zones, slow, entry.line - notice, patience
        )
        entry.moves[exit_.carriageway] = move
        if exit_.carriageway not in entry.carriageway.exits:
            entry.carriageway.exits += [exit_.carriageway] * len(exit_.carriageway.queues)
        return move


def cars_up_to(station: float) -> int:
    """How many cars can queue clear of the junction behind, with the first at that station."""
    return 1 + math.floor((station - CLEAR - 0.2) / SPACING)


def _entry_slow(zones: list[Zone]) -> float:
    return min(braking_distance(zones[0].top_speed), zones[0].slow)


def _zones(path: Path, limits: list[float], lateral_limit: float, slow: float) -> list[Zone]:
    """`limits` are each piece's speed limit, and `slow` is for whatever lies beyond the path."""
    zones: list[Zone] = []
    end = length_of(path)
    for piece, limit in zip(path[::-1], limits[::-1], strict=True):
        top_speed = min(limit + SPEED_SPREAD[1], math.sqrt(lateral_limit * piece.radius))
        if not zones or (zones[-1].link, zones[-1].top_speed) != (piece.link, top_speed):
            zones.append(Zone(end, piece.link, limit, top_speed, slow))
        end -= piece.length
        slow = min(slow, end + braking_distance(top_speed))
    return zones[::-1]
