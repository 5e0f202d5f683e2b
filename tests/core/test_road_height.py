"""Whatever asks for the road's height gets the same answer, on gates that are tilted."""

import math
from dataclasses import replace
from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.tracks import ring, sprint, with_branch, with_node
from trackwright import (
    Controls,
    Locator,
    Race,
    RaceSettings,
    Tracker,
    compile_track,
    grid_slots,
    pose_at,
    speed_profile,
)
from trackwright.race.decks import Decks
from trackwright.track.height import road_height
from trackwright.track.quads import quads_of

NODES = 8
STRAIGHT = [(50 * i, 0) for i in range(NODES)]


def per_node(most):
    return st.lists(st.floats(-most, most), min_size=NODES, max_size=NODES)


def tilted(track, rises):
    """Banked so that each node's gate has its right end that far above its middle."""
    nodes = [
        replace(node, bank=math.degrees(math.atan2(rise, node.width / 2)))
        for node, rise in zip(track.nodes, cycle(rises))
    ]
    return replace(track, nodes=tuple(nodes))


def shaped(track, heights=(0.0,) * NODES, lines=(0.0,) * NODES):
    nodes = [
        replace(node, position=(*node.position[:2], z), width=10.0 + i % 3, racing_line=line)
        for i, (node, z, line) in enumerate(zip(track.nodes, heights, lines, strict=True))
    ]
    return replace(track, nodes=tuple(nodes))


def between_gates(geometry, row, u, across):
    """A point of a sector, from the ends of its gates alone."""
    source, target = geometry.sectors.source[row], geometry.sectors.target[row]
    left = (1 - u) * geometry.left[source] + u * geometry.left[target]
    right = (1 - u) * geometry.right[source] + u * geometry.right[target]
    return left + (right - left) * (across + 1) / 2


def assert_on_road(geometry, points, within=1e-9):
    """`test_every_query_agrees_with_the_gates` proves the locator that this measures with."""
    points = np.reshape(points, (-1, 3))
    heights = Locator(geometry).locate_many(points).height
    on = ~np.isnan(heights)
    assert on.mean() > 0.9
    assert np.abs(heights - points[:, 2])[on].max() <= within


tracks = st.builds(
    shaped, st.sampled_from([ring(NODES, 60.0), sprint(STRAIGHT)]), per_node(6), per_node(0.9)
)
places = st.tuples(st.integers(0, NODES - 2), st.floats(0.01, 0.99), st.floats(-0.99, 0.99))


@settings(max_examples=40)
@given(tracks, per_node(8), st.lists(places, min_size=1, max_size=5))
def test_every_query_agrees_with_the_gates(track, rises, places):
    geometry = compile_track(tilted(track, rises))
    sectors, locator = geometry.sectors, Locator(geometry)
    points = np.array([between_gates(geometry, *place) for place in places])
    rows, us, acrosses = map(np.array, zip(*places, strict=True))
    expected = pytest.approx(points[:, 2], abs=1e-9)
    assert road_height(sectors.height_terms[rows].T, us, acrosses) == expected
    assert locator.locate_many(points[:, :2]).height == expected
    for (row, u, across), (x, y, z) in zip(places, points.tolist(), strict=True):
        tracker = Tracker(geometry)
        tracker.update(0.0, *between_gates(geometry, row, u / 2, 0.0))
        tracker.update(1.0, x, y)
        pose = pose_at(geometry, sectors.entry_stations[row] + u * sectors.lengths[row], across)
        found = [
            road_height(sectors.height_terms[row].tolist(), u, across),
            locator.locate(x, y).height,
            tracker.height,
            pose.position[2],
        ]
        assert found == pytest.approx([z] * 4, abs=1e-9)
        assert tracker.reset().position == pytest.approx(between_gates(geometry, row, u, 0.0))
    assert_on_road(geometry, [slot.position for slot in grid_slots(geometry, 8)])


@settings(max_examples=20)
@given(tracks, per_node(8))
def test_the_road_passes_through_the_ends_of_each_gate_and_the_racing_line(track, rises):
    geometry = compile_track(tilted(track, rises))
    assert geometry.right[:, 2] - geometry.left[:, 2] == pytest.approx(2 * np.array(rises))
    for i, node in enumerate(track.nodes):
        for across, points in (-1, geometry.left), (1, geometry.right):
            assert pose_at(geometry, geometry.stations[i], across).position == pytest.approx(
                points[i], abs=1e-9
            )
            beside = pose_at(geometry, geometry.stations[i], 3 * across)
            assert beside.position[2] == pytest.approx(points[i, 2], abs=1e-9)
        on_line = pose_at(geometry, geometry.stations[i], node.racing_line)
        assert on_line.position == pytest.approx(geometry.line[i], abs=1e-9)


