"""The runtimes' trackers agree with Python's. Each engine starts once, and plays every job."""

import json
from dataclasses import replace

import numpy as np
import pytest

from support.drawings import drawing
from support.driving import along, path, straight, timed
from support.hand_drawn import hand_drawn
from support.ledges import hillside
from support.pit_lanes import pit_stop, with_pit_lane
from support.sample import sample_level
from support.vectors import (
    SHIPPED,
    answers,
    faults,
    jobs_of,
    make,
    on_axes,
    play_gdscript,
    play_python,
    play_typescript,
    random_runs,
    run_of,
)
from trackwright import Level, Locator, compile_track, save
from trackwright.formats.axes import AXES

pytestmark = pytest.mark.slow

RANDOM_TRACKS, RUNS = 9, 6
NO_LOOKS = {"race_laps": 1, "resets": [], "respawns": []}


def job_on(track, folder, *runs, axes="godot", all_keys=True):
    level = folder / f"{len(list(folder.iterdir()))}.json"
    save(Level((track,)), level, axes=axes, all_keys=all_keys)
    return {"level": str(level), "track": track.name, "runs": list(runs), "standings": []}


def standing_at(*point):
    return {"rows": [[0.0, *point]], "looks": [0], "resets": [], "race_laps": 1}


def random_jobs(folder):
    """On made-up tracks, the sample and a sparse, hand-drawn track."""
    tracks = [random_runs.random_track(seed) for seed in range(RANDOM_TRACKS)]
    tracks += [sample_level().track(), hand_drawn(1, "sparse")]
    jobs, left_out = [], 0
    for i, track in enumerate(tracks):
        left_out += make.write_random(track, range(i * RUNS, (i + 1) * RUNS), folder / f"track_{i}")
        jobs += jobs_of(folder / f"track_{i}")
    assert left_out <= len(tracks) * RUNS // 20, "Over 5% lie on a knife's edge."
    return jobs


def two_lap_jobs(folder):
    """From edge to edge of smooth, banked tracks, and through a pit lane."""
    races = []
    for seed in range(len(AXES)):
        geometry = compile_track(track := drawing(seed, hills=1.0, banks=40.0))
        stations = np.arange(-5.0, 2 * geometry.length + 9, 2.9)
        races.append((track, timed(along(geometry, stations, 0.9 * np.sin(stations / 30)))))
    for track in map(with_pit_lane, ("straight", "smooth")):
        races.append((track, pit_stop(compile_track(track), laps=2)))
    jobs = []
    for i, (track, run) in enumerate(races):
        drives = {"run": answers.Drive(track.name, run)}
        make.write_vectors(Level((track,)), drives, folder / f"laps_{i}")
        jobs += jobs_of(folder / f"laps_{i}")
    assert [len(job["expected"]["runs"][0]["lap_times"]) for job in jobs] == [2] * len(races)
    return jobs


def crease_job(folder):
    """Cars that stand all over the creased sectors, with the heights that a locator gives."""
    geometry = compile_track(track := hillside(0, "straight", bank=20.0))
    locator, creased = Locator(geometry), geometry.sectors.creased()
    weights = np.random.default_rng(0).dirichlet(np.ones(4), 40)
    points = np.concatenate([weights @ geometry.sectors.corners[row, :, :2] for row in creased])
    points = [each for each in points.tolist() if locator.locate(*each).sector in creased]
    heights = [locator.locate(*each).height for each in points]
    return job_on(track, folder, *(standing_at(*each) for each in points)) | {"heights": heights}


def odd_jobs(folder):
    """By name: what Python's tracker does not do, or does otherwise."""
    road = straight()
    nodes = [replace(x, span="jump") if x.position[0] in (40, 60) else x for x in road.nodes]
    drive = run_of(path((1, 0), (205, 0)), NO_LOOKS)
    backwards = drive | {"rows": [[5.0, 1.0, 0.0], [4.0, 9.0, 0.0], [6.0, 3.0, 0.0]]}
    return {
        "jump": job_on(replace(road, nodes=tuple(nodes)), folder, standing_at(45.0, 2.0, -9.0)),
        "no run-off": job_on(replace(road, run_off=0.0), folder, drive),
        "time backwards": job_on(road, folder, backwards) | {"is_bad": True},
        "no keys": job_on(road, folder, all_keys=False),
        "no such track": job_on(road, folder) | {"track": '"%s"'},
        "classic metric": job_on(replace(road, metric="classic"), folder),
        "classic rule": job_on(replace(road, cut_rule="classic"), folder),
        "other axes": job_on(road, folder, axes="unity"),
    }


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """By group."""
    new = tmp_path_factory.mktemp
    return {
        "shipped": [job for folder in SHIPPED for job in jobs_of(folder)],
        "random": random_jobs(new("random")),
        "two laps": two_lap_jobs(new("laps")),
        "crease": [crease_job(new("crease"))],
        **{name: [job] for name, job in odd_jobs(new("odd")).items()},
    }


