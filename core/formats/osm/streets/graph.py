"""A town's streets as a graph that each step of the import changes in place."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from ....city.graph import half_width
from ....level import Control, Link, Roads, Side, Waypoint
from ..data import Tags

_CROSSING_GREEN, _CROSSING_RED = 40.0, 10.0  # Seconds.
_MOST_PARTS = 300


@dataclass(eq=False, slots=True)
class Point:
    at: complex
    """Metres east and north."""
    tags: Tags = field(default_factory=dict)
    z: float = 0.0
    control: Control = "none"
    is_crossing: bool = False
    """Whether its light is only for people on foot."""
    outer: bool = False
    """Whether it lies where the file's area ends, so that roads may be missing from it."""
    portal: bool = False
    edges: list["Edge"] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Edge:
    """If it is one-way, it runs from `a` to `b`."""

    a: Point
    b: Point
    link: Link
    """What the road is like. Its ends mean nothing."""
    way: int
    tags: Tags
    layer: int = 0
    against: bool = False
    """Whether its way is drawn from `b` to `a`."""

    @property
    def length(self) -> float:
        return abs(self.b.at - self.a.at)

    @property
    def half(self) -> float:
        return half_width(self.link)

    @property
    def heading(self) -> complex:
        return self.away(self.a)

    def at(self, share: float) -> complex:
        return self.a.at + (self.b.at - self.a.at) * share

    def other(self, point: Point) -> Point:
        return self.b if point is self.a else self.a

    def leaves(self, point: Point) -> bool:
        return point is self.a or not self.link.one_way

    def enters(self, point: Point) -> bool:
        return point is self.b or not self.link.one_way

    def away(self, point: Point) -> complex:
        """Its direction from that end, of length 1."""
        span = self.other(point).at - point.at
        return span / abs(span) if span else 1.0 + 0j


@dataclass(eq=False, slots=True)
class Run:
    """Edges in a row, and the points at their ends. A ring's last point is its first."""

    points: list[Point]
    edges: list[Edge]

    @property
    def length(self) -> float:
        return sum(edge.length for edge in self.edges)


def is_node(point: Point) -> bool:
    """Whether roads meet or end here."""
    return len(point.edges) != 2


class Streets:
    def __init__(self) -> None:
        self.edges: dict[Edge, None] = {}
        """A set that keeps its order, so that a file always gives the same town."""
        self.told: dict[str, list[int]] = defaultdict(list)
        """Notes for the user, each with the ways whose names go in its braces."""

    def tell(self, note: str, edges: Iterable[Edge]) -> None:
        for edge in edges:
            self.told[note].append(edge.way)

    def leave_out(self, note: str, edges: Iterable[Edge]) -> None:
        for edge in [each for each in dict.fromkeys(edges) if each in self.edges]:
            self.told[note].append(edge.way)
            self.remove(edge)

    @property
    def points(self) -> list[Point]:
        return list(dict.fromkeys(end for edge in self.edges for end in (edge.a, edge.b)))

    def add(self, edge: Edge) -> Edge:
        self.edges[edge] = None
        edge.a.edges.append(edge)
        edge.b.edges.append(edge)
        return edge

    def remove(self, edge: Edge) -> None:
        del self.edges[edge]
        edge.a.edges.remove(edge)
        edge.b.edges.remove(edge)

    def split(self, edge: Edge, share: float) -> Point:
        """A new point, that share of the way from `a`."""
        point = Point(edge.at(share), z=edge.a.z + (edge.b.z - edge.a.z) * share)
        self.remove(edge)
        self.add(replace(edge, b=point))
        self.add(replace(edge, a=point))
        return point

    def divide(self, edge: Edge, step: float) -> None:
        """Into equal parts no longer than `step`, unless that would be a great many."""
        for parts in range(min(math.ceil(edge.length / step), _MOST_PARTS), 1, -1):
            edge = self.split(edge, 1.0 / parts).edges[1]

    def merge(self, point: Point, into: Point) -> None:
        for edge in list(point.edges):
            if (far := edge.other(point)) is into or between(far, into):
                self.remove(edge)
            else:
                self.move_end(edge, point, into)
        into.tags, into.outer = {**point.tags, **into.tags}, into.outer or point.outer
        into.control = point.control if into.control == "none" else into.control

    def shorten(self, end: Point, metres: float) -> None:
        """Takes so much off a road's end, or all of it up to its junction."""
        while len(end.edges) == 1:
            edge = end.edges[0]
            if edge.length > metres + 1.0:
                end.z += (edge.other(end).z - end.z) * metres / edge.length
                end.at += edge.away(end) * metres
                return
            self.remove(edge)
            last, end, metres = end, edge.other(end), metres - edge.length
            if len(end.edges) == 1:
                end.tags, end.outer, end.portal = last.tags, last.outer, last.portal
                end.control, end.is_crossing = "none", False
            if metres <= 0.0:
                return

    def move_end(self, edge: Edge, old: Point, new: Point) -> Edge:
        self.remove(edge)
        return self.add(replace(edge, a=new) if edge.a is old else replace(edge, b=new))

    def dissolve(self, point: Point) -> bool:
        """Makes one edge of its two, like the longer, unless that would repeat another."""
        short, long = sorted(point.edges, key=lambda edge: edge.length)
        if between(long.other(point), far := short.other(point)):
            return False
        self.remove(short)
        self.move_end(long, point, far)
        return True

    def runs(self, stops: Callable[[Point], bool] = is_node) -> Iterator[Run]:
        """From each point that `stops`, as every node must, to the next."""
        used: set[Edge] = set()
        points = self.points
        ends = {point for point in points if stops(point)}
        for start in sorted(points, key=lambda point: point not in ends):
            for first in list(start.edges):
                if first not in used:
                    run = follow(start, first, ends.__contains__)
                    used.update(run.edges)
                    yield run

    def roads(self, side: Side) -> Roads:
        ids = {point: id_ for id_, point in enumerate(self.points, 1)}
        links = (replace(edge.link, source=ids[edge.a], target=ids[edge.b]) for edge in self.edges)
        return Roads(side, tuple(map(_waypoint, ids, ids.values())), tuple(links))


