"""Work that takes a while: its progress, Esc, and what else stops it."""

import math
import time
from contextlib import closing
from typing import Any, Protocol

import bpy
from bpy.app import handlers

from ...core.errors import TrackwrightError
from ..bake.draft import Job
from ..scene import journal
from ..scene.changes import redraw
from ..scene.screen import set_status
from ..scene.typed import declaration
from .base import Action, Outcome, Severity


class Running(Protocol):
    bl_label: str
    outlasts_saving: bool
    """Whether it may go on while the file is saved, having nothing half made in the scene."""

    def stop(self) -> None: ...


RUNNING: list[Running] = []
"""The bake, playtest or Test Drive that is under way. Undo stops it, as it would lose its data."""


def busy() -> str | None:
    return f"Wait for {RUNNING[0].bl_label} to end, or press Esc" if RUNNING else None


def setting(group: type, name: str, *options: str) -> Any:
    """An argument like the scene's setting of that name, which `Lengthy.fall_back` fills in."""
    original = declaration(group, name)
    keywords = {key: value for key, value in original.keywords.items() if key != "update"}
    return original.function(**{**keywords, "options": {"SKIP_SAVE", *options}})


class Lengthy(Action):
    """From a script it runs to its end. From the interface it works between redraws."""

    fraction = 0.0
    outlasts_saving = False
    _timer: bpy.types.Timer | None = None

    def job(self, context: bpy.types.Context) -> Job[str]:
        """Its result is what to tell the artist."""
        raise NotImplementedError

    def turn(self, rested: float) -> float:
        """For how many seconds to work next, when Blender has just taken `rested` for itself."""
        raise NotImplementedError

    def lets_pass(self, event: bpy.types.Event) -> bool:
        """Whether Blender may have the event meanwhile."""
        raise NotImplementedError

    def ended(self, context: bpy.types.Context, *, done: bool) -> None:
        """What to do afterwards, if it was started from the interface."""

    def fall_back(self, settings: bpy.types.PropertyGroup, *names: str) -> None:
        for name in names:
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(settings, name))

    def run(self, context: bpy.types.Context) -> str | None:
        if reason := busy():
            raise TrackwrightError(f"{reason}.")
        with closing(self.job(context)) as job:
            return self._work(job, math.inf)

    def _work(self, job: Job[str], deadline: float) -> str | None:
        """The job's result, if it ends by then."""
        try:
            while time.perf_counter() < deadline:
                self.fraction = next(job)
        except StopIteration as end:
            return str(end.value)
        return None

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        # Not in the poll: a button that is disabled under the mouse stays so until that leaves.
        if busy():
            return self.execute(context)
        manager = context.window_manager
        self._job, self._rested, self._shown = self.job(bpy.context), time.perf_counter(), ""
        self._timer = manager.event_timer_add(0.01, window=context.window)
        RUNNING.append(self)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if self not in RUNNING or (event.type, event.value) == ("ESC", "PRESS"):
            outcome = self._give_up(context, "INFO", f"{self.bl_label} cancelled")
            return outcome if event.type == "ESC" else {*outcome, "PASS_THROUGH"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if self.lets_pass(event) else "RUNNING_MODAL"}
        try:
            with journal.transaction() as warnings:
                now = time.perf_counter()
                message = self._work(self._job, now + self.turn(now - self._rested))
        except TrackwrightError as error:
            return self._give_up(context, "ERROR", str(error))
        except BaseException:
            self.stop()
            raise
        if message:
            self.stop()
            self.tell("INFO", message)
            self.warn(warnings)
            self.ended(context, done=True)
            return {"FINISHED"}
        if (status := f"{self.bl_label}: {self.fraction:.0%}    Esc: Cancel") != self._shown:
            self._shown = status
            set_status(context, status)
            redraw()
        self._rested = time.perf_counter()
        return {"PASS_THROUGH" if self.lets_pass(event) else "RUNNING_MODAL"}

    def stop(self) -> None:
        if self in RUNNING:
            RUNNING.remove(self)
        self._job.close()
        if self._timer:
            bpy.context.window_manager.event_timer_remove(self._timer)
            self._timer = None
            set_status(bpy.context, None)
            redraw()

    def cancel(self, _context: bpy.types.Context) -> None:
        self.stop()

    def _give_up(self, context: bpy.types.Context, level: Severity, message: str) -> Outcome:
        self.stop()
        self.tell(level, message)
        self.ended(context, done=False)
        return {"CANCELLED"}


def under_way(idname: str) -> Lengthy | None:
    """The operator of that name, such as "bake_race", if it is running."""
    found = (each for each in RUNNING if isinstance(each, Lengthy))
    return next((each for each in found if each.bl_idname == f"TRACKWRIGHT_OT_{idname}"), None)


@handlers.persistent
def stop_running(*_arguments: object) -> None:
    for each in list(RUNNING):
        each.stop()


@handlers.persistent
def _before_saving(*_arguments: object) -> None:
    if not all(each.outlasts_saving for each in RUNNING):
        stop_running()


_HANDLERS = (
    (handlers.undo_pre, stop_running),
    (handlers.redo_pre, stop_running),
    (handlers.load_pre, stop_running),
    (handlers.save_pre, _before_saving),
)


def register() -> None:
    for listeners, handler in _HANDLERS:
        listeners.append(handler)


def unregister() -> None:
    stop_running()
    for listeners, handler in _HANDLERS:
        listeners.remove(handler)
