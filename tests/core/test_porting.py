"""The test vectors are true, and the port that the manual builds passes them."""

import json
import re

import numpy as np
import pytest

from support.drawings import drawing
from support.driving import along, timed
from support.ledges import hillside
from support.pit_lanes import pit_stop, with_pit_lane
from support.shared import ROOT
from support.vectors import make
from trackwright import Level, Locator, compile_track, load, read_run, save, score
from trackwright.formats.axes import AXES

VECTORS = ROOT / "examples" / "vectors"
EXPECTED = {
    folder + each["run"]: each
    for folder in ("", "cuts/")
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
}


def level_of(run, folder=VECTORS):
    return (folder / run).with_name("level.json")


@pytest.fixture
def port(monkeypatch):
    """What the page's code defines, with nothing but JSON to go on."""
    page = (ROOT / "docs" / "porting.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL))
    assert re.findall(r"import (\w+)", code) == ["json", "math"]
    monkeypatch.chdir(VECTORS)
    names = {}
    exec(code, names)
    return names


def test_each_run_shows_what_it_is_named_for():
    assert {run: [e["kind"] for e in each["events"]] for run, each in EXPECTED.items()} == KINDS


@pytest.mark.parametrize("run", KINDS)
def test_the_package_gives_the_expected_values(run):
    expected = EXPECTED[run]
    geometry = compile_track(load(level_of(run)).track(expected["track"]))
    result = score(geometry, read_run(VECTORS / run), laps=expected["race_laps"])
    assert result.progress == pytest.approx(expected["progress"], abs=1e-4)
    assert [(e.kind, e.time) for e in result.events] == [
        (e["kind"], pytest.approx(e["time"], abs=1e-4)) for e in expected["events"]
    ]


def test_the_script_makes_the_vectors_that_are_shipped(tmp_path):
    make.main(tmp_path)
    for run in KINDS:
        assert load(level_of(run, tmp_path / "vectors")) == load(level_of(run))
        made = read_run(tmp_path / "vectors" / run)
        assert made.points == pytest.approx(read_run(VECTORS / run).points, abs=1e-3)


@pytest.mark.parametrize("axes", [None, *AXES])
@pytest.mark.parametrize("run", KINDS)
def test_the_port_passes_the_vectors_as_shipped_and_on_any_axes(port, run, axes, tmp_path):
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
def test_the_port_follows_a_car_from_edge_to_edge_of_a_smooth_banked_track(
    port, seed, axes, tmp_path
):
    track = drawing(seed, hills=1.0, banks=40.0)
    geometry = compile_track(track)
    stations = np.arange(-5.0, 2 * geometry.length + 9, 0.9)
    run = timed(along(geometry, stations, 0.9 * np.sin(stations / 30)))
    assert_agrees(port, track, run, tmp_path, axes)


@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_the_port_counts_a_lap_that_ends_in_the_pit_lane(port, shape, tmp_path):
    track = with_pit_lane(shape)
    assert_agrees(port, track, pit_stop(compile_track(track), laps=2), tmp_path, "unreal")


@pytest.mark.parametrize("axes", AXES)
def test_a_crease_gives_the_height_of_the_bank_that_a_branch_leaves(port, axes, tmp_path):
    track = hillside(0, "straight", bank=20.0)
    save(Level((track,)), tmp_path / "level.json", axes=axes)
    locator, gaps = Locator(compile_track(track)), []
    for sector in port["read_track"](tmp_path / "level.json")["sectors"]:
        sides = [[port["ground"](x, axes) for x in side] for side in sector.get("crease", ())]
        for weights in np.random.default_rng(0).dirichlet(np.ones(4), 20) if sides else ():
            x, y, _ = weights @ sector["corners"]
            found = max(port["height"]({"corners": side}, (x, y)) for side in sides)
            gaps.append(found - locator.locate(x, y).height)
    assert len(gaps) > 100
    assert np.abs(gaps).max() < 0.02
