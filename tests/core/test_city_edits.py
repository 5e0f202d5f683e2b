import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.towns import TOWNS, grid, road, star, town
from trackwright import Link, TrackwrightError, compile_roads
from trackwright.city import edits
from trackwright.city.fixes import FIXES
from trackwright.city.generate import city_grid, line_edges, roads_from_edges
from trackwright.city.presets import PRESETS, with_preset

LINE = [(0, 0), (50, 0), (100, 0), (150, 0)]


def ends(roads):
    return {(link.source, link.target) for link in roads.links}


def codes(roads):
    return [each.code for each in compile_roads(roads).diagnostics]


def junctions(roads):
    """The number of arms of each, by its rounded position."""
    arms = {each.position: len(edits.links_at(roads, each.id)) for each in roads.waypoints}
    return {tuple(round(v) for v in at): count for at, count in arms.items() if count > 2}


def from_lines(*lines, **options):
    points = [np.array([(*point, 0)[:3] for point in line], dtype=float) for line in lines]
    return roads_from_edges(*line_edges((each, False) for each in points), **options)


def test_extending_inherits_from_the_road_most_in_line():
    avenue = Link(1, 2, 3, 3.2, 2.0, 20.0, "highway")
    roads = town([(0, 0), (50, 0), (50, 50)], [avenue, Link(3, 2, type="dirt")])
    assert edits.extend(roads, 2, (99, 9, 0), 4).links[-1] == replace(avenue, source=2, target=4)
    assert edits.extend(roads, 2, (55, -50, 0), 4).links[-1].type == "dirt"


def test_a_one_way_road_keeps_its_flow_from_either_end():
    roads = town(LINE[1:3], road([1, 2], one_way=True))
    roads = edits.extend(edits.extend(roads, 1, (0, 0, 0), 3), 2, (150, 0, 0), 4)
    assert roads.links == tuple(Link(*x, one_way=True) for x in [(1, 2), (3, 1), (2, 4)])


def test_a_lone_waypoint_takes_after_the_road_that_it_joins_or_else_the_preset():
    roads = town(LINE, road([1, 2], lanes=2))
    assert edits.connect(roads, 3, 2, like=PRESETS["dirt"]).links[-1].lanes == 2
    assert edits.connect(edits.place(star(lanes=2), (9, 9, 0), 9), 9, 1).links[-1] == Link(9, 1)
    assert edits.connect(roads, 3, 4, like=PRESETS["dirt"]).links[-1].type == "dirt"


@pytest.mark.parametrize(("pair", "why"), [((2, 1), "already"), ((1, 1), "length"), ((1, 9), "9")])
def test_connecting_refuses(pair, why):
    with pytest.raises(TrackwrightError, match=why):
        edits.connect(town(LINE, [(1, 2)]), *pair)


def test_the_onward_position_is_in_the_widest_gap():
    assert edits.onward_position(town(LINE, [(1, 2)]), 2) == pytest.approx((100, 0, 0))
    assert edits.onward_position(star((0, 90, 180)), 1) == pytest.approx((0, -80, 0))


def test_splitting_keeps_the_settings_and_the_slope_and_dissolving_undoes_it():
    roads = town([(0, 0, 0), (100, 0, 8)], [Link(2, 1, lanes=2, one_way=True)])
    cut = edits.split(roads, {roads.links[0]: [(0.75, 4), (0.5, 3)]})
    assert cut.links == tuple(road([2, 3, 4, 1], lanes=2, one_way=True))
    assert edits.position_of(cut, 4) == (25, 0, 2)
    assert edits.dissolve(cut, [3, 4]) == roads


def test_dissolving_a_junction_keeps_the_roads_through_it():
    assert {frozenset(x) for x in ends(edits.dissolve(star((0, 90, 180)), [1]))} == {
        frozenset((2, 4))
    }
    assert codes(edits.dissolve(star(), [1])).count("crossing_without_junction") == 1


def test_a_selection_takes_the_roads_among_it_or_at_its_only_waypoint():
    roads = grid(3)
    assert [len(edits.links_among(roads, ids)) for ids in ([5], [1, 2, 9], [1, 2, 4, 5])] == [
        4,
        1,
        4,
    ]
    with pytest.raises(TrackwrightError, match="No road joins"):
        edits.links_among(roads, [1, 9])


