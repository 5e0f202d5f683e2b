"""`trackwright score`."""

import json
from dataclasses import replace

import numpy as np
import pytest

from support.driving import along, straight
from support.tracks import ring
from trackwright import Level, Run, TrackwrightError, compile_track, save, score, write_run
from trackwright.cli import main

RING = compile_track(ring())
STATIONS = np.arange(-8, RING.length + 20, 4.0)


@pytest.fixture
def files(tmp_path):
    save(Level((ring(), replace(straight(), name="Drag"))), tmp_path / "level.json")
    write_run(Run((STATIONS + 8) / 20, along(RING, STATIONS)), tmp_path / "run.csv")
    return [str(tmp_path / "level.json"), str(tmp_path / "run.csv")]


def test_json_has_the_laps_the_progress_of_each_row_and_the_events(files, capsys):
    assert main(["score", *files, "--json", "--laps", "1"]) == 0
    data = json.loads(capsys.readouterr().out)
    assert data["laps"] == 1
    assert data["progress"] == pytest.approx(STATIONS, abs=1e-3)
    assert [event["kind"] for event in data["events"]] == ["lap", "finish"]
    assert data["events"][0]["time"] == pytest.approx((RING.length + 8) / 20, abs=1e-3)


def test_people_get_the_lap_times(files, capsys):
    assert main(["score", *files]) == 0
    assert f"lap 1 in {(RING.length + 8) / 20:.2f}"[:-1] in capsys.readouterr().out


def test_another_track_is_chosen_by_name(files, capsys):
    assert main(["score", *files, "--track", "Drag"]) == 0
    assert capsys.readouterr().out.startswith("Drag: 0 laps")


def test_a_missing_run_is_one_sentence(files, capsys):
    assert main(["score", files[0], "gone.csv"]) == 1
    error = capsys.readouterr().err
    assert "gone.csv" in error
    assert error.count("\n") == 1


def test_a_faulty_run_is_refused_by_its_sample():
    with pytest.raises(TrackwrightError, match="lap, sample 3: Time runs backwards"):
        score(RING, Run(np.array([0.0, 2.0, 1.0]), np.zeros((3, 2)), "lap"))
    with pytest.raises(TrackwrightError, match="one point"):
        score(RING, Run(np.zeros(3), np.zeros((2, 2))))
