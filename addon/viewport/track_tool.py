"""The Track tool."""

import math
from collections.abc import Iterator

import bpy

from ...core.errors import TrackwrightError
from ...core.level import Node, Track, Vec3
from ...core.track import edits
from ...core.track.geometry import TrackGeometry, compile_track
from ..scene import live
from ..scene.fields import NO_ID
from ..scene.parts import (
    TRACK,
    active_in_part,
    active_part,
    markers_by_id,
    parts,
    select,
)
from ..scene.properties import NodeSettings
from ..wording import distance
from . import pointer, track_overlay
from .gestures import Click, Hold, Hover, PenTool, keymap
from .pen import Pen, Stroke, Target
from .pointer import Aim, ToolSettings
from .shapes import Drawing


class TrackPen(Pen[Track, TrackGeometry]):
    kind = TRACK
    layers = track_overlay.LAYERS

    def first_stroke(self, position: Vec3) -> Stroke[Track]:
        return Stroke("New track", Track(start=1, nodes=(Node(1, position),)), 1, new_part=True)

    def stroke(self, data: Track, tip: int | None, aim: Aim, ids: Iterator[int]) -> Stroke[Track]:
        if aim.marker is not None:
            if tip is None or not self.is_drawing(data, tip) or _touches(data, tip, aim.marker):
                return Stroke("Select", tip=aim.marker)
            closes = data.start in (tip, aim.marker) and edits.is_end(data, aim.marker)
            label = "Close the loop" if closes else f"Join node {aim.marker}"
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
        """Deleting the last node leaves nothing active, and drawing goes on from the one before."""
        part, tip, aim = super().target(context, event)
        on_ground = aim is None or aim.marker is None
        if tip is None and on_ground and context.view_layer.objects.active is None:
            part, tip = next(_shortened_ends(context.scene), (part, None))
        return Target(part, tip, aim)

    def preview(self, view: live.TrackView, data: Track) -> Drawing:
        return track_overlay.preview(view.compiled, compile_track(data))


class ForkPen(TrackPen):
    def stroke(self, data: Track, tip: int | None, aim: Aim, ids: Iterator[int]) -> Stroke[Track]:
        if tip is None or tip == aim.marker or edits.node_of(data, tip).next is None:
            return super().stroke(data, tip, aim, ids)
        if aim.marker is not None:
            label = f"Branch to node {aim.marker}"
            return Stroke(label, edits.join(data, tip, aim.marker), aim.marker)
        new = next(ids)
        return Stroke("Fork", edits.fork(data, tip, aim.position, new), new)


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
        layout.prop(ToolSettings.of(context.scene), "snap")
        layout.operator("trackwright.bake_race", icon="PLAY")
