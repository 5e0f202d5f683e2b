"""Fit Terrain among the artist's things: what it picks, what it leaves, and how it follows."""

import math
import os
import sys
from dataclasses import replace
from itertools import pairwise
from subprocess import run

import numpy as np
import pytest

from support import blender, terrains, things
from support.blender import bpy, installed, ops
from support.state import differences, file_state, mesh_state
from support.terrains import Surface, column, evaluated, grid, hills, on_road
from support.tracks import sprint
from trackwright import Level

drags, fits = installed("addon.scene.drags"), installed("addon.scene.terrain")
ROAD = sprint([(-60, 0, 2), (0, 10, 5), (60, 0, 0)], width=10.0)


def scene(track=ROAD):
    blender.add(Level((track,)))
    return grid(hills(1), 240, 20)


def is_met(*grounds, track=None):
    """Whether the road is clear of the ground, which comes to within 8 cm of its edges."""
    track, ground = track or blender.level().track(), Surface(*grounds)
    road, rim = on_road(track, (-1, 1), count=500), terrains.edges(track)[::5]
    depths = [each[:, 2] - ground.heights(each) for each in (road, rim)]
    return bool(min(map(min, depths)) > 0 and depths[1].max() < 0.08)


def fitted_names():
    return sorted(obj.name for obj in fits.fitted(bpy.context.scene))


def test_the_artists_mesh_is_unchanged_and_can_be_sculpted_turned_off_and_freed():
    terrain = scene()
    before, natural = file_state(), Surface(terrain).triangles
    ops.fit_terrain(terrain="Terrain")
    assert is_met(terrain)
    assert not [
        key for key in differences(before, file_state()) if key[:2] == ("meshes", "Terrain")
    ]
    terrain.modifiers[0].show_viewport = False
    assert np.array_equal(Surface(terrain).triangles, natural)
    ops.fit_terrain(terrain="Terrain")
    assert len(terrain.modifiers) == 1
    assert is_met(terrain)
    ops.unfit_terrain(terrain="Terrain")
    assert differences(before, file_state()) == []
    ops.fit_terrain(terrain="Terrain")
    for vertex in terrain.data.vertices:
        vertex.co.z += 9
    terrain.data.update()
    assert is_met(terrain)


def test_an_applied_fit_stays_when_the_road_moves():
    terrain = scene()
    ops.fit_terrain()
    with bpy.context.temp_override(object=terrain):
        bpy.ops.object.modifier_apply(modifier="Fit Terrain")
    blender.markers()[2].location.z += 5
    assert not terrain.data.validate()
    assert is_met(terrain, track=ROAD)


def test_it_follows_a_script_an_operator_a_new_track_the_slope_and_an_undo():
    terrain = scene()
    ops.fit_terrain()
    first = Surface(terrain).triangles
    bpy.ops.ed.undo_push()
    blender.markers()[2].location = 0, 30, 9
    assert is_met(terrain)
    blender.select(2)
    ops.move_nodes(offset=(0, -9, 3))
    assert is_met(terrain)
    other = replace(sprint([(-60, -70, 9), (60, -70, 9)], width=6.0), name="Other")
    blender.add(Level((other,)))
    assert is_met(terrain, track=other)
    steep = Surface(terrain).triangles
    bpy.context.scene.trackwright_terrain.slope = math.radians(15)
    assert not np.array_equal(Surface(terrain).triangles, steep)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert np.array_equal(Surface(bpy.data.objects["Terrain"]).triangles, first)


def test_it_waits_for_a_drag_to_end(monkeypatch):
    terrain = scene()
    ops.fit_terrain()
    with monkeypatch.context() as patch:
        patch.setattr(drags, "is_held", lambda: True)
        blender.markers()[2].location.z += 5
        assert is_met(terrain, track=ROAD)
    drags._end()
    assert is_met(terrain)


def test_turned_off_it_rests_and_then_catches_up():
    terrain = scene()
    ops.fit_terrain()
    fit = terrain.modifiers[0]
    source = fit.node_group.trackwright_fit.source
    fit.show_viewport = fit.show_render = False
    blender.markers()[2].location.z += 5
    bpy.context.view_layer.update()
    assert fit.node_group.trackwright_fit.source == source
    fit.show_viewport = True
    assert is_met(terrain)


