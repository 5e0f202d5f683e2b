import shutil
import subprocess
import sys
import tomllib

import trackwright
from support.shared import ROOT


def declared(name):
    return tomllib.loads((ROOT / name).read_text(encoding="utf-8"))


def test_the_wheel_and_the_extension_declare_the_cores_version():
    assert declared("pyproject.toml")["project"]["version"] == trackwright.__version__
    assert declared("blender_manifest.toml")["version"] == trackwright.__version__


def test_a_copy_of_the_core_with_no_package_metadata_knows_its_version(tmp_path):
    shutil.copytree(ROOT / "core", tmp_path / "extension" / "core")
    code = (
        "import importlib.metadata as m; m.Distribution.discover = lambda **_: iter(());"
        "from extension.core.cli import main; main(['--version'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout) == (0, f"trackwright {trackwright.__version__}\n")
