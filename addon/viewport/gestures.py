"""The operators and keys through which a tool takes the mouse and applies its pen."""

import math
from typing import Any, ClassVar

import bpy

from ...core.errors import TrackwrightError
from ..operators.base import Action, Outcome
from ..scene import journal
from ..scene.parts import active_marker, active_part, select
from ..scene.screen import NO_VIEWPORT, set_status
from ..scene.selection import selected
from . import pointer
from .pen import AnyPen, Stroke
from .shapes import Box
from .slide import Slide

_DRAG = 6.0  # Pixels that the mouse may slip during a click.
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF")


def is_drag(pressed: tuple[int, int], event: bpy.types.Event) -> bool:
    return math.dist(pressed, pointer.mouse(event)) > _DRAG


class PenTool(bpy.types.WorkSpaceTool):
    """What the tools in the toolbar share."""

    bl_idname: ClassVar[str]
    bl_label: ClassVar[str]
    bl_description: ClassVar[str]
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_cursor = "CROSSHAIR"
    pen: ClassVar[AnyPen]


def keymap(click: str, hover: str, **keys: str) -> tuple[Any, ...]:
    """A tool's keys. Operators are named without "trackwright."."""
    events: dict[str, dict[str, Any]] = {
        click: {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1, "shift": -1},
        hover: {"type": "MOUSEMOVE", "value": "ANY", "any": True},
        **{name: {"type": key, "value": "PRESS"} for key, name in keys.items()},
        "finish_drawing": {"type": "ESC", "value": "PRESS"},
    }
    return tuple((f"trackwright.{name}", event, None) for name, event in events.items())


class ToolOperator(Action):
    """An operator that belongs to a tool, and takes the mouse."""

    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        in_view = context.region_data is not None
        return super().obstacle(context) if in_view else NO_VIEWPORT

    def run(self, context: bpy.types.Context) -> None:
        raise TrackwrightError("This takes the mouse; use it through its tool.")


class PenOperator(ToolOperator):
    pen: ClassVar[AnyPen]

    def try_click(
        self, context: bpy.types.Context, event: bpy.types.Event, pen: AnyPen | None = None
    ) -> Stroke[Any] | None:
        try:
            with journal.transaction() as warnings:
                stroke = (pen or self.pen).click(context, event)
        except TrackwrightError as error:
            self.report({"WARNING"}, str(error))
            return None
        self.warn(warnings)
        return stroke


class Hover(PenOperator):
    bl_label = "Preview"
    bl_options = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self.pen.hover(context, event)
        return {"PASS_THROUGH"}


class Click(PenOperator):
    """A stroke on the press, whose marker then slides over the surface until the release.

    On bare ground with nothing being drawn, the stroke waits for the release, since a drag there
    selects with a box. So it does on one of several selected markers, where a drag slides them all.
    Shift adds to the selection.
    """

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        kind = self.pen.kind
        self._button, self._pressed, self._dragged = event.type, pointer.mouse(event), False
        self._sliding: Slide | None = None
        found = pointer.marker_at(context, event, kind, active_part(context, kind))
        self._several = [] if event.shift or not found else self.pen.grabbed(found)
        if self._several:
            select(context, self._several)
            self._sliding = Slide(context, self.pen, self._several)
        elif event.shift:
            if found:
                obj = found.empty(kind)
                others = [each for each in reversed(selected(kind)) if each != obj]
                select(context, others if obj.select_get() else [*others, obj])
                return {"FINISHED"}
        elif not self.pen.is_idle(context, event):
            if (stroke := self.try_click(context, event)) is None:
                return {"CANCELLED"}
            placed = active_marker(context, kind)
            if placed is None or placed.library:
                return {"FINISHED"}
            laid = stroke.data and self.pen.is_drawing(stroke.data, kind.marker(placed).id)
            self._sliding = Slide(context, self.pen, [placed], carries=not laid)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self._dragged |= is_drag(self._pressed, event)
        ended, cancelled = event.type == self._button, event.type in {"ESC", "RIGHTMOUSE"}
        if self._sliding:
            return self._slide(self._sliding, context, event, ended, cancelled)
        return self._box(context, event, ended, cancelled)

    def _slide(
        self,
        sliding: Slide,
        context: bpy.types.Context,
        event: bpy.types.Event,
        ended: bool,
        cancelled: bool,
    ) -> Outcome:
        try:
            if self._dragged:
                sliding.follow(context, event)
        except TrackwrightError as error:
            self.report({"WARNING"}, str(error))
            cancelled = True
        if not (ended or cancelled):
            return {"RUNNING_MODAL"}
        sliding.finish(context, cancelled=cancelled)
        if self._several and not (cancelled or self._dragged):
            select(context, self._several[-1:])
        return {"FINISHED"}

    def _box(
        self, context: bpy.types.Context, event: bpy.types.Event, ended: bool, cancelled: bool
    ) -> Outcome:
        (left, right), (low, high) = map(
            sorted, zip(self._pressed, pointer.mouse(event), strict=True)
        )
        box, kind = Box((left, low), (right, high)), self.pen.kind
        if self._dragged:
            pointer.show_preview(context, () if ended or cancelled else [box])
        if not ended:
            return {"CANCELLED"} if cancelled else {"RUNNING_MODAL"}
        if self._dragged or event.shift:
            kept = selected(kind) if event.shift else []
            select(context, [*pointer.markers_in(context, kind, box), *reversed(kept)])
            return {"FINISHED"}
        return {"FINISHED"} if self.try_click(context, event) else {"CANCELLED"}


class Hold(PenOperator):
    """While a key is held, each click is a stroke. If there was none, letting go is one."""

    def begin(self, context: bpy.types.Context, event: bpy.types.Event) -> None:
        """Settle where the strokes start, or raise TrackwrightError."""
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        try:
            self.begin(context, event)
        except TrackwrightError as error:
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        self._key, self._drawn = event.type, False
        self.pen.hover(context, event)
        set_status(context, "Click, or let go, to place. Esc cancels.")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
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
        return {"PASS_THROUGH"} if event.type.startswith(NAVIGATION) else {"RUNNING_MODAL"}

    def is_done(self, stroke: Stroke[Any] | None) -> bool:
        return False

    def cancel(self, context: bpy.types.Context) -> None:
        set_status(context, None)
