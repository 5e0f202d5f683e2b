"""Diagnostics for roads, and that compiling never raises."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.towns import TOWNS, polar, road, star, town
from trackwright.city.checks import CODES
from trackwright.city.network import compile_roads
from trackwright.level import Link, Roads, Waypoint

PAIR = [(0, 0), (100, 0)]
TRIO = [*PAIR, (200, 0)]
CROSS = [(-50, 0), (50, 0), (0, -50), (0, 50)]

FAULTY = {
    "duplicate_id": (Roads(waypoints=(Waypoint(1, (0, 0, 0)), Waypoint(1, (9, 0, 0)))), (1,)),
    "bad_value": (town(PAIR, [Link(1, 2, lanes=0)]), (1, 2)),
    "dangling_link": (town(PAIR, [(1, 2), (2, 7)]), (2, 7)),
    "self_link": (town(PAIR, [(1, 2), (2, 2)]), (2, 2)),
    "duplicate_link": (town(PAIR, [(1, 2), (2, 1)]), (2, 1)),
    "zero_length_link": (town([(0, 0), (0, 0, 5)], [(1, 2)]), (1, 2)),
    "too_many_roads": (star(range(0, 350, 14), length=300.0), (1,)),
    "link_too_short": (town([*PAIR, (0, 50), (6, 50)], [(1, 2), (3, 4)]), (3, 4)),
    "sharp_bend": (town([(0, 0), (30, 0), (0, 3)], road([1, 2, 3])), (2,)),
    "one_way_sink": (town(TRIO, [(1, 2), Link(2, 3, one_way=True)]), (3,)),
    "one_way_source": (town(TRIO, [(1, 2), Link(3, 2, one_way=True)]), (3,)),
    "island": (town([*TRIO, (0, 50), (90, 50)], [(1, 2), (2, 3), (4, 5)]), (4, 5)),
    "lone_waypoint": (town(TRIO, [(1, 2)]), (3,)),
    "crossing_without_junction": (town(CROSS, road([1, 2, 4, 3])), (1, 2, 4, 3)),
    "dead_end_on_road": (town([*PAIR, (50, 60), (50, 2)], [(1, 2), (3, 4)]), (4, 1, 2)),
    "roads_overlap": (
        town([*PAIR, (0, 50), (50, 5), (99, 50)], [(1, 2), (3, 4), (4, 5)]),
        (1, 2, 4, 5),
    ),
    "narrow_lane": (town(PAIR, [Link(1, 2, lane_width=2.0)]), (1, 2)),
    "too_steep": (town([(0, 0), (100, 0, 30), (200, 0), (300, 0)], road([1, 2, 3, 4])), (1, 2, 3)),
}


@pytest.mark.parametrize("code", CODES)
def test_each_fault_is_reported_at_its_waypoints(code):
    roads, ids = FAULTY[code]
    (found,) = [each for each in compile_roads(roads).diagnostics if each.code == code]
    assert (found.nodes, found.severity, found.track) == (ids, CODES[code], None)
    assert str(ids[0]) in found.message


@pytest.mark.parametrize("build", [Roads, star, *TOWNS.values()])
def test_sound_roads_have_no_diagnostics(build):
    assert compile_roads(build()).diagnostics == ()


def test_a_bridge_is_no_crossing():
    points = [*CROSS[:2], (0, -50, 5), (0, 50, 5)]
    assert compile_roads(town(points, road([1, 2, 4, 3]))).diagnostics == ()


def test_a_district_with_no_way_back_is_one_sink():
    points = [(100 * i, 0) for i in range(5)]
    found = compile_roads(town(points, [(1, 2), (2, 3), Link(3, 4, one_way=True), (4, 5)]))
    assert [(each.code, each.nodes) for each in found.diagnostics] == [("one_way_sink", (4, 5))]


@pytest.mark.slow
def test_a_ring_of_20000_links_compiles():
    points = [polar(5000, i * 360 / 20_000) for i in range(20_000)]
    network = compile_roads(town(points, road([*range(1, 20_001), 1], one_way=True)))
    assert network.diagnostics == ()
    assert network.lanes[0].length + network.turns[0].length == pytest.approx(math.tau * 5000)


def mostly(usual, *odd):
    return st.one_of(*[usual] * 6, st.sampled_from(odd))


coordinates = mostly(
    st.integers(-3, 3).map(lambda n: 10.0 * n) | st.floats(-99, 99), math.nan, 1e7, 2e-3
)
sizes = mostly(st.floats(1.0, 9.0), 0.0, -1.0, 1e-9, 1e7, math.inf, math.nan)
links = st.builds(
    Link,
    source=st.integers(1, 7),
    target=st.integers(1, 7),
    lanes=mostly(st.just(1), 0, 2, 16, 10**9),
    lane_width=st.just(3.5) | sizes,
    median=st.just(0.0) | sizes,
    speed_limit=sizes,
    one_way=st.booleans(),
)
waypoints = st.builds(
    Waypoint,
    id=st.just(0),
    position=st.tuples(coordinates, coordinates, coordinates),
    control=mostly(st.just("none"), "stop", "light"),
    green=sizes,
)


@settings(max_examples=150)
@given(
    st.lists(waypoints, min_size=6, max_size=6), st.lists(links, max_size=12), st.integers(-1, 12)
)
def test_compiling_never_raises(waypoints, links, turn_points):
    numbered = tuple(replace(each, id=i) for i, each in enumerate(waypoints, 1))
    network = compile_roads(Roads("left", numbered, tuple(links), turn_points))
    assert {each.code for each in network.diagnostics} <= set(CODES)
    assert len(network.link_lengths) == len(links)
    shapes = [each.points for each in network.lanes + network.turns]
    shapes += [each.vertices for each in network.surfaces]
    shapes += [(*each.ends, each.post) for each in network.stop_lines]
    assert all(np.isfinite(shape).all() for shape in shapes)
