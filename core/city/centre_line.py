"""A road's centre line: its row of waypoints, with each bend rounded into an arc."""

import math
from bisect import bisect_right
from itertools import accumulate, pairwise

from ..level import Vec3
from .driving import LATERAL_LIMIT
from .graph import Chain, Graph, half_width
from .paths import TINY, Path, Piece, wrapped

KERB_RADIUS = 4.0
_CORNER_CUT = 1.0  # How far from its waypoint a bend may pass to let cars keep their speed.


def centre_line(graph: Graph, chain: Chain) -> tuple[Path, list[int]]:
    """The line, in pieces that each lie on one link, and the waypoints where it bends too hard."""
    points = [graph.waypoints[id_].position for id_ in chain.waypoints]
    links = [graph.roads.links[i] for i in chain.links]
    half = half_width(links[0])
    fast_radius = max(link.speed_limit for link in links) ** 2 / LATERAL_LIMIT
    corners = list(range(len(points)))
    while True:
        outline = _Outline([points[i] for i in corners], half + KERB_RADIUS, fast_radius)
        tight = outline.tighter_than(half)
        if not (spare := outline.spare_near(tight, half / 2.0)):
            break
        corners = [corner for i, corner in enumerate(corners) if i not in spare]
    stations = [0.0, *accumulate(graph.lengths[i] for i in chain.links)]
    pieces = []
    for piece, start, end in outline.pieces([stations[i] for i in corners]):
        link = min(bisect_right(stations, start + TINY), len(links)) - 1
        low = start
        while end - low > TINY and link < len(links):
            high = min(end, stations[link + 1])
            part = piece.part((low - start) / (end - start), (high - start) / (end - start))
            slope = (points[link + 1][2] - points[link][2]) / graph.lengths[chain.links[link]]
            z = points[link][2] + slope * (low - stations[link])
            x, y, _, heading, length, turn, _, _ = part
            rise = slope * (high - low)
            pieces.append(Piece(x, y, z, heading, length, turn, rise, chain.links[link]))
            low, link = high, link + 1
    return tuple(pieces), [chain.waypoints[corners[i]] for i in tight]


class _Outline:
    """A polyline, and the length of each side that the arc at each corner takes up."""

    def __init__(self, points: list[Vec3], least_radius: float, fast_radius: float) -> None:
        self.points = points
        self.lengths = [max(math.dist(a[:2], b[:2]), TINY) for a, b in pairwise(points)]
        self.headings = [math.atan2(b[1] - a[1], b[0] - a[0]) for a, b in pairwise(points)]
        self.turns = [0.0, *(wrapped(b - a) for a, b in pairwise(self.headings)), 0.0]
        wanted = []
        for turn in self.turns:
            cut = 1.0 / math.cos(turn / 2.0) - 1.0
            radius = max(least_radius, min(fast_radius, _CORNER_CUT / max(cut, 1e-12)))
            wanted.append(radius * math.tan(abs(turn) / 2.0))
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

    def pieces(self, stations: list[float]) -> list[tuple[Piece, float, float]]:
        """Each line and arc in plan, with the range of the corners' `stations` that it covers."""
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
                arc = Piece(*line.at(1.0), after * turn / math.tan(turn / 2.0), turn, 0.0)
                found.append((arc, end, stations[i + 1] + after * scales[i + 1]))
        return found
