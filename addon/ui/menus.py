"""Menus, and entries in Blender's own."""

import bpy

from ...core.formats.registry import FOLDER_FORMATS, FORMATS, READERS, WRITERS
from ..operators.importing import usual_suffixes
from ..operators.new_tracks import TRACKWRIGHT_OT_new_track as NewTrack
from ..scene.track_options import TrackOptions
from ..scene.typed import declaration
from .subject import draw_other_starts

_NEW_SIZE = 20.0  # Road widths.


class TRACKWRIGHT_MT_new_track(bpy.types.Menu):
    """Add a track"""

    bl_label = "Track"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        options, shapes = TrackOptions.of(context.scene), declaration(NewTrack, "shape")
        for shape, label, _, icon, _ in shapes.keywords["items"]:
            new = layout.operator("trackwright.new_track", text=label, icon=icon)
            new.shape, new.smooth = shape, True
            new.width, new.size = options.width, _NEW_SIZE * options.width
        layout.separator()
        layout.operator("trackwright.track_from_curve", icon="CURVE_DATA").smooth = True
        layout.operator("trackwright.track_from_mesh", icon="MESH_DATA").smooth = True
        with_clicks = layout.column()
        with_clicks.operator_context = "INVOKE_DEFAULT"
        with_clicks.operator("trackwright.track_from_roads", icon="VIEW_ORTHO")
        layout.separator()
        draw_other_starts(layout)


class TRACKWRIGHT_MT_new_roads(bpy.types.Menu):
    """Add roads"""

    bl_label = "Roads"

    def draw(self, _context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator("trackwright.city_grid", icon="MESH_GRID")
        layout.operator("trackwright.roundabout", icon="MESH_CIRCLE").at_cursor = True
        layout.separator()
        layout.operator("trackwright.roads_from_curves", icon="CURVE_DATA")
        layout.operator("trackwright.roads_from_mesh", icon="MESH_DATA")
        layout.separator()
        draw_other_starts(layout)


def _add_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.menu("TRACKWRIGHT_MT_new_track", icon="AUTO")
    menu.layout.menu("TRACKWRIGHT_MT_new_roads", icon="VIEW_ORTHO")


def _import_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    suffixes = "/".join(usual_suffixes(each)[0] for each in READERS)
    menu.layout.operator("trackwright.import_level", text=f"Trackwright Level ({suffixes})")


def _export_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    """One entry for all the files, with an extension of each format, and one for each folder."""
    files = ([each.file.suffix for each in format.writers if each.file] for format in FORMATS)
    suffixes = "/".join(each[0] for each in files if each)
    menu.layout.operator("trackwright.export_level", text=f"Trackwright Level ({suffixes})")
    for name in FOLDER_FORMATS:
        text = f"Trackwright {WRITERS[name].label} (folder)"
        menu.layout.operator("trackwright.export_game", text=text).target = name.upper()


_ENTRIES = (
    ("VIEW3D_MT_add", _add_menu),
    ("TOPBAR_MT_file_import", _import_menu),
    ("TOPBAR_MT_file_export", _export_menu),
)


def register() -> None:
    for name, draw in _ENTRIES:
        getattr(bpy.types, name).append(draw)


def unregister() -> None:
    for name, draw in _ENTRIES:
        getattr(bpy.types, name).remove(draw)
