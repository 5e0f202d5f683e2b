"""Every car's motion, as arrays that one step advances together.

A car's position is its odometer. All that can slow it is stated as an odometer reading: the car
ahead, a stop line, and a bend (as the place where braking for it would end in a stop). Those
readings change only when a car passes its `wake` reading, so the rest of the simulation runs a
few times for each junction that a car meets, and not at each step.
"""

from collections.abc import MutableSequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..city.driving import ACCELERATION, BRAKING, HEADWAY

_CRAWL = 0.02  # m/s: anything slower is a stop.
_SQUEEZE = 1.0  # Metres of the spacing that a car may use up when the one ahead stops dead.


def _cells(array: NDArray[Any]) -> MutableSequence[Any]:
    """A view that reads and writes plain numbers, several times as fast as indexing the array."""
    return cast(MutableSequence[Any], array.data)


class Fleet:
    def __init__(self, cars: int, step: float) -> None:
        self.size, self.step = cars, step
        self.odometers, self.speeds = np.zeros(cars), np.zeros(cars)
        self.moved = np.zeros(cars, dtype=np.int64)
        self._bases, self._cruises, self._wakes = np.zeros((3, cars))
        self._holds, self._slows = np.full((2, cars), np.inf)
        # A car can be in two lanes at once, so it has two slots for a car to follow.
        self._leaders = np.zeros((2, cars), dtype=np.int64)
        self._offsets = np.full((2, cars), np.inf)
        self.barriers: Floats | None = None
        """Where obstacles make each car stop."""

        self.odometer: MutableSequence[float] = _cells(self.odometers)
        self.speed: MutableSequence[float] = _cells(self.speeds)
        self.moving_steps: MutableSequence[int] = _cells(self.moved)
        self.base: MutableSequence[float] = _cells(self._bases)
        """Added to the odometer, it gives the car's mark in `Streets.paths`."""
        self.cruise: MutableSequence[float] = _cells(self._cruises)
        self.wake: MutableSequence[float] = _cells(self._wakes)
        self.hold: MutableSequence[float] = _cells(self._holds)
        """Where the car waits at the first stop line that it has no permit for."""
        self.slow: MutableSequence[float] = _cells(self._slows)
        self.leader: MutableSequence[int] = _cells(self._leaders.reshape(-1))
        self.offset: MutableSequence[float] = _cells(self._offsets.reshape(-1))
        """Added to the leader's odometer, it gives the follower's when queued behind it."""

    def spare_slot(self, slot: int) -> int:
        """The same car's other slot."""
        return (slot + self.size) % (2 * self.size)

    def marks(self) -> Floats:
        return self.odometers + self._bases

    def advance(self) -> list[int]:
        """Move every car by one step. The result is the cars that have reached their `wake`."""
        x, v, step = self.odometers, self.speeds, self.step
        behind = x.take(self._leaders)
        behind += self._offsets
        resting = (v * v * (0.5 / BRAKING)).take(self._leaders)
        resting += behind
        queued = np.minimum(resting[0], resting[1])
        stops = np.minimum(self._holds, self._slows)
        np.minimum(stops, queued, out=stops)
        if self.barriers is not None:
            np.minimum(stops, self.barriers, out=stops)
        speeds = np.minimum(v + ACCELERATION * step, self._cruises)
        np.minimum(speeds, _safe_speed(queued, x, HEADWAY), out=speeds)
        # The headway and the target speed are comforts, never worth braking hard for.
        np.maximum(speeds, v - BRAKING * step, out=speeds)
        np.minimum(speeds, _safe_speed(stops, x, step), out=speeds)
        # Whatever the leader does, a car never drives further than where the leader's tail was.
        room = np.minimum(behind[0], behind[1])
        room -= x
        room += _SQUEEZE
        room *= 1.0 / step
        np.minimum(speeds, room, out=speeds)
        moving = speeds > _CRAWL
        np.multiply(np.abs(speeds, out=speeds), moving, out=v)
        self.moved += moving
        x += v * step
        woken: list[int] = (x >= self._wakes).nonzero()[0].tolist()
        return woken


def _safe_speed(stops: Floats, odometers: Floats, delay: float) -> Floats:
    """The speed at which driving on for `delay` and then braking ends at `stops` (Krauss).

    It is worked out in place in `stops`.
    """
    stops -= odometers
    np.maximum(stops, 0.0, out=stops)
    stops *= 2.0 * BRAKING
    stops += (BRAKING * delay) ** 2
    np.sqrt(stops, out=stops)
    stops -= BRAKING * delay
    return stops
