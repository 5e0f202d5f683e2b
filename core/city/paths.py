"""Paths made of straight lines and circular arcs, which lanes, turns and kerbs all are."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

NO_LINK = -1
TINY = 1e-6  # Metres: a piece shorter than this is rounding.
_DRAWN_ANGLE = math.radians(7.0)  # The most that an arc turns between two drawn points.
_DRAWN_BULGE = 0.03  # The most that it strays from the line between them.
_MOST_CHORDS = 256
_CORNER = math.radians(32.0)  # A smaller turn is a sidestep more than a corner.
_LEAST_TANGENT = 1.2
_SWING = math.radians(130.0)  # The most that a path may turn away and back again.

PathPoint = tuple[float, float, float, float]
"""x, y, z and the heading in radians."""
_Shape = list[tuple[float, float]]  # The length and the turn of each piece.


class Piece(NamedTuple):
    """A line or an arc, from its starting point. Its length is measured in plan."""

    x: float
    y: float
    z: float
    heading: float
    length: float
    turn: float
    """Radians from start to end, positive to the left."""
    rise: float
    link: int = NO_LINK

    @property
    def radius(self) -> float:
        return self.length / abs(self.turn) if abs(self.turn) > 1e-9 else math.inf

    def at(self, share: float) -> PathPoint:
        x, y, z, heading, length, turn, rise, _ = self
        half = turn * share / 2.0
        chord = length * share * (math.sin(half) / half if half else 1.0)
        return (
            x + chord * math.cos(heading + half),
            y + chord * math.sin(heading + half),
            z + rise * share,
            heading + turn * share,
        )

    def part(self, start: float, end: float) -> "Piece":
        share = end - start
        if share == 1.0 and not start:
            return self
        return Piece(
            *self.at(start), self.length * share, self.turn * share, self.rise * share, self.link
        )


Path = tuple[Piece, ...]


def wrapped(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return math.remainder(angle, math.tau)


def beside(point: PathPoint, distance: float) -> PathPoint:
    """The point moved to its right."""
    x, y, z, heading = point
    return x + distance * math.sin(heading), y - distance * math.cos(heading), z, heading


def ahead(point: PathPoint, distance: float) -> PathPoint:
    x, y, z, heading = point
    return x + distance * math.cos(heading), y + distance * math.sin(heading), z, heading


def about_turned(point: PathPoint) -> PathPoint:
    return point[0], point[1], point[2], point[3] + math.pi


def length_of(path: Path) -> float:
    return sum([piece.length for piece in path])


def radius_of(path: Path) -> float:
    """At its tightest. Infinite if it is straight."""
    return min([piece.radius for piece in path])


def turn_of(path: Iterable[Piece]) -> float:
    """Radians in all, positive to the left."""
    return sum([piece.turn for piece in path])


def point_at(path: Path, station: float) -> PathPoint:
    for piece in path:
        if station < piece.length:
            return piece.at(station / piece.length)
        station -= piece.length
    return path[-1].at(1.0)


def backwards(path: Path) -> Path:
    return tuple(
        Piece(*about_turned(piece.at(1.0)), piece.length, -piece.turn, -piece.rise, piece.link)
        for piece in reversed(path)
    )


def offset(path: Path, distance: float) -> Path:
    """The parallel path to the right, piece for piece."""
    return tuple(
        Piece(
            *beside(piece[:4], distance),
            max(piece.length + piece.turn * distance, TINY),
            *piece[5:],
        )
        for piece in path
    )


def between(path: Path, start: float, end: float) -> Path:
    """The part between two stations."""
    parts = []
    for piece in path:
        low, high = max(start, 0.0), min(end, piece.length)
        if high - low > TINY:
            parts.append(piece.part(low / piece.length, high / piece.length))
        start, end = start - piece.length, end - piece.length
    return tuple(parts) or path[:1]


def drawn_points(path: Path) -> list[PathPoint]:
    """Both ends, every joint, and enough points along each arc to draw it."""
    points = [path[0].at(0.0)]
    for piece in path:
        turn = abs(piece.turn)
        for_bulge = min(math.sqrt(piece.length * turn / (8.0 * _DRAWN_BULGE)), _MOST_CHORDS)
        count = 1 + int(max(turn / _DRAWN_ANGLE, for_bulge))
        points += [piece.at((i + 1) / count) for i in range(count)]
    return points


def spaced_points(path: Path, count: int) -> list[PathPoint]:
    spacing = length_of(path) / (count - 1)
    return [point_at(path, i * spacing) for i in range(count)]


def positions_of(points: list[PathPoint]) -> Floats:
    return np.array([point[:3] for point in points], dtype=np.float64)


def connect(start: PathPoint, end: PathPoint, run_in: float = 0.0, run_out: float = 0.0) -> Path:
    """An arc round the corner between the points, or else two arcs, with an unbroken tangent.

    The path is straight for at least `run_in` at its start and `run_out` at its end.
    """
    dx = end[0] - start[0] - run_in * math.cos(start[3]) - run_out * math.cos(end[3])
    dy = end[1] - start[1] - run_in * math.sin(start[3]) - run_out * math.sin(end[3])
    turn = wrapped(end[3] - start[3])
    corner: _Shape = []
    if abs(sine := math.sin(turn)) > 1e-6:
        # How far each point is from the corner where their lines meet.
        before = (dx * math.sin(end[3]) - dy * math.cos(end[3])) / sine
        after = (dy * math.cos(start[3]) - dx * math.sin(start[3])) / sine
        if (tangent := min(before, after)) > TINY:
            arc = tangent * turn / math.tan(turn / 2.0)
            corner = [(before - tangent, 0.0), (arc, turn), (after - tangent, 0.0)]
            # Two arcs would swing wide of a lopsided corner, and off the road.
            if abs(turn) > _CORNER and tangent > _LEAST_TANGENT:
                return _laid(start, end, [(run_in, 0.0), *corner, (run_out, 0.0)])
    shape = _two_arcs(dx, dy, start[3], end[3])
    if corner and abs(turn) / corner[1][0] <= max(abs(t) / length for length, t in shape) + 1e-9:
        shape = corner
    return _laid(start, end, [(run_in, 0.0), *shape, (run_out, 0.0)])


def bend(
    start: PathPoint,
    end: PathPoint,
    turn: float,
    radius: float,
    runs: tuple[float, float] = (0.0, 0.0),
) -> Path:
    """As `connect`, but it turns by that angle, and swings out if it would be under that radius."""
    path = connect(start, end, *runs)
    tightest = radius_of(path)
    if abs(turn_of(path) - turn) > math.pi:
        tightest = 0.0
    first, last = ahead(start, runs[0]), ahead(end, -runs[1])
    while radius > max(tightest, _LEAST_TANGENT):
        if shapes := list(_arcs_and_line(first, last, turn, radius)):
            shape = min(shapes, key=lambda each: sum([length for length, _ in each]))
            return _laid(start, end, [(runs[0], 0.0), *shape, (runs[1], 0.0)])
        radius *= 0.85
    return path


def _arcs_and_line(
    start: PathPoint, end: PathPoint, turn: float, radius: float
) -> Iterator[_Shape]:
    """Each way that an arc, a line and an arc of that radius make the turn with no wide swing."""
    for first, last in ((1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)):
        a, b = beside(start, -first * radius), beside(end, -last * radius)
        dx, dy, shift = b[0] - a[0], b[1] - a[1], (first - last) * radius
        if (square := dx * dx + dy * dy - shift * shift) >= 0.0:
            heading = math.atan2(dy, dx) + math.atan2(shift, math.sqrt(square))
            into = first * ((first * (heading - start[3])) % math.tau)
            out = last * ((last * (end[3] - heading)) % math.tau)
            if abs(into + out - turn) < math.pi and abs(into) + abs(out) < abs(turn) + _SWING:
                yield [
                    (abs(into) * radius, into),
                    (math.sqrt(square), 0.0),
                    (abs(out) * radius, out),
                ]


def _laid(start: PathPoint, end: PathPoint, shape: _Shape) -> Path:
    shape = [each for each in shape if each[0] >= TINY]
    slope = (end[2] - start[2]) / sum([length for length, _ in shape])
    pieces: list[Piece] = []
    for length, bend in shape:
        point = pieces[-1].at(1.0) if pieces else start
        pieces.append(Piece(*point, length, bend, slope * length))
    return tuple(pieces)


def _two_arcs(dx: float, dy: float, first: float, last: float) -> _Shape:
    """The lengths and turns of the biarc with equal tangents."""
    ax, ay, bx, by = math.cos(first), math.sin(first), math.cos(last), math.sin(last)
    along, square = dx * (ax + bx) + dy * (ay + by), dx * dx + dy * dy
    root = along + math.sqrt(along * along + 2.0 * (1.0 - math.cos(last - first)) * square)
    if root < TINY:
        return [(max(math.sqrt(square), TINY), 0.0)]
    tangent = square / root
    middle = math.atan2(dy - tangent * (ay + by), dx - tangent * (ax + bx))
    return [
        (max(tangent * (turn / math.tan(turn / 2.0) if abs(turn) > 1e-9 else 2.0), TINY), turn)
        for turn in (wrapped(middle - first), wrapped(last - middle))
    ]
