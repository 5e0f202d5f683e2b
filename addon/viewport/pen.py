"""Drawing with the mouse, for tracks and roads alike.

Nothing is remembered between clicks: the active marker is where the next stroke starts. So each
click is one undo step, and the view, the gizmos and the panels all work in between.
"""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

import bpy
import numpy as np

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.level import USUAL_WIDTH, Track, Vec3
from ..operators.base import Edit
from ..scene import live
from ..scene.fields import unit_scale
from ..scene.framing import make_room
from ..scene.kind import Compiled, Kind
from ..scene.ownership import require_local
from ..scene.parts import (
    active_marker,
    active_part,
    markers_by_id,
    part_of,
    select,
    selected_markers,
)
from ..scene.screen import eye_of
from ..scene.selection import selected
from ..scene.writer import new_part
from . import pointer, shapes
from .falloff import Falloff
from .pointer import Aim, Pointed
from .shapes import Drawing


@dataclass(frozen=True)
class Stroke(Generic[Data]):
    """What a click would do."""

    label: str
    """Empty for a click that only deselects, which has no preview."""
    data: Data | None = None
    """The edited Track or Roads. None only changes the selection."""
    tip: int | None = None
    """The marker to leave selected."""
    new_part: bool = False


class Target(NamedTuple):
    """What a click concerns."""

    part: bpy.types.Collection | None
    tip: int | None
    """The marker that it starts from."""
    aim: Aim | None
    """Where it lands. None for the sky."""


class Pen(Generic[Data, Compiled]):
    """How a kind is shown, and its tool's rules.

    The rules are pure, so the preview shows exactly what the click will do.
    """

    kind: Kind[Data, Compiled]
    layers: Mapping[str, Callable[[live.View[Data, Compiled]], Drawing]]
    """What the overlay draws, by the name of its toggle."""

    def first_stroke(self, position: Vec3) -> Stroke[Data]:
        """The one that begins a new part."""
        raise NotImplementedError

    def stroke(self, data: Data, tip: int | None, aim: Aim, ids: Iterator[int]) -> Stroke[Data]:
        """A TrackwrightError refuses the click."""
        raise NotImplementedError

    def preview(self, view: live.View[Data, Compiled], data: Data) -> Drawing:
        """How `data` would differ from the view."""
        raise NotImplementedError

    def new_width(self, context: bpy.types.Context) -> float:
        """About how wide a new part's road is, in metres."""
        return USUAL_WIDTH

    def width_at(self, item: Any) -> float:
        """The road's width at a marker, in metres."""
        return USUAL_WIDTH

    def stand_off(self, item: Any) -> float:
        """How far above the ground a marker that rests on it may be, in metres."""
        return 0.0

    def falloff(
        self, context: bpy.types.Context, part: bpy.types.Collection, ids: Collection[int]
    ) -> Falloff | None:
        """What a drag of these markers carries along, for a kind that has such a thing."""
        return None

    def hover(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        part, tip, aim = self.target(context, event)
        if aim is None:
            pointer.show_preview(context, ())
            return
        at, drawing, colour = np.array([aim.position]), [], shapes.PREVIEW
        try:
            stroke = self._planned(context, part, tip, aim)
            label = f"{stroke.label} (vertex)" if aim.snapped and stroke.data else stroke.label
            if part and stroke.data and not stroke.new_part:
                require_local(part)
                drawing = [*self.preview(live.view_of(context.scene, part, self.kind), stroke.data)]
            elif part and aim.marker is not None:
                drawing = [*self._followers(context, part, aim.marker)]
        except TrackwrightError as error:
            label, colour = str(error), shapes.FAULT
        size = eye_of(context).view_distance * unit_scale(context.scene) / 120.0
        ring = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.arange(16) * math.tau / 16])
        cursor = shapes.outlines((at + ring * size)[None], colour, 2.0)
        drawing += [cursor, shapes.caption(at, label, colour)]
        pointer.show_preview(context, drawing if label else ())

    def _followers(
        self, context: bpy.types.Context, part: bpy.types.Collection, marker: int
    ) -> Drawing:
        ids = [self.kind.marker(obj).id for obj in selected_markers(context, part, self.kind)]
        falloff = self.falloff(context, part, ids if marker in ids else [marker])
        items = self.kind.items(live.view_of(context.scene, part, self.kind).data)
        return falloff.marks({item.id: item.position for item in items}) if falloff else ()

    def click(self, context: bpy.types.Context, event: bpy.types.Event) -> Stroke[Data]:
        part, tip, aim = self.target(context, event)
        if aim is None:
            raise TrackwrightError("There is no ground under the mouse; look down at the scene.")
        stroke = self._planned(context, part, tip, aim)
        chosen = [] if stroke.tip is None else [stroke.tip]
        if stroke.data and stroke.new_part:
            part = new_part(context.scene, self.kind, self.kind.name.title())
            Edit(context, part, self.kind).write(stroke.data, then_select=chosen)
            make_room(context, aim.position, self.new_width(context))
        elif part and stroke.data:
            edit = Edit(context, part, self.kind)  # Afresh: scripts change things unreported.
            edited = self.stroke(edit.data, tip, aim, edit.new_ids).data
            edit.write(edited or edit.data, then_select=chosen)
        elif part:
            select(context, [markers_by_id(part, self.kind)[each] for each in chosen])
        return stroke

    def is_idle(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Whether the mouse is on bare ground, with nothing being drawn."""
        part, tip, aim = self.target(context, event)
        if aim and (type(aim) is not Aim or aim.marker is not None):
            return False
        if part is None or tip is None:
            return True
        return not self.is_drawing(live.view_of(context.scene, part, self.kind).data, tip)

    def is_drawing(self, data: Data, tip: int) -> bool:
        """Whether a click on the ground would go on from that marker."""
        return True

    def clicks_through(self, track: Track, node: int) -> bool:
        """Whether a click on a handle of that node is meant for what lies under it."""
        return True

    def grabbed(self, pointed: Pointed) -> list[bpy.types.Object]:
        """The selection, if it is of several markers and this is one of them. That comes last."""
        chosen = selected(self.kind)
        if len(chosen) < 2 or (obj := pointed.empty(self.kind)) not in chosen:
            return []
        return sorted(chosen, key=lambda each: each == obj)

    def target(self, context: bpy.types.Context, event: bpy.types.Event) -> Target:
        part, obj = active_part(context, self.kind), active_marker(context, self.kind)
        tip = self.kind.marker(obj).id if obj and part_of(context.scene, obj, self.kind) else None
        if found := pointer.marker_at(context, event, self.kind, part):
            alone = found.part != part or self.grabbed(found)
            return Target(found.part, None if alone else tip, Aim(found.position, marker=found.id))
        return Target(part, tip, pointer.on_surface(context, event))

    def _planned(
        self,
        context: bpy.types.Context,
        part: bpy.types.Collection | None,
        tip: int | None,
        aim: Aim,
    ) -> Stroke[Data]:
        if part is None:
            return self.first_stroke(aim.position)
        ids = itertools.count(self.kind.settings(part).next_id)
        return self.stroke(live.view_of(context.scene, part, self.kind).data, tip, aim, ids)


AnyPen = Pen[Any, Any]
