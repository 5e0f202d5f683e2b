"""What pytest needs before it collects anything, and after it has finished."""

import atexit
import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

# On arrays this small, numpy's threads only take the other workers' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_MOST_WORKERS = 4  # Each starts a Blender of its own.


def pytest_addoption(parser):
    parser.addoption(
        "--first-cases", action="store_true", help="Of a test with parameters, run one case only."
    )


@pytest.hookimpl(trylast=True)  # After `-m` has chosen.
def pytest_collection_modifyitems(config, items):
    if config.option.first_cases:
        firsts = {}
        for item in items:
            firsts.setdefault(item.nodeid.partition("[")[0], item)
        config.hook.pytest_deselected(items=list({*items} - {*firsts.values()}))
        items[:] = firsts.values()


def _picks_by_name(config):
    return bool(config.option.file_or_dir or config.option.keyword)


def pytest_configure(config):
    """The plain command is the quick run. Naming a file or a test brings in the slow ones too."""
    if not config.option.markexpr:
        quick = "" if _picks_by_name(config) else "not slow and "
        config.option.markexpr = f"{quick}not exhaustive"


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """Tests that are picked by name run in this process, where they start sooner and can print."""
    cores = yield
    return 0 if _picks_by_name(config) else min(cores, _MOST_WORKERS)


def pytest_collect_directory(path, parent):
    """Keep pytest from importing the checkout, which shadows the wheel if it has the same name."""
    if path == parent.config.rootpath:
        return pytest.Dir.from_parent(parent, path=path)
    return None


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the garbage collector need not look at it."""
    gc.freeze()
    gc.set_threshold(20_000)  # At the default of 700, it takes a 25th of the time.


_STATUS = pytest.StashKey[int]()


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_STATUS] = int(exitstatus)
    gc.unfreeze()  # Blender must see its objects freed before it ends.


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Leave without tearing Python down: after a long run, the bpy wheel can deadlock in that."""
    if "bpy" in sys.modules and _STATUS in config.stash and not hasattr(config, "workerinput"):
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash[_STATUS])
