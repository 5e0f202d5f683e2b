"""Traffic: cars that drive the roads for ever, on a fixed step and a seed."""

import math
from collections.abc import Iterable, Sequence
from random import Random

import numpy as np

from .. import inputs
from ..arrays import Floats, Ints
from ..city.driving import side_sign
from ..city.network import RoadNetwork, compile_roads
from ..city.signals import signals_at
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..level import Roads
from ..limits import MOST_LANE_METRES, TRAFFIC_POSES, limit_length
from ..malformed import well_formed
from ..precision import stored
from ..recording import Event, Recording
from .drivers import Drivers
from .fleet import Fleet
from .gridlock import GridlockBreaker
from .jams import JamWatch
from .lights import Lights
from .obstacles import Obstacle
from .obstructions import Layout, Obstructions
from .permits import Permits
from .portals import Portals
from .posing import CarPoses, LivePoses, Log
from .report import JunctionReport, TrafficReport
from .settings import TrafficSettings
from .spawning import StartPlaces
from .streets import Streets, driven_lanes

__all__ = ["CarPoses", "Obstacle", "Traffic", "TrafficReport", "TrafficSettings", "cars_that_fit"]


def cars_that_fit(roads: Roads, settings: TrafficSettings | None = None) -> int:
    """The most cars that `Traffic` accepts. It is 0 for roads that it refuses."""
    settings = _or_default(settings)
    network = _as_stored(roads)
    try:
        _require_drivable(network)
    except TrackwrightError:
        return 0
    streets = Streets(network, settings.lateral_limit)
    return StartPlaces(network.roads, streets, settings.density_cap).capacity


def _or_default(settings: TrafficSettings | None) -> TrafficSettings:
    if settings is None:
        return TrafficSettings()
    inputs.require(settings, TrafficSettings, "The settings")
    return settings


def _as_stored(roads: Roads) -> RoadNetwork:
    mended, malformed = well_formed(roads, Roads)
    return compile_roads(roads if malformed else stored(mended))


def _require_drivable(network: RoadNetwork) -> None:
    refuse_errors(network.diagnostics, "run traffic")
    if not network.lanes:
        raise TrackwrightError("The level has no roads.")
    metres, advice = sum(x.length for x in network.lanes), "shorten them, or give them fewer lanes"
    limit_length(metres, MOST_LANE_METRES, "The roads have {} of lanes for traffic", advice)
    if not driven_lanes(network):
        raise TrackwrightError(
            "No cars fit, because every road leads to a one-way dead end; add a way back, "
            "or make the roads' ends portals."
        )


