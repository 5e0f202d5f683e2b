"""Adding a format takes one module and one entry."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pytest

from support.shared import ROOT, require

SUPPORT = ROOT / "tests" / "support"


@pytest.fixture(scope="module")
def search_path(tmp_path_factory):
    """Where Python finds the core and the tools of a copy of the tree that has the trial format."""
    tree, site = tmp_path_factory.mktemp("tree"), tmp_path_factory.mktemp("site")
    for name in ("core", "addon", "tools"):
        shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "blender_manifest.toml", "LICENSE"):
        shutil.copy(ROOT / name, tree)
    shutil.copy(SUPPORT / "trial_format.py", tree / "core" / "formats" / "trial.py")
    registry = tree / "core" / "formats" / "registry.py"
    text = registry.read_text().replace(".FORMAT,\n)", ".FORMAT,\n    trial.FORMAT,\n)")
    registry.write_text(text.replace("from . import ", "from . import trial, "))
    shutil.copytree(tree / "core", site / "trackwright")
    return os.pathsep.join(map(str, (site, tree / "tools")))


@pytest.mark.parametrize("use", ["python", "command_line", "blender"])
def test_a_trial_format_works_with_no_other_edit(search_path, tmp_path, use):
    require(use != "blender" or importlib.util.find_spec("bpy"), "needs the bpy wheel")
    done = subprocess.run(
        [sys.executable, "-P", SUPPORT / "trial_uses.py", use],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": search_path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
