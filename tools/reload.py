"""Try the working tree in Blender: `blender --python tools/reload.py`.

It copies the tree over the installed Trackwright and enables that. It also adds the command
Reload Trackwright, in F3 and in the System menu, which does so again and leaves the scene open.
"""

import importlib
import shutil
import sys
import tomllib
from pathlib import Path
from typing import Any

import addon_utils
import bpy

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = "bl_ext.user_default.trackwright"


def reload() -> None:
    """After an error the add-on is off, and the next reload finds the scene's data as it was."""
    # Leaving the add-on in the preferences keeps its settings.
    if addon_utils.check(PACKAGE)[1]:
        addon_utils.disable(PACKAGE, default_set=False)
    _copy_tree()
    for name in [name for name in sys.modules if f"{name}.".startswith(f"{PACKAGE}.")]:
        del sys.modules[name]
    importlib.invalidate_caches()
    errors: list[Exception] = []
    is_new = PACKAGE not in bpy.context.preferences.addons
    addon_utils.enable(PACKAGE, default_set=is_new, handle_error=errors.append)
    if errors:
        raise errors[0]


def _copy_tree() -> None:
    """A copy and not a link, since uninstalling an extension deletes its folder."""
    repository = bpy.context.preferences.extensions.repos
    folder = next(each.directory for each in repository if each.module == "user_default")
    target = Path(folder, "trackwright")
    if target.resolve() == ROOT:
        return
    if target.is_symlink() or (target / ".git").exists():
        raise RuntimeError(f"{target} is another checkout, or a link; move it away first.")
    if target.exists():
        shutil.rmtree(target)
    target.mkdir(parents=True)
    manifest = shutil.copy(ROOT / "blender_manifest.toml", target)
    build = tomllib.loads(Path(manifest).read_text(encoding="utf-8"))["build"]
    for name in (each.strip("!/") for each in build["paths_exclude_pattern"] if each[0] == "!"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=lambda *_: ["__pycache__"])
        else:
            shutil.copy(ROOT / name, target)


class ReloadTrackwright(bpy.types.Operator):
    """Load Trackwright again from the working tree"""

    bl_idname = "script.reload_trackwright"
    bl_label = "Reload Trackwright"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Finish the running tool or Test Drive first")
        running = (op for each in context.window_manager.windows for op in each.modal_operators)
        return not any(op.bl_idname.startswith("TRACKWRIGHT_") for op in running)

    def execute(self, context: bpy.types.Context) -> set[str]:
        reload()
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()
        self.report({"INFO"}, f"Reloaded Trackwright from {ROOT}")
        return {"FINISHED"}


def _draw(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator(ReloadTrackwright.bl_idname)


if __name__ == "__main__":
    if not hasattr(bpy.types, "SCRIPT_OT_reload_trackwright"):
        bpy.utils.register_class(ReloadTrackwright)
        bpy.types.TOPBAR_MT_blender_system.append(_draw)
    reload()
