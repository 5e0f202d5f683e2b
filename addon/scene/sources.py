"""Reading the curves and meshes that tracks and roads are made from, in metres."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import TrackwrightError
from ...core.track.shapes import polyline_length, spread
from ...core.track.sources import chains
from .fields import unit_scale
from .stamps import column
from .transforms import world_matrix

_CURVE_RESOLUTION = 32
_MOST_POINTS = 20_000  # From curves: 200 km at the usual spacing. Each becomes an object.
_MOST_VERTICES = 100_000


@dataclass(frozen=True)
class Wireframe:
    vertices: Floats
    edges: list[tuple[int, ...]]
    faces: list[tuple[int, ...]]


def read_mesh(context: bpy.types.Context, obj: bpy.types.Object) -> Wireframe:
    """In Edit Mode the selection, and otherwise the whole mesh with its modifiers."""
    editing = obj.mode == "EDIT"
    if editing:
        obj.update_from_editmode()
    mesh = obj.data if editing else obj.evaluated_get(context.evaluated_depsgraph_get()).data
    if not isinstance(mesh, bpy.types.Mesh):
        raise TrackwrightError(f"{obj.name} is no mesh; select one.")
    count = column(mesh.vertices, "select", 1, np.bool_).sum() if editing else len(mesh.vertices)
    if count > _MOST_VERTICES:
        raise TrackwrightError(
            f"{obj.name} has {count:,} vertices to follow, and the limit is "
            f"{_MOST_VERTICES:,}; select the road's edges in Edit Mode."
        )
    edges, faces = (
        [tuple(each.vertices) for each in items if each.select or not editing]
        for items in (mesh.edges, mesh.polygons)
    )
    return Wireframe(_vertices(context, obj, mesh), edges, faces)


def read_curves(
    context: bpy.types.Context, objects: Iterable[bpy.types.Object], spacing: float
) -> list[tuple[Floats, bool]]:
    """Each spline's points and whether it is cyclic. A poly spline keeps its own points."""
    lines, total = [], 0
    for obj in objects:
        for index, spline in enumerate(_curve_of(obj).splines):
            vertices, edges = _centre_line(context, obj, index)
            for path, closed in chains(edges):
                points, count, sampled = vertices[path], len(path), spline.type != "POLY"
                if sampled:
                    links = round(polyline_length(points, closed=closed) / spacing)
                    count = max(3, links) if closed else max(1, links) + 1
                if (total := total + count) > _MOST_POINTS:
                    raise TrackwrightError(
                        f"{obj.name} would give over {_MOST_POINTS:,} points at a spacing of "
                        f"{spacing:g} m; use a larger spacing, or a simpler curve."
                    )
                lines.append((spread(points, count, closed=closed) if sampled else points, closed))
    return lines


def _curve_of(obj: bpy.types.Object) -> bpy.types.Curve:
    if isinstance(obj.data, bpy.types.Curve):
        return obj.data
    raise TrackwrightError(f"{obj.name} is no curve; select one.")


def _centre_line(
    context: bpy.types.Context, obj: bpy.types.Object, index: int
) -> tuple[Floats, list[tuple[int, ...]]]:
    """Blender evaluates a bare copy of the one spline, without bevel or fill."""
    curve = _curve_of(obj).copy()
    bare = bpy.data.objects.new("Spline", curve)
    try:
        curve.dimensions = "3D"
        curve.bevel_object = None
        curve.bevel_depth = curve.extrude = curve.offset = 0.0
        curve.resolution_u = _CURVE_RESOLUTION
        for other in [each for i, each in enumerate(curve.splines) if i != index]:
            curve.splines.remove(other)
        mesh = bare.to_mesh()
        if mesh is None:
            return np.empty((0, 3)), []
        return _vertices(context, obj, mesh), [tuple(edge.vertices) for edge in mesh.edges]
    finally:
        bpy.data.batch_remove([bare, curve])


def _vertices(context: bpy.types.Context, obj: bpy.types.Object, mesh: bpy.types.Mesh) -> Floats:
    local = column(mesh.vertices, "co", 3, np.float32)
    matrix = np.array(world_matrix(obj), dtype=np.float64)
    world: Floats = local @ matrix[:3, :3].T + matrix[:3, 3]
    return world * unit_scale(context.scene)
