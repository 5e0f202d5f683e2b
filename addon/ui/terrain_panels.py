"""The sidebar's panel for the terrain."""

import bpy

from ..scene.live_terrain import TerrainSettings, why_stuck
from ..scene.parts import TRACK
from ..scene.terrain import fits_of, fitted
from .layout import Popover, Sidebar, form, options_button, paragraph
from .room import is_crowded
from .subject import draw_sculpt, has_level, shows

_EASY = 12.0  # Percent: the steepest gradient that Drop and Ease leaves.


class TRACKWRIGHT_PT_terrain(Sidebar):
    bl_label = "Terrain"
    bl_order = 30

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return has_level(context)

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        row = self.step()
        row.operator("trackwright.fit_terrain")
        options_button(row, "terrain_options")

    def draw(self, context: bpy.types.Context) -> None:
        if is_crowded(context):
            return
        row = self.layout.row(align=True)
        draw_sculpt(row)
        if shows(context, TRACK):
            ease = row.operator("trackwright.drop_track", text="Drop and Ease")
            ease.clear_edges, ease.follow_hills, ease.max_gradient = False, False, _EASY


class TRACKWRIGHT_PT_terrain_options(Popover):
    """The slope of cuts and fills, and the meshes that are fitted"""

    bl_label = "Terrain"

    def draw(self, context: bpy.types.Context) -> None:
        layout, terrains = self.layout, fitted(context.scene)
        form(layout).prop(TerrainSettings.of(context.scene), "slope")
        if not terrains:
            hint = "Fits the selected mesh, or else the ground under the road."
            paragraph(context, layout, hint, popover=True)
        elif reason := why_stuck(context.scene):
            paragraph(context, layout, reason, popover=True)
        column = layout.column(align=True)
        for obj in terrains:
            row = column.row(align=True)
            row.label(text=obj.name, icon="MESH_GRID", translate=False)
            row.prop(fits_of(obj)[0], "show_viewport", text="")
            row.prop(fits_of(obj)[0], "show_render", text="")
            row.operator("trackwright.unfit_terrain", text="", icon="X").terrain = obj.name
