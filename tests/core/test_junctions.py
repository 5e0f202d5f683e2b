"""Junctions of several waypoints, ramps, and the ground under both."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from support import trace_checker as checker
from support.junction_checks import poses_along, shape_faults
from support.junction_towns import motorway, on_a_hill, seeds, tangle, with_portals
from support.towns import grid, mirrored, paved, polar, road, star, town
from trackwright import Level, Link, Traffic, TrafficSettings, compile_roads, save
from trackwright.city.network import ground_at


def dual_carriageway(control="light"):
    points = [(0, 6), (0, -6), (130, 6), (-130, 6), (-130, -6), (130, -6), (0, 110), (0, -110)]
    links = road([3, 1, 4], lanes=2, one_way=True) + road([5, 2, 6], lanes=2, one_way=True)
    roads = town(points, links + road([7, 1, 2, 8]), controls={1: control, 2: control})
    return with_portals(roads, 3, 4, 5, 6)


def small_roundabout(radius=7.0):
    points = [polar(radius, 30 * i) for i in range(12)] + [polar(90, 90 * i) for i in range(4)]
    ring = road([*range(1, 13), 1], one_way=True)
    return town(points, ring + [(1 + 3 * i, 13 + i) for i in range(4)])


def staggered(apart=10.0, controls=None):
    points = [(0, 0), (apart, 0), (-120, 0), (140, 0), (0, -90), (apart, 90)]
    return town(points, [*road([3, 1, 2, 4]), (1, 5), (2, 6)], controls=controls)


def slip_road():
    points = [(0, 0), (-14, 0), (0, -14), (-100, 0), (100, 0), (0, 100), (0, -100)]
    links = [*road([4, 2, 1, 5]), *road([6, 1, 3, 7]), Link(2, 3, one_way=True)]
    return town(points, links, controls={1: "light"})


def beside_a_crossing(control="none", at=4.0, **settings):
    """Waypoint 6 is just short of the crossing, on the road from 2."""
    points = [(0, 0), (90, 0), (0, 90), (-90, 0), (0, -90), (at, 0)]
    links = [(1, 6), Link(6, 2, **settings), (1, 3), (1, 4), (1, 5)]
    return town(points, links, controls={6: control})


def stub():
    return town([(0, 0), (-90, 0), (90, 0), (0, 6)], [(2, 1), (1, 3), (1, 4)])


def acute_fork(angle=18):
    roads = star((0, angle, 265), length=180.0)
    return replace(roads, links=(roads.links[0], Link(1, 3, lanes=3), roads.links[2]))


def dogleg():
    """Its bends are too close together for the road's width."""
    points = [(-90, 0), (0, 0), (0, 9), (90, 9)]
    return town(points, road([1, 2, 3, 4], lanes=2))


KINDS = {
    "dual carriageway": (dual_carriageway(), {1, 2}),
    "small roundabout": (small_roundabout(), {1, 4, 7, 10}),
    "staggered crossing": (staggered(), {1, 2}),
    "close lights": (staggered(24.0, {1: "light", 2: "light"}), {1, 2}),
    "slip road": (slip_road(), {1, 2, 3}),
    "light before": (beside_a_crossing("light"), {1, 6}),
    "sign before": (beside_a_crossing("stop"), {1, 6}),
    "more lanes before": (beside_a_crossing(lanes=2), {1, 6}),
    "stub": (stub(), {1, 4}),
    "short portal": (with_portals(stub(), 4), set()),
    "acute fork": (acute_fork(), set()),
    "ramps": (motorway(), set()),
    "dogleg": (dogleg(), {2, 3}),
}


def driven(roads, folder, cars=16, seconds=120.0):
    """The report and the trace of a run with no fault."""
    traffic = Traffic(roads, TrafficSettings(cars=cars, seconds=seconds, seed=2))
    report, trace = traffic.run(), checker.trace_of(traffic.recording())
    save(Level(roads=roads), folder / "level.json")
    assert checker.all_faults(trace, checker.read_export(folder / "level.json")) == []
    assert checker.off_paving(trace, paved(traffic.network)) == []
    assert report.gridlocks == ()
    assert report.throughput > 0.0
    return report, trace


def ends_of(network, turn):
    return network.lanes[turn.from_lane].waypoints[0], network.lanes[turn.to_lane].waypoints[-1]


def lines_of(network, control):
    lines = (line for line in network.stop_lines if line.control == control)
    return {network.lanes[line.lanes[0]].waypoints[0] for line in lines}


