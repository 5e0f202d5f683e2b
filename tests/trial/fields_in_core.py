"""Run by `test_new_field.py`, on a copy of the tree that has the trial fields."""

import json
from dataclasses import replace
from importlib.resources import files
from itertools import count

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.shared import ROOT
from support.towns import star
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Level, check, load, save
from trackwright.canonical import canonical
from trackwright.city import edits as road_edits
from trackwright.city.fixes import FIXES
from trackwright.city.presets import with_preset
from trackwright.track import edits
from trackwright.track.reshape import resample

VERSION_1 = ROOT / "tests" / "fixtures" / "version1"


def straight():
    """Nodes 1 to 5, 100 m apart. From 2 to 4 it is sand, and it tilts by a degree in 10 m."""
    track = sprint([(100 * i, 0) for i in range(5)])
    for node in track.nodes:
        sand = {"ground": "wet_sand", "cap": 20.0} if node.id in (2, 3) else {}
        track = with_node(track, node.id, tilt=node.position[0] / 10, **sand)
    return track


def links(track):
    """The ground and the limit at the middle of each link, by that point."""
    nodes, found = {node.id: node for node in track.nodes}, {}
    for node in track.nodes:
        for to in edits.targets(node):
            owner = node if to == node.next else nodes[to]
            middle = [(a + b) / 2 for a, b in zip(node.position, nodes[to].position, strict=True)]
            found[tuple(middle)] = owner.ground, owner.cap
    return found


@given(st.floats(3.0, 150.0))
def test_resample_blends_measures_and_keeps_stretches(spacing):
    track = resample(straight(), range(1, 6), spacing, count(6))
    for node in track.nodes:
        assert (node.tilt, node.verge) == pytest.approx((node.position[0] / 10, 1.0))
    for (x, _, _), found in links(track).items():
        assert found == (("wet_sand", 20.0) if 100 < x < 300 else ("tar", None))
    assert 3 not in {node.id for node in track.nodes}


@pytest.mark.parametrize("own", [{"flag": True}, {"note": "Harbour"}])
def test_resample_keeps_a_node_with_a_value_of_its_own_and_does_not_spread_it(own):
    track = resample(with_node(straight(), 3, **own), range(1, 6), 10.0, count(6))
    assert [node.id for node in track.nodes if node.flag or node.note] == [3]


def test_new_nodes_take_after_their_neighbours():
    track = with_node(with_node(straight(), 2, flag=True, verge=3.0), 5, ground="wet_sand")
    made = {
        (15.0, 2.0, "wet_sand"): edits.insert(track, {(2, 3): 9}),
        (10.0, 3.0, "wet_sand"): edits.fork(track, 2, (150.0, 40.0, 0.0), 9),
        (40.0, 1.0, "wet_sand"): edits.extend(track, 5, (500.0, 0.0, 0.0), 9),
    }
    for wanted, each in made.items():
        new = edits.node_of(each, 9)
        assert (new.tilt, new.verge, new.ground, new.flag) == (*wanted, False)


def test_the_link_into_a_branch_is_the_branchs():
    track = with_branch(straight(), 2, [(200, 40)], 4)
    assert edits.node_of(edits.insert(track, {(2, 6): 9}), 9).ground == "tar"


@given(st.sets(st.integers(1, 8)), st.booleans())
def test_reverse_leaves_each_stretch_where_it_lies(sandy, closed):
    track = ring(8, tilt=5.0) if closed else with_node(ring(8, tilt=5.0), 8, next=None)
    track = with_branch(track, 2, [(30, 50), (0, 50), (-30, 50), (-60, 30)], 5)
    for id_ in (*sandy, 10):
        track = with_node(track, id_, ground="wet_sand")
    turned = edits.reverse(track)
    assert links(turned) == links(track)
    assert {node.tilt for node in turned.nodes[:8]} == {-5.0}


def test_roads_keep_a_value_through_their_edits():
    roads = star()
    roads = replace(roads, links=tuple(replace(each, kerb=1.0) for each in roads.links))
    roads = road_edits.split(roads, {roads.links[0]: [(0.5, 99)]})
    roads = road_edits.change(roads, roads.links, lambda link: with_preset(link, "dirt"))
    assert {each.kerb for each in road_edits.flip(roads, roads.links).links} == {1.0}


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"tilt": 61.0}, "a tilt from -60 to 60°"),
        ({"verge": float("nan")}, "a verge from 0 to 10,000 km"),
        ({"ground": "ice"}, "a ground of tar or wet_sand"),
        ({"cap": 1e-9}, "a cap above 0"),
        ({"cap": float("nan")}, "a cap above 0"),
        ({"note": 3}, "nodes[2].note must be text"),
    ],
)
def test_a_bad_value_is_named_with_its_node(values, words):
    (found,) = check(Level((with_node(straight(), 3, **values),)))
    assert (found.code, found.nodes) == ("bad_value", (3,))
    assert words in found.message


def test_every_part_is_checked_and_a_road_can_be_reset():
    track = with_branch(straight(), 2, [(200, 40)], 4, toll=10)
    track = replace(track, vehicle=replace(track.vehicle, height=0.0))
    roads = star()
    waypoints = (*roads.waypoints[:-1], replace(roads.waypoints[-1], island=-1.0))
    links = (replace(roads.links[0], kerb=3.0), *roads.links[1:])
    faulty = replace(roads, waypoints=waypoints, links=links, walkers=100)
    said = " ".join(x.message for x in check(Level((track,), faulty)) if x.code == "bad_value")
    assert all(name in said for name in ("toll", "height", "island", "kerb", "walkers"))
    assert FIXES["bad_value"].mend(faulty, (), iter(())) == replace(roads, walkers=99)


def test_lengths_follow_an_engines_units_and_fit_the_schema(tmp_path):
    level = Level((with_node(straight(), 2, verge=2.5),))
    save(level, tmp_path / "level.json", axes="unreal")
    document = json.loads((tmp_path / "level.json").read_text("utf-8"))
    first, second = document["tracks"][0]["nodes"][:2]
    assert (second["verge"], second["cap"], second["tilt"]) == (250, 2000, 10)
    assert document["version"] == 2
    assert not {"tilt", "verge", "ground", "cap", "flag", "note"} & first.keys()
    assert load(tmp_path / "level.json") == level
    schema = json.loads(
        files("trackwright.formats").joinpath("level.schema.json").read_text("utf-8")
    )
    jsonschema.validate(document, schema)
    second["ground"] = "ice"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, schema)


def test_a_level_that_uses_nothing_new_is_written_as_before(tmp_path):
    save(load(VERSION_1 / "level.tmx"), tmp_path / "level.json", derived=False)
    assert (tmp_path / "level.json").read_bytes() == (VERSION_1 / "authored.json").read_bytes()


def test_the_canonical_record_has_only_what_is_set():
    assert "tilt" not in json.dumps(canonical([ring()]))
    assert canonical([with_node(ring(), 2, note="A")]) == canonical([ring()])
    assert canonical([with_node(ring(), 2, tilt=1.0)]) != canonical([ring()])
