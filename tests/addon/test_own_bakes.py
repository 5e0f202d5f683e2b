"""Baking again and clearing keep whatever the artist has built on a bake."""

import numpy as np
import pytest

from support import bakes, blender, things, towns
from support.bakes import cars
from support.blender import bpy, ops
from support.state import differences, file_state, keys, mesh_state
from support.things import camera, constrain, thing, worlds
from support.tracks import ring
from trackwright import Level

BAKES = {
    "race": lambda **more: ops.bake_race(**{"laps": 1, "cars": 3, **more}),
    "traffic": lambda **more: ops.bake_traffic(**{"seconds": 4, "cars": 3, **more}),
}


@pytest.fixture(autouse=True)
def _level(_empty_scene):
    blender.add(Level((ring(10, 20),), towns.star(control="light")))


def relative(obj, car):
    return np.array([np.linalg.inv(b) @ a for a, b in worlds([obj, car], (1, 40, 80))])


def film(car):
    return camera("On Board", parent=car, location=(0, 0, 2)), constrain(camera(), "TRACK_TO", car)


@pytest.mark.parametrize("kind", BAKES)
def test_baking_again_keeps_the_cars_and_all_that_is_tied_to_them(kind):
    BAKES[kind]()
    before, collection, names = cars(kind), bakes.bake(kind).id_data, blender.snapshot()[1]
    path, (riding, tripod) = worlds(before, [80]), film(before[1])
    before[1].modifiers.new("Soft", "BEVEL")
    before[1].material_slots[0].material = livery = bpy.data.materials.new("Livery")
    before[1].keyframe_insert("hide_render", frame=7)
    collection.objects.link(note := bpy.data.objects.new("Note", None))
    BAKES[kind](seed=5)
    assert (cars(kind), bakes.bake(kind).id_data) == (before, collection)
    assert abs(worlds(before, [80]) - path).max() > 0.01
    assert (riding.parent, tripod.constraints[0].target) == (before[1], before[1])
    assert relative(riding, before[1])[:, :3, 3] == pytest.approx(
        np.tile((0, 0, 2), (3, 1)), abs=1e-3
    )
    assert (before[1].modifiers.keys(), before[1].material_slots[0].material) == (["Soft"], livery)
    assert ("hide_render", 0) in keys(before[1])
    assert note.users_collection == (collection,)
    assert all(names[each] == blender.snapshot()[1][each] for each in ("meshes", "actions"))


@pytest.mark.parametrize("kind", BAKES)
def test_a_car_that_is_kept_drives_the_new_bake(kind):
    BAKES[kind](seed=5)
    wanted = worlds(cars(kind), (1, 40, 80))
    ops.clear_bake(kind=kind)
    BAKES[kind](cars=2)
    cars(kind)[0].parent, cars(kind)[1].rotation_mode = thing(location=(9, 9, 9)), "QUATERNION"
    BAKES[kind](seed=5)
    assert worlds(cars(kind), (1, 40, 80)) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("kind", BAKES)
@pytest.mark.parametrize("fewer", [True, False])
def test_a_filmed_car_waits_unseen_for_the_next_bake(kind, fewer, tmp_path):
    BAKES[kind]()
    name, rig = cars(kind)[2].name, film(cars(kind)[2])
    path = worlds(cars(kind), (1, 80))
    bpy.context.scene.frame_set(40)
    before = worlds(rig, [40])
    BAKES[kind](cars=2) if fewer else ops.clear_bake(kind=kind)
    blender.save_and_reopen(tmp_path)
    rig = [bpy.data.objects[each] for each in ("On Board", "My Camera")]
    assert worlds(rig, [40]) == pytest.approx(before, abs=1e-3)
    assert (rig[0].parent.name, rig[0].parent.visible_get()) == (f"Former {name}", False)
    assert rig[0].parent.users_collection[0].hide_render
    BAKES[kind]()
    car = cars(kind)[2]
    assert (rig[0].parent, rig[1].constraints[0].target, car.name) == (car, car, name)
    assert car.users_collection == (bakes.bake(kind).id_data,)
    assert car.material_slots[0].material.name == "Trackwright Paint Yellow"
    assert worlds(cars(kind), (1, 80)) == pytest.approx(path)
    bpy.data.batch_remove(rig)
    ops.clear_bake(kind=kind)
    assert not [obj for obj in bpy.data.objects if obj.trackwright_role]
    assert not [*bpy.data.meshes, *bpy.data.actions, *bpy.data.materials]
    assert bpy.data.collections.keys() == ["Circuit", "Roads"]


def test_a_camera_follows_its_car_from_one_model_to_another():
    settings = bpy.context.scene.trackwright_race
    BAKES["race"]()
    riding, tripod = film(cars()[0])
    settings.model, settings.object = "OBJECT", things.terrain(0)
    BAKES["race"]()
    assert riding.parent == tripod.constraints[0].target == cars()[0]
    body = camera("On Body", parent=bpy.data.objects["Car 0 Ground"])
    BAKES["race"](seed=2)
    assert body.parent.name == "Car 0 Ground"
    assert body.parent.parent.parent == cars()[0]
    settings.model = "BUILT_IN"
    BAKES["race"]()
    assert riding.parent == body.parent.parent.parent == cars()[0]
    assert not body.parent.visible_get()


def test_what_hangs_from_a_traffic_light_stays_on_it():
    BAKES["traffic"]()
    posts = bakes.stored.objects_of(bakes.bake("traffic"), "signal")
    sign = thing(parent=posts[1], location=(0, 0, 3))
    before = worlds([sign])
    BAKES["traffic"](seconds=45)
    assert bakes.stored.objects_of(bakes.bake("traffic"), "signal") == posts
    assert worlds([sign]) == pytest.approx(before)
    lamps = [obj for obj in posts[1].children if obj != sign]
    assert len({tuple(each) for each in worlds(lamps, range(1, 1080, 24))[..., 2, 2]}) == 3


