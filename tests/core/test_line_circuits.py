"""The racing line's targets, on the real circuits."""

from functools import cache

import numpy as np
import pytest

from support import lines
from support.lines import path_speeds
from support.races import raced
from support.shared import CIRCUITS, circuit_path, slow_except
from support.tracks import circuit
from trackwright import Run, Vehicle, compile_track, learn_line, load, optimise_line, speed_profile

every_circuit = pytest.mark.parametrize("name", slow_except(CIRCUITS, "Norisring"))


@cache
def optimised(name, objective):
    result = optimise_line(load(circuit_path(name)).track(), clearance=0.75, objective=objective)
    assert result.diagnostics == ()
    return compile_track(result.track)


def modelled(track):
    return speed_profile(compile_track(track)).lap_time


def driven(track):
    """The best driver's flying lap, alone on the track."""
    (car,) = raced(track, cars=1, laps=2, competences=[1], record=False).results().cars
    assert not car.resets
    return car.lap_times[-1]


def time_against_published(name, lap_time=modelled):
    """The published line runs down the middle of a road of its own, so no edge hinders it."""
    published = circuit(lines.published_line(name).tolist())
    return lap_time(optimised(name, "time").track) / lap_time(published)


def test_the_measure_of_bending_gives_the_published_figure():
    assert lines.every_metre(lines.published_line("Spa"))[2] == pytest.approx(0.4128, rel=1e-3)


@every_circuit
@pytest.mark.parametrize("objective", ["curvature", "time"])
def test_the_line_uses_the_road_up_to_the_clearance(name, objective):
    clearance = lines.spline_clearance(optimised(name, objective).line, lines.published_edges(name))
    assert 0.73 <= clearance < 0.77


@every_circuit
def test_the_line_bends_no_more_than_the_published_one(name):
    ours = lines.every_metre(optimised(name, "curvature").line)[2]
    assert ours <= 1.01 * lines.every_metre(lines.published_line(name))[2]


@every_circuit
def test_the_fastest_line_is_no_slower_than_the_published_one(name):
    assert time_against_published(name) <= 1.0


@every_circuit
def test_a_driver_gains_on_the_published_line_too(name):
    assert time_against_published(name, driven) < 1.0


@pytest.mark.slow
def test_the_fastest_line_gains_a_percent_at_the_median():
    assert np.median([time_against_published(name) for name in CIRCUITS]) <= 0.99


@every_circuit
@pytest.mark.parametrize(
    ("rate", "noise"), [(10, 0.5), (2, 0.1), pytest.param(120, 1.0, marks=pytest.mark.exhaustive)]
)
def test_one_noisy_lap_recovers_the_published_line(name, rate, noise):
    published = lines.closed(lines.published_line(name))
    speeds = path_speeds(published, Vehicle(), closed=False)
    times = np.append(0.0, np.cumsum(np.diff(lines.chord_lengths(published)) / speeds[:-1]))
    logged = np.arange(0.0, times[-1], 1.0 / rate)
    points = lines.periodic_spline(times, published)(logged)
    points += np.random.default_rng(5).normal(0.0, noise, points.shape)

    learned = learn_line(load(circuit_path(name)).track(), [Run(logged, points)])

    errors = lines.distances_from(compile_track(learned.track).line, published)
    assert np.sqrt(np.mean(errors**2)) <= 0.3
    assert learned.uncrossed == ()
    assert [lap.time for lap in learned.laps] == [pytest.approx(times[-1], rel=0.01)]
