"""What bank and slope do to a car: in the profile, on the fastest line and in a race."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.races import deepest_overlap, events, furthest_off_road, raced, with_shortcut
from support.tracks import circuit, ring, sprint
from trackwright import (
    VEHICLES,
    Controls,
    Race,
    RaceSettings,
    Vehicle,
    compile_track,
    optimise_line,
    speed_profile,
)
from trackwright.motion.gravity import limits
from trackwright.race.vehicle import Body
from trackwright.track.shapes import oval

G, CAR = 9.81, Vehicle()
MU = CAR.grip / G


def profile(track):
    return speed_profile(compile_track(track))


def textbook(bank, radius):
    tan = math.tan(math.radians(bank))
    return math.sqrt(G * radius * (MU + tan) / (1 - MU * tan))


def ramp(degrees, length=400.0, **settings):
    rise = math.tan(math.radians(degrees))
    return sprint([(x, 0, x * rise) for x in np.linspace(0, length, 5)], **settings)


def hold(race, seconds, **controls):
    for _ in range(round(seconds / race.step_seconds)):
        race.step(Controls(**controls))
    return race.state(0)


def alone(track):
    return Race(track, RaceSettings(cars=1, human=True))


@pytest.mark.parametrize("bank", [-30, -10, 0, 10, 25, 33])
@pytest.mark.parametrize("clockwise", [False, True])
def test_a_banked_circle_is_driven_at_the_textbook_speed(bank, clockwise):
    side = -1 if clockwise else 1
    points = [(x, side * y) for x, y, _ in (node.position for node in ring(90, 40.0).nodes)]
    speeds = profile(circuit(points, bank=side * bank)).speeds
    assert speeds == pytest.approx(textbook(bank, 40.0), rel=0.002)


@pytest.mark.parametrize("bank", [math.degrees(math.atan(1 / MU)), 45, 60])
def test_a_bank_that_holds_any_speed_is_taken_flat_out(bank):
    assert profile(ring(90, 40.0, bank=bank)).speeds == pytest.approx(CAR.top_speed)


@given(st.sampled_from(sorted(VEHICLES)), st.floats(-50, 50), st.floats(0, 1.7), st.floats(0, 0.1))
def test_more_bank_never_helps_the_wrong_way_and_no_road_strands_a_car(preset, grade, tilt, more):
    vehicle = VEHICLES[preset]
    left, right, pull = limits(vehicle, grade, tilt)
    steeper = limits(vehicle, grade, tilt + more)
    assert math.inf > steeper[0] >= left >= right >= steeper[1] > 0.09 * vehicle.grip
    assert limits(vehicle, grade, -tilt) == (right, left, pull)
    assert -vehicle.braking < pull < vehicle.acceleration
    assert pull * grade >= 0


@pytest.mark.parametrize("slope", [-15, -5, 5, 15])
def test_a_slope_changes_acceleration_and_braking_by_its_share_of_gravity(slope):
    pull = G * math.sin(math.radians(slope))
    seconds = math.sqrt(2 * 200 / (CAR.acceleration - pull))
    assert profile(ramp(slope, 200)).lap_time == pytest.approx(seconds, rel=1e-6)
    race = alone(ramp(slope))
    fast = hold(race, 4, throttle=1).speed
    assert fast == pytest.approx(4 * (CAR.acceleration - pull), rel=0.002)
    assert fast - hold(race, 0.5, brake=1).speed == pytest.approx((CAR.braking + pull) / 2, 0.002)
    rolling = race.state(0).speed
    assert rolling - hold(race, 1).speed == pytest.approx(pull, rel=0.005)


@pytest.mark.parametrize("slope", [-15, 0, 15])
def test_the_profile_brakes_later_uphill_and_sooner_downhill(slope):
    rise = math.tan(math.radians(slope))
    bend = [(600 + 10 * math.sin(a), 10 - 10 * math.cos(a), 0) for a in np.linspace(0, 3, 12)]
    route = profile(sprint([(0, 0, -600 * rise), (598, 0, -2 * rise), *bend], width=4)).routes[0]
    straight = route.points[:, 0] < 550
    last = straight.argmin()
    steps = np.linalg.norm(np.diff(route.points[:last, :2], axis=0), axis=1)
    braking = -np.diff(route.speeds[:last] ** 2) / (2 * steps)
    assert braking.max() == pytest.approx(CAR.braking + G * math.sin(math.radians(slope)), rel=1e-5)


@pytest.mark.parametrize("bank", [-20, 0, 25])
def test_a_cars_body_corners_as_hard_as_the_profile_says_and_no_harder(bank):
    body = Body(CAR)
    body.lean(0.0, math.tan(math.radians(bank)))
    body.speed = 40.0
    body.drive(0.0, 0.0, -1.0)
    radius = 40.0 * body.tick / math.atan2(body.dy, body.dx)
    assert textbook(bank, radius) == pytest.approx(40.0, rel=0.001)


@pytest.mark.parametrize("track", [ramp(40), ramp(-40), ramp(0, bank=60), ramp(30, bank=-60)])
def test_cars_hold_still_until_they_are_driven(track):
    race = Race(track, RaceSettings(cars=2, human=True, competence=(0, 0)))
    start = race.state(0).position
    assert hold(race, 0.5).position == pytest.approx(start, abs=1e-3)
    assert not race.recording().speeds.any()
    assert hold(race, 1, throttle=1).speed > 1
    assert hold(race, 6, brake=1).speed == 0
    assert hold(race, 1, throttle=-1).speed < -1


def test_a_car_that_coasts_up_a_hill_stops_there():
    race = alone(ramp(15))
    hold(race, 2, throttle=1)
    assert hold(race, 6).speed == 0 == race.recording().speeds.min()


def hilly_oval(height, bank):
    points = oval(160, 60)
    points[:, 2] = height * np.sin(points[:, 0] / 30)
    return circuit(points, bank=bank)


@pytest.mark.parametrize(
    ("height", "bank"), [(0, 25), (0, 60), (0, -60), (8, 0), (30, 0), (12, 40), (12, -40)]
)
def test_every_driver_gets_round_and_none_beats_the_fastest_line(height, bank):
    track = hilly_oval(height, bank)
    race = raced(track, cars=4, laps=2, competences=[1, 1, 0.7, 0])
    results, ideal = race.results().cars, profile(track).lap_time
    assert all(each.finished and not each.resets for each in results)
    # Flat out, a car that overtakes on the inside has a shorter lap than the centre line's.
    least = profile(optimise_line(track, objective="time").track).lap_time
    assert least < min(each.best_lap for each in results) < 1.15 * ideal
    assert furthest_off_road(race.recording(), race.geometry)[:3].max() == 0


def test_cars_nose_to_tail_on_a_cliff_still_meet():
    race = Race(ramp(50, width=2.5), RaceSettings(cars=2, human=True, player=1, competence=(0, 0)))
    hold(race, 15, throttle=1)
    recording = race.recording()
    assert events(recording, "contact")
    in_plan = replace(recording, positions=recording.positions * (1, 1, 0))
    assert deepest_overlap(in_plan, CAR) <= 0.2


@pytest.mark.parametrize(("height", "bank"), [(0, 20), (0, -20), (10, 0), (10, 15)])
def test_the_fastest_line_knows_the_bank_and_the_slope(height, bank):
    track = hilly_oval(height, bank)
    level = optimise_line(hilly_oval(0, 0), objective="time").track
    nodes = zip(track.nodes, level.nodes, strict=True)
    unaware = replace(track, nodes=tuple(replace(a, racing_line=b.racing_line) for a, b in nodes))
    aware = optimise_line(track, objective="time").track
    assert profile(aware).lap_time < profile(unaware).lap_time - 0.005


def test_a_branch_gains_less_once_the_bend_that_it_skips_is_banked():
    def gain(bank):
        track = with_shortcut()
        nodes = [replace(n, bank=bank) if 5 <= n.id <= 8 else n for n in track.nodes]
        return Race(replace(track, nodes=tuple(nodes))).results().branches[0].ideal_gain

    assert gain(20) < gain(0) - 0.3


def test_the_last_digit_of_numpys_functions_changes_no_banked_race(monkeypatch):
    track = hilly_oval(9, 23.0)
    first = raced(track, cars=6, laps=1)
    for name in ("hypot", "sin", "cos", "tan", "arctan", "arctan2"):
        exact = getattr(np, name)
        monkeypatch.setattr(np, name, lambda *given, f=exact: np.nextafter(f(*given), np.inf))
    second = raced(track, cars=6, laps=1)
    assert not np.array_equal(second.recording().pitches, first.recording().pitches)
    one, other = first.recording(), second.recording()
    assert np.array_equal(one.positions[..., :2], other.positions[..., :2])
    assert second.results() == first.results()
