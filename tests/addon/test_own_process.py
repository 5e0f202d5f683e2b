"""What only a Blender with a process to itself can show: that it exits, and that it reloads."""

import pytest

from support.checkouts import copy_checkout, run_python
from support.shared import ROOT

SITTING = """
import sys
from throwaway import PACKAGE, start_blender

bpy = start_blender()
ops = bpy.ops.trackwright
ops.new_track()
assert ops.bake_race(cars=2, laps=1) == {"FINISHED"}
assert bpy.data.actions
if sys.argv[1] == "disabled":
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert not hasattr(bpy.context.scene, "trackwright_overlay")
print("The script has ended")
"""


@pytest.mark.parametrize("state", ["disabled", pytest.param("enabled", marks=pytest.mark.slow)])
def test_blender_enables_the_add_on_bakes_and_exits_by_itself(state):
    output = run_python("-c", SITTING, state, cwd=ROOT / "tools")
    assert "The script has ended" in output
    assert "Traceback" not in output


RELOADING = """
import importlib, os, runpy
from pathlib import Path
import bpy

def module(name):
    return importlib.import_module(f"bl_ext.user_default.trackwright.{name}")

def scene():
    level = module("addon.scene.reader").read_level(bpy.context.scene)
    return repr(level), bpy.data.objects.keys(), bpy.context.scene.trackwright_overlay.gates

def label():
    return bpy.types.TRACKWRIGHT_PT_problems.bl_label

def append(name, text):
    Path(name).write_text(Path(name).read_text(encoding="utf-8") + text, encoding="utf-8")

runpy.run_path("tools/reload.py", run_name="__main__")
bpy.ops.trackwright.new_track()
bpy.ops.trackwright.bake_race(cars=2, laps=1)
bpy.context.scene.trackwright_overlay.gates = False
before, handlers = scene(), len(bpy.app.handlers.depsgraph_update_post)
assert label() == "Problems"

append("core/level.py", "CHANGED = 1\\n")
Path("addon/ui/zz_new.py").write_text(
    "from .level_panels import TRACKWRIGHT_PT_problems as p\\np.bl_label = 'Changed'\\n"
)
bpy.ops.script.reload_trackwright()
assert (module("core.level").CHANGED, label(), scene()) == (1, "Changed", before)

Path("addon/ui/zz_new.py").write_text("def broken(:\\n")
try:
    bpy.ops.script.reload_trackwright()
except RuntimeError as error:
    assert "zz_new.py" in str(error) and "SyntaxError" in str(error), error
else:
    raise AssertionError("The error was not reported")

Path("addon/ui/zz_new.py").unlink()
runpy.run_path("tools/reload.py", run_name="__main__")
assert (label(), scene()) == ("Problems", before)
assert len(bpy.app.handlers.depsgraph_update_post) == handlers
assert bpy.ops.trackwright.bake_race(cars=3, laps=1) == {"FINISHED"}
print("The script has ended", flush=True)
os._exit(0)  # The wheel cannot shut down while a script's own operator is registered.
"""


@pytest.mark.slow
def test_a_reload_brings_in_changes_keeps_the_scene_and_recovers_from_an_error(tmp_path):
    tree, profile = copy_checkout(tmp_path), tmp_path / "profile"
    profile.mkdir()
    output = run_python("-c", RELOADING, cwd=tree, BLENDER_USER_RESOURCES=str(profile))
    assert "The script has ended" in output
