"""What a game's level holds for traffic."""

import difflib
import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely

from support.junction_towns import motorway, tangle
from support.paths import game_file
from support.towns import TOWNS, grid, star, starting_at
from trackwright import Level, save, track_from_roads


def derived(roads, *tracks, axes="blender"):
    return json.loads(game_file(Level(tracks, roads), axes))["roads"]["derived"]


@pytest.mark.parametrize("roads", [star(lanes=2), TOWNS["roundabout"](), tangle(1), tangle(2)])
def test_turns_conflict_where_cars_would_touch_and_not_where_they_are_far_apart(roads):
    found = derived(roads)
    turns, conflicts = found["turns"], found["conflicts"]
    lines = [shapely.linestrings(turn["points"]) for turn in turns]
    assert any(conflicts)
    for a, b in combinations(range(len(turns)), 2):
        assert (b in conflicts[a]) == (a in conflicts[b])
        if turns[a]["from"] != turns[b]["from"] and lines[a].distance(lines[b]) < 1.8:
            assert b in conflicts[a]
        if lines[a].distance(lines[b]) > 8.0:
            assert b not in conflicts[a]


def test_speeds_can_be_braked_to_and_suit_the_bends():
    found = derived(TOWNS["irregular_town"]())
    for way in found["lanes"] + found["turns"]:
        assert way["stations"][-1] == pytest.approx(way["length"], rel=0.02)
        assert (-np.diff(np.square(way["speeds"])) <= 9.0 * np.diff(way["stations"]) + 0.3).all()
    assert all(max(x["speeds"]) <= x["speed_limit"] for x in found["lanes"])
    assert np.median([min(x["speeds"]) / x["speed"] for x in found["turns"]]) == pytest.approx(
        1.0, abs=0.02
    )


def test_cars_start_where_they_may_and_enter_at_portals():
    lanes = derived(starting_at(star(), {2}))["lanes"]
    assert [x["name"] for x in lanes if x["starts"]] == ["2-1.0"]
    assert {x["waypoints"][0] for x in derived(motorway())["lanes"] if x["entrance"]} == {1, 6}


def test_lengths_follow_the_units():
    metres, centimetres = (derived(star(), axes=x)["lanes"][0] for x in ("godot", "unreal"))
    assert metres["room"] == centimetres["room"] > 1
    for key in ("stations", "speeds", "starts"):
        assert centimetres[key] == pytest.approx(np.multiply(metres[key], 100.0))


def test_removing_one_road_changes_few_lines():
    roads = TOWNS["all_stop_grid"]()
    fewer = replace(roads, links=roads.links[:3] + roads.links[4:])
    texts = [game_file(Level((), x), "blender").decode().splitlines() for x in (roads, fewer)]
    assert 1 < sum(line.startswith("+") for line in difflib.unified_diff(*texts, n=0)) <= 30


def test_a_track_that_closes_every_street_leaves_a_game_no_lanes_and_a_saved_level_all(tmp_path):
    roads = grid(2)
    track = track_from_roads(roads, [1, 2, 4, 3])
    assert derived(roads, track)["lanes"] == []
    assert derived(roads, replace(track, traffic="share"))["lanes"]
    save(Level((track,), roads), tmp_path / "level.json")
    saved = json.loads((tmp_path / "level.json").read_bytes())["roads"]["derived"]
    assert len(saved["conflicts"]) == len(saved["turns"])
    assert saved["lanes"]
