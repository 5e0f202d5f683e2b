"""Where objects truly are.

`matrix_world` is stale for whatever Blender does not evaluate, and reads as the origin after a
load, so it is used only where nothing else can know.
"""

import math
from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.level import Vec3
from ...core.precision import stored_heading, stored_number
from . import journal

_CARRYING = {"CHILD_OF", "ARMATURE", "FOLLOW_PATH"}  # Constraints that act as a parent does.
_ON_EDGE = 1e-3  # The cosine of a tilt at which a transform shows no side from above.


def lineage(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    """The object, its parent, and so on."""
    while obj is not None:
        yield obj
        obj = obj.parent


def world_matrix(obj: bpy.types.Object) -> Matrix:
    matrix = Matrix()
    for each in lineage(obj):
        if is_constrained(each) and _is_evaluated(each):
            return each.matrix_world @ matrix
        matrix = each.matrix_basis @ matrix
        if each.parent:
            matrix = each.matrix_parent_inverse @ matrix
    return matrix


def is_uncertain(obj: bpy.types.Object) -> bool:
    """Whether `world_matrix` has to leave out a constraint."""
    constrained = next((each for each in lineage(obj) if is_constrained(each)), None)
    return constrained is not None and not _is_evaluated(constrained)


def transformed(points: Floats, matrix: Matrix | Floats) -> Floats:
    """Points (..., 3) through a 4 by 4 matrix."""
    rows = np.array(matrix, np.float64)
    moved: Floats = points @ rows[:3, :3].T + rows[:3, 3]
    return moved


def position_of(matrix: Matrix, scale: float) -> Vec3:
    x, y, z = matrix.translation[:]
    return stored_number(x * scale), stored_number(y * scale), stored_number(z * scale)


def heading_of(matrix: Matrix) -> float:
    return stored_heading(math.degrees(math.atan2(matrix[1][0], matrix[0][0])))


def is_mirrored(matrix: Matrix) -> bool:
    """Whether it swaps left and right, as seen from above."""
    (a, b, c, _), (d, e, f, _) = matrix[0][:], matrix[1][:]
    area = a * e - b * d
    on_edge = abs(area) <= _ON_EDGE * math.hypot(a, b, c) * math.hypot(d, e, f)
    return matrix.is_negative if on_edge else area < 0.0


def parent_space(obj: bpy.types.Object) -> Matrix:
    """What takes the object's own transform into the world."""
    carried = all(each.type in _CARRYING for each in obj.constraints)
    if carried and is_constrained(obj) and _is_evaluated(obj):
        return obj.matrix_world @ obj.matrix_basis.inverted_safe()
    return world_matrix(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix()


def set_parent(obj: bpy.types.Object, parent: bpy.types.Object | None, inverse: Matrix) -> None:
    journal.hold(obj, "matrix_parent_inverse", "parent_type")  # A new parent resets them.
    journal.put(obj, parent=parent)
    obj.matrix_parent_inverse = inverse


def is_constrained(obj: bpy.types.Object) -> bool:
    parent = obj.parent
    follows = parent is not None and (obj.parent_type != "OBJECT" or parent.type == "CURVE")
    return follows or bool(obj.constraints)


def _is_evaluated(obj: bpy.types.Object) -> bool:
    depsgraph = bpy.context.view_layer.depsgraph
    if depsgraph is None or obj.hide_viewport:
        return False
    return obj.evaluated_get(depsgraph).is_evaluated
