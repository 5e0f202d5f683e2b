"""Drawing with the mouse, for tracks and roads alike.

Nothing is remembered between clicks: the active marker is where the next stroke starts. So each
click is one undo step, and the view, the gizmos and the panels all work in between.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy
import numpy as np

from ...core.errors import TrackwrightError
from ..operators.base import Action, Edit
from ..scene import live
from ..scene.fields import unit_scale
from ..scene.framing import make_room
from ..scene.parts import Kind, active_marker, active_part, markers_by_id, part_of, select
from ..scene.transforms import move_to, position_of, world_matrix
from ..scene.writer import new_part
from . import pointer, shapes
from .pointer import Aim
from .shapes import Drawing, Labels

_DRAG = 6.0  # Pixels that the mouse may slip during a click.
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF")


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

    kind: Kind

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

    def _ids(self, part: bpy.types.Collection | None) -> Iterator[int]:
        return itertools.count(self.kind.settings(part).next_id if part else 1)

    def aim(
        self, context: bpy.types.Context, event: bpy.types.Event
    ) -> tuple[bpy.types.Collection | None, int | None, Aim]:
        """The part that a click concerns, the marker that it starts from, and where it lands."""
        part, obj = active_part(context, self.kind), active_marker(context, self.kind)
        tip = self.kind.marker(obj).id if part_of(context.scene, obj, self.kind) else None
        if found := pointer.marker_at(context, event, self.kind, part):
            return found[0], tip if found[0] == part else None, found[1]
        return part, tip, pointer.on_surface(context, event)


class PenTool:
    """What the tools in the toolbar share."""

    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_cursor = "CROSSHAIR"


def keymap(click: str, hover: str, **keys: str) -> tuple[Any, ...]:
    """A tool's keys. Operators are named without "trackwright."."""
    events: dict[str, dict[str, Any]] = {
        click: {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1},
        hover: {"type": "MOUSEMOVE", "value": "ANY", "any": True},
        **{name: {"type": key, "value": "PRESS"} for key, name in keys.items()},
        "finish_drawing": {"type": "ESC", "value": "PRESS"},
    }
    shift_click = {"type": "LEFTMOUSE", "value": "PRESS", "shift": True}
    return (
        *((f"trackwright.{name}", event, None) for name, event in events.items()),
        ("view3d.select", shift_click, {"properties": [("toggle", True)]}),
    )


class PenOperator(Action):
    """An operator that belongs to a tool, and takes the mouse."""

    bl_options: ClassVar[set[str]] = {"UNDO", "INTERNAL"}
    pen: ClassVar[Pen]

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        in_view = context.region_data is not None
        return super().obstacle(context) if in_view else "Point at a 3D viewport"

    def run(self, context: bpy.types.Context) -> None:
        raise TrackwrightError("This takes the mouse; use it through its tool.")

    def try_click(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> Stroke | None:
        try:
            return self.pen.click(context, event)
        except TrackwrightError as error:
            self.report({"WARNING"}, str(error))
            return None


class Hover(PenOperator):
    bl_label = "Preview"
    bl_options: ClassVar[set[str]] = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.pen.hover(context, event)
        return {"PASS_THROUGH"}


class Click(PenOperator):
    """A stroke on the press. Until the release, its marker slides over the surface."""

    def invoke(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        stroke = self.try_click(context, event)
        if stroke is None:
            return {"CANCELLED"}
        obj = active_marker(context, self.pen.kind)
        if obj is None or obj.library or stroke.new_part:
            return {"FINISHED"}
        self._button, self._pressed, self._sliding = event.type, pointer.mouse(event), False
        self._origin = position_of(world_matrix(obj), unit_scale(context.scene))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        obj, scale = context.view_layer.objects.active, unit_scale(context.scene)
        if event.type == "MOUSEMOVE":
            self._sliding |= math.dist(self._pressed, pointer.mouse(event)) > _DRAG
            position = pointer.on_surface(context, event, self._origin[2]).position
            if self._sliding and position:
                move_to(obj, position, scale)
        elif event.type == self._button:
            return {"FINISHED"}
        elif event.type in {"ESC", "RIGHTMOUSE"}:
            move_to(obj, self._origin, scale)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}


class Hold(PenOperator):
    """While a key is held, each click is a stroke. If there was none, letting go is one."""

    def begin(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        """Settle where the strokes start, or raise TrackwrightError."""
        raise NotImplementedError

    def invoke(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            self.begin(context, event)
        except TrackwrightError as error:
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        self._key, self._drawn = event.type, False
        self.pen.hover(context, event)
        context.workspace.status_text_set("Click, or let go, to place. Esc cancels.")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        released = event.type == self._key and event.value == "RELEASE"
        if (event.type, event.value) == ("LEFTMOUSE", "PRESS") or (released and not self._drawn):
            stroke = self.try_click(context, event)
            self._drawn |= bool(stroke and stroke.data)
            released |= active_marker(context, self.pen.kind) is None or self.is_done(stroke)
        if released or event.type in {"ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE"}:
            self.cancel(context)
            return {"FINISHED"} if self._drawn else {"CANCELLED"}
        if event.type == "MOUSEMOVE":
            self.pen.hover(context, event)
        return {"PASS_THROUGH"} if event.type.startswith(_NAVIGATION) else {"RUNNING_MODAL"}

    def is_done(self, stroke: Stroke | None) -> bool:
        return False

    def cancel(self, context: bpy.types.Context) -> None:
        context.workspace.status_text_set(None)
