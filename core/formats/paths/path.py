"""One path: a part of a line, evenly spaced, whose ends lie exactly on other paths."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, cross, running_total
from ...motion.pace import Limits, fastest
from ...motion.points import between, lengths
from ...track.going import speed_limits
from ...track.quads import quads_of
from .lines import DRIVERS, Line
from .rooms import rooms_of

_VEER = 1.5  # Car widths. A path that leaves at an angle strays a fifth of this from its line.
_FEWEST = 4  # Points.
_CRAWL = 1e-6  # m/s. The speed model divides by speeds.


class Spot(NamedTuple):
    """A point of a path. Both are indices."""

    path: int
    point: int


class Turnoff(NamedTuple):
    fork: int
    at: int
    until: int
    """The last point before the fork itself."""
    path: int
    """Whose first point is the same as `at`."""


class End(NamedTuple):
    """A distance along a line, and the place beside it where a path has to be, facing that way."""

    distance: float
    place: Floats
    direction: Floats


def end_of(line: Line, distance: float) -> End:
    return End(distance, line.at(line.places, distance), line.at(line.directions, distance))


@dataclass(eq=False)
class Path:
    """Its arrays end with one point that is not its own: that of `then`, if it has one."""

    route: int
    distances: Floats
    """Along its line."""
    spacing: float
    points: Floats
    curvatures: Floats
    sectors: Ints
    rooms: Floats
    """(2, points): left and right."""
    speeds: Floats
    """(2, points): a novice's and an expert's."""
    needed: Floats
    """The speed that the next jump needs."""
    limits: list[Limits]
    then: Spot | None = None
    turnoffs: tuple[Turnoff, ...] = ()

    def __len__(self) -> int:
        return len(self.points) - 1

    def index(self, distance: float) -> float:
        """Of a distance along its line, which may be beyond its ends."""
        row = max(int(self.distances.searchsorted(distance, "right")) - 1, 0)
        return row + float(distance - self.distances[row]) / self.spacing

    def distance(self, index: int) -> float:
        within = min(max(index, 0), len(self))
        return float(self.distances[within] + (index - within) * self.spacing)

    def brake(self) -> None:
        """Lower its speeds until each can be reached from the one before."""
        steps = np.full(len(self), self.spacing)
        for speeds, limits in zip(self.speeds, self.limits, strict=True):
            capped = limits._replace(top=np.maximum(speeds, _CRAWL))
            np.minimum(speeds, fastest(steps, self.curvatures, capped, closed=False), out=speeds)


def cut(line: Line, route: int, first: End, last: End) -> Path:
    course = line.course
    length = max(last.distance - first.distance, 1e-3 * course.spacing)
    count = max(round(length / course.spacing), _FEWEST)
    distances = first.distance + np.arange(count + 1) * (length / count)
    places, curvatures = line.at(line.places, distances), line.at(line.curvatures, distances)
    for end, inwards in ((first, 1.0), (last, -1.0)):
        shifts, bends = _towards(end, line, inwards * (distances - end.distance), inwards)
        places += shifts
        curvatures += cross(line.at(line.directions, distances), bends)
    driven = running_total(lengths(np.diff(places, axis=0)))
    even = np.linspace(0.0, driven[-1], count + 1)
    places, curvatures = between(even, driven, places), np.interp(even, driven, curvatures)
    distances = np.interp(even, driven, distances)

    on_course = line.at(course.along, distances)
    sectors, rooms = rooms_of(course, places, on_course)
    speeds = np.sqrt(line.at(line.squares.T, distances).T)
    path = Path(
        route=route,
        distances=distances,
        spacing=float(driven[-1]) / count,
        points=np.column_stack([places, quads_of(course.layout).heights(sectors, places)]),
        curvatures=curvatures,
        sectors=sectors,
        rooms=rooms,
        speeds=np.minimum(speeds, speed_limits(course.layout)[sectors]),
        needed=np.sqrt(line.at(line.needed, distances)),
        limits=[_limits_at(course.limits(each), on_course / course.spacing) for each in DRIVERS],
    )
    path.brake()
    return path


def _towards(end: End, line: Line, away: Floats, inwards: float) -> tuple[Floats, Floats]:
    """How to move the places that are so far from an end to meet it, and the bend that this adds.

    The differences in place and in direction each die away along a quintic.
    """
    vehicle = line.course.vehicle
    offset = end.place - line.at(line.places, end.distance)
    reach = min(line.fade(end.distance), float(away.max()))
    t = np.clip(away / reach, 0.0, 1.0)[:, None]
    shifts = offset * (1.0 - t * t * t * (10.0 - t * (15.0 - 6.0 * t)))
    bends = offset * (-60.0 * t * (1.0 - t) * (1.0 - 2.0 * t) / (reach * reach))

    turn = inwards * (end.direction - line.at(line.directions, end.distance))
    reach = min(reach, max(_VEER * vehicle.width / float(lengths(turn)), vehicle.length))
    t = np.clip(away / reach, 0.0, 1.0)[:, None]
    shifts += turn * (reach * t * (1.0 - t) ** 3 * (1.0 + 3.0 * t))
    bends += turn * (-12.0 * t * (1.0 - t) * (3.0 - 5.0 * t) / reach)
    return shifts, bends


def _limits_at(limits: Limits, rows: Floats) -> Limits:
    """The lesser of those on both sides of each row, with nothing to limit speeding up."""
    before, table = rows.astype(np.int64), np.array(limits)
    least = np.minimum(*(table.take(before + each, axis=1, mode="clip") for each in (0, 1)))
    ample = np.full(len(rows), 1e9)
    return Limits(*least)._replace(drive=ample, engine=ample)
