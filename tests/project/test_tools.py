"""What a contributor runs, in a checkout with nothing beside it."""

import hashlib
import os
import re
import shutil
import sys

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


def test_the_workflow_runs_every_stage_on_linux():
    workflow = (ROOT / ".github" / "workflows" / "checks.yml").read_text(encoding="utf-8")
    assert ["install", *re.findall(r"\w+", re.search(r"stages: \[(.*)\]", workflow)[1])] == STAGES
