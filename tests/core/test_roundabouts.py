import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.towns import grid, road, star, town
from trackwright import Link, TrackwrightError, Traffic, TrafficSettings, compile_roads
from trackwright.city import edits, roundabouts
from trackwright.city.rings import ring_through


def made(roads, selected=(1,), radius=None, lanes=1):
    sites = roundabouts.sites(roads, selected)
    radius = radius or roundabouts.suited_radius(roads, sites, lanes)
    return roundabouts.roundabouts_at(roads, sites, radius, lanes, itertools.count(100))


def ring_of(roads):
    return np.array(
        [edits.position_of(roads, id_) for id_ in ring_through(roads, roads.waypoints[-1].id)]
    )


def arms(roads):
    return [link for link in roads.links if min(link.source, link.target) < 100]


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.floats(1.0, 3.0), min_size=3, max_size=5),
    st.sampled_from(["right", "left"]),
    st.sampled_from(["straight", "smooth"]),
    st.integers(1, 2),
)
def test_any_junction_becomes_a_sound_ring_that_has_right_of_way(gaps, side, shape, lanes):
    bearings = (360.0 * np.cumsum(gaps) / sum(gaps)).tolist()
    before = replace(star(bearings, "light", side, 120.0, priority=2, name="Mall"), shape=shape)
    roads = made(before, lanes=lanes)
    network, (x, y, _) = compile_roads(roads), ring_of(roads).T
    assert network.diagnostics == ()
    assert (x @ np.roll(y, -1) > y @ np.roll(x, -1)) == (side == "right"), "anticlockwise"
    assert {replace(link, source=0, target=0) for link in arms(roads)} == {
        Link(0, 0, priority=2, name="Mall")
    }
    yielding = {network.lanes[i].waypoints[0] for line in network.stop_lines for i in line.lanes}
    assert yielding == set(range(2, len(gaps) + 2))
    assert {line.control for line in network.stop_lines} == {"yield"}
    for lane in network.lanes:
        if min(lane.waypoints) >= 100:
            assert np.ptp(np.hypot(*lane.points[:, :2].T)) < 0.025 * math.hypot(x[0], y[0])


def test_bending_one_way_arms_are_cut_back_where_they_cross_the_ring():
    points = [(0, 0), (8, 0), (8, 14), (8, 90), (-90, 0), (0, -90)]
    roads = made(town(points, [*road([4, 3, 2, 1], one_way=True), (1, 5), (1, 6)]), radius=20.0)
    (link,) = edits.links_at(roads, 4)
    assert (link.source, link.one_way) == (4, True)
    assert edits.position_of(roads, link.target) == pytest.approx((8, math.sqrt(400 - 64), 0))
    assert not {1, 2, 3} & edits.positions(roads).keys()


@pytest.mark.parametrize("bearings", [(0, 90, 180, 270), (0, 100, 200), (10, 190), (10,)])
def test_a_ring_lies_on_the_hillside(bearings):
    def height(x, y):
        return 5.0 + 0.1 * (x * math.cos(math.radians(10)) + y * math.sin(math.radians(10)))

    flat = star(bearings)
    tilted = [
        replace(x, position=(*x.position[:2], height(*x.position[:2]))) for x in flat.waypoints
    ]
    x, y, z = ring_of(made(replace(flat, waypoints=tuple(tilted)))).T
    assert z == pytest.approx(height(x, y), abs=1e-6)


def test_the_junctions_of_a_dual_carriageway_become_one_roundabout():
    points = [(0, -7), (0, 7), (-120, -7), (120, -7), (120, 7), (-120, 7), (0, -99), (0, 99)]
    links = road([3, 1, 4], one_way=True) + road([5, 2, 6], one_way=True) + road([7, 1, 2, 8])
    roads = made(town(points, links), (1, 2))
    assert len(arms(roads)) == 6
    assert ring_of(roads).mean(axis=0) == pytest.approx(0.0, abs=1.0)


@pytest.mark.parametrize("block", [45.0, 80.0])
def test_a_town_of_roundabouts_keeps_its_corners_and_its_traffic_moves(block):
    roads = made(grid(3, block), range(1, 10))
    assert [each.id for each in roads.waypoints if each.id < 100] == [1, 3, 7, 9]
    assert compile_roads(roads).diagnostics == ()
    traffic = Traffic(roads, TrafficSettings(cars=6, seconds=60.0))
    traffic.run()
    speeds = traffic.recording().speeds
    assert speeds[len(speeds) // 2 :].max(axis=0).min() > 2.0


@pytest.mark.parametrize(
    ("roads", "selected", "radius", "words"),
    [
        (star(), [1], 2.0, "needs a radius of 3.5 m"),
        (star(), [1], math.nan, "needs a radius"),
        (star(), [1], 78.0, "the road's end at waypoint"),
        (star(), [1], 1e9, "limit"),
        (town([(0, 0)], []), [1], 20.0, "have no road"),
        (made(star()), [100], 20.0, "on a roundabout already"),
        (grid(3, 60.0), [2, 5], 30.0, "run into the roundabout"),
    ],
)
def test_a_ring_that_cannot_be_made_says_why(roads, selected, radius, words):
    with pytest.raises(TrackwrightError, match=words):
        made(roads, selected, radius)


def passed_by(gap, height=0.0):
    """A T, and a street that passes behind it without meeting it."""
    points = [(0, 0), (-90, -60), (90, -60), (0, -90), (-99, gap, height), (99, gap, height)]
    return town(points, [(1, 2), (1, 3), (1, 4), *road([5, 6], name="Quay")])


def codes(roads):
    return {each.code for each in compile_roads(roads).diagnostics}


def test_a_road_through_the_ring_joins_it_unless_it_is_a_flyover():
    roads = made(passed_by(10.0), radius=25.0)
    assert [link.name for link in arms(roads)].count("Quay") == 2
    assert not codes(roads)
    assert Link(5, 6, name="Quay") in made(passed_by(10.0, 7.0), radius=25.0).links


def test_a_ring_shrinks_from_a_road_beside_it_or_names_that_road():
    roads = made(passed_by(25.0))
    assert codes(roads) == {"island"}
    assert np.hypot(*ring_of(roads)[:, :2].T).max() < 19.5
    with pytest.raises(TrackwrightError, match="into Quay between waypoints 5 and 6"):
        made(passed_by(25.0), radius=23.0)


def test_a_fault_that_a_road_had_already_does_not_stop_a_ring():
    points = [(0, 0), (-90, 0), (90, 0), (0, -90), (60, -50), (60, 50)]
    roads = made(town(points, [(1, 2), (1, 3), (1, 4), (5, 6)]), radius=15.0)
    assert "crossing_without_junction" in codes(roads)


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("anticlockwise", [True, False])
@pytest.mark.parametrize("corners", [3, 4, 6, 12])
def test_a_ring_is_round_and_runs_the_way_of_the_driving_side(corners, anticlockwise, side):
    angles = np.linspace(0.0, math.tau if anticlockwise else -math.tau, corners, endpoint=False)
    points = [(12.0 * math.cos(each), 12.0 * math.sin(each)) for each in angles]
    loop = replace(town(points, road([*range(1, corners + 1), 1], one_way=True)), side=side)
    assert bool(ring_through(loop, 1)) == (corners >= 6 and anticlockwise == (side == "right"))
