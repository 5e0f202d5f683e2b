"""Moving from sector to sector: through gates, across the run-off, and between routes."""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations

import numpy as np

from .geometry import TrackGeometry
from .grid import Grid
from .layout import per_layout
from .quads import Quad, quads_of
from .routes import NONE

Passage = tuple[Quad, bool]
"""A sector left by one of its gates: True for the exit, and False backwards by the entry."""

_TOUCHING = 1e-6  # Metres. With no run-off, a point on a gate must still be within reach.
_HOP = 0.25  # Road widths: the longest piece of a move that one look at the grid covers.
_MOST_HOPS = 64


class Adjacency:
    """What lies next to each sector of a track without errors. Get it from `adjacency_of`."""

    def __init__(self, geometry: TrackGeometry) -> None:
        self.tables = quads_of(geometry)
        self.quads = self.tables.each
        self.reach = geometry.track.run_off + _TOUCHING
        self.leaving: dict[int, list[Quad]] = {}
        """By gate, as is `arriving`."""
        self.arriving: dict[int, list[Quad]] = {}
        for quad in self.quads:
            self.leaving.setdefault(quad.source, []).append(quad)
            self.arriving.setdefault(quad.target, []).append(quad)
        self._siblings = self._overlapping(self.reach)

        self.width = float(np.median(geometry.widths))
        self._hop = _HOP * self.width
        self.short_move = min(2.0 * geometry.track.run_off, float(geometry.widths.min()))
        """A move no longer than this, with both ends on the road, stays within the run-off."""
        ends = [quad.start + quad.length for quad in self.quads]
        self.stretch_ends = list(range(len(self.quads)))
        """By row, the last that a short move reaches in order, with no start gate or sibling."""
        for quad in reversed(self.quads):
            alone = quad.row not in self._siblings and quad.after not in self._siblings
            if alone and quad.after == quad.row + 1 and not quad.ends_lap:
                # Twice the move, because the inside of a corner is shorter than its centre line.
                farthest = bisect(ends, ends[quad.row] + 2.0 * self.short_move)
                self.stretch_ends[quad.row] = min(self.stretch_ends[quad.after], farthest)

    def on_road(self, quad: Quad, x0: float, y0: float, x: float, y: float) -> bool:
        """Whether a straight move from within `quad` goes forwards with the road under it all."""
        if not quad.holds(x0, y0):
            return False
        # Sectors are convex, so it is enough that the move meets each gate between its ends.
        while (ahead := quad.ahead(x, y)[1]) >= 0.0:
            behind = quad.ahead(x0, y0)[1]
            if behind >= 0.0 or quad.after == NONE:
                return False
            share = behind / (behind - ahead)
            if abs(quad.across(1.0, x0 + share * (x - x0), y0 + share * (y - y0))) > 1.0:
                return False
            quad = self.quads[quad.after]
        return quad.holds(x, y)

    def in_run_off(
        self, quad: Quad, last: int, x0: float, y0: float, x: float, y: float
    ) -> Quad | None:
        """The sector at the end of a move that plainly stays in the run-off, up to row `last`."""
        first = quad
        a, b, c = quad.exit
        while a * x + b * y + c >= 0.0:
            if quad.row == last:
                return None
            quad = self.quads[quad.row + 1]
            a, b, c = quad.exit
        # All that is within reach of one sector is convex, so the move's two ends are enough.
        a, b, c = quad.entry
        if not (a * x + b * y + c >= 0.0 and quad.flanks(x, y, self.reach)):
            return None
        if quad is not first and not quad.flanks(x0, y0, self.reach):
            return None
        for row in self._siblings.get(quad.row, ()):
            if not self.quads[row].misses(x0, y0, x, y, 0.0):
                return None
        return quad

    def in_the_open(self, x0: float, y0: float, x: float, y: float, length: float) -> bool:
        """Whether a move of that length plainly stays beyond the run-off of every road."""
        middle_x, middle_y = (x0 + x) / 2.0, (y0 + y) / 2.0
        if not length <= self._hop:
            return (
                length < _MOST_HOPS * self._hop
                and self.in_the_open(x0, y0, middle_x, middle_y, length / 2.0)
                and self.in_the_open(middle_x, middle_y, x, y, length / 2.0)
            )
        quads, reach = self.quads, self.reach
        for row in self._surroundings.near(middle_x, middle_y):
            if not quads[row].misses(x0, y0, x, y, reach):
                return False
        return True

    @cached_property
    def _surroundings(self) -> Grid:
        return self.tables.grid(self.reach + self._hop / 2.0)

    def follow(self, quad: Quad, x: float, y: float) -> tuple[Quad, list[Passage]] | None:
        """The sector that gates lead to from `quad`, and the way. None beyond the run-off."""
        at = quad
        passed: list[Passage] = []
        forwards = quad.ahead(x, y)[1] >= 0.0
        for _ in self.quads:
            entry, exit_ = at.ahead(x, y)
            row = at.after if forwards else at.before
            if row == NONE or (exit_ < 0.0 if forwards else entry >= 0.0):
                if self._reaches(at, x, y):
                    return at, passed
                break
            passed.append((at, forwards))
            at = self.quads[row]
        # Inside a tight corner the gates' lines cross, and past that point they lead anywhere.
        return (quad, []) if passed and quad.distance(x, y) <= self.reach else None

    def siblings(self, quad: Quad) -> list[Quad]:
        """The sectors of other routes that overlap this one, all the way from a fork or merge."""
        return [self.quads[row] for row in sorted(self._siblings.get(quad.row, ()))]

    def touching(self, quad: Quad) -> list[Quad]:
        """As `siblings`, but for as long as the two run-offs overlap."""
        return [self.quads[row] for row in sorted(self._touching.get(quad.row, ()))]

    @cached_property
    def _touching(self) -> dict[int, set[int]]:
        return self._overlapping(2.0 * self.reach)

    def around(self, x: float, y: float) -> list[Quad]:
        """A sector for each stretch of road whose run-off holds the point."""
        rows = self.tables.road_and_run_off.near(x, y)
        gaps = {row: self.quads[row].distance(x, y) for row in rows}
        found: list[Quad] = []
        for row, gap in gaps.items():
            quad = self.quads[row]
            if gap <= min(self.reach, gaps.get(quad.before, gap), gaps.get(quad.after, gap)):
                followed = self.follow(quad, x, y)
                if followed and followed[0] not in found:
                    found.append(followed[0])
        return found

    def _reaches(self, quad: Quad, x: float, y: float) -> bool:
        """Whether the road is near. Where gates are askew, its nearest part is further along."""
        own = quad.distance(x, y)
        if own <= self.reach:
            return True
        for forwards in (True, False):
            least = own
            for other in self.onwards(quad, forwards):
                gap = other.distance(x, y)
                if gap <= self.reach:
                    return True
                if gap >= least:
                    break
                least = gap
        return False

    def onwards(self, quad: Quad, forwards: bool) -> Iterator[Quad]:
        """The sectors that follow or precede one, for ever on a circuit."""
        while (row := quad.after if forwards else quad.before) != NONE:
            quad = self.quads[row]
            yield quad

    def _overlapping(self, margin: float) -> dict[int, set[int]]:
        """Spread from each two sectors that share a gate, while their routes are that near."""
        found: dict[int, set[int]] = {}
        waiting = [
            (one, other, forwards)
            for meetings, forwards in ((self.leaving, True), (self.arriving, False))
            for meeting in meetings.values()
            for one, other in permutations(meeting, 2)
        ]
        seen = set()
        while waiting:
            one, other, forwards = pair = waiting.pop()
            if one.route == other.route or pair in seen:
                continue
            seen.add(pair)
            if _apart(one, other, margin) or _apart(other, one, margin):
                continue
            found.setdefault(one.row, set()).add(other.row)
            if further := next(self.onwards(one, forwards), None):
                waiting.append((further, other, forwards))
            if further := next(self.onwards(other, forwards), None):
                waiting.append((one, further, forwards))
        return found


def _apart(one: Quad, other: Quad, beside: float) -> bool:
    """Whether `other` lies wholly behind a gate of `one`, or further than that beside it."""
    for (a, b, c), sign, margin in (
        (one.entry, 1.0, _TOUCHING),
        (one.exit, -1.0, _TOUCHING),
        (one.left, 1.0, beside),
        (one.right, 1.0, beside),
    ):
        if all(sign * (a * x + b * y + c) < -margin for x, y, _ in other.corners):
            return True
    return False


@per_layout
def adjacency_of(geometry: TrackGeometry) -> Adjacency:
    """The adjacency that all of a geometry's trackers share."""
    return Adjacency(geometry)