def between(a: Point, b: Point) -> Edge | None:
    fewer, more = (a, b) if len(a.edges) <= len(b.edges) else (b, a)
    return next((edge for edge in fewer.edges if edge.other(fewer) is more), None)


def onward(point: Point, edge: Edge) -> Edge:
    """The other edge of a point that has two."""
    return point.edges[point.edges[0] is edge]


def follow(start: Point, first: Edge, stops: Callable[[Point], bool] = is_node) -> Run:
    points, edges = [start, first.other(start)], [first]
    while points[-1] is not start and not stops(points[-1]):
        edges.append(onward(points[-1], edges[-1]))
        points.append(edges[-1].other(points[-1]))
    return Run(points, edges)


def distances(
    starts: Iterable[Point],
    reach: float = math.inf,
    passes: Callable[[Edge], bool] = lambda _: True,
) -> dict[Point, float]:
    """Along the roads from the nearest start, whichever way they run, for points within reach."""
    return dict(outwards(dict.fromkeys(starts, 0.0), reach, passes))


def outwards(
    starts: Mapping[Point, float], reach: float, passes: Callable[[Edge], bool]
) -> Iterator[tuple[Point, float]]:
    """Those distances, nearest first. Each start has one already."""
    seen, order = set(), count()
    pending = sorted((lead, next(order), point) for point, lead in starts.items())
    while pending:
        covered, _, point = heapq.heappop(pending)
        if point not in seen:
            seen.add(point)
            yield point, covered
            for edge in point.edges:
                far = edge.b if point is edge.a else edge.a
                if far not in seen and passes(edge):
                    further = covered + abs(far.at - point.at)
                    if further <= reach:
                        heapq.heappush(pending, (further, next(order), far))


def _waypoint(point: Point, id_: int) -> Waypoint:
    x, y, z = (round(each, 2) + 0.0 for each in (point.at.real, point.at.imag, point.z))
    waypoint = Waypoint(id_, (x, y, z), point.control, portal=point.portal)
    if point.control == "light":
        # A second to react, and then the time that it takes to clear the braking distance.
        fastest = max(edge.link.speed_limit for edge in point.edges)
        waypoint = replace(waypoint, yellow=max(waypoint.yellow, round(1.0 + fastest / 6.0, 0)))
    if point.is_crossing:
        return replace(waypoint, green=_CROSSING_GREEN, all_red=_CROSSING_RED)
    return waypoint
