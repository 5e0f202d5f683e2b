"""Blender's own ways of editing never corrupt a track."""

from dataclasses import replace
from importlib import import_module

import pytest

from support import blender
from support.blender import bpy, installed, ops, select
from support.tracks import ring, sprint, with_branch
from throwaway import PACKAGE
from trackwright.level import Level
from trackwright.precision import stored
from trackwright.track.geometry import compile_track

live = installed("addon.scene.live")
addon_utils = import_module("addon_utils")  # Only there once Blender has started.


def track():
    return blender.level().track()


def route():
    return [track().nodes[i].id for i in compile_track(track()).topology.main]


def codes():
    found = installed("addon.scene.problems").problems(bpy.context.scene)
    return [each.diagnostic.code for each in found]


@pytest.fixture
def circuit():
    level = stored(Level((with_branch(ring(12), 2, [(20, 60), (-20, 60)], 6),)))
    blender.add(level)
    bpy.ops.ed.undo_push()
    return level


def test_deleting_nodes_relinks_their_neighbours_and_undo_restores_them(circuit, tmp_path):
    select(1, 8, 9, 11)
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    assert route() == [2, 3, 4, 5, 6, 7, 10, 12]
    assert codes() == []
    bpy.ops.ed.undo()
    assert blender.level() == circuit
    bpy.ops.ed.redo()
    blender.save_and_reopen(tmp_path)
    assert route() == [2, 3, 4, 5, 6, 7, 10, 12]


def test_deleting_all_of_a_branch_removes_it(circuit):
    select(13)
    bpy.ops.object.delete()
    assert track().nodes[1].branch.to == 14
    select(14)
    bpy.ops.object.delete()
    assert track() == stored(ring(12))


def test_deleting_every_node_leaves_no_track_and_no_error(circuit):
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.delete()
    assert (blender.level(), codes()) == (Level(), [])


@pytest.mark.parametrize(("ids", "links"), [((4,), [None]), ((3, 4, 5), [16, 17, None])])
def test_duplicates_get_new_ids_and_keep_only_their_own_links(circuit, ids, links):
    select(*ids)
    bpy.ops.object.duplicate()
    assert track().nodes[:14] == circuit.track().nodes
    assert [node.next for node in track().nodes[14:]] == links
    assert codes() == ["unreachable_nodes"]


def test_a_duplicated_scene_has_a_track_of_its_own(circuit):
    original = bpy.context.scene
    bpy.ops.scene.new(type="FULL_COPY")
    assert replace(track(), name="Circuit") == circuit.track()
    select(3)
    ops.dissolve_nodes()
    assert 3 not in route()
    bpy.context.window.scene = original
    assert blender.level() == circuit
    bpy.ops.scene.new(type="NEW")
    assert blender.level() == Level()


def test_a_duplicated_collection_is_a_second_track(circuit):
    part = bpy.data.collections["Circuit"]
    copy = part.copy()
    for obj in part.objects:
        copy.objects.unlink(obj)
        copy.objects.link(obj.copy())
    bpy.context.scene.collection.children.link(copy)
    select(3, part=copy)
    ops.dissolve_nodes()
    first, second = blender.level().tracks
    assert (first, len(second.nodes), codes()) == (circuit.track(), 13, [])


def test_nodes_moved_in_from_another_track_cannot_take_its_ids(circuit):
    (other,) = blender.add(Level((sprint([(0, 300), (50, 300), (90, 300)]),)))
    old = blender.markers(part=bpy.data.collections["Circuit"])[2]
    bpy.data.collections["Circuit"].objects.unlink(old)
    other.objects.link(old)
    bpy.context.view_layer.update()
    assert [(n.id, n.next) for n in blender.level().tracks[1].nodes][1:] == [
        (2, 3),
        (3, None),
        (4, None),
    ]
    assert route()[:3] == [1, 3, 4]


def test_pasted_nodes_outside_a_track_are_reported_and_gathered(circuit, tmp_path):
    blend = blender.save_and_reopen(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(blend) as (_, wanted):
        wanted.objects = ["Circuit 008", "Circuit 009", "Circuit 010"]
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    assert codes() == ["stray_markers"]
    ops.fix_problem()
    assert (route(), codes()) == ([1, 2, 3], [])


def test_duplicates_made_while_disabled_are_an_error_with_a_fix(circuit, tmp_path):
    select(3, 4)
    addon_utils.disable(PACKAGE, default_set=True)
    bpy.ops.object.duplicate()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    addon_utils.enable(PACKAGE, default_set=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    assert codes()[0] == "duplicate_id"
    with pytest.raises(RuntimeError, match="Two nodes have the id 3"):
        ops.reverse_track()
    ops.fix_problem()
    assert codes() == ["unreachable_nodes"]
    ops.fix_problem()
    assert blender.level() == circuit
    assert "Circuit 003" in bpy.data.objects


@pytest.mark.parametrize("link", [False, True])
def test_an_appended_or_linked_track_arrives_whole(circuit, tmp_path, link):
    blend = blender.save_and_reopen(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    load = bpy.ops.wm.link if link else bpy.ops.wm.append
    load(directory=f"{blend}/Collection/", filename="Circuit", instance_collections=link)
    if link:
        assert codes() == ["instanced_part"]
        ops.fix_problem()
    assert (blender.level(), codes()) == (circuit, [])
    assert ops.reverse_track.poll() != link


def test_a_scene_from_a_newer_release_warns_and_keeps_its_version(circuit, tmp_path):
    bpy.data.collections["Circuit"].trackwright_track.version += 1
    blender.save_and_reopen(tmp_path)
    ops.smooth_track()
    assert codes() == ["newer_version"]


def test_a_constraint_places_a_node_and_warns_when_it_cannot(circuit):
    obj = blender.markers()[1]
    limit = obj.constraints.new("LIMIT_LOCATION")
    limit.use_min_z, limit.min_z = True, 4
    bpy.context.view_layer.update()
    assert (track().nodes[0].position[2], codes()) == (4, [])
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    bpy.context.view_layer.update()
    assert codes() == ["hidden_constraint"]


def test_many_nodes_are_edited_at_once_and_a_manual_heading_starts_as_it_was(circuit):
    select(1, 10)
    shared, before = bpy.context.scene.trackwright_selected_nodes, compile_track(track()).forward
    shared.width, shared.manual_heading = 14, True
    assert [node.id for node in track().nodes if node.width == 14] == [1, 10]
    assert compile_track(track()).forward == pytest.approx(before, abs=1e-4)
    blender.markers()[10].rotation_euler.z += 0.2
    assert track().nodes[9].heading == pytest.approx(11.459, abs=0.01)


def test_playing_and_selecting_recompile_nothing(circuit):
    ops.bake_race(cars=2, laps=1)
    ((_, before),) = live.views(bpy.context.scene)
    for frame in (5, 50):
        bpy.context.scene.frame_set(frame)
    select(3)
    assert live.views(bpy.context.scene)[0][1] is before
    blender.markers()[3].location.x += 1
    bpy.context.view_layer.update()
    assert live.views(bpy.context.scene)[0][1] is not before
