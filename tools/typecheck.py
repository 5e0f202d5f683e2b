# /// script
# requires-python = ">=3.11"
# dependencies = ["mypy==2.5.0", "numpy==2.3.*", "fake-bpy-module-4.2==20260730"]
# ///
"""Run mypy on the source: `uv run tools/typecheck.py [core/race addon ...]`.

It has its own environment, since the numpy that `bpy` pins has much weaker type stubs.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# What Blender's stubs cannot express. Dropping only these keeps each kind of check on in addon/.
_BEYOND_THE_STUBS = re.compile(
    "|".join(
        (
            # What the add-on attaches at run time, and what came after Blender 4.2.
            r'has no attribute "(trackwright|action_slot|slots|layers)',
            # The stubs give a base class or a union, where Blender gives the kind in use.
            r'"(Space|NodeSocket|Gizmo)" has no attribute',
            r'"Armature \| Camera',
            # Functions that they give no result, and enums that they give too few values.
            r'"None" (has no attribute|is not indexable)',
            r"Literal\[",
            # Mixins, which operators and panels must share code through.
            r'base class "(Operator|Panel|FileHandler)"',
        )
    )
)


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
        command = [sys.executable, "-m", "mypy", "--no-error-summary", *options, *targets]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    errors = [
        line.removeprefix("extension/")
        for line in done.stdout.splitlines()
        if ": note: " not in line
        and not (line.startswith("extension/addon/") and _BEYOND_THE_STUBS.search(line))
    ]
    print(*errors, f"{len(errors)} type errors", sep="\n")
    return int(bool(errors) or done.returncode > 1)


if __name__ == "__main__":
    sys.exit(main())
