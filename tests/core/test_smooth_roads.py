"""Smooth roads run as one curve through their waypoints, and a grid of streets stays square."""

import math
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.towns import TOWNS, grid, polar, road, star, town
from trackwright import compile_roads
from trackwright.city import paths
from trackwright.city.centre_line import centre_line
from trackwright.city.curves import REACH, curves_of
from trackwright.city.generate import city_grid
from trackwright.city.graph import Graph, half_width, other_end

seeds = st.integers(0, 10**6)
WINDING = [(0, 0, 0), (60, 10, 0), (110, 50, 5), (170, 40, 9), (200, -20, 9), (270, -30, 2)]


def smooth(roads):
    return replace(roads, shape="smooth")


def lines(roads):
    graph = Graph(roads)
    return [centre_line(graph, chain) for chain in graph.chains()]


def ring(count, radius=30.0, **settings):
    """With a side road at every waypoint."""
    points = [polar(r, 360 * i / count) for r in (radius, 4 * radius) for i in range(count)]
    sides = [(i, i + count) for i in range(1, count + 1)]
    return smooth(town(points, road([*range(1, count + 1), 1], **settings) + sides))


def scrawl(seed):
    """One road of long and short links, with turns up to a hairpin's."""
    chance, points, heading = random.Random(seed), [(0.0, 0.0, 0.0)], 0.0
    for _ in range(chance.randint(2, 9)):
        heading += chance.uniform(-1.0, 1.0) * chance.choice((10, 60, 150))
        (dx, dy), (x, y, z) = polar(chance.choice((5, 12, 30, 90)), heading), points[-1]
        points.append((x + dx, y + dy, z + chance.uniform(-0.1, 0.1) * math.hypot(dx, dy)))
    return town(points, road(range(1, len(points) + 1), lanes=chance.randint(1, 2)))


def test_the_curve_passes_through_each_waypoint_and_its_height_eases():
    ((line, sharp),) = lines(smooth(town(WINDING, road(range(1, 7)))))
    assert not sharp
    joints = np.array([b[:3] for a, b in pairwise(line) if a.link != b.link])
    assert joints == pytest.approx(np.array(WINDING[1:-1]), abs=1e-6)
    assert all(piece.turn for piece in line)
    assert np.abs(np.diff([piece.rise / piece.length for piece in line])).max() < 0.02
    assert all(-1e-9 <= piece.z <= 9.0 + 1e-9 for piece in line)


def test_a_corner_keeps_its_turn():
    roads = smooth(town([(0, 0), (80, 0), (120, 70)], road([1, 2, 3])))
    first, middle, last = roads.waypoints
    cornered = replace(roads, waypoints=(first, replace(middle, corner=True), last))
    straight = replace(roads, shape="straight")
    found, expected, curved = (np.array(lines(x)[0][0]) for x in (cornered, straight, roads))
    assert found == pytest.approx(expected)
    assert curved[:, 5].all()


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("count", [4, 5, 6, 8])
def test_a_ring_with_side_roads_is_round(count, one_way):
    for line, _ in lines(ring(count, one_way=one_way)):
        if line[0].link < count:
            points = paths.positions_of(paths.drawn_points(line))
            assert np.hypot(*points.T[:2]) == pytest.approx(30.0, abs=0.01)
        else:
            assert [piece.turn for piece in line] == [0.0]


@pytest.mark.parametrize(
    "roads",
    [grid(3), grid(5), city_grid(2, 1, (80, 60)), city_grid(4, 1, (50, 50)), star((0, 120, 240))],
)
def test_a_grid_of_streets_is_as_it_was(roads):
    for (found, _), (expected, _) in zip(lines(smooth(roads)), lines(roads), strict=True):
        assert np.array(found) == pytest.approx(np.array(expected), abs=1e-9)


def test_a_road_stays_smooth_through_a_junction():
    roads = smooth(town([*WINDING, (100, 130, 5)], [*road(range(1, 7)), (3, 7)]))
    ends = {line[0].link: line for line, _ in lines(roads)}
    before = paths.backwards(ends[0])[0]
    assert abs(paths.wrapped(before.heading - ends[2][0].heading)) == pytest.approx(math.pi)
    assert before.rise / before.length == pytest.approx(-ends[2][0].rise / ends[2][0].length, 0.2)


@settings(max_examples=80)
@example(148)
@given(seeds)
def test_any_road_is_unbroken_and_no_tighter_than_a_straight_one_could_be(seed):
    roads = scrawl(seed)
    ((line, sharp),), ((_, was_sharp),) = lines(smooth(roads)), lines(roads)
    assert line[-1].at(1.0)[:3] == pytest.approx(roads.waypoints[-1].position, abs=1e-4)
    if not was_sharp:
        assert not sharp
        assert min(piece.radius for piece in line) > half_width(roads.links[0]) - 1e-3
        for a, b in pairwise(line):
            assert a.at(1.0)[:3] == pytest.approx(b[:3], abs=1e-4)
            assert paths.wrapped(a.at(1.0)[3] - b.heading) == pytest.approx(0.0, abs=1e-4)


@settings(max_examples=8)
@given(seeds)
def test_a_link_depends_only_on_the_waypoints_within_reach_in_any_order(seed):
    chance, roads = random.Random(seed), grid(10)
    shaken = (
        replace(x, position=tuple(each + chance.uniform(-25, 25) for each in x.position))
        for x in roads.waypoints
    )
    links = [link for link in roads.links if chance.random() < 0.75]
    graph = Graph(smooth(replace(roads, waypoints=tuple(shaken), links=tuple(links))))
    for link in chance.sample(links, 5):
        near = {link.source, link.target}
        for _ in range(REACH):
            near |= {other_end(links[i], id_) for id_ in near for i in graph.links_at[id_]}
        kept = [each for each in links if {each.source, each.target} <= near]
        chance.shuffle(kept)
        excerpt = Graph(replace(graph.roads, links=tuple(kept)))
        found = curves_of(excerpt)[kept.index(link), link.source]
        expected = curves_of(graph)[links.index(link), link.source]
        assert np.hstack(found) == pytest.approx(np.hstack(expected), abs=1e-9)


@pytest.mark.parametrize("name", TOWNS)
def test_a_sound_town_is_sound_when_smooth(name):
    found = compile_roads(smooth(TOWNS[name]())).diagnostics
    assert not [each for each in found if each.severity == "error"]
