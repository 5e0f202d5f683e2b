"""Runs in a windowed Blender: makes a mountain circuit, and photographs it for animation.py."""

import json
import math
from dataclasses import replace
from typing import TYPE_CHECKING

import bpy
import numpy as np

if TYPE_CHECKING:
    from stage import Stage, Steps

_CORNERS = (
    *((10, -45), (110, -40), (185, 20), (205, 120), (150, 185)),
    *((55, 168), (-12, 135), (-28, 68), (-90, 20), (-65, -38)),
)
_BANKED = 4  # The corner that is banked by hand.
_WHOLE = (105, 85, 22), 410, 1.08  # A view's centre, distance and tilt.
_CHASED = 4


class _Film:
    """The photographs so far, each with its caption, its time on screen and the pointer's place."""

    def __init__(self, stage: "Stage") -> None:
        self.stage, self.caption = stage, ""
        self.shots: list[dict[str, object]] = []

    def shoot(self, seconds: float, *, pointer: bool = True) -> "Steps":
        stage, name = self.stage, f"{len(self.shots):03}.png"
        yield from stage.photograph(name)
        area, (x, y) = stage.area, stage.mouse
        top = stage.window.height - area.y - area.height
        shot = {
            "file": name,
            "box": (area.x, top, area.x + area.width, top + area.height),
            "caption": self.caption,
            "seconds": seconds,
            "pointer": (x - area.x, area.y + area.height - y) if pointer else None,
        }
        self.shots.append(shot)
        (stage.pictures / "shots.json").write_text(json.dumps(self.shots), "utf-8")


def _set_the_scene(stage: "Stage") -> None:
    """The sample's hills and woods, with no road yet."""
    hills, scenery = (stage.module(f"addon.sample.{each}") for each in ("hills", "scenery"))
    route = hills.on_ground(np.array(_CORNERS, dtype=float))
    planned = stage.module("core.track.shapes").track_through("Plan", route, 12.0, closed=True)
    smooth = stage.module("core.track.geometry").compile_track(replace(planned, shape="smooth"))
    bpy.data.batch_remove(list(bpy.data.objects))
    for name, source in (("Hills", hills.terrain()), ("Trees", scenery.trees(smooth))):
        obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        stage.module("addon.scene.surfaces").fill_mesh(obj.data, source, 1.0)
        bpy.context.scene.collection.objects.link(obj)
    bpy.data.objects["Trees"].trackwright_role = "scenery"
    scene, overlay, shading = bpy.context.scene, stage.space.overlay, stage.space.shading
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    overlay.show_text = stage.space.show_gizmo_navigate = False
    shading.background_type, scene.world.color = "WORLD", (0.42, 0.6, 0.9)
    scene.view_settings.view_transform = "Standard"
    bpy.context.preferences.system.viewport_aa = "FXAA"
    scene.trackwright_overlay.numbers = scene.trackwright_overlay.sectors = False
    scene.trackwright_track_tool.width = 12.0


def _node(stage: "Stage", corner: int) -> tuple[float, float, float]:
    places = [node.position for node in stage.level().track().nodes]
    return min(places, key=lambda place: math.dist(place[:2], _CORNERS[corner]))


def _settle(stage: "Stage") -> "Steps":
    yield from stage.wait()
    while stage.module("addon.scene.drags").current() or stage.window.modal_operators:
        yield


def _draw(stage: "Stage", film: _Film) -> "Steps":
    film.caption = "1. Click out a track"
    with stage.viewport():
        bpy.ops.trackwright.use_tool(kind="track")
    for place in stage.module("addon.sample.hills").on_ground(np.array(_CORNERS, dtype=float)):
        yield from stage.click(stage.pixel(place))
        yield from film.shoot(0.1)
    yield from stage.click(stage.pixel(_node(stage, 0)))
    yield from film.shoot(0.45)


def _bank(stage: "Stage", film: _Film) -> "Steps":
    film.caption = "2. Bank a turn"
    yield from stage.click(stage.pixel(_node(stage, _BANKED)))
    yield from stage.look(np.add(_node(stage, _BANKED), (14, 0, 0)), 85, 1.15)
    x, y = stage.handle("BANK")
    yield from stage.move((x, y))
    yield from film.shoot(0.25)
    yield from stage.send("LEFTMOUSE", "PRESS")
    for rise in range(8, 49, 8):
        yield from stage.move((x, y + rise))
        yield from film.shoot(0.1)
    yield from stage.send("LEFTMOUSE", "RELEASE")
    yield from _settle(stage)
    yield from film.shoot(0.3)


def _fit(stage: "Stage", film: _Film) -> "Steps":
    film.caption = "3. Fit the terrain"
    yield from film.shoot(0.1)
    yield from stage.button("trackwright.fit_terrain", across=(0.6,))
    yield from _settle(stage)
    yield from film.shoot(0.8)
    yield from stage.look(*_WHOLE)
    yield from film.shoot(0.5)


def _race(stage: "Stage", film: _Film) -> "Steps":
    film.caption = "4. Race"
    scene = bpy.context.scene
    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        bpy.ops.object.select_all(action="DESELECT")
    yield from stage.button("trackwright.bake_race", across=(0.6,))
    yield from _settle(stage)
    with stage.viewport():
        bpy.ops.screen.animation_cancel()
    for frame in range(50, 210, 12):
        scene.frame_set(frame)
        yield from film.shoot(0.08)
    with stage.viewport():
        bpy.ops.trackwright.chase_camera(kind="race", car=_CHASED)
    stage.space.region_3d.view_perspective = "CAMERA"
    stage.space.region_3d.view_camera_zoom = 42.0
    turn, car = _node(stage, _BANKED), bpy.data.objects[f"Car {_CHASED}"]
    while math.dist(car.matrix_world.translation, turn) > 55.0:
        scene.frame_set(scene.frame_current + 2)
    for _ in range(36):
        scene.frame_set(scene.frame_current + 2)
        yield from film.shoot(1 / 14, pointer=False)


def perform(stage: "Stage") -> "Steps":
    _set_the_scene(stage)
    yield from stage.open_sidebar()
    yield from stage.look(*_WHOLE)
    film = _Film(stage)
    for act in (_draw, _bank, _fit, _race):
        yield from act(stage, film)
