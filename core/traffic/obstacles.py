"""Things in the road that the simulation does not drive, such as a game's player."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .. import inputs
from ..arrays import norm
from ..city.crossings import HEADROOM
from ..city.driving import CAR_LENGTH, CAR_WIDTH, HALF_CAR
from ..errors import TrackwrightError
from ..limits import FARTHEST, MOST_OBSTRUCTED_METRES, limit_length
from .fleet import Fleet
from .permits import Permits
from .queues import Move, cars_up_to
from .streets import Streets

_SAMPLING = 0.5
_CLEARANCE = CAR_WIDTH / 2.0 + 0.5  # How near to a lane's centre line an obstacle is in the way.
_STAND_OFF = HALF_CAR + 1.0


@dataclass(frozen=True, slots=True)
class Obstacle:
    """A box that cars stop for. With no height in its position, it is on every deck."""

    position: Sequence[float]
    heading: float = 0.0
    """Radians, anticlockwise from +X."""
    length: float = CAR_LENGTH
    width: float = CAR_WIDTH

    def __post_init__(self) -> None:
        if not inputs.are_numbers(self.position, 2, 3):
            given = inputs.shown(self.position)
            raise TrackwrightError(f"An obstacle needs 2 or 3 coordinates, not {given}.")
        for each in (*self.position, self.heading, self.length, self.width):
            if not (inputs.is_number(each) and abs(each) <= FARTHEST):
                raise TrackwrightError(
                    "An obstacle needs a position, heading and size that are numbers of up to "
                    f"{FARTHEST:,.0f}, not {inputs.shown(each)}."
                )
        if min(self.length, self.width) < 0.0:
            raise TrackwrightError(f"An obstacle needs a length and width of 0 or more: {self}.")


class Obstructions:
    """The stations of lanes and turns that some obstacles cover."""

    def __init__(self, streets: Streets, covered: dict[int, list[float]], permits: Permits) -> None:
        self._permits = permits
        queues = list(streets.queues.values())
        self._queues = [queues[path] for path in covered if path < len(queues)]
        self._moves: dict[Move, list[float]] = {}
        for path, stations in covered.items():
            if path < len(queues):
                queues[path].obstructed = sorted(stations)
            else:
                move = streets.moves[path - len(queues)]
                move.obstructed, self._moves[move] = True, sorted(stations)

    def lift(self) -> None:
        for queue in self._queues:
            queue.obstructed = []
            self._permits.review(queue.source)
        for move in self._moves:
            move.obstructed = False
            self._permits.review(move.entry.junction)

    def impose(self, fleet: Fleet) -> None:
        """Set where each car must stop, and how many more cars each covered lane can take."""
        for queue in self._queues:
            first = queue.obstructed[0]
            beyond = sum(fleet.odometer[x.car.index] - x.origin >= first for x in queue.places)
            queue.ceiling = beyond + cars_up_to(first - _STAND_OFF)
            self._permits.review(queue.source)
        # Each car that is bound along a covered path, with its odometer at the path's start.
        bound = [
            (place.car.index, place.origin, queue.obstructed)
            for queue in self._queues
            for place in queue.places
        ] + [
            (place.car.index, place.origin + move.entry.length, stations)
            for move, stations in self._moves.items()
            for place in move.entry.places[: move.entry.permits]
            if place.car.move is move
        ]
        fleet.barriers = barriers = np.full(fleet.size, np.inf)
        for car, origin, stations in bound:
            if (i := bisect_right(stations, fleet.odometer[car] - origin)) < len(stations):
                barriers[car] = min(barriers[car], origin + stations[i] - _STAND_OFF)


def covered_stations(streets: Streets, obstacles: Iterable[Obstacle]) -> dict[int, list[float]]:
    """By their place in `streets.paths`."""
    covered: dict[int, list[float]] = {}
    for obstacle in obstacles:
        for path, station in _covered(streets, obstacle):
            covered.setdefault(path, []).append(station)
    return covered


def _covered(streets: Streets, obstacle: Obstacle) -> list[tuple[int, float]]:
    paths, centre = streets.paths, np.array(obstacle.position, dtype=np.float64)
    along, across = obstacle.length / 2.0 + _CLEARANCE, obstacle.width / 2.0 + _CLEARANCE
    distances = norm(paths.middles[:, :2] - centre[:2])
    near = np.flatnonzero(distances <= paths.lengths / 2.0 + math.hypot(along, across))
    what, advice = "An obstacle is near {} of lanes", "make it smaller, or its roads shorter"
    limit_length(paths.lengths[near].sum(), MOST_OBSTRUCTED_METRES, what, advice)
    counts = 1 + (paths.lengths[near] / _SAMPLING).astype(np.int64)
    pieces = np.repeat(near, counts)
    steps = np.arange(len(pieces)) - np.repeat(np.cumsum(counts) - counts, counts)
    marks = paths.starts[pieces] + steps * _SAMPLING
    offsets = paths.poses(marks)[0][:, : len(centre)] - centre
    cos, sin = math.cos(obstacle.heading), math.sin(obstacle.heading)
    inside = np.abs(offsets[:, 0] * cos + offsets[:, 1] * sin) <= along
    inside &= np.abs(offsets[:, 1] * cos - offsets[:, 0] * sin) <= across
    inside &= np.all(np.abs(offsets[:, 2:]) < HEADROOM, axis=1)
    owners = paths.owners[pieces[inside]].tolist()
    return [
        (path, mark - paths.bases[path])
        for path, mark in zip(owners, marks[inside].tolist(), strict=True)
    ]
