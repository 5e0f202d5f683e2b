"""Lanes, turns, signals and surfaces."""

import cmath
import math
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from support.towns import TOWNS, grid, mirrored, polar, road, roundabout, star, town
from trackwright.city.network import compile_roads
from trackwright.level import Link

each_town = pytest.mark.parametrize("build", TOWNS.values())
each_side = pytest.mark.parametrize("side", ["right", "left"])


def plan(points):
    return points[:, 0] + 1j * points[:, 1]


def moves(network, source, waypoint=1):
    """(lane number, kind, far waypoint, lane number) of each turn from one road."""
    lanes = network.lanes
    return {
        (lanes[t.from_lane].number, t.kind, lanes[t.to_lane].waypoints[-1], lanes[t.to_lane].number)
        for t in network.turns
        if t.waypoint == waypoint and lanes[t.from_lane].waypoints[0] == source
    }


def test_types_connections_and_lengths_are_derived():
    points = [(0, 0), (60, 0), (0, 60), (-60, 0), (0, -60), (30, -100)]
    links = [(1, 2), (1, 3), (1, 4), *road([1, 5, 6], one_way=True)]
    network = compile_roads(town(points, links, controls={2: "stop", 3: "light"}))
    types = ["intersection", "stop_sign", "traffic_light", "road", "one_way", "one_way"]
    assert list(network.types.values()) == types
    assert network.connections == {1: (2, 3, 4, 5), 2: (1,), 3: (1,), 4: (1,), 5: (6,), 6: ()}
    assert network.link_lengths == (60, 60, 60, 60, 50)


@pytest.mark.parametrize(("side", "sign"), [("right", -1), ("left", 1)])
def test_lanes_are_projected_from_the_middle_of_the_road(side, sign):
    link = Link(1, 2, lanes=2, lane_width=3.0, median=4.0)
    lanes = compile_roads(town([(0, 0), (100, 0)], [link], side)).lanes
    assert [lane.waypoints for lane in lanes] == [(1, 2), (1, 2), (2, 1), (2, 1)]
    offsets = np.array([lane.points[:, 1] for lane in lanes]).T
    assert np.allclose(offsets, sign * np.array([3.5, 6.5, -3.5, -6.5]))


def test_one_way_roads_are_centred():
    link = Link(1, 2, lanes=3, median=4.0, one_way=True)
    lanes = compile_roads(town([(0, 0), (100, 0)], [link])).lanes
    assert [lane.points[0, 1] for lane in lanes] == pytest.approx([3.5, 0.0, -3.5])


def assert_same_layout(first, second, move):
    for a, b in zip(first.lanes + first.turns, second.lanes + second.turns, strict=True):
        assert np.allclose(move(plan(a.points)), plan(b.points), atol=1e-5)
        assert np.allclose(a.points[:, 2], b.points[:, 2], atol=1e-5)
    assert first.light_groups == second.light_groups
    for a, b in zip(first.stop_lines, second.stop_lines, strict=True):
        assert move(complex(*a.post[:2])) == pytest.approx(complex(*b.post[:2]), abs=1e-5)


@given(st.sampled_from(list(TOWNS.values())), st.floats(-math.pi, math.pi))
def test_rotating_the_map_rotates_its_lanes(build, angle):
    roads, spin = build(), cmath.exp(1j * angle)
    waypoints = tuple(
        replace(each, position=(at.real, at.imag, each.position[2]))
        for each in roads.waypoints
        for at in [complex(*each.position[:2]) * spin]
    )
    first, second = compile_roads(roads), compile_roads(replace(roads, waypoints=waypoints))
    assert_same_layout(first, second, lambda points: points * spin)
    assert [turn.kind for turn in first.turns] == [turn.kind for turn in second.turns]


@each_town
def test_left_hand_traffic_on_a_mirrored_map_mirrors_right_hand_traffic(build):
    first, second = compile_roads(build()), compile_roads(mirrored(build()))
    assert_same_layout(first, second, np.conj)
    swap = {"left": "right", "right": "left"}
    assert [(swap.get(t.kind, t.kind), t.minor, t.across) for t in first.turns] == [
        (t.kind, t.minor, t.across) for t in second.turns
    ]


def assert_continuous(network):
    for turn in network.turns:
        pieces = network.lanes[turn.from_lane].path + turn.path + network.lanes[turn.to_lane].path
        for before, after in pairwise(pieces):
            *end, heading = before.at(1.0)
            assert math.dist(end, after[:3]) < 1e-4
            assert abs(math.remainder(heading - after.heading, math.tau)) < 1e-4


@each_town
@each_side
def test_position_and_tangent_are_continuous(build, side):
    assert_continuous(compile_roads(build(side)))


@given(st.lists(st.floats(1.0, 6.0), min_size=3, max_size=6), st.integers(1, 3))
def test_junctions_of_three_to_six_arms_join_up_at_any_angle(gaps, lanes):
    network = compile_roads(star(np.cumsum(gaps) * 360 / sum(gaps), length=200.0, lanes=lanes))
    assert network.diagnostics == ()
    assert_continuous(network)
    for source in range(2, len(gaps) + 2):
        assert {far for _, _, far, _ in moves(network, source)} == {*range(2, len(gaps) + 2)} - {
            source
        }
        assert {number for number, *_ in moves(network, source)} == set(range(lanes))
    strips = [outline(each).buffer(-0.01) for each in network.surfaces if each.kind == "road"]
    assert not any(a.intersects(b) for a, b in combinations(strips, 2))


