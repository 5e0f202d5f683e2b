"""A car driven by controls, among AI cars."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from support.races import deepest_overlap, events, horseshoe, with_shortcut
from support.tracks import ring, sprint
from trackwright import VEHICLES, Controls, Race, RaceSettings, TrackwrightError, Vehicle
from trackwright.scale import scale_of

STRAIGHT = [(0, 0), (500, 0), (1000, 0), (1500, 0)]


def with_human(track, **settings):
    return Race(track, RaceSettings(human=True, **{"cars": 1, "laps": 1} | settings))


def hold(race, seconds, **controls):
    for _ in range(round(seconds / race.step_seconds)):
        race.step(Controls(**controls))
    return race.state(race.settings.player)


def steer_through(race, points, speed=14):
    """Drive at each point in turn, and stop early at a reset."""
    for x, y in points:
        while math.dist((state := race.state(race.settings.player)).position[:2], (x, y)) > 5:
            bearing = math.degrees(math.atan2(y - state.position[1], x - state.position[0]))
            turn = (bearing - state.heading + 180) % 360 - 180
            happened = race.step(Controls(throttle=speed - state.speed, steering=-turn / 30))
            assert race.time < 300
            if any(each.kind == "reset" for each in happened):
                return


def test_the_controls_move_the_car_within_its_limits():
    race = with_human(sprint(STRAIGHT, width=200))
    assert hold(race, 1).speed == 0
    assert hold(race, 2, throttle=7).speed == pytest.approx(12)
    assert hold(race, 0.5, brake=1).speed == pytest.approx(6.5)
    assert hold(race, 2, brake=1).speed == 0
    before = race.state(0)
    after = hold(race, 1, throttle=0.5, steering=1)
    assert after.heading == pytest.approx(
        -math.degrees(1.5 * math.tan(math.radians(35)) / 2.7), 1e-3
    )
    assert after.position[1] < before.position[1]
    assert hold(race, 5, throttle=-1).speed == pytest.approx(-7)
    assert race.results().cars[0].competence is None


def test_wrong_use_is_refused():
    with pytest.raises(TrackwrightError, match="finite"):
        Controls(steering=math.nan)
    with pytest.raises(TrackwrightError, match="no human"):
        Race(ring()).step(Controls())
    with pytest.raises(TrackwrightError, match="cars 0 to 7, not 8"):
        Race(ring()).state(8)


def test_a_human_completes_a_lap_by_a_branch_with_live_figures():
    track = with_shortcut()
    place = {node.id: node.position[:2] for node in track.nodes}
    race = with_human(track, laps=2)
    steer_through(race, [place[each] for each in (2, 3, 19, 20, 21, *range(10, 19), 1, 2)])
    state, result = race.state(0), race.results().cars[0]
    assert (state.lap, state.place, state.finished) == (2, 1, False)
    assert state.lap_time == pytest.approx(race.time - result.lap_times[0], abs=1e-3)
    assert (result.routes, result.resets) == ((3,), 0)


def test_a_cut_ends_in_a_reset_to_where_the_car_left():
    race = with_human(horseshoe())
    steer_through(race, [(150, 0), (400, 0)])
    recording = race.recording()
    assert [each.kind for each in recording.events] == ["off_track", "cut", "reset"]
    assert np.flatnonzero(recording.jumps).tolist() == [len(recording.times) - 1]
    state = race.state(0)
    assert 160 < state.position[0] < 185
    assert (state.speed, state.off_track, race.results().cars[0].resets) == (0, False, 1)


def test_a_stuck_human_is_put_back_clear_of_other_cars():
    race = with_human(ring(radius=40), cars=12, laps=9, player=11)
    hold(race, 4, throttle=1, steering=0.1)
    assert hold(race, 5, brake=1).off_track
    for _ in range(30):
        race.reset(11)
        state = hold(race, 0.7)
        assert not state.off_track
        assert abs(math.hypot(*state.position[:2]) - 40) < 6
    assert deepest_overlap(race.recording(), Vehicle()) <= 0.2


@pytest.mark.parametrize("preset", VEHICLES)
def test_the_field_gets_round_a_parked_car_and_the_race_ends(preset):
    race = with_human(replace(ring(radius=80), vehicle=VEHICLES[preset]), cars=9, laps=3)
    results = race.run().cars
    assert [each.finished for each in results] == [True] * 8 + [False]
    assert not any(each.resets for each in results)
    assert not events(race.recording(), "contact")


def test_cars_queue_behind_a_blocked_road_and_go_on_when_it_clears():
    race = with_human(replace(sprint(STRAIGHT, width=3), run_off=0), cars=5)
    hold(race, 40)
    assert max(abs(race.state(car).speed) for car in range(5)) < 0.1
    hold(race, 60, throttle=1)
    assert [(each.car, each.finished, each.resets) for each in race.results().cars] == [
        (car, True, 0) for car in range(5)
    ]


def test_cars_use_the_run_off_to_get_round_a_blocked_road():
    race = with_human(sprint(STRAIGHT, width=3), cars=5)
    assert [(each.finished, each.resets) for each in race.run().cars[:4]] == [(True, 0)] * 4
    assert not events(race.recording(), "off_track")


@pytest.mark.parametrize("preset", VEHICLES)
def test_a_rammed_car_is_pushed_and_not_passed_through(preset):
    vehicle = VEHICLES[preset]
    size = scale_of(vehicle.length).metres
    track = replace(sprint([(0, 0), (4000, 0)], width=2.5 * size), vehicle=vehicle)
    race = with_human(track, cars=2, player=1, competence=(0, 0))
    hold(race, 3)
    hold(race, 50, throttle=1)
    recording = race.recording()
    assert events(recording, "contact")[0].detail == 1
    assert deepest_overlap(recording, vehicle) <= 0.2 * size


def test_a_stuck_car_recovers():
    """It is wedged against a car that backs into its nose and parks there."""
    race = with_human(sprint(STRAIGHT, width=9), cars=3, competence=(1, 1))
    while not events(race.recording(), "contact") and race.time < 3:
        race.step(Controls(throttle=-1))
    assert events(race.recording(), "contact")
    hold(race, 60, brake=1)
    assert [each.finished for each in race.results().cars] == [True, True, False]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_field_survives_a_wild_driver(seed):
    dice = random.Random(seed)
    race = with_human(ring(radius=45), cars=12, laps=6, seed=seed, player=4)
    while race.time < 70:
        if race.state(4).off_track:
            race.reset(4)
        hold(race, 0.8, throttle=dice.choice([1, 1, -1]), steering=dice.uniform(-1, 1))
    assert events(race.recording(), "contact")
    assert sum(each.finished for each in race.run().cars) >= 11
    assert deepest_overlap(race.recording(), Vehicle()) <= 0.2


def test_a_car_that_is_off_the_track_is_still_solid():
    """It crosses the infield, and parks with its nose on the far side's racing line."""
    race = with_human(replace(horseshoe(width=2.2), run_off=0), cars=2, laps=2, player=1)
    steer_through(race, [(0, 30), (0, 140)], speed=8)
    while (state := race.state(1)).position[1] < 147.8:
        race.step(Controls(throttle=1 - state.speed, brake=state.speed - 1))
    assert hold(race, 0.5, brake=1).off_track
    hold(race, 50, brake=1)
    assert events(race.recording(), "contact")
    assert deepest_overlap(race.recording(), Vehicle()) <= 0.2


def test_single_precision_numbers_race_as_plain_ones_do():
    def positions(number):
        track = replace(ring(), vehicle=Vehicle(grip=number(10.5), top_speed=number(50.0)))
        race = Race(track, RaceSettings(cars=2, human=True))
        for _ in range(60):
            race.step(Controls(throttle=number(0.75), steering=number(-0.125)))
        return race.recording().positions

    assert np.array_equal(positions(np.float32), positions(float))
