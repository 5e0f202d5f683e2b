"""Surfaces, the ground off the road, speed limits and boosts, as a car's body feels them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support.races import alone, events, hold
from support.tracks import sprint, with_branch, with_node
from trackwright import VEHICLES, Marker, Vehicle

CAR = Vehicle()
STRAIGHT = [(0, 0), (1000, 0), (2000, 0), (4000, 0)]
SHARES = {"asphalt": (1, 1), "dirt": (0.7, 0.85), "grass": (0.55, 0.5), "ice": (0.25, 1)}


@pytest.mark.parametrize("surface", SHARES)
def test_a_surface_sets_the_top_speed_the_braking_and_the_cornering(surface):
    grip, top = np.multiply(SHARES[surface], (CAR.grip, CAR.top_speed))
    race = alone(sprint(STRAIGHT, surface=surface, width=400))
    assert hold(race, 25, throttle=1).speed == pytest.approx(top)
    before = hold(race, 1, brake=1)
    assert top - before.speed == pytest.approx(min(grip, CAR.braking))
    turn = math.radians(hold(race, 1, steering=-1).heading - before.heading)
    assert turn * before.speed == pytest.approx(grip, rel=0.001)


def test_a_car_that_runs_on_to_grass_is_slowed_firmly_but_not_at_once():
    race = alone(with_node(sprint(STRAIGHT), 2, surface="grass"))
    hold(race, 30, throttle=1)
    speeds = race.recording().speeds[:, 0]
    assert (speeds.max(), speeds[-1]) == (70, 35)
    assert np.diff(speeds).min() / race.step_seconds == pytest.approx(-CAR.braking)


@pytest.mark.parametrize("off_road", ["grass", "dirt", "asphalt"])
@pytest.mark.parametrize("preset", ["touring", "model"])
def test_the_ground_off_the_road_begins_a_kerbs_width_beyond_the_edge(off_road, preset):
    car = VEHICLES[preset]
    size = car.width / CAR.width
    track = sprint(np.multiply(STRAIGHT, size), width=10 * size)
    race = alone(replace(track, off_road=off_road, vehicle=car))
    hold(race, 0.05, throttle=1, steering=0.01)
    hold(race, 0.2 if preset == "model" else 1, throttle=1, steering=0.2)
    seen = [hold(race, 0.05, throttle=1) for _ in range(400)]
    for state in seen:
        beyond = abs(state.position[1]) - 5 * size
        assert state.surface == (off_road if beyond > car.width / 4 else "asphalt")
    assert seen[0].surface == "asphalt"
    assert seen[-1].off_track
    assert seen[-1].speed == pytest.approx(car.top_speed * SHARES[off_road][1])


def test_another_road_beside_this_one_is_no_grass():
    # The branch comes back alongside, so that the two roads touch.
    track = sprint([(0, 0), (200, 0), (400, 0), (800, 0), (1000, 0)])
    track = with_branch(track, 2, [(230, -30), (300, -30), (340, -9.9), (700, -9.9)], 4)
    race = alone(track)
    while race.state(0).position[0] < 360:
        hold(race, 0.05, throttle=20 - race.state(0).speed)
    hold(race, 0.2, steering=0.05)
    while race.state(0).position[1] > -14:
        assert hold(race, 0.05).surface == "asphalt"
    assert race.state(0).position[0] < 700
    assert hold(race, 2).surface == "grass"


@pytest.mark.parametrize("steering", [0, 0.002])
def test_a_speed_limit_holds_a_human_on_the_road_and_beside_it(steering):
    track = replace(with_node(sprint(STRAIGHT), 2, speed_limit=20), run_off=500, off_road="asphalt")
    race = alone(track)
    hold(race, 2, throttle=1, steering=steering)
    assert hold(race, 30, throttle=1).speed_limit == 20
    assert hold(race, 55, throttle=1).speed_limit is None
    x, speeds = race.recording().positions[:, 0, 0], race.recording().speeds[:, 0]
    assert speeds[x < 1000].max() == speeds[-1] == 70
    assert set(speeds[(x > 1015) & (x < 2000)]) == {20}
    assert (abs(race.state(0).position[1]) > 6) == bool(steering)


def with_boosts(track, *places, kind="boost", size=3.0):
    markers = (Marker(7 + i, kind, (*x, 0.0)[:3], size=size) for i, x in enumerate(places))
    return replace(track, markers=tuple(markers))


def test_a_boost_pushes_beyond_the_grip_and_fades_along_its_reach():
    race = alone(with_boosts(sprint(STRAIGHT, surface="ice"), (50, 0)))
    hold(race, 12, throttle=1)
    recording = race.recording()
    x, speeds = recording.positions[:, 0, 0], recording.speeds[:, 0]
    shares = np.where(x >= 50, (1 - (x - 50) / 105).clip(0), 0)
    assert np.diff(speeds) / 0.05 == pytest.approx(3 + 2 * 6 * shares[:-1], abs=1e-3)
    assert [each.detail for each in events(recording, "boost")] == [7]


def test_a_boost_raises_the_top_speed_but_not_a_speed_limit_and_needs_the_throttle():
    track = with_node(sprint(STRAIGHT), 2, speed_limit=30)
    race = alone(with_boosts(track, (700, 0), (1500, 0), (2300, 0)))
    while (state := race.state(0)).position[0] < 2500:
        assert state.speed <= 70 * (1 + 0.3 * state.boost) + 1e-9
        hold(race, 0.05, throttle=state.position[0] < 2100)
    x, speeds = race.recording().positions[:, 0, 0], race.recording().speeds[:, 0]
    assert speeds[x < 1000].max() > 77
    assert speeds[(x > 1100) & (x < 2000)].max() == 30
    assert np.ptp(speeds[x > 2110]) == 0
    assert len(events(race.recording(), "boost")) == 3


@pytest.mark.parametrize(("aside", "boosts"), [(0, 1), (0.95, 1), (-0.95, 1), (1.05, 0)])
def test_no_speed_skips_a_small_boost_that_the_car_touches(aside, boosts):
    track = sprint(STRAIGHT, width=5)
    for x in (800, 801, 802):
        race = alone(with_boosts(track, (x, aside), size=0.2))
        hold(race, 18, throttle=1)
        assert len(events(race.recording(), "boost")) == boosts


def test_a_row_is_one_boost_and_an_item_is_none():
    row = [(100, y, 1.0) for y in (-3, -1, 1, 3)]
    for kind, count in (("boost", 1), ("item", 0)):
        race = alone(with_boosts(sprint(STRAIGHT), *row, kind=kind))
        assert (hold(race, 7, throttle=1).speed > 43) == bool(count)
        assert len(events(race.recording(), "boost")) == count


@pytest.mark.parametrize(("height", "boosts"), [(0, 1), (8, 0)])
def test_a_boost_on_a_bridge_leaves_the_cars_under_it_alone(height, boosts):
    points = [(0, 0), (200, 0), (250, 50, 3), (200, 100, 6), (100, 60, 8), (100, -100, 8)]
    race = alone(with_boosts(sprint(points, width=5), (100, 0, height)))
    hold(race, 7, throttle=1)
    assert len(events(race.recording(), "boost")) == boosts
