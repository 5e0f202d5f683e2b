"""Exported Tiled maps: in the readers that games use, through Tiled and back, and merged."""

import json
import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pygame
import pytest

from support.levels import HOSTILE_NAMES, moved, rich_level
from support.shared import CIRCUITS, circuit_path
from support.tiled import READERS, VERSIONS, node_coordinates, read_with, resave, run_tiled
from support.tracks import ring, sprint, with_node
from trackwright import Level, TrackwrightError, check, compile_track, load, save
from trackwright.formats import map_frame
from trackwright.precision import stored

SUFFIXES = (".tmx", ".tmj")
PAIRS = [(r, s) for r in READERS for s in SUFFIXES if (r, s) != ("PyTMX", ".tmj")]


def assert_matches(found, parts):
    # Tiled keeps six digits: a twentieth of a pixel on the largest of these maps.
    np.testing.assert_allclose(found, [(each.id, *each.position) for each in parts], atol=0.013)


@pytest.mark.parametrize(("reader", "suffix"), PAIRS)
def test_every_reader_finds_the_nodes_and_waypoints(tmp_path, reader, suffix):
    level, path = rich_level(), tmp_path / f"level{suffix}"
    save(level, path, pixels_per_metre=7.5)
    nodes = [node for track in level.tracks for node in track.nodes]
    assert_matches(node_coordinates(path, [reader])[reader], nodes)
    assert_matches(node_coordinates(path, [reader], "waypoint")[reader], level.roads.waypoints)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n == "Norisring" else pytest.mark.exhaustive) for n in CIRCUITS],
)
def test_real_circuits_load_in_every_reader(tmp_path, name, suffix):
    level = load(circuit_path(name))
    save(level, tmp_path / f"lap{suffix}")
    for found in node_coordinates(tmp_path / f"lap{suffix}").values():
        assert_matches(found, level.track().nodes)


def test_what_a_game_reads(tmp_path):
    track = with_node(sprint([(0, 0), (0, 50, 2), (0, 80)]), 1, racing_line=1.0)
    save(Level((track,)), tmp_path / "a.tmj", pixels_per_metre=2)
    frame = map_frame(Level((track,)), pixels_per_metre=2)
    layers = json.loads((tmp_path / "a.tmj").read_text())["layers"]
    assert [each["name"] for each in layers] == ["Sectors", "Links", "Racing Line", "Grid", "Nodes"]
    assert len({each["color"] for each in layers}) == 5
    sector, link, line, _, node = (each["objects"][0] for each in layers)

    def world(found, shape):
        return [frame.to_world((found["x"] + p["x"], found["y"] + p["y"])) for p in found[shape]]

    def properties(found):
        return {each["name"]: (each["type"], each["value"]) for each in found["properties"]}

    assert world(sector, "polygon") == [(-5, 0), (5, 0), (5, 50), (-5, 50)]
    assert world(line, "polyline") == [(5, 0), (0, 50), (0, 80)]
    assert properties(sector)["tw_exit"] == ("float", 50)
    assert properties(line)["tw_heights"] == ("string", "0.0 2.0 0.0")
    assert properties(link) == {
        "tw_from": ("object", node["id"]),
        "tw_to": properties(node)["tw_next"],
        "tw_length": ("float", 50),
        "tw_unit_x": ("float", 0),
        "tw_unit_y": ("float", -1),
    }
    assert properties(node)["tw_prev"] == ("object", 0)


def test_the_map_keeps_to_what_strict_readers_need(tmp_path):
    save(rich_level(), tmp_path / "a.tmx")
    assert (tmp_path / "a.tmx").read_bytes().startswith(b"<?xml")
    root = ElementTree.parse(tmp_path / "a.tmx").getroot()
    ids = sorted(int(each.get("id")) for each in root.iter("object"))
    assert ids == list(range(1, int(root.get("nextobjectid"))))
    for each in root.iter("property"):
        assert each.get("name").startswith("tw_")
        assert each.get("type") in (None, "int", "float", "bool", "object")
        if each.get("type") in ("int", "object"):
            assert abs(int(each.get("value"))) < (
                2**31 if each.get("type") == "int" else ids[-1] + 1
            )
    width, height = (int(root.get(side)) * 32 for side in ("width", "height"))
    for each in root.iter("object"):
        assert 0 < float(each.get("x")) < width
        assert 0 < float(each.get("y")) < height
    for each in (*root.iter("polygon"), *root.iter("polyline")):
        assert re.fullmatch(r"0,0( -?[\d.]+,-?[\d.]+)+", each.get("points"))