class Traffic:
    """Call `step` from a game's loop, or `run` to the end."""

    def __init__(
        self,
        roads: Roads,
        settings: TrafficSettings | None = None,
        *,
        obstacles: Iterable[Obstacle] = (),
    ) -> None:
        """`obstacles` are as for `set_obstacles`, and no car starts near one."""
        self.settings = settings = _or_default(settings)
        self.network = network = _as_stored(roads)
        _require_drivable(network)
        random = Random(int(settings.seed))
        self._streets = Streets(network, settings.lateral_limit)
        if settings.overtaking:
            self._streets.allow_overtaking(network)
        layout = Layout(self._streets)
        layout.place(inputs.require_each(obstacles, Obstacle, "the obstacles"), 0.0)
        layout.mark()
        start_places = StartPlaces(network.roads, self._streets, settings.density_cap)
        self._cars = start_places.fill(settings.cars, random)
        self._fleet = Fleet(len(self._cars), inputs.plain_number(settings.step))
        self._permits = Permits(self._fleet)
        Lights(self._fleet, self._permits).start(self._streets, network.light_groups)
        self._drivers = Drivers(self._fleet, self._permits, random, side_sign(roads))
        self._gridlock_breaker = GridlockBreaker(self._permits, self._drivers)
        JamWatch(self._cars, self._fleet, self._permits).check()
        self._obstructions = Obstructions(layout, self._fleet, self._permits, self._drivers)
        self._steps = max(settings.seconds / settings.step - 1e-6, 1.0)
        self._portals = Portals(self._streets, self._fleet, self._permits, self._drivers, random)
        self._away = self._portals.away if network.portals else None
        self._log = Log(self._fleet)
        self._live_poses: LivePoses | None = None
        for car in sorted(self._cars, key=lambda car: car.place.origin):
            queue = car.place.queue
            queue.insert(len(queue.places), car.place, self._fleet)
        for car in self._cars:
            self._drivers.start(car)
        self._finish_step()

    @property
    def step_seconds(self) -> float:
        return self._fleet.step

    @property
    def time(self) -> float:
        return self._permits.time

    @property
    def done(self) -> bool:
        return self._permits.row >= self._steps

    @property
    def fraction(self) -> float:
        """How much of the run is over, from 0 to 1."""
        return 1.0 if self.done else self.time / self.settings.seconds

    def step(self) -> None:
        """Advance by `step_seconds`. It may go on past `done`."""
        permits, fleet, cars, wake = self._permits, self._fleet, self._cars, self._drivers.wake
        if self._obstructions.active:
            self._obstructions.impose()
        permits.row += 1
        permits.time = permits.row * fleet.step
        for i in fleet.advance():
            wake(cars[i])
        self._finish_step()

    def _finish_step(self) -> None:
        drivers, portals = self._drivers, self._portals
        while drivers.leavers:
            portals.take(drivers.leavers.pop())
        if self._obstructions.active:
            self._obstructions.decide()
        self._permits.settle()
        if self.settings.record:
            if TRAFFIC_POSES.keeps(self._permits.row, len(self._cars)):
                self._log.add(drivers.new_swerves, portals.new_absences)
            else:
                self._log = Log(self._fleet)
        drivers.new_swerves.clear()
        portals.new_absences.clear()

    def check_limits(self) -> None:
        """Raise if the traffic is too long to run to its end. Stepping it has no limit."""
        settings = self.settings
        if settings.seconds == math.inf:
            raise TrackwrightError("Endless traffic cannot be run to its end; step it instead.")
        TRAFFIC_POSES.require(
            f"Traffic of {float(settings.seconds):,.15g} s",
            "simulate fewer seconds or fewer cars",
            seconds=settings.seconds,
            step=float(settings.step),
            cars=len(self._cars),
            record=settings.record,
        )

    def run(self) -> TrafficReport:
        """Step until `done`."""
        self.check_limits()
        while not self.done:
            self.step()
        return self.report()

    def set_obstacles(self, obstacles: Iterable[Obstacle]) -> None:
        """Replace the things that cars keep clear of. They stay until the next call."""
        self._obstructions.replace(inputs.require_each(obstacles, Obstacle, "the obstacles"))

    def poses(self) -> CarPoses:
        if self._live_poses is None:
            self._live_poses = LivePoses(self._streets.paths, len(self._cars))
        return self._live_poses(self._fleet, self._drivers.swerves.values(), self._away)

    def signals(self) -> Ints:
        """What each of `network.light_groups` shows now: 0 red, 1 yellow or 2 green."""
        return signals_at(self.network.light_groups, np.array([self.time])).ravel()

    def route(self, car: int) -> tuple[int, ...]:
        """The ids of the waypoints that the car means to pass next, in order; none while away."""
        car = inputs.whole(car, "The car's number")
        if not 0 <= car < len(self._cars):
            raise TrackwrightError(
                f"There is no car {car}; they run from 0 to {len(self._cars) - 1}."
            )
        state = self._cars[car]
        if state.away:
            return ()
        queue = state.place.queue
        passed = queue.lane.links.index(queue.zones[state.zone].link)
        ids = list(queue.lane.waypoints[passed + 1 :])
        for road in state.route[1:] if state.clearing else state.route:
            move = next(each.moves[road] for each in queue.carriageway.queues if road in each.moves)
            queue = move.exit
            ids += [*move.turn.waypoints[1:], *queue.lane.waypoints[1:]]
        return tuple(ids)

    def recording(self) -> Recording:
        """Every step so far, with a `gridlock` event for each gridlock."""
        if not self.settings.record:
            raise TrackwrightError("This traffic keeps no recording; run it with record=True.")
        # A light's colour at a step takes about as much room as a car's pose.
        columns = max(len(self._cars), len(self.network.light_groups))
        TRAFFIC_POSES.require_recording(self._permits.row, columns)
        poses = self._log.poses(self._streets.paths)
        speeds, away = poses.speeds, None if self._away is None else poses.away
        jumps = np.zeros(speeds.shape, dtype=np.bool_)
        if away is not None:
            jumps[1:] = away[:-1] & ~away[1:]
        return Recording(
            step=self.step_seconds,
            positions=poses.positions,
            headings=poses.headings,
            pitches=poses.pitches,
            speeds=speeds,
            jumps=jumps,
            away=away,
            signals=signals_at(
                self.network.light_groups, np.arange(len(speeds)) * self.step_seconds
            ),
            events=tuple(
                Event(each.time, "gridlock", each.cars[0], each.waypoints[0])
                for each in self._gridlock_breaker.gridlocks
            ),
        )

    def report(self) -> TrafficReport:
        junctions = [each for each in self._streets.junctions.values() if not each.portal]
        longest = {junction: junction.longest_wait for junction in junctions}
        for car in self._cars:
            junction = car.place.queue.source if car.clearing else car.place.queue.junction
            if not junction.portal:
                longest[junction] = max(longest[junction], self._permits.wait_of(car))
        seconds = self.time or math.inf
        driven = seconds * len(self._cars) - self._portals.seconds_away
        return TrafficReport(
            cars=len(self._cars),
            seconds=round(self.time, 6),
            throughput=60.0 * sum(junction.passed for junction in junctions) / seconds,
            mean_speed=float(self._fleet.odometers.sum()) / (driven or math.inf),
            junctions=tuple(
                JunctionReport(
                    waypoint=junction.waypoint,
                    control=junction.control,
                    passed=junction.passed,
                    mean_wait=junction.total_wait / max(junction.passed, 1),
                    longest_wait=longest[junction],
                )
                for junction in junctions
            ),
            gridlocks=tuple(self._gridlock_breaker.gridlocks),
        )


def trails(traffic: Traffic, cars: Sequence[int], metres: Floats) -> tuple[Floats, Floats]:
    """Each car's positions and headings so many metres on, for racers to keep out of its way.

    It is no method, because the methods of `Traffic` are public.
    """
    marks = np.array([traffic._cars[i].marks_ahead(metres, traffic._fleet) for i in cars])
    return traffic._streets.paths.poses(marks)[:2]
