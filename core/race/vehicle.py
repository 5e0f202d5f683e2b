"""A car's body, which only its controls move."""

import math
from dataclasses import dataclass

from .. import inputs
from ..errors import TrackwrightError
from ..level import Track, Vehicle
from ..motion.gravity import limits, pull
from ..motion.rules import tightest_curvature
from ..precision import stored
from ..scale import scale_of
from ..track.shapes import suited

STEP = 0.05
"""Seconds. Short enough that no two preset cars pass through each other within one step."""

_REVERSE_SHARE = 0.1  # Of the top speed.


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
        *("airborne", "grip", "vehicle", "x", "y", "z"),
    )

    def __init__(self, vehicle: Vehicle) -> None:
        self.vehicle = vehicle
        self.lock = tightest_curvature(vehicle)
        self.x = self.y = self.z = 0.0
        self.dx, self.dy = 1.0, 0.0
        self.speed = 0.0
        """Negative in reverse."""
        self.scale = scale_of(vehicle.length)
        self.tick = STEP * self.scale.seconds
        """The seconds that one move takes: a step, or for a model a part of one."""
        self.grade = self.pull = 0.0
        self.grip = vehicle.grip
        """What the tyres give on the surface that it is on, before bank and slope."""
        self.airborne = False
        self.left = self.right = vehicle.grip
        """The hardest that it can turn to each side where it is, in m/s²."""

    def lean(self, grade: float, tilt: float) -> None:
        """Stand on a road that rises so much for each metre ahead, and to the right."""
        self.grade = grade
        self.left, self.right, self.pull = limits(self.vehicle, grade, tilt)

    def drive(self, throttle: float, brake: float, steering: float) -> None:
        """Move by one tick. The controls are within their ranges."""
        vehicle, before, tick = self.vehicle, self.speed, self.tick
        grip = vehicle.grip
        push, drag = throttle * vehicle.acceleration, brake * vehicle.braking
        curvature = -steering * self.lock
        sideways = abs(curvature) * before * before
        most = self.left if curvature > 0.0 else self.right
        if sideways > most:
            curvature *= most / sideways
            sideways = most
        sideways *= grip / most
        lengthways = push - drag if before >= 0.0 else push + drag
        # A slope neither starts a car that stands nor turns one back, as with a hill holder.
        if self.grade and (travel := before or push):
            way = 1.0 if travel > 0.0 else -1.0
            back = self.pull if travel > 0.0 else pull(vehicle, -self.grade)
            if back > 0.0:
                drag += back
            else:
                push -= way * back
            lengthways = way * push - drag
            lengthways *= grip / (grip - back if lengthways > 0.0 else grip + back)
        demand = sideways * sideways + lengthways * lengthways
        if demand > grip * grip:
            share = grip / math.sqrt(demand)
            curvature, push, drag = curvature * share, push * share, drag * share

        speed = before + push * tick
        drag *= tick
        if speed > drag:
            speed -= drag
            if speed > vehicle.top_speed:
                speed = vehicle.top_speed
        else:
            speed = max(min(speed + drag, 0.0), -_REVERSE_SHARE * vehicle.top_speed)
        self.speed = speed

        # Half of the turn, the whole of the distance, then the other half of the turn.
        distance = (before + speed) * (tick / 2.0)
        tangent = curvature * distance / 4.0
        scale = 1.0 / (1.0 + tangent * tangent)
        cos, sin = 2.0 * scale - 1.0, 2.0 * tangent * scale
        dx, dy = self.dx * cos - self.dy * sin, self.dx * sin + self.dy * cos
        self.x += dx * distance
        self.y += dy * distance
        self.dx, self.dy = dx * cos - dy * sin, dx * sin + dy * cos
