"""How a race came out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..tables import gain_in_words, table
from ..track.names import labelled
from .branches import BranchResult, branches_taken
from .racer import Racer

_DECIMALS = 4  # Of a second. Beyond these, times differ between versions of numpy.


@dataclass(frozen=True, slots=True, kw_only=True)
class CarResult:
    """Times are seconds, and None where the car has not set one."""

    car: int
    place: int
    finished: bool
    time: float | None
    lap_times: tuple[float, ...]
    """The first includes the standing start."""
    best_lap: float | None
    gap: float | None
    """Behind the winner."""
    resets: int
    routes: tuple[int, ...]
    """The fork's node id for each branch that it took, in order."""
    competence: float | None
    """None for a human."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Results:
    cars: tuple[CarResult, ...]
    """The winner first."""
    branches: tuple[BranchResult, ...]


def car_results(racers: Sequence[Racer]) -> tuple[CarResult, ...]:
    ranked = sorted(racers, key=lambda each: each.place)
    winner = ranked[0].tracker.finish_time or 0.0
    results = []
    for racer in ranked:
        time = racer.tracker.finish_time
        laps = tuple(round(each, _DECIMALS) for each in racer.tracker.lap_times)
        results.append(
            CarResult(
                car=racer.car,
                place=racer.place,
                finished=time is not None,
                time=None if time is None else round(time, _DECIMALS),
                lap_times=laps,
                best_lap=min(laps, default=None),
                gap=None if time is None else round(time - winner, _DECIMALS),
                resets=racer.resets,
                routes=tuple(fork for _, fork in branches_taken(racer)),
                competence=racer.competence,
            )
        )
    return tuple(results)


def results_table(results: Results) -> str:
    """The results as lines of text for a fixed-width font."""
    names = {each.fork: each.name for each in results.branches if each.name}
    rows = [
        (
            str(each.place),
            str(each.car),
            "human" if each.competence is None else f"{each.competence:.2f}",
            _clock(each.time) if each.finished else "DNF",
            f"+{each.gap:.3f}" if each.gap else "-",
            _clock(each.best_lap),
            str(each.resets),
            (", " if names else " ").join(names.get(x, str(x)) for x in each.routes) or "-",
        )
        for each in results.cars
    ]
    header = ("Place", "Car", "Competence", "Time", "Gap", "Best lap", "Resets", "Branches")
    if not results.branches:
        return table([row[:-1] for row in (header, *rows)])
    branches = [
        (
            each.name or "-",
            labelled(each.fork, each.fork_name),
            labelled(each.merge, each.merge_name),
            each.mode,
            f"{each.taken} of {each.visits}",
            gain_in_words(each.gain),
            gain_in_words(each.ideal_gain),
        )
        for each in results.branches
    ]
    titles = ("Branch", "Fork", "Merge", "Mode", "Taken", "In this race", "On a free road")
    routes = [row if names else row[1:] for row in (titles, *branches)]
    return f"{table([header, *rows])}\n\n{table(routes)}"


def _clock(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    minutes, thousandths = divmod(round(seconds * 1000.0), 60_000)
    return f"{minutes}:{thousandths / 1000.0:06.3f}"
