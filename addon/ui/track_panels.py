"""The sidebar's panels for tracks."""

import math

import bpy

from ...core.track.checkpoints import checkpoints_of
from ...core.track.names import node_name
from ..scene import live
from ..scene.fields import unit_scale
from ..scene.framing import usual_width
from ..scene.live_mesh import is_outdated
from ..scene.ownership import is_local, why_fixed
from ..scene.parts import TRACK, active_in_part, active_marker, active_part, required_part
from ..scene.properties import BranchSettings, NodeSettings, TrackSettings
from ..scene.selection import SelectedNodes, refusal, selected
from ..viewport.track_options import TrackOptions
from ..viewport.track_overlay import profile_of
from ..wording import counted, distance, lap_time, speed, speed_unit
from .layout import Sidebar, buttons, draw_or_add, facts, form, optional, paragraph

_EASY = 12.0  # Percent: the steepest gradient that Drop and Ease leaves.


class TRACKWRIGHT_PT_track(Sidebar):
    bl_label = "Track"
    bl_order = 10

    def draw(self, context: bpy.types.Context) -> None:
        layout, part = self.layout, active_part(context, TRACK)
        drawing = draw_or_add(context, layout, TRACK)
        if part is None:
            hint = "Click in the viewport to place nodes, then click the first to close the loop."
            paragraph(context, layout, hint if drawing else "Draw a track, or add one from New.")
            form(layout).prop(TrackOptions.of(context.scene), "width")
            layout.operator("trackwright.add_sample_level", icon="SCENE_DATA")
            return
        if reason := why_fixed(part):
            paragraph(context, layout, f"{reason}.")
        view = live.view_of(context.scene, part, TRACK)
        geometry, settings = view.compiled, TrackSettings.of(part)
        layout.prop(part, "name", text="", icon="OUTLINER_COLLECTION")
        shape = layout.row()
        shape.enabled = is_local(part)
        shape.prop(settings, "shape", expand=True)
        facts(
            layout,
            [
                ("Circuit" if geometry.closed else "Sprint", distance(geometry.length, 1)),
                ("With Slopes", distance(geometry.length_3d, 1)),
                (counted(len(view.data.nodes), "node"), counted(len(geometry.sectors), "sector")),
            ],
        )
        self._draw_mesh(context, part)

    def _draw_mesh(self, context: bpy.types.Context, part: bpy.types.Collection) -> None:
        settings, outdated = TrackSettings.of(part), is_outdated(context.scene, part)
        column = self.layout.column()
        column.enabled = is_local(part)
        row = form(column).row(align=True)
        row.prop(settings.look, "preset")
        row.popover("TRACKWRIGHT_PT_look", text="", icon="PREFERENCES")
        if outdated:
            column.label(text="The road mesh is outdated", icon="ERROR")
        if outdated or not settings.live_mesh:
            column.operator("trackwright.build_track_mesh", icon="MESH_GRID")


class TRACKWRIGHT_PT_look(bpy.types.Panel):
    """The options of the road's mesh"""

    bl_label = "Road Mesh"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 13

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_part(context, TRACK) is not None

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = TrackSettings.of(required_part(context, TRACK)), form(self.layout)
        look, column.enabled = settings.look, is_local(settings.id_data)
        column.prop(look, "thickness")
        column.prop(look, "verge")
        style = column.row()
        style.active = look.verge > 0.0
        style.prop(look, "verge_style", expand=True)
        column.prop(look, "kerbs")
        paint = column.column(heading="Paint", align=True)
        for name in ("edge_lines", "centre_line", "start_line", "grid_marks"):
            paint.prop(look, name)
        column.prop(look, "barrier_style")
        build = column.column(heading="Build", align=True)
        for name in ("surface", "structures"):
            build.prop(look, name)
        column.prop(look, "uvs")
        column.separator()
        column.prop(settings, "live_mesh")
        column.operator("trackwright.build_track_mesh", icon="MESH_GRID")


class TrackSubpanel(Sidebar):
    bl_parent_id = "TRACKWRIGHT_PT_track"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_part(context, TRACK) is not None


