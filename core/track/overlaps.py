"""Where a line along one route runs over the road of another, as it does at a fork or a merge."""

import numpy as np

from ..arrays import Bools, Floats, Ints, cross
from .sectors import Sectors

_CHUNK = 128  # Sectors that look for their neighbours together.


def neighbours(sectors: Sectors, reach: float) -> tuple[Ints, Ints]:
    """Pairs of sectors, both ways round, that are on different routes and may be within reach."""
    found = [np.empty((2, 0), np.int64)]
    first = np.count_nonzero(sectors.routes == 0)
    if first < len(sectors):
        a, b, c, d = sectors.corners.transpose(1, 2, 0)
        low = np.minimum(np.minimum(a, b), np.minimum(c, d)) - reach
        high = np.maximum(np.maximum(a, b), np.maximum(c, d))
    for start in range(first, len(sectors), _CHUNK):
        own = np.arange(start, min(start + _CHUNK, len(sectors)))
        least, most = low[:, own].min(axis=1, keepdims=True), high[:, own].max(1, keepdims=True)
        near = np.flatnonzero(((low <= most) & (high >= least)).all(axis=0)[: own[-1]])
        meet = (low[:, own, None] <= high[:, None, near]) & (
            high[:, own, None] >= low[:, None, near]
        )
        apart = (sectors.routes[own, None] != sectors.routes[near]) & (own[:, None] > near)
        i, j = np.nonzero(meet.all(axis=0) & apart)
        found += [np.stack([own[i], near[j]]), np.stack([near[j], own[i]])]
    rows, others = np.concatenate(found, axis=1)
    return rows, others


def covered(sectors: Sectors, pairs: tuple[Ints, Ints], across: Floats, margin: float) -> Floats:
    """(stretches, 2): the marks between which a line is more than `margin` inside another road.

    `across` is (sectors, 2): where the line is at each sector's gates, from 0 at the left to 1.
    """
    rows, others = pairs
    if not len(rows):
        return np.empty((0, 2))
    own, theirs = sectors.corners[rows], sectors.corners[others]
    ends = own[:, [0, 3]] + across[rows, :, None] * (own[:, [1, 2]] - own[:, [0, 3]])
    sides = sectors.sides[others]
    inset = np.array((0.0, margin, 0.0, margin)) * sides.any(axis=2)
    start, end = (cross(sides, ends[:, i, None] - theirs) - inset for i in range(2))
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = start / (start - end)
    enter = np.where(start < 0.0, np.where(end < 0.0, 1.0, crossing), 0.0).max(axis=1)
    leave = np.where((end < 0.0) & (start >= 0.0), crossing, 1.0).min(axis=1)
    marks: Floats = rows[:, None] + np.column_stack([enter, leave])
    return marks.compress((marks[:, 1] > marks[:, 0]) & sides.any(axis=(1, 2)), axis=0)


def joined(stretches: Floats) -> Floats:
    """The marks at which any stretches begin and end, in turn."""
    if not len(stretches):
        return np.empty(0)
    starts, ends = stretches[np.argsort(stretches[:, 0])].T
    ends = np.maximum.accumulate(ends)
    gaps = starts[1:] > ends[:-1] + 1e-4
    return np.column_stack([starts[np.append(True, gaps)], ends[np.append(gaps, True)]]).ravel()


def is_clear(marks: Floats, bounds: Floats) -> Bools:
    """Whether each stretch between marks lies outside those that `joined` gave."""
    clear: Bools = np.searchsorted(bounds, (marks[:-1] + marks[1:]) / 2.0) % 2 == 0
    return clear
