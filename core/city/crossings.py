"""Roads that meet with no waypoint and no headroom between them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, near_pairs, norm
from ..level import Link
from .graph import Graph, half_width
from .layout import Road

HEADROOM = 2.5
"""Roads further apart in height than this are on different decks."""
SEAM = 0.3
"""Metres by which roads that are laid edge to edge may overlap."""
_BATCH = 256  # Points that are tested at once, which bounds the memory.
_MOST_CHORDS = 16

Pair = tuple[int, int]


def level_crossings(graph: Graph, most: int) -> list[Pair]:
    """Up to `most` pairs of links that cross, by their places in `Roads.links`."""
    places, links, starts, ends = _segments(graph)
    spans, row = ends - starts, {id_: i for i, id_ in enumerate(graph.waypoints)}
    tips = np.array([(row[link.source], row[link.target]) for link in links])
    found: list[Pair] = []
    for a, b in near_pairs(np.minimum(starts, ends), np.maximum(starts, ends)):
        apart, sine = starts[b] - starts[a], cross(spans[a], spans[b])
        sine[np.abs(sine) < 1e-9] = np.nan
        t, u = cross(apart, spans[b]) / sine, cross(apart, spans[a]) / sine
        hit = (np.abs(t - 0.5) <= 0.5) & (np.abs(u - 0.5) <= 0.5) & ~_share(tips[a], tips[b])
        hit &= np.abs(apart[:, 2] + u * spans[b, 2] - t * spans[a, 2]) < HEADROOM
        found += _pairs(places, a[hit][:most], b[hit][:most])
        if len(found) >= most:
            break
    return sorted(found)[:most]


def overlaps(
    graph: Graph,
    roads: Sequence[Road],
    leaders: Mapping[int, int],
    crossings: Iterable[Pair],
    most: int,
) -> list[tuple[Pair, Floats]]:
    """One pair of links for any two roads that overlap, but neither meet nor cross, and where.

    The search ends at `most` pairs of links.
    """
    places, links, starts, ends = _courses(graph, roads)
    spans, halves = ends - starts, np.array([half_width(link) for link in links])
    row = {id_: i for i, id_ in enumerate(graph.waypoints)}
    row |= {id_: row[leader] for id_, leader in leaders.items()}
    chain_of = {link: road.chain for road in roads for link in road.chain.links}
    junctions = np.array([[row[chain_of[i].waypoints[k]] for k in (0, -1)] for i in places])
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    found: dict[Pair, Pair] = {}
    for a, b in near_pairs(low - halves[:, None], high + halves[:, None]):
        strangers = ~_share(junctions[a], junctions[b])
        a, b = a[strangers], b[strangers]
        beside = np.zeros(len(a), dtype=np.bool_)
        for points, other in ((starts[a], b), (ends[a], b), (starts[b], a), (ends[b], a)):
            apart, span = points - starts[other], spans[other]
            t = dot(apart, span) / dot(span, span)
            apart -= t[:, None] * span
            level = (np.abs(t - 0.5) <= 0.5) & (np.abs(apart[:, 2]) < HEADROOM)
            beside |= level & (norm(apart) < halves[a] + halves[b] - SEAM)
        a, b = a[beside][:most], b[beside][:most]
        found.update(zip(_pairs(places, a, b), zip(a, b, strict=True), strict=True))
        if len(found) >= most:
            break
    by_roads = {
        frozenset(chain_of[i].links[0] for i in pair): pair for pair in sorted(found)[:most]
    }
    for pair in crossings:
        by_roads.pop(frozenset(chain_of[i].links[0] for i in pair), None)
    if not by_roads:
        return []
    rows = np.sort([found[pair] for pair in by_roads.values()]).T
    halfway = _halfway(np.stack([starts[rows], ends[rows]], axis=1))
    return list(zip(by_roads.values(), halfway, strict=True))


def _halfway(ends: Floats) -> Floats:
    """(pairs, 3): between each pair of segments, where an end comes nearest the other one."""
    starts, spans = ends[::-1, :1], ends[::-1, 1:] - ends[::-1, :1]
    shares = np.clip(dot(ends - starts, spans) / dot(spans, spans), 0.0, 1.0)
    gaps = (starts + shares[..., None] * spans - ends).reshape(4, -1, 3)
    nearest = np.linalg.norm(gaps, axis=2).argmin(axis=0), np.arange(ends.shape[2])
    points: Floats = ends.reshape(4, -1, 3)[nearest] + gaps[nearest] / 2.0
    return points


def crossing_points(graph: Graph, crossings: Sequence[Pair]) -> Floats:
    """(pairs, 3): where each pair of links crosses, at the height of the first."""
    if not crossings:  # As on nearly every drag of a waypoint.
        return np.empty((0, 3))
    links = [graph.roads.links[i] for pair in crossings for i in pair]
    ends = [graph.waypoints[id_].position for link in links for id_ in (link.source, link.target)]
    start, end, other_start, other_end = np.array(ends, np.float64).reshape(-1, 4, 3).swapaxes(0, 1)
    span, other = end - start, other_end - other_start
    shares = cross(other_start - start, other) / cross(span, other)
    points: Floats = start + shares[:, None] * span
    return points


def _share(a: Ints, b: Ints) -> Bools:
    shared: Bools = (a[:, 0] == b[:, 0]) | (a[:, 0] == b[:, 1])
    shared |= (a[:, 1] == b[:, 0]) | (a[:, 1] == b[:, 1])
    return shared


def _pairs(places: list[int], a: Ints, b: Ints) -> list[Pair]:
    return [(places[min(pair)], places[max(pair)]) for pair in zip(a, b, strict=True)]


def buried_ends(graph: Graph, roads: Sequence[Road]) -> Iterator[tuple[int, int]]:
    """Each dead end whose turning circle lies on another road, with that road's link."""
    places, links, starts, ends = _courses(graph, roads)
    spans, halves = ends - starts, np.array([half_width(link) for link in links])
    dead_ends = [
        (id_, chain)
        for chain in (road.chain for road in roads if not road.inner)
        for id_ in (chain.waypoints[0], chain.waypoints[-1])
        if len(graph.links_at[id_]) == 1 and not graph.waypoints[id_].portal
    ]
    points = np.reshape([graph.waypoints[id_].position for id_, _ in dead_ends], (-1, 3))
    nearby = segments_near(points, starts, ends, halves + halves.max(initial=0.0))
    for (id_, chain), point, rows in zip(dead_ends, points, nearby, strict=True):
        apart, span = point - starts[rows], spans[rows]
        apart -= np.clip(dot(apart, span) / dot(span, span), 0.0, 1.0)[:, None] * span
        near = norm(apart) < halves[rows] + half_width(graph.roads.links[chain.links[0]])
        near &= np.abs(apart[:, 2]) < HEADROOM
        if others := [places[i] for i in rows[near] if places[i] not in chain.links]:
            yield id_, others[0]


