"""Giving a baked object a new bake's keys and looks, under whatever the artist has done to it.

`ours` is all the data that earlier bakes made: meshes, materials, actions and camera data.
"""

from collections.abc import Callable, Set
from typing import Literal

import bpy
from mathutils import Matrix

from ..scene import journal
from ..scene.animation import action_of, curves_of, has_slots, hold_action
from ..scene.custom import custom_names, hold_custom
from ..scene.ownership import is_local
from ..scene.stamps import is_stamped, is_untouched
from ..scene.tags import ROLE, role_of
from ..scene.transforms import set_parent, world_matrix
from .absence import AWAY, HIDING, comes_and_goes, take_absence
from .keys import carry_own_curves

_READINGS = ("car", "distance", "place", "lap")
_BAKED_PATHS = {"location", "rotation_euler", *(f'["{name}"]' for name in _READINGS)}

Ours = Set[bpy.types.ID]


def transplant(
    old: bpy.types.Object,
    new: bpy.types.Object,
    ours: Ours,
    plain: Callable[[bpy.types.Mesh], bool],
    *,
    stays: bool,
) -> None:
    """One that `stays` keeps its place, and its parent if that is the artist's."""
    if isinstance(old.data, bpy.types.Mesh) and plain(old.data):
        own = [(each.link, each.material) for each in old.material_slots]
        journal.on_failure(_dress, old, own)
        journal.put(old, data=new.data)
        wanted = [(each.link, each.material) for each in new.material_slots]
        for i, (link, material) in enumerate(own[: len(wanted)]):
            if link == "OBJECT" and material and material not in ours:
                wanted[i] = link, material
        _dress(old, wanted)
    if new.parent:
        set_parent(old, new.parent, Matrix())
    elif old.parent and not stays:
        set_parent(old, old.parent, world_matrix(old.parent).inverted_safe())
    if not stays:
        journal.put(old, rotation_mode=new.rotation_mode)
        journal.put(old, location=new.location, rotation_euler=new.rotation_euler)
    journal.put(old, **{ROLE: role_of(new)})
    for name in set(_READINGS) & set(new.keys()):
        hold_custom(old, name)
        old[name] = new[name]
    own_curves = _own_curves(old)
    if comes_and_goes(old) or comes_and_goes(new):
        take_absence(old, new)
    if action_of(new):
        carry_own_curves(own_curves, new)
        _set_action(old, action_of(new), ours)
        if has_slots():
            to, source = old.animation_data_create(), new.animation_data_create()
            to.action_slot = source.action_slot  # type: ignore[attr-defined]  # From Blender 4.4.


def halt(obj: bpy.types.Object, ours: Ours) -> list[bpy.types.Action]:
    """Take the bake's keys off an object. Return the action that any of the artist's go into."""
    if action_of(obj) not in ours:
        return []
    own = _own_curves(obj)
    made = [bpy.data.actions.new(obj.name)] if own else []
    _set_action(obj, made[0] if made else None, ours)
    carry_own_curves(own, obj)
    if comes_and_goes(obj):
        take_absence(obj, None)
    return made


def data_of(obj: bpy.types.Object) -> list[bpy.types.ID]:
    """Its data and its action, and the action of a camera's lens."""
    zoom = action_of(obj.data) if isinstance(obj.data, bpy.types.Camera) else None
    return [each for each in (obj.data, action_of(obj), zoom) if each]


def is_plain(mesh: bpy.types.Mesh, ours: Ours) -> bool:
    """Whether a bake made the mesh, and for all that is known the artist has not touched it."""
    return (
        mesh in ours and ours >= {*mesh.materials} and (is_untouched(mesh) or not is_stamped(mesh))
    )


def is_worked_on(obj: bpy.types.Object, ours: Ours) -> bool:
    """Whether the artist has added something to it. A model's copy has such things from birth."""
    if role_of(obj) == "model":
        return False
    animation, materials = obj.animation_data, (each.material for each in obj.material_slots)
    return bool(
        obj.modifiers
        or obj.constraints
        or set(custom_names(obj)).difference(_READINGS, [AWAY])
        or _own_curves(obj)
        or (animation and (animation.drivers or animation.nla_tracks))
        or (obj.data and (obj.data not in ours or _has_own_keys(obj.data, ours)))
        or not ours >= {*materials, action_of(obj)} - {None}
    )


def _has_own_keys(data: bpy.types.ID, ours: Ours) -> bool:
    if not isinstance(data, bpy.types.Camera) or action_of(data) not in ours:
        return bool(getattr(data, "animation_data", None))
    curves = (*curves_of(data), *data.animation_data_create().drivers)
    return any(curve.data_path != "lens" for curve in curves)


def _own_curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    baked = _BAKED_PATHS | ({"scale"} if role_of(obj) == "lamp" else set())
    baked |= set(HIDING) if comes_and_goes(obj) else set()
    return [curve for curve in curves_of(obj) if curve.data_path not in baked]


def _set_action(obj: bpy.types.Object, action: bpy.types.Action | None, ours: Ours) -> None:
    hold_action(obj)
    if (former := action_of(obj)) and former not in ours and is_local(former):
        journal.put(former, use_fake_user=True)  # Blender does not save what has no user.
    obj.animation_data_create().action = action


def _dress(
    obj: bpy.types.Object,
    materials: list[tuple[Literal["OBJECT", "DATA"], bpy.types.Material | None]],
) -> None:
    for slot, (link, material) in zip(obj.material_slots, materials, strict=False):
        slot.link = "OBJECT"
        slot.material = material if link == "OBJECT" else None
        slot.link = link
