"""Run every benchmark, or the named ones: `uv run benchmarks/run_all.py [queries ...]`."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> int:
    """The status is 1 if any target is missed, or any benchmark cannot run."""
    every = {each.stem for each in HERE.glob("*.py")} - {"first_release", "measure", "run_all"}
    status = 0
    for name in sys.argv[1:] or sorted(every):
        print(f"\n{name}", flush=True)
        # Through uv, since one of them declares an environment of its own.
        status |= subprocess.call(["uv", "run", "--quiet", HERE / f"{name}.py"], cwd=HERE.parent)
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(main())
