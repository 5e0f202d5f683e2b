"""Telling a roundabout from any other loop of one-way streets, however it was made."""

import heapq
import math
from collections import defaultdict
from itertools import pairwise

from ..level import Roads
from .driving import side_sign

_LONGEST = 650.0  # Metres round a radius of about 100.
_ROUND = 0.9  # Its area, as a share of a circle's of that length. A hexagon has 0.91.


def ring_through(roads: Roads, waypoint: int) -> tuple[int, ...]:
    """The waypoints of the roundabout that this one is on, from it and with the flow, if any."""
    at = {each.id: each.position[:2] for each in roads.waypoints}
    onward = defaultdict(list)
    for link in roads.links:
        if link.one_way and link.source in at and link.target in at:
            onward[link.source].append(link.target)
    pending: list[tuple[float, tuple[int, ...]]] = [(0.0, (waypoint,))]
    seen = set()
    while pending and pending[0][0] <= _LONGEST:
        length, way = heapq.heappop(pending)
        if (last := way[-1]) == waypoint and len(way) > 3:
            corners = pairwise(at[each] for each in way)
            area = sum(a[0] * b[1] - a[1] * b[0] for a, b in corners) / 2.0
            area *= side_sign(roads)  # Negative the wrong way round.
            return way[:-1] if 2.0 * math.tau * area >= _ROUND * length**2 else ()
        if last not in seen:
            seen.add(last)
            for each in onward[last]:
                heapq.heappush(pending, (length + math.dist(at[last], at[each]), (*way, each)))
    return ()
