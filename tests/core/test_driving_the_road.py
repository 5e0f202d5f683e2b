"""What drivers make of surfaces, speed limits, jumps and boosts."""

from dataclasses import replace

import numpy as np
import pytest

from support.hand_drawn import hand_drawn
from support.races import events, furthest_off_road, raced
from support.tracks import circuit, ring, sprint, with_node
from trackwright import Controls, Race, RaceSettings, Vehicle
from trackwright.level import Marker

CAR = Vehicle()


def kinds(race):
    return {each.kind for each in race.recording().events}


@pytest.mark.parametrize(
    "surfaces",
    [
        ["asphalt", "ice", "dirt", "asphalt", "grass"],
        *(pytest.param([each], marks=pytest.mark.slow) for each in ("dirt", "grass", "ice")),
    ],
)
def test_a_pack_races_cleanly_on_any_surface(surfaces):
    track = hand_drawn(110, "smooth", "curvature")
    nodes = [replace(x, surface=surfaces[x.id % len(surfaces)]) for x in track.nodes]
    race = raced(replace(track, nodes=tuple(nodes)), laps=2, seed=1)
    assert kinds(race) == {"lap", "finish"}
    assert furthest_off_road(race.recording(), race.geometry).max() < CAR.width / 2


@pytest.mark.parametrize("ground", ["grass", "ice"])
def test_a_driver_gets_back_from_the_ground_beside_the_road(ground):
    track = replace(ring(48, radius=60), off_road=ground, run_off=12.0)
    race = Race(track, RaceSettings(cars=1, laps=1, competences=[1]))
    race._racers[0].body.x += 12.0
    race.run()
    outside = np.linalg.norm(race.recording().positions[:, 0, :2], axis=-1) - 65
    assert outside.max() > 3
    assert outside[200:].max() < 0
    assert kinds(race) == {"lap", "finish"}


def test_a_driver_that_is_far_off_the_road_is_back_before_it_would_be_reset():
    race = Race(sprint([(0, 0), (600, 0)]), RaceSettings(cars=1))
    while race.time < 3:
        race.step()
    body = race._racers[0].body
    body.dx, body.dy = 0.0, 1.0
    race.run()
    assert race.recording().positions[:, 0, 1].max() > 20
    assert kinds(race) == {"off_track", "rejoin", "finish"}


@pytest.mark.parametrize("limit", [15.0, 0.3])
def test_under_a_speed_limit_nobody_attacks_and_nobody_is_stuck(limit):
    points = [(0, 0), (100, 0), (110 + 20 * limit, 0), (120 + 20 * limit, 0)]
    track = with_node(sprint(points), 2, speed_limit=limit)
    race = Race(track, RaceSettings(cars=2, competences=[0.9, 1.0]))
    held = 0
    while not race.done:
        race.step()
        if 105 < race.state(1).position[0] < points[2][0] - 2:
            held += 1
            assert not race._racers[1].driver.plan.rivals
            assert race.state(1).speed >= 0
    assert held > 20
    assert kinds(race) == {"finish"}


def with_jump(gap, width=10.0):
    """The lip is at x = -20, and cars fly towards -X."""
    points = [(-100, 0), (0, 0), (100, 0), (130, 40), (100, 80), (-5, 80), (-20, 80, 2)]
    points += [(-20 - gap, 80), (-200, 80), (-230, 40), (-200, 0)]
    return with_node(circuit(points, width=width), 7, span="jump")


def test_a_pack_clears_a_jump_that_its_slowest_driver_only_just_can():
    race = raced(with_jump(34), laps=2, seed=1, competence=(0, 1))
    assert not race.geometry.diagnostics
    assert race.recording().airborne.any(axis=0).all()
    assert kinds(race) == {"lap", "finish"}


def test_a_driver_leaves_the_pedals_alone_in_the_air():
    race = Race(with_jump(20), RaceSettings(cars=1, laps=1))
    while not race.state(0).airborne:
        race.step()
    assert race._racers[0].driver.controls()[:2] == (0, 0)


def test_a_car_that_falls_into_a_gap_is_put_beyond_it_and_finishes():
    race = raced(with_jump(90), cars=5, laps=2)
    recording = race.recording()
    assert [(each.finished, each.resets) for each in race.results().cars] == [(True, 2)] * 5
    assert len(events(recording, "fall")) == 10
    assert recording.positions[recording.jumps][:, 0].max() < -110
    assert not events(recording, "contact")


def test_cars_that_start_in_a_gap_are_put_beyond_it():
    track = with_node(sprint([(0, 0), (100, 0), (130, 0, 4), (300, 0)]), 1, span="jump")
    assert [(x.finished, x.resets) for x in raced(track, cars=4).results().cars] == [(True, 1)] * 4


def test_cars_finish_a_sprint_that_ends_in_a_gap():
    track = with_node(sprint([(0, 0), (100, 0), (300, 0)]), 2, span="jump")
    assert all(each.finished for each in raced(track, cars=3).results().cars)


def test_a_car_that_is_reset_on_the_ramp_gets_its_run_up_back():
    race = Race(with_jump(25), RaceSettings(cars=1, laps=1))
    while not (race.state(0).position[1] > 70 and race.state(0).position[0] < -10):
        race.step()
    race.reset(0)
    race.step()
    assert race.state(0).position[0] > 10
    assert race.run().cars[0].resets == 1


@pytest.mark.parametrize("x", [-10.0, -52.0])
def test_cars_wait_before_the_run_up_while_the_ramp_or_the_landing_is_blocked(x):
    track = replace(with_jump(25, width=3), run_off=0)
    race = Race(track, RaceSettings(cars=3, laps=1, human=True))
    sector = 5 if x > -20 else 7
    legal = race._racers[0].tracker.last_legal
    place = (x, 80.0, 2 / 3 * (sector == 5))
    race._racers[0].put(replace(legal, position=place, heading=180.0, sector=sector))
    while race.time < 40:
        race.step(Controls(brake=1))
    for car in (1, 2):
        assert abs(race.state(car).speed) < 0.1
        assert race.state(car).position[0] > 10
    while race.time < 80:
        race.step(Controls(throttle=1))
    assert [each.resets for each in race.results().cars if each.car] == [0, 0]
    assert "contact" not in kinds(race)


def boosted(track, *places):
    markers = [Marker(i, "boost", (*place, 0.0), size=2.0) for i, place in enumerate(places, 1)]
    return replace(track, markers=tuple(markers))


@pytest.mark.parametrize("competence", [0.0, 1.0])
def test_a_driver_moves_over_for_a_boost_on_a_straight(competence):
    road = sprint([(0, 0), (900, 0)], width=12)
    plain, race = (
        raced(each, cars=1, competences=[competence])
        for each in (road, boosted(road, (250, 4.5), (600, -4.5)))
    )
    assert [each.detail for each in events(race.recording(), "boost")] == [1, 2]
    assert race.results().cars[0].time < plain.results().cars[0].time - 0.2


def test_of_a_row_of_boosts_a_driver_takes_the_nearest():
    road = boosted(sprint([(0, 0), (500, 0)], width=14), (250, -6), (250, 3), (250, 6))
    race = raced(road, cars=1, competences=[1])
    assert [each.detail for each in events(race.recording(), "boost")] == [2]


def test_no_driver_swerves_for_a_boost_in_a_bend():
    race = raced(boosted(ring(48, radius=60, width=12), (-64.5, 0)), cars=1, competences=[1])
    assert kinds(race) == {"lap", "finish"}
