"""How cars merge, file through large junctions, and keep away from jams."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import trace_checker as checker
from support.shared import town_path
from support.towns import mirrored, polar, road, star, starting_at, town
from trackwright import Link, Obstacle, Traffic, TrafficSettings, load

FAST = {"one_way": True, "speed_limit": 30.0, "type": "highway"}


def with_portals(roads, ids):
    waypoints = [replace(each, portal=each.id in ids) for each in roads.waypoints]
    return replace(roads, waypoints=tuple(waypoints))


def on_ramp(lanes=1, beyond=None):
    """A ramp from the south joins a motorway at the origin."""
    links = [
        Link(1, 2, lanes=lanes, **FAST),
        Link(2, 3, lanes=beyond or lanes, **FAST),
        Link(4, 2, priority=-1, **FAST),
    ]
    return with_portals(town([(-700, 0), (0, 0), (500, 0), (-600, -90)], links), {1, 3, 4})


def close_lights(gap):
    """Two side streets, staggered by that much."""
    points = [(0, 0), (gap, 0), (-120, 0), (120, 0), (0, 120), (gap, -120)]
    return town(points, [*road([3, 1, 2, 4]), (1, 5), (2, 6)], controls={1: "light", 2: "light"})


def drive(roads, **options):
    traffic = Traffic(roads, TrafficSettings(**options))
    traffic.run()
    trace = checker.trace_of(traffic.recording())
    assert checker.overlaps(trace) + checker.jumps(trace) + checker.long_stands(trace) == []
    return traffic, trace


def streams(trace, side=1):
    """Where a car is on the ramp, and where on the motorway before it, once they are under way."""
    x, y = trace.places.real, side * trace.places.imag
    before = (trace.times > 40.0)[:, None] & (x > -400.0) & (x < -40.0)
    return before & (y < -4.0), before & (y > -2.0)


@pytest.mark.parametrize(("lanes", "beyond"), [(1, 1), (2, 2), (1, 2)])
@pytest.mark.parametrize("side", [1, -1])
def test_a_ramp_merges_at_speed(lanes, beyond, side):
    roads = on_ramp(lanes, beyond) if side == 1 else mirrored(on_ramp(lanes, beyond))
    _, trace = drive(roads, cars=6, seconds=400.0, step=0.25)
    ramp, through = streams(trace, side)
    assert np.median(trace.speeds[ramp]) > 27.0
    assert trace.speeds[ramp].min() > 10.0
    assert trace.speeds[through].min() > 25.0


def test_in_heavy_traffic_the_ramp_gives_way_but_is_not_shut_out():
    _, trace = drive(on_ramp(), cars=24, seconds=400.0, step=0.25)
    ramp, through = streams(trace)
    assert np.nanmean(trace.speeds[ramp]) < np.nanmean(trace.speeds[through])
    assert np.count_nonzero(ramp[:-1] & ~ramp[1:]) > 30
    assert checker.long_stands(trace, 60.0) == []


@pytest.mark.slow
@settings(max_examples=10)
@given(st.integers(1, 3), st.integers(10, 120), st.sampled_from([0.1, 0.5]), st.integers(0, 99))
def test_merging_cars_never_touch_or_brake_beyond_their_brakes(lanes, cars, step, seed):
    _, trace = drive(on_ramp(lanes), cars=cars, seconds=120.0, step=step, seed=seed)
    here = np.isfinite(trace.places)
    assert np.diff(trace.speeds, axis=0)[here[1:]].min() > -4.6 * step


def test_two_close_lights_flow_like_one_junction():
    (close, *_), (single, *_) = (
        drive(roads, cars=16, seconds=400.0, step=0.25)[0].report().junctions
        for roads in (close_lights(14), star(control="light", length=120.0))
    )
    assert close.passed > 0.75 * single.passed
    assert close.longest_wait < 90.0


def test_a_route_lists_every_waypoint_inside_a_junction():
    traffic = Traffic(close_lights(14), TrafficSettings(cars=12))
    assert sorted(map(len, traffic.network.junctions.values())) == [1, 1, 1, 1, 2]
    for route in map(traffic.route, range(12)):
        assert all(b in traffic.network.connections[a] for a, b in pairwise(route))


@pytest.mark.parametrize("step", [0.1, 0.5])
def test_cars_from_several_roads_are_on_a_small_roundabout_at_once(step):
    points = [polar(radius, 90 * i) for radius in (9, 110) for i in range(4)]
    roads = town(points, [*road([1, 2, 3, 4, 1], one_way=True), *((i, i + 4) for i in range(1, 5))])
    traffic, trace = drive(roads, cars=24, seconds=240.0, step=step)
    assert np.sum(np.abs(trace.places) < 10.0, axis=1).max() >= 3
    assert max(each.longest_wait for each in traffic.report().junctions) < 90.0


def test_only_the_minor_road_stops_at_a_minor_stop():
    roads = star((0, 90, 180), "minor_stop", length=150.0)
    _, trace = drive(roads, cars=1, seconds=900.0, step=0.25)
    stood = trace.places[20:][trace.speeds[20:] == 0.0]
    assert len(stood) > 10
    assert np.all(stood.imag > 7.0)


def test_cars_keep_away_from_a_road_where_others_stand_long():
    roads = starting_at(star(length=200.0), {3, 4, 5})
    traffic = Traffic(roads, TrafficSettings(cars=20, seconds=600.0, step=0.5))
    traffic.set_obstacles([Obstacle((190.0, 0.0), width=8.0)])
    traffic.run()
    assert 0 < np.count_nonzero(traffic.poses().positions[:, 0] > 10.0) < 14


@pytest.mark.slow
def test_no_lane_is_shut_out_of_a_short_one_in_a_crowded_town():
    roads = load(town_path("kingsway_junction")).roads
    traffic = Traffic(roads, TrafficSettings(cars=80, seconds=1200.0, seed=3, step=0.5))
    traffic.run()
    assert checker.long_stands(checker.trace_of(traffic.recording()), 400.0) == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(1, 8))
def test_every_lane_of_a_crowded_light_is_served(seed):
    drive(load(town_path("taipei")).roads, cars=135, seconds=600.0, seed=seed)
