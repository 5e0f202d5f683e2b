"""Auto Bank, and cars on a bank or on a slot-car track, in Blender."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support import blender
from support.bakes import cars, matrices
from support.blender import bpy, ops
from support.filming import wheels_of
from support.tracks import circuit, ring, sprint
from throwaway import installed
from trackwright import VEHICLES, Level, compile_track

SLOT_CARS = replace(ring(40, 3.2, width=0.5), vehicle=VEHICLES["model"], run_off=0.15)


def banks():
    return [node.bank for node in blender.level().track().nodes]


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_auto_bank_acts_on_the_selection_or_on_all(unit):
    bpy.context.scene.unit_settings.scale_length = unit
    blender.add(Level((ring(24),)))
    blender.select(2, 3)
    ops.auto_bank(speed=40 / unit, limit=math.radians(60))
    assert banks() == pytest.approx([0, 58.5, 58.5, *[0] * 21], abs=0.15)
    ops.auto_bank(speed=20 / unit, whole=True)
    assert banks() == pytest.approx([22.2] * 24, abs=0.15)
    blender.select(1)
    ops.auto_bank(speed=80 / unit, limit=math.radians(60))
    assert banks() == pytest.approx([60] * 24)


@pytest.mark.parametrize(("track", "bank"), [(ring(24), 17.4), (SLOT_CARS, 7.3)])
def test_auto_bank_suits_the_vehicle_unless_it_is_given_a_speed(track, bank):
    blender.add(Level((track,)))
    ops.auto_bank()
    assert banks()[0] == pytest.approx(bank, abs=0.15)


@pytest.mark.parametrize("size", [1.0, 0.05])
def test_auto_bank_levels_a_long_straight_of_three_nodes_and_leaves_its_course(size):
    points = [(0, 0), (200, 0), (400, 0), (440, 40), (400, 80), (200, 80), (0, 80), (-40, 40)]
    track = circuit([(x * size, y * size) for x, y in points], width=10 * size)
    blender.add(Level((replace(track, shape="smooth"),)))
    before = compile_track(blender.level().track())
    for _ in range(2):
        ops.auto_bank(speed=20 * size**0.5)
        after = compile_track(blender.level().track())
        assert len(after.track.nodes) == 12
    x = after.centres[:, 0] / size
    assert np.abs(after.banks[(x > 49) & (x < 351)]).max() < 0.2
    assert after.banks[(x < 0) | (x > 400)].min() > 15
    assert after.length == pytest.approx(before.length, rel=1e-3)


def test_a_limit_that_is_too_steep_is_refused_and_changes_nothing():
    blender.add(Level((ring(24, bank=5),)))
    before = blender.snapshot()
    with pytest.raises(RuntimeError, match="70° is past the limit; use 0° to 60°"):
        ops.auto_bank(limit=math.radians(70))
    assert blender.snapshot() == before


def off_the_cone(played, bank):
    """How far each object's up is from that of a ring with that bank, in degrees."""
    inward = -played[..., :2, 3] / np.linalg.norm(played[..., :2, 3], axis=-1, keepdims=True)
    lean = math.radians(bank)
    cosines = np.sum(played[..., :2, 2] * inward, -1) * math.sin(lean)
    return np.degrees(np.arccos(np.minimum(cosines + played[..., 2, 2] * math.cos(lean), 1)))


def test_baked_cars_roll_with_the_bank_from_the_grid_on():
    blender.add(Level((ring(200, 60, bank=25),)))
    ops.bake_race(cars=3, laps=1)
    played = matrices(cars(), range(1, bpy.context.scene.frame_end, 7))
    assert off_the_cone(played, 25).max() < 1


