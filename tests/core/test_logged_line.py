"""Noisy logs of known roads, against the truth."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import circuits
from support import gps_logs as logs
from support.races import raced
from support.shared import circuit_path, require
from trackwright import VEHICLES, TrackwrightError, compile_track
from trackwright.formats.globe import middle_of, to_metres
from trackwright.formats.gps.logged_line import track_from_line
from trackwright.formats.lines.drawn_line import track_along

CLUB, KART, EIGHT, STAGE = logs.club(), logs.kart(), logs.eight(), logs.stage()
MESSY = {"begin": 0.3, "spikes": 6, "dropouts": 2, "stops": (0.5,), "paddock": True, "pit": True}


def made(log, width=10.0, timed=True):
    track, notes = track_from_line("Log", log.points, width, log.times if timed else None)
    return compile_track(track), " ".join(notes)


def assert_follows(geometry, road, closed=True, share=0.01, metres=4.0):
    assert geometry.closed == closed
    assert geometry.track.shape == "smooth"
    assert not [each for each in geometry.diagnostics if each.severity == "error"]
    assert geometry.length == pytest.approx(logs.length_of(road), rel=share)
    assert logs.distances(geometry.centres, road).max() < metres


@pytest.mark.parametrize(("rate", "timed"), [(1, True), (1, False), (10, True), (10, False)])
def test_a_messy_session_becomes_one_lap(rate, timed):
    geometry, notes = made(logs.drive(CLUB, 4.4, rate=rate, **MESSY), timed=timed)
    assert_follows(geometry, CLUB)
    assert len(geometry.track.nodes) < 80
    assert 4.0 <= float(re.search(r"average of ([\d.]+) laps", notes)[1]) <= 4.5
    for words in ("m before the laps", "m between the laps", "m after", "stray", "4 standstills"):
        assert words in notes
    assert np.ptp(geometry.centres[:, 2]) == pytest.approx(16.0, abs=6.0)


@pytest.mark.parametrize("laps", [0.97, 1.0, 1.1, 1.6])
def test_about_one_lap_is_closed(laps):
    geometry, _ = made(logs.drive(CLUB, laps, stops=(0.0,), seed=2))
    assert_follows(geometry, CLUB, metres=6.0)


def test_the_start_and_the_direction_are_the_logs():
    road = CLUB[::-1]
    log = logs.drive(road, 3.0, begin=0.4)
    geometry, _ = made(log)
    assert np.hypot(*(geometry.centres[0] - log.truth[0])[:2]) < 8.0
    assert geometry.forward[0] @ (log.truth[2] - log.truth[0])[:2] > 0.0


@pytest.mark.slow
def test_close_hairpins_keep_their_size_under_drift():
    geometry, _ = made(logs.drive(KART, 8.0, top=20.0, drift=4.0), width=7.0)
    assert_follows(geometry, KART, share=0.015, metres=3.0)


@pytest.mark.slow
def test_a_figure_of_eight_keeps_both_loops_and_its_bridge():
    geometry, _ = made(logs.drive(EIGHT, 10.0, drift=1.0, white=0.5))
    assert_follows(geometry, EIGHT)
    assert not geometry.diagnostics


@pytest.mark.slow
def test_bad_heights_make_no_hills():
    geometry, _ = made(logs.drive(KART, 5.0, top=20.0, drift=3.0, white=2.0), width=7.0)
    assert np.ptp(geometry.centres[:, 2]) < 4.0


def test_a_stage_stays_open():
    geometry, notes = made(logs.drive(STAGE, top=30.0, spikes=3, stops=(0.0, 0.6)))
    assert_follows(geometry, STAGE, closed=False, metres=6.0)
    assert "sprint" in notes
    assert geometry.centres[:, 2].max() == pytest.approx(90.0, abs=10.0)


def test_most_of_a_lap_stays_open():
    assert not made(logs.drive(CLUB, 0.85))[0].closed


def test_twice_round_a_roundabout_is_no_circuit():
    turn = np.linspace(0.0, 4.0 * np.pi, 200)
    ring = np.column_stack([25.0 * np.sin(turn), 25.0 - 25.0 * np.cos(turn), 0.0 * turn])
    road = logs.evenly(np.vstack([[-900, 0, 0], ring, [900, 0, 0]]), closed=False)
    assert_follows(made(logs.drive(road))[0], road, closed=False, metres=6.0)


@pytest.mark.parametrize("trips", [1, 3])
@pytest.mark.slow
def test_out_and_back_is_the_way_out(trips):
    road = np.vstack([STAGE, STAGE[-2:0:-1]] * trips)
    geometry, notes = made(logs.drive(road, top=30.0))
    assert_follows(geometry, STAGE, closed=False, share=0.02, metres=6.0)
    assert "comes back along the same road" in notes


def test_one_lap_from_the_paddock_and_back():
    way = logs.evenly(np.array([[200.0, -200.0, 0.0], CLUB[0]]), closed=False)
    geometry, notes = made(logs.drive(np.vstack([way[:-1], CLUB[:-1], way[::-1]])))
    assert_follows(geometry, CLUB, metres=8.0)
    assert "way to the circuit" in notes


@pytest.mark.slow
def test_a_lap_on_which_the_receiver_goes_astray_is_outvoted():
    log = logs.drive(CLUB, 3.0)
    log.points[500:540] += [60.0, 40.0, 0.0]
    assert_follows(made(log)[0], CLUB)


def test_a_fix_every_five_seconds_is_warned_of():
    assert "m apart" in made(logs.drive(CLUB, 3.0, rate=0.2))[1]


def test_a_dropout_that_no_lap_covers_is_named():
    log = logs.drive(CLUB)
    kept = (log.times < 30.0) | (log.times > 36.0)
    assert "has no points along" in made(logs.Log(log.times[kept], log.points[kept], None))[1]


@pytest.mark.slow
def test_a_clock_of_whole_seconds_and_held_fixes():
    log = logs.drive(CLUB, 3.0, rate=10.0)
    log.points[1::2] = log.points[:-1:2]
    assert_follows(made(replace(log, times=np.floor(log.times)))[0], CLUB)


@pytest.mark.parametrize("road", [CLUB, KART, EIGHT, STAGE], ids=["club", "kart", "eight", "stage"])
@pytest.mark.parametrize("even", [True, False])
def test_a_drawing_is_followed_as_it_is(road, even):
    rows = np.unique(np.random.default_rng(1).integers(0, len(road), 150))
    points = road[::16] if even else road[rows]
    assert track_from_line("A", points, 7.0) == (track_along("A", points, 7.0), ())


@pytest.mark.parametrize("name", circuits.MAPPED)
def test_a_real_map_line_is_followed_as_it_is(name):
    require(path := circuits.find_mapped(name), circuits.MISSING)
    feature = json.loads(path.read_text())["features"][0]
    east, north = np.array(feature["geometry"]["coordinates"]).T
    points = np.column_stack([to_metres(north, east, middle_of(north, east)), 0.0 * east])
    assert track_from_line("A", points, 10.0) == (track_along("A", points, 10.0), ())


def test_clean_laps_are_one_lap():
    geometry, _ = made(logs.drive(KART, 3.0, top=20.0, drift=0.0, white=0.0), width=7.0)
    assert_follows(geometry, KART, share=0.01, metres=1.0)


def test_a_receiver_that_never_moves_is_refused():
    points = np.random.default_rng(0).normal(size=(600, 3)) * 2.0
    with pytest.raises(TrackwrightError, match="scatter round one place"):
        track_from_line("A", points, 10.0, np.arange(600.0))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(20, 200), st.integers(-3, 4), st.integers(0, 2))
@pytest.mark.slow
def test_any_scribble_is_a_sound_track_or_a_refusal(seed, count, size, sums):
    random = np.random.default_rng(seed)
    points = random.normal(size=(count, 3))
    for _ in range(sums):
        points = np.cumsum(points, axis=0)
    times = np.cumsum(random.exponential(size=count) ** (seed % 7)) if seed % 2 else None
    try:
        track, _ = track_from_line("A", points * 10.0**size, 10.0, times)
    except TrackwrightError:
        return
    assert not [each for each in compile_track(track).diagnostics if each.severity == "error"]


@pytest.mark.slow
def test_karts_finish_on_a_logged_track():
    track = made(logs.drive(KART, 3.0, top=20.0, rate=1.0, **MESSY), width=7.0)[0].track
    results = raced(replace(track, vehicle=VEHICLES["kart"]), cars=3, laps=1).results()
    assert all(car.finished for car in results.cars)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["Monza", "Suzuka", "Norisring", "Shanghai"])
@pytest.mark.parametrize(("laps", "rate", "noise"), [(1.1, 10, 2.0), (3.3, 1, 3.0), (6, 5, 5.0)])
def test_real_circuits_come_within_a_hundredth(name, laps, rate, noise):
    road = logs.evenly(np.loadtxt(circuit_path(name), delimiter=",")[:, :3] * [1, 1, 0])
    faults = MESSY if laps > 2 else {"spikes": 4}
    geometry, _ = made(logs.drive(road, laps, rate=rate, drift=noise, white=noise / 2, **faults))
    assert_follows(geometry, road, metres=8.0)
    assert all(car.finished for car in raced(geometry.track, cars=2, laps=1).results().cars)
