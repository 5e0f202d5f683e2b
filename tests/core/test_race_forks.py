"""Which way cars go at forks, judged by where their recordings pass."""

import math
from dataclasses import replace

import numpy as np
import pytest

from support.races import deepest_overlap, events, horseshoe, raced, with_shortcut
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Controls, Race, RaceSettings, TrackwrightError, Vehicle
from trackwright.race import engine
from trackwright.race.results import results_table

SHORTCUT, INLET, FAILURE = (250, 10), (250, -180), (265, 60)


def passes(race, place, car):
    """The times at which the car came within 8 m of the place, before it finished."""
    recording = race.recording()
    near = np.linalg.norm(recording.positions[:, car, :2] - place, axis=1) < 8
    times = recording.times[1:][near[1:] & ~near[:-1]]
    finish = next((e.time for e in events(recording, "finish") if e.car == car), math.inf)
    return times[times < finish]


def routes(race, car):
    """For each lap of the horseshoe, whether the car took the shortcut."""
    visits = [
        (t, place == SHORTCUT) for place in (SHORTCUT, INLET) for t in passes(race, place, car)
    ]
    return [taken for _, taken in sorted(visits)]


def risky(probability, **shortcut):
    """A shortcut with a longer failure path inside it."""
    points = [(235, 35), FAILURE, (300, 35)]
    return with_branch(
        with_shortcut(**shortcut), 19, points, 11, mode="chance", probability=probability
    )


@pytest.mark.parametrize("stands_open", [False, True])
def test_a_lever_stands_as_authored(stands_open):
    race = raced(with_shortcut(open=stands_open), cars=2, laps=2)
    assert routes(race, 0) == routes(race, 1) == [stands_open] * 2
    assert {each.routes for each in race.results().cars} == {(3, 3) if stands_open else ()}


def test_a_keyed_lever_counts_as_it_stands_when_the_car_arrives():
    arrival = passes(raced(with_shortcut(), cars=1, laps=2), (160, 0), 0)[1]
    for lead, taken in ((1.0, True), (-1.0, False)):
        race = raced(with_shortcut(), {3: lambda t, at=arrival - lead: t > at}, cars=1, laps=2)
        assert routes(race, 0) == [False, taken]


def test_a_game_moves_a_lever():
    race = Race(with_shortcut(), RaceSettings(cars=1, laps=3))
    while not race.done:
        race.set_lever(3, race.state(0).lap == 2)
        race.step()
    assert routes(race, 0) == [False, True, False]


def test_only_a_lever_can_be_moved():
    with pytest.raises(TrackwrightError, match="Node 4 is not a fork with a lever"):
        Race(with_shortcut()).set_lever(4, True)
    with pytest.raises(TrackwrightError, match="Node 3 is not a fork with a lever"):
        Race(with_shortcut(mode="chance"), levers={3: lambda _: True})
    with pytest.raises(TrackwrightError, match="function of the time"):
        Race(with_shortcut(), levers={3: True})


def test_a_lead_opens_a_shortcut_only_to_cars_far_enough_behind_the_player():
    track = with_shortcut(mode="lead", lead=120)
    field = {"cars": 3, "laps": 2, "competences": [1.0, 1.0, 0.0]}
    race = raced(track, player=0, **field)
    assert [routes(race, car) for car in range(3)] == [[False] * 2, [False] * 2, [False, True]]
    race = raced(track, player=2, **field)
    assert not any(taken for car in range(3) for taken in routes(race, car))


def test_a_humans_lead_opens_a_shortcut():
    straight = sprint([(0, 0), (100, 0), (300, 0), (400, 0), (500, 0), (3000, 0)])
    track = with_branch(straight, 3, [(400, 30)], 5, mode="lead", lead=30)
    for throttle, taken in ((1.0, (3,)), (0.6, ())):
        race = Race(track, RaceSettings(cars=2, human=True, competence=(0, 0)))
        while race.time < 30:
            race.step(Controls(throttle=throttle))
        assert {each.car: each.routes for each in race.results().cars} == {0: (), 1: taken}


@pytest.mark.slow
def test_a_chance_of_three_tenths_is_taken_three_times_in_ten():
    track = with_branch(ring(12, 45), 3, [(-4, 22)], 6, mode="chance", probability=0.3)
    races = [raced(track, cars=10, laps=10, seed=seed) for seed in range(6)]
    taken = sum(len(passes(race, (-4, 22), car)) for race in races for car in range(10))
    assert taken / 600 == pytest.approx(0.3, abs=3 * math.sqrt(0.3 * 0.7 / 600))
    assert taken == sum(race.results().branches[0].taken for race in races)
    assert sum(race.results().branches[0].visits for race in races) == 600
    assert max(deepest_overlap(race.recording(), Vehicle()) for race in races) <= 0.2


