"""Cars that leave the map and come back."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support import trace_checker as checker
from support.towns import grid, star, town
from trackwright import Level, Link, Obstacle, Traffic, TrafficSettings, cars_that_fit, save
from trackwright.formats.runs import write_trace


def clipped(roads):
    """With a portal at every dead end."""
    ends = [id_ for link in roads.links for id_ in (link.source, link.target)]
    waypoints = [replace(each, portal=ends.count(each.id) == 1) for each in roads.waypoints]
    return replace(roads, waypoints=tuple(waypoints))


MOTORWAY = clipped(town([(0, 0), (600, 0)], [Link(1, 2, lanes=2, one_way=True, speed_limit=30.0)]))


def drive(roads, **options):
    traffic = Traffic(roads, TrafficSettings(**options))
    traffic.run()
    return traffic, traffic.recording()


def test_a_lone_motorway_has_traffic_that_enters_at_its_speed():
    assert cars_that_fit(MOTORWAY) > 50
    traffic, recording = drive(MOTORWAY, cars=10, seconds=120.0)
    assert recording.jumps.sum(axis=0).min() >= 4
    assert np.array_equal(recording.jumps[1:], recording.away[:-1] & ~recording.away[1:])
    assert recording.positions[recording.jumps][:, 0].max() < 10.0
    assert recording.speeds[300:][recording.jumps[300:]].min() > 27.0
    assert not recording.away[0].any()
    assert not recording.speeds[recording.away].any()
    assert np.isfinite(recording.positions).all()
    report = traffic.report()
    assert report.junctions == ()
    assert report.mean_speed == pytest.approx(recording.speeds[~recording.away].mean(), rel=0.01)


def test_without_portals_no_car_is_away():
    traffic, recording = drive(grid(), seconds=1.0)
    assert (recording.away, traffic.poses().away) == (None, None)


@pytest.mark.parametrize(("length", "step"), [(16.0, 0.5), (16.0, 0.1), (90.0, 0.25)])
@pytest.mark.parametrize("control", ["none", "stop", "light", "minor_stop"])
def test_a_clipped_junction_has_no_fault_and_an_away_car_no_row(control, length, step, tmp_path):
    roads = clipped(star((0, 90, 180), control, length=length, speed_limit=25.0))
    _, recording = drive(roads, cars=min(cars_that_fit(roads), 12), seconds=120.0, step=step)
    write_trace(recording, tmp_path / "trace.csv")
    save(Level(roads=roads), tmp_path / "town.json")
    trace = checker.read_trace(tmp_path / "trace.csv")
    assert np.array_equal(np.isnan(trace.speeds), recording.away[: len(trace.speeds)])
    assert recording.jumps.sum(axis=0).min() >= 1
    assert checker.all_faults(trace, checker.read_export(tmp_path / "town.json")) == []


def test_bigger_roads_bring_more_cars():
    links = [Link(1, 2, lanes=3, speed_limit=20.0), Link(3, 4, speed_limit=10.0)]
    roads = clipped(town([(0, 0), (100, 0), (0, 90), (100, 90)], links))
    _, recording = drive(roads, cars=8, seconds=600.0, step=0.5)
    on_the_big_road = recording.positions[recording.jumps][:, 1] < 45.0
    assert on_the_big_road.mean() == pytest.approx(6 / 7, abs=0.06)


def test_live_poses_and_routes_know_who_is_away():
    traffic = Traffic(clipped(star(length=60.0)), TrafficSettings(cars=6, seconds=40.0))
    live = [traffic.poses()]
    while not traffic.done:
        traffic.step()
        live.append(traffic.poses())
        for car, away in enumerate(live[-1].away):
            route = traffic.route(car)
            assert route == () if away else route[-1] in traffic.network.portals
    recording = traffic.recording()
    assert recording.away.any()
    for name in ("positions", "speeds", "away"):
        assert np.allclose([getattr(poses, name) for poses in live], getattr(recording, name))


def test_cars_stay_away_while_the_way_in_is_blocked():
    traffic = Traffic(MOTORWAY, TrafficSettings(cars=5, seconds=math.inf, record=False))
    for obstacles, all_away in (([Obstacle((3.0, 0.0), width=8.0)], True), ([], False)):
        traffic.set_obstacles(obstacles)
        for _ in range(400):
            traffic.step()
        assert traffic.poses().away.all() == all_away
