"""Cars, grid slots and respawns lie flush on the road."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.drawings import drawing
from support.races import raced, with_shortcut
from support.tracks import ring, sprint, with_node
from trackwright import (
    Controls,
    Level,
    Locator,
    Race,
    RaceSettings,
    Tracker,
    compile_track,
    grid_slots,
    pose_at,
    save,
)


def plane(grade, bank, **settings):
    """A straight along +X, and the unit vector that stands on it."""
    up = np.array([-grade, math.tan(math.radians(bank)), 1.0])
    points = [(x, 0, grade * x) for x in (0, 200, 400)]
    return sprint(points, bank=bank, **settings), up / np.linalg.norm(up)


def axes_of(headings, pitches, rolls):
    """Ahead, to the left and up, from radians."""
    level = np.stack([-np.sin(headings), np.cos(headings), np.zeros_like(headings)], axis=-1)
    flat = np.cos(pitches)
    ahead = np.stack([flat * np.cos(headings), flat * np.sin(headings), np.sin(pitches)], axis=-1)
    up = np.cross(ahead, level) * np.cos(rolls)[..., None] + level * np.sin(rolls)[..., None]
    return ahead, np.cross(up, ahead), up


@settings(max_examples=25)
@given(st.floats(-0.5, 0.5), st.floats(-60, 60), st.floats(-1, 1))
def test_every_pose_stands_square_on_the_road(grade, bank, across):
    track, up = plane(grade, bank)
    geometry = compile_track(track)
    tracker = Tracker(geometry)
    tracker.update(0.0, 90.0, 1.0)
    for pose in (pose_at(geometry, 150, across), tracker.last_legal, *grid_slots(geometry, 3)):
        assert pose.up == pytest.approx(up, abs=1e-9)
        assert math.tan(math.radians(pose.pitch)) == pytest.approx(grade, abs=1e-9)
    assert pose_at(geometry, 150, 1.5).roll == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("grade", "bank"), [(0, 25), (0.2, -40), (-0.3, 0)])
def test_a_car_lies_on_the_road_whichever_way_it_faces_and_after_a_reset(grade, bank):
    track, up = plane(grade, bank, width=300)
    race = Race(track, RaceSettings(cars=1, human=True))
    for step in range(900):
        slow = race.state(0).speed < 5
        race.step(Controls(throttle=slow, brake=not slow, steering=float(step > 300)))
    state = race.state(0)
    race.reset(0)
    race.step()
    recording = race.recording()
    assert np.ptp(recording.headings) > math.tau
    assert recording.jumps[-1, 0]
    ups = axes_of(recording.headings, recording.pitches, recording.rolls)[2]
    assert np.abs(ups - up).max() < 1e-5
    last = np.degrees([recording.pitches[-2, 0], recording.rolls[-2, 0]])
    assert (state.pitch, state.roll) == pytest.approx(last)


@pytest.mark.parametrize("seed", range(3))
def test_the_wheels_touch_a_road_whose_bank_and_slope_change(seed):
    race = raced(drawing(seed, hills=1, banks=25), cars=4, laps=1)
    recording, vehicle = race.recording(), race.geometry.track.vehicle
    ahead, left, _ = axes_of(recording.headings, recording.pitches, recording.rolls)
    wheels = np.reshape(
        [
            recording.positions + i * ahead * vehicle.wheelbase / 2 + j * left * 0.4 * vehicle.width
            for i in (-1, 1)
            for j in (-1, 1)
        ],
        (-1, 3),
    )
    gaps = np.abs(wheels[:, 2] - Locator(race.geometry).locate_many(wheels).height)
    assert np.isnan(gaps).mean() < 0.02
    # A rigid car cannot follow a road that twists under it.
    assert np.nanpercentile(gaps, 95) < 0.04


def derived(track, folder, **options):
    save(Level((track,)), folder / "level.json", **options)
    return json.loads((folder / "level.json").read_text())["tracks"][0]["derived"]


@pytest.mark.parametrize(
    ("axes", "turn"),
    [
        ("blender", lambda x, y, z: (x, y, z)),
        ("godot", lambda x, y, z: (x, z, -y)),
        ("unreal", lambda x, y, z: (x, -y, z)),
    ],
)
def test_an_export_has_the_bank_and_which_way_is_up(axes, turn, tmp_path):
    track, up = plane(0.1, 25)
    found = derived(track, tmp_path, axes=axes)
    assert {gate["bank"] for gate in found["gates"]} == {25}
    for pose in found["grid"] + found["respawns"]:
        assert pose["up"] == pytest.approx(turn(*up), abs=1e-6)


def test_an_export_names_a_branch_and_the_gates_that_follow_its_fork(tmp_path):
    found = derived(replace(with_shortcut(name="Pit Lane"), shape="smooth"), tmp_path)
    (fork,) = found["forks"]
    main, branch = found["routes"]
    assert (fork["node"], fork["merge"], fork["name"]) == (3, 10, "Pit Lane")
    assert (fork["next"], fork["branch"]) == (main[main.index(3) + 1], branch[1])
    assert set(found["braking_points"]) <= {gate["node"] for gate in found["gates"]}


def test_a_version_1_export_has_no_new_keys(tmp_path):
    found = derived(with_node(ring(), 3, position=(86, 50, 4)), tmp_path)
    assert "bank" not in found["gates"][0]
    assert "up" not in found["grid"][0] | found["respawns"][0]
