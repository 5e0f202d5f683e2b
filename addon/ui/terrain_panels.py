"""The sidebar's panel for the terrain."""

import bpy

from ..scene.live_terrain import TerrainSettings, why_stuck
from ..scene.terrain import fits_of, fitted
from .layout import Sidebar, form, paragraph
from .subject import has_level


class TRACKWRIGHT_PT_terrain(Sidebar):
    bl_label = "Terrain"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 30

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return has_level(context)

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        self.step().operator("trackwright.fit_terrain", icon="RNDCURVE")

    def draw(self, context: bpy.types.Context) -> None:
        layout, terrains = self.layout, fitted(context.scene)
        form(layout).prop(TerrainSettings.of(context.scene), "slope")
        if not terrains:
            paragraph(context, layout, "Fits the selected mesh, or else the ground under the road.")
        elif reason := why_stuck(context.scene):
            paragraph(context, layout, reason)
        column = layout.column(align=True)
        for obj in terrains:
            row = column.row(align=True)
            row.label(text=obj.name, icon="MESH_GRID", translate=False)
            row.prop(fits_of(obj)[0], "show_viewport", text="")
            row.prop(fits_of(obj)[0], "show_render", text="")
            row.operator("trackwright.unfit_terrain", text="", icon="X").terrain = obj.name
