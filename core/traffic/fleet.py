"""Every car's motion, as arrays that one step advances together.

A car's position is its odometer. All that can slow it is stated as an odometer reading: the car
ahead, a stop line, and a bend (as the place where braking for it would end in a stop). Those
readings change only when a car passes its `wake` reading, so the rest of the simulation runs a
few times for each junction that a car meets, and not at each step.
"""

from collections.abc import MutableSequence
from typing import Any, cast

import numpy as np
from numpy import add, maximum, minimum, multiply, subtract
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
        self.state = np.zeros((2, cars))
        """The speeds, below the marks as `marks` last found them."""
        self._marks, self.speeds = self.state
        self.odometers, self.moved = np.zeros((2, cars))
        self._bases, cruises, wakes = np.zeros((3, cars))
        holds, slows, gates = np.full((3, cars), np.inf)
        # A car can be in two lanes at once, so it has two slots for a car to follow.
        leaders, offsets = np.zeros(2 * cars, dtype=np.int64), np.full(2 * cars, np.inf)
        # Kept as one, since CPython is slower to read an object of 30 attributes or more.
        self._orders = cruises, wakes, holds, slows, gates, leaders, offsets
        self.barriers: Floats | None = None
        """Where obstacles make each car stop."""

        self.odometer: MutableSequence[float] = _cells(self.odometers)
        self.speed: MutableSequence[float] = _cells(self.speeds)
        self.moving_steps: MutableSequence[float] = _cells(self.moved)
        """The steps so far, less those that the car has stood since its last junction."""
        self.base: MutableSequence[float] = _cells(self._bases)
        """Added to the odometer, it gives the car's mark in `Streets.paths`."""
        self.cruise: MutableSequence[float] = _cells(cruises)
        self.wake: MutableSequence[float] = _cells(wakes)
        self.hold: MutableSequence[float] = _cells(holds)
        """Where the car waits at the first stop line that it has no permit for."""
        self.slow: MutableSequence[float] = _cells(slows)
        self.gate: MutableSequence[float] = _cells(gates)
        """Where the car waits inside a junction, for cars that were let in before it."""
        self.leader: MutableSequence[int] = _cells(leaders)
        self.offset: MutableSequence[float] = _cells(offsets)
        """Added to the leader's odometer, it gives the follower's when queued behind it."""

        # A step is all overhead, and numpy is quickest with flat arrays of one size and no scalars.
        pairs = np.zeros((3, 2 * cars))
        self._scratch = (*pairs, *pairs.reshape(6, cars), *np.zeros((2, cars)))
        self._flags = np.zeros(cars, dtype=np.bool_)
        lags = np.repeat([BRAKING * HEADWAY, BRAKING * step], cars)
        self._krauss = 0.0 * lags, 0.0 * lags + 2.0 * BRAKING, lags * lags, lags
        numbers = 0.5 / BRAKING, ACCELERATION * step, BRAKING * step, _SQUEEZE, _CRAWL, step
        self._constants = tuple(np.full(cars, float(each)) for each in numbers)

    def spare_slot(self, slot: int) -> int:
        """The same car's other slot."""
        return (slot + self.size) % (2 * self.size)

    def marks(self) -> Floats:
        """Each car's, in an array that the next call fills again."""
        add(self.odometers, self._bases, self._marks)
        return self._marks

    def advance(self) -> list[int]:
        """Move every car by one step. The result is the cars that have reached their `wake`."""
        x, v, flags = self.odometers, self.speeds, self._flags
        cruises, wakes, holds, slows, gates, leaders, offsets = self._orders
        behind, resting, safe, behind_a, behind_b, rest_a, rest_b, easy, hard, new, spare = (
            self._scratch
        )
        per_square, gain, loss, squeeze, crawl, step = self._constants
        zero, twice_braking, squared_lags, lags = self._krauss
        # Where each car would queue behind its leaders: as they are, and once they had stopped.
        add(x.take(leaders, None, behind, "clip"), offsets, behind)
        multiply(multiply(v, v, spare), per_square, spare)
        add(spare.take(leaders, None, resting, "clip"), behind, resting)
        minimum(rest_a, rest_b, out=easy)
        minimum(minimum(holds, slows, out=hard), easy, out=hard)
        minimum(hard, gates, out=hard)
        if self.barriers is not None:
            minimum(hard, self.barriers, out=hard)
        # The speeds at which driving on, for the headway or a step, and braking end there (Krauss).
        subtract(easy, x, easy)
        subtract(hard, x, hard)
        multiply(maximum(safe, zero, out=safe), twice_braking, safe)
        subtract(np.sqrt(add(safe, squared_lags, safe), safe), lags, safe)
        minimum(minimum(add(v, gain, new), cruises, out=new), easy, out=new)
        # The headway and the target speed are comforts, never worth braking hard for.
        minimum(maximum(new, subtract(v, loss, spare), out=new), hard, out=new)
        # Whatever the leader does, a car never drives further than where the leader's tail was.
        subtract(minimum(behind_a, behind_b, out=spare), x, spare)
        minimum(new, np.divide(add(spare, squeeze, spare), step, spare), out=v)
        np.putmask(v, np.less_equal(v, crawl, flags), 0.0)
        add(self.moved, np.sign(v, spare), self.moved)
        add(x, multiply(v, step, spare), x)
        woken: list[int] = np.greater_equal(x, wakes, flags).nonzero()[0].tolist()
        return woken
