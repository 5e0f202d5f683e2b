import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.lines import path_speeds
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import VEHICLES, Branch, Node, Track, Vehicle, compile_track
from trackwright.line.speed import speed_colours, speed_profile
from trackwright.scale import scale_of

CAR = Vehicle()


def profile(track):
    return speed_profile(compile_track(track))


def stadium(straight=400, radius=30.0, step=2):
    """Anticlockwise from the start of a straight."""
    turn = [
        (straight + radius * math.sin(a), -radius * math.cos(a))
        for a in np.arange(40) * math.pi / 40
    ]
    half = [(x, -radius) for x in range(0, straight, step)] + turn
    return np.array(half + [(straight - x, -y) for x, y in half])


@pytest.mark.parametrize("vehicle", VEHICLES.values())
@pytest.mark.parametrize("count", [24, 100, 5000])
def test_a_circle_is_driven_at_the_limit_of_grip(vehicle, count):
    radius = 50.0 * scale_of(vehicle.length).metres
    result = profile(replace(ring(count, radius), vehicle=vehicle))
    speed = math.sqrt(vehicle.grip * radius)
    assert result.speeds == pytest.approx(speed, rel=0.003)
    assert result.lap_time == pytest.approx(math.tau * radius / speed, rel=0.003)
    assert result.braking_points == ()


def test_uneven_spacing_does_not_change_a_circle():
    angles = np.cumsum(np.tile([0.002, 0.1, 0.03], 48)) * math.tau / (0.132 * 48)
    points = 50.0 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    assert profile(circuit(points.tolist())).speeds == pytest.approx(
        math.sqrt(CAR.grip * 50.0), rel=0.002
    )


@pytest.mark.parametrize("nodes", [2, 201])
def test_a_sprint_is_timed_from_a_standstill_but_aims_above_it(nodes):
    result = profile(sprint([(x, 0) for x in np.linspace(0, 1000, nodes)]))
    expected = 1000.0 / CAR.top_speed + CAR.top_speed / (2.0 * CAR.acceleration)
    assert result.lap_time == pytest.approx(expected, rel=1e-4)
    assert result.speeds == pytest.approx(CAR.top_speed)


def test_braking_begins_where_speeding_up_and_slowing_down_meet():
    points = stadium()
    result = profile(circuit(points.tolist()))
    meeting = 400.0 * CAR.braking / (CAR.braking + CAR.acceleration)
    first, second = (points[id_ - 1] for id_ in result.braking_points)
    assert [first[0], 400.0 - second[0]] == pytest.approx([meeting, meeting], abs=3.0)
    peak = math.sqrt(CAR.grip * 30.0 + 2.0 * CAR.acceleration * meeting)
    assert result.speeds.max() == pytest.approx(peak, rel=0.01)


@pytest.mark.parametrize("shift", [1, 135, 190, 215])
def test_the_start_line_can_be_anywhere(shift):
    points = stadium()
    plain, moved = (profile(circuit(np.roll(points, -k, axis=0).tolist())) for k in (0, shift))
    assert np.roll(moved.speeds, shift) == pytest.approx(plain.speeds)
    assert {(id_ - 1 + shift) % len(points) + 1 for id_ in moved.braking_points} == set(
        plain.braking_points
    )


def test_a_square_corner_is_slow_however_far_apart_its_nodes_are():
    near, far = (profile(circuit([(0, 0), (s, 0), (s, s), (0, s)])) for s in (60, 900))
    assert near.speeds == pytest.approx(far.speeds, rel=0.01)  # Their samples fall differently.
    assert 5.0 < far.speeds[0] < 12.0
    (route,) = far.routes
    assert route.speeds.max() == pytest.approx(CAR.top_speed)
    assert route.points[0] == pytest.approx(route.points[-1])


def test_a_branch_has_its_own_speeds_and_leaves_the_main_route_alone():
    plain, forked = profile(ring()), profile(with_branch(ring(), 2, [(70, 55), (35, 80)], 7))
    assert forked.speeds[:24] == pytest.approx(plain.speeds)
    assert forked.lap_time == plain.lap_time
    branch = forked.routes[1]
    assert np.all(forked.speeds[24:] > 0.0)
    assert branch.speeds[[0, -1]].max() <= plain.speeds[0] + 1e-9


@given(st.integers(0, 10**6), st.sampled_from(list(VEHICLES.values())))
def test_no_step_asks_for_more_than_the_vehicle_has(seed, vehicle):
    random = np.random.default_rng(seed)
    lengths = random.uniform(4.0, 7.0, 150)
    turns = np.repeat(random.normal(0.0, 0.1, 15), 10)[1:]
    links = lengths * np.exp(1j * np.append(0.0, np.cumsum(turns)))
    path = np.append(0.0, np.cumsum(links))
    squares = path_speeds(np.stack([path.real, path.imag], axis=1), vehicle, False) ** 2
    along = np.diff(squares) / (2.0 * lengths)
    across = np.pad(squares[1:-1] * np.abs(turns) * 2.0 / (lengths[1:] + lengths[:-1]), 1)
    assert -vehicle.braking - 1e-6 <= along.min() <= along.max() <= vehicle.acceleration + 1e-6
    at_slower_end = np.where(along > 0.0, across[:-1], across[1:])
    assert np.hypot(along, at_slower_end).max() <= vehicle.grip + 1e-6


_numbers = st.sampled_from([0.0, 1.0, 30.0, -80.0, 1e-9, 1e14, math.nan, math.inf])
_shapes = st.sampled_from(["straight", "smooth"])
_ids = st.integers(0, 5)
_nodes = st.builds(
    Node,
    _ids,
    st.tuples(_numbers, _numbers, _numbers),
    width=_numbers,
    racing_line=_numbers,
    next=st.none() | _ids,
    branch=st.none() | st.builds(Branch, _ids),
)


@pytest.mark.filterwarnings("error")
@given(st.lists(_nodes, max_size=8), st.just(12.0) | _numbers, _shapes)
def test_a_half_built_track_has_a_profile(nodes, grip, shape):
    geometry = compile_track(Track(nodes=tuple(nodes), vehicle=Vehicle(grip=grip), shape=shape))
    result = speed_profile(geometry)
    assert len(result.speeds) == len(geometry.centres) >= len(nodes)
    assert not np.any(result.speeds <= 0.0)
    assert math.isfinite(result.lap_time)


def test_nodes_off_every_route_have_no_speed():
    speeds = profile(with_node(ring(), 20, next=1)).speeds
    assert np.isnan(speeds).tolist() == [False] * 20 + [True] * 4


def test_colours_run_from_red_to_blue():
    slow, fast, beyond, unknown = speed_colours(np.array([0.0, 70.0, 99.0, math.nan]), 70.0)
    assert (slow.argmax(), fast.argmax()) == (0, 2)
    assert beyond.tolist() == fast.tolist()
    assert np.ptp(unknown) == 0.0
