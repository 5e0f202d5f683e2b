"""Races of AI cars, judged from their recordings."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from support.races import (
    BLOCKS,
    deepest_overlap,
    events,
    far_along_the_lap,
    furthest_off_road,
    horseshoe,
    raced,
    with_shortcut,
)
from support.shared import CIRCUITS, circuit_path
from support.tracks import circuit, ring, sprint, with_node
from trackwright import (
    VEHICLES,
    Race,
    RaceSettings,
    TrackwrightError,
    Vehicle,
    compile_track,
    grid_slots,
    load,
    optimise_line,
)
from trackwright.precision import stored
from trackwright.race.results import results_table
from trackwright.track.reshape import resample

SLOW_THEN_FAST = [0.3] * 6 + [0.95] * 6


def figure_eight(height):
    angles = np.linspace(0, math.tau, 32, endpoint=False) + 1
    return circuit([(70 * math.sin(a), 35 * math.sin(2 * a), height * math.cos(a)) for a in angles])


def assert_clean(race, crossing=False):
    """Everyone finishes, nobody overlaps, and competent drivers stay near the road."""
    recording, geometry = race.recording(), race.geometry
    assert len(events(recording, "finish")) == recording.cars
    assert len(events(recording, "lap")) == recording.cars * race.laps
    steps = np.linalg.norm(np.diff(recording.positions, axis=0), axis=-1)
    driven = np.where(recording.jumps[1:], 0, steps).sum(axis=0)
    assert driven.min() > 0.8 * race.laps * geometry.length
    apart = far_along_the_lap(recording, geometry.length) if crossing else None
    assert deepest_overlap(recording, geometry.track.vehicle, apart) <= 0.2
    competent = [each.car for each in race.results().cars if each.competence >= 0.8]
    assert competent
    assert not recording.jumps[:, competent].any()
    assert steps[:, competent].max() < 1.2 * geometry.track.vehicle.top_speed * recording.step
    assert furthest_off_road(recording, geometry)[competent].max() <= geometry.track.run_off


def on_circuits(*quick):
    """Every circuit, with all but those named left to the exhaustive run."""
    marks = {
        name: pytest.mark.slow if name in quick else pytest.mark.exhaustive for name in CIRCUITS
    }
    return [pytest.param(name, marks=mark) for name, mark in marks.items()]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 5))]
)
@pytest.mark.parametrize("name", on_circuits("Norisring", "Suzuka"))
def test_twelve_cars_race_a_real_circuit_cleanly(name, seed):
    track = load(circuit_path(name)).track()
    race = raced(track, cars=12, laps=2, seed=seed, competence=(0.4, 1.0))
    assert_clean(race, crossing=name == "Suzuka")


@pytest.mark.parametrize("name", on_circuits("Norisring"))
def test_a_faster_field_gets_past_a_slower_one(name):
    race = raced(load(circuit_path(name)).track(), cars=12, laps=2, competences=SLOW_THEN_FAST)
    assert_clean(race, crossing=name == "Suzuka")
    assert {each.car for each in events(race.recording(), "finish")[:6]} == set(range(6, 12))


@pytest.mark.parametrize("name", on_circuits("Norisring"))
def test_a_race_on_an_optimised_line_is_clean_and_the_fastest_win(name):
    track = optimise_line(load(circuit_path(name)).track()).track
    # Passing takes longer here, since cars go in single file where the line crosses the road.
    race = raced(track, cars=12, laps=3, competences=SLOW_THEN_FAST)
    assert_clean(race, crossing=name == "Suzuka")
    assert {each.car for each in events(race.recording(), "finish")[:6]} == set(range(6, 12))


@pytest.mark.parametrize("preset", VEHICLES)
def test_each_preset_drives_right_angle_corners(preset):
    track = replace(circuit(BLOCKS), vehicle=VEHICLES[preset])
    race = raced(track, cars=8, laps=1, competence=(0.8, 1.0))
    assert_clean(race)
    assert furthest_off_road(race.recording(), race.geometry).max() < 1.0


def test_the_grid_gets_away_in_its_columns_where_the_racing_line_cuts_across_it():
    corners = [
        (-10, -70),
        (60, -72),
        (100, -25),
        (85, 50),
        (25, 80),
        (-45, 60),
        (-95, 5),
        (-80, -58),
    ]
    plain = resample(circuit(corners), range(9), 10.0, itertools.count(9))
    usual, optimised = (
        raced(track, cars=8, laps=1).recording().speeds[80]
        for track in (plain, optimise_line(plain).track)
    )
    assert optimised.mean() > 0.85 * usual.mean()


def test_a_pack_stays_on_a_road_with_no_run_off():
    assert_clean(raced(replace(circuit(BLOCKS), run_off=0), cars=6, laps=2, competence=(0.8, 1.0)))


def test_a_fast_car_passes_between_right_angle_corners():
    race = raced(circuit(BLOCKS), cars=3, laps=2, competences=[0.3, 0.3, 1.0])
    assert race.results().cars[0].car == 2


def test_cars_stay_in_order_on_a_road_one_car_wide():
    race = raced(ring(radius=60, width=3), cars=4, laps=2, competences=[0.6, 1, 1, 1])
    assert [each.car for each in race.results().cars] == [0, 1, 2, 3]
    assert not events(race.recording(), "contact")


@pytest.mark.parametrize("preset", VEHICLES)
def test_no_car_exceeds_its_limits(preset):
    vehicle = VEHICLES[preset]
    recording = raced(replace(horseshoe(), vehicle=vehicle), cars=1, laps=1).recording()
    speeds = recording.speeds[:, 0]
    along = np.diff(speeds) / recording.step
    across = np.diff(recording.headings[:, 0]) / recording.step * (speeds[1:] + speeds[:-1]) / 2
    assert speeds.max() <= vehicle.top_speed
    assert -vehicle.braking - 1e-6 <= along.min() < -0.5 * vehicle.braking
    assert along.max() <= vehicle.acceleration + 1e-6
    assert 0.7 * vehicle.grip < np.hypot(along, across).max() < 1.03 * vehicle.grip


@pytest.mark.slow
def test_over_many_seeds_more_competent_is_faster():
    def mean_time(competence):
        races = (
            raced(horseshoe(), cars=1, laps=1, seed=seed, competences=[competence])
            for seed in range(10)
        )
        return np.mean([race.results().cars[0].time for race in races])

    assert np.all(np.diff([mean_time(each) for each in (0, 0.2, 0.4, 0.6, 0.8, 1)]) < 0)


def test_drivers_differ_and_drift_unless_they_are_perfect():
    def flying_laps(competence):
        race = raced(ring(radius=60), cars=1, laps=6, competences=[competence])
        return race.results().cars[0].lap_times[1:]

    assert np.ptp(flying_laps(1.0)) < 0.02 < 0.1 < np.ptp(flying_laps(0.6))
    drawn = [each.competence for each in Race(ring(), RaceSettings(cars=12)).results().cars]
    assert len(set(drawn)) == 12
    assert 0.6 <= min(drawn) < 0.75 < 0.85 < max(drawn) <= 1.0


def test_a_poor_driver_runs_off_the_road_and_still_finishes():
    bend = [(300 + 40 * math.sin(a), -40 * math.cos(a)) for a in np.linspace(0, math.pi, 9)]
    oval = circuit([(0, -40), *bend, *((-x, -y) for x, y in bend)])
    race = raced(oval, cars=1, laps=4, competence=(0, 0))
    assert events(race.recording(), "off_track")
    assert all(each.finished for each in race.results().cars)


@pytest.mark.parametrize("line", [-0.6, 0.6])
def test_a_driver_takes_the_racing_line(line):
    track = ring(48, racing_line=line)
    positions = raced(track, cars=1, laps=1, competences=[1]).recording().positions[150:, 0]
    assert np.hypot(positions[:, 0], positions[:, 1]) == pytest.approx(100 + 5 * line, abs=0.5)


@pytest.mark.parametrize("height", [0, 4])
def test_cars_on_different_decks_do_not_meet(height):
    race = raced(figure_eight(height), cars=36, laps=2)
    recording, vehicle = race.recording(), Vehicle()
    in_plan = replace(recording, positions=recording.positions * (1, 1, 0))
    assert deepest_overlap(in_plan, vehicle) > 1.0
    assert_clean(race, crossing=True)


def test_cars_follow_height_and_slope_without_jitter():
    angles = np.linspace(0, math.tau, 120, endpoint=False)
    track = circuit([(150 * math.cos(a), 150 * math.sin(a), 8 * math.sin(2 * a)) for a in angles])
    recording = raced(track, cars=6, laps=1).recording()
    x, y, z = np.moveaxis(recording.positions, -1, 0)
    angle = np.arctan2(y, x)
    assert z == pytest.approx(8 * np.sin(2 * angle), abs=0.03)
    assert np.tan(recording.pitches) == pytest.approx(16 / 150 * np.cos(2 * angle), abs=0.012)
    assert np.abs(np.diff(z, 2, axis=0)).max() < 0.04
    assert np.degrees(np.abs(np.diff(recording.pitches, 2, axis=0))).max() < 0.7
    # After 3 s the cars leave their columns, with a flick that is sharper the slower they are.
    turns = np.delete(np.diff(recording.headings, 2, axis=0), round(3 / recording.step) - 1, axis=0)
    assert np.degrees(np.abs(turns)).max() < 1.0


def test_a_sprint_is_one_run_and_finishers_clear_the_line():
    race = raced(sprint([(0, 0), (150, 0), (300, 40), (400, 40)], width=4), cars=20, laps=5)
    recording = race.recording()
    assert [len(each.lap_times) for each in race.results().cars] == [1] * 20
    assert deepest_overlap(recording, Vehicle()) == 0
    at_the_line = [
        recording.speeds[int(e.time / recording.step), e.car] for e in events(recording, "finish")
    ]
    assert min(at_the_line) > 30
    for _ in range(1200):
        race.step()
    assert max(abs(race.state(car).speed) for car in range(20)) < 0.5
    assert not events(race.recording(), "contact")


def test_a_finished_car_holds_nobody_up():
    race = raced(ring(radius=40, width=3), cars=2, laps=1, competences=[0.6, 0.6])
    for _ in range(400):
        race.step()
    alone = raced(ring(radius=40, width=3), cars=1, laps=3, competences=[1])
    assert race.state(0).speed == pytest.approx(alone.state(0).speed, rel=0.03)


def test_results_agree_with_the_recording():
    race = raced(ring(radius=60), cars=5, laps=3, seed=4)
    recording, results = race.recording(), race.results().cars
    assert [each.place for each in results] == [1, 2, 3, 4, 5]
    assert [each.car for each in results] == [each.car for each in events(recording, "finish")]
    for each in results:
        y = recording.positions[:, each.car, 1]
        rows = np.flatnonzero((y[:-1] < 0) & (y[1:] >= 0))[1:4]
        crossings = (rows + y[rows] / (y[rows] - y[rows + 1])) * recording.step
        assert np.cumsum(each.lap_times) == pytest.approx(crossings, abs=1e-3)
        assert each.time == pytest.approx(crossings[-1], abs=1e-3)
        assert each.best_lap == min(each.lap_times)
        assert each.gap == pytest.approx(each.time - results[0].time, abs=1e-3)
        channels = {name: rows[:, each.car] for name, rows in recording.channels.items()}
        assert channels["place"][[0, -1]].tolist() == [each.car + 1, each.place]
        assert np.flatnonzero(np.diff(channels["lap"])).tolist() == rows[:2].tolist()
        assert channels["progress"][0] < 0
        assert channels["progress"][-1] == 3 * race.geometry.length
    lines = results_table(race.results()).splitlines()
    assert [line.split()[:2] for line in lines[1:]] == [[str(e.place), str(e.car)] for e in results]


def test_a_race_can_be_watched_while_it_runs():
    race = Race(ring(radius=60), RaceSettings(cars=3, laps=1))
    fractions = [race.fraction]
    while not race.done:
        race.step()
        fractions.append(race.fraction)
        if len(fractions) == 100:
            early = race.recording()
            assert "DNF" in results_table(race.results())
            assert race.state(1).position == tuple(early.positions[-1, 1])
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert fractions[-2] > 0.9
    watched, unwatched = race.recording(), raced(ring(radius=60), cars=3, laps=1).recording()
    assert np.array_equal(watched.positions, unwatched.positions)
    assert np.array_equal(watched.positions[:100], early.positions)


def test_the_seed_alone_decides_the_race_even_after_a_trip_through_float32():
    track = ring(radius=61.23456789)
    nodes = [
        replace(node, position=tuple(np.float32(node.position).tolist()))
        for node in stored(track).nodes
    ]
    low = float(np.float32(0.6))
    first = raced(track, cars=4, laps=1, seed=7).results()
    scene = replace(track, nodes=tuple(nodes))
    assert raced(scene, cars=4, laps=1, seed=7, competence=(low, 1.0)).results() == first
    assert raced(track, cars=4, laps=1, seed=8).results() != first


def test_the_last_digit_of_numpys_functions_changes_nothing(monkeypatch):
    """Versions and processors differ there, and a race would magnify it."""
    track = with_node(with_shortcut(mode="chance"), 2, heading=7.0)
    first = raced(track, cars=6, laps=1)
    for name in ("hypot", "sin", "cos", "tan", "arctan2"):
        exact = getattr(np, name)
        monkeypatch.setattr(np, name, lambda *given, f=exact: np.nextafter(f(*given), np.inf))
    second = raced(track, cars=6, laps=1)
    assert not np.array_equal(second.geometry.left, first.geometry.left)
    assert np.array_equal(second.recording().positions, first.recording().positions)
    assert second.results() == first.results()


@pytest.mark.parametrize("track", [circuit(BLOCKS), sprint(BLOCKS), circuit(BLOCKS, width=4)])
def test_a_full_grid_has_no_overlap_and_one_more_car_is_refused(track):
    room = len(grid_slots(compile_track(track), 10_000))
    recording = Race(track, RaceSettings(cars=room)).recording()
    assert deepest_overlap(recording, track.vehicle) == 0
    assert np.all(np.diff(recording.channels["progress"][0]) < 0)
    with pytest.raises(TrackwrightError, match=f"holds {room} cars, not {room + 1}"):
        Race(track, RaceSettings(cars=room + 1))


def test_a_track_with_errors_is_refused():
    with pytest.raises(TrackwrightError, match=r"Cannot race .* Node 3 leads to itself"):
        Race(with_node(ring(), 3, next=3))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"cars": 0}, "at least 1 car"),
        ({"laps": 0}, "1 lap"),
        ({"laps": 1.5}, "laps must be a whole number"),
        ({"player": 8}, "from 0 to 7"),
        ({"competence": (0.9, 0.2)}, "low to high"),
        ({"competence": (0, math.nan)}, "within 0 to 1"),
        ({"competence": 0.5}, "range"),
        ({"competences": [1.0]}, "8 numbers"),
    ],
)
def test_bad_settings_are_refused(bad, cause):
    with pytest.raises(TrackwrightError, match=cause):
        RaceSettings(**bad)


@pytest.mark.parametrize(
    "limits", [{"top_speed": 0.001}, {"wheelbase": 1000}, {"grip": 0.01}, {"braking": 0.01}]
)
def test_a_race_ends_even_in_a_hopeless_car(limits):
    race = Race(replace(ring(radius=30), vehicle=Vehicle(**limits)), RaceSettings(cars=1, laps=1))
    while not race.done and race.time < 1500:
        race.step()
    assert race.done
    assert np.isfinite(race.recording().positions).all()


@pytest.mark.slow
@settings(max_examples=15)
@given(
    radii=st.lists(st.floats(60, 100), min_size=4, max_size=10),
    width=st.floats(6, 16),
    line=st.floats(-1, 1),
    preset=st.sampled_from(sorted(VEHICLES)),
    seed=st.integers(0, 99),
)
def test_any_hand_placed_circuit_is_raced_cleanly(radii, width, line, preset, seed):
    angles = np.linspace(0, math.tau, len(radii), endpoint=False)
    points = [(r * math.cos(a), r * math.sin(a)) for r, a in zip(radii, angles, strict=True)]
    track = replace(circuit(points, width=width, racing_line=line), vehicle=VEHICLES[preset])
    assume(not compile_track(track).diagnostics)
    assert_clean(raced(track, cars=6, laps=1, seed=seed, competence=(0.8, 1.0)))
