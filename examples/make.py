"""Write the racer's map and the test vectors: `uv run examples/make.py`."""

import argparse
import json
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from answers import Drive, play
from random_runs import is_on_a_knife_edge, random_drive, random_track

import trackwright as tw

SPEED = 20.0
RATE = 10.0
LAPS = 2
RANDOM_RUNS = 6  # On each track.
SHORTCUT = [(-97, -52, 3), (-111, -30, 1), (-115, 0, 0), (-111, 30, -1), (-97, 52, -3)]


def chain(points: list[tuple], first_id: int, then: int | None, width: float) -> list[tw.Node]:
    ids = range(first_id, first_id + len(points))
    return [
        tw.Node(id_, tuple(round(float(each), 2) + 0.0 for each in point), width, next=following)
        for id_, point, following in zip(ids, points, [*ids[1:], then], strict=True)
    ]


def make_level() -> tw.Level:
    """A figure-eight with a bridge and a shortcut, and a sprint round a right angle."""
    angles = [math.tau * i / 48 for i in range(48)]
    points = [(150 * math.cos(a), 70 * math.sin(2 * a), 4 * math.sin(a)) for a in angles]
    nodes = chain(points, 1, 1, 12.0) + chain(SHORTCUT, 49, 33, 8.0)
    nodes[16] = replace(nodes[16], branch=tw.Branch(49, "chance", probability=0.4))
    corner = [(-60, -120, 0), (0, -120, 0), (60, -120, 0), (60, -180, 0)]
    return tw.Level(
        (
            tw.Track("Eight", 1, tuple(nodes)),
            tw.Track("Corner", 101, (*chain(corner, 101, None, 10),)),
        )
    )


def make_cuts() -> tuple[tw.Level, dict[str, tuple[str, tw.Run]]]:
    """A square with round corners and a failure path, under two cut rules, and runs on it."""
    bend = (52 - 52j) + 8 * np.exp(1j * np.radians(range(-90, 1, 15)))
    ring = [-60j, 30 - 60j, *(each * 1j**turn for turn in range(4) for each in bend)]
    nodes = chain([(each.real, each.imag, 0) for each in ring], 1, 1, 12.0)
    marked = tuple(replace(each, checkpoint=each.id in (13, 20)) for each in nodes)
    penalty = [(5, 45), (0, 20), (0, -15), (8, -42)]
    nodes[15] = replace(nodes[15], next=31)
    nodes.append(tw.Node(31, (25.0, 60.0, 0.0), 12.0, next=17, branch=tw.Branch(32)))
    nodes += chain([(x, y, 0) for x, y in penalty], 32, 2, 8.0)
    level = tw.Level(
        (
            tw.Track("Square", 1, tuple(nodes)),
            tw.Track("Karts", 1, marked, cut_rule="checkpoints"),
        )
    )

    def through(*points: complex) -> tw.Run:
        return driven(np.array([(each.real, each.imag) for each in points]))

    def chords(depth: float, turns: range) -> list[complex]:
        chord = (55 - depth - 55j, 55 - 55j + depth * 1j)
        return [each * 1j**turn for turn in turns for each in chord]

    up = [complex(*each) for each in reversed(penalty)]
    top = (60 + 50j, 57 + 57j, 50 + 60j)
    return level, {
        "apexes": ("Square", through(1 - 55j, *chords(12, range(4)), 9 - 55j)),
        "small_cuts": ("Square", through(-20 + 55j, *chords(23, range(2, 4)), -9 - 55j)),
        "failure_path": ("Square", through(1 - 60j, 30 - 60j, *up, 25 + 60j, 40 + 60j)),
        "checkpoints": (
            "Karts",
            through(1 - 60j, 60 + 40j, *top, -50 + 60j, -57 + 57j, -60 + 45j, -25 - 60j, 9 - 60j),
        ),
        "missed": ("Karts", through(60, 60 + 25j, 25 + 60j, 10 + 60j, *top[::-1], *top, 60j)),
    }


def driven(*legs: np.ndarray) -> tw.Run:
    """A run along a polyline at a steady speed."""
    points = np.concatenate(legs)
    along = np.cumsum([0.0, *np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)])
    times = np.arange(0.0, along[-1] / SPEED, 1.0 / RATE)
    return tw.Run(times, np.stack([np.interp(times * SPEED, along, c) for c in points.T], axis=1))


