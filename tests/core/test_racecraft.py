"""The better driver wins, by passing cleanly."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from support.hand_drawn import EVEN, KINDS, LINES, hand_drawn, rank_correlation, shuffled
from support.races import events, furthest_off_road, raced, with_shortcut
from support.sketches import sketch
from support.tracks import ring, sprint
from trackwright import Race, RaceSettings, Vehicle, optimise_line

CAR = Vehicle()


def count(races, kind):
    return sum(len(events(each.recording(), kind)) for each in races)


def test_places_follow_competence_from_shuffled_grids():
    cases = enumerate(itertools.product(KINDS, ("centre", "time")), 100)
    races = [raced(hand_drawn(seed, *case), **shuffled(seed)) for seed, case in cases]
    assert np.mean([rank_correlation(each.results()) for each in races]) >= 0.7
    assert (count(races, "contact"), count(races, "reset")) == (0, 0)


@pytest.mark.exhaustive
@pytest.mark.parametrize("line", LINES)
def test_places_follow_competence_on_every_kind_of_road_and_in_every_car(line):
    presets = ("touring", "touring", "touring", "kart", "formula", "model")
    cases = enumerate(itertools.product(KINDS, presets), 200)
    races = [raced(hand_drawn(i, kind, line, car), **shuffled(i)) for i, (kind, car) in cases]
    by_kind = np.reshape([rank_correlation(each.results()) for each in races], (len(KINDS), -1))
    print(line, dict(zip(KINDS, by_kind.mean(axis=1).round(2).tolist(), strict=True)))
    assert by_kind.mean(axis=1).min() >= 0.7
    # Drivers that hardly ever passed had about one contact in twenty such races.
    assert count(races, "contact") <= 1
    assert not count(races, "reset")


@pytest.mark.slow
def test_the_worst_driver_does_not_win_from_pole():
    for seed, kind in enumerate(KINDS * 2, 300):
        race = raced(hand_drawn(seed, kind, "time"), seed=seed, competences=EVEN.tolist())
        assert race.results().cars[0].car >= 2


def duel(track, laps=1):
    """Car 1 starts behind car 0, which is slower. With the race come the steps spent alongside."""
    race = raced(track, cars=2, laps=laps, competences=[0.6, 1.0])
    recording = race.recording()
    assert race.results().cars[0].car == 1
    assert not events(recording, "contact")
    assert furthest_off_road(recording, race.geometry).max() < CAR.width / 4
    lead = np.diff(recording.channels["progress"], axis=1)[:, 0]
    racing = np.arange(len(lead)) * recording.step < race.results().cars[0].time
    return recording, np.flatnonzero((np.abs(lead) < CAR.length) & racing)


def test_two_cars_hold_their_lanes_side_by_side_through_a_bend():
    recording, alongside = duel(replace(ring(48, radius=60, width=7), shape="smooth"), laps=2)
    radii = np.linalg.norm(recording.positions[alongside, :, :2], axis=-1)
    assert np.ptp(recording.headings[alongside, 0]) > np.radians(45)
    assert np.abs(np.diff(radii)).min() > 1.2 * CAR.width
    assert np.ptp(radii, axis=0).max() < CAR.width / 2


def test_a_driver_that_is_caught_leaves_room_where_neither_side_had_any():
    recording, alongside = duel(sprint([(0, 0), (1500, 0)], width=5.2))
    y = recording.positions[alongside, :, 1]
    assert np.abs(y[:, 0]).min() > CAR.width / 2
    assert len(set(np.sign(y[:, 0]))) == 1


def test_a_line_that_sweeps_from_edge_to_edge_does_not_force_single_file():
    weaving = [(40 * i, 9 * (-1) ** i) for i in range(30)]
    track = optimise_line(replace(sprint(weaving, width=10), shape="smooth")).track
    assert np.ptp([node.racing_line for node in track.nodes]) > 1.4
    duel(track)


def test_passing_makes_no_driver_faster_than_it_is_alone():
    track = hand_drawn(101, "smooth", "time")
    alone = raced(track, cars=1, competences=[1]).results().cars[0].best_lap
    laps = raced(track, competences=EVEN.tolist()).results().cars
    assert min(each.best_lap for each in laps) > 0.995 * alone


@pytest.mark.parametrize("seed", [0, 3])
def test_a_car_leaves_its_column_of_the_grid_in_time_for_a_bend(seed):
    race = Race(optimise_line(sketch(seed, "smooth")).track, RaceSettings(cars=1, seed=seed))
    while race.time < 8:
        race.step()
    assert furthest_off_road(race.recording(), race.geometry).max() < CAR.width / 4


def test_a_branchs_gain_does_not_depend_on_who_took_it():
    def gain(*answers):
        left = iter(answers)
        race = raced(with_shortcut(), {3: lambda _: next(left)}, cars=2, laps=1, competences=[1, 0])
        assert race.results().branches[0].taken == 1
        return race.results().branches[0].gain

    assert gain(True, False) == pytest.approx(gain(False, True), rel=0.1)
