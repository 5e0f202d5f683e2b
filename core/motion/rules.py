"""What the road does to a car, in the speed profile, the race and the exports alike."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..level import Surface, Vehicle
from ..precision import stored_number
from ..scale import scale_of


class Going(NamedTuple):
    """The shares of its grip and of its top speed that a surface leaves a car."""

    grip: float
    speed: float


SURFACES: Mapping[Surface, Going] = {
    "asphalt": Going(1.0, 1.0),
    "dirt": Going(0.7, 0.85),
    "grass": Going(0.55, 0.5),
    "ice": Going(0.25, 1.0),
}

# A boost is at its fullest on the marker, and fades evenly along `boost_reach`.
BOOST_PUSH = 2.0  # Times the engine's acceleration. It is added, and needs no grip.
BOOST_SPEED = 0.3  # The share that is added to the top speed, but not to a speed limit.
_BOOST_SECONDS = 1.5  # At top speed.

KERB = 0.25  # In car widths: so far beyond the edge, a car's centre is still on the road.
_TRAVEL = 0.1  # In car widths.


def boost_reach(vehicle: Vehicle) -> float:
    """The metres for which a boost lasts."""
    return _BOOST_SECONDS * scale_of(vehicle.length).seconds * vehicle.top_speed


def travel(vehicle: Vehicle) -> float:
    """The suspension's, in metres: the road may fall away by so much before a car is in the air."""
    return _TRAVEL * vehicle.width


def tightest_curvature(vehicle: Vehicle) -> float:
    """1/m at full lock."""
    tangent = math.tan(math.radians(vehicle.steering))
    return max(stored_number(tangent), 1e-5) / vehicle.wheelbase
