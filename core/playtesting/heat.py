"""The colours of a measure's counts, which the overlay and the report share."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

COLOURS = ("#e4e6ea", "#fcc94d", "#f99a3a", "#ee6430", "#cc2a45", "#8a1268")
"""In sRGB. Zero alone is grey. Each is darker than the last, so the order needs no sense of hue."""
_USUAL = 0.9  # The share of the counts above zero that the even steps cover.


@dataclass(frozen=True, slots=True)
class HeatStep:
    low: int
    high: int
    colour: str

    @property
    def label(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"

    @property
    def rgb(self) -> tuple[float, float, float]:
        """In sRGB, from 0 to 1."""
        red, green, blue = bytes.fromhex(self.colour[1:])
        return red / 255.0, green / 255.0, blue / 255.0


@dataclass(frozen=True, slots=True)
class HeatScale:
    steps: tuple[HeatStep, ...]
    """The legend. The first is zero alone, and the last ends at the largest count."""

    def index(self, count: int) -> int:
        """Of its step."""
        return bisect_right(self.steps, count, key=lambda step: step.low) - 1

    def step(self, count: int) -> HeatStep:
        return self.steps[self.index(count)]


def heat_scale(counts: Iterable[int]) -> HeatScale:
    """Even steps over the usual counts, then one for all above, so a freak washes out nothing."""
    seen = sorted(count for count in counts if count > 0) or [0]
    even = len(COLOURS) - 2
    size = max(math.ceil(seen[int(_USUAL * (len(seen) - 1))] / even), 1)
    lows = [0, *range(1, seen[-1] + 1, size)[: even + 1]]
    highs = [*(low - 1 for low in lows[1:]), seen[-1]]
    return HeatScale(tuple(map(HeatStep, lows, highs, COLOURS)))
