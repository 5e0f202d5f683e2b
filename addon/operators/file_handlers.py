"""For each format that is read: dropping its files on Blender, and a collection's exporter."""

import bpy

from ...core.formats.format import Format, Reader
from ...core.formats.registry import FORMATS
from .files import TRACKWRIGHT_OT_export_level
from .importing import TRACKWRIGHT_OT_import_level, usual_suffixes


class _Dropped:
    bl_import_operator = TRACKWRIGHT_OT_import_level.bl_idname

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return context.area is not None and context.area.type in {"VIEW_3D", "OUTLINER"}


def _handler(format: Format, reader: Reader) -> type:
    members = {
        "bl_label": f"Trackwright {format.label}",
        "bl_file_extensions": ";".join(usual_suffixes(reader)),
    }
    if any(each.file for each in format.writers):
        members["bl_export_operator"] = TRACKWRIGHT_OT_export_level.bl_idname
    return type(f"TRACKWRIGHT_FH_{format.name}", (_Dropped, bpy.types.FileHandler), members)


_HANDLERS = [_handler(each, each.reader) for each in FORMATS if each.reader]


def register() -> None:
    for each in _HANDLERS:
        bpy.utils.register_class(each)


def unregister() -> None:
    for each in _HANDLERS:
        bpy.utils.unregister_class(each)
