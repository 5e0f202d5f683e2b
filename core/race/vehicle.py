"""A car's body, which only its controls move."""

import math
from dataclasses import dataclass
from math import sqrt

from .. import inputs
from ..errors import TrackwrightError
from ..level import Track, Vehicle
from ..motion.gravity import limits, pull
from ..motion.rules import BOOST_PUSH, BOOST_SPEED, boost_reach, tightest_curvature
from ..precision import stored
from ..scale import GRAVITY, scale_of
from ..track.shapes import suited
from .ground import Footing, footing_on

STEP = 0.05
"""Seconds. Short enough that no two preset cars pass through each other within one step."""

Place = tuple[float, float, float, float]
"""A body's `x`, `y`, `dx` and `dy`."""

_REVERSE_SHARE = 0.1  # Of the top speed.
_LIMITER = 0.5  # The share of its excess over a speed limit that a car still has after a tick.


@dataclass(frozen=True, slots=True)
class Controls:
    """What a driver does. A value beyond its range counts as the end of the range."""

    throttle: float = 0.0
    """Up to 1. Down to -1, it drives backwards."""
    brake: float = 0.0
    """From 0 to 1."""
    steering: float = 0.0
    """From -1 at full left lock to 1 at full right lock."""

    def __post_init__(self) -> None:
        values = self.throttle, self.brake, self.steering
        if not all(inputs.is_number(each) and math.isfinite(each) for each in values):
            raise TrackwrightError("The throttle, brake and steering must be finite numbers.")


def with_a_car_that_fits(track: Track) -> Track:
    """Nobody means the default car to race on a road that is nowhere half as wide as it."""
    car = stored(track.vehicle)
    tiny = track.nodes and all(node.width < car.width / 2.0 for node in track.nodes)
    return suited(track) if tiny and car == stored(Vehicle()) else track


class Body:
    """A bicycle model within a circle of grip, which bank and slope stretch.

    The heading is a unit vector, so that moving needs no trigonometry, whose last digit differs
    between platforms.
    """

    __slots__ = (
        *("dx", "dy", "grade", "left", "lock", "pull", "right", "scale", "speed", "tick"),
        *("airborne", "boost", "climb", "footing", "grip", "tilt", "top", "vehicle", "x", "y", "z"),
        *("_boost_reach", "moved"),
    )

    def __init__(self, vehicle: Vehicle) -> None:
        self.vehicle = vehicle
        self.lock = tightest_curvature(vehicle)
        self.x = self.y = self.z = 0.0
        self.dx, self.dy = 1.0, 0.0
        self.speed = 0.0
        """Negative in reverse."""
        self.moved = 0.0
        """The metres of its last move, which are negative in reverse."""
        self.scale = scale_of(vehicle.length)
        self.tick = STEP * self.scale.seconds
        """The seconds that one move takes: a step, or for a model a part of one."""
        self.grade = self.tilt = self.pull = 0.0
        self.footing = footing_on(vehicle, "asphalt")
        self.grip = vehicle.grip
        """What the tyres give on the surface that it is on, before bank and slope."""
        self.top = vehicle.top_speed
        """The most that the surface, a boost and a speed limit allow just now."""
        self.boost = 0.0
        """The share of a boost that is left."""
        self._boost_reach = boost_reach(vehicle)
        self.airborne = False
        self.climb = 0.0
        """Its vertical speed, as the mean over the last tick."""
        self.left = self.right = vehicle.grip
        """The hardest that it can turn to each side where it is, in m/s²."""

    def stand_on(self, footing: Footing) -> None:
        self.footing, self.grip = footing, footing.vehicle.grip
        self.set_boost(self.boost)
        self.lean(self.grade, self.tilt)

    def lean(self, grade: float, tilt: float) -> None:
        """Stand on a road that rises so much for each metre ahead, and to the right."""
        self.grade, self.tilt = grade, tilt
        self.left, self.right, self.pull = limits(self.footing.vehicle, grade, tilt)

    def set_boost(self, share: float) -> None:
        self.boost, footing = share, self.footing
        top = footing.vehicle.top_speed * (1.0 + BOOST_SPEED * share)
        self.top = top if top < footing.limit else footing.limit

    def drive(self, throttle: float, brake: float, steering: float) -> None:
        """Move by one tick. The controls are within their ranges."""
        if self.airborne:
            self._fly()
            return
        vehicle, before = self.vehicle, self.speed
        tick, grip = self.tick, self.grip
        push, drag = throttle * vehicle.acceleration, brake * vehicle.braking
        curvature = -steering * self.lock
        if curvature > 0.0:
            sideways, most = curvature * before * before, self.left
        else:
            sideways, most = -curvature * before * before, self.right
        if sideways > most:
            curvature *= most / sideways
            sideways = most
        sideways *= grip / most
        grade = self.grade
        # A slope neither starts a car that stands nor turns one back, as with a hill holder.
        if grade != 0.0 and (travel := before or push):
            if travel > 0.0:
                way, back = 1.0, self.pull
            else:
                way, back = -1.0, pull(self.footing.vehicle, -grade)
            if back > 0.0:
                drag += back
            else:
                push -= way * back
            lengthways = way * push - drag
            lengthways *= grip / (grip - back if lengthways > 0.0 else grip + back)
        else:
            lengthways = push - drag if before >= 0.0 else push + drag
        demand = sideways * sideways + lengthways * lengthways
        if demand > grip * grip:
            share = grip / sqrt(demand)
            curvature, push, drag = curvature * share, push * share, drag * share
        boost = self.boost
        if boost and throttle > 0.0:
            push += BOOST_PUSH * vehicle.acceleration * boost * throttle

        speed = before + push * tick
        drag *= tick
        if speed > drag:
            speed -= drag
            if speed > self.top:
                speed = self.top if before <= self.top else min(speed, self._reined_in())
        else:
            backwards = min(_REVERSE_SHARE * vehicle.top_speed, self.top)
            speed = max(min(speed + drag, 0.0), -backwards)
        self.speed = speed

        # Half of the turn, the whole of the distance, then the other half of the turn.
        self.moved = distance = (before + speed) * (tick * 0.5)
        tangent = curvature * distance * 0.25
        scale = 1.0 / (1.0 + tangent * tangent)
        cos, sin = 2.0 * scale - 1.0, 2.0 * tangent * scale
        dx, dy = self.dx, self.dy
        dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
        self.x += dx * distance
        self.y += dy * distance
        self.dx, self.dy = dx * cos - dy * sin, dx * sin + dy * cos
        if grade or self.tilt:
            # The tyres push along the road, so turning down a bank lifts no car off it.
            sink = grade * (speed - before) - self.tilt * curvature * distance * speed
            if sink < 0.0:
                self.climb += sink
        if boost:
            self._spend_boost(distance)

    def _reined_in(self) -> float:
        """The most that is left after a tick of a speed that is above the top."""
        limit, speed = self.footing.limit, self.speed - self.vehicle.braking * self.tick
        return max(speed if speed < limit else limit + _LIMITER * (speed - limit), self.top)

    def _fly(self) -> None:
        self.moved = distance = self.speed * self.tick
        self.x += self.dx * distance
        self.y += self.dy * distance
        self.climb -= GRAVITY * self.tick
        self.z += self.climb * self.tick
        if self.boost:
            self._spend_boost(distance)

    def _spend_boost(self, distance: float) -> None:
        within = self.speed <= self.top and not self.airborne
        left = self.boost - abs(distance) / self._boost_reach
        self.set_boost(left if left > 0.0 else 0.0)
        if within and self.speed > self.top:
            self.speed = self.top
