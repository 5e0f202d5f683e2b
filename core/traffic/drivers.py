"""What each driver decides on the way: its route, its lane, its speed and when to ask to go."""

import math
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import TypeVar

from ..city.driving import CLEAR, SPEED_SPREAD
from ..city.paths import NO_LINK
from . import filing
from .fleet import Fleet
from .lane_change import SHORTEST_CHANGE, change_lane
from .permits import Permits
from .queues import Car, Move, Queue, Swerve

T = TypeVar("T")

_ROADS_AHEAD = 3
_STOP_SECONDS = 1.0
_RETRY = 3.0  # Metres between looks for a gap in the next lane.
_CHANGE_NOTICE = 12.0  # Seconds ahead of a turn that a car starts to move over, for each lane.
_SLOWEST_TARGET = 0.5


class Drivers:
    """Decides for every car, each time that the fleet wakes it."""

    def __init__(self, fleet: Fleet, permits: Permits, random: Random, side: float) -> None:
        self._fleet, self._permits, self._random = fleet, permits, random
        self.side = side
        """1 for driving on the right, and -1 on the left."""
        self.swerves: dict[int, Swerve] = {}
        """Those under way, by car."""
        self.new_swerves: list[Swerve] = []
        self.leavers: list[Car] = []
        """The cars that have reached a portal in this step."""

    def start(self, car: Car) -> None:
        self._enter_lane(car)
        self._plan(car)
        self.wake(car)

    def wake(self, car: Car) -> None:
        """Do whatever the car has driven far enough for, and set when to wake it next."""
        fleet, i = self._fleet, car.index
        odometer = fleet.odometer[i]
        edge = math.inf
        while not car.away:
            place = car.place
            if car.turning:
                if odometer < (edge := self._follow_turn(car, odometer)):
                    break
                assert car.other is not None
                car.place, car.other, car.turning = car.other, place, False
                car.clearing, car.act_at = True, edge + CLEAR
                self._enter_lane(car)
            elif odometer >= (edge := place.origin + place.queue.zones[car.zone].end):
                if car.zone + 1 < len(place.queue.zones):
                    car.zone += 1
                    self._set_speed(car)
                elif car.permit and car.move and not car.clearing:
                    car.turning, car.link = True, NO_LINK
                    self._permits.cross(car, car.move)
                else:
                    self._act(car)  # One long step has taken it through a portal.
            elif odometer >= car.act_at:
                self._act(car)
            else:
                break
        fleet.wake[i] = math.inf if car.away else edge if edge < car.act_at else car.act_at

    def reroute(self, car: Car, move: Move) -> None:
        """Send the car that way at the next junction, and on at random from there."""
        car.move, car.route = move, [move.exit.carriageway]
        self._extend_route(car)

    def change_lane(self, car: Car, target: Queue, within: float | None = None) -> bool:
        """Start the change if it is safe. `within` is the length that an obstacle leaves for it."""
        swerve = change_lane(car, target, self._fleet, self.side, self._permits.row, within)
        if swerve:
            self._permits.review(target.junction)
            self.swerve(car, swerve)
        return swerve is not None

    def swerve(self, car: Car, swerve: Swerve) -> None:
        car.swerve = self.swerves[car.index] = swerve
        self.new_swerves.append(swerve)
        car.asked = math.inf
        car.act_at = car.place.origin + swerve.mark - car.place.queue.base + swerve.length
        self._enter_lane(car)

    def pick(self, options: Sequence[T]) -> T:
        # Only `random()` is promised to give the same numbers in every version of Python.
        return options[int(self._random.random() * len(options))]

    def _extend_route(self, car: Car) -> None:
        route = car.route
        while len(route) < _ROADS_AHEAD:
            if not (exits := (route[-1] if route else car.place.queue.carriageway).exits):
                break
            road = self.pick(exits)
            if road.jammed and (clear := [each for each in exits if not each.jammed]):
                road = self.pick(clear)
            route.append(road)

    def _enter_lane(self, car: Car) -> None:
        fleet, place = self._fleet, car.place
        queue, station = place.queue, fleet.odometer[car.index] - place.origin
        fleet.base[car.index] = queue.base - place.origin
        fleet.hold[car.index] = place.origin + queue.hold
        car.zone = queue.zone_at(station)
        self._set_speed(car)

    def _follow_turn(self, car: Car, odometer: float) -> float:
        """Take the speed of the turn's present zone. The result is when to look again."""
        fleet, move, i = self._fleet, car.move, car.index
        assert move is not None
        start = car.place.origin + move.entry.length
        for zone in move.zones:
            if odometer < start + zone.end:
                break
        fleet.base[i] = move.base - start
        end, top_speed = zone.end, zone.top_speed
        # Here and elsewhere a comparison stands for `min`, which costs as much as a whole line.
        fleet.cruise[i] = top_speed if top_speed < car.target_speed else car.target_speed
        fleet.slow[i] = start + zone.slow
        if conflicts := move.entry.junction.conflicts:
            filing.draw_on(car, fleet)
            return min(start + end, odometer + conflicts.stage / 2.0)
        return start + end

    def _set_speed(self, car: Car) -> None:
        place, move = car.place, car.move
        zone = place.queue.zones[car.zone]
        top_speed, slow = zone.top_speed, zone.slow
        if zone.link != car.link:
            limit, draw = zone.limit, 2.0 * self._random.random() - 1.0
            spread = SPEED_SPREAD[0] + abs(draw) * (SPEED_SPREAD[1] - SPEED_SPREAD[0])
            slower = draw < 0.0 and limit - spread >= _SLOWEST_TARGET
            car.link, car.target_speed = zone.link, limit - spread if slower else limit + spread
        if car.swerve:
            top_speed = min(top_speed, car.swerve.top_speed)
        elif car.permit and move and not car.clearing:
            slow = min(slow, place.queue.length + move.slow)
        self._fleet.cruise[car.index] = (
            top_speed if top_speed < car.target_speed else car.target_speed
        )
        self._fleet.slow[car.index] = place.origin + slow

    def _act(self, car: Car) -> None:
        if car.swerve:
            car.swerve.end_row, car.swerve = self._permits.row, None
            del self.swerves[car.index]
            if car.other:
                self._permits.vacate(car)
            self._set_speed(car)
            self._plan(car)
        elif car.move is None and car.route:
            self._move_over(car)
        elif car.move is None:
            car.away = True
            self.leavers.append(car)
        elif car.clearing:
            car.clearing = False
            self._permits.release(car, car.move)
            del car.route[0]
            self._plan(car)
        elif not car.place.queue.stops:
            car.act_at = math.inf
            self._permits.ask(car)
        else:
            car.act_at = math.inf
            self._ask_once_stopped(car)

    def _ask_once_stopped(self, car: Car) -> None:
        permits = self._permits
        if self._fleet.speed[car.index]:
            permits.at(permits.time + self._fleet.step, partial(self._ask_once_stopped, car))
        else:
            permits.at(permits.time + _STOP_SECONDS, partial(permits.ask, car))

    def _plan(self, car: Car) -> None:
        if car.route and car.route[0].jammed:
            car.route.clear()
        self._extend_route(car)
        self._plan_move(car)

    def _plan_move(self, car: Car) -> None:
        """Choose the move at the end of this lane, or else when to start leaving the lane."""
        place, queue = car.place, car.place.queue
        car.move = queue.moves.get(car.route[0]) if car.route else None
        if not car.route:
            car.act_at = place.origin + queue.line
        elif car.move:
            car.act_at = place.origin + car.move.ask
        else:
            notice = (1 + abs(self._lanes_to_cross(car))) * _CHANGE_NOTICE * queue.top_speed
            car.act_at = place.origin + queue.line - max(notice, SHORTEST_CHANGE)

    def _lanes_to_cross(self, car: Car) -> int:
        queue = car.place.queue
        proper = [each for each in queue.carriageway.queues if car.route[0] in each.moves]
        return min((each.lane.number - queue.lane.number for each in proper), key=abs)

    def _move_over(self, car: Car) -> None:
        fleet, queue = self._fleet, car.place.queue
        odometer = fleet.odometer[car.index]
        if odometer + SHORTEST_CHANGE >= fleet.hold[car.index] - 1e-6:
            self.reroute(car, self.pick(list(queue.moves.values())))
            self._plan_move(car)
            return
        target = queue.carriageway.queues[
            queue.lane.number + (1 if self._lanes_to_cross(car) > 0 else -1)
        ]
        if not self.change_lane(car, target):
            car.act_at = odometer + _RETRY