class TRACKWRIGHT_PT_node(TrackSubpanel):
    bl_label = ""
    bl_options = set()
    bl_order = 9  # Last, so that no button above moves when the selection changes.

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_in_part(context, TRACK) is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        if (count := len(selected(TRACK))) > 1:
            self.layout.label(text=f"{count:,} Nodes")
        elif obj := active_marker(context, TRACK):
            node = NodeSettings.of(obj)
            named = f" ({node.name})" if node.name else ""
            self.layout.label(text=f"Node {node.id}{named}", translate=False)

    def draw(self, context: bpy.types.Context) -> None:
        if (found := active_in_part(context, TRACK)) is None:
            return
        (part, obj), shared = found, SelectedNodes.of(context.scene)
        view = live.view_of(context.scene, part, TRACK)
        row = view.compiled.topology.index[NodeSettings.of(obj).id]
        column = form(self.layout).column(align=True)  # Tight, to leave Problems in sight.
        self.layout.enabled = is_local(obj)
        if len(selected(TRACK)) < 2:
            column.prop(NodeSettings.of(obj), "name")
        column.prop(shared, "width")
        column.prop(shared, "bank")
        if reason := refusal():
            box = self.layout.box()
            box.alert = True
            paragraph(context, box, reason)
            column = form(self.layout).column(align=True)
        line = column.row(align=True)
        line.prop(shared, "racing_line")
        line.prop(shared, "pinned", text="", icon="PINNED" if shared.pinned else "UNPINNED")
        if view.data.shape == "smooth":
            column.row(heading="Turn").prop(shared, "corner")
        column.row(heading="Heading").prop(shared, "manual_heading", text="Manual")
        if shared.manual_heading:
            column.prop(obj, "rotation_euler", index=2, text="Rotation")
        column.row(heading="Gate").prop(shared, "checkpoint")
        if shared.checkpoint and view.data.cut_rule != "checkpoints":
            paragraph(context, column, "This counts once the Cut Rule is Checkpoints.")
            column.prop(TrackSettings.of(part), "cut_rule")
        column.label(text="As Far as the Next Node")
        for name in ("surface", "span", "barrier"):
            column.prop(shared, name)
        optional(column, shared, "speed_limit", f"Limit, {speed_unit()[0]}")
        if not math.isnan(station := view.compiled.stations[row]):
            rested = view.at_rest()
            at = rested.compiled.topology.index.get(NodeSettings.of(obj).id)
            target = math.nan if at is None else rested.derive(profile_of).speeds[at]
            known = "" if math.isnan(target) else f"Target {speed(target)}"
            facts(column, [(f"At {distance(station, 1)}", known)])
        if branch := view.data.nodes[row].branch:
            first = view.compiled.topology.index.get(branch.to)
            to = f"node {branch.to}" if first is None else node_name(view.data.nodes[first])
            self._draw_branch(NodeSettings.of(obj).branch, to)

    def _draw_branch(self, branch: BranchSettings, to: str) -> None:
        box = self.layout.box()
        header = box.row()
        header.label(text=f"Branch to {to}", translate=False)
        header.operator("trackwright.remove_branch", text="", icon="X", emboss=False)
        form(box).prop(branch, "name")
        box.row().prop(branch, "mode", expand=True)
        column = form(box)
        column.use_property_decorate = branch.mode == "lever"
        column.prop(branch, {"lever": "open", "lead": "lead", "chance": "probability"}[branch.mode])


