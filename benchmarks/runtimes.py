"""A tracker's update in TypeScript, under Node.js, and in GDScript, under Godot.

The track is a smooth, winding ring of 1.6 km whose sectors are about 3 m long, and then one with
ten times as many of the same bends. A car does 50 m/s at 60 frames a second:

- on the road, weaving;
- in the middle of the 3 m run-off;
- 0.1 m, 3 m and 100 m beyond the run-off;
- after crossing the infield: on the road, where it has cut, and in the run-off, where it has not.

Each engine starts once, and the drives take turns in it. A drive's figure is its least mean time
for an update. The figure for length is that of the drive which suffers most from it, and the figure
for leaving the road is that of the worse track.
"""

import json
import math
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import ROOT, SAME_COST, Figure, report

import trackwright as tw

sys.path.append(str(ROOT / "tests"))
from support.engines import run_godot, run_node
from support.vectors import runtime_project

HERE = Path(__file__).resolve().parent
STEP = 50.0 / 60.0
SIZES = (1, 10)
HALF_WIDTH, RUN_OFF = 5.0, 3.0
ROAD = "on the road"
# Metres from the centre line, whether it first crosses the infield, and whether it is off track.
DRIVES = {
    ROAD: (0.0, False, False),
    "in the run-off": (HALF_WIDTH + RUN_OFF / 2.0, False, False),
    "just beyond the run-off": (HALF_WIDTH + RUN_OFF + 0.1, False, True),
    "3 m beyond the run-off": (HALF_WIDTH + RUN_OFF + 3.0, False, True),
    "far away": (HALF_WIDTH + RUN_OFF + 100.0, False, True),
    "on the road after a cut": (0.0, True, True),
    "in the run-off of a later stretch": (-HALF_WIDTH - RUN_OFF / 2.0, True, True),
}


def ring(size: int) -> tw.Track:
    count = 144 * size
    angles = np.arange(count) * math.tau / count
    points = (200.0 * size + 18.0 * np.sin(12 * size * angles)) * np.exp(1j * angles)
    nodes = [
        tw.Node(i + 1, (point.real, point.imag, 0.0), 2.0 * HALF_WIDTH, next=(i + 1) % count + 1)
        for i, point in enumerate(points.tolist())
    ]
    return tw.Track("Ring", 1, tuple(nodes), shape="smooth", run_off=RUN_OFF)


def drive(geometry: tw.TrackGeometry, aside: float, crosses: bool) -> list[list[float]]:
    """The first two points bring the car to its start, and are not timed."""
    main = geometry.topology.main
    centres, rights = ((each[main] @ (1, 1j, 0)) for each in (geometry.centres, geometry.right))
    weave = 0.8 * np.sin(geometry.stations[main] / 60.0) * (aside == 0.0)
    line = centres + (aside / HALF_WIDTH + weave) * (rights - centres)
    if aside > 20.0:  # Too far out to follow the bends.
        line = centres / np.abs(centres) * (np.abs(centres).max() + aside)
    if crosses:
        line = line[len(line) // 4 : len(line) * 9 // 20]
    along = np.cumsum([0.0, *np.abs(np.diff(line))])
    points = np.interp(np.arange(0.0, along[-1], STEP), along, line)
    return [[each.real, each.imag, 0.0] for each in map(complex, [centres[0], *points])]


def timed(language: str, folder: Path) -> Iterator[Figure]:
    jobs = []
    for size in SIZES:
        track, level = ring(size), folder / f"{size}.json"
        tw.save(tw.Level((track,)), level, axes="godot", all_keys=True)
        geometry = tw.compile_track(track)
        for aside, crosses, _ in DRIVES.values():
            job = {"level": str(level), "points": drive(geometry, aside, crosses)}
            jobs.append(job | {"laps": max(SIZES) // size})
    (path := folder / "jobs.json").write_text(json.dumps(jobs))
    if language == "TypeScript":
        said = run_node(HERE / "runtimes.ts", folder, path, seconds=600)
    else:
        project = runtime_project(folder / "project")
        shutil.copy(HERE / "runtimes.gd", project)
        said = run_godot(project, "-s", "runtimes.gd", "--", path, seconds=600)
    results = json.loads(said.splitlines()[-1])
    if [each["off_track"] for each in results] != [x[2] for x in DRIVES.values()] * len(SIZES):
        sys.exit("A car is not where it is meant to be.")
    times = np.reshape([each["microseconds"] for each in results], (len(SIZES), -1)).T
    costs = dict(zip(DRIVES, times, strict=True))
    worst = max(costs, key=lambda name: costs[name][1] / costs[name][0])
    short, long = costs[worst]
    detail = f"{long:.2f} µs against {short:.2f} µs, {worst}"
    name = f"{language}, cost on a track ten times as long"
    yield Figure(name, long / short, detail, at_most=SAME_COST)
    road = costs.pop(ROAD)
    for name, cost in costs.items():
        size = np.argmax(cost / road)
        detail = f"{cost[size]:.2f} µs against {road[size]:.2f} µs"
        yield Figure(f"{language}, cost {name}", cost[size] / road[size], detail, at_most=6.0)


def figures() -> Iterator[Figure]:
    for language in ("TypeScript", "GDScript"):
        with tempfile.TemporaryDirectory() as folder:
            yield from timed(language, Path(folder))


if __name__ == "__main__":
    sys.exit(report(figures()))
