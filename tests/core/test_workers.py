"""Jobs in other processes."""

import os
import pydoc
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from operator import methodcaller as job

import numpy as np
import pytest

from support import chores
from support.chores import finished
from trackwright import TrackwrightError
from trackwright.playtesting import workers as module
from trackwright.playtesting.workers import Workers, usable_cores

CHORES = partial(pydoc.importfile, chores.__file__)


@pytest.fixture
def started(monkeypatch):
    """Every process that is started. None may outlive the test, and no thread."""
    processes, start, threads = [], module._python, threading.active_count()
    monkeypatch.setattr(module, "_python", lambda: processes.append(start()) or processes[-1])
    yield processes
    assert all(each.returncode is not None and each.stdout.closed for each in processes)
    assert threading.active_count() == threads


def test_a_free_worker_takes_the_next_job_and_results_keep_their_order(started, tmp_path):
    flag, large = tmp_path / "flag", os.urandom(1_000_000)
    with closing(Workers(2, CHORES)) as workers:
        # The first job ends only once the other worker has done all the rest.
        jobs = [job("wait_for", flag), job("echo", large), job("describe"), job("touch", flag)]
        _, echoed, worker, _ = finished(workers.run(jobs))
        assert echoed == large
        assert worker["pid"] != os.getpid()
        assert worker["numpy"] == np.__file__
        assert not worker["modules"] & {"bpy", "site", "trackwright.formats"}

        with pytest.raises(RuntimeError, match=r"(?s)go_wrong.*ZeroDivisionError"):
            finished(workers.run([job("go_wrong")]))
    assert len(started) == 2


def test_the_first_jobs_error_is_raised_whole_although_a_later_one_comes_sooner(started, tmp_path):
    flag, message = tmp_path / "flag", "Node 3 of “Čierna Hora”\nis wrong."
    jobs = [job("refuse", message, flag), job("refuse", "Later."), job("touch", flag)]
    with closing(Workers(2, CHORES)) as workers, pytest.raises(TrackwrightError) as caught:
        finished(workers.run(jobs))
    assert caught.value.args == (message,)


def test_a_worker_that_dies_is_an_error_at_once(started, tmp_path):
    jobs = [job("wait_for", tmp_path / "never"), job("die", 3)]
    with closing(Workers(2, CHORES)) as workers, pytest.raises(TrackwrightError, match="status 3"):
        finished(workers.run(jobs))


def test_the_environment_does_not_lead_a_worker_astray(started, tmp_path, monkeypatch):
    for name in ("numpy", "sitecustomize", "pickle"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with closing(Workers(8, CHORES)) as workers:
        (worker,) = finished(workers.run([job("describe")]))
    assert worker["pid"] != os.getpid()
    assert len(started) == 1


@pytest.mark.parametrize("fault", ["frozen", "embedded", "unknown", "missing", "broken", "unsent"])
def test_where_no_worker_can_start_the_jobs_run_here(fault, started, tmp_path, monkeypatch):
    prepare = (lambda: chores) if fault == "unsent" else CHORES
    if fault == "frozen":
        monkeypatch.setattr(sys, "frozen", True, raising=False)
    elif fault == "broken":
        monkeypatch.setattr(module.worker, "__file__", str(tmp_path / "gone.py"))
    elif fault != "unsent":
        names = {"embedded": "game.exe", "unknown": None, "missing": str(tmp_path / "python")}
        monkeypatch.setattr(sys, "executable", names[fault])
    with closing(Workers(2, prepare)) as workers:
        for _ in range(2):
            here, echoed = finished(workers.run([job("describe"), job("echo", 7)]))
            assert (here["pid"], echoed) == (os.getpid(), 7)
    assert len(started) == (2 if fault in ("broken", "unsent") else 0)


@pytest.mark.parametrize(
    ("quota", "cores"),
    [(None, 5), ("max 100000\n", 5), ("150000 100000\n", 2), ("900000 100000\n", 5)],
)
def test_the_cores_are_those_that_the_process_may_use(quota, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6, 8}, raising=False)
    monkeypatch.setattr(module, "_QUOTA", tmp_path / "cpu.max")
    if quota:
        module._QUOTA.write_text(quota)
    assert usable_cores() == cores


PARENT = """
import pydoc, sys
from functools import partial
from operator import methodcaller as job
from trackwright.playtesting.workers import Workers

workers = Workers(2, partial(pydoc.importfile, sys.argv[1]))
steps = workers.run([job("wait_for", sys.argv[2]), job("echo", 1)])
while sorted(next(steps)) != [0.5, 1.0]:
    pass
print("One is busy, and one is idle", flush=True)
sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("end", ["killed", pytest.param("forgets", marks=pytest.mark.slow)])
def test_no_worker_outlives_its_parent(end, tmp_path):
    command = [sys.executable, "-c", PARENT, chores.__file__, tmp_path / "flag"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as parent:
        assert parent.stdout.readline()
        workers = chores.workers_of(parent.pid)
        if end == "killed":
            parent.kill()
        assert parent.communicate(timeout=30) == (b"", b"")
    assert len(workers) == 2
    chores.eventually(lambda: not any(map(chores.is_running, workers)))