class TRACKWRIGHT_PT_shape_track(TrackSubpanel):
    bl_label = "Shape"
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        part, column = required_part(context, TRACK), self.layout.column(align=True)
        column.operator("trackwright.auto_bank", icon="DRIVER_ROTATIONAL_DIFFERENCE")
        column.operator("trackwright.fit_to_surface", icon="MOD_SHRINKWRAP")
        drop = column.operator("trackwright.drop_track", icon="TRIA_DOWN_BAR")
        drop.clear_edges, drop.follow_hills = True, is_local(part)
        drop.max_gradient = 0.0
        ease = column.operator("trackwright.drop_track", text="Drop and Ease", icon="IPO_SINE")
        ease.clear_edges, ease.follow_hills, ease.max_gradient = False, False, _EASY
        row = self.layout.row(align=True)
        row.operator("trackwright.simplify_track", icon="MOD_SIMPLIFY")
        row.menu("TRACKWRIGHT_MT_shape_track", text="", icon="DOWNARROW_HLT")
        self.layout.separator()  # All the others move the road.
        self.layout.operator("trackwright.fit_terrain", icon="RNDCURVE")


class TRACKWRIGHT_MT_shape_track(bpy.types.Menu):
    """More ways to change the track's shape"""

    bl_label = "Shape"

    def draw(self, context: bpy.types.Context) -> None:
        layout, part = self.layout, active_part(context, TRACK)
        nodes = live.view_of(context.scene, part, TRACK).data.nodes if part else ()
        layout.operator("trackwright.smooth_track", text="Smooth Nodes")
        spacing = usual_width(nodes) / unit_scale(context.scene)
        layout.operator("trackwright.resample_track").spacing = spacing
        layout.operator("trackwright.move_nodes")


class TRACKWRIGHT_PT_edit_track(TrackSubpanel):
    bl_label = "Edit"
    bl_order = 2

    def draw(self, _context: bpy.types.Context) -> None:
        buttons(
            self.layout,
            ("extend_track", "insert_node"),
            ("fork_branch", "dissolve_nodes"),
            ("join_nodes", "split_nodes"),
            ("close_loop", "set_start"),
            ["reverse_track"],
        )


class TRACKWRIGHT_PT_racing_line(TrackSubpanel):
    bl_label = "Racing Line"
    bl_order = 3

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        view = live.view_of(context.scene, required_part(context, TRACK), TRACK)
        rested, on = view.at_rest(), view.data.keep_optimal
        lap, length = rested.derive(profile_of).lap_time, rested.compiled.line_length
        facts(layout, [("Length", distance(length, 1)), ("Ideal Lap", lap_time(lap))])
        main = layout.row()
        main.scale_y = 1.3
        main.operator("trackwright.optimise_line", text="Fastest", icon="AUTO").objective = "time"
        keep = layout.operator(
            "trackwright.keep_optimal", icon="CHECKBOX_HLT" if on else "CHECKBOX_DEHLT", depress=on
        )
        keep.on = not on
        row = layout.row(align=True)
        if not on:
            row.operator("trackwright.optimise_line", text="Smoothest").objective = "curvature"
        row.operator("trackwright.centre_line", text="Centre")
        buttons(layout, ["learn_from_runs"], ["learn_from_object"], ["learn_from_files"])


class TRACKWRIGHT_PT_vehicle(TrackSubpanel):
    bl_label = "Vehicle"
    bl_order = 4

    def draw(self, context: bpy.types.Context) -> None:
        vehicle = TrackSettings.of(required_part(context, TRACK)).vehicle
        self.layout.enabled = is_local(vehicle.id_data)
        self.layout.prop(vehicle, "preset", text="")
        column = form(self.layout)
        for name in vehicle.declared_names:
            column.prop(vehicle, name)


class TRACKWRIGHT_PT_rules(TrackSubpanel):
    bl_label = "Rules"
    bl_order = 5

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = TrackSettings.of(required_part(context, TRACK)), form(self.layout)
        for name in ("metric", "cut_rule", "run_off", "off_road"):
            column.prop(settings, name)
        optional(column, settings, "cut_tolerance", "Tolerance")
        if settings.cut_rule != "checkpoints":
            return
        view = live.view_of(context.scene, required_part(context, TRACK), TRACK)
        found = checkpoints_of(view.at_rest().compiled)
        automatic = any(each.automatic for each in found)
        facts(self.layout, [("Checkpoints", f"{len(found):,}{', automatic' * automatic}")])
        if automatic:
            paragraph(context, self.layout, "To set your own, tick Checkpoint on some nodes.")
