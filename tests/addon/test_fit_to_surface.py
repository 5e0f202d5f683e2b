"""Fit to Surface, in scenes as artists have them."""

from dataclasses import replace

import numpy as np
import pytest

from support import blender, things
from support.blender import bpy, installed, ops
from support.modelled import TURN, edge_errors, eight, ground, road, winding
from support.roadworks import bezier, modelled, poly
from support.state import differences, file_state
from support.tracks import ring
from trackwright import Level, compile_track

RING = road(100 * np.cos(TURN), 100 * np.sin(TURN))


def track():
    return blender.level().track()


def assert_on(true, size=1.0):
    across, up = edge_errors(track(), true)
    assert across < 0.5 * size
    assert up < 0.15 * size
    assert compile_track(track()).diagnostics == ()


def draw(true, **how):
    (part,) = blender.add(Level((replace(true.drawn(**how), shape="smooth"),)))
    blender.select(1, part=part)
    return part


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_rough_nodes_find_a_moved_road_among_other_things(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    true = winding(1)
    obj = modelled("Road", (true.quads((-1, 0, 1)) - (5, 6, 7)) / (-2, 2, 2), triangulate=True)
    obj.location, obj.scale = np.array((5, 6, 7)) / scale, np.array((-2, 2, 2)) / scale
    modelled("Walls", true.quads((1.3, 1.3), lifts=(-1, 2)) / scale)
    modelled("Ground", ground() / scale)
    things.camera()
    draw(true, level=0.0)
    objects = blender.markers()
    assert ops.fit_to_surface() == {"FINISHED"}
    assert_on(true)
    assert objects.items() < blender.markers().items()
    assert len(track().nodes) < 45


@pytest.mark.parametrize("named", [{}, {"material": "Asphalt"}, {"surface": "Land"}])
def test_a_road_that_is_only_a_material_is_found(named):
    true = winding(2)
    verges = np.concatenate([true.quads((-4, -1)), true.quads((1, 4))])
    modelled("Land", ("Grass", verges), ("Asphalt", true.quads()))
    draw(true)
    ops.fit_to_surface(**named)
    assert_on(true)


def test_each_stretch_keeps_to_its_own_deck_at_a_bridge():
    true = eight()
    modelled("Road", true.quads()).modifiers.new("Slab", "SOLIDIFY").thickness = 0.8
    draw(true, level=0.0)
    ops.fit_to_surface()
    assert_on(true)


def test_a_name_chooses_between_two_roads():
    upper = road(101 * np.cos(TURN), 101 * np.sin(TURN), 20.0, width=13.0)
    modelled("Lower", ("Old", RING.quads()))
    modelled("Upper", ("New", upper.quads())).parent = things.thing("Flyover")
    draw(RING)
    for named, true in (({"surface": "Flyover"}, upper), ({"material": "Old"}, RING)):
        ops.fit_to_surface(**named)
        assert_on(true)


def test_a_bevelled_curve_is_a_surface():
    profile = poly("Profile", [(-6, 0), (6, 0)])
    points = RING.at(0, lift=3)[::100]
    bezier(points, bevel_mode="OBJECT", bevel_object=profile)
    draw(RING)
    ops.fit_to_surface()
    assert [(x.width, x.position[2]) for x in track().nodes] == [
        pytest.approx((12, 3), abs=0.05)
    ] * len(track().nodes)


def test_a_road_of_instanced_pieces_is_found_in_a_forest(monkeypatch):
    kit = bpy.data.collections.new("Kit")
    piece = modelled("Piece", RING.part(0, 1 / 12).quads())
    bpy.context.scene.collection.objects.unlink(piece)
    kit.objects.link(piece)
    for i in range(12):
        holder = things.thing("Bend")
        holder.instance_type, holder.instance_collection = "COLLECTION", kit
        holder.rotation_euler.z = i * np.pi / 6
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=3, location=(0, 0, 2))
    tree, forest = bpy.context.object, modelled("Forest", ground(cells=20))
    tree.parent, forest.instance_type = forest, "VERTS"
    monkeypatch.setattr(installed("addon.scene.modelled"), "_MOST_TRIANGLES", 5000)
    draw(RING)
    ops.fit_to_surface()
    assert_on(RING)


def test_its_own_road_and_cars_are_looked_through_and_that_road_is_hidden():
    (part,) = blender.add(Level((replace(ring(12, 102, width=8), shape="smooth"),)))
    ops.bake_race(cars=2, laps=1)
    own = part.trackwright_track.mesh
    with pytest.raises(RuntimeError, match="The scene has no visible faces"):
        ops.fit_to_surface()
    true = replace(RING, centres=RING.at(0, lift=-2))
    modelled("Road", true.quads())
    ops.fit_to_surface(hide_mesh=False)
    assert_on(true)
    assert (own.visible_get(), own.hide_render) == (True, False)
    ops.fit_to_surface()
    assert (own.visible_get(), own.hide_render) == (False, True)
    assert max(vertex.co.z for vertex in own.data.vertices) < -1.5


def test_a_copy_of_its_own_road_is_the_artists():
    (part,) = blender.add(Level((replace(ring(12), shape="smooth"),)))
    ops.build_track_mesh()
    copy = part.trackwright_track.mesh.copy()
    copy.data, copy.location.z = copy.data.copy(), 4.0
    part.objects.link(copy)
    ops.fit_to_surface()
    assert_on(replace(RING, centres=RING.at(0, lift=4)))


def test_a_slot_car_track_is_fitted_and_gets_a_model_car():
    true = winding().scaled(0.05)
    modelled("Road", true.quads())
    modelled("Table", ground() * 0.05)
    draw(true, width=10.0)
    ops.fit_to_surface()
    assert_on(true, size=0.05)
    assert track().vehicle.width < 0.25


def test_a_finer_tolerance_adds_more_nodes():
    modelled("Road", winding().quads(every=2))
    draw(winding())
    ops.fit_to_surface()
    count = len(track().nodes)
    ops.fit_to_surface(tolerance=0.08)
    assert len(track().nodes) > count
    assert edge_errors(track(), winding())[0] < 0.15


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ({}, "No road lies under or near node 1; move it onto the road"),
        ({"surface": "Far"}, "No road lies under or near node 1"),
        ({"surface": "Ground"}, "No road lies under or near node 1"),
        ({"surface": "Nothing"}, "The scene has no object called Nothing"),
        ({"surface": "Hidden"}, "Hidden has no visible faces"),
        ({"surface": "Circuit Surface"}, "Circuit Surface is Trackwright's own"),
        ({"material": "Nothing"}, "There is no material called Nothing"),
        ({"material": "Paint"}, "no visible faces with the material Paint"),
    ],
)
def test_a_surface_that_is_not_found_changes_nothing(named, cause):
    things.terrain(-1)
    modelled("Far", RING.quads()).location.x = 500
    modelled("Hidden", ("Paint", RING.quads())).hide_set(True)
    draw(RING)
    ops.build_track_mesh()
    before = file_state()
    with pytest.raises(RuntimeError, match=cause):
        ops.fit_to_surface(**named)
    assert differences(before, file_state()) == []


def test_a_road_that_is_banked_past_the_limit_changes_nothing():
    true = road(100 * np.cos(TURN), 100 * np.sin(TURN), bank=66 * np.sin(TURN / 2) ** 2)
    modelled("Road", true.quads(every=2))
    draw(true)
    before = file_state()
    with pytest.raises(RuntimeError, match=r"banked by 6\d° at or after node \d+, and the limit"):
        ops.fit_to_surface()
    assert differences(before, file_state()) == []
