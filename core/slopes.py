"""Changing heights by as little as it takes to keep the rises between them within limits."""

import heapq
from collections.abc import Iterable

import numpy as np

from .arrays import Bools, Floats

GENTLE = 0.8
"""Of the steepest gradient that is allowed: what a fix leaves."""

Rise = tuple[int, int, float, float]
"""Two rows, and the most that the road may climb, and fall, from the first to the second."""


def within(heights: Floats, rises: Iterable[Rise], fixed: Bools) -> Floats:
    """Half is cut from above and half is filled from below, which moves the furthest row least.

    Where two `fixed` rows are too far apart for the limits, it stays too steep between them.
    """
    up: list[list[tuple[int, float]]] = [[] for _ in heights]
    down: list[list[tuple[int, float]]] = [[] for _ in heights]
    for a, b, climb, fall in rises:
        up[a].append((b, climb))
        up[b].append((a, fall))
        down[a].append((b, fall))
        down[b].append((a, climb))
    middles = (_cut(heights, up) - _cut(-heights, down)) / 2.0
    if fixed.any():
        most = _cut(np.where(fixed, heights, np.inf), up, fixed)
        least = -_cut(np.where(fixed, -heights, np.inf), down, fixed)
        middles = np.minimum(np.maximum(middles, least), most)
        torn = least > most
        middles[torn] = (least[torn] + most[torn]) / 2.0
    return middles


def _cut(
    heights: Floats, ways: list[list[tuple[int, float]]], fixed: Bools | None = None
) -> Floats:
    """Each lowered until no way climbs by more than it may."""
    found: list[float] = heights.tolist()
    waiting = sorted((height, row) for row, height in enumerate(found) if height < np.inf)
    while waiting:
        height, row = heapq.heappop(waiting)
        for other, most in ways[row] if height == found[row] else ():
            if height + most < found[other] and (fixed is None or not fixed[other]):
                found[other] = height + most
                heapq.heappush(waiting, (found[other], other))
    return np.array(found)
