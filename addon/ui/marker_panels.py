"""The sidebar's panel for a track's items, boosts and other markers."""

import math

import bpy

from ...core.track.markers import marker_places
from ..operators.game_markers import plain_empties
from ..scene import live
from ..scene.game_markers import selected_game_markers, track_of
from ..scene.game_settings import GameMarkerSettings
from ..scene.ownership import is_local
from ..scene.parts import TRACK, active_in_part
from ..scene.selection import SelectedGameMarkers
from ..viewport.marker_tool import MarkerOptions, MarkerTool, draw_layout
from ..viewport.pointer import active_tool
from ..wording import counted, distance
from .layout import Sidebar, facts, form, paragraph
from .subject import shows
from .track_panels import TrackPopover


class TRACKWRIGHT_PT_markers(TrackPopover):
    """Put items, boosts and your game's own markers on the road"""

    bl_label = "Markers"

    def draw(self, context: bpy.types.Context) -> None:
        layout, options = self.layout, MarkerOptions.of(context.scene)
        form(layout).prop(options, "kind")
        draw_layout(layout, options)
        row, placing = layout.row(align=True), active_tool(context) == MarkerTool.bl_idname
        row.operator("trackwright.use_marker_tool", icon="RESTRICT_SELECT_OFF", depress=placing)
        add = row.operator("trackwright.add_markers", text="Add", icon="ADD")
        add.kind, add.count, add.size = options.kind, options.how_many(), 0.0
        if plain_empties(context):
            layout.operator("trackwright.make_marker", icon="EMPTY_AXIS").kind = options.kind


class TRACKWRIGHT_PT_marker(Sidebar):
    bl_label = ""
    bl_order = 21

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        """With nodes selected too, the Node panel has this place."""
        shown = shows(context, TRACK) and not active_in_part(context, TRACK)
        return shown and bool(selected_game_markers(context))

    def draw_header(self, context: bpy.types.Context) -> None:
        if len(chosen := selected_game_markers(context)) > 1:
            self.layout.label(text=counted(len(chosen), "Marker"))
        elif chosen:
            self.layout.label(text=f"Marker {GameMarkerSettings.of(chosen[0]).id}")

    def draw(self, context: bpy.types.Context) -> None:
        if not (chosen := selected_game_markers(context)):
            return
        layout, obj = self.layout, chosen[0]
        layout.enabled, column = is_local(obj), form(layout)
        column.prop(SelectedGameMarkers.of(context.scene), "kind")
        column.prop(SelectedGameMarkers.of(context.scene), "size")
        if len(chosen) == 1 and obj.rotation_mode == "XYZ":
            column.prop(obj, "rotation_euler", index=2, text="Heading")
        if part := track_of(context.scene, obj):
            view, id_ = live.view_of(context.scene, part, TRACK), GameMarkerSettings.of(obj).id
            found = zip(view.data.markers, marker_places(view.compiled).progress, strict=False)
            if not math.isnan(at := next((x for each, x in found if each.id == id_), math.nan)):
                facts(layout, [("From Start", distance(at, 1))])
        else:
            paragraph(context, layout, "This is in no track, so exports leave it out.")
            layout.operator("trackwright.make_marker", text="Add to the Track")
        layout.operator("trackwright.unmake_marker")
