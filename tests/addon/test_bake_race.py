import json
import math
from dataclasses import replace

import numpy as np
import pytest

from support import bakes, blender
from support.bakes import cars, matrices, outdated, places
from support.blender import bpy, ops
from support.shared import circuit_path
from support.tracks import ring, sprint
from throwaway import PACKAGE, installed
from trackwright import Level, Recording, cli, load, save


def add_ring(**settings):
    return blender.add(Level((ring(16, 40, **settings),)))[0]


def board(frame):
    bpy.context.scene.frame_set(frame)
    return installed("addon.viewport.standings").standings(bpy.context.scene, bakes.bake())


@pytest.mark.slow
def test_eight_cars_race_two_laps_of_suzuka_after_a_reopening(tmp_path):
    blender.add(load(circuit_path("Suzuka")))
    ops.bake_race(cars=8, laps=2, seed=1)
    blender.save_and_reopen(tmp_path)
    scene, length = bpy.context.scene, 5803
    path = places(cars(), range(1, scene.frame_end, 12))
    driven = np.linalg.norm(np.diff(path, axis=0), axis=-1).sum(axis=0)
    assert driven / length == pytest.approx([2] * 8, abs=0.2)
    final = board(scene.frame_end)
    assert [row.name for row in final] == [f"Car {c['car']}" for c in bakes.results()["cars"]]
    assert all(row.outcome and row.lap == 2 for row in final)
    assert [row.distance for row in final] == pytest.approx([2 * length] * 8, rel=0.002)
    assert outdated() is None


def test_the_same_seed_gives_the_race_of_the_command_line(tmp_path, capsys):
    blender.add(Level((bakes.with_lay_by(mode="chance"),)))
    ops.bake_race(cars=4, laps=1, seed=7)
    save(blender.level(), tmp_path / "level.json")
    command = ["race", str(tmp_path / "level.json"), "--cars", "4", "--laps", "1", "--seed", "7"]
    capsys.readouterr()
    cli.main([*command, "--json"])
    printed = capsys.readouterr().out
    assert bakes.results()["cars"] == json.loads(printed[printed.index("{") :])["results"]
    cli.main(command)
    assert bakes.stored.last_report(bpy.context.scene, "race") in capsys.readouterr().out


@pytest.mark.parametrize(("fps", "base", "scale"), [(24, 1, 1), (30, 1.5, 0.01), (60, 1, 1)])
def test_the_keys_follow_the_recording_at_any_frame_rate_and_unit_scale(fps, base, scale):
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base, scene.frame_start = fps, base, 10
    scene.unit_settings.scale_length = scale
    add_ring()
    scene.trackwright_race.cars, scene.trackwright_race.seed = 3, 5
    ops.bake_race(laps=2)
    race = installed("core.race.simulation")
    race = race.Race(
        blender.own(blender.level().track()), race.RaceSettings(cars=3, laps=2, seed=5)
    )
    race.run()
    recording, seconds = race.recording(), np.arange(20)
    played = matrices(cars(), 10 + seconds * fps / base)
    assert played[..., :3, 3] * scale == pytest.approx(recording.positions[seconds * 20], abs=6e-3)
    noses = played[..., 0, 0] + 1j * played[..., 1, 0]
    assert abs(noses - np.exp(1j * recording.headings[seconds * 20])).max() < 0.03
    assert cars()[0].dimensions.x * scale == pytest.approx(4.5, abs=0.01)
    assert scene.frame_end == 10 + math.ceil(recording.duration * fps / base - 1e-6)
    for row in board(10 + round(15 * fps / base)):
        wanted = [
            recording.channels[n][300, int(row.name[4:])] for n in ("place", "lap", "progress")
        ]
        assert [row.place, row.lap, row.distance] == pytest.approx(wanted, abs=1e-3)
    winner = race.results().cars[0]
    markers = {each.name: (each.frame - 10) * base / fps for each in scene.timeline_markers}
    assert markers.keys() == {"Start", "Lap 2", "Finish"}
    assert markers["Finish"] == pytest.approx(winner.time, abs=0.06)


