"""A level on the edge of an error is sound for every command and function, or for none."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackwright as tw
from support.towns import star, town
from support.tracks import ring, sprint, with_branch, with_node
from trackwright.cli import main
from trackwright.precision import (
    stored,
    stored_heading,
    stored_headings,
    stored_number,
    stored_numbers,
)


def pivoting_triangle(width=9.0, turned=17.0, centre=(310.7, -42.3)):
    """Each corner fans round one point of the inner edge, so that edge has no length there."""
    nodes = []
    for corner in range(3):
        bearing = turned + 120.0 * corner
        pivot = complex(*centre) + 60.0 * np.exp(1j * math.radians(bearing))
        for outward in (bearing + each for each in (-60.0, -20.0, 20.0, 60.0)):
            at, id_ = complex(pivot + width / 2.0 * np.exp(1j * math.radians(outward))), len(nodes)
            position = (at.real, at.imag, 0.0)
            nodes.append(tw.Node(id_, position, width, heading=outward + 90, next=(id_ + 1) % 12))
    return tw.Track("Fans", 0, tuple(nodes))


def with_light(green):
    roads = star(control="light")
    return replace(roads, waypoints=tuple(replace(x, green=green) for x in roads.waypoints))


TRACKS = {
    "pivots": (pivoting_triangle(), None),
    "a line that rounds to the edge": (with_node(ring(), 3, racing_line=1.000001), None),
    "a chance that rounds to 1": (
        with_branch(ring(), 3, [(0, 60)], 11, mode="chance", probability=1.000001),
        None,
    ),
    "a width that rounds to 0": (with_node(ring(), 3, width=1e-6), "bad_value"),
    "a grip that rounds to 0": (replace(ring(), vehicle=tw.Vehicle(grip=1e-6)), "bad_value"),
    "nodes that round together": (
        sprint([(4000, 0), (4100, 0), (4100.0003, 0), (4200, 0)]),
        "zero_length_sector",
    ),
}
TOWNS = {
    "a green that rounds to 1 s": (with_light(0.999999), None),
    "a limit that rounds to the fastest": (star(speed_limit=150.00001), None),
    "lanes that round to no width": (star(lane_width=1e-6), "bad_value"),
    "waypoints that round together": (
        town([(40000, 0), (40100, 0), (40100.003, 0), (40200, 0)], [(1, 2), (2, 3), (3, 4)]),
        "zero_length_link",
    ),
}


def errors(level):
    return [(each.code, each.nodes) for each in tw.check(level) if each.severity == "error"]


@pytest.fixture
def statuses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(level, *lines):
        tw.save(level, "level.json", allow_errors=True)
        lines = ("check", "info", "convert out.json", "convert out.tmx", *lines)
        return {main([name, "level.json", *rest]) for name, *rest in map(str.split, lines)}

    return run


@pytest.mark.parametrize(("track", "code"), TRACKS.values(), ids=TRACKS)
def test_a_track_has_one_verdict(statuses, track, code):
    level = tw.Level((track,))
    tw.write_run(tw.Run([0.0, 1.0], [node.position for node in track.nodes[:2]]), "run.csv")
    assert [code for code, _ in errors(level)][:1] == ([code] if code else [])
    assert errors(stored(level)) == errors(level), "as a Blender scene holds it"
    lines = ("line", "score run.csv", "race --cars 1 --laps 1")
    assert statuses(level, *lines) == {1 if code else 0}


@pytest.mark.parametrize(("roads", "code"), TOWNS.values(), ids=TOWNS)
def test_roads_have_one_verdict(statuses, roads, code):
    level = tw.Level(roads=roads)
    assert [code for code, _ in errors(level)][:1] == ([code] if code else [])
    assert errors(stored(level)) == errors(level), "as a Blender scene holds it"
    assert statuses(level, "traffic --cars 1 --seconds 1") == {1 if code else 0}
    assert bool(tw.cars_that_fit(roads)) == (not code)
    if not code:
        assert all(tw.compile_roads(roads).link_lengths), "no road is left out of an export"


@given(st.floats(4, 14), st.floats(0, 120), st.tuples(st.floats(-900, 900), st.floats(-900, 900)))
def test_every_point_of_a_pivoting_road_is_on_it(width, turned, centre):
    given_track = pivoting_triangle(width, turned, centre)
    for track in (given_track, stored(given_track)):
        geometry = tw.compile_track(track)
        assert geometry.diagnostics == ()
        middles = geometry.sectors.corners.mean(axis=1)
        assert tw.Locator(geometry).locate_many(middles).sector.tolist() == list(range(12))


def test_gates_that_really_cross_are_still_an_error():
    track = pivoting_triangle()
    wider = replace(track, nodes=tuple(replace(node, width=9.1) for node in track.nodes))
    assert {code for code, _ in errors(tw.Level((wider,)))} == {"twisted_sector"}


def test_arrays_round_as_single_numbers_do():
    random = np.random.default_rng(1)
    values = random.normal(size=3000) * 10.0 ** random.integers(-7, 9, 3000)
    edges = [99.999995, 999.99995, 9999999.5, 180.0, -180.0, -179.9996, 0.0005]
    values = np.concatenate([values, values.round(6), values.round(4), edges])
    assert stored_numbers(values).tolist() == list(map(stored_number, values.tolist()))
    assert stored_headings(values).tolist() == list(map(stored_heading, values.tolist()))


@pytest.mark.parametrize("sequence", [list, np.array])
def test_a_track_of_lists_or_arrays_is_rounded_and_raced_as_one_of_tuples(sequence):
    track = ring(8, 40.0)
    loose = replace(track, nodes=[replace(x, position=sequence(x.position)) for x in track.nodes])
    assert stored(loose) == stored(track) != track
    races = [tw.Race(each, tw.RaceSettings(cars=2, laps=1)) for each in (track, loose)]
    for race in races:
        race.run()
    assert np.array_equal(*(race.recording().positions for race in races))
