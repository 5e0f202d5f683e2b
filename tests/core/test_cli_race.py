"""`trackwright race`."""

import json

import numpy as np
import pytest

from support.races import raced, with_shortcut
from trackwright.cli import main
from trackwright.formats import save
from trackwright.level import Level


@pytest.fixture
def level(tmp_path):
    save(Level((with_shortcut(mode="chance"),)), tmp_path / "level.json")
    return str(tmp_path / "level.json")


def test_it_gives_the_librarys_race_and_its_trace(level, tmp_path, capsys):
    trace = tmp_path / "trace.csv"
    options = ["--cars", "3", "--laps", "1", "--seed", "4", "--trace", str(trace), "--json"]
    assert main(["race", level, *options]) == 0
    data = json.loads(capsys.readouterr().out)
    race = raced(with_shortcut(mode="chance"), cars=3, laps=1, seed=4)
    for row, result in zip(data["results"], race.results().cars, strict=True):
        for key in ("car", "place", "finished", "time", "best_lap", "resets"):
            assert row[key] == getattr(result, key)
    assert data["branches"][0]["visits"] == 3
    rows = np.genfromtxt(trace, delimiter=",", names=True)
    assert rows.dtype.names == ("t", "car", "x", "y", "z", "heading", "speed")
    assert rows["x"].reshape(-1, 3) == pytest.approx(race.recording().positions[..., 0], abs=1e-2)
    assert np.diff(rows["t"][::3]).max() <= 0.1


def test_it_prints_a_table_and_takes_a_preset_and_a_competence(level, capsys):
    winners = []
    for preset in ("formula", "kart"):
        options = ["--cars", "1", "--laps", "1", "--competence", "1", "1", "--vehicle", preset]
        assert main(["race", level, *options]) == 0
        header, winner, *_ = capsys.readouterr().out.splitlines()
        assert header.split()[:4] == ["Place", "Car", "Competence", "Time"]
        winners.append(winner.split())
    assert winners[0][2] == "1.00"
    assert winners[0][3] < winners[1][3]


def test_a_refusal_is_one_sentence_and_writes_no_trace(level, tmp_path, capsys):
    nodes = [
        {"id": 1, "position": [0, 0, 0], "next": 2},
        {"id": 2, "position": [90, 0, 0], "next": 2},
    ]
    broken = {"format": "trackwright", "version": 1, "tracks": [{"nodes": nodes}]}
    (tmp_path / "broken.json").write_text(json.dumps(broken))
    trace = tmp_path / "trace.csv"
    for arguments, cause in (
        ([level, "--cars", "5000"], "not 5000"),
        ([level, "--track", "Other"], "no track named"),
        ([str(tmp_path / "broken.json")], "leads to itself"),
    ):
        assert main(["race", *arguments, "--trace", str(trace)]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
    assert not trace.exists()
    with pytest.raises(SystemExit, match="2"):
        main(["race", level, "--laps", "0"])
