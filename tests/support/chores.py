"""Jobs for worker processes, which load this file by its path, and ways to watch processes."""

import os
import sys
import time
from pathlib import Path

import numpy as np

from trackwright.errors import TrackwrightError


def describe():
    print("This is no answer.", flush=True)
    yield 0.5
    return {"pid": os.getpid(), "numpy": np.__file__, "modules": set(sys.modules)}


def echo(value):
    yield 0.5
    return value


def touch(path):
    yield 0.5
    Path(path).touch()


def wait_for(path):
    end = time.monotonic() + 60.0
    while not Path(path).exists():
        assert time.monotonic() < end
        time.sleep(0.005)
        yield 0.5


def refuse(message, after=None):
    if after:
        yield from wait_for(after)
    raise TrackwrightError(message)


def go_wrong():
    yield 1 / 0


def die(status):
    yield 0.5
    os._exit(status)


def finished(steps):
    """What a generator returns."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def workers_of(parent):
    """The ids of a process's workers. For Linux."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            stat, command = (folder / "stat").read_bytes(), (folder / "cmdline").read_bytes()
        except OSError:
            continue
        if int(stat.rpartition(b")")[2].split()[1]) == parent and b"worker.py" in command:
            found.append(int(folder.name))
    return found


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def eventually(condition):
    end = time.monotonic() + 30.0  # Well before `wait_for` gives up.
    while not (value := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return value
