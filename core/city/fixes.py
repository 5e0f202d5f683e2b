"""The clear way out of a problem with the roads, for those that have one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..arrays import dot, norm
from ..errors import TrackwrightError
from ..fields import plain_fields
from ..fix import Fix
from ..level import Link, Roads, Waypoint
from ..limits import MOST_ARMS, STEEPEST_GRADIENT
from ..slopes import GENTLE, within
from . import edits
from .generate import join_crossings
from .graph import Graph, half_width, other_end
from .link_lines import between
from .network import compile_roads
from .presets import PRESETS

_Part = TypeVar("_Part", Link, Waypoint, Roads)


def _tidy(roads: Roads, _ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    return edits.tidy(roads)


def _delete(roads: Roads, ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    return edits.delete(roads, ids)


def _merge(roads: Roads, ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    """Keep the busiest waypoint, so that the fewest roads move."""
    kept = max(ids, key=lambda each: len(edits.links_at(roads, each)))
    return edits.merge(roads, dict.fromkeys(ids, kept))


def _merge_crowd(roads: Roads, ids: Sequence[int], new_ids: Iterator[int]) -> Roads:
    merged = _merge(roads, ids, new_ids)
    if any(len(edits.links_at(merged, x.id)) > MOST_ARMS for x in merged.waypoints if x.id in ids):
        raise TrackwrightError("Too many roads would meet there; move the waypoints apart.")
    return merged


def _reset(roads: Roads, _ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    """Give each setting that is out of range its usual value."""

    def sound(kind: Any, part: _Part, usual: _Part) -> _Part:
        bad = [each.name for each in plain_fields(kind) if not each.holds(getattr(part, each.name))]
        return replace(part, **{name: getattr(usual, name) for name in bad})

    # A junction whose control is unknown was meant to have some, and lights are the safest.
    junction = Waypoint(0, (0.0, 0.0, 0.0), "light")
    counts = (each for each in plain_fields(Roads) if each.type is int)
    nearest: dict[str, Any] = {x.name: x.range.nearest(getattr(roads, x.name)) for x in counts}
    mended = replace(
        sound(Roads, roads, Roads(**nearest)),
        waypoints=tuple(sound(Waypoint, each, junction) for each in roads.waypoints),
        links=tuple(sound(Link, x, PRESETS.get(x.type, PRESETS["street"])) for x in roads.links),
    )
    if mended == roads:
        raise TrackwrightError("No setting is at fault; move the waypoint nearer to the origin.")
    return mended


def _ease(roads: Roads, ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    """Move the bend towards the middle of its neighbours, no further than it must go."""
    id_, at = ids[0], edits.positions(roads)
    a, b = (at[other_end(roads.links[i], id_)] for i in Graph(roads).links_at[id_])
    allowed = _errors(roads) - {("sharp_bend", (id_,))}
    for share in (0.15, 0.3, 0.5, 0.75, 1.0):
        position = between(at[id_], between(a, b, 0.5), share)
        moved = [replace(x, position=position) if x.id == id_ else x for x in roads.waypoints]
        if _errors(eased := replace(roads, waypoints=tuple(moved))) <= allowed:
            return eased
    raise TrackwrightError(f"Moving waypoint {id_} does not help; move its neighbours apart.")


def _errors(roads: Roads) -> set[tuple[str, tuple[int, ...]]]:
    return {(x.code, x.nodes) for x in compile_roads(roads).diagnostics if x.severity == "error"}


def _open_both_ways(roads: Roads, ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    inside = set(ids)
    border = [link for link in roads.links if (link.source in inside) != (link.target in inside)]
    return edits.make_two_way(roads, border)


def _connect_nearest(roads: Roads, ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    at = edits.positions(roads)
    others = sorted({end for link in roads.links for end in (link.source, link.target)} - set(ids))
    points = np.array([at[each] for each in others])
    gaps = {id_: np.linalg.norm(points - at[id_], axis=1) for id_ in ids}
    own = min(ids, key=lambda id_: gaps[id_].min())
    other = others[int(gaps[own].argmin())]
    if gaps[own].min() < PRESETS["street"].lane_width:  # Ends that were meant to meet.
        return edits.merge(roads, {own: other})
    joined = edits.connect(roads, own, other)
    return edits.make_two_way(joined, joined.links[-1:])


def _add_junction(roads: Roads, ids: Sequence[int], new_ids: Iterator[int]) -> Roads:
    links = {(link.source, link.target): link for link in reversed(roads.links)}
    return join_crossings(roads, [(links[ids[0], ids[1]], links[ids[2], ids[3]])], new_ids)


def _join_end(roads: Roads, ids: Sequence[int], new_ids: Iterator[int]) -> Roads:
    """Move a dead end to the middle of the road that it lies on, or to that road's waypoint."""
    end, start, finish = (np.array(edits.position_of(roads, each)) for each in ids)
    link = next(x for x in roads.links if (x.source, x.target) == (ids[1], ids[2]))
    length = float(norm(finish - start))
    along = float(dot(end - start, finish - start)) / length
    if min(along, length - along) < half_width(link):
        return edits.merge(roads, {ids[0]: ids[1] if along < length / 2.0 else ids[2]})
    new = next(new_ids)
    return edits.merge(edits.split(roads, {link: [(along / length, new)]}), {ids[0]: new})


