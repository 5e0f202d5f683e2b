import numpy as np
import pytest

from support import bakes, blender, towns
from support.bakes import cars, matrices, outdated, places
from support.blender import bpy, ops
from support.tracks import ring
from trackwright import Level, Traffic, TrafficSettings, compile_roads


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