def road_of(geometry: tw.TrackGeometry) -> Callable[..., np.ndarray]:
    def road(first: float, last: float, across: float = 0.0, weave: float = 0.0) -> np.ndarray:
        stations = np.linspace(first, last, math.ceil(abs(last - first)) + 1)
        sides = across + weave * np.sin(stations / 23.0)
        poses = [tw.pose_at(geometry, *each) for each in zip(stations, sides, strict=True)]
        return np.array([pose.position for pose in poses])

    return road


def make_runs(level: tw.Level) -> dict[str, tuple[str, tw.Run]]:
    """Each run by its name, with the name of its track."""
    eight = tw.compile_track(level.track())
    lap, fork, merge = eight.length, *eight.stations[[16, 32]]
    road = road_of(eight)
    flat = driven(road(lap / 4 - 40, lap + 20, weave=0.6))
    runs = {
        "two_laps": driven(road(-8, LAPS * lap + 20, weave=0.8)),
        "no_heights": tw.Run(flat.times, flat.points[:, :2]),
        "shortcut": driven(road(fork - 40, fork), np.array(SHORTCUT), road(merge, merge + 40)),
        "run_off": driven(road(-30, -20), road(-10, 30, across=1.3), road(40, 50)),
        "rejoin": driven(road(10, 30), road(40, 90, across=2.5), road(100, 130)),
        "cut": driven(road(fork - 40, fork - 25), road(merge + 25, merge + 50)),
        "wrong_way": driven(road(10, 20), road(20, -25), road(-25, 15)),
    }
    corner = driven(np.array([(-57.0, -122.0), (57.0, -122.0), (65.5, -185.0)]))
    return {name: ("Eight", run) for name, run in runs.items()} | {"sprint": ("Corner", corner)}


def make_rules() -> tuple[tw.Level, dict[str, Drive]]:
    """The figure-eight again, under each cut rule, and runs for rules that a port may forget."""
    track = make_level().track()
    nodes = tuple(replace(each, checkpoint=each.id == 7) for each in track.nodes)
    karts = replace(track, name="Karts", nodes=nodes, cut_rule="checkpoints")
    eight = tw.compile_track(track)
    lap, road = eight.length, road_of(eight)
    over, under, mark, fork, merge = eight.stations[[12, 36, 6, 16, 32]]
    up = np.array([0.0, 0.0, 1.0])

    def drive(*legs: np.ndarray, every: int = 1, on: str = "Eight", **more: Any) -> Drive:
        run = driven(*legs)
        return Drive(on, tw.Run(run.times[::every], run.points[::every]), **more)

    def wide(first: float, last: float) -> list[np.ndarray]:
        """Off the track on the way to one station, and back on after another."""
        return [road(first - 30, first - 10), road(first, last, -2.5), road(last + 10, last + 30)]

    def then_reset(before: Drive, metres: float) -> Drive:
        start = play(eight, before)[0].last_legal.progress
        after, count = driven(road(start + 2, start + metres)), len(before.run.times)
        times = np.concatenate([before.run.times, after.times + count / RATE])
        run = tw.Run(times, np.concatenate([before.run.points, after.points]))
        return replace(before, run=run, resets=((count, None),))

    def chord(half: float) -> list[np.ndarray]:
        """Straight across the first bend, from so far before its checkpoint to as far after."""
        return [road(mark - half - 20, mark - half), road(mark + half, mark + half + 20)]

    grid = drive(road(-15, 30), resets=((0, 5),))
    fall = drive(road(over - 40, over - 10), road(over, over + 1, 2.5) - 8 * up)
    return tw.Level((track, karts)), {
        "upper_deck": drive(road(over + 1, over + 40)),
        "lower_deck": drive(road(under + 1, under + 40)),
        "in_the_air": drive(road(under - 40, under - 25), road(under - 9, under + 30) + 8 * up),
        "fall": then_reset(fall, 30),
        "grid": grid,
        "tie": grid,
        "paddock": drive(road(-170, -169, -4), road(-20, 20)),
        "a_cut_a_lap": drive(*chord(48), road(mark + 68, lap + mark - 68), *chord(48)),
        "cut_stays": drive(road(fork - 40, fork - 25), road(merge + 25, merge + 120)),
        "cut_reset": then_reset(drive(*chord(60)), 30),
        "back_a_little": drive(road(130, 160), road(165, 140, -2.5), road(135, 170)),
        "back_a_lot": drive(road(merge + 10, merge + 25), road(fork - 40, fork - 10)),
        "lap_on_rejoin": drive(road(lap / 2 - 9, lap - 45), *wide(lap - 15, lap + 15), laps=1),
        "wrong_way_twice": drive(
            *(road(*ends) for ends in ((40, 25), (25, 50), (50, 35), (35, 39)))
        ),
        "sparse": drive(road(-8, lap + 60), every=13, laps=1),
        "sparse_cut": drive(*chord(70), every=72),
        "round_a_checkpoint": drive(*wide(mark - 10, mark + 10), on="Karts"),
        "under_the_road": drive(
            road(130, 150), *(x - 5 * up for x in wide(180, 190)[1:]), on="Karts"
        ),
    }


