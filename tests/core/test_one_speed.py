"""The profile, the fastest line and the drivers agree, on whatever an artist draws."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.races import events, raced
from support.shared import CIRCUITS, circuit_path
from support.sketches import KINDS, sketch
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import (
    VEHICLES,
    Marker,
    Vehicle,
    compile_track,
    load,
    optimise_line,
    speed_profile,
)
from trackwright.arrays import cross
from trackwright.motion.gravity import limits, limits_along
from trackwright.motion.rules import SURFACES

CAR, G = Vehicle(), 9.81
PRESETS = ("touring", "kart", "formula", "model")


def profile(track):
    return speed_profile(compile_track(track))


def narrowest(geometry):
    """Square to the road, which at a sharp corner is far less than along the gate."""
    sectors, gates = geometry.sectors, geometry.right - geometry.left
    return np.abs(cross(sectors.directions, gates[sectors.source])).min()


def driven(track):
    """The best driver's lap, having checked that it is as promised."""
    race = raced(track, cars=1, laps=2, competences=[1])
    (car,) = race.results().cars
    # A corner whose road is narrower than the car may end in a reset.
    assert not car.resets or narrowest(race.geometry) < track.vehicle.width
    assert 1.0 <= car.lap_times[-1] / profile(track).lap_time <= 1.12
    return car.lap_times[-1]


def assert_one_truth(track):
    driven(optimise_line(track).track)
    assert driven(optimise_line(track, objective="time").track) <= driven(track)


def cases(count):
    for seed in range(count):
        for row, kind in enumerate(KINDS):
            marks = () if seed == row % 3 else pytest.mark.exhaustive
            yield pytest.param(seed, kind, marks=marks)


@pytest.mark.parametrize(("seed", "kind"), list(cases(12)))
def test_a_drawing_is_driven_as_promised_and_fastest_is_never_slower(seed, kind):
    assert_one_truth(sketch(seed, kind, PRESETS[seed % 4]))


