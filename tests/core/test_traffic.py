"""How cars drive, and the simulation as a game uses it."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import shapely

from support import trace_checker as checker
from support.towns import TOWNS, grid, mirrored, polar, road, star, starting_at, town
from trackwright import TrackwrightError
from trackwright.level import Link, Roads
from trackwright.traffic.simulation import Obstacle, Traffic, TrafficSettings, cars_that_fit

STREET = town([(0, 0), (300, 0)], [(1, 2)])
BLOCK = [(0, 0), (45, 0), (45, 45), (0, 45)]


def start(roads, **options):
    return Traffic(roads, TrafficSettings(**options))


def drive(roads, **options):
    traffic = start(roads, **options)
    traffic.run()
    return traffic, checker.trace_of(traffic.recording())


def advance(traffic, seconds):
    for _ in range(round(seconds / traffic.step_seconds)):
        traffic.step()


def test_the_clock_runs_from_zero_to_done():
    traffic = start(grid(), cars=3, seconds=3.0, step=0.05)
    assert (traffic.time, traffic.fraction, traffic.done) == (0.0, 0.0, False)
    advance(traffic, 1.5)
    assert traffic.fraction == pytest.approx(0.5)
    traffic.run()
    recording = traffic.recording()
    assert (traffic.done, traffic.fraction, recording.duration) == (True, 1.0, 3.0)
    assert recording.positions.shape == (61, 3, 3)
    assert not recording.jumps.any()


def test_the_seed_alone_decides_the_traffic():
    a, b, c = (drive(grid(), seconds=30.0, seed=seed)[1].places for seed in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.allclose(a, c)


@pytest.mark.parametrize("build", TOWNS.values())
def test_left_hand_traffic_on_a_mirrored_map_drives_as_a_mirror_image(build):
    right, left = (drive(each, cars=40, seconds=40.0)[1] for each in (build(), mirrored(build())))
    assert np.allclose(right.places.conj(), left.places, atol=1e-4)


def test_live_poses_and_signals_are_the_recorded_ones():
    traffic = start(grid(3, control="light", lanes=2), cars=30, seconds=45.0)
    live = [(traffic.poses(), traffic.signals())]
    while not traffic.done:
        traffic.step()
        live.append((traffic.poses(), traffic.signals()))
    recording = traffic.recording()
    for name in ("positions", "headings", "pitches", "speeds"):
        assert np.allclose([getattr(poses, name) for poses, _ in live], getattr(recording, name))
    assert np.array_equal([signals for _, signals in live], recording.signals)
    for group in traffic.network.light_groups:
        for phase in group.phases:
            shown = recording.signals[round(phase.start * 10) : round(phase.end * 10), group.index]
            assert set(shown) == {["red", "yellow", "green"].index(phase.colour)}


def test_a_car_keeps_a_queue_of_legal_waypoints_ahead():
    traffic = start(TOWNS["irregular_town"](), cars=1)
    routes = [traffic.route(0)]
    for _ in range(3000):
        traffic.step()
        if (route := traffic.route(0)) != routes[-1]:
            routes.append(route)
    assert len(routes) > 20
    for before, after in pairwise(routes):
        assert len(after) >= 3
        assert all(b in traffic.network.connections[a] for a, b in pairwise(after))
        assert any(after[: len(before) - n] == before[n:] for n in range(len(before) - 1))


def test_the_target_speed_is_1_to_6_kmh_off_the_limit_and_drawn_for_each_link():
    roads = starting_at(town([(400 * i, 0) for i in range(14)], road(range(1, 15))), {1})
    _, trace = drive(roads, cars=1, seconds=420.0)
    rows = [np.argmax(trace.places[:, 0].real > 400 * i + 200) for i in range(1, 12)]
    spreads = (trace.speeds[rows, 0] - 13.9) * 3.6
    assert np.all((np.abs(spreads) >= 1.0) & (np.abs(spreads) <= 6.0))
    assert spreads.min() < 0.0 < spreads.max()
    assert len(set(spreads)) == len(spreads)


def test_the_target_speed_is_positive_under_the_lowest_limit():
    _, trace = drive(town([(0, 0), (900, 0)], [Link(1, 2, speed_limit=0.3)]), cars=12, seconds=5.0)
    assert trace.speeds.max(axis=0).min() >= 0.3 + 1 / 3.6


@pytest.mark.parametrize("limit", [1.0, 3.0])
def test_turns_and_bends_are_taken_within_the_lateral_limit(limit):
    _, trace = drive(TOWNS["irregular_town"](), seconds=120.0, lateral_limit=limit)
    turning = np.abs(np.angle(trace.forwards[1:] / trace.forwards[:-1])) / trace.step
    assert (turning * trace.speeds[1:]).max() == pytest.approx(limit, rel=0.01)


def test_cars_keep_to_their_lanes_but_for_changing_ahead_of_a_turn():
    traffic, trace = drive(
        replace(grid(3, 150.0, lanes=2), turn_points=40), cars=12, seconds=120.0, step=0.25
    )
    network = traffic.network
    lines = shapely.MultiLineString([each.points[:, :2] for each in network.lanes + network.turns])
    off = shapely.distance(shapely.points(trace.places.real, trace.places.imag), lines)
    assert off.max() <= 1.76
    assert 0.01 < np.mean(off > 0.05) < 0.15
    assert np.count_nonzero((off > 1.2).any(axis=0)) >= 6


def test_cars_change_lane_on_a_curve():
    points = [polar(150, 3 * i) for i in range(120)] + [(60, 0), (-60, 0), (250, 0)]
    links = [*road([*range(1, 121), 1], lanes=2), (1, 121), (61, 122), (1, 123)]
    _, trace = drive(town(points, links), cars=30, seconds=120.0)
    between_lanes = np.abs(np.abs(np.abs(trace.places) - 150.0) - 3.5) < 0.5
    assert np.count_nonzero((between_lanes & (np.abs(trace.places.imag) > 30)).any(axis=0)) >= 5
    assert checker.overlaps(trace) + checker.jumps(trace) == []


def test_cars_climb_a_bridge_and_pass_over_the_road_below():
    points = [(-90, 0), (-30, 0, 6), (30, 0, 6), (90, 0), (0, -90), (0, 90)]
    traffic, trace = drive(town(points, [*road([1, 2, 3, 4]), (5, 6)]), cars=16, seconds=90.0)
    over = np.abs(trace.places) < 4.0
    assert set(np.round(trace.heights[over], 6)) == {0.0, 6.0}
    assert trace.speeds[over & (trace.times > 20.0)[:, None]].min() > 8.0
    assert np.abs(traffic.recording().pitches).max() == pytest.approx(math.atan(0.1))


def test_braking_is_never_harsh_even_for_a_yellow():
    _, trace = drive(grid(3, 200.0, "light", speed_limit=25.0), cars=40, seconds=200.0)
    change = np.diff(trace.speeds, axis=0) / trace.step
    assert change.min() >= -4.5 - 1e-6
    assert change.max() <= 2.6 + 1e-6


def test_a_car_stops_on_yellow_if_it_can():
    traffic, trace = drive(star(control="light", length=150.0), cars=10, seconds=1500.0)
    signals, went_on = traffic.recording().signals, 0
    for line in traffic.network.stop_lines:
        forward, shown = np.exp(1j * line.heading), signals[:, line.group]
        noses = (trace.places - complex(*line.ends[0][:2])) / forward + 2.25
        for row in np.flatnonzero((shown[:-1] == 2) & (shown[1:] == 1)) + 1:
            coming = (noses[row].real < 0.0) & (np.abs(trace.forwards[row] - forward) < 0.01)
            crossed = coming & (noses[row : row + 30].real.max(axis=0) > 0.0)
            assert np.all(trace.speeds[row, crossed] ** 2 / 9.0 > -noses[row, crossed].real - 0.51)
            went_on += crossed.sum()
    assert went_on > 3


@pytest.mark.parametrize("control", ["none", "stop", "light"])
@pytest.mark.parametrize("seed", range(4))
def test_four_cars_that_arrive_together_all_get_through(control, seed):
    roads = starting_at(star(control=control, length=22.0), {2, 3, 4, 5})
    assert cars_that_fit(roads) == 4
    _, trace = drive(roads, cars=4, seconds=40.0, seed=seed)
    assert np.allclose(np.abs(trace.places[0]), np.abs(trace.places[0, 0]))
    leaving = (np.abs(trace.places) > 12.0) & ((trace.places / trace.forwards).real > 0.0)
    assert leaving.any(axis=0).all()
    assert checker.overlaps(trace) == []


def test_a_stop_sign_serves_cars_in_order_of_arrival():
    _, trace = drive(star(control="stop"), cars=14, seconds=300.0)
    ahead = -(trace.places / trace.forwards).real  # The stop lines are 7.5 m from the middle.
    waiting = (np.abs(ahead - 10.25) < 0.06) & (trace.speeds == 0.0)
    visits = []
    for column in waiting.T:
        edges = np.flatnonzero(np.diff(column, prepend=False))
        visits += zip(edges[::2], edges[1::2], strict=False)
    departures = [departure for _, departure in sorted(visits)]
    assert len(departures) > 50
    assert departures == sorted(departures)
    assert min(departure - arrival for arrival, departure in visits) >= 10


def test_a_minor_road_yields_but_is_not_shut_out():
    roads = star(length=200.0)
    dirt = [replace(link, type="dirt") if link.target % 2 else link for link in roads.links]
    traffic, trace = drive(replace(roads, links=tuple(dirt)), cars=14, seconds=600.0)
    standing = (trace.speeds < 0.1) & (np.abs(trace.places) < 60.0)
    on_minor = np.abs(trace.places.imag) > np.abs(trace.places.real)
    assert np.sum(standing & on_minor) > 2 * np.sum(standing & ~on_minor)
    assert traffic.report().junctions[0].longest_wait < 60.0


def test_a_turn_across_traffic_yields():
    traffic = start(star((0, 90, 180), length=200.0), cars=10)
    standing = {(4, 3): 0, (2, 4): 0}  # From the west to the north, and from the east straight on.
    for _ in range(1200):
        advance(traffic, 0.5)
        poses = traffic.poses()
        for car in np.flatnonzero((poses.speeds < 0.1) & (np.abs(poses.positions[:, 0]) < 11.0)):
            source = {1: 4, -1: 2, 0: 3}[round(math.cos(poses.headings[car]))]
            if (move := (source, traffic.route(car)[1])) in standing:
                standing[move] += 1
    assert standing[4, 3] > 3 * standing[2, 4] + 10


@pytest.mark.parametrize(("obstacle_x", "fit"), [(62.0, 7), (35.0, 3)])
def test_no_car_enters_a_junction_without_room_on_its_exit_lane(obstacle_x, fit):
    traffic = start(starting_at(star(length=60.0), {3, 4, 5}), cars=12, seconds=400.0)
    traffic.set_obstacles([Obstacle((obstacle_x, 0.0), 0.0, 6.0, 8.0)])
    traffic.run()
    trace = checker.trace_of(traffic.recording())
    x, y, _ = traffic.poses().positions.T
    assert np.count_nonzero((x > 7.5) & (np.abs(y + 1.75) < 0.01)) == fit
    assert np.abs(trace.places[trace.speeds == 0.0]).min() > 7.5 + 2.25
    assert trace.speeds[-600:].max() > 5.0


def test_a_ring_of_full_lanes_with_no_way_out_is_reported_once_and_nothing_teleports():
    roads = town(
        BLOCK, road([1, 2, 3, 4, 1], one_way=True), controls=dict.fromkeys([1, 2, 3, 4], "stop")
    )
    cars = cars_that_fit(roads, TrafficSettings(density_cap=1.0))
    traffic, trace = drive(roads, cars=cars, density_cap=1.0)
    (gridlock,) = traffic.report().gridlocks
    assert sorted(gridlock.waypoints) == [1, 2, 3, 4]
    assert [event.kind for event in traffic.recording().events] == ["gridlock"]
    assert "Gridlocks: 1" in str(traffic.report())
    assert np.abs(trace.travel).max() < 1e-9
    assert drive(roads, cars=cars_that_fit(roads))[0].report().gridlocks == ()


def test_a_ring_of_full_lanes_is_unlocked_by_rerouting():
    links = [
        *road([1, 2, 3, 4, 1], one_way=True),
        Link(5, 1, one_way=True),
        Link(2, 5, one_way=True),
    ]
    roads = town([*BLOCK, (22, -90)], links, controls=dict.fromkeys([1, 2, 3, 4], "stop"))
    cars = cars_that_fit(roads, TrafficSettings(density_cap=1.0)) - 3
    traffic, trace = drive(roads, cars=cars, density_cap=1.0, seconds=600.0, step=0.25)
    assert traffic.report().gridlocks == ()
    assert trace.speeds[-240:].max() > 1.0
    assert checker.overlaps(trace) + checker.jumps(trace) == []


def test_cars_keep_out_of_a_one_way_sink():
    roads = town(
        [(0, 0), (100, 0), (200, 0), (100, 90)], [(1, 2), (2, 3), Link(2, 4, one_way=True)]
    )
    _, trace = drive(roads, cars=8, seconds=120.0)
    assert np.abs(trace.places.imag).max() < 2.0


def test_cars_start_only_on_roads_that_leave_flagged_waypoints():
    x, y, _ = start(starting_at(star(), {2}), cars=4).poses().positions.T
    assert np.all(x > 7.5)
    assert np.allclose(y, 1.75)


def test_asking_for_more_cars_than_fit_says_how_many_do():
    fit = cars_that_fit(grid())
    with pytest.raises(TrackwrightError, match=f"Only {fit} cars fit .* not {fit + 1};"):
        start(grid(), cars=fit + 1)
    assert checker.overlaps(drive(grid(), cars=fit, seconds=10.0)[1]) == []


@pytest.mark.parametrize(
    ("roads", "cause"),
    [
        (Roads(), "no roads"),
        (town([(0, 0), (5, 0)], [(1, 2)]), "1 error .* no room for a car"),
        (town([(0, 0), (90, 0)], [Link(1, 2, one_way=True)]), "one-way dead end"),
        (starting_at(STREET, ()), "start flag"),
    ],
)
def test_roads_that_hold_no_car_are_refused_with_the_cause(roads, cause):
    assert cars_that_fit(roads) == 0
    with pytest.raises(TrackwrightError, match=cause):
        start(roads, cars=1)


@pytest.mark.parametrize(
    "option",
    [
        *[{"cars": 0}, {"cars": 2.5}, {"seconds": math.nan}, {"step": 0.6}, {"step": 0.0}],
        *[{"lateral_limit": 0.0}, {"density_cap": 1.5}],
    ],
)
def test_settings_out_of_range_are_refused(option):
    with pytest.raises(TrackwrightError, match=f"not {next(iter(option.values()))}"):
        TrafficSettings(**option)


def test_endless_traffic_can_be_stepped_but_not_run_or_replayed():
    traffic = start(STREET, cars=2, seconds=math.inf, record=False)
    advance(traffic, 5.0)
    assert (traffic.done, traffic.fraction) == (False, 0.0)
    for call in (traffic.run, traffic.recording, lambda: traffic.route(2)):
        with pytest.raises(TrackwrightError):
            call()


def test_cars_queue_behind_the_player_and_drive_on_when_it_leaves():
    traffic = start(starting_at(STREET, {2}), cars=4)
    traffic.set_obstacles([Obstacle((150.0, -1.75, 0.0))])
    advance(traffic, 90.0)
    queue = np.sort(traffic.poses().positions[:, 0])
    assert 1.0 < 150.0 - 4.5 - queue[-1] < 3.0
    assert np.diff(queue) == pytest.approx([6.5] * 3, abs=0.05)
    assert np.diff(traffic.recording().speeds, axis=0).min() >= -0.451
    traffic.set_obstacles([])
    advance(traffic, 12.0)
    assert traffic.poses().positions[:, 0].min() > 150.0


@pytest.mark.parametrize("position", [(150.0, -6.0, 0.0), (150.0, -1.75, 6.0)])
def test_a_player_beside_or_above_the_road_stops_nobody(position):
    traffic = start(STREET, cars=4)
    traffic.set_obstacles([Obstacle(position)])
    traffic.run()
    assert np.array_equal(traffic.recording().speeds, drive(STREET, cars=4)[1].speeds)


@pytest.mark.parametrize("player", [Obstacle((0.5, 1.0), 0.7), Obstacle((40.0, 3.5), 1.2)])
def test_no_car_drives_into_a_player_who_blocks_a_junction_or_two_lanes(player):
    traffic = start(starting_at(star(lanes=2), {3, 4, 5}), cars=20, seconds=200.0)
    traffic.set_obstacles([player])
    traffic.run()
    trace = checker.trace_of(traffic.recording())
    trace.places = np.insert(trace.places, 0, complex(*player.position), axis=1)
    trace.forwards = np.insert(trace.forwards, 0, np.exp(1j * player.heading), axis=1)
    trace.heights = np.insert(trace.heights, 0, 0.0, axis=1)
    assert np.abs(trace.places[:, 1:] - trace.places[:, :1]).min() < 13.0
    assert checker.overlaps(trace) == []


@pytest.mark.parametrize("values", [((math.nan, 0.0),), ((0.0,),), ((0.0, 0.0), 0.0, -1.0)])
def test_an_obstacle_out_of_range_is_refused(values):
    with pytest.raises(TrackwrightError, match="An obstacle needs"):
        Obstacle(*values)


def test_the_report_agrees_with_the_trace():
    traffic, trace = drive(star(control="light"), cars=10, seconds=240.0)
    report = traffic.report()
    inside = np.abs(trace.places) < 7.0
    assert report.junctions[0].passed == pytest.approx(np.sum(inside[:-1] & ~inside[1:]), abs=3)
    assert report.throughput == pytest.approx(sum(each.passed for each in report.junctions) / 4)
    assert report.mean_speed == pytest.approx(trace.speeds[1:].mean())
    waited = sum(each.mean_wait * each.passed for each in report.junctions)
    last_left = [np.flatnonzero(column)[-1] for column in (inside[:-1] & ~inside[1:]).T]
    stood = sum(np.sum(trace.speeds[1:row, car] == 0.0) for car, row in enumerate(last_left))
    assert waited == pytest.approx(stood * 0.1, rel=0.05)
    assert report.junctions[0].longest_wait > report.junctions[0].mean_wait > 0.0
