"""A playtest's settings, and the races that they stand for."""

import json
from collections import Counter
from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import pytest

from trackwright import PlaytestSettings, TrackwrightError
from trackwright.playtesting.settings import drivers_on_grid, race_settings


def races_of(**settings):
    settings = PlaytestSettings(**settings)
    return [race_settings(settings, race) for race in range(settings.races)]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"races": 0}, "at least 1 race"),
        ({"cars": 0}, "1 car"),
        ({"laps": -1}, "1 lap"),
        ({"races": 2.5}, "races must be a whole number, not 2.5"),
        ({"seed": "one"}, "seed must be a whole number"),
        ({"seed": 10**5000}, "seed must be a whole number"),
        ({"laps": None}, "laps must be a whole number"),
        ({"cars": [8]}, "cars must be a whole number"),
        ({"races": 10_001}, "10,001 races is past the limit of 10,000"),
        ({"cars": 10**12}, "cars is past the limit of 10,000"),
        ({"competence": (0.9, 0.2)}, "from low to high"),
        ({"competence": (0.0, float("nan"))}, "from low to high"),
        ({"competence": 0.5}, "from low to high"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_settings_are_refused(bad, cause):
    with pytest.raises(TrackwrightError, match=cause):
        PlaytestSettings(**bad)


def test_numpys_numbers_become_plain_ones():
    given = PlaytestSettings(seed=np.int64(3), cars=np.uint8(4), competence=np.array([0.5, 1.0]))
    assert given == PlaytestSettings(seed=3, cars=4, competence=(0.5, 1.0))
    assert json.loads(json.dumps(asdict(given)))["seed"] == 3


@pytest.mark.parametrize("race", [-1, 30, 0.5, None])
def test_a_race_that_the_playtest_does_not_have_is_refused(race):
    with pytest.raises(TrackwrightError, match="race"):
        race_settings(PlaytestSettings(), race)


@pytest.mark.parametrize(
    ("cars", "competence", "field"),
    [
        (5, (0.2, 1.0), [0.2, 0.4, 0.6, 0.8, 1.0]),
        (3, (0.7, 0.7), [0.7, 0.7, 0.7]),
        (1, (0.6, 1.0), [0.8]),
    ],
)
def test_every_race_has_the_same_even_field(cars, competence, field):
    for race in races_of(races=7, cars=cars, competence=competence):
        assert sorted(race.competences) == field


@pytest.mark.parametrize("cars", [2, 3, 5, 8, 12])
def test_each_driver_has_each_slot_equally_often_and_many_neighbours(cars):
    settings = PlaytestSettings(cars=cars, seed=cars)
    grids = [drivers_on_grid(settings, race) for race in range(settings.races)]
    starts = np.zeros((cars, cars))
    for grid in grids:
        starts[range(cars), grid] += 1
        assert np.ptp(starts) <= 1
    behind = Counter(pair for grid in grids[:cars] for pair in pairwise(grid))
    assert max(behind.values()) <= 1 + cars % 2


def test_the_grids_differ_from_round_to_round_and_from_seed_to_seed():
    assert len({race.competences for seed in (0, 1) for race in races_of(seed=seed)}) == 60


def test_more_races_change_no_earlier_one():
    assert races_of(races=50, seed=2)[:11] == races_of(races=11, seed=2)


def test_no_two_races_share_a_seed_and_each_fits_blenders_integers():
    seeds = [race.seed for seed in (*range(-9, 9), 2**70) for race in races_of(seed=seed)]
    assert len(set(seeds)) == len(seeds)
    assert 0 <= min(seeds) < max(seeds) < 2**31


def test_the_drivers_take_turns_to_be_the_player():
    players = [race.competences[race.player] for race in races_of(races=24)]
    assert set(Counter(players).values()) == {3}
    assert all(one != following for one, following in pairwise(players))


def test_a_race_can_be_recorded():
    race = races_of(laps=2)[0]
    assert race == replace(race, laps=2, record=True, human=False)
