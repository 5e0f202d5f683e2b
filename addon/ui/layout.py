"""What the panels share."""

from collections.abc import Iterable

import blf
import bpy

from ..scene.kind import AnyKind
from ..scene.screen import region_of
from ..viewport.painter import ui_scale
from ..viewport.pointer import active_tool
from ..viewport.tools import TOOLS

_MARGINS = 62.0  # Pixels of a sidebar that the tabs, a panel and a box take.


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Trackwright"


def form(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """A column with labels on the left."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def optional(layout: bpy.types.UILayout, group: object, name: str, heading: str) -> None:
    """A field that may be left unset: its switch, and then its value."""
    row = layout.row(heading=heading, align=True)
    row.prop(group, f"use_{name}", text="")
    value = row.row()
    value.active = getattr(group, f"use_{name}")
    value.prop(group, name, text="")


def facts(layout: bpy.types.UILayout, rows: Iterable[tuple[str, str]]) -> None:
    column = layout.column(align=True)
    for name, value in rows:
        split = column.split(factor=0.5)
        left = split.row()
        left.alignment = "RIGHT"
        left.label(text=name)
        split.label(text=value, translate=False)


def buttons(layout: bpy.types.UILayout, *rows: Iterable[str]) -> None:
    """Rows of operators, named without "trackwright."."""
    column = layout.column(align=True)
    for names in rows:
        row = column.row(align=True)
        for name in names:
            row.operator(f"trackwright.{name}")


def draw_or_add(context: bpy.types.Context, layout: bpy.types.UILayout, kind: AnyKind) -> bool:
    """A part's two ways to begin. The result is whether its tool is in hand."""
    drawing, row = active_tool(context) == TOOLS[kind].bl_idname, layout.row(align=True)
    row.scale_y = 1.3
    row.operator("trackwright.use_tool", icon="GREASEPENCIL", depress=drawing).kind = kind.name
    row.menu(f"TRACKWRIGHT_MT_new_{kind.name}", text="New")
    return drawing


def paragraph(context: bpy.types.Context, layout: bpy.types.UILayout, text: str) -> None:
    """Text wrapped to the region, which Blender's labels would cut short."""
    scale = ui_scale(context)
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    room, lines = region_of(context).width - _MARGINS * scale, [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and blf.dimensions(0, longer)[0] > room:
            lines.append(word)
        else:
            lines[-1] = longer
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in lines:
        column.label(text=line, translate=False)
