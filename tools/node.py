"""Running TypeScript in Node.js, for tests and benchmarks of the runtime."""

import shutil
import subprocess
from pathlib import Path

from offline import offline

MISSING = "needs Node.js and the packages in package.json: run `npm ci`"
MODULES = Path(__file__).resolve().parents[1] / "node_modules"


def is_ready() -> bool:
    return bool(shutil.which("node")) and (MODULES / "esbuild").is_dir()


def command(script: Path, folder: Path) -> list[str]:
    """What runs a script, which is first bundled into `folder` with all that it imports."""
    bundle = folder / f"{script.stem}.cjs"
    options = ["--bundle", "--platform=node", "--log-level=warning", f"--outfile={bundle}"]
    esbuild = shutil.which("esbuild", path=MODULES / ".bin") or "esbuild"
    subprocess.run([esbuild, str(script), *options], check=True)
    return [*offline(), "node", str(bundle)]
