"""Heights for bridges and tunnels. The map has none, but says which way is on top."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count, product

from .graph import Edge, Point, Streets, distances
from .nearness import Near, near_pairs

STOREY = 6.5
"""Metres from a road to one that crosses over it: 5 of headroom, and the deck."""

_GRADIENT = 0.06
_STEEPEST = 0.2  # Where the map leaves a ramp no more room.
_LOWEST = 3.0  # A storey that still lets a car through, for the same case.
_FULL_SPAN = 60.0  # Metres. With no road to clear, a shorter one is a culvert or an archway.
_STEP = 10.0  # Metres between the points that heights are found for.
_DEEPEST_PILE = 8
_RANKS = {"tunnel": -1, "ground": 0, "bridge": 1}

_Clearance = tuple[Point, Point, float]
"""A point, one that it lies over, and by how much."""


def join_level_crossings(streets: Streets) -> None:
    """Streets that cross on the ground meet there, even if the map gives them no node."""
    for _ in range(_DEEPEST_PILE):
        found = [x for x in near_pairs(list(streets.edges), 0.0) if not x.gap and _are_level(x)]
        if not found:
            return
        for first, second, shares, _ in found:
            if first in streets.edges and second in streets.edges:
                streets.tell(
                    "Streets that cross with no node, on one layer, are joined: {}.",
                    (first, second),
                )
                a, b = (_point_at(streets, *x) for x in zip((first, second), shares, strict=True))
                streets.merge(*sorted((a, b), key=lambda point: len(point.edges)))


def _are_level(near: Near) -> bool:
    links = near.first.link, near.second.link
    on_ground = all(link.span == "ground" and link.type != "highway" for link in links)
    return on_ground and near.first.layer == near.second.layer


def _point_at(streets: Streets, edge: Edge, share: float) -> Point:
    if min(share, 1.0 - share) * edge.length < 0.5:
        return edge.a if share < 0.5 else edge.b
    return streets.split(edge, share)


def raise_spans(streets: Streets) -> None:
    for point in streets.points:
        point.z = 0.0
    stacked = _stacked(streets)
    spans = [edge for edge in streets.edges if edge.link.span != "ground"]
    uneven = [*spans, *(edge for pair in stacked for edge in pair)]
    if not uneven:
        return
    ramps = distances((end for x in uneven for end in (x.a, x.b)), 4.0 * STOREY / _GRADIENT)
    for edge in [edge for edge in streets.edges if edge.a in ramps or edge.b in ramps]:
        streets.divide(edge, _STEP)
    gradients: dict[Edge, float] = defaultdict(lambda: _GRADIENT)
    over: list[_Clearance] = []
    dug: list[_Clearance] = []
    for upper, lower in _stacked(streets):
        found = _clearances(upper, lower, gradients)
        over += found
        if _rank(lower)[:2] < (0, 0):
            dug += [(b, a, gap) for a, b, gap in found]
    # Tunnels sink first, and then whatever is still too low rises.
    wanted = _by_layer(streets)
    depths = _lifted({x: -z for x, z in wanted.items() if z < 0.0}, dug, gradients)
    least = {point: -depths.get(point, 0.0) for point in streets.points}
    heights = _lifted(least | {x: z for x, z in wanted.items() if z > 0.0}, over, gradients)
    for point, z in heights.items():
        point.z = z


def _rank(edge: Edge) -> tuple[int, int, int, int]:
    """Of two that cross, the greater is on top."""
    return edge.layer, _RANKS[edge.link.span], -edge.link.priority, edge.way


def _stacked(streets: Streets) -> list[tuple[Edge, Edge]]:
    """The upper edge and the lower, wherever ways cross or one runs over the other."""
    pairs = [
        ((x.first, x.second) if _rank(x.first) > _rank(x.second) else (x.second, x.first), x)
        for x in near_pairs(list(streets.edges), 1.0)
    ]
    ways = {
        (upper.way, lower.way)
        for (upper, lower), near in pairs
        if not near.gap
        or (
            _rank(upper)[:2] != _rank(lower)[:2]
            and near.gap < max(upper.half, lower.half)
            and not distances([upper.a, upper.b], STOREY / _GRADIENT).keys() & {lower.a, lower.b}
        )
    }
    return [(upper, lower) for (upper, lower), _ in pairs if (upper.way, lower.way) in ways]


def _clearances(upper: Edge, lower: Edge, gradients: dict[Edge, float]) -> list[_Clearance]:
    """Steepens the roads that lead from the one to the other, if they are short."""
    around = distances([upper.a, upper.b], STOREY / _GRADIENT)
    ramp = min(around.get(end, STOREY / _GRADIENT) for end in (lower.a, lower.b))
    if (storey := min(STOREY, ramp * _STEEPEST)) < _LOWEST:
        return []
    if ramp * _GRADIENT < storey:
        steeper = storey / ramp
        back = distances([lower.a, lower.b], STOREY / _GRADIENT)
        for point, covered in around.items():
            for edge in point.edges:
                if (covered + edge.length + back.get(edge.other(point), 1e9)) * _GRADIENT < STOREY:
                    gradients[edge] = max(gradients[edge], steeper)
    return [(a, b, storey) for a, b in product((upper.a, upper.b), (lower.a, lower.b))]


def _by_layer(streets: Streets) -> dict[Point, float]:
    """A storey for each layer, as far as the span is long and its ramps reach no junction."""
    points = streets.points
    grounded = (x for x in points if len(x.edges) > 2 and all(not _storeys(e) for e in x.edges))
    room, wanted = distances(grounded), dict[Point, float]()
    for sign in (1, -1):

        def is_part(edge: Edge, sign: int = sign) -> bool:
            return _storeys(edge) * sign > 0

        seen: set[Point] = set()
        for start in points:
            if start not in seen and any(map(is_part, start.edges)):
                seen.update(span := distances([start], passes=is_part))
                length = sum(x.length for each in span for x in each.edges if is_part(x)) / 2.0
                most = (length / _FULL_SPAN) ** 2
                for point in span:
                    storeys = min(abs(_storeys(x)) for x in point.edges if is_part(x))
                    ramp = max(room.get(point, 1e9) - _STEP, 0.0) * _GRADIENT
                    wanted[point] = sign * min(min(storeys, most) * STOREY, ramp)
    return wanted


def _storeys(edge: Edge) -> int:
    """A bridge in a cutting, or a tunnel through a bank, stays at the level of the ground."""
    sign = _RANKS[edge.link.span]
    return sign * max(sign * edge.layer, 0)


def _lifted(
    least: Mapping[Point, float], clearances: list[_Clearance], gradients: dict[Edge, float]
) -> dict[Point, float]:
    """The lowest heights that keep the clearances and the gradients. Those not given are 0.

    Where roads weave over and under each other too closely for that, they are made steeper, and
    at last those clearances are given up.
    """
    attempts = count()
    while True:
        heights = dict(least)
        _spread(heights, least, gradients)
        for _ in range(_DEEPEST_PILE):
            raised = {}
            for upper, lower, gap in clearances:
                if (z := heights.get(lower, 0.0) + gap) > heights.get(upper, 0.0) + 1e-3:
                    heights[upper] = raised[upper] = z
            if not raised:
                return heights
            moved = _spread(heights, raised, gradients)
        if next(attempts) < 2:
            for edge in {edge for point in moved for edge in point.edges}:
                gradients[edge] = min(2.0 * gradients[edge], _STEEPEST)
        else:
            clearances = [each for each in clearances if each[0] not in raised]


def _spread(
    heights: dict[Point, float], tops: Iterable[Point], gradients: Mapping[Edge, float]
) -> set[Point]:
    """Raises the ramps that lead down from these points, and gives all that it passed."""
    order, passed = count(), set()
    pending = [(-heights[point], next(order), point) for point in tops]
    heapq.heapify(pending)
    while pending:
        point = heapq.heappop(pending)[2]
        if point not in passed:
            passed.add(point)
            for edge in point.edges:
                far, z = edge.other(point), heights[point] - gradients[edge] * edge.length
                if z > heights.get(far, 0.0) + 1e-9:
                    heights[far] = z
                    heapq.heappush(pending, (-z, next(order), far))
    return passed
