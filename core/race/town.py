"""A town's traffic in a race: keeping the two in step, and out of each other."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .. import inputs
from ..city.closures import open_roads
from ..city.crossings import HEADROOM
from ..city.driving import CAR_LENGTH, CAR_WIDTH
from ..errors import TrackwrightError
from ..level import Level, Roads, Track, Vehicle
from ..traffic.simulation import CarPoses, Obstacle, Traffic, TrafficSettings, cars_that_fit, trails
from .contact import BOUNCE, SLACK, Confine, separate
from .vehicle import Body

TRAIL_STEP = 2.0
"""Metres."""

_TRAIL = TRAIL_STEP * np.arange(20)
_PLACES_TAKEN = 3  # The most places for town cars to start that one racer on the grid takes.
_MOST_PASSES = 8  # A racer that is pushed out of one car can be pushed into the next.


class TownCar(Body):
    """One as the race last looked at it. It is the traffic that moves it."""

    __slots__ = ("heading", "number", "trail")

    def __init__(self, number: int) -> None:
        super().__init__(Vehicle())
        self.number, self.heading = number, 0.0
        self.trail: list[tuple[complex, float]] = []
        """The places and headings that it means to pass, each a `TRAIL_STEP` on, once foreseen."""


class Town:
    """The traffic runs up to one of its steps ahead of the race, which sees it between the two."""

    def __init__(
        self, roads: Roads, settings: TrafficSettings | None, bodies: Sequence[Body]
    ) -> None:
        """Without settings, it has the usual number of cars and no end."""
        if settings is None:
            settings = TrafficSettings(
                cars=usual_cars(roads, len(bodies)), seconds=math.inf, record=False
            )
        self._bodies = bodies
        self.home = -1.0 if roads.side == "right" else 1.0
        """The side that cars drive on, where 1 is the left."""
        self.rooms: dict[Body, Obstacle] = {}
        """By racer: what keeps a car that it faces far enough off for it to steer round."""
        settings = replace(settings, overtaking=True)
        self.traffic = Traffic(roads, settings, obstacles=self._obstacles())
        self._before = self._after = self.traffic.poses()
        self._cars = [TownCar(number) for number in range(settings.cars)]
        self._show(0.0)

    def move_to(self, time: float) -> None:
        traffic = self.traffic
        while traffic.time < time - 1e-9:
            traffic.set_obstacles([*self._obstacles(), *self.rooms.values()])
            traffic.step()
            self._before, self._after = self._after, traffic.poses()
        self._show(time)

    def near(self, x: float, y: float, reach: float) -> list[TownCar]:
        """Those whose centres are within that reach in plan."""
        offsets = self._places - complex(x, y)
        return [self._car(i) for i in np.flatnonzero(np.abs(offsets) < reach).tolist()]

    def foresee(self, cars: Sequence[TownCar]) -> None:
        if cars := [each for each in cars if not each.trail]:
            points, headings = trails(self.traffic, [each.number for each in cars], _TRAIL)
            places = (points[..., 0] + 1j * points[..., 1]).tolist()
            for car, row, angles in zip(cars, places, headings.tolist(), strict=True):
                car.trail = list(zip(row, angles, strict=True))

    def repel(
        self, same_deck: Callable[[int, int], bool], confine: Confine | None
    ) -> set[tuple[int, int]]:
        """Push racers out of town cars, which keep to their lanes. Give each pair that touched."""
        touched = pushed = self._push_out(confine)
        for _ in range(_MOST_PASSES):
            if not (pushed and separate(self._bodies, same_deck, confine)):
                break
            touched |= (pushed := self._push_out(confine))
        return touched

    def _push_out(self, confine: Confine | None) -> set[tuple[int, int]]:
        bodies, vehicle = self._bodies, self._bodies[0].vehicle
        reach = (math.hypot(vehicle.length, vehicle.width) + math.hypot(CAR_LENGTH, CAR_WIDTH)) / 2
        places = np.array([complex(each.x, each.y) for each in bodies])
        close = (np.abs(places[:, None] - self._places) < reach).any(axis=1)
        touched: set[tuple[int, int]] = set()
        for i in np.flatnonzero(close).tolist():
            body = bodies[i]
            for attempt in range(_MOST_PASSES):
                start = body.x, body.y, body.dx, body.dy
                cars = self.near(body.x, body.y, reach)
                if not (hit := [each.number for each in cars if _bounce(body, each, attempt == 0)]):
                    break
                touched.update((i, each) for each in hit)
                if confine and attempt < _MOST_PASSES // 2:  # Rather into a wall than into a car.
                    confine(i, start)
        return touched

    def _obstacles(self) -> list[Obstacle]:
        vehicle = self._bodies[0].vehicle
        return [
            Obstacle(
                (each.x, each.y, each.z),
                math.atan2(each.dy, each.dx),
                vehicle.length,
                vehicle.width,
                each.speed,
            )
            for each in self._bodies
        ]

    def _show(self, time: float) -> None:
        share = 1.0 - (self.traffic.time - time) / self.traffic.step_seconds
        self.poses = now = between(self._before, self._after, share)
        self._places = now.positions[:, 0] + 1j * now.positions[:, 1]
        if now.away is not None:
            self._places[now.away] = math.inf
        self._seen: set[int] = set()

    def _car(self, number: int) -> TownCar:
        car = self._cars[number]
        if number not in self._seen:
            self._seen.add(number)
            car.x, car.y, car.z = self.poses.positions[number].tolist()
            car.heading, car.speed = (
                self.poses.headings.item(number),
                self.poses.speeds.item(number),
            )
            car.dx, car.dy, car.trail = math.cos(car.heading), math.sin(car.heading), []
        return car


def between(before: CarPoses, after: CarPoses, share: float) -> CarPoses:
    """A car that leaves or comes back meanwhile is away."""
    if share > 1.0 - 1e-6:
        return after
    turns = (after.headings - before.headings + math.pi) % math.tau - math.pi
    return CarPoses(
        before.positions + share * (after.positions - before.positions),
        before.headings + share * turns,
        before.pitches + share * (after.pitches - before.pitches),
        after.speeds,
        None if before.away is None or after.away is None else before.away | after.away,
    )


def roads_for(track: Track, roads: Roads | None, settings: TrafficSettings | None) -> Roads | None:
    """What a race on that track has traffic on, if anything."""
    if roads is not None:
        inputs.require(roads, Roads, "The roads")
    if settings is not None:
        inputs.require(settings, TrafficSettings, "The traffic")
        if roads is None:
            raise TrackwrightError("A race's traffic needs roads to drive on; give `roads` too.")
    if roads is None or not roads.links or track.traffic == "ignore":
        return None
    return open_roads(Level((track,), roads))


def usual_cars(roads: Roads, racers: int) -> int:
    """The default number, or as many as are sure to fit beside the grid."""
    return max(min(TrafficSettings().cars, cars_that_fit(roads) - _PLACES_TAKEN * racers), 1)


def _bounce(body: Body, car: TownCar, fresh: bool) -> bool:
    """Move the body out of the car, if it is in it. If `fresh`, it drove in during this tick."""
    if abs(body.z - car.z) >= HEADROOM:
        return False
    length, width = body.vehicle.length / 2.0, body.vehicle.width / 2.0
    cos, sin = abs(body.dx * car.dx + body.dy * car.dy), abs(body.dx * car.dy - body.dy * car.dx)
    x, y, seconds = body.x - car.x, body.y - car.y, body.tick * fresh
    moved_x = (body.dx * body.speed - car.dx * car.speed) * seconds
    moved_y = (body.dy * body.speed - car.dy * car.speed) * seconds
    least, push = math.inf, (0.0, 0.0, 0.0)
    for nx, ny, extent in (
        (-body.dy, body.dx, width + (CAR_WIDTH * cos + CAR_LENGTH * sin) / 2.0),
        (body.dx, body.dy, length + (CAR_LENGTH * cos + CAR_WIDTH * sin) / 2.0),
        (-car.dy, car.dx, CAR_WIDTH / 2.0 + width * cos + length * sin),
        (car.dx, car.dy, CAR_LENGTH / 2.0 + length * cos + width * sin),
    ):
        now = x * nx + y * ny
        if abs(now) >= extent - SLACK:
            return False
        before = now - (moved_x * nx + moved_y * ny)  # They met where they were clearest.
        if extent - abs(before) < least:
            least = extent - abs(before)
            push = (nx, ny, extent - now) if before >= 0.0 else (-nx, -ny, extent + now)
    nx, ny, depth = push
    body.x, body.y = body.x + nx * depth, body.y + ny * depth
    along = body.dx * nx + body.dy * ny
    closing = car.speed * (car.dx * nx + car.dy * ny) - body.speed * along
    if closing > 0.0:
        body.speed += closing * (1.0 + BOUNCE) * along
    return True
