"""Whatever an artist draws is raced to the end, and an old level takes about as long as ever."""

import cmath
import json
import math
from dataclasses import replace

import numpy as np
import pytest

from support.drawings import SLOT_CAR_SIZE, drawing, scribble
from support.pit_lanes import with_pit_lane
from support.races import BLOCKS, events, furthest_off_road, horseshoe, raced, with_shortcut
from support.shared import ROOT, slow_except
from support.tracks import circuit, with_branch, with_node
from trackwright import (
    VEHICLES,
    Level,
    Race,
    TrackwrightError,
    load,
    save,
)
from trackwright.cli import main


def seeds(quick, count):
    rest = [each for each in range(count) if each not in quick]
    return [*quick, *(pytest.param(each, marks=pytest.mark.exhaustive) for each in rest)]


def smooth(track, **changes):
    return replace(track, shape="smooth", keep_optimal=True, **changes)


def cleanly_raced(track, **settings):
    race = raced(track, **{"cars": 4, "laps": 2, "competence": (0.8, 1.0), **settings})
    for car in race.results().cars:
        assert (car.finished, car.resets, len(car.lap_times)) == (True, 0, race.laps)
    assert furthest_off_road(race.recording(), race.geometry).max() <= track.run_off
    return race


@pytest.mark.parametrize("seed", seeds(range(4), 80))
def test_a_drawn_track_with_hills_banks_corners_and_a_branch_is_raced_cleanly(seed):
    preset = sorted(VEHICLES)[seed % 4]
    track = drawing(seed, preset, hills=1, banks=30, corners=0.15, branch=True)
    race = raced(track, cars=4, laps=1, seed=seed, competence=(0.8, 1.0))
    assert all(each.finished for each in race.results().cars)
    assert not events(race.recording(), "reset")


# The quick seed has a knot that no car can turn in, where each has to be put back beyond it.
@pytest.mark.parametrize("seed", seeds([178], 250))
def test_every_car_finishes_a_scribble(seed):
    race = raced(scribble(seed), cars=4, laps=2, seed=seed)
    pinched = any(each.code == "pinched_bend" for each in race.geometry.diagnostics)
    for car in race.results().cars:
        assert (car.finished, len(car.lap_times)) == (True, race.laps)
        assert car.resets <= (2 * race.laps if pinched else 0)


TIGHTER_THAN_THE_LOCK = pytest.param(
    73, marks=pytest.mark.xfail(strict=True, reason="cars run wide of a 3 m radius, onto a branch")
)


@pytest.mark.parametrize("seed", [*slow_except([13, 65, 86], 13), TIGHTER_THAN_THE_LOCK])
def test_a_pinched_hairpin_is_driven_round_and_not_cut(seed):
    for draw in (seed, 0):
        race = raced(scribble(seed), cars=4, laps=2, seed=draw)
        assert "pinched_bend" in {each.code for each in race.geometry.diagnostics}
        assert not events(race.recording(), "cut")


@pytest.mark.parametrize("joins", slow_except([10, 60, 100, 150], 100))
@pytest.mark.parametrize("leaves", slow_except([10, 60, 100, 150], 10, 150))
def test_a_branch_leaves_and_joins_at_any_angle(leaves, joins):
    points = [(0, 0), (100, 0), (300, 0), (400, 0), (450, 80), (200, 160), (-50, 80)]
    first = 100 + cmath.rect(60, -math.radians(leaves))
    last = 300 - cmath.rect(60, math.radians(joins))
    way = [(first.real, first.imag), (200, -110), (last.real, last.imag)]
    track = with_branch(circuit(points), 2, way, 3, mode="chance", probability=0.5)
    (branch,) = cleanly_raced(smooth(track)).results().branches
    assert 0 < branch.taken < branch.visits == 8


@pytest.mark.parametrize(("preset", "size"), [("touring", 1.0), ("model", SLOT_CAR_SIZE)])
def test_a_car_that_pits_on_every_lap_counts_each_at_the_line(preset, size):
    track = with_pit_lane("smooth")
    nodes = [
        replace(
            node,
            position=tuple(size * each for each in node.position),
            width=size * node.width,
            branch=node.branch and replace(node.branch, probability=1.0),
        )
        for node in track.nodes
    ]
    track = smooth(track, nodes=tuple(nodes), vehicle=VEHICLES[preset], run_off=3 * size)
    recording = cleanly_raced(track, cars=2, laps=3).recording()
    times = np.arange(len(recording.positions)) * recording.step
    laps = events(recording, "lap")
    assert len(laps) == 6
    for lap in laps:
        x, y, _ = (np.interp(lap.time, times, each) for each in recording.positions[:, lap.car].T)
        assert abs(x) < 2 * size
        assert y < -15 * size


def test_results_and_messages_name_nodes_and_branches(tmp_path, capsys):
    track = with_node(with_node(with_pit_lane("smooth"), 10, name="Entry"), 2, name="Exit")
    save(Level((track,)), path := tmp_path / "pits.json")
    command = ["race", str(path), "--cars", "4", "--laps", "1"]
    assert main(command) == 0
    cars, branches = capsys.readouterr().out.split("Fork")
    assert "Pit Lane" in cars
    assert "Pit Lane  10 (Entry)  2 (Exit)" in branches
    assert main([*command, "--json"]) == 0
    (lane,) = json.loads(capsys.readouterr().out)["branches"]
    assert (lane["name"], lane["fork_name"], lane["merge_name"]) == ("Pit Lane", "Entry", "Exit")
    with pytest.raises(TrackwrightError, match=r"Node 10 \(Entry\) is not a fork with a lever"):
        Race(track).set_lever(10, True)
    with pytest.raises(TrackwrightError, match=r"Cannot race.*2 \(Exit\)"):
        Race(with_node(track, 2, bank=75.0))


def case(name):
    path = ROOT.parent / "shared" / "cases" / f"{name}.json"
    if not path.exists():
        pytest.skip("Needs the levels in ../shared/cases.")
    return load(path).track()


@pytest.mark.parametrize("name", ["merge_at_100_degrees", "pit_lane", "check_ok_race_refuses"])
def test_a_level_that_the_first_release_refused_races_as_it_is_and_smooth(name):
    cleanly_raced(case(name))
    cleanly_raced(smooth(case(name)))


# A lone driver of competence 1, and then one of 0.5, took these times in the first release.
@pytest.mark.parametrize(
    ("track", "times"),
    [
        (with_shortcut(mode="chance"), [121.6, 136.9]),
        (replace(circuit(BLOCKS), vehicle=VEHICLES["formula"]), [82.3, 93.4]),
        (replace(horseshoe(), vehicle=VEHICLES["kart"]), [139.1, 156.4]),
    ],
)
def test_an_old_level_is_raced_in_about_the_times_of_the_first_release(track, times):
    races = (raced(track, cars=1, laps=2, seed=3, competences=[each]) for each in (1.0, 0.5))
    assert [each.results().cars[0].time for each in races] == pytest.approx(times, rel=0.05)
