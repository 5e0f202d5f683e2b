"""Adding a format takes one module and one entry."""

import importlib.util
import shutil

import pytest

from support.checkouts import copy_checkout, run_in
from support.shared import require, slow_except


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = copy_checkout(tmp_path_factory.mktemp("tree"))
    shutil.copy(tree / "tests/trial/format.py", tree / "core/formats/trial.py")
    registry = tree / "core/formats/registry.py"
    text = registry.read_text().replace(".FORMAT,\n)", ".FORMAT,\n    trial.FORMAT,\n)")
    registry.write_text(text.replace("from . import ", "from . import trial, "))
    return tree


@pytest.mark.parametrize(
    "use", slow_except(["python", "command_line", "blender"], "python", "command_line")
)
def test_a_trial_format_works_with_no_other_edit(tree, tmp_path, use):
    require(use != "blender" or importlib.util.find_spec("bpy"), "needs the bpy wheel")
    run_in(tree, tree / "tests/trial/format_in_use.py", use, cwd=tmp_path)
