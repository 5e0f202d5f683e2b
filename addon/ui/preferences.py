"""The add-on's preferences, where its keys are rebound."""

import bpy

from .. import EXTENSION
from ..viewport.tools import TOOLS
from .keys import bindings


class Preferences(bpy.types.AddonPreferences):
    bl_idname = EXTENSION

    def draw(self, context: bpy.types.Context) -> None:
        for tool in (None, *TOOLS.values()):
            column = self.layout.column(align=True)
            column.label(
                text=f"{tool.bl_label} Tool" if tool else "With a Node or a Waypoint Selected"
            )
            for item in bindings(context, tool):
                row = column.row()
                row.prop(item, "active", text="", emboss=False)
                row.label(text=item.name)
                row.prop(item, "type", text="", full_event=True)
