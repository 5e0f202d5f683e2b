"""How the metres and seconds that suit a full-size car shrink for a model."""

import math
from dataclasses import dataclass

GRAVITY = 9.81
"""m/s², at any scale."""

_SHORTEST_FULL_SIZE = 1.5  # m. A car that is shorter than any kart is a model.
_MODELLED = 4.5  # m: the length of the car that it is a model of.
_MOST_TICKS = 12


@dataclass(frozen=True, slots=True)
class Scale:
    """What to multiply by. Each is exactly 1 for a full-size car.

    Grip and gravity do not shrink with a car, so times and speeds go by the root of its size.
    """

    metres: float
    seconds: float
    speed: float
    ticks: int
    """How many times a race moves the car within one of its steps."""


def scale_of(length: float) -> Scale:
    """For a car of that length."""
    size = length / _MODELLED if 1e-9 < length < _SHORTEST_FULL_SIZE else 1.0
    ticks = min(round(1.0 / math.sqrt(size)), _MOST_TICKS)
    return Scale(size, 1.0 / ticks, size * ticks, ticks)
