"""`trackwright fix`, and the refusals that name it."""

import json
import shlex
from pathlib import Path

import pytest

from support.rough_tracks import hairpins
from support.tracks import ring, with_node
from trackwright import Level, check, load, save
from trackwright.cli import main


@pytest.fixture(autouse=True)
def tangled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Level((hairpins(2),)), "my track.json", allow_errors=True, axes="unreal")


def test_it_writes_the_mended_level_on_the_files_axes(capsys):
    assert main(["fix", "my track.json", "-o", "out.json", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (len(answer["fixed"]), answer["diagnostics"], answer["output"]) == (2, [], "out.json")
    assert check(load("out.json")) == ()
    assert json.loads(Path("out.json").read_text())["axes"] == "unreal"


def test_without_an_output_it_only_tells(capsys, tmp_path):
    assert main(["fix", "my track.json"]) == 0
    assert capsys.readouterr().out.count("would fix: Sprint: Untangled") == 2
    assert len(list(tmp_path.iterdir())) == 1


def test_it_never_writes_over_its_input():
    before = Path("my track.json").read_bytes()
    assert main(["fix", "my track.json", "-o", "my track.json"]) == 1
    assert Path("my track.json").read_bytes() == before


def test_errors_that_remain_go_only_into_json_and_name_no_command(capsys):
    save(Level((hairpins(1), with_node(ring(), 3, bank=80.0))), "bad.json", allow_errors=True)
    assert main(["fix", "bad.json", "-o", "out.tmx"]) == 1
    assert "out.tmx was not written" in capsys.readouterr().err
    assert not Path("out.tmx").exists()
    assert main(["fix", "bad.json", "-o", "out.json"]) == 1
    assert [each.code for each in check(load("out.json"))] == ["bad_value"]
    assert main(["check", "out.json"]) == 1
    assert "trackwright fix" not in capsys.readouterr().err


@pytest.mark.parametrize("command", ["check", "info", "race", "line", "playtest", "convert x.tmx"])
def test_a_refusal_names_a_command_that_works(command, capsys):
    name, *rest = command.split()
    assert main([name, "my track.json", *rest, "--vehicle", "kart", "--scale", "2"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    advice = line.partition(" To mend them, run: trackwright ")[2]
    assert advice == "fix 'my track.json' --vehicle kart --scale 2 -o 'my track-fixed.json'"
    assert main(shlex.split(advice)) == 0
    assert check(load("my track-fixed.json")) == ()
