"""The runtimes' traffic, judged from the cars' poses alone."""

import json
import shutil
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import shapely

from support.engines import run_godot, run_node
from support.junction_towns import motorway, tangle
from support.paths import game_file
from support.sample import sample_level
from support.shared import ROOT, town_path
from support.street_races import grid_circuit
from support.towns import TOWNS, grid, hilly, star, town
from support.tracks import ring
from trackwright import Level, compile_roads, compile_track, load

pytestmark = pytest.mark.slow
HERE = Path(__file__).parent
NOSE, SIDE = 2.25, 0.9
ROADS = {
    "sample": lambda: sample_level().roads,
    "roundabout": TOWNS["roundabout"],
    "small roundabout": lambda: TOWNS["roundabout"]("left", 8.0),
    "irregular on hills": lambda: hilly(TOWNS["irregular_town"]()),
    "motorway": motorway,
    "Helsinki": lambda: load(town_path("Helsinki")).roads,
}


@cache
def level_of(name):
    return Level((), ROADS[name]())


@dataclass
class Run:
    """Arrays by step and car."""

    roads: dict
    dt: float
    points: np.ndarray
    forwards: np.ndarray
    speeds: np.ndarray
    away: np.ndarray


def in_node(jobs, folder):
    run_node(HERE / "drive_town.ts", folder, jobs)


def in_godot(jobs, folder):
    project = folder / "project"
    project.mkdir()
    (project / "project.godot").write_text("config_version=5\n")
    scripts = {"TrackwrightTraffic": "traffic.gd", "TrackwrightChance": "chance.gd"}
    for name in scripts.values():
        shutil.copy(ROOT / "runtimes/godot/addons/trackwright/runtime" / name, project)
    shutil.copy(HERE / "drive_town.gd", project)
    classes = [
        {"base": "RefCounted", "class": name, "icon": "", "is_abstract": False, "is_tool": False}
        | {"language": "GDScript", "path": f"res://{file}"}
        for name, file in scripts.items()
    ]
    (project / ".godot").mkdir()
    (project / ".godot/global_script_class_cache.cfg").write_text(f"list={json.dumps(classes)}\n")
    assert "leaked" not in run_godot(project, "--headless", "-s", "drive_town.gd", "--", jobs)


def drive_all(folder, levels, seconds, engine=in_node, axes="blender", dt=0.1, **settings):
    folder.mkdir(exist_ok=True)
    steps, jobs = round(seconds / dt), []
    settings = {"cars": 1000, "seed": 1, "obstacles": [], "until": 0, **settings}
    for i, level in enumerate(levels):
        (folder / f"{i}.json").write_bytes(game_file(level, axes))
        files = {"level": str(folder / f"{i}.json"), "output": str(folder / f"{i}.bin")}
        jobs.append({"steps": steps, "dt": dt, **files, **settings})
    (folder / "jobs.json").write_text(json.dumps(jobs))
    engine(folder / "jobs.json", folder)
    for job in jobs:
        rows = np.fromfile(job["output"]).reshape(steps, -1, 8)
        roads = json.loads(Path(job["level"]).read_bytes())["roads"]["derived"]
        yield Run(roads, dt, rows[..., :3], rows[..., 3:6], rows[..., 6], rows[..., 7] > 0)


def drive(folder, level, seconds, **settings):
    return next(drive_all(folder, [level], seconds, **settings))


def bodies(points, forwards):
    along = forwards[..., :2] / np.linalg.norm(forwards[..., :2], axis=-1, keepdims=True)
    across = along[..., ::-1] * (-1, 1)
    signs = ((1, 1), (-1, 1), (-1, -1), (1, -1))
    corners = [points[..., :2] + a * NOSE * along + b * SIDE * across for a, b in signs]
    return shapely.polygons(np.stack(corners, axis=-2))


