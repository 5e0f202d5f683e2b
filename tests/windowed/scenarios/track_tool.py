import math

import bpy
from mathutils import Vector

CORNERS = [(-20, -50), (40, -55), (85, -20), (75, 40), (20, 60), (-45, 50), (-85, 10), (-70, -40)]


def hills(x, y):
    return 3.0 * math.sin(x / 35.0) * math.cos(y / 30.0)


def add_terrain(stage):
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=16, y_subdivisions=16, size=320)
        for vertex in bpy.context.object.data.vertices:
            vertex.co.z = hills(*vertex.co.xy)
        bpy.ops.ed.undo_push()


def geometry(stage):
    return stage.module("core.track.geometry").compile_track(stage.level().track())


def route(stage):
    compiled = geometry(stage)
    return [compiled.track.nodes[i].id for i in compiled.node_topology.main]


def node(stage, node_id):
    return next(each for each in stage.level().track().nodes if each.id == node_id)


def at(stage, node_id):
    return stage.pixel(node(stage, node_id).position)


def ground(stage, point):
    return stage.pixel((*point, hills(*point)))


def tool(stage):
    return stage.window.workspace.tools.from_space_view3d_mode("OBJECT").idname


def scenario_draw_a_circuit_over_terrain(stage):
    add_terrain(stage)
    yield from stage.open_sidebar()
    yield from stage.photograph("track-empty.png")
    yield from stage.button("trackwright.use_tool")
    assert tool(stage) == "trackwright.track"
    assert stage.space.region_3d.view_distance > 100, "a new file's view is too close to draw in"

    for corner in CORNERS[:4]:
        yield from stage.click(ground(stage, corner), ctrl=True)
    for each, corner in zip(stage.level().track().nodes, CORNERS[:4], strict=True):
        assert math.dist(each.position, (*corner, hills(*corner))) < 1.0
    yield from stage.move(ground(stage, (21, 59)))
    yield from stage.photograph("track-preview.png")
    yield from stage.press("LEFTMOUSE")
    assert math.dist(node(stage, 5).position, (20, 60, hills(20, 60))) < 1e-3, "snaps to a vertex"

    yield from stage.press("ESC")
    yield from stage.move(at(stage, 5))
    yield from stage.send("E", "PRESS")
    for corner in CORNERS[5:7]:
        yield from stage.click(ground(stage, corner))
    yield from stage.send("E", "RELEASE")
    assert route(stage) == [1, 2, 3, 4, 5, 6, 7]
    yield from stage.move(ground(stage, CORNERS[7]))
    yield from stage.press("E")
    yield from stage.click(at(stage, 1))
    assert route(stage) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert geometry(stage).closed
    assert not geometry(stage).diagnostics

    yield from stage.press("Z", ctrl=True)
    assert not geometry(stage).closed
    yield from stage.press("Z", ctrl=True, shift=True)
    assert geometry(stage).closed

    yield from stage.click(at(stage, 2))
    yield from stage.click(at(stage, 3), shift=True)
    yield from stage.press("I")
    assert route(stage) == [1, 2, 9, 3, 4, 5, 6, 7, 8]

    yield from stage.drag(at(stage, 9), ground(stage, (70, -47)))
    assert math.dist(node(stage, 9).position, (70, -47, hills(70, -47))) < 1.5, node(stage, 9)

    yield from stage.click(at(stage, 3))
    yield from stage.move(ground(stage, (55, 15)))
    yield from stage.press("F")
    yield from stage.photograph("track-problem.png")
    yield from stage.click(at(stage, 5))
    assert [len(path) for path in geometry(stage).node_topology.branches] == [3]
    yield from stage.click(at(stage, 3))
    yield from stage.photograph("track-branch.png")


def scenario_gizmos_and_the_t_key(stage):
    with stage.viewport():
        bpy.ops.trackwright.new_track("EXEC_DEFAULT", True)
    yield from stage.look((0, -50), 70)
    yield from stage.move(stage.pixel((10, -30)))
    toolbar, nodes = stage.space.show_region_toolbar, len(route(stage))
    yield from stage.press("E")
    assert len(route(stage)) == nodes, "E acts only inside the tool"
    yield from stage.press("T")
    assert (tool(stage), stage.space.show_region_toolbar) == ("trackwright.track", toolbar)

    yield from stage.drag(stage.pixel((0, -55)), stage.pixel((0, -58)))
    assert abs(node(stage, 1).width - 16) < 0.5, node(stage, 1)
    x, y = at(stage, 1)
    handle = (x + 24, y)
    shift = Vector(stage.pixel((0, -46))) - Vector((x, y))
    yield from stage.drag(handle, (handle[0], handle[1] + round(shift.y)))
    assert abs(node(stage, 1).racing_line + 0.5) < 0.06, node(stage, 1)
    yield from stage.open_sidebar()
    yield from stage.photograph("track-gizmos.png")
    yield from stage.press("Z", ctrl=True)
    assert (node(stage, 1).racing_line, round(node(stage, 1).width)) == (0, 16)
    yield from stage.press("Z", ctrl=True)
    assert node(stage, 1).width == 10

    with stage.viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        bpy.ops.object.select_all(action="DESELECT")
    yield from stage.press("T")
    assert (tool(stage), stage.space.show_region_toolbar) == ("builtin.select_box", not toolbar)


def selection(stage):
    with stage.viewport():
        return sorted(obj.trackwright_node.id for obj in bpy.context.selected_objects)


def scenario_select_over_a_mesh_and_go_on_after_slips(stage):
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.trackwright.new_track("EXEC_DEFAULT", True)
        bpy.ops.trackwright.build_track_mesh("EXEC_DEFAULT", True)
        bpy.ops.trackwright.use_tool(kind="track")
    yield from stage.wait()
    yield from stage.click(at(stage, 4), shift=True)
    assert selection(stage) == [1, 4]
    yield from stage.drag(stage.pixel((-25, 30)), stage.pixel((25, 70)))
    assert selection(stage) == [16, 17, 18]
    yield from stage.open_sidebar()
    yield from stage.photograph("track-box.png")

    yield from stage.press("ESC")
    yield from stage.click(stage.pixel((-50, 0)))
    assert len(stage.level().tracks) == 2
    yield from stage.press("ESC")
    assert len(stage.level().tracks) == 1, "a lone node is discarded"
    for x in (-50, -10, 30):
        yield from stage.click(stage.pixel((x, 0)))
    yield from stage.press("DEL")
    yield from stage.click(stage.pixel((30, 10)))
    assert [node.id for node in stage.level().tracks[1].nodes] == [1, 2, 4]

    yield from stage.press("ESC")
    yield from stage.press("NUMPAD_1")
    yield from stage.click(stage.pixel((0, 0, 30)))
    assert len(stage.level().tracks) == 2, "a side view has no ground to click"
    before = node(stage, 9).position
    yield from stage.drag(at(stage, 9), stage.pixel((before[0], 0, 12)))
    assert math.dist(node(stage, 9).position, (*before[:2], 12)) < 1.0
