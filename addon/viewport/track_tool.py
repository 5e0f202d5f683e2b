"""The Track tool."""

import math
from collections.abc import Collection, Iterator

import bpy
import numpy as np

from ...core.arrays import norm
from ...core.errors import TrackwrightError
from ...core.level import LOOKS, Node, Track, Vec3
from ...core.track import edits
from ...core.track.drape import edge_drop
from ...core.track.geometry import TrackGeometry, compile_track
from ...core.track.names import node_name
from ...core.track.shapes import suited
from ..scene import live
from ..scene.fields import NO_ID
from ..scene.parts import (
    TRACK,
    active_in_part,
    active_part,
    markers_by_id,
    parts,
    select,
    visible_collections,
)
from ..scene.properties import NodeSettings
from ..scene.track_options import TrackOptions
from ..wording import distance
from . import pointer, track_overlay
from .falloff import Falloff
from .gestures import Click, Hold, Hover, PenTool, keymap
from .painter import project, ui_scale
from .pen import Pen, Stroke, Target
from .pointer import Aim, RoadAim, ToolSettings
from .shapes import Drawing

_BY_A_NODE = 40.0  # Pixels of road by a node, where a click means that node.


class TrackPen(Pen[Track, TrackGeometry]):
    kind = TRACK
    layers = track_overlay.LAYERS

    def first_stroke(self, position: Vec3) -> Stroke[Track]:
        node = Node(1, position, self.new_width(bpy.context))
        track = Track(
            start=1, nodes=(node,), shape="smooth", keep_optimal=True, look=LOOKS["circuit"]
        )
        return Stroke("New track", suited(track), 1, new_part=True)

    def new_width(self, context: bpy.types.Context) -> float:
        return TrackOptions.of(context.scene).width_metres

    def width_at(self, item: Node) -> float:
        return item.width

    def stand_off(self, item: Node) -> float:
        return edge_drop(item.width, item.bank)

    def falloff(
        self, context: bpy.types.Context, part: bpy.types.Collection, ids: Collection[int]
    ) -> Falloff:
        return Falloff(context.scene, live.view_of(context.scene, part, TRACK).data, ids)

    def stroke(self, data: Track, tip: int | None, aim: Aim, ids: Iterator[int]) -> Stroke[Track]:
        if isinstance(aim, RoadAim):
            new = next(ids)
            return Stroke("Insert a node", edits.insert(data, {aim.ends: new}, aim.share), new)
        if aim.marker is not None:
            name = node_name(edits.node_of(data, aim.marker))
            if tip is None or not self.is_drawing(data, tip) or _touches(data, tip, aim.marker):
                return Stroke(f"Select {name}", tip=aim.marker)
            closes = data.start in (tip, aim.marker) and edits.is_end(data, aim.marker)
            label = "Close the loop" if closes else f"Join {name}"
            return Stroke(label, edits.connect(data, tip, aim.marker), aim.marker)
        if tip is None:
            return self.first_stroke(aim.position)
        if not self.is_drawing(data, tip):
            return Stroke("")
        new, reach = next(ids), math.dist(edits.node_of(data, tip).position, aim.position)
        return Stroke(f"+{distance(reach)}", edits.extend(data, tip, aim.position, new), new)

    def is_drawing(self, data: Track, tip: int) -> bool:
        return edits.is_end(data, tip)

    def clicks_through(self, track: Track, node: int) -> bool:
        return self.is_drawing(track, node)

    def target(self, context: bpy.types.Context, event: bpy.types.Event) -> Target:
        """Unless a track is being drawn, the road between its nodes can be clicked too."""
        part, tip, aim = self.node_or_ground(context, event)
        on_ground = aim is None or aim.marker is None
        if on_ground and part and part in visible_collections(context.view_layer):
            view = live.view_of(context.scene, part, TRACK)
            if tip is None or not self.is_drawing(view.data, tip):
                aim = _road_at(context, event, view) or aim
        return Target(part, tip, aim)

    def node_or_ground(self, context: bpy.types.Context, event: bpy.types.Event) -> Target:
        """Deleting the last node leaves nothing active, and drawing goes on from the one before."""
        part, tip, aim = super().target(context, event)
        on_ground = aim is None or aim.marker is None
        if tip is None and on_ground and context.view_layer.objects.active is None:
            part, tip = next(_shortened_ends(context.scene), (part, None))
        return Target(part, tip, aim)

    def preview(self, view: live.TrackView, data: Track) -> Drawing:
        return track_overlay.preview(view.compiled, compile_track(data))


class ForkPen(TrackPen):
    def target(self, context: bpy.types.Context, event: bpy.types.Event) -> Target:
        return self.node_or_ground(context, event)

    def stroke(self, data: Track, tip: int | None, aim: Aim, ids: Iterator[int]) -> Stroke[Track]:
        if tip is None or tip == aim.marker or edits.node_of(data, tip).next is None:
            return super().stroke(data, tip, aim, ids)
        if aim.marker is not None:
            label = f"Branch to {node_name(edits.node_of(data, aim.marker))}"
            return Stroke(label, edits.join(data, tip, aim.marker), aim.marker)
        new = next(ids)
        return Stroke("Fork", edits.fork(data, tip, aim.position, new), new)


