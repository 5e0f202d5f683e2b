"""A playtest's workers inside Blender, where the core is a part of the extension."""

import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from support.blender import installed, own
from support.chores import finished
from support.tracks import ring
from trackwright import PlaytestSettings, playtest


def test_workers_give_the_wheels_result_and_leave_blender_as_it_was(monkeypatch):
    core, track, few = installed("core"), ring(12, 40.0), {"races": 2, "cars": 2, "laps": 1}
    workers = installed("core.playtesting.workers").Workers
    monkeypatch.setattr(workers, "_run_here", lambda *_: pytest.fail("No worker started"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    folder = Path(core.__file__).parents[1]
    before = set(folder.rglob("*")), list(sys.path)

    playtesting = installed("core.playtesting.running").playtesting
    result = finished(playtesting(own(track), core.PlaytestSettings(**few), workers=1))
    assert (set(folder.rglob("*")), sys.path) == before
    assert type(result) is core.Playtest
    assert asdict(result) == asdict(playtest(track, PlaytestSettings(**few), workers=1))
