"""Writing F-curves."""

from collections.abc import Iterable

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..scene.animation import Animated, CurveCopy, has_slots, writable_curves
from .thinning import Thinned

_CONSTANT, _LINEAR, _BEZIER = 0, 1, 2
_FREE = 0


def frame_rate(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


class Keys:
    """Gives an object or a camera's data an action, and writes its curves."""

    def __init__(self, owner: Animated, action: bpy.types.Action | None, first_frame: int) -> None:
        """With no action, it adds to the curves that the owner has."""
        self._first_frame, self._action, self._slot = first_frame, action, None
        if action:
            if has_slots():
                self._slot = action.slots.new(owner.id_type, owner.name)  # type: ignore[attr-defined]  # From 4.4.
            self.share_with(owner)
        self._curves = writable_curves(owner)

    def share_with(self, owner: Animated) -> None:
        """Have it play these curves."""
        animation = owner.animation_data_create()
        animation.action = self._action
        if self._slot:
            animation.action_slot = self._slot  # type: ignore[attr-defined]  # From 4.4.

    def curve(self, path: str, thinned: Thinned, index: int = 0) -> None:
        """Bézier keys. With handles a third of the way along, those are the thinned cubics."""
        frames, values = thinned.frames, thinned.played[thinned.frames]
        if not (thinned.slopes.any() or np.ptp(values)):
            self.switch(path, values[:1], index)
            return
        curve = self._add(path, index, frames, values, np.where(thinned.holds, _CONSTANT, _BEZIER))
        points, frames = curve.keyframe_points, frames + self._first_frame
        thirds = np.diff(frames, prepend=frames[0] - 1, append=frames[-1] + 1) / 3.0
        for side, reach in (("left", -thirds[:-1]), ("right", thirds[1:])):
            at = (frames + reach).astype(np.float32)  # Rounded first, or late keys would tilt.
            handles = np.column_stack([at, values + (at - frames) * thinned.slopes])
            points.foreach_set(f"handle_{side}_type", np.full(len(frames), _FREE, np.int32))
            points.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())
        curve.update()

    def glide(self, path: str, values: ArrayLike, holds: ArrayLike = False, index: int = 0) -> None:
        """Linear keys, but constant where `holds`. A value at rest is keyed only at each end."""
        values = np.asarray(values, dtype=np.float32)
        changes = values[1:] != values[:-1]
        keyed = np.concatenate([[True], changes]) | np.concatenate([changes, [False]])
        modes = np.broadcast_to(np.where(holds, _CONSTANT, _LINEAR), values.shape)
        self._add(path, index, np.flatnonzero(keyed), values[keyed], modes[keyed]).update()

    def switch(self, path: str, values: ArrayLike, index: int = 0) -> None:
        """A constant key wherever the value changes."""
        values = np.asarray(values, dtype=np.float32)
        frames = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
        self._add(path, index, frames, values[frames], np.full(len(frames), _CONSTANT)).update()

    def _add(
        self, path: str, index: int, frames: np.ndarray, values: np.ndarray, modes: np.ndarray
    ) -> bpy.types.FCurve:
        curve = self._curves.new(path, index=index)
        curve.auto_smoothing = "NONE"
        points = curve.keyframe_points
        points.add(len(frames))
        pairs = np.column_stack([frames + self._first_frame, values]).astype(np.float32)
        points.foreach_set("co", pairs.ravel())
        points.foreach_set("interpolation", modes.astype(np.int32))
        return curve


def carry_own_curves(old: Iterable[bpy.types.FCurve], new: Animated) -> None:
    """Copy whatever the artist keyed on a baked object, beside what the bake keys."""
    for curve in old:
        curves = writable_curves(new)
        if curves.find(curve.data_path, index=curve.array_index) is None:
            CurveCopy.of(curve).add_to(curves)
