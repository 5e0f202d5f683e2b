"""Clicking the coloured road, to watch a race in which its measure happened there."""

from dataclasses import replace
from functools import lru_cache

import bpy
import numpy as np

from ...core.arrays import Floats, Ints, norm
from ...core.errors import TrackwrightError
from ...core.playtesting.results import MEASURES, Stretch
from ..operators.base import Action, Outcome
from ..operators.findings import arguments_of, why_unwatchable
from ..operators.lengthy import busy
from ..operators.playtest import active_result
from ..playtest.stored import PlaytestOptions, Result
from ..scene.screen import NO_VIEWPORT, set_status, viewport_in
from . import pointer, shapes
from .gestures import NAVIGATION
from .shapes import WHITE, Drawing, Labels

_NAVIGATION = (*NAVIGATION, "TIMER", "WINDOW")


@lru_cache(maxsize=1)
def _spans(result: Result) -> tuple[Floats, Floats, Floats, Ints]:
    """The straight pieces of the road's middle: starts, spans, half widths, and their stretches."""
    found = []
    for i, each in enumerate(result.playtest.stretches):
        left, right = np.array(each.left), np.array(each.right)
        middle, halves = (left + right) / 2.0, norm(right - left)[1:] / 2.0
        found.append((middle[:-1], np.diff(middle, axis=0), halves, np.full(len(halves), i)))
    starts, spans, reaches, owners = map(np.concatenate, zip(*found, strict=True))
    return starts, spans, reaches, owners


def _stretch_at(
    context: bpy.types.Context, event: bpy.types.Event, result: Result
) -> Stretch | None:
    starts, spans, reaches, owners = _spans(result)
    hit = pointer.span_at(context, event, starts, spans, reaches)
    return result.playtest.stretches[owners[hit[0]]] if hit else None


def _outline(stretch: Stretch, text: str, width: float) -> Drawing:
    rim = np.array([*stretch.left, *stretch.right[::-1]])
    line = replace(shapes.outlines(rim[None], WHITE, 4.0), lift=shapes.LIFT * width)
    middle = [len(stretch.left) // 2]
    left, right = np.array(stretch.left)[middle], np.array(stretch.right)[middle]
    return [line, Labels(left, lambda _: text, away_from=right)]


class TRACKWRIGHT_OT_pick_moment(Action):
    """Click the coloured road, to bake a race in which that happened there"""

    bl_idname = "trackwright.pick_moment"
    bl_label = "Watch a Place"
    bl_options = {"INTERNAL"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        if viewport_in(context.area) is None:
            return NO_VIEWPORT
        return why_unwatchable(context) or busy() or super().obstacle(context)

    def run(self, _context: bpy.types.Context) -> None:
        raise TrackwrightError("Picking a place needs the mouse; call it with 'INVOKE_DEFAULT'.")

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        PlaytestOptions.of(context.scene).show = True
        regions = context.area.regions if context.area else ()
        # The button is in the sidebar, and the mouse is wanted in the view.
        with context.temp_override(region=[x for x in regions if x.type == "WINDOW"][-1]):
            context.window_manager.modal_handler_add(self)
        if context.window:
            context.window.cursor_modal_set("EYEDROPPER")
        set_status(context, "Click the coloured road to watch a race there    Esc: Cancel")
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        found, pressed = active_result(context), event.type if event.value == "PRESS" else None
        if not found or self.obstacle(context) or pressed in {"ESC", "RIGHTMOUSE"}:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type.startswith(_NAVIGATION) or event.alt:
            return {"PASS_THROUGH"}
        result, measure = found[1], PlaytestOptions.of(context.scene).measure
        if (stretch := _stretch_at(context, event, result)) is None:
            pointer.show_preview(context, ())
        elif pressed == "LEFTMOUSE" and measure in stretch.moments:
            self.cancel(context)
            watch = bpy.ops.trackwright.watch_moment  # type: ignore[attr-defined]  # Our own.
            watch("INVOKE_DEFAULT", True, **arguments_of(stretch.moments[measure]))
            return {"FINISHED"}
        else:
            text = f"{MEASURES[measure]}: {stretch.counts[measure] or 'none'}, {stretch.place}"
            pointer.show_preview(context, _outline(stretch, text, result.width))
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        if context.region:
            pointer.show_preview(context, ())
        if context.window:
            context.window.cursor_modal_restore()
        set_status(context, None)
