"""Running a scenario in a windowed Blender that has the built zip installed."""

import atexit
import os
import shlex
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import debian13
from build import ROOT, build

MISSING = "needs a windowed Blender: run `.ci/run install` as root, or set TRACKWRIGHT_BLENDER"

_PATIENCE = 600  # Seconds.


def blender_command() -> list[str] | None:
    """The command in TRACKWRIGHT_BLENDER, or else Debian 13's Blender on a virtual screen."""
    if setting := os.environ.get("TRACKWRIGHT_BLENDER"):
        return shlex.split(setting)
    return debian13.command("blender", screen=True, folder=ROOT) if debian13.is_ready() else None


@cache
def _archive() -> Path:
    """The built zip. The first Blender to install it leaves a copy of the result beside it."""
    folder = Path(tempfile.mkdtemp(prefix="trackwright-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return build(folder)


def play(script: Path, name: str, pictures: Path, *, draft: bool = False) -> str:
    """Run the generator `name` of a script (see stage.py), and return Blender's output.

    It fails if the scenario does, or if Blender prints a traceback, as it does for a broken panel.
    A `draft` has no floor grid and no smoothed lines, which halves the time that a frame takes.
    """
    command = blender_command()
    if command is None:
        raise RuntimeError(f"This {MISSING}.")
    pictures.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="trackwright-") as profile:
        options = ["--factory-startup", "--enable-event-simulate", "-p", "0", "0", "1600", "1000"]
        scenario = [_archive(), script.resolve(), name, pictures.resolve(), *["draft"] * draft]
        if (installed := _archive().with_name("extensions")).exists():
            shutil.copytree(installed, Path(profile, "extensions"))
        done = subprocess.run(
            [*command, *options, "--python", ROOT / "tools" / "stage.py", "--", *scenario],
            cwd=ROOT,
            env={**os.environ, "BLENDER_USER_RESOURCES": profile},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=_PATIENCE,
        )
    if done.returncode or "Traceback" in done.stdout or "Scenario complete" not in done.stdout:
        raise RuntimeError(f"{name} failed in Blender:\n{done.stdout}")
    return done.stdout
