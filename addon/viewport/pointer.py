"""What the mouse points at, and the preview that follows it."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector, geometry

from ...core.arrays import Floats, norm
from ...core.level import Vec3
from ..scene import live
from ..scene.changes import CHANGES, redraw
from ..scene.fields import switch, unit_scale
from ..scene.ground import Hit, cast
from ..scene.parts import Kind, items_of, parts, visible_collections
from ..scene.transforms import position_of
from .painter import project, ui_scale
from .shapes import Drawing

_MARKER_REACH = 14.0  # Pixels.
_VERTEX_REACH = 10.0


class ToolSettings(bpy.types.PropertyGroup):
    attached = bpy.types.Scene, "trackwright_tool"

    snap: switch(
        "Snap to Vertices",
        "Put markers on a nearby vertex of the surface. Hold Ctrl for the opposite",
        True,
        update=redraw,
    )


@dataclass(frozen=True)
class Aim:
    """The place under the mouse."""

    position: Vec3 | None
    """In metres. None for the sky."""
    snapped: bool = False
    marker: int | None = None
    """The id of a marker there."""


@dataclass
class _Preview:
    drawing: Drawing = ()
    region: int = 0
    tool: str = ""
    revision: int = -1


_preview = _Preview()


def show_preview(context: bpy.types.Context, drawing: Drawing) -> None:
    _preview.drawing, _preview.revision = drawing, CHANGES.revision
    _preview.region, _preview.tool = context.region.as_pointer(), active_tool(context)
    context.region.tag_redraw()


def preview(context: bpy.types.Context) -> Drawing:
    """The last preview, unless the scene or the tool has changed under it."""
    now = context.region.as_pointer(), active_tool(context), CHANGES.revision
    return _preview.drawing if now == (_preview.region, _preview.tool, _preview.revision) else ()


def active_tool(context: bpy.types.Context) -> str:
    tool = context.workspace.tools.from_space_view3d_mode(context.mode, create=False)
    return tool.idname if tool else ""


def mouse(event: bpy.types.Event) -> tuple[int, int]:
    return event.mouse_region_x, event.mouse_region_y


def ray(context: bpy.types.Context, event: bpy.types.Event) -> tuple[Vector, Vector]:
    where = context.region, context.region_data, mouse(event)
    origin = view3d_utils.region_2d_to_origin_3d(*where, clamp=context.space_data.clip_end)
    return origin, view3d_utils.region_2d_to_vector_3d(*where)


def on_level(context: bpy.types.Context, event: bpy.types.Event, height: float) -> Vec3 | None:
    """Where the mouse meets a level plane, in metres."""
    (origin, direction), scale = ray(context, event), unit_scale(context.scene)
    plane = Vector((0.0, 0.0, height / scale)), Vector((0.0, 0.0, 1.0))
    point = geometry.intersect_line_plane(origin, origin + direction * 1e3, *plane)
    if point is None or (context.region_data.is_perspective and (point - origin) @ direction < 0):
        return None
    return point.x * scale, point.y * scale, height


def on_surface(context: bpy.types.Context, event: bpy.types.Event, height: float = 0.0) -> Aim:
    """The surface under the mouse, or else the level plane at a height."""
    hit = cast(context, *ray(context, event))
    if hit is None:
        return Aim(on_level(context, event, height))
    scale = unit_scale(context.scene)
    if context.scene.trackwright_tool.snap != event.ctrl:
        corners = _corners(context, hit) * scale
        if (i := _nearest(context, event, corners, _VERTEX_REACH)) is not None:
            return Aim(tuple(corners[i].tolist()), snapped=True)
    return Aim(position_of(Matrix.Translation(hit.point), scale))


def marker_at(
    context: bpy.types.Context, event: bpy.types.Event, kind: Kind, first: bpy.types.Collection
) -> tuple[bpy.types.Collection, Aim] | None:
    """The marker under the mouse, and its part. The part `first` wins over the others."""
    visible = visible_collections(context.view_layer)
    for part in sorted(parts(context.scene.collection, kind), key=lambda each: each != first):
        view = live.view_of(context.scene, part, kind)
        i = _nearest(context, event, view.derive(_positions), _MARKER_REACH)
        if i is not None and part in visible:
            item = items_of(view.data)[i]
            return part, Aim(item.position, marker=item.id)
    return None


def _positions(view: live.View) -> Floats:
    return np.reshape([item.position for item in items_of(view.data)], (-1, 3))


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
