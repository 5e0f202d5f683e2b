"""Blender's own habits never corrupt the roads."""

from dataclasses import replace

import pytest

from support import blender
from support.blender import bpy, ops, parts
from support.towns import TOWNS, grid
from trackwright import Level, load, save
from trackwright.precision import stored


def roads():
    return blender.level().roads


def select(*ids):
    blender.select(*ids, kind=parts.ROADS)


def ends(found):
    return {(link.source, link.target) for link in found.links}


def duplicate(offset=(0.0, 0.0, 0.0)):
    bpy.ops.object.duplicate()
    bpy.context.view_layer.update()
    for obj in bpy.context.selected_objects:
        obj.location = [a + b for a, b in zip(obj.location, offset, strict=True)]
    bpy.context.view_layer.update()


@pytest.mark.parametrize("scale", [1.0, 0.01])
@pytest.mark.parametrize("name", TOWNS)
def test_a_town_comes_back_from_a_saved_scene(name, scale, tmp_path):
    bpy.context.scene.unit_settings.scale_length = scale
    town = stored(TOWNS[name]("left"))
    part = blender.add(Level(roads=town))[0]
    part.hide_viewport = True
    blender.save_and_reopen(tmp_path)
    found = roads()
    assert (found.side, set(found.links)) == ("left", set(town.links))
    for a, b in zip(found.waypoints, town.waypoints, strict=True):
        assert a.position == pytest.approx(b.position, abs=1e-4)
        assert replace(a, position=b.position) == b


def test_deleting_a_waypoint_takes_its_roads_and_undo_brings_them_back():
    blender.add(Level(roads=grid(3)))
    select(5)
    bpy.ops.ed.undo_push()
    before = roads()
    bpy.ops.object.delete("EXEC_DEFAULT", True)
    assert ends(roads()) == {each for each in ends(before) if 5 not in each}
    bpy.ops.ed.undo()
    assert roads() == before


def test_copies_keep_the_roads_among_them_and_no_others():
    blender.add(Level(roads=grid(3, control="light", lanes=2)))
    before = roads()
    select(2, 5, 6)
    duplicate()
    assert ends(roads()) - ends(before) == {(10, 11), (11, 12)}
    assert set(before.links) < set(roads().links)
    assert roads().waypoints[9:] == tuple(
        replace(before.waypoints[old - 1], id=new) for old, new in ((2, 10), (5, 11), (6, 12))
    )


@pytest.mark.parametrize(
    "name", ["connect_waypoints", "disconnect_waypoints", "flip_roads", "make_one_way"]
)
def test_an_edit_is_one_undo_step(name):
    blender.add(Level(roads=grid(3)))
    select(1, 2, 5)
    bpy.ops.ed.undo_push()
    before = roads()
    getattr(ops, name)("EXEC_DEFAULT", True)
    after = roads()
    assert after != before
    bpy.ops.ed.undo()
    assert roads() == before
    bpy.ops.ed.redo()
    assert roads() == after


def test_a_road_keeps_its_name_and_properties_through_edits_a_reload_and_export(tmp_path):
    values = {"way": 2**40, "tags": {"lit": True, "ref": ["E18", 7, 0.1]}, "note": "Töölö"}
    own = {"name": "Mäkelänkatu " * 30, "properties": values, "priority": 2, "span": "bridge"}
    town = grid(2, pavement=2.5, **own)
    save(Level(roads=town), tmp_path / "in.json")
    ops.import_level(filepath=str(tmp_path / "in.json"))
    select(1, 2)
    ops.insert_waypoint()
    ops.flip_roads()
    ops.road_preset(type="dirt")
    ops.dissolve_waypoints()
    select(1, 2, 3, 4)
    duplicate((300.0, 0.0, 0.0))
    blender.save_and_reopen(tmp_path)
    ops.export_level(filepath=str(tmp_path / "out.json"))
    links = load(tmp_path / "out.json").roads.links
    assert len(links) == 8
    for link in links:
        assert {name: getattr(link, name) for name in own} == own
        assert link.pavement == 2.5
