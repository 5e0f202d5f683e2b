"""The sidebar's panels for races."""

from typing import Any

import bpy

from ...core.track.names import labelled
from ..bake.stored import RaceBakeSettings, last_bake, results_of
from ..scene.parts import TRACK, active_part
from ..scene.runs import KeptRun, KeptRuns
from ..viewport.standings import outcome
from ..wording import gain, lap_time
from .bake_layout import bake_buttons, chase_button, model_settings, traffic_rule
from .layout import Sidebar, facts, form, paragraph


class TRACKWRIGHT_PT_race(Sidebar):
    bl_label = "Race"
    bl_order = 20

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(active_part(context, TRACK) or last_bake(context.scene, "race"))

    def draw(self, context: bpy.types.Context) -> None:
        bake_buttons(context, self.layout, "race")
        column = form(self.layout).column(align=True)
        for name in ("cars", "laps", "seed"):
            column.prop(RaceBakeSettings.of(context.scene), name)
        traffic_rule(context, self.layout, "Traffic")
        self.layout.operator("trackwright.test_drive", icon="AUTO")


class RaceSubpanel(Sidebar):
    bl_parent_id = "TRACKWRIGHT_PT_race"
    bl_options = {"DEFAULT_CLOSED"}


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


class TRACKWRIGHT_PT_runs(RaceSubpanel):
    bl_label = "Runs"
    bl_options = set()
    bl_order = 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(KeptRuns.of(context.scene).runs or last_bake(context.scene, "ghost"))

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


class TRACKWRIGHT_PT_results(RaceSubpanel):
    bl_label = "Results"
    bl_options = set()
    bl_order = 2

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return last_bake(context.scene, "race") is not None

    def draw(self, context: bpy.types.Context) -> None:
        if (bake := last_bake(context.scene, "race")) is None:
            return
        results = results_of(bake)
        names = {each["fork"]: each["name"] for each in results["branches"] if each.get("name")}
        for car in results["cars"]:
            header, body = self.layout.panel(f"trackwright_{car['place']}", default_closed=True)
            columns = header.split(factor=0.48)
            columns.label(text=f"{car['place']}. Car {car['car']}", translate=False)
            right = columns.row()
            right.alignment = "RIGHT"
            right.label(text=outcome(car), translate=False)
            if body:
                facts(body, _details(car, names))
                chase_button(context, body, "race", car["car"], "Chase This Car")
        if timed := [car for car in results["cars"] if car["best_lap"]]:
            best = min(timed, key=lambda car: car["best_lap"])
            text = f"Best lap: {lap_time(best['best_lap'])} by Car {best['car']}"
            paragraph(context, self.layout, text)
        for branch in results["branches"]:
            box = self.layout.box().column(align=True)
            paragraph(context, box, _title(branch))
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


class TRACKWRIGHT_PT_drivers(RaceSubpanel):
    bl_label = "Drivers"
    bl_order = 3

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = RaceBakeSettings.of(context.scene), form(self.layout)
        competence = column.column(align=True)
        competence.prop(settings, "worst")
        competence.prop(settings, "best")
        column.prop(settings, "player")


class TRACKWRIGHT_PT_race_cars(RaceSubpanel):
    bl_label = "Cars"
    bl_order = 4

    def draw(self, context: bpy.types.Context) -> None:
        settings = RaceBakeSettings.of(context.scene)
        model_settings(self.layout, settings)
        column = form(self.layout).column(heading="Show")
        column.prop(settings, "show_standings")
        column.prop(settings, "show_labels")
