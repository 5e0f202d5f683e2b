import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from support import shared
from support.races import events, raced
from support.towns import TOWNS, grid, hilly, paved, road, star, town
from trackwright import (
    Link,
    TrackwrightError,
    compile_roads,
    compile_track,
    grid_slots,
    load,
    track_from_roads,
)
from trackwright.city.graph import Graph
from trackwright.city.street_routes import Router
from trackwright.materials import CONCRETE, RED_PAINT, WHITE_PAINT
from trackwright.roadside.assembly import track_mesh

PAINT = 0.019
"""The height of a town's markings."""


def route(roads, stops, closed=True):
    return Router(Graph(roads)).route(stops, closed=closed)


def clearances(track, roads):
    """Over the paving, for the mesh's corners and its faces' middles, drawn in by 0.3 m."""
    bare = replace(track.look, surface=True, start_line=False, grid_marks=False)
    mesh = track_mesh(compile_track(replace(track, look=bare)))
    points = []
    for face in mesh.faces:
        corners = mesh.vertices[list(face)]
        middle = corners.mean(axis=0)
        inward = corners[[1, 0, 3, 2]] - corners if len(face) == 4 else middle - corners
        inward *= 0.3 / np.linalg.norm(inward, axis=1, keepdims=True).clip(0.6)
        points += [middle, *(0.95 * (corners + inward) + 0.05 * middle)]
    points, triangles = np.array(points), paved(compile_roads(roads))
    tree = shapely.STRtree(shapely.polygons(triangles[..., :2]))
    rows, under = tree.query(shapely.points(points[:, :2]), "dwithin", distance=1e-3)
    a, b, c = triangles[under].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    solid = np.abs(normals[:, 2]) > 1e-3
    heights = ((points[rows] - a) * normals).sum(axis=1)[solid] / normals[solid, 2]
    found = np.full(len(points), np.inf)
    np.minimum.at(found, rows[solid], np.where(heights > -2.0, heights, np.inf))
    return found


def judge(track, roads, highest):
    geometry = compile_track(track)
    assert [each for each in geometry.diagnostics if each.severity == "error"] == []
    above = clearances(track, roads)
    assert above.min() > PAINT + 0.005
    assert above.max() < highest, "infinite off the paving"
    return geometry


def assert_eight_cars_finish(track):
    recording = raced(track, laps=1).recording()
    assert len(events(recording, "finish")) == 8
    assert not events(recording, "reset")


def dual_carriageways():
    """Two one-way roads 14 m apart, with a street across each end and a block to the north."""
    points = [(0, -7), (200, -7), (200, 7), (0, 7), (-90, -7), (-90, 7), (290, -7), (290, 7)]
    links = road([5, 1, 2, 7], one_way=True, lanes=2) + road([8, 3, 4, 6], one_way=True, lanes=2)
    return town([*points, (0, 110), (200, 110)], [*links, *road([1, 4, 9, 10, 3, 2])])


def sketch():
    points = [(0, 0, 0), (130, -30, 6), (240, 40, 14), (210, 170, 9), (70, 190, 2), (-40, 100, -3)]
    links = [*road([1, 2, 3, 4, 5, 6, 1]), *road([2, 7, 5]), (7, 3)]
    return replace(town([*points, (110, 80, 7)], links, "left"), shape="smooth")


CIRCUITS = {
    "grid": (grid(), [1, 7, 16, 14], 0.04),
    "avenues": (TOWNS["signalised_grid"](), [5, 7, 15, 13], 0.04),
    "medians": (grid(3, lanes=2, median=3.0, side="left"), [1, 5, 9, 7], 0.04),
    "one lane": (grid(3, one_way=True), [1, 5, 9, 7], 0.04),
    "hills": (hilly(grid()), [1, 7, 16, 14], 0.5),
    "sketch": (sketch(), [1, 7, 3, 5], 0.5),
    "roundabout": (TOWNS["roundabout"](), [25, 7, 27, 28], 0.04),
    "dual carriageways": (dual_carriageways(), [1, 2, 3, 4], 0.04),
    "irregular": (TOWNS["irregular_town"](), [1, 35, 5, 14, 7], 0.5),
}


@pytest.mark.parametrize("name", CIRCUITS)
def test_a_circuit_lies_on_the_paving_and_starts_on_a_straight(name):
    roads, stops, highest = CIRCUITS[name]
    track = track_from_roads(roads, stops)
    geometry = judge(track, roads, highest)
    assert geometry.closed
    assert not geometry.diagnostics
    assert geometry.length == pytest.approx(route(roads, stops).length, rel=0.08)
    assert len(track.nodes) < geometry.length / 12.0
    headings = np.unwrap([each.heading for each in grid_slots(geometry, 8)], period=360.0)
    assert np.ptp(headings) < 6.0


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", CIRCUITS)
def test_eight_cars_finish_with_no_reset(name):
    assert_eight_cars_finish(track_from_roads(*CIRCUITS[name][:2]))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", shared.TOWNS)
def test_eight_cars_race_through_a_real_town(name):
    """On the first route of a fair length between junctions, and a circuit if there is one."""
    roads = load(shared.town_path(name)).roads
    router, random = Router(Graph(roads)), np.random.default_rng(0)
    ids = [id_ for id_, links in router.graph.links_at.items() if len(links) != 2]
    for attempt in range(400):
        stops, closed = random.choice(ids, 2, replace=False).tolist(), attempt < 200
        try:
            if 150.0 < router.route(stops, closed=closed).length < 1500.0:
                break
        except TrackwrightError:
            continue
    track = track_from_roads(roads, stops, closed=closed)
    judge(track, roads, 0.6)
    assert_eight_cars_finish(track)


