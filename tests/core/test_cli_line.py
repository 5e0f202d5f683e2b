import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from support.tracks import ring, with_node
from trackwright import Level, Run, compile_track, load, save, speed_profile, write_run
from trackwright.cli import main

OTHER = replace(ring(12), name="Other")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Level((ring(200), OTHER)), "level.json")
    angles = np.linspace(0.0, 2.0 * np.pi, 300)
    for name, radius, pace in (("fast", 102.0, 3.0), ("slow", 98.0, 3.1)):
        points = radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        write_run(Run(pace * angles, points), f"{name}.csv")


@pytest.fixture
def line(capsys):
    def answer(*options):
        assert main(["line", "level.json", "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    return answer


def test_the_answer_the_level_and_the_points_agree(line):
    answer = line("--clearance", "2", "-o", "out.json", "--points", "points.csv")
    level = load("out.json")
    geometry = compile_track(level.track())
    assert answer["length"] == pytest.approx(2.0 * np.pi * 103.0, rel=1e-3)
    assert answer["lap_time"] == pytest.approx(speed_profile(geometry).lap_time, rel=1e-3)
    assert level.tracks[1] == load("level.json").tracks[1]
    assert Path("points.csv").read_text().startswith("x,y,z,speed\n")
    rows = np.loadtxt("points.csv", delimiter=",", skiprows=1)
    assert rows[:, :3] == pytest.approx(geometry.line, abs=1e-3)
    assert rows[:, 3] == pytest.approx(np.sqrt(12.0 * 103.0), rel=0.01)


def test_the_objective_the_vehicle_and_the_track_can_be_chosen(line):
    plain = line()
    assert line("--objective", "time")["lap_time"] < 0.99 * plain["lap_time"]
    assert line("--vehicle", "formula")["lap_time"] < 0.8 * plain["lap_time"]
    line("--track", "Other", "-o", "out.json")
    before, after = load("level.json").tracks, load("out.json").tracks
    assert [a == b for a, b in zip(before, after, strict=True)] == [True, False]


def test_learning_reports_its_laps(line):
    best = line("--learn", "slow.csv", "fast.csv")
    assert best["length"] == pytest.approx(2.0 * np.pi * 102.0, rel=1e-3)
    assert ([lap["run"] for lap in best["laps"]], best["uncrossed"]) == (["fast"], [])
    blended = line("--learn", "slow.csv", "--learn", "fast.csv", "--blend")
    assert 2.0 * np.pi * 100.0 < blended["length"] < best["length"] - 1.0


def test_a_narrow_road_warns_and_still_succeeds(line, capsys):
    assert line("--clearance", "6")["diagnostics"][0]["code"] == "narrower_than_clearance"
    assert main(["line", "level.json", "--clearance", "6"]) == 0
    assert "warning: The road is too narrow" in capsys.readouterr().out


def test_a_level_with_errors_writes_nothing(capsys):
    save(Level((with_node(ring(), 3, next=99),)), "broken.json", allow_errors=True)
    assert main(["line", "broken.json", "--points", "points.csv"]) == 1
    assert "node 99" in capsys.readouterr().err
    assert not Path("points.csv").exists()


@pytest.mark.parametrize(
    "options", [["--clearance", "-1"], ["--clearance", "nan"], ["--objective", "x"], ["--blend"]]
)
def test_wrong_usage_exits_with_2(options):
    with pytest.raises(SystemExit) as caught:
        main(["line", "level.json", *options])
    assert caught.value.code == 2
