"""A car's straight move between two samples: cutting it up, and finding a moment in it."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..errors import TrackwrightError
from ..inputs import LARGEST

Sample = tuple[float, float, float, float | None]
"""Time, x, y and perhaps z."""

T = TypeVar("T")

_MOST_STRIDES = 10_000
_HALVINGS = 20


def check_sample(previous: float, time: float, x: float, y: float, z: float | None) -> Sample:
    """The sample, if it can follow one at the time `previous`."""
    if not all(abs(value) < LARGEST for value in (time, x, y, z or 0.0)):
        place = (x, y) if z is None else (x, y, z)
        raise TrackwrightError(f"The car's position {place} at {time} s is out of range.")
    if time < previous:
        raise TrackwrightError(f"Time runs backwards, from {previous:g} s to {time:g} s.")
    return time, x, y, z


def between(start: Sample, end: Sample, share: float) -> Sample:
    t0, x0, y0, z0 = start
    t1, x1, y1, z1 = end
    z = z1 if z0 is None or z1 is None else z0 + share * (z1 - z0)
    return t0 + share * (t1 - t0), x0 + share * (x1 - x0), y0 + share * (y1 - y0), z


def strides(start: Sample, end: Sample, stride: float, bounds: Sequence[float]) -> list[Sample]:
    """Samples up to `end`, a stride apart within the bounds: least x and y, then greatest."""
    length = math.hypot(end[1] - start[1], end[2] - start[2])
    if length <= stride:
        return [end]
    first, last = 0.0, 1.0
    for a, b, low, high in zip(start[1:3], end[1:3], bounds[:2], bounds[2:], strict=True):
        if a != b:
            shares = (low - a) / (b - a), (high - a) / (b - a)
            first, last = max(first, min(shares)), min(last, max(shares))
    count = min(math.ceil((last - first) * length / stride), _MOST_STRIDES)
    shares_within = (first + (last - first) * i / count for i in range(count + 1) if count > 0)
    return [*(between(start, end, each) for each in shares_within if 0.0 < each < 1.0), end]


def first_change(
    start: Sample, end: Sample, change: T, judge: Callable[[Sample], T | None]
) -> tuple[Sample, Sample, T]:
    """The samples just before and after `judge` first answers, given its `change` at `end`."""
    for _ in range(_HALVINGS):
        middle = between(start, end, 0.5)
        if (answer := judge(middle)) is None:
            start = middle
        else:
            end, change = middle, answer
    return start, end, change
