"""A race that keeps where things happened, in place of every pose."""

from collections.abc import Generator
from dataclasses import dataclass, replace

from .branches import branches_taken
from .engine import Engine
from .incidents import Incident, IncidentKind, RaceLog
from .passes import Passes
from .racer import Racer
from .settings import RaceSettings
from .vehicle import STEP
from .venue import Venue

_TICKS_PER_LOOK = 8  # For passes.
_MOVES_PER_YIELD = 256  # Of one car by one tick.
_DECIMALS = 4
_SAME_OFF = 1.0  # Seconds. A car that leaves the road again so soon has not got back to it.


def logged_race(venue: Venue, settings: RaceSettings) -> Generator[float, None, RaceLog]:
    """The very race that `Race` runs. It yields its `fraction` every few milliseconds."""
    race = _LoggedRace(venue, settings)
    race.check_limits()
    steps = max(_MOVES_PER_YIELD // (settings.cars * venue.scale.ticks), 1)
    while not race.done:
        yield race.fraction
        race.run_for(steps)
    return RaceLog(race.results(), race.incidents(), race.forks())


@dataclass(slots=True)
class _Outing:
    """A car's spell away from the road, which may yet prove to be a flight over a jump."""

    start: Incident
    last: float
    """The time at which it was last away."""
    counted: bool = False


class _LoggedRace(Engine):
    def __init__(self, venue: Venue, settings: RaceSettings) -> None:
        self._found: list[Incident] = []
        self._outings: dict[Racer, _Outing] = {}
        super().__init__(venue, replace(settings, record=False), {})
        self._look = max(_TICKS_PER_LOOK // venue.scale.ticks, 1)
        self._passes = Passes(self.geometry, self._racers, self._look * STEP)

    def run_for(self, steps: int) -> None:
        for _ in range(steps):
            self.step()
            self._check_time()
            if self._steps % self._look == 0:
                self._passes.look(self._time)
            if self.done:
                break

    def incidents(self) -> tuple[Incident, ...]:
        found = map(_rounded, self._found + self._passes.found)
        return tuple(sorted(found, key=lambda x: (x.time, x.car, x.kind, x.other or 0)))

    def forks(self) -> tuple[tuple[float, int, int], ...]:
        taken = ((time, x.car, fork) for x in self._racers for time, fork in branches_taken(x))
        return tuple(sorted((round(time, _DECIMALS), car, fork) for time, car, fork in taken))

    def _record(self) -> None:
        if self._events:
            self._note_events()
        for racer in self._racers:
            if not racer.body.footing.on_road:
                self._note_away(racer)
        if self._outings:
            self._note_returns()

    def _note_events(self) -> None:
        for event in self._events:
            racer = self._racers[event.car]
            if event.kind == "finish":
                self._passes.leave(racer, self._time)
            elif event.kind == "barrier" and _running(racer, event.time):
                self._found.append(self._here("contact", racer))
            elif event.kind == "contact" and event.detail is not None:
                other = self._racers[event.detail]
                if _running(racer, event.time) and _running(other, event.time):
                    self._found.append(self._here("contact", racer, other.car))
        self._events.clear()

    def _note_away(self, racer: Racer) -> None:
        if racer.tracker.finish_time is not None:
            return
        if not (outing := self._outings.get(racer)):
            outing = self._outings[racer] = _Outing(self._here("off", racer), self._time)
        outing.last = self._time
        if racer.body.footing.surface and not racer.body.airborne:
            self._count(outing)

    def _note_returns(self) -> None:
        for racer, outing in list(self._outings.items()):
            if racer.tracker.off_track:  # The road that it is on may be another part of the track.
                outing.last = self._time
            wait = _SAME_OFF * self._scale.seconds if outing.counted else 0.0
            if self._time - outing.last > wait + STEP / 2.0:
                del self._outings[racer]

    def _count(self, outing: _Outing) -> None:
        if not outing.counted:
            outing.counted = True
            self._found.append(outing.start)

    def _put_back(self, racer: Racer) -> None:
        self._note_events()  # While the car is still where they happened.
        outing = self._outings.pop(racer, None)
        if racer.tracker.finish_time is None:
            self._passes.leave(racer, self._time)
            if outing:
                self._count(outing)
            start = outing.start if outing else self._here("reset", racer)
            self._found.append(replace(start, kind="reset"))
        super()._put_back(racer)

    def _here(self, kind: IncidentKind, racer: Racer, other: int | None = None) -> Incident:
        body = racer.body
        return Incident(
            kind=kind,
            time=self._time,
            car=racer.car,
            other=other,
            position=(body.x, body.y, body.z),
            sector=racer.tracker.sector,
        )


def _running(racer: Racer, time: float) -> bool:
    return racer.tracker.finish_time is None or time <= racer.tracker.finish_time


def _rounded(incident: Incident) -> Incident:
    """The last digits of a height or of a finish differ between versions of numpy."""
    x, y, z = (round(each, _DECIMALS) for each in incident.position)
    return replace(incident, time=round(incident.time, _DECIMALS), position=(x, y, z))
