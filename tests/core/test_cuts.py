"""Honest driving never loses a lap, and cheating never gains one."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from support.conduct import TRACKS, cheat, sloppy, sound_track
from support.driving import along, follow, kinds, path, straight, timed
from support.tracks import circuit, ring, sprint, with_branch
from trackwright import Tracker, compile_track, pose_at, score

SEEDS = [range(3), pytest.param(range(3, 18), marks=pytest.mark.slow)]
RING = compile_track(ring(40))
HORSESHOE = [(0, 0), (200, 0), (230, 10), (240, 35), (230, 60), (200, 70), (0, 70)]
PENALTY = [(420, 25), (400, 60), (260, 60), (120, 60), (100, 25)]


def rounded_square(side, radius):
    """Anticlockwise round the origin, from the middle of its lowest side."""
    turn = (side / 2 - radius) * (1 - 1j) + radius * np.exp(1j * np.radians(range(-90, 1, 15)))
    points = [-0.5j * side, *(each * 1j**i for i in range(4) for each in turn)]
    return compile_track(circuit([(each.real, each.imag) for each in points], width=12.0))


def clipping(side, depth, laps):
    """A metre from the inside edge of that square, with a chord over each corner."""
    edge = side / 2 - 5
    chord = [complex(edge - depth, -edge), complex(edge, depth - edge)]
    points = [-1j * edge, *(each * 1j**i for i in range(4 * laps) for each in chord), 9 - 1j * edge]
    return path(*[(each.real, each.imag) for each in points], step=1.0)


def test_clipping_every_apex_of_a_long_race_is_no_cut():
    result = score(rounded_square(100, 8), clipping(100, 11, laps=30))
    assert kinds(result.events).count("off_track") == 120
    assert "cut" not in kinds(result.events)
    assert result.laps == 30


def test_small_cuts_add_up():
    """Each chord saves 9 m, of a tolerance of 12 m."""
    result = score(rounded_square(100, 8), clipping(100, 23.5, laps=1))
    assert kinds(result.events)[:4] == ["off_track", "rejoin", "off_track", "cut"]
    assert result.laps == 0


def test_a_straight_line_through_a_slalom_is_one_large_cut():
    bends = [(x, 16 * math.sin(x / 14)) for x in np.arange(0, 440, 2.0)]
    geometry = compile_track(sprint([(-40, -60), *bends]))
    result = score(geometry, path((0, 0), (450, 0)))
    assert kinds(result.events)[:2] == ["off_track", "rejoin"]
    assert "cut" in kinds(result.events)
    assert result.finish_time is None


def test_a_shortcut_that_the_tolerance_allows_may_be_taken_on_every_lap():
    geometry = compile_track(replace(rounded_square(100, 8).track, cut_tolerance=30.0))
    lap = [(-10, -50), (50, 0), (50, 50), (-50, 50), (-50, -50)]
    assert score(geometry, path((-20, -50), *lap * 5, (5, -50))).laps == 5


@pytest.mark.parametrize("size", [1.0, 0.05])
def test_sliding_off_a_shortcut_is_no_cut_though_its_stations_race_by(size):
    track = with_branch(sprint(np.array([(-60, 0), *HORSESHOE, (-60, 70)]) * size), 2, [], 8)
    nodes = [replace(node, width=10 * size) for node in track.nodes]
    nodes[1], nodes[7] = replace(nodes[1], heading=30.0), replace(nodes[7], heading=150.0)
    geometry = compile_track(replace(track, nodes=tuple(nodes), run_off=3 * size))
    points = np.array([(-50, 0), (0, 0), (0, 20), (-9, 25), (-9, 45), (0, 50), (0, 70), (-62, 70)])
    result = score(geometry, path(*points * size, step=size))
    assert [x for x in kinds(result.events) if x != "route_changed"] == [
        *("off_track", "rejoin", "finish")
    ]


@pytest.mark.parametrize("x", [100, 200, 300])
@pytest.mark.parametrize("order", [1, -1])
def test_a_hop_between_the_roads_of_a_fork_is_no_cut(x, order):
    lane = [(60, 20), (200, 20), (340, 20)]
    geometry = compile_track(with_branch(straight(400), 2, lane, 20))
    (first, y0), (_, y1) = [([(20, 0)], 0), ([(20, 0), (60, 20)], 20)][::order]
    rest = [(340, y1), (380, 0), (405, 0)]
    result = score(geometry, path((5, 0), *first, (x, y0), (x + 5, y1), *rest))
    assert "off_track" in kinds(result.events)
    assert "cut" not in kinds(result.events)
    assert result.laps == 1


def test_a_hop_onto_a_shortcut_just_where_it_parts_is_no_cut():
    """Its stations are far ahead by then, and the way back by the fork's gate is long too."""
    main = [(x, 0) for x in range(-40, 201, 10)] + [(400, -40), (420, 80), (200, 100), (100, 140)]
    lane = [(x, x * x / 800) for x in range(10, 141, 10)] + [(160, 50), (150, 95)]
    geometry = compile_track(with_branch(sprint([*main, (50, 170)]), 5, lane, 29))
    result = score(geometry, path((-30, 0), (118, 0), (120, 18), (140, 24.5)))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[-1] > 350


@pytest.mark.parametrize("rule", ["distance", "classic", "checkpoints"])
@pytest.mark.parametrize("turning", [1, -1])
def test_circling_the_middle_of_the_infield_neither_gains_nor_loses(rule, turning):
    geometry = compile_track(replace(RING.track, cut_rule=rule))
    angles = turning * np.linspace(0, 4 * math.tau, 200)
    circles = 25 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    result = score(geometry, path((100, 3), *circles, (100, 3), step=2))
    assert kinds(result.events) == ["off_track", "rejoin"]
    assert result.progress[-1] == pytest.approx(3, abs=0.5)


