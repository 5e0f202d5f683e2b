"""Roads that have been lifted over others, and are not yet bridges."""

import math
from dataclasses import replace

import numpy as np

from ..level import Roads
from . import paths
from .cover import Cover
from .crossings import HEADROOM
from .network import RoadNetwork
from .stretches import Stretches

_STRIDE, _MOST_LOOKS = 2.0, 2_000  # Between two looks down from a road, and along one piece.


def flyovers(network: RoadNetwork) -> set[int]:
    """The places in `Roads.links` of those on the ground that pass over a road in the open."""
    heights = [piece.z for lane in network.lanes for piece in lane.path]
    heights += [lane.path[-1].z + lane.path[-1].rise for lane in network.lanes]
    if not heights or np.ptp(heights) < HEADROOM:
        return set()
    stretches, points, links = Stretches(network), [], []
    for piece in (x for each in stretches.roads for x in each.path):
        if stretches.links[piece.link].span == "ground":
            count = min(math.ceil(piece.length / _STRIDE), _MOST_LOOKS)
            points += [piece.at((i + 0.5) / count) for i in range(count)]
            links += [piece.link] * count
    cover = Cover(stretches.triangles("ground", "ramp", "bridge"))
    over = cover.lies_below(paths.positions_of(points).reshape(-1, 3), HEADROOM)
    return {links[i] for i in np.flatnonzero(over)}


def bridged(roads: Roads, places: set[int]) -> Roads:
    links = (replace(x, span="bridge") if i in places else x for i, x in enumerate(roads.links))
    return replace(roads, links=tuple(links))
