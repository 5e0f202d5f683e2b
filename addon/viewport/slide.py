"""Dragging markers over the ground."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import bpy

from ...core.level import Vec3
from ..scene.changes import CHANGES
from ..scene.fields import unit_scale
from ..scene.ground import ground_height
from ..scene.parts import markers_by_id, part_of
from ..scene.placing import Spot, place, unlocked
from ..scene.screen import set_header
from ..scene.transforms import position_of, world_matrix
from . import pointer
from .pen import AnyPen


class _Origin(NamedTuple):
    """A marker before the drag."""

    position: Vec3
    ground: float | None
    location: Sequence[float]
    delta_location: Sequence[float]


class Slide:
    """The last marker follows the mouse. The others keep their height above the ground."""

    def __init__(
        self,
        context: bpy.types.Context,
        pen: AnyPen,
        objects: Sequence[bpy.types.Object],
        *,
        carries: bool = True,
    ) -> None:
        self._scale, self._dragged = unit_scale(context.scene), objects
        leader = pen.kind.read_marker(objects[-1], self._scale)
        self._ground = partial(ground_height, width=pen.width_at(leader))
        self._origins = {obj: self._origin(context, obj) for obj in objects}
        (_, _, z), ground, *_ = self._origins[objects[-1]]
        most = pen.stand_off(leader)
        self._stand_off = most if ground is None else min(max(z - ground, 0.0), most)
        part = part_of(context.scene, objects[-1], pen.kind)
        markers = markers_by_id(part, pen.kind) if part else {}
        self._markers = {id_: obj for id_, obj in markers.items() if not obj.library}
        ids = [id_ for id_, obj in markers.items() if obj in self._origins]
        self._falloff = pen.falloff(context, part, ids) if part and ids and carries else None

    def _origin(self, context: bpy.types.Context, obj: bpy.types.Object) -> _Origin:
        position = position_of(world_matrix(obj), self._scale)
        ground = self._ground(context, position)
        return _Origin(position, ground, obj.location[:], obj.delta_location[:])

    def follow(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        if self._falloff and self._falloff.adjust(event):
            self._put_back()
        elif event.type != "MOUSEMOVE":
            return
        leader = self._dragged[-1]
        start = self._origins[leader].position
        if (end := pointer.slid(context, event, start)) is None:
            return
        weights = self._falloff.weights if self._falloff else {}
        followers = {id_: self._markers[id_] for id_ in weights if id_ in self._markers}
        for obj in followers.values() - self._origins.keys():
            self._origins[obj] = self._origin(context, obj)
        shares = {obj: weights[id_] for id_, obj in followers.items()}
        shares |= dict.fromkeys(self._dragged[:-1], 1.0)
        ends = {
            obj: self._shifted(context, obj, start, end, share) for obj, share in shares.items()
        }
        grounded = not pointer.is_side_view(context) and self._ground(context, end) is not None
        ends[leader] = end[0], end[1], end[2] + self._stand_off * grounded
        ends = {obj: unlocked(obj, self._origins[obj].position, at) for obj, at in ends.items()}
        place({obj: Spot(position) for obj, position in ends.items()}, self._scale)
        if self._falloff:
            marks = self._falloff.marks({id_: ends[obj] for id_, obj in followers.items()})
            pointer.show_preview(context, marks, lasting=True)
            set_header(context, self._falloff.readout())

    def _shifted(
        self,
        context: bpy.types.Context,
        obj: bpy.types.Object,
        start: Vec3,
        end: Vec3,
        share: float,
    ) -> Vec3:
        origin = self._origins[obj]
        x, y, z = (
            at + share * (b - a) for at, a, b in zip(origin.position, start, end, strict=True)
        )
        if origin.ground is not None and not pointer.is_side_view(context):
            ground = self._ground(context, (x, y, z))
            if ground is not None:
                z = origin.position[2] + ground - origin.ground
        return x, y, z

    def finish(self, context: bpy.types.Context, *, cancelled: bool) -> None:
        """Cancelling also takes back a move that was refused midway."""
        if cancelled:
            self._put_back()
        pointer.show_preview(context, ())
        set_header(context, None)

    def _put_back(self) -> None:
        for obj, origin in self._origins.items():
            obj.location, obj.delta_location = origin.location, origin.delta_location
            CHANGES.add(obj.session_uid)
