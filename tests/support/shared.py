"""The data and tools beside the checkout, which a plain clone does not have."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CIRCUITS = ("Austin", "IMS", "Monza", "Norisring", "Shanghai", "Spa", "Suzuka", "Zandvoort")


def require(present, reason):
    """Skip without something optional, except in `.ci/run`, which must provide it all."""
    if not present:
        if os.environ.get("TRACKWRIGHT_REQUIRE_ALL"):
            pytest.fail(reason)
        pytest.skip(reason, allow_module_level=True)


def circuit_path(name, kind="tracks"):
    """A real circuit's CSV, or with `kind="racelines"` its published line."""
    path = SHARED / "circuits" / kind / f"{name}.csv"
    require(path.exists(), "needs the real circuits in ../shared/circuits")
    return path
