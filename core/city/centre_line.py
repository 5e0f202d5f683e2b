"""A road's centre line: its row of waypoints with each bend rounded, or a curve through them."""

import cmath
import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..level import Vec3
from .curves import Curve, curves_of
from .driving import LATERAL_LIMIT
from .graph import Chain, Graph, half_width
from .paths import TINY, Path, Piece, wrapped

KERB_RADIUS = 4.0
_CORNER_CUT = 1.0  # How far from its waypoint a bend may pass to let cars keep their speed.
_LEAST_INSIDE = 1.5  # The least radius of a smooth road's inner edge.
_LEAST_BULGE = 1e-3  # A link that would stray less from its chord is straight.
_SLOPE_STEP = 0.015  # The most that an easing gradient changes from one piece to the next.
_SHORTEST_STEP, _MOST_STEPS = 1.5, 32


class _Corner(NamedTuple):
    point: Vec3
    station: float
    """Along the chords."""
    waypoint: int
    """The place in the chain of the waypoint that it is, or that it follows."""
    tangent: float | None = None
    """Between the waypoints of a curve: how much of each side its arc takes."""


def centre_line(graph: Graph, chain: Chain) -> tuple[Path, list[int]]:
    """The line, in pieces that each lie on one link, and the waypoints where it bends too hard."""
    points = [graph.waypoints[id_].position for id_ in chain.waypoints]
    links = [graph.roads.links[i] for i in chain.links]
    half = half_width(links[0])
    radii = half + KERB_RADIUS, max(link.speed_limit for link in links) ** 2 / LATERAL_LIMIT
    stations = [0.0, *accumulate(graph.lengths[i] for i in chain.links)]
    waypoints = [_Corner(point, stations[i], i) for i, point in enumerate(points)]
    outline, sharp = _rounded(waypoints, half, radii)
    curves: list[Curve] = []
    if graph.roads.shape == "smooth":
        found = curves_of(graph)
        curves = [found[each] for each in zip(chain.links, chain.waypoints, strict=False)]
        curved = _rounded(_curved(waypoints, curves, half, radii), half, radii)
        if sharp or not curved[1]:
            outline, sharp = curved
    pieces: list[Piece] = []
    for piece, start, end in outline.pieces():
        link = min(bisect_right(stations, start + TINY), len(links)) - 1
        low = start
        while end - low > TINY and link < len(links):
            high, length = min(end, stations[link + 1]), graph.lengths[chain.links[link]]
            part = piece.part((low - start) / (end - start), (high - start) / (end - start))
            x, y, _, heading, run, turn, _, _ = part
            if curves:
                level = Piece(x, y, points[link][2], heading, run, turn, 0.0, chain.links[link])
                shares = (low - stations[link]) / length, (high - stations[link]) / length
                pieces += _eased(level, curves[link], *shares)
            else:
                slope = (points[link + 1][2] - points[link][2]) / length
                z, rise = points[link][2] + slope * (low - stations[link]), slope * (high - low)
                pieces.append(Piece(x, y, z, heading, run, turn, rise, chain.links[link]))
            low, link = high, link + 1
    return tuple(pieces), [chain.waypoints[i] for i in sharp]


def _rounded(
    corners: list[_Corner], half: float, radii: tuple[float, float]
) -> tuple["_Outline", list[int]]:
    """With the places in the chain of the waypoints where it bends too hard."""
    while True:
        outline = _Outline(corners, *radii)
        tight = outline.tighter_than(half)
        if not (spare := outline.spare_near(tight, half / 2.0)):
            return outline, list(dict.fromkeys(corners[i].waypoint for i in tight))
        corners = [corner for i, corner in enumerate(corners) if i not in spare]


def _curved(
    waypoints: list[_Corner], curves: list[Curve], half: float, radii: tuple[float, float]
) -> list[_Corner]:
    """With two arcs along each link, but for those that the road is too wide to follow."""
    arcs = [_arcs(*ends, curve) for ends, curve in zip(pairwise(waypoints), curves, strict=True)]
    while True:
        runs = zip(waypoints, [*arcs, []], strict=True)
        corners = [corner for first, rest in runs for corner in (first, *rest)]
        outline = _Outline(corners, *radii)
        tight = [corners[i] for i in outline.tighter_than(half + _LEAST_INSIDE)]
        cramped = {each.waypoint for each in tight if each.tangent is not None}
        for reach in (1, 2):  # A sharp turn has the most room between links that are straight.
            near = {x.waypoint + step for x in tight for step in range(-reach, reach)}
            cramped = cramped or {i for i in near if 0 <= i < len(arcs) and arcs[i]}
        if not cramped:
            return corners
        arcs = [[] if i in cramped else each for i, each in enumerate(arcs)]


