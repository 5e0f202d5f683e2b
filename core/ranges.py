"""The units of the level's numbers, and the ranges that they must lie in."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from .limits import FARTHEST

Unit = Literal["", "m", "m/s", "m/s²", "s", "°"]
WITH_METRES: frozenset[Unit] = frozenset({"m", "m/s", "m/s²"})
"""The units that change with a scene's scale, and with an engine's."""


@dataclass(frozen=True, slots=True)
class Range:
    """From `low` to `high`. With `above` or `below`, that end itself is outside."""

    low: float
    high: float = FARTHEST
    above: bool = False
    below: bool = False

    def holds(self, values: Any) -> Any:
        """Of one number, or of each in an array. NaN is never in range."""
        high_enough = values > self.low if self.above else values >= self.low
        return high_enough & (values < self.high if self.below else values <= self.high)

    def nearest(self, count: int) -> int:
        """The whole number in range that is nearest to this one."""
        return int(min(max(count, self.low + self.above), self.high - self.below))

    def describe(self, unit: Unit) -> str:
        if self.low <= -FARTHEST:
            return "finite"
        high = f"{self.high:,.10g}{unit if unit in {'', '°'} else ' ' + unit}"
        if (self.high, unit) == (FARTHEST, "m"):
            high = f"{FARTHEST / 1e3:,.0f} km"
        if not (self.above or self.below):
            return f"from {self.low:g} to {high}"
        start = "above" if self.above else "from"
        return f"{start} {self.low:g} and {'under' if self.below else 'up to'} {high}"


ANY_NUMBER = Range(-math.inf, math.inf, above=True, below=True)
POSITIVE = Range(0.0, above=True)
NOT_NEGATIVE = Range(0.0)
