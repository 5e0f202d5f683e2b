"""The commands `info`, `check` and `convert`."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from support.levels import rich_level
from support.shared import ROOT
from support.towns import star
from support.tracks import ring, sprint, with_node
from trackwright import Level, Link, check, load, save
from trackwright.cli import _parser, main
from trackwright.formats import WRITE_SUFFIXES, map_frame

BROKEN = Level((with_node(ring(6), 4, next=99),), replace(star(), links=(Link(1, 77),)))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save(rich_level(), "good.json")
    save(BROKEN, "broken.json", allow_errors=True)

    def run(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    return run


def test_the_manual_has_every_flag_and_no_other():
    commands = _parser()._subparsers._group_actions[0].choices.values()
    flags = {x for each in commands for x in each._option_string_actions if x.startswith("--")}
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    assert set(re.findall(r"--[a-z][a-z-]*", page)) == flags | {"--version"}


def test_info(run):
    save(Level((sprint([(0, 0), (30, 40), (60, 80)]),), star()), "small.tmx")
    status, out, _ = run("info small.tmx --json")
    data = json.loads(out)
    expected = {"name": "Sprint", "closed": False, "nodes": 3, "sectors": 2, "length": 100}
    assert status == 0
    assert data["tracks"][0].items() >= expected.items()
    assert data["roads"] == {"side": "right", "waypoints": 5, "links": 4, "lanes": 8, "length": 320}
    assert "Sprint: sprint, 100.0 m" in run("info small.tmx")[1]


def test_check_covers_tracks_and_roads_with_errors_first():
    found = [(each.severity, each.track, each.code) for each in check(BROKEN)]
    assert found[:2] == [("error", "Circuit", "dangling_link"), ("error", None, "dangling_link")]
    assert {severity for severity, *_ in found[2:]} == {"warning"}


@pytest.mark.parametrize("command", ["info", "check"])
def test_errors_give_an_answer_and_status_1(run, command):
    assert run(f"{command} good.json")[::2] == (0, "")
    status, out, err = run(f"{command} broken.json --json")
    assert (status, bool(json.loads(out))) == (1, True)
    assert "2 errors, the first in Circuit: Node 4" in err


def test_check_lists_diagnostics(run):
    first = json.loads(run("check broken.json --json")[1])["diagnostics"][0]
    assert (first["code"], first["severity"], first["nodes"]) == ("dangling_link", "error", [4])
    assert first["message"] in run("check broken.json")[1]


def test_warnings_alone_give_status_0(run):
    save(Level((ring(6, width=1.0),)), "narrow.json")
    status, out, _ = run("check narrow.json")
    assert (status, out.split()[0]) == (0, "warning:")


@pytest.mark.parametrize("suffix", WRITE_SUFFIXES)
def test_convert_follows_the_extension(run, tmp_path, suffix):
    assert run(f"convert good.json out{suffix.upper()}")[0] == 0
    save(rich_level(), f"expected{suffix}")
    made, expected = tmp_path / f"out{suffix.upper()}", tmp_path / f"expected{suffix}"
    assert made.read_bytes() == expected.read_bytes()


def test_convert_options(run, tmp_path):
    run("convert good.json a.json --axes unity --no-derived --track Sprint")
    document = json.loads((tmp_path / "a.json").read_text("utf-8"))
    (track,) = document["tracks"]
    assert (document["axes"], track["name"], "derived" in track) == ("unity", "Sprint", False)
    (tmp_path / "a.tmx").write_text("not a map")
    run("convert good.json a.tmx --profile numbered --pixels-per-metre 9 --no-merge")
    assert map_frame(Level(), "a.tmx").pixels_per_metre == 9
    assert len(load("a.tmx").track().nodes) == 24
    assert "picture top.png is not there" in run("convert good.json a.tmx --image top.png")[2]


@pytest.mark.parametrize("source", ["broken.json", "missing.json"])
def test_a_refusal_is_one_line_and_leaves_the_output(run, tmp_path, source):
    (tmp_path / "out.json").write_text("earlier")
    status, out, err = run(f"convert {source} out.json")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert (tmp_path / "out.json").read_text() == "earlier"


def test_work_in_progress_converts_on_request(run):
    assert run("convert broken.json out.json --allow-errors")[0] == 0
    assert load("out.json") == BROKEN


@pytest.mark.parametrize(
    "line",
    ["convert good.json", "convert good.json a.json --axes maya", "info a --pixels-per-metre 0"],
)
def test_wrong_usage_gives_status_2(run, line):
    with pytest.raises(SystemExit, match="2"):
        run(line)


def test_a_reader_that_leaves_early_causes_no_traceback():
    level = ROOT / "tests" / "fixtures" / "version1" / "level.json"
    code = "import sys, trackwright.cli as cli; sys.exit(cli.main())"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, "info", level], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
