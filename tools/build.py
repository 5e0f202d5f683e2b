"""Build the extension's zip: `uv run tools/build.py [FOLDER]`, into dist/ by default."""

import importlib.util
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(folder: Path) -> Path:
    """Build and validate with Blender's own packager, which the `bpy` wheel carries."""
    spec = importlib.util.find_spec("bpy")
    if spec is None or spec.origin is None:
        sys.exit("Building needs the bpy wheel, on Python 3.11 or 3.13: run this with `uv run`.")
    wheel = next(each for each in Path(spec.origin).parents if each.name == "bpy")
    packager = [sys.executable, str(next(wheel.rglob("blender_ext.py")))]
    tags = f"--valid-tags={next(wheel.rglob('extensions/tags.py'))}"  # Those of the platform.
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / f"{manifest['id']}-{manifest['version']}.zip"
    for command in (
        ["build", f"--source-dir={ROOT}", f"--output-filepath={archive}"],
        ["validate", tags, str(archive)],
    ):
        done = subprocess.run([*packager, *command], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
    return archive


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