def test_looking_ahead_more_often_or_adding_cars_changes_no_draw(monkeypatch):
    def draws(cars):
        race = raced(with_shortcut(mode="chance"), cars=cars, laps=3, seed=5)
        return [routes(race, car) for car in range(3)]

    first = draws(3)
    assert len({tuple(each) for each in first}) > 1
    assert any(len(set(each)) > 1 for each in first)
    assert draws(7) == first
    monkeypatch.setattr(engine, "_STEPS_PER_PLAN", 1)
    assert draws(3) == first


def test_a_shortcut_for_trailing_cars_can_hold_a_failure_path():
    race = raced(risky(0.5, mode="lead", lead=1), cars=8, laps=1, competences=[1] + [0.7] * 7)
    taken = {each.car: each.routes for each in race.results().cars}
    assert taken.pop(0) == ()
    assert set(taken.values()) == {(3,), (3, 19)}
    for car, route in taken.items():
        assert len(passes(race, FAILURE, car)) == (route == (3, 19))
        assert len(passes(race, SHORTCUT, car)) == (route == (3,))
    shortcut, failure = race.results().branches
    assert (shortcut.visits, shortcut.taken, failure.visits) == (8, 7, 7)
    assert shortcut.gain > 0 > failure.gain
    assert len(events(race.recording(), "branch")) == 7 + failure.taken
    assert deepest_overlap(race.recording(), Vehicle()) <= 0.2
    assert "7 of 8" in results_table(race.results())


def test_a_branchs_gain_is_what_a_lone_car_saves():
    race = raced(with_shortcut(), {3: lambda t: t > 100}, cars=1, laps=3, competences=[1])
    (branch,), (_, usual, short) = race.results().branches, race.results().cars[0].lap_times
    assert routes(race, 0) == [False, False, True]
    assert branch.ideal_gain == pytest.approx(usual - short, rel=0.15)
    assert 0.7 * (usual - short) < branch.gain < usual - short
    assert raced(with_shortcut(), cars=1, laps=1).results().branches[0].gain is None


def looping(**branch):
    """A path from node 12 of the horseshoe back to node 10."""
    points = [(465, 90), (430, 105), (350, 95), (290, 60), (280, 25), (305, 4)]
    return with_branch(horseshoe(), 12, points, 10, **branch)


def test_a_path_that_rejoins_earlier_loses_all_of_its_time():
    race = raced(looping(), {12: lambda t: t < 45}, cars=1, laps=1)
    (branch,), (car,) = race.results().branches, race.results().cars
    direct = raced(looping(), cars=1, laps=1).results().cars[0]
    assert (car.routes, branch.visits) == ((12,), 2)
    assert branch.gain == pytest.approx(direct.time - car.time, rel=0.15)
    assert branch.ideal_gain < 0


def test_a_race_ends_although_an_open_lever_sends_everyone_round_for_ever():
    race = raced(looping(open=True), cars=1, laps=1)
    (car,) = race.results().cars
    assert (car.finished, car.time) == (False, None)
    assert len(car.routes) > 3


@pytest.mark.parametrize(("fork", "merge", "point"), [(1, 4, (45, 45)), (10, 1, (45, -45))])
def test_a_branch_can_leave_or_join_at_the_start_line(fork, merge, point):
    track = with_branch(ring(12, 80), fork, [point], merge, mode="chance")
    race = raced(track, cars=5, laps=3)
    for each in race.results().cars:
        assert len(each.routes) == len(passes(race, point, each.car))
    (branch,) = race.results().branches
    assert (branch.visits, branch.gain is None) == (15, False)


def test_a_car_keeps_to_the_height_of_a_ramp_that_overlaps_the_road():
    straight = sprint([(0, 0), (100, 0), (200, 0), (300, 0), (400, 0), (500, 0)])
    ramp = with_branch(straight, 2, [(200, 12, 10), (300, 12, 10)], 5, open=True)
    x, _, z = raced(ramp, cars=1).recording().positions[:, 0].T
    assert z == pytest.approx(np.interp(x, [100, 200, 300, 400], [0, 10, 10, 0]), abs=0.3)


def test_a_branch_off_a_loose_node_is_no_part_of_the_race():
    track = with_shortcut()
    track = replace(with_node(track, 3, branch=None), name="Loose")
    assert raced(track, cars=1, laps=1).results().branches == ()


def test_a_line_break_in_a_branchs_name_does_not_break_the_table():
    results = Race(risky(0.5), RaceSettings(cars=1)).results()

    def table(name):
        branches = tuple(replace(each, name=name, fork_name=name) for each in results.branches)
        return results_table(replace(results, branches=branches))

    assert "Mill Lane" in table("Mill Lane")
    assert table("Mill\nLane") == table("Mill Lane")
