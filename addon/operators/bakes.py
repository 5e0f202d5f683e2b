"""What every bake shares: progress and Esc, Clear, and its cameras."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any, Literal, Protocol

import bpy
from bpy.app import handlers
from bpy.props import EnumProperty, IntProperty

from ...core.errors import TrackwrightError
from ..bake import clear_view
from ..bake.chase import chased_car, follow
from ..bake.draft import Job
from ..bake.filming import own_cuts
from ..bake.publishing import clear
from ..bake.stored import (
    BAKE_KINDS,
    Bake,
    BakeKind,
    RaceBakeSettings,
    cars_of,
    last_bake,
    settings_of,
)
from ..bake.trackside import film
from ..scene import journal
from ..scene.changes import redraw
from ..scene.ownership import require_local
from ..scene.screen import is_playing, set_status, viewport_in
from ..scene.typed import declaration
from ..wording import counted, listed
from .base import Action, Outcome

_SLICE = 0.08  # Seconds of work between redraws, unless redrawing takes longer.
_LONGEST_SLICE = 0.3
_NAVIGATION = ("MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER", "WINDOW")


class Running(Protocol):
    bl_label: str

    def stop(self) -> None: ...


RUNNING: list[Running] = []
"""The bake or Test Drive that is under way. It has `stop()`, since undo would pull data from it."""


def busy() -> str | None:
    return f"Wait for {RUNNING[0].bl_label} to end, or press Esc" if RUNNING else None


def setting(group: type, name: str) -> Any:
    """An argument like the scene's setting of that name, which `Baking.fall_back` fills in."""
    original = declaration(group, name)
    keywords = {key: value for key, value in original.keywords.items() if key != "update"}
    return original.function(**{**keywords, "options": {"SKIP_SAVE"}})


def play(context: bpy.types.Context, wanted: bool) -> None:
    if is_playing(context) != wanted:
        bpy.ops.screen.animation_play()


def _show_whole_timeline(context: bpy.types.Context) -> None:
    for area in context.screen.areas if context.screen else ():
        if area.ui_type == "TIMELINE":
            region = next(each for each in area.regions if each.type == "WINDOW")
            with context.temp_override(area=area, region=region):
                bpy.ops.action.view_all()


class Baking(Action):
    """From a script it runs to its end. From the interface it shows progress, then plays."""

    fraction = 0.0

    def job(self, context: bpy.types.Context) -> Job[str]:
        """Its result is what to tell the artist."""
        raise NotImplementedError

    def fall_back(self, settings: bpy.types.PropertyGroup, *names: str) -> None:
        for name in names:
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(settings, name))

    def run(self, context: bpy.types.Context) -> str | None:
        if reason := busy():
            raise TrackwrightError(f"{reason}.")
        with closing(self.job(context)) as job:
            message = self._work(job, math.inf)
        context.scene.frame_set(context.scene.frame_current)
        return message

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
        self._job, self._rested = self.job(bpy.context), time.perf_counter()
        self._timer = manager.event_timer_add(0.01, window=context.window)
        self._was_playing = is_playing(context)
        play(context, False)
        RUNNING.append(self)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if self not in RUNNING or (event.type, event.value) == ("ESC", "PRESS"):
            return self._give_up(context, "INFO", f"{self.bl_label} cancelled")
        if event.type != "TIMER":  # The view may move, but nothing may edit what is being baked.
            return {"PASS_THROUGH" if event.type.startswith(_NAVIGATION) else "RUNNING_MODAL"}
        now = time.perf_counter()
        deadline = now + min(max(_SLICE, 2.0 * (now - self._rested)), _LONGEST_SLICE)
        try:
            with journal.transaction() as warnings:
                message = self._work(self._job, deadline)
        except TrackwrightError as error:
            return self._give_up(context, "ERROR", str(error))
        except BaseException:
            self.cancel(context)
            raise
        if message:
            self.cancel(context)
            self.report({"INFO"}, message)
            self.warn(warnings)
            context.scene.frame_set(context.scene.frame_start)
            _show_whole_timeline(context)
            play(context, True)
            return {"FINISHED"}
        set_status(context, f"{self.bl_label}: {self.fraction:.0%}    Esc: Cancel")
        redraw()
        self._rested = time.perf_counter()
        return {"RUNNING_MODAL"}

    def stop(self) -> None:
        self._job.close()
        if self in RUNNING:
            RUNNING.remove(self)

    def cancel(self, context: bpy.types.Context) -> None:
        self.stop()
        context.window_manager.event_timer_remove(self._timer)
        set_status(context, None)
        redraw()

    def _give_up(
        self, context: bpy.types.Context, level: Literal["INFO", "ERROR"], message: str
    ) -> Outcome:
        self.cancel(context)
        self.report({level}, message)
        play(context, self._was_playing)
        return {"CANCELLED"}


