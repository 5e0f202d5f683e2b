"""Cars that leave the map at a portal, and come back at one."""

import math
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from itertools import accumulate
from random import Random

import numpy as np

from ..arrays import Bools
from ..city.driving import BRAKING, CLEAR, HEADWAY, SPACING, braking_distance
from ..city.paths import NO_LINK
from .drivers import Drivers
from .fleet import Fleet
from .passing import RUN_UP
from .permits import Permits
from .queues import Car, Place, Queue
from .streets import Streets

_AWAY = 2.0  # The fewest seconds that a car is away.
_PERIOD = 0.5  # Seconds between looks for room.
_TRIES = 4  # Full lanes in a row, after which the cars that are away wait for the next look.


@dataclass(slots=True)
class Absence:
    car: int
    first_row: int
    end_row: int | None = None


class Portals:
    """Keeps the cars that are away, and sends them in again in the order that they left."""

    def __init__(
        self, streets: Streets, fleet: Fleet, permits: Permits, drivers: Drivers, random: Random
    ) -> None:
        self._fleet, self._permits, self._drivers, self._random = fleet, permits, drivers, random
        self._entries = [queue for queue in streets.queues.values() if queue.source.portal]
        # Each lane counts, so a road draws cars by both its width and its speed.
        self._shares = list(accumulate(queue.zones[0].limit for queue in self._entries))
        self._waiting: deque[tuple[Car, Absence]] = deque()
        self._steps_away = 0
        self.away: Bools = np.zeros(fleet.size, dtype=np.bool_)
        self.new_absences: list[Absence] = []
        if self._entries:
            permits.at(_PERIOD, self._send_in)

    @property
    def seconds_away(self) -> float:
        """Of all the cars together."""
        now = self._permits.row
        steps = self._steps_away + sum(now - absence.first_row for _, absence in self._waiting)
        return steps * self._fleet.step

    def take(self, car: Car) -> None:
        fleet, i, queue = self._fleet, car.index, car.place.queue
        queue.remove(car.place, fleet)
        self._permits.review(queue.source)
        fleet.speed[i] = fleet.cruise[i] = 0.0
        fleet.base[i] = queue.base + queue.line - fleet.odometer[i]
        self.away[i] = True
        self.new_absences.append(absence := Absence(i, self._permits.row))
        self._waiting.append((car, absence))

    def _send_in(self) -> None:
        permits, waiting, misses = self._permits, self._waiting, 0
        permits.at(permits.time + _PERIOD, self._send_in)
        while waiting and misses < _TRIES:
            car, absence = waiting[0]
            if (permits.row - absence.first_row) * self._fleet.step < _AWAY:
                break
            draw = self._random.random() * self._shares[-1]
            queue = self._entries[bisect_right(self._shares, draw)]
            if (speed := self._entry_speed(queue)) is None:
                misses += 1
                continue
            waiting.popleft()
            absence.end_row, misses = permits.row, 0
            self._steps_away += permits.row - absence.first_row
            self._enter(car, queue, speed)

    def _entry_speed(self, queue: Queue) -> float | None:
        """The fastest that a car could come in, or None if the lane has no room for one."""
        fleet, zone = self._fleet, queue.zones[queue.zone_at(CLEAR)]
        if queue.carriageway.jammed:
            return None
        # A permit may yet be taken back, so no car is counted as gone.
        if queue.room() < 1 or len(queue.places) - queue.crossed >= queue.capacity:
            return None
        if any(span.meets(0.0, CLEAR + SPACING) for span in (*queue.obstructed, *queue.claimed)):
            return None
        stop = min(queue.hold, zone.slow, *(span.first - RUN_UP for span in queue.obstructed))
        stop -= CLEAR
        speed = min(zone.top_speed, _speed_to_stop_in(stop, fleet.step))
        if queue.places:
            last = queue.places[-1]
            gap, flow = last.station(fleet) - CLEAR - SPACING, fleet.speed[last.car.index]
            following = _speed_to_stop_in(gap + braking_distance(flow), HEADWAY)
            if gap < 0.0 or following < min(flow, speed):
                return None
            speed = min(speed, following)
        return speed

    def _enter(self, car: Car, queue: Queue, speed: float) -> None:
        fleet, i = self._fleet, car.index
        car.place = Place(car, queue, fleet.odometer[i] - CLEAR, i)
        car.away = self.away[i] = False
        car.link = NO_LINK
        queue.insert(len(queue.places), car.place, fleet)
        self._permits.reset_wait(car)
        fleet.speed[i] = speed
        self._drivers.start(car)
        fleet.speed[i] = min(speed, fleet.cruise[i])


def _speed_to_stop_in(distance: float, delay: float) -> float:
    lag = BRAKING * delay
    return math.sqrt(2.0 * BRAKING * max(distance, 0.0) + lag * lag) - lag
