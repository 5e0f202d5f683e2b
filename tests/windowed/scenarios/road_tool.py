import math

import bpy


def roads(stage):
    return stage.level().roads


def links(stage):
    return {(link.source, link.target) for link in roads(stage).links}


def position(stage, id_):
    return next(each.position for each in roads(stage).waypoints if each.id == id_)


def at(stage, id_):
    return stage.pixel(position(stage, id_))


def network(stage):
    return stage.module("core.city.network").compile_roads(roads(stage))


def scenario_draw_a_junction(stage):
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.trackwright.use_tool(kind="roads")
        bpy.ops.ed.undo_push()
    yield from stage.open_sidebar()
    yield from stage.look((10, 0), 190)

    for point in ((-70, 0), (60, 0)):
        yield from stage.click(stage.pixel(point))
    assert links(stage) == {(1, 2)}
    yield from stage.press("ESC")
    yield from stage.click(stage.pixel((0, -45)))
    yield from stage.move(stage.pixel((0, 2)))
    yield from stage.photograph("road-preview.png")
    yield from stage.press("LEFTMOUSE")
    assert links(stage) == {(1, 4), (4, 2), (3, 4)}
    assert math.dist(position(stage, 4), (0, 0, 0)) < 0.5, "snaps to the middle of the road"
    yield from stage.click(stage.pixel((0, 60)))
    assert network(stage).types[4] == "intersection"
    assert sum(turn.waypoint == 4 for turn in network(stage).turns) == 12

    crossroads = roads(stage)
    x, y = at(stage, 2)
    yield from stage.click((x + 6, y + 6))
    assert links(stage) == {(1, 4), (4, 2), (3, 4), (4, 5), (5, 2)}, "snaps to a waypoint"
    yield from stage.press("Z", ctrl=True)
    assert roads(stage) == crossroads
    yield from stage.press("Z", ctrl=True, shift=True)

    yield from stage.click(at(stage, 5), shift=True)
    states = [roads(stage)]
    for key, expected in (("O", [(2, 5)]), ("P", [(5, 2)]), ("Y", []), ("F", [])):
        yield from stage.press(key)
        states.append(roads(stage))
        assert [(x.source, x.target) for x in states[-1].links if x.one_way] == expected, key
    assert [len(each.links) for each in states] == [5, 5, 5, 4, 5]
    for state in states[-2:0:-1]:
        yield from stage.press("Z", ctrl=True)
        assert roads(stage) == state, "each is one undo step"

    yield from stage.move(at(stage, 3))
    yield from stage.send("E", "PRESS")
    yield from stage.click(stage.pixel((-50, -45)))
    yield from stage.click(stage.pixel((-40, 0)))
    yield from stage.send("E", "RELEASE")
    assert {(3, 6), (6, 7), (1, 7), (7, 4)} <= links(stage)

    yield from stage.press("ESC")
    yield from stage.drag(at(stage, 6), stage.pixel((-42, -42)))
    assert math.dist(position(stage, 6), (-42, -42, 0)) < 1.0
    assert not network(stage).diagnostics
    yield from stage.press("ESC")
    yield from stage.click(at(stage, 4))
    bpy.context.scene.trackwright_selected_roads.control = "light"
    yield from stage.move(stage.pixel((12, 5)))
    yield from stage.photograph("road-junction.png")


def scenario_split_a_bridge_in_a_town(stage):
    """At unit scale 0.01, over light ground, and with every kind of sign."""
    scene = bpy.context.scene
    scene.unit_settings.scale_length = 0.01
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.mesh.primitive_plane_add(size=30000, location=(-15000, 0, 0))
        bpy.ops.trackwright.city_grid(columns=2, rows=2, block_x=5000, block_y=5000)
        bpy.ops.trackwright.use_tool(kind="roads")
    found = {obj.trackwright_waypoint.id: obj for obj in bpy.data.collections["Roads"].objects}
    found[4].trackwright_waypoint.control = "stop"
    found[2].trackwright_waypoint.control = found[6].trackwright_waypoint.control = "none"
    found[1].trackwright_waypoint.spawn = False
    found[8].location.z = found[9].location.z = 800
    yield from stage.open_sidebar()
    yield from stage.look((1000, 0), 16000)
    stage.space.clip_start = 50
    yield from stage.move(stage.pixel((2500, 2500)))
    yield from stage.press("ESC")
    yield from stage.click(stage.pixel((2500, 5000, 800)))
    assert math.dist(position(stage, 10), (25, 50, 8)) < 0.5
    yield from stage.move(stage.pixel((2500, -2500)))
    yield from stage.photograph("road-town.png")
