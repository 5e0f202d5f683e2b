"""Build the extension's zip: `uv run tools/build.py [FOLDER]`, into dist/ by default."""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def _copy_source(patterns: list[str], target: Path) -> None:
    """Without bytecode. To the packager, a folder that "!" keeps is kept whole."""
    kept = [each.strip("!/") for each in patterns if each.startswith("!")]
    for name in ("blender_manifest.toml", *kept):
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy2(ROOT / name, target)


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
    with tempfile.TemporaryDirectory() as source:
        _copy_source(manifest["build"]["paths_exclude_pattern"], Path(source))
        for command in (
            ["build", f"--source-dir={source}", f"--output-filepath={archive}"],
            ["validate", tags, str(archive)],
        ):
            done = subprocess.run([*packager, *command], capture_output=True, text=True)
            if done.returncode:
                sys.exit(done.stdout + done.stderr)
    return archive


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
