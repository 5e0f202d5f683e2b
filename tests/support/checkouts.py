"""Copies of the checkout that a test may change, and Pythons of their own to run them in."""

import os
import shutil
import subprocess
import sys

from support.shared import ROOT

EXTENSION = ("__init__.py", "LICENSE", "blender_manifest.toml", "addon", "core")


def copy_checkout(folder, *names):
    """Those files and folders, with nothing beside them and no cache."""
    copy = folder / "checkout"
    copy.mkdir()
    for name in names:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy / name, ignore=lambda *_: ["__pycache__"])
        else:
            shutil.copy(ROOT / name, copy)
    return copy


def run_python(*arguments, cwd, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
