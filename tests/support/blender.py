"""Real Blender with the built zip installed. Importing this starts it, once for the whole run."""

import importlib.util
from dataclasses import asdict

from support.shared import require
from throwaway import installed, start_blender

require(importlib.util.find_spec("bpy"), "needs the bpy wheel, on Python 3.11 or 3.13")

bpy = start_blender()
ops = bpy.ops.trackwright
parts = installed("addon.scene.parts")


def own(value):
    """A Level, or part of one, in the installed add-on's classes instead of the wheel's."""
    return _recast(value, installed("core.level"))


def level():
    """The scene's Level, in the wheel's classes."""
    found = installed("addon.scene.reader").read_level(bpy.context.scene)
    return _recast(found, importlib.import_module("trackwright.level"))


def _recast(value, module):
    if isinstance(value, tuple):
        return tuple(_recast(each, module) for each in value)
    if hasattr(value, "__dataclass_fields__"):
        fields = {
            name: _recast(getattr(value, name), module) for name in value.__dataclass_fields__
        }
        return getattr(module, type(value).__name__)(**fields)
    return value


def add(new_level):
    """Put a Level into the scene, and return its collections."""
    found = installed("addon.scene.writer").add_level(bpy.context.scene, own(new_level))
    bpy.context.view_layer.update()
    return found


def markers(kind=parts.TRACK, part=None):
    """The empties of a part, by default the active one, by id."""
    return parts.markers_by_id(part or parts.active_part(bpy.context, kind), kind)


def game_markers(part=None):
    """The empties of a track's items, boosts and the like, by id."""
    part = part or parts.active_part(bpy.context, parts.TRACK)
    return installed("addon.scene.game_markers").game_markers_by_id(part)


def select(*ids, kind=parts.TRACK, part=None):
    found = markers(kind, part)
    parts.select(bpy.context, [found[each] for each in ids])


def save_and_reopen(folder):
    path = str(folder / "scene.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    return path


def snapshot():
    """Enough of the file's state to show that a failed operator changed nothing."""
    kinds = ("objects", "collections", "meshes", "curves", "materials", "actions", "cameras")
    scene = bpy.context.scene
    names = {kind: sorted(each.name for each in getattr(bpy.data, kind)) for kind in kinds}
    return asdict(level()), names, scene.frame_end, len(scene.timeline_markers)
