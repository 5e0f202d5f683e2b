"""Hiding a car while it is away, beyond a portal.

Blender hides no child with its parent, so each of a car's objects has the keys.
"""

import bpy

from ...core.arrays import Bools
from ..scene import journal
from ..scene.animation import action_of, curves_of, find_curve
from ..scene.custom import hold_custom
from .cars import Car
from .draft import Draft
from .keys import Keys, carry_own_curves

HIDING = ("hide_viewport", "hide_render")
AWAY = "uses_portals"
"""The custom property which says that an object's keys on `HIDING` are a bake's."""


def key_absence(draft: Draft, car: Car, away: Bools) -> None:
    """`away` is by frame."""
    for obj in (car.body, *car.wheels.values(), *car.parts):
        if action_of(obj) in draft.names:
            keys = Keys(obj, None, draft.bake.first_frame)
        else:  # A copy of the artist's model may play their action, which must not change.
            theirs = list(curves_of(obj))
            keys = draft.keys(obj)
            carry_own_curves((each for each in theirs if each.data_path not in HIDING), obj)
        obj[AWAY] = True
        for path in HIDING:
            if find_curve(obj, path) is None:  # Two wheels may share their curves.
                keys.switch(path, away | getattr(obj, path))


def comes_and_goes(obj: bpy.types.Object) -> bool:
    return obj.get(AWAY) is not None


def take_absence(obj: bpy.types.Object, successor: bpy.types.Object | None) -> None:
    """For one that loses a bake's keys, which may have left it hidden, and gets its successor's."""
    hold_custom(obj, AWAY)
    obj.pop(AWAY, None)
    if successor and comes_and_goes(successor):
        obj[AWAY] = True
    journal.put(obj, **dict.fromkeys(HIDING, False))
