import gc
from dataclasses import replace

import numpy as np
import pytest

from support import bakes, blender, towns
from support.bakes import cars, matrices, outdated, places
from support.blender import bpy, ops
from support.tracks import ring
from throwaway import installed
from trackwright import Level, Traffic, TrafficSettings, compile_roads
from trackwright.city.generate import city_grid


def built(role):
    return bakes.stored.objects_of(bakes.bake("traffic"), role)


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_cars_and_lights_play_the_simulation_after_a_reopening(scale, tmp_path):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level(roads=towns.star(control="light")))
    ops.bake_traffic(cars=6, seconds=45, seed=2)
    blender.save_and_reopen(tmp_path)
    traffic = Traffic(blender.level().roads, TrafficSettings(cars=6, seconds=45, seed=2))
    assert bakes.stored.last_report(bpy.context.scene, "traffic") == str(traffic.run())
    recording, lines, frames = traffic.recording(), traffic.network.stop_lines, range(1, 1082, 24)
    assert places(cars("traffic"), frames) * scale == pytest.approx(
        recording.positions[::10], abs=6e-3
    )
    posts = np.array([line.post for line in lines])
    assert places(built("signal"), [1])[0] * scale == pytest.approx(posts, abs=1e-3)
    lit = matrices(built("lamp"), frames)[..., 2, 2].reshape(len(frames), len(lines), 3) > 0.5
    assert (lit.sum(axis=-1) == 1).all()
    assert (lit.argmax(axis=-1) == recording.signals[::10, [line.group for line in lines]]).all()
    assert set(lit.argmax(axis=-1)[:, 0]) == {0, 1, 2}
    red, yellow, green = (lamp.active_material.diffuse_color for lamp in built("lamp")[:3])
    assert red[0] > 0.9 > yellow[1] > red[1]
    assert green[1] > 0.9 > green[0]
    assert len({car.data for car in cars("traffic")}) == 5
    assert outdated("traffic") is None


def test_a_car_never_spins_where_its_heading_wraps():
    blender.add(Level(roads=towns.roundabout()))
    ops.bake_traffic(cars=8, seconds=30)
    noses = matrices(cars("traffic"), np.arange(1, 720, 1.5))[..., :2, 0]
    assert np.linalg.norm(np.diff(noses, axis=0), axis=-1).max() < 0.2


def test_stop_signs_face_the_cars_that_they_stop():
    roads = towns.star(control="stop", side="left")
    blender.add(Level(roads=roads))
    ops.bake_traffic(cars=1, seconds=1)
    headings = [line.heading for line in compile_roads(roads).stop_lines]
    assert [sign.rotation_euler.z for sign in built("signal")] == pytest.approx(headings)
    assert {sign.data.name for sign in built("signal")} == {"Stop Sign"}
    assert not built("lamp")


def test_lights_change_in_gltf(tmp_path):
    blender.add(Level(roads=towns.star((0, 90, 180), control="light")))
    ops.bake_traffic(cars=1, seconds=25)
    curves = bakes.gltf_curves(tmp_path)
    for lamp in built("lamp")[:3]:
        sizes = curves[lamp.name, "scale"]
        assert (sizes.min(), sizes.max()) == pytest.approx((0, 1), abs=0.002)


def test_traffic_and_a_race_are_baked_and_cleared_side_by_side():
    blender.add(Level((ring(16, 40),), towns.star()))
    scene = bpy.context.scene
    ops.bake_race(cars=2, laps=1)
    race, end = blender.snapshot(), scene.frame_end
    ops.bake_traffic(cars=3, seconds=2)
    assert scene.frame_end == end
    scene.trackwright_traffic.seconds = 40
    ops.bake_traffic(cars=2)
    assert (scene.frame_end, len(cars()), len(cars("traffic"))) == (961, 2, 2)
    blender.markers(blender.parts.ROADS)[2].location.x += 5
    assert (outdated("race"), outdated("traffic")) == (None, "The roads have changed")
    ops.clear_bake(kind="traffic")
    assert blender.snapshot()[1:] == race[1:]


def test_asking_for_more_cars_than_fit_says_how_many_do():
    blender.add(Level(roads=towns.star((0, 120, 240), length=40)))
    before = blender.snapshot()
    with pytest.raises(RuntimeError, match=r"Only \d+ cars fit") as refusal:
        ops.bake_traffic(cars=500)
    assert blender.snapshot() == before
    ops.bake_traffic(seconds=1)
    assert f"Only {len(cars('traffic'))} cars" in str(refusal.value)


def lit_grid(blocks=2):
    """Its junctions differ in their timing, and it is turned and tilted."""
    roads = city_grid(blocks, blocks, (60, 60), control="light")
    waypoints = [
        replace(each, position=(0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y, x / 30), green=6 + i % 2)
        for i, each in enumerate(roads.waypoints)
        for x, y, _ in [each.position]
    ]
    waypoints[1] = replace(waypoints[1], control="stop")
    return replace(roads, waypoints=tuple(waypoints))


