"""Removing markers, so that nothing of the artist's moves or loses its target."""

from collections.abc import Callable, Collection
from itertools import takewhile

import bpy
import numpy as np
from mathutils import Matrix

from ..wording import listed
from . import journal
from .animation import TRANSFORM_PATHS, is_animated
from .changes import CHANGES
from .ownership import dependents, is_local
from .transforms import is_constrained, lineage, set_parent

_FLOAT32 = 1e-5


def remove_markers(
    objects: Collection[bpy.types.Object],
    spared: Collection[bpy.types.Object],
    unmark: Callable[[bpy.types.Object], None],
) -> None:
    """One that something depends on, or that is `spared`, stays as a plain empty.

    A child needs no such empty if it can be set free exactly where it is, at every frame.
    """
    doomed = {obj for obj in objects if obj not in spared}
    while needed := dependents(doomed):
        staying = {
            obj
            for obj, users in needed.items()
            if not all(_can_lift(each, obj, doomed) for each in users)
        }
        doomed -= staying
        if not staying:
            for child in [obj for obj in bpy.data.objects if obj.parent in doomed]:
                if child not in doomed:
                    _lift(child, doomed)
    for obj in objects:
        unmark(obj)
        CHANGES.add(obj.session_uid)
    if kept := [obj for obj in objects if obj not in doomed]:
        for obj in kept:
            journal.put(obj, empty_display_type="PLAIN_AXES")
        what = "a plain empty" if len(kept) == 1 else "plain empties"
        names = listed([obj.name for obj in kept])
        journal.warn(f"Kept {names} as {what}, so that nothing of yours moves or is lost")
    if doomed:
        journal.on_success(bpy.data.batch_remove, doomed)


def _bypass(
    child: bpy.types.Object, doomed: set[bpy.types.Object]
) -> tuple[list[bpy.types.Object], Matrix]:
    """The ancestors that go, nearest first, and the parent inverse that stands in for them."""
    gone, matrix = list(takewhile(doomed.__contains__, lineage(child.parent))), Matrix()
    for obj in gone:
        matrix = obj.matrix_basis @ matrix
        if obj.parent:
            matrix = obj.matrix_parent_inverse @ matrix
    return gone, matrix @ child.matrix_parent_inverse


def _can_lift(user: bpy.types.ID, parent: bpy.types.Object, doomed: set[bpy.types.Object]) -> bool:
    if not (isinstance(user, bpy.types.Object) and user.parent == parent and is_local(user)):
        return False
    gone, inverse = _bypass(user, doomed)
    if user.parent_type != "OBJECT" or not all(map(_is_still, gone)):
        return False
    if gone[-1].parent:
        return True
    # With no parent left, Blender ignores the parent inverse, and a transform holds no shear.
    world = inverse @ user.matrix_basis
    shear = np.array(Matrix.LocRotScale(*world.decompose()) - world)
    return _is_still(user) and np.abs(shear).max() <= _FLOAT32 * world.to_scale().length


def _lift(child: bpy.types.Object, doomed: set[bpy.types.Object]) -> None:
    gone, inverse = _bypass(child, doomed)
    if gone[-1].parent:
        set_parent(child, gone[-1].parent, inverse)
    else:
        world = inverse @ child.matrix_basis
        set_parent(child, None, Matrix())
        rotations = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
        journal.hold(child, "location", "scale", *rotations)
        child.matrix_basis = world


def _is_still(obj: bpy.types.Object) -> bool:
    return not (is_constrained(obj) or is_animated(obj, TRANSFORM_PATHS))
