"""The line that a car takes along a way through a junction."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from ..arrays import Floats
from . import paths
from .centre_line import KERB_RADIUS
from .junctions import Junction
from .layout import Arm
from .paths import Path, PathPoint, radius_of, turn_of
from .strips import Line, Strips
from .ways import Way, deflection, kink

EASY_RADIUS = 4.5
"""About the tightest that a real car turns."""
TIGHTEST = 1.4
_HAIRPIN = 3.0  # On a tighter radius, a car's tail swings into the next lane.
_TAIL_SWING = 1.2  # How far into the junction a hairpin must begin for that to be harmless.
_BERTH = 1.8  # From a turn's centre line to the mouth of a road that it passes.
_MOST_PROBES = 100
_BENT = math.radians(20.0)  # Arms that bend more inside the junction have to be followed.
_CUT = 0.3  # How far a car cuts a slight kink.
_SIDESTEP_RADIUS, _LONGEST_EASING = 60.0, 20.0
_WIDENING, _MOST_WIDENINGS = 1.5, 24
_NEAR, _NEAR_IN_LINE = 1.0, 5.0  # A simpler path is as good if it stays so near.
_IN_LINE = math.radians(30.0)


def turn_path(way: Way, first: int, second: int, junction: Junction, side: float) -> Path:
    """From the end of the entry's lane with the first number to the exit's with the second."""
    offsets = way.entry.road.lane_offset(first, side), way.exit.road.lane_offset(second, side)
    start = paths.beside(paths.about_turned(way.entry.mouth), offsets[0])
    end = paths.beside(way.exit.mouth, offsets[1])
    if way.inner:
        return _Course(way, offsets, junction, side).path()
    path = _direct(start, end, way, junction.arms)
    if way.entry is way.exit:
        return path
    bent = abs(way.entry.bend) > _BENT or abs(way.exit.bend) > _BENT
    if bent or radius_of(path) < (TIGHTEST if junction.single else EASY_RADIUS):
        course = _Course(way, offsets, junction, side)
        if not junction.single or course.stray(path) > _NEAR or radius_of(path) < TIGHTEST:
            return max(path, course.path(), key=course.merit)
    return path


def _direct(start: PathPoint, end: PathPoint, way: Way, arms: list[Arm]) -> Path:
    """The widest turn that keeps a car's body off the cars that wait at the junction's mouths."""
    entry, exit_, turn = way.entry, way.exit, way.deflection
    path = paths.connect(start, end)
    if radius_of(path) < _HAIRPIN:
        path = paths.connect(start, end, _TAIL_SWING, _TAIL_SWING)
    others = [arm for arm in arms if arm is not entry and arm is not exit_]
    inside = [arm for arm in others if deflection(entry, arm) * turn > turn * turn] if turn else []
    if not inside or entry is exit_:
        return path
    reach = min(entry.setback, exit_.setback)
    for share in (0.8, 0.6, 0.4, 0.25):
        if not any(_cuts_across(path, arm) for arm in inside):
            break
        path = paths.connect(
            start, end, entry.setback - reach * share, exit_.setback - reach * share
        )
    return path


def _cuts_across(path: Path, arm: Arm) -> bool:
    x, y, _, heading = arm.mouth
    reach = arm.road.half_width + _BERTH
    if math.hypot(path[0].x - x, path[0].y - y) > paths.length_of(path) + 2.0 * reach:
        return False
    cos, sin = math.cos(heading), math.sin(heading)
    count = min(2 + int(paths.length_of(path) / _BERTH), _MOST_PROBES)
    return any(
        -_BERTH < (px - x) * cos + (py - y) * sin < arm.road.room
        and abs((py - y) * cos - (px - x) * sin) < reach
        for px, py, _, _ in paths.spaced_points(path, count)
    )


_Span = tuple[float, float]


class _Course:
    """A way's roads end to end, with a lane along each. A curve takes the place of each corner.

    A span is the range of stations that one curve covers.
    """

    def __init__(
        self, way: Way, offsets: tuple[float, float], junction: Junction, side: float
    ) -> None:
        entry, exit_ = way.entry, way.exit
        self._others = [arm for arm in junction.arms if arm not in (entry, exit_)]
        self._legs = [
            paths.backwards(paths.between(entry.outward, 0.0, entry.setback)),
            *(arm.outward for arm in way.inner),
            paths.between(exit_.outward, 0.0, exit_.setback),
        ]
        self._starts = [0.0, *accumulate(paths.length_of(leg) for leg in self._legs)]
        self._length = self._starts[-1]
        self._kinks = [kink(*pair) for pair in zip(way.arrivals, (*way.inner, exit_), strict=True)]
        self._halves = [arm.road.half_width for arm in (entry, *way.inner, exit_)]
        self._strips = Strips(zip(map(Line, self._legs), self._halves, strict=True))
        self._offsets = [offsets[0], *self._inner_offsets(way, offsets, side), offsets[1]]
        self._curves: dict[_Span, tuple[Path, float]] = {}

    def _inner_offsets(self, way: Way, ends: tuple[float, float], side: float) -> Iterator[float]:
        """A car keeps its place across the road until its main turn, where the roads let it."""
        main = max(range(len(self._kinks)), key=lambda i: round(abs(self._kinks[i]), 6))
        for i, arm in enumerate(way.inner):
            share = sum(self._starts[i + 1 : i + 3]) / 2.0 / self._length
            if way.kind != "straight":
                share = float(i >= main)
            low, high = sorted(arm.road.lane_offset(x, side) for x in (0, arm.link.lanes - 1))
            yield min(max(ends[0] + (ends[1] - ends[0]) * share, low), high)

    def path(self) -> Path:
        spans = self._eased(self._spans())
        pieces, station = [], 0.0
        for span in spans:
            pieces += [*self._lane(station, span[0]), *self._curve(span)[0]]
            station = span[1]
        path = (*pieces, *self._lane(station, self._length))
        whole = paths.connect(self._pose(0.0), self._pose(self._length))
        swings = [sum([abs(piece.turn) for piece in each]) for each in (whole, path)]
        if (
            radius_of(whole) > radius_of(path)
            and swings[0] < swings[1] + 0.05
            and self._clear(whole)
        ):
            apart = Strips([(Line(path), 0.0)]).beyond(self._probes(whole))
            if apart.max() < (_NEAR_IN_LINE if self._in_line() else _NEAR):
                return whole
        return path

    def _in_line(self) -> bool:
        """Whether the roads lead straight across, however their lanes may shift on the way."""
        ahead = self._legs[0][0].heading
        return all(
            abs(paths.wrapped(x.heading - ahead)) < _IN_LINE for leg in self._legs for x in leg
        )

    def _spans(self) -> list[_Span]:
        """One round each corner. Two that are close share the room between them."""
        corners = sorted(self._corners())
        spans = [[max(at - want, 0.0), min(at + want, self._length)] for at, want in corners]
        for i, ((a, first), (b, second)) in enumerate(pairwise(corners)):
            if a + first > b - second - _CUT:
                spans[i][1] = spans[i + 1][0] = a + (b - a) * first / (first + second)
        return [(low, high) for low, high in spans if high - low > paths.TINY]

    def _corners(self) -> Iterator[tuple[float, float]]:
        """The station of each, and how far to each side of it a curve should reach."""
        for i, turn in enumerate(self._kinks):
            step, half = abs(self._offsets[i + 1] - self._offsets[i]), max(self._halves[i : i + 2])
            if (angle := abs(turn)) > 1e-7 or step > 1e-7:
                rounding = (half + KERB_RADIUS) * math.tan(min(angle, 3.0) / 2.0)
                cutting = _CUT / math.tan(max(angle, 1e-3) / 4.0)
                easing = max(cutting, math.sqrt(_SIDESTEP_RADIUS * step) * math.cos(angle))
                yield self._starts[i + 1], max(rounding, min(easing, _LONGEST_EASING))
        for leg, station, offset in zip(self._legs, self._starts, self._offsets, strict=False):
            for piece in leg:
                if piece.length + piece.turn * offset < EASY_RADIUS * abs(piece.turn):
                    yield station + piece.length / 2.0, piece.length / 2.0 + _WIDENING
                station += piece.length

    def _eased(self, spans: list[_Span]) -> list[_Span]:
        """Widen each curve that is too tight, into its neighbours, for as long as that helps."""
        i = 0
        while i < len(spans):
            best, (low, high) = spans, spans[i]
            for _ in range(_MOST_WIDENINGS):
                if self._worst(best, low, high) >= EASY_RADIUS - _CUT:
                    break
                low, high = max(low - _WIDENING, 0.0), min(high + _WIDENING, self._length)
                for tried in _widened(spans, i, low, high):
                    reach = [x for x in tried if x not in spans]
                    if reach and self._better(tried, best):
                        best = tried
                if (low, high) == (0.0, self._length):
                    break
            done = spans[i][1]
            spans, i = best, sum(span[0] < done for span in best)
        return spans

    def _better(self, spans: list[_Span], others: list[_Span]) -> bool:
        own, theirs = (
            min((self._curve(x)[1] for x in a if x not in b), default=math.inf)
            for a, b in ((spans, others), (others, spans))
        )
        return own > theirs + 0.01

    def _worst(self, spans: Sequence[_Span], low: float, high: float) -> float:
        return min(self._curve(x)[1] for x in spans if x[0] < high and x[1] > low)

    def _curve(self, span: _Span) -> tuple[Path, float]:
        """With its merit."""
        if span not in self._curves:
            low, high = span
            turn = sum(
                x for x, at in zip(self._kinks, self._starts[1:], strict=False) if low < at < high
            )
            turn += turn_of(self._lane(low, high))
            start, end = self._pose(low), self._pose(high)
            path = paths.bend(start, end, turn, EASY_RADIUS)
            runs = max(_TAIL_SWING - low, 0.0), max(high + _TAIL_SWING - self._length, 0.0)
            if radius_of(path) < _HAIRPIN and any(runs):
                path = paths.bend(start, end, turn, EASY_RADIUS, runs)
            loops = abs(turn_of(path) - turn) > math.pi
            self._curves[span] = path, self.merit(path) - 2.0 * EASY_RADIUS * loops
        return self._curves[span]

    def merit(self, path: Path) -> float:
        """Its radius, up to an easy one, less something for each fault."""
        radius = radius_of(path)
        merit = min(radius, EASY_RADIUS) - 0.7 * min(max(self.stray(path), 0.0), 10.0)
        return merit - 10.0 * (radius < TIGHTEST) - 10.0 * (not self._clear(path))

    def stray(self, path: Path) -> float:
        """How far it leaves the roads."""
        return float(self._strips.beyond(self._probes(path)).max())

    def _clear(self, path: Path) -> bool:
        return not any(_cuts_across(path, arm) for arm in self._others)

    @staticmethod
    def _probes(path: Path) -> Floats:
        count = min(3 + int(paths.length_of(path) / _BERTH), _MOST_PROBES)
        return paths.positions_of(paths.spaced_points(path, count))

    def _pose(self, station: float) -> PathPoint:
        i = sum(station > start for start in self._starts[1:-1])
        point = paths.point_at(self._legs[i], station - self._starts[i])
        return paths.beside(point, self._offsets[i])

    def _lane(self, low: float, high: float) -> Iterator[paths.Piece]:
        for leg, (start, end), offset in zip(
            self._legs, pairwise(self._starts), self._offsets, strict=True
        ):
            if min(high, end) - max(low, start) > 10.0 * paths.TINY:
                for piece in paths.offset(paths.between(leg, low - start, high - start), offset):
                    yield piece._replace(link=paths.NO_LINK)


def _widened(spans: list[_Span], i: int, low: float, high: float) -> Iterator[list[_Span]]:
    """With one span widened at both ends, and at each. It takes in any other that it reaches."""
    for start, end in ((low, high), (low, spans[i][1]), (spans[i][0], high)):
        met = [x for x in spans if x[0] < end and x[1] > start]
        wide = min(start, met[0][0]), max(end, met[-1][1])
        yield sorted([wide, *(x for x in spans if x not in met)])
