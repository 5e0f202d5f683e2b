"""Writing F-curves."""

from collections.abc import Iterable

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..scene.animation import CurveCopy, has_slots, writable_curves

_CONSTANT, _LINEAR = 0, 1


def frame_rate(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


class Keys:
    """Gives an object an action, and writes its curves with one value for each frame."""

    def __init__(self, obj: bpy.types.Object, action: bpy.types.Action, first_frame: int) -> None:
        self._first_frame = first_frame
        animation = obj.animation_data_create()
        animation.action = action
        if has_slots():
            slot = action.slots.new("OBJECT", obj.name)  # type: ignore[attr-defined]  # From 4.4.
            animation.action_slot = slot  # type: ignore[attr-defined]  # From 4.4.
        self._curves = writable_curves(obj)

    def glide(self, path: str, values: ArrayLike, holds: ArrayLike = False, index: int = 0) -> None:
        """Linear keys, but constant where `holds`. A value at rest is keyed only at each end."""
        values = np.asarray(values, dtype=np.float32)
        changes = values[1:] != values[:-1]
        keyed = np.concatenate([[True], changes]) | np.concatenate([changes, [False]])
        modes = np.broadcast_to(np.where(holds, _CONSTANT, _LINEAR), values.shape)
        self._write(path, index, np.flatnonzero(keyed), values[keyed], modes[keyed])

    def switch(self, path: str, values: ArrayLike, index: int = 0) -> None:
        """A constant key wherever the value changes."""
        values = np.asarray(values, dtype=np.float32)
        frames = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
        self._write(path, index, frames, values[frames], np.full(len(frames), _CONSTANT))

    def _write(
        self, path: str, index: int, frames: np.ndarray, values: np.ndarray, modes: np.ndarray
    ) -> None:
        curve = self._curves.new(path, index=index)
        curve.auto_smoothing = "NONE"
        points = curve.keyframe_points
        points.add(len(frames))
        pairs = np.column_stack([frames + self._first_frame, values]).astype(np.float32)
        points.foreach_set("co", pairs.ravel())
        points.foreach_set("interpolation", modes.astype(np.int32))
        curve.update()


def carry_own_curves(old: Iterable[bpy.types.FCurve], new: bpy.types.Object) -> None:
    """Copy whatever the artist keyed on a baked object, beside what the bake keys."""
    for curve in old:
        curves = writable_curves(new)
        if curves.find(curve.data_path, index=curve.array_index) is None:
            CurveCopy.of(curve).add_to(curves)
