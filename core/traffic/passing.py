"""Driving round an obstacle that has stopped: by a lane beside it, or by the oncoming one."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from ..city.driving import ACCELERATION, CLEAR, SPACING, braking_distance
from .drivers import Drivers
from .fleet import Fleet
from .lane_change import SECONDS, abreast, shortest_dodge
from .permits import Permits
from .queues import ONCOMING_CAR, Car, Queue, Span, Swerve, cars_up_to

RUN_UP = 10.0
"""The metres that a car keeps before an obstacle to pull out in, for each lane to cross."""
_STOPPED = 2.0  # Seconds for which an obstacle must have stood.
_NOTICE = 8.0  # Seconds ahead of it that a car looks for a gap in the next lane.
_PATIENCE = 20.0  # Seconds of waiting after which oncoming cars may be made to slow down.
_GENTLE_BEND = 12.0  # The least radius to pass on, in lane widths.


@dataclass(frozen=True, slots=True)
class Pass:
    """A car on the oncoming lane. It keeps its place in its own, by whose stations it goes."""

    car: Car
    swerve: Swerve
    out: float
    """Where it is fully out."""
    back: float
    """Where it starts to come back."""
    oncoming: Queue
    borrowed: Span
    """What the oncoming cars keep out of."""


def run_up(queue: Queue, span: Span) -> float:
    """How far before the span a car waits so that it can pull out, or 0 with no way round."""
    if span.obstacle == ONCOMING_CAR:
        return 0.0
    length = _run_up(queue)
    if queue.oncoming:
        return length if _can_borrow(queue, span.first - length, span.last + length) else 0.0
    return length * min(map(abs, _free_lanes(queue, span)), default=0)


class Passing:
    def __init__(self, fleet: Fleet, permits: Permits, drivers: Drivers) -> None:
        self._fleet, self._permits, self._drivers = fleet, permits, drivers

    def pull_out(self, queue: Queue) -> Pass | None:
        """Send the lane's cars round what stands in it. The result is a pass that has begun."""
        for place in queue.places[queue.permits :]:
            car, here = place.car, place.station(self._fleet)
            if car.place is not place or car.swerve or car.permit:
                continue
            ahead = [span for span in queue.obstructed if span.last > here]
            if not ahead or not self._stands(ahead[0]):
                continue
            if not queue.oncoming:
                self._change_lane(car, here, ahead[0])
            elif begun := self._borrow(car, here, ahead, queue.oncoming):
                return begun
        return None

    def _stands(self, span: Span) -> bool:
        return self._permits.time - span.since >= _STOPPED

    def _change_lane(self, car: Car, here: float, span: Span) -> None:
        queue = car.place.queue
        for lanes in _free_lanes(queue, span):
            within = (span.first - here) / abs(lanes)
            target = queue.carriageway.queues[queue.lane.number + (1 if lanes > 0 else -1)]
            near = within < _run_up(queue) + _NOTICE * self._fleet.cruise[car.index]
            if near and self._drivers.change_lane(car, target, within):
                self._drivers.wake(car)
                return

    def _borrow(self, car: Car, here: float, ahead: list[Span], oncoming: Queue) -> Pass | None:
        fleet, queue = self._fleet, car.place.queue
        speed, cruise = fleet.speed[car.index], fleet.cruise[car.index]
        free, usual = ahead[0].first - here, max(cruise * SECONDS, _run_up(queue))
        length = min(free, usual)
        if free > 1.25 * usual or length < max(shortest_dodge(queue), speed * SECONDS):
            return None
        # Obstacles with no room to come back and pull out again between them are passed as one.
        back, limit = ahead[0].last, queue.line
        for span in ahead[1:]:
            if span.first - back > length + _run_up(queue) + SPACING or not self._stands(span):
                limit = span.first - _run_up(queue)
                break
            back = max(back, span.last)
        end = back + length
        if not (_can_borrow(queue, here, end) and self._room_beyond(car, back, end, limit)):
            return None
        top_speed = min(cruise, length / SECONDS)
        seconds = (end - here) / top_speed + max(top_speed - speed, 0.0) / ACCELERATION
        stretch = abreast(queue, oncoming, end + CLEAR), abreast(queue, oncoming, here - CLEAR)
        borrowed = Span(*stretch, ONCOMING_CAR)
        overdue = not speed and self._permits.wait_of(car) > _PATIENCE
        if not self._clear(oncoming, borrowed, seconds, overdue=overdue):
            return None
        shift, row = -self._drivers.side * queue.lane.width, self._permits.row
        swerve = Swerve(
            car.index, queue.base + back, length, shift, top_speed, row, out=queue.base + here
        )
        self._drivers.swerve(car, swerve)
        self._drivers.wake(car)
        return Pass(car, swerve, here + length, back, oncoming, borrowed)

    def _room_beyond(self, car: Car, back: float, end: float, limit: float) -> bool:
        """Whether it is sure to get back in, even if all the cars ahead queue up to `limit`."""
        fleet, queue = self._fleet, car.place.queue
        ahead = queue.places[: queue.places.index(car.place)]
        if ahead and ahead[-1].station(fleet) < back and not ahead[-1].car.swerve:
            return False
        count = sum(place.station(fleet) < limit + SPACING for place in ahead)
        return cars_up_to(limit - end + CLEAR) > count

    def _clear(self, oncoming: Queue, borrowed: Span, seconds: float, *, overdue: bool) -> bool:
        """Whether nothing will reach that stretch of the oncoming lane in the time."""
        first, last, shelter = borrowed.first, borrowed.last, -math.inf
        if any(span.meets(first, last) for span in oncoming.claimed):
            return False
        for span in oncoming.obstructed:
            if span.obstacle == ONCOMING_CAR:
                continue
            reach = seconds * max(oncoming.top_speed, span.speed or 0.0)
            if span.meets(first - (SPACING if self._stands(span) else reach), last):
                return False
            if span.last < first and self._stands(span):
                shelter = max(shelter, span.first)
        for place in oncoming.places:
            station, speed = place.station(self._fleet), self._fleet.speed[place.car.index]
            if station > last + CLEAR or (station < shelter and not place.car.swerve):
                continue
            coming = 0.0 if overdue else seconds * oncoming.top_speed
            if first - station < SPACING + max(coming, braking_distance(speed) + speed):
                return False
        return True


