"""The Marker tool, which puts items, boosts and the game's own markers on a track."""

import itertools
from typing import Literal, NamedTuple

import bpy
import numpy as np
from bpy.props import IntProperty, StringProperty
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...core.arrays import norm
from ...core.errors import TrackwrightError
from ...core.level import Marker, Vec3
from ...core.track.anchors import Road
from ...core.track.marker_rows import laid, slid
from ..operators.base import Action, Outcome
from ..operators.game_markers import MOST_IN_A_ROW, AddMarkers, kind_property
from ..scene import live
from ..scene.changes import CHANGES, redraw
from ..scene.fields import choice, unit_scale
from ..scene.following import stand
from ..scene.game_markers import game_markers_by_id, selected_game_markers
from ..scene.ownership import require_local
from ..scene.parts import TRACK, parts, select, visible_collections
from ..scene.placing import unlocked
from ..scene.screen import eye_of, viewport_in
from ..scene.typed import Attached
from . import marker_overlay, pointer, shapes
from .gestures import ToolOperator, is_drag
from .painter import project, ui_scale
from .shapes import Drawing

_REACH = 10.0  # Pixels, for a marker that is too far off to aim within.
_TRANSFORM = (
    *("location", "delta_location"),
    *("rotation_euler", "rotation_quaternion", "rotation_axis_angle"),
)
_OR_NOTHING = {"properties": [("deselect_all", True)]}


class MarkerOptions(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_marker_tool"

    kind: str = kind_property(options=set(), update=redraw)
    layout: Literal["one", "row"] = choice(
        "Place",
        "What a click places. Hold Ctrl for the other",
        ("one", "One", "One marker, under the mouse"),
        ("row", "Row", "A row of markers across the road"),
        update=redraw,
    )
    count: int = IntProperty(
        name="Across",
        description="How many markers a row has",
        default=4,
        min=2,
        max=MOST_IN_A_ROW,
        options=set(),
    )

    def how_many(self, *, other: bool = False) -> int:
        return self.count if (self.layout == "row") != other else 1


class _OnRoad(NamedTuple):
    part: bpy.types.Collection
    view: live.TrackView
    point: Vec3


def _road(view: live.TrackView) -> Road:
    return Road(view.compiled)


def _surface(view: live.TrackView) -> BVHTree:
    corners = view.compiled.sectors.corners.reshape(-1, 3)
    return BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 4).tolist())


def _shown(context: bpy.types.Context) -> list[tuple[bpy.types.Collection, live.TrackView]]:
    visible, scene = visible_collections(context.view_layer), context.scene
    found = (part for part in parts(scene.collection, TRACK) if part in visible)
    return [(part, live.view_of(scene, part, TRACK)) for part in found]


def _hit(context: bpy.types.Context, event: bpy.types.Event, tree: BVHTree) -> Vector | None:
    """In metres."""
    origin, direction = pointer.ray(context, event)
    point: Vector | None = tree.ray_cast(origin * unit_scale(context.scene), direction)[0]
    return point


def _road_at(context: bpy.types.Context, event: bpy.types.Event) -> _OnRoad | None:
    """The first that the mouse's ray meets."""
    direction, found = pointer.ray(context, event)[1], []
    for part, view in _shown(context):
        if (point := _hit(context, event, view.derive(_surface))) is not None:
            found.append((point.dot(direction), _OnRoad(part, view, (point.x, point.y, point.z))))
    return min(found, key=lambda each: each[0])[1] if found else None


def _marker_at(
    context: bpy.types.Context, event: bpy.types.Event
) -> tuple[bpy.types.Collection, Marker] | None:
    for part, view in _shown(context):
        if markers := view.data.markers:
            points = np.array([each.position for each in markers])
            aside = np.outer([each.size / 2.0 for each in markers], _screen_right(context))
            pixels = project(context, points)
            radii = norm(project(context, points + aside) - pixels).clip(_REACH * ui_scale(context))
            gaps = norm(pixels - pointer.mouse(event)) / radii
            if gaps.min() <= 1.0:
                return part, markers[int(gaps.argmin())]
    return None


def _screen_right(context: bpy.types.Context) -> Vec3:
    x, y, z, _ = eye_of(context).view_matrix[0][:]
    return x, y, z


class TRACKWRIGHT_OT_preview_markers(ToolOperator):
    """Show what a click would do"""

    bl_idname = "trackwright.preview_markers"
    bl_label = "Preview"
    bl_options = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        pointer.show_preview(context, _preview(context, event))
        return {"PASS_THROUGH"}


def _preview(context: bpy.types.Context, event: bpy.types.Event) -> Drawing:
    if pointed := _marker_at(context, event):
        at, label = np.array([pointed[1].position]), f"Select {pointed[1].kind} {pointed[1].id}"
        return [shapes.caption(at, label, shapes.PREVIEW)]
    if (found := _road_at(context, event)) is None:
        return ()
    options, at = MarkerOptions.of(context.scene), np.array([found.point])
    count, road = options.how_many(other=event.ctrl), found.view.derive(_road)
    try:
        require_local(found.part)
        new = laid(road, found.point, options.kind, itertools.count(), count)
    except TrackwrightError as error:
        return [shapes.caption(at, str(error), shapes.FAULT)]
    label = new[0].kind if count == 1 else f"{count} × {new[0].kind}"  # noqa: RUF001
    drawn = marker_overlay.symbols(found.view.compiled, new, shapes.PREVIEW)
    return [*drawn, shapes.caption(at, label, shapes.PREVIEW)]


