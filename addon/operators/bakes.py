"""What every bake shares: playing it, Clear, and its cameras."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.props import EnumProperty, IntProperty

from ...core.errors import TrackwrightError
from ..bake import clear_view
from ..bake.chase import chased_car, follow
from ..bake.filming import own_cuts
from ..bake.naming import tell_cars_apart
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
from ..scene.ownership import require_local
from ..scene.screen import is_playing, viewport_in
from ..wording import counted, listed
from .base import Action, Outcome
from .lengthy import RUNNING, Lengthy, busy

_SLICE = 0.08  # Seconds of work between redraws, unless redrawing takes longer.
_LONGEST_SLICE = 0.3
_NEVER = 2**30
_NAVIGATION = ("MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER", "WINDOW")


def play(context: bpy.types.Context, wanted: bool) -> None:
    if is_playing(context) != wanted:
        bpy.ops.screen.animation_play()


def _show_whole_timeline(context: bpy.types.Context) -> None:
    for area in context.screen.areas if context.screen else ():
        if area.ui_type == "TIMELINE":
            region = next(each for each in area.regions if each.type == "WINDOW")
            with context.temp_override(area=area, region=region):
                bpy.ops.action.view_all()


@contextmanager
def _no_full_collections() -> Iterator[None]:
    """A town's bake makes so many lasting objects that going through them took a fifth of its time.

    Python still collects young garbage meanwhile, and the rest afterwards.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(*thresholds[:2], _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class Baking(Lengthy):
    """From the interface it pauses the timeline, and plays the bake once that is made."""

    def run(self, context: bpy.types.Context) -> str | None:
        with _no_full_collections():
            message = super().run(context)
        context.scene.frame_set(context.scene.frame_current)
        return message

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not RUNNING:
            self._was_playing = is_playing(context)
            play(context, False)
        return super().invoke(context, event)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        with _no_full_collections():
            return super().modal(context, event)

    def turn(self, rested: float) -> float:
        return min(max(_SLICE, 2.0 * rested), _LONGEST_SLICE)

    def lets_pass(self, event: bpy.types.Event) -> bool:
        """The view may move, but nothing may edit what is being baked."""
        return event.type.startswith(_NAVIGATION)

    def ended(self, context: bpy.types.Context, *, done: bool) -> None:
        if done:
            tell_cars_apart(context.scene)
            _show_whole_timeline(context)
            self.present(context)
        else:
            play(context, self._was_playing)

    def present(self, context: bpy.types.Context) -> None:
        context.scene.frame_set(context.scene.frame_start)
        play(context, True)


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
    """Remove the cars, cameras and keys that the bake made"""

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
