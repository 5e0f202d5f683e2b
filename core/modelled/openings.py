"""Where a road's edge is not its own: at a side road, a crossing or a fork, or at a hole.

Lengths are in road widths, and rows are places at an even spacing along the road.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Bools, Floats
from ..series import stretches

SPACING = 0.2
_NOTCH, _APEX_NOTCH, _LONGEST_NOTCH = 0.06, 0.25, 1.2
_JUMP = 0.15  # From one place to the next. No road widens so fast by itself.
_FLARE = 0.08  # The slope of an edge that is turning into another road.
_LONGEST_MOUTH = 4.0
_MARGIN = 0.6
_TIGHT = 0.3  # The way to the inner edge, as a share of the bend's radius.


def doubtful_edges(
    offsets: Floats, turns: Floats, unbounded: Bools, teeth: float, *, closed: bool
) -> Bools:
    """(2, places): whether the left and right `offsets` cannot be trusted.

    `turns` are the angles by which the road bends to the left at each place. An edge may
    step in and out by `teeth` and still be the road's own.
    """
    reach = round(_LONGEST_NOTCH / SPACING / 2.0)
    mended = windows(windows(offsets, reach, closed).max(axis=2), reach, closed).min(axis=2)
    outwards = np.stack([-turns, turns]) / SPACING
    # A look across a tight bend may hit its apex, or graze it and run on down the other leg.
    apexes = windows(outwards * np.clip(mended, 0.5, 1.0) < -_TIGHT, 1, closed).any(axis=2)
    notched = (mended - offsets > teeth + np.where(apexes, _APEX_NOTCH, _NOTCH)) | (offsets == 0.0)
    mended = np.where(notched, mended, offsets)
    widths, count = mended.sum(axis=0), offsets.shape[1]
    open_sides = unbounded.copy()
    # Places lie further apart along the outside of a bend, so that edge gains more between them.
    fans = np.maximum(1.0 + mended * outwards, 1.0)
    for way in (1, -1):
        gains = (np.roll(mended, -way, axis=1) - mended) / fans - teeth / 2.0
        gains[apexes] = 0.0
        if not closed:
            gains[:, -1 if way == 1 else 0] = 0.0
        for side, foot in np.argwhere(
            (gains > _JUMP) & (gains.sum(axis=0) > _JUMP - teeth / 2.0)
        ).tolist():
            if widths[foot] > 0.0:
                ahead = np.arange(foot + way, foot + way * count, way)
                ahead = ahead % count if closed else ahead[(ahead >= 0) & (ahead < count)]
                open_sides[side, ahead[: _mouth(widths[ahead], widths[foot])]] = True
    doubts = windows(open_sides, round(_MARGIN / SPACING), closed).any(axis=2)
    return np.asarray(doubts | windows(notched, 1, closed).any(axis=2))


def bridged(points: Floats, known: Bools, *, closed: bool) -> Floats:
    """With each run of points that is not known put on a curve through those on its two sides."""
    count, points = len(points), points.copy()
    for first, last in runs(~known, closed=closed):
        flank = max(round(1.5 / SPACING), (last - first) // 2)
        rows = np.arange(first - flank, last + flank)
        rows = rows if closed else rows[(rows >= 0) & (rows < count)]
        rows = rows[known[rows % count]]
        if min(np.count_nonzero(rows < first), np.count_nonzero(rows >= last)) >= 3:
            gap, middle = np.arange(first, last), (first + last) / 2.0
            terms = np.polyfit((rows - middle) / flank, points[rows % count], 4)
            points[gap % count] = np.vander((gap - middle) / flank, 5) @ terms
    return points


def runs(marks: Bools, *, closed: bool) -> list[tuple[int, int]]:
    """The first row of each marked run, and the row after its last. One may start below zero."""
    found = [(first, stop) for first, stop in stretches(marks).tolist()]
    if closed and len(found) > 1 and marks[0] and marks[-1]:
        found[0] = found.pop()[0] - len(marks), found[0][1]
    return found


def _mouth(widths: Floats, level: float) -> int:
    """For how many places after a jump the road is wider than its own `level`.

    A road that stays wide for long has simply become wider.
    """
    length = wide = 1
    for i in range(1, len(widths)):
        excess = widths[i] - level
        fall = (widths[i] - widths[min(i + 3, len(widths) - 1)]) / (3.0 * SPACING)
        if fall > _FLARE or (fall > 0.01 and excess > 0.01):
            length = i + 1
        elif excess < 0.2:
            return i
        elif (wide := wide + 1) * SPACING > _LONGEST_MOUTH:
            return length
    return len(widths)


def windows(rows: np.ndarray, reach: int, closed: bool) -> np.ndarray:
    padded = np.pad(rows, ((0, 0), (reach, reach)), "wrap" if closed else "edge")
    return sliding_window_view(padded, 2 * reach + 1, axis=1)
