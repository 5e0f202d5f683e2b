"""The Road tool."""

import math
from collections.abc import Iterator

import bpy
import numpy as np

from ...core.arrays import Floats, norm
from ...core.city import edits
from ...core.city.graph import half_width
from ...core.city.link_lines import Places
from ...core.city.network import RoadNetwork
from ...core.city.presets import PRESETS
from ...core.errors import TrackwrightError
from ...core.level import Link, Roads, RoadType, Vec3
from ..operators.road_sources import road_type
from ..scene import live
from ..scene.parts import (
    ROADS,
    active_marker,
    active_part,
    select,
    visible_collections,
)
from ..scene.typed import Attached
from ..wording import distance
from . import pointer, road_overlay
from .gestures import Click, Hold, Hover, PenTool, keymap
from .pen import Pen, Stroke, Target
from .pointer import Aim, RoadAim, ToolSettings
from .shapes import Drawing

_CHORDS = 8  # That stand for a curved link, to find it under the mouse.


class RoadToolSettings(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_road_tool"

    type: RoadType = road_type(
        "The preset for a new road. One that continues another is like that one"
    )


def _spans(view: live.RoadsView) -> tuple[Floats, Floats, Floats, list[tuple[Link, int, int]]]:
    """Chords along the roads: their starts, spans and reaches, and each one's place on its link."""
    places, chords, owners = Places(view.data), [], []
    for link in view.data.links:
        own = places.chords(link, _CHORDS)
        chords += own
        owners += [(link, nth, len(own)) for nth in range(len(own))]
    ends, reaches = np.reshape(chords, (-1, 2, 3)), np.array([half_width(x[0]) for x in owners])
    return ends[:, 0], ends[:, 1] - ends[:, 0], reaches, owners


def road_at(context: bpy.types.Context, event: bpy.types.Event, view: live.RoadsView) -> Aim | None:
    """The road under the mouse, at whatever height. Close to a waypoint, that waypoint."""
    starts, spans, reaches, owners = view.derive(_spans)
    if (found := pointer.span_at(context, event, starts, spans, reaches)) is None:
        return None
    i, along = found
    link, nth, count = owners[i]
    share = (nth + along) / count
    if min(share, 1.0 - share) * count * norm(spans[i]) <= reaches[i]:
        end = link.source if share < 0.5 else link.target
        return Aim(edits.position_of(view.data, end), marker=end)
    position = tuple((starts[i] + spans[i] * along).tolist())
    return RoadAim(position, ends=(link.source, link.target), share=share)


class RoadPen(Pen[Roads, RoadNetwork]):
    kind = ROADS
    layers = road_overlay.LAYERS

    def first_stroke(self, position: Vec3) -> Stroke[Roads]:
        return Stroke("New road", edits.place(Roads(), position, 1), 1, new_part=True)

    def stroke(self, data: Roads, tip: int | None, aim: Aim, ids: Iterator[int]) -> Stroke[Roads]:
        like = PRESETS[RoadToolSettings.of(bpy.context.scene).type]
        if aim.marker is not None:
            if tip is None or tip == aim.marker or edits.link_between(data, tip, aim.marker):
                return Stroke("Select", tip=aim.marker)
            joined = edits.connect(data, tip, aim.marker, like=like)
            return Stroke(f"Connect to waypoint {aim.marker}", joined, aim.marker)
        new = next(ids)
        if isinstance(aim, RoadAim):
            cut = edits.split(data, {_link(data, aim.ends): [(aim.share, new)]}, on_curve=True)
            if tip is None or tip in aim.ends:
                return Stroke("Split the road", cut, new)
            return Stroke("Make a junction", edits.connect(cut, tip, new, like=like), new)
        if tip is not None:
            reach = math.dist(edits.position_of(data, tip), aim.position)
            longer = edits.extend(data, tip, aim.position, new, like=like)
            return Stroke(f"+{distance(reach)}", longer, new)
        return Stroke("New road", edits.place(data, aim.position, new), new)

    def preview(self, view: live.RoadsView, data: Roads) -> Drawing:
        return road_overlay.preview(view, data)

    def target(self, context: bpy.types.Context, event: bpy.types.Event) -> Target:
        part, tip, aim = super().target(context, event)
        on_ground = aim is None or aim.marker is None
        if on_ground and part and part in visible_collections(context.view_layer):
            aim = road_at(context, event, live.view_of(context.scene, part, ROADS)) or aim
        return Target(part, tip, aim)


def _link(roads: Roads, ends: tuple[int, int]) -> Link:
    if (link := edits.link_between(roads, *ends)) is None:
        raise TrackwrightError("That road has just changed; click it again.")
    return link


class TRACKWRIGHT_OT_preview_waypoint(Hover):
    """Show what a click would do"""

    bl_idname = "trackwright.preview_waypoint"
    pen = RoadPen()


class TRACKWRIGHT_OT_place_waypoint(Click):
    """Place a waypoint, connect to one, split a road, or select and slide a waypoint"""

    bl_idname = "trackwright.place_waypoint"
    bl_label = "Place Waypoint"
    pen = RoadPen()


class TRACKWRIGHT_OT_extend_road_to_mouse(Hold):
    """While the key is held, draw a road from the waypoint under the mouse, or the active one"""

    bl_idname = "trackwright.extend_road_to_mouse"
    bl_label = "Extend"
    pen = RoadPen()

    def begin(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        if found := pointer.marker_at(context, event, ROADS, active_part(context, ROADS)):
            select(context, [found.empty(ROADS)])
        if not active_marker(context, ROADS):
            raise TrackwrightError("Point at a waypoint, or select one, to extend a road from it.")


class RoadTool(PenTool):
    bl_idname = "trackwright.road"
    bl_label = "Road"
    bl_description = "Click to lay city roads, and click a road or a waypoint to make a junction"
    bl_icon = "ops.gpencil.primitive_polyline"
    pen = RoadPen()
    bl_keymap = keymap(
        "place_waypoint",
        "preview_waypoint",
        E="extend_road_to_mouse",
        I="insert_waypoint",
        F="connect_waypoints",
        Y="disconnect_waypoints",
        O="make_one_way",
        P="flip_roads",
    )

    @staticmethod
    def draw_settings(
        context: bpy.types.Context, layout: bpy.types.UILayout, _tool: bpy.types.WorkSpaceTool
    ) -> None:
        layout.prop(RoadToolSettings.of(context.scene), "type", text="New Roads")
        layout.prop(ToolSettings.of(context.scene), "snap")
