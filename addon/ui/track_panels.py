"""The sidebar's panels for tracks."""

import bpy

from ...core.track.checkpoints import checkpoints_of
from ..scene import live
from ..scene.fields import unit_scale
from ..scene.framing import usual_width
from ..scene.live_mesh import is_outdated
from ..scene.ownership import is_local, why_fixed
from ..scene.parts import TRACK, active_part, parts, required_part
from ..scene.properties import TrackSettings
from ..scene.track_options import TrackOptions
from ..viewport.track_overlay import profile_of
from ..wording import distance, lap_time, speed_unit
from .layout import Popover, Sidebar, buttons, facts, form, optional, options_button, paragraph
from .subject import draw_or_add, draw_other_starts, draw_switch, shows

_LONGEST_NAME = 14  # Letters that the header has room for.


class TRACKWRIGHT_PT_track(Sidebar):
    # It is always shown, and holds the town's panel too. Blender puts a panel that it draws for
    # the first time after the last one drawn, so two first panels would scramble the order.
    bl_label = ""
    bl_order = 10

    def draw_header(self, context: bpy.types.Context) -> None:
        draw_switch(context, self.layout)

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if shows(context, TRACK) and (part := active_part(context, TRACK)):
            length = live.view_of(context.scene, part, TRACK).compiled.length
            several = len(parts(context.scene.collection, TRACK)) > 1
            text = part.name[:_LONGEST_NAME] if several else distance(length)
            self.layout.label(text=f"{text}  ", translate=False)

    def draw(self, context: bpy.types.Context) -> None:
        if not shows(context, TRACK):
            return
        layout, part = self.layout.column(), active_part(context, TRACK)
        drawing = draw_or_add(context, layout, TRACK)
        if part is None:
            form(layout).prop(TrackOptions.of(context.scene), "width")
            hint = "Click in the viewport to place nodes, then click the first to close the loop."
            start = "Draw a track. Or use New for a ready shape, or a road that you have modelled."
            paragraph(context, self.layout, hint if drawing else start)
            draw_other_starts(self.layout)
            return
        if reason := why_fixed(part):
            paragraph(context, layout, f"{reason}.")
        settings = TrackSettings.of(part)
        for name in ("look", "vehicle"):
            row = form(layout).row(align=True)
            row.enabled = is_local(part)
            row.prop(getattr(settings, name), "preset")
            options_button(row, name)
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for name in ("shape_track", "edit_track", "markers", "racing_line", "rules", "track_info"):
            grid.popover(f"TRACKWRIGHT_PT_{name}")
        if is_local(part) and is_outdated(context.scene, part):
            layout.operator("trackwright.build_track_mesh", text="Update Mesh", icon="ERROR")
        elif is_local(part) and not (settings.live_mesh or settings.mesh):
            layout.operator("trackwright.build_track_mesh", icon="MESH_GRID")


class TrackPopover(Popover):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_part(context, TRACK) is not None


class TRACKWRIGHT_PT_look(TrackPopover):
    """The options of the road's mesh"""

    bl_label = "Road Mesh"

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


class TRACKWRIGHT_PT_shape_track(TrackPopover):
    """Bank the turns, lay the track on the ground, or respace its nodes"""

    bl_label = "Shape"

    def draw(self, context: bpy.types.Context) -> None:
        part, shape = required_part(context, TRACK), self.layout.row()
        shape.enabled = is_local(part)
        shape.prop(TrackSettings.of(part), "shape", expand=True)
        column = self.layout.column(align=True)
        column.operator("trackwright.auto_bank", icon="DRIVER_ROTATIONAL_DIFFERENCE")
        column.operator("trackwright.fit_to_surface", icon="MOD_SHRINKWRAP")
        drop = column.operator("trackwright.drop_track", icon="TRIA_DOWN_BAR")
        drop.clear_edges, drop.follow_hills = True, is_local(part)
        drop.max_gradient = 0.0
        column = self.layout.column(align=True)
        column.operator("trackwright.simplify_track")
        column.operator("trackwright.smooth_track", text="Smooth Nodes")
        width = usual_width(live.view_of(context.scene, part, TRACK).data.nodes)
        column.operator("trackwright.resample_track").spacing = width / unit_scale(context.scene)
        column.operator("trackwright.move_nodes")


class TRACKWRIGHT_PT_edit_track(TrackPopover):
    """Add, remove and link nodes"""

    bl_label = "Edit"

    def draw(self, _context: bpy.types.Context) -> None:
        buttons(
            self.layout,
            ("extend_track", "insert_node"),
            ("fork_branch", "dissolve_nodes"),
            ("join_nodes", "split_nodes"),
            ("close_loop", "set_start"),
            ["reverse_track"],
        )


class TRACKWRIGHT_PT_racing_line(TrackPopover):
    """The racing line: its lap time, and ways to improve it"""

    bl_label = "Line"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        view = live.view_of(context.scene, required_part(context, TRACK), TRACK)
        rested, on = view.at_rest(), view.data.keep_optimal
        lap, length = rested.derive(profile_of).lap_time, rested.compiled.line_length
        facts(layout, [("Racing Line", distance(length, 1)), ("Ideal Lap", lap_time(lap))])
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


class TRACKWRIGHT_PT_vehicle(TrackPopover):
    """The vehicle's size and limits"""

    bl_label = "Vehicle"

    def draw(self, context: bpy.types.Context) -> None:
        vehicle, column = TrackSettings.of(required_part(context, TRACK)).vehicle, form(self.layout)
        column.enabled = is_local(vehicle.id_data)
        for name in vehicle.declared_names:
            if name == "top_speed":
                column.prop(vehicle, "shown_top_speed", text=f"Top Speed, {speed_unit()[0]}")
            else:
                column.prop(vehicle, name)


class TRACKWRIGHT_PT_rules(TrackPopover):
    """How progress is measured, and what counts as a cut"""

    bl_label = "Rules"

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
            hint = "To set your own, select nodes and turn on Checkpoint."
            paragraph(context, self.layout, hint, popover=True)


class TRACKWRIGHT_PT_track_info(TrackPopover):
    """The track's name and size"""

    bl_label = "Info"

    def draw(self, context: bpy.types.Context) -> None:
        part = required_part(context, TRACK)
        view = live.view_of(context.scene, part, TRACK)
        self.layout.prop(part, "name", text="", icon="OUTLINER_COLLECTION")
        rows = [
            ("Circuit" if view.compiled.closed else "Sprint", distance(view.compiled.length, 1)),
            ("With Slopes", distance(view.compiled.length_3d, 1)),
            ("Nodes", f"{len(view.data.nodes):,}"),
            ("Sectors", f"{len(view.compiled.sectors):,}"),
        ]
        facts(self.layout, rows)
