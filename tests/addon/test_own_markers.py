"""Edits land where they should, and leave alone what the artist has done with the markers."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from support import bakes, blender, things, towns
from support.blender import bpy, installed, ops, parts, select
from support.state import differences, file_state, keys
from support.things import bob, constrain, hang, thing, worlds
from support.tracks import ring, sprint, with_branch
from trackwright import Level, compile_track, save

KINDS = {
    "track": (parts.TRACK, lambda: Level((ring(8),)), ops.drop_track, ops.dissolve_nodes),
    "roads": (
        parts.ROADS,
        lambda: Level(roads=towns.grid(3)),
        ops.drop_roads,
        ops.dissolve_waypoints,
    ),
}
both_kinds = pytest.mark.parametrize(
    ("kind", "level", "drop", "dissolve"), KINDS.values(), ids=KINDS
)


def track():
    return blender.level().track()


def positions():
    level = blender.level()
    items = level.tracks[0].nodes if level.tracks else level.roads.waypoints
    return {each.id: each.position for each in items}


def tilted_root():
    root = thing("Root", location=(7, -3, 2))
    root.rotation_euler, root.scale = (0.3, 0.2, 1.0), (2, -0.5, 1.5)
    return root


def child_of(obj, target):
    constrain(obj, "CHILD_OF", target).constraints[
        0
    ].inverse_matrix = target.matrix_world.inverted()


def chain_up(found):
    for a, b in pairwise(found):
        hang(a, b)


def chain_down(found):
    hang(found[0], tilted_root())
    for a, b in pairwise(found):
        hang(b, a)


def through_an_empty(found):
    between = tilted_root()
    hang(between, found[-1])
    hang(found[0], between)


def by_constraints(found):
    child_of(found[0], found[2])
    child_of(found[2], found[1])
    hang(found[3], found[0])
    constrain(found[4], "TRACK_TO", found[5])


def keyed(found):
    hang(found[1], bob(found[2]))


def hidden(found):
    chain_up(found)
    bpy.context.view_layer.layer_collection.children[0].exclude = True


@both_kinds
@pytest.mark.parametrize(
    "tie", [chain_up, chain_down, through_an_empty, by_constraints, keyed, hidden]
)
def test_a_drop_lands_whatever_the_parenting(kind, level, drop, dissolve, tie, tmp_path):
    blender.add(level())
    things.terrain(-20)
    tie(list(blender.markers(kind).values()))
    bpy.context.view_layer.update()
    wanted = np.array([(x, y, -20) for x, y, _ in positions().values()])
    drop(whole=True)
    blender.save_and_reopen(tmp_path)
    bpy.context.scene.frame_set(1)
    assert np.array(list(positions().values())) == pytest.approx(wanted, abs=5e-3)


def test_moving_a_node_leaves_the_nodes_that_hang_from_it():
    blender.add(Level((ring(8),)))
    nodes, before = blender.markers(), positions()
    hang(nodes[6], nodes[2])
    select(1, 2)
    ops.smooth_track()
    assert math.dist(positions()[2], before[2]) > 1
    assert positions()[6] == pytest.approx(before[6], abs=1e-4)


def test_a_move_that_cannot_land_is_refused_or_reported(capfd):
    blender.add(Level((ring(8),)))
    things.terrain(-20)
    nodes = blender.markers()
    constrain(nodes[3], "COPY_LOCATION", thing(location=nodes[3].location))
    ops.drop_track()
    assert "Constraints hold back Circuit 003" in capfd.readouterr().out
    hang(nodes[5], flat := thing("Flat"))
    flat.scale.z = 0
    before = file_state()
    with pytest.raises(RuntimeError, match="Circuit 005 cannot go there while Flat is scaled"):
        ops.drop_track(offset=3)
    assert differences(before, file_state()) == []


def test_turning_a_node_for_its_heading_does_not_swing_what_hangs_from_it():
    blender.add(Level((ring(8),)))
    node = blender.markers()[2]
    mine = [bob(thing(parent=node, location=(0, 9, 0))), thing(location=(5, 5, 5))]
    child_of(mine[1], node)
    before = worlds(mine)
    select(2)
    bpy.context.scene.trackwright_selected_nodes.manual_heading = True
    ops.reverse_track()
    assert track().nodes[1].heading == pytest.approx(-45, abs=0.01)
    assert worlds(mine) == pytest.approx(before, abs=1e-4)


def test_new_nodes_hang_from_what_the_whole_track_does():
    blender.add(Level((ring(8),)))
    root = tilted_root()
    for obj in blender.markers().values():
        hang(obj, root)
    ops.resample_track(spacing=40)
    before = np.array(list(positions().values()))
    assert len(before) == 16
    assert np.hypot(*before[:, :2].T) == pytest.approx(100, rel=0.01)
    root.location.z += 5
    assert np.array(list(positions().values())) - before == pytest.approx(
        np.tile((0, 0, 5), (16, 1)), abs=1e-3
    )


@pytest.mark.parametrize("stored_names", [True, False])
def test_resample_keeps_each_node_that_the_artist_has_made_their_own(stored_names):
    (part,) = blender.add(Level((ring(24),)))
    nodes = blender.markers()
    for obj in () if stored_names else nodes.values():
        obj.trackwright_node.given_name = ""
    part.name, nodes[3].name, nodes[5].name = "Monaco", "Hairpin", "Chicane 005"
    thing(parent=nodes[7])
    constrain(things.camera(), "TRACK_TO", nodes[9])
    nodes[11].keyframe_insert("empty_display_size")
    constrain(nodes[13], "SHRINKWRAP", things.terrain(0))
    hang(nodes[15], thing("Bridge"))
    nodes[17].instance_type, nodes[17].instance_collection = (
        "COLLECTION",
        bpy.data.collections.new("Lamp"),
    )
    bpy.data.collections.new("Pit Wall").objects.link(nodes[19])
    hang(nodes[22], nodes[21])
    before = positions()
    ops.resample_track(spacing=9)
    assert {i: p for i, p in positions().items() if i <= 24} == {
        each: before[each] for each in range(1, 20, 2)
    }
    assert len(part.objects) == len(positions()) > 60


def driven(node):
    obj = thing()
    driver = obj.driver_add("location", 0).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].id = "TRANSFORMS", node
    return obj


def focused(node):
    obj = things.camera()
    obj.data.dof.focus_object = node
    return obj


def sheared(node):
    node.scale.x = 3
    obj = thing(parent=node)
    obj.rotation_euler.z = 0.5
    return obj


TIES = {
    "keyed child": lambda node: bob(thing(parent=node, location=(1, 2, 3))),
    "child of a keyed node": lambda node: thing(parent=bob(node)),
    "sheared child": sheared,
    "driver": driven,
    "focus": focused,
    **{
        name: lambda node, name=name: constrain(thing(location=(1, 2, 3)), name, node)
        for name in ("COPY_LOCATION", "CHILD_OF", "TRACK_TO")
    },
}


@both_kinds
@pytest.mark.parametrize("tie", TIES)
def test_a_removed_marker_stays_as_an_empty_for_what_depends_on_it(
    kind, level, drop, dissolve, tie, tmp_path, capfd
):
    blender.add(level())
    marker = blender.markers(kind)[2]
    marker.rotation_euler.z, name = 0.7, marker.name
    mine = TIES[tie](marker)
    before, own = worlds([mine]), mine.name
    select(2, kind=kind)
    dissolve()
    assert f"Kept {name} as a plain empty" in capfd.readouterr().out
    blender.save_and_reopen(tmp_path)
    assert 2 not in positions()
    assert not kind.is_marker(bpy.data.objects[name])
    assert worlds([bpy.data.objects[own]]) == pytest.approx(before, abs=1e-4)
    assert not installed("addon.scene.problems").strays(bpy.context.scene, kind)


@both_kinds
@pytest.mark.parametrize("rooted", [False, True])
def test_a_child_that_can_stand_alone_leaves_no_empty_behind(kind, level, drop, dissolve, rooted):
    (part,) = blender.add(level())
    found, before = blender.markers(kind), positions()
    found[2].rotation_euler.z = 0.7
    hang(found[3], found[2])
    hang(found[4], found[3])
    mine = thing(parent=found[3], location=(1, 2, 3))
    if rooted:
        hang(found[2], bob(tilted_root()))
        bob(mine)
    world = worlds([mine])
    select(2, 3, kind=kind)
    dissolve()
    assert len(part.objects) == len(before) - 2
    assert positions()[4] == pytest.approx(before[4], abs=1e-3)
    assert worlds([mine]) == pytest.approx(world, abs=1e-3)


def test_a_fix_that_merges_spares_a_named_marker():
    blender.add(Level((ring(8),)))
    nodes = blender.markers()
    nodes[3].location, nodes[3].name = nodes[2].location, "Grandstand"
    ops.fix_problem()
    assert 3 not in positions()
    assert "Grandstand" in bpy.context.scene.objects


@pytest.mark.parametrize("editable", [True, False])
@pytest.mark.parametrize(
    "name",
    [
        *("set_start", "reverse_track", "optimise_line", "resample_track", "insert_node"),
        *("dissolve_nodes", "fork_branch", "split_nodes", "build_track_mesh"),
        *("extend_road", "insert_waypoint", "dissolve_waypoints", "flip_roads", "build_road_mesh"),
    ],
)
def test_an_override_refuses_what_it_would_lose(name, editable, tmp_path):
    kind = parts.ROADS if "road" in name or "waypoint" in name else parts.TRACK
    blender.add(KINDS[kind.name][1]())
    things.override(tmp_path, editable=editable)
    select(2, 3, kind=kind)
    before = file_state()
    with pytest.raises(RuntimeError, match="is a library override, which keeps only moves"):
        getattr(ops, name)()
    scene = bpy.context.scene
    scene.trackwright_selected_nodes.width = scene.trackwright_selected_roads.lane_width = 4
    scene.trackwright_selected_nodes.manual_heading = True
    scene.trackwright_selected_roads.speed_limit, scene.trackwright_selected_roads.side = 9, "left"
    assert differences(before, file_state()) == []


@both_kinds
def test_an_override_keeps_moves_and_refuses_the_rest(kind, level, drop, dissolve, tmp_path):
    blender.add(level())
    things.override(tmp_path)
    things.terrain(-20)
    drop()
    dropped = blender.level()
    blender.save_and_reopen(tmp_path)
    assert blender.level() == dropped
    assert [z for *_, z in positions().values()] == pytest.approx([-20] * len(positions()))
    other = Level((ring(6),)) if kind is parts.TRACK else Level(roads=towns.star())
    save(other, tmp_path / "other.json")
    with pytest.raises(RuntimeError, match="is a library override"):
        ops.import_level(filepath=str(tmp_path / "other.json"), mode="UPDATE")
    assert blender.level() == dropped


def links_by_name(part, kind):
    data = installed("addon.scene.reader").read_part(part, kind, 1.0)
    names = {i: obj.session_uid for i, obj in blender.markers(kind, part).items()}
    if kind is parts.TRACK:
        return {(names[node.id], names.get(node.next)) for node in data.nodes if node.next}
    return {(names[link.source], names[link.target]) for link in data.links}


@both_kinds
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("settled", [True, False])
def test_a_marker_moved_between_appended_copies_rewires_neither(
    kind, level, drop, dissolve, order, settled, tmp_path
):
    name = blender.add(level())[0].name
    blend = blender.save_and_reopen(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    for _ in range(2):
        with bpy.data.libraries.load(blend) as (_, wanted):
            wanted.collections = [name]
        bpy.context.scene.collection.children.link(wanted.collections[0])
        if settled:
            bpy.context.view_layer.update()
    source, destination = bpy.context.scene.collection.children[:][::order]
    before, moved = links_by_name(destination, kind), blender.markers(kind, source)[2]
    source.objects.unlink(moved)
    destination.objects.link(moved)
    bpy.context.view_layer.update()
    assert links_by_name(destination, kind) == before
    assert kind.marker(moved).id == len(destination.objects)


def lever_frames():
    part, levers = parts.active_part(bpy.context, parts.TRACK), installed("addon.bake.levers")
    curves = levers.lever_curves(part, blender.own(track()))
    return {fork: [key.co.x for key in curve.keyframe_points] for fork, curve in curves.items()}


def test_reverse_takes_each_levers_keys_to_its_new_fork(tmp_path):
    forked = with_branch(ring(12), 2, [(20, 60)], 5, mode="lever")
    blender.add(Level((with_branch(forked, 5, [(-60, 20)], 8, mode="lever"),)))
    nodes = blender.markers()
    things.key_lever(nodes[2], 1, 30)
    things.key_lever(nodes[5], 2, 40, 80)
    nodes[2].keyframe_insert("empty_display_size")
    twin = thing("Twin")
    twin.animation_data_create().action = nodes[2].animation_data.action
    if hasattr(twin.animation_data, "action_slot"):
        twin.animation_data.action_slot = nodes[2].animation_data.action_slot
    before = {each: keys(nodes[each]) for each in (2, 5, 8)}
    ops.reverse_track()
    assert keys(twin) == before[2]
    blender.save_and_reopen(tmp_path)
    assert lever_frames() == {5: [1, 30], 8: [2, 40, 80]}
    assert list(keys(blender.markers()[2])) == [("empty_display_size", 0)]
    bpy.context.scene.frame_set(35)
    assert [node.branch.open for node in track().nodes if node.branch] == [True, False]
    ops.reverse_track()
    assert {each: keys(blender.markers()[each]) for each in before} == before


def test_reverse_takes_a_levers_driver_along():
    blender.add(Level((bakes.with_lay_by(mode="lever"),)))
    nodes = blender.markers()
    nodes[3].driver_add(things.LEVER).driver.expression = "frame > 10"
    ops.reverse_track()
    assert not nodes[3].animation_data.drivers
    bpy.context.scene.frame_set(11)
    assert track().nodes[3].branch.open


def by_operator():
    bpy.ops.transform.mirror(constraint_axis=(True, False, False))


def by_parent():
    root = thing("Root")
    for obj in blender.markers().values():
        obj.parent = root
    root.scale.x *= -1


def by_parent_while_hidden():
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    by_parent()


def then_applied():
    by_operator()
    bpy.ops.transform.translate(value=(0, 0, 1))
    bpy.ops.object.transform_apply("EXEC_DEFAULT", True, location=False, rotation=False)
    bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(0, 0, -1))
    bpy.ops.ed.undo()


def line():
    bpy.context.view_layer.update()
    return compile_track(track()).line[:, :2]


def add_lined_track():
    nodes = [replace(each, racing_line=each.id / 10) for each in ring(8).nodes]
    blender.add(Level((replace(ring(8), nodes=tuple(nodes)),)))
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.ed.undo_push()


@pytest.mark.parametrize("mirror", [by_operator, by_parent, by_parent_while_hidden, then_applied])
def test_the_racing_line_is_mirrored_with_its_track(mirror, tmp_path):
    add_lined_track()
    wanted = line() * (-1, 1)
    mirror()
    assert line() == pytest.approx(wanted, abs=1e-3)
    blender.save_and_reopen(tmp_path)
    assert line() == pytest.approx(wanted, abs=1e-3)
    ops.reverse_track()
    assert line() == pytest.approx(wanted, abs=1e-3)
    blender.markers()[3].trackwright_node.racing_line = 0.75
    assert track().nodes[2].racing_line == 0.75


def test_mirroring_twice_or_in_height_or_a_lone_node_keeps_the_line():
    add_lined_track()
    before = line()
    by_operator()
    assert blender.markers()[3].trackwright_node.racing_line == pytest.approx(-0.3)
    by_operator()
    bpy.ops.transform.mirror(constraint_axis=(False, False, True))
    select(3)
    by_operator()
    assert line() == pytest.approx(before, abs=1e-3)


def test_a_track_that_was_mirrored_before_nodes_recorded_it_opens_as_it_was_saved(tmp_path):
    add_lined_track()
    by_operator()
    before = line()
    for obj in blender.markers().values():
        obj.trackwright_node.property_unset("mirrored")
    blender.save_and_reopen(tmp_path)
    assert line() == pytest.approx(before, abs=1e-3)
    by_operator()
    assert line() == pytest.approx(before * (-1, 1), abs=1e-3)


def test_escape_keeps_a_lone_node_that_has_been_worked_on():
    for name in ("Pit", None):
        (part,) = blender.add(Level((sprint([(0, 0)]),)))
        select(1, part=part)
        bpy.context.object.name = name or bpy.context.object.name
        ops.finish_drawing()
    assert bpy.data.objects.keys() == ["Pit"]


SOURCES = {
    "track_from_curve": "curve.primitive_bezier_circle_add",
    "roads_from_curves": "curve.primitive_bezier_circle_add",
    "track_from_mesh": "mesh.primitive_circle_add",
    "roads_from_mesh": "mesh.primitive_circle_add",
}


def add_source(name, radius):
    group, shape = SOURCES[name].split(".")
    getattr(getattr(bpy.ops, group), shape)(radius=radius)


@pytest.mark.parametrize("name", SOURCES)
def test_the_redo_panel_can_poll_after_building_on_a_source(name):
    add_source(name, 90)
    getattr(ops, name)()
    assert getattr(ops, name).poll()
    bpy.context.view_layer.objects.active = thing()
    assert not getattr(ops, name).poll()


@pytest.mark.parametrize("name", ["track_from_curve", "roads_from_curves"])
def test_a_spacing_that_gives_too_many_markers_is_refused(name):
    add_source(name, 90)
    before = file_state()
    with pytest.raises(RuntimeError, match=r"over 20,000 points at a spacing of 0.01 m"):
        getattr(ops, name)(spacing=0.01)
    assert differences(before, file_state()) == []


@pytest.mark.parametrize("name", ["track_from_mesh", "roads_from_mesh"])
def test_a_whole_terrain_is_refused_as_a_mesh_to_follow(name):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=320, y_subdivisions=320, size=900)
    with pytest.raises(RuntimeError, match="Grid has 103,041 vertices to follow"):
        getattr(ops, name)()


def test_following_hills_along_a_continent_is_refused():
    blender.add(Level(roads=towns.star(length=1e6)))
    with pytest.raises(RuntimeError, match="takes 2,400 km of road at a time"):
        ops.drop_roads(follow_hills=True)


def test_an_update_from_an_older_export_spares_a_named_node_and_says_what_it_removes(
    tmp_path, capfd
):
    blender.add(Level((ring(8),)))
    ops.export_level(filepath=str(tmp_path / "level.json"))
    select(2)
    ops.insert_node()
    bpy.context.object.name, blender.markers()[4]["grip"] = "Chicane", 0.5
    ops.import_level(filepath=str(tmp_path / "level.json"))
    said = capfd.readouterr().out
    assert len(positions()) == 8
    assert "Kept Chicane as a plain empty" in said
    assert "Removed the custom property 'grip' from Circuit 004" in said


def test_an_update_spares_a_node_whose_only_work_is_a_custom_property(tmp_path):
    blender.add(Level((ring(8),)))
    ops.export_level(filepath=str(tmp_path / "level.json"))
    select(2)
    ops.insert_node()
    name, bpy.context.object["grip"] = bpy.context.object.name, 0.5
    ops.import_level(filepath=str(tmp_path / "level.json"))
    assert len(positions()) == 8
    assert bpy.context.scene.objects[name]["grip"] == 0.5
