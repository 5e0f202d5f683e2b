"""Reading the curves and meshes that tracks and roads are made from, in metres."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import TrackwrightError
from ...core.track.shapes import polyline_length, spread
from ...core.track.sources import chains
from .fields import unit_scale
from .stamps import column
from .transforms import transformed, world_matrix

_CURVE_RESOLUTION = 32
_MOST_POINTS = 20_000  # From curves: 200 km at the usual spacing. Each becomes an object.
_MOST_VERTICES = 100_000

Spline = tuple[Floats, bool, bool]
"""Rows along it, whether it is cyclic, and whether the rows are samples and not its own points."""


@dataclass(frozen=True)
class Wireframe:
    vertices: Floats
    edges: list[tuple[int, ...]]
    faces: list[tuple[int, ...]]


class TooDenseError(TrackwrightError):
    """A mesh has too many vertices to follow one by one."""


def evaluated_mesh(context: bpy.types.Context, obj: bpy.types.Object) -> bpy.types.Mesh:
    """In Edit Mode the mesh as it is being edited, and otherwise with its modifiers."""
    editing = obj.mode == "EDIT"
    if editing:
        obj.update_from_editmode()
    mesh = obj.data if editing else obj.evaluated_get(context.evaluated_depsgraph_get()).data
    if not isinstance(mesh, bpy.types.Mesh):
        raise TrackwrightError(f"{obj.name} is no mesh; select one.")
    return mesh


def read_mesh(context: bpy.types.Context, obj: bpy.types.Object) -> Wireframe:
    """In Edit Mode the selection, and otherwise the whole mesh with its modifiers."""
    mesh, editing = evaluated_mesh(context, obj), obj.mode == "EDIT"
    count = column(mesh.vertices, "select", 1, np.bool_).sum() if editing else len(mesh.vertices)
    if count > _MOST_VERTICES:
        raise TooDenseError(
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
    lines: list[tuple[Floats, bool]] = []
    for obj in objects:
        taken = sum(len(points) for points, _ in lines)
        lines += spaced(obj.name, read_splines(context, obj), spacing, taken)
    return lines


def read_splines(context: bpy.types.Context, obj: bpy.types.Object) -> list[Spline]:
    found = []
    for index, spline in enumerate(curve_of(obj).splines):
        vertices, edges = _centre_line(context, obj, index)
        found += [(vertices[path], loop, spline.type != "POLY") for path, loop in chains(edges)]
    return found


def spaced(
    name: str, splines: Iterable[Spline], spacing: float, total: int = 0
) -> list[tuple[Floats, bool]]:
    """With the rows of those that are sampled at about that spacing, after `total` others."""
    lines = []
    for rows, closed, sampled in splines:
        count = len(rows)
        if sampled:
            links = round(polyline_length(rows, closed=closed) / spacing)
            count = max(3, links) if closed else max(1, links) + 1
        if (total := total + count) > _MOST_POINTS:
            raise TrackwrightError(
                f"{name} would give over {_MOST_POINTS:,} points at a spacing of "
                f"{spacing:g} m; use a larger spacing, or a simpler curve."
            )
        lines.append((spread(rows, count, closed=closed) if sampled else rows, closed))
    return lines


def curve_of(obj: bpy.types.Object) -> bpy.types.Curve:
    if isinstance(obj.data, bpy.types.Curve):
        return obj.data
    raise TrackwrightError(f"{obj.name} is no curve; select one.")


@contextmanager
def lone_spline(obj: bpy.types.Object, index: int) -> Iterator[bpy.types.Object]:
    """An object in no scene, with a finely divided copy of one spline for Blender to evaluate."""
    curve = curve_of(obj).copy()
    lone = bpy.data.objects.new("Spline", curve)
    try:
        curve.resolution_u = _CURVE_RESOLUTION
        for other in [each for i, each in enumerate(curve.splines) if i != index]:
            curve.splines.remove(other)
        yield lone
    finally:
        bpy.data.batch_remove([lone, curve])


def _centre_line(
    context: bpy.types.Context, obj: bpy.types.Object, index: int
) -> tuple[Floats, list[tuple[int, ...]]]:
    """Without bevel or fill."""
    with lone_spline(obj, index) as bare:
        curve = curve_of(bare)
        curve.dimensions = "3D"
        curve.bevel_object = None
        curve.bevel_depth = curve.extrude = curve.offset = 0.0
        mesh = bare.to_mesh()
        if mesh is None:
            return np.empty((0, 3)), []
        return _vertices(context, obj, mesh), [tuple(edge.vertices) for edge in mesh.edges]


def _vertices(context: bpy.types.Context, obj: bpy.types.Object, mesh: bpy.types.Mesh) -> Floats:
    local = column(mesh.vertices, "co", 3, np.float32)
    return transformed(local, world_matrix(obj)) * unit_scale(context.scene)
