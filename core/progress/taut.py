"""The edge of a road's run-off, and a string that is pulled taut between two such edges."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ..track.quads import Line

Point = tuple[float, float]
Gateway = tuple[Point, Point]
"""Its left end and its right end."""
Edge = tuple[Line, Sequence[float], Sequence[float]]
"""Its line, with the road on the positive side, and its first and last corner."""

# In run-offs, along both sides. Past this, two legs whose run-offs overlap are no longer a corner.
LONGEST_CORNER = 16.0


class _Piece(NamedTuple):
    """A straight part of an outline."""

    edge: int
    line: Line
    start: Point
    end: Point
    metres: float
    """Along the road's edge, to its end."""
    loose: bool = False
    """Whether it starts inside a bend without having met the piece before."""


def outline(edges: Sequence[Edge], reach: float) -> list[Point]:
    """Where the run-off ends, beside the start of each edge.

    Inside a tight bend the run-off swallows some edges. Their points all lie where its two sides
    meet, or in the eye of a hairpin, whose sides never do.
    """
    points: list[Point] = []
    for loose, group in groupby(_pieces(edges, reach), lambda piece: piece.loose):
        pieces = list(group)
        xs, ys = zip(*(piece.start for piece in pieces), strict=True)
        eye = math.fsum(xs) / len(xs), math.fsum(ys) / len(ys)
        for piece in pieces:
            points += [eye if loose else piece.start] * (piece.edge + 1 - len(points))
    return points + [(x, y) for _, (x, y, _), _ in edges[len(points) :]]


def _pieces(edges: Sequence[Edge], reach: float) -> list[_Piece]:
    pieces: list[_Piece] = []
    metres, loose_at, longest = 0.0, -math.inf, LONGEST_CORNER * reach
    for index, ((a, b, c), first, last) in enumerate(edges):
        if not (a or b):  # The road pivots here.
            continue
        start = first[0] - a * reach, first[1] - b * reach
        end = last[0] - a * reach, last[1] - b * reach
        new = _Piece(index, (a, b, c + reach), start, end, metres + math.dist(start, end))
        kept = len(pieces)
        start, loose = _joint(pieces[-1], new, longest / 2.0) if pieces else (start, False)
        loose_at = metres if loose else loose_at
        for depth in reversed(range(kept) if metres - loose_at < longest else ()):
            if metres - pieces[depth].metres > longest:
                break
            if crossing := _crossing(pieces[depth], new):
                start, loose, kept = crossing, False, depth + 1
        pieces[kept:] = [_Piece(index, new.line, start, end, new.metres, loose)]
        metres = new.metres
    return pieces


def _joint(before: _Piece, piece: _Piece, longest: float) -> tuple[Point, bool]:
    """Where the piece starts, so as to meet the one before, and whether that leaves it loose."""
    if mitre := _meeting(before.line, piece.line):
        share = _share(piece.start, piece.end, mitre)
        if 0.0 <= share <= 1.0 and _holds(before, mitre):
            return mitre, False
    # Between two edges that are not neighbours, the road has pivoted on this side.
    if piece.edge == before.edge + 1 and (mitre is None or share < 0.0):  # The outside of a bend.
        return mitre if mitre and math.dist(piece.start, mitre) < longest else piece.start, False
    (ax, ay), (bx, by) = before.end, piece.start
    return ((ax + bx) / 2.0, (ay + by) / 2.0), True


def _crossing(one: _Piece, other: _Piece) -> Point | None:
    point = _meeting(one.line, other.line)
    return point if point and _holds(other, point) and _holds(one, point) else None


def _holds(piece: _Piece, point: Point) -> bool:
    return 0.0 <= _share(piece.start, piece.end, point) <= 1.0


def _meeting(one: Line, other: Line) -> Point | None:
    (a, b, c), (d, e, f) = one, other
    sine = a * e - b * d
    return ((b * f - c * e) / sine, (c * d - a * f) / sine) if abs(sine) > 1e-6 else None


