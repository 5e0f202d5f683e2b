"""The sidebar's panels for the level as a whole."""

from typing import Literal

import bpy
from bpy.props import IntProperty

from ..operators.fix_all import fixes_all
from ..operators.problems import remedy_for
from ..scene.problems import problems
from ..scene.typed import Attached
from ..viewport.overlay import OverlaySettings
from ..viewport.tools import TOOLS
from ..wording import counted, with_scene_speeds
from .layout import Sidebar, page_buttons, paragraph, shown_index
from .room import message_lines
from .subject import has_level


class ProblemList(Attached[bpy.types.WindowManager]):
    attached = bpy.types.WindowManager, "trackwright_problems"

    page: int = IntProperty(
        name="Page", description="Which of the problems is shown", default=1, min=1
    )


class TRACKWRIGHT_PT_problems(Sidebar):
    bl_label = "Problems"
    bl_order = 40

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return has_level(context) or bool(problems(context.scene))

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        found = problems(context.scene)
        errors = sum(each.diagnostic.severity == "error" for each in found)
        row = self.layout.row()
        row.alert = errors > 0
        count = counted(errors, "error") if errors else counted(len(found), "warning")
        row.label(text=count if found else "None")
        if any(map(fixes_all, found)):
            self.layout.operator("trackwright.fix_all")
        self.layout.separator(factor=0.5)

    def draw(self, context: bpy.types.Context) -> None:
        found, shown = problems(context.scene), ProblemList.of(context.window_manager)
        if not found:
            return
        index, layout = shown_index(shown, len(found)), self.layout.column()
        problem, row = found[index], layout.row(align=True)
        icon: Literal["CANCEL", "ERROR"] = (
            "CANCEL" if problem.diagnostic.severity == "error" else "ERROR"
        )
        title = f"{index + 1}/{len(found)} {problem.diagnostic.code.replace('_', ' ').title()}"
        row.operator("trackwright.show_problem", text=title, icon=icon).index = index
        page_buttons(row, shown, len(found))
        message = f"{problem.place}: {with_scene_speeds(problem.diagnostic.message)}"
        paragraph(context, layout, message, most_lines=message_lines(context))
        if remedy := remedy_for(problem):
            fix = layout.operator("trackwright.fix_problem", text=remedy.label, icon="MODIFIER")
            fix.index = index


class TRACKWRIGHT_PT_overlay(Sidebar):
    bl_label = "Overlay"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 90

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return has_level(context)

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(OverlaySettings.of(context.scene), "show", text="")

    def draw(self, context: bpy.types.Context) -> None:
        settings = OverlaySettings.of(context.scene)
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True)
        grid.active = settings.show
        for name in dict.fromkeys(name for tool in TOOLS.values() for name in tool.pen.layers):
            grid.prop(settings, name)
