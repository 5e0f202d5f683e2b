"""What the mouse points at, and the preview that follows it."""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector

from ...core.arrays import Floats, norm
from ...core.level import Vec3
from ..scene import live
from ..scene.changes import CHANGES, redraw
from ..scene.fields import switch, unit_scale
from ..scene.ground import Hit, cast
from ..scene.kind import AnyKind
from ..scene.parts import markers_by_id, parts, visible_collections
from ..scene.screen import eye_of, region_of, space_of
from ..scene.terrain import fill_at
from ..scene.transforms import position_of
from ..scene.typed import Attached
from .painter import project, ui_scale
from .shapes import Box, Drawing

_MARKER_REACH = 14.0  # Pixels.
_VERTEX_REACH = 10.0
_ROAD_REACH = 8.0  # For a road that is too far off to aim within.
_GRAZING = 0.05  # The sine of the flattest angle at which a ray finds a level plane.


class ToolSettings(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_tool"

    snap: bool = switch(
        "Snap to Vertices",
        "Put markers on a nearby vertex of the surface. Hold Ctrl for the opposite",
        True,
        update=redraw,
    )


@dataclass(frozen=True)
class Aim:
    """The place under the mouse."""

    position: Vec3
    """In metres."""
    snapped: bool = False
    marker: int | None = None
    """The id of a marker there."""


@dataclass(frozen=True)
class RoadAim(Aim):
    """A place on the road between two markers."""

    ends: tuple[int, int] = (0, 0)
    share: float = 0.0


class Pointed(NamedTuple):
    """A marker under the mouse."""

    part: bpy.types.Collection
    id: int
    position: Vec3

    def empty(self, kind: AnyKind) -> bpy.types.Object:
        return markers_by_id(self.part, kind)[self.id]


@dataclass
class _Preview:
    drawing: Drawing = ()
    region: int = 0
    tool: str = ""
    revision: int | None = -1
    """None for one that outlasts changes to the scene."""


_preview = _Preview()


def show_preview(context: bpy.types.Context, drawing: Drawing, *, lasting: bool = False) -> None:
    _preview.drawing, _preview.revision = drawing, None if lasting else CHANGES.revision
    _preview.region, _preview.tool = region_of(context).as_pointer(), active_tool(context)
    region_of(context).tag_redraw()


def preview(context: bpy.types.Context) -> Drawing:
    """The last preview, unless the scene or the tool has changed under it."""
    here = (region_of(context).as_pointer(), active_tool(context)) == (
        _preview.region,
        _preview.tool,
    )
    return _preview.drawing if here and _preview.revision in {None, CHANGES.revision} else ()


def active_tool(context: bpy.types.Context) -> str:
    workspace = context.workspace
    tool = workspace.tools.from_space_view3d_mode(context.mode, create=False) if workspace else None
    return tool.idname if tool else ""


def mouse(event: bpy.types.Event) -> tuple[int, int]:
    return event.mouse_region_x, event.mouse_region_y


def ray(context: bpy.types.Context, event: bpy.types.Event) -> tuple[Vector, Vector]:
    where = region_of(context), eye_of(context), mouse(event)
    origin = view3d_utils.region_2d_to_origin_3d(*where, clamp=space_of(context).clip_end)
    return origin, view3d_utils.region_2d_to_vector_3d(*where)


def on_level(context: bpy.types.Context, event: bpy.types.Event, height: float) -> Vec3 | None:
    """Where the mouse meets a level plane, in metres, unless it only grazes it."""
    (origin, direction), scale = ray(context, event), unit_scale(context.scene)
    if abs(direction.z) < _GRAZING:
        return None
    reach = (height / scale - origin.z) / direction.z
    if eye_of(context).is_perspective and not 0.0 < reach < space_of(context).clip_end:
        return None
    point = (origin + direction * reach) * scale
    return point.x, point.y, height


def along(
    context: bpy.types.Context, event: bpy.types.Event, point: Floats, step: Floats
) -> float | None:
    """How many steps from a point, in metres, the mouse is. None if the view is along them."""
    origin, direction = (np.array(each) for each in ray(context, event))
    offset = origin * unit_scale(context.scene) - point
    seen = step - direction * (step @ direction)
    grazing = seen @ seen < _GRAZING**2 * (step @ step)
    return None if grazing else float(offset @ seen / (seen @ seen))


def span_at(
    context: bpy.types.Context,
    event: bpy.types.Event,
    starts: Floats,
    spans: Floats,
    reaches: Floats,
) -> tuple[int, float] | None:
    """The straight piece of road under the mouse, at whatever height, and the share along it.

    `reaches` are half widths.
    """
    origin, direction = (np.array(each) for each in ray(context, event))
    origin *= unit_scale(context.scene)
    # Seen along the ray, which is then the origin.
    offsets, seen = (
        each - np.outer(each @ direction, direction) for each in (starts - origin, spans)
    )
    shares = np.clip(-(offsets * seen).sum(axis=1) / np.maximum((seen**2).sum(axis=1), 1e-9), 0, 1)
    points = starts + spans * shares[:, None]
    pixels = norm(project(context, points) - mouse(event))
    # A road is about level across, so the ray must pass within its width at its own height.
    depths = (points[:, 2] - origin[2]) / (direction[2] or 1e-9)
    gaps = norm(origin + np.outer(depths, direction) - points)
    hit = ((gaps <= reaches) & (pixels < 1e5)) | (pixels <= _ROAD_REACH * ui_scale(context))
    if not hit.any():
        return None
    i = int(np.where(hit, pixels, np.inf).argmin())
    return i, float(shares[i])


def is_side_view(context: bpy.types.Context) -> bool:
    return abs(eye_of(context).view_matrix[2][2]) < _GRAZING


def slid(context: bpy.types.Context, event: bpy.types.Event, start: Vec3) -> Vec3 | None:
    """Where a dragged marker goes: over the ground, or in a view from the side, up and down."""
    if not is_side_view(context):
        aim = on_surface(context, event, start[2])
        return aim.position if aim else None
    scale, where = unit_scale(context.scene), (region_of(context), eye_of(context), mouse(event))
    point = view3d_utils.region_2d_to_location_3d(*where, Vector(start) / scale)
    return position_of(Matrix.Translation(point), scale)


def on_surface(
    context: bpy.types.Context, event: bpy.types.Event, height: float = 0.0
) -> Aim | None:
    """The surface under the mouse, or else the level plane at a height. None for the sky."""
    hit = cast(context, *ray(context, event))
    if hit is None:
        point = on_level(context, event, height)
        return Aim(point) if point else None
    scale = unit_scale(context.scene)
    if ToolSettings.of(context.scene).snap != event.ctrl:
        corners = _corners(context, hit) * scale
        if (i := _nearest(context, event, corners, _VERTEX_REACH)) is not None:
            return Aim(tuple(corners[i].tolist()), snapped=True)
    fill = Vector((0.0, 0.0, fill_at(context, hit.obj.original, hit.face, hit.point)))
    return Aim(position_of(Matrix.Translation(hit.point - fill), scale))


def marker_at(
    context: bpy.types.Context,
    event: bpy.types.Event,
    kind: AnyKind,
    first: bpy.types.Collection | None,
) -> Pointed | None:
    """The part `first` wins over the others."""
    visible = visible_collections(context.view_layer)
    for part in sorted(parts(context.scene.collection, kind), key=lambda each: each != first):
        view = live.view_of(context.scene, part, kind)
        i = _nearest(context, event, view.derive(positions), _MARKER_REACH)
        if i is not None and part in visible:
            item = view.kind.items(view.data)[i]
            return Pointed(part, item.id, item.position)
    return None


def markers_in(context: bpy.types.Context, kind: AnyKind, box: Box) -> list[bpy.types.Object]:
    found = []
    for part in parts(context.scene.collection, kind):
        view, objects = live.view_of(context.scene, part, kind), markers_by_id(part, kind)
        pixels = project(context, view.derive(positions))
        inside = np.all((pixels >= box.low) & (pixels <= box.high), axis=1)
        found += [objects[item.id] for item in compress(view.kind.items(view.data), inside)]
    return found


def positions(view: live.AnyView) -> Floats:
    return np.reshape([item.position for item in view.kind.items(view.data)], (-1, 3))


def _nearest(
    context: bpy.types.Context, event: bpy.types.Event, points: Floats, reach: float
) -> int | None:
    distances = norm(project(context, points) - mouse(event))
    near = len(points) and distances.min() <= reach * ui_scale(context)
    return int(distances.argmin()) if near else None


def _corners(context: bpy.types.Context, hit: Hit) -> Floats:
    """The vertices of the face that was hit."""
    mesh = hit.obj.evaluated_get(context.evaluated_depsgraph_get()).data
    if not isinstance(mesh, bpy.types.Mesh) or not 0 <= hit.face < len(mesh.polygons):
        return np.empty((0, 3))
    return np.array([hit.matrix @ mesh.vertices[i].co for i in mesh.polygons[hit.face].vertices])