def test_with_its_roads_deleted_the_terrain_is_as_it_was():
    terrain = scene()
    natural = Surface(terrain).triangles
    ops.fit_terrain()
    bpy.data.batch_remove(list(blender.markers().values()))
    assert np.array_equal(Surface(terrain).triangles, natural)


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_a_terrain_may_be_placed_anyhow_and_have_modifiers_in_any_unit(unit):
    bpy.context.scene.unit_settings.scale_length = unit
    terrain = scene()
    terrain.parent = things.thing("Holder", location=(9 / unit, -7 / unit, 3 / unit))
    terrain.rotation_euler, terrain.scale = (0.1, -0.05, 2), np.array((1.5, -1.2, 0.7)) / unit
    terrain.modifiers.new("Subdivision", "SUBSURF").levels = 1
    displace = terrain.modifiers.new("Displace", "DISPLACE")
    displace.texture, displace.strength = bpy.data.textures.new("Bumps", "CLOUDS"), 3
    ops.fit_terrain()
    assert is_met(terrain)
    terrain.location.x += 17 / unit
    assert is_met(terrain)


def test_uvs_materials_and_groups_stay_where_they_were():
    terrain = scene()
    things.paint(terrain, range(200))
    terrain.data.materials.append(bpy.data.materials.new("Grass"))
    for face in terrain.data.polygons[200:]:
        face.material_index = 1
    ops.fit_terrain()
    terrain.data.uv_layers["Lightmap"].name = "Renamed"
    mesh = evaluated(terrain).data
    points = column(mesh.vertices, "co", 3, np.float32)[column(mesh.loops, "vertex_index").ravel()]
    for name, size in (("UVMap", 240), ("Renamed", 100)):
        uvs = column(mesh.uv_layers[name].uv, "vector", 2, np.float32)
        assert np.abs(uvs * size - points[:, :2]).max() < 1e-3
    assert mesh.uv_layers.active.name == "UVMap"
    assert len(mesh.polygons) > 2000
    for face in mesh.polygons:
        name = mesh.materials[face.material_index].name
        assert (name, face.use_smooth) == (("Gravel", True), ("Grass", False))[face.center.y > 0]
    south = next(each for each in mesh.vertices if each.co.y < -50)
    plain = mesh.attributes.get("Bumps")  # Blender 4.2 turns a group into this.
    assert (plain.data[south.index].value if plain else south.groups[0].weight) == 0.75
    ours = [each.name for each in mesh.attributes if "trackwright" in each.name]
    assert ours == ["trackwright_fill"]


def test_tiles_are_found_together_and_meet_along_their_border():
    blender.add(Level((ROAD,)))
    tiles = [grid(hills(1), 120, 10, f"Tile {x}", (x, 0)) for x in (-60, 60)]
    ops.fit_terrain()
    assert is_met(*tiles)
    west, east = (np.unique(Surface(x).triangles.reshape(-1, 3), axis=0) for x in tiles)
    west, east = (x[abs(x[:, 0]) < 1e-3][:, 1:] for x in (west, east))
    assert len(west) > 20
    assert west[west[:, 0].argsort()] == pytest.approx(east[east[:, 0].argsort()], abs=1e-3)


def test_with_no_name_it_takes_the_selection_or_else_the_ground():
    scene(replace(ROAD, shape="smooth"))
    grid(lambda x, _: -40, 900, 1, "Sea")
    grid(hills(1), 240, 4, "Hidden").hide_set(True)
    bpy.ops.mesh.primitive_cube_add(size=12, location=(0, 10, 0))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=2000)
    bpy.ops.mesh.primitive_cube_add(location=(0, 10, 6))
    ops.fit_terrain()
    assert fitted_names() == ["Terrain"]
    bpy.data.objects["Sea"].select_set(True)
    ops.fit_terrain()
    assert fitted_names() == ["Sea", "Terrain"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no terrain mesh under the road"),
        ({"terrain": "Nothing"}, "no object called Nothing"),
        ({"terrain": "Mine"}, "Mine is not a mesh"),
        ({"terrain": "Bare"}, "Bare has no faces"),
        ({"terrain": "Far"}, "No road passes over or under Far"),
        ({"terrain": "Sprint Surface"}, "Trackwright's own"),
        ({"terrain": "Far", "slope": 34}, "from 5° to 80°, not 1948°"),
        ({"terrain": "Far", "slope": math.nan}, "from 5° to 80°"),
    ],
)
def test_with_no_suitable_mesh_it_says_so(options, message):
    blender.add(Level((ROAD,)))
    ops.build_track_mesh()
    things.thing()
    things.thing("Bare", bpy.data.meshes.new("Bare"))
    grid(hills(1), 100, 2, "Far", (900, 0))
    before = file_state()
    with pytest.raises(RuntimeError, match=message):
        ops.fit_terrain(**options)
    assert differences(before, file_state()) == []


