"""Follows docs/first-city.md in a windowed Blender, and takes its pictures."""

from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    from stage import Stage, Steps


def _select(stage: "Stage", *points: tuple[float, float]) -> "Steps":
    yield from stage.press("ESC")
    for i, point in enumerate(points):
        yield from stage.click(stage.pixel(point), shift=i > 0)


def tutorial(stage: "Stage") -> "Steps":
    scene, ops = bpy.context.scene, bpy.ops.trackwright
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        ops.city_grid(columns=2, rows=2)
        ops.use_tool(kind="roads")
    overlay = stage.space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    yield from stage.open_sidebar()
    yield from stage.look((50, -12), 300, 0.45)
    yield from stage.move(stage.pixel((-80, -80)))
    yield from _select(stage, (80, -80))
    yield from stage.click(stage.pixel((135, -35)))
    yield from stage.click(stage.pixel((135, 40)))
    yield from stage.move(stage.pixel((80, 40)))
    yield from stage.illustrate("city-draw")
    yield from stage.press("LEFTMOUSE")

    shared = scene.trackwright_selected_roads
    shared.control = "stop"
    yield from _select(stage, (0, -80), (0, 0), (0, 80))
    yield from stage.press("O")
    yield from _select(stage, (-80, 0), (0, 0), (80, 0))
    shared.lanes, shared.median, shared.speed_limit = 2, 2.0, 60.0
    yield from stage.look((58, 4), 165, 0.45)
    yield from stage.move((stage.mouse[0], stage.window.height - 10))
    yield from stage.illustrate("city-junctions")
    assert not stage.module("addon.scene.problems").problems(scene)

    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        bpy.ops.mesh.primitive_plane_add(size=1000)
        grass = bpy.data.materials.new("Grass")
        grass.diffuse_color = (0.22, 0.33, 0.14, 1.0)
        bpy.context.view_layer.objects.active.data.materials.append(grass)
        ops.build_road_mesh()
        scene.trackwright_traffic.cars = 40
        ops.bake_traffic()
        bpy.ops.object.select_all(action="DESELECT")
    scene.trackwright_overlay.show = overlay.show_extras = overlay.show_object_origins = False
    scene.frame_set(round(28 * scene.render.fps))
    yield from stage.look((14, 4), 80, 0.85)
    yield from stage.illustrate("city-traffic")
