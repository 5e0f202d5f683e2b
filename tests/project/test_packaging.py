import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.imports import imports
from support.shared import ROOT, require

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
BLENDERS = {"bpy", "bpy_extras", "blf", "bmesh", "gpu", "gpu_extras", "mathutils"}

# A folder may import those before it.
LAYERS = {
    "core": [
        "motion",
        "solver",
        "track",
        "roadside",
        "modelled",
        "city",
        "terrain",
        "traffic",
        "progress",
        "line",
        "race",
        "mending",
        "formats",
        "cheats",
        "playtesting",
        "report",
        "cli",
    ],
    "addon": ["scene", "bake", "playtest", "export", "sample", "operators", "viewport", "ui"],
}


@pytest.mark.parametrize(("folder", "more"), [("core", set()), ("addon", {"addon", *BLENDERS})])
def test_only_the_standard_library_numpy_and_blender_are_imported(folder, more):
    used = {name[0] for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    assert used - sys.stdlib_module_names <= {"core", "numpy", *more}


@pytest.mark.parametrize("root", LAYERS)
def test_imports_run_one_way(root):
    order = LAYERS[root]
    assert {each.parent.name for each in (ROOT / root).glob("*/__init__.py")} == set(order)
    for place, folder in enumerate(order):
        for path in (ROOT / root / folder).rglob("*.py"):
            used = {name[1] for name in imports(path) if name[0] == root}
            assert not used & set(order[place + 1 :]), path


def test_the_wheel_lists_every_package_and_shares_the_extensions_version():
    folders = [each.parent.relative_to(ROOT / "core") for each in ROOT.glob("core/**/__init__.py")]
    found = {".".join(("trackwright", *each.parts)) for each in folders}
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == found | {"trackwright.runtimes"}
    assert PROJECT["project"]["version"] == MANIFEST["version"]


def run(*command, cwd):
    clean = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return {each.relative_to(folder) for each in folder.rglob("[!.]*") if each.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_core_installs_and_runs_outside_the_checkout(tmp_path, source):
    require(shutil.which("uv"), "needs uv")
    if source == "git":
        require((ROOT / ".git").exists() and shutil.which("git"), "needs a git clone")
        wanted = f"git+{ROOT.as_uri()}"
    else:
        run("uv", "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        wanted = next(tmp_path.glob("*.whl"))
    run("uv", "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run("uv", "pip", "install", "--python", "env", wanted, cwd=tmp_path)
    listed = run("uv", "pip", "freeze", "--python", "env", cwd=tmp_path).splitlines()
    assert [line.replace("=", " ").split()[0] for line in listed] == ["numpy", "trackwright"]
    package = next(tmp_path.glob("env/**/site-packages/trackwright"))
    assert (package / "py.typed").exists()
    assert list(package.glob("formats/*.json")), "the schema ships"
    assert files_in(package / "runtimes") == files_in(ROOT / "runtimes")
    command = shutil.which(
        "trackwright", path=Path(tmp_path, "env", "Scripts" if os.name == "nt" else "bin")
    )
    level = ROOT / "tests" / "fixtures" / "version1" / "level.json"
    assert "Best lap" in run(command, "race", level, "--cars", "2", "--laps", "1", cwd=tmp_path)
    run(command, "convert", level, "game", "--format", "godot", cwd=tmp_path)
    assert (tmp_path / "game" / "addons" / "trackwright" / "plugin.cfg").is_file()
