"""What an artist's hands expect: the redo panel, dragging a selection, clicks and their keymap."""

import math
from pathlib import Path

import bpy
from mathutils import Vector
from road_tool import links, position, roads
from track_tool import add_terrain, at, ground, hills, node, route, selection, tool


def pick(stage, *objects):
    with stage.viewport():
        stage.module("addon.scene.parts").select(bpy.context, objects)


def scenario_redo_after_building_on_a_curve_or_a_mesh(stage):
    curve, circle = bpy.ops.curve.primitive_bezier_circle_add, bpy.ops.mesh.primitive_circle_add
    yield from stage.look((0, 0), 260)
    for add, name, editing, change in (
        (curve, "track_from_curve", False, {"width": 6}),
        (circle, "track_from_mesh", False, {"width": 6}),
        (circle, "track_from_mesh", True, {"width": 6}),
        (curve, "roads_from_curves", False, {"type": "dirt"}),
        (circle, "roads_from_mesh", True, {"type": "dirt"}),
    ):
        with stage.viewport():
            bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
            add("EXEC_DEFAULT", True, radius=70)
            if editing:
                bpy.ops.object.editmode_toggle("EXEC_DEFAULT", True)
            getattr(bpy.ops.trackwright, name)("EXEC_DEFAULT", True)
        yield from stage.wait()
        count = len(bpy.data.objects)
        yield from stage.move((500, 600))
        yield from stage.press("F9")
        yield from stage.photograph(f"redo-{name}.png")
        yield from stage.press("ESC")
        with stage.viewport():
            for key, value in change.items():
                setattr(bpy.context.active_operator.properties, key, value)
            assert bpy.ops.ed.undo_redo() == {"FINISHED"}, name
        yield from stage.wait()
        level = stage.level()
        changed = {x.width for t in level.tracks for x in t.nodes} | {
            x.type for x in level.roads.links
        }
        assert (changed, len(bpy.data.objects)) == (set(change.values()), count), (name, changed)


def scenario_drag_several_markers(stage):
    add_terrain(stage)
    with stage.viewport():
        bpy.ops.trackwright.new_track("EXEC_DEFAULT", True, nodes=12)
        bpy.ops.trackwright.drop_track("EXEC_DEFAULT", True)
        bpy.ops.trackwright.use_tool(kind="track")
    yield from stage.look((0, 0), 260)
    found = bpy.data.collections["Track"].objects
    found[1].parent, found[1].matrix_parent_inverse = found[2], found[2].matrix_world.inverted()
    yield from stage.click(at(stage, 3), shift=True)
    yield from stage.click(at(stage, 2), shift=True)
    before = {each: Vector(node(stage, each).position) for each in (1, 2, 3, 4)}
    yield from stage.drag(at(stage, 3), ground(stage, before[3].xy + Vector((0, -25))))
    shift = (Vector(node(stage, 3).position) - before[3]).xy
    assert (shift - Vector((0, -25))).length < 2.5, shift
    for each in (1, 2):
        x, y, z = node(stage, each).position
        assert math.dist((x, y), before[each].xy + shift) < 0.01, each
        assert abs(z - hills(x, y)) < 0.4, "each stays on the ground"
    assert (selection(stage), Vector(node(stage, 4).position)) == ([1, 2, 3], before[4])
    yield from stage.photograph("drag-several.png")

    found[0].lock_location, locked = (True, True, True), node(stage, 1)
    yield from stage.drag(at(stage, 3), ground(stage, before[3].xy + Vector((0, -15))))
    assert node(stage, 1) == locked

    moved = stage.level()
    yield from stage.move(at(stage, 2))
    yield from stage.send("LEFTMOUSE", "PRESS")
    yield from stage.move(ground(stage, (0, 0)))
    yield from stage.press("ESC")
    yield from stage.send("LEFTMOUSE", "RELEASE")
    assert stage.level() == moved
    yield from stage.click(at(stage, 2))
    assert selection(stage) == [2]

    with stage.viewport():
        bpy.ops.trackwright.city_grid("EXEC_DEFAULT", True, columns=1, rows=1, location=(0, 0, 9))
        bpy.ops.trackwright.use_tool(kind="roads")
    yield from stage.look((0, 0), 260)
    ids, joined = [each.id for each in roads(stage).waypoints], links(stage)
    before = {each: Vector(position(stage, each)) for each in ids}
    yield from stage.drag(stage.pixel(before[1]), ground(stage, (-70, -40)))
    shifts = [(Vector(position(stage, each)) - before[each]).xy for each in ids]
    assert shifts[0].length > 20
    assert all((each - shifts[0]).length < 0.01 for each in shifts)
    assert links(stage) == joined, "the press connects nothing"


