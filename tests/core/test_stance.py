"""Cars, grid slots and respawns lie flush on the road."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.drawings import drawing, plane
from support.races import raced
from trackwright import (
    Controls,
    Locator,
    Race,
    RaceSettings,
    Tracker,
    compile_track,
    grid_slots,
    pose_at,
)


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