def _arcs(start: _Corner, end: _Corner, curve: Curve) -> list[_Corner]:
    """The corners of a biarc with equal tangents, and the joint between them."""
    first, last = complex(*start.point[:2]), complex(*end.point[:2])
    chord = last - first
    if abs(chord) * max(abs(curve.leaving), abs(curve.arriving)) < 4.0 * _LEAST_BULGE:
        return []
    out, into = cmath.rect(1.0, -curve.leaving), cmath.rect(1.0, curve.arriving)
    along = (out + into).real
    if (root := along + math.sqrt(along**2 + abs(out - into) ** 2)) < 0.5:
        return []  # It would loop.
    a, b = first + chord * out / root, last - chord * into / root
    turns = [abs(cmath.phase((b - a) / chord / each)) / 2.0 for each in (out, into)]
    before, after = (turn / math.tan(turn) if turn else 1.0 for turn in turns)
    joint, tangent = before / (before + after), abs(chord) / root
    places = (a, joint / 2.0, tangent), ((a + b) / 2.0, joint, 0.0), (b, 0.5 + joint / 2.0, tangent)
    span = end.station - start.station
    return [
        _Corner((at.real, at.imag, 0.0), start.station + share * span, start.waypoint, taken)
        for at, share, taken in places
    ]


def _eased(level: Piece, curve: Curve, start: float, end: float) -> Iterator[Piece]:
    """A piece that lies between two shares of its link, in steps that follow the link's rise."""
    _, square, cube = curve.terms
    bend = max(abs(2.0 * square + 6.0 * cube * share) for share in (start, end))
    change = bend * (end - start) ** 2 / max(level.length, TINY)
    count = 1 + int(min(change / _SLOPE_STEP, level.length / _SHORTEST_STEP, _MOST_STEPS))
    for i in range(count):
        low, high = (curve.rise(start + (end - start) * x / count) for x in (i, i + 1))
        yield level.part(i / count, (i + 1) / count)._replace(z=level.z + low, rise=high - low)


class _Outline:
    """A polyline, and the length of each side that the arc at each corner takes up."""

    def __init__(self, corners: list[_Corner], least_radius: float, fast_radius: float) -> None:
        self.points = points = [corner.point for corner in corners]
        self.stations = [corner.station for corner in corners]
        self.lengths = [max(math.dist(a[:2], b[:2]), TINY) for a, b in pairwise(points)]
        self.headings = [math.atan2(b[1] - a[1], b[0] - a[0]) for a, b in pairwise(points)]
        self.turns = [0.0, *(wrapped(b - a) for a, b in pairwise(self.headings)), 0.0]
        wanted = []
        for corner, turn in zip(corners, self.turns, strict=True):
            cut = 1.0 / math.cos(turn / 2.0) - 1.0
            radius = max(least_radius, min(fast_radius, _CORNER_CUT / max(cut, 1e-12)))
            rounding = radius * math.tan(abs(turn) / 2.0)
            wanted.append(rounding if corner.tangent is None else corner.tangent)
        shares = [
            length / max(a + b, length)
            for length, (a, b) in zip(self.lengths, pairwise(wanted), strict=True)
        ]
        inner = [want * min(pair) for want, pair in zip(wanted[1:], pairwise(shares), strict=False)]
        self.tangents = [0.0, *inner, 0.0]

    def tighter_than(self, radius: float) -> list[int]:
        return [
            i
            for i, (tangent, turn) in enumerate(zip(self.tangents, self.turns, strict=True))
            if tangent < radius * math.tan(abs(turn) / 2.0) - TINY
        ]

    def spare_near(self, tight: list[int], tolerance: float) -> set[int]:
        """Corners that crowd a tight one and hardly shape the road, no two of them adjacent."""
        spare: set[int] = set()
        for corner in tight:
            near = range(max(corner - 1, 1), min(corner + 2, len(self.points) - 1))
            detour, i = min((round(self._detour(i), 6), i) for i in near)
            if detour < tolerance and not spare & {i - 1, i + 1}:
                spare.add(i)
        return spare

    def _detour(self, i: int) -> float:
        """How far a corner stands from the line between its neighbours."""
        shorter = min(self.lengths[i - 1 : i + 1])
        if abs(self.turns[i]) > math.pi / 2.0:
            return shorter
        chord = math.dist(self.points[i - 1][:2], self.points[i + 1][:2])
        area = self.lengths[i - 1] * self.lengths[i] * abs(math.sin(self.turns[i]))
        return area / max(chord, TINY)

    def pieces(self) -> list[tuple[Piece, float, float]]:
        """Each line and arc in plan, with the range of the corners' stations that it covers."""
        stations = self.stations
        scales = [
            (b - a) / length
            for (a, b), length in zip(pairwise(stations), self.lengths, strict=True)
        ]
        found = []
        for i, (length, heading) in enumerate(zip(self.lengths, self.headings, strict=True)):
            side = Piece(*self.points[i], heading, length, 0.0, 0.0)
            before, after, turn = self.tangents[i], self.tangents[i + 1], self.turns[i + 1]
            line = side.part(before / length, 1.0 - after / length)
            end = stations[i + 1] - after * scales[i]
            found.append((line, stations[i] + before * scales[i], end))
            if after > TINY:
                run = after * turn / math.tan(turn / 2.0) if turn else 2.0 * after
                arc = Piece(*line.at(1.0), run, turn, 0.0)
                found.append((arc, end, stations[i + 1] + after * scales[i + 1]))
        return found