def scenario_click_through_a_handle(stage):
    with stage.viewport():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.trackwright.use_tool(kind="track")
    yield from stage.look((0, 0), 70)
    for point in ((-25, 0), (0, 0)):
        yield from stage.click(stage.pixel(point))
    yield from stage.drag(stage.pixel((0, -5)), stage.pixel((0, -7)))
    assert (route(stage), round(node(stage, 2).width)) == ([1, 2], 14), "a drag sets the width"
    x, y = at(stage, 2)
    yield from stage.move((x + 24, y))
    yield from stage.photograph("handle-preview.png")
    yield from stage.press("LEFTMOUSE")
    assert route(stage) == [1, 2, 3], "on the racing line's handle"
    yield from stage.press("Z", ctrl=True)
    yield from stage.click(stage.pixel((0, 7)))
    assert route(stage) == [1, 2, 3], "on an edge's handle"
    assert math.dist(node(stage, 3).position, (0, 7, 0)) < 0.3
    assert (node(stage, 2).racing_line, round(node(stage, 2).width)) == (0, 14)


def use_keymap(stage, name):
    (path,) = (p for each in bpy.utils.preset_paths("keyconfig") for p in Path(each).glob(name))
    with stage.viewport():
        bpy.ops.preferences.keyconfig_activate(filepath=str(path))
    keys, wanted = stage.module("addon.ui.keys"), "T" if name == "Blender.py" else "U"
    for _ in range(200):
        if [item.type for item in keys.bindings(bpy.context)] != [wanted]:
            yield


def scenario_the_industry_compatible_keymap_keeps_its_keys(stage):
    with stage.viewport():
        bpy.ops.trackwright.new_track("EXEC_DEFAULT", True, nodes=12)
    yield from use_keymap(stage, "Industry_Compatible.py")
    yield from stage.move(stage.pixel((30, -20)))
    yield from stage.press("T")
    assert tool(stage) == "builtin.transform"
    yield from stage.press("U")
    assert tool(stage) == "trackwright.track"
    yield from stage.press("F")
    assert len(stage.level().track().nodes) == 12
    assert math.dist(stage.space.region_3d.view_location, node(stage, 1).position) < 0.1
    yield from stage.look((0, 0), 260)
    yield from stage.move(stage.pixel((30, -20)))
    yield from stage.press("K")
    assert node(stage, 1).branch
    yield from stage.photograph("industry-compatible.png")
    yield from stage.press("E")
    assert (tool(stage), len(stage.level().track().nodes)) == ("builtin.rotate", 13)

    yield from use_keymap(stage, "Blender.py")
    yield from stage.press("T")
    yield from stage.move(stage.pixel((60, -10)))
    yield from stage.press("E")
    assert len(stage.level().track().nodes) == 14


def scenario_an_override_says_why_it_cannot_be_edited(stage):
    library = str(Path(bpy.app.tempdir, "library.blend"))
    with stage.viewport():
        bpy.ops.trackwright.new_track(nodes=12)
        bpy.data.libraries.write(library, {bpy.data.collections["Track"]})
        bpy.data.batch_remove([*bpy.data.objects, bpy.data.collections["Track"]])
        with bpy.data.libraries.load(library, link=True) as (_, wanted):
            wanted.collections = ["Track"]
        where = bpy.context.scene, bpy.context.view_layer
        part = wanted.collections[0].override_hierarchy_create(*where, do_fully_editable=True)
        bpy.ops.trackwright.use_tool(kind="track")
    pick(stage, part.objects[0])
    yield from stage.open_sidebar()
    before = stage.level()
    yield from stage.move(stage.pixel((30, -20)))
    yield from stage.press("F")
    assert stage.level() == before
    yield from stage.drag(at(stage, 1), stage.pixel((0, -70)))
    assert math.dist(node(stage, 1).position, (0, -70, 0)) < 1
    yield from stage.photograph("override.png")
