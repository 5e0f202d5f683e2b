"""A town's streets as a graph that each step of the import changes in place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ...city.graph import half_width
from ...level import Control, Link, Roads, Side, Waypoint
from .data import Tags


@dataclass(eq=False, slots=True)
class Point:
    at: complex
    """Metres east and north."""
    node: int | None = None
    """Its id in the map."""
    tags: Tags = field(default_factory=dict)
    z: float = 0.0
    control: Control = "none"
    is_crossing: bool = False
    """Whether its light is only for people on foot."""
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
    layer: int = 0
    against: bool = False
    """Whether its way is drawn from `b` to `a`."""

    @property
    def length(self) -> float:
        return abs(self.b.at - self.a.at)

    @property
    def half(self) -> float:
        return half_width(self.link)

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
        a, b = edge.a, edge.b
        point = Point(a.at + (b.at - a.at) * share, z=a.z + (b.z - a.z) * share)
        self.remove(edge)
        self.add(replace(edge, b=point))
        self.add(replace(edge, a=point))
        return point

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


def _waypoint(point: Point, id_: int) -> Waypoint:
    x, y, z = (round(each, 2) + 0.0 for each in (point.at.real, point.at.imag, point.z))
    waypoint = Waypoint(id_, (x, y, z), point.control, portal=point.portal)
    if point.is_crossing:
        return replace(waypoint, green=40.0, all_red=8.0)
    return waypoint
