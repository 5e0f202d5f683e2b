"""Finding the roads where cars stand long, so that others keep away from them."""

from collections.abc import Sequence

from .fleet import Fleet
from .permits import Permits
from .queues import Car, Carriageway

_PERIOD = 5.0
_LONG = 45.0  # Seconds of standing on one road, on top of half its light's cycle.


class JamWatch:
    def __init__(self, cars: Sequence[Car], fleet: Fleet, permits: Permits) -> None:
        self._cars, self._fleet, self._permits = cars, fleet, permits
        self._jammed: list[Carriageway] = []

    def check(self) -> None:
        """Set each road's `jammed`, now and every few seconds."""
        permits, fleet = self._permits, self._fleet
        permits.at(permits.time + _PERIOD, self.check)
        for road in self._jammed:
            road.jammed = False
        self._jammed = []
        for i in (fleet.moved < permits.row - _LONG / fleet.step).nonzero()[0].tolist():
            car = self._cars[i]
            queue = car.place.queue
            over = car.away or car.turning or car.clearing
            if not over and permits.wait_of(car) > _LONG + queue.cycle / 2.0:
                self._mark(queue.carriageway)
        for road in self._jammed:  # It grows as the jam is traced back.
            for feeder in road.feeders:
                if all(each.jammed for each in feeder.exits):
                    self._mark(feeder)

    def _mark(self, road: Carriageway) -> None:
        if not road.jammed:
            road.jammed = True
            self._jammed.append(road)