def segments_near(points: Floats, starts: Floats, ends: Floats, reach: Floats) -> list[Ints]:
    """For each point, in order, the segments whose boxes come within their `reach` of it."""
    margin = reach[:, None] + SEAM  # With some to spare, so that rounding loses none.
    low, high = np.minimum(starts, ends) - margin, np.maximum(starts, ends) + margin
    order = np.argsort(points[:, 0], kind="stable")
    found: dict[int, Ints] = {}
    for first in range(0, len(order), _BATCH):
        batch = order[first : first + _BATCH]
        west, east = points[batch[[0, -1]], 0]
        rows = np.flatnonzero((low[:, 0] <= east) & (high[:, 0] >= west))
        x, y = points[batch, :1], points[batch, 1:2]
        inside = (low[rows, 0] <= x) & (x <= high[rows, 0])
        inside &= (low[rows, 1] <= y) & (y <= high[rows, 1])
        found.update(zip(batch.tolist(), (rows[each] for each in inside), strict=True))
    return [found[i] for i in range(len(points))]


def _courses(graph: Graph, roads: Sequence[Road]) -> tuple[list[int], list[Link], Floats, Floats]:
    """The segments that roads really run along: a smooth one leaves its links' chords."""
    if graph.roads.shape != "smooth":
        return _segments(graph)
    rows = [
        (piece.link, *piece.at(i / count)[:3], *piece.at((i + 1) / count)[:3])
        for road in roads
        for piece in road.centre
        for count in [
            min(1 + int(piece.length / max(road.half_width, 1.0)), _MOST_CHORDS)
            if piece.turn
            else 1
        ]
        for i in range(count)
    ]
    table = np.array(sorted(rows, key=lambda row: row[0]), dtype=np.float64).reshape(-1, 7)
    places = table[:, 0].astype(np.int64).tolist()
    return places, [graph.roads.links[i] for i in places], table[:, 1:4], table[:, 4:]


def _segments(graph: Graph) -> tuple[list[int], list[Link], Floats, Floats]:
    places = list(graph.lengths)
    links = [graph.roads.links[i] for i in places]
    at = graph.waypoints
    ends = [(*at[link.source].position, *at[link.target].position) for link in links]
    table = np.array(ends, dtype=np.float64).reshape(-1, 6)
    return places, links, table[:, :3], table[:, 3:]
