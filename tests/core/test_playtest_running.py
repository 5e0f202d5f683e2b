"""Running a whole playtest."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest

from support.cheats import open_thumb
from support.checkouts import run_python
from support.chores import finished, is_running, workers_of
from support.races import with_shortcut
from support.tracks import ring, sprint, with_node
from trackwright import Level, PlaytestSettings, Race, TrackwrightError, playtest, save
from trackwright.playtesting import workers as module
from trackwright.playtesting.running import playtesting
from trackwright.playtesting.settings import race_settings

TRACK = with_shortcut(mode="chance")
FEW = PlaytestSettings(races=3, cars=3, laps=1, seed=5)
SMALL = ring(12, 40.0)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@cache
def alone():
    return playtest(TRACK, FEW, workers=1)


@pytest.fixture
def no_processes(monkeypatch):
    monkeypatch.setattr(module, "_python", lambda: pytest.fail("A worker was started"))


@pytest.fixture
def only_processes(monkeypatch):
    monkeypatch.setattr(module.Workers, "_run_here", lambda *_: pytest.fail("No worker started"))


def test_any_number_of_workers_gives_the_same_result_and_rising_progress(request):
    expected, shares = alone(), []
    request.getfixturevalue("only_processes")
    odd = with_node(TRACK, 2, properties={"on_touch": lambda: None})
    assert playtest(odd, FEW, workers=2, progress=shares.append) == expected
    assert shares == sorted(set(shares))
    assert (shares[0], shares[-1]) == (0.0, 1.0)
    assert len(shares) > FEW.races


def test_its_races_are_those_that_a_script_can_run():
    winners = [Race(TRACK, race_settings(FEW, i)).run().cars[0].car for i in range(FEW.races)]
    assert alone().wins_by_slot == tuple(map(winners.count, range(FEW.cars)))


@pytest.mark.exhaustive
def test_the_threads_of_the_callers_numpy_change_no_cheat(tmp_path, monkeypatch):
    save(Level((open_thumb(),)), tmp_path / "level.json")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    script = """if True:
        import sys, trackwright as tw
        track, few = tw.load(sys.argv[1]).track(), tw.PlaytestSettings(races=1, cars=1, laps=1)
        one, two = (tw.playtest(track, few, workers=count) for count in (1, 2))
        print(one.exploit is not None and one == two)"""
    command = [sys.executable, "-c", script, tmp_path / "level.json"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "True\n"


def test_a_lone_car_wins_every_race():
    lone = playtest(SMALL, PlaytestSettings(races=2, cars=1, laps=1))
    assert lone.wins_by_slot == (2,)


def test_the_field_is_as_large_as_the_grid_allows_unless_it_is_given():
    short, equal = sprint([(0, 0), (60, 0)]), PlaytestSettings(races=1, competence=(0.8, 0.8))
    cars = playtest(short, equal, workers=1).settings.cars
    assert 1 < cars < 8
    with pytest.raises(TrackwrightError, match=f"holds {cars} cars, not 8"):
        playtest(short, replace(equal, cars=8), workers=1)


def test_a_playtest_that_is_too_long_is_refused_by_its_workers(only_processes):
    with pytest.raises(TrackwrightError, match=r"A playtest with about .* fewer races, laps"):
        finished(playtesting(SMALL, PlaytestSettings(races=10_000, laps=500), workers=1))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"track": replace(with_node(SMALL, 2, next=2), name="Docks")}, "playtest .* in Docks: "),
        ({"track": Level((SMALL,))}, "must be a Track"),
        ({"settings": 30}, "must be a PlaytestSettings"),
        ({"workers": 0}, "from 1 to 256, not 0"),
        ({"workers": 257}, "from 1 to 256"),
        ({"workers": "all"}, "from 1 to 256"),
        ({"progress": True}, "must be a function"),
    ],
)
def test_bad_input_is_refused_before_any_work(arguments, cause, no_processes):
    with pytest.raises(TrackwrightError, match=cause):
        playtest(**{"track": SMALL, "workers": 2} | arguments)


@on_linux
def test_closing_the_steps_ends_the_worker_which_even_one_core_has(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {3})
    steps = playtesting(TRACK, PlaytestSettings(races=1000))
    while not (workers := workers_of(os.getpid())):
        assert next(steps) < 0.5
    steps.close()
    assert len(workers) == 1
    assert not is_running(workers[0])


@on_linux
@pytest.mark.parametrize(
    "error", [KeyboardInterrupt, pytest.param(OSError, marks=pytest.mark.slow)]
)
def test_an_exception_from_the_progress_cancels(error):
    workers = []

    def progress(share):
        if share:
            workers.extend(workers_of(os.getpid()))
            raise error

    with pytest.raises(error):
        playtest(TRACK, PlaytestSettings(races=1000), workers=2, progress=progress)
    assert len(workers) == 2
    assert not any(map(is_running, workers))


SCRIPT = """
import trackwright as tw
tw.playtesting.workers.Workers._run_here = None
print("Begun")
settings = tw.PlaytestSettings(races=3, cars=3, laps=1, seed=5)
print(tw.playtest(tw.load("level.json").track(), settings, workers=3).drivers)
"""


@pytest.mark.slow
def test_a_script_needs_no_guard(tmp_path):
    save(Level((TRACK,)), tmp_path / "level.json")
    (tmp_path / "script.py").write_text(SCRIPT)
    assert run_python("script.py", cwd=tmp_path) == f"Begun\n{alone().drivers}\n"
