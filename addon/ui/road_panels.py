"""The sidebar's panels for roads."""

import bpy

from ...core.city.edits import count_junctions
from ..operators.road_properties import property_text
from ..scene import live
from ..scene.custom import link_properties
from ..scene.ownership import is_local, why_fixed
from ..scene.parts import ROADS, active_in_part, active_marker, active_part, required_part
from ..scene.road_selection import SelectedRoads, selected_links
from ..scene.selection import selected
from ..scene.town_mesh import is_town_outdated
from ..wording import counted, distance, speed_unit
from .layout import Popover, Sidebar, buttons, facts, form, paragraph
from .subject import draw_or_add, draw_other_starts, shows


def _totals(view: live.RoadsView) -> tuple[float, int]:
    return sum(view.compiled.link_lengths), count_junctions(view.data)


class TRACKWRIGHT_PT_roads(Sidebar):
    bl_label = "Roads"
    bl_parent_id = "TRACKWRIGHT_PT_track"
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return shows(context, ROADS)

    def draw(self, context: bpy.types.Context) -> None:
        layout, part = self.layout.column(), active_part(context, ROADS)
        drawing = draw_or_add(context, layout, ROADS)
        if part is None:
            hint = "Click in the viewport to lay a road. Click on a road to make a junction."
            paragraph(context, self.layout, hint if drawing else "Draw roads, or add new ones.")
            draw_other_starts(self.layout)
            return
        if reason := why_fixed(part):
            paragraph(context, layout, f"{reason}.")
        column = layout.column(align=True)
        row = column.row(align=True)
        row.popover("TRACKWRIGHT_PT_edit_roads")
        row.popover("TRACKWRIGHT_PT_town")
        row = column.row(align=True)
        if is_local(part) and is_town_outdated(context.scene, part):
            row.operator("trackwright.build_road_mesh", text="Update Mesh", icon="ERROR")
        else:
            row.operator("trackwright.build_road_mesh")
        row.operator("trackwright.track_from_roads")


class RoadsPopover(Popover):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_part(context, ROADS) is not None


class TRACKWRIGHT_PT_town(RoadsPopover):
    """The town's driving side, shape and size"""

    bl_label = "Settings"

    def draw(self, context: bpy.types.Context) -> None:
        part, column = required_part(context, ROADS), form(self.layout)
        shared, view = SelectedRoads.of(context.scene), live.view_of(context.scene, part, ROADS)
        column.enabled = is_local(part)
        for name in ("side", "shape"):
            column.row().prop(shared, name, expand=True)
        column.prop(shared, "turn_points")
        length, junctions = view.at_rest().derive(_totals)
        counts = ("Roads", f"{len(view.data.links):,}"), ("Junctions", f"{junctions:,}")
        facts(self.layout, [("Length", distance(length)), *counts], 0.4)


class TRACKWRIGHT_PT_road(Sidebar):
    bl_label = ""
    bl_order = 22

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return shows(context, ROADS) and bool(selected_links())

    def draw_header(self, _context: bpy.types.Context) -> None:
        self.layout.label(text=counted(len(selected_links()), "Road"))

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        row = self.step()
        row.operator_menu_enum("trackwright.road_preset", "type", text="Preset")
        row.popover("TRACKWRIGHT_PT_road_options")

    def draw(self, context: bpy.types.Context) -> None:
        shared, links = SelectedRoads.of(context.scene), selected_links()
        layout, directions = self.layout.column(), {link.one_way for link in links}
        layout.enabled = any(is_local(link.id_data) for link in links)
        row = layout.row(align=True)
        for one_way, text in ((False, "Two-Way"), (True, "One-Way")):
            button = row.operator(
                "trackwright.make_one_way", text=text, depress=directions == {one_way}
            )
            button.one_way = one_way
        flip = row.row(align=True)
        flip.scale_x, flip.active = 0.6, True in directions
        flip.operator("trackwright.flip_roads")
        row = layout.split(factor=0.42, align=True)
        row.prop(shared, "lanes")
        row.prop(shared, "speed_limit", text=f"Limit, {speed_unit()[0]}")
        layout.row().prop(shared, "span", expand=True)


class TRACKWRIGHT_PT_road_options(RoadsPopover):
    """The selected roads' name, widths, priority and custom properties"""

    bl_label = "More"

    def draw(self, context: bpy.types.Context) -> None:
        shared, links, column = SelectedRoads.of(context.scene), selected_links(), form(self.layout)
        column.enabled = any(is_local(link.id_data) for link in links)
        for name in ("street_name", "type", "lane_width"):
            column.prop(shared, name)
        median = column.row()
        median.active = not all(link.one_way for link in links)
        median.prop(shared, "median")
        for name in ("pavement", "priority"):
            column.prop(shared, name)


class TRACKWRIGHT_PT_road_properties(Popover):
    bl_label = "Properties"
    bl_parent_id = "TRACKWRIGHT_PT_road_options"

    def draw(self, _context: bpy.types.Context) -> None:
        """Those of the first road, as the fields above show its values."""
        column = self.layout.column(align=True)
        for link in selected_links()[:1]:
            for name, value in link_properties(link).items():
                row, text = column.row(align=True), property_text(value)
                change = row.operator(
                    "trackwright.set_road_property", text=f"{name}: {text}", translate=False
                )
                change.key, change.value = name, text
                row.operator("trackwright.remove_road_property", text="", icon="X").key = name
        add = self.layout.operator("trackwright.set_road_property", text="Add", icon="ADD")
        add.key = add.value = ""


class TRACKWRIGHT_PT_waypoint(Sidebar):
    bl_label = ""
    bl_order = 23

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return shows(context, ROADS) and active_in_part(context, ROADS) is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        if (count := len(selected(ROADS))) > 1:
            self.layout.label(text=f"{count:,} Waypoints")
        elif obj := active_marker(context, ROADS):
            self.layout.label(text=f"Waypoint {ROADS.marker(obj).id}")

    def draw(self, context: bpy.types.Context) -> None:
        shared, column = SelectedRoads.of(context.scene), self.layout.column()
        obj = active_marker(context, ROADS)
        column.enabled = obj is not None and is_local(obj)
        row = form(column).row(align=True)
        row.prop(shared, "control")
        if shared.control == "light":
            row.popover("TRACKWRIGHT_PT_light", text="", icon="TIME")
        row = column.row(align=True)
        row.prop(shared, "spawn", text="Cars Start", toggle=True)
        row.prop(shared, "portal", toggle=True)
        if shared.shape == "smooth":
            row.prop(shared, "corner", toggle=True)


class TRACKWRIGHT_PT_light(RoadsPopover):
    """How long the traffic light shows each colour"""

    bl_label = "Timing"

    def draw(self, context: bpy.types.Context) -> None:
        column = form(self.layout).column(align=True)
        for name in ("green", "yellow", "all_red"):
            column.prop(SelectedRoads.of(context.scene), name)


class TRACKWRIGHT_PT_edit_roads(RoadsPopover):
    """Add, remove and connect waypoints"""

    bl_label = "Edit"

    def draw(self, _context: bpy.types.Context) -> None:
        buttons(
            self.layout,
            ("extend_road", "insert_waypoint"),
            ("connect_waypoints", "disconnect_waypoints"),
            ("flip_roads", "dissolve_waypoints"),
        )
        self.layout.operator("trackwright.roundabout", icon="MESH_CIRCLE")
        drop = self.layout.operator("trackwright.drop_roads", icon="TRIA_DOWN_BAR")
        drop.follow_hills = drop.keep_bridges = drop.mesh = True
