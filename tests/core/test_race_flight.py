"""Crests and jumps."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support.races import alone, events, hold, raced
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import VEHICLES, Controls, Vehicle

G, TRAVEL = 9.81, 0.18


def cruise(race, speed, until):
    """Straight on at that speed, as far as that x or a reset."""
    while (state := race.state(0)).position[0] < until:
        wanted = (speed - state.speed) * 4
        if any(x.kind == "reset" for x in race.step(Controls(throttle=max(wanted, 0)))):
            break
        assert race.time < 100
    return race.recording()


def jump(speed, grade=0.2, gap=30.0, drop=0.0, size=1.0, **settings):
    """The lip is at x = 500, and a car that is driven flat out has that speed there."""
    lip = 40 * grade
    points = [(0, 0, 0), (460, 0, 0), (500, 0, lip), (500 + gap, 0, lip - drop)]
    points = np.multiply([*points, (1000, 0, lip - drop)], size)
    car = replace(VEHICLES["touring" if size == 1 else "model"], top_speed=speed)
    track = with_node(sprint(points, width=10 * size), 3, span="jump")
    return replace(track, vehicle=car, **settings)


def least_speed(grade, gap, drop, travel=TRAVEL):
    return gap * math.sqrt(G / (2 * (grade * gap + drop + travel)))


def test_a_car_flies_the_arc_that_the_lip_gives_it():
    recording = cruise(alone(jump(35)), 99, 700)
    (x, _, z), flying = recording.positions[:, 0].T, recording.airborne[:, 0]
    times = (x - 500) / 35
    arc = 8 + 0.2 * 35 * times - G * times**2 / 2
    assert np.array_equal(flying, (x > 500) & (arc > 8))
    assert z[flying] == pytest.approx(arc[flying], abs=1e-6)
    assert not events(recording, "reset")
    pitches = recording.pitches[:, 0]
    assert pitches[(x > 470) & (x < 500)] == pytest.approx(math.atan(0.2))
    middle = flying & (x < 540)
    assert np.tan(pitches[middle]) == pytest.approx(0.2 - G * times[middle] / 35, abs=0.01)
    assert (z - 8 > np.abs(np.sin(pitches)) * Vehicle().length / 2 - 1e-9)[flying & (x > 535)].all()


def test_no_control_works_in_the_air():
    race = alone(jump(35))
    cruise(race, 99, 501)
    before = race.state(0)
    after = hold(race, 1, throttle=-1, brake=1, steering=1)
    assert (before.airborne, before.surface, after.airborne) == (True, None, True)
    assert (after.speed, after.heading) == (before.speed, before.heading)
    assert not hold(race, 1, brake=1).airborne
    assert race.state(0).speed < 33


@pytest.mark.parametrize(
    ("grade", "gap", "drop", "size"),
    [(0.2, 30, 0, 1), (0, 20, 3, 1), (0.3, 25, -4, 1), (0, 8, 0, 1), (0.2, 30, 0, 0.1)],
)
@pytest.mark.parametrize("share", [0.995, 1.005])
def test_a_gap_is_cleared_from_just_the_speed_that_the_rule_gives(grade, gap, drop, size, share):
    speed = share * least_speed(grade, gap * size, drop * size, TRAVEL * size)
    recording = cruise(alone(jump(speed, grade, gap, drop, size)), 99, 600 * size)
    kinds = [(each.kind, each.detail) for each in recording.events]
    assert kinds == ([("fall", 3), ("reset", None)] if share < 1 else [])
    x, _, z = recording.positions[:-1, 0].T / size
    if share < 1:
        assert x.max() < 500 + gap
        assert z[-1] < 40 * grade - drop - 3
    else:
        assert np.abs(np.diff(z)).max() < 0.05 * max(grade * speed, 8) * 1.01 / size


@pytest.mark.parametrize("lead", [0, 1, 2])
def test_no_speed_skips_a_short_gap_with_a_step_up(lead):
    points = [(0, 0, 0), (600 + lead, 0, 0), (601 + lead, 0, 0.5), (900, 0, 0.5)]
    recording = cruise(alone(with_node(sprint(points), 2, span="jump")), 99, 700)
    assert len(events(recording, "fall")) == 1


@pytest.mark.parametrize("span", ["jump", "bridge"])
@pytest.mark.parametrize("aside", [7.5, 11])
def test_there_is_no_ground_beside_a_gap_or_a_bridge(span, aside):
    race = alone(with_node(sprint([(0, 0), (300, 0), (340, 0), (600, 0)]), 2, span=span))
    while not events(race.recording(), "reset") and (state := race.state(0)).position[0] < 360:
        turn = state.heading - min(max(3 * (aside + 0.5 - state.position[1]), -15), 15)
        hold(race, 0.25, throttle=12 - state.speed, steering=turn / 60)
    recording = race.recording()
    assert [each.detail for each in events(recording, "fall")] == [2]
    x, y, _ = recording.positions[recording.airborne[:, 0].argmax(), 0]
    assert (x, y) == pytest.approx((300, aside + 0.5), abs=1)


def crest(radius):
    """The top of a parabola is at x = 600."""
    xs = np.linspace(-40, 40, 41)
    foot = -(40**2) / (2 * radius) - 40 / radius * 560
    points = [(600 + x, 0, -x * x / (2 * radius)) for x in xs]
    return sprint([(0, 0, foot), *points, (1200, 0, foot)])


@pytest.mark.parametrize(("share", "flies"), [(0.97, False), (1.1, True)])
def test_a_car_leaves_a_crest_that_falls_away_faster_than_gravity(share, flies):
    speed = share * math.sqrt(G * 150)
    track = replace(crest(150), vehicle=Vehicle(top_speed=speed))
    recording = cruise(alone(track), 99, 800)
    (x, _, z), flying = recording.positions[:, 0].T, recording.airborne[:, 0]
    road = np.interp(x, *np.array([each.position[::2] for each in track.nodes]).T)
    assert (flying.any(), flying[-1]) == (flies, False)
    assert z[~flying] == pytest.approx(road[~flying], abs=1e-4)
    falls = np.diff(z, 2) / 0.05**2
    assert falls[flying[2:] & flying[1:-1] & flying[:-2]] == pytest.approx(-G)
    assert (z - road)[flying.argmax()] < 0.06  # It takes off with no step.
    assert np.abs(np.diff(recording.pitches[(x > 100) & (x < 650), 0])).max() < math.radians(4)


def test_the_suspension_takes_noisy_heights_and_small_kinks():
    noise = np.random.default_rng(1).uniform(-0.02, 0.02, 200)
    points = [(5 * i, 0, z - 0.02 * max(5 * i - 600, 0)) for i, z in enumerate(noise)]
    assert not cruise(alone(sprint(points)), 45, 950).airborne.any()


def test_a_ledge_at_a_fork_throws_no_car():
    hillside = [(0, 0, 0), (300, 0, 0), (500, 0, 20), (700, 0, 40), (900, 0, 60)]
    track = with_branch(sprint(hillside), 2, [(420, 25, 4), (600, 25, 30)], 4, mode="chance")
    recording = raced(replace(track, vehicle=Vehicle(top_speed=20)), cars=6).recording()
    assert events(recording, "branch")
    assert not recording.airborne.any()


@pytest.mark.parametrize("steering", [-1, 1])
def test_turning_hard_on_a_steep_bank_lifts_no_car_off_it(steering):
    race = alone(sprint([(0, 0), (500, 0), (1000, 0)], width=200, bank=50))
    hold(race, 6, throttle=1)
    hold(race, 1.5, steering=steering)
    hold(race, 1, steering=-steering)
    assert not race.recording().airborne.any()


def test_drivers_take_a_jump_lap_after_lap():
    points = [(0, 0), (200, 0), (240, 0, 5), (260, 0, 3), (300, 0), (500, 0), (560, 60)]
    track = with_node(circuit([*points, (500, 120), (-60, 120), (-100, 50)]), 3, span="jump")
    recording = raced(track, cars=4, laps=2).recording()
    x, y = recording.positions[..., 0], recording.positions[..., 1]
    assert recording.airborne[(x > 240) & (x < 260) & (y < 20)].all()
    assert len(events(recording, "finish")) == 4
    assert not events(recording, "reset")


@pytest.mark.parametrize("height", [-12, 12])
def test_the_ground_across_the_infield_meets_the_road_on_its_far_side(height):
    points = [(0, 0), (300, 0), (340, 40, height / 2), (300, 80, height), (-100, 80, height)]
    race = alone(sprint(points))
    while (state := race.state(0)).position[1] < 70:
        hold(race, 0.05, throttle=8 - state.speed, steering=(state.heading - 80) / 30)
    assert state.position[2] == pytest.approx(height, abs=0.2)
    assert np.abs(np.diff(race.recording().positions[:, 0, 2])).max() < 8 * 0.05  # Under 45°.


def test_a_fall_at_the_finish_line_still_counts_as_a_reset():
    race = raced(with_node(ring(12, 80), 12, span="jump"), cars=1, laps=1)
    recording, (car,) = race.recording(), race.results().cars
    assert len(events(recording, "fall")) == len(events(recording, "reset")) == car.resets > 0
