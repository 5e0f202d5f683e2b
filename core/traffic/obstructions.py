"""What obstacles do to the traffic: where cars stop for them, and which ways they close."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from operator import attrgetter

import numpy as np

from ..city.driving import HALF_CAR, braking_distance
from .coverage import CLEARANCE, MOVING, Coverage, Found
from .drivers import Drivers
from .fleet import Fleet
from .lane_change import abreast
from .obstacles import Obstacle
from .passing import Pass, Passing, run_up
from .permits import Permits
from .queues import ONCOMING_CAR, Car, Move, Queue, Span, cars_up_to
from .streets import Streets

_STAND_OFF = HALF_CAR + 1.0
_EMERGENCY = 8.0  # m/s²: the hardest that a car brakes for a moving obstacle that it will not hit.
_JITTER = 0.25  # Metres by which an obstacle may shift and still be standing.
_LOOK = 0.25  # Seconds between looks for a way round.


class Layout:
    """Marks the lanes and turns with what the obstacles cover and claim."""

    def __init__(self, streets: Streets) -> None:
        self._streets = streets
        self._parts: list[Queue | Move] = [*streets.queues.values(), *streets.moves]
        self._standing: dict[tuple[int, int], list[tuple[float, float, float]]] = {}
        self._found = Found({}, {}, {})
        self.queues: list[Queue] = []
        """Those that are marked."""
        self.moves: list[Move] = []

    @cached_property
    def _coverage(self) -> Coverage:
        widths = [part.lane.width if isinstance(part, Queue) else 0.0 for part in self._parts]
        return Coverage(self._streets.paths, np.array(widths))

    def place(self, obstacles: Sequence[Obstacle], time: float) -> None:
        standing: dict[tuple[int, int], list[tuple[float, float, float]]] = {}
        since = [math.inf] * len(obstacles)
        for i, each in enumerate(obstacles):
            if abs(each.speed) <= MOVING:
                x, y = float(each.position[0]), float(each.position[1])
                x, y, since[i] = next(self._stood_near(x, y), (x, y, time))
                standing.setdefault((round(x), round(y)), []).append((x, y, since[i]))
        self._found = self._coverage(obstacles, since) if obstacles else Found({}, {}, {})
        self._standing = standing

    def _stood_near(self, x: float, y: float) -> Iterator[tuple[float, float, float]]:
        """Where and since when. A game makes its obstacles anew, so only the place can tell."""
        columns, rows = ({round(v - _JITTER), round(v + _JITTER)} for v in (x, y))
        for cell in product(columns, rows):
            for stood in self._standing.get(cell, ()):
                if math.hypot(stood[0] - x, stood[1] - y) <= _JITTER:
                    yield stood

    def mark(self, passes: Sequence[Pass] = ()) -> None:
        for queue in self.queues:
            queue.obstructed, queue.claimed, queue.brushed, queue.ceiling = [], [], [], None
        for move in self.moves:
            move.obstructed, move.claimed = [], []
        covered, claimed, brushed = self._found
        parts = {self._parts[path]: path for path in sorted({*covered, *claimed, *brushed})}
        for part, path in parts.items():
            part.obstructed = sorted(covered.get(path, ()), key=attrgetter("first"))
            part.claimed = claimed.get(path, [])
            if isinstance(part, Queue):
                part.brushed = brushed.get(path, [])
        for each in passes:
            spans = [*each.oncoming.obstructed, each.borrowed]
            each.oncoming.obstructed = sorted(spans, key=attrgetter("first"))
            parts.setdefault(each.oncoming, -1)
        self.queues = [part for part in parts if isinstance(part, Queue)]
        self.moves = [part for part in parts if isinstance(part, Move)]


class Obstructions:
    """Keeps the cars off the obstacles, and sends them round those that stand."""

    def __init__(self, layout: Layout, fleet: Fleet, permits: Permits, drivers: Drivers) -> None:
        self._layout, self._fleet, self._permits = layout, fleet, permits
        self._passing = Passing(fleet, permits, drivers)
        self._passes: dict[Car, Pass] = {}
        self._next_look = 0.0
        self.active = bool(layout.queues or layout.moves)

    def replace(self, obstacles: Sequence[Obstacle]) -> None:
        self._layout.place(obstacles, self._permits.time)
        self._mark()

    def _mark(self) -> None:
        layout, review = self._layout, self._permits.review
        for queue in layout.queues:
            review(queue.source)
            review(queue.junction)
        for move in layout.moves:
            review(move.entry.junction)
        layout.mark(list(self._passes.values()))
        self.active = bool(layout.queues or layout.moves)
        self._fleet.barriers = None

    def decide(self) -> None:
        """Before permits are given: who pulls out, and how many more cars each lane can take."""
        layout, permits = self._layout, self._permits
        if over := [car for car, each in self._passes.items() if car.swerve is not each.swerve]:
            for car in over:
                del self._passes[car]
            self._mark()
        for queue in (*layout.queues, *(move.entry for move in layout.moves)):
            if queue.permits:
                permits.heed_obstacles(queue)
        if permits.time >= self._next_look:
            self._next_look = permits.time + _LOOK
            for queue in layout.queues:
                if begun := self._passing.pull_out(queue):
                    self._passes[begun.car] = begun
                    self._mark()
        for queue in layout.queues:
            if span := next((each for each in queue.obstructed if not each.speed), None):
                beyond = sum(place.station(self._fleet) >= span.first for place in queue.places)
                queue.ceiling = beyond + cars_up_to(
                    span.first - max(run_up(queue, span), _STAND_OFF)
                )
                permits.review(queue.source)
            permits.review(queue.junction)

    def impose(self) -> None:
        """Before the cars move: where each must stop."""
        fleet = self._fleet
        fleet.barriers = barriers = np.full(fleet.size, np.inf)
        for car, origin, span, kept in self._in_the_way():
            stop = origin + self._stop(car, fleet.odometer[car.index] - origin, span, kept)
            barriers[car.index] = min(barriers[car.index], stop)

    def _in_the_way(self) -> Iterator[tuple[Car, float, Span, float]]:
        """Cars, their odometers at a path's start, a span ahead on it, and the run-up to keep."""
        fleet = self._fleet
        for queue in self._layout.queues:
            for span in queue.obstructed:
                places = [place for place in queue.places if place.station(fleet) < span.last]
                kept = run_up(queue, span) if places else 0.0
                for place in places:
                    car = place.car
                    if not car.swerve:
                        yield car, place.origin, span, kept
                    elif left := self._not_dodged(car, queue, place.origin, span):
                        yield car, place.origin, left, 0.0
        for move in self._layout.moves:
            for place, span in product(move.entry.places[: move.entry.permits], move.obstructed):
                origin = place.origin + move.entry.length
                if place.car.move is move and fleet.odometer[place.car.index] < origin + span.last:
                    yield place.car, origin, span, 0.0
        for car, each in self._passes.items():
            end = each.back + each.swerve.length + HALF_CAR
            for span in each.oncoming.obstructed:
                last, first = (abreast(each.oncoming, car.place.queue, x) for x in span[:2])
                if (
                    span.obstacle != ONCOMING_CAR
                    and first < end
                    and car.place.station(fleet) < last
                ):
                    facing = Span(first, last, span.obstacle, speed=span.speed and 0.0)
                    yield car, car.place.origin, facing, 0.0

    def _not_dodged(self, car: Car, queue: Queue, origin: float, span: Span) -> Span | None:
        """What a car that swerves must still stop for, of a span in a lane that it is in."""
        reached = origin + span.first + _JITTER
        if (each := self._passes.get(car)) is None:
            return None if queue is not car.place.queue and car.act_at <= reached else span
        odometer = self._fleet.odometer[car.index]
        if max(reached, odometer) < origin + each.out:
            return span
        if span.last <= each.back + 2.0 * _JITTER:
            return None
        return span._replace(first=max(span.first, each.back + _STAND_OFF))

    def _stop(self, car: Car, here: float, span: Span, kept: float) -> float:
        """The station that the car brakes for."""
        speed, step = self._fleet.speed[car.index], self._fleet.step
        # A moving obstacle may brake twice as hard as a car does.
        rest = span.first + braking_distance(span.speed or 0.0) / 2.0
        # The run-up is a comfort, never worth braking hard for.
        stop = min(rest - _STAND_OFF, max(rest - kept, here + braking_distance(speed)))
        if span.speed is None:
            return stop
        gap = max(span.first + CLEARANCE - HALF_CAR - here, 0.0)
        least = min(max(speed - _EMERGENCY * step, 0.0), gap / step + span.speed)
        return max(stop, here + least * step + braking_distance(least))
