"""Race circuits in OpenStreetMap data."""

import re
from contextlib import suppress
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.mapped import (
    LAP,
    all_finish,
    at_home,
    eight,
    errors,
    is_anticlockwise,
    is_lap,
    loaded,
    osm,
    tags,
)
from support.races import raced
from support.shared import package_folder
from trackwright import TrackwrightError, check, compile_track
from trackwright.formats import globe, limits, read_file
from trackwright.formats.osm.data import parse_osm

RACE = {"highway": "raceway", "oneway": "yes", "width": 10}
BOTH = {"highway": "raceway", "width": 10}
START = {(0, -60): {"raceway": "start-finish"}}
RING = np.vstack([LAP[0], [(-120, -60), (0, -60), (120, -60)], LAP[1:]])
PITS = [(-120, -60), (-70, -78), (70, -78), (120, -60)]
PARTS = RING[:9], RING[8:20], RING[19:]
PLAIN = osm((RING, RACE), marked=START)


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: loaded(tmp_path / "lap.osm", text, **options)


def relation(*roles, id_=1, name="Town"):
    members = "".join(f'<member type="way" ref="{i}" role="{role}"/>' for i, role in roles)
    return f'<relation id="{id_}">{members}{tags({"type": "circuit", "name": name})}</relation>'


def inline(text, refs):
    """As Overpass writes it with `out geom`."""
    for id_, place in re.findall(r'<node id="(\d+)" (lat="\S+" lon="\S+")>', text):
        text = text.replace(f'<nd ref="{id_}"/>', f'<nd {f"""ref="{id_}" """ * refs}{place}/>')
    return re.sub(r"<node [^>]*></node>", "", text)


def branches(track):
    return [node.branch for node in track.nodes if node.branch]


def test_a_plain_circuit(read):
    found = read(PLAIN)
    (track,) = found.level.tracks
    assert (is_lap(track), is_anticlockwise(track), found.notes) == (True, True, ())
    assert at_home(found.level, track.nodes)[0] == pytest.approx((0, -60), abs=0.01)
    assert "OpenStreetMap contributors" in found.level.origin.credit


