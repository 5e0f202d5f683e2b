"""Where streets end: portals, dead ends, and the parts that traffic could not use."""

from dataclasses import replace

from ....city.graph import strong_components
from . import road_tags
from .graph import Edge, Point, Streets, distances, follow

_SHORTEST_STUB = 12.0  # Metres beyond the edge of the road that it leaves.
_PORTAL_ROAD = 30.0  # The same, for a road by which cars come and go.
_SHORTEST_ALONE = 60.0
_SHORTEST_ISLAND = 500.0  # With no portal, beside a larger town.
_HAIRPIN = 0.5  # The cosine of the widest angle between roads that count as leaving together.
_MOST_ROUNDS = 8

SCRAP = "Scraps that are too short to drive, or are cut off from the town, are left out: {}."
_BLIND = "Service roads that lead nowhere are left out: {}; --streets all keeps those that it can."
_TWO_WAY = (
    "Cars could not get both in and out by the one-way signs, so traffic runs both ways on {}."
)


def continue_clipped(streets: Streets) -> None:
    """Where a file ends at a fork, adds a length of the road that its two arms become."""
    for point in streets.points:
        if point.outer and len(point.edges) == 2:
            first, second = (edge.away(point) for edge in point.edges)
            enters, leaves = _flow(point)
            if (first / second).real > (_HAIRPIN if enters and leaves else -_HAIRPIN):
                like = max(point.edges, key=lambda edge: (edge.link.priority, edge.half))
                end = Point(point.at - _PORTAL_ROAD * (first + second) / abs(first + second))
                a, b = (point, end) if enters else (end, point)
                link = replace(like.link, one_way=enters != leaves)
                streets.add(replace(like, a=a, b=b, link=link))
                end.outer = True


def tidy(streets: Streets, keeps_yards: bool) -> None:
    """Afterwards a car can drive on from anywhere. Each step can make work for the others."""
    for _ in range(_MOST_ROUNDS):
        before = len(streets.edges)
        _drop_blind(streets, keeps_yards)
        for point in streets.points:
            point.portal = _is_portal(point)
        _drop_scraps(streets)
        _mend_stubs(streets)
        _open_pockets(streets)
        if len(streets.edges) == before:
            break
    for point in streets.points:
        point.portal = _is_portal(point)


def _flow(point: Point) -> tuple[bool, bool]:
    """Whether cars can come to it, and whether they can leave it."""
    return any(x.enters(point) for x in point.edges), any(x.leaves(point) for x in point.edges)


def _is_portal(point: Point) -> bool:
    """A one-way street never ends: it goes on into a car park, or a road that is not for all."""
    if len(point.edges) != 1:
        return False
    edge = point.edges[0]
    if edge.link.one_way and not road_tags.is_service(edge.tags):
        return not road_tags.blocks(point.tags)
    return point.outer and not road_tags.is_dead_end(point.tags)


def _drop_blind(streets: Streets, keeps_yards: bool) -> None:
    if all(road_tags.is_service(edge.tags) for edge in streets.edges):
        keeps_yards = True
    for point in streets.points:  # A way in and a way out that met at a road that is not here.
        if len(point.edges) == 2 and all(road_tags.is_service(x.tags) for x in point.edges):
            first, second = point.edges
            if (first.away(point) / second.away(point)).real > _HAIRPIN:
                streets.leave_out(SCRAP if keeps_yards else _BLIND, (first, second))
    for point in streets.points:
        end = point
        while len(end.edges) == 1 and not _is_portal(end):
            edge = end.edges[0]
            if not road_tags.is_service(edge.tags) or (keeps_yards and not edge.link.one_way):
                break
            streets.leave_out(SCRAP if keeps_yards else _BLIND, [edge])
            end = edge.other(end)


def _drop_scraps(streets: Streets) -> None:
    seen: set[Point] = set()
    parts = []
    for point in streets.points:
        if point not in seen:
            seen.update(points := distances([point]))
            edges = [edge for each in points for edge in each.edges if edge.a is each]
            is_open = any(each.portal for each in points)
            is_open &= not all(road_tags.is_service(edge.tags) for edge in edges)
            parts.append((sum(edge.length for edge in edges), is_open, edges))
    longest = max((length for length, _, _ in parts), default=0.0)
    for length, is_open, edges in parts:
        least = min(_SHORTEST_ALONE if is_open else _SHORTEST_ISLAND, longest / 2.0)
        if length < max(least, 2.0 * _SHORTEST_STUB):
            streets.leave_out(SCRAP, edges)


def _mend_stubs(streets: Streets) -> None:
    """A short dead end goes. A road that was cut off short is longer in truth."""
    for end in streets.points:
        if len(end.edges) != 1:
            continue
        run = follow(end, end.edges[0])
        if len((junction := run.points[-1]).edges) < 3:
            continue
        length = run.length - max(edge.half for edge in junction.edges)
        if not end.portal and length < _SHORTEST_STUB + run.edges[0].half:
            streets.leave_out(SCRAP, run.edges)
        elif end.portal and length < _PORTAL_ROAD / 2.0:
            end.at -= end.edges[0].away(end) * (_PORTAL_ROAD / 2.0 + 1.0 - length)


def _open_pockets(streets: Streets) -> None:
    """A service road into a part with no way back is left out, and a street is made two-way."""
    if not (traps := _traps(streets)):
        return
    if yards := [edge for edge in traps if road_tags.is_service(edge.tags)]:
        streets.leave_out(SCRAP, yards)
        return
    streets.tell(_TWO_WAY, traps)
    for edge in traps:
        edge.link = replace(edge.link, one_way=False, lanes=max(edge.link.lanes // 2, 1))


def _traps(streets: Streets) -> list[Edge]:
    """The edges that a car cannot come round to again. All portals lead to each other."""
    ids = {point: 0 if point.portal else i for i, point in enumerate(streets.points, 1)}
    onward: dict[int, list[int]] = {i: [] for i in ids.values()}
    for point, i in ids.items():
        onward[i] += [ids[edge.other(point)] for edge in point.edges if edge.leaves(point)]
    labels = strong_components(onward)
    return [edge for edge in streets.edges if labels[ids[edge.a]] != labels[ids[edge.b]]]
