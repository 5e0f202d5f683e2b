"""`trackwright playtest`."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import asdict, replace

import pytest

from support.chores import is_running, workers_of
from support.tracks import ring
from trackwright import VEHICLES, Level, PlaytestSettings, playtest, save
from trackwright.cheats.found import Cut, Exploit, Remedy
from trackwright.cli import main
from trackwright.cli.commands import playtest as command

TRACK = replace(ring(12, 40.0), name="Docks")
QUICK = ["--races", "2", "--cars", "2", "--laps", "1", "--workers", "1"]


@pytest.fixture
def level(tmp_path):
    save(Level((replace(ring(), name="First"), TRACK)), tmp_path / "level.json")
    return str(tmp_path / "level.json")


def test_it_gives_the_librarys_playtest(level, capsys):
    options = ["--track", "Docks", "--seed", "-4", "--competence", "0.3", "0.9"]
    assert main(["playtest", level, *QUICK, *options, "--vehicle", "kart", "--json"]) == 0
    out, err = capsys.readouterr()
    settings = PlaytestSettings(races=2, cars=2, laps=1, seed=-4, competence=(0.3, 0.9))
    expected = playtest(replace(TRACK, vehicle=VEHICLES["kart"]), settings, workers=1)
    data = json.loads(out)
    assert data == json.loads(json.dumps(asdict(expected)))
    assert (sum(data["wins_by_slot"]), data["exploit"], err) == (2, None, "")
    assert isinstance(data["findings"], list)


@pytest.fixture(scope="module")
def fair():
    return playtest(TRACK, PlaytestSettings(races=1, cars=2, laps=1), workers=1)


@pytest.mark.parametrize(
    ("gain", "most", "reason"),
    [
        (None, "0", ""),
        (2.0, None, ""),
        (2.0, "2", ""),
        (6.24, "0", "gains 6.2 s, which is more than --max-gain 0."),
        (2.004, "2", "gains 2.004 s, which is more than --max-gain 2."),
    ],
)
def test_a_cheat_that_gains_too_much_fails_the_command_which_still_answers(
    gain, most, reason, fair, level, tmp_path, capsys, monkeypatch
):
    path = ((0.0, 0.0, 0.0), (9.0, 0.0, 0.0))
    exploit = gain and Exploit(gain=gain, lap_time=9.0, path=path, times=(0.0, 9.0), cuts=())
    monkeypatch.setattr(command, "playtest", lambda *_, **__: replace(fair, exploit=exploit))
    options = ["--report", str(tmp_path / "out.html"), *["--max-gain", most] * bool(most)]
    assert main(["playtest", level, *options]) == bool(reason)
    out, err = capsys.readouterr()
    assert err == (reason and f"trackwright: A cheat on Docks {reason}\n")
    assert "Docks" in out
    assert "Docks" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_minor_cuts_count_together_where_there_is_no_cheat(fair, level, capsys, monkeypatch):
    path = ((0.0, 0.0, 0.0), (9.0, 0.0, 0.0))
    cut = Cut(gain=0.4, path=path, position=path[0], leaves=0, rejoins=2, skips=1, fix=Remedy())
    monkeypatch.setattr(command, "playtest", lambda *_, **__: replace(fair, minor=(cut, cut)))
    assert main(["playtest", level, "--max-gain", "1"]) == 0
    assert main(["playtest", level, "--max-gain", "0.5"]) == 1
    assert "minor cuts on Docks gains 0.8 s" in capsys.readouterr().err


def test_a_report_that_cannot_be_written_is_refused_first(level, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(command, "playtest", lambda *_, **__: pytest.fail("The work began"))
    (tmp_path / "mine.html").write_text("<html><p>My own page</p></html>")
    for path, cause in (
        (tmp_path / "gone" / "out.html", "folder does not exist"),
        (tmp_path / "mine.html", "may not replace"),
        (level, "same file"),
        ("", "Cannot write"),
    ):
        assert main(["playtest", level, "--report", str(path)]) == 1
        assert cause in capsys.readouterr().err


def test_a_track_with_errors_is_refused_by_name(tmp_path, capsys):
    nodes = [{"id": i, "position": [90 * i, 0, 0], "next": 2} for i in (1, 2)]
    broken = {"format": "trackwright", "version": 1, "tracks": [{"name": "Docks", "nodes": nodes}]}
    (tmp_path / "level.json").write_text(json.dumps(broken))
    report = tmp_path / "out.html"
    assert main(["playtest", str(tmp_path / "level.json"), "--report", str(report)]) == 1
    out, err = capsys.readouterr()
    assert "Docks" in err
    assert "leads to itself" in err
    assert (out, report.exists()) == ("", False)


@pytest.mark.parametrize(
    "wrong", ["--races=0", "--workers=0", "--max-gain=-1", "--max-gain=nan", "--seed=1.5"]
)
def test_wrong_usage(level, wrong):
    with pytest.raises(SystemExit, match="2"):
        main(["playtest", level, wrong])


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(level, tmp_path):
    screen, terminal = os.openpty()
    code = "import sys; from trackwright.cli import main; sys.exit(main())"
    options = [level, "--races", "100", "--workers", "2", "--report", tmp_path / "out.html"]
    with subprocess.Popen(
        [sys.executable, "-c", code, "playtest", *options],
        stdout=subprocess.PIPE,
        stderr=terminal,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while shown.count(b"%") < 2:
            shown += os.read(screen, 1000)
        workers = workers_of(process.pid)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=30)[0] == b""
    shown += os.read(screen, 10_000)
    os.close(screen)
    assert process.returncode == 130
    assert shown.startswith(b"\rPlaytest [")
    assert shown.endswith(b"  \r")
    assert b"\n" not in shown
    assert len(workers) == 2
    assert not any(map(is_running, workers))
    assert [each.name for each in tmp_path.iterdir()] == ["level.json"]


def test_a_name_gives_the_terminal_no_orders(tmp_path, capsys):
    save(Level((replace(TRACK, name="Docks\x1b[31m\x9b"),)), tmp_path / "level.json")
    assert main(["playtest", str(tmp_path / "level.json"), *QUICK]) == 0
    assert "Docks?[31m?" in capsys.readouterr().out