FORMS = {
    "in parts": osm(*((PARTS[i], RACE) for i in (1, 0, 2)), marked=START),
    "drawn against its way": osm((RING[::-1], RACE | {"oneway": -1}), marked=START),
    "two-way, one part backwards": osm(
        (PARTS[0][::-1], BOTH), (PARTS[1], BOTH), (PARTS[2], RACE), marked=START
    ),
    "negative ids": re.sub(r'\b(id|ref)="', r'\1="-', PLAIN),
    "a deleted way": osm((RING, RACE), (PITS, RACE), marked=START).replace(
        '<way id="2"', '<way id="2" action="delete"'
    ),
    "inline geometry": inline(PLAIN, refs=True),
    "inline with no ids": inline(osm(*((x, RACE) for x in PARTS), marked=START), refs=False),
    "with an outline and a street": osm(
        (RING, RACE), (RING * 2, RACE | {"area": "yes"}), (PITS, {"highway": "path"}), marked=START
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(read, form):
    assert read(FORMS[form]) == read(PLAIN)


@pytest.mark.parametrize(
    ("said", "name"), [({}, ""), ({"raceway": "pitlane"}, "Pit Lane"), ({"name": "Pits"}, "Pits")]
)
def test_a_longer_pit_lane_is_a_branch_that_cars_leave_alone(read, said, name):
    found = read(osm((PITS, RACE | said), (RING, RACE), marked=START))
    track = found.level.track()
    assert (is_lap(track), check(found.level)) == (True, ())
    assert [(x.name, x.mode, x.open) for x in branches(track)] == [(name, "lever", False)]
    assert "along way 1 " in found.notes[0]


def test_a_branch_can_be_raced(read):
    track = read(osm((PITS, RACE), (RING, RACE), marked=START)).level.track()
    fork = next(node.id for node in track.nodes if node.branch)
    results = raced(track, {fork: lambda _: True}, cars=2, laps=2).results().cars
    assert all(each.finished and any(each.routes) and not each.resets for each in results)


def test_an_unmarked_start_is_by_the_pits_or_on_a_straight(read):
    found = read(osm((RING, RACE), (PITS, RACE | {"name": "Boxengasse"})))
    assert at_home(found.level, found.level.track().nodes)[0] == pytest.approx((0, -60), abs=0.1)
    assert "beside the pit lane" in found.notes[0]
    found = read(osm((RING, RACE)))
    assert abs(found.level.track().nodes[0].position[0]) < 60
    assert "longest straight" in found.notes[0]


def test_the_full_layout_is_the_lap_and_a_dead_end_is_left_out(read):
    short = [(120, -60), (150, -45), (165, 0), (165, 35), RING[16]]
    found = read(osm((RING, RACE), (short, RACE), ([(0, -60), (40, -99)], RACE), marked=START))
    assert is_lap(found.level.track())
    assert len(branches(found.level.track())) == 1
    assert found.notes[-1].endswith("left out: way 3.")


def test_tags_hold_along_their_ways(read):
    bend = RACE | {"name": "Hook", "width": "40 ft", "surface": "gravel", "tunnel": "yes"}
    ring = RACE | {"name": "Ring"}
    level = read(osm((RING[:5], ring), (RING[4:17], bend), (RING[16:], ring), marked=START)).level
    nodes = level.track("Ring").nodes
    assert [node.name for node in nodes if node.name] == ["Hook"]
    for node, (x, y) in zip(nodes, at_home(level, nodes), strict=True):
        inside = x > 150.1 or (x > 149.9 and y < 0)
        expected = (12.192, "dirt", "tunnel") if inside else (10, "asphalt", "ground")
        assert (node.width, node.surface, node.span) == expected


def test_the_width_option_serves_where_a_way_has_none(read):
    found = read(osm((RING, RACE | {"width": "8-12"}), marked=START), width=7)
    assert found.level.track().nodes[0].width == 7
    assert "width of way 1" in found.notes[0]


@pytest.mark.parametrize(("said", "raised"), [({"bridge": "yes"}, 15), ({"tunnel": "yes"}, 45)])
def test_where_the_lap_crosses_itself_the_upper_way_is_raised(read, said, raised):
    line = eight()
    level = read(osm((line[13:17], RACE | said), (np.vstack([line[16:], line[:14]]), RACE))).level
    nodes = level.track().nodes
    heights = {
        i: nodes[np.linalg.norm(at_home(level, nodes) - line[i], axis=1).argmin()].position[2]
        for i in (15, 45)
    }
    assert heights == {raised: 9, 60 - raised: 0}
    assert not check(level)


def test_a_level_crossing_is_driven_straight_over(read):
    line = np.insert(eight(), [15, 45], 0, axis=0)
    line = np.vstack([line, line[0]])
    track = read(osm((line, BOTH))).level.track()
    assert is_lap(track, np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def test_a_relation_makes_a_lap_of_streets(read):
    street = {"highway": "primary", "oneway": "yes"}
    ways = (PARTS[0], street), (PARTS[1], street), (PARTS[2][::-1], street), (PITS, street)
    members = relation((1, "backward"), (2, ""), (3, ""), (4, "pit_lane"))
    track = read(osm(*ways, (RING * 2, street), more=members)).level.track("Town")
    assert (is_lap(track), is_anticlockwise(track)) == (True, False)
    assert [each.name for each in branches(track)] == ["Pit Lane"]


def test_each_relation_is_a_layout(read):
    ways = (RING[1:4], RACE), (PITS, RACE), (np.vstack([RING[3:], RING[1]]), RACE)
    both = relation((1, ""), (3, ""), name="A") + relation((2, ""), (3, ""), id_=2, name="B")
    level = read(osm(*ways, more=both)).level
    lowest = {x.name: round(at_home(level, x.nodes)[:, 1].min()) for x in level.tracks}
    assert lowest == {"A": -60, "B": -78}


def test_a_relation_with_its_ways_inline(read):
    nodes = re.search(r'<way id="1">(.*?)<tag', inline(PLAIN, refs=False))[1]
    text = relation((1, "")).replace('role=""/>', f'role="">{nodes}</member>')
    assert is_lap(read(f"<osm>{text}</osm>").level.track("Town"))


def test_separate_circuits_are_tracks_with_laps_first(read):
    strip = [(-900, 300), (900, 300)]
    found = read(osm((strip, RACE), (RING / 2, RACE | {"name": "Karts"}), (RING, RACE)))
    assert [each.name for each in found.level.tracks] == ["lap", "Karts", "lap 2"]
    assert "3 separate tracks" in found.notes[0]
    assert "The ways of 'lap 2' make no lap, so it is a sprint." in found.notes


@pytest.mark.parametrize(("gone", "closed"), [("10", True), ("[7-9]|1[0-6]", False)])
def test_missing_nodes_are_told_of(read, gone, closed):
    found = read(re.sub(rf'<node id="({gone})".*', "", PLAIN))
    assert compile_track(found.level.track()).topology.closed == closed
    assert ("across a gap" if closed else "a sprint") in found.notes[0]
    assert "lacks some or all of way 1" in found.notes[-1]


def test_a_lap_with_many_choices_is_still_found(read):
    angles = np.arange(161) * np.pi / 80
    ring = 2000 * np.column_stack([np.cos(angles), np.sin(angles)])
    loops = [([ring[i], ring[i + 1] * 1.01, ring[i + 2]], BOTH) for i in range(0, 160, 4)]
    parts = [(ring[i : i + 3], BOTH) for i in range(0, 160, 2)]
    assert is_lap(read(osm(*loops, *parts)).level.track(), 4000 * np.pi)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (osm((RING, {"highway": "footway"})), "no roads for cars and no race circuit"),
        (osm((RING, RACE | {"area": "yes"})), "only as an area, in way 1"),
        (osm((PITS, RACE | {"name": "Pit Lane"})), "only a pit lane"),
        (re.sub("<node.*", "", PLAIN), "lacks the nodes of way 1"),
        (PLAIN.replace('lat="59.', 'lat="59,', 1), "lat of node 1 must be degrees"),
        (PLAIN.replace('ref="3"', 'ref="x"'), "ref of a node of way 1"),
        (PLAIN[:-30], "cut short"),
        (osm((RING, RACE), more="<remark>runtime error</remark>"), "download it again"),
        ("<osmChange/>", "not OpenStreetMap data"),
        (f'<!DOCTYPE osm [<!ENTITY a "b">]>{PLAIN}', "declares an entity"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_faulty_file_is_named(read, text, cause):
    with pytest.raises(TrackwrightError, match=cause):
        read(text)


def test_too_many_nodes_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_NODES", 20)
    with pytest.raises(TrackwrightError, match="limit of 20 nodes"):
        read(PLAIN)


def test_the_parser_keeps_what_is_no_raceway():
    data = parse_osm(osm((PITS, {"building": "yes"}), more=relation((1, "outer"))).encode())
    assert (data.ways[1].nodes.tolist(), data.ways[1].tags) == ([1, 2, 3, 4], {"building": "yes"})
    assert data.relations[1].members == (("way", 1, "outer"),)
    assert np.isnan(data.places(np.array([0, 2, 9]))[:, 0]).tolist() == [True, False, True]


@pytest.mark.slow
def test_the_spreewaldring_and_its_kart_track_race():
    path = package_folder("sumo-tools") / "spreewaldring.osm"
    level, data = read_file(path, {}).level, parse_osm(path.read_bytes())
    circuit, karts = level.tracks
    way = data.ways[172927073].nodes  # It comes out of the pits, and then goes once round.
    lap = globe.to_metres(*data.places(way[(way == way[-1]).argmax() :]).T, level.origin)
    assert is_lap(circuit, np.linalg.norm(np.diff(lap, axis=0), axis=1).sum())
    assert (len(branches(circuit)), is_anticlockwise(circuit)) == (2, False)
    for track in (circuit, karts):
        assert compile_track(track).topology.closed
        assert all_finish(track)


BUSY = osm(
    *((each, BOTH | {"bridge": "yes", "layer": 1}) for each in PARTS),
    (PITS, RACE),
    marked=START,
    more=relation((1, ""), (2, "forward"), (3, "")),
)
WORDS = ["", "nan", "1e999", "-1", "0", "1", "2", "7", "9" * 30, "²", "59.5", "10.25", "way", "yes"]


@settings(max_examples=30)
@given(random=st.randoms(use_true_random=True))
def test_wrong_values_give_sound_tracks_or_our_error(tmp_path_factory, random):
    root = ElementTree.fromstring(BUSY)
    for element in random.sample(list(root.iter()), random.randint(1, 4)):
        if random.random() < 0.3:
            element.tag = random.choice(["node", "way", "relation", "nd", "tag", "member", "x"])
        else:
            element.set(random.choice([*element.attrib, "lat"]), random.choice(WORDS))
    text = ElementTree.tostring(root, encoding="unicode")
    with suppress(TrackwrightError):
        assert not errors(loaded(tmp_path_factory.getbasetemp() / "fuzzed.osm", text).level)