@pytest.mark.parametrize(
    ("towards", "order"), [(1, [4, 3, 2, 1]), (4, [1, 2, 3, 4]), (2, [1, 2, 3, 4])]
)
def test_one_way_gives_a_run_one_flow(towards, order):
    roads = town(LINE, [(1, 2), (3, 2), (3, 4)])
    one_way = edits.make_one_way(roads, roads.links, towards=towards)
    assert set(one_way.links) == set(road(order, one_way=True))
    assert set(edits.flip(one_way, one_way.links).links) == set(road(order[::-1], one_way=True))
    assert edits.make_one_way(one_way, one_way.links, towards=order[0]) == one_way


def test_a_block_made_one_way_circulates():
    roads = grid(2)
    assert codes(edits.make_one_way(roads, roads.links, towards=4)) == []


@pytest.mark.parametrize("type_", PRESETS)
def test_a_preset_keeps_the_direction_and_makes_a_sound_grid(type_):
    link = with_preset(Link(7, 3, lanes=5, one_way=True), type_)
    assert link == replace(PRESETS[type_], source=7, target=3, one_way=True)
    roads = city_grid(3, 2, (80, 60), centre=(10, 0, 5), like=PRESETS[type_], control="stop")
    assert codes(roads) == []
    assert (len(roads.waypoints), len(roads.links)) == (12, 17)
    assert (roads.waypoints[0].position, roads.waypoints[-1].position) == (
        (-110, -60, 5),
        (130, 60, 5),
    )
    assert [each.id for each in roads.waypoints if each.control == "none"] == [1, 4, 9, 12]


def test_lines_that_cross_on_the_level_meet_and_a_bridge_does_not():
    roads = from_lines(
        [(-90, 0), (90, 0)], [(0, -90), (0, 90, 2)], [(40, -90, 6), (40, 90, 6)], control="light"
    )
    assert list(junctions(roads).values()) == [4]
    assert sum(each.control == "light" for each in roads.waypoints) == 1
    assert codes(roads) == ["island"]


@pytest.mark.parametrize("end", [-1.5, 0.0, 1.5])
@pytest.mark.parametrize("main", [[(-90, 0), (90, 0)], [(-90, 0), (0, 0), (90, 0)]])
def test_an_end_that_stops_short_of_a_road_or_beyond_it_makes_a_t(main, end):
    roads = from_lines(main, [(0, 60), (0, end)])
    assert junctions(roads) == {(0, 0, 0): 3}
    assert (len(roads.links), codes(roads)) == (3, [])


def test_three_lines_through_one_point_make_one_junction():
    lines = [[(-x, -y), (x, y)] for x, y in ((90, 0), (45, 80), (-45, 80))]
    assert junctions(from_lines(*lines)) == {(0, 0, 0): 6}


def test_overlapping_lines_make_one_road():
    roads = from_lines([(0, 0), (100, 0)], [(50, 0), (150, 0)], [(100, 0), (0, 0)])
    assert sum(compile_roads(roads).link_lengths) == pytest.approx(150)


def test_a_finely_cut_line_is_thinned_and_keeps_its_ends():
    roads = from_lines([(x / 2, 0) for x in range(201)])
    assert sum(compile_roads(roads).link_lengths) == pytest.approx(100)
    assert len(roads.waypoints) < 50


@pytest.mark.parametrize(
    ("line", "why"),
    [([(0, 0), (1, 0)], "scale"), ([(0, 0), (0, 0, 9)], "scale"), ([(0, 0), (math.nan, 0)], "fin")],
)
def test_useless_edges_are_refused(line, why):
    with pytest.raises(TrackwrightError, match=why):
        from_lines(line)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.integers(-6, 6)] * 4), min_size=1, max_size=8))
def test_any_level_lines_become_roads_with_no_unmade_junction(rows):
    lines = [[(a * 30, b * 30), (c * 30, d * 30)] for a, b, c, d in rows]
    found = set(codes(from_lines([(0, 0), (30, 30)], *lines)))
    assert found <= {"island", "link_too_short", "sharp_bend", "dead_end_on_road", "roads_overlap"}


