"""Where the racing line crosses a node's gate, as the artist sees it and sets it."""

import numpy as np

from ...core.arrays import dot
from . import live
from .properties import NodeSettings


def line_point(view: live.TrackView, row: int) -> float:
    """From -1 to 1. While the line is kept optimal, only a pinned node stores this."""
    node, geometry = view.data.nodes[row], view.at_rest().compiled
    row = geometry.topology.index.get(node.id, -1)
    if node.pinned or not view.data.keep_optimal or row < 0:
        return node.racing_line
    half = (geometry.right[row] - geometry.left[row]) / 2.0
    offset = geometry.line[row] - geometry.centres[row]
    return float(np.clip(dot(offset, half) / max(float(dot(half, half)), 1e-12), -1.0, 1.0))


def set_line_point(node: NodeSettings, value: float, *, pin: bool) -> None:
    node.racing_line = value
    if pin:
        node.pinned = True
