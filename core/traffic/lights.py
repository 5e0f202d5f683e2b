"""Opening and closing lanes as their lights change, so that no car enters on red."""

from collections.abc import Callable, Iterable
from functools import partial

from ..city.driving import HALF_CAR
from ..city.signals import LightGroup
from .fleet import Fleet
from .permits import ROUNDING, WATCH, Permits
from .queues import Place, Queue
from .streets import Streets


class Lights:
    def __init__(self, fleet: Fleet, permits: Permits) -> None:
        self._fleet, self._permits = fleet, permits

    def start(self, streets: Streets, groups: Iterable[LightGroup]) -> None:
        for group in groups:
            if queues := [streets.queues[i] for i in group.lanes if i in streets.queues]:
                for queue in queues:
                    queue.cycle = group.cycle
                self._permits.at(group.start, partial(self._turn_green, group, queues, 0))

    def _turn_green(self, group: LightGroup, queues: list[Queue], cycles: int) -> None:
        permits = self._permits
        start = group.start + cycles * group.cycle
        last_call = start + group.green + group.yellow - self._fleet.step
        for queue in queues:
            queue.open, queue.last_call = True, last_call
            # Time at a red gives no priority, unless a whole green went by without its turn.
            car = queue.waiting()
            since = queue.first_since(car) if car else start
            queue.served = start if since > start - group.cycle + ROUNDING else since
        yellow = min(start + group.green, last_call)
        # Where the yellow is too short for the road's speed, fast cars stop for the end of green.
        fastest = max(queue.top_speed for queue in queues)
        permits.at(last_call - permits.time_to_cross(fastest), partial(self._watch, queues, yellow))
        permits.at(yellow, partial(self._close, queues, permits.can_stop))
        permits.at(last_call, partial(self._close, queues, self._short_of_line))
        permits.at(start + group.cycle, partial(self._turn_green, group, queues, cycles + 1))
        permits.review(queues[0].junction)

    def _short_of_line(self, place: Place) -> bool:
        return self._fleet.odometer[place.car.index] + HALF_CAR <= place.origin + place.queue.length

    def _watch(self, queues: list[Queue], until: float) -> None:
        permits = self._permits
        if permits.time + ROUNDING >= until:
            return
        for queue in queues:
            if queue.crossed == queue.permits:
                continue
            for i in range(queue.crossed, queue.permits):
                place = queue.places[i]
                if not permits.in_time(place.car) and permits.can_stop(place):
                    permits.take_back(queue, permits.can_stop, keep=i)
                    break
        if permits.time + WATCH < until:
            permits.at(permits.time + WATCH, partial(self._watch, queues, until))

    def _close(self, queues: list[Queue], stops: Callable[[Place], bool]) -> None:
        permits = self._permits
        for queue in queues:
            if queue.open:
                queue.open = False
                permits.review(queue.junction)
            if queue.permits:
                permits.take_back(queue, stops, keep=0)
