"""Running jobs in other processes, and in this one where none can be started.

A worker is a plain Python that runs `worker.py`. `multiprocessing` would run the caller's script
again, and cannot find the core inside Blender. Each worker has a thread here, which hands it the
next job the moment that it is free, since not every system can poll a pipe.
"""

import atexit
import math
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

import numpy as np

from ..errors import TrackwrightError
from . import worker

Shared = TypeVar("Shared")
Job = Callable[[Shared], Generator[float, None, Any]]
"""It yields its progress, from 0 to 1. It and its result must pickle."""

_WAIT = 0.01  # Seconds for which a step waits for news.
_UNFIT, _DIED = b"U", b"X"
_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def usable_cores() -> int:
    """Those that this process may run on, and no more than its container is given."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        allowed, period = map(int, _QUOTA.read_text(encoding="ascii").split())
        cores = min(cores or 1, math.ceil(allowed / period))
    return cores or 1


class Workers(Generic[Shared]):
    """Up to `count` processes, each of which calls `prepare` once and gives that to its jobs."""

    def __init__(self, count: int, prepare: Callable[[], Shared]) -> None:
        self._count = count if _has_a_python() else 0
        self._prepare, self._shared = prepare, cache(prepare)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._threads: list[Thread] = []
        self._unfit = 0
        self._waiting: SimpleQueue[tuple[int, Job[Shared]] | None] = SimpleQueue()
        self._news: SimpleQueue[tuple[int, bytes, bytes]] = SimpleQueue()
        atexit.register(self.close)

    def run(self, jobs: Sequence[Job[Shared]]) -> Generator[Sequence[float], None, list[Any]]:
        """Their results, in order. It yields each one's progress, and no step waits for long."""
        shares, results = [0.0] * len(jobs), list[Any]()
        ended: dict[int, tuple[bytes, Any]] = {}
        for each in enumerate(jobs):
            self._waiting.put(each)
        while len(self._threads) < min(self._count, len(jobs)):
            self._start()
            yield shares
        while len(results) < len(jobs) and self._unfit < len(self._threads):
            for index, kind, value in self._hear():
                shares[index] = value if kind == worker.PROGRESS else 1.0
                if kind != worker.PROGRESS:
                    ended[index] = kind, value
            # In order, so that which of two errors is raised does not depend on timing.
            while len(results) in ended:
                results.append(_result(*ended.pop(len(results))))
            yield shares
        for index in range(len(results), len(jobs)):
            results.append((yield from self._run_here(jobs[index], shares, index)))
        return results

    def close(self) -> None:
        """Stop all work. No process is left."""
        for process in self._processes:
            process.kill()
            self._waiting.put(None)
        for process in self._processes:
            process.wait()
        while self._threads:
            self._threads.pop().join()
        self._processes.clear()
        atexit.unregister(self.close)

    def _run_here(
        self, job: Job[Shared], shares: list[float], index: int
    ) -> Generator[Sequence[float], None, Any]:
        steps = job(self._shared())
        while True:
            try:
                shares[index] = next(steps)
            except StopIteration as end:
                shares[index] = 1.0
                return end.value
            yield shares

    def _hear(self) -> Generator[tuple[int, bytes, Any], None, None]:
        """All reports of progress that have come, and up to one job's end."""
        kind, wait = worker.PROGRESS, _WAIT
        while kind == worker.PROGRESS:
            try:
                index, kind, body = self._news.get(timeout=wait)
            except Empty:
                return
            wait = 0.0
            if kind == _UNFIT:
                self._unfit += 1
            elif kind == _DIED:
                raise _death(int(body))
            else:
                yield index, kind, pickle.loads(body)

    def _start(self) -> None:
        try:
            process = _python()
            self._processes.append(process)
            thread = Thread(target=self._attend, args=(process,), daemon=True)
            thread.start()
            self._threads.append(thread)
        except (OSError, RuntimeError):  # The system allows no more.
            self._count = len(self._threads)

    def _attend(self, process: subprocess.Popen[bytes]) -> None:
        """In a thread, for as long as the worker lives."""
        assert process.stdin
        assert process.stdout
        if sys.platform != "win32":  # In some hosts, a write to a dead worker would end them too.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        ready = False
        with process, suppress(Exception):  # Whatever went wrong, this worker is of no more use.
            try:
                worker.send(process.stdin, worker.JOB, self._prepare)
                kind, body = worker.receive(process.stdout)
                ready = kind == worker.READY and pickle.loads(body) == sys.implementation.cache_tag
                while ready and (task := self._waiting.get()):
                    worker.send(process.stdin, worker.JOB, task[1])
                    kind = worker.PROGRESS
                    while kind == worker.PROGRESS:
                        kind, body = worker.receive(process.stdout)
                        self._news.put((task[0], kind, body))
            finally:
                with suppress(subprocess.TimeoutExpired):  # One that is ending keeps its status.
                    process.wait(_WAIT * 10)
                process.kill()
        self._news.put((0, _DIED if ready else _UNFIT, b"%d" % process.returncode))


def _has_a_python() -> bool:
    """In a frozen game, or a program that embeds Python, the executable is that program."""
    name = Path(sys.executable or "").name.lower()
    return name.startswith(("python", "pypy")) and not getattr(sys, "frozen", False)


def _python() -> subprocess.Popen[bytes]:
    """Start a worker. It sees only the standard library, numpy's folder and the core."""
    kept = () if sys.flags.ignore_environment else ("PYTHONHOME",)
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in kept or not name.startswith("PYTHON")
    }
    if sys.pycache_prefix:
        environment["PYTHONPYCACHEPREFIX"] = sys.pycache_prefix
    script, core = Path(worker.__file__), __name__.rsplit(".", 2)[0]
    places = script.parents[1], Path(np.__file__).parents[1]
    # Apart from the terminal, so that Ctrl+C reaches only the parent, and no window opens.
    apart: dict[str, Any] = {"process_group": 0}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW}
    return subprocess.Popen(
        [sys.executable, "-B", "-P", "-S", script, core, *places],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment | dict.fromkeys(_ONE_THREAD, "1"),
        **apart,
    )


def _result(kind: bytes, value: Any) -> Any:
    if kind == worker.DONE:
        return value
    name, message, traceback = value
    for known in (TrackwrightError, MemoryError):
        if name == known.__name__:
            raise known(message)
    raise RuntimeError(f"A worker process failed.\n{traceback}")


def _death(status: int) -> TrackwrightError:
    how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    return TrackwrightError(
        f"A worker process {how} before its work was done; "
        "if memory is short, try again with fewer workers."
    )
