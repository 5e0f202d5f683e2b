"""What the panels share."""

import math
from collections.abc import Iterable
from typing import Any

import blf
import bpy

from ..scene.kind import AnyKind
from ..scene.screen import region_of
from ..viewport.painter import ui_scale
from ..viewport.pointer import active_tool
from ..viewport.tools import TOOLS

_MARGINS = 62.0  # Pixels of a sidebar that the tabs, a panel and a box take.
_ICON = 26.0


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


def facts(layout: bpy.types.UILayout, rows: Iterable[tuple[str, str]], names: float = 0.5) -> None:
    """`names` is the share of the width that those get."""
    column = layout.column(align=True)
    for name, value in rows:
        split = column.split(factor=names)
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


def paged(layout: bpy.types.UILayout, shown: Any, count: int, size: int) -> range:
    """The places in a list that `shown.page` has, under a field for that if there are more."""
    pages = math.ceil(count / size)
    if pages > 1:
        layout.prop(shown, "page", text=f"Page (of {pages})")
    first = (min(shown.page, pages) - 1) * size
    return range(count)[first : first + size]


def progress(layout: bpy.types.UILayout, fraction: float) -> None:
    layout.progress(factor=fraction, text=f"{fraction:.0%}  (Esc cancels)")


def outdated(context: bpy.types.Context, layout: bpy.types.UILayout, why: str) -> None:
    box = layout.box().column()
    title = box.row()
    title.alert = True
    title.label(text="Outdated", icon="ERROR")
    paragraph(context, box, why)


def fits(context: bpy.types.Context, text: str, *, icon: bool = False) -> bool:
    """Whether one line of a box has room for it."""
    scale = ui_scale(context)
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    room = region_of(context).width - (_MARGINS + _ICON * icon) * scale
    return blf.dimensions(0, text)[0] <= room


def paragraph(context: bpy.types.Context, layout: bpy.types.UILayout, text: str) -> None:
    """Text wrapped to the region, which Blender's labels would cut short."""
    lines = [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and not fits(context, longer):
            lines.append(word)
        else:
            lines[-1] = longer
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in lines:
        column.label(text=line, translate=False)
