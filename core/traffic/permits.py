"""Who may enter a junction: a car passes its stop line only with a permit."""

import heapq
import math
from collections.abc import Callable
from functools import partial
from itertools import count

from ..city.driving import (
    ACCELERATION,
    BRAKING,
    SPEED_SPREAD,
    braking_distance,
    notice_distance,
)
from . import filing, merging
from .fleet import Fleet
from .queues import Car, Junction, Move, Place, Queue

WATCH = 0.2  # Seconds between looks at the cars that approach a green about to end.
_OVERDUE = 45.0  # Seconds of waiting after which a car goes first, and a space is kept for it.
_RUN = 6.0  # Seconds for which cars may follow one that has had to wait.
_RECALL = 1.0  # Seconds until a car that was too far away is considered again.
ROUNDING = 1e-9


class Permits:
    """Gives cars leave to cross junctions, and keeps the clock and its timers.

    A car gets a permit when its light allows, its exit lane has room, and no permit is out for a
    turn that conflicts with its own. It holds the permit until it is clear of the junction. At a
    large one, the permit bars other cars only until this one is past its line: see `filing`.
    """

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self.row = 0
        """How many steps have been taken."""
        self.time = 0.0
        self.refused: set[Queue] = set()
        """The lanes whose first car has found no room beyond the junction."""
        self._stale: list[Junction] = []
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._tickets = count()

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
        if queue.open and queue.places[queue.permits] is car.place:
            self.review(queue.junction)

    def settle(self) -> None:
        """Run the timers that are due, and give out every permit that can be given."""
        timers, stale, now = self._timers, self._stale, self.time + ROUNDING
        while timers and timers[0][0] <= now:
            heapq.heappop(timers)[2]()
        while stale:
            junction = stale.pop()
            junction.stale = False
            while self._admit_one(junction):
                pass

    def _admit_one(self, junction: Junction) -> bool:
        """Serve the earliest claim that conflicts with no permit and with no earlier claim.

        The result is whether another car may be served now.
        """
        waiting, barred = [], True
        for queue in junction.entries:
            if queue.open and queue.permits < len(queue.places) and (car := queue.waiting()):
                move = car.move
                assert move is not None
                waiting.append((car, move))
                if not move.foes_held:
                    barred = False
        if barred:
            return False
        ready = []
        for car, move in waiting:
            if self._could_go(car, move):
                ready.append((self._claim(car, move), car.index, car, move))
        ready.sort()
        passed_over: list[Move] = []
        for claim, _, car, move in ready:
            if not move.foes_held and not (passed_over and set(move.foes) & set(passed_over)):
                queue, position = move.entry, self._position(car, move)
                if position is None:
                    passed_over += [] if move.rivals else [move]
                    continue
                if not queue.permits and claim < self.time:
                    queue.run_claim, queue.run_end = claim, self.time + _RUN
                queue.served = self.time
                self._grant(car, move, position)
                return len(waiting) > 1 or queue.waiting() is not None
            if junction.all_stop:
                break
            passed_over.append(move)
        return False

    def _position(self, car: Car, move: Move) -> int | None:
        """Where the car goes among the places of its exit lane. None if it has no gap to merge."""
        if not move.rivals:
            if move.entry.junction.conflicts and not (
                filing.can_follow_in(move, self._fleet)
                and merging.can_follow_last(car, move, self._fleet)
            ):
                self._recall(move.entry.junction, merging.RETRY)
                return None
            return len(move.exit.places)
        overdue = self.time > max(car.asked, move.entry.served) + move.patience
        position = merging.place_in_line(car, move, self._fleet, overdue=overdue)
        if position is None:
            self._recall(move.entry.junction, merging.RETRY)
            if move.turn.merges:
                merging.drop_back(car, self._fleet)
        return position

    def _recall(self, junction: Junction, delay: float) -> None:
        if not self.time + ROUNDING < junction.recall <= self.time + delay:
            junction.recall = self.time + delay
            self.at(junction.recall, partial(self.review, junction))

    def _claim(self, car: Car, move: Move) -> float:
        """When the car began to wait first in its lane, or some seconds later if it must yield."""
        queue = move.entry
        if queue.junction.all_stop:
            return car.asked
        # Each change of direction idles a junction, so a queue that has had to wait goes as one,
        # though not ahead of a car that is overdue.
        if queue.permits and self.time < queue.run_end:
            return max(queue.run_claim, self.time - _OVERDUE)
        return (car.asked if car.asked > queue.served else queue.served) + move.patience

    def _could_go(self, car: Car, move: Move) -> bool:
        fleet, junction, room = self._fleet, move.entry.junction, move.room()
        # Another phase of the lights, or a move with less to spare, may never find a space.
        scarce = (room == 1 and move.entry.lit) or (move.spare and room <= move.spare + 1)
        if room < 1 or (scarce and self._promised(move.exit, car)):
            self.refused.add(move.entry)
            return False
        if (move.entry.obstructed or move.claimed) and self._hindered(car, move):
            return False
        # A permit for a car far back in a queue would bar the other roads to no purpose.
        speed = fleet.speed[car.index] + 2.0 * SPEED_SPREAD[1]
        reach = notice_distance(speed)
        if move.rivals and move.turn.merges:
            reach += merging.LOOK_AHEAD * speed
        if fleet.hold[car.index] - fleet.odometer[car.index] > reach:
            self._recall(junction, _RECALL)
            return False
        if junction.inside and self._too_late_to_follow(car, move):
            return False
        if move.entry.lit and not self.in_time(car):
            self._recall(junction, WATCH)  # It may be in time once it has slowed down.
            return False
        return True

    def _too_late_to_follow(self, car: Car, move: Move) -> bool:
        """Whether following a foe in would fill the junction just as others get their green."""
        queue = move.entry
        return (
            self.time > queue.last_call - _RUN
            and queue.first_since(car) > self.time - _OVERDUE
            and any(other.move in move.foes for other in queue.junction.inside)
        )

    def _hindered(self, car: Car, move: Move) -> bool:
        """Whether an obstacle stands before the line, or is about to cross the move."""
        queue, here = move.entry, car.place.station(self._fleet)
        # A car that stopped for what is coming up behind it would only be in the way.
        behind = {span.obstacle for span in queue.claimed if span.first < here < span.last}
        return any(span.obstacle not in behind for span in move.claimed) or any(
            span.last > here and span.speed is None for span in queue.obstructed
        )

    def heed_obstacles(self, queue: Queue) -> None:
        """Take permits back from the cars that could not use them, and would bar the others."""
        for i, place in enumerate(queue.places[: queue.permits]):
            move = place.car.move
            if (
                move
                and self.can_stop(place)
                and (move.obstructed or self._hindered(place.car, move))
            ):
                self.take_back(queue, self.can_stop, keep=i)
                break

    def _promised(self, exit_: Queue, asker: Car) -> bool:
        """Whether the lane's last space is due to a car that others keep beating to it."""
        overdue = min(asker.place.queue.first_since(asker), self.time - _OVERDUE)
        return any(
            car.move and car.move.exit is exit_ and queue.first_since(car) < overdue
            for queue in exit_.source.entries
            if (car := queue.waiting())
        )

    def _grant(self, car: Car, move: Move, position: int) -> None:
        fleet, place, entry, exit_ = self._fleet, car.place, move.entry, move.exit
        for foe in move.foes:
            foe.foes_held += 1
        entry.permits += 1
        car.permit = True
        end = car.turn_origin = place.origin + entry.length
        if entry.junction.inside:
            filing.follow_in(car, move, fleet)
        car.other = Place(car, exit_, end + move.length, fleet.spare_slot(place.slot))
        exit_.insert(position, car.other, fleet)
        fleet.hold[car.index] = car.other.origin + exit_.hold
        if move.rivals:
            top_speed = entry.zones[car.zone].top_speed
            fleet.cruise[car.index] = min(car.target_speed, top_speed)
        if end + move.slow < fleet.slow[car.index]:
            fleet.slow[car.index] = end + move.slow
        if not entry.lit and len(entry.places) >= entry.capacity:
            self.review(entry.source)

    def _end_permit(self, car: Car, move: Move) -> None:
        junction = move.entry.junction
        if car in junction.inside:
            junction.inside.remove(car)
        else:
            for foe in move.foes:
                foe.foes_held -= 1
        if junction.conflicts:
            filing.drop_out(car, self._fleet)
        move.entry.permits -= 1
        car.permit = False
        self.vacate(car)

    def vacate(self, car: Car) -> None:
        """Give up the car's second place."""
        place, car.other = car.other, None
        assert place is not None
        queue = place.queue
        if len(queue.places) + 1 >= queue.capacity:
            self.review(queue.source)
        self.review(queue.junction)
        queue.remove(place, self._fleet)

    def cross(self, car: Car, move: Move) -> None:
        """Note that the car is past the line."""
        queue = move.entry
        queue.crossed += 1
        queue.last_crossed = self.time
        if queue.lit and len(queue.places) >= queue.capacity:
            self.review(queue.source)
        if queue.junction.conflicts:
            queue.junction.inside.append(car)
            for foe in move.foes:
                foe.foes_held -= 1
            self.review(queue.junction)

    def release(self, car: Car, move: Move) -> None:
        """Note that the car is clear of the junction."""
        move.entry.crossed -= 1
        self._end_permit(car, move)
        junction, wait = move.entry.junction, self.wait_of(car)
        junction.passed += 1
        junction.total_wait += wait
        if wait > junction.longest_wait:
            junction.longest_wait = wait
        self.reset_wait(car)

    def reset_wait(self, car: Car) -> None:
        self._fleet.moving_steps[car.index] = self.row
        car.asked = math.inf

    def wait_of(self, car: Car) -> float:
        """Seconds spent standing since its last junction."""
        return (self.row - self._fleet.moving_steps[car.index]) * self._fleet.step

    def time_to_cross(self, speed: float) -> float:
        """The longest that a car takes to reach the line, if at the next watch it cannot stop."""
        delay = WATCH + self._fleet.step
        return delay + (speed + ACCELERATION * delay) / BRAKING

    def in_time(self, car: Car) -> bool:
        speed = self._fleet.speed[car.index]
        return not speed or self.time + self.time_to_cross(speed) < car.place.queue.last_call

    def can_stop(self, place: Place) -> bool:
        fleet, i = self._fleet, place.car.index
        stop = fleet.odometer[i] + braking_distance(fleet.speed[i])
        return stop <= place.origin + place.queue.line + 1e-6

    def take_back(self, queue: Queue, stops: Callable[[Place], bool], *, keep: int) -> None:
        """End permits from the last one forwards, for as long as their cars can be stopped."""
        while queue.permits > keep and stops(place := queue.places[queue.permits - 1]):
            car = place.car
            assert car.move is not None
            self._end_permit(car, car.move)
            self._fleet.hold[car.index] = place.origin + queue.line
            self._fleet.slow[car.index] = place.origin + queue.zones[car.zone].slow
