"""The chase camera and the trackside cameras."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support import bakes, blender, things, towns
from support.bakes import cars, matrices
from support.blender import bpy, ops
from support.drawings import drawing
from support.filming import add_ground, add_mountain, is_clear, tree_of
from support.state import differences, file_state
from support.tracks import ring, sprint
from throwaway import PACKAGE
from trackwright import VEHICLES, Level


def frames(step=1):
    return np.arange(1, bpy.context.scene.frame_end, step)


def chased(step=1):
    """The camera's matrices and the car's."""
    ops.bake_race(cars=1, laps=1)
    ops.chase_camera(car=0)
    return matrices([bpy.context.scene.camera, cars()[0]], frames(step)).swapaxes(0, 1)


def trackside():
    return bakes.stored.objects_of(bakes.bake(), "trackside")


def cuts():
    return sorted((x.frame, x.camera.name) for x in bpy.context.scene.timeline_markers if x.camera)


@pytest.mark.parametrize("preset", ["touring", "model"])
def test_the_horizon_is_level_and_steady_on_banks_and_hills(preset):
    blender.add(Level((drawing(1, preset, hills=1, banks=25),)))
    camera, car = chased(0.5)
    assert abs(car[:, 2, 1]).max() > 0.25
    assert abs(camera[::2, 2, 0]).max() < 1e-5
    assert abs(camera[:, 2, 0]).max() < math.radians(0.3 if preset == "model" else 0.1)
    nods = np.degrees(abs(np.diff(camera[::2, 2, 2], 2)))
    assert nods.max() < (0.5 if preset == "model" else 0.05)


@pytest.mark.parametrize(
    ("preset", "size", "scale"), [("kart", 1, 1), ("touring", 1, 0.01), ("model", 0.07, 1)]
)
def test_the_chase_camera_goes_through_the_tunnel_and_never_loses_its_car(preset, size, scale):
    bpy.context.scene.unit_settings.scale_length = scale
    ground = add_mountain(preset, size)
    camera, car = chased()
    trees = tree_of(ground, bpy.data.objects["Circuit Surface"])
    eyes, roofs = (
        camera[:, :3, 3],
        car[:, :3, 3] + car[:, :3, 2] * 0.1 * VEHICLES[preset].length / scale,
    )
    assert all(is_clear(trees, eye, roof) for eye, roof in zip(eyes, roofs, strict=True))
    near = bpy.context.scene.camera.data.clip_start
    assert min(tree.find_nearest(eye)[3] for tree in trees for eye in eyes) > near
    inside = eyes[(abs(eyes[:, 0]) < 9 * size / scale) & (eyes[:, 1] > 0)]
    assert len(inside) > 3
    assert inside[:, 2].max() * scale < size * (3 + 0.65 * 8)


def test_a_tunnel_through_a_hill_that_was_never_fitted_is_followed_too():
    track = sprint([(-150, 0), (-60, 0), (60, 0), (150, 0)], width=4)
    nodes = [replace(x, span="tunnel" if x.id == 2 else "ground") for x in track.nodes]
    blender.add(Level((replace(track, nodes=tuple(nodes)),)))
    add_ground(lambda x, y: 9 * np.exp(-(x**2) / 600) - 0.1, 200)
    eyes = chased()[0][:, :3, 3]
    assert eyes[abs(eyes[:, 0]) < 60, 2].max() < 0.65 * 4


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_the_chase_camera_rises_over_ground_that_a_modifier_heaps_on_the_road(scale):
    bpy.context.scene.unit_settings.scale_length = scale
    blender.add(Level((sprint([(-150, 0), (0, 0), (150, 0)]),)))
    ground = add_ground(
        lambda x, y: 3 * np.exp(-(x**2) / 200) + (-140 - x).clip(0) - 3, 200, size=1 / scale
    )
    lift = ground.modifiers.new("Lift", "DISPLACE")
    lift.direction, lift.mid_level, lift.strength = "Z", 0, 2.9 / scale
    for vertex in ground.data.vertices:
        vertex.co.z += 4 / scale * math.exp(-((vertex.co.x * scale) ** 2) / 200)
    eyes = chased()[0][:, :3, 3]
    (tree,) = tree_of(ground)
    clear = [z - tree.ray_cast((x, y, 50 / scale), (0, 0, -1))[0].z for x, y, z in eyes]
    assert min(clear) * scale > 0.5
    assert eyes[-1, 2] * scale == pytest.approx(3.9, abs=0.1)
    assert abs(np.diff(eyes[:, 2], 2)).max() * scale < 0.1


def test_the_chase_camera_closes_in_to_see_round_a_rock_in_a_hairpin():
    track = replace(ring(8, 5.5, width=5), shape="smooth")
    blender.add(Level((track,)))
    ops.bake_race(cars=1, laps=2)
    path = bakes.places(cars(), frames()[50:])
    radius = np.linalg.norm(path[..., :2], axis=-1).min() - 1.0
    bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=30)
    trees = tree_of(bpy.context.object)
    ops.chase_camera(car=0)
    played = bakes.places([bpy.context.scene.camera, cars()[0]], frames()[70:])
    assert all(is_clear(trees, eye, car + np.array([0, 0, 0.6])) for eye, car in played)


def test_the_chase_camera_ducks_under_the_artists_low_bridge():
    blender.add(Level((sprint([(-150, 0), (0, 0), (150, 0)]),)))
    deck = add_ground(lambda x, y: 0 * x + 2.6, 12, 2)
    camera, car = chased()
    lines = zip(camera[:, :3, 3], car[:, :3, 3] + (0, 0, 1), strict=True)
    assert all(is_clear(tree_of(deck), *each) for each in lines)
    assert camera[abs(camera[:, 0, 3]) < 12, 2, 3].max() < 2.1 < 3.5 < camera[0, 2, 3]


@pytest.mark.parametrize(
    ("preset", "size", "scale"), [("kart", 1, 1), ("touring", 1, 0.01), ("model", 0.07, 1)]
)
def test_trackside_cameras_keep_the_leader_in_clear_view(preset, size, scale):
    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    scene = bpy.context.scene
    scene.unit_settings.scale_length, length = scale, VEHICLES[preset].length / scale
    ground = add_mountain(preset, size)
    ops.bake_race(cars=4, laps=1, seed=1)
    ops.trackside_cameras()
    trees, seen, widths = tree_of(ground, bpy.data.objects["Circuit Surface"]), [], []
    for frame in frames(2).tolist():
        scene.frame_set(frame)
        car, eye = min(cars(), key=lambda x: x["place"]), scene.camera.matrix_world
        middle = car.matrix_world @ Vector((0, 0, 0.15 * length))
        x, y, depth = world_to_camera_view(scene, scene.camera, middle)
        assert max(abs(x - 0.5), abs(y - 0.5)) < 0.45
        assert abs(eye[2][0]) < 1e-5
        seen.append(is_clear(trees, eye.translation, middle))
        widths.append(depth * 36 / scene.camera.data.lens / length)
    assert np.mean(seen) > 0.98
    assert 2 < np.percentile(widths, 5) < np.percentile(widths, 95) < 8
    assert len({name for _, name in cuts()}) >= 4
    eyes = np.array([each.location for each in trackside()])
    outside = eyes[np.hypot(eyes[:, 0], eyes[:, 1] - 70 * size / scale) > 29 * size / scale]
    heights = [z - trees[0].ray_cast((x, y, 99 / scale), (0, 0, -1))[0].z for x, y, z in outside]
    assert min(heights) * scale > size


def test_each_corner_gets_a_camera_on_its_outside():
    corners = [(0, 0), (150, 0), (150, 120), (300, 120)]
    blender.add(Level((sprint([(-60, 0), *corners]),)))
    ops.bake_race(cars=1)
    ops.trackside_cameras()
    eyes = np.array([each.location[:2] for each in trackside()])
    for corner, outward in (((150, 0), (1, -1)), ((150, 120), (-1, 1))):
        offset = min(eyes - corner, key=np.linalg.norm)
        assert np.linalg.norm(offset) < 30
        assert offset @ outward > 5


def test_the_cuts_and_the_zoom_play_without_the_add_on(tmp_path):
    def views():
        scene, found = bpy.context.scene, []
        for frame in frames(20).tolist():
            scene.frame_set(frame)
            found.append((scene.camera.name, scene.camera.data.lens, scene.camera.rotation_euler.z))
        return found

    blender.add(Level((ring(16, 80),)))
    ops.bake_race(cars=2, laps=1)
    ops.trackside_cameras()
    wanted, saved = views(), blender.save_and_reopen(tmp_path)
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    try:
        bpy.ops.wm.open_mainfile(filepath=saved)
        assert views() == wanted
    finally:
        bpy.ops.preferences.addon_enable(module=PACKAGE)
    assert min(len(set(each)) for each in zip(*wanted, strict=True)) > 2


def test_switching_rebaking_and_clearing_leave_the_artists_camera_and_markers(tmp_path):
    blender.add(Level((ring(16, 80),), towns.star()))
    scene = bpy.context.scene
    scene.camera = things.camera()
    scene.timeline_markers.new("Trackside 1", frame=1)
    before = blender.snapshot()
    ops.bake_race(cars=2, laps=1)
    ops.trackside_cameras()
    first, once = cuts(), blender.snapshot()
    ops.trackside_cameras()
    assert (cuts(), blender.snapshot()[2:]) == (first, once[2:])
    ops.chase_camera(car=1)
    scene.frame_set(200)
    assert (cuts(), scene.camera.name) == ([], "Chase Camera")
    ops.bake_race(cars=2, laps=1)
    assert (cuts(), scene.camera.name) == ([], "Chase Camera")
    ops.trackside_cameras()
    cameras = trackside()
    ops.bake_race(cars=2, laps=2)
    assert (trackside(), len(cuts()) > 1.5 * len(first)) == (cameras, True)
    ops.bake_traffic(cars=1, seconds=1)
    assert scene.camera in cameras
    ops.chase_camera(kind="traffic")
    assert not cuts()
    ops.trackside_cameras()
    ops.clear_bake(kind="traffic")
    blender.save_and_reopen(tmp_path)
    ops.clear_bake()
    assert blender.snapshot() == before
    assert (bpy.context.scene.camera.name, len(bpy.data.actions)) == ("My Camera", 0)


def test_a_moved_camera_and_a_moved_cut_are_the_artists(capfd):
    blender.add(Level((ring(16, 80),)))
    scene = bpy.context.scene
    ops.bake_race(cars=1, laps=1)
    ops.trackside_cameras()
    moved = trackside()[1]
    moved.location = (0, 0, 30)
    cut = next(x for x in scene.timeline_markers if x.camera == trackside()[2])
    cut.frame, camera = 7, cut.camera
    ops.bake_race(cars=1, laps=1, seed=1)
    for eye, car in matrices([moved, cars()[0]], frames(30)):
        x, y, z, _ = np.linalg.inv(eye) @ car[:, 3]
        assert (eye[2, 3], math.hypot(x, y) < -0.02 * z) == (30, True)
    ops.chase_camera()
    assert "Your own timeline markers switch the camera too" in capfd.readouterr().out
    ops.clear_bake()
    assert cuts() == [(7, camera.name)]
    assert len(bpy.data.cameras) == 1


def test_a_shorter_track_takes_its_spare_cameras_away():
    blender.add(Level((ring(16, 160),)))
    ops.bake_race(cars=1, laps=1)
    ops.trackside_cameras()
    many = len(trackside())
    for node in blender.markers().values():
        node.location *= 0.25
    ops.bake_race(cars=1, laps=1)
    assert len(bpy.data.cameras) == len(trackside()) < many
    assert all(each.users for each in bpy.data.actions)


def test_trackside_cameras_say_why_they_cannot_be_placed(capfd):
    (part,) = blender.add(Level((ring(16, 40),)))
    with pytest.raises(RuntimeError, match="Bake a race first"):
        ops.trackside_cameras()
    ops.bake_race(cars=1, laps=1)
    ops.trackside_cameras()
    things.terrain(2)
    before = file_state()
    with pytest.raises(RuntimeError, match="No place beside Circuit has a view of it"):
        ops.trackside_cameras()
    assert differences(before, file_state()) == []
    capfd.readouterr()
    ops.bake_race(cars=2, laps=1)
    assert ("No place beside" in capfd.readouterr().out, len(cars())) == (True, 2)
    bpy.data.collections.remove(part)
    with pytest.raises(RuntimeError, match="track is gone"):
        ops.trackside_cameras()
    ops.chase_camera()
