"""What bank and slope do to a car's limits, in the speed profile and in the race alike.

A `grade` is the road's rise for each metre ahead, and a `tilt` its rise for each metre to the
right, both in plan. There is no trigonometry here, whose last digit differs between platforms.
"""

from math import sqrt

import numpy as np

from ..arrays import Floats, dot
from ..level import Vehicle
from ..scale import GRAVITY

# No road may strand a car. So a slope takes at most this share of its engine or of its brakes,
MOST_TAKEN = 0.75
_LEAST_GRIP = 0.15  # and a bank that leans out of a bend leaves this share of its grip.
# Where the bank alone holds a car at any speed, the formula's divisor passes through zero.
_LEAST_DIVISOR = 0.02


def tilts_of(left: Floats, right: Floats) -> Floats:
    """The tilt of each gate, from its two ends."""
    gates = right - left
    tilts: Floats = gates[:, 2] / np.maximum(np.sqrt(dot(gates, gates)), 1e-9)
    return tilts


def pull(vehicle: Vehicle, grade: float) -> float:
    """The m/s² with which a slope holds a car back. Downhill it is negative."""
    limit = vehicle.acceleration if grade > 0.0 else vehicle.braking
    most = MOST_TAKEN * (limit if limit < vehicle.grip else vehicle.grip)
    full = GRAVITY * grade / sqrt(1.0 + grade * grade)
    return most if full > most else -most if full < -most else full


def limits(vehicle: Vehicle, grade: float, tilt: float) -> tuple[float, float, float]:
    """In m/s²: the hardest that a car can turn to the left and to the right, and the `pull`.

    Each turn's is `g (μ + tan bank) / (1 - μ tan bank)`, with the grip that the slope leaves.
    """
    back = pull(vehicle, grade)
    grip = sqrt(vehicle.grip * vehicle.grip - back * back)
    lean = abs(tilt)
    divisor = 1.0 - grip * lean / GRAVITY
    down = (grip + GRAVITY * lean) / (divisor if divisor > _LEAST_DIVISOR else _LEAST_DIVISOR)
    up = (grip - GRAVITY * lean) / (2.0 - divisor)
    if up < _LEAST_GRIP * grip:
        up = _LEAST_GRIP * grip
    return (down, up, back) if tilt > 0.0 else (up, down, back)


def limits_along(
    vehicle: Vehicle, grades: Floats, tilts: Floats, grips: Floats
) -> tuple[Floats, Floats, Floats]:
    """`limits` at many places, at each of which the vehicle has a grip of its own."""
    if not (grades.any() or tilts.any()):
        return grips, grips, np.zeros_like(grips)
    pedals = np.where(grades > 0.0, vehicle.acceleration, vehicle.braking)
    most = MOST_TAKEN * np.minimum(pedals, grips)
    back = np.clip(GRAVITY * grades / np.sqrt(1.0 + grades * grades), -most, most)
    grip, lean = np.sqrt(grips * grips - back * back), np.abs(tilts)
    divisor = 1.0 - grip * lean / GRAVITY
    down = (grip + GRAVITY * lean) / np.maximum(divisor, _LEAST_DIVISOR)
    up = np.maximum((grip - GRAVITY * lean) / (2.0 - divisor), _LEAST_GRIP * grip)
    return np.where(tilts > 0.0, down, up), np.where(tilts > 0.0, up, down), back
