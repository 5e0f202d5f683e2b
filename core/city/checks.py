"""Finding what is wrong with compiled roads."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from ..diagnostics import Diagnostic, Finding, Severity, diagnose, name_ids
from ..fields import field_of
from ..level import Roads
from ..limits import MOST_ARMS, MOST_INNER_ROADS, MOST_MEETINGS, STEEPEST_GRADIENT
from ..out_of_range import bad_settings, need_of
from .crossings import buried_ends, crossing_points, level_crossings, overlaps
from .driving import CAR_WIDTH
from .graph import Graph, LinkFault, joined_up, other_end, strong_components, waypoint_need
from .junctions import Junction
from .layout import Road
from .link_lines import between

CODES: dict[str, Severity] = {
    "duplicate_id": "error",
    "bad_value": "error",
    "dangling_link": "error",
    "self_link": "error",
    "duplicate_link": "error",
    "zero_length_link": "error",
    "too_many_roads": "error",
    "link_too_short": "error",
    "sharp_bend": "error",
    "one_way_sink": "warning",
    "one_way_source": "warning",
    "island": "warning",
    "lone_waypoint": "warning",
    "crossing_without_junction": "warning",
    "dead_end_on_road": "warning",
    "roads_overlap": "warning",
    "narrow_lane": "warning",
    "too_steep": "warning",
}

TURN_POINTS = field_of(Roads, "turn_points").range
_NARROWEST_LANE = CAR_WIDTH + 0.7  # A car's corners swing out in a bend.
_LINK_ADVICE: dict[LinkFault, str] = {
    "dangling_link": "ends at a waypoint that is gone; remove or reconnect it",
    "self_link": "leads nowhere; remove it",
    "duplicate_link": "repeats another; keep one, and make it two-way if both ways are meant",
    "zero_length_link": "has no length; move them apart or merge them",
}


def check_roads(
    graph: Graph, roads: Sequence[Road], junctions: Sequence[Junction]
) -> tuple[Diagnostic, ...]:
    """Every problem, errors first."""
    overfull = list(_junctions(graph))
    checks = (
        _values(graph),
        _links(graph),
        overfull,
        _crowded(junctions),
        _shapes(roads),
        # So many roads lie on one another, and listing the pairs would bury the cause.
        () if overfull else _meetings(graph, roads, junctions),
        _islands(graph),
        _one_ways(graph),
        _slopes(graph),
    )
    return diagnose(chain(*checks), CODES)


def _values(graph: Graph) -> Iterator[Finding]:
    roads = graph.roads
    counts = Counter(waypoint.id for waypoint in roads.waypoints)
    if ids := [id_ for id_, count in counts.items() if count > 1]:
        message = f"Waypoints share {name_ids('id', ids)}; give the copies new ids."
        yield "duplicate_id", ids, message
    for each in roads.waypoints:
        if need := waypoint_need(each):
            yield "bad_value", [each.id], f"Waypoint {each.id} is out of range; give it {need}."
    yield from bad_settings(roads)


def _links(graph: Graph) -> Iterator[Finding]:
    links = graph.roads.links
    for i, code in graph.faults.items():
        a, b = links[i].source, links[i].target
        advice = _LINK_ADVICE.get(code) or f"is out of range; give it {need_of(links[i])}"
        yield code, [a, b], f"The link from waypoint {a} to waypoint {b} {advice}."


def _junctions(graph: Graph) -> Iterator[Finding]:
    for id_ in filter(graph.is_overfull, graph.waypoints):
        message = (
            f"The junction at waypoint {id_} has {len(graph.links_at[id_])} roads, past the limit "
            f"of {MOST_ARMS}; spread them over several junctions, or round a roundabout."
        )
        yield "too_many_roads", [id_], message


def _crowded(junctions: Sequence[Junction]) -> Iterator[Finding]:
    for junction in junctions:
        if any(road.sharp_bends for road in junction.inner):
            continue  # That is the cause.
        if junction.inner and (junction.overfull or not junction.arms):
            ids = list(dict.fromkeys(x for road in junction.inner for x in road.chain.waypoints))
            outcome = (
                f"they make one junction, past the limit of {MOST_ARMS} roads out of it and "
                f"{MOST_INNER_ROADS} inside"
                if junction.overfull
                else "no road that has room leads away from them"
            )
            message = (
                f"The roads among {name_ids('waypoint', ids)} have no room for a car to wait, and "
                f"{outcome}; lengthen them, or narrow them."
            )
            yield "link_too_short", ids, message


def _meetings(
    graph: Graph, roads: Sequence[Road], junctions: Sequence[Junction]
) -> Iterator[Finding]:
    links = graph.roads.links
    buried = dict(buried_ends(graph, roads))
    for id_, i in buried.items():
        a, b = links[i].source, links[i].target
        message = (
            f"The road ends at waypoint {id_} on top of the one between {a} and {b} without "
            "joining it; make a junction there or shorten it."
        )
        yield "dead_end_on_road", [id_, a, b], message, graph.waypoints[id_].position
    crossings = level_crossings(graph, MOST_MEETINGS)
    leaders = {each.id: junction.id for junction in junctions for each in junction.members}
    for pair, point in overlaps(graph, roads, leaders, crossings, MOST_MEETINGS):
        a, b, c, d = (end for i in pair for end in (links[i].source, links[i].target))
        if not buried.keys() & {a, b, c, d}:
            message = (
                f"The road between waypoints {a} and {b} overlaps the one between {c} and {d}, "
                "so cars may touch; move them apart or narrow them."
            )
            yield "roads_overlap", [a, b, c, d], message, point
    for pair, point in zip(crossings, crossing_points(graph, crossings), strict=True):
        a, b, c, d = (end for i in pair for end in (links[i].source, links[i].target))
        message = (
            f"The road between waypoints {a} and {b} crosses the one between {c} and {d}, so "
            "cars will pass through each other; add a junction there or raise one as a bridge."
        )
        yield "crossing_without_junction", [a, b, c, d], message, point


def _shapes(roads: Sequence[Road]) -> Iterator[Finding]:
    narrow: dict[int, None] = {}
    for road in roads:
        ids = road.chain.waypoints
        for id_ in road.sharp_bends:
            message = f"The bend at waypoint {id_} is too sharp for the road's width; ease it."
            yield "sharp_bend", [id_], message
        if road.section.lane_width < _NARROWEST_LANE:
            narrow.update(dict.fromkeys(ids))
    if narrow:
        message = (
            f"Passing cars may touch at {name_ids('waypoint', list(narrow))}; "
            f"widen the lanes to {_NARROWEST_LANE:g} m."
        )
        yield "narrow_lane", list(narrow), message


def _parts(labels: Mapping[int, int], ids: Iterable[int]) -> list[list[int]]:
    """The ids grouped by label, the largest group first."""
    parts: dict[int, list[int]] = {}
    for id_ in ids:
        parts.setdefault(labels[id_], []).append(id_)
    return sorted(parts.values(), key=len, reverse=True)


def _islands(graph: Graph) -> Iterator[Finding]:
    links = graph.roads.links
    linked = {end for link in links for end in (link.source, link.target)}
    if ids := [id_ for id_ in graph.waypoints if id_ not in linked]:
        yield "lone_waypoint", ids, f"No road meets {name_ids('waypoint', ids)}; connect or delete."
    beside = {
        id_: [other_end(links[i], id_) for i in at] for id_, at in graph.links_at.items() if at
    }
    labels = strong_components(joined_up(beside, graph.portals, graph.portals))
    for ids in _parts(labels, beside)[1:]:
        message = f"No road joins {name_ids('waypoint', ids)} to the rest; connect them."
        yield "island", ids, message


def _one_ways(graph: Graph) -> Iterator[Finding]:
    links = [link for i in graph.lengths if (link := graph.roads.links[i]).one_way]
    if not links:
        return
    onward = {id_: graph.connections(id_) for id_ in graph.waypoints}
    roads = {id_: graph.roads.links[graph.links_at[id_][0]] for id_ in graph.portals}
    ways_out = [id_ for id_, link in roads.items() if link.target == id_ or not link.one_way]
    labels = strong_components(joined_up(onward, ways_out, [x for x in roads if onward[x]]))
    bridges = [(labels[link.source], labels[link.target]) for link in links]
    left, entered = {a for a, b in bridges if a != b}, {b for a, b in bridges if a != b}
    for i, ids in enumerate(_parts(labels, graph.waypoints)):
        label, names = labels[ids[0]], name_ids("waypoint", ids)
        if i == 0 and len(ids) > 1:
            continue  # This is the town, which the others fail to lead to or from.
        if label in entered and label not in left:
            message = f"One-way roads lead to {names} and none leads back; add a way out."
            yield "one_way_sink", ids, message
        elif label in left and label not in entered:
            message = f"One-way roads leave {names} and none leads there; add a way in."
            yield "one_way_source", ids, message


def _slopes(graph: Graph) -> Iterator[Finding]:
    """One for each group of steep links that meet, at the steepest."""
    steep = {i: each for i in graph.lengths if (each := graph.gradient(i)) > STEEPEST_GRADIENT}
    links = graph.roads.links
    ends = (end for i in steep for end in (links[i].source, links[i].target))
    beside = {x: [other_end(links[i], x) for i in graph.links_at[x] if i in steep] for x in ends}
    for ids in _parts(strong_components(beside), beside):
        worst = max((i for x in ids for i in graph.links_at[x]), key=graph.gradient)
        a, b = (graph.waypoints[x] for x in (links[worst].source, links[worst].target))
        message = (
            f"The road between waypoints {a.id} and {b.id} has a gradient of {steep[worst]:.0%}, "
            f"past the limit of {STEEPEST_GRADIENT:.0%}; ease it, or give it more room."
        )
        yield "too_steep", ids, message, between(a.position, b.position, 0.5)