def test_the_chase_camera_is_the_same_one_after_a_rebake():
    scene = bpy.context.scene
    BAKES["race"]()
    ops.chase_camera(car=1)
    chase, scene.camera = scene.camera, camera()
    chase.data.lens = 85
    scene.timeline_markers.new("Cut", frame=30).camera = chase
    BAKES["race"](seed=3)
    assert (chase.data.lens, chase.parent) == (85, cars()[1])
    ops.clear_bake()
    assert scene.timeline_markers["Cut"].camera.data.lens == 85


def test_edited_paint_and_an_edited_body_outlive_the_bake(tmp_path):
    BAKES["race"]()
    paint, body = cars()[0].material_slots[0].material, cars()[0].data
    paint.node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 1
    body.vertices[0].co.z += 1
    shape = mesh_state(body)
    BAKES["race"](seed=1)
    assert cars()[0].data == body
    ops.clear_bake()
    blender.save_and_reopen(tmp_path)
    assert [mesh_state(each) for each in bpy.data.meshes] == [shape]
    BAKES["race"]()
    shader = cars()[0].material_slots[0].material.node_tree.nodes["Principled BSDF"]
    assert shader.inputs["Metallic"].default_value == 1


def test_clearing_gives_back_the_artists_frame_range(tmp_path):
    bpy.context.scene.frame_end = 77
    BAKES["race"]()
    BAKES["traffic"]()
    BAKES["race"](laps=2)
    blender.save_and_reopen(tmp_path)
    scene = bpy.context.scene
    ops.clear_bake(kind="race")
    assert scene.frame_end == 97
    ops.clear_bake(kind="traffic")
    assert scene.frame_end == 77
    for then in (lambda: None, BAKES["race"]):
        BAKES["race"]()
        scene.frame_end = 55
        then()
        ops.clear_bake()
        assert scene.frame_end == 55


@pytest.mark.parametrize(
    ("kind", "more"), [("race", {"laps": 9000}), ("traffic", {"seconds": 50_000})]
)
def test_a_bake_that_the_timeline_cannot_hold_is_refused(kind, more):
    with pytest.raises(RuntimeError, match="The timeline holds 43,691 s of 3 cars"):
        BAKES[kind](**more)


def unwrap(car):
    car.data.uv_layers[0].uv[0].vector.x += 1


def reassign(car):
    car.data.polygons[0].material_index = 2


def group(car):
    car.vertex_groups.new().add([0], 1, "REPLACE")


@pytest.mark.parametrize("kind", BAKES)
@pytest.mark.parametrize("paint", [unwrap, reassign, group, lambda car: car.data.shade_smooth()])
def test_a_painted_body_stays_on_its_car(kind, paint):
    BAKES[kind]()
    paint(cars(kind)[0])
    before = mesh_state(cars(kind)[0].data)
    for seed in (1, 2):
        BAKES[kind](seed=seed)
        assert mesh_state(cars(kind)[0].data) == before


def test_a_car_that_has_been_worked_on_comes_back_whole(tmp_path):
    BAKES["race"]()
    car = cars()[2]
    car.name, car.material_slots[0].material = "Hero", bpy.data.materials.new("Livery")
    car.modifiers.new("Soft", "BEVEL")
    car.keyframe_insert("scale", frame=5)
    own = keys(car)["scale", 0]
    for leave in (lambda: BAKES["race"](cars=2), ops.clear_bake):
        leave()
        assert [path for path, _ in keys(bpy.data.objects["Hero"])] == ["scale"] * 3
        blender.save_and_reopen(tmp_path)
        BAKES["race"]()
        car = cars()[2]
        assert (car.name, car.modifiers.keys(), keys(car)["scale", 0]) == ("Hero", ["Soft"], own)
        assert (car.material_slots[0].material.name, car.visible_get()) == ("Livery", True)
    ops.clear_bake()
    bpy.data.objects.remove(bpy.data.objects["Hero"])
    BAKES["race"]()
    assert (cars()[2].name, "Former Race" in bpy.data.collections) == ("Car 2", False)


def test_a_traffic_light_that_has_been_moved_stays_there():
    BAKES["traffic"]()
    posts = bakes.stored.objects_of(bakes.bake("traffic"), "signal")
    posts[0].location.x += 2
    before = worlds(posts, [1])[0, :, :3, 3]
    for obj in blender.markers(blender.parts.ROADS).values():
        obj.location.z += 1
    for _ in range(2):
        BAKES["traffic"]()
        shifts = worlds(posts, [1])[0, :, :3, 3] - before
        assert shifts == pytest.approx(np.array([(0, 0, 0), *[(0, 0, 1)] * 3]), abs=1e-3)


@pytest.mark.parametrize("act", [BAKES["race"], ops.clear_bake])
def test_a_car_whose_strip_is_being_tweaked_refuses_a_new_bake(act):
    BAKES["race"]()
    thing(parent=cars()[1])
    animation = cars()[1].animation_data
    track = animation.nla_tracks.new()
    track.strips.new("Lap", 1, animation.action).select = track.select = True
    animation.nla_tracks.active, animation.use_tweak_mode = track, True
    before = file_state()
    with pytest.raises(RuntimeError, match="An NLA strip of Car 1 is being tweaked"):
        act()
    assert differences(before, file_state()) == []
