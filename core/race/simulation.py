"""A race, step by step."""

import math
from array import array
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .. import inputs
from ..arrays import Floats
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..level import Surface, Track, Vec3
from ..limits import MOST_RACED_METRES, RACE_POSES, limit_length
from ..line.speed import speed_profile
from ..precision import stored
from ..progress.standings import standings
from ..recording import Event, RaceEventKind, Recording
from ..roadside.walls import wall_lines
from ..track.geometry import compile_track
from ..track.poses import grid_slots
from ..track.stance import Stances
from .boosts import Boosts, has_boosts
from .branches import branch_results, branches_taken, ideal_gains
from .contact import separate
from .decks import Decks
from .forks import Forks, Levers
from .ground import Ground
from .marshal import Marshal
from .racer import Racer
from .results import Results, car_results
from .settings import RaceSettings
from .tactics import plans
from .vehicle import STEP, Controls, Place, with_a_car_that_fits
from .walls import Walls
from .ways import Roadmap

__all__ = ["CarState", "Controls", "Race", "RaceSettings"]

_STEPS_PER_PLAN = 4  # Or ticks, for a model.
_STEPS_PER_LOOK = 1000  # At the limits.
_PATIENCE = 120.0  # Seconds in which some car must get a length further than it has ever been.
_DETOUR_PACE = 0.1  # The share of top speed at which the time for every detour is added to that.
_SAME_CONTACT = 1.0  # Seconds. Two cars that touch again so soon are still in one contact.
_LEVEL = 1e-9  # m. A smaller difference in height is rounding.
_COLUMNS = 9


@dataclass(frozen=True, slots=True, kw_only=True)
class CarState:
    """A car just now."""

    position: Vec3
    heading: float
    """Degrees, anticlockwise from +X."""
    pitch: float
    """Degrees, positive with the nose up."""
    speed: float
    place: int
    lap: int
    """The lap that it is on, from 1, and the last one once it has finished."""
    lap_time: float
    """Seconds into that lap."""
    lap_times: tuple[float, ...]
    progress: float
    finished: bool
    off_track: bool
    wrong_way: bool
    roll: float = 0.0
    """Degrees about the car's length, positive with its right side up."""
    surface: Surface | None = "asphalt"
    """What is under it: the road's, or the ground's beside that. None over a gap."""
    speed_limit: float | None = None
    boost: float = 0.0
    """The share of a boost that is left."""
    airborne: bool = False