def overlaps(run):
    found = []
    for step in range(0, len(run.points), 2):
        points, forwards = (x[step][~run.away[step]] for x in (run.points, run.forwards))
        shapes = bodies(points, forwards)
        a, b = shapely.STRtree(shapes).query(shapes, "intersects")
        hit = a[(a < b) & (np.abs(points[a, 2] - points[b, 2]) < 2.0)]
        found += [(step * run.dt, points[i].round(1).tolist()) for i in hit]
    return found


def crossings(run, control):
    """Each line with that control, and the steps and cars whose noses cross it."""
    noses = run.points + NOSE * run.forwards
    for line in run.roads["stop_lines"]:
        if line["control"] == control:
            ends = np.array(line["points"])
            past = (noses - ends[0]) @ line["forward"] > 0.0
            steps, cars = np.nonzero(~past[:-1] & past[1:] & ~run.away[:-1])
            near = shapely.distance(shapely.points(noses[steps, cars]), shapely.linestrings(ends))
            own = (near < 3.0) & (run.forwards[steps, cars] @ line["forward"] > 0.8)
            own &= np.abs(noses[steps, cars, 2] - ends[0, 2]) < 2.0
            moves = shapely.linestrings(np.stack([noses[steps, cars], noses[steps + 1, cars]], 1))
            own &= shapely.intersects(moves, shapely.linestrings(ends))
            yield line, steps[own], cars[own]


def colours_crossed(run):
    lights = {light["name"]: light for light in run.roads["lights"]}
    return {
        phase["colour"]
        for line, steps, _ in crossings(run, "light")
        for light in [lights[line["light"]]]
        for time in (steps + 1.5) * run.dt % light["cycle"]
        for phase in light["phases"]
        if phase["start"] <= time < phase["end"]
    }


def longest_stand(run):
    stood, longest = np.zeros(run.speeds.shape[1]), 0.0
    for standing in (run.speeds < 0.1) & ~run.away:
        stood = (stood + run.dt) * standing
        longest = max(longest, stood.max())
    return longest


@pytest.mark.parametrize("name", ROADS)
def test_cars_keep_apart_obey_lights_and_keep_moving(name, tmp_path):
    cars = 200 if name == "Helsinki" else 60
    run = drive(tmp_path, level_of(name), 300, cars=cars, dt=0.2)
    assert run.points.shape[1] == cars
    assert overlaps(run) == []
    if run.roads["lights"]:
        assert {"green"} <= colours_crossed(run) <= {"green", "yellow"}
    assert longest_stand(run) < 150.0
    assert run.speeds.sum(axis=0).min() * run.dt > 100.0
    assert run.away.any() == bool(run.roads["portals"])
    moved = np.linalg.norm(np.diff(run.points[..., :2], axis=0), axis=-1)
    assert np.abs(moved - run.speeds[1:] * run.dt)[~run.away[:-1]].max() < 0.2


def test_tangled_junctions_with_as_many_cars_as_fit(tmp_path):
    towns = [tangle(seed) for seed in range(8)]
    sound = [x for x in towns if all(y.severity != "error" for y in compile_roads(x).diagnostics)]
    assert len(sound) >= 5
    for run in drive_all(tmp_path, [Level((), x) for x in sound], 200, dt=0.25):
        assert overlaps(run) == []
        assert "red" not in colours_crossed(run)
        assert run.speeds[-400:][~run.away[-400:]].max() > 5.0


def test_nobody_runs_a_light_that_has_no_yellow(tmp_path):
    roads = grid(3, 200.0, "light", speed_limit=25.0)
    abrupt = tuple(replace(x, green=7.0, yellow=0.0, all_red=0.0) for x in roads.waypoints)
    run = drive(tmp_path, Level((), replace(roads, waypoints=abrupt)), 200, cars=30)
    assert colours_crossed(run) == {"green"}
    assert overlaps(run) == []


