"""The sidebar's panels for traffic."""

import bpy

from ...core.diagnostics import name_ids
from ..bake.stored import TrafficBakeSettings, last_bake, results_of
from ..scene.parts import ROADS, active_part
from ..wording import speed
from .bake_layout import bake_status, model_settings, traffic_rule
from .layout import Popover, Sidebar, facts, form, options_button, paragraph
from .subject import shows

_MOST_LISTED = 5


class TRACKWRIGHT_PT_traffic(Sidebar):
    bl_label = "Traffic"
    bl_order = 70

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        there = active_part(context, ROADS) or last_bake(context.scene, "traffic")
        return shows(context, ROADS) and bool(there)

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        self.step().operator("trackwright.bake_traffic", icon="PLAY")

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout.column(), TrafficBakeSettings.of(context.scene)
        row = layout.row(align=True)
        row.prop(settings, "cars")
        row.prop(settings, "seconds", text="For")
        options_button(row, "traffic_cars")
        bake_status(context, layout, "traffic")


class TRACKWRIGHT_PT_traffic_report(Popover):
    """How the baked traffic flowed"""

    bl_label = "Report"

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
            text = f"Gridlock at {each['time']:.0f} s, round {ring}."
            paragraph(context, layout.box(), text, popover=True)
        box = layout.box().column(align=True)
        box.label(text="Waits: Mean, Longest")
        worst = sorted(report["junctions"], key=lambda each: -each["mean_wait"])[:_MOST_LISTED]
        waits = "{mean_wait:.0f} s, {longest_wait:.0f} s"
        facts(box, [(f"Waypoint {each['waypoint']}", waits.format(**each)) for each in worst])


class TRACKWRIGHT_PT_traffic_cars(Popover):
    """The traffic's seed and cars"""

    bl_label = "Traffic Settings"

    def draw(self, context: bpy.types.Context) -> None:
        settings = TrafficBakeSettings.of(context.scene)
        form(self.layout).prop(settings, "seed")
        traffic_rule(context, self.layout, "Track")
        model_settings(self.layout, settings)