class _Funnel(NamedTuple):
    """How far the funnel algorithm has got."""

    length: float
    """Of the string up to `apex`, where it last bent."""
    apex: Point
    sides: tuple[Point, Point]
    """The left and the right point that narrow the view from the apex most."""
    rows: tuple[int, int]
    """The gateways of those two points."""
    following: int
    """The gateway to look through next."""


class TautString:
    """From a point through each run of gateways in turn, and straight from one run to the next."""

    def __init__(self, start: Point, runs: Sequence[Sequence[Gateway]]) -> None:
        self._before = 0.0
        for run, following in pairwise(runs):
            (ax, ay), (bx, by) = following[0]
            exit_ = _nearest(run[-1], ((ax + bx) / 2.0, (ay + by) / 2.0))
            self._before += TautString(start, [run[:-1]]).length_to(exit_)
            start = _nearest(following[0], exit_)
            self._before += math.dist(exit_, start)
        self._gateways = runs[-1] if runs else ()
        self._funnels = {0: _Funnel(0.0, start, (start, start), (0, 0), 0)}
        """By the count of gateways passed. A tracker asks about many nearby ends."""

    def length_to(self, end: Point) -> float:
        # Where gateways fan out, the end may be short of some.
        gateways, last = self._gateways, len(self._gateways)
        while last and _turn(*gateways[last - 1], end) <= 1e-9:
            last -= 1
        ahead = [*gateways[:last], (end, end)]
        if last not in self._funnels:
            self._funnels[last] = _pulled(self._funnels[0], ahead, last)
        funnel = _pulled(self._funnels[last], ahead, last + 1)
        return self._before + (funnel.length + math.dist(funnel.apex, end))


def _pulled(funnel: _Funnel, ahead: Sequence[Gateway], stop: int) -> _Funnel:
    """Look on through the gateways up to `stop`, and bend wherever one side hides the other.

    The last of `ahead` is the end of the string.
    """
    total, apex, (left, right), (left_row, right_row), index = funnel
    last, (x, y) = len(ahead) - 1, apex
    while index < stop:
        new_left, new_right = ahead[index]
        if left == apex == right and index < last and _turn(new_left, new_right, apex) >= -1e-9:
            index += 1
            continue
        # Most of a search for cheats can be spent here, so `_turn` is written out.
        hidden = None
        dx, dy = new_left[0] - x, new_left[1] - y
        if (left[0] - x) * dy <= (left[1] - y) * dx:
            if (right[0] - x) * dy < (right[1] - y) * dx:
                hidden = new_left, right, right_row
            else:
                left, left_row = new_left, index
        dx, dy = new_right[0] - x, new_right[1] - y
        if not hidden and (right[0] - x) * dy >= (right[1] - y) * dx:
            if (left[0] - x) * dy > (left[1] - y) * dx:
                hidden = new_right, left, left_row
            else:
                right, right_row = new_right, index
        if hidden:
            point, corner, row = hidden
            # The eye of a hairpin lies behind the gateway before, and hides the far side.
            eye = 0 < index < last and _turn(*ahead[index - 1], point) < -1e-9
            if not eye or math.dist(apex, corner) < math.dist(apex, point):
                point, index = corner, row
            total += math.dist(apex, point)
            x, y = apex = left = right = point
        index += 1
    return _Funnel(total, apex, (left, right), (left_row, right_row), index)


def _turn(a: Point, b: Point, point: Point) -> float:
    """Positive if the point is to the left of the line from `a` to `b`."""
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


def _share(a: Point, b: Point, point: Point) -> float:
    """How far along the line from `a` to `b` the point is."""
    dx, dy = b[0] - a[0], b[1] - a[1]
    return ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy or 1.0)


def _nearest(gateway: Gateway, point: Point) -> Point:
    (ax, ay), (bx, by) = gateway
    share = min(max(_share(*gateway, point), 0.0), 1.0)
    return ax + share * (bx - ax), ay + share * (by - ay)
