"""The first release as a yardstick, taken from Git."""

import importlib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from measure import ROOT

_COMMIT = "c4ae5af"
_SERVER = """
import sys
from overlay import best_times, installed, jobs
two_steps = jobs(installed("core.formats").load(sys.argv[1]).track())[1]
for _ in sys.stdin:
    print("seconds", best_times(two_steps, repeats=3)[0] / 2.0, flush=True)
"""


@contextmanager
def _checked_out() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if subprocess.call(["git", "archive", "-o", folder / "all.zip", _COMMIT], cwd=ROOT):
            sys.exit(f"This benchmark needs a Git clone that has commit {_COMMIT}.")
        with zipfile.ZipFile(folder / "all.zip") as archive:
            archive.extractall(folder)
        yield folder


@contextmanager
def first_core() -> Iterator[ModuleType]:
    """That release's core, imported beside today's."""
    with _checked_out() as folder:
        (folder / "core").rename(folder / "first_trackwright")
        sys.path.append(str(folder))
        try:
            yield importlib.import_module("first_trackwright")
        finally:
            sys.path.remove(str(folder))


def sample_in(checkout: Path, name: str) -> tuple[ModuleType, Any]:
    """A checkout's core, as `name`.core, and its sample's track. The add-on would need Blender."""
    for package, folder in ((name, checkout), (f"{name}.addon", checkout / "addon")):
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(folder)]
    level = importlib.import_module(f"{name}.addon.sample.layout").sample_level()
    return importlib.import_module(f"{name}.core"), level.track()


@contextmanager
def first_sample() -> Iterator[tuple[ModuleType, Any]]:
    """That release's core, and its own sample's track."""
    with _checked_out() as folder:
        yield sample_in(folder, "first_release_checkout")


@contextmanager
def overlay_timer(circuit: Path) -> Iterator[Callable[[], float]]:
    """Each call times that release's own overlay.py in a Blender of its own: a move's seconds."""
    with (
        _checked_out() as folder,
        subprocess.Popen(
            [sys.executable, "-c", _SERVER, circuit.resolve()],
            cwd=folder / "benchmarks",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server,
    ):

        def seconds() -> float:
            print(file=server.stdin, flush=True)
            for line in server.stdout or ():
                if line.startswith("seconds "):
                    return float(line.split()[1])
            raise RuntimeError("The first release stopped; its output says why.")

        yield seconds