FAULTY = {
    "bad_value": replace(town(LINE[:2], [Link(1, 2, 40, speed_limit=0.0)]), turn_points=999),
    "dangling_link": town(LINE[:2], [(1, 2), (2, 9)]),
    "self_link": town(LINE[:2], [(1, 2), (2, 2)]),
    "duplicate_link": town(LINE[:2], road([1, 2, 1], one_way=True)),
    "zero_length_link": town([(0, 0), (50, 0), (50, 0), (99, 0)], road([1, 2, 3, 4])),
    "link_too_short": town(
        [(-50, 0), *((x, 0) for x in range(110)), (160, 0)],
        road(range(1, 113)),
        controls=dict.fromkeys(range(2, 112), "stop"),
    ),
    "sharp_bend": town([(0, 0), (200, 0), (0, 30)], road([1, 2, 3], lanes=5)),
    "one_way_sink": town(LINE[:3], [(1, 2), Link(2, 3, one_way=True)]),
    "one_way_source": town(LINE[:3], [(1, 2), Link(3, 2, one_way=True)]),
    "island": town(LINE, [(1, 2), (3, 4)]),
    "lone_waypoint": town(LINE, [(1, 2)]),
    "crossing_without_junction": town([(0, 0), (90, 0), (40, -40), (40, 40)], [(1, 2), (3, 4)]),
    "dead_end_on_road": town([(0, 0), (90, 0), (40, -40), (40, -3)], [(1, 2), (3, 4)]),
    "narrow_lane": town(LINE[:2], road([1, 2], lane_width=2.0)),
    "too_steep": town([(0, 0), (60, 0), (120, 0, 40), (180, 0, 40)], road([1, 2, 3, 4])),
}


@pytest.mark.parametrize("code", FIXES)
def test_each_fix_leaves_sound_roads(code):
    roads = FAULTY[code]
    found = next(each for each in compile_roads(roads).diagnostics if each.code == code)
    mended = FIXES[code][1](roads, found.nodes, itertools.count(100))
    assert mended.links
    assert codes(mended) == []


@pytest.mark.parametrize("name", TOWNS)
def test_a_towns_own_edges_give_its_junctions_again(name):
    roads = TOWNS[name]()
    vertices = np.array([each.position for each in roads.waypoints])
    edges = [(link.source - 1, link.target - 1) for link in roads.links]
    assert junctions(roads_from_edges(vertices, edges)) == junctions(roads)


NAMED = {"name": "High Street", "priority": 3, "properties": {"lit": True}, "pavement": 2.0}


def test_a_street_that_carries_on_keeps_its_name_and_a_side_road_is_another_street():
    street = town(LINE, road([1, 2, 3, 4], **NAMED))
    assert edits.extend(street, 4, (180, 40, 0), 5).links[-1] == Link(4, 5, **NAMED)
    assert edits.extend(street, 2, (50, 60, 0), 5).links[-1] == Link(2, 5, pavement=2.0)


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("tip", [1, 3])
@pytest.mark.parametrize("position", [(70, 45, 0), (10, 70, 0), (30, -60, 0)])
def test_a_road_off_a_roundabout_takes_nothing_from_it(side, tip, position):
    roads = TOWNS["roundabout"](side)
    roads = edits.change(roads, roads.links[:24], lambda link: replace(link, **NAMED))
    assert edits.extend(roads, tip, position, 99).links[-1] == Link(tip, 99)


def test_a_block_of_one_way_streets_is_no_roundabout():
    block = town([(0, 0), (80, 0), (80, 80), (0, 80)], road([1, 2, 3, 4, 1], one_way=True))
    assert edits.extend(block, 2, (160, 0, 0), 5).links[-1] == Link(2, 5, one_way=True)


def test_a_portal_stays_at_the_end_of_its_road():
    street = town(LINE, road([1, 2, 3, 4]))
    *inner, end = street.waypoints
    street = replace(street, waypoints=(*inner, replace(end, portal=True)))
    for edited, portal in [
        (edits.extend(street, 4, (200, 0, 0), 5), 5),
        (edits.dissolve(street, [4, 3]), 2),
        (edits.dissolve(street, [3, 4]), 2),
    ]:
        assert [each.id for each in edited.waypoints if each.portal] == [portal]


def test_a_dissolved_road_is_carried_as_its_longer_part_was_and_keeps_a_name():
    links = [Link(1, 2, span="bridge", name="Quay"), Link(2, 3, properties={"lit": True})]
    for order in (links, links[::-1]):
        (joined,) = edits.dissolve(town([(0, 0), (10, 0), (90, 0)], order), [2]).links
        assert (joined.span, joined.name, joined.properties) == ("ground", "Quay", {"lit": True})


def test_a_waypoint_that_splits_a_smooth_road_stands_on_its_curve():
    points = [(60 * math.cos(a), 60 * math.sin(a)) for a in np.arange(5) * math.tau / 5]
    ring = replace(town(points, road([1, 2, 3, 4, 5, 1])), shape="smooth")
    cut = edits.split(ring, {ring.links[1]: [(0.3, 9)]}, on_curve=True)
    x, y, _ = edits.position_of(cut, 9)
    assert math.hypot(x, y) == pytest.approx(60.0, abs=0.2)
    assert math.degrees(math.atan2(y, x)) == pytest.approx(1.3 * 72.0, abs=0.5)
