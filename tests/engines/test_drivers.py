"""The runtimes' drivers, in the simple cars of `driving/race.ts`."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from support.driving import figure_eight
from support.engines import run_godot, run_node
from support.gameplay import gameplay_level
from support.hand_drawn import hand_drawn
from support.paths import exported, game_file, tangle
from support.pit_lanes import with_pit_lane
from support.sample import sample_level
from support.shared import circuit_path
from support.tracks import circuit, ring, sprint, with_branch, with_node
from support.vectors import runtime_project
from trackwright import VEHICLES, Level, Race, RaceSettings, load

pytestmark = pytest.mark.slow
SCRIPTS = Path(__file__).parent / "driving"
WORST_FIRST = [0.6, 0.68, 0.76, 0.84, 0.92, 1.0]
OVAL = [(520, 0, 8), (600, 80, 4), (520, 160, 0), (-80, 160, 0), (-160, 80, 0), (-80, 0, 0)]


def with_jump(preset, size, gap):
    points = np.multiply([(0, 0, 0), (260, 0, 0), (300, 0, 8), (300 + gap, 0, 8), *OVAL], size)
    track = with_node(circuit(points, width=10 * size), 3, span="jump")
    return replace(track, vehicle=VEHICLES[preset], run_off=3 * size)


def forked(**branch):
    """East along y = 0. From x = 300 a branch drifts north, to y = 20."""
    track = sprint([(x, 0) for x in (0, 150, 300, 600, 900, 1000)])
    return with_branch(track, 3, [(500, 20), (700, 20)], 5, **branch)


TRACKS = {
    "sample": lambda: sample_level().track(),
    "real": lambda: load(circuit_path("IMS")).track(),
    "sparse": lambda: hand_drawn(21, "sparse"),
    "karts": lambda: hand_drawn(22, "resampled", preset="kart"),
    "models": lambda: hand_drawn(23, "smooth", "curvature", "model"),
    "pit lane": lambda: with_pit_lane("smooth"),
    "jump": lambda: with_jump("touring", 1, 30),
    "models' jump": lambda: with_jump("model", 0.1, 15),
}


def written(folder, trials):
    """Each trial names a file in place of its track. By default, one expert drives one lap."""
    jobs, paths = [], {}
    for i, (track, trial) in enumerate(trials):
        axes = trial.get("axes", "godot")
        path = paths.setdefault((repr(track), axes), folder / f"{i}.json")
        if path.stem == str(i):
            path.write_bytes(game_file(Level((track,)), axes))
        jobs.append({"level": str(path), "competences": [1], "laps": 1, **trial})
    return jobs


@pytest.fixture
def race(tmp_path):
    def run(*trials):
        files = tmp_path / "trials.json", tmp_path / "outcomes.json"
        files[0].write_text(json.dumps(written(tmp_path, trials)))
        run_node(SCRIPTS / "run.ts", tmp_path, *files)
        return json.loads(files[1].read_bytes())

    return run


def column(outcome, key):
    return [car[key] for car in outcome["cars"]]


def is_clean(outcome):
    return all(column(outcome, "time")) and not outcome["resets"] and not outcome["contacts"]


@pytest.mark.parametrize("name", TRACKS)
def test_a_field_races_in_the_time_of_the_preview_and_passes(race, name):
    track, field = TRACKS[name](), {"competences": WORST_FIRST, "laps": 2}
    (outcome,) = race((track, field))
    preview = Race(track, RaceSettings(cars=6, record=False, **field)).run()
    times = column(outcome, "time")
    assert np.mean(times) == pytest.approx(np.mean([x.time for x in preview.cars]), rel=0.1)
    assert outcome["passes"] >= 3
    assert not outcome["resets"]
    assert len(outcome["contacts"]) <= 4
    assert sum(column(outcome, "offRoad")) < 0.01 * sum(times)


def test_a_driver_passes_a_slow_car_whose_competence_it_is_not_told(race):
    (outcome,) = race((ring(radius=200), {"competences": [0, 1], "anonymous": True}))
    slow, quick = column(outcome, "time")
    assert is_clean(outcome)
    assert quick < slow


def test_cars_queue_on_a_narrow_road(race):
    (outcome,) = race((ring(width=3.5), {"competences": [0, 0.5, 1], "laps": 2}))
    assert is_clean(outcome)
    assert column(outcome, "time") == sorted(column(outcome, "time"))


def test_a_driver_gets_round_a_stopped_car_anywhere(race):
    dice = np.random.default_rng(4)
    turns, radii = dice.uniform(0.1, 5.5, 12), dice.uniform(56, 64, 12)
    cars = np.transpose([radii * np.cos(turns), radii * np.sin(turns), 0 * turns]).tolist()
    track = replace(ring(radius=60), shape="smooth")
    assert all(map(is_clean, race(*((track, {"parked": [car]}) for car in cars))))


def test_a_driver_waits_at_a_blocked_road_and_ignores_other_roads_and_decks(race):
    def row(y, z):
        return {"parked": [(600, y + side, z) for side in (-3.4, 0, 3.4)], "seconds": 40}

    free, blocked, *ignored = race(*((forked(), x) for x in ({}, row(0, 0), row(20, 0), row(0, 6))))
    assert not blocked["contacts"]
    assert 585 < blocked["cars"][0]["point"][0] < 595.5
    assert [column(each, "time") for each in ignored] == [column(free, "time")] * 2


def test_forks_follow_their_modes(race):
    cases = [
        (forked(), {}, []),
        (forked(open=True), {}, [3]),
        (forked(), {"levers": {3: True}}, [3]),
        (forked(open=True), {"levers": {3: False}}, []),
        (forked(mode="lead", lead=0), {}, []),
        (forked(mode="lead"), {"deficit": 49}, []),
        (forked(mode="lead"), {"deficit": 50}, [3]),
        (forked(mode="lead"), {"deficit": 49, "axes": "unreal"}, []),
        (forked(mode="lead"), {"deficit": 51, "axes": "unreal"}, [3]),
        (forked(mode="chance", probability=0), {}, []),
        (forked(mode="chance", probability=1), {}, [3]),
    ]
    outcomes = race(*(case[:2] for case in cases))
    assert [column(each, "routes") for each in outcomes] == [[case[2]] for case in cases]


def test_a_fork_just_after_the_grid_is_taken_on_the_first_lap(race):
    oval = circuit([(0, 0, 0), (15, 0, 0), (250, 0, 0), *OVAL])
    track = with_branch(oval, 2, [(90, -20), (170, -20)], 3, open=True)
    (outcome,) = race((track, {"competences": [1] * 4, "laps": 2}))
    assert column(outcome, "routes") == [[2, 2]] * 4


def test_chance_differs_by_seed_and_visit_but_not_by_company_or_respawns(race):
    track = with_branch(ring(12, 50), 5, [(-48, 48), (-65, 15)], 8, mode="chance")
    respawn = {"shoves": [{"progress": 95, "left": 0, "respawn": True}]}
    trials = [{"laps": 3, "seed": seed} for seed in range(6)]
    alone, in_company, respawned = (
        [len(each["cars"][0]["routes"]) for each in race(*((track, x | more) for x in trials))]
        for more in ({}, {"competences": [1, 0.7]}, respawn)
    )
    assert alone == in_company == respawned
    assert len(set(alone)) > 1
    assert {1, 2} & set(alone)


def test_a_car_that_is_pushed_on_to_the_other_road_stays_there(race):
    onto, off, wide = race(
        *(
            (
                forked(open=left == -8),
                {"shoves": [{"progress": 380, "left": left}], "seconds": 14.5},
            )
            for left in (8, -8, -10)
        )
    )
    (x, y, _) = np.transpose([column(each, "point")[0] for each in (onto, off, wide)])
    assert np.all((x > 500) & (x < 750))
    assert y == pytest.approx([20, 0, 0], abs=5)
    assert column(onto, "routes") == [[3]]
    assert column(onto, "offRoad")[0] + column(off, "offRoad")[0] < 0.2
    assert 0 < column(wide, "offRoad")[0] < 3


@pytest.mark.parametrize("seed", range(3))
def test_a_driver_resumes_after_respawns_among_crowded_forks(race, seed):
    places = np.sort(np.random.default_rng(seed).uniform(0, 2000, 40))
    shoves = [{"progress": each, "left": 0, "respawn": True} for each in places.tolist()]
    (outcome,) = race((tangle(seed), {"laps": 2, "seed": seed, "shoves": shoves}))
    assert is_clean(outcome)
    assert column(outcome, "routes")[0]


def test_a_field_stops_beyond_the_end_of_a_sprint(race):
    track = gameplay_level().track()
    (outcome,) = race((track, {"competences": WORST_FIRST}))
    end = exported(track)["paths"][0]["points"][-1][0] + track.vehicle.length
    assert is_clean(outcome)
    assert max(column(outcome, "speed")) < 0.1
    assert all(600 < x < end for x, _, _ in column(outcome, "point"))


def test_a_competence_is_kept_in_range_and_must_be_a_number(race):
    outcomes = race(*((ring(), {"competences": [x]}) for x in (-9, 0, 1, 9)))
    below, novice, expert, above = (column(each, "time") for each in outcomes)
    assert below == novice > expert == above
    with pytest.raises(AssertionError, match="Driver 0 needs numbers"):
        race((ring(), {"competences": ["high"]}))


def test_a_files_axes_change_nothing(race):
    track, field = figure_eight(8), {"competences": [0.5, 1]}
    first, *others = race(*((track, field | {"axes": x}) for x in ("blender", "unity", "unreal")))
    for each in others:
        assert column(each, "time") == pytest.approx(column(first, "time"), abs=0.05)


def test_an_update_reads_no_more_of_a_track_ten_times_as_long(race):
    trial = {"competences": [0.6, 1], "record": True, "seconds": 15}
    trial["shoves"] = [{"progress": 100, "left": -10}]
    short, long = race((ring(60, 200), trial), (ring(600, 2000), trial))
    assert 0 < long["mostReads"] <= 1.2 * short["mostReads"]


def test_gdscript_answers_as_typescript_does(race, tmp_path):
    field = {"competences": [0.3, 0.7, 1], "record": True, "seed": 3, "seconds": 20}
    shoves = [{"progress": 280, "left": 0, "respawn": True}, {"progress": 380, "left": 8}]
    trials = [
        (TRACKS["sample"](), field | {"deficit": 60, "seconds": 50}),
        (TRACKS["models' jump"](), field | {"anonymous": True, "seconds": 8}),
        (tangle(1), field),
        (forked(), field | {"shoves": shoves, "parked": [(200, 0, 0), (250, 0, 6)]}),
        (forked(), field | {"levers": {3: True}}),
    ]
    outcomes = race(*trials)
    jobs = json.loads((tmp_path / "trials.json").read_bytes())
    files = tmp_path / "calls.json", tmp_path / "answers.json"
    files[0].write_text(json.dumps([x | y for x, y in zip(jobs, outcomes, strict=True)]))
    project = runtime_project(tmp_path / "project")
    shutil.copy(SCRIPTS / "replay.gd", project)
    assert "leaked" not in run_godot(project, "-s", "replay.gd", "--", *files)
    answers = json.loads(files[1].read_bytes())
    for (track, _), outcome, answer in zip(trials, outcomes, answers, strict=True):
        plans = [[*x["plan"]["aim"], x["plan"]["speed"]] for x in outcome["calls"] if "plan" in x]
        misses = np.abs(np.subtract(plans, answer["plans"])).max(axis=1) / track.vehicle.length
        # Godot's vectors are single precision, so a choice can come one update sooner or later.
        assert np.mean(misses > 0.001) < 0.005
        assert answer["taken"] == column(outcome, "taken")