def test_cars_stand_at_stop_signs_and_go_in_order_of_arrival(tmp_path):
    run = drive(tmp_path, Level((), star(control="stop")), 300, cars=16)
    visits = []
    for _, steps, cars in crossings(run, "stop"):
        for step, car in zip(steps, cars, strict=True):
            at_line = np.linalg.norm(run.points[:step, car] - run.points[step, car], axis=1) < 0.8
            since = np.flatnonzero(~at_line).max(initial=0)
            stood = np.flatnonzero(run.speeds[since:step, car] < 0.1)
            assert len(stood), "It rolled through."
            cleared = np.linalg.norm(run.points[step:, car], axis=1) > 12.0
            path = shapely.linestrings(run.points[step : step + 2 + cleared.argmax(), car, :2])
            visits.append((since + stood[0], step, path))
    order = [
        went < later_went
        for came, went, path in visits
        for later_came, later_went, other in visits
        if came < later_came < went and path.crosses(other)
    ]
    assert len(order) > 20
    assert all(order)


def test_a_queue_behind_an_obstacle_leaves_the_junction_free_and_then_drives_on(tmp_path):
    obstacle = [35.0, -1.75, 0.0]
    run = drive(tmp_path, Level((), star()), 260, cars=12, obstacles=[obstacle], until=200)
    body = bodies(np.array(obstacle), np.array([1.0, 0.0, 0.0]))
    assert 0.5 < shapely.distance(bodies(run.points[:1990], run.forwards[:1990]), body).min() < 3.5
    x, y, _ = run.points[1990].T
    queue = (x > 0) & (x < 35) & (y < 0) & (run.speeds[1990] < 0.1)
    assert queue.any()
    in_junction = np.abs(run.points[..., :2]).max(axis=-1) < 7.0
    assert in_junction[1500:1990].any()
    assert run.speeds[in_junction].min() > 0.1
    assert run.speeds[2000:, queue].max(axis=0).min() > 3.0


def test_an_obstacle_on_another_deck_or_lane_stops_nobody(tmp_path):
    level, clear = Level((), star()), [[35.0, -1.75, 6.0], [35.0, 5.25, 0.0]]
    run = drive(tmp_path, level, 120, cars=4, obstacles=clear, until=120)
    passing = np.abs(run.points[50:, :, 0] - 35.0) < 5.0
    assert run.speeds[50:][passing].min() > 5.0


@pytest.mark.parametrize("rule", ["keep_off", "share"])
def test_town_cars_drive_on_a_street_circuit_only_if_it_shares(rule, tmp_path):
    track, roads = grid_circuit(rule)
    run = drive(tmp_path, Level((track,), roads), 60, cars=80, dt=0.5)
    tarmac = shapely.union_all(shapely.polygons(compile_track(track).sectors.corners[..., :2]))
    shapely.prepare(tarmac)
    assert run.points.shape[1] == 80
    assert shapely.intersects(tarmac, bodies(run.points, run.forwards)).any() == (rule == "share")


def test_a_level_with_no_roads_has_no_cars(tmp_path):
    assert drive(tmp_path, Level((ring(8),), town([], [])), 1).points.size == 0


def test_seeds_differ_and_axes_do_not(tmp_path):
    first, *same, other = (
        drive(tmp_path, level_of("sample"), 60, cars=20, axes=axes, seed=seed).points
        for axes, seed in (("blender", 1), ("unreal", 1), ("unity", 1), ("blender", 2))
    )
    assert np.abs(same - first).max() < 1e-3
    assert np.abs(other - first).max() > 10.0


def test_both_languages_drive_alike(tmp_path):
    levels = [level_of(name) for name in ("sample", "small roundabout", "motorway")]
    levels.append(Level((), star(control="stop")))
    settings = {"cars": 30, "seed": -7, "obstacles": [[35.0, -1.75, 0.0]], "until": 60}
    ours = drive_all(tmp_path / "node", levels, 120, **settings)
    theirs = drive_all(tmp_path / "godot", levels, 120, in_godot, "godot", **settings)
    for a, b in zip(ours, theirs, strict=True):
        assert (a.away == b.away).all()
        assert np.abs(a.speeds - b.speeds).max() < 1e-6
        assert np.abs(a.points - b.points).max() < 1e-3
        assert np.abs(a.forwards - b.forwards).max() < 1e-3
