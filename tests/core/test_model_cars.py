"""A slot-car track races as a full-size one does."""

from dataclasses import replace

import numpy as np
import pytest

from support.races import BLOCKS, deepest_overlap, furthest_off_road, raced
from support.tracks import circuit
from trackwright import VEHICLES, Vehicle, compile_track, speed_profile
from trackwright.scale import Scale, scale_of
from trackwright.track.shapes import figure_eight, oval, polyline_length


def slot_track(points, **settings):
    """20 m long and 0.5 m wide."""
    points = np.array(points, dtype=float)
    points[:, :2] *= 20 / polyline_length(points, closed=True)
    track = circuit(points, width=0.5, **settings)
    return replace(track, vehicle=VEHICLES["model"], run_off=0.15)


def test_only_a_model_is_scaled():
    for preset in ("kart", "touring", "formula"):
        assert scale_of(VEHICLES[preset].length) == Scale(1, 1, 1, 1)
    assert scale_of(VEHICLES["model"].length).metres == 0.1


def test_a_ninth_size_race_is_the_full_size_one_three_times_as_fast():
    """Gravity and grip are the same, so this is what physics expects."""
    points = np.array([(x, y, x / 20) for x, y in BLOCKS]) * 1.013
    full = circuit(points, bank=8)
    car = Vehicle(length=0.5, width=0.2, wheelbase=0.3, top_speed=70 / 3)
    small = replace(circuit(points / 9, width=10 / 9, bank=8), vehicle=car, run_off=1 / 3)
    ideals = [speed_profile(compile_track(each)).lap_time for each in (full, small)]
    assert ideals[1] == pytest.approx(ideals[0] / 3, rel=1e-6)
    one, other = (raced(each, cars=4, laps=1).results().cars for each in (full, small))
    assert [each.car for each in other] == [each.car for each in one]
    assert [3 * each.time for each in other] == pytest.approx([e.time for e in one], rel=0.01)


@pytest.mark.parametrize(
    "track",
    [
        slot_track(oval(8, 60)),
        slot_track(oval(8, 60), bank=25),
        slot_track(figure_eight(8, 80, 0.5)),
    ],
)
def test_a_slot_car_track_is_raced_cleanly_and_the_quick_get_past(track):
    races = [raced(track, cars=4, laps=6, competences=[0.3, 0.3, 1, 1], seed=i) for i in range(4)]
    # The road is under three cars wide, so the slow front row sometimes holds on.
    orders = [[each.car for each in race.results().cars] for race in races]
    assert sum(set(order[:2]) == {2, 3} for order in orders) >= 3
    results = [each for race in races for each in race.results().cars]
    assert all(each.finished and not each.resets for each in results)
    race = races[0]
    recording = race.recording()
    assert recording.step == race.step_seconds == 0.05
    assert recording.duration == pytest.approx(race.time)

    def decks(rows, a, b):
        return np.abs(recording.positions[rows, a, 2] - recording.positions[rows, b, 2]) > 0.2

    assert deepest_overlap(recording, track.vehicle, decks) < 0.02
    assert furthest_off_road(recording, race.geometry)[2:].max() < 0.05
    ideal = speed_profile(race.geometry).lap_time
    assert ideal < min(each.best_lap for each in results) < 1.15 * ideal
