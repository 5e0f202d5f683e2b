"""Any way counts that passes the checkpoints in order."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support.conduct import TRACKS, sound_track
from support.driving import along, checkpointed, figure_eight, follow, kinds, path, straight, timed
from support.pit_lanes import pit_stop, with_pit_lane
from support.tracks import circuit, ring, sprint, with_branch, with_node
from trackwright import (
    Race,
    RaceSettings,
    Tracker,
    TrackwrightError,
    compile_track,
    learn_line,
    pose_at,
    score,
)
from trackwright import standings as ranked
from trackwright.track.checkpoints import checkpoints_of

THIRDS = checkpointed(ring(), 9, 17)
STRAIGHT = checkpointed(straight(), 6)
ROUND_IT = [(10, 0), (80, 0), (85, 15), (115, 15), (120, 0), (140, 0)]


def through(geometry, *stations):
    """Straight lines from one short piece of the main route to the next."""
    pieces = np.add.outer(stations, np.median(geometry.widths) * np.array([-0.3, 0.0, 0.3]))
    return path(*along(geometry, pieces.ravel()), step=np.median(geometry.widths) / 5)


def test_straight_lines_from_checkpoint_to_checkpoint_are_laps():
    result = score(THIRDS, through(THIRDS, *np.arange(7) * THIRDS.length / 3))
    assert result.laps == 2
    assert "cut" not in kinds(result.events)


@pytest.mark.parametrize("order", [(0, 1, 3), (0, 2, 3), (0, 2, 1, 3), (0, 1, 1, 3)])
def test_a_checkpoint_that_is_missed_or_out_of_turn_gives_no_lap(order):
    assert score(THIRDS, through(THIRDS, *np.array(order) * THIRDS.length / 3)).laps == 0


def test_circling_the_only_checkpoint_gives_no_lap():
    geometry = checkpointed(ring(), 13)
    loop = [(-100, 15), (-100, -15), (-70, -15), (-70, 15)]
    assert score(geometry, path(*along(geometry, [1, 5])[:, :2], *loop * 4)).laps == 0


def test_a_missed_checkpoint_is_a_cut_and_the_car_is_put_back_before_it():
    events, progress = follow(tracker := Tracker(STRAIGHT), path(*ROUND_IT))
    assert kinds(events) == ["off_track", "cut"]
    assert progress.max() < 85
    assert tracker.reset().position == pytest.approx((82.67, 0, 0), abs=0.01)
    assert kinds(tracker.update(99, 205, 0)) == ["finish"]


def test_a_car_may_go_back_for_the_checkpoint_that_it_missed():
    assert score(STRAIGHT, path(*ROUND_IT, (205, 0))).finish_time is None
    result = score(STRAIGHT, path(*ROUND_IT, (98, 0), (205, 0)))
    assert kinds(result.events) == ["off_track", "cut", "rejoin", "finish"]


def test_a_checkpoint_counts_in_the_run_off():
    run = path((10, 0), (20, 20), (90, 20), (100, 7), (110, 20), (180, 20), (190, 0), (205, 0))
    assert score(STRAIGHT, run).laps == 1


def test_a_checkpoint_stays_passed_when_the_car_goes_back_but_not_when_it_is_reset():
    rest = [*ROUND_IT[1:], (205, 0)]
    assert score(STRAIGHT, path((10, 0), (110, 0), *rest)).laps == 1
    follow(tracker := Tracker(STRAIGHT), path((110, 0), speed=1e9))
    tracker.reset(pose_at(STRAIGHT, 80))
    assert "cut" in kinds(follow(tracker, path(*rest))[0])


def test_the_way_to_a_checkpoint_may_cross_a_later_road():
    geometry = checkpointed(figure_eight(), 22)
    run = path(*along(geometry, [1, 20])[:, :2], (-40, -60), *along(geometry, [360, 400])[:, :2])
    result = score(geometry, run)
    assert "cut" not in kinds(result.events)
    assert result.progress[-1] == pytest.approx(400, abs=1)


@pytest.mark.parametrize("marked", [6, 13, 15])
@pytest.mark.parametrize("y", [0, 25, 50])
def test_any_road_of_a_nested_fork_passes_its_checkpoint_and_the_ground_between_does_not(marked, y):
    track = with_branch(straight(), 2, [(60, 25), (100, 25), (140, 25)], 10)
    geometry = checkpointed(with_branch(track, 12, [(100, 50)], 14), marked)
    for aside, laps in ((0, 1), (12.5, 0)):
        run = path((5, 0), (90, y + aside), (110, y + aside), (190, 0), (205, 0))
        assert score(geometry, run).laps == laps


@pytest.mark.parametrize("marked", [1, 10, 12, 13])
@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_a_pit_stop_passes_the_checkpoints_beside_the_start(shape, marked):
    geometry = checkpointed(with_pit_lane(shape), 6, marked)
    result = score(geometry, pit_stop(geometry, laps=2))
    assert [x for x in kinds(result.events) if x != "route_changed"] == ["lap", "lap"]


@pytest.mark.parametrize(("marked", "crossing"), [(13, 0.25), (37, 0.75)])
def test_the_other_deck_of_a_crossing_does_not_pass_its_checkpoint(marked, crossing):
    geometry = checkpointed(figure_eight(8), marked)
    stations = np.arange(1.0, 2 * geometry.length + 9)
    assert score(geometry, timed(along(geometry, stations))).laps == 2
    # Round the checkpoint once, and then over or under it on the other road.
    wide = np.abs(stations - crossing * geometry.length) < 40
    points = along(geometry, stations)
    before, after = points[wide][[0, -1]]
    points[wide] = np.linspace(before, after, wide.sum()) + np.array([0, 0, 9])
    points[wide] += 15 * np.cross(after - before, (0, 0, 1)) / math.dist(before, after)
    result = score(geometry, timed(points[stations < 1.2 * geometry.length]))
    assert result.progress.max() < crossing * geometry.length


@pytest.mark.parametrize(("z", "laps"), [(0, 0), (10, 1), (20, 0)])
def test_a_shortcut_must_meet_a_checkpoint_at_its_height(z, laps):
    points = [(0, 0, 0), (200, 0, 0), (240, 30, 5), (200, 60, 10), (100, 60, 10), (0, 60, 0)]
    run = path((10, 0, 0), (90, 15, 0), (115, 60, z), (85, 60, z), (10, 60, 1), (-5, 60, 0))
    assert score(checkpointed(sprint(points), 5), run).laps == laps


def test_a_car_in_the_air_passes_the_checkpoint_of_its_own_road():
    for y in (0, 12):
        run = path((10, 0, 0), (70, y, 0), (90, 0, 8), (110, 0, 8), (130, 0, 0), (205, 0, 0))
        assert score(STRAIGHT, run).laps == 1


def test_progress_holds_on_a_shortcut_and_catches_up_at_its_end():
    cutter, other = Tracker(THIRDS, car=0), Tracker(THIRDS, car=1)
    other.update(0, *pose_at(THIRDS, 100).position)
    cutter.update(0, *pose_at(THIRDS, 5).position)
    cutter.update(1, 0, 50)
    assert ranked([cutter, other]) == [other, cutter]
    cutter.update(2, *pose_at(THIRDS, 200).position)
    assert ranked([cutter, other]) == [cutter, other]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", TRACKS)
def test_automatic_checkpoints_allow_the_lines_between_them_but_no_cut_across_the_middle(
    kind, seed
):
    geometry = sound_track(kind, seed, "checkpoints")
    stations = [each.station for each in checkpoints_of(geometry)]
    assert score(geometry, through(geometry, 0, *stations, geometry.length)).laps == 1
    halfway = min(stations, key=lambda each: abs(each - geometry.length / 2))
    assert score(geometry, through(geometry, 0, halfway, geometry.length)).laps == 0


def test_running_wide_of_an_automatic_checkpoint_or_the_start_is_forgiven():
    geometry = checkpointed(ring())
    stations = np.arange(-20.0, geometry.length + 30)
    places = [each.station for each in checkpoints_of(geometry)] + [geometry.length]
    wide = np.abs(np.subtract.outer(stations, places)).min(axis=1) < 15
    result = score(geometry, timed(along(geometry, stations, 2.5 * wide)))
    assert kinds(result.events) == ["off_track", "rejoin"] * len(places) + ["lap"]


def test_drivers_race_through_them():
    track = checkpointed(with_branch(ring(), 9, [(-60, 0)], 17, mode="chance"), 13).track
    race = Race(track, RaceSettings(cars=3, laps=1))
    assert [(car.resets, len(car.lap_times)) for car in race.run().cars] == [(0, 1)] * 3


def test_a_lap_by_shortcuts_teaches_no_racing_line():
    run = through(THIRDS, *np.arange(4) * THIRDS.length / 3)
    with pytest.raises(TrackwrightError, match="without cutting"):
        learn_line(THIRDS.track, [run])


@pytest.mark.parametrize("rule", ["checkpoints", "distance"])
def test_a_cut_that_passes_near_a_much_later_stretch_is_a_cut_and_not_a_lost_lap(rule):
    finger = [(-50, 0), (-50, 110), (-20, 110), (-20, 0)]
    track = circuit([(0, 0), (100, 0), (100, 250), (-100, 250), (-100, 0), *finger])
    geometry = compile_track(replace(with_node(track, 3, checkpoint=True), cut_rule=rule))
    result = score(geometry, path((10, 0), (100, 0), (100, 140), (-85, 140), (-100, 110)))
    assert kinds(result.events) == ["off_track", "cut"]
    assert result.progress[-1] > 200
