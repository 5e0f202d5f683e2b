"""The sidebar's panel for the selected nodes."""

import math

import bpy

from ...core.level import Branch
from ...core.track.names import node_name
from ...core.track.routes import branch_through
from ..scene import live
from ..scene.ownership import is_local
from ..scene.parts import TRACK, active_in_part, active_marker
from ..scene.properties import BranchSettings, NodeSettings, TrackSettings
from ..scene.selection import SelectedNodes, refusal, selected
from ..viewport.track_overlay import profile_of
from ..wording import distance, speed, speed_unit
from .layout import Popover, Sidebar, facts, form, optional, paragraph
from .subject import shows


class TRACKWRIGHT_PT_node(Sidebar):
    bl_label = ""
    bl_order = 20

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return shows(context, TRACK) and active_in_part(context, TRACK) is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        if (count := len(selected(TRACK))) > 1:
            self.layout.label(text=f"{count:,} Nodes")
        elif obj := active_marker(context, TRACK):
            node = NodeSettings.of(obj)
            named = f" ({node.name})" if node.name else ""
            self.layout.label(text=f"Node {node.id}{named}", translate=False)

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        self.layout.popover("TRACKWRIGHT_PT_node_options")
        self.layout.separator(factor=0.5)

    def draw(self, context: bpy.types.Context) -> None:
        if (found := active_in_part(context, TRACK)) is None:
            return
        (part, obj), shared, layout = found, SelectedNodes.of(context.scene), self.layout.column()
        view, own = live.view_of(context.scene, part, TRACK), NodeSettings.of(obj)
        topology = view.compiled.topology
        branch = view.data.nodes[topology.index[own.id]].branch
        layout.enabled = is_local(obj)
        row = layout.row(align=True)
        row.prop(shared, "width")
        row.prop(shared, "bank")
        if reason := refusal():
            warning = layout.column()
            warning.alert = True
            paragraph(context, warning, reason)
        layout.row().prop(shared, "surface", expand=True)
        _draw_spans(layout.row(align=True), shared)
        column = form(layout)
        column.prop(shared, "barrier")
        optional(column, shared, "speed_limit", f"Limit, {speed_unit()[0]}")
        row = layout.row(align=True)
        row.prop(shared, "checkpoint", toggle=True)
        if view.data.shape == "smooth":
            row.prop(shared, "corner", toggle=True)
        if branch is None:
            row.operator("trackwright.fork_branch", text="Fork")
        if shared.checkpoint and view.data.cut_rule != "checkpoints":
            rule = TrackSettings.of(part)
            layout.prop_enum(rule, "cut_rule", "checkpoints", text="Use Checkpoints as Cut Rule")
        if branch:
            _draw_branch(layout.column(align=True), own.branch, _destination(view, branch))
        elif not shared.use_speed_limit and branch_through(topology, topology.index[own.id]):
            layout.operator("trackwright.make_pit_lane")


def _draw_spans(row: bpy.types.UILayout, shared: SelectedNodes) -> None:
    """With one node selected, Jump builds the ramp too."""
    for span in ("ground", "bridge", "tunnel"):
        row.prop_enum(shared, "span", span)
    if shared.span == "jump" or len(selected(TRACK)) > 1:
        row.prop_enum(shared, "span", "jump")
    else:
        row.operator("trackwright.add_jump")


def _destination(view: live.TrackView, branch: Branch) -> str:
    first = view.compiled.topology.index.get(branch.to)
    return f"node {branch.to}" if first is None else node_name(view.data.nodes[first])


def _draw_branch(layout: bpy.types.UILayout, branch: BranchSettings, to: str) -> None:
    row = layout.row(align=True)
    row.prop(branch, "name", text="", icon="DECORATE_DRIVER", placeholder=f"Branch to {to}")
    row.operator("trackwright.remove_branch", text="", icon="X")
    row = layout.split(factor=0.38, align=True)
    row.prop(branch, "mode", text="")
    if branch.mode == "lever":
        row = row.row(align=True)
        row.prop(branch, "open", toggle=True)
        row.prop_decorator(branch, "open")
    else:
        row.prop(branch, "lead" if branch.mode == "lead" else "probability")


class TRACKWRIGHT_PT_node_options(Popover):
    """The node's name, racing line and heading"""

    bl_label = "More"

    def draw(self, context: bpy.types.Context) -> None:
        if (found := active_in_part(context, TRACK)) is None:
            return
        (part, obj), shared, column = found, SelectedNodes.of(context.scene), form(self.layout)
        view, own = live.view_of(context.scene, part, TRACK), NodeSettings.of(obj)
        column.enabled = is_local(obj)
        if len(selected(TRACK)) < 2:
            column.prop(own, "name")
        line = column.row(align=True)
        line.prop(shared, "racing_line")
        line.prop(shared, "pinned", text="", icon="PINNED" if shared.pinned else "UNPINNED")
        column.row(heading="Heading").prop(shared, "manual_heading", text="Manual")
        if shared.manual_heading:
            column.prop(obj, "rotation_euler", index=2, text="Rotation")
        if not math.isnan(station := view.compiled.stations[view.compiled.topology.index[own.id]]):
            rows, rested = [("From Start", distance(station, 1))], view.at_rest()
            at = rested.compiled.topology.index.get(own.id)
            if at is not None and not math.isnan(target := rested.derive(profile_of).speeds[at]):
                rows.append(("Target Speed", speed(target)))
            facts(self.layout, rows, 0.4)
