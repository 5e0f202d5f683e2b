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
from ..wording import counted
from .layout import Sidebar, paged, paragraph

_PAGE = 4


class ProblemList(Attached[bpy.types.WindowManager]):
    attached = bpy.types.WindowManager, "trackwright_problems"

    page: int = IntProperty(
        name="Page", description="Which of the problems are listed", default=1, min=1
    )


class TRACKWRIGHT_PT_problems(Sidebar):
    bl_label = "Problems"
    bl_order = 15

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        found = problems(context.scene)
        errors = sum(each.diagnostic.severity == "error" for each in found)
        row = self.layout.row()
        row.alert = errors > 0
        if errors:
            row.label(text=f"{counted(errors, 'error')}  ")
        else:
            row.label(text=f"{counted(len(found), 'warning') if found else 'None'}  ")

    def draw(self, context: bpy.types.Context) -> None:
        found, shown = problems(context.scene), ProblemList.of(context.window_manager)
        if any(map(fixes_all, found)):
            row = self.layout.row()
            row.scale_y = 1.3
            row.operator("trackwright.fix_all", icon="MODIFIER")
        for index in paged(self.layout, shown, len(found), _PAGE):
            problem, box = found[index], self.layout.box().column()
            icon: Literal["CANCEL", "ERROR"] = (
                "CANCEL" if problem.diagnostic.severity == "error" else "ERROR"
            )
            title = problem.diagnostic.code.replace("_", " ").title()
            box.operator("trackwright.show_problem", text=title, icon=icon).index = index
            paragraph(context, box, f"{problem.place}: {problem.diagnostic.message}")
            if remedy := remedy_for(problem):
                box.operator(
                    "trackwright.fix_problem", text=remedy.label, icon="MODIFIER"
                ).index = index


class TRACKWRIGHT_PT_overlay(Sidebar):
    bl_label = "Overlay"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 90

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(OverlaySettings.of(context.scene), "show", text="")

    def draw(self, context: bpy.types.Context) -> None:
        settings = OverlaySettings.of(context.scene)
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True)
        grid.active = settings.show
        for name in dict.fromkeys(name for tool in TOOLS.values() for name in tool.pen.layers):
            grid.prop(settings, name)
