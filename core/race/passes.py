"""Telling when one car has got by another, on the road and for a place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..track.geometry import TrackGeometry
from .contact import close_pairs
from .driver import LAUNCH_SECONDS
from .incidents import Incident
from .navigator import Navigator
from .racer import Racer

_CLEAR = 1.0  # Car lengths from centre to centre, at which one car is wholly ahead of another.
_BEHIND = 0.5  # The same for two that have just met, as at a merge. Any closer, neither leads.
_NEAR = 8.0  # Car lengths, within which no way comes round again.
_HOLD = 2.0  # Seconds for which a car must stay ahead, or less for a model.


@dataclass(slots=True)
class _Duel:
    """Two cars that are near each other on one road."""

    leader: Racer
    chaser: Racer
    gap: float
    """By which the leader was ahead at the last look."""
    level: Incident | None = None
    """Where the chaser drew level, for as long as it has been in front since."""
    clear: bool = False
    """Whether it has been wholly ahead since then."""


class Passes:
    """Lapping a car is no pass, and nor is getting away from the grid sooner."""

    def __init__(self, geometry: TrackGeometry, racers: Sequence[Racer], interval: float) -> None:
        """`interval` is the seconds from one look to the next."""
        vehicle = geometry.track.vehicle
        self.found: list[Incident] = []
        self._racers, self._bodies = racers, [each.body for each in racers]
        self._interval, self._length = interval, vehicle.length
        seconds = racers[0].body.scale.seconds
        self._hold, self._started = _HOLD * seconds, LAUNCH_SECONDS * seconds + 2.0 * interval
        self._width = float(geometry.widths.max())
        self._half_lap = geometry.length / 2.0
        self._near = min(_NEAR * vehicle.length, self._half_lap)
        self._leap = 2.0 * vehicle.top_speed * interval + vehicle.length
        """A gap that changes by more between two looks is no longer measured the same way."""
        self._duels: dict[tuple[int, int], _Duel] = {}

    def look(self, time: float) -> None:
        before, self._duels = self._duels, {}
        speeds = [each.speed for each in self._bodies]
        along = 2.0 * self._length + (max(speeds) - min(speeds)) * self._interval
        reach = math.sqrt(along * along + self._width * self._width)
        near = {(i, j) if i < j else (j, i) for i, j in close_pairs(self._bodies, reach)}
        for pair, duel in before.items():
            if self._goes_on(duel, time) and (duel.level or pair in near):
                self._duels[pair] = duel
        for pair in near.difference(before):
            a, b = self._racers[pair[0]], self._racers[pair[1]]
            if (gap := self._gap(a, b)) is None:
                continue
            # A car that is still ahead of one that started behind it leads, by however little.
            if abs(gap) > _BEHIND * self._length or (gap > 0.0 and time < self._started):
                self._duels[pair] = _Duel(a, b, gap) if gap > 0.0 else _Duel(b, a, -gap)

    def leave(self, racer: Racer, time: float) -> None:
        """The car has finished, or is about to be reset."""
        for pair in [each for each in self._duels if racer.car in each]:
            duel = self._duels.pop(pair)
            if racer.tracker.finish_time is None:
                self._break_off(duel)
            elif _finish(duel.chaser) < _finish(duel.leader):  # At the line, a nose is enough.
                self.found.append(duel.level or self._level(duel, time, _finish(duel.chaser)))

    def _goes_on(self, duel: _Duel, time: float) -> bool:
        gap = self._gap(duel.leader, duel.chaser)
        if gap is None or abs(gap - duel.gap) > self._leap:
            self._break_off(duel)
            return False
        if gap >= 0.0:
            duel.level, duel.clear = None, False
        elif duel.level is None:
            ago = self._interval * gap / (gap - duel.gap)
            duel.level = self._level(duel, time, time - ago)
        duel.gap = gap
        if duel.level:
            duel.clear = duel.clear or gap < -_CLEAR * self._length
            if duel.clear and time - duel.level.time >= self._hold:
                self.found.append(duel.level)
                duel.leader, duel.chaser, duel.gap = duel.chaser, duel.leader, -gap
                duel.level, duel.clear = None, False
        return True

    def _break_off(self, duel: _Duel) -> None:
        """A car that was wholly by has passed, whatever became of the other one afterwards."""
        if duel.level and duel.clear and _racing(duel.chaser):
            self.found.append(duel.level)

    def _gap(self, a: Racer, b: Racer) -> float | None:
        """By how much `a` leads, if the two are racing each other on one road."""
        if not (_racing(a) and _racing(b)):
            return None
        if abs(a.tracker.progress - b.tracker.progress) > self._half_lap:
            return None
        one, other = a.navigator, b.navigator
        gap = one.distance - other.distance
        if one.way is other.way and -self._near < gap < self._near:
            return gap
        # A way can go round more than once, and one of the two may have only a far pass of it.
        gaps = _leads(one, other) + [-each for each in _leads(other, one)]
        gap = min(gaps, key=abs, default=self._half_lap)
        return gap if abs(gap) < self._half_lap else None

    def _level(self, duel: _Duel, now: float, then: float) -> Incident:
        """At the place where the chaser was, a moment ago."""
        navigator = duel.chaser.navigator
        distance = navigator.distance - duel.chaser.body.speed * (now - then)
        point, offset = navigator.way.point_at(distance), navigator.offset
        x, y = point.x - point.dy * offset, point.y + point.dx * offset
        return Incident(
            kind="pass",
            time=then,
            car=duel.chaser.car,
            other=duel.leader.car,
            position=(x, y, point.middle + navigator.way.lift(distance, x, y)),
            sector=navigator.way.sector_at(distance),
        )


def _finish(racer: Racer) -> float:
    time = racer.tracker.finish_time
    return math.inf if time is None else time


def _racing(racer: Racer) -> bool:
    """Over a gap there is no road to be off."""
    tracker, footing = racer.tracker, racer.body.footing
    return (
        (footing.on_road or footing.surface is None)
        and not tracker.off_track
        and tracker.finish_time is None
        and not (racer.driver and racer.driver.launching)
    )


def _leads(own: Navigator, other: Navigator) -> list[float]:
    """How far a car is ahead of another, for each time that its own way passes that one."""
    way, theirs = own.way, other.way
    row = theirs.link_at(other.distance)
    ahead = own.distance - other.distance + theirs.gates[row]
    return [ahead - way.gates[each] for each in way.links.get(theirs.pairs[row], ())]
