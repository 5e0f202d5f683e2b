"""`blender -c trackwright`, which only a real Blender binary has."""

import importlib.util
import os
import subprocess

import pytest

from build import build
from support.shared import ROOT, require
from trackwright import load
from window import MISSING, blender_command


@pytest.mark.slow
def test_blender_exports_from_the_command_line_with_a_true_status(tmp_path):
    require(blender_command(), MISSING)
    require(importlib.util.find_spec("bpy"), "needs the bpy wheel to build the zip")
    environment = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)}

    def blender(*arguments):
        command = [*blender_command(), "-c", *arguments]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    blender("extension", "install-file", "-r", "user_default", "-e", build(tmp_path))
    done = blender("trackwright", "export", "sample.blend", tmp_path / "sample.tmx")
    assert done.returncode == 0, done.stdout + done.stderr
    assert load(tmp_path / "sample.tmx").track().name == "Valley Circuit"
    game = tmp_path / "game"
    done = blender("trackwright", "export", "sample.blend", game, "--format", "godot")
    assert done.returncode == 0, done.stdout + done.stderr
    assert b'"Trees-col"' in (game / "trackwright" / "level.glb").read_bytes()
    failed = blender("trackwright", "export", "sample.blend", tmp_path / "gone" / "sample.tmx")
    assert failed.returncode == 1
    assert "folder does not exist" in failed.stdout + failed.stderr
    assert "Traceback" not in failed.stdout + failed.stderr
    assert blender("trackwright", "export").returncode == 2
