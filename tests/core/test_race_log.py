"""A logged race is the very race, and its incidents are those that its recording shows."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from support.faulty_tracks import STYLES, narrowed, sound, with_needle
from support.races import events, horseshoe, raced, with_shortcut
from support.tracks import circuit, ring, sprint, with_node
from trackwright import Controls, Marker, Race, RaceSettings, TrackwrightError
from trackwright.motion.rules import KERB
from trackwright.race import logged, ways
from trackwright.race.logged import logged_race
from trackwright.race.venue import Venue
from trackwright.scale import scale_of

REVERSED = (0.6, 0.7, 0.8, 0.9, 1.0)


def finished(running):
    while True:
        try:
            next(running)
        except StopIteration as stop:
            return stop.value


def both(track, **settings):
    """The log, and the same race with its recording."""
    log = finished(logged_race(Venue(track), RaceSettings(**settings)))
    race = raced(track, **settings)
    assert log.results == race.results()
    return log, race


def of(log, kind):
    return [each for each in log.incidents if each.kind == kind]


def place_of(recording, time, car):
    return recording.positions[round(time / recording.step), car]


def eventful():
    track = with_shortcut(horseshoe(barrier="both"), mode="chance")
    return replace(with_node(track, 12, span="bridge"), markers=(Marker(1, "boost", (40, 0, 0)),))


@pytest.mark.parametrize(
    ("track", "kept"),
    [(eventful(), 256), (eventful(), 1), (sprint([(0, 0), (150, 0), (300, 40)]), 256)],
    ids=["forks", "few ways kept", "sprint"],
)
def test_no_race_leaves_a_trace_in_its_venue(monkeypatch, track, kept):
    settings = RaceSettings(cars=4, laps=1, seed=2)
    recording = raced(track, cars=4, laps=1, seed=2).recording()
    monkeypatch.setattr(ways, "_MOST_WAYS_KEPT", kept)
    venue = Venue(track)
    finished(logged_race(venue, RaceSettings(cars=2, laps=1, competence=(0, 0.3))))
    race, rival = logged._LoggedRace(venue, settings), logged_race(venue, replace(settings, seed=7))
    for step, places in enumerate(recording.positions[1:].tolist()):
        if step % 20 == 0:  # Another race is under way meanwhile.
            next(rival, None)
        race.run_for(1)
        assert [[each.x, each.y, each.z] for each in race._bodies] == places
    assert race.done
    again = finished(logged_race(venue, settings))
    assert (again.results, again.incidents) == (race.results(), race.incidents())


def test_a_venue_refuses_what_a_race_does():
    for track, cars in ((with_node(ring(), 2, next=999), 2), (ring(radius=20), 200)):
        with pytest.raises(TrackwrightError) as usual:
            Race(track, RaceSettings(cars=cars))
        with pytest.raises(TrackwrightError) as shared:
            next(logged_race(Venue(track), RaceSettings(cars=cars)))
        assert str(shared.value) == str(usual.value)
    with pytest.raises(TrackwrightError, match="race fewer laps"):
        next(logged_race(Venue(ring()), RaceSettings(laps=10**9)))


def test_progress_comes_often_and_never_falls():
    shares = list(logged_race(Venue(ring()), RaceSettings(laps=1)))
    assert shares == sorted(shares)
    assert shares[0] == 0.0
    assert 0.8 < shares[-1] <= 1.0
    assert np.diff(shares).max() < 0.2


def overtakes(race):
    """(car, other, time) for each lasting change of order, by progress at every step."""
    recording, length = race.recording(), race.geometry.track.vehicle.length
    seconds, progress = scale_of(length).seconds, recording.channels["progress"]
    times = {each.car: each.time for each in race.results().cars}
    found = []
    for a, b in itertools.combinations(range(recording.cars), 2):
        rows = np.flatnonzero((recording.times > 3 * seconds) & (recording.times < times[a]))
        rows = rows[recording.times[rows] < times[b]]
        leads = progress[rows, a] - progress[rows, b]
        spells = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(leads > 0)) + 1)
        ahead = leads[0] > 0
        for spell in spells:
            lasting = len(spell) * recording.step > 2 * seconds and abs(leads[spell]).max() > length
            if (leads[spell[0]] > 0) != ahead and (lasting or spell is spells[-1]):
                ahead = not ahead
                found.append((*((a, b) if ahead else (b, a)), recording.times[rows[spell[0]]]))
    return sorted(found)


@pytest.mark.parametrize("style", STYLES)
def test_passes_are_the_lasting_changes_of_order(style):
    log, race = both(sound(style), cars=5, laps=2, competences=REVERSED)
    passes = sorted(of(log, "pass"), key=lambda each: (each.car, each.other, each.time))
    wanted, recording = overtakes(race), race.recording()
    length = race.geometry.track.vehicle.length
    assert len(wanted) >= 4
    assert [(each.car, each.other) for each in passes] == [each[:2] for each in wanted]
    for each in passes:
        own, other = (place_of(recording, each.time, car) for car in (each.car, each.other))
        assert math.dist(each.position, own) < length / 2
        assert math.dist(own, other) < 1.5 * length
        corners = race.geometry.sectors.corners[each.sector, :, :2]
        assert shapely.Polygon(corners).distance(shapely.Point(own[:2])) < length


def test_nobody_passes_on_a_road_one_car_wide():
    log, _ = both(narrowed(sound("straight")), cars=5, laps=2, competences=REVERSED)
    assert not of(log, "pass")


def test_lapping_is_no_pass():
    log, race = both(ring(24, radius=30), cars=2, laps=8, competences=[1, 0])
    assert np.ptp(race.recording().channels["progress"], axis=1).max() > 1.2 * race.geometry.length
    assert not of(log, "pass")


def test_getting_ahead_by_another_route_is_no_pass():
    track = with_shortcut(mode="lead", lead=1)
    log, race = both(track, cars=2, laps=1, competences=[1, 0.9])
    assert [(each.car, each.routes) for each in log.results.cars] == [(1, (3,)), (0, ())]
    assert not of(log, "pass")
    (taken,) = events(race.recording(), "branch")
    assert log.forks == ((pytest.approx(taken.time, abs=1e-4), 1, 3),)


def outings(race):
    """(car, time) for each time that a car's centre goes beyond the kerbs."""
    recording, vehicle = race.recording(), race.geometry.track.vehicle
    road = shapely.union_all(shapely.polygons(race.geometry.sectors.corners[:, :, :2]))
    road = road.buffer(KERB * vehicle.width)
    away = ~shapely.contains_xy(road, *np.moveaxis(recording.positions[..., :2], -1, 0))
    found = []
    for result in race.results().cars:
        times = recording.times[away[:, result.car] & (recording.times < result.time)]
        found += [(result.car, x) for x in times[np.diff(times, prepend=-9.0) > 1.0 + 0.075]]
    return sorted(found)


