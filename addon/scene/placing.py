"""Putting markers at places in the world, whatever they hang from."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...core.errors import TrackwrightError
from ...core.level import Vec3
from ..wording import listed
from . import journal
from .animation import ROTATION_PATHS, is_animated
from .changes import CHANGES
from .transforms import (
    heading_of,
    is_constrained,
    is_mirrored,
    lineage,
    parent_space,
    position_of,
    world_matrix,
)

_SLACK = 1e-3  # Metres by which float32 may miss a place, near the origin.
_SLACK_PER_METRE = 1e-5


class Spot(NamedTuple):
    position: Vec3 | None
    """In metres. None leaves it, as it does for the heading."""
    heading: float | None = None


def place(spots: Mapping[bpy.types.Object, Spot], scale: float) -> None:
    """The artist's children go along with a move, as in Blender, but stay put through a turn."""
    followers, held = cache(_followers), []
    for generation in _generations(spots):
        evaluated = any(is_constrained(each) for obj in generation for each in lineage(obj))
        if evaluated:
            bpy.context.view_layer.update()
        moved = []
        for obj in generation:
            (position, heading), matrix = spots[obj], world_matrix(obj)
            if heading is not None and heading != heading_of(matrix):
                _turn(obj, heading, followers()[obj])
            if position is not None and position != position_of(matrix, scale):
                _move(obj, Vector([each / scale for each in position]), matrix)
                moved.append((obj, position))
        if evaluated:
            bpy.context.view_layer.update()
        for obj, position in moved:
            if (obj.parent or obj.constraints) and not _has_landed(obj, position, scale):
                if obj.parent and not obj.constraints:
                    raise TrackwrightError(
                        f"{obj.name} cannot go there while {obj.parent.name} is scaled flat; "
                        "apply that scale, or clear the parent."
                    )
                held.append(obj.name)
    if held:
        journal.warn(f"Constraints hold back {listed(held)}")


def swing(obj: bpy.types.Object, heading: float) -> None:
    """Turn it about the vertical, with its children. It keeps its tilt and its rotation mode."""
    if is_animated(obj, ROTATION_PATHS):
        journal.warn(f"The rotation of {obj.name} is animated, so it keeps its heading")
        return
    angle, inward = math.radians(heading), parent_space(obj).to_3x3().inverted_safe()
    up = (inward @ Vector((0.0, 0.0, 1.0))).normalized()
    aims = obj.matrix_basis.col[0].xyz, inward @ Vector((math.cos(angle), math.sin(angle), 0.0))
    now, goal = (each - each.project(up) for each in aims)
    by, mode = math.atan2(now.cross(goal).dot(up), now.dot(goal)), obj.rotation_mode
    if mode == "AXIS_ANGLE":
        own, *axis = obj.rotation_axis_angle
        turned = Quaternion(up, by) @ Quaternion(axis, own)
        journal.put(obj, rotation_axis_angle=(turned.angle, *turned.axis[:]))
    else:
        name = "rotation_quaternion" if mode == "QUATERNION" else "rotation_euler"
        delta, rotation = getattr(obj, f"delta_{name}"), getattr(obj, name).copy()
        rotation.rotate(Quaternion(up @ delta.to_matrix(), by))
        journal.put(obj, **{name: rotation})
    CHANGES.add(obj.session_uid)


def unlocked(obj: bpy.types.Object, old: Vec3, new: Vec3) -> Vec3:
    """The new position, but for the axes that the artist has locked."""
    axes = zip(obj.lock_location[:], old, new, strict=True)
    x, y, z = (before if locked else after for locked, before, after in axes)
    return x, y, z


def _generations(spots: Mapping[bpy.types.Object, Spot]) -> Iterator[list[bpy.types.Object]]:
    """The objects in groups, each after those that it follows."""
    leaders, pending = {}, list(spots)
    for obj in pending:
        if obj not in leaders:
            targets = (getattr(each, "target", None) for each in obj.constraints)
            leaders[obj] = {each for each in (obj.parent, *targets) if each and each != obj}
            pending.extend(leaders[obj])
    order, left = TopologicalSorter(leaders), dict.fromkeys(spots)
    with contextlib.suppress(CycleError):  # What a loop of constraints blocks comes last.
        order.prepare()
    while ready := order.get_ready():
        order.done(*ready)
        yield [obj for obj in ready if left.pop(obj, True) is None]
    yield list(left)


def _move(obj: bpy.types.Object, target: Vector, world: Matrix) -> None:
    """Keys would take a new location back at the next frame, so then their whole path shifts."""
    name = "delta_location" if is_animated(obj, "location") else "location"
    if is_animated(obj, name):
        raise TrackwrightError(
            f"Both the location and the delta location of {obj.name} are animated; "
            "clear one, so that it can be moved."
        )
    if obj.parent or obj.constraints or name != "location":
        space, gap = np.array(parent_space(obj).to_3x3()), np.array(target - world.translation)
        value = getattr(obj, name) + Vector(np.linalg.lstsq(space, gap, rcond=1e-6)[0])
    else:
        value = target - obj.delta_location
    journal.put(obj, **{name: value})
    CHANGES.add(obj.session_uid)


def _has_landed(obj: bpy.types.Object, position: Vec3, scale: float) -> bool:
    miss = math.dist(position_of(world_matrix(obj), scale), position)
    return miss <= _SLACK + _SLACK_PER_METRE * math.hypot(*position)


def _turn(
    obj: bpy.types.Object, heading: float, followers: list[tuple[bpy.types.bpy_struct, str]]
) -> None:
    if is_animated(obj, ROTATION_PATHS):
        raise TrackwrightError(
            f"The rotation of {obj.name} is animated, so its heading cannot be set; "
            "clear those keys, or turn Manual Heading off."
        )
    angle, space, before = math.radians(heading), parent_space(obj), obj.matrix_basis.copy()
    local = space.to_3x3().inverted_safe() @ Vector((math.cos(angle), math.sin(angle), 0.0))
    local *= math.copysign(1.0, obj.scale.x * obj.delta_scale.x)
    journal.hold(obj, "rotation_euler", "rotation_quaternion", "rotation_axis_angle")
    journal.put(obj, rotation_mode="XYZ", delta_rotation_euler=(0.0, 0.0, 0.0))
    obj.rotation_euler = (0.0, -math.atan2(local.z, local.xy.length), math.atan2(local.y, local.x))
    if is_mirrored(space @ obj.matrix_basis) != is_mirrored(space @ before):
        obj.rotation_euler.x = math.pi
    back = obj.matrix_basis.inverted_safe() @ before
    for owner, name in followers:
        journal.put(owner, **{name: back @ getattr(owner, name)})
    CHANGES.add(obj.session_uid)


def _followers() -> defaultdict[bpy.types.Object, list[tuple[bpy.types.bpy_struct, str]]]:
    """By object: the inverse matrices of whatever hangs from it, as owners and property names."""
    found: defaultdict[bpy.types.Object, list[tuple[bpy.types.bpy_struct, str]]] = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.parent:
            found[obj.parent].append((obj, "matrix_parent_inverse"))
        for constraint in obj.constraints:
            if isinstance(constraint, bpy.types.ChildOfConstraint) and constraint.target:
                found[constraint.target].append((constraint, "inverse_matrix"))
    return found
