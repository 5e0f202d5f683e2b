"""A branch may pass beside the start line, and a lap ends on it."""

from dataclasses import replace

import numpy as np
import pytest

from support.driving import kinds, timed
from support.pit_lanes import pit_stop, with_pit_lane
from trackwright import Race, RaceSettings, compile_track, score
from trackwright.track import edits

pytestmark = pytest.mark.parametrize("shape", ["straight", "smooth"])
LANES = {
    "between nodes": ((-90, -25), (-40, -25), (90, -25)),
    "at a node": ((-90, -25), (0, -25), (90, -25)),
    "on its first link": ((40, -30), (90, -25)),
    "on its last link": ((-90, -25), (-40, -30)),
}


@pytest.mark.parametrize("lane", LANES)
@pytest.mark.parametrize("metric", ["station", "classic"])
def test_a_lap_ends_where_the_lane_crosses_the_start_line(shape, lane, metric):
    geometry = compile_track(replace(with_pit_lane(shape, LANES[lane]), metric=metric))
    assert not geometry.diagnostics
    run = pit_stop(geometry, laps=3)
    result = score(geometry, run, laps=3)
    assert [x for x in kinds(result.events) if x != "route_changed"] == ["lap"] * 3 + ["finish"]
    ends = np.interp(np.cumsum(result.lap_times), run.times, run.points[:, 0])
    assert ends == pytest.approx(0, abs=0.05)
    assert np.abs(np.diff(result.progress)).max() < 5
    assert result.progress[-1] == pytest.approx(3 * geometry.length + 150, abs=1)


def test_reversing_over_the_line_in_the_lane_gains_no_lap(shape):
    geometry = compile_track(with_pit_lane(shape))
    points = pit_stop(geometry, laps=1).points
    line = np.flatnonzero((points[:, 0] < 0) & (points[:, 1] < -15))[-1]
    to_and_fro = [*range(line + 6, line - 6, -1), *range(line - 6, line + 6)] * 3
    result = score(geometry, timed(points[[*range(line + 6), *to_and_fro]]))
    assert result.laps == 1
    assert result.progress[-1] == pytest.approx(geometry.length + 4, abs=2)


def test_the_lane_still_counts_laps_when_the_track_is_reversed(shape):
    geometry = compile_track(edits.reverse(with_pit_lane(shape)))
    assert score(geometry, pit_stop(geometry, laps=2)).laps == 2


def test_cars_that_take_the_lane_finish_with_the_others(shape):
    race = Race(with_pit_lane(shape), RaceSettings(cars=6, laps=2, seed=1))
    results = race.run()
    assert all(car.finished and not car.resets for car in results.cars)
    (lane,) = results.branches
    assert lane.name == "Pit Lane"
    assert 0 < lane.taken < 18
    times = [car.time for car in results.cars]
    assert max(times) < 1.3 * min(times)
