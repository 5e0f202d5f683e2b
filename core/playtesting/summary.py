"""From the races' logs and the cheats, to what a playtest tells."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..cheats.found import Cheats
from ..line.speed import speed_profile
from ..race.incidents import RaceLog
from ..race.results import CarResult
from ..track.geometry import TrackGeometry
from .chance import mean_correlation, usual_counts
from .fairness import decided_by
from .findings import findings_of
from .places import Route
from .results import BranchUse, DriverResult, Playtest
from .settings import PlaytestSettings
from .stretches import Tally, stretches_of


def summarise(
    geometry: TrackGeometry, settings: PlaytestSettings, logs: Sequence[RaceLog], cheats: Cheats
) -> Playtest:
    """`logs` are in the order of the races, and their sectors are those of `geometry`."""
    tally, cars = Tally(geometry, logs), len(logs[0].results.cars)
    winners = [log.results.cars[0].car for log in logs if log.results.cars[0].finished]
    skill, grid = decided_by(logs)
    lap = speed_profile(geometry).lap_time if geometry.topology.branches else 0.0
    playtest = Playtest(
        track=geometry.track.name,
        settings=settings,
        findings=(),
        stretches=stretches_of(tally),
        wins_by_slot=tuple(winners.count(slot) for slot in range(cars)),
        fair_wins=usual_counts(len(winners), 1.0 / cars),
        skill=mean_correlation(skill, cars),
        grid=mean_correlation(grid, cars),
        drivers=_drivers(logs),
        branches=tuple(_branch(route, logs, lap) for route in tally.routes[1:]),
        road_lap=cheats.road_lap,
        exploit=cheats.exploit,
        tempting=cheats.tempting,
        minor=cheats.minor,
        places=tuple(each for route in tally.routes for each in route.labels()),
    )
    return replace(playtest, findings=findings_of(playtest, tally))


def _drivers(logs: Sequence[RaceLog]) -> tuple[DriverResult, ...]:
    """Drivers of one competence cannot be told apart, and count as one."""
    results: defaultdict[float, list[CarResult]] = defaultdict(list)
    for log in logs:
        for car in log.results.cars:
            results[car.competence or 0.0].append(car)
    flying = any(len(car.lap_times) > 1 for log in logs for car in log.results.cars)
    drivers = []
    for competence, own in sorted(results.items()):
        laps = [lap for car in own for lap in car.lap_times[int(flying) :]]
        drivers.append(
            DriverResult(
                competence=competence,
                wins=sum(car.place == 1 and car.finished for car in own),
                mean_place=statistics.fmean(car.place for car in own),
                best_lap=min(laps, default=None),
                median_lap=statistics.median(laps) if laps else None,
                worst_lap=max(laps, default=None),
            )
        )
    return tuple(drivers)


def _branch(route: Route, logs: Sequence[RaceLog], lap: float) -> BranchUse:
    results = [log.results.branches[route.index - 1] for log in logs]
    first, gains = results[0], [each.gain for each in results if each.gain is not None]
    return BranchUse(
        name=first.name or route.name.removeprefix("the ").replace("b", "B", 1),
        fork=first.fork,
        mode=first.mode,
        visits=sum(each.visits for each in results),
        taken=sum(each.taken for each in results),
        gain=first.ideal_gain,
        share=first.ideal_gain / lap,
        raced_gain=math.fsum(gains) / len(gains) if gains else None,
    )
