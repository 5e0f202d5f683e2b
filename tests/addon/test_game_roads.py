"""The road that a game gets lies where the level does, with the level's surfaces."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender, terrains, things, towns
from support.blender import bpy, ops, parts
from support.dressed import hill_circuit
from support.modelled import TURN, ground, road
from support.roadworks import modelled
from support.scene_models import Game
from support.state import differences, file_state
from support.tracks import ring, with_node
from trackwright import Level, compile_roads

ASPHALT = {("road", "asphalt")}


def on_track(game, track=None, size=1.0):
    points = terrains.on_road(track or blender.level().track(), (-0.9, 0.9), count=300)
    kinds, gap = game.colliders().under(points, 1.5 * size)
    assert gap < 0.06 * size
    return kinds


def surface():
    return bpy.data.objects["Circuit Surface"]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("unit", "size"), [(0.01, 1.0), (0.3048, 0.1)])
def test_a_fitted_terrain_is_exported_fitted_even_if_the_viewport_has_that_off(unit, size):
    bpy.context.scene.unit_settings.scale_length = unit
    blender.add(Level((hill_circuit(1, scale=size, branch=False),)))
    terrain = terrains.grid(terrains.hills(1, size / unit), 400 * size / unit, 12)
    if size == 1.0:
        assert "Terrain rises through the road" in Game().warnings[0]
    ops.fit_terrain()
    terrain.modifiers[0].show_viewport = False
    game = Game()
    assert (game.names, game.warnings) == ({"Circuit Surface", "Terrain"}, [])
    assert (on_track(game, size=size), game.solids("Terrain")) == (ASPHALT, {"grass"})
    assert not terrain.modifiers[0].show_viewport


def test_a_stale_mesh_is_exported_fresh_with_its_paint_and_stays_stale_in_the_scene():
    blender.add(Level((with_node(ring(8, 40.0), 2, surface="ice"),)))
    ops.build_track_mesh()
    things.paint(surface(), range(len(surface().data.polygons)))
    blender.markers()[3].location = 0, 60, 3
    before, game = file_state(), Game()
    assert differences(before, file_state()) == []
    assert on_track(game) == {*ASPHALT, ("road", "ice")}
    assert {x.material.name for x in game.of("Circuit Surface") if x.solid} == {"Gravel"}
    assert game.warnings == []


def test_a_stale_town_is_exported_fresh_and_one_with_no_mesh_gets_one():
    blender.add(Level(roads=towns.star()))
    things.terrain(-0.1)
    for name in ("Town", "Roads Surface"):
        blender.markers(parts.ROADS)[2].location.y += 15
        game, lanes = Game(), compile_roads(blender.level().roads).lanes
        kinds, gap = game.colliders().under(np.array([x.points.mean(axis=0) for x in lanes]))
        assert (game.names, kinds, game.solids("Ground")) == ({name, "Ground"}, ASPHALT, {"grass"})
        assert gap < 0.02
        ops.build_road_mesh()


def test_a_mesh_that_was_modelled_on_is_kept_until_the_track_leaves_it():
    blender.add(Level((ring(8, 40.0),)))
    ops.build_track_mesh()
    surface().data.vertices[0].co.z -= 0.01
    assert (Game().names, Game().warnings) == ({"Circuit Surface"}, [])
    blender.markers()[3].location.y += 20
    game = Game()
    assert (game.names, on_track(game)) == ({"Circuit"}, ASPHALT)
    assert "Circuit Surface is not where Circuit is now" in game.warnings[0]


@pytest.mark.parametrize("mesh", ["none", "hidden", "not rendered"])
def test_flat_ground_is_not_taken_for_a_modelled_road(mesh):
    blender.add(Level((ring(8, 40.0),)))
    cells = 1 if mesh == "not rendered" else 50
    terrains.grid(lambda x, _: 0 * x, 200, cells, "Ground")
    if mesh != "none":
        ops.build_track_mesh()
        surface().hide_set(True)
        surface().hide_render = mesh == "not rendered"
    game = Game()
    assert (game.names, on_track(game)) == ({"Circuit", "Ground"}, ASPHALT)
    assert game.solids("Ground") == {"grass"}


@pytest.mark.parametrize("made", ["apart", "with its ground", "upside down"])
def test_a_track_on_a_modelled_road_drives_on_that_road(made):
    true = road(60 * np.cos(TURN), 60 * np.sin(TURN), 2 * np.sin(TURN), bank=8.0)
    quads = true.quads((-1, 0, 1), every=12)
    if made == "with its ground":
        verges = np.concatenate([true.quads(each, every=12) for each in ((-7, -1), (1, 7))])
        modelled("Road", ("Tar", quads), ("Green", verges))
    else:
        modelled("Road", quads[:, ::-1] if made == "upside down" else quads)
        modelled("Land", ground(cells=4))
    blender.add(Level((replace(true.drawn(), shape="smooth"),)))
    ops.fit_to_surface()
    blender.markers()[2].trackwright_node.surface = "dirt"
    game = Game()
    assert (game.names - {"Land"}, game.warnings) == ({"Road"}, [])
    points = terrains.on_road(blender.level().track(), (-0.8, 0.8), count=300)
    kinds, gap = game.colliders().under(points)
    assert (kinds, gap < 0.2) == ({*ASPHALT, ("road", "dirt")}, True)

    blender.markers()[5].location.xy *= 1.3
    game = Game()
    assert "Circuit leaves the modelled road near X" in game.warnings[0]
    points = terrains.on_road(blender.level().track(), (-0.8, 0.8), count=300)
    assert game.colliders().under(points, 0.5)[1] <= 0.6
    assert game.triangles("Circuit")[..., 0].max() < 45


def test_the_road_of_a_hidden_track_is_left_out_unless_it_is_the_one_raced():
    blender.add(Level((ring(8, 40.0), replace(ring(8, 80.0), name="Other"))))
    layers = bpy.context.view_layer.layer_collection.children
    layers["Other"].exclude = True
    assert Game().names == {"Circuit"}
    layers["Circuit"].exclude = True
    assert Game().names == {"Circuit"}


def test_a_track_that_is_linked_from_another_file_has_its_road(tmp_path):
    blender.add(Level((ring(8, 40.0),)))
    ops.build_track_mesh()
    things.override(tmp_path)
    game = Game()
    assert (game.names, on_track(game)) == ({"Circuit Surface"}, ASPHALT)