@pytest.fixture(scope="module", params=["TypeScript", "GDScript"])
def played(request, jobs, tmp_path_factory):
    """By group, each job with its answer."""
    new, groups = tmp_path_factory.mktemp, dict(jobs)
    if request.param == "GDScript":
        for name in ("shipped", "random", "two laps"):
            groups[name] = on_axes(jobs[name], "godot", new("levels"))
    else:
        turned = [axes for axes in AXES if axes != "blender"]
        for name in ("shipped", "crease"):
            groups[name] = jobs[name] + [
                job for axes in turned for job in on_axes(jobs[name], axes, new("levels"))
            ]
        pairs = zip(jobs["two laps"], [*AXES, "unreal", "unreal"], strict=True)
        groups["two laps"] = [on_axes([job], axes, new("levels"))[0] for job, axes in pairs]
    every = [job for group in groups.values() for job in group]
    folder = new("play")
    is_godot = request.param == "GDScript"
    found = iter(play_gdscript(every, folder) if is_godot else play_typescript(every, folder)[0])
    paired = {name: [(job, next(found)) for job in group] for name, group in groups.items()}
    return paired | {"language": request.param}


def answer_to(played, name):
    return played[name][0][1]


@pytest.mark.parametrize("group", ["shipped", "random", "two laps"])
def test_a_runtime_agrees_with_python(played, group):
    assert [each for job, answer in played[group] for each in faults(job, answer)] == []


def test_python_passes_the_random_runs_from_their_files(jobs):
    found = map(faults, jobs["random"], play_python(jobs["random"]))
    assert [each for job in found for each in job] == []


def test_the_random_runs_do_everything(jobs):
    runs = [run for job in jobs["random"] for run in job["expected"]["runs"]]
    kinds = [event["kind"] for run in runs for event in run["events"]]
    every = ("lap", "finish", "off_track", "rejoin", "cut", "wrong_way", "route_changed")
    assert min(map(kinds.count, every)) >= 5, json.dumps({x: kinds.count(x) for x in every})
    assert sum(len(run["resets"]) for run in runs) >= 20


def test_a_crease_gives_the_height_of_the_bank_that_a_branch_leaves(played):
    for job, answer in played["crease"]:
        heights = [run["respawns"][0]["height"] for run in answer["runs"]]
        assert len(heights) > 100
        assert heights == pytest.approx(job["heights"], abs=0.02)


def test_a_car_that_falls_into_a_jump_respawns_a_cars_length_beyond_it(played):
    (pose,) = answer_to(played, "jump")["runs"][0]["respawns"]
    assert [*pose["point"], pose["progress"]] == pytest.approx([84.5, 0, 0, 84.5], abs=1e-4)


def test_a_sprint_with_no_run_off_is_finished(played):
    (run,) = answer_to(played, "no run-off")["runs"]
    assert run["events"] == [{"kind": "finish", "time": pytest.approx(19.9, abs=1e-4)}]
    assert run["progress"][-1] == 200


def test_time_that_runs_backwards_is_refused(played):
    answer = answer_to(played, "time backwards")
    if played["language"] == "GDScript":  # It has no exceptions, so the update is skipped.
        assert answer["runs"][0]["progress"] == pytest.approx([1, 1, 3])
    else:
        assert "at 4 s, after 5" in answer["error"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("no keys", "has no derived.tracking: export it for a game"),
        ("no such track", 'no track named "%s"'),
        ("classic metric", "classic metric or cut rule"),
        ("classic rule", "classic metric or cut rule"),
    ],
)
def test_a_level_that_cannot_be_raced_is_refused(played, name, words):
    assert words in answer_to(played, name)["error"]


def test_only_gdscript_needs_godots_axes(played):
    error = answer_to(played, "other axes").get("error", "")
    assert ("not on Godot's axes" in error) == (played["language"] == "GDScript")
