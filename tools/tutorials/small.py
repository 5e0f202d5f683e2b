"""Takes the pictures of a slot-car track, for docs/tools.md."""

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
        bpy.ops.mesh.primitive_plane_add(size=200)
        floor = stage.module("addon.scene.surfaces").material("Floor", (0.42, 0.3, 0.18))
        bpy.context.object.data.materials.append(floor)
        ops.use_tool(kind="track")
        stage.module("addon.scene.track_options").TrackOptions.of(bpy.context.scene).width = 0.5
    overlay = stage.space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    yield from stage.open_sidebar()
    yield from stage.look((0.8, 0.0), 8.8, 0.6)
    for corner in (*_CORNERS, _CORNERS[0]):
        yield from stage.click(stage.pixel(corner))
    with stage.viewport():
        ops.auto_bank()
        stage.module("addon.bake.stored").RaceBakeSettings.of(bpy.context.scene).cars = 4
        ops.bake_race()
    yield from stage.press("ESC")
    bpy.context.scene.frame_set(39)
    yield from stage.look((0.8, -0.15), 8.5, 0.75)
    yield from stage.illustrate("track-small")
    bpy.context.scene.frame_set(52)
    stage.space.show_region_ui = stage.space.show_region_toolbar = overlay.show_extras = False
    with stage.viewport():
        ops.chase_camera(car=2)
    yield from stage.illustrate("track-small-chase")
