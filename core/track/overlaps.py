"""Where a line along one route runs over the road of another, as it does at a fork or a merge."""

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, norm, running_total
from .sectors import Sectors

_DETOUR = 1.25  # A road comes back to itself where the way along it is so much the longer.
_MOST_PAIRS = 100_000, 32  # So many, and so many more for each sector. A heap of them has no end.


def near_pairs(sectors: Sectors, reach: float, rise: float, apart: float) -> tuple[Ints, Ints]:
    """Sectors whose boxes come within `reach` in plan and `rise` in height, the earlier first.

    Two of one route count only if more than `apart` of it lies between them. Runs of sectors are
    halved until they are single ones, and only runs that meet are looked into, so this is linear.
    """
    along, margins = running_total(sectors.lengths), np.array([[reach], [reach], [rise]])
    breaks = (sectors.source[1:] != sectors.target[:-1]) | (np.diff(sectors.routes) != 0)
    apart = min(apart, along[-1])
    places = along[:-1] + np.append(0, np.cumsum(breaks)) * (2.0 * apart + 1.0)
    # A run's box is the least of these rows: lows, highs negated, and the same along the road.
    lows = np.vstack([sectors.columns.min(axis=1) - margins, places + sectors.lengths])
    levels = [np.vstack([lows, -sectors.columns.max(axis=1), -places])]
    while (count := levels[-1].shape[1]) > 1:
        levels.append(np.minimum.reduceat(levels[-1], np.arange(0, count, 2), axis=1))
    a = b = np.zeros(int(len(sectors) > 1), np.int64)
    most = _MOST_PAIRS[0] + _MOST_PAIRS[1] * len(sectors)
    for boxes in levels[-2::-1]:
        a, b = np.add.outer(2 * a, (0, 0, 1, 1)).ravel(), np.add.outer(2 * b, (0, 1, 0, 1)).ravel()
        real = (a <= b) & (b < boxes.shape[1])
        a, b = a[real], b[real]
        first, second = boxes.take(a, axis=1), boxes.take(b, axis=1)
        meet = (np.maximum(first[:3] + second[4:7], second[:3] + first[4:7]) <= 0.0).all(axis=0)
        meet &= -second[7] - first[3] > apart
        a, b = a[meet][:most], b[meet][:most]
    return a[a != b], b[a != b]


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
    rise = reach if rise is None else rise
    others, rows = near_pairs(sectors, reach, rise, reach / 2.0 if own else np.inf)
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
