"""How fast a car can take a path: the model behind every speed and lap time.

Distances and speeds are measured in plan.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, running_total
from ..level import Vehicle
from .gravity import limits_along


class Limits(NamedTuple):
    """What a car can do at each place, and on the step that leaves it. All but `top` are m/s²."""

    left: Floats
    right: Floats
    drive: Floats
    """What the tyres give to speed up in a straight line, as `brake` is to slow down."""
    brake: Floats
    engine: Floats
    boost: Floats
    """What is added to the engine's, whatever the tyres give."""
    top: Floats


def limits_of(
    vehicle: Vehicle, grades: Floats, tilts: Floats, grips: Floats, tops: Floats
) -> Limits:
    """With no boost. `grips` are what each place's surface leaves of the vehicle's."""
    left, right, pulls = limits_along(vehicle, grades, tilts, grips)
    drive = np.minimum(grips, max(vehicle.acceleration, vehicle.braking)) - pulls
    brake = np.minimum(grips, vehicle.braking) + pulls
    return Limits(left, right, drive, brake, vehicle.acceleration - pulls, 0.0 * pulls, tops)


def fastest(
    steps: Floats,
    curvatures: Floats,
    limits: Limits,
    *,
    closed: bool,
    first: float = math.inf,
    last: float = math.inf,
) -> Floats:
    """The highest speed at each place. A closed path's last place repeats its first.

    `steps` are the distances between them. `first` and `last` cap the speeds at an open one's ends.
    """
    # Times speed², this is the share of the grip that is in use.
    demand = np.abs(curvatures) / np.where(curvatures > 0.0, limits.left, limits.right)
    caps = 1.0 / np.maximum(demand, 1.0 / (limits.top * limits.top))
    pedals = np.stack([limits.drive, limits.engine, limits.boost, limits.brake])[:, :-1]
    pedals *= 2.0 * steps
    slowest = 0
    if closed:
        # Nothing holds a car below the limit of the slowest corner, so one sweep from it is exact.
        slowest = int(np.argmin(caps[:-1]))
        order = (np.arange(len(caps)) + slowest) % len(steps)
        demand, caps, pedals = demand[order], caps[order], pedals.take(order[:-1], axis=1)
    else:
        caps[0], caps[-1] = min(caps[0], first * first), min(caps[-1], last * last)
    drive, engine, boost, brake = pedals.tolist()
    shares = demand.tolist()
    squares = _sweep(caps.tolist(), shares, drive, engine, boost)
    brake.reverse()
    squares = _sweep(squares[::-1], shares[::-1], brake, brake, [0.0] * len(brake))
    speeds: Floats = np.sqrt(np.fromiter(squares, np.float64, len(squares)))[::-1]
    return speeds[(np.arange(len(speeds)) - slowest) % len(steps)] if slowest else speeds


def _sweep(
    caps: list[float],
    shares: list[float],
    grips: list[float],
    mosts: list[float],
    extras: list[float],
) -> list[float]:
    """Speeds squared, gaining on each step what the friction ellipse leaves, up to its most."""
    square, sqrt = caps[0], math.sqrt
    squares = [square]
    for limit, share, tyres, most, extra in zip(
        caps[1:], shares, grips, mosts, extras, strict=False
    ):
        if square < limit:
            used = square * share
            if used < 1.0:
                gain = tyres * sqrt(1.0 - used * used)
                square += (gain if gain < most else most) + extra
        if square > limit:
            square = limit
        squares.append(square)
    return squares


def elapsed(steps: Floats, speeds: Floats) -> Floats:
    """Seconds from the first place to each, at a steady acceleration within each step."""
    means = (speeds[:-1] + speeds[1:]) / 2.0
    return running_total(steps / np.where(means > 0.0, means, 1.0))
