"""Roads that meet with no waypoint and no headroom between them."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..arrays import Floats, cross, dot, norm
from ..level import Link
from .graph import Chain, Graph, half_width

HEADROOM = 2.5
"""Roads further apart in height than this are on different decks."""
_BATCH = 256  # Links whose pairs are tested at once, which bounds the memory.


def level_crossings(graph: Graph) -> list[tuple[int, int]]:
    """The pairs of links that cross, by their places in `Roads.links`."""
    places, links, starts, ends = _segments(graph)
    ids = np.array([(link.source, link.target) for link in links], dtype=object)
    low, high, spans = np.minimum(starts, ends), np.maximum(starts, ends), ends - starts
    order = np.argsort(low[:, 0], kind="stable")
    reach = np.searchsorted(low[order, 0], high[order, 0], side="right")
    found: list[tuple[int, int]] = []
    for first in range(0, len(order), _BATCH):
        rows, columns = order[first : first + _BATCH], order[first : reach[first:][:_BATCH].max()]
        near = (low[columns, 0] <= high[rows, :1]) & (low[columns, 1] <= high[rows, 1:2])
        i, j = np.nonzero(np.triu(near & (high[columns, 1] >= low[rows, 1:2]), 1))
        a, b = rows[i], columns[j]
        apart, sine = starts[b] - starts[a], cross(spans[a], spans[b])
        sine[np.abs(sine) < 1e-9] = np.nan
        t, u = cross(apart, spans[b]) / sine, cross(apart, spans[a]) / sine
        hit = (np.abs(t - 0.5) <= 0.5) & (np.abs(u - 0.5) <= 0.5)
        hit &= np.abs(apart[:, 2] + u * spans[b, 2] - t * spans[a, 2]) < HEADROOM
        a, b = a[hit], b[hit]
        strangers = ~np.any(ids[a][:, :, None] == ids[b][:, None, :], axis=(1, 2))
        pairs = np.sort(np.column_stack([a, b])[strangers], axis=1)
        found += [(places[one], places[other]) for one, other in pairs.tolist()]
    return sorted(found)


def buried_ends(graph: Graph, chains: Iterable[Chain]) -> Iterator[tuple[int, int]]:
    """Each dead end whose turning circle lies on another road, with that road's link."""
    places, links, starts, ends = _segments(graph)
    spans, halves = ends - starts, np.array([half_width(link) for link in links])
    for chain in chains:
        for id_ in (chain.waypoints[0], chain.waypoints[-1]):
            if len(graph.links_at[id_]) > 1:
                continue
            apart = np.array(graph.waypoints[id_].position) - starts
            apart -= np.clip(dot(apart, spans) / dot(spans, spans), 0.0, 1.0)[:, None] * spans
            near = norm(apart) < halves + half_width(graph.roads.links[chain.links[0]])
            near &= np.abs(apart[:, 2]) < HEADROOM
            if others := [places[i] for i in np.flatnonzero(near) if places[i] not in chain.links]:
                yield id_, others[0]


def _segments(graph: Graph) -> tuple[list[int], list[Link], Floats, Floats]:
    places = list(graph.lengths)
    links = [graph.roads.links[i] for i in places]
    at = graph.waypoints
    ends = [(*at[link.source].position, *at[link.target].position) for link in links]
    table = np.array(ends, dtype=np.float64).reshape(-1, 6)
    return places, links, table[:, :3], table[:, 3:]