@settings(max_examples=20)
@given(tracks, per_node(8))
def test_tilt_takes_the_drawn_racing_line_no_further_from_the_road(track, rises):
    """The line climbs evenly from gate to gate, which the road of a sloping bend does not quite."""

    def gaps(geometry):
        points = speed_profile(geometry).routes[0].points[1:-1]
        return points[:, 2] - Locator(geometry).locate_many(points).height

    level = gaps(compile_track(track))
    assert gaps(compile_track(tilted(track, rises))) == pytest.approx(level, abs=1e-9)
    assert np.abs(level).max() < (0.5 if track.nodes[-1].next else 1e-9)


def test_a_branchs_racing_line_lies_on_its_own_tilt():
    track = with_branch(sprint(STRAIGHT, racing_line=0.6), 2, [(120, 40), (220, 40)], 7)
    track = with_node(track, 9, racing_line=-0.8)
    geometry = compile_track(tilted(track, [1.0, -2.0, 3.0]))
    points = speed_profile(geometry).routes[1].points
    assert_on_road(geometry, points[points[:, 1] > 12])


@settings(max_examples=20)
@given(tracks, per_node(8), st.lists(st.tuples(st.floats(-0.1, 1.1), st.floats(-2, 2)), max_size=9))
def test_the_lift_is_the_same_for_one_point_and_for_arrays(track, rises, places):
    geometry = compile_track(tilted(track, rises))
    points = np.reshape([between_gates(geometry, 2, *each) for each in places], (-1, 3))
    quads = quads_of(geometry)
    singly = [quads.each[2].lift(x, y) for x, y, _ in points.tolist()]
    assert quads.lifts(np.full(len(points), 2), points) == pytest.approx(singly, abs=1e-9)


def test_a_trackers_height_is_the_edges_in_the_run_off_and_holds_off_the_track():
    tracker = Tracker(compile_track(tilted(sprint(STRAIGHT, width=10.0), [2.0])))
    heights = []
    for time, place in enumerate([(9, -2.5), (12, -7), (15, -30), (-40, -30), (-40, 30)]):
        tracker.update(time, *place)
        heights.append(tracker.height)
    assert tracker.off_track
    assert heights == pytest.approx([1, 2, 2, 2, 2])


def test_the_high_edge_of_a_tilted_road_is_told_from_a_bridge_over_it():
    crossing = [(0, 0), (100, 0), (200, 0), (200, 100), (50, 100, 6), (50, -100, 6)]
    geometry = compile_track(tilted(sprint(crossing, width=10.0), [5.0, 5.0, 0.0, 0.0, 0.0, 0.0]))
    tracker = Tracker(geometry)
    tracker.update(0.0, 50, -4, 4.0)
    assert tracker.sector == Locator(geometry).locate(50, -4, 4.0).sector == 0
    assert Locator(geometry).locate_many([(50, -4, 4.0), (50, 4, 4.0)]).sector.tolist() == [0, 4]


@settings(max_examples=6)
@given(tracks, per_node(3))
def test_racing_cars_keep_to_the_road(track, rises):
    race = Race(tilted(track, rises), RaceSettings(cars=4, seed=1))
    while race.time < 6.0:
        race.step()
    recording = race.recording()
    assert recording.airborne.mean() < 0.25
    assert_on_road(race.geometry, recording.positions[~recording.airborne], within=1e-3)


def test_cars_that_are_reset_together_stand_on_the_road_beside_each_other():
    race = Race(tilted(shaped(ring(NODES, 60.0)), [2.0, 3.0, 1.0]), RaceSettings(cars=6, seed=1))
    for step in range(200):
        if step % 20 == 0:
            for car in range(6):
                race.reset(car)
        race.step()
    recording = race.recording()
    put = recording.positions[recording.jumps]
    assert np.abs(Locator(race.geometry).locate_many(put).across).max() > 0.5
    assert_on_road(race.geometry, put, within=1e-3)


def test_a_car_that_leaves_the_track_keeps_to_the_height_of_the_edge():
    race = Race(tilted(sprint(STRAIGHT, width=10.0), [2.0]), RaceSettings(cars=1, human=True))
    while race.state(0).position[1] > -20 and race.time < 20:
        race.step(Controls(throttle=1.0, steering=0.3 * (race.state(0).heading > -30)))
    assert race.state(0).off_track
    _, y, z = race.recording().positions[:, 0].T
    assert z == pytest.approx(np.clip(-0.4 * y, -2, 2), abs=0.01)


def test_cars_side_by_side_on_a_steep_tilt_share_a_deck():
    def car(y, z):
        return SimpleNamespace(body=SimpleNamespace(x=9, y=y, z=z), tracker=Tracker(geometry))

    slope = math.tan(math.radians(60))
    geometry = compile_track(tilted(sprint(STRAIGHT, width=10.0), [5.0 * slope]))
    assert Decks(geometry).shared(car(0, 0), car(-1.7, 1.7 * slope))
    assert not Decks(geometry).shared(car(0, 0), car(-0.2, 1.7 * slope))