def test_cars_follow_height_and_slope_without_jitter():
    track = ring(16, 80)
    nodes = [replace(n, position=(*n.position[:2], 0.15 * n.position[0])) for n in track.nodes]
    blender.add(Level((replace(track, nodes=tuple(nodes)),)))
    ops.bake_race(cars=1, laps=1)
    played = matrices(cars(), range(60, 400))[:, 0]
    path, noses = played[:, :3, 3], played[:, :3, 0]
    assert path[:, 2] == pytest.approx(0.15 * path[:, 0], abs=0.8)
    climbs = np.diff(path[:, 2]) / np.linalg.norm(np.diff(path, axis=0), axis=1)
    assert np.ptp(noses[:, 2]) > 0.2
    assert noses[1:, 2] == pytest.approx(climbs, abs=0.05)
    assert abs(np.diff(noses, 2, axis=0)).max() < 0.005
    # Straight lines between the steps would shake the car by more than its tyres could.
    assert np.linalg.norm(np.diff(path[:, :2], 2, axis=0), axis=1).max() * 24**2 < 13


def test_a_reset_car_is_never_seen_on_its_way_back():
    x = np.concatenate([np.arange(20.0), -100 + np.arange(20.0)])
    positions, level = np.column_stack([x, 0 * x, 0 * x])[:, None], np.zeros((40, 1))
    recording = Recording(
        step=0.05,
        positions=positions,
        headings=level,
        pitches=level,
        speeds=level,
        jumps=np.arange(40)[:, None] == 20,
    )
    installed("addon.scene.runs").keep_run(bpy.context.scene, None, recording, 0, None)
    ops.bake_ghost()
    seen = places(cars("ghost"), np.arange(1, 48, 0.25))[:, 0, 0]
    assert (seen.min(), seen.max()) == pytest.approx((-100, 19))
    assert not ((seen > -80) & (seen < 0)).any()


def test_a_sprint_has_a_finish_and_no_laps():
    blender.add(Level((sprint([(0, 0), (100, 0), (200, 20)]),)))
    ops.bake_race(cars=2)
    assert [each.name for each in bpy.context.scene.timeline_markers] == ["Start", "Finish"]


def test_a_keyed_lever_switches_in_mid_race_and_only_its_keys_outdate_the_bake():
    track = bakes.with_lay_by(mode="lever")
    blender.add(Level((track,)))
    fork = blender.markers()[3]
    for frame, state in ((1, False), (480, True)):
        fork.trackwright_node.branch.open = state
        fork.keyframe_insert("trackwright_node.branch.open", frame=frame)
    ops.bake_race(cars=2, laps=2)
    assert [car["routes"] for car in bakes.results()["cars"]] == [[3], [3]]
    assert bakes.results()["branches"][0]["visits"] == 4
    for frame in (1, 600):
        bpy.context.scene.frame_set(frame)
        fork.update_tag()
        assert outdated() is None
    fork.keyframe_insert("trackwright_node.branch.open", frame=100)
    assert outdated() == "The track has changed"


def test_a_bake_is_outdated_only_by_what_would_change_it():
    part = add_ring()
    ops.bake_race(cars=1, laps=1)
    node = blender.markers()[4]
    part.name, node.name, node["note"], node.trackwright_node.pinned = "Other", "Bend", 1, True
    assert outdated() is None
    for owner, name in (
        (node.location, "z"),
        (node.trackwright_node, "width"),
        (part.trackwright_track.vehicle, "grip"),
        (bpy.context.scene.render, "fps"),
    ):
        setattr(owner, name, getattr(owner, name) + 1)
        assert "has changed" in outdated()
        setattr(owner, name, getattr(owner, name) - 1)
        assert outdated() is None
    bpy.data.collections.remove(part)
    assert outdated() == "The track is gone"


def test_baking_again_and_clearing_remove_only_the_bakes_own_things(tmp_path):
    add_ring()
    bpy.context.scene.timeline_markers.new("Finish", frame=3)
    before = blender.snapshot()
    ops.bake_race(cars=3, laps=1)
    once = blender.snapshot()
    cars()[0].name = "Renamed"
    bakes.bake().id_data.objects.unlink(cars()[1])
    blender.save_and_reopen(tmp_path)
    ops.bake_race(cars=3, laps=1)
    assert cars()[0].name == "Renamed"
    assert set(cars()) < set(bpy.context.scene.objects)
    cars()[0].name = "Car 0"
    assert blender.snapshot() == once
    ops.clear_bake()
    assert blender.snapshot() == before

    ops.bake_race(cars=3, laps=1)
    copy, note = cars()[0].copy(), bpy.data.objects.new("Note", None)
    for obj in (copy, note):
        bakes.bake().id_data.objects.link(obj)
    path = places([copy], [1, 99])
    ops.bake_race(cars=2, laps=1, seed=3)
    ops.clear_bake()
    assert set(bpy.context.scene.collection.objects) == {copy, note}
    assert (places([copy], [1, 99]) == path).all()


