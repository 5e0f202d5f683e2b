"""Follows docs/first-track.md in a windowed Blender, and takes its pictures."""

import math
from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    from stage import Pixel, Stage, Steps

_CORNERS = (
    *((-20, -60), (45, -60), (105, -5), (75, 45), (35, 30)),
    *((0, 10), (-35, 35), (-75, 55), (-110, 10), (-80, -50)),
)


def _ground(stage: "Stage", x: float, y: float) -> "Pixel":
    return stage.pixel((x, y, 0.0))


def _node_near(stage: "Stage", x: float, y: float) -> "Pixel":
    places = [node.position for node in stage.level().track().nodes]
    return stage.pixel(min(places, key=lambda place: math.dist(place[:2], (x, y))))


def tutorial(stage: "Stage") -> "Steps":
    ops = bpy.ops.trackwright
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        ops.use_tool(kind="track")
    overlay = stage.space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    yield from stage.open_sidebar()
    yield from stage.look((28, -5), 270, 0.65)
    for corner in _CORNERS[:7]:
        yield from stage.click(_ground(stage, *corner))
    yield from stage.move(_ground(stage, *_CORNERS[7]))
    yield from stage.illustrate("track-draw")
    for corner in _CORNERS[7:]:
        yield from stage.click(_ground(stage, *corner))
    yield from stage.click(_node_near(stage, *_CORNERS[0]))
    with stage.viewport():
        ops.sculpt_hills()
        bpy.ops.object.mode_set(mode="OBJECT")
        ops.fit_terrain()
        ops.use_tool(kind="track")
    yield from stage.click(_node_near(stage, 105, -5))
    yield from stage.look((108, -5), 65, 1.0)
    x, y = stage.handle("BANK")
    yield from stage.drag((x, y), (x, y + 45))
    while stage.module("addon.scene.drags").current():
        yield
    yield from stage.illustrate("track-bank")
    yield from stage.look((28, -5), 270, 0.65)

    yield from stage.click(_node_near(stage, 75, 45))
    yield from stage.move(_ground(stage, 35, 60))
    yield from stage.press("F")
    yield from stage.click(_ground(stage, -5, 64))
    yield from stage.move(_ground(stage, -40, 64))
    yield from stage.illustrate("track-problem")
    yield from stage.press("LEFTMOUSE")
    yield from stage.click(_node_near(stage, -75, 55))
    with stage.viewport():
        ops.bake_race()
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        bpy.ops.object.select_all(action="DESELECT")
    bpy.context.scene.frame_set(215)
    yield from stage.look((38, 8), 265, 0.8)
    yield from stage.illustrate("track-race")