class TRACKWRIGHT_OT_place_markers(AddMarkers):
    """Put a marker, or a row of them, on the road under the mouse"""

    bl_idname = "trackwright.place_markers"
    bl_label = "Place Markers"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    track: str = StringProperty(name="Track", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        free = context.region_data is not None and not _marker_at(context, event)
        if not free or (found := _road_at(context, event)) is None:
            return {"PASS_THROUGH"}
        options, scale = MarkerOptions.of(context.scene), unit_scale(context.scene)
        self.kind, self.count = options.kind, options.how_many(other=event.ctrl)
        self.size = 0.0
        self.track, self.location = found.part.name_full, [each / scale for each in found.point]
        return self.execute(context)

    def part(self, context: bpy.types.Context) -> bpy.types.Collection:
        found = (x for x in parts(context.scene.collection, TRACK) if x.name_full == self.track)
        return next(found, None) or super().part(context)


class TRACKWRIGHT_OT_slide_markers(ToolOperator):
    """Select the marker under the mouse. A drag slides it, and the others that are selected"""

    bl_idname = "trackwright.slide_markers"
    bl_label = "Slide Markers"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if (pointed := _marker_at(context, event)) is None:
            return {"PASS_THROUGH"}
        part, leader = pointed
        objects, view = game_markers_by_id(part), live.view_of(context.scene, part, TRACK)
        self._leader = obj = objects[leader.id]
        others = [each for each in reversed(selected_game_markers(context)) if each != obj]
        if event.shift:
            select(context, others if obj.select_get() else [*others, obj])
            return {"FINISHED"}
        select(context, [*others, obj] if obj.select_get() else [obj])
        chosen = [x for x in view.data.markers if objects[x.id].select_get() and x != leader]
        self._held = {objects[x.id]: x for x in (leader, *chosen) if not objects[x.id].library}
        self._before = {x: [getattr(x, name)[:] for name in _TRANSFORM] for x in self._held}
        self._road, self._tree = view.derive(_road), view.derive(_surface)
        self._pressed, self._dragged = pointer.mouse(event), False
        self._grabbed = self._under(context, event, leader.position[2])
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self._dragged |= is_drag(self._pressed, event)
        cancelled = event.type in {"ESC", "RIGHTMOUSE"}
        try:
            if self._dragged and event.type == "MOUSEMOVE" and self._leader in self._held:
                self._slide(context, event)
        except TrackwrightError as error:
            self.report({"WARNING"}, str(error))
            cancelled = True
        if cancelled:
            for obj, values in self._before.items():
                for name, value in zip(_TRANSFORM, values, strict=True):
                    setattr(obj, name, value)
                CHANGES.add(obj.session_uid)
        elif event.type != "LEFTMOUSE":
            return {"RUNNING_MODAL"}
        elif not self._dragged:
            select(context, [self._leader])
        return {"FINISHED"}

    def _under(
        self, context: bpy.types.Context, event: bpy.types.Event, height: float
    ) -> Vec3 | None:
        """The road under the mouse, or else the ground."""
        if (point := _hit(context, event, self._tree)) is not None:
            return point.x, point.y, point.z
        aim = pointer.on_surface(context, event, height)
        return aim.position if aim else None

    def _slide(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        markers = list(self._held.values())
        now = self._under(context, event, markers[0].position[2])
        if now and self._grabbed:
            stands = slid(self._road, markers, self._grabbed, now)
            poses = {
                obj: (unlocked(obj, old.position, new.position), new.heading)
                for (obj, old), new in zip(self._held.items(), stands, strict=True)
            }
            stand(poses, unit_scale(context.scene))


class MarkerTool(bpy.types.WorkSpaceTool):
    bl_idname = "trackwright.marker"
    bl_label = "Marker"
    bl_description = "Click a track to put an item, a boost or a marker of the game's own on it"
    bl_icon = "ops.mesh.primitive_cone_add_gizmo"
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_cursor = "CROSSHAIR"
    # Blender tries these from the last to the first, and each passes on what is not for it.
    bl_keymap = (
        ("view3d.select", {"type": "LEFTMOUSE", "value": "CLICK"}, _OR_NOTHING),
        ("trackwright.slide_markers", {"type": "LEFTMOUSE", "value": "PRESS", "shift": -1}, None),
        ("trackwright.place_markers", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1}, None),
        ("trackwright.preview_markers", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None),
    )

    @staticmethod
    def draw_settings(
        context: bpy.types.Context, layout: bpy.types.UILayout, _tool: bpy.types.WorkSpaceTool
    ) -> None:
        options = MarkerOptions.of(context.scene)
        kind = layout.row()
        kind.ui_units_x = 8.0
        kind.prop(options, "kind")
        draw_layout(layout, options)


def draw_layout(layout: bpy.types.UILayout, options: MarkerOptions) -> None:
    row = layout.row(align=True)
    row.prop_enum(options, "layout", "one")
    row.prop_enum(options, "layout", "row")
    count = row.row(align=True)
    count.active = options.layout == "row"
    count.prop(options, "count", text="")


class TRACKWRIGHT_OT_use_marker_tool(Action):
    """Take up the Marker tool, and click the road to place markers"""

    bl_idname = "trackwright.use_marker_tool"
    bl_label = "Place"
    bl_options = {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        if viewport_in(context.area) is None:
            raise TrackwrightError("Placing markers needs a 3D viewport.")
        bpy.ops.wm.tool_set_by_id(name=MarkerTool.bl_idname)