def test_a_hairpin_off_a_slip_road_turns_on_the_paving_with_no_pinch():
    roads = TOWNS["highway"]()
    geometry = judge(track_from_roads(roads, [56, 11, 5], closed=False), roads, 0.04)
    assert not geometry.diagnostics
    assert geometry.widths.min() > 3.0


def test_a_sprint_has_the_widths_heights_and_spans_of_its_streets_and_nothing_beside_them():
    points = [(0, 0, 0), (100, 0, 6), (200, 0, 6), (300, 0, 0), (400, 0, 0)]
    links = [Link(1, 2), Link(3, 2, lanes=2, span="bridge"), Link(3, 4, span="tunnel")]
    roads = town(points, [*links, Link(4, 5, type="dirt", lane_width=3.0)])
    track = track_from_roads(roads, [1, 5], closed=False, name="Dash", traffic="share")
    assert (track.name, track.traffic, track.nodes[-1].next) == ("Dash", "share", None)
    x, _, z = np.array([node.position for node in track.nodes]).T
    assert (x[0], x[-1]) == pytest.approx((0.0, 400.0))
    middles, widths = [50, 150, 250, 350], [node.width for node in track.nodes]
    assert np.interp(middles, x, widths) == pytest.approx([7, 14, 7, 6], abs=0.2)
    assert np.interp(middles, x, z) == pytest.approx([3, 6, 3, 0], abs=0.2)
    holding = [track.nodes[i - 1] for i in np.searchsorted(x, middles)]
    assert [node.span for node in holding] == ["ground", "bridge", "tunnel", "ground"]
    assert [node.surface for node in holding] == ["asphalt"] * 3 + ["dirt"]
    mesh = track_mesh(compile_track(track))
    assert not {CONCRETE, RED_PAINT} & {mesh.materials[slot] for slot in mesh.slots}


@pytest.mark.parametrize(("side", "y"), [("right", -5.0), ("left", 5.0)])
def test_of_a_divided_road_it_takes_the_carriageway_on_the_driving_side(side, y):
    roads = town([(0, 0), (200, 0)], [Link(2, 1, lanes=2, median=3.0)], side)
    for node in track_from_roads(roads, [1, 2], closed=False).nodes:
        assert (node.position[1], node.width) == pytest.approx((y, 7.0), abs=0.01)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 36), min_size=2, max_size=4, unique=True), st.booleans())
def test_a_route_passes_its_stops_in_order_and_no_waypoint_twice(stops, closed):
    roads = grid(6)
    try:
        found = route(roads, stops, closed)
    except TrackwrightError:
        assume(len(stops) < 4)  # Four on a grid may well be in an order that has to cross.
        raise
    ids = found.waypoints[: len(found.waypoints) - closed]
    assert len(set(ids)) == len(ids)
    assert len(set(found.links)) == len(found.links)
    assert [each for each in ids if each in stops] == stops
    for i, ends in zip(found.links, pairwise(found.waypoints), strict=True):
        assert {roads.links[i].source, roads.links[i].target} == set(ends)


def test_a_way_across_a_grid_is_as_short_as_can_be_and_no_staircase():
    found = route(grid(5), [1, 25])
    assert found.length == 1600.0
    assert {1, 5, 21, 25} <= set(found.waypoints)


def test_the_shortest_first_leg_gives_way_where_it_would_cut_off_the_way_back():
    points = [(0, 0), (100, 0), (200, 0), (300, 0), (180, 90), (120, -90)]
    roads = town(points, road([1, 2, 3, 4]) + road([2, 5, 4]) + road([1, 6, 3]))
    assert set(route(roads, [1, 4]).waypoints) == {1, 2, 3, 4, 5, 6}


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_route_goes_round_a_roundabout_with_the_flow_and_tells_when_it_does_not(side):
    roads = TOWNS["roundabout"](side)
    assert route(roads, [1, 13], closed=False).against == ()
    assert len(route(roads, [2, 1] if side == "right" else [1, 2], closed=False).against) == 1


@pytest.mark.parametrize(
    ("roads", "stops", "words"),
    [
        (grid(), [1], "two waypoints or more"),
        (grid(), [1, 99], "no waypoint 99"),
        (grid(), [1, 2, 3, 2], "passes waypoint 2 already"),
        (grid(2), [1, 4, 2, 3], "doubles back or crosses"),
        (star(), [1, 2], "Waypoint 2 is a dead end"),
        (town([(i * 50, 0) for i in range(4)], road([1, 2, 3, 4])), [2, 3], "doubles back"),
        (replace(grid(), links=grid().links[:12]), [2, 6], "No road leads from waypoint 2 to"),
        (replace(grid(), links=()), [2, 6], "Waypoint 2 has no road"),
        (town([(0, 0), (6, 0), (3, 5)], road([1, 2, 3, 1])), [1, 2], "no room inside"),
        (grid(lane_width=math.nan), [1, 4], "lane"),
    ],
)
def test_where_there_is_no_way_the_error_says_why(roads, stops, words):
    with pytest.raises(TrackwrightError, match=words):
        track_from_roads(roads, stops)


def test_the_mesh_leaves_the_towns_own_road_and_paint_in_view():
    track = track_from_roads(grid(3), [1, 3, 9])
    mesh = track_mesh(compile_track(track))
    assert {mesh.materials[slot] for slot in mesh.slots} == {WHITE_PAINT}
    area = sum(shapely.Polygon(mesh.vertices[list(face), :2]).area for face in mesh.faces)
    assert 5.0 < area < 20.0, "a start line and a grid"
    nothing = replace(track.look, start_line=False, grid_marks=False)
    assert not len(track_mesh(compile_track(replace(track, look=nothing))).vertices)