@pytest.mark.parametrize("name", KINDS)
def test_close_waypoints_are_one_junction_with_no_fault(name):
    roads, members = KINDS[name]
    network = compile_roads(roads)
    assert network.diagnostics == ()
    assert [set(x) for x in network.junctions.values() if len(x) > 1] == [members] * bool(members)
    assert network.roads == roads
    assert shape_faults(network) == []
    assert shape_faults(compile_roads(on_a_hill(roads))) == []


@pytest.mark.parametrize("name", KINDS)
def test_left_hand_traffic_takes_the_mirrored_turns(name):
    first, second = compile_roads(KINDS[name][0]), compile_roads(mirrored(KINDS[name][0]))
    for a, b in zip(first.turns, second.turns, strict=True):
        assert (a.waypoints, a.minor, a.merges) == (b.waypoints, b.minor, b.merges)
        assert a.points * (1, -1, 1) == pytest.approx(b.points, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_traffic_runs_through_each(name, tmp_path):
    driven(on_a_hill(KINDS[name][0]), tmp_path, cars=12, seconds=90.0)


def test_a_dual_carriageway_has_one_set_of_lights_and_no_u_turn():
    network = compile_roads(dual_carriageway())
    turns = [turn for turn in network.turns if turn.waypoint == 1]
    assert {ends_of(network, turn): turn.waypoints for turn in turns} == {
        **{(3, 4): (1,), (3, 7): (1,), (3, 8): (1, 2), (5, 6): (2,), (5, 8): (2,), (5, 7): (2, 1)},
        **{
            (7, 4): (1,),
            (7, 6): (1, 2),
            (7, 8): (1, 2),
            (8, 6): (2,),
            (8, 4): (2, 1),
            (8, 7): (2, 1),
        },
    }
    assert min(turn.radius for turn in turns) > 4.0
    sources = [{network.lanes[i].waypoints[0] for i in x.lanes} for x in network.light_groups]
    assert sorted(map(sorted, sources)) == [[3, 5], [7, 8]]
    assert {each.waypoint for each in network.light_groups + network.stop_lines} == {1}


def test_a_u_turn_between_carriageways_is_open_where_it_is_the_only_way_round():
    points = [(0, 5), (0, -5), (130, 5), (130, -5), (180, 0), (-90, 5), (-90, -5)]
    links = [
        *road([2, 4, 5, 3, 1], one_way=True),
        *road([7, 2], one_way=True),
        Link(1, 2, one_way=True),
        Link(1, 6, one_way=True),
    ]
    network = compile_roads(town(points, links))
    assert [turn.waypoints for turn in network.turns if turn.circulates] == [(1, 2)]


@pytest.mark.parametrize("radius", [5.0, 6.5, 8.0])
def test_cars_go_round_a_small_roundabouts_island_which_stays_open(radius):
    network = compile_roads(small_roundabout(radius))
    turns = [turn for turn in network.turns if turn.waypoint == 1]
    assert len(turns) == 12
    for turn in turns:
        places = poses_along(turn)[:, :2] @ (1, 1j)
        source, target = ends_of(network, turn)
        swept = np.angle(places[1:] / places[:-1]).sum()
        assert swept == pytest.approx((target - source) % 4 * math.pi / 2, abs=0.45)
        assert np.abs(places).min() > radius - 1.2
        assert turn.radius > 3.9
    ground = shapely.union_all(shapely.polygons(paved(network)[..., :2]))
    assert ground.distance(shapely.Point(0, 0)) > radius - 2.6
    assert (
        sum(kerb.island for id_ in network.junctions for kerb in ground_at(network, id_).kerbs) == 1
    )
    assert lines_of(network, "yield") == {13, 14, 15, 16}


def test_a_sign_just_before_a_crossing_stops_its_own_road_and_a_light_all_of_them():
    assert lines_of(compile_roads(beside_a_crossing("stop")), "stop") == {2}
    assert lines_of(compile_roads(beside_a_crossing("light")), "light") == {2, 3, 4, 5}


def test_only_minor_roads_stop_at_a_minor_stop_and_priority_outranks_type():
    assert lines_of(compile_roads(staggered(controls={1: "minor_stop"})), "stop") == {5}
    roads = star(control="minor_stop")
    links = [
        replace(x, type="highway") if x.target % 2 else replace(x, priority=1) for x in roads.links
    ]
    network = compile_roads(replace(roads, links=tuple(links)))
    assert (lines_of(network, "stop"), lines_of(network, "yield")) == ({3, 5}, set())


def test_a_portal_beside_a_junction_keeps_a_lane_and_has_no_turn():
    network = compile_roads(with_portals(stub(), 1, 4))
    assert network.portals == (4,)
    assert {turn.waypoint for turn in network.turns} == {1, 2, 3}
    assert all(turn.circulates for turn in network.turns)
    assert min(lane.length for lane in network.lanes) >= 5.5


def test_crossings_that_overlap_with_no_link_between_are_one_junction():
    points = [(0, 0), (-90, 0), (0, 90), (-70, 60), (1, 1), (90, -3), (4, -90), (70, -60)]
    roads = town(points, [(1, 2), (1, 3), (1, 4), (5, 6), (5, 7), (5, 8)])
    lifted = tuple(
        replace(x, position=(*x.position[:2], 6.0 * (x.id > 4))) for x in roads.waypoints
    )
    assert compile_roads(roads).junctions[1] == (1, 5)
    assert compile_roads(replace(roads, waypoints=lifted)).junctions[1] == (1,)


def test_close_lights_do_not_swallow_a_district_or_lengthen_the_cycle():
    network = compile_roads(grid(7, 28.0, "light"))
    assert network.diagnostics == ()
    assert max(map(len, network.junctions.values())) == 1
    many = compile_roads(star(range(0, 360, 24), "light", length=200.0))
    assert max(group.cycle for group in network.light_groups + many.light_groups) <= 100.0


def test_a_district_with_no_room_for_any_car_is_one_error():
    network = compile_roads(grid(12, 10.0))
    assert [each.code for each in network.diagnostics] == ["link_too_short"]
    assert network.turns == ()
    assert network.surfaces


@pytest.mark.slow
def test_close_lights_let_as_many_cars_through_as_one_light(tmp_path):
    report, _ = driven(staggered(16.0, {1: "light", 2: "light"}), tmp_path, 20, 300.0)
    alone, _ = driven(star(control="light", length=110.0), tmp_path, 20, 300.0)
    assert report.throughput > 0.7 * alone.throughput


@pytest.mark.parametrize("gained", [0, 1])
def test_ramps_and_ending_lanes_can_be_taken_at_the_limit(gained):
    network = compile_roads(motorway(gained))
    assert min(turn.speed for turn in network.turns) > 0.95 * 28.0
    merging = [
        (network.lanes[x.from_lane], network.lanes[x.to_lane]) for x in network.turns if x.merges
    ]
    found = {(a.waypoints[0], a.number, b.number) for a, b in merging}
    assert found == ({(6, 0, 2), (2, 2, 1)} if gained else {(6, 0, 1)})


def test_the_export_names_members_portals_and_merges(tmp_path):
    def derived(roads):
        save(Level(roads=roads), tmp_path / "level.json")
        return json.loads((tmp_path / "level.json").read_text())["roads"]["derived"]

    avenue = derived(dual_carriageway())
    assert {"waypoint": 1, "members": [1, 2]} in avenue["junctions"]
    assert sorted(avenue["portals"]) == [3, 4, 5, 6]
    assert [2, 1] in [turn["waypoints"] for turn in avenue["turns"]]
    assert len({lane["name"] for lane in avenue["lanes"]}) == len(avenue["lanes"])
    assert [turn["from"] for turn in derived(motorway())["turns"] if turn["merges"]] == ["6-2.0"]


def test_smooth_roads_are_checked_along_their_curves():
    points = [(-100, -100), (0, 0), (100, 0), (200, -100), (-100, 10), (200, 10)]
    roads = town(points, [*road([1, 2, 3, 4]), (5, 6)])
    smooth = replace(roads, shape="smooth")
    assert [each.code for each in compile_roads(roads).diagnostics] == ["island"]
    assert "roads_overlap" in [each.code for each in compile_roads(smooth).diagnostics]


@pytest.mark.parametrize("seed", seeds(15, 150))
def test_random_close_junctions_have_no_fault(seed):
    assert shape_faults(compile_roads(tangle(seed))) == []


@pytest.mark.parametrize("seed", seeds(2, 30))
def test_traffic_runs_through_random_close_junctions(seed, tmp_path):
    roads = tangle(seed)
    if not any(turn.circulates for turn in compile_roads(roads).turns):
        roads = replace(roads, links=tuple(replace(link, one_way=False) for link in roads.links))
    driven(roads, tmp_path, cars=10)


def test_no_car_turns_across_a_carriageway_that_runs_beside_its_own():
    points = [(0, 0), (0, -8), (-120, 0), (120, 0), (-120, -8), (120, -8), (0, 100), (0, -100)]
    links = road([3, 1, 4], one_way=True) + road([5, 2, 6], one_way=True) + road([7, 1, 2, 8])
    network = compile_roads(with_portals(town(points, links), *range(3, 9)))
    moves = {ends_of(network, turn) for turn in network.turns}
    assert {(3, 7), (5, 8)} <= moves
    assert not {(3, 8), (5, 7)} & moves
