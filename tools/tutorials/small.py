"""Takes the picture of a slot-car track, for docs/tools.md."""

from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    from stage import Stage, Steps

_CORNERS = (
    *((-0.7, -2.0), (1.3, -2.05), (3.05, -1.5), (3.5, 0.15), (2.5, 1.5), (1.15, 1.15)),
    *((0.15, 0.5), (-0.85, 1.5), (-2.15, 2.0), (-3.5, 1.15), (-3.65, -0.5), (-2.5, -1.75)),
)


def tutorial(stage: "Stage") -> "Steps":
    ops = bpy.ops.trackwright
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        ops.use_tool(kind="track")
        stage.module("addon.viewport.track_options").TrackOptions.of(bpy.context.scene).width = 0.5
    stage.space.overlay.show_cursor = False
    yield from stage.open_sidebar()
    yield from stage.look((0.8, -0.3), 8.5, 0.75)
    for corner in (*_CORNERS, _CORNERS[0]):
        yield from stage.click(stage.pixel(corner))
    with stage.viewport():
        ops.auto_bank()
        ops.bake_race(cars=4, laps=3)
    bpy.context.scene.frame_set(60)
    yield from stage.click(stage.pixel(stage.level().track().nodes[3].position))
    yield from stage.illustrate("track-small")
