"""Whole towns of traffic, judged from the files by a checker that shares no code with it."""

import ast
import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import trace_checker as checker
from support.shared import slow_except
from support.towns import TOWNS, grid, paved, signalised_grid, star
from trackwright import Level, save
from trackwright.city.network import compile_roads
from trackwright.formats.runs import write_trace
from trackwright.traffic.simulation import Traffic, TrafficSettings

MODERATE = 15  # Cars for each kilometre of lane.


def export_of(roads, folder):
    save(Level(roads=roads), folder / "town.json")
    return checker.read_export(folder / "town.json")


def drive(roads, density=MODERATE, **options):
    cars = round(density * sum(lane.length for lane in compile_roads(roads).lanes) / 1000)
    traffic = Traffic(roads, TrafficSettings(cars=cars, **options))
    assert traffic.run().gridlocks == ()
    return traffic.recording()


def judge_files(roads, folder, **options):
    write_trace(drive(roads, **options), folder / "trace.csv")
    trace, export = checker.read_trace(folder / "trace.csv"), export_of(roads, folder)
    assert checker.all_faults(trace, export) == []
    assert checker.off_paving(trace, paved(compile_roads(roads))) == []
    return trace, export


@pytest.mark.parametrize("build", TOWNS.values())
def test_a_minute_of_traffic_has_no_fault(build, tmp_path):
    judge_files(build(), tmp_path, seconds=60.0)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("seed", "density"), [(0, MODERATE), (1, MODERATE), (2, 25)])
@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("build", TOWNS.values())
def test_ten_minutes_of_traffic_have_no_fault(build, side, seed, density, tmp_path):
    trace, export = judge_files(build(side), tmp_path, seconds=600.0, seed=seed, density=density)
    assert trace.times[-1] == pytest.approx(600.0)
    assert all(len(rows) for rows, _ in checker.crossings(trace, export["stop_lines"]))


@pytest.mark.parametrize("step", slow_except([0.01, 0.04, 0.25, 0.5], 0.25, 0.5))
@pytest.mark.parametrize(
    ("green", "yellow", "all_red", "limit"), [(15, 3, 2, 13.9), (12, 1, 1, 33.0), (4, 0, 0, 13.9)]
)
def test_no_entry_on_red_and_no_overlap_at_any_step(step, green, yellow, all_red, limit, tmp_path):
    roads = grid(3, 150.0, "light", lanes=2, speed_limit=limit)
    timed = [replace(x, green=green, yellow=yellow, all_red=all_red) for x in roads.waypoints]
    roads = replace(roads, waypoints=tuple(timed))
    trace = checker.trace_of(drive(roads, 8, seconds=min(240.0, 5000 * step), step=step))
    export = export_of(roads, tmp_path)
    assert checker.all_faults(trace, export) == []
    assert sum(len(rows) for rows, _ in checker.crossings(trace, export["stop_lines"])) > 30


@settings(max_examples=15)
@given(
    st.lists(st.floats(1.0, 6.0), min_size=3, max_size=6),
    st.sampled_from(["none", "stop", "light"]),
    st.sampled_from(["left", "right"]),
    st.integers(1, 2),
    st.sampled_from([2.5, 3.5]),
)
def test_cars_keep_apart_at_junctions_of_any_angle(gaps, control, side, lanes, width):
    bearings = np.cumsum(gaps) * 360 / sum(gaps)
    roads = star(bearings, control, side, 130.0, lanes=lanes, lane_width=width)
    trace = checker.trace_of(drive(roads, seconds=120.0, step=0.2))
    assert checker.overlaps(trace) + checker.jumps(trace) == []


class TestTheCheckerCanFail:
    @pytest.fixture(scope="class")
    @classmethod
    def good(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp("town")
        return judge_files(signalised_grid(), folder, density=4, seconds=200.0)

    @pytest.fixture
    def trace(self, good):
        return copy.deepcopy(good[0])

    @pytest.fixture
    def export(self, good):
        return copy.deepcopy(good[1])

    def test_it_imports_nothing_of_trackwright(self):
        nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))))
        names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        names |= {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
        assert names == {"dataclasses", "json", "numpy", "pathlib", "shapely"}

    @pytest.mark.parametrize(
        ("offset", "turn", "height", "count"),
        [
            *[(4.4, 1, 0, 1), (4.6, 1, 0, 0), (1.7j, -1, 0, 1), (1.9j, -1, 0, 0)],
            *[(3.1, 1j, 0, 1), (3.2, 1j, 0, 0), (0, 1, 5, 0)],
        ],
    )
    def test_on_bodies_that_overlap(self, trace, offset, turn, height, count):
        trace.places[9, :2] = 900, 900 + offset * trace.forwards[9, 0]
        trace.forwards[9, 1] = turn * trace.forwards[9, 0]
        trace.heights[9, 1] += height
        assert len(checker.overlaps(trace)) == count

    def test_on_cars_that_go_by_the_wrong_light(self, trace, export):
        trace.times += 20.0
        assert len(checker.red_entries(trace, export)) > 50

    def test_on_cars_that_take_stop_signs_for_green_lights(self, trace, export):
        for line in export["stop_lines"]:
            line["control"] = "stop"
        assert len(checker.rolled_stops(trace, export)) > 50

    @pytest.mark.parametrize(("name", "change"), [("places", 0.4j), ("heights", 1.0)])
    def test_on_a_jump(self, trace, name, change):
        getattr(trace, name)[500:, 3] += change * (
            trace.forwards[500, 3] if name == "places" else 1
        )
        assert checker.jumps(trace) == ["jump: car 3 at 49.90 s"]

    def test_on_a_car_that_stands(self, trace):
        trace.places[100:, 2] = trace.places[100, 2]
        assert [fault[:17] for fault in checker.long_stands(trace)] == ["long stand: car 2"]

    @pytest.mark.parametrize(("portals", "count"), [([], 2), ([30j], 2), ([0j], 0)])
    def test_on_a_car_that_is_away_where_no_portal_is(self, trace, export, portals, count):
        export["portal_places"] = [trace.places[499, 3] + each for each in portals]
        trace.places[500:503, 3] = np.nan
        assert len(checker.all_faults(trace, export)) == count

    @pytest.mark.parametrize(
        ("y", "z", "parts"),
        [
            (3.2, 0, []),
            (3.4, 0, ["wheel"] * 2),
            (3.6, 0, ["centre", "wheel", "wheel"]),
            (0.0, 0.4, ["centre"]),
        ],
    )
    def test_on_a_car_off_the_paving(self, y, z, parts):
        one = np.ones((1, 1))
        trace = checker.Trace(np.zeros(1), one * complex(40, y), one * z, one + 0j, one)
        faults = checker.off_paving(trace, paved(compile_roads(star())))
        assert [fault.split()[0] for fault in faults] == parts
