"""Finding the artist's surfaces along a ray."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.arrays import Floats
from ...core.level import Vec3
from .fields import unit_scale
from .tags import role_of
from .terrain import fill_at, fits_of
from .transforms import lineage

_MOST_LAYERS = 64
_ABOVE_ALL = 10_000.0  # Metres.
_HEADROOM = 0.5  # Metres, but at most a quarter of the road's width.


@dataclass(frozen=True)
class Hit:
    point: Vector
    obj: bpy.types.Object
    face: int
    matrix: Matrix


def cast(
    context: bpy.types.Context,
    origin: Vector,
    direction: Vector,
    roads: Collection[bpy.types.Object] = (),
) -> Hit | None:
    """The first visible surface, looking through what Trackwright built, except these `roads`."""
    depsgraph = context.evaluated_depsgraph_get()
    for _ in range(_MOST_LAYERS):
        found, point, _normal, face, obj, matrix = context.scene.ray_cast(
            depsgraph, origin, direction
        )
        if not found:
            break
        if obj.original in roads or not any(role_of(each) for each in lineage(obj.original)):
            return Hit(point, obj, face, matrix)
        origin = _past(point, direction)
    return None


def heights_below(context: bpy.types.Context, points: Floats, scale: float) -> Floats:
    """Of the surface under each point, in metres, or NaN where there is none."""
    hits = (cast(context, Vector(x) / scale, Vector((0, 0, -1))) for x in points.tolist())
    return np.array([hit.point.z * scale if hit else np.nan for hit in hits])


def _past(point: Vector, direction: Vector) -> Vector:
    """By a short step, since a model road lies under a millimetre above its floor."""
    return point + direction * max(1e-5, 1e-6 * point.length)


def ground_height(
    context: bpy.types.Context,
    position: Vec3,
    width: float = math.inf,
    roads: Collection[bpy.types.Object] = (),
) -> float | None:
    """The height in metres of the surface below a point, or else of the topmost one above it.

    A fitted terrain counts at its natural height, or a road would rest on its own earthworks.
    A surface just above counts as below. For a road of a small `width`, that could be a bridge.
    The meshes in `roads` count too, even in a cutting that their terrain has yet to be given.
    That cutting is taken to be half a `width` wider each way, so that a wider road fits in it.
    """
    scale, down = unit_scale(context.scene), Vector((0.0, 0.0, -1.0))
    for lift in (min(_HEADROOM, width / 4.0), _ABOVE_ALL):
        origin = (Vector(position) + Vector((0.0, 0.0, lift))) / scale
        if hit := cast(context, origin, down, roads):
            if roads and fits_of(hit.obj.original):
                under = cast(context, _past(hit.point, down), down, roads)
                if under and under.obj.original in roads:
                    return under.point.z * scale
                if beside := _heights_beside(hit.point, roads, width / 2.0 / scale):
                    return min(hit.point.z, max(beside)) * scale
            return (hit.point.z - fill_at(context, hit.obj.original, hit.face, hit.point)) * scale
    return None


def _heights_beside(
    point: Vector, roads: Collection[bpy.types.Object], reach: float
) -> list[float]:
    """Of the nearest place on each visible mesh that is within reach, as seen from above."""
    heights = []
    shown: list[Any] = [each for each in roads if each.type == "MESH" and each.visible_get()]
    for obj in shown:
        matrix, level = obj.matrix_world, point.copy()
        for _ in range(2):  # From high above a slope, the nearest place is too far uphill.
            found, at, *_ = obj.closest_point_on_mesh(matrix.inverted_safe() @ level)
            level.z = (at := matrix @ at).z
        if found and (at - level).length <= reach:
            heights.append(level.z)
    return heights
