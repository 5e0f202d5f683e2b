"""`trackwright traffic`."""

import json

import pytest

from support.towns import all_stop_grid
from support.trace_checker import read_trace
from trackwright import Level, save
from trackwright.cli import main


@pytest.fixture
def level(tmp_path):
    save(Level(roads=all_stop_grid()), tmp_path / "town.json")
    return str(tmp_path / "town.json")


def test_it_prints_throughput_waits_and_gridlocks(level, capsys):
    assert main(["traffic", level]) == 0
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("20 cars for 60 s", "Throughput", "Mean wait"))
    assert "Gridlocks: 0" in printed


def test_it_gives_json_and_a_trace(level, tmp_path, capsys):
    path = tmp_path / "trace.csv"
    options = ["--cars", "7", "--seconds", "30", "--seed", "3", "--json"]
    assert main(["traffic", level, *options, "--trace", str(path)]) == 0
    data = json.loads(capsys.readouterr().out)
    assert (data["cars"], data["seconds"], data["gridlocks"]) == (7, 30.0, 0)
    assert len(data["junctions"]) == 12
    assert data["throughput"] == pytest.approx(2 * sum(x["passed"] for x in data["junctions"]))
    assert read_trace(path).places.shape == (301, 7)
    assert main(["traffic", level, *options]) == 0
    assert json.loads(capsys.readouterr().out) == data


def test_too_many_cars_are_refused_with_the_number_that_fit(level, capsys):
    assert main(["traffic", level, "--cars", "9999"]) == 1
    assert "Only 274 cars fit" in capsys.readouterr().err


@pytest.mark.parametrize("option", [["--cars", "0"], ["--seconds", "inf"], ["--seed", "x"]])
def test_wrong_usage_exits_with_2(level, option):
    with pytest.raises(SystemExit, match="2"):
        main(["traffic", level, *option])
