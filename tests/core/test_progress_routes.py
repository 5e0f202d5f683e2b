"""The rules of progress at forks and merges, and classic mode."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.driving import along, follow, kinds, path, stadium, straight, timed
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Locator, Tracker, compile_track, score

DETOUR = [(70, 20), (110, 20)]
FORKED = compile_track(with_branch(straight(), 3, DETOUR, 8))


def classic(track):
    return compile_track(replace(track, metric="classic", cut_rule="classic"))


def route(tracker):
    return tracker.geometry.sectors.routes[tracker.sector]


def test_a_car_keeps_its_sector_while_that_holds_it():
    tracker = Tracker(FORKED)
    assert follow(tracker, path((10, 0), (40, 0), (47, 4.9)))[0] == []
    assert route(tracker) == 0
    assert kinds(tracker.update(9, 48, 5.5)) == ["route_changed"]
    assert tracker.update(10, 48, 4) == ()
    assert route(tracker) == 1
    assert kinds(tracker.update(11, 55, 0)) == ["route_changed"]
    assert route(tracker) == 0


@pytest.mark.parametrize("step", [0.2, 3, 100])
def test_a_branch_is_found_from_positions_alone(step):
    result = score(FORKED, path((10, 0), (40, 0), *DETOUR, (140, 0), (205, 0), step=step))
    assert [(e.kind, e.detail) for e in result.events] == [("route_changed", 12), ("finish", None)]
    assert [c.node for c in result.crossings] == [2, 3, 12, 13, 8, 9, 10, 11]


def test_a_branch_that_parts_slowly_is_found_many_sectors_on():
    points = [(x, 15 * math.sin(math.pi * (x - 20) / 160) ** 2) for x in range(22, 180, 2)]
    geometry = compile_track(with_branch(straight(spacing=1), 21, points, 181))
    events, progress = follow(Tracker(geometry), path((5, 0), *points, (195, 0)))
    assert kinds(events) == ["route_changed"]
    assert 0 < np.diff(progress).min() < np.diff(progress).max() < 1


def test_a_branch_that_crosses_the_main_route_elsewhere_is_no_sibling_there():
    points = [(50, 30), (80, 30), (100, 0), (120, -30), (150, -30)]
    geometry = compile_track(with_branch(straight(), 2, points, 10))
    tracker = Tracker(geometry)
    assert follow(tracker, path((5, 0), (100, 0), (104, -7), (115, 0)))[0] == []
    assert route(tracker) == 0


def test_a_branch_that_merges_at_100_degrees_gives_no_wrong_way():
    dx, dy = 40 * math.cos(math.radians(100)), 40 * math.sin(math.radians(100))
    points = [(70, 60), (120, 70), (140 - dx, dy)]
    track = with_node(with_branch(straight(), 3, points, 8), 8, heading=-40.0)
    result = score(compile_track(track), path((10, 0), (40, 0), *points, (140, 0), (205, 0)))
    assert kinds(result.events) == ["route_changed", "finish"]


def test_a_failure_path_loses_progress_without_being_the_wrong_way():
    points = [(150, 20), (150, 50), (120, 70), (50, 70), (20, 50), (20, 25)]
    geometry = compile_track(with_branch(straight(), 7, points, 4))
    assert [each.code for each in geometry.diagnostics] == ["branch_rejoins_earlier"]
    events, progress = follow(Tracker(geometry), path((90, 0), (120, 0), *points, (60, 0), (80, 0)))
    assert kinds(events) == ["route_changed"]
    assert progress[-1] == pytest.approx(80)


def test_reversing_through_a_merge_finds_the_branch():
    tracker = Tracker(FORKED)
    events, _ = follow(tracker, path((160, 0), (140, 0), *DETOUR[::-1]))
    assert kinds(events) == ["wrong_way", "route_changed"]
    assert tracker.progress == pytest.approx(FORKED.stations[11])


def test_a_shortcut_that_merges_at_the_start_gate_completes_the_lap():
    geometry = compile_track(with_branch(ring(), 19, [(50, -50)], 1))
    lap = along(geometry, np.arange(1, geometry.stations[18], 2))[:, :2]
    result = score(geometry, path(*lap, (0, -100), (50, -50), (100, 0), (99, 10)))
    assert kinds(result.events) == ["route_changed", "lap"]


@given(st.floats(0, 200), st.floats(-5, 5), st.floats(-180, 180))
def test_on_straights_with_square_gates_both_metrics_agree(x, y, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    track = sprint([(d * cos, d * sin) for d in (-1, 30, 45, 120, 201)])
    point = (x * cos - y * sin, x * sin + y * cos)
    for geometry in (compile_track(track), classic(track)):
        tracker, locator = Tracker(geometry), Locator(geometry)
        tracker.update(0, 0, 0)
        tracker.update(1, *point)
        found = [locator.locate(*point).progress, *locator.locate_many([point]).progress]
        assert [tracker.progress, *found] == pytest.approx([x + 1] * 3)


def test_the_classic_metric_projects_onto_the_link():
    track = with_node(sprint([(0, 0), (50, 0), (50, 50)]), 2, width=10 * math.sqrt(2))
    _, progress = follow(Tracker(classic(track)), path((10, 4), (46, 4), (46, 40), step=0.01))
    assert np.diff(progress).max() == pytest.approx(8, abs=0.03)


def test_the_classic_wrap_from_the_last_node_to_the_first_is_no_cut():
    geometry = classic(ring())
    stations = np.arange(-8, 2 * geometry.length + 5, 2)
    assert kinds(score(geometry, timed(along(geometry, stations))).events) == ["lap", "lap"]
    geometry = classic(stadium(gap=30))
    result = score(geometry, path((-30, 0), (-15, 0), (-15, 15), (-5, 15), (-5, 0), (30, 0)))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[-1] == pytest.approx(30)


def test_the_classic_rule_cuts_a_car_that_touches_a_node_out_of_turn():
    round_a_node = [(10, 0), (30, 0), (30, 15), (50, 15), (50, 0)]
    result = score(classic(straight()), path(*round_a_node, (70, 0)))
    assert kinds(result.events) == ["off_track", "cut"]
    assert result.events[1].time == pytest.approx(8.0)
    assert result.progress[-1] == pytest.approx(30)
    by_distance = score(compile_track(straight()), path(*round_a_node, (70, 0)))
    assert kinds(by_distance.events) == ["off_track", "rejoin"]


def test_the_classic_rule_lets_a_car_go_back_for_the_node_it_missed():
    run = path((10, 0), (30, 0), (30, 15), (45, 15), (45, 0), (39, 0), (70, 0))
    result = score(classic(straight()), run)
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[-1] == pytest.approx(70)


def test_the_classic_rule_allows_both_ways_from_a_fork():
    for points in ([], DETOUR):
        result = score(classic(FORKED.track), path((10, 0), (40, 0), *points, (140, 0), (205, 0)))
        assert set(kinds(result.events)) - {"route_changed"} == {"finish"}
