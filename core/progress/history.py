"""What the cut rules remember of a car, from one spell off the track to the next."""

import math

from .places import Place

_REFILL = 40.0  # Road widths of new progress that give the whole tolerance back, or else a lap.


def refill_of(width: float, lap: float) -> float:
    return min(_REFILL * width, lap)


class History:
    """How far a car has ever been, and what it has lately saved by leaving the road."""

    __slots__ = ("_refill", "_saved", "_saved_at", "_slack", "furthest")

    def __init__(self, width: float, lap: float, slack: float) -> None:
        """`slack` is how far a car can be ahead of `furthest` while a move is judged."""
        self.furthest = -math.inf
        self._refill, self._slack = refill_of(width, lap), slack
        self._saved = self._saved_at = 0.0

    def is_road(self, place: Place) -> bool:
        """Going up a failure path gains progress, so it is road only as far as the car has been."""
        return not place.quad.loses or place.progress <= self.furthest + self._slack

    def allowance(self, tolerance: float) -> float:
        """What is left of the tolerance, now that the car leaves the road again."""
        repaid = tolerance * max(self.furthest - self._saved_at, 0.0) / self._refill
        self._saved, self._saved_at = max(self._saved - repaid, 0.0), self.furthest
        return max(tolerance - self._saved, 0.0)

    def save(self, metres: float) -> None:
        self._saved += metres
