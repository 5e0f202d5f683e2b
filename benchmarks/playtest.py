"""A playtest's races and its search for cheats: `uv run benchmarks/playtest.py`.

The races are timed by the clock, so run it on an idle machine with two cores or more. For a quick
try, give `--races 2 --repeats 1`; the targets are for the defaults.
"""

import argparse
import cmath
import math
import os
import random
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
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


def hairpins(number: int) -> list[list[complex]]:
    """The five points of each, which reaches out from the origin along y."""
    draws = random.Random(1)
    sizes = [(draws.uniform(70.0, 150.0), draws.uniform(20.0, 32.0)) for _ in range(number)]
    return [
        [30j - half, 1j * reach - half, 1j * (reach + half), 1j * reach + half, 30j + half]
        for reach, half in sizes
    ]


def row(number: int) -> Track:
    """Hairpins side by side, and a straight way back. Its bends are alike however long it is."""
    points = [complex(-PITCH / 2.0)]
    for index, hairpin in enumerate(hairpins(number)):
        points += [index * PITCH + each for each in (*hairpin, PITCH / 2.0)]
    back = [each.real - 1j * PITCH for each in points[::-6]]
    return drawn([*points, PITCH * (number - 0.5j), *back, PITCH * (-1.0 - 0.5j)])


def ring(number: int) -> Track:
    """Hairpins round an infield. The more there are, the tighter are the bends between them."""
    radius, step, points = number * PITCH / math.tau, cmath.rect(1.0, math.tau / number), []
    for index, hairpin in enumerate(hairpins(number)):
        points += [(radius + 1j * each.conjugate()) * step**index for each in hairpin]
        points.append(radius * step**index * cmath.sqrt(step))
    return drawn(points)


def drawn(points: list[complex]) -> Track:
    flat = np.array([(each.real, each.imag, 0.0) for each in points])
    track = replace(track_through("Fingers", flat, 10.0, closed=True), shape="smooth")
    if problems := compile_track(track).diagnostics:
        sys.exit(f"The drawn track has a problem: {problems[0]}")
    return track


def short_and_long(shape: Callable[[int], Track]) -> tuple[Track, Track]:
    short = shape(FINGERS)
    wanted = 10.0 * compile_track(short).length
    longer = map(shape, count(10 * FINGERS))
    return short, next(each for each in longer if compile_track(each).length >= wanted)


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
    rows = short_and_long(row)
    yield growth("in a row", *rows, repeats)
    yield growth("in a row with few checkpoints", *map(with_few_checkpoints, rows), repeats)
    yield growth("in a ring", *short_and_long(ring), repeats)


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
