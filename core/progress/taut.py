"""The edge of a road's run-off, and a string that is pulled taut between two such edges."""

import math
from collections.abc import Sequence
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


def outline(edges: Sequence[Edge], reach: float) -> list[Point]:
    """Where the run-off ends, beside the start of each edge.

    Inside a tight bend the run-off swallows some edges, whose points all lie where its two sides
    meet.
    """
    pieces: list[_Piece] = []
    metres, swallowed, longest = 0.0, -math.inf, LONGEST_CORNER * reach
    for index, ((a, b, c), first, last) in enumerate(edges):
        if not (a or b):  # The road pivots here.
            continue
        start, end = ((x - a * reach, y - b * reach) for x, y, _ in (first, last))
        line = a, b, c + reach
        new = _Piece(index, line, start, end, metres + math.dist(start, end))
        kept = len(pieces)
        if pieces and (mitre := _meeting(pieces[-1].line, line)):
            if _share(start, end, mitre) < 0.0:  # The outside of a bend.
                start = mitre if math.dist(start, mitre) < longest / 2.0 else start
            elif _crossing(pieces[-1], new):
                start = mitre
            else:
                swallowed = metres
        for depth in reversed(range(len(pieces)) if metres - swallowed < longest else ()):
            if metres - pieces[depth].metres > longest:
                break
            if crossing := _crossing(pieces[depth], new):
                start, kept = crossing, depth + 1
        pieces[kept:] = [new._replace(start=start)]
        metres = new.metres
    points: list[Point] = []
    for piece in pieces:
        points += [piece.start] * (piece.edge + 1 - len(points))
    return points + [(x, y) for _, (x, y, _), _ in edges[len(points) :]]


def _crossing(one: _Piece, other: _Piece) -> Point | None:
    point = _meeting(one.line, other.line)
    if point and all(0.0 <= _share(each.start, each.end, point) <= 1.0 for each in (one, other)):
        return point
    return None


def _meeting(one: Line, other: Line) -> Point | None:
    (a, b, c), (d, e, f) = one, other
    sine = a * e - b * d
    return ((b * f - c * e) / sine, (c * d - a * f) / sine) if abs(sine) > 1e-6 else None


def taut_length(start: Point, runs: Sequence[Sequence[Gateway]], end: Point) -> float:
    """Through each run of gateways in turn, and straight from one run to the next."""
    total = 0.0
    for index, run in enumerate(runs[:-1]):
        (ax, ay), (bx, by) = following = runs[index + 1][0]
        exit_ = _nearest(run[-1], ((ax + bx) / 2.0, (ay + by) / 2.0))
        total += _through(start, run[:-1], exit_)
        start = _nearest(following, exit_)
        total += math.dist(exit_, start)
    return total + _through(start, runs[-1] if runs else (), end)


def _through(start: Point, gateways: Sequence[Gateway], end: Point) -> float:
    """The funnel algorithm: look on through the gateways until one side hides the other."""
    # Where gateways fan out from one point, an end of the string may be past some already.
    first, last = 0, len(gateways)
    while first < last and _turn(*gateways[first], start) >= -1e-9:
        first += 1
    while first < last and _turn(*gateways[last - 1], end) <= 1e-9:
        last -= 1
    ahead = [*gateways[first:last], (end, end)]
    total, index = 0.0, 0
    apex, sides, rows = start, [start, start], [0, 0]
    while index < len(ahead):
        for side, inwards in ((0, -1.0), (1, 1.0)):
            point, other = ahead[index][side], 1 - side
            if inwards * _turn(apex, sides[side], point) < 0.0:
                continue
            if inwards * _turn(apex, sides[other], point) > 0.0:
                total += math.dist(apex, sides[other])
                apex, index = sides[other], rows[other]
                sides = [apex, apex]
                break
            sides[side], rows[side] = point, index
        index += 1
    return total + math.dist(apex, end)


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
