"""Run by `test_new_field.py`, on a copy of the tree that has the trial fields."""

import math
from dataclasses import replace

import pytest

from support import bakes, blender
from support.blender import bpy, ops
from support.shared import ROOT
from support.towns import star
from support.tracks import ring, with_branch, with_node
from trackwright import Level
from trackwright.precision import stored

VALUES = {"tilt": -12.0, "verge": 2.5, "ground": "wet_sand", "cap": 20.0, "flag": True, "note": "É"}


@pytest.fixture(autouse=True)
def _empty_file():
    bpy.ops.wm.read_homefile(use_empty=True)


def nodes():
    bpy.context.view_layer.update()
    return blender.level().track().nodes


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_a_scene_holds_them_in_its_own_units(scale, tmp_path):
    bpy.context.scene.unit_settings.scale_length = scale
    track = with_node(with_branch(ring(), 2, [(30, 62)], 9, toll=4), 3, **VALUES)
    track = replace(track, lit=True, vehicle=replace(track.vehicle, height=2.0))
    roads = star()
    links = tuple(replace(each, kerb=1.5) for each in roads.links)
    waypoints = tuple(replace(each, island=3.0) for each in roads.waypoints)
    blender.add(Level((track,), replace(roads, waypoints=waypoints, links=links, walkers=7)))
    blender.save_and_reopen(tmp_path)
    level, held = blender.level(), blender.markers()[3].trackwright_node
    assert level.tracks == (stored(track),)
    assert {each.kerb for each in level.roads.links} == {1.5}
    assert ({each.island for each in level.roads.waypoints}, level.roads.walkers) == ({3.0}, 7)
    assert (held.tilt, held.verge * scale) == pytest.approx((math.radians(-12), 2.5))


def test_a_panel_row_sets_all_the_selected_nodes():
    blender.add(Level((ring(8),)))
    shared = bpy.context.scene.trackwright_selected_nodes
    assert (shared.note, shared.use_cap, shared.ground, shared.verge) == ("", False, "tar", 1.0)
    blender.select(2, 3)
    shared.tilt, shared.ground, shared.note = math.radians(20), "wet_sand", "Bay"
    shared.use_cap, shared.cap = True, 15
    found = [(each.tilt, each.ground, each.note, each.cap) for each in nodes()[:3]]
    assert found == [(0.0, "tar", "", None), *[(20.0, "wet_sand", "Bay", 15.0)] * 2]
    shared.tilt = math.radians(75)
    with pytest.raises(RuntimeError, match="tilt from -60 to 60"):
        ops.bake_race(cars=1, laps=1)


def test_resample_and_reverse_keep_them():
    blender.add(Level((ring(8, tilt=12.0, ground="wet_sand"),)))
    ops.resample_track(whole=True, spacing=10)
    ops.reverse_track()
    assert len(nodes()) == 63
    assert {(each.tilt, each.ground) for each in nodes()} == {(-12.0, "wet_sand")}


@pytest.mark.parametrize("hidden", [False, True])
def test_a_mirror_swaps_their_side_even_if_another_is_then_set(hidden):
    blender.add(Level((ring(8, tilt=12.0, racing_line=0.5),)))
    root = bpy.data.objects.new("Root", None)
    bpy.context.scene.collection.objects.link(root)
    for obj in blender.markers().values():
        obj.parent = root
    bpy.context.view_layer.layer_collection.children[0].exclude = hidden
    root.scale.x = -1
    assert {(each.tilt, each.racing_line) for each in nodes()} == {(-12.0, -0.5)}
    blender.markers()[1].trackwright_node.racing_line = 0.25
    assert (nodes()[0].tilt, nodes()[0].racing_line) == (-12.0, 0.25)


@pytest.mark.parametrize("rebaked", [False, True])
def test_a_bake_is_outdated_by_them_only_while_they_are_set(rebaked):
    """The bakes in that file are of version 1."""
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests/fixtures/version1/built.blend"))
    if rebaked:
        ops.bake_race(cars=1, laps=1)
        ops.bake_traffic(cars=1, seconds=1)
    node = next(iter(blender.markers().values())).trackwright_node
    waypoint = next(iter(blender.markers(blender.parts.ROADS).values())).trackwright_waypoint
    node.note = "No matter"
    for kind, holder, name in (("race", node, "tilt"), ("traffic", waypoint, "island")):
        assert bakes.outdated(kind) is None
        setattr(holder, name, 0.5)
        assert "changed" in bakes.outdated(kind)
        setattr(holder, name, 0.0)
        assert bakes.outdated(kind) is None
