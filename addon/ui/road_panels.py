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
from ..wording import counted, distance, speed_unit
from .layout import Sidebar, buttons, draw_or_add, facts, form, paragraph


def _totals(view: live.RoadsView) -> tuple[float, int]:
    return sum(view.compiled.link_lengths), count_junctions(view.data)


class TRACKWRIGHT_PT_roads(Sidebar):
    bl_label = "Roads"
    bl_order = 30

    def draw(self, context: bpy.types.Context) -> None:
        layout, part = self.layout, active_part(context, ROADS)
        drawing = draw_or_add(context, layout, ROADS)
        if part is None:
            hint = "Click in the viewport to lay a road. Click on a road to make a junction."
            paragraph(context, layout, hint if drawing else "Draw roads, or add some from New.")
            return
        if reason := why_fixed(part):
            paragraph(context, layout, f"{reason}.")
        view = live.view_of(context.scene, part, ROADS)
        length, junctions = view.at_rest().derive(_totals)
        facts(
            layout,
            [
                ("Length", distance(length)),
                (counted(len(view.data.links), "road"), counted(junctions, "junction")),
            ],
        )
        column = form(layout)
        column.enabled = is_local(part)
        for name in ("side", "shape"):
            column.row().prop(SelectedRoads.of(context.scene), name, expand=True)
        layout.operator("trackwright.track_from_roads", icon="AUTO")


class RoadsSubpanel(Sidebar):
    bl_parent_id = "TRACKWRIGHT_PT_roads"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_part(context, ROADS) is not None


class TRACKWRIGHT_PT_road(RoadsSubpanel):
    bl_label = ""
    bl_order = 1

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return bool(selected_links())

    def draw_header(self, _context: bpy.types.Context) -> None:
        self.layout.label(text=counted(len(selected_links()), "Road"))

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        self.layout.operator_menu_enum("trackwright.road_preset", "type", text="Preset")

    def draw(self, context: bpy.types.Context) -> None:
        shared = SelectedRoads.of(context.scene)
        links = selected_links()
        directions = {link.one_way for link in links}
        self.layout.enabled = any(is_local(link.id_data) for link in links)
        row = self.layout.row(align=True)
        for one_way, text in ((False, "Two-Way"), (True, "One-Way")):
            button = row.operator(
                "trackwright.make_one_way", text=text, depress=directions == {one_way}
            )
            button.one_way = one_way
        flip = row.row(align=True)
        flip.scale_x, flip.active = 0.6, True in directions
        flip.operator("trackwright.flip_roads")
        column = form(self.layout)
        column.prop(shared, "street_name")
        for name in ("type", "lanes", "lane_width"):
            column.prop(shared, name)
        median = column.row()
        median.active = False in directions
        median.prop(shared, "median")
        column.prop(shared, "speed_limit", text=f"Limit, {speed_unit()[0]}")
        for name in ("priority", "span", "pavement"):
            column.prop(shared, name)


class TRACKWRIGHT_PT_road_properties(Sidebar):
    bl_label = "Properties"
    bl_parent_id = "TRACKWRIGHT_PT_road"
    bl_options = {"DEFAULT_CLOSED"}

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


class TRACKWRIGHT_PT_waypoint(RoadsSubpanel):
    bl_label = ""
    bl_order = 2

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_in_part(context, ROADS) is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        if (count := len(selected(ROADS))) > 1:
            self.layout.label(text=f"{count:,} Waypoints")
        elif obj := active_marker(context, ROADS):
            self.layout.label(text=f"Waypoint {ROADS.marker(obj).id}")

    def draw(self, context: bpy.types.Context) -> None:
        shared, column = SelectedRoads.of(context.scene), form(self.layout)
        obj = active_marker(context, ROADS)
        column.enabled = obj is not None and is_local(obj)
        column.prop(shared, "control")
        if shared.control == "light":
            timings = column.column(align=True)
            for name in ("green", "yellow", "all_red"):
                timings.prop(shared, name)
        column.row(heading="Cars").prop(shared, "spawn", text="Start Here")
        column.prop(shared, "portal")
        corner = column.row()
        corner.active = shared.shape == "smooth"
        corner.prop(shared, "corner")


class TRACKWRIGHT_PT_edit_roads(RoadsSubpanel):
    bl_label = "Edit"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        buttons(
            self.layout,
            ("extend_road", "insert_waypoint"),
            ("connect_waypoints", "disconnect_waypoints"),
            ("flip_roads", "dissolve_waypoints"),
        )
        self.layout.operator("trackwright.roundabout", icon="MESH_CIRCLE")
        self.layout.operator("trackwright.drop_roads", icon="TRIA_DOWN_BAR").follow_hills = True
        self.layout.operator("trackwright.build_road_mesh", icon="MESH_GRID")
        column = form(self.layout)
        column.enabled = is_local(required_part(context, ROADS))
        column.prop(SelectedRoads.of(context.scene), "turn_points")