def test_with_no_road_or_far_too_much_it_says_so():
    terrain = grid(hills(1), 240, 20)
    with pytest.raises(RuntimeError, match="no road to fit to"):
        ops.fit_terrain()
    blender.add(Level((ROAD,)))
    ops.fit_terrain()
    blender.markers()[3].location.x = 1e6
    assert is_met(terrain, track=ROAD)
    assert "stray marker" in installed("addon.scene.live_terrain").why_stuck(bpy.context.scene)
    with pytest.raises(RuntimeError, match=r"Sprint has .* at most 20,000"):
        ops.fit_terrain()


def test_its_helpers_are_in_no_scene_and_come_back_if_deleted():
    terrain = scene()
    shown, known = set(bpy.context.scene.objects), set(bpy.data.objects)
    ops.fit_terrain()
    helpers = set(bpy.data.objects) - known
    assert [obj.trackwright_role for obj in helpers] == ["earthworks"] * 2
    assert set(bpy.context.scene.objects) == shown
    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert {each.object.original for each in depsgraph.object_instances} == shown
    assert not bpy.context.scene.ray_cast(depsgraph, (500, 0, 99), (0, 0, -1))[0]
    bpy.data.batch_remove(helpers)
    assert is_met(terrain)
    assert len(bpy.data.node_groups) == 1


def test_a_copy_of_the_scene_keeps_its_own_earthworks():
    terrain, first = scene(), bpy.context.scene
    ops.fit_terrain()
    bpy.ops.scene.new(type="FULL_COPY")
    blender.markers()[2].location.z += 5
    assert is_met(*fits.fitted(bpy.context.scene))
    assert fits.fitted(bpy.context.scene)[0].modifiers[0].node_group.users == 1
    bpy.context.window.scene = first
    assert is_met(terrain, track=ROAD)


def test_the_natural_ground_can_still_be_seen():
    terrain, points = scene(), on_road(ROAD, (-1, 1), count=20)
    natural = Surface(terrain).heights(points)
    ops.fit_terrain()
    before, mesh = file_state(), mesh_state(evaluated(terrain).data)
    with fits.unfitted(bpy.context):
        assert np.array_equal(Surface(terrain).heights(points), natural)
    assert differences(before, file_state()) == []
    assert mesh_state(evaluated(terrain).data) == mesh
    for (x, y, _), height in zip(points, natural, strict=True):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        _, at, _, face, obj, _ = bpy.context.scene.ray_cast(depsgraph, (x, y, 99), (0, 0, -1))
        # A divided quad is curved, where the whole one showed as two triangles.
        assert at.z - fits.fill_at(bpy.context, obj, face, at) == pytest.approx(height, abs=0.15)


def test_the_file_shows_right_without_the_add_on(tmp_path):
    scene()
    ops.fit_terrain()
    path = blender.save_and_reopen(tmp_path)
    heights = [each.co.z for each in evaluated(bpy.data.objects["Terrain"]).data.vertices]
    script = f"""
import os, bpy
bpy.ops.wm.open_mainfile(filepath={path!r})
assert not hasattr(bpy.types.Object, "trackwright_role")
terrain = bpy.data.objects["Terrain"].evaluated_get(bpy.context.evaluated_depsgraph_get())
print("Heights", sum(each.co.z for each in terrain.data.vertices), flush=True)
os._exit(0)
"""
    profile = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)}
    done = run([sys.executable, "-c", script], env=profile, capture_output=True, check=True)
    assert float(done.stdout.split(b"Heights")[1].split()[0]) == pytest.approx(sum(heights))
    assert is_met(bpy.data.objects["Terrain"])


def test_the_piers_of_a_new_bridge_reach_past_the_fill_that_it_replaces():
    blender.add(Level((replace(terrains.straight("ground"), shape="smooth"),)))
    grid(lambda x, _: -20, 400, 10)
    ops.fit_terrain()
    blender.markers()[2].trackwright_node.span = "bridge"
    assert Surface(*terrains.road_meshes()).triangles[..., 2].min() < -20


