"""The buttons that do a whole step: Sculpt Hills, Jump and Make Pit Lane."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender, terrains
from support.blender import bpy, ops, select
from support.tracks import circuit, ring, with_branch
from trackwright import Level, Race, RaceSettings, compile_track
from trackwright.level import VEHICLES

DRAWN = [
    *((-77, -67, 0), (-23, -78, 0), (31, -75, 4), (74, -47, 9), (78, 10, 9)),
    *((30, 23, 5), (0, 81, 2), (-69, 99, 0), (-116, 48, -3), (-114, -24, 0)),
]


def drawn(vehicle="kart"):
    return replace(circuit(DRAWN), shape="smooth", keep_optimal=True, vehicle=VEHICLES[vehicle])


@pytest.mark.parametrize(("vehicle", "node"), [("kart", 4), ("touring", 8)])
def test_one_click_makes_a_jump_that_every_car_clears(vehicle, node):
    blender.add(Level((drawn(vehicle),)))
    select(node)
    ops.add_jump()
    track = blender.level().track()
    (lip,) = (each for each in track.nodes if each.span == "jump")
    assert bpy.context.object.trackwright_node.id == lip.id
    geometry = compile_track(track)
    assert geometry.diagnostics == ()
    assert geometry.length == pytest.approx(compile_track(drawn()).length, abs=0.5)
    race = Race(track, RaceSettings(cars=3, laps=1))
    race.run()
    assert race.recording().airborne.any(axis=0).all()
    assert [each for each in race.recording().events if each.kind == "fall"] == []


def test_a_short_stretch_is_all_gap_and_an_end_is_refused():
    blender.add(Level((replace(ring(16, 40), shape="smooth"),)))
    select(5)
    ops.add_jump()
    nodes = blender.level().track().nodes
    assert (len(nodes), [each.id for each in nodes if each.span == "jump"]) == (16, [5])
    select(9, 10)
    ops.split_nodes()
    select(9)
    with pytest.raises(RuntimeError, match="Node 9 is an end"):
        ops.add_jump()


@pytest.mark.parametrize("merge", [3, None])
def test_a_pit_lane_is_limited_all_along_and_seldom_taken(merge):
    blender.add(Level((with_branch(drawn(), 1, [(-50, -55), (0, -58)], merge, mode="lever"),)))
    select(3)
    with pytest.raises(RuntimeError, match="Node 3 is not on a branch"):
        ops.make_pit_lane()
    select(12)
    ops.make_pit_lane()
    nodes = blender.level().track().nodes
    limits = {each.id: round(3.6 * each.speed_limit) for each in nodes if each.speed_limit}
    branch = nodes[0].branch
    assert limits == {11: 30, 12: 30}
    assert (branch.name, branch.mode, branch.probability) == ("Pit Lane", "chance", 0.1)


def sculpted():
    assert ops.sculpt_hills() == {"FINISHED"}
    assert bpy.context.mode == "SCULPT"
    bpy.ops.object.mode_set(mode="OBJECT")
    return bpy.context.object


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_new_ground_lies_just_under_the_whole_track(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level((drawn(),)))
    ground = sculpted()
    corners = (np.array(ground.bound_box) + ground.location) * scale
    assert (corners[:, :2].min(axis=0) < np.min(DRAWN, axis=0)[:2] - 50).all()
    assert (corners[:, :2].max(axis=0) > np.max(DRAWN, axis=0)[:2] + 50).all()
    assert corners[:, 2] == pytest.approx(-3.1)
    assert ground.data.polygons[0].normal.z == 1
    select(1)
    assert sculpted() == ground


def test_hills_can_come_first_and_the_artists_own_are_used():
    bpy.ops.mesh.primitive_cube_add()
    ground = sculpted()
    assert (ground.name, ground.dimensions.x, sculpted()) == ("Terrain", 500, ground)
    bpy.data.objects.remove(ground)
    own = terrains.grid(terrains.hills(1, 0.2), 300, 8)
    blender.add(Level((drawn(),)))
    assert sculpted() == own
