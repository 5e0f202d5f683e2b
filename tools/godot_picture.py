"""Remake the picture of the sample in Godot: `uv run tools/godot_picture.py`."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import engines
from build import ROOT
from throwaway import start_blender

PICTURE = ROOT / "docs" / "images" / "godot.jpg"


def main() -> None:
    bpy = start_blender()
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample.blend"))
    with tempfile.TemporaryDirectory() as folder:
        project, script = Path(folder, "game"), Path(__file__).with_suffix(".gd").resolve()
        bpy.ops.trackwright.export_game(directory=str(project), target="GODOT")
        words = "--path", str(project), "--fixed-fps", "60", "--script", str(script)
        command = engines.godot(Path(folder, "home"), *words, "--", "--autopilot", screen=True)
        subprocess.run(command, check=True, timeout=300)
        shutil.copyfile(project / "picture.jpg", PICTURE)


if __name__ == "__main__":
    main()
