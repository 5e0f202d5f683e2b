"""Junction control: a car passes its stop line only with a permit, and this hands them out."""

import heapq
import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count

from .driving import BRAKING, HALF_CAR, braking_distance
from .fleet import Fleet
from .signals import LightGroup
from .streets import Car, Junction, Move, Place, Queue, Streets

_SHORTEST_GREEN = 1.5  # Seconds of a green that are used, however short the yellow after it.
_ROUNDING = 1e-9


class Control:
    def __init__(self, fleet: Fleet, streets: Streets, groups: Iterable[LightGroup]) -> None:
        self._fleet = fleet
        self.row = 0
        """How many steps have been taken."""
        self.time = 0.0
        self._stale: list[Junction] = []
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._tickets = count()
        for group in groups:
            if queues := [streets.queues[i] for i in group.lanes if i in streets.queues]:
                self.at(group.start, partial(self._turn_green, group, queues, 0))

    def at(self, time: float, action: Callable[[], None]) -> None:
        """Act in the first step that ends at that time or later."""
        heapq.heappush(self._timers, (time, next(self._tickets), action))

    def review(self, junction: Junction) -> None:
        """Have the junction looked at before the next step."""
        if not junction.stale:
            junction.stale = True
            self._stale.append(junction)

    def ask(self, car: Car) -> None:
        car.asked = self.time
        queue = car.place.queue
        if queue.open and queue.waiting() is car:
            self.review(queue.junction)

    def settle(self) -> None:
        """Change the lights that are due, and give out every permit that can be given."""
        timers, stale = self._timers, self._stale
        while timers and timers[0][0] <= self.time + _ROUNDING:
            heapq.heappop(timers)[2]()
        while stale:
            junction = stale.pop()
            junction.stale = False
            while self._admit_one(junction):
                pass

    def _admit_one(self, junction: Junction) -> bool:
        """Serve in order of asking, with those that yield counted as having asked later."""
        ready = []
        for queue in junction.entries:
            if queue.open and (car := queue.waiting()):
                move = car.move
                assert move is not None
                # A car that cannot stop is over the line within the time that braking takes.
                in_time = self.time + self._fleet.speed[car.index] / BRAKING < queue.red_at
                if in_time and move.exit.has_room():
                    ready.append((car.asked + move.patience, car.index, car, move))
        ready.sort()
        passed_over: list[Move] = []
        for _, _, car, move in ready:
            if not move.foes_held and not any(other in move.foes for other in passed_over):
                self._grant(car, move)
                return True
            if junction.control == "stop":
                break
            passed_over.append(move)
        return False

    def _grant(self, car: Car, move: Move) -> None:
        fleet, place, entry, exit_ = self._fleet, car.place, move.entry, move.exit
        for foe in move.foes:
            foe.foes_held += 1
        entry.permits += 1
        car.permit = True
        end = place.origin + entry.length
        car.other = Place(car, exit_, end + move.length, fleet.spare_slot(place.slot))
        exit_.insert(len(exit_.places), car.other, fleet)
        fleet.hold[car.index] = car.other.origin + exit_.line
        fleet.slow[car.index] = min(fleet.slow[car.index], end + move.slow)
        if not entry.lit and len(entry.places) >= entry.capacity:
            self.review(entry.source)

    def _end_permit(self, car: Car, move: Move) -> None:
        for foe in move.foes:
            foe.foes_held -= 1
        move.entry.permits -= 1
        car.permit = False
        self.vacate(car)

    def vacate(self, car: Car) -> None:
        """Give up the car's second place."""
        place, car.other = car.other, None
        assert place is not None
        queue = place.queue
        if len(queue.places) >= queue.capacity:
            self.review(queue.source)
        self.review(queue.junction)
        queue.remove(place, self._fleet)

    def release(self, car: Car, move: Move) -> None:
        """Note that the car is clear of the junction."""
        self._end_permit(car, move)
        junction, wait = move.entry.junction, self.wait_of(car)
        junction.passed += 1
        junction.total_wait += wait
        junction.longest_wait = max(junction.longest_wait, wait)
        car.stood = self.row - self._fleet.moving_steps[car.index]
        car.asked = math.inf

    def wait_of(self, car: Car) -> float:
        """Seconds spent standing since its last junction."""
        return (self.row - self._fleet.moving_steps[car.index] - car.stood) * self._fleet.step

    def _turn_green(self, group: LightGroup, queues: list[Queue], cycles: int) -> None:
        start = group.start + cycles * group.cycle
        red = start + group.green + group.yellow
        last_call = red - self._fleet.step
        for queue in queues:
            queue.open, queue.red_at = True, red
        # Where the yellow is too short for the road's speed, cars stop for the end of the green.
        in_time = last_call - max(queue.top_speed for queue in queues) / BRAKING
        closing = min(max(in_time, start + _SHORTEST_GREEN), start + group.green, last_call)
        self.at(closing, partial(self._close, queues, False))
        self.at(last_call, partial(self._close, queues, True))
        self.at(start + group.cycle, partial(self._turn_green, group, queues, cycles + 1))
        self.review(queues[0].junction)

    def _close(self, queues: list[Queue], red: bool) -> None:
        """Take back the permits of cars that can stop, or for a red of all short of the line."""
        fleet = self._fleet
        for queue in queues:
            queue.open = False
            while queue.permits:
                place = queue.places[queue.permits - 1]
                car, i = place.car, place.car.index
                station = fleet.odometer[i] - place.origin
                if red:
                    stops = station + HALF_CAR <= queue.length
                else:
                    stops = station + braking_distance(fleet.speed[i]) <= queue.line + 1e-6
                if not stops:
                    break
                assert car.move is not None
                self._end_permit(car, car.move)
                fleet.hold[i] = place.origin + queue.line
                fleet.slow[i] = place.origin + queue.zones[car.zone].slow
        self.review(queues[0].junction)
