"""A car has one number: its index, from 0, which is also the one in Python and in JSON."""

import bpy

from ..scene import journal
from ..scene.ownership import is_local, plain_name
from ..scene.tags import role_of
from .stored import BAKE_KINDS, last_bake


def car_name(number: int) -> str:
    return f"Car {number}"


def shown_name(obj: bpy.types.Object, number: int) -> str:
    """Without what only tells it from another scene's car. A name that the artist gave stays."""
    usual = car_name(number)
    return usual if plain_name(obj.name).partition(" (")[0] == usual else obj.name


def tell_cars_apart(scene: bpy.types.Scene) -> None:
    """Where another scene has a "Car 0", Blender makes "Car 0.001". Call that "Car 0 (Scene)".

    Only the interface does this, since a script may look a car up by the name that Blender gave it.
    """
    for bake in filter(None, (last_bake(scene, kind) for kind, *_ in BAKE_KINDS)):
        for made in bake.made:
            obj = made.data
            if isinstance(obj, bpy.types.Object) and role_of(obj) in {"car", "wheel"}:
                clashes = obj.name != made.name and plain_name(obj.name) == made.name
                if clashes and is_local(obj):
                    journal.put(obj, name=f"{made.name} ({scene.name})")
