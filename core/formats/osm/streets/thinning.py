"""Dropping the points that hardly shape a street, and the changes of width that hardly last."""

from dataclasses import replace
from itertools import groupby

from ....level import Link
from .graph import Edge, Point, Streets, is_node

STRAY = 0.4
"""Metres by which a road may leave the mapped line."""
_SAG = 0.1  # The same for its height.
_SHORTEST_SECTION = 30.0  # Metres. In less, a car has no time to reach a new lane.
_SHORTEST_EDGE = 1.0
_LONGEST_SEARCH = 500  # Points. A longer row is halved first, so that the time stays linear.


def even_sections(streets: Streets) -> None:
    """Lanes end wherever a road's cross-section changes, so it changes only where that matters."""
    for run in streets.runs():
        for _, same_way in groupby(run.edges, lambda edge: edge.link.one_way):
            edges = list(same_way)
            parts = _by_lanes(edges)
            long = [part for part in parts if _length(part) >= _SHORTEST_SECTION]
            like = long[0] if long else max(parts, key=_length)
            for part in parts:
                like = part if _length(part) >= _SHORTEST_SECTION else like
                set_section(part, like[0].link.lanes, None)
            for part in _by_lanes(edges):
                area = sum(edge.link.lane_width * edge.length for edge in part)
                set_section(part, None, round(area / _length(part), 2))


def set_section(edges: list[Edge], lanes: int | None, lane_width: float | None) -> None:
    for edge in edges:
        section = lanes or edge.link.lanes, lane_width or edge.link.lane_width
        if section != (edge.link.lanes, edge.link.lane_width):
            edge.link = replace(edge.link, lanes=section[0], lane_width=section[1])


def _by_lanes(edges: list[Edge]) -> list[list[Edge]]:
    return [list(part) for _, part in groupby(edges, lambda edge: edge.link.lanes)]


def _length(edges: list[Edge]) -> float:
    return sum(edge.length for edge in edges)


def thin(streets: Streets, stray: float = STRAY) -> None:
    for run in list(streets.runs(_is_fixed)):
        kept = _shaping(run.points, stray)
        for i, point in enumerate(run.points):
            if i not in kept:
                streets.dissolve(point)
    for point in streets.points:
        is_plain = not is_node(point) and point.control == "none"
        if is_plain and min(edge.length for edge in point.edges) < _SHORTEST_EDGE:
            streets.dissolve(point)


def ends_lanes(point: Point) -> bool:
    """Whether the roads will have a junction here."""
    if is_node(point) or point.control != "none":
        return True
    first, second = point.edges
    if first.link.one_way and first.leaves(point) == second.leaves(point):
        return True
    return _section(first.link) != _section(second.link)


def _section(link: Link) -> tuple[int, float, bool]:
    return link.lanes, link.lane_width, link.one_way


def _is_fixed(point: Point) -> bool:
    """Whether anything but the road's direction, and the way that it came from, changes here."""
    if ends_lanes(point):
        return True
    if not point.z and any(edge.other(point).z for edge in point.edges):
        return True  # The foot of a ramp.
    first, second = (edge.link for edge in point.edges)
    return first is not second and first != replace(second, properties=first.properties)


def _shaping(points: list[Point], stray: float) -> set[int]:
    """By Douglas and Peucker's rule."""
    kept, pending = {0, len(points) - 1}, [(0, len(points) - 1)]
    while pending:
        first, last = pending.pop()
        if last - first > _LONGEST_SEARCH:
            excess, i = 2.0, (first + last) // 2
        else:
            a, b = points[first], points[last]
            excesses = ((_excess(points[i], a, b, stray), i) for i in range(first + 1, last))
            excess, i = max(excesses, default=(0.0, 0))
        if excess > 1.0:
            kept.add(i)
            pending += [(first, i), (i, last)]
    return kept


def _excess(point: Point, a: Point, b: Point, stray: float) -> float:
    """How far it is from the line between the others, as a share of what is allowed."""
    span = b.at - a.at
    share = min(max(((point.at - a.at) / span).real, 0.0), 1.0) if span else 0.0
    aside, above = abs(a.at + span * share - point.at), a.z + (b.z - a.z) * share - point.z
    return max(aside / stray, abs(above) / _SAG)