def _road_at(
    context: bpy.types.Context, event: bpy.types.Event, view: live.TrackView
) -> Aim | None:
    """The middle of the road under the mouse. Close to a node, that node."""
    geometry, sectors = view.compiled, view.compiled.sectors
    starts = geometry.centres[sectors.source]
    spans = geometry.centres[sectors.target] - starts
    found = pointer.span_at(context, event, starts, spans, geometry.widths[sectors.source] / 2.0)
    if found is None:
        return None
    i, share = found
    ends = [view.data.nodes[row] for row in (sectors.from_nodes[i], sectors.to_nodes[i])]
    link = (sectors.from_nodes == sectors.from_nodes[i]) & (sectors.to_nodes == sectors.to_nodes[i])
    before = sectors.lengths[:i][link[:i]].sum() + share * sectors.lengths[i]
    points = np.array([starts[i] + spans[i] * share, *(node.position for node in ends)])
    pixels = project(context, points)
    gaps = norm(pixels[1:] - pixels[0])
    share = float(before / max(sectors.lengths[link].sum(), 1e-9))
    if gaps.min() < min(_BY_A_NODE * ui_scale(context), gaps.sum() / 4.0) or not 0.0 < share < 1.0:
        node = ends[int(gaps.argmin())]
        return Aim(node.position, marker=node.id)
    return RoadAim(tuple(points[0].tolist()), ends=(ends[0].id, ends[1].id), share=share)


def _shortened_ends(scene: bpy.types.Scene) -> Iterator[tuple[bpy.types.Collection, int]]:
    """The ends whose empties still lead to a node that has been deleted."""
    for part in parts(scene.collection, TRACK):
        ends = [
            node.id for node in live.view_of(scene, part, TRACK).data.nodes if node.next is None
        ]
        objects = markers_by_id(part, TRACK) if ends else {}
        yield from ((part, each) for each in ends if NodeSettings.of(objects[each]).next != NO_ID)


def _touches(track: Track, a: int, b: int) -> bool:
    linked = [*edits.targets(edits.node_of(track, a)), *edits.targets(edits.node_of(track, b))]
    return a == b or a in linked or b in linked


def _active_node(context: bpy.types.Context) -> tuple[Track, int] | None:
    if (found := active_in_part(context, TRACK)) is None:
        return None
    part, obj = found
    return live.view_of(context.scene, part, TRACK).data, NodeSettings.of(obj).id


class TRACKWRIGHT_OT_preview_node(Hover):
    """Show what a click would do"""

    bl_idname = "trackwright.preview_node"
    pen = TrackPen()


class TRACKWRIGHT_OT_place_node(Click):
    """Place a node, join one, or select and slide one"""

    bl_idname = "trackwright.place_node"
    bl_label = "Place Node"
    pen = TrackPen()


class TRACKWRIGHT_OT_extend_to_mouse(Hold):
    """While the key is held, extend the track from the end under the mouse, or the active one"""

    bl_idname = "trackwright.extend_to_mouse"
    bl_label = "Extend"
    pen = TrackPen()

    def begin(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        active = _active_node(context)
        found = pointer.marker_at(context, event, TRACK, active_part(context, TRACK))
        if found and edits.is_end(live.view_of(context.scene, found.part, TRACK).data, found.id):
            select(context, [found.empty(TRACK)])
        elif not (active and edits.is_end(*active)):
            raise TrackwrightError("Point at an end node, or select one, to extend the track.")


class TRACKWRIGHT_OT_fork_to_mouse(Hold):
    """While the key is held, draw a branch from the active node"""

    bl_idname = "trackwright.fork_to_mouse"
    bl_label = "Fork"
    pen = ForkPen()

    def begin(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        if not _active_node(context):
            raise TrackwrightError("Select the node to fork from.")

    def is_done(self, stroke: Stroke[Track] | None) -> bool:
        """Once the branch has merged, another click would fork again."""
        if stroke is None or stroke.data is None or stroke.tip is None:
            return False
        return not edits.is_end(stroke.data, stroke.tip)


class TrackTool(PenTool):
    bl_idname = "trackwright.track"
    bl_label = "Track"
    bl_description = "Click to lay a race track, and click its start to close the loop"
    bl_icon = "ops.curve.draw"
    pen = TrackPen()
    bl_keymap = keymap(
        "place_node", "preview_node", E="extend_to_mouse", I="insert_node", F="fork_to_mouse"
    )

    @staticmethod
    def draw_settings(
        context: bpy.types.Context, layout: bpy.types.UILayout, _tool: bpy.types.WorkSpaceTool
    ) -> None:
        options = TrackOptions.of(context.scene)
        width = layout.row()
        width.ui_units_x = 8.0
        width.prop(options, "width", text="New Width")
        row = layout.row(align=True)
        row.prop(options, "falloff", icon="PROP_ON" if options.falloff else "PROP_OFF")
        reach = row.row(align=True)
        reach.active, reach.ui_units_x = options.falloff, 5.0
        reach.prop(options, "reach")
        layout.prop(ToolSettings.of(context.scene), "snap")
        layout.operator("trackwright.bake_race", icon="PLAY")
