"""A race, step by step.

It imports nothing of the town, so that a playtest's workers need not load that.
"""

import math
from contextlib import suppress
from typing import TYPE_CHECKING

from .. import inputs
from ..errors import TrackwrightError
from ..level import Side
from ..limits import RACE_POSES
from ..line.speed import speed_profile
from ..progress.standings import standings
from ..progress.tracker import Tracker
from ..recording import Event, RaceEventKind, Recording
from .branches import branch_results, branches_taken
from .contact import separate
from .forks import Forks, Levers
from .marshal import Marshal
from .racer import Racer
from .recorder import Recorder
from .results import Results, car_results
from .settings import RaceSettings
from .tactics import plans
from .vehicle import STEP, Controls, Place
from .venue import Venue

if TYPE_CHECKING:
    from .lookout import Lookout
    from .town import Town

_STEPS_PER_PLAN = 4  # Or ticks, for a model.
_STEPS_PER_LOOK = 1000  # At the limits.
_SAME_CONTACT = 1.0  # Seconds. Two cars that touch again so soon are still in one contact.


class Engine:
    """What a game's `Race` and a playtest's race have in common."""

    step_seconds = STEP

    def __init__(
        self, venue: Venue, settings: RaceSettings, levers: Levers, side: Side | None = None
    ) -> None:
        self._town: Town | None = None
        self._lookout: Lookout | None = None
        self.settings = settings
        self.geometry = geometry = venue.geometry
        slots, roadmap = venue.for_field(settings.cars, side)
        self.laps = settings.laps if geometry.closed else 1
        self._forks = Forks(geometry.track, settings.seed, levers)
        self._venue, self._scale = venue, venue.scale
        self._ground = ground = venue.ground
        self._racers = [Racer(roadmap, ground, settings, *each) for each in enumerate(slots)]
        self._bodies = [each.body for each in self._racers]
        self._trackers = [each.tracker for each in self._racers]
        self._marshal = Marshal(roadmap, self._racers)
        self._recorder = Recorder(geometry, self._racers, ground.hilly)
        self._walls, self._boosts, self._eventful = venue.walls, venue.boosts, venue.eventful
        self._has_events = bool(self._boosts) or any(ground.gaps)
        self._angles: list[list[float]] | None = None

        self._patience = venue.patience
        self._furthest = [each.progress for each in self._trackers]
        self._last_gain = 0.0
        self._running = settings.cars

        self._steps = self._ticks = 0
        self._time = 0.0
        self._events: list[Event] = []
        self._contacts: dict[tuple[int, int], float] = {}
        self._called_back: set[int] = set()
        self._order: list[Tracker] = []
        """Those that are still racing, by their places."""
        self._record()

    @property
    def time(self) -> float:
        return self._time

    @property
    def done(self) -> bool:
        """True once every car has finished, or the rest have long stopped getting anywhere."""
        return not self._running or self._time - self._last_gain > self._patience

    @property
    def fraction(self) -> float:
        """From 0 to 1, and never falling: how far the last car has got."""
        if self.done:
            return 1.0
        return min(max(min(self._furthest) / (self.laps * self.geometry.length), 0.0), 1.0)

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
        for racer in self._racers if self._ground.has_drops else ():
            if racer.flight.fallen:
                self._note(racer, "fall", self._ground.node_of(racer.flight.gap))
                self._called_back.add(racer.car)
        if self._called_back:
            for car in sorted(self._called_back):
                self._put_back(self._racers[car])
            self._called_back.clear()
        events = tuple(self._events[first:])
        self._record()
        return events

    def _tick(self, controls: Controls | None) -> None:
        if self._ticks % _STEPS_PER_PLAN == 0:
            self._plan()
        racers, bodies = self._racers, self._bodies
        self._ticks += 1
        self._time = time = self._ticks / self._scale.ticks * STEP
        starts = [(each.x, each.y, each.dx, each.dy) for each in bodies] if self._walls else None
        replans = self._ticks % _STEPS_PER_PLAN == 0  # No controls are held into the next plan.
        passing = self._near_events() if self._has_events else ()
        for racer in racers:
            if held := racer.held:
                racer.held = None
            elif driver := racer.driver:
                held = driver.controls()
                if driver.steady and not replans:
                    racer.held = held
            else:
                held = _in_range(controls)
            throttle, brake, steering = held
            racer.body.drive(throttle, brake, steering)
        confine = None
        if starts and (walls := self._walls):
            confine = self._confine
            for car in walls.touching(bodies, starts):
                confine(car, starts[car])
        if touched := separate(bodies, self._same_deck, confine):
            for pair in sorted(touched):
                self._touch(pair, Event(time, "contact", *pair))
        if town := self._town:
            town.move_to(time)
            for car, other in sorted(town.repel(self._same_deck, confine)):
                self._touch((car, len(racers) + other), Event(time, "contact", car))
        for racer, x, y in passing:
            self._pass_over(racer, x, y)
        for racer in racers:
            if events := racer.follow(time):
                self._judge(racer, events)

    def _confine(self, car: int, start: Place) -> None:
        if self._walls and (sector := self._walls.confine(self._bodies[car], start)) is not None:
            self._touch((car, car), Event(self.time, "barrier", car, self._ground.node_of(sector)))

    def _touch(self, pair: tuple[int, int], event: Event) -> None:
        """Two cars are in contact. A car that is paired with itself has met a wall."""
        since = event.time - self._contacts.get(pair, -math.inf)
        if since > _SAME_CONTACT * self._scale.seconds:
            self._events.append(event)
        self._contacts[pair] = event.time

    def _near_events(self) -> list[tuple[Racer, float, float]]:
        """The cars whose next move may pass a boost or the edge of a gap, and where each is."""
        eventful = self._eventful
        return [
            (each, each.body.x, each.body.y)
            for each in self._racers
            if not each.gliding or eventful[each.sector] or eventful[each.tracker.sector]
        ]

    def _pass_over(self, racer: Racer, x: float, y: float) -> None:
        """Boosts and gaps, which a fast car could skip on its move from that place."""
        boosts, ground = self._boosts, self._ground
        if ground.near_gap[racer.sector] and not racer.tracker.off_track:
            racer.flight.cross_gaps(ground.quads[racer.sector], x, y)
        if boosts and (marker := boosts.collect(racer.body, racer.pads, x, y)) is not None:
            self._note(racer, "boost", marker)

    def _note(self, racer: Racer, kind: RaceEventKind, detail: int | None = None) -> None:
        if racer.tracker.finish_time is None:
            self._events.append(Event(self.time, kind, racer.car, detail))

    def check_limits(self) -> None:
        """Raise if the race is too long to run to its end. Stepping it has no limit."""
        with suppress(TrackwrightError):  # Nearly every race would fit even at a crawl.
            crawled = float(self.laps) * self.geometry.length / self._venue.crawl
            self._require("", max(crawled, self._patience), record=self.settings.record)
            return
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
            self._check_time()
        return self.results()

    def results(self) -> Results:
        """As they stand now."""
        self._rank()
        branches = branch_results(self._venue.branch_times, self._racers)
        return Results(cars=car_results(self._racers), branches=branches)

    def recording(self) -> Recording:
        """Everything so far. Headings run on through a full turn, and never wrap."""
        if not self.settings.record:
            raise TrackwrightError("This race keeps no recording; run it with record=True.")
        RACE_POSES.require_recording(self._steps, len(self._racers))
        events = self._events + [
            Event(time, "branch", racer.car, fork)
            for racer in self._racers
            for time, fork in branches_taken(racer)
        ]
        return self._recorder.recording(events, self.laps)

    def _check_time(self) -> None:
        """After each step of a run to the end. Drivers can be far slower than the ideal lap."""
        if self._steps % _STEPS_PER_LOOK == 0:
            self._require(f"A race that is not over after {self.time:,.0f} s", self.time)

    def _require(self, run: str, seconds: float, *, record: bool = False) -> None:
        advice = "race fewer laps, fewer cars or a faster vehicle"
        cars = len(self._racers)
        RACE_POSES.require(run, advice, seconds=seconds, step=STEP, cars=cars, record=record)

    def _plan(self) -> None:
        time, length = self._time, self.geometry.track.vehicle.length
        for racer in self._racers:
            navigator, tracker = racer.navigator, racer.tracker
            navigator.note_passages(time)
            if racer.driver:
                racer.driver.drift(time)
            elif not tracker.off_track:
                navigator.keep_to(tracker.sector)
            navigator.look_ahead(self._takes_branch, racer.car)
            if tracker.finish_time is not None:
                self._furthest[racer.car] = math.inf
            elif tracker.progress > self._furthest[racer.car] + length:
                self._furthest[racer.car], self._last_gain = tracker.progress, time
        for driver, plan in plans(self._racers, self._lookout):
            driver.adopt(plan)
        for racer in self._marshal.stuck(time):
            self._called_back.add(racer.car)

    def _takes_branch(self, car: int, node: int) -> bool:
        racer = self._racers[car]
        if not racer.driver or racer.tracker.finish_time is not None:
            return False
        player = self._racers[self.settings.player]
        deficit = None if racer is player else player.tracker.progress - racer.tracker.progress
        fork = self.geometry.track.nodes[node].id
        arrival = self.time + racer.navigator.seconds_to_choice()
        return self._forks.choose(racer.car, fork, arrival, deficit)

    def _same_deck(self, a: int, b: int) -> bool:
        return self._venue.decks.shared(self._racers[a], self._racers[b])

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
        # First, since a car that is put beyond a gap may finish by that.
        racer.resets += racer.tracker.finish_time is None
        self._note(racer, "reset")
        for node in racer.put(self._marshal.safe_place(racer)):
            self._forks.withdraw(racer.car, self.geometry.track.nodes[node].id)
        self._recorder.note_reset(racer.car)

    def _rank(self) -> None:
        ranked = standings(self._trackers)
        for place, tracker in enumerate(ranked, 1):
            self._racers[tracker.car].place = place
        self._order = [each for each in ranked if each.finish_time is None]

    def _record(self) -> None:
        last, settled = math.inf, len(self._order) == self._running
        for tracker in self._order:
            if tracker.progress >= last:
                settled = False
                break
            last = tracker.progress
        if not settled:
            self._rank()
        if self.settings.record and RACE_POSES.keeps(self._steps, len(self._racers)):
            self._recorder.record()
        else:
            self._recorder.forget()
            self._events.clear()


def _in_range(controls: Controls | None) -> tuple[float, float, float]:
    if controls is None:
        return 0.0, 0.0, 0.0
    return (
        min(max(float(controls.throttle), -1.0), 1.0),
        min(max(float(controls.brake), 0.0), 1.0),
        min(max(float(controls.steering), -1.0), 1.0),
    )
