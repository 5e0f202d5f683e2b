"""Telling that the artist is in the middle of a drag, so that slower work can wait for its end.

A drag is a run of changes by hand: with a tool, a handle, Blender's own transform or a slider.
Blender does not say when a slider is let go, so a drag ends once nothing has changed for a moment
and no operator holds the mouse. A script's changes are never a drag.
"""

from collections.abc import Callable
from dataclasses import dataclass

import bpy

from .changes import redraw

_PAUSE = 0.2  # Seconds.
_HOLDERS = ("TRANSFORM_OT_", "GIZMOGROUP_OT_", "TRACKWRIGHT_OT_")
_BYSTANDER = "TRACKWRIGHT_OT_playtest"  # It runs while the artist works.


@dataclass
class _State:
    count: int = 0
    current: int = 0


_state = _State()

AFTERWARDS: list[Callable[[], object]] = []
"""What is called when a drag has ended."""


def current() -> int:
    """A number that stands for the drag that is going on, or 0 if none is."""
    return _state.current


def note_change(*, by_script: bool) -> None:
    if by_script and not is_held():
        _state.current = 0
        return
    if not _state.current:
        _state.current = _state.count = _state.count + 1
    _stop_waiting()
    bpy.app.timers.register(_end, first_interval=_PAUSE)


def is_held() -> bool:
    """Whether an operator that moves things has the mouse."""
    windows = bpy.context.window_manager.windows
    running = (each.bl_idname for window in windows for each in window.modal_operators if each)
    return any(each.startswith(_HOLDERS) and each != _BYSTANDER for each in running)


def forget() -> None:
    """For an undo or a load, after which nothing is as the drag left it."""
    _state.current = 0


def _end() -> float | None:
    if _state.current and is_held():
        return _PAUSE / 4.0
    _state.current = 0
    for each in AFTERWARDS:
        each()
    redraw()
    return None


def _stop_waiting() -> None:
    if bpy.app.timers.is_registered(_end):
        bpy.app.timers.unregister(_end)


def unregister() -> None:
    _stop_waiting()
    forget()
