"""Writing a racing line into a track."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..level import Track


def with_line(track: Track, positions: Floats) -> Track:
    """The track with one racing-line position per node. NaN, or a pin, keeps a node's own."""
    values = np.clip(positions, -1.0, 1.0).tolist()
    nodes = tuple(
        node if node.pinned or unset else replace(node, racing_line=value)
        for node, value, unset in zip(track.nodes, values, np.isnan(positions), strict=True)
    )
    return replace(track, nodes=nodes)
