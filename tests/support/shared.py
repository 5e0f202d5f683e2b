"""What a plain clone does not have, and what the quick run leaves out."""

import os
from pathlib import Path

import pytest

import circuits
import packaged

ROOT = Path(__file__).resolve().parents[2]
CIRCUITS = circuits.CIRCUITS


def require(present, reason):
    """Skip without something optional, except in `.ci/run`, which must provide it all."""
    if not present:
        if os.environ.get("TRACKWRIGHT_REQUIRE_ALL"):
            pytest.fail(reason)
        pytest.skip(reason, allow_module_level=True)


def circuit_path(name, kind="tracks"):
    """A real circuit's CSV, or with `kind="racelines"` its published line."""
    path = circuits.find(name, kind)
    require(path, circuits.MISSING)
    return path


def package_folder(package):
    """What `tools/packaged.py` unpacks from one of Debian's packages."""
    folder = packaged.find(package)
    require(folder, packaged.MISSING)
    return folder


def slow_except(values, *quick):
    """Parameters, of which the quick run takes only those named."""
    assert set(quick) <= set(values)
    return [pytest.param(each, marks=() if each in quick else pytest.mark.slow) for each in values]
