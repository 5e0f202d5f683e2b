"""Copies of the checkout that a test may change, and Pythons of their own to run them in."""

import os
import shutil
import subprocess
import sys

from .shared import ROOT

_NO_CACHES = shutil.ignore_patterns("__pycache__")


def copy_checkout(folder):
    copy = folder / "checkout"
    for name in ("core", "addon", "runtimes", "tools", "tests", "benchmarks"):
        shutil.copytree(ROOT / name, copy / name, ignore=_NO_CACHES)
    for name in ("__init__.py", "blender_manifest.toml", "LICENSE", "pyproject.toml"):
        shutil.copy(ROOT / name, copy)
    return copy


def run(*command, cwd, **environment):
    """Its exit status, and all that it printed."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=180,
    )
    return done.returncode, done.stdout


def run_python(*arguments, cwd, **environment):
    """It must succeed. Gives all that it printed."""
    status, said = run(sys.executable, *arguments, cwd=cwd, **environment)
    assert status == 0, said
    return said


def run_in(copy, *arguments, cwd=None):
    """Run Python with the copy's core as `trackwright`, and with its tools."""
    site = copy.with_name("site")
    shutil.copytree(copy / "core", site / "trackwright", dirs_exist_ok=True, ignore=_NO_CACHES)
    shutil.copytree(copy / "runtimes", site / "trackwright" / "runtimes", dirs_exist_ok=True)
    search_path = os.pathsep.join(map(str, (site, copy / "tools")))
    return run_python("-P", *arguments, cwd=cwd or copy, PYTHONPATH=search_path)
