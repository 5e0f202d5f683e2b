# /// script
# requires-python = ">=3.11"
# dependencies = ["mypy==2.5.0", "numpy==2.3.*", "fake-bpy-module-4.2==20260730"]
# ///
"""Run mypy on the source: `uv run tools/typecheck.py [core/race addon ...]`.

It has its own environment, since the numpy that `bpy` pins has much weaker type stubs.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    # The add-on imports `..core`, so mypy must see both inside a package with a valid name.
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "extension")
        package.mkdir()
        for part in ("__init__.py", "core", "addon"):
            (package / part).symlink_to(ROOT / part)
        targets = [f"extension/{part}" for part in sys.argv[1:]] or ["extension"]
        cache = os.environ.get("MYPY_CACHE_DIR", ROOT / ".mypy_cache")
        options = [f"--config-file={ROOT / 'pyproject.toml'}", f"--cache-dir={cache}"]
        return subprocess.call([sys.executable, "-m", "mypy", *options, *targets], cwd=folder)


if __name__ == "__main__":
    sys.exit(main())
