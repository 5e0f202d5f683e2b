"""What a contributor runs, in a checkout with nothing beside it."""

import hashlib
import os
import re
import shlex
import shutil
import sys
from itertools import pairwise, product

import pytest

from support.checkouts import copy_checkout, run
from support.shared import ROOT, require, slow_except

CI = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
STAGES = re.findall(r"^stage_(\w+)\(\)", CI, re.M)


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path)


@pytest.mark.parametrize("name", slow_except(["queries", "overlay", "bake"], "queries"))
def test_a_benchmark_without_its_circuit_fails_and_says_how_to_get_it(checkout, name):
    status, said = run(sys.executable, f"benchmarks/{name}.py", cwd=checkout)
    assert status == 1
    assert "run `uv run tools/circuits.py`" in said


def test_the_traffic_benchmark_fails_without_sumo(checkout):
    status, said = run(sys.executable, "benchmarks/traffic.py", cwd=checkout, PATH="")
    assert status == 1
    assert "needs SUMO" in said


def test_circuits_are_fetched_once_and_only_with_the_right_digest(checkout, tmp_path):
    def fetch():
        mirror = {"TRACKWRIGHT_CIRCUITS_URL": published.parents[1].as_uri()}
        return run(sys.executable, "tools/circuits.py", cwd=checkout, **mirror)

    published, content = tmp_path / "mirror" / "tracks" / "Ring.csv", b"0,0\n9,0\n9,9\n"
    kept = checkout / ".cache" / "circuits" / "tracks" / "Ring.csv"
    listing = f"{hashlib.sha256(content).hexdigest()}  tracks/Ring.csv\n"
    (checkout / "tools" / "circuits.sha256").write_text(listing)
    published.parent.mkdir(parents=True)
    for cause in ("Cannot download", "does not have the SHA-256"):
        status, said = fetch()
        assert (status, cause in said, kept.exists()) == (1, True, False)
        published.write_bytes(content[:5])
    published.write_bytes(content)
    assert fetch() == (0, "The circuits are ready: 1 of 1 files were downloaded.\n")
    assert kept.read_bytes() == content
    published.unlink()
    assert fetch() == (0, "The circuits are ready: 0 of 1 files were downloaded.\n")


def test_ci_lists_each_stage_and_runs_none_if_one_is_misspelt():
    require(os.name == "posix" and shutil.which("bash"), "needs bash")
    status, said = run("bash", ".ci/run", "lint", "tpyes", cwd=ROOT)
    assert status == 2
    assert said.startswith("There is no stage called 'tpyes'.")
    assert re.findall(r"^([a-z0-9]+) ", said, re.M) == STAGES


def is_picked(folder, mark, words):
    """Whether pytest with these arguments runs a test in this folder that has this mark."""
    words = ["-m", "not slow and not exhaustive"] if words == [] else words
    values = {
        option: [b for a, b in pairwise(words) if a == option] for option in ("-m", "--ignore")
    }
    named = [each for each in words if each.startswith("tests/") and each not in values["--ignore"]]
    marks = {each: each == mark for each in ("slow", "exhaustive")}
    reached = folder in named if named else folder not in values["--ignore"]
    return reached and eval(*values["-m"], marks)


def test_a_plain_ci_run_leaves_out_no_test_and_the_add_on_meets_each_blender():
    runs = []
    for stage, body in re.findall(r"^stage_(\w+)\(\) \{(.*?)^\}", CI, re.M | re.S):
        for name, value in re.findall(r'^(QUICK|SLOW)="(.*)"', CI, re.M):
            body = body.replace(f"${name}", value)
        runs += [(stage, shlex.split(each)) for each in re.findall(r"pytest(.*)", body)]
    plain = re.findall(r"^(\w+) ", re.search(r'STAGES="(.*?)"', CI, re.S)[1], re.M)
    whole = [(x, words) for x, words in runs if x in plain and "--first-cases" not in words]

    def stages(folder, mark):
        return {stage for stage, words in whole if is_picked(f"tests/{folder}", mark, words)}

    folders = {each.relative_to(ROOT).parts[1] for each in ROOT.glob("tests/**/test_*.py")}
    kinds = product(folders, ("quick", "slow", "exhaustive"))
    assert [each for each in kinds if not stages(*each)] == []
    assert stages("addon", "quick") == {"tests", "blender42", "blender52"}


def test_a_stage_that_fails_beside_the_others_fails_the_run_and_shows_why(tmp_path):
    require(os.name == "posix" and shutil.which("bash"), "needs bash")
    for folder in (".ci", ".venv", "bin"):
        (tmp_path / folder).mkdir()
    shutil.copy(ROOT / ".ci" / "run", tmp_path / ".ci")
    for name in ("uv", "npm"):
        (tmp_path / "bin" / name).write_text('#!/bin/sh\necho "ran $*"\n[ "$2" != "$BROKEN" ]\n')
        (tmp_path / "bin" / name).chmod(0o755)

    def ci(broken):
        path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
        words = "bash", ".ci/run", "lint", "demo", "tests"
        return run(*words, cwd=tmp_path, PATH=path, BROKEN=broken)

    status, said = ci("nothing")
    assert (status, re.findall(r"== (\w+) passed", said)) == (0, ["lint", "demo", "tests", "All"])
    status, said = ci("ruff")
    assert (status, re.findall(r"== (\w+) passed", said)) == (1, ["demo"])
    assert "== lint\nran run ruff check .\n" in said
    assert said.endswith("== lint FAILED\n")


def test_the_workflow_runs_every_stage_on_linux():
    workflow = (ROOT / ".github" / "workflows" / "checks.yml").read_text(encoding="utf-8")
    assert ["install", *re.findall(r"\w+", re.search(r"stages: \[(.*)\]", workflow)[1])] == STAGES