@pytest.mark.parametrize(("seed", "kind"), list(cases(4)))
def test_so_is_one_with_hills_banks_surfaces_and_limits(seed, kind):
    track = sketch(100 + seed, kind, PRESETS[seed % 4], hills=1.0, banks=10.0)
    dice, count = np.random.default_rng(seed), len(track.nodes)
    surfaces, limit = dice.choice(sorted(SURFACES), 4), 0.3 * track.vehicle.top_speed
    nodes = [
        replace(
            x, surface=str(surfaces[4 * i // count]), speed_limit=None if 5 * i // count else limit
        )
        for i, x in enumerate(track.nodes)
    ]
    assert_one_truth(replace(track, nodes=tuple(nodes)))


@pytest.mark.parametrize(("seed", "kind"), list(cases(4)))
def test_so_is_a_sprint_from_its_standing_start(seed, kind):
    track = sketch(200 + seed, kind, PRESETS[seed % 4])
    last = track.nodes[compile_track(track).node_topology.main[-1]]
    assert_one_truth(with_node(track, last.id, next=None))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", CIRCUITS)
def test_so_is_a_real_circuit(name):
    assert_one_truth(load(circuit_path(name)).track())


def test_a_dozen_nodes_on_a_circle_are_driven_as_a_circle():
    track = ring(12, 120.0, width=14.0)
    assert driven(optimise_line(track, objective="time").track) < driven(track)
    assert profile(track).lap_time == pytest.approx(
        math.tau * math.sqrt(120.0 / CAR.grip), rel=0.02
    )


@pytest.mark.parametrize("preset", PRESETS[:3])
@pytest.mark.parametrize("count", [100, 400])
def test_a_shaky_hand_hardly_changes_the_lap(preset, count):
    steady = replace(ring(count, 70.0), vehicle=VEHICLES[preset])
    shakes = np.random.default_rng(count).uniform(-0.15, 0.15, (count, 3)) * (1, 1, 0)
    points = [node.position for node in steady.nodes] + shakes
    shaky = replace(circuit(points.tolist()), vehicle=steady.vehicle)
    assert profile(shaky).lap_time == pytest.approx(profile(steady).lap_time, rel=0.04)


def test_a_line_on_the_inside_of_a_corner_is_reached_from_the_outside():
    square = circuit([(0, 0), (200, 0), (200, 200), (0, 200)], width=16, racing_line=-0.7)
    points = profile(square).routes[0].points
    assert points[np.abs(points[:, 0] - 100).argmin(), 1] % 200 != pytest.approx(0, abs=1)
    assert points[:, 1].min() < -2
    line = compile_track(square).line
    assert np.linalg.norm(points - line[:, None], axis=2).min(axis=1).max() < 1.5


@pytest.mark.parametrize("surface", SURFACES)
def test_a_surface_sets_the_grip_and_the_top_speed(surface):
    grip, speed = SURFACES[surface]
    tight, open_ = (profile(ring(200, radius, surface=surface)).speeds for radius in (40.0, 2000.0))
    assert tight == pytest.approx(math.sqrt(grip * CAR.grip * 40.0), rel=0.003)
    assert open_ == pytest.approx(speed * CAR.top_speed)


def test_a_speed_limit_holds_from_its_node_to_the_next():
    track = with_node(sprint([(x, 0) for x in (0, 500, 700, 1500)]), 2, speed_limit=20.0)
    (route,) = profile(track).routes
    x = route.points[:, 0]
    assert route.speeds[(x > 502) & (x < 698)] == pytest.approx(20.0)
    assert np.interp(400, x, route.speeds) == pytest.approx(
        math.sqrt(400 + 200 * CAR.braking), 0.01
    )
    assert route.speeds[-1] == pytest.approx(CAR.top_speed)


def test_a_limit_makes_a_pit_lane_cost_time():
    def cost(limit):
        track = with_branch(ring(24, 200.0), 2, [(175, 135), (135, 175)], 6, mode="chance")
        nodes = [replace(x, speed_limit=limit) if x.id > 24 else x for x in track.nodes]
        (lane,) = raced(replace(track, nodes=tuple(nodes)), cars=6, laps=2).results().branches
        return -np.array([lane.ideal_gain, lane.gain])

    assert np.all(cost(12.0) > cost(None) + 8.0)


def test_a_boost_is_in_the_promise_and_no_driver_beats_that():
    plain = circuit([(0, 0), (600, 0), (660, 60), (600, 120), (0, 120), (-60, 60)])
    boosted = replace(plain, markers=(Marker(1, "boost", (60.0, 0.0, 0.0)),))
    assert profile(boosted).lap_time < profile(plain).lap_time - 0.5
    assert driven(boosted) < driven(plain) - 0.5


def test_a_boost_that_no_driver_goes_for_is_not_in_the_promise():
    plain = replace(ring(12, 60.0, width=14.0), shape="smooth")
    aside = [
        Marker(i, "boost", tuple(np.multiply(x.position, 1.1)), size=1.5)
        for i, x in enumerate(plain.nodes)
    ]
    boosted = replace(plain, markers=tuple(aside))
    assert profile(boosted).lap_time == profile(plain).lap_time
    assert driven(boosted) == driven(plain)


def with_jump(gap, ramp=1.5, landing=1.5, run_up=200.0, shape="straight", bend=0.0):
    points = [(0, 0, 0), (run_up - 15, 0, 0), (run_up, 0, ramp), (run_up + gap, bend, landing)]
    points += [(run_up + gap + x, bend * (1 + 2 * x / gap), 0) for x in (30, 300)]
    return replace(with_node(sprint(points), 3, span="jump"), shape=shape)


def warnings(track):
    return [x for x in compile_track(track).diagnostics if x.code == "jump_not_cleared"]


@pytest.mark.parametrize("shape", ["straight", "smooth"])
@pytest.mark.parametrize("gap", [8, 16, 24, 32, 45, 60, 90])
def test_the_slowest_driver_clears_every_jump_that_is_not_listed(shape, gap):
    track = with_jump(gap, shape=shape)
    fell = events(raced(track, cars=1, competences=[0]).recording(), "reset")
    assert bool(warnings(track)) or not fell
    assert gap > 24 or not warnings(track)
    assert gap < 90 or fell


@pytest.mark.parametrize(
    ("track", "words"),
    [
        (with_jump(25, run_up=55), r"needs 3"),
        (with_jump(20, ramp=0, landing=1), "lands higher"),
        (with_jump(50, ramp=3, landing=-30, bend=25, shape="smooth"), "is in a bend"),
    ],
)
def test_a_jump_that_cannot_be_cleared_says_why_and_where(track, words):
    (found,) = warnings(track)
    assert found.nodes == (3,)
    assert words in found.message
    assert found.position == pytest.approx(track.nodes[2].position)


def stunt_circuit(gap):
    """Its jump, from node 3, comes soon after a tight corner."""
    points = [
        (0, 0),
        (90, 0),
        (110, 0, 2),
        (110 + gap, 0),
        (380, 0),
        (410, 35),
        (380, 70),
        (60, 70),
    ]
    return replace(with_node(circuit([*points, (-30, 45), (-30, 10)]), 3, span="jump"), start=7)


@pytest.mark.parametrize("gap", [35, 60])
def test_a_run_up_never_keeps_a_driver_from_braking_for_the_corner_before_it(gap):
    race = raced(stunt_circuit(gap), cars=2, laps=2, competences=[1, 0.8])
    assert all(each.finished for each in race.results().cars)
    assert not events(race.recording(), "off_track")


@pytest.mark.parametrize(("start", "listed"), [(3, True), (4, True), (7, False)])
def test_a_jump_at_the_grid_is_listed(start, listed):
    found = warnings(replace(stunt_circuit(12), start=start))
    assert ["starting grid" in each.message for each in found] == [True] * listed


@pytest.mark.parametrize(("aside", "cured"), [(0.0, True), (4.4, False)])
def test_only_a_boost_that_the_slowest_driver_takes_cures_a_jump(aside, cured):
    track = with_jump(22, run_up=90)
    boosted = replace(track, markers=(Marker(1, "boost", (40.0, aside, 0.0), size=1.0),))
    assert warnings(track)
    assert (not warnings(boosted)) == cured
    assert bool(events(raced(boosted, cars=1, competences=[0]).recording(), "boost")) == cured


def test_the_profile_flies_the_arc_of_a_thrown_stone():
    (route,) = profile(with_jump(20)).routes
    x, z = route.points[:, 0], route.points[:, 2] + route.lifts
    flying = route.lifts > 0
    assert np.ptp(route.speeds[flying]) < 1e-6
    assert np.polyfit(x[flying], z[flying], 2)[0] == pytest.approx(
        -G / 2 / route.speeds[flying][0] ** 2, 0.01
    )


def test_a_crest_before_a_corner_is_taken_slowly_enough_to_turn():
    def speed(height):
        points = [(0, 0, 0), (370, 0, 0), (400, 0, height), (430, 0, 0), (470, 0, 0), (470, 200, 0)]
        (route,) = profile(sprint(points)).routes
        assert not route.lifts[route.points[:, 0] > 455].any()
        return route.speeds[np.abs(route.points[:, 0] - 400).argmin()]

    assert speed(4.0) < 0.8 * speed(0.0)


@given(st.sampled_from(PRESETS), st.floats(-3, 3), st.floats(-1.7, 1.7), st.floats(0.2, 1))
def test_the_profile_and_the_race_take_the_same_limits_from_a_road(preset, grade, tilt, share):
    vehicle = replace(VEHICLES[preset], grip=share * VEHICLES[preset].grip)
    many = limits_along(vehicle, *np.array([[grade], [tilt], [vehicle.grip]]))
    assert np.ravel(many) == pytest.approx(limits(vehicle, grade, tilt))
