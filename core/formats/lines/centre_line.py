"""Making a track of points in driving order, for files that hold no links."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats, norm
from ...level import Node, Track
from .polylines import turns_between

_SAME_PLACE = 1e-3
_LONGER = 1.5  # How much longer than every other step the closing one may be.
_SLIVER = 0.02  # Of the lap.
_SHARPER = 1.25
_GENTLE = np.radians(45.0)


def repeats_first(points: Floats) -> bool:
    return len(points) > 3 and bool(np.linalg.norm(points[-1] - points[0]) < _SAME_PLACE)


def is_new(points: Floats) -> Bools:
    """For each point, whether it is somewhere else in plan than the one before."""
    return np.append(True, norm(np.diff(points, axis=0)) >= _SAME_PLACE)[: len(points)]


def leads_back(points: Floats) -> bool:
    """Whether the step from the last point to the first is like the others, in length and turn.

    Where points are dense, a few may be missing, if the two ends point at each other.
    """
    points = points[is_new(points)]
    if len(points) < 3:
        return False
    steps = np.roll(points, -1, axis=0) - points
    before = np.roll(steps, 1, axis=0)
    turns = np.abs(turns_between(before, steps))
    sharpest = max(_GENTLE, _SHARPER * turns[1:-1].max())
    lengths = norm(steps)
    if lengths[-1] <= _SLIVER * lengths.sum() and turns[[0, -1]].sum() <= _GENTLE:
        return True
    return bool(lengths[-1] <= _LONGER * lengths[:-1].max() and turns[[0, -1]].max() <= sharpest)


def linked(name: str, nodes: Sequence[Node], closed: bool) -> Track:
    """A track through the nodes in their order."""
    following = [*(node.id for node in nodes[1:]), nodes[0].id if closed else None]
    chain = (replace(node, next=id_) for node, id_ in zip(nodes, following, strict=True))
    return Track(name, nodes[0].id, tuple(chain))
