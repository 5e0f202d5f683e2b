"""A worker process. `workers.py` runs this file as a script, so it imports nothing of the core.

Its arguments are the core's name, the core's folder and the folder that holds numpy. It is sent a
function that makes what its jobs share, and then one job at a time. A message is a letter, a length
and a pickle.
"""

import gc
import os
import pickle
import struct
import sys
import time
from collections.abc import Callable, Generator
from functools import cache
from types import ModuleType
from typing import IO, Any

READY, JOB, PROGRESS, DONE, FAILED = b"R", b"J", b"P", b"D", b"F"
_HEAD = struct.Struct("<cQ")
_QUIET = 0.1  # Seconds between reports of progress. Each also shows whether the parent is alive.


def send(pipe: IO[bytes], kind: bytes, value: object) -> None:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    rest = memoryview(_HEAD.pack(kind, len(body)) + body)
    while rest:
        rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> tuple[bytes, bytes]:
    """The letter and the pickle. Raises EOFError if the other end has gone."""
    kind, size = _HEAD.unpack(_read(pipe, _HEAD.size))
    return kind, _read(pipe, size)


def _read(pipe: IO[bytes], size: int) -> bytes:
    parts = []
    while size:
        parts.append(pipe.read(min(size, 1 << 16)))
        if not parts[-1]:
            raise EOFError
        size -= len(parts[-1])
    return b"".join(parts)


def _mount(name: str, folder: str) -> None:
    """Give the core the name that it has in the parent, which pickles go by.

    No `__init__` down to the core's own is run: those would import Blender, and much else.
    """
    parts = name.split(".")
    for depth in range(1, len(parts) + 1):
        package = ModuleType(".".join(parts[:depth]))
        package.__path__ = [folder] if depth == len(parts) else []
        sys.modules[package.__name__] = package


def _finish(steps: Generator[float, None, object], answers: IO[bytes]) -> object:
    due = time.monotonic() + _QUIET
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            return end.value
        if (now := time.monotonic()) > due:
            send(answers, PROGRESS, float(share))
            due = now + _QUIET


def _serve(core: str, folder: str, numpy_folder: str) -> None:
    jobs, answers = (open(os.dup(each), mode, 0) for each, mode in ((0, "rb"), (1, "wb")))  # noqa: PTH123, SIM115
    os.dup2(2, 1)  # So that nothing that is printed passes for an answer.
    sys.path.append(numpy_folder)
    _mount(core, folder)
    gc.disable()  # Imports make no garbage, and what they make need never be looked at again.
    shared: Callable[[], Any] = cache(pickle.loads(receive(jobs)[1]))
    gc.freeze()
    gc.enable()
    send(answers, READY, sys.implementation.cache_tag)
    while True:
        job = receive(jobs)[1]
        try:
            send(answers, DONE, _finish(pickle.loads(job)(shared()), answers))
        except Exception as error:  # noqa: BLE001 - The parent raises it.
            import traceback

            # Most errors' classes cannot be relied on to come through a pickle.
            send(answers, FAILED, (type(error).__name__, str(error), traceback.format_exc()))


if __name__ == "__main__":
    try:
        _serve(*sys.argv[1:])
    except (EOFError, OSError):  # The parent has gone.
        os._exit(0)
