"""A copy of the checkout, to try what a contributor would add."""

import os
import shutil
import subprocess
import sys

from .shared import ROOT


def copy_tree(tree):
    for name in ("core", "addon", "tools", "tests"):
        shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "blender_manifest.toml", "LICENSE", "pyproject.toml"):
        shutil.copy(ROOT / name, tree)
    return tree


def run_in(tree, *arguments, cwd=None):
    """Run Python with the copy's core as `trackwright`, and with its tools."""
    site = tree.with_name(f"{tree.name}-site")
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(tree / "core", site / "trackwright", dirs_exist_ok=True, ignore=ignored)
    done = subprocess.run(
        [sys.executable, "-P", *arguments],
        cwd=cwd or tree,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (site, tree / "tools")))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
