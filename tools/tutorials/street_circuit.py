"""Follows docs/street-circuits.md in a windowed Blender, and takes its picture."""

from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    from stage import Stage, Steps


def tutorial(stage: "Stage") -> "Steps":
    scene, ops = bpy.context.scene, bpy.ops.trackwright
    select = stage.module("addon.scene.parts").select
    with stage.viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.ops.mesh.primitive_plane_add(size=2000, location=(0.0, 0.0, -0.05))
        grass = bpy.data.materials.new("Grass")
        grass.diffuse_color = (0.22, 0.33, 0.14, 1.0)
        bpy.context.view_layer.objects.active.data.materials.append(grass)
        ops.city_grid(columns=3, rows=2, block_x=70.0, block_y=70.0)
        scene.trackwright_selected_roads.pavement = 2.0
        scene.trackwright_selected_roads.shape = "smooth"
        bpy.data.objects["Roads 004"].location = (90.0, -52.0, 0.0)
        bpy.data.objects["Roads 009"].location = (-88.0, 54.0, 0.0)
        select(bpy.context, [bpy.data.objects["Roads 006"]])
        ops.roundabout()
        ops.build_road_mesh()
        bpy.ops.object.select_all(action="DESELECT")
    overlay = stage.space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    scene.trackwright_overlay.show = overlay.show_extras = overlay.show_text = False
    yield from stage.open_panels("TRACKWRIGHT_PT_track", alone=True)
    yield from stage.look((22, -6), 235, 0.55)
    with stage.viewport():
        ops.track_from_roads("INVOKE_DEFAULT")
    for point in ((-35, -70), (90, -52), (35, 70), (-35, 70)):
        yield from stage.click(stage.pixel(point))
    yield from stage.move(stage.pixel((-35, -70)))
    yield from stage.illustrate("street-circuit")
    yield from stage.press("LEFTMOUSE")
    assert stage.level().tracks
    assert not stage.module("addon.scene.problems").problems(scene)
