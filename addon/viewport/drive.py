"""Test Drive: the artist races the AI from the keyboard, behind a chase view."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

import bpy
from mathutils import Euler, Quaternion, Vector

from ...core.city.closures import open_roads
from ...core.errors import TrackwrightError
from ...core.level import Track
from ...core.race.simulation import Race
from ..bake.chase import TILT, boom, swing
from ..bake.draft import Draft
from ..bake.filming import nearest_seen
from ..bake.jobs import race_garage
from ..bake.models import paint_of
from ..bake.naming import car_name
from ..bake.stored import BakeKind, RaceBakeSettings, last_bake
from ..operators.bakes import play
from ..operators.base import Action, Outcome, missing
from ..operators.lengthy import RUNNING, busy
from ..operators.race import cars_to_start, new_race, scenes_traffic
from ..scene.changes import redraw
from ..scene.fields import unit_scale
from ..scene.parts import TRACK, layer_collections, required_part
from ..scene.reader import read_level, read_part
from ..scene.runs import keep_run
from ..scene.screen import region_of, space_of
from ..wording import lap_time, speed
from .drive_cars import Townscape, move
from .drive_session import KEYS, Drive
from .painter import paint_plate, paint_text, text_width, ui_scale
from .standings import Standing, paint_board, swatch

_HELP = "Arrows or WASD: Drive      R: Back on Track      Esc: Leave"
_DIAL = 116.0  # Pixels.
_SIGHT = 3000.0  # Metres.
_SHORTEST_RUN = 0.22  # Car lengths.


class TRACKWRIGHT_OT_test_drive(Action):
    """Race the AI on the active track, with the arrow keys or WASD. The run is kept"""

    bl_idname = "trackwright.test_drive"
    bl_label = "Test Drive"

    outlasts_saving = False

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        if context.area is None or context.area.type != "VIEW_3D":
            return "Start it from a 3D viewport"
        return missing(context, TRACK) or busy() or super().obstacle(context)

    def run(self, _context: bpy.types.Context) -> None:
        raise TrackwrightError("Test Drive needs the keyboard; call it with 'INVOKE_DEFAULT'.")

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        scene, part = context.scene, required_part(context, TRACK)
        try:
            track = read_part(part, TRACK, unit_scale(scene))
            self.drive = Drive(self._race(scene, part, track))
            with ExitStack() as cleanup:
                self._add_cars(context, cleanup)
                self._take_view(context, cleanup)
                self._cleanup = cleanup.pop_all()
        except TrackwrightError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        play(context, False)
        self._part, self._then = part, time.perf_counter()
        first = self.drive.glimpse(self.drive.player)
        self._heading, self._pitch = first.heading, first.pitch
        RUNNING.append(self)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if self not in RUNNING:
            return {"CANCELLED"}
        drive, pressed = self.drive, event.type if event.value == "PRESS" else None
        if drive.over or pressed in {"ESC", "RET", "RIGHTMOUSE"}:
            return self._leave(context)
        try:
            self._advance(context)
        except BaseException:
            self.stop()
            raise
        if pressed in KEYS:
            drive.held.add(event.type)
        elif event.value == "RELEASE":
            drive.held.discard(event.type)
        elif event.type == "WINDOW_DEACTIVATE":  # The releases will go to another window.
            drive.held.clear()
        elif pressed == "R" and not event.is_repeat and drive.clock > 0.0:
            drive.race.reset(drive.player)
        return {"RUNNING_MODAL"}

    def stop(self) -> None:
        if self in RUNNING:
            RUNNING.remove(self)
            self._cleanup.close()
            redraw()

    def cancel(self, _context: bpy.types.Context) -> None:
        self.stop()

    def _race(self, scene: bpy.types.Scene, part: bpy.types.Collection, track: Track) -> Race:
        cars = cars_to_start(RaceBakeSettings.of(scene), track)
        if track.traffic != "ignore" and (level := read_level(scene)).roads.links:
            try:
                roads = open_roads(level)
                traffic = replace(
                    scenes_traffic(scene, roads, cars), seconds=math.inf, record=False
                )
                return new_race(scene, part, track, roads, traffic, cars=cars, human=True)
            except TrackwrightError as error:
                if track.traffic == "share":
                    raise
                race = new_race(scene, part, track, cars=cars, human=True)
                self.report({"WARNING"}, f"The town has no traffic. {error}")
                return race
        return new_race(scene, part, track, cars=cars, human=True)

    def _add_cars(self, context: bpy.types.Context, cleanup: ExitStack) -> None:
        """They are a bake that is never published. The baked ones step out of sight."""
        scene, drive = context.scene, self.drive
        draft = cleanup.enter_context(Draft(scene, "test drive"))
        garage = race_garage(draft, drive.vehicle)
        self._cars = [garage.build(f"Driver {i}", i, paint_of(i)) for i in range(len(drive.states))]
        scene.collection.children.link(draft.collection)
        kinds: list[BakeKind] = ["race", "ghost"]
        self._town = None
        if traffic := drive.race.traffic:
            town = cleanup.enter_context(Draft(scene, "test drive traffic"))
            self._town = Townscape(town, traffic)
            scene.collection.children.link(town.collection)
            kinds.append("traffic")
        baked = [bake.id_data for kind in kinds if (bake := last_bake(scene, kind))]
        for layer in layer_collections(context.view_layer):
            if layer.collection in baked:
                _borrow(cleanup, layer, hide_viewport=True)

    def _take_view(self, context: bpy.types.Context, cleanup: ExitStack) -> None:
        space, manager = space_of(context), context.window_manager
        sight = nearest_seen(self.drive.vehicle.length), _SIGHT
        near, far = (each / unit_scale(context.scene) for each in sight)
        view = self._view = space.region_3d
        pose = {name: getattr(view, name) for name in ("view_location", "view_rotation")}
        _borrow(cleanup, view, **pose, view_distance=view.view_distance, view_perspective="PERSP")
        _borrow(cleanup, space, clip_start=near, clip_end=max(far, space.clip_end), lens=50.0)
        _borrow(cleanup, space, show_gizmo=False, lock_object=None, lock_cursor=False)
        _borrow(cleanup, space, show_region_ui=False, show_region_toolbar=False)
        _borrow(cleanup, space.overlay, show_extras=False, show_text=False, show_cursor=False)
        timer = manager.event_timer_add(1.0 / 60.0, window=context.window)
        cleanup.callback(manager.event_timer_remove, timer)
        handle = space.draw_handler_add(self._paint, (space,), "WINDOW", "POST_PIXEL")
        cleanup.callback(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")
        if workspace := context.workspace:
            workspace.status_text_set(_HELP)
            cleanup.callback(workspace.status_text_set, None)

    def _advance(self, context: bpy.types.Context) -> None:
        drive, scale, now = self.drive, unit_scale(context.scene), time.perf_counter()
        seconds, self._then = now - self._then, now
        drive.advance(seconds)
        for number, car in enumerate(self._cars):
            glimpse = drive.glimpse(number)
            move(car, Vector(glimpse.position), Euler(glimpse.rotation), scale)
        if self._town:
            self._town.show(drive)
        player = drive.glimpse(drive.player)
        height, distance = boom(drive.vehicle.length)
        self._heading = swing(self._heading, player.heading, seconds, drive.vehicle.length)
        self._pitch = swing(self._pitch, player.pitch, seconds, drive.vehicle.length)
        # The view leans with the car, which keeps it out of a bank, but a landing does not jolt it.
        lean = Euler(replace(player, pitch=self._pitch).rotation).to_quaternion()
        behind = Euler((TILT, 0.0, self._heading - player.heading - math.pi / 2.0))
        above = lean @ Vector((0.0, 0.0, height))
        self._view.view_location = (Vector(player.position) + above) / scale
        self._view.view_rotation = lean @ behind.to_quaternion()
        self._view.view_distance = distance / scale
        redraw()

    def _leave(self, context: bpy.types.Context) -> Outcome:
        self.stop()
        drive, recording = self.drive, self.drive.race.recording()
        driven = abs(recording.speeds[:, drive.player]).sum() * recording.step
        if driven < _SHORTEST_RUN * drive.vehicle.length:
            return {"CANCELLED"}
        best = min(drive.state.lap_times, default=None)
        name = keep_run(context.scene, self._part, recording, drive.player, best)
        laps = f"a best lap of {lap_time(best)}" if best else "no full lap"
        self.report({"INFO"}, f"Kept {name}, with {laps}")
        return {"FINISHED"}

    def _paint(self, space: bpy.types.SpaceView3D) -> None:
        context, drive = bpy.context, self.drive
        if context.space_data != space:
            return
        rows = [
            Standing(
                place=state.place,
                car=car,
                name=car_name(car) + " (You)" * (car == drive.player),
                lap=state.lap,
                distance=state.progress,
                outcome=lap_time(math.fsum(state.lap_times)) if state.finished else None,
                colour=swatch(self._cars[car].body),
                followed=car == drive.player,
            )
            for car, state in enumerate(drive.states)
        ]
        rows.sort(key=lambda row: row.place)
        paint_board(context, rows, drive.race.laps, max(drive.clock, 0.0))
        _paint_dashboard(context, drive)


def _paint_dashboard(context: bpy.types.Context, drive: Drive) -> None:
    state, scale = drive.state, ui_scale(context)
    dials = (
        ("Place", f"{state.place} / {len(drive.states)}"),
        ("Lap", f"{state.lap} / {drive.race.laps}"),
        ("Lap Time", lap_time(state.lap_time)),
        ("Best Lap", lap_time(min(state.lap_times)) if state.lap_times else "-"),
        ("Speed", speed(abs(state.speed))),
        ("Surface", drive.road()),
    )
    _paint_dials(context, dials, 49.0, 84.0)
    extras = [("Speed Limit", speed(state.speed_limit))] if state.speed_limit else []
    extras += [("Boost", f"{math.ceil(100.0 * state.boost)}%")] if state.boost else []
    if extras:
        _paint_dials(context, extras, 115.0, 58.0)
    _write(context, _HELP, 0.0, 23.0 * scale, 11.0)
    _write(context, drive.banner(), 0.0, 0.72 * region_of(context).height, 48.0)


def _paint_dials(
    context: bpy.types.Context, dials: Sequence[tuple[str, str]], y: float, height: float
) -> None:
    """A row of names over values, on a plate of that height. `y` is the values' baseline."""
    scale = ui_scale(context)
    width = (_DIAL * len(dials) + 20.0) * scale
    left = (region_of(context).width - width) / 2.0
    paint_plate(left, (y + 47.0 - height) * scale, width, height * scale)
    for column, (name, value) in enumerate(dials):
        x = _DIAL * scale * (column - (len(dials) - 1) / 2.0)
        _write(context, name, x, (y + 27.0) * scale, 11.0)
        _write(context, value, x, y * scale, 21.0)


def _write(context: bpy.types.Context, text: str, x: float, y: float, size: float) -> None:
    """Centred so far to the right of the view's middle."""
    left = x + (region_of(context).width - text_width(context, text, size)) / 2.0
    paint_text(context, text, left, y, size=size)


def _borrow(cleanup: ExitStack, owner: bpy.types.bpy_struct, **values: object) -> None:
    """Set properties until the cleanup."""
    for name, value in values.items():
        former = getattr(owner, name)
        if isinstance(former, Vector | Quaternion):  # These are views of the live value.
            former = former.copy()
        cleanup.callback(setattr, owner, name, former)
        setattr(owner, name, value)