class OnBake(Action):
    kind: BakeKind = EnumProperty(
        name="Bake", description="Which bake", items=BAKE_KINDS, options={"HIDDEN"}
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        if not any(settings_of(context.scene, kind).baked for kind, *_ in BAKE_KINDS):
            return "Nothing is baked"
        return busy() or super().obstacle(context)

    def bake(self, context: bpy.types.Context) -> Bake:
        if bake := last_bake(context.scene, self.kind):
            return bake
        raise TrackwrightError(f"The scene has no baked {self.kind}.")


class TRACKWRIGHT_OT_clear_bake(OnBake):
    """Remove all that the bake made"""

    bl_idname = "trackwright.clear_bake"
    bl_label = "Clear Bake"

    def run(self, context: bpy.types.Context) -> str:
        scene, bake = context.scene, self.bake(context)
        if chased_car(scene, bake) is not None or (self.kind == "race" and own_cuts(scene)):
            _look_through_camera(context, False)
        clear(scene, self.kind)
        return f"Cleared the {self.kind}"


class TRACKWRIGHT_OT_chase_camera(OnBake):
    """Watch from behind a car: the selected one, or else the player's. Click again to leave"""

    bl_idname = "trackwright.chase_camera"
    bl_label = "Chase Camera"

    car: int = IntProperty(
        name="Car", description="The car to follow", min=0, options={"SKIP_SAVE"}
    )

    def run(self, context: bpy.types.Context) -> None:
        scene, bake = context.scene, self.bake(context)
        cars, chased = cars_of(bake), chased_car(scene, bake)
        if not self.properties.is_property_set("car"):
            player = RaceBakeSettings.of(scene).player if self.kind == "race" else 0
            selected = (number for number, obj in cars.items() if obj.select_get())
            self.car = next(selected, player if chased is None else chased)
        if self.car not in cars:
            raise TrackwrightError(f"The {self.kind} has no car {self.car}.")
        if self.car == chased and is_looking_through_camera(context):
            _look_through_camera(context, False)
        else:
            require_local(bake.id_data)
            follow(scene, bake, self.car)
            _watch(context)


class TRACKWRIGHT_OT_trackside_cameras(Action):
    """Watch from cameras at the corners, which cut to follow the leader. Click again to leave"""

    bl_idname = "trackwright.trackside_cameras"
    bl_label = "Trackside Cameras"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        if last_bake(context.scene, "race") is None:
            return "Bake a race first"
        return busy() or super().obstacle(context)

    def run(self, context: bpy.types.Context) -> str | None:
        bake = last_bake(context.scene, "race")
        if bake is None or is_trackside(context):
            _look_through_camera(context, False)
            return None
        require_local(bake.id_data)
        cameras, shots = film(context.scene, bake)
        _watch(context)
        return f"{counted(shots, 'shot')} from {counted(cameras, 'trackside camera')}"


def is_trackside(context: bpy.types.Context) -> bool:
    return is_looking_through_camera(context) and bool(own_cuts(context.scene))


def _watch(context: bpy.types.Context) -> None:
    scene = context.scene
    own = own_cuts(scene)
    if others := [x.name for x in scene.timeline_markers if x.camera and x not in own]:
        journal.warn(f"Your own timeline markers switch the camera too: {listed(others)}")
    journal.hold(scene, "camera")  # Markers set it.
    scene.frame_set(scene.frame_current)
    _look_through_camera(context, True)


def is_looking_through_camera(context: bpy.types.Context) -> bool:
    return any(view.view_perspective == "CAMERA" for view in _views(context))


def _look_through_camera(context: bpy.types.Context, wanted: bool) -> None:
    for view in _views(context):
        if wanted:
            view.view_perspective, view.view_camera_offset = "CAMERA", (0.0, 0.0)
            view.view_camera_zoom = 29.0  # The frame fills the region.
        elif view.view_perspective == "CAMERA":
            view.view_perspective = "PERSP"
    clear_view.refresh()


def _views(context: bpy.types.Context) -> Iterator[bpy.types.RegionView3D]:
    if space := viewport_in(context.area):
        yield space.region_3d


@handlers.persistent
def _stop_running(*_arguments: object) -> None:
    for each in list(RUNNING):
        each.stop()


_INTERRUPTIONS = (handlers.undo_pre, handlers.redo_pre, handlers.load_pre, handlers.save_pre)


def register() -> None:
    for listeners in _INTERRUPTIONS:
        listeners.append(_stop_running)


def unregister() -> None:
    _stop_running()
    for listeners in _INTERRUPTIONS:
        listeners.remove(_stop_running)
