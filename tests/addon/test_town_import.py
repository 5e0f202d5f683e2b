"""A town from OpenStreetMap, in a scene."""

import pytest

from support import blender
from support.blender import bpy, ops
from support.mapped import osm
from support.mapped_towns import EAST, MAIN, NORTH, STREET
from trackwright import load


def test_a_town_arrives_whole_with_its_mesh_and_its_credit(tmp_path, capfd):
    ways = (EAST, MAIN | {"name": "High Street"}), (NORTH[::4], STREET | {"bridge": "yes"})
    (path := tmp_path / "town.osm").write_text(osm(*ways))
    ops.import_level(filepath=str(path), fix=True, mesh=True, drive_on="left")
    assert blender.level() == load(path, drive_on="left")
    assert max(each.co.z for each in bpy.data.objects["Roads Surface"].data.vertices) >= 6.5
    said = capfd.readouterr().out
    assert "Imported Roads. Publish it with this credit: © OpenStreetMap contributors" in said
    assert "--" not in said


def test_a_map_with_no_roads_says_so_and_leaves_the_scene_empty(tmp_path):
    (path := tmp_path / "park.osm").write_text(osm((EAST, {"highway": "footway"})))
    with pytest.raises(RuntimeError, match="no roads for cars"):
        ops.import_level(filepath=str(path))
    assert not bpy.data.objects