class Race:
    """The same track and settings give the same race, in Blender and outside it."""

    step_seconds = STEP

    def __init__(
        self, track: Track, settings: RaceSettings | None = None, *, levers: Levers | None = None
    ) -> None:
        """`levers` has, by a fork's node id, a function from seconds to whether it is open."""
        self.settings = settings = RaceSettings() if settings is None else settings
        inputs.require(settings, RaceSettings, "The settings")
        given = compile_track(track)
        refuse_errors(given.diagnostics, "race")
        self.geometry = geometry = compile_track(stored(with_a_car_that_fits(given.track)))
        metres = geometry.sectors.lengths[geometry.sectors.routed].sum()
        limit_length(metres, MOST_RACED_METRES, "The track has {} of road to race on", "shorten it")
        slots = grid_slots(geometry, settings.cars)
        if len(slots) < settings.cars:
            raise TrackwrightError(
                f"The grid of {track.name} holds {len(slots)} "
                f"{'car' if len(slots) == 1 else 'cars'}, not {settings.cars}; "
                "race fewer, or make the track longer or wider."
            )
        self.laps = settings.laps if geometry.closed else 1
        self._forks = Forks(geometry.track, settings.seed, {} if levers is None else levers)
        roadmap = Roadmap(geometry, settings.cars)
        self._ground = ground = Ground(geometry)
        self._racers = [Racer(roadmap, ground, settings, *each) for each in enumerate(slots)]
        self._bodies = [each.body for each in self._racers]
        self._trackers = [each.tracker for each in self._racers]
        self._decks = Decks(geometry)
        self._marshal = Marshal(roadmap, self._racers)
        self._hilly = bool(np.ptp([geometry.left[:, 2], geometry.right[:, 2]]) > _LEVEL)
        self._hilly |= ground.has_drops
        walls = wall_lines(geometry)
        self._walls = Walls(geometry, walls, roadmap.grid) if walls else None
        self._boosts = Boosts(geometry, self._bodies[0].tick) if has_boosts(geometry) else None
        self._has_gaps = any(ground.gaps)
        self._angles: list[list[float]] | None = None
        self._scale = roadmap.scale

        sectors = geometry.sectors
        lost = np.maximum(sectors.entry_stations - sectors.exit_stations, 0.0)
        detours = float((sectors.lengths + lost)[sectors.routes > 0].sum())
        self._patience = _PATIENCE + round(detours / (_DETOUR_PACE * roadmap.vehicle.top_speed))
        self._furthest = [each.progress for each in self._trackers]
        self._last_gain = 0.0
        self._running = settings.cars

        self._steps = self._ticks = 0
        self._events: list[Event] = []
        self._contacts: dict[tuple[int, int], float] = {}
        self._called_back: set[int] = set()
        self._jumps: list[tuple[int, int]] = []
        self._flights: list[tuple[int, int, float]] = []
        """The step, the car and the slope of its nose, whenever one is in the air."""
        self._rows = array("d")
        self._record()

    @property
    def time(self) -> float:
        return self._ticks / self._scale.ticks * STEP

    @property
    def done(self) -> bool:
        """True once every car has finished, or the rest have long stopped getting anywhere."""
        return not self._running or self.time - self._last_gain > self._patience

    @property
    def fraction(self) -> float:
        """From 0 to 1, and never falling: how far the last car has got."""
        if self.done:
            return 1.0
        return min(max(min(self._furthest) / (self.laps * self.geometry.length), 0.0), 1.0)

    def set_lever(self, node_id: int, open: bool) -> None:
        """Move a lever, in place of any function given for it."""
        is_open = inputs.flag(open, "A lever's position")
        self._forks.connect(node_id, lambda _: is_open)

    def reset(self, car: int) -> None:
        """Put a car back at its last legal place, in the next step."""
        self._called_back.add(self._racer(car).car)

    def step(self, controls: Controls | None = None) -> tuple[Event, ...]:
        """Move on by `step_seconds`, and return what happened. `controls` are the human's."""
        if controls is not None:
            inputs.require(controls, Controls, "The controls")
            if not self.settings.human:
                raise TrackwrightError("The race has no human to take the controls; set `human`.")
        first = len(self._events)
        for _ in range(self._scale.ticks):
            self._tick(controls)
        self._steps, self._angles = self._steps + 1, None
        for car in sorted(self._called_back):
            self._put_back(self._racers[car])
        self._called_back.clear()
        events = tuple(self._events[first:])
        self._record()
        return events

    def _tick(self, controls: Controls | None) -> None:
        if self._ticks % _STEPS_PER_PLAN == 0:
            self._plan()
        self._ticks += 1
        time, racers, bodies = self.time, self._racers, self._bodies
        swept = self._walls or self._boosts or self._has_gaps
        starts = [(each.x, each.y, each.dx, each.dy) for each in bodies] if swept else None
        for racer in racers:
            driver = racer.driver
            throttle, brake, steering = driver.controls() if driver else _in_range(controls)
            racer.body.drive(throttle, brake, steering)
        confine = self._confine if self._walls else None
        if starts and confine:
            for car, start in enumerate(starts):
                confine(car, start)
        if touched := separate(bodies, self._same_deck, confine):
            for pair in sorted(touched):
                self._touch(pair, Event(time, "contact", *pair))
        if starts:
            self._pass_over(starts)
        hilly = self._hilly
        for racer in racers:
            body = racer.body
            racer.navigator.follow()
            events = racer.tracker.update(time, body.x, body.y, body.z)
            racer.feel_ground()
            if hilly:
                racer.follow_height(events)
                if racer.flight.fallen:
                    self._called_back.add(racer.car)
            if events:
                self._judge(racer, events)

    def _confine(self, car: int, start: Place) -> None:
        if self._walls and (sector := self._walls.confine(self._bodies[car], start)) is not None:
            self._touch((car, car), Event(self.time, "barrier", car, self._node_of(sector)))

    def _touch(self, pair: tuple[int, int], event: Event) -> None:
        """Two cars are in contact. A car that is paired with itself has met a wall."""
        since = event.time - self._contacts.get(pair, -math.inf)
        if since > _SAME_CONTACT * self._scale.seconds:
            self._events.append(event)
        self._contacts[pair] = event.time

    def _pass_over(self, starts: list[Place]) -> None:
        """Boosts and gaps, which a fast car could skip between one tick's place and the next."""
        boosts, ground = self._boosts, self._ground
        for racer, (x, y, _, _) in zip(self._racers, starts, strict=True):
            tracker = racer.tracker
            if self._has_gaps and ground.near_gap[row := tracker.sector] and not tracker.off_track:
                racer.flight.cross_gaps(ground.quads[row], x, y)
            if boosts and (marker := boosts.collect(racer.body, x, y)) is not None:
                self._note(racer, "boost", marker)

    def _note(self, racer: Racer, kind: RaceEventKind, detail: int | None = None) -> None:
        if racer.tracker.finish_time is None:
            self._events.append(Event(self.time, kind, racer.car, detail))

    def _node_of(self, sector: int) -> int:
        """The id of the node whose settings hold in that sector."""
        geometry, links, sectors = self.geometry, self.geometry.links, self.geometry.sectors
        link = geometry.link_rows[int(sectors.from_nodes[sector]), int(sectors.to_nodes[sector])]
        return geometry.track.nodes[
            (links.source if links.leads_on[link] else links.target)[link]
        ].id

    def check_limits(self) -> None:
        """Raise if the race is too long to run to its end. Stepping it has no limit."""
        laps = "1 lap" if self.laps == 1 else f"{float(self.laps):,.15g} laps"
        lap_time = speed_profile(self.geometry).lap_time
        # A race in which nobody gets anywhere lasts for as long as the patience does.
        seconds = max(float(self.laps) * lap_time, self._patience)
        run = f"A race of {laps}, which takes about {round(seconds, 0):,.15g} s,"
        self._require(run, seconds, record=self.settings.record)

    def run(self) -> Results:
        """Step to the end."""
        self.check_limits()
        while not self.done:
            self.step()
            if self._steps % _STEPS_PER_LOOK == 0:  # Drivers can be far slower than the ideal lap.
                self._require(f"A race that is not over after {self.time:,.0f} s", self.time)
        return self.results()

    def state(self, car: int) -> CarState:
        racer = self._racer(car)
        body, tracker = racer.body, racer.tracker
        finished = tracker.finish_time is not None
        if self._angles is None:  # For all cars at once, which takes no longer than for one.
            rows = np.array(self._row()).reshape(-1, _COLUMNS)
            self._angles = np.degrees(self._stance(rows)).T.tolist()
        pitch, roll = self._angles[racer.car]
        return CarState(
            position=(body.x, body.y, body.z),
            heading=math.degrees(math.atan2(body.dy, body.dx)),
            pitch=math.degrees(math.atan(racer.flight.nose)) if body.airborne else pitch,
            roll=roll,
            speed=body.speed,
            place=racer.place,
            lap=min(tracker.laps + 1, self.laps),
            lap_time=tracker.lap_times[-1]
            if finished
            else self.time - math.fsum(tracker.lap_times),
            lap_times=tuple(tracker.lap_times),
            progress=self.laps * self.geometry.length if finished else tracker.progress,
            finished=finished,
            off_track=tracker.off_track,
            wrong_way=tracker.wrong_way,
            surface=body.footing.surface,
            speed_limit=body.footing.limit if body.footing.limit < math.inf else None,
            boost=body.boost,
            airborne=body.airborne,
        )

    def results(self) -> Results:
        """As they stand now."""
        return Results(
            cars=car_results(self._racers),
            branches=branch_results(self.geometry, self._racers, self._ideal_gains),
        )

    def recording(self) -> Recording:
        """Everything so far. Headings run on through a full turn, and never wrap."""
        if not self.settings.record:
            raise TrackwrightError("This race keeps no recording; run it with record=True.")
        RACE_POSES.require_recording(self._steps, len(self._racers))
        rows = np.array(self._rows).reshape(-1, len(self._racers), _COLUMNS)
        dx, dy, speeds, _, progress, places = np.moveaxis(rows[..., 3:], -1, 0)
        pitches, rolls = self._stance(rows.reshape(-1, _COLUMNS)).reshape(2, *speeds.shape)
        jumps = np.zeros(speeds.shape, dtype=np.bool_)
        for row, car in self._jumps:
            jumps[row, car] = True
        airborne = np.zeros_like(jumps)
        for row, car, nose in self._flights:
            airborne[row, car], pitches[row, car] = True, math.atan(nose)
        events = self._events + [
            Event(time, "branch", racer.car, fork)
            for racer in self._racers
            for time, fork in branches_taken(racer)
        ]
        laps = np.ones(speeds.shape)
        for event in events:
            since = math.ceil(event.time / STEP - 1e-9)
            if event.kind == "lap" and event.detail is not None:
                laps[since:, event.car] = min(event.detail + 1, self.laps)
            elif event.kind == "finish":
                progress[since:, event.car] = self.laps * self.geometry.length
        return Recording(
            step=STEP,
            positions=rows[..., :3],
            headings=np.unwrap(np.arctan2(dy, dx), axis=0),
            pitches=pitches,
            rolls=rolls,
            speeds=speeds,
            jumps=jumps,
            airborne=airborne,
            channels={"place": places, "lap": laps, "progress": progress},
            events=tuple(sorted(events, key=lambda each: each.time)),
        )

    @cached_property
    def _ideal_gains(self) -> list[float]:
        return ideal_gains(self.geometry)

    @cached_property
    def _stances(self) -> Stances:
        return Stances(self.geometry)

    def _stance(self, rows: Floats) -> Floats:
        """(2, rows): the pitch and the roll of recorded cars."""
        if not self._hilly:
            return np.zeros((2, len(rows)))
        return self._stances.angles(rows[:, :2], rows[:, 3:5], rows[:, 6].astype(np.int64))

    def _require(self, run: str, seconds: float, *, record: bool = False) -> None:
        advice = "race fewer laps, fewer cars or a faster vehicle"
        cars = len(self._racers)
        RACE_POSES.require(run, advice, seconds=seconds, step=STEP, cars=cars, record=record)

    def _racer(self, car: int) -> Racer:
        car = inputs.whole(car, "The car's number")
        if not 0 <= car < len(self._racers):
            raise TrackwrightError(f"The race has cars 0 to {len(self._racers) - 1}, not {car}.")
        return self._racers[car]

    def _plan(self) -> None:
        time, length = self.time, self.geometry.track.vehicle.length
        for racer in self._racers:
            navigator, tracker = racer.navigator, racer.tracker
            navigator.note_passages(time)
            if racer.driver:
                racer.driver.drift(time)
            elif not tracker.off_track:
                navigator.keep_to(tracker.sector)
            navigator.look_ahead(partial(self._takes_branch, racer))
            if tracker.finish_time is not None:
                self._furthest[racer.car] = math.inf
            elif tracker.progress > self._furthest[racer.car] + length:
                self._furthest[racer.car], self._last_gain = tracker.progress, time
        for driver, plan in plans(self._racers):
            driver.adopt(plan)
        self._called_back.update(racer.car for racer in self._marshal.stuck(time))

    def _takes_branch(self, racer: Racer, node: int) -> bool:
        if not racer.driver or racer.tracker.finish_time is not None:
            return False
        player = self._racers[self.settings.player]
        deficit = None if racer is player else player.tracker.progress - racer.tracker.progress
        fork = self.geometry.track.nodes[node].id
        arrival = self.time + racer.navigator.seconds_to_choice()
        return self._forks.choose(racer.car, fork, arrival, deficit)

    def _same_deck(self, a: int, b: int) -> bool:
        return self._decks.shared(self._racers[a], self._racers[b])

    def _judge(self, racer: Racer, events: tuple[Event, ...]) -> None:
        finish = racer.tracker.finish_time
        for event in events:
            if finish is None or event.time <= finish:
                self._events.append(event)
            if event.kind == "cut":
                self._called_back.add(racer.car)
            elif event.kind == "finish":
                self._running -= 1
                racer.navigator.note_passages(self.time)
                if racer.driver:  # It drives on as fast as anyone can, so it holds nobody up.
                    racer.driver.competence = 1.0

    def _put_back(self, racer: Racer) -> None:
        if racer.flight.fallen:
            self._note(racer, "fall", self._node_of(racer.flight.gap))
        for node in racer.put(self._marshal.safe_place(racer)):
            self._forks.withdraw(racer.car, self.geometry.track.nodes[node].id)
        self._jumps.append((self._steps, racer.car))
        if racer.tracker.finish_time is None:
            racer.resets += 1
        self._note(racer, "reset")

    def _record(self) -> None:
        for place, tracker in enumerate(standings(self._trackers), 1):
            self._racers[tracker.car].place = place
        if not (self.settings.record and RACE_POSES.keeps(self._steps, len(self._racers))):
            del self._rows[:], self._events[:], self._jumps[:], self._flights[:]
            return
        self._rows.fromlist(self._row())
        if self._hilly:
            for racer in self._racers:
                if racer.body.airborne:
                    self._flights.append((self._steps, racer.car, racer.flight.nose))

    def _row(self) -> list[float]:
        row: list[float] = []
        for racer in self._racers:
            body, sector = racer.body, racer.sector if self._hilly else 0
            row += (body.x, body.y, body.z, body.dx, body.dy, body.speed, sector)
            row += (racer.tracker.progress, racer.place)
        return row


def _in_range(controls: Controls | None) -> tuple[float, float, float]:
    if controls is None:
        return 0.0, 0.0, 0.0
    return (
        min(max(controls.throttle, -1.0), 1.0),
        min(max(controls.brake, 0.0), 1.0),
        min(max(controls.steering, -1.0), 1.0),
    )