@pytest.mark.parametrize("style", ["straight", "hills"])
def test_a_car_is_off_once_for_each_time_that_it_goes_beyond_the_kerbs(style):
    log, race = both(with_needle(sound(style)), cars=4, laps=2, seed=3, competence=(0, 0.5))
    offs, wanted = sorted((x.car, x.time) for x in of(log, "off")), outings(race)
    assert wanted
    assert np.array(offs) == pytest.approx(np.array(wanted), abs=0.11)
    for each in of(log, "off"):
        assert each.position == pytest.approx(place_of(race.recording(), each.time, each.car), 1e-3)
    assert len(of(log, "reset")) == sum(each.resets for each in log.results.cars)


def gap_of(metres):
    points = [(-100, 0), (0, 0), (100, 0), (130, 40), (100, 80), (-5, 80), (-20, 80, 2)]
    points += [(-20 - metres, 80), (-200, 80), (-230, 40), (-200, 0)]
    return with_node(circuit(points), 7, span="jump")


def test_a_flight_over_a_jump_is_no_incident():
    log, race = both(gap_of(20), cars=3, laps=1)
    assert race.recording().airborne.any(axis=0).all()
    assert {each.kind for each in log.incidents} <= {"pass"}


def test_a_fall_is_placed_at_the_lip_and_passes_nobody():
    log, race = both(gap_of(90), cars=3, laps=2, competences=[1, 0.8, 0.6])
    assert (
        len(of(log, "reset")) == len(of(log, "off")) == len(events(race.recording(), "fall")) == 6
    )
    for each in of(log, "reset") + of(log, "off"):
        assert each.position == pytest.approx((-21.5, 80, 2), abs=2.5)
    assert all(math.dist(x.position[:2], (-65, 80)) > 50 for x in of(log, "pass"))


def test_a_reset_far_from_the_road_is_placed_where_the_car_left_it():
    race = logged._LoggedRace(Venue(ring(radius=80)), RaceSettings(cars=1, laps=1, human=True))
    left = None
    for _ in range(200):
        race.step(Controls(throttle=1.0))
        body = race._racers[0].body
        place = body.x, body.y, body.z
        left = left or (math.hypot(*place[:2]) > 85 + KERB * 1.8 and place)
    race._called_back.add(0)
    race.step()
    assert math.dist(left, place) > 50
    assert [each.kind for each in race.incidents()] == ["off", "reset"]
    assert all(math.dist(each.position, left) < 2 for each in race.incidents())


def test_each_contact_with_a_car_or_a_wall_is_logged_once():
    track = ring(radius=80)
    track = replace(track, nodes=tuple(replace(each, barrier="both") for each in track.nodes))
    settings = RaceSettings(cars=6, laps=1, human=True, player=5, competence=(0, 0))
    race, usual = logged._LoggedRace(Venue(track), settings), Race(track, settings)
    for _ in range(200):
        for each in (race, usual):
            each.step(Controls(throttle=1.0, steering=-0.05 * (each.time < 3)))
    recording = usual.recording()
    touches = [each for each in recording.events if each.kind in ("contact", "barrier")]
    found = [each for each in race.incidents() if each.kind == "contact"]
    assert {each.kind for each in touches} == {"contact", "barrier"}
    assert [(each.time, each.car, each.other) for each in found] == [
        (pytest.approx(x.time), x.car, x.detail if x.kind == "contact" else None) for x in touches
    ]
    for each in found:
        assert math.dist(each.position, place_of(recording, each.time, each.car)) < 0.001
