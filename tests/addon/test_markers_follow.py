"""Items, boosts and the game's own markers follow the road, and stay where the artist puts them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support import blender, things
from support.blender import bpy, game_markers, installed, ops, parts, select
from support.tracks import ring, sprint, with_branch
from trackwright import Level, Locator, Marker, compile_track

STRAIGHT = sprint([(0, 0), (100, 0)])
SHAPES = pytest.mark.parametrize("shape", ["straight", "smooth"])


def markers():
    bpy.context.view_layer.update()
    return blender.level().track().markers


def on_the_road():
    """For each: how far across the road it is, and how high above it."""
    found, locator = markers(), Locator(compile_track(blender.level().track()))
    spots = [locator.locate(*each.position) for each in found]
    return np.array(
        [(x.across, m.position[2] - x.height) for x, m in zip(spots, found, strict=True)]
    )


def ring_with_a_row(shape):
    blender.add(Level((replace(ring(8, 80), shape=shape),)))
    ops.add_markers(count=3, location=(30, 70, 0))  # Between nodes 2 and 3.
    return markers(), on_the_road()


def one_marker(position=(25.0, 2.5, 1.0), heading=10.0):
    blender.add(Level((replace(STRAIGHT, markers=(Marker(1, "item", position, heading),)),)))
    return game_markers()[1], blender.markers()


def test_it_keeps_its_share_its_side_its_height_and_its_angle():
    _, nodes = one_marker()
    nodes[2].location = (0, 200, 40)
    assert markers() == (Marker(1, "item", (-2.5, 50, 11), 100),)
    for node in nodes.values():
        node.trackwright_node.width, node.trackwright_node.bank = 20, math.radians(45)
    assert markers()[0].position == pytest.approx((-5, 50, 6), abs=1e-4)


def test_one_beside_the_road_keeps_its_distance_and_one_far_off_stays():
    obj, nodes = one_marker((25.0, 8.0, 0.0))
    for node in nodes.values():
        node.trackwright_node.width = 20
    assert markers()[0].position == (25, 13, 0)
    obj.location.y = 300
    before = markers()
    nodes[2].location.z = 10
    assert markers() == before


def test_it_follows_from_where_the_artist_has_put_it(tmp_path):
    obj, _ = one_marker()
    obj.location, obj.rotation_euler.z = (50, -4, 2), math.pi / 2
    assert markers() == (Marker(1, "item", (50, -4, 2), 90),)
    blender.save_and_reopen(tmp_path)
    blender.markers()[2].location.z = 10
    assert markers() == (Marker(1, "item", (50, -4, 7), 90),)


@SHAPES
def test_a_drag_that_comes_back_leaves_them_just_where_they_were(shape):
    before, placed = ring_with_a_row(shape)
    node, rng = blender.markers()[3], np.random.default_rng(1)
    home = node.location[:]
    for _ in range(20):
        node.location = home + rng.uniform(-15, 15, 3)
        assert on_the_road() == pytest.approx(placed, abs=0.03)
        assert markers() != before
    node.location = home
    assert markers() == before


def test_moved_together_with_the_road_they_move_once():
    before, _ = ring_with_a_row("smooth")
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(10, 0, 0))
    moved = np.subtract([x.position for x in markers()], [x.position for x in before])
    assert moved == pytest.approx(np.array([(10, 0, 0)] * 3), abs=1e-4)


def _drop():
    things.terrain(-6)
    ops.drop_track(whole=True, follow_hills=True)


def _shape():
    track = bpy.data.collections["Circuit"].trackwright_track
    track.shape = "straight" if track.shape == "smooth" else "smooth"


EDITS = {
    "move": lambda: bpy.ops.transform.translate(value=(9, 12, 5)),
    "falloff": lambda: ops.move_nodes(offset=(9, 12, 5)),
    "delete": bpy.ops.object.delete,
    "dissolve": ops.dissolve_nodes,
    "smooth": lambda: ops.smooth_track(whole=True, repeat=5),
    "resample": lambda: ops.resample_track(whole=True, spacing=17),
    "bank": lambda: ops.auto_bank(whole=True),
    "width": lambda: setattr(bpy.context.scene.trackwright_selected_nodes, "width", 4),
    "drop": _drop,
    "shape": _shape,
}


@SHAPES
@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize("handled", [False, True], ids=["handlers after", "handlers before"])
def test_they_follow_each_edit_and_undo_is_exact(shape, name, handled):
    """In a window, Blender makes the undo step of its own edits before any handler has run."""
    before, placed = ring_with_a_row(shape)
    select(3)
    bpy.ops.ed.undo_push()
    listeners = bpy.app.handlers.depsgraph_update_post
    ours = listeners[:]
    if not handled:
        listeners.clear()
    EDITS[name]()
    bpy.ops.ed.undo_push()
    listeners[:] = ours
    blender.markers()[1].update_tag()
    installed("addon.scene.live").forget()
    after = markers()
    assert after != before
    assert on_the_road() == pytest.approx(placed, abs=0.06)
    for step, wanted in [(bpy.ops.ed.undo, before), (bpy.ops.ed.redo, after)] * 2:
        step()
        assert markers() == wanted


def test_an_inserted_node_moves_nothing_and_then_carries_them():
    _, _ = one_marker()
    before = markers()
    select(1, 2)
    ops.insert_node()
    assert markers() == before
    bpy.context.object.location.z = 10
    assert markers()[0].position == (25, 2.5, 6)


def test_those_of_a_road_that_is_gone_stay_where_they_are():
    blender.add(Level((with_branch(ring(12, 80), 2, [(20, 20), (-20, 20)], 6),)))
    ops.add_markers(location=(0, 20, 0))
    before = markers()
    select(13, 14)
    bpy.ops.object.delete()
    assert markers() == before


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_the_artists_tilt_and_model_turn_with_it_under_any_parent(mode):
    obj, nodes = one_marker(heading=0.0)
    obj.rotation_euler.x, obj.rotation_mode = 0.3, mode
    rig = things.thing("Rig")
    rig.rotation_euler, rig.scale = (0.4, 0.1, 1), (2, 2, 2)
    things.hang(obj, rig)
    model = things.thing("Model", parent=obj, location=(1, 1, 0))
    markers()
    nodes[2].location = (0, 100, 0)
    (marker,) = markers()
    assert (*marker.position, marker.heading) == pytest.approx((-2.5, 25, 1, 90), abs=2e-3)
    wanted = -2.5 - math.cos(0.3), 26, 1 + math.sin(0.3)
    assert model.matrix_world.translation[:] == pytest.approx(wanted, abs=1e-3)
    assert obj.rotation_mode == mode


@pytest.mark.parametrize("hold", ["keys", "constraint", "lock", "carrier"])
def test_what_the_artist_holds_in_place_stays(hold):
    obj, nodes = one_marker()
    if hold == "keys":
        obj.keyframe_insert("location")
    elif hold == "constraint":
        obj.constraints.new("LIMIT_SCALE")
    elif hold == "lock":
        obj.lock_location[2] = True
    else:
        things.hang(nodes[1], obj)
    before = markers()
    nodes[2].location.z = 10
    assert markers() == before
    ops.reverse_track()
    select(1)
    ops.move_nodes(offset=(0, 0, 3))
    assert markers()[0].position == before[0].position
    assert blender.level().track().nodes[0].position[2] == pytest.approx(3)


def test_a_road_that_is_drawn_up_to_a_marker_takes_it_along():
    _, nodes = one_marker((250.0, 0.0, 0.0))
    select(2)
    ops.extend_track(location=(400, 0, 0))
    nodes[2].location.z = 10
    assert markers()[0].position == (250, 0, 5)


def test_a_hidden_one_follows_and_so_does_one_that_hangs_from_another():
    before, placed = ring_with_a_row("smooth")
    things.hang(game_markers()[1], game_markers()[2])
    game_markers()[3].hide_viewport = True
    for _ in range(3):
        blender.markers()[3].location.z += 4
        assert on_the_road() == pytest.approx(placed, abs=0.01)
    assert all(a.position[2] > b.position[2] for a, b in zip(markers(), before, strict=True))


def test_in_a_library_override_they_follow_moves(tmp_path):
    _, placed = ring_with_a_row("straight")
    things.override(tmp_path)
    parts.select(bpy.context, [blender.markers()[3]])
    ops.move_nodes(offset=(5, 9, 3))
    blender.save_and_reopen(tmp_path)
    assert on_the_road() == pytest.approx(placed, abs=0.03)
