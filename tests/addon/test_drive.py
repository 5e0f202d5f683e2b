"""Test Drive, as far as it needs no window."""

import itertools
import math

import numpy as np
import pytest

from support import bakes, blender
from support.bakes import cars, places
from support.blender import bpy, ops
from support.tracks import ring, sprint, with_node
from throwaway import installed
from trackwright import Level, compile_track, learn_line, read_run, score


def start(track, **settings):
    (part,) = blender.add(Level((track,)))
    race = installed("addon.operators.race").new_race(
        bpy.context.scene, part, blender.own(track), human=True, **{"cars": 1} | settings
    )
    return part, installed("addon.viewport.drive_session").Drive(race)


def hold(drive, seconds, *keys):
    drive.held = set(keys)
    for _ in range(round(seconds * 30)):
        drive.advance(1 / 30)
    return drive.state


def tap_round(drive, track, speed):
    """Drive as a person does: a key is down or up, and changes ten times a second."""
    points, target = [node.position[:2] for node in track.nodes], 0
    while not drive.over:
        state = drive.state
        while math.dist(points[target], state.position[:2]) < 12:
            target = (target + 1) % len(points)
        x, y = np.subtract(points[target], state.position[:2])
        turn = math.remainder(math.degrees(math.atan2(y, x)) - state.heading, 360)
        wanted = {"W": state.speed < speed, "A": turn > 3, "D": turn < -3}
        hold(drive, 0.1, *(key for key in wanted if wanted[key]))


def test_the_keys_drive_brake_and_reverse_once_the_countdown_is_over():
    _, drive = start(sprint([(0, 0), (400, 0), (800, 0)], width=300))
    assert (hold(drive, 1.5, "W").speed, drive.banner()) == (0, "2")
    assert hold(drive, 3.5, "UP_ARROW").speed == pytest.approx(12, abs=0.4)
    assert hold(drive, 0.5, "A").heading > 5
    assert hold(drive, 1.5, "RIGHT_ARROW").heading < 0
    heading = hold(drive, 0.2).heading
    assert hold(drive, 0.5, "S").speed == pytest.approx(6.5, abs=0.7)
    assert drive.state.heading == pytest.approx(heading)
    assert hold(drive, 2, "DOWN_ARROW").speed < -3


def test_the_car_moves_evenly_between_steps_and_a_pause_does_not_run_away():
    _, drive = start(sprint([(0, 0), (400, 0), (800, 0)]))
    hold(drive, 6, "W")
    seen = [hold(drive, 1 / 30) and drive.glimpse(0).position[0] for _ in range(30)]
    assert np.ptp(np.diff(seen[3:])) < 1e-6 < np.diff(seen).min()
    before = drive.race.time
    drive.advance(60)
    assert drive.race.time - before < 0.5


def test_the_driver_is_told_of_the_surface_the_flight_and_the_fall_and_the_run_keeps_it():
    track = sprint([(0, 0), (50, 0), (110, 0), (400, 0)], surface="dirt")
    part, drive = start(with_node(track, 2, span="jump"))
    told = [hold(drive, 0.1, "W") and (drive.road(), drive.banner()) for _ in range(120)]
    told = [each for each, _ in itertools.groupby(told[50:])]
    assert told[-4:] == [("Dirt", ""), ("Airborne", ""), ("Dirt", "You fell"), ("Dirt", "")]
    assert drive.state.position[0] > 110
    runs, recording = installed("addon.scene.runs"), drive.race.recording()
    runs.keep_run(bpy.context.scene, part, recording, 0, None)
    kept = runs.recording_of(runs.active_run(bpy.context.scene))
    assert np.array_equal(kept.airborne, recording.airborne)
    assert np.array_equal(kept.jumps, recording.jumps)


def test_the_artists_lead_opens_a_lead_branch():
    _, drive = start(bakes.with_lay_by(mode="lead", lead=3), cars=4, laps=1, competence=(0.1, 0.1))
    hold(drive, 10.5, "W")
    hold(drive, 25, "S")
    assert drive.race.results().branches[0].taken > 0


def test_a_run_is_kept_replayed_learned_from_and_saved(tmp_path):
    track = ring(24, 50, width=14)
    bpy.context.scene.trackwright_race.player = 1
    part, drive = start(track, cars=2, laps=2)
    tap_round(drive, track, 17)
    assert drive.banner().startswith("Finished")
    runs, path = installed("addon.scene.runs"), drive.race.recording().positions[:, 1]
    runs.keep_run(bpy.context.scene, part, drive.race.recording(), 1, min(drive.state.lap_times))
    part.name = "Renamed"
    (other,) = blender.add(Level((ring(),)))
    assert runs.stored_runs(bpy.context.scene, other) == []
    blender.save_and_reopen(tmp_path)
    (run,) = runs.stored_runs(bpy.context.scene, bpy.data.collections["Renamed"])
    assert run.points == pytest.approx(path, abs=1e-4)

    ops.bake_ghost()
    assert places(cars("ghost"), [1, 241])[:, 0] == pytest.approx(path[[0, 200]], abs=1e-3)
    assert all(slot.material.diffuse_color[3] < 1 for slot in cars("ghost")[0].material_slots)
    ops.save_run(filepath=str(tmp_path / "run.csv"))
    saved = read_run(tmp_path / "run.csv")
    assert score(compile_track(track), saved).laps == 2
    assert learn_line(track, [saved]).track != track
    with pytest.raises(RuntimeError, match="missing"):
        ops.save_run(filepath=str(tmp_path / "missing" / "run.csv"))
    ops.remove_run()
    assert not ops.bake_ghost.poll()
