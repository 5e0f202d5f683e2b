# /// script
# requires-python = ">=3.11"
# dependencies = ["mypy==2.5.0", "numpy==2.3.*", "fake-bpy-module-4.2==20260730"]
# ///
"""Run mypy on the source: `uv run tools/typecheck.py [core/race addon ...]`.

It has its own environment, since the numpy that `bpy` pins has much weaker type stubs.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CORRECTIONS = ROOT / "tools" / "stub_corrections.toml"

_IMPORTS = "import bpy.stub_internal.rna_enums, gpu.types\n"  # For the corrections to name.


def corrected(stub: str, path: str, type_: str) -> str:
    """The stub with another type for `path`, which is "name" or "Class.name"."""
    owner, _, name = path.rpartition(".")
    scope, indent = (rf"^class {owner}\b(?:(?!^class ).)*?", "    ") if owner else ("", "")
    declaration = rf"^{indent}(?:def {name}\b.*?\) -> |{name}: )([^:\n]*)"
    found = re.search(scope + declaration, stub, re.MULTILINE | re.DOTALL)
    if found is None or found[1] == type_:
        sys.exit(f"{CORRECTIONS.name}: the stubs lack {path}, or need no correction of it.")
    return stub[: found.start(1)] + type_ + stub[found.end(1) :]


def copy_stubs(folder: Path) -> None:
    """Put corrected stubs where mypy looks before it looks among the installed ones."""
    for module, types in tomllib.loads(CORRECTIONS.read_text(encoding="utf-8")).items():
        package = module.partition(".")[0]
        if not (folder / package).exists():
            shutil.copytree(
                Path(sysconfig.get_path("purelib"), f"{package}-stubs"), folder / package
            )
        file = folder.joinpath(*module.split("."), "__init__.pyi")
        stub = file.read_text(encoding="utf-8")
        for path, type_ in types.items():
            stub = corrected(stub, path, type_)
        file.write_text(_IMPORTS + stub, encoding="utf-8")


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        copy_stubs(Path(folder))
        # The add-on imports `..core`, so mypy must see both inside a package with a valid name.
        package = Path(folder, "extension")
        package.mkdir()
        shutil.copy2(ROOT / "__init__.py", package)
        for part in ("core", "addon"):
            shutil.copytree(ROOT / part, package / part)
        targets = [f"extension/{part}" for part in sys.argv[1:]] or ["extension"]
        cache = os.environ.get("MYPY_CACHE_DIR", ROOT / ".mypy_cache")
        options = [f"--config-file={ROOT / 'pyproject.toml'}", f"--cache-dir={cache}"]
        command = [sys.executable, "-m", "mypy", *options, *targets]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    for line in done.stdout.splitlines():
        print(line.removeprefix("extension/"))
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
