"""What a race writes out for speed gives just what the general code does."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from support.races import events, hold, horseshoe, raced, with_shortcut
from support.tracks import circuit, ring, sprint, with_node
from trackwright import Controls, Marker, Race, RaceSettings, Tracker
from trackwright.race import driver
from trackwright.race.flight import Flight
from trackwright.race.navigator import Navigator
from trackwright.race.tracking import RaceTracker
from trackwright.race.walls import Walls
from trackwright.race.ways import Way


def hilly(**changes):
    track = with_shortcut(horseshoe(barrier="both"), mode="chance")
    nodes = [
        replace(each, position=(*each.position[:2], 2.0 * (each.id % 3)), bank=8.0 * (each.id % 2))
        for each in track.nodes
    ]
    return replace(with_node(replace(track, nodes=tuple(nodes)), 12, span="bridge"), **changes)


def driven_wildly(track, seconds=25):
    race, rng = Race(track, RaceSettings(cars=4, laps=2, human=True, player=1)), random.Random(0)
    for _ in range(seconds):
        hold(race, 1, throttle=rng.choice([1, 1, 1, -1]), steering=rng.uniform(-0.3, 0.3))
    return race


@pytest.mark.parametrize(
    "track", [hilly(), hilly(shape="smooth"), hilly(metric="classic"), ring(200, 40)]
)
def test_a_glide_is_an_update(track):
    race = driven_wildly(track)
    recording, glided = race.recording(), []
    for places in recording.positions.swapaxes(0, 1).tolist():
        quick, usual = RaceTracker(race.geometry), Tracker(race.geometry)
        for time, place in enumerate(places):
            height = quick.glide(float(time), *place)
            happened = quick.update(time, *place) if height is None else ()
            assert happened == usual.update(time, *place)
            for name in ("progress", "sector", "across", "height", "wrong_way", "_node"):
                assert getattr(quick, name) == getattr(usual, name)
            assert height in (None, usual.height)
            glided.append(height is not None)
    assert 0.2 < np.mean(glided) < 1


@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_a_navigator_follows_as_its_way_projects(monkeypatch, shape):
    follow, same = Navigator.follow, []

    def checked(self):
        body = self._body
        near = self.distance + body.speed * self.cos * body.tick
        distance, offset, dx, dy, point = self.way.project(body.x, body.y, near)
        wanted = distance, offset, point, dx * body.dy - dy * body.dx, dx * body.dx + dy * body.dy
        follow(self)
        same.append((self.distance, self.offset, self.point, self.sin, self.cos) == wanted)

    monkeypatch.setattr(Navigator, "follow", checked)
    driven_wildly(hilly(shape=shape))
    assert len(same) > 1000
    assert all(same)


def test_no_car_that_is_spared_a_look_at_the_walls_would_have_met_one(monkeypatch):
    spared = driven_wildly(hilly()).recording()
    assert events(spared, "barrier")
    monkeypatch.setattr(Walls, "touching", lambda _, bodies, __: range(len(bodies)))
    assert np.array_equal(driven_wildly(hilly()).recording().positions, spared.positions)


def test_no_boost_or_gap_is_missed_for_a_sector_that_was_thought_uneventful():
    points = [(x, 0, 2 * (x == 300)) for x in range(0, 601, 15)]
    pads = tuple(Marker(i, "boost", (x, 0, 0)) for i, x in enumerate((91, 134, 450), 1))
    track = replace(with_node(sprint(points), 21, span="jump"), markers=pads)
    races = [Race(track, RaceSettings(cars=4)) for _ in range(2)]
    assert not all(races[0]._eventful)
    races[1]._eventful = [True] * len(points)
    for race in races:
        race.run()
    quick, thorough = (each.recording() for each in races)
    assert {each.detail for each in events(quick, "boost")} == {1, 2, 3}
    assert quick.airborne.any()
    assert quick.events == thorough.events
    assert np.array_equal(quick.positions, thorough.positions)


def test_no_turn_off_is_missed_for_a_car_that_was_thought_far_from_any(monkeypatch):
    track = with_shortcut(mode="chance")
    quick, make = raced(track, laps=1).recording(), Way.__init__

    def never_far(self, *given):
        make(self, *given)
        self.next_junctions = [-math.inf] * len(self.nodes)

    monkeypatch.setattr(Way, "__init__", never_far)
    assert np.array_equal(raced(track, laps=1).recording().positions, quick.positions)


def test_a_car_that_counts_as_planted_would_not_have_flown(monkeypatch):
    angles = np.linspace(0, math.tau, 90, endpoint=False)
    humps = 3 * np.sin(9 * angles) * (angles < 2) + 4 * np.sin(angles)
    track = circuit(np.column_stack([200 * np.cos(angles), 200 * np.sin(angles), humps]))

    def flown():
        race = Race(track, RaceSettings(cars=1, laps=2, human=True))
        while race.time < 40:
            x, y, _ = (state := race.state(0)).position
            aim = math.atan2(y, x) + math.pi / 2 + (math.hypot(x, y) - 200) / 40
            steering = math.sin(math.radians(state.heading) - aim) / 2 - 0.02
            race.step(Controls(throttle=float(state.speed < 34), steering=steering))
        return race.recording()

    rolled = []
    roll = Flight.roll
    monkeypatch.setattr(Flight, "roll", lambda *given: rolled.append(roll(*given)))
    quick = flown()
    monkeypatch.setattr(Flight, "roll", lambda self, *given: self.follow(*given, False))
    thorough = flown()
    assert len(rolled) > 300
    assert quick.airborne.any()
    assert np.array_equal(quick.airborne, thorough.airborne)
    assert quick.positions == pytest.approx(thorough.positions, abs=0.01)


@pytest.mark.parametrize("shape", ["straight", "smooth"])
def test_holding_its_controls_costs_a_driver_no_time(monkeypatch, shape):
    def lap():
        return raced(hilly(shape=shape), cars=1, laps=1, competences=[0.9]).results().cars[0].time

    held = lap()
    monkeypatch.setattr(driver, "_STEADY", 0.0)
    assert held != lap() == pytest.approx(held, rel=0.003)
