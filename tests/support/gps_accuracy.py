"""Prints the table in docs/gps.md: tracks from simulated logs, against the true roads."""

from dataclasses import replace

import numpy as np

from trackwright import VEHICLES, compile_track
from trackwright.formats.gps.logged_line import track_from_line

from . import gps_logs as logs
from .races import raced
from .shared import CIRCUITS, circuit_path


def short(road, seed, **_):
    """A phone's log of a lap or two."""
    random = np.random.default_rng(seed)
    laps, begin = random.uniform(1.05, 2.2), random.random()
    log = logs.drive(road, laps, seed=seed, rate=1.0, drift=1.0, white=0.2, begin=begin)
    return log.points, log.times


def varied(road, seed, *, kart, closed):
    random = np.random.default_rng(seed)
    laps = random.choice([1.0, 1.1, 1.5, 2.3, 3.0, 5.0, 8.0]) if closed else 1.0
    log = logs.drive(
        road,
        laps,
        seed=seed,
        rate=random.choice([1.0, 1.0, 5.0, 10.0, 25.0]),
        drift=random.uniform(1.0, 5.0),
        white=random.uniform(0.2, 5.0),
        top=20.0 if kart else 60.0,
        begin=random.random() * closed,
        spikes=random.choice([0, 5]),
        dropouts=random.choice([0, 2]) * (laps > 2.0),
        stops=[(), (0.0,), (0.5,)][random.integers(3)],
        paddock=laps > 1.2 and random.random() < 0.4,
        pit=laps > 2.0 and random.random() < 0.4,
    )
    return log.points, log.times if random.random() < 0.75 else None


def trial(road, seed, *, logger=varied, kart=False, closed=True):
    """The error in length, and whether it is closed as the road is, raced, and warned of."""
    points, times = logger(road, seed, kart=kart, closed=closed)
    track, notes = track_from_line("Log", points, 7.0 if kart else 10.0, times)
    track = replace(track, vehicle=VEHICLES["kart" if kart else "touring"])
    geometry, cars = compile_track(track), raced(track, cars=2, laps=1).results().cars
    error = abs(geometry.length / logs.length_of(road) - 1.0)
    warned = any("The log drove" in note for note in notes)
    return error, geometry.closed == closed, all(car.finished for car in cars), warned


def main():
    real = (np.loadtxt(circuit_path(name), delimiter=",")[:, :3] * [1, 1, 0] for name in CIRCUITS)
    circuits = [logs.evenly(each) for each in real]
    kinds = {
        "Real circuits": (circuits * 6, {}),
        "Real circuits in short logs": (circuits * 10, {"logger": short}),
        "Kart track": ([logs.kart()] * 40, {"kart": True}),
        "Hill climb": ([logs.stage()] * 20, {"closed": False}),
    }
    print("Road, logs, within 1%, within 2%, worst %, right kind, cars finish, warned")
    for name, (roads, options) in kinds.items():
        rows = [trial(road, seed, **options) for seed, road in enumerate(roads, 1000)]
        errors, *flags = np.array(rows).T
        counts = (errors < 0.01).sum(), (errors < 0.02).sum(), round(100.0 * errors.max(), 1)
        print(name, len(rows), *counts, *(int(each.sum()) for each in flags), sep=", ")


if __name__ == "__main__":
    main()
