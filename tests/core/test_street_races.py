"""What `Track.traffic` does: closing a town's streets, and racing through its traffic."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.street_races import (
    TOWN_CAR,
    corners,
    grid_circuit,
    helsinki_circuit,
    overlaps,
    recordings,
    shared_area,
    town_contacts,
)
from support.tracks import ring
from trackwright import (
    VEHICLES,
    Controls,
    Level,
    Link,
    Race,
    RaceSettings,
    Roads,
    TrackwrightError,
    Traffic,
    TrafficSettings,
    Waypoint,
    compile_roads,
    compile_track,
    open_roads,
    save,
    track_from_roads,
)
from trackwright.city.generate import city_grid
from trackwright.cli import main

TRACK, ROADS = grid_circuit(block=70.0)
CLOSED = replace(TRACK, traffic="keep_off")


def endless(cars, seed=0):
    return TrafficSettings(cars=cars, seconds=math.inf, seed=seed)


def size_of(track):
    return track.vehicle.length, track.vehicle.width


def trespasses(track, roads, cars=12, seconds=90):
    """How often a town car lies on the track, going by the corners of its sectors."""
    traffic = Traffic(roads, TrafficSettings(cars=cars, seconds=seconds))
    assert traffic.run().mean_speed > 2
    recording, quads = traffic.recording(), compile_track(track).sectors.corners
    places, headings = recording.positions[::3].reshape(-1, 3), recording.headings[::3].ravel()
    middles = quads.mean(axis=1)
    reach = np.linalg.norm(quads - middles[:, None], axis=-1).max(axis=1) + 2.5
    apart = places[:, None] - middles
    near = (np.hypot(apart[..., 0], apart[..., 1]) < reach) & (np.abs(apart[..., 2]) < 2)
    return sum(
        abs(
            shared_area(quads[quad, :, :2].tolist(), corners(*places[i, :2], headings[i], TOWN_CAR))
        )
        > 0.01
        for i, quad in np.argwhere(near).tolist()
    )


def through_road(height):
    ends = Waypoint(1, (-200, 10, height)), Waypoint(2, (200, 10, height))
    return Roads(waypoints=ends, links=(Link(1, 2),))


def test_the_judge_measures_overlaps():
    car = corners(0, 0, 0, (4, 2))
    assert shared_area(car, corners(3, 1, 0, (4, 2))) == pytest.approx(1)
    assert shared_area(car, corners(0, 0, math.pi / 2, (4, 2))) == pytest.approx(4)
    assert shared_area(car, corners(0, 2.1, 0, (4, 2))) == 0


def test_traffic_keeps_off_a_closed_circuit_on_both_sides_of_it():
    roads = open_roads(Level((CLOSED,), ROADS))
    assert trespasses(CLOSED, roads, cars=30) == 0 < trespasses(CLOSED, ROADS)
    assert {13, 1} <= {each.id for each in roads.waypoints}


@pytest.mark.parametrize("rule", ["ignore", "share"])
def test_other_rules_close_nothing(rule):
    assert open_roads(Level((replace(TRACK, traffic=rule),), ROADS)) is ROADS


def test_a_street_that_crosses_a_track_turns_back_and_a_bridge_stays_open():
    track = replace(ring(24, 60), traffic="keep_off")
    roads = open_roads(Level((track,), through_road(0)))
    assert len(roads.links) == 2
    assert trespasses(track, roads, cars=4) == 0
    for height in (6, -6):
        assert open_roads(Level((track,), through_road(height))) == through_road(height)


@pytest.mark.slow
@settings(max_examples=6)
@given(
    st.floats(35, 110),
    st.integers(-60, 60),
    st.sampled_from(["straight", "smooth"]),
    st.sampled_from(["left", "right"]),
)
def test_a_track_drawn_anywhere_over_a_town_is_kept_clear(radius, shift, shape, side):
    grid = city_grid(4, 4, (90, 70), centre=(shift, shift / 3, 0))
    bent = [
        replace(each, position=(x + 12 * math.sin(y / 60), y, z))
        for each in grid.waypoints
        for x, y, z in [each.position]
    ]
    roads = replace(grid, waypoints=tuple(bent), shape=shape, side=side)
    track = replace(ring(16, radius), traffic="keep_off", shape="smooth")
    remaining = open_roads(Level((track,), roads))
    assert not [x for x in compile_roads(remaining).diagnostics if x.severity == "error"]
    assert trespasses(track, remaining, cars=25, seconds=40) == 0


def test_a_track_that_closes_every_street_says_so():
    track, roads = grid_circuit("keep_off")
    ids = {7, 8, 9, 12, 14, 17, 18, 19}
    links = tuple(each for each in roads.links if {each.source, each.target} <= ids)
    with pytest.raises(TrackwrightError, match="Street Circuit closes every street"):
        open_roads(Level((track,), replace(roads, links=links)))


@pytest.mark.parametrize("rule", ["ignore", "keep_off"])
def test_only_a_shared_street_changes_a_race(rule):
    track, field = replace(TRACK, traffic=rule), RaceSettings(cars=3, laps=1)
    race = Race(track, field, roads=ROADS)
    assert race.run() == Race(replace(track, traffic="share"), field).run()
    assert (race.traffic is None) == (rule == "ignore")


@pytest.mark.parametrize(
    ("level", "seed"),
    [
        ((TRACK, ROADS), 0),
        pytest.param((TRACK, replace(ROADS, side="left")), 1, marks=pytest.mark.slow),
        pytest.param(
            (replace(TRACK, vehicle=VEHICLES["kart"]), ROADS), 2, marks=pytest.mark.exhaustive
        ),
    ],
)
def test_racers_and_traffic_that_see_each_other_hardly_touch(level, seed):
    (track, roads), field = level, RaceSettings(cars=4, laps=1, seed=seed)
    _, *blind = recordings(replace(track, traffic="ignore"), roads, field, endless(50, seed))
    race, driven, town = recordings(track, roads, field, endless(50, seed))
    assert all(each.finished for each in race.results().cars)
    assert not overlaps(driven, town, size_of(track))
    assert len(town_contacts(driven)) < len(overlaps(*blind, size_of(track))) / 4


@pytest.mark.exhaustive
def test_a_real_town_is_raced_through_and_closed():
    track, roads = helsinki_circuit()
    race, driven, town = recordings(track, roads, RaceSettings(cars=4, laps=1), endless(300))
    assert all(each.finished for each in race.results().cars)
    assert not overlaps(driven, town, size_of(track))
    remaining = open_roads(Level((replace(track, traffic="keep_off"),), roads))
    assert len(remaining.links) > 0.85 * len(roads.links)
    assert trespasses(track, remaining, cars=300, seconds=60) == 0


def test_a_player_who_rams_traffic_is_stopped_by_it():
    ends = Waypoint(1, (-60, 0, 0)), Waypoint(2, (900, 0, 0))
    roads = Roads(waypoints=ends, links=(Link(1, 2),))
    track = track_from_roads(roads, [1, 2], closed=False, traffic="share")
    track = replace(track, vehicle=VEHICLES["formula"])
    race = Race(track, RaceSettings(cars=1, human=True), roads=roads, traffic=endless(25))
    for _ in range(400):
        race.step(Controls(throttle=1))
    driven = race.recording()
    assert town_contacts(driven)
    assert not overlaps(driven, race.traffic.recording(), size_of(track))
    row = round(town_contacts(driven)[0].time / driven.step)
    assert driven.speeds[row, 0] < driven.speeds[row - 1, 0] - 5


def test_a_game_reads_the_traffic_at_the_races_time():
    race, seen = Race(TRACK, RaceSettings(cars=2), roads=ROADS, traffic=endless(10)), []
    for _ in range(41):
        seen.append(race.traffic_poses().positions)
        race.step()
    rows = race.traffic.recording().positions[:21]
    assert np.array(seen[::2]) == pytest.approx(rows, abs=1e-6)
    assert np.array(seen[1::2]) == pytest.approx((rows[:-1] + rows[1:]) / 2, abs=1e-6)


def test_the_usual_traffic_fits_beside_the_grid_in_a_small_town():
    roads = city_grid(1, 1, (45, 30))
    track = track_from_roads(roads, [1, 2, 4, 3], traffic="share")
    assert 0 < Race(track, RaceSettings(cars=4), roads=roads).traffic.settings.cars < 20


def test_traffic_needs_roads():
    with pytest.raises(TrackwrightError, match="needs roads"):
        Race(TRACK, traffic=endless(3))
    with pytest.raises(TrackwrightError, match="has no traffic"):
        Race(TRACK).traffic_poses()


@pytest.mark.slow
def test_the_commands_follow_the_rule(tmp_path, capsys):
    def run(track, *arguments):
        save(Level((track,), ROADS), path := tmp_path / "town.json")
        status = main([arguments[0], str(path), "--json", *arguments[1:]])
        return status, json.loads(capsys.readouterr().out or "{}")

    options = "--cars", "1", "--laps", "1", "--traffic", "30", "--traffic-seed", "2"
    race = Race(TRACK, RaceSettings(cars=1, laps=1), roads=ROADS, traffic=endless(30, 2))
    _, printed = run(TRACK, "race", *options)
    assert (printed["traffic"], printed["results"][0]["time"]) == (30, race.run().cars[0].time)
    assert run(CLOSED, "race", *options)[0] != 0
    for track in (TRACK, CLOSED):
        junctions = run(track, "traffic", "--seconds", "1")[1]["junctions"]
        assert (7 in {each["waypoint"] for each in junctions}) == (track is TRACK)
