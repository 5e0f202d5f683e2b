"""A playtest's races and its search for cheats: `uv run benchmarks/playtest.py`.

The races are timed by the clock, so run it on an idle machine with two cores or more. For a quick
try, give `--races 2 --repeats 1`; the targets are for the defaults.
"""

import argparse
import os
import random
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np
from first_release import first_sample, sample_in
from measure import ROOT, Figure, best_times, report

from trackwright import PlaytestSettings, Track, compile_track, load, playtest
from trackwright.cheats.search import search
from trackwright.playtesting.running import workers_for
from trackwright.playtesting.workers import usable_cores
from trackwright.race.venue import Venue
from trackwright.track.shapes import track_through

CARS, LAPS, CORES = 8, 3, 2
FINGERS, PITCH = 8, 130.0  # Of the short track, and metres from one to the next.


def finished(steps: Generator[Any, None, Any]) -> Any:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def sample() -> Track:
    core, track = sample_in(ROOT, "this_checkout")
    with tempfile.TemporaryDirectory() as folder:
        core.save(core.Level((track,)), Path(folder, "sample.json"))
        return load(Path(folder, "sample.json")).track()


def fingers(number: int) -> Track:
    """A row of hairpins and a straight way back. Its bends are alike however many there are."""
    draws, points = random.Random(1), [(-PITCH / 2.0, 0.0)]
    for middle in np.arange(number) * PITCH:
        reach, half = draws.uniform(70.0, 150.0), draws.uniform(20.0, 32.0)
        legs = (-half, 30.0), (-half, reach), (0.0, reach + half), (half, reach), (half, 30.0)
        points += [*((middle + x, y) for x, y in legs), (middle + PITCH / 2.0, 0.0)]
    back = [(x, -PITCH) for x, _ in points[::-6]]
    points += [(number * PITCH, -PITCH / 2.0), *back, (-PITCH, -PITCH / 2.0)]
    flat = np.column_stack([points, np.zeros(len(points))])
    track = replace(track_through("Fingers", flat, 10.0, closed=True), shape="smooth")
    if problems := compile_track(track).diagnostics:
        sys.exit(f"The drawn track has a problem: {problems[0]}")
    return track


def with_few_checkpoints(track: Track) -> Track:
    """At the tip of every other hairpin, so that there are cheats to find all along."""
    nodes = (replace(node, checkpoint=i % 12 == 3) for i, node in enumerate(track.nodes))
    return replace(track, nodes=tuple(nodes), cut_rule="checkpoints")


def on_the_sample(races: int, repeats: int) -> Iterator[Figure]:
    track, settings = sample(), PlaytestSettings(races=races, cars=CARS, laps=LAPS)
    raced, results = Venue(track).geometry.track, []

    def require_finishes(outcomes: list[Any]) -> None:
        if not all(car.finished for each in outcomes for car in each.cars):
            sys.exit("A car did not finish, so the times cannot be compared.")

    def ours() -> None:
        with closing(workers_for(track, settings, CORES)) as workers:
            logs = finished(workers.run([methodcaller("race", i) for i in range(races)]))
        require_finishes([each.results for each in logs])

    with first_sample() as (first, own):

        def theirs() -> None:
            each = (first.RaceSettings(cars=CARS, laps=LAPS, seed=seed) for seed in range(races))
            require_finishes([first.Race(own, one).run() for one in each])

        then, now, whole, searched = best_times(
            theirs,
            ours,
            lambda: results.append(playtest(track, settings, workers=CORES)),
            lambda: finished(search(raced)),
            repeats=repeats,
        )
    if results != [playtest(track, settings, workers=1)] * repeats:
        sys.exit("One worker and two give different results.")
    yield Figure(
        f"{races} races in the first release, over those on {CORES} cores",
        then / now,
        f"{then:.2f} s against {now:.2f} s; the whole playtest takes {whole:.2f} s",
        at_least=2.5,
    )
    detail = f"{searched:.2f} s against {now:.2f} s"
    yield Figure("The search for cheats, over the races", searched / now, detail, at_most=1.0)


def growth(name: str, short: Track, long: Track, repeats: int) -> Figure:
    geometries = [Venue(each).geometry for each in (short, long)]
    jobs = [lambda each=each: finished(search(each.track)) for each in geometries]
    times = best_times(*jobs, repeats=repeats)
    lengths = [each.length for each in geometries]
    return Figure(
        f"The search for each metre of ten times the track, {name}",
        times[1] / lengths[1] / (times[0] / lengths[0]),
        ", against ".join(f"{times[i]:.2f} s for {lengths[i]:,.0f} m" for i in (1, 0)),
        at_most=1.5,
    )


def figures(races: int, repeats: int) -> Iterator[Figure]:
    yield from on_the_sample(races, repeats)
    short = fingers(FINGERS)
    wanted = 10.0 * compile_track(short).length
    long = next(x for x in map(fingers, count(10 * FINGERS)) if compile_track(x).length >= wanted)
    yield growth("with the usual rule", short, long, repeats)
    yield growth("with few checkpoints", *map(with_few_checkpoints, (short, long)), repeats)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--races", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if usable_cores() < CORES:
        sys.exit(f"This benchmark needs {CORES} cores.")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    return report(figures(arguments.races, arguments.repeats))


if __name__ == "__main__":
    sys.exit(main())