MOVE_SCRIPT = """
const format = tiled.mapFormatForFile(NAME);
const map = format.read(NAME);
for (let i = 0; i < map.layerCount; i++)
    if (map.layerAt(i).name === "Nodes")
        for (const node of map.layerAt(i).objects)
            if (node.name === "7") node.pos = Qt.point(node.x + 8, node.y - 12);
format.write(map, NAME);
"""


def move_in_tiled(version, path):
    if version == "1.8":  # It runs no script from the command line, so it only saves the move.
        root = ElementTree.parse(resave(version, path, path.with_name("edit.tmx")))
        node = root.find("objectgroup[@name='Nodes']/object[@name='7']")
        node.attrib |= {"x": str(float(node.get("x")) + 8), "y": str(float(node.get("y")) - 12)}
        root.write(path.with_name("edit.tmx"))
        resave(version, path.with_name("edit.tmx"), path)
    else:
        path.with_name("move.js").write_text(MOVE_SCRIPT.replace("NAME", json.dumps(str(path))))
        run_tiled(version, "tiled", "--evaluate", path.with_name("move.js"), folder=path.parent)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("version", VERSIONS)
def test_a_node_moved_in_tiled_has_moved_and_all_else_is_intact(tmp_path, version, suffix):
    # Tiled writes fifteen digits of a property in TMJ, which is more than a scene holds.
    level = rich_level() if suffix == ".tmx" else stored(rich_level())
    path = tmp_path / f"level{suffix}"
    save(level, path)
    move_in_tiled(version, path)
    back = load(path)
    (found,) = (node.position for node in back.track().nodes if node.id == 7)
    (wanted,) = (node.position for node in moved(level, 7, 2, 3).track().nodes if node.id == 7)
    assert found == pytest.approx(wanted, abs=0.002)
    assert back == replace(
        level, tracks=(with_node(level.track(), 7, position=found), *level.tracks[1:])
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_names_stay_text(tmp_path, suffix):
    tracks = tuple(
        replace(with_node(stored(ring(6)), 1, properties={name: name, "label": name}), name=name)
        for name in HOSTILE_NAMES
    )
    path = tmp_path / f"names{suffix}"
    save(Level(tracks), path)
    assert load(path) == Level(tracks)
    for reader in (reader for reader, each in PAIRS if each == suffix):
        labels = [each.get("tw_custom_label") for *_, each in read_with(reader, path)[1]]
        assert tuple(filter(None, labels)) == HOSTILE_NAMES
    assert load(resave("1.8", path, path)) == Level(tracks)


def test_what_xml_cannot_hold_is_replaced_in_a_name(tmp_path):
    save(Level((replace(ring(6), name="a\x00b\ud800"),)), tmp_path / "a.tmx")
    assert load(tmp_path / "a.tmx").track().name == "a\ufffdb\ufffd"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_empty_level_survives(tmp_path, suffix):
    save(Level(), tmp_path / f"a{suffix}")
    assert load(tmp_path / f"a{suffix}") == Level()


def test_edits_to_properties_and_the_class_attribute(tmp_path):
    path = tmp_path / "a.tmx"
    save(Level((ring(6),)), path, pixels_per_metre=3)
    width = '<property name="tw_width" type="float" value="10"/>'
    edited = width.replace("10", "14") + '<property name="boost" type="int" value="2"/>'
    text = path.read_text().replace(width, edited, 1).replace('type="node"', 'class="node"')
    path.write_text(text)
    expected = with_node(ring(6), 1, width=14.0, properties={"boost": 2})
    assert load(path) == load(path, pixels_per_metre=50) == Level((expected,))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"tw_id" type="int" value="2"', '"tw_id" type="int" value="1"', "repeats the tw_id 1"),
        ('"tw_id" type="int" value="2"', '"other" value=""', "'Nodes', tw_id is missing"),
        ('name="2" type="node"', 'name="2"', "tw_next refers to object .* not a node"),
        ('"tw_z" type="float" value="0"', '"tw_z" type="float" value="nan"', "tw_z must be"),
        ('"tw_version" type="int" value="1"', '"tw_version" type="int" value="3"', "version 3"),
        ('metre" type="float" value="4"', 'metre" type="float" value="0"', "pixels per metre"),
    ],
)
def test_a_faulty_edit_is_named(tmp_path, old, new, cause):
    path = tmp_path / "a.tmx"
    save(Level((ring(6),)), path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(TrackwrightError, match=rf"a\.tmx: .*{cause}"):
        load(path)


ARTISTS_PARTS = [
    '<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="1" columns="0">\n'
    '  <tile id="0"/>\n </tileset>',
    '<layer id="4" name="Ground" width="2" height="2">\n'
    '  <data encoding="csv">\n1,0,\n0,1\n</data>\n </layer>',
    "<!-- Trees go on top. -->",
    '<objectgroup id="7" name="Nodes">\n  <object id="40" name="a&#10;&amp;é" x="1.5" y="2"/>\n'
    " </objectgroup>",
]
MUSIC = '<property name="music" value="harbour"/>'
ARTISTS_MAP = (
    '<map version="1.8" tiledversion="1.8.2" orientation="orthogonal" renderorder="right-down" '
    'width="2" height="2" tilewidth="16" tileheight="16" infinite="0" nextlayerid="8" '
    f'nextobjectid="41"><properties>{MUSIC}</properties>{"".join(ARTISTS_PARTS)}</map>'
)


@pytest.fixture
def painted(tmp_path):
    (tmp_path / "map.tmx").write_text(ARTISTS_MAP, "utf-8")
    return tmp_path / "map.tmx"


def test_merging_keeps_the_artists_parts_and_replaces_only_ours(painted):
    save(rich_level(), painted, pixels_per_metre=2)
    save(Level((ring(6),)), painted)
    text = painted.read_text("utf-8")
    assert all(part in text for part in (MUSIC, *ARTISTS_PARTS))
    assert 'width="2" height="2" tilewidth="16"' in text
    assert "Lanes" not in text
    assert load(painted) == Level((ring(6),))
    assert map_frame(Level(), painted).pixels_per_metre == 2
    for found in node_coordinates(painted, READERS[:2]).values():
        assert_matches(found, ring(6).nodes)
    save(Level((ring(6),)), painted)
    assert painted.read_text("utf-8") == text
    save(Level((ring(6),)), painted, merge=False)
    assert "Ground" not in painted.read_text("utf-8")


def test_merging_into_tiled_json(painted):
    path = resave("1.8", painted, painted.with_suffix(".tmj"))
    before = json.loads(path.read_text("utf-8"))
    save(rich_level(), path)
    save(Level((ring(6),)), path)
    after = json.loads(path.read_text("utf-8"))
    assert after["layers"][:2] == before["layers"]
    assert len(after["layers"]) == 7
    assert before["properties"][0] in after["properties"]
    changed = {key for key in after if after[key] != before[key]}
    assert changed == {"layers", "properties", "nextlayerid", "nextobjectid"}
    assert stored(load(resave("1.8", path, path))) == stored(Level((ring(6),)))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_our_layers_keep_their_places_ids_and_visibility(tmp_path, suffix):
    draft, path = tmp_path / "draft.tmx", tmp_path / f"map{suffix}"
    save(Level((ring(6),)), draft)
    tree = ElementTree.parse(draft)
    nodes = tree.find("objectgroup[@name='Nodes']")
    nodes.set("visible", "0")
    tree.getroot().remove(nodes)
    tree.getroot().insert(1, group := ElementTree.Element("group", id="50", offsetx="9"))
    group.append(nodes)
    tree.write(draft)
    resave("1.8", draft, path)
    save(Level((ring(9),)), path)
    assert load(path) == Level((ring(9),))
    root = ElementTree.parse(resave("1.8", path, draft)).getroot()
    after = root[1].find("objectgroup")
    assert (after.get("id"), after.get("visible")) == (nodes.get("id"), "0")
    ids = [each.get("id") for each in after.iter("object")]
    assert ids[:6] == [each.get("id") for each in nodes.iter("object")]
    assert len({each.get("id") for each in root.iter("object")}) == len(list(root.iter("object")))


def test_a_file_that_is_no_map_is_not_merged_into(tmp_path):
    (tmp_path / "a.tmx").write_text(ARTISTS_MAP[:300])
    with pytest.raises(TrackwrightError, match="cannot be merged into, because it is cut short"):
        save(Level((ring(6),)), tmp_path / "a.tmx")
    assert (tmp_path / "a.tmx").read_text() == ARTISTS_MAP[:300]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("version", VERSIONS)
def test_the_picture_is_aligned_and_the_map_the_right_way_up(tmp_path, version, suffix):
    level, path = Level((sprint([(0, 0), (60, 0), (60, 40)]),)), tmp_path / f"a{suffix}"
    frame = map_frame(level)
    picture = pygame.Surface((frame.width, frame.height))
    spot = round((10 - frame.left) * 4), round((frame.top - 30) * 4)
    picture.set_at(spot, "white")
    (tmp_path / "art").mkdir()
    pygame.image.save(picture, tmp_path / "art" / "top.png")
    save(level, path, image=tmp_path / "art" / "top.png")
    assert '"art/top.png"' in path.read_text()
    run_tiled(version, "tmxrasterizer", "--no-smoothing", path, "out.png", folder=tmp_path)
    drawn = pygame.surfarray.array3d(pygame.image.load(tmp_path / "out.png"))
    assert drawn.shape[:2] == (frame.width, frame.height)
    assert np.argwhere((drawn == 255).all(axis=2)).tolist() == [list(spot)]
    # The road runs along the bottom and up the right side, so the spot has it below and beside.
    assert drawn[spot[0] + 200, spot[1]].any()
    assert drawn[spot[0], spot[1] + 120].any()
    assert not drawn[spot[0], : spot[1]].any()
    for found in node_coordinates(path, READERS[2:]).values():
        assert_matches(found, level.track().nodes)
    with pytest.raises(TrackwrightError, match="pixels, and the map is"):
        save(level, path, image=tmp_path / "art" / "top.png", pixels_per_metre=8)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_numbered_profile(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    save(Level((ring(20),)), path, profile="numbered")
    objects = read_with("Tiled 1.8", path)[1]
    # It heads north from the east side, and then west from the top.
    assert [objects[i][3]["rotation"] for i in (0, 5)] == [270, 180]
    assert all(f'"{i:02}"' in path.read_text() for i in range(20))
    back = load(path).track()
    assert_matches([(node.id, *node.position) for node in back.nodes], ring(20).nodes)
    assert (back.name, back.nodes[-1].next, {n.width for n in back.nodes}) == ("Circuit", 1, {10})


def test_numbered_rectangles_never_overlap(tmp_path):
    save(Level((ring(300),)), tmp_path / "a.tmx", profile="numbered")
    level = load(tmp_path / "a.tmx")
    centres = [np.array(node.position) for node in level.track().nodes]
    assert min(np.abs(a - b).max() for a, b in pairwise([*centres, centres[0]])) >= 9.999
    assert compile_track(level.track()).length == pytest.approx(628, abs=1)
    assert check(level) == ()


def test_the_numbered_profile_replaces_a_maps_own_waypoints(painted):
    painted.write_text(ARTISTS_MAP.replace('"Nodes"', '"Waypoints"'), "utf-8")
    save(Level((sprint([(0, 0), (50, 0), (50, 50), (0, 50)]),)), painted, profile="numbered")
    assert painted.read_text("utf-8").count('"Waypoints"') == 1
    assert [node.next for node in load(painted).track().nodes] == [2, 3, 4, None]
