"""A whole playtest, from the track to the findings."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from operator import methodcaller, mul
from typing import Any

from .. import inputs
from ..level import Track
from ..limits import MOST_WORKERS
from ..track.geometry import compile_track, refuse_faults
from .jobs import Jobs
from .results import Playtest
from .settings import PlaytestSettings
from .workers import Workers, usable_cores

_SEARCH = 5.0  # The part that the search has in the progress, where a race has 1.
_BEFORE_SUMMARY = 0.99


def playtest(
    track: Track,
    settings: PlaytestSettings | None = None,
    *,
    workers: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Playtest:
    """Race on a track many times, search it for cheats, and say what that shows.

    `workers` is how many processes share the work: by default one for each core. The result is the
    same for any number. `progress` is called with a share that rises to 1, and may raise to cancel.
    """
    if progress is not None and not callable(progress):
        inputs.refuse(progress, "The progress", "a function")
    told = -1.0
    with closing(playtesting(track, settings, workers=workers)) as steps:
        while True:
            try:
                share = next(steps)
            except StopIteration as end:
                result: Playtest = end.value
                return result
            if progress is not None and share > told:
                progress(told := share)


def playtesting(
    track: Track, settings: PlaytestSettings | None = None, *, workers: int | None = None
) -> Generator[float, None, Playtest]:
    """`playtest` in short steps that yield its progress. Closing it stops all work.

    The work goes on between the steps, in another process even on one core. In this one numpy may
    use several threads, which round differently, and the search for cheats would magnify that.
    """
    return _steps(track, settings, _count(workers))


def workers_for(track: Track, settings: PlaytestSettings, count: int) -> Workers[Jobs]:
    """Refuses a track with errors."""
    inputs.require(settings, PlaytestSettings, "The settings")
    geometry = compile_track(track)
    refuse_faults(geometry, "playtest")
    return Workers(count, partial(Jobs, _without_properties(geometry.track), settings))


def _steps(
    track: Track, settings: PlaytestSettings | None, count: int
) -> Generator[float, None, Playtest]:
    settings = PlaytestSettings() if settings is None else settings
    with closing(workers_for(track, settings, count)) as workers:
        yield 0.0
        # The search is the longest job, so it goes first and the races fill in round it.
        jobs = [methodcaller("search"), *(methodcaller("race", i) for i in range(settings.races))]
        weights = [_SEARCH] + [1.0] * settings.races
        cheats, *logs = yield from _rising(workers.run(jobs), weights, 0.0, _BEFORE_SUMMARY)
        summary = workers.run([methodcaller("summary", logs, cheats)])
        result: Playtest = (yield from _rising(summary, [1.0], _BEFORE_SUMMARY, 1.0))[0]
    yield 1.0
    return result


def _rising(
    steps: Generator[Sequence[float], None, list[Any]],
    weights: Sequence[float],
    start: float,
    end: float,
) -> Generator[float, None, list[Any]]:
    """The jobs' shares as one, which goes from `start` to `end` and never falls."""
    reached, scale = start, (end - start) / sum(weights)
    while True:
        try:
            shares = next(steps)
        except StopIteration as stop:
            results: list[Any] = stop.value
            return results
        reached = max(reached, min(start + scale * sum(map(mul, shares, weights)), end))
        yield reached


def _count(workers: int | None) -> int:
    if workers is None:
        return min(usable_cores(), MOST_WORKERS)
    if not (inputs.is_whole(workers) and 1 <= workers <= MOST_WORKERS):
        inputs.refuse(workers, "The number of workers", f"a whole number from 1 to {MOST_WORKERS}")
    return int(workers)


def _without_properties(track: Track) -> Track:
    """They may hold anything, which another process might be unable to load."""

    def bare(parts: Sequence[Any]) -> Any:
        kind = tuple if isinstance(parts, tuple) else list  # A race rounds only what is in tuples.
        return kind(x if x.properties == {} else replace(x, properties={}) for x in parts)

    return replace(track, nodes=bare(track.nodes), markers=bare(track.markers))