@pytest.fixture
def instancing(monkeypatch):
    """Have a small town count as a large one."""
    return lambda: monkeypatch.setattr(installed("addon.bake.signals"), "MOST_POSTS", 0)


def shown(frame):
    """Each mesh of a sign or a lit lamp that the viewport draws, with its place and heading."""
    bpy.context.scene.frame_set(frame)
    found = set()
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        obj, matrix = each.object.original, each.matrix_world
        signal = obj.trackwright_role in {"signal", "signals", "lamp"}
        if signal and obj.instance_type == "NONE" and matrix.median_scale > 0.5:
            found.add((obj.data.name, *matrix.translation[:], *matrix.col[0][:3]))
    return found


def assert_alike(found, expected):
    for these, those in ((found, expected), (expected, found)):
        for name, *pose in these:
            others = np.array([each[1:] for each in those if each[0] == name])
            assert np.abs(others - pose).max(axis=1).min() < 2e-3 * max(np.abs(pose).max() / 100, 1)


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_instanced_signs_and_lights_look_as_objects_do(scale, instancing, tmp_path):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level(roads=lit_grid()))
    before, frames = blender.snapshot(), (1, 160, 200, 300, 450)
    ops.bake_traffic(cars=1, seconds=20)
    expected = [shown(frame) for frame in frames]
    assert len({frozenset(each) for each in expected}) == len(frames)
    instancing()
    for _ in range(2):
        ops.bake_traffic(cars=1, seconds=20)
    assert not built("signal")
    blender.save_and_reopen(tmp_path)
    for frame, each in zip(frames, expected, strict=True):
        assert_alike(shown(frame), each)
    bpy.context.scene.frame_set(1)
    ops.clear_bake(kind="traffic")
    assert blender.snapshot()[1:] == before[1:]


def test_a_larger_town_has_no_more_objects():
    counts = []
    for blocks in (5, 7):
        bpy.ops.wm.read_homefile(use_empty=True)
        blender.add(Level(roads=city_grid(blocks, blocks, (60, 60), control="light")))
        ops.bake_traffic(cars=1, seconds=1)
        counts.append(len(bakes.bake("traffic").collection.objects))
    assert counts[0] == counts[1] < 30


def test_posts_that_the_artist_has_worked_on_stay_among_instances(instancing):
    blender.add(Level(roads=lit_grid()))
    ops.bake_traffic(cars=1, seconds=1)
    moved, hung = built("signal")[0], built("lamp")[-1]
    moved.location.x += 2
    banner = bpy.data.objects.new("Banner", None)
    banner.parent = hung
    bpy.context.scene.collection.objects.link(banner)
    expected = shown(1)
    instancing()
    for _ in range(2):
        ops.bake_traffic(cars=1, seconds=1)
        assert built("signal") == [moved, hung.parent]
        assert_alike(shown(1), expected)


def test_instanced_lights_change_in_gltf(instancing, tmp_path):
    blender.add(Level(roads=towns.star((0, 90, 180, 270), control="light")))
    instancing()
    ops.bake_traffic(cars=1, seconds=45)
    curves = bakes.gltf_curves(tmp_path)
    nodes = bakes.gltf_of(tmp_path)[0]["nodes"]
    for lamp in built("lamp"):
        sizes = curves[lamp.name, "scale"]
        assert (sizes.min(), sizes.max()) == pytest.approx((0, 1), abs=0.002)
        node = next(each for each in nodes if each["name"] == lamp.name)
        domes = [nodes[i] for i in node["children"]]
        for each in domes:
            assert "mesh" in each
            assert each.get("scale", [1] * 3) == pytest.approx([1] * 3, abs=0.01)
            assert (each["name"], "scale") not in curves
        assert max(np.linalg.norm(each.get("translation", [0])) for each in domes) > 5


def test_a_bake_puts_off_full_collections_and_then_restores_them_even_if_it_fails():
    blender.add(Level(roads=towns.star()))
    before, generations = gc.get_threshold(), []

    def note(_phase, info):
        generations.append((info["generation"], gc.get_threshold()[2]))

    gc.callbacks.append(note)
    gc.set_threshold(700)  # Python's own. With the tests' higher one, this bake collects nothing.
    try:
        ops.bake_traffic(cars=1, seconds=1)
    finally:
        gc.callbacks.remove(note)
        gc.set_threshold(before[0])
    assert any(generation < 2 and threshold > 1e6 for generation, threshold in generations)
    assert gc.get_threshold() == before
    with pytest.raises(RuntimeError, match="timeline holds"):
        ops.bake_traffic(cars=1, seconds=50_000)
    assert gc.get_threshold() == before
