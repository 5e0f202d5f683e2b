"""Dragging markers over the ground."""

from collections.abc import Sequence

import bpy

from ...core.level import Vec3
from ..scene.fields import unit_scale
from ..scene.ground import ground_height
from ..scene.placing import Spot, place
from ..scene.transforms import position_of, world_matrix
from . import pointer


class Slide:
    """The last marker follows the mouse. The others keep their height above the ground."""

    def __init__(self, context: bpy.types.Context, objects: Sequence[bpy.types.Object]) -> None:
        self._scale = unit_scale(context.scene)
        self._origins = {obj: position_of(world_matrix(obj), self._scale) for obj in objects}
        self._leader = objects[-1]
        self._grounds = {obj: ground_height(context, self._origins[obj]) for obj in objects[:-1]}
        self._before = {obj: (obj.location[:], obj.delta_location[:]) for obj in objects}

    def follow(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        start = self._origins[self._leader]
        if (end := pointer.slid(context, event, start)) is None:
            return
        spots = {self._leader: self._spot(self._leader, end)}
        for obj, former in self._grounds.items():
            origin = self._origins[obj]
            position = _shifted(origin, start, end)
            if former is not None and not pointer.is_side_view(context):
                ground = ground_height(context, position)
                if ground is not None:
                    position = (*position[:2], origin[2] + ground - former)
            spots[obj] = self._spot(obj, position)
        place(spots, self._scale)

    def _spot(self, obj: bpy.types.Object, position: Vec3) -> Spot:
        """A locked axis stays as it was."""
        axes = zip(obj.lock_location[:], self._origins[obj], position, strict=True)
        x, y, z = (old if locked else new for locked, old, new in axes)
        return Spot((x, y, z))

    def cancel(self) -> None:
        """This also takes back a move that was refused midway."""
        for obj, (location, delta) in self._before.items():
            obj.location, obj.delta_location = location, delta


def _shifted(point: Vec3, start: Vec3, end: Vec3) -> Vec3:
    x, y, z = (each + b - a for each, a, b in zip(point, start, end, strict=True))
    return x, y, z