@pytest.mark.parametrize("rule", ["distance", "classic", "checkpoints"])
def test_a_start_beside_a_sprint_is_no_way_to_its_finish(rule):
    geometry = compile_track(replace(sprint(HORSESHOE), cut_rule=rule))
    assert score(geometry, path((20, 15), (20, 70), (-5, 70))).finish_time is None
    assert score(geometry, path((20, 15), (25, 0), *HORSESHOE[1:], (-5, 70))).laps == 1


def test_a_start_in_the_infield_may_join_the_grid_but_not_the_lap():
    paddock = (-20, -60)
    assert kinds(score(RING, path(paddock, (99, -10), (100, 5))).events) == ["off_track", "rejoin"]
    assert kinds(score(RING, path((80, 10), (-70, 70))).events) == ["off_track", "cut"]


@pytest.mark.parametrize("rule", ["distance", "classic"])
def test_going_up_a_failure_path_gains_nothing(rule):
    long_way = [(0, 0), (140, 0), (200, 0), (230, -150), (290, -150), (320, 0), (380, 0), (500, 0)]
    geometry = compile_track(with_branch(replace(sprint(long_way), cut_rule=rule), 7, PENALTY, 2))
    result = score(geometry, path((10, 0), (140, 0), *PENALTY[::-1], (380, 0), (505, 0)))
    assert result.finish_time is None
    assert result.progress.max() < 150


def test_a_car_may_back_out_of_a_failure_path_that_it_took():
    geometry = compile_track(with_branch(straight(500), 20, PENALTY, 8))
    run = path((10, 0), (380, 0), *PENALTY[:3], *PENALTY[1::-1], (380, 0), (505, 0))
    result = score(geometry, run)
    assert "off_track" not in kinds(result.events)
    assert result.laps == 1


def test_the_mouth_of_a_failure_path_lends_no_progress():
    geometry = compile_track(with_branch(straight(500), 20, PENALTY, 8))
    result = score(geometry, path((10, 0), (110, 0), (125, 9), (150, 0), (200, 0)))
    assert result.progress.max() == pytest.approx(200)
    assert np.diff(result.progress).min() > -1e-6


def test_a_reset_over_the_line_ends_the_lap():
    tracker, length = Tracker(RING, laps=2), RING.length
    follow(tracker, timed(along(RING, np.arange(0.0, 601.0))))
    tracker.reset(pose_at(RING, length + 15))
    assert tracker.lap_times == pytest.approx([60], abs=0.1)
    events = []
    for metres in np.arange(15.0, length + 5):
        events += tracker.update(60 + (metres - 15) / 10, *pose_at(RING, metres).position)
    assert kinds(events) == ["lap", "lap", "finish"]
    assert tracker.lap_times == pytest.approx([60, (length - 15) / 10], abs=0.1)


def test_laps_that_a_reset_skips_share_the_time():
    tracker = Tracker(RING)
    follow(tracker, timed(along(RING, np.arange(0.0, 301.0))))
    tracker.reset(pose_at(RING, 3.5 * RING.length))
    assert tracker.lap_times == pytest.approx([10] * 3, abs=0.1)


@pytest.mark.parametrize("seeds", SEEDS, ids=["few", "many"])
@pytest.mark.parametrize("rule", ["distance", "checkpoints"])
@pytest.mark.parametrize("kind", TRACKS)
def test_a_sloppy_drive_never_loses_a_lap(kind, rule, seeds):
    seen = []
    for seed in seeds:
        geometry = sound_track(kind, seed, rule)
        seen += kinds(follow(tracker := Tracker(geometry), sloppy(geometry, seed, laps=3))[0])
        assert tracker.laps == 3, seed
    assert "off_track" in seen
    assert "cut" not in seen


@pytest.mark.parametrize("seeds", SEEDS, ids=["few", "many"])
@pytest.mark.parametrize("kind", TRACKS)
def test_a_cheat_never_gains_a_lap(kind, seeds):
    """A lap that counts is about as long as a string round the inside of the run-off, or longer."""
    refused = 0
    for seed in seeds:
        geometry = sound_track(kind, seed)
        sectors = shapely.polygons(geometry.sectors.corners[..., :2])
        ground = shapely.union_all(shapely.buffer(sectors, geometry.track.run_off))
        infield = max(map(shapely.Polygon, ground.interiors), key=lambda each: each.area)
        width = np.median(geometry.widths)
        least = infield.convex_hull.length - 1.2 * width - geometry.length / 40
        for attempt in range(3):
            follow(tracker := Tracker(geometry), cheat(geometry, 3 * seed + attempt))
            assert all(10 * seconds > least for seconds in tracker.lap_times), (seed, attempt)
            refused += not tracker.laps
    assert refused >= len(seeds)


@pytest.mark.parametrize("kind", TRACKS)
def test_the_short_paths_of_an_update_change_nothing(kind, monkeypatch):
    geometry = sound_track(kind, 5)
    runs = [sloppy(geometry, 5, laps=1), cheat(geometry, 5)]
    quick = [follow(Tracker(geometry), run) for run in runs]
    for name in ("_skirt", "_roam"):
        monkeypatch.setattr(Tracker, name, lambda *_: False)
    for run, (events, progress) in zip(runs, quick, strict=True):
        swept, expected = follow(Tracker(geometry), run)
        assert [(e.kind, pytest.approx(e.time)) for e in events] == [
            (e.kind, e.time) for e in swept
        ]
        assert progress == pytest.approx(expected)
