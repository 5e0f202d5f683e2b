"""Dropping the points that hardly shape a street."""

from dataclasses import replace

from .street_graph import Point, Streets, is_node

_STRAY = 0.4  # Metres by which the road may leave the mapped line.
_SAG = 0.1  # And its height.


def thin(streets: Streets) -> None:
    for run in list(streets.runs(is_fixed)):
        kept = _shaping(run.points)
        for i, point in enumerate(run.points):
            if i not in kept:
                streets.dissolve(point)


def is_fixed(point: Point) -> bool:
    """Whether anything but the road's direction changes here."""
    if is_node(point) or point.control != "none":
        return True
    first, second = point.edges
    if first.link.one_way and first.leaves(point) == second.leaves(point):
        return True
    if first.layer != second.layer:
        return True
    return first.link is not second.link and first.link != replace(
        second.link, properties=first.link.properties
    )


def _shaping(points: list[Point]) -> set[int]:
    """By Douglas and Peucker's rule."""
    kept, pending = {0, len(points) - 1}, [(0, len(points) - 1)]
    while pending:
        first, last = pending.pop()
        strays = (
            (_stray(points[i], points[first], points[last]), i) for i in range(first + 1, last)
        )
        stray, i = max(strays, default=(0.0, 0))
        if stray > 1.0:
            kept.add(i)
            pending += [(first, i), (i, last)]
    return kept


def _stray(point: Point, a: Point, b: Point) -> float:
    """From the line between the others, as a share of what is allowed."""
    span = b.at - a.at
    share = min(max(((point.at - a.at) / span).real, 0.0), 1.0) if span else 0.0
    aside, above = abs(a.at + span * share - point.at), a.z + (b.z - a.z) * share - point.z
    return max(aside / _STRAY, abs(above) / _SAG)