@pytest.mark.parametrize("count", [2, 5, 30])
def test_a_turn_is_a_circular_arc_of_the_chosen_number_of_points(count):
    network = compile_roads(replace(star(), turn_points=count))
    turn = next(each for each in network.turns if each.kind == "right")
    points = plan(turn.points)
    centre = points[0] - 1j * cmath.exp(1j * turn.path[0].heading) * turn.radius
    assert np.abs(points - centre) == pytest.approx([turn.radius] * count)
    assert turn.length == pytest.approx(turn.radius * math.pi / 2)
    assert turn.speed == pytest.approx(math.sqrt(3.0 * turn.radius))


def test_turns_are_made_from_the_proper_lane():
    straight = {(number, "straight", 2, number) for number in range(3)}
    on_right, on_left = (compile_roads(star(lanes=3, side=side)) for side in ("right", "left"))
    assert moves(on_right, 4) == straight | {(0, "left", 3, 0), (2, "right", 5, 2)}
    assert moves(on_left, 4) == straight | {(2, "left", 3, 2), (0, "right", 5, 0)}


def test_u_turns_happen_only_at_dead_ends():
    turns = compile_roads(star()).turns
    assert [turn.waypoint for turn in turns if turn.kind == "u_turn"] == [2, 3, 4, 5]
    assert not any(turn.kind == "u_turn" for turn in compile_roads(grid()).turns)


def test_a_curve_of_short_links_is_one_lane_that_keeps_its_heights():
    points = [(*polar(50, degrees), degrees / 30) for degrees in range(181)]
    network = compile_roads(town(points, road(range(1, 182))))
    assert network.diagnostics == ()
    outer, inner = network.lanes
    assert np.allclose(np.abs(plan(outer.points)), 51.75, atol=0.01)
    assert np.allclose(np.abs(plan(inner.points)), 48.25, atol=0.01)
    assert np.allclose(outer.points[:, 2], np.angle(plan(outer.points), deg=True) / 30, atol=0.01)


def test_a_square_corner_is_rounded_however_finely_its_sides_are_divided():
    points = [(x, 0) for x in range(-40, 0)] + [(0, y) for y in range(41)]
    network = compile_roads(town(points, road(range(1, 82))))
    assert network.diagnostics == ()
    assert min(piece.radius for lane in network.lanes for piece in lane.path) >= 1.75 - 1e-6
    assert_continuous(network)


def test_roads_that_cross_without_a_waypoint_do_not_connect():
    network = compile_roads(town([(-50, 0), (50, 0), (0, -50), (0, 50)], [(1, 2), (3, 4)]))
    assert {turn.kind for turn in network.turns} == {"u_turn"}


def test_the_minor_road_is_the_lesser_type_or_the_one_that_ends():
    def yielding(roads):
        network = compile_roads(roads)
        lines = [line for line in network.stop_lines if line.control == "yield"]
        return {network.lanes[line.lanes[0]].waypoints[0] for line in lines}

    crossing = star()
    dirt = [replace(link, type="dirt") if link.target % 2 else link for link in crossing.links]
    assert yielding(crossing) == set()
    assert yielding(replace(crossing, links=tuple(dirt))) == {3, 5}
    assert yielding(star((0, 90, 180))) == {3}
    assert yielding(roundabout()) == {25, 26, 27, 28}


def test_facing_roads_share_a_green_and_the_groups_take_turns():
    roads = star((0, 80, 175, 250, 310), "light")
    timed = replace(roads.waypoints[0], green=10.0, yellow=2.0, all_red=1.0)
    network = compile_roads(replace(roads, waypoints=(timed, *roads.waypoints[1:])))
    groups = network.light_groups
    sources = [{network.lanes[i].waypoints[0] for i in group.lanes} for group in groups]
    assert sources == [{2, 4}, {3, 5}, {6}]
    phases = [(phase.colour, phase.start, phase.end) for phase in groups[1].phases]
    assert phases == [("red", 0, 13), ("green", 13, 23), ("yellow", 23, 25), ("red", 25, 39)]
    assert [line.group for line in network.stop_lines] == [0, 1, 0, 1, 2]


def test_a_stop_line_spans_the_lanes_that_enter_and_has_its_sign_at_the_kerb():
    line = compile_roads(star(control="stop", lanes=2, median=2.0)).stop_lines[2]
    assert np.allclose(line.ends, [(-12, -1, 0), (-12, -8, 0)])
    assert line.post == pytest.approx((-12, -8.8, 0))
    assert (line.control, line.heading) == ("stop", pytest.approx(0.0))


def outline(surface):
    faces = [shapely.Polygon(surface.vertices[list(face), :2]) for face in surface.faces]
    return shapely.union_all([face.buffer(1e-6) for face in faces])


@each_town
@each_side
def test_surfaces_face_up_and_cover_every_lane_and_turn(build, side):
    network = compile_roads(build(side))
    for surface in network.surfaces:
        assert all(shapely.LinearRing(surface.vertices[list(f), :2]).is_ccw for f in surface.faces)
    ground = shapely.union_all(
        [outline(each) for each in network.surfaces if each.kind != "median"]
    )
    for each in network.lanes + network.turns:
        assert ground.contains(shapely.LineString(each.points[:, :2]).buffer(0.9))