def test_a_tool_finds_the_natural_ground_under_a_fill():
    blender.add(Level((terrains.straight("ground"),)))
    grid(lambda x, _: -20, 400, 10)
    ops.fit_terrain()
    height = installed("addon.scene.ground").ground_height(bpy.context, (3, 1, 0))
    assert height == pytest.approx(-20, abs=0.01)


def node_modifier(terrain, name, *kinds, joined=False):
    """The mesh goes through a row of nodes, in a group of their own."""

    def tree_of(make):
        tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        row = [tree.nodes.new("NodeGroupInput"), *make(tree), tree.nodes.new("NodeGroupOutput")]
        for a, b in pairwise(row):
            tree.links.new(a.outputs[0], b.inputs[0])
        return tree, row

    inner, _ = tree_of(lambda tree: [tree.nodes.new(f"GeometryNode{x}") for x in kinds])

    def outer(tree):
        group = tree.nodes.new("GeometryNodeGroup")
        group.node_tree = inner
        return group, tree.nodes.new("GeometryNodeJoinGeometry")

    tree, row = tree_of(outer)
    if joined:
        tree.links.new(row[0].outputs[0], row[2].inputs[0])
    terrain.modifiers.new(name, "NODES").node_group = tree


def test_fitting_again_goes_below_what_reshapes_the_ground_but_not_what_scatters():
    terrain, why_stuck = scene(), installed("addon.scene.live_terrain").why_stuck
    ops.fit_terrain()
    node_modifier(terrain, "Trees", "MeshToPoints", "SetPosition", joined=True)
    terrain.modifiers.new("Grass", "PARTICLE_SYSTEM")
    assert why_stuck(bpy.context.scene) is None
    terrain.modifiers.new("Displace", "DISPLACE").strength = 4
    node_modifier(terrain, "Finer", "SubdivideMesh")
    assert not is_met(terrain)
    assert "Displace reshapes Terrain after the fit" in why_stuck(bpy.context.scene)
    ops.fit_terrain()
    assert terrain.modifiers.keys() == ["Displace", "Finer", "Fit Terrain", "Trees", "Grass"]
    assert is_met(terrain)
    assert why_stuck(bpy.context.scene) is None


@pytest.mark.parametrize("shape", ["smooth", "straight"])
def test_fitting_again_stands_piers_on_lowered_ground(shape):
    blender.add(Level((replace(terrains.straight("bridge"), shape=shape),)))
    terrain = grid(lambda x, _: -10, 400, 10)
    ops.build_track_mesh()
    ops.fit_terrain()
    assert -20 < Surface(*terrains.road_meshes()).triangles[..., 2].min() < -10
    terrain.location.z -= 20
    ops.fit_terrain()
    assert Surface(*terrains.road_meshes()).triangles[..., 2].min() < -30


def test_fitting_leaves_a_bridge_that_was_modelled_on_or_is_outdated():
    blender.add(Level((terrains.straight("bridge"),)))
    grid(lambda x, _: -10, 400, 10)
    ops.build_track_mesh()
    (road,) = terrains.road_meshes()
    blender.markers()[1].location.z += 1
    before = mesh_state(road.data)
    ops.fit_terrain()
    assert mesh_state(road.data) == before
    ops.build_track_mesh()
    road.data.vertices[0].co.z += 1
    before = mesh_state(road.data)
    ops.fit_terrain()
    assert mesh_state(road.data) == before


@pytest.mark.parametrize("how", ["apply", "delete", "delete the nodes", "rename a map"])
def test_no_helpers_are_left_over_or_numbered(how):
    def names():
        stores = bpy.data.objects, bpy.data.meshes, bpy.data.node_groups
        words = "Survey", "Bores", "Fit"
        bpy.context.view_layer.update()
        return [x.name for store in stores for x in store if any(y in x.name for y in words)]

    terrain = scene()
    ops.fit_terrain()
    first = names()
    assert first == [*["Terrain Bores", "Terrain Survey"] * 2, "Fit Terrain"]
    if how == "apply":
        with bpy.context.temp_override(object=terrain):
            bpy.ops.object.modifier_apply(modifier="Fit Terrain")
        assert names() == []
    elif how == "delete":
        bpy.data.objects.remove(terrain)
        assert names() == []
        terrain = grid(hills(1), 240, 20)
    elif how == "delete the nodes":
        bpy.data.node_groups.remove(bpy.data.node_groups["Fit Terrain"])
    else:
        terrain.data.uv_layers[0].name = "Renamed"
    ops.fit_terrain()
    assert names() == first
    assert is_met(terrain)
