"""The Roundabout command, Track from Roads, and a road's own values, as a script uses them."""

import math
from dataclasses import replace

import pytest

from support import blender
from support.blender import bpy, ops, parts
from support.towns import grid, star
from trackwright import Level, Origin, check


@pytest.fixture(params=[1.0, 0.01])
def scale(request):
    bpy.context.scene.unit_settings.scale_length = request.param
    return request.param


def roads():
    return blender.level().roads


def select(*ids):
    blender.select(*ids, kind=parts.ROADS)


def radii(waypoints, centre=(0, 0, 0)):
    return {round(math.dist(each.position, centre), 2) for each in waypoints}


def test_a_selected_junction_becomes_a_roundabout_whose_ring_is_then_selected(scale):
    blender.add(Level(roads=star(control="light", lanes=2)))
    select(1, 2)
    ops.roundabout(radius=25.0 / scale)
    ring = roads().waypoints[4:]
    assert radii(ring) == {25.0}
    assert not check(blender.level())
    assert {link.lanes for link in roads().links} == {2}
    assert {x.trackwright_waypoint.id for x in bpy.context.selected_objects} == {x.id for x in ring}
    ops.extend_road()
    assert (roads().links[-1].one_way, roads().links[-1].priority) == (False, 0)


def test_with_no_selection_a_roundabout_goes_at_the_cursor(scale):
    bpy.context.scene.cursor.location = (50.0 / scale, 0.0, 2.0 / scale)
    ops.roundabout()
    assert radii(roads().waypoints, (50, 0, 2)) == {15.0}
    assert not check(blender.level())
    bpy.context.scene.trackwright_selected_roads.side = "left"
    bpy.context.scene.cursor.location.y = 200.0 / scale
    ops.roundabout(at_cursor=True)
    assert {(2, 17), (1, 2), (18, 17)} & {(x.source, x.target) for x in roads().links} == {
        (1, 2),
        (18, 17),
    }


def test_a_circuit_is_added_beside_the_roads_and_keeps_their_origin(scale):
    level = Level(roads=grid(3), origin=Origin((5e5, 4e6, 0.0), credit="A survey"))
    blender.add(level)
    before = roads()
    ops.track_from_roads(waypoints="1, 3 9")
    found = blender.level()
    (track,) = found.tracks
    assert (found.roads, found.origin, track.traffic) == (before, level.origin, "keep_off")
    assert {node.width for node in track.nodes} == {7.0}
    assert not check(found)
    assert not track.look.structures


def test_a_sprint_against_the_flow_names_the_street(capfd):
    blender.add(Level(roads=grid(2, one_way=True, name="Quay")))
    ops.track_from_roads(waypoints="2 1", closed=False, traffic="share")
    assert "against the one-way traffic on Quay" in capfd.readouterr().out
    assert blender.level().track().traffic == "share"


@pytest.mark.parametrize(
    ("waypoints", "words"),
    [("", "Give the ids"), ("1 two", "Give the ids"), ("1 77", "no waypoint 77"), ("1", "two")],
)
def test_unusable_waypoints_are_refused(waypoints, words):
    blender.add(Level(roads=grid(2)))
    with pytest.raises(RuntimeError, match=words):
        ops.track_from_roads(waypoints=waypoints)
    assert not blender.level().tracks


def test_a_name_and_properties_go_on_all_the_selected_roads():
    town = grid(2)
    blender.add(Level(roads=town))
    select(1, 2, 3)
    bpy.context.scene.trackwright_selected_roads.street_name = "Quay"
    for key, value in [("toll", "2.5"), ("ref", "E18"), ("code", '"7"'), ("x", "NaN"), ("y", "1")]:
        ops.set_road_property(key=key, value=value)
    ops.remove_road_property(key="y")
    own = {"name": "Quay", "properties": {"toll": 2.5, "ref": "E18", "code": "7", "x": "NaN"}}
    assert set(roads().links) == {replace(x, **own) if x.source == 1 else x for x in town.links}