@pytest.mark.parametrize(("preset", "size"), [("touring", 1.0), ("model", 0.05)])
def test_baked_tyres_touch_the_road_mesh_as_its_bank_comes_and_goes(preset, size):
    from mathutils.bvhtree import BVHTree

    track = replace(ring(6, 90 * size, width=10 * size), shape="smooth", vehicle=VEHICLES[preset])
    nodes = [replace(node, bank=25 * (node.id % 3 > 0)) for node in track.nodes]
    blender.add(Level((replace(track, nodes=tuple(nodes)),)))
    ops.bake_race(cars=3, laps=1)
    road, length = bpy.data.objects["Circuit Surface"].data, track.vehicle.length
    asphalt = [face.vertices[:] for face in road.polygons if face.material_index == 0]
    tree = BVHTree.FromPolygons([each.co for each in road.vertices], asphalt)
    wheels = [wheel for car in cars() for wheel in wheels_of(car)]
    played = matrices([*cars(), *wheels], range(1, bpy.context.scene.frame_end, 5))
    ups = np.repeat(played[:, :3, :3, 2], 4, axis=1)
    points = (played[:, 3:, :3, 3] - ups * np.ptp(wheels[0].bound_box, axis=0)[2] / 2).reshape(
        -1, 3
    )
    depths = [tree.ray_cast((x, y, z + length), (0, 0, -1))[3] for x, y, z in points.tolist()]
    gaps = np.array([each - length for each in depths if each is not None])
    assert len(gaps) > 0.95 * len(points)
    assert np.abs(gaps).max() < 0.004 * length


def test_a_test_drive_uses_the_bank_and_its_ghost_leans():
    def turned(bank):
        bpy.ops.wm.read_homefile(use_empty=True)
        track = sprint([(0, 0), (900, 0)], width=300, bank=bank)
        (part,) = blender.add(Level((track,)))
        scene = bpy.context.scene
        race = installed("addon.operators.race").new_race(
            scene, part, blender.own(track), human=True, cars=1
        )
        drive = installed("addon.viewport.drive_session").Drive(race)
        for keys, seconds in (({"W"}, 9), ({"A"}, 0.5)):
            drive.held = keys
            assert drive.glimpse(0).rotation[0] == pytest.approx(-math.radians(bank))
            for _ in range(round(seconds * 10)):
                drive.advance(0.1)
        installed("addon.scene.runs").keep_run(scene, part, race.recording(), 0, None)
        return drive.state.heading

    assert 2 * turned(0) < turned(25)
    ops.bake_ghost()
    up = matrices(cars("ghost"), [1, 60, 150])[:, 0, :3, 2]
    assert np.abs(up - (0, math.sin(math.radians(25)), math.cos(math.radians(25)))).max() < 0.01


def test_the_chase_camera_keeps_close_to_a_model_even_after_larger_cars():
    (part,) = blender.add(Level((replace(SLOT_CARS, vehicle=VEHICLES["kart"]),)))
    ops.bake_race(cars=1, laps=1)
    ops.chase_camera(car=0)
    installed("addon.scene.writer").write_part(part, blender.parts.TRACK, blender.own(SLOT_CARS), 1)
    ops.bake_race(cars=2, laps=1)
    scene = bpy.context.scene
    for camera, car in matrices([scene.camera, cars()[0]], range(1, scene.frame_end, 5)):
        x, y, z, _ = np.linalg.inv(camera) @ car[:, 3]
        assert abs(x) < 0.01
        assert max(3 * abs(y), 4 * scene.camera.data.clip_start) < -z < 1
        assert camera[2, 3] < 0.3
    assert cars()[0].dimensions[:] == pytest.approx((0.45, 0.18, 0.127), abs=0.005)


def test_a_slot_car_track_with_no_preset_chosen_bakes_model_cars(capsys):
    blender.add(Level((ring(40, 3.2, width=0.5),)))
    ops.bake_race(laps=1)
    assert "model cars raced" in capsys.readouterr().out
    assert len(cars()) > 4
    assert cars()[0].dimensions[0] == pytest.approx(0.45, abs=0.005)
