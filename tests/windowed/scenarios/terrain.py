from dataclasses import replace

import bpy
import numpy as np
from live_mesh import pause

POINTS = [(0, -45, -6), (60, -35, -3), (70, 20, 5), (0, 45, 10), (-65, 25, 3), (-55, -35, -5)]


def add_hillside(stage):
    level = stage.module("core.level")
    nodes = [level.Node(i + 1, x, width=8.0, next=(i + 1) % 6 + 1) for i, x in enumerate(POINTS)]
    nodes[1] = replace(nodes[1], span="tunnel")
    track = level.Track("Pass", 1, tuple(nodes), shape="smooth")
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40, size=260)
        terrain = bpy.context.object
        for each in terrain.data.vertices:
            x, y, _ = each.co
            each.co.z = 0.2 * y + 5 * np.sin(x / 17) + 20 * np.exp(-np.hypot(x - 75, y + 8) / 25)
        terrain.name = "Hillside"
        terrain.data.shade_smooth()
        terrain.data.materials.append(grass := bpy.data.materials.new("Grass"))
        grass.diffuse_color = 0.15, 0.3, 0.1, 1.0
        terrain.select_set(False)
        stage.module("addon.scene.writer").add_level(bpy.context.scene, level.Level((track,)))
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()


def depths(stage):
    """How far the ground is below the road's edges, outside the tunnel."""
    geometry = stage.module("core.track.geometry").compile_track(stage.level().track())
    grounded = stage.module("core.track.section").stretches(geometry, "span") == 0
    edges, terrain = geometry.sectors.corners[grounded, :2].reshape(-1, 3), hillside()
    return np.array([z - terrain.ray_cast((x, y, 99), (0, 0, -1))[1].z for x, y, z in edges])


def is_met(stage):
    return 0 < depths(stage).min() <= depths(stage).max() < 0.06


def hillside():
    return bpy.data.objects["Hillside"].evaluated_get(bpy.context.view_layer.depsgraph)


def shape():
    return np.array([each.co for each in hillside().data.vertices])


def scenario_the_terrain_follows_when_a_drag_ends(stage):
    add_hillside(stage)
    yield from stage.open_panels("TRACKWRIGHT_PT_terrain")
    yield from stage.look((15, 0, 0), 210, 0.9)
    assert not is_met(stage)
    yield from stage.button("trackwright.fit_terrain")
    yield from pause(stage)
    yield from stage.photograph("terrain-fitted.png")
    assert is_met(stage)
    first = shape()

    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="trackwright.track")
    yield from stage.move(stage.pixel(POINTS[3]))
    yield from stage.send("LEFTMOUSE", "PRESS")
    for place in ((-5, 55, 11), (-15, 75, 12)):
        yield from stage.move(stage.pixel(place))
        yield from pause(stage)
        assert np.array_equal(shape(), first), "it waits while the mouse is held, even if still"
    assert not is_met(stage)
    yield from stage.send("LEFTMOUSE", "RELEASE")
    yield from pause(stage)
    assert is_met(stage), "and then follows with no further event"

    yield from stage.press("G")
    yield from stage.press("Z")
    yield from stage.move((stage.mouse[0], stage.mouse[1] + 40))
    yield from pause(stage)
    assert not is_met(stage)
    yield from stage.click(stage.mouse)
    yield from pause(stage)
    assert is_met(stage)
    yield from stage.photograph("terrain-followed.png")

    for _ in range(2):
        yield from stage.press("Z", ctrl=True)
        yield from pause(stage)
        assert is_met(stage)
    assert np.array_equal(shape(), first), "each edit was one undo step"
    revision = stage.module("addon.scene.changes").CHANGES.revision
    yield from pause(stage)
    assert stage.module("addon.scene.changes").CHANGES.revision == revision, "all is at rest"
    yield from stage.press("Z", ctrl=True)
    assert not bpy.data.objects["Hillside"].modifiers
