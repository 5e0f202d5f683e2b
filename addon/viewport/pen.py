"""Drawing with the mouse, for tracks and roads alike.

Nothing is remembered between clicks: the active marker is where the next stroke starts. So each
click is one undo step, and the view, the gizmos and the panels all work in between.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.errors import TrackwrightError
from ..operators.base import Edit
from ..scene import live
from ..scene.fields import unit_scale
from ..scene.framing import make_room
from ..scene.kind import AnyKind
from ..scene.ownership import require_local
from ..scene.parts import active_marker, active_part, markers_by_id, part_of, select
from ..scene.selection import selected
from ..scene.writer import new_part
from . import pointer, shapes
from .pointer import Aim
from .shapes import Drawing, Labels


@dataclass(frozen=True)
class Stroke:
    """What a click would do."""

    label: str
    """Empty for a click that only deselects, which has no preview."""
    data: Any = None
    """The edited Track or Roads. None only changes the selection."""
    tip: int | None = None
    """The marker to leave selected."""
    new_part: bool = False


class Pen:
    """A tool's rules. They are pure, so the preview shows exactly what the click will do."""

    kind: AnyKind

    def stroke(self, data: Any, tip: int | None, aim: Aim, ids: Iterator[int]) -> Stroke:
        """`data` is None in a scene with no such part. A TrackwrightError refuses the click."""
        raise NotImplementedError

    def preview(self, view: live.View, data: Any) -> Drawing:
        """How `data` would differ from the view."""
        raise NotImplementedError

    def hover(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        part, tip, aim = self.aim(context, event)
        if aim.position is None:
            pointer.show_preview(context, ())
            return
        view = live.view_of(context.scene, part, self.kind) if part else None
        at, drawing, colour = np.array([aim.position]), [], shapes.PREVIEW
        try:
            stroke = self.stroke(view and view.data, tip, aim, self._ids(part))
            if stroke.data and not stroke.new_part:
                require_local(part)
            label = f"{stroke.label} (vertex)" if aim.snapped and stroke.data else stroke.label
            if view and stroke.data and not stroke.new_part:
                drawing = [*self.preview(view, stroke.data)]
        except TrackwrightError as error:
            label, colour = str(error), shapes.FAULT
        size = context.region_data.view_distance * unit_scale(context.scene) / 120.0
        ring = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.arange(16) * math.tau / 16])
        cursor = shapes.outlines((at + ring * size)[None], colour, 2.0)
        drawing += [cursor, Labels(at, lambda _: label, colour, -1.0)]
        pointer.show_preview(context, drawing if label else ())

    def click(self, context: bpy.types.Context, event: bpy.types.Event) -> Stroke:
        part, tip, aim = self.aim(context, event)
        if aim.position is None:
            raise TrackwrightError("There is no ground under the mouse; look down at the scene.")
        view = live.view_of(context.scene, part, self.kind) if part else None
        stroke = self.stroke(view and view.data, tip, aim, self._ids(part))
        chosen = [] if stroke.tip is None else [stroke.tip]
        if stroke.new_part:
            part = new_part(context.scene, self.kind, self.kind.name.title())
            Edit(context, part, self.kind).write(stroke.data, then_select=chosen)
            make_room(context, aim.position)
        elif stroke.data:
            edit = Edit(context, part, self.kind)  # Afresh: scripts change things unreported.
            edit.write(self.stroke(edit.data, tip, aim, edit.new_ids).data, then_select=chosen)
        else:
            select(context, [markers_by_id(part, self.kind)[each] for each in chosen])
        return stroke

    def is_idle(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Whether the mouse is on bare ground, with nothing being drawn."""
        part, tip, aim = self.aim(context, event)
        view = live.view_of(context.scene, part, self.kind) if tip is not None else None
        bare = type(aim) is Aim and aim.marker is None
        return bare and (view is None or not self.is_drawing(view.data, tip))

    def is_drawing(self, data: Any, tip: int) -> bool:
        """Whether a click on the ground would go on from that marker."""
        return True

    def grabbed(
        self, context: bpy.types.Context, part: bpy.types.Collection, aim: Aim
    ) -> list[bpy.types.Object]:
        """The selection, if it is of several markers and this is one of them. That comes last."""
        chosen = selected(self.kind)
        if len(chosen) < 2 or (obj := markers_by_id(part, self.kind)[aim.marker]) not in chosen:
            return []
        return sorted(chosen, key=lambda each: each == obj)

    def _ids(self, part: bpy.types.Collection | None) -> Iterator[int]:
        return itertools.count(self.kind.settings(part).next_id if part else 1)

    def aim(
        self, context: bpy.types.Context, event: bpy.types.Event
    ) -> tuple[bpy.types.Collection | None, int | None, Aim]:
        """The part that a click concerns, the marker that it starts from, and where it lands."""
        part, obj = active_part(context, self.kind), active_marker(context, self.kind)
        tip = self.kind.marker(obj).id if part_of(context.scene, obj, self.kind) else None
        if found := pointer.marker_at(context, event, self.kind, part):
            alone = found[0] != part or self.grabbed(context, *found)
            return found[0], None if alone else tip, found[1]
        return part, tip, pointer.on_surface(context, event)
