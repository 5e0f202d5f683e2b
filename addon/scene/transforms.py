"""Where objects truly are.

`matrix_world` is stale for whatever Blender does not evaluate, and reads as the origin after a
load, so it is used only where nothing else can know.
"""

import math
from collections.abc import Iterator

import bpy
from mathutils import Matrix, Vector

from ...core.level import Vec3
from ...core.precision import stored_heading, stored_number


def lineage(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    """The object, its parent, and so on."""
    while obj is not None:
        yield obj
        obj = obj.parent


def world_matrix(obj: bpy.types.Object) -> Matrix:
    matrix = Matrix()
    for each in lineage(obj):
        if _is_constrained(each) and _is_evaluated(each):
            return each.matrix_world @ matrix
        matrix = each.matrix_basis @ matrix
        if each.parent:
            matrix = each.matrix_parent_inverse @ matrix
    return matrix


def is_uncertain(obj: bpy.types.Object) -> bool:
    """Whether `world_matrix` has to leave out a constraint."""
    constrained = next((each for each in lineage(obj) if _is_constrained(each)), None)
    return constrained is not None and not _is_evaluated(constrained)


def position_of(matrix: Matrix, scale: float) -> Vec3:
    x, y, z = matrix.translation[:]
    return stored_number(x * scale), stored_number(y * scale), stored_number(z * scale)


def heading_of(matrix: Matrix) -> float:
    return stored_heading(math.degrees(math.atan2(matrix[1][0], matrix[0][0])))


def move_to(obj: bpy.types.Object, position: Vec3, scale: float) -> None:
    local = _parent_space(obj).inverted_safe() @ Vector([each / scale for each in position])
    obj.location = local - obj.delta_location


def turn_to(obj: bpy.types.Object, heading: float) -> None:
    angle = math.radians(heading)
    direction = Vector((math.cos(angle), math.sin(angle), 0.0))
    local = _parent_space(obj).to_3x3().inverted_safe() @ direction
    obj.rotation_mode = "XYZ"
    obj.delta_rotation_euler = (0.0, 0.0, 0.0)
    obj.scale = [abs(each) for each in obj.scale[:]]
    obj.rotation_euler = (0.0, -math.atan2(local.z, local.xy.length), math.atan2(local.y, local.x))


def _parent_space(obj: bpy.types.Object) -> Matrix:
    if obj.parent is None:
        return Matrix()
    if obj.parent_type != "OBJECT" and _is_evaluated(obj):
        return obj.matrix_world @ obj.matrix_basis.inverted_safe()
    return world_matrix(obj.parent) @ obj.matrix_parent_inverse


def _is_constrained(obj: bpy.types.Object) -> bool:
    parent = obj.parent
    follows = parent is not None and (obj.parent_type != "OBJECT" or parent.type == "CURVE")
    return follows or bool(obj.constraints)


def _is_evaluated(obj: bpy.types.Object) -> bool:
    depsgraph = bpy.context.view_layer.depsgraph
    return bool(depsgraph) and not obj.hide_viewport and obj.evaluated_get(depsgraph).is_evaluated
