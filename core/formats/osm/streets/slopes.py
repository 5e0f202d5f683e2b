"""The lowest heights that keep roads clear of those below them, with ramps that cars can climb."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from typing import NamedTuple

from .graph import Edge, Point

GRADIENT = 0.06
STEEPEST = 0.2
"""Where the map leaves a ramp no more room."""
_DEEPEST_PILE = 8

Clearance = tuple[Point, Point, float]
"""A point, one that it lies over, and by how much."""


class Tie(NamedTuple):
    """Points on the two arms of a fork."""

    a: Point
    b: Point
    drop: float
    """The most by which their heights should differ."""
    from_fork: float


class Slopes:
    def __init__(self, gradients: dict[Edge, float], ties: Iterable[Tie]) -> None:
        self._gradients = gradients
        self._ties: dict[Point, list[tuple[Point, float]]] = defaultdict(list)
        for a, b, drop, _ in ties:
            self._ties[a].append((b, drop))
            self._ties[b].append((a, drop))

    def lifted(self, least: Mapping[Point, float], over: list[Clearance]) -> dict[Point, float]:
        """Points that are not in `least`, or in the result, are at 0.

        Where roads weave over and under each other too closely, the ties there are given up,
        then the ramps are made steeper, and at last the clearances are given up too.
        """
        attempts = count()
        while True:
            heights = dict(least)
            self._spread(heights, least)
            for _ in range(_DEEPEST_PILE):
                raised = {}
                for upper, lower, gap in over:
                    if (z := heights.get(lower, 0.0) + gap) > heights.get(upper, 0.0) + 1e-3:
                        heights[upper] = raised[upper] = z
                if not raised:
                    return heights
                moved = self._spread(heights, raised)
            if (attempt := next(attempts)) == 0:
                for point in moved:
                    self._ties.pop(point, None)
            elif attempt < 3:
                for edge in {edge for point in moved for edge in point.edges}:
                    self._gradients[edge] = min(2.0 * self._gradients[edge], STEEPEST)
            else:
                over = [each for each in over if each[0] not in raised]

    def _spread(self, heights: dict[Point, float], tops: Iterable[Point]) -> set[Point]:
        """Raises the ramps that lead down from these points, and gives all that it passed."""
        order, passed = count(), set()
        pending = [(-heights[point], next(order), point) for point in tops]
        heapq.heapify(pending)
        while pending:
            point = heapq.heappop(pending)[2]
            if point not in passed:
                passed.add(point)
                ramps = [(x.other(point), self._gradients[x] * x.length) for x in point.edges]
                for far, drop in ramps + self._ties.get(point, []):
                    if (z := heights[point] - drop) > heights.get(far, 0.0) + 1e-9:
                        heights[far] = z
                        heapq.heappush(pending, (-z, next(order), far))
        return passed
