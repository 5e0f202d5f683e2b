"""The sidebar's panels for traffic."""

import bpy

from ...core.diagnostics import name_ids
from ..bake.stored import TrafficBakeSettings, last_bake, results_of
from ..scene.parts import ROADS, active_part
from ..wording import speed
from .bake_layout import bake_buttons, model_settings, traffic_rule
from .layout import Sidebar, facts, form, paragraph

_MOST_LISTED = 5


class TRACKWRIGHT_PT_traffic(Sidebar):
    bl_label = "Traffic"
    bl_order = 40

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(active_part(context, ROADS) or last_bake(context.scene, "traffic"))

    def draw(self, context: bpy.types.Context) -> None:
        bake_buttons(context, self.layout, "traffic")
        column = form(self.layout).column(align=True)
        for name in ("cars", "seconds", "seed"):
            column.prop(TrafficBakeSettings.of(context.scene), name)
        traffic_rule(context, self.layout, "Track")


class TRACKWRIGHT_PT_traffic_report(Sidebar):
    bl_label = "Report"
    bl_parent_id = "TRACKWRIGHT_PT_traffic"
    bl_order = 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return last_bake(context.scene, "traffic") is not None

    def draw(self, context: bpy.types.Context) -> None:
        if (bake := last_bake(context.scene, "traffic")) is None:
            return
        layout, report = self.layout, results_of(bake)
        facts(
            layout,
            [
                ("Mean Speed", speed(report["mean_speed"])),
                ("Throughput", f"{report['throughput']:,.0f} a minute"),
                ("Gridlocks", str(len(report["gridlocks"]))),
            ],
        )
        for each in report["gridlocks"][:_MOST_LISTED]:
            ring = name_ids("waypoint", each["waypoints"])
            paragraph(context, layout.box(), f"Gridlock at {each['time']:.0f} s, round {ring}.")
        box = layout.box().column(align=True)
        box.label(text="Waits: Mean, Longest")
        worst = sorted(report["junctions"], key=lambda each: -each["mean_wait"])[:_MOST_LISTED]
        waits = "{mean_wait:.0f} s, {longest_wait:.0f} s"
        facts(box, [(f"Waypoint {each['waypoint']}", waits.format(**each)) for each in worst])


class TRACKWRIGHT_PT_traffic_cars(Sidebar):
    bl_label = "Cars"
    bl_parent_id = "TRACKWRIGHT_PT_traffic"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 2

    def draw(self, context: bpy.types.Context) -> None:
        model_settings(self.layout, TrafficBakeSettings.of(context.scene))
