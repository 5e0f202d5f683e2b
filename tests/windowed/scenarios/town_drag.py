import math

import bpy


def view(stage):
    live, roads = stage.module("addon.scene.live"), stage.module("addon.scene.parts").ROADS
    return live.view_of(bpy.context.scene, bpy.data.collections["Roads"], roads)


def is_local(stage):
    """Whether the scene's state is on the screen, and the whole town has not been compiled."""
    shown = view(stage)
    drawn = shown.has_derived(stage.module("addon.viewport.road_patches")._patch)
    return drawn and shown._compiled is None and shown.data == stage.level().roads


def scenario_drag_a_waypoint_in_a_town(stage):
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.trackwright.city_grid(columns=8, rows=8, block_x=60, block_y=60)
        bpy.ops.trackwright.bake_traffic()
        bpy.ops.trackwright.use_tool(kind="roads")
        bpy.ops.ed.undo_push()
    yield from stage.open_panels()
    yield from stage.look((0, 0), 260)
    yield from stage.press("ESC")
    before = stage.level().roads
    assert any(math.dist(each.position, (0, 0, 0)) < 1e-3 for each in before.waypoints)

    yield from stage.move(stage.pixel((0, 0)))
    yield from stage.send("LEFTMOUSE", "PRESS")
    for point in ((8, 5), (18, 12)):
        yield from stage.move(stage.pixel(point))
        assert is_local(stage)
    yield from stage.photograph("town-drag.png")
    yield from stage.send("LEFTMOUSE", "RELEASE")
    yield from stage.wait(20)
    moved = view(stage)
    assert moved.at_rest() is moved
    assert moved._compiled is not None
    assert moved.data != before

    yield from stage.press("G")
    for point in ((0, 20), (-15, 20)):
        yield from stage.move(stage.pixel(point))
        assert is_local(stage)
    yield from stage.press("ESC")
    assert view(stage) is moved, "a cancel costs nothing"
    yield from stage.press("Z", ctrl=True)
    assert view(stage).data == before