def test_baking_in_a_linked_copy_of_the_scene_leaves_the_first_scenes_race():
    add_ring()
    ops.bake_race(cars=2, laps=1)
    first, names = bpy.context.scene, [car.name for car in cars()]
    with bpy.context.temp_override(
        scene=(second := first.copy()), view_layer=second.view_layers[0]
    ):
        ops.bake_race(cars=1, laps=1)
    assert [car.name for car in cars()] == names
    assert sum(obj.trackwright_role == "car" for obj in second.objects) == 1


def test_undo_takes_a_bake_back():
    add_ring()
    bpy.ops.ed.undo_push()
    before = blender.snapshot()
    ops.bake_race("EXEC_DEFAULT", True, cars=2, laps=1)
    bpy.ops.ed.undo()
    assert blender.snapshot() == before
    bpy.ops.ed.redo()
    assert np.ptp(places(cars(), [1, 99]), axis=0).max() > 10


@pytest.mark.parametrize("fraction", [0.3, 0.9])
def test_a_bake_that_is_stopped_leaves_the_scene_as_it_was(fraction):
    part = add_ring()
    ops.bake_race(cars=1, laps=1)
    before, scene, track = (
        blender.snapshot(),
        bpy.context.scene,
        blender.own(blender.level().track()),
    )
    race = installed("addon.operators.race").new_race(scene, part, track, cars=4)
    job = installed("addon.bake.jobs").bake_race(scene, part, track, race)
    next(done for done in job if done > fraction)
    job.close()
    assert blender.snapshot() == before


def test_a_refused_bake_says_why_and_keeps_the_last_one():
    add_ring()
    ops.bake_race(cars=1, laps=1)
    before = blender.snapshot()
    with pytest.raises(RuntimeError, match=r"holds \d+ cars, not 500"):
        ops.bake_race(cars=500)
    bpy.context.scene.trackwright_race.model = "OBJECT"
    with pytest.raises(RuntimeError, match="Choose the cars' object"):
        ops.bake_race()
    assert blender.snapshot() == before
    blender.markers()[3].trackwright_node.next = 3
    with pytest.raises(RuntimeError, match="Cannot race with"):
        ops.bake_race()


def test_the_default_field_shrinks_to_a_small_track_and_says_so(capfd):
    blender.add(Level((ring(10, 10, width=5),)))
    ops.bake_race(laps=1)
    assert 1 < len(cars()) < 8
    assert f"holds only {len(cars())} cars" in capfd.readouterr().out


def test_a_bake_plays_without_the_add_on_and_survives_gltf(tmp_path):
    add_ring()
    ops.bake_race(cars=2, laps=1)
    path = places(cars(), [1, 101])
    saved = blender.save_and_reopen(tmp_path)
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    try:
        bpy.ops.wm.open_mainfile(filepath=saved)
        assert (places([bpy.data.objects[f"Car {i}"] for i in (0, 1)], [1, 101]) == path).all()
        curves = bakes.gltf_curves(tmp_path)
    finally:
        bpy.ops.preferences.addon_enable(module=PACKAGE)
    for car in (0, 1):
        exported = curves[f"Car {car}", "translation"][[0, 100]]
        assert exported[:, [0, 2, 1]] * (1, -1, 1) == pytest.approx(path[:, car], abs=1e-4)
        assert np.ptp(curves[f"Car {car}", "rotation"]) > 0.5


def test_the_chase_camera_keeps_its_car_in_the_middle_through_a_rebake():
    add_ring()
    bpy.ops.object.camera_add()
    scene, own = bpy.context.scene, bpy.context.object
    scene.camera = own
    ops.bake_race(cars=3, laps=1)
    ops.chase_camera(car=0)
    ops.chase_camera(car=2)
    ops.bake_race(cars=3, laps=1, seed=4)
    for camera, car in matrices([scene.camera, cars()[2]], range(1, 250, 10)):
        x, y, z, _ = np.linalg.inv(camera) @ car[:, 3]
        assert abs(x) < 0.01
        assert 3 * abs(y) < -z < 15
        assert (np.linalg.inv(car) @ camera[:, 3])[0] < -5
    ops.clear_bake()
    assert scene.camera == own
    assert (len(bpy.data.cameras), len(bpy.data.actions)) == (1, 0)
