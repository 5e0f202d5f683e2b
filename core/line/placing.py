"""Writing a racing line into a track."""

from dataclasses import fields, replace
from operator import attrgetter

import numpy as np

from ..arrays import Floats
from ..level import Node, Track

_NAMES = [each.name for each in fields(Node)]
_VALUES, _LINE = attrgetter(*_NAMES), _NAMES.index("racing_line")


def with_line(track: Track, positions: Floats) -> Track:
    """The track with one racing-line position per node. NaN, or a pin, keeps a node's own."""
    values = np.clip(positions, -1.0, 1.0).tolist()
    nodes = tuple(
        node if node.pinned or unset else _placed(node, value)
        for node, value, unset in zip(
            track.nodes, values, np.isnan(positions).tolist(), strict=True
        )
    )
    return replace(track, nodes=nodes)


def _placed(node: Node, position: float) -> Node:
    """`replace` at twice its speed: on a real circuit that is a twentieth of an optimisation."""
    values = list(_VALUES(node))
    values[_LINE] = position
    return Node(*values)
