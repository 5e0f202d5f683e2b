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
            # Properties and operators that the add-on attaches at run time.
            r'has no attribute "trackwright',
            r'"\w+Property" does not return a value',
            # The stubs give the base class, where Blender gives the kind in use.
            r'"Space" has no attribute "(region_3d|clip_start|clip_end|overlay|lens|shading)"',
            # Mixins, which operators must share code through, and their sets of plain strings.
            r'base class "(Operator|Panel|GizmoGroup|FileHandler|WorkSpaceTool|UIList|Menu)"',
            r'has incompatible type "(str|set\[str\])"; expected "(set\[)?Literal',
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
