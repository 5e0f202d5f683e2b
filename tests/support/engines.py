"""Real engines. Godot exits with 0 after a script's error, so its output is read too."""

import re
import subprocess

import engines
import node

from .shared import require

_GODOT_FAULT = re.compile(r"^\s*(SCRIPT ERROR|ERROR|USER ERROR|Parse Error)\b", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def finished(command, seconds, **options):
    """All that a program printed. At the time limit, whatever it started ends too."""
    done = subprocess.run(
        ["timeout", "--signal=KILL", str(seconds), *map(str, command)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        **options,
    )
    said = _COLOUR.sub("", done.stdout)
    assert done.returncode == 0, f"Exit status {done.returncode}:\n{said[-6000:]}"
    return said


def run_godot(project, *words, seconds=120, screen=False):
    """Its settings go beside the project's folder."""
    require(engines.find_godot(), engines.NO_GODOT)
    home = project.with_name(f"{project.name}-home")
    said = finished(engines.godot(home, "--path", project, *words, screen=screen), seconds)
    assert not _GODOT_FAULT.search(said), said[-6000:]
    return said


def run_node(script, folder, *words, seconds=120):
    """`script` is TypeScript, and `folder` takes its bundle."""
    require(node.is_ready(), node.MISSING)
    return finished([*node.command(script, folder), *words], seconds)
