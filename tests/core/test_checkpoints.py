"""Where checkpoints lie: marked, on the other roads of a fork, and automatic."""

import json
import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from support.drawings import scribble
from support.driving import checkpointed, straight
from support.pit_lanes import with_pit_lane
from support.tracks import ring, with_branch, with_node
from trackwright import Level, Track, compile_track, load, save
from trackwright.track.checkpoints import checkpoints_of


def middles(checkpoint):
    return np.array([np.add(line.left, line.right)[:2] / 2 for line in checkpoint.lines])


def test_marked_checkpoints_come_in_driving_order_from_edge_to_edge():
    track = with_node(straight(), 4, position=(60.0, 0.0, 2.0))
    first, second = checkpoints_of(checkpointed(replace(track, nodes=track.nodes[::-1]), 9, 4))
    assert (first.station, first.node, first.automatic, second.node) == (60, 4, False, 9)
    (line,) = first.lines
    assert (*line.left, *line.right, line.sector) == pytest.approx((60, 5, 2, 60, -5, 2, 3))


def test_another_cut_rule_has_none():
    assert checkpoints_of(compile_track(with_node(ring(), 4, checkpoint=True))) == ()


@pytest.mark.parametrize("marked", [6, 13, 15])
def test_a_checkpoint_has_a_counterpart_on_each_road_of_a_nested_fork(marked):
    track = with_branch(straight(), 2, [(60, 25), (100, 25), (140, 25)], 10)
    track = with_branch(track, 12, [(100, 50)], 14)
    (checkpoint,) = checkpoints_of(checkpointed(track, marked))
    assert middles(checkpoint) == pytest.approx(np.array([(100, 0), (100, 25), (100, 50)]))


@pytest.mark.parametrize("marked", [3, 8])
def test_a_fork_or_a_merge_has_one_line(marked):
    track = with_branch(straight(), 3, [(70, 20), (110, 20)], 8)
    (checkpoint,) = checkpoints_of(checkpointed(track, marked))
    assert len(checkpoint.lines) == 1


@pytest.mark.parametrize(("marked", "side"), [(12, -1), (13, 1)])
def test_a_pit_lanes_checkpoint_has_its_counterpart_on_its_side_of_the_start(marked, side):
    (checkpoint,) = checkpoints_of(checkpointed(with_pit_lane("straight"), marked))
    (x, y), (_, lane_y) = middles(checkpoint)
    assert (np.sign(x), y, lane_y) == pytest.approx((side, 0, -25))


def test_marking_only_the_start_leaves_the_rest_automatic():
    start, *others = checkpoints_of(checkpointed(with_pit_lane("straight"), 1))
    assert middles(start) == pytest.approx(np.array([(0, 0), (0, -25)]), abs=0.1)
    assert {each.automatic for each in others} == {True}


def test_a_failure_path_has_no_checkpoint():
    track = with_branch(straight(), 7, [(150, 20), (150, 50), (120, 70), (50, 70), (20, 25)], 4)
    (checkpoint,) = checkpoints_of(checkpointed(track, 5, 14))
    assert middles(checkpoint) == pytest.approx(np.array([(80, 0)]))


@pytest.mark.parametrize("size", [0.05, 1.0])
def test_no_straight_line_between_automatic_checkpoints_saves_over_a_width(size):
    geometry = checkpointed(ring(96, 100 * size, width=10 * size))
    stations = [0.0, *(each.station for each in checkpoints_of(geometry)), geometry.length]
    assert len(stations) == 9
    for a, b in pairwise(stations):
        assert b - a - 200 * size * math.sin((b - a) / (200 * size)) < 10 * size


def test_automatic_checkpoints_lie_where_every_route_passes():
    geometry = checkpointed(with_branch(ring(), 9, [(-60, 0)], 17))
    found = checkpoints_of(geometry)
    assert len(found) > 3
    assert all(len(each.lines) == 1 for each in found)
    assert not any(geometry.stations[8] < each.station < geometry.stations[16] for each in found)


def test_a_fork_whose_roads_both_go_a_long_way_round_gets_its_own():
    angles = np.radians(range(75, 300, 15))
    outer = np.stack([130 * np.cos(angles), 130 * np.sin(angles)], axis=1).tolist()
    found = checkpoints_of(checkpointed(with_branch(ring(), 3, outer, 23)))
    assert sum(len(each.lines) == 2 for each in found) >= 3


def test_any_drawing_and_any_half_built_track_has_them_in_order():
    broken = [Track(), with_node(ring(), 9, next=None), with_node(ring(), 1, next=None)]
    for track in [*map(scribble, range(20)), *broken]:
        found = checkpoints_of(checkpointed(track))
        assert all(a.station < b.station for a, b in pairwise(found))
        assert all(each.lines for each in found)


@pytest.mark.parametrize(("rule", "version"), [("classic", 1), ("checkpoints", 2)])
def test_the_new_word_alone_makes_a_level_version_2(rule, version, tmp_path):
    level = Level((replace(ring(), cut_rule=rule, markers=[]),))
    save(level, tmp_path / "level.json")
    assert json.loads((tmp_path / "level.json").read_bytes())["version"] == version
    assert load(tmp_path / "level.json").track().cut_rule == rule
