"""The rules of progress on one route: gates, run-off, cuts, laps and standings."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from support.driving import (
    along,
    figure_eight,
    follow,
    kinds,
    path,
    stadium,
    straight,
    subdivided,
    timed,
)
from support.shared import CIRCUITS, circuit_path
from support.tracks import ring, sprint, with_node
from trackwright import (
    Run,
    Tracker,
    TrackwrightError,
    compile_track,
    grid_slots,
    load,
    score,
    standings,
)

STADIUM = compile_track(stadium())
WIDE = compile_track(stadium(gap=30.0))
STRAIGHT = compile_track(straight())


def assert_same_events(ours, theirs):
    assert kinds(ours) == kinds(theirs)
    assert [e.time for e in ours] == pytest.approx([e.time for e in theirs], abs=0.01)


@pytest.mark.parametrize("offset", [-6, -4, -2, 0, 2, 4, 6])
def test_progress_has_no_jump_at_a_right_angle(offset):
    track = with_node(sprint([(0, 0), (50, 0), (50, 50)]), 2, width=10 * math.sqrt(2))
    run = path((10, offset), (50 - offset, offset), (50 - offset, 40), step=0.05)
    result = score(compile_track(track), run)
    assert not result.events
    assert 0.04 < np.diff(result.progress).min() < np.diff(result.progress).max() + 1e-9 < 0.06


def test_one_step_over_five_short_sectors_gives_the_events_of_100_substeps():
    geometry = compile_track(sprint([(0, 0), *[(10 + i / 10, 0) for i in range(6)]]))
    one = score(geometry, path((9.95, 1), (10.55, 1), step=1))
    many = score(geometry, path((9.95, 1), (10.55, 1), step=0.006))
    assert kinds(one.events) == ["finish"]
    assert one.finish_time == pytest.approx(0.055)
    assert_same_events(one.events, many.events)
    assert [c.node for c in one.crossings] == [c.node for c in many.crossings] == [2, 3, 4, 5, 6, 7]
    assert [c.time for c in one.crossings] == pytest.approx([c.time for c in many.crossings])
    assert [c.across for c in one.crossings] == pytest.approx([-0.2] * 6)


def wanderings(seed):
    """Corners of a path that starts on the road and then goes anywhere near it."""
    random = np.random.default_rng(seed)
    return [(5.0, 1.0), *random.uniform((-125, -12), (125, 52), (6, 2)).tolist()]


@given(st.integers(0, 10_000))
@example(4096)
def test_any_path_gives_the_same_events_at_any_rate(seed):
    coarse = score(WIDE, path(*wanderings(seed), step=1000))
    fine = score(WIDE, path(*wanderings(seed), step=0.9))
    assert_same_events(coarse.events, fine.events)
    assert coarse.progress[-1] == pytest.approx(fine.progress[-1], abs=1e-3)


@given(st.integers(0, 10_000), st.sampled_from([0.3, 2.0, 5.9, 9.0]))
def test_watching_the_gates_changes_nothing(seed, step):
    run = path(*wanderings(seed), step=step)
    events, progress = follow(Tracker(WIDE), run)
    watched = score(WIDE, run)
    assert_same_events(events, watched.events)
    assert progress == pytest.approx(watched.progress, abs=1e-6)


def test_a_car_8_m_in_the_air_passes_its_gates():
    result = score(STRAIGHT, path((1, 0, 0), (50, 0, 8), (201, 0, 8)))
    assert kinds(result.events) == ["finish"]
    assert len(result.crossings) == 10


@pytest.mark.parametrize(("rise", "columns"), [(0, 2), (0, 3), (8, 2), (8, 3)])
def test_a_figure_eight_lap_never_changes_deck(rise, columns):
    geometry = compile_track(figure_eight(rise))
    stations = np.arange(1.0, geometry.length + 5, 0.7)
    points = along(geometry, stations, np.sin(stations / 9))[:, :columns]
    events, progress = follow(Tracker(geometry), timed(points))
    assert kinds(events) == ["lap"]
    assert progress == pytest.approx(stations)


def test_a_car_first_seen_at_a_crossing_is_on_the_deck_of_its_height():
    geometry = compile_track(figure_eight(8))
    for z, share in ((4.3, 0.25), (-3.7, -0.25)):
        tracker = Tracker(geometry)
        tracker.update(0, 0, 0, z)
        assert tracker.progress == pytest.approx(share * geometry.length)
        assert tracker.height == pytest.approx(z - 0.3)


@pytest.mark.parametrize("quarter", [1, 3])
def test_a_car_that_rejoins_at_a_flat_crossing_keeps_its_deck(quarter):
    geometry = compile_track(figure_eight())
    crossing = geometry.length * quarter / 4
    lead_in = along(geometry, [*np.arange(1, crossing - 30, 5), crossing - 25], 0.0)[:, :2]
    wide = along(geometry, [crossing - 20, crossing - 2, crossing + 20], [3, 3, 0])[:, :2]
    result = score(geometry, path(*lead_in, wide[0], wide[1] * 0, wide[2]))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[-1] == pytest.approx(crossing + 20)


@pytest.mark.parametrize(("z", "expected"), [(-4, ["off_track"]), (4, ["off_track", "cut"])])
def test_passing_beneath_a_bridge_is_no_cut(z, expected):
    points = [(0, 0, -4), (100, 0, -4), (130, 20, 0), (100, 40, 4), (0, 40, 4)]
    run = path((10, 0, -4), (10, 20, -4), (10, 30, z), (10, 60, z))
    assert kinds(score(compile_track(sprint(points)), run).events) == expected


def test_finishing_half_a_metre_off_the_road_counts():
    result = score(STRAIGHT, path((150, 0), (190, 5.5), (260, 5.5)))
    assert kinds(result.events) == ["finish"]
    assert result.progress[-1] == 200
    assert result.lap_times == (result.finish_time,)


@pytest.mark.parametrize("run_off", [0.0, 3.0, 10.0])
def test_the_run_off_is_the_tracks_own(run_off):
    geometry = compile_track(replace(straight(), run_off=run_off))
    assert not score(geometry, path((10, 0), (50, 4.99 + run_off), (90, 0))).events
    result = score(geometry, path((10, 0), (10, 30)))
    assert kinds(result.events) == ["off_track"]
    assert result.events[0].time == pytest.approx((5 + run_off) / 10, abs=1e-5)


def test_progress_holds_off_the_track_and_resumes_on_rejoining():
    run = path((10, 0), (10, 20), (90, 20), (90, 0))
    result = score(STRAIGHT, run)
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[run.points[:, 1] > 8.1] == pytest.approx(10)
    assert result.progress[-1] == pytest.approx(90)


@pytest.mark.parametrize("parts", [1, 3, 40])
@pytest.mark.parametrize(("x", "verdict"), [(50, "cut"), (111, "rejoin")])
def test_subdividing_the_track_never_changes_the_verdict(parts, x, verdict):
    geometry = compile_track(subdivided(WIDE.track, parts))
    run = path((5, 0), (x, 3), (x, 37))
    assert kinds(score(geometry, run).events) == ["off_track", verdict]
    assert_same_events(score(geometry, run).events, score(WIDE, run).events)


def test_the_cut_tolerance_is_the_tracks_own():
    run = path((5, 0), (50, 0), (50, 40))
    way = 100 + 12 * math.pi  # Round the inside of the run-off, against 24 m to 27 m across.
    for tolerance, verdict in ((way - 23, "rejoin"), (way - 30, "cut")):
        geometry = compile_track(replace(WIDE.track, cut_tolerance=tolerance))
        assert kinds(score(geometry, run).events) == ["off_track", verdict]


def test_a_replayed_car_gains_nothing_after_a_cut_until_it_is_back():
    away = [(5, 0), (50, 0), (50, 40), (-60, 40), (100, 40), (120, 20), (100, 0), (70, 0)]
    result = score(WIDE, path(*away))
    assert kinds(result.events) == ["off_track", "cut"]
    assert result.progress.max() == pytest.approx(50)
    result = score(WIDE, path(*away, (55, 0), (90, 0)))
    assert kinds(result.events) == ["off_track", "cut", "rejoin"]
    assert result.progress[-1] == pytest.approx(90)


def test_a_replayed_car_that_drives_on_after_a_cut_loses_that_lap():
    rest = along(WIDE, np.arange(230, WIDE.length + 80, 2))[:, :2]
    result = score(WIDE, path((5, 0), (50, 0), (50, 40), *rest))
    assert kinds(result.events) == ["off_track", "cut", "rejoin"]
    assert 75 < result.progress[-1] < 80


def test_a_reset_puts_a_car_back_at_its_last_legal_place():
    tracker = Tracker(WIDE)
    follow(tracker, path((5, 0), (50, 0), (50, 40)))
    assert tracker.off_track
    pose = tracker.reset()
    assert (*pose.position, pose.heading, pose.progress) == pytest.approx((50, 0, 0, 0, 50))
    assert tracker.update(20, 51, 0) == ()
    assert (tracker.off_track, tracker.progress) == (False, pytest.approx(51))


def test_a_car_can_be_placed_on_a_grid_slot():
    geometry = compile_track(figure_eight())
    for slot in grid_slots(geometry, 80):
        tracker = Tracker(geometry)
        tracker.reset(slot)
        assert tracker.update(0, *slot.position) == ()
        assert tracker.progress == pytest.approx(slot.progress)


@pytest.mark.parametrize("drift", [6, 7.5, 9, 12])
def test_drifting_between_hairpin_legs_2_m_apart_does_not_flip_the_rank(drift):
    leader, drifter = Tracker(STADIUM, car=1), Tracker(STADIUM, car=0)
    leader.update(0, 70, 0)
    run = path((10, 0), (30, drift), (40, drift), (60, 0))
    for time, point in zip(run.times, run.points, strict=True):
        drifter.update(time, *point)
        assert standings([drifter, leader]) == [leader, drifter]
    assert drifter.progress == pytest.approx(60)


@pytest.mark.parametrize("ahead", [0, 15])
def test_drifting_over_an_earlier_leg_costs_nothing(ahead):
    lead_in = along(STADIUM, np.arange(1, 150, 2))[:, :2]
    drift = [(60, 12), (60 - ahead, 0), (60 - 2 * ahead, 12), (0, 12)]
    result = score(STADIUM, path(*lead_in, *drift))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert np.diff(result.progress).min() > -1e-9
    assert result.progress[-1] == pytest.approx(STADIUM.length / 2)


def test_driving_on_along_an_earlier_leg_is_a_rejoin_that_loses_progress():
    lead_in = along(WIDE, np.arange(1, 190, 2))[:, :2]
    result = score(WIDE, path(*lead_in, (50, 40), (50, 0), (70, 0)))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[-1] == pytest.approx(70)


def test_brushing_the_run_off_of_another_leg_is_no_cut():
    result = score(WIDE, path((10, 0), (20, 34), (30, 0)))
    assert kinds(result.events) == ["off_track", "rejoin"]


@pytest.mark.parametrize("share", [0.7, -0.7])
def test_a_long_way_round_the_outside_is_credited_the_way_it_went(share):
    geometry = compile_track(ring())
    angles = np.linspace(0, share * math.tau, 100)
    points = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    result = score(geometry, path(100 * points[0], *(120 * points), 100 * points[-1]))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[-1] == pytest.approx(share * geometry.length, abs=1)


def test_100_oscillations_over_the_line_give_no_lap():
    assert not score(STADIUM, path(*[(-2, 0), (2, 0)] * 100)).events
    lap = along(STADIUM, np.arange(1, STADIUM.length - 2))[:, :2]
    assert kinds(score(STADIUM, path(*lap, *[(-2, 0), (2, 0)] * 100)).events) == ["lap"]


def test_a_lap_driven_backwards_must_be_made_up_first():
    stations = [*np.arange(1, -STADIUM.length - 5, -1), *np.arange(-STADIUM.length - 5, 20)]
    result = score(STADIUM, timed(along(STADIUM, stations)))
    assert kinds(result.events) == ["wrong_way"]
    assert result.progress == pytest.approx(stations)


def test_only_sustained_reversing_is_the_wrong_way():
    assert not score(STRAIGHT, path((50, 0), (45, 0), (60, 0), (55, 0))).events
    tracker = Tracker(STRAIGHT)
    events, _ = follow(tracker, path((100, 0), (50, 0), (90, 0), (70, 0)))
    assert kinds(events) == ["wrong_way"] * 2
    assert [event.time for event in events] == pytest.approx([0.9, 9.9])
    assert tracker.wrong_way
    tracker.update(20, 90, 0)
    assert not tracker.wrong_way


def test_8_m_behind_the_line_reads_minus_8_and_the_first_crossing_is_no_lap():
    result = score(STADIUM, path((-8, 0), (30, 0)))
    assert result.progress[[0, -1]] == pytest.approx([-8, 30])
    assert not result.events


def test_laps_and_the_finish_have_interpolated_times():
    geometry = compile_track(ring())
    stations = np.arange(-8, 3 * geometry.length + 20, 3.7)
    result = score(geometry, Run((stations + 8) / 20, along(geometry, stations)), laps=2)
    assert [(e.kind, e.detail) for e in result.events] == [("lap", 1), ("lap", 2), ("finish", None)]
    lap = geometry.length / 20
    assert result.lap_times == pytest.approx([lap + 0.4, lap])
    assert result.finish_time == pytest.approx(2 * lap + 0.4)


def test_a_car_first_seen_away_from_the_track_starts_where_it_reaches_it():
    result = score(WIDE, path((-40, -50), (-10, -50), (-10, 0), (10, 0)))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[[0, -1]] == pytest.approx([-40, 10])


def test_standings_go_by_finish_time_then_progress_then_grid_slot():
    trackers = [Tracker(STRAIGHT, car=car) for car in range(5)]
    moves = [(100, 150), (190, 220), (100, 150), (199, 203), (100, 160)]
    for tracker, (before, after) in zip(trackers, moves, strict=True):
        tracker.update(0, before, 0)
        tracker.update(1, after, 0)
    assert [tracker.car for tracker in standings(trackers[::-1])] == [3, 1, 4, 0, 2]


def test_a_leap_far_away_and_back_is_tracked():
    result = score(STRAIGHT, timed([(10, 0), (10, 1e9), (20, 0)]))
    assert kinds(result.events) == ["off_track", "rejoin"]


@pytest.mark.parametrize(
    "sample",
    [
        (2, math.nan, 0),
        (2, 12, math.inf),
        (2, 12, 0, math.nan),
        (math.nan, 12, 0),
        (math.inf, 12, 0),
        (0.5, 12, 0),
    ],
)
def test_a_bad_sample_is_refused_and_changes_nothing(sample):
    tracker = Tracker(STRAIGHT)
    tracker.update(1, 10, 0)
    with pytest.raises(TrackwrightError, match=r"out of range|backwards"):
        tracker.update(*sample)
    assert tracker.update(3, 14, 0) == ()
    assert tracker.progress == pytest.approx(14)


@pytest.mark.filterwarnings("error")
def test_numpy_scalars_give_plain_floats():
    tracker, run = Tracker(STRAIGHT), path((10, 0), (90, 0), (130, 30), (150, 0), (205, 0), step=3)
    rows = np.column_stack([run.times, run.points]).astype(np.float32)
    events = [event for row in rows for event in tracker.update(*row)]
    assert kinds(events) == ["off_track", "rejoin", "finish"]
    assert {type(event.time) for event in events} == {float}


def test_a_track_with_errors_is_refused():
    with pytest.raises(TrackwrightError, match="Node 3 leads to itself"):
        Tracker(compile_track(with_node(ring(), 3, next=3)))


@pytest.mark.parametrize("name", CIRCUITS)
def test_the_published_line_of_a_real_circuit_is_a_clean_lap(name):
    geometry = compile_track(load(circuit_path(name)).track())
    line = np.loadtxt(circuit_path(name, "racelines"), delimiter=",")
    events, progress = follow(Tracker(geometry), timed([*line, *line[:10]]))
    assert kinds(events) == ["lap"]
    assert np.diff(progress).min() > 0
    assert progress[-10:] - progress[:10] == pytest.approx([geometry.length] * 10)


@pytest.mark.parametrize("name", ["Suzuka", "Norisring", "Shanghai"])
def test_weaving_into_the_run_off_of_a_real_circuit_is_a_clean_lap(name):
    geometry = compile_track(load(circuit_path(name)).track())
    stations = np.arange(1.0, geometry.length + 5, 1.0)
    points = along(geometry, stations, 1.2 * np.sin(stations / 17))[:, :2]
    events, progress = follow(Tracker(geometry), timed(points))
    assert kinds(events) == ["lap"]
    assert progress == pytest.approx(stations)
