"""The test vectors are true, and a tracker for the first release works on today's files."""

import json
import runpy

import numpy as np
import pytest

from support.drawings import drawing
from support.driving import along, timed
from support.shared import ROOT
from support.vectors import SHIPPED, faults, jobs_of, make, play_python
from trackwright import Level, compile_track, load, read_run, save, score
from trackwright.formats.axes import AXES

VECTORS = ROOT / "examples" / "vectors"
EXPECTED = {
    folder + each["run"]: each
    for folder in ("", "cuts/", "rules/")
    for each in json.loads((VECTORS / folder / "expected.json").read_bytes())
}
KINDS = {
    "two_laps.csv": ["lap", "lap", "finish"],
    "no_heights.csv": ["lap"],
    "shortcut.csv": ["route_changed"],
    "run_off.csv": [],
    "rejoin.csv": ["off_track", "rejoin"],
    "cut.csv": ["off_track", "cut"],
    "wrong_way.csv": ["wrong_way"],
    "sprint.csv": ["finish"],
    "cuts/apexes.csv": [*["off_track", "rejoin"] * 4, "lap"],
    "cuts/small_cuts.csv": ["off_track", "rejoin", "off_track", "cut"],
    "cuts/failure_path.csv": ["wrong_way", "off_track", "cut"],
    "cuts/checkpoints.csv": [*["off_track", "rejoin"] * 2, "lap"],
    "cuts/missed.csv": ["off_track", "cut", "rejoin"],
    "rules/upper_deck.csv": [],
    "rules/lower_deck.csv": [],
    "rules/in_the_air.csv": [],
    "rules/fall.csv": ["off_track", "cut"],
    "rules/grid.csv": [],
    "rules/tie.csv": [],
    "rules/paddock.csv": ["off_track", "rejoin"],
    "rules/a_cut_a_lap.csv": ["off_track", "rejoin", "lap", "off_track", "rejoin"],
    "rules/cut_stays.csv": ["off_track", "cut"],
    "rules/cut_reset.csv": ["off_track", "cut"],
    "rules/back_a_little.csv": ["off_track", "rejoin"],
    "rules/back_a_lot.csv": ["off_track", "rejoin"],
    "rules/lap_on_rejoin.csv": ["off_track", "rejoin", "lap", "finish"],
    "rules/wrong_way_twice.csv": ["wrong_way", "wrong_way"],
    "rules/sparse.csv": ["lap", "finish"],
    "rules/sparse_cut.csv": ["off_track", "cut"],
    "rules/round_a_checkpoint.csv": ["off_track", "cut"],
    "rules/under_the_road.csv": ["off_track"],
}


def level_of(run):
    return (VECTORS / run).with_name("level.json")


@pytest.fixture
def port(monkeypatch):
    """The code of the first release's porting page."""
    monkeypatch.chdir(VECTORS)
    return runpy.run_path(str(ROOT / "tests" / "fixtures" / "version1" / "porting.txt"))


def test_each_run_shows_what_it_is_named_for():
    assert {run: [e["kind"] for e in each["events"]] for run, each in EXPECTED.items()} == KINDS


@pytest.mark.parametrize("run", [run for run in KINDS if not EXPECTED[run]["resets"]])
def test_the_package_gives_the_expected_values(run):
    expected = EXPECTED[run]
    geometry = compile_track(load(level_of(run)).track(expected["track"]))
    result = score(geometry, read_run(VECTORS / run), laps=expected["race_laps"])
    assert result.progress == pytest.approx(expected["progress"], abs=1e-4)
    assert [(e.kind, e.time) for e in result.events] == [
        (e["kind"], pytest.approx(e["time"], abs=1e-4)) for e in expected["events"]
    ]


@pytest.mark.parametrize("folder", SHIPPED, ids=lambda folder: folder.name)
def test_the_package_gives_the_flags_the_respawns_and_the_standings(folder):
    jobs = jobs_of(folder)
    assert list(map(faults, jobs, play_python(jobs))) == [[]] * len(jobs)


@pytest.mark.slow
def test_the_script_makes_the_vectors_that_are_shipped(tmp_path):
    make.main(tmp_path)
    for run in KINDS:
        made = read_run(tmp_path / "vectors" / run)
        assert made.points == pytest.approx(read_run(VECTORS / run).points, abs=1e-3)
    for folder in SHIPPED:
        made = tmp_path / "vectors" / folder.relative_to(VECTORS)
        assert load(made / "level.json") == load(folder / "level.json")
        for new, shipped in zip(jobs_of(made), jobs_of(folder), strict=True):
            assert faults(shipped, new["expected"]) == []


@pytest.mark.parametrize("axes", [None, *AXES])
@pytest.mark.parametrize("run", [run for run in KINDS if "/" not in run])
def test_the_first_port_passes_its_vectors_as_shipped_and_on_any_axes(port, run, axes, tmp_path):
    expected, log, level = EXPECTED[run], read_run(VECTORS / run), level_of(run)
    if axes:
        save(load(level), level := tmp_path / "level.json", axes=axes)
    rows = list(zip(log.times.tolist(), log.points.tolist(), strict=True))
    car = port["Car"](
        port["read_track"](level, expected["track"]), 0, expected["race_laps"], *rows[0]
    )
    progress, allowed = [], []
    for row in rows:
        car.update(*row)
        progress.append(car.progress)
        allowed.append(0.01 if car.driven is None else 2.0)
    assert (np.abs(np.subtract(progress, expected["progress"])) <= allowed).all()
    assert [(kind, time) for time, kind in car.events] == [
        (e["kind"], pytest.approx(e["time"], abs=0.001 if e["kind"] in ("lap", "finish") else 0.1))
        for e in expected["events"]
    ]


def assert_agrees(port, track, run, folder, axes):
    save(Level((track,)), folder / "level.json", axes=axes)
    rows = list(zip(run.times.tolist(), run.points.tolist(), strict=True))
    car = port["Car"](port["read_track"](folder / "level.json"), 0, 2, *rows[0])
    progress = [car.update(*row) or car.progress for row in rows]
    expected = score(compile_track(track), run, laps=2)
    assert car.laps == expected.laps == 2
    assert car.finish_time == pytest.approx(sum(expected.lap_times), abs=0.001)
    assert progress == pytest.approx(expected.progress, abs=0.01)


@pytest.mark.parametrize(("seed", "axes"), list(enumerate(AXES)))
def test_the_first_port_follows_a_car_from_edge_to_edge_of_a_smooth_banked_track(
    port, seed, axes, tmp_path
):
    track = drawing(seed, hills=1.0, banks=10.0)  # It needs a change for steep banks.
    geometry = compile_track(track)
    stations = np.arange(-5.0, 2 * geometry.length + 9, 0.9)
    run = timed(along(geometry, stations, 0.9 * np.sin(stations / 30)))
    assert_agrees(port, track, run, tmp_path, axes)
