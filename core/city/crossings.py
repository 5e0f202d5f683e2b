"""Links that cross with no waypoint and no headroom between them."""

import numpy as np

from ..arrays import cross
from .graph import Graph

HEADROOM = 2.5
"""Roads further apart in height than this are on different decks."""
_BATCH = 256  # Links whose pairs are tested at once, which bounds the memory.


def level_crossings(graph: Graph) -> list[tuple[int, int]]:
    """The pairs of such links, by their places in `Roads.links`."""
    places = list(graph.lengths)
    if not places:
        return []
    links = [graph.roads.links[i] for i in places]
    starts = np.array([graph.waypoints[link.source].position for link in links], dtype=np.float64)
    ends = np.array([graph.waypoints[link.target].position for link in links], dtype=np.float64)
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
