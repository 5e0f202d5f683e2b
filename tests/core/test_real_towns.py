"""Real towns, from the map's own file to ten minutes of traffic, with no repair between."""

import numpy as np
import pytest

from support import trace_checker as checker
from support.shared import TOWNS, slow_except, town_path
from support.towns import paved
from trackwright import Traffic, TrafficSettings, compile_roads, load, save
from trackwright.formats.runs import write_trace

MODERATE = 15  # Cars for each kilometre of lane.


@pytest.mark.parametrize("name", slow_except(TOWNS, "montlake_roundabout"))
def test_a_real_town_has_no_error(name):
    level = load(town_path(name))
    assert [x for x in compile_roads(level.roads).diagnostics if x.severity == "error"] == []
    assert "OpenStreetMap contributors" in level.origin.credit


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", TOWNS)
def test_ten_minutes_in_a_real_town_have_no_fault(name, tmp_path):
    assert faults_in(name, tmp_path) == []


def faults_in(name, folder, seed=0):
    save(load(town_path(name)), folder / "town.json")
    roads = load(folder / "town.json").roads
    network = compile_roads(roads)
    cars = round(MODERATE * sum(lane.length for lane in network.lanes) / 1000)
    traffic = Traffic(roads, TrafficSettings(cars=cars, seconds=600.0, seed=seed))
    assert traffic.run().gridlocks == ()
    write_trace(traffic.recording(), folder / "trace.csv")
    trace = checker.read_trace(folder / "trace.csv")
    export = checker.read_export(folder / "town.json")

    # An empty town would have no fault either.
    assert trace.times[-1] == pytest.approx(600.0)
    assert np.isfinite(trace.places).sum(axis=1).mean() > 0.6 * cars
    assert driven_share(trace, export) > 0.8
    return checker.all_faults(trace, export) + checker.off_paving(trace, paved(network))


def driven_share(trace, export):
    """The share of the lanes' length that is in lanes whose middle a car has passed."""
    seen = np.unique(np.round(trace.places[np.isfinite(trace.places)] * 2.0)) / 2.0
    driven = 0.0
    for lane in export["lanes"]:
        points, half = np.array(lane["points"]), len(lane["points"]) // 2
        middle = complex(*points[half - 1 : half + 1, :2].mean(axis=0))
        driven += lane["length"] * (np.abs(seen - middle).min() < 1.7)
    return driven / sum(lane["length"] for lane in export["lanes"])
