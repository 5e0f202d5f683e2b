"""Where a line along one route runs over the road of another, as it does at a fork or a merge."""

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, norm, running_total
from .sectors import Sectors

_FAN = 4  # Boxes in each box of the level above.
_DETOUR = 1.25  # A road comes back to itself where the way along it is so much the longer.


def neighbours(
    sectors: Sectors, reach: float, rise: float | None = None, *, own: bool = False
) -> tuple[Ints, Ints]:
    """Pairs of sectors, both ways round, that are on different routes and may be within reach.

    `rise` is the reach in height, if that differs. With `own`, the pairs include those in which a
    route comes back to itself, as at a hairpin or a crossing.
    """
    main = int(np.count_nonzero(sectors.routes == 0))
    if not len(sectors) or (main == len(sectors) and not own):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    margins = np.array([[reach], [reach], [reach if rise is None else rise]])
    low, high = sectors.columns.min(axis=1) - margins, sectors.columns.max(axis=1)
    rows, others = _meeting(low, high, 0 if own else main)
    apart = sectors.routes[rows] != sectors.routes[others]
    if own:
        middles, driven = sectors.columns.mean(axis=1).T, running_total(sectors.lengths)
        along = (driven[1:] + driven[:-1]) / 2.0
        ways = along[rows] - along[others]
        if main and sectors.target[main - 1] == sectors.source[0]:
            ways = np.where(rows < main, np.minimum(ways, driven[main] - ways), ways)
        follows = sectors.source[rows] == sectors.target[others]
        follows |= sectors.target[rows] == sectors.source[others]
        apart |= ~follows & (ways > _DETOUR * norm(middles[rows] - middles[others]))
    rows, others = rows[apart], others[apart]
    return np.append(rows, others), np.append(others, rows)


def _meeting(low: Floats, high: Floats, first: int) -> tuple[Ints, Ints]:
    """Each box from `first` on, with each earlier one that it meets. Both are (3, boxes).

    Sectors that follow each other lie together, so boxes round runs of them make this linear.
    """
    levels = [(low, high)]
    while (count := levels[-1][0].shape[1]) > _FAN:
        starts, (low, high) = np.arange(0, count, _FAN), levels[-1]
        levels.append((np.minimum.reduceat(low, starts, 1), np.maximum.reduceat(high, starts, 1)))
    rows = others = np.zeros(1, np.int64)
    steps = np.divmod(np.arange(_FAN**2), _FAN)
    for depth, (low, high) in reversed(list(enumerate(levels))):
        rows, others = (
            np.add.outer(_FAN * each, step).ravel()
            for each, step in zip((rows, others), steps, strict=True)
        )
        kept = (rows < low.shape[1]) & (rows >= first // _FAN**depth)
        kept &= rows >= others if depth else rows > others
        rows, others = rows[kept], others[kept]
        meet = (low.take(rows, 1) <= high.take(others, 1)) & (
            high.take(rows, 1) >= low.take(others, 1)
        )
        rows, others = rows[meet.all(axis=0)], others[meet.all(axis=0)]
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
