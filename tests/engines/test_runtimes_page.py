"""The hash and the examples on the runtimes' page, in both languages."""

import itertools
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.engines import run_godot, run_node
from support.sample import sample_level
from support.shared import ROOT
from support.vectors import runtime_project
from trackwright import save

pytestmark = pytest.mark.slow
SCRIPTS = Path(__file__).parent / "driving"
PINNED = {
    (0, 0, 0, 0): 2139659342,
    (1, 2, 3, 4): 1518079529,
    (-1, 2**31 - 1, -(2**31), 2**32 - 1): 3110426280,
}


def block(language):
    page = (ROOT / "docs/runtimes.md").read_text("utf-8")
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def draws_in_node(keys, folder):
    (folder / "keys.json").write_text(json.dumps(keys))
    return json.loads(run_node(SCRIPTS / "draws.ts", folder, folder / "keys.json"))


def test_every_language_gives_the_same_draws(tmp_path):
    keys = [*PINNED, *np.random.default_rng(1).integers(-(2**31), 2**32, (2000, 4)).tolist()]
    in_node = draws_in_node(keys, tmp_path)
    project = runtime_project(tmp_path / "project")
    shutil.copy(SCRIPTS / "draws.gd", project)
    said = run_godot(project, "-s", "draws.gd", "--", tmp_path / "keys.json")
    page = {}
    exec(block("python"), page)
    assert in_node[:3] == list(PINNED.values())
    assert json.loads(said.splitlines()[-1]) == in_node
    assert [page["draw"](*key) * 2**32 for key in keys] == in_node


def test_small_keys_give_even_and_unrelated_draws(tmp_path):
    keys = list(itertools.product(range(16), repeat=4))
    draws = np.reshape(draws_in_node(keys, tmp_path), (16,) * 4) / 2**32
    assert len(np.unique(draws)) > len(keys) - 5
    for axis in range(4):
        pairs = [draws.take(range(first, 16, 2), axis).ravel() for first in (0, 1)]
        counts = np.histogram2d(*pairs, bins=10, range=[(0, 1)] * 2)[0]
        # Chi-squared with 99 degrees of freedom is outside this once in a thousand times.
        assert 59 < ((counts - counts.mean()) ** 2).sum() / counts.mean() < 152


def test_the_examples_race_alike(tmp_path, monkeypatch):
    project = runtime_project(tmp_path / "project")
    save(sample_level(), project / "game.json", all_keys=True, axes="godot")
    (project / "example.gd").write_text(block("gdscript"))
    shutil.copytree(ROOT / "runtimes/typescript", tmp_path / "runtimes/typescript")
    (tmp_path / "example.ts").write_text(block("ts"))
    monkeypatch.chdir(project)
    lap = json.loads(Path("game.json").read_bytes())["tracks"][0]["derived"]["lap_time"]
    for said in run_node(tmp_path / "example.ts", tmp_path), run_godot(project, "-s", "example.gd"):
        cars, times = np.array([line.split() for line in said.splitlines()[-4:]], float).T
        assert cars[0] == 3
        assert sorted(cars) == [0, 1, 2, 3]
        assert lap < times[0] < times[-1] < 1.5 * lap