def main(folder: Path) -> None:
    level = make_level()
    circuit = tw.optimise_line(level.track(), clearance=2.0).track
    tw.save(tw.Level((circuit,)), folder / "eight.tmx", merge=False)
    for name, (each, runs) in {"": (level, make_runs(level)), "cuts": make_cuts()}.items():
        drives = {key: Drive(*run, laps=LAPS) for key, run in runs.items()}
        write_vectors(each, drives, folder / "vectors" / name)
    write_vectors(*make_rules(), folder / "vectors" / "rules")


def write_random(track: tw.Track, seeds: range, vectors: Path) -> int:
    """A run for each seed. Returns how many are left out, for lying on a knife's edge."""
    geometry = tw.compile_track(track)
    drives = {f"seed_{seed}": random_drive(geometry, seed) for seed in seeds}
    kept = {name: x for name, x in drives.items() if not is_on_a_knife_edge(geometry, x)}
    write_vectors(tw.Level((track,)), kept, vectors)
    return len(drives) - len(kept)


def write_vectors(level: tw.Level, drives: dict[str, Drive], vectors: Path) -> None:
    vectors.mkdir(parents=True, exist_ok=True)
    tw.save(level, vectors / "level.json", all_keys=True)
    geometries = {track.name: tw.compile_track(track) for track in level.tracks}
    expected, fields = [], {name: {} for name in geometries}
    for name, drive in drives.items():
        log = vectors / f"{name}.csv"
        tw.write_run(drive.run, log)
        fields[drive.track][log.name] = logged = replace(drive, run=tw.read_run(log))
        record = {"run": log.name, "track": drive.track, "race_laps": drive.laps}
        resets = [{"row": row, "slot": slot} for row, slot in drive.resets]
        expected.append(record | play(geometries[drive.track], logged)[1] | {"resets": resets})
    standings = [
        {"track": name, "runs": list(field), "orders": orders(geometries[name], [*field.values()])}
        for name, field in fields.items()
    ]
    for name, records in (("expected", expected), ("standings", standings)):
        text = "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n"
        (vectors / f"{name}.json").write_text(text, encoding="utf-8")


def orders(geometry: tw.TrackGeometry, field: list[Drive]) -> list[dict]:
    """The standings if each run is a car of one race: early on, and once all have ended."""
    found = []
    for row in (20, max(len(each.run.times) for each in field) - 1) if field else ():
        cars = [play(geometry, drive, car, row + 1)[0] for car, drive in enumerate(field)]
        found.append({"row": row, "cars": [each.car for each in tw.standings(cars)]})
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", type=Path, metavar="FOLDER", help="write random runs instead")
    parser.add_argument("--tracks", type=int, default=16, help="how many tracks they are on")
    options = parser.parse_args()
    if options.random:
        for seed in range(options.tracks):
            seeds = range(seed * RANDOM_RUNS, (seed + 1) * RANDOM_RUNS)
            left_out = write_random(random_track(seed), seeds, options.random / f"track_{seed}")
            print(f"Track {seed}: {RANDOM_RUNS - left_out} runs, and {left_out} left out")
    else:
        main(Path(__file__).parent)