def _widen(roads: Roads, ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    def widened(link: Link) -> Link:
        return replace(link, lane_width=max(link.lane_width, PRESETS[link.type].lane_width))

    return edits.change(roads, edits.links_among(roads, ids), widened)


def _ease_gradient(roads: Roads, ids: Sequence[int], _new_ids: Iterator[int]) -> Roads:
    """Other steep roads get no steeper."""
    graph, chosen, rises = Graph(roads), set(ids), []
    rows = {id_: row for row, id_ in enumerate(graph.waypoints)}
    for i, length in graph.lengths.items():
        a, b = roads.links[i].source, roads.links[i].target
        most = length * max(GENTLE * STEEPEST_GRADIENT, graph.gradient(i) * (not {a, b} <= chosen))
        rises.append((rows[a], rows[b], most, most))
    given = np.array([each.position[2] for each in graph.waypoints.values()], np.float64)
    heights = within(given, rises, np.zeros(len(given), np.bool_))
    moved = {
        id_: replace(each, position=(*each.position[:2], z))
        for (id_, each), z in zip(graph.waypoints.items(), heights.tolist(), strict=True)
        if abs(z - each.position[2]) > 1e-6
    }
    eased = replace(roads, waypoints=tuple(moved.get(x.id, x) for x in roads.waypoints))
    before, after = (Counter(x.code for x in compile_roads(r).diagnostics) for r in (roads, eased))
    if not after < before:
        raise TrackwrightError(
            f"Easing the road at waypoint {ids[0]} would bring another problem; lengthen it."
        )
    return eased


FIXES: dict[str, Fix[Roads]] = {
    "bad_value": Fix("Reset the Value", _reset),
    "dangling_link": Fix("Remove the Link", _tidy),
    "self_link": Fix("Remove the Link", _tidy),
    "duplicate_link": Fix("Keep One", _tidy),
    "zero_length_link": Fix("Merge Them", _merge),
    "link_too_short": Fix("Merge Them", _merge_crowd),
    "sharp_bend": Fix("Ease the Bend", _ease),
    "one_way_sink": Fix("Make Two-Way", _open_both_ways),
    "one_way_source": Fix("Make Two-Way", _open_both_ways),
    "island": Fix("Connect to the Nearest", _connect_nearest),
    "lone_waypoint": Fix("Delete Them", _delete, deletes=True),
    "crossing_without_junction": Fix("Add a Junction", _add_junction),
    "dead_end_on_road": Fix("Add a Junction", _join_end),
    "narrow_lane": Fix("Widen", _widen),
    "too_steep": Fix("Ease the Gradient", _ease_gradient),
}
"""By diagnostic code."""
