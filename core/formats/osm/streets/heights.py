"""Heights for bridges and tunnels. The map has none, but says which way is on top."""

import math
from collections import defaultdict
from itertools import product

from .cuttings import is_tunnel
from .graph import Edge, Point, Streets, distances
from .nearness import PARALLEL, Near, are_abreast, near_pairs, way_to_fork
from .road_tags import is_service
from .slopes import GRADIENT, STEEPEST, Clearance, Slopes, Tie

STOREY = 6.5
"""Metres from a road to one that crosses over it: 5 of headroom, and the deck."""

_STEEP = 0.1
_LOWEST = 3.0  # A storey that still lets a car through, where the map leaves a ramp no room.
_FULL_SPAN = 60.0  # Metres. With no road to clear, a shorter one is a culvert or an archway.
_STEP = 10.0  # Metres between the points that heights are found for.
_GORE = 3.0  # Metres between the arms of a fork, within which their paving is one.
_CROSSFALL = 0.02
_MOST_ROUNDS = 8
_RANKS = {"tunnel": -1, "ground": 0, "bridge": 1}


def join_level_crossings(streets: Streets) -> None:
    """Streets that cross on the ground meet there, even if the map gives them no node."""
    for _ in range(_MOST_ROUNDS):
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
    ramps = distances((end for x in uneven for end in (x.a, x.b)), 4.0 * STOREY / GRADIENT)
    for edge in [edge for edge in streets.edges if edge.a in ramps or edge.b in ramps]:
        streets.divide(edge, _STEP)
    gradients: dict[Edge, float] = defaultdict(lambda: GRADIENT)
    over: list[Clearance] = []
    dug: list[Clearance] = []
    stacked = _stacked(streets)
    gores = _gores(streets, {(upper.way, lower.way) for upper, lower in stacked})
    room = _room(streets, gores)
    for upper, lower in stacked:
        over += (found := _clearances(upper, lower, gradients))
        if is_dug := _rank(lower)[:2] < (0, 0):
            dug += [(b, a, gap) for a, b, gap in found]
        _hasten(lower if is_dug else upper, room, gradients)
    wanted, slopes = _by_layer(streets, room), Slopes(gradients, gores)
    # Tunnels sink first, and then whatever is still too low rises.
    depths = slopes.lifted({x: -z for x, z in wanted.items() if z < 0.0}, dug)
    least = {point: -depths.get(point, 0.0) for point in streets.points}
    for point, z in slopes.lifted(
        least | {x: z for x, z in wanted.items() if z > 0.0}, over
    ).items():
        point.z = z


def _gores(streets: Streets, stacked: set[tuple[int, int]]) -> list[Tie]:
    """Points on the two arms of each fork, which stay level until their paving has parted."""
    ties = []
    sinking = {x for run in streets.runs() if any(map(is_tunnel, run.edges)) for x in run.edges}
    for near in near_pairs([x for x in streets.edges if x.length < _STEP + 0.01], _GORE):
        first, second = near.first, near.second
        if stacked & {(first.way, second.way), (second.way, first.way)}:
            continue
        if (first in sinking) != (second in sinking) and near.gap > first.half + second.half:
            continue  # A wall parts them.
        if abs((first.heading / second.heading).real) > PARALLEL and are_abreast(first, second):
            ends = product((first.a, first.b), (second.a, second.b))
            a, b = min(ends, key=lambda pair: abs(pair[0].at - pair[1].at))
            apart, round_ = (b.at - a.at) / first.heading, way_to_fork(near)
            if round_ < math.inf:
                drop = GRADIENT * abs(apart.real) + _CROSSFALL * abs(apart.imag)
                ties.append(Tie(a, b, drop, round_ / 2.0))
    return ties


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
            and (near.gap < max(upper.half, lower.half) or is_tunnel(upper) != is_tunnel(lower))
            and not distances([upper.a, upper.b], STOREY / GRADIENT).keys() & {lower.a, lower.b}
        )
    }
    return [(upper, lower) for (upper, lower), _ in pairs if (upper.way, lower.way) in ways]


def _clearances(upper: Edge, lower: Edge, gradients: dict[Edge, float]) -> list[Clearance]:
    """Steepens the roads that lead from the one to the other, if they are short."""
    around = distances([upper.a, upper.b], STOREY / GRADIENT)
    ramp = min(around.get(end, STOREY / GRADIENT) for end in (lower.a, lower.b))
    if (storey := min(STOREY, ramp * STEEPEST)) < _LOWEST:
        return []
    if ramp * GRADIENT < storey:
        steeper = storey / ramp
        back = distances([lower.a, lower.b], STOREY / GRADIENT)
        for point, covered in around.items():
            for edge in point.edges:
                if (covered + edge.length + back.get(edge.other(point), 1e9)) * GRADIENT < STOREY:
                    gradients[edge] = max(gradients[edge], steeper)
    return [(a, b, storey) for a, b in product((upper.a, upper.b), (lower.a, lower.b))]


def _room(streets: Streets, gores: list[Tie]) -> dict[Point, float]:
    """How far each point is from a junction on the ground."""
    grounded = [x for x in streets.points if len(x.edges) > 2 and not any(map(_storeys, x.edges))]
    room = distances(grounded)
    grounded += [x for tie in gores for x in tie[:2] if room.get(x, 1e9) < tie.from_fork + _STEP]
    return distances(grounded)


def _hasten(span: Edge, room: dict[Point, float], gradients: dict[Edge, float]) -> None:
    """Steepens a span's ramp somewhat, rather than take the next junction off the ground."""
    point = min(span.a, span.b, key=lambda end: room.get(end, math.inf))
    needed = STOREY / max(room.get(point, math.inf) - _STEP, 1.0)
    while needed > GRADIENT and room[point]:
        ways = {x: room[x.other(point)] + x.length for x in point.edges}
        edge = min(ways, key=ways.__getitem__)
        most = STEEPEST if is_service(edge.tags) else _STEEP
        gradients[edge] = max(gradients[edge], min(needed, most))
        if room[edge.other(point)] >= room[point]:
            return
        point = edge.other(point)


def _by_layer(streets: Streets, room: dict[Point, float]) -> dict[Point, float]:
    """A storey for each layer, as far as the span is long and its ramps reach no junction."""
    points, wanted = streets.points, dict[Point, float]()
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
                    ramp = max(room.get(point, 1e9) - _STEP, 0.0) * GRADIENT
                    wanted[point] = sign * min(min(storeys, most) * STOREY, ramp)
    return wanted


def _storeys(edge: Edge) -> int:
    """A bridge in a cutting, or a tunnel through a bank, stays at the level of the ground."""
    sign = _RANKS[edge.link.span]
    return sign * max(sign * edge.layer, 0)
