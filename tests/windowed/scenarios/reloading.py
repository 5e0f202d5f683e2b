"""A contributor's loop: change the working tree, and reload it from F3."""

import runpy
import shutil
import tempfile
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[3]


def scenario_reload_the_working_tree(stage):
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "tree")
        shutil.copytree(ROOT, tree, ignore=shutil.ignore_patterns(".*", "out", "tests", "docs"))
        runpy.run_path(str(tree / "tools" / "reload.py"), run_name="__main__")
        with stage.viewport():
            bpy.ops.trackwright.new_track("EXEC_DEFAULT", True)
            bpy.ops.wm.tool_set_by_id(
                name=next(iter(stage.module("addon.viewport.tools").TOOLS.values())).bl_idname
            )
        yield from stage.look((0, 0), 300)
        yield from stage.open_sidebar()
        before = repr(stage.level())

        panels = tree / "addon" / "ui" / "level_panels.py"
        source = panels.read_text(encoding="utf-8")
        panels.write_text(source.replace('"Problems"', '"Reloaded Problems"'), encoding="utf-8")
        yield from stage.move((500, 600))
        yield from stage.press("F3")
        for letter in "reload trackw":
            stage.window.event_simulate(
                "SPACE" if letter == " " else letter.upper(), "PRESS", unicode=letter
            )
        yield from stage.wait(4)
        yield from stage.press("RET")
        yield from stage.open_sidebar()
        yield from stage.photograph("reloaded.png")
        assert bpy.types.TRACKWRIGHT_PT_problems.bl_label == "Reloaded Problems"
        assert repr(stage.level()) == before
