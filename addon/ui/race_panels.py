"""The sidebar's panels for races."""

from typing import Any

import bpy

from ...core.track.names import labelled
from ..bake.stored import RaceBakeSettings, last_bake, results_of
from ..scene.parts import TRACK, active_part
from ..scene.runs import KeptRun, KeptRuns
from ..viewport.standings import outcome
from ..wording import gain, lap_time, ordinal
from .bake_layout import bake_status, chase_button, model_settings, traffic_rule
from .layout import Popover, Sidebar, facts, form, options_button, paragraph


class TRACKWRIGHT_PT_race(Sidebar):
    bl_label = "Race"
    bl_order = 60

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(active_part(context, TRACK) or last_bake(context.scene, "race"))

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        self.step().operator("trackwright.bake_race", icon="PLAY")

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout.column(), context.scene
        row = layout.row(align=True)
        for name in ("cars", "laps"):
            row.prop(RaceBakeSettings.of(scene), name)
        options_button(row, "drivers")
        bake_status(context, layout, "race")
        row = layout.row(align=True)
        row.operator("trackwright.test_drive")
        if KeptRuns.of(scene).runs or last_bake(scene, "ghost"):
            row.popover("TRACKWRIGHT_PT_runs")
        if last_bake(scene, "race"):
            row.popover("TRACKWRIGHT_PT_results")


class TRACKWRIGHT_UL_runs(bpy.types.UIList):
    def draw_item(
        self,
        _context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _data: object,
        run: KeptRun | None,
        _icon: int | None,
        _active_data: object,
        _active_property: str | None,
        _index: int | None = 0,
        _flags: int | None = 0,
    ) -> None:
        if run:
            layout.prop(run, "name", text="", emboss=False)
            layout.label(text=lap_time(run.best_lap) if run.best_lap else "No lap", translate=False)


class TRACKWRIGHT_PT_runs(Popover):
    """Your test drives: replay one as a ghost, or save it"""

    bl_label = "Runs"

    def draw(self, context: bpy.types.Context) -> None:
        layout, kept = self.layout, KeptRuns.of(context.scene)
        layout.template_list("TRACKWRIGHT_UL_runs", "", kept, "runs", kept, "active", rows=2)
        row = layout.row(align=True)
        row.operator("trackwright.bake_ghost", icon="GHOST_ENABLED")
        if last_bake(context.scene, "ghost"):
            chase_button(context, row, "ghost", 0, "")
            row.operator("trackwright.clear_bake", text="", icon="TRASH").kind = "ghost"
        row = layout.row(align=True)
        row.operator("trackwright.save_run", icon="EXPORT")
        row.operator("trackwright.remove_run", text="", icon="X")


class TRACKWRIGHT_PT_results(Popover):
    """How the baked race ended"""

    bl_label = "Results"

    def draw(self, context: bpy.types.Context) -> None:
        if (bake := last_bake(context.scene, "race")) is None:
            return
        results = results_of(bake)
        names = {each["fork"]: each["name"] for each in results["branches"] if each.get("name")}
        for car in results["cars"]:
            header, body = self.layout.panel(f"trackwright_{car['place']}", default_closed=True)
            columns = header.split(factor=0.55)
            columns.label(text=f"{ordinal(car['place'])}  Car {car['car']}", translate=False)
            right = columns.row()
            right.alignment = "RIGHT"
            right.label(text=outcome(car), translate=False)
            if body:
                facts(body, _details(car, names))
                chase_button(context, body, "race", car["car"], "Chase This Car")
        if timed := [car for car in results["cars"] if car["best_lap"]]:
            best = min(timed, key=lambda car: car["best_lap"])
            text = f"Best lap: {lap_time(best['best_lap'])} by Car {best['car']}"
            self.layout.label(text=text, translate=False)
        for branch in results["branches"]:
            box = self.layout.box().column(align=True)
            paragraph(context, box, _title(branch), popover=True)
            gains = ("This Race", gain(branch["gain"])), ("Free Road", gain(branch["ideal_gain"]))
            facts(box, [("Taken", f"{branch['taken']} of {branch['visits']}"), *gains])


def _title(branch: dict[str, Any]) -> str:
    """A bake of the first release has no names."""
    fork, merge = (
        labelled(branch[end], branch.get(f"{end}_name", "")) for end in ("fork", "merge")
    )
    return f"{branch.get('name') or 'Branch'} from {fork} to {merge}"


def _details(car: dict[str, Any], names: dict[int, str]) -> list[tuple[str, str]]:
    rows = [(f"Lap {lap}", lap_time(time)) for lap, time in enumerate(car["lap_times"], 1)]
    times = (("Best Lap", car["best_lap"]), ("Total", car["time"]))
    rows += [(name, lap_time(time)) for name, time in times if time]
    rows += [("Competence", f"{car['competence']:.2f}"), ("Resets", str(car["resets"]))]
    return rows + [
        (names.get(fork, f"Branch {fork}"), f"Took {car['routes'].count(fork)}×")  # noqa: RUF001
        for fork in dict.fromkeys(car["routes"])
    ]


class TRACKWRIGHT_PT_drivers(Popover):
    """The race's seed, drivers and cars"""

    bl_label = "Race Settings"

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = RaceBakeSettings.of(context.scene), form(self.layout)
        column.prop(settings, "seed")
        competence = column.column(align=True)
        competence.prop(settings, "worst", text="Worst Driver")
        competence.prop(settings, "best", text="Best Driver")
        column.prop(settings, "player")
        traffic_rule(context, self.layout, "Traffic")


class TRACKWRIGHT_PT_race_cars(Popover):
    bl_label = "Cars"
    bl_parent_id = "TRACKWRIGHT_PT_drivers"

    def draw(self, context: bpy.types.Context) -> None:
        settings = RaceBakeSettings.of(context.scene)
        model_settings(self.layout, settings)
        column = form(self.layout).column(heading="Show")
        column.prop(settings, "show_standings")
        column.prop(settings, "show_labels")
