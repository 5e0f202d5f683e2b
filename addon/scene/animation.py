"""Finding and copying F-curves, on actions with slots (from Blender 4.4) and without."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import bpy

from ...core.errors import TrackwrightError
from . import journal

TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")
ROTATION_PATHS = ("rotation_", "delta_rotation_")

_LINKS = {"rna_type", "data_path", "array_index", "group", "driver"}

Values = dict[str, Any]
Animated = bpy.types.Object | bpy.types.Camera

if TYPE_CHECKING:  # Blender 5 lacks this type, and what it has instead behaves alike.
    Curves = bpy.types.ActionFCurves


def has_slots() -> bool:
    return "slots" in bpy.types.Action.bl_rna.properties


def action_of(obj: Animated) -> bpy.types.Action | None:
    return obj.animation_data.action if obj.animation_data else None


def curves_of(obj: Animated) -> "Curves | tuple[()]":
    """The F-curves that the object's own action has for it. Empty if there are none."""
    return _curves_in(obj.animation_data) if obj.animation_data else ()


def find_curve(obj: bpy.types.Object, path: str, index: int = 0) -> bpy.types.FCurve | None:
    curves = curves_of(obj)
    return curves.find(path, index=index) if curves else None


def strip_curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """Those that play in NLA strips."""
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    return [curve for track in tracks for strip in track.strips for curve in _curves_in(strip)]


def is_animated(obj: bpy.types.Object, paths: str | tuple[str, ...] = "") -> bool:
    """Whether keys or a driver set a property whose path starts with one of these."""
    if obj.animation_data is None:
        return False
    curves = (*curves_of(obj), *obj.animation_data.drivers, *strip_curves(obj))
    return any(curve.data_path.startswith(paths) for curve in curves)


def hold_action(obj: Animated) -> None:
    """Note an object's action, which is about to change."""
    if obj.animation_data is None:
        journal.on_failure(obj.animation_data_clear)
        return
    if obj.animation_data.use_tweak_mode:
        raise TrackwrightError(
            f"An NLA strip of {obj.name} is being tweaked; press Tab in the NLA editor first."
        )
    if has_slots() and obj.animation_data.action:
        journal.hold(obj.animation_data, "action_slot")
    journal.hold(obj.animation_data, "action")


def writable_curves(obj: Animated) -> "Curves":
    """The F-curves of an object that has an action, with a slot in it if it needs one."""
    animation: Any = obj.animation_data  # The stubs are of Blender 4.2, which has no slots.
    action = animation.action
    if not has_slots():
        return cast("Curves", action.fcurves)
    if animation.action_slot is None:
        animation.action_slot = action.slots.new("OBJECT", obj.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    slot = animation.action_slot
    return cast("Curves", (strip.channelbag(slot) or strip.channelbags.new(slot)).fcurves)


@dataclass(frozen=True)
class CurveCopy:
    """An F-curve, apart from any action."""

    path: str
    index: int
    settings: Values
    keys: list[Values]
    modifiers: Sequence[tuple[str, Values]]

    @classmethod
    def of(cls, curve: bpy.types.FCurve) -> "CurveCopy":
        keys = [_values(key) for key in curve.keyframe_points]
        modifiers = [(each.type, _values(each)) for each in curve.modifiers]
        return cls(curve.data_path, curve.array_index, _values(curve), keys, modifiers)

    def add_to(self, curves: "Curves") -> None:
        curve = curves.new(self.path, index=self.index)
        _assign(curve, self.settings)  # First: a setting merges keys that are still all at zero.
        curve.keyframe_points.add(len(self.keys))
        for key, values in zip(curve.keyframe_points, self.keys, strict=True):
            _assign(key, values)
        curve.update()
        for kind, values in self.modifiers:
            _assign(curve.modifiers.new(kind), values)  # type: ignore[arg-type]  # Blender named it.


def _assign(struct: object, values: Values) -> None:
    for name, value in values.items():
        setattr(struct, name, value)


def _values(struct: Any) -> Values:
    values = {}
    for each in struct.bl_rna.properties:
        # Setting `co_ui` would move a key's handles as well.
        if not each.is_readonly and each.identifier not in {*_LINKS, "co_ui"}:
            value = getattr(struct, each.identifier)
            values[each.identifier] = value[:] if getattr(each, "is_array", False) else value
    return values


def _curves_in(player: Any) -> "Curves | tuple[()]":
    """`player` is an object's animation data, or an NLA strip."""
    action = player.action
    if action is None:
        return ()
    if not has_slots():
        return cast("Curves", action.fcurves)
    slot = player.action_slot
    strips = (strip for layer in action.layers for strip in layer.strips if slot)
    bag = next(filter(None, (strip.channelbag(slot) for strip in strips)), None)
    return bag.fcurves if bag else ()
