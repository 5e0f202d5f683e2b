"""The edge of a road's run-off, and a string that is pulled taut between two such edges."""

import math
from collections.abc import Sequence
from itertools import groupby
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
        start, end = ((x - a * reach, y - b * reach) for x, y, _ in (first, last))
        new = _Piece(index, (a, b, c + reach), start, end, metres + math.dist(start, end))
        kept = len(pieces)
        joined = _joined(pieces[-1], new, longest / 2.0) if pieces else new
        loose_at = metres if joined.loose else loose_at
        for depth in reversed(range(kept) if metres - loose_at < longest else ()):
            if metres - pieces[depth].metres > longest:
                break
            if crossing := _crossing(pieces[depth], new):
                joined, kept = new._replace(start=crossing), depth + 1
        pieces[kept:] = [joined]
        metres = new.metres
    return pieces


def _joined(before: _Piece, piece: _Piece, longest: float) -> _Piece:
    """The piece, starting where it meets the one before."""
    if crossing := _crossing(before, piece):
        return piece._replace(start=crossing)
    if piece.edge == before.edge + 1:  # Or else the road has pivoted on this side.
        mitre = _meeting(before.line, piece.line)
        if mitre is None or _share(piece.start, piece.end, mitre) < 0.0:  # The outside of a bend.
            near = mitre and math.dist(piece.start, mitre) < longest
            return piece._replace(start=mitre if mitre and near else piece.start)
    (ax, ay), (bx, by) = before.end, piece.start
    return piece._replace(start=((ax + bx) / 2.0, (ay + by) / 2.0), loose=True)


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
    # Where gateways fan out, a corner or an end of the string may be past some already.
    last = len(gateways)
    while last and _turn(*gateways[last - 1], end) <= 1e-9:
        last -= 1
    ahead = [*gateways[:last], (end, end)]
    total, index = 0.0, 0
    apex, sides, rows = start, [start, start], [0, 0]
    while index < len(ahead):
        if sides == [apex, apex] and index < last and _turn(*ahead[index], apex) >= -1e-9:
            index += 1
            continue
        for side, inwards in ((0, -1.0), (1, 1.0)):
            point, other = ahead[index][side], 1 - side
            if inwards * _turn(apex, sides[side], point) < 0.0:
                continue
            if inwards * _turn(apex, sides[other], point) > 0.0:
                # The eye of a hairpin lies behind the gateway before, and hides the far side.
                eye = 0 < index < last and _turn(*ahead[index - 1], point) < -1e-9
                if not eye or math.dist(apex, sides[other]) < math.dist(apex, point):
                    point, index = sides[other], rows[other]
                total += math.dist(apex, point)
                apex = point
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
