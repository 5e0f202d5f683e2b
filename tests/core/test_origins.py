"""Levels from far-off coordinates and from the globe."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackwright as tw
from support.towns import star
from support.tracks import ring, with_branch
from trackwright.cli import main
from trackwright.formats import globe, origins

FAR = np.array([612_345.0, 5_432_100.0])
ANGLES = np.linspace(0.0, 2.0 * np.pi, 90, endpoint=False)
OVAL = np.column_stack([90.0 * np.cos(ANGLES), 55.0 * np.sin(ANGLES)]).round(3)
MARKED = replace(ring(), markers=(tw.Marker(1, "item", (100.0, 1.0, 0.5)),), cut_tolerance=4.0)
LEVEL = tw.Level((with_branch(MARKED, 2, [(30, 62, 1.5)], 9),), star())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, offset in (("near", 0.0), ("far", FAR), ("zoned", np.add(FAR, (32e6, 0.0)))):
        np.savetxt(f"{name}.csv", OVAL + offset, "%.3f", ",", header="x,y")


def answer(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", ["far.csv", "zoned.csv"])
def test_a_far_circuit_races_as_it_does_at_the_origin(capsys, name):
    near, far = (answer(capsys, "race", x, "--cars=2", "--laps=1") for x in ("near.csv", name))
    assert far == near


def test_load_moves_nothing_unasked_and_the_lap_is_right_all_the_same():
    near, far = tw.load("near.csv"), tw.load("far.csv")
    assert far.origin is None
    assert origins.positions_of(far)[:, :2] == pytest.approx(OVAL + FAR, abs=1e-6, rel=0)
    settings = tw.RaceSettings(cars=1, laps=1)
    times = [tw.Race(x.track(), settings).run().cars[0].time for x in (near, far)]
    assert times[1] == pytest.approx(times[0], abs=0.01)
    assert tw.load("far.csv", recentre=True).origin == tw.Origin((*FAR, 0.0))
    assert tw.load("near.csv", recentre=True) == near


@pytest.mark.parametrize("out", ["out.json", "out.tmx", "out.tmj"])
def test_an_export_records_the_origin_and_can_give_the_coordinates_back(capsys, out):
    assert main(["convert", "far.csv", out]) == 0
    assert "(612345, 5432100, 0) was moved" in capsys.readouterr().err
    level = tw.load(out)
    assert level.origin.position == (*FAR, 0.0)
    assert origins.positions_of(level)[:, :2].tolist() == OVAL.tolist()
    back = f"back{Path(out).suffix}"
    assert main(["convert", out, back, "--source-coordinates"]) == 0
    assert tw.load(back) == tw.load("far.csv")


def test_the_origin_is_on_the_files_axes():
    assert main(["convert", "far.csv", "out.json", "--axes", "unreal"]) == 0
    document = json.loads(Path("out.json").read_text())
    assert (document["version"], document["origin"]) == (2, {"position": [61234500, -543210000, 0]})
    assert tw.load("out.json").origin.position == (*FAR, 0.0)


def test_a_command_leaves_a_level_of_our_own_where_it_is_unless_asked():
    tw.save(tw.load("far.csv"), "far.json")
    assert main(["convert", "far.json", "same.json"]) == 0
    assert Path("same.json").read_bytes() == Path("far.json").read_bytes()
    assert main(["convert", "far.json", "moved.json", "--recentre"]) == 0
    assert tw.load("moved.json") == tw.load("far.csv", recentre=True)


def test_a_level_of_our_own_in_a_large_world_stays_where_another_file_is_moved():
    np.savetxt("part.csv", OVAL + 30_000.0, "%.3f", ",")
    tw.save(tw.load("part.csv"), "part.json")
    assert tw.load("part.json", recentre=True).origin is None
    assert tw.load("part.csv", recentre=True).origin == tw.Origin((30_000.0, 30_000.0, 0.0))


def test_traces_and_points_are_in_the_coordinates_of_the_file():
    assert main(["race", "far.csv", "--cars=1", "--laps=1", "--trace", "trace.csv"]) == 0
    assert main(["line", "far.csv", "--points", "points.csv"]) == 0
    for name in ("trace.csv", "points.csv"):
        table = np.genfromtxt(name, delimiter=",", names=True)
        middle = [(table[axis].min() + table[axis].max()) / 2.0 for axis in "xy"]
        assert middle == pytest.approx(FAR, abs=5.0, rel=0)


def test_a_long_road_that_passes_the_origin_stays():
    Path("long.csv").write_text("x,y\n9000,0\n40000,100\n90000,0\n")
    assert tw.load("long.csv", recentre=True).origin is None


def test_scaling_takes_every_length_of_the_roads_and_nothing_else():
    level = origins.scaled(replace(LEVEL, origin=tw.Origin((0, 0, 8), 50.0, 7.0)), 0.5)
    assert origins.positions_of(level) == pytest.approx(origins.positions_of(LEVEL) / 2.0)
    track, link = level.track(), level.roads.links[0]
    (fork,) = (each for each in track.nodes if each.branch)
    sizes = fork.width, fork.branch.lead, track.markers[0].size, track.run_off, track.cut_tolerance
    assert (*sizes, link.lane_width) == (5.0, 25.0, 1.5, 1.5, 2.0, 1.75)
    assert (track.vehicle, link.speed_limit) == (tw.Vehicle(), 13.9)
    assert level.origin == tw.Origin((0, 0, 4), 50.0, 7.0, 0.5)


@given(latitude=st.floats(-89.0, 89.0), longitude=st.floats(-180.0, 180.0), seed=st.integers(0, 99))
def test_the_projection_is_projs_orthographic_one(latitude, longitude, seed):
    random, earth = np.random.default_rng(seed), pyproj.Geod(ellps="WGS84")
    bearings, distances = random.uniform(0, 360, 20), random.uniform(0, 50_000, 20)
    east, north, _ = earth.fwd([longitude] * 20, [latitude] * 20, bearings, distances)
    east, north = np.array(east), np.array(north)
    origin = globe.middle_of(north, east)
    points = globe.to_metres(north, east, origin)
    theirs = pyproj.Proj(proj="ortho", ellps="WGS84", lat_0=origin.latitude, lon_0=origin.longitude)
    assert points == pytest.approx(np.column_stack(theirs(east, north)), abs=1e-4)
    assert np.abs(points).max() < 75_000
    back_north, back_east = globe.to_degrees(points, origin)
    assert max(earth.inv(east, north, back_east, back_north)[2]) < 1e-4


def test_another_origin_keeps_each_place_on_the_globe():
    level = replace(LEVEL, origin=tw.Origin((0, 0, 30), 47.0, 179.999, credit="Theirs"))
    other = tw.Origin((0, 0, 10), 47.002, -179.999, credit="Ours")
    moved = origins.rebased(level, other)
    before, after = (origins.positions_of(x) for x in (level, moved))
    places = [globe.to_degrees(before, level.origin), globe.to_degrees(after, other)]
    assert np.array(places[1]) == pytest.approx(np.array(places[0]), abs=1e-10)
    assert after[:, 2] == pytest.approx(before[:, 2] + 20.0)
    assert moved.origin == replace(other, credit="Ours; Theirs")
    for unrelated in (tw.Origin((1e5, 0, 0)), replace(other, latitude=-47.0)):
        assert origins.rebased(level, unrelated) is None


def test_an_impossible_origin_is_an_error():
    (found,) = tw.check(replace(LEVEL, origin=tw.Origin(latitude=91.0, longitude=0.0)))[:1]
    assert (found.code, "origin's latitude is 91" in found.message) == ("bad_value", True)
