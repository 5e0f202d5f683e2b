"""Reading the curves and meshes that tracks and roads are made from, in metres."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.track.shapes import polyline_length, spread
from ...core.track.sources import chains
from .fields import unit_scale
from .transforms import world_matrix

_CURVE_RESOLUTION = 32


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
    edges, faces = (
        [tuple(each.vertices) for each in items if each.select or not editing]
        for items in (mesh.edges, mesh.polygons)
    )
    return Wireframe(_vertices(context, obj, mesh), edges, faces)


def read_curve(
    context: bpy.types.Context, obj: bpy.types.Object, spacing: float
) -> list[tuple[Floats, bool]]:
    """Each spline's points and whether it is cyclic. A poly spline keeps its own points."""
    lines = []
    for index, spline in enumerate(obj.data.splines):
        vertices, edges = _centre_line(context, obj, index)
        for path, closed in chains(edges):
            points = vertices[path]
            if spline.type != "POLY":
                links = max(
                    3 if closed else 1, round(polyline_length(points, closed=closed) / spacing)
                )
                points = spread(points, links + (not closed), closed=closed)
            lines.append((points, closed))
    return lines


def _centre_line(
    context: bpy.types.Context, obj: bpy.types.Object, index: int
) -> tuple[Floats, list[tuple[int, ...]]]:
    """Blender evaluates a bare copy of the one spline, without bevel or fill."""
    curve = obj.data.copy()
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
    local = np.empty((len(mesh.vertices), 3), dtype=np.float32)
    mesh.vertices.foreach_get("co", local.ravel())
    matrix = np.array(world_matrix(obj), dtype=np.float64)
    return (local @ matrix[:3, :3].T + matrix[:3, 3]) * unit_scale(context.scene)