def _run_up(queue: Queue) -> float:
    return RUN_UP * max(1.0, queue.lane.width / 3.5)


def _free_lanes(queue: Queue, span: Span) -> list[int]:
    """How many lanes away the nearest lane with no obstacle is, on each side. The nearer first."""
    queues, number, found = queue.carriageway.queues, queue.lane.number, []
    for others in (queues[:number][::-1], queues[number + 1 :]):
        for other in others:
            first, last = (abreast(queue, other, each) for each in (span.first, span.last))
            if not any(
                each.speed is None and each.meets(first - _run_up(queue), last + SPACING)
                for each in other.obstructed
            ):
                found.append(other.lane.number - number)
                break
    return sorted(found, key=abs)


def _can_borrow(queue: Queue, start: float, end: float) -> bool:
    """Whether the street between those stations is straight enough, and its other lane open."""
    oncoming, joints = queue.oncoming, queue.joints
    if oncoming is None or start < CLEAR or end >= queue.line:
        return False
    if queue.fenced_from(oncoming, start - CLEAR, end):
        return False
    pieces = queue.lane.path[bisect_right(joints, start) - 1 : bisect_right(joints, end)]
    stretch = abreast(queue, oncoming, end), abreast(queue, oncoming, start)
    return all(piece.radius >= _GENTLE_BEND * queue.lane.width for piece in pieces) and not any(
        span.since < math.inf and span.meets(*stretch) for span in oncoming.obstructed
    )
