"""Which of a scene's objects a game gets, where they stand, and what a car finds them to be."""

import random

import numpy as np
import pytest

from support import bakes, blender, terrains, things
from support.belongings import Belongings
from support.blender import bpy, installed, ops, parts
from support.scene_models import Game, box, volume
from support.state import differences, file_state
from support.tracks import ring
from trackwright import Level


@pytest.fixture(autouse=True)
def _track(_empty_scene):
    blender.add(Level((ring(8, 40.0),)))


def collection(name, *objects, parent=None):
    new = bpy.data.collections.new(name)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        new.objects.link(obj)
    if parent:
        parent.children.link(new)
    return new


def scatter(ground, model):
    """A copy of the model on each of the ground's vertices, by Geometry Nodes."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "ObjectInfo", "InstanceOnPoints", "JoinGeometry"
    info, copies, join = (tree.nodes.new(f"GeometryNode{each}") for each in kinds)
    given, result = (tree.nodes.new(f"NodeGroup{each}") for each in ("Input", "Output"))
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = model, True
    for source, target in (
        (given.outputs[0], copies.inputs["Points"]),
        (info.outputs["Geometry"], copies.inputs["Instance"]),
        (given.outputs[0], join.inputs[0]),
        (copies.outputs[0], join.inputs[0]),
        (join.outputs[0], result.inputs[0]),
    ):
        tree.links.new(source, target)
    ground.modifiers.new("Scatter", "NODES").node_group = tree


def test_only_what_both_shows_and_renders_is_in_the_game():
    scene, layer = bpy.context.scene, bpy.context.view_layer
    box("Shed")
    box("Cutter").hide_render = True
    box("Disabled").hide_viewport = True
    box("Eye").hide_set(True)
    box("Unwanted").trackwright_in_game.use = "out"
    box("Its Child").parent = bpy.data.objects["Unwanted"]
    collection("Drafts", box("Draft"), parent=scene.collection).hide_render = True
    collection("Excluded", box("Spare"), parent=scene.collection)
    layer.layer_collection.children["Excluded"].exclude = True
    things.camera()
    things.thing("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    game = Game()
    assert game.names == {"Circuit", "Shed"}
    assert game.warnings == ["The game is without what the viewport hides: Disabled and 1 more."]


def test_markers_cars_and_what_rides_on_them_stay_out():
    ops.add_markers(count=1, location=(40, 5, 0))
    box("Item Box").parent = blender.game_markers()[1]
    post = box("Post", location=(15, 0, 0))
    post.parent = blender.markers()[3]
    race = bpy.context.scene.trackwright_race
    race.model, race.object = "OBJECT", box("My Car")
    ops.bake_race(cars=1, laps=1)
    box("Driver").parent = bakes.cars()[0]
    assert Game().names == {"Circuit", "Post"}
    bpy.data.objects["Item Box"].trackwright_in_game.use = "seen"
    assert Game().solids("Item Box") == {None}


@pytest.mark.parametrize("scale", [1.0, 0.01, 0.3048])
def test_objects_stand_where_blender_shows_them_in_metres(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    dice, parent = random.Random(scale), None
    for i in range(8):
        obj = box(f"Box {i}", 2.0 / scale, [dice.uniform(-20, 20) / scale for _ in range(3)])
        obj.rotation_euler = [dice.uniform(-3, 3) for _ in range(3)]
        obj.scale = [dice.choice([-1, 1]) * dice.uniform(0.7, 1.4) for _ in range(3)]
        obj.parent, parent = dice.choice([parent, None]), obj
    game = Game()
    for obj in (bpy.data.objects[f"Box {i}"] for i in range(8)):
        found, true = game.triangles(obj.name), terrains.Surface(obj).triangles
        assert np.sort(found.reshape(-1, 3), 0) == pytest.approx(
            np.sort(true.reshape(-1, 3), 0), abs=1e-4
        )
        assert volume(found) == pytest.approx(8 * abs(obj.matrix_world.determinant()), rel=1e-4)
        for each in game.of(obj.name):
            a, b, c = each.positions[each.triangles].swapaxes(0, 1)
            facing = np.cross(b - a, c - a)
            facing /= np.linalg.norm(facing, axis=1)[:, None]
            assert each.normals[each.triangles[:, 0]] == pytest.approx(facing, abs=1e-3)


def test_modifiers_curves_text_and_collection_instances_are_evaluated():
    box("Row", 2.0).modifiers.new("Array", "ARRAY").count = 3
    pipe = bpy.data.curves.new("Pipe", "CURVE")
    pipe.dimensions, pipe.bevel_depth, pipe.bevel_resolution = "3D", 1.0, 0
    spline = pipe.splines.new("POLY")
    spline.points.add(1)
    spline.points[1].co = 10, 0, 0, 1
    things.thing("Pipe", pipe)
    sign = bpy.data.curves.new("Sign", "FONT")
    sign.body = "Go"
    things.thing("Sign", sign)
    hidden, leaves = box("Proxy"), box("Leaves", 2.0, (0, 0, 4))
    hidden.hide_render, leaves.trackwright_in_game.use = True, "seen"
    tree = things.thing("Tree", location=(5, 6, 0))
    tree.instance_type = "COLLECTION"
    tree.instance_collection = collection("Kit", box("Trunk", 2.0), leaves, hidden)
    game = Game()
    assert game.names == {"Circuit", "Row", "Pipe", "Sign", "Tree Trunk", "Tree Leaves"}
    assert (len(game.triangles("Row")), len(game.triangles("Pipe"))) == (36, 8)
    assert game.triangles("Tree Leaves").min(axis=(0, 1)) == pytest.approx((4, 5, 4))
    assert (game.solids("Tree Trunk"), game.solids("Tree Leaves")) == ({"wall"}, {None})


def test_scattered_trees_are_scenery_on_their_terrain_and_pebbles_stop_no_car():
    for name, size in (("Tree", 2.0), ("Pebble", 0.3)):
        model = box(name, size)
        model.hide_set(True)
    ground = terrains.grid(lambda x, _: 0 * x - 0.1, 400, 2)
    scatter(ground, bpy.data.objects["Tree"])
    ground.trackwright_in_game.use = "dirt"
    scatter(terrains.grid(lambda x, _: 0 * x, 4, 1, "Patch", (9, 9)), bpy.data.objects["Pebble"])
    game = Game()
    roles = {part.name: part.role for part in game.model.parts}
    assert (roles["Terrain"], roles["Terrain Tree"]) == ("terrain", "scenery")
    assert volume(game.triangles("Terrain Tree")) == pytest.approx(9 * 8.0)
    solids = [game.solids(each) for each in ("Terrain", "Terrain Tree", "Patch Pebble")]
    assert (solids, game.warnings) == ([{"dirt"}, {"wall"}, {None}], [])


def test_particles_and_vertex_instances_count_as_they_render():
    lawn, tuft = terrains.grid(lambda x, _: 0 * x, 10, 1, "Lawn"), box("Bush", 1.0)
    tuft.hide_render, lawn.show_instancer_for_render = True, False
    hair = lawn.modifiers.new("Bushes", "PARTICLE_SYSTEM").particle_system.settings
    hair.type, hair.count, hair.render_type, hair.instance_object = "HAIR", 7, "OBJECT", tuft
    corners = terrains.grid(lambda x, _: 0 * x, 10, 1, "Corners")
    corners.instance_type, corners.show_instancer_for_render = "VERTS", False
    box("Pole", 1.0).parent = corners
    game = Game()
    assert game.names == {"Circuit", "Lawn Bush", "Corners Pole"}
    assert [len(game.triangles(x)) // 12 for x in ("Lawn Bush", "Corners Pole")] == [7, 4]


def test_what_stands_on_the_road_lets_cars_through_unless_it_is_made_solid():
    crate = box("Crate", 2.0, (40, 0, 0))
    box("Gantry", 2.0, (0, 40, 5))
    box("Decal", 2.0, (-36, 8, 0.01)).scale.z = 0
    game = Game()
    assert [game.solids(x) for x in ("Crate", "Gantry", "Decal")] == [{None}, {"wall"}, {None}]
    assert [each.partition(".")[0] for each in game.warnings] == [
        "Cars pass through what stands on the road: Crate"
    ]
    for use, solid in (("wall", "wall"), ("ice", "ice"), ("seen", None)):
        crate.trackwright_in_game.use = use
        game = Game()
        assert (game.solids("Crate"), game.warnings) == ({solid}, [])


def test_broad_scenery_is_driven_on_as_its_material_is_named():
    things.terrain(-0.2)
    for i, name in enumerate(["Notice Board", "DrySand.001", "ice_sheet"]):
        box(name, 30.0, (100, 40 * i, -29), bpy.data.materials.new(name))
    game = Game()
    found = [game.solids(each) - {"wall"} for each in ("Notice Board", "DrySand.001", "ice_sheet")]
    assert found == [{"asphalt"}, {"dirt"}, {"ice"}]


def test_a_heavy_model_is_warned_of_and_a_huge_one_refused(monkeypatch):
    box("Shed")
    box("Forest", 1.0).modifiers.new("Array", "ARRAY").count = 10
    monkeypatch.setattr(installed("addon.export.things"), "HEAVY", 100)
    (warning,) = Game().warnings
    assert "132 triangles, and may run slowly. Forest has 120" in warning
    monkeypatch.setattr(installed("addon.export.things"), "MOST_TRIANGLES", 130)
    with pytest.raises(
        installed("core.errors").TrackwrightError, match=r"the limit is 130\. Forest has 120"
    ):
        Game()


def test_a_mesh_in_edit_mode_is_read_as_it_stands_and_stays_in_that_mode():
    parts.select(bpy.context, [box("Shed", 2.0)])
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    assert len(Game().triangles("Shed")) == 48
    assert bpy.context.mode == "EDIT_MESH"


def test_a_scene_full_of_the_artists_things_stays_as_it_was():
    ops.build_track_mesh()
    ops.bake_race(cars=2, laps=1)
    mine = Belongings(random.Random(3), parts.TRACK, 1.0)
    for _ in range(25):
        mine.add()
    surface = bpy.data.objects["Circuit Surface"]
    if "Bumps" not in surface.vertex_groups:
        things.paint(surface, range(len(surface.data.polygons)))
    blender.markers()[3].location.y += 8
    before, owned = file_state(), mine.state()
    game = Game()
    assert differences(before, file_state()) == []
    mine.assert_same(owned)
    points = terrains.on_road(blender.level().track(), (-0.9, 0.9), count=200)
    kinds, gap = game.colliders().under(points)
    assert ("road", "asphalt") in kinds
    assert gap < 0.06, "nothing of the artist's is in a car's way"
