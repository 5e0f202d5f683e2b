"""What the panels share.

The sidebar lists the steps of the work, each with its main button in its header. To keep them all
on a small screen, no panel grows with the scene: a list shows one item, and rare options pop over.
"""

from collections.abc import Iterable
from typing import Any

import blf
import bpy
from bpy.props import IntProperty, StringProperty

from ..operators.base import Action
from ..scene.screen import region_of
from ..viewport.painter import ui_scale

_MARGINS = 56.0  # Pixels of a sidebar that the tabs and a panel take.
_POPOVER_UNITS = 13
_POPOVER_ROOM = 235.0  # Pixels.
_ICON = 26.0
_STEP_UNITS = 6.5


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Trackwright"

    def step(self) -> bpy.types.UILayout:
        """In `draw_header_preset`, the place for the main button. All of those line up."""
        row = self.layout.row(align=True)
        row.ui_units_x, row.alignment = _STEP_UNITS, "EXPAND"
        self.layout.separator(factor=0.5)
        return row


class Popover(bpy.types.Panel):
    """A subclass's docstring is the tooltip of its button."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = _POPOVER_UNITS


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
    """`names` is the share of the width that the names get."""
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


def options_button(layout: bpy.types.UILayout, name: str) -> None:
    """A gear that opens a popover, named without "TRACKWRIGHT_PT_"."""
    layout.popover(f"TRACKWRIGHT_PT_{name}", text="", icon="PREFERENCES")


class TRACKWRIGHT_OT_turn_page(Action):
    """Show the previous or the next one in the list"""

    bl_idname = "trackwright.turn_page"
    bl_label = "Previous or Next"
    bl_options = {"INTERNAL"}

    owner: str = StringProperty(name="List", description="The window manager's property for it")
    page: int = IntProperty(name="Page", description="The item to show, from 1", min=1)

    @classmethod
    def obstacle(cls, _context: bpy.types.Context) -> str | None:
        return None

    def run(self, context: bpy.types.Context) -> None:
        getattr(context.window_manager, self.owner).page = self.page


def shown_index(shown: Any, count: int) -> int:
    """Which item of a list `shown.page` stands for. The list may have shrunk since."""
    return int(min(shown.page, count)) - 1


def page_buttons(row: bpy.types.UILayout, shown: Any, count: int) -> None:
    """Arrows that go round a list."""
    for step in (-1, 1) if count > 1 else ():
        turn = row.operator(
            "trackwright.turn_page", text="", icon="TRIA_LEFT" if step < 0 else "TRIA_RIGHT"
        )
        turn.owner, turn.page = shown.attached[1], (shown_index(shown, count) + step) % count + 1


def progress(layout: bpy.types.UILayout, fraction: float) -> None:
    layout.progress(factor=fraction, text=f"{fraction:.0%}  (Esc cancels)")


def outdated(context: bpy.types.Context, layout: bpy.types.UILayout, why: str) -> None:
    warning = layout.column()
    warning.alert = True
    paragraph(context, warning, f"Outdated: {why[0].lower()}{why[1:]}.")


def fits(
    context: bpy.types.Context, text: str, *, icon: bool = False, popover: bool = False
) -> bool:
    """Whether one line of a panel has room for the text."""
    scale = ui_scale(context)
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    room = _POPOVER_ROOM * scale if popover else region_of(context).width - _MARGINS * scale
    return blf.dimensions(0, text)[0] <= room - _ICON * icon * scale


def paragraph(
    context: bpy.types.Context,
    layout: bpy.types.UILayout,
    text: str,
    *,
    popover: bool = False,
    most_lines: int | None = None,
) -> None:
    """Wrapped text, which Blender's labels would cut short."""
    lines = [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and not fits(context, longer, popover=popover):
            lines.append(word)
        else:
            lines[-1] = longer
    if most_lines:  # Blender shortens the last, and shows all of it as a tooltip.
        lines[most_lines - 1 :] = filter(None, [" ".join(lines[most_lines - 1 :])])
    column = layout.column(align=True)
    column.scale_y = 0.75
    for line in lines:
        column.label(text=line, translate=False)
