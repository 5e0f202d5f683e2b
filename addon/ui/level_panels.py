"""The sidebar's panels for the level as a whole."""

from typing import Literal

import bpy
from bpy.props import IntProperty

from ...core.level import Origin
from ..export.settings import ExportSettings
from ..operators.files import draw_options
from ..operators.fix_all import fixes_all
from ..operators.problems import remedy_for
from ..scene.origins import origins_in
from ..scene.problems import problems
from ..scene.typed import Attached
from ..viewport.overlay import OverlaySettings
from ..viewport.tools import TOOLS
from ..wording import counted, listed
from .layout import Sidebar, facts, form, paged, paragraph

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


class TRACKWRIGHT_PT_export(Sidebar):
    bl_label = "Export"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 80

    def draw(self, context: bpy.types.Context) -> None:
        settings, row = ExportSettings.of(context.scene), self.layout.row(align=True)
        row.operator("trackwright.import_level", text="Import…", icon="IMPORT")
        row.operator("trackwright.export_level", text="Export…", icon="EXPORT")
        if settings.filepath:
            self.layout.prop(settings, "filepath", text="")
            draw_options(form(self.layout), settings)
            self.layout.operator("trackwright.export_again", icon="FILE_REFRESH")


class TRACKWRIGHT_PT_origin(Sidebar):
    bl_label = "Origin"
    bl_parent_id = "TRACKWRIGHT_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(origins_in(context.scene.collection))

    def draw(self, context: bpy.types.Context) -> None:
        found = origins_in(context.scene.collection)
        if len(found) > 1:
            paragraph(context, self.layout, "These differ, so an export of all records no origin.")
        for origin, placed in found.items():
            box, names = self.layout.box(), [part.name for part, _ in placed]
            if len(found) > 1:
                box.label(text=listed(names), icon="OUTLINER_COLLECTION", translate=False)
            facts(box, _whereabouts(origin), names=0.4)
            if origin.credit:
                paragraph(context, box, origin.credit)
            box.operator("trackwright.forget_origin", icon="X").collection = names[0]


def _whereabouts(origin: Origin) -> list[tuple[str, str]]:
    """In the file's own metres, whatever the scene's units."""
    x, y, z = (f"{each:,.2f} m" for each in origin.position)
    rows = []
    if origin.latitude is not None and origin.longitude is not None:
        rows += [("Latitude", f"{origin.latitude:.6f}°"), ("Longitude", f"{origin.longitude:.6f}°")]
    if any(origin.position[:2]):
        rows += [("X", x), ("Y", y)]
    if origin.position[2]:
        rows.append(("Height", z))
    if origin.scale != 1.0:
        rows.append(("Scale", f"{origin.scale:g}"))
    return rows or [("Place", "Not given")]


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
