"""Markers and the rules of play, in level JSON, in Tiled maps and in the picture."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from support.drawings import drawing
from support.gameplay import gameplay_level
from support.levels import HOSTILE_NAMES, rich_level
from support.tiled import READERS, read_with, resave, resize
from support.tracks import ring
from trackwright import Level, Marker, TrackwrightError, compile_track, load, save
from trackwright.cli import main
from trackwright.formats import limits
from trackwright.formats.axes import AXES
from trackwright.precision import stored
from trackwright.track.anchors import Road
from trackwright.track.marker_rows import laid

LEVEL = gameplay_level()
BOOST, ITEM, DRUM = LEVEL.track().markers
MAPS = (".tmx", ".tmj")


def with_markers(*markers, level=LEVEL):
    return Level((replace(level.track(), markers=markers),))


def exported(tmp_path, level=LEVEL, **options):
    save(level, tmp_path / "level.json", **options)
    return json.loads((tmp_path / "level.json").read_text("utf-8"))


def test_json_has_the_rules_ready_made(tmp_path):
    derived = exported(tmp_path)["tracks"][0]["derived"]
    keys = ("from", "to", "surface", "grip_share", "speed_share", "speed_limit", "barrier")
    sectors = [tuple(each[key] for key in keys) for each in derived["sectors"]]
    assert sectors[0] == (1, 2, "dirt", 0.7, 0.85, None, "left")
    assert sectors[4] == (5, 6, "ice", 0.25, 1, None, "none")
    assert [each[:2] for each in sectors if each[5] == 22] == [(4, 8), (8, 9)]
    assert derived["off_road"]["surface"] == "dirt"
    assert derived["boost"] == {"acceleration": 12, "speed_share": 1.3, "reach": 105}
    boost, item, drum = derived["markers"]
    assert boost == {
        **{"id": 4, "kind": "boost", "point": [50, -2.5, 0], "size": 4, "properties": {}},
        **{"forward": [0, 1, 0], "up": [0, 0, 1]},
        **{"sector": 0, "progress": 50, "across": 0.5, "above": 0},
    }
    assert (item["progress"], item["above"]) == (150, 1)
    assert item["up"] == pytest.approx([-0.0995, 0, 0.995], abs=1e-4)
    assert derived["sectors"][drum["sector"]]["route"] == 1
    assert (drum["progress"], drum["properties"]) == (400, {"litres": 200})
    (checkpoint,) = derived["checkpoints"]
    assert (checkpoint["station"], checkpoint["node"]) == (400, 5)
    middles = np.mean([line["points"] for line in checkpoint["lines"]], axis=1)
    assert middles == pytest.approx(np.array([[400, 0, 10], [400, 40, 10]]))
    (wall,) = derived["walls"]
    assert (wall["kind"], wall["side"], set(wall["sectors"])) == ("barrier", "left", {0})
    assert all(5 <= a[1] < b[1] < 8 for a, b in zip(wall["points"], wall["backs"], strict=True))


@pytest.mark.parametrize(
    ("axes", "point", "forward", "unit"),
    [
        ("godot", [150, 6, 0], [0, 0, -1], 1),
        ("unity", [150, 6, 0], [0, 0, 1], 1),
        ("unreal", [15000, 0, 600], [0, -1, 0], 100),
    ],
)
def test_gameplay_follows_an_engines_axes_and_units(tmp_path, axes, point, forward, unit):
    plain = exported(tmp_path)["tracks"][0]["derived"]
    track = exported(tmp_path, axes=axes)["tracks"][0]
    assert load(tmp_path / "level.json") == LEVEL
    derived = track["derived"]
    boost, item, _ = derived["markers"]
    assert track["markers"][1]["position"] == item["point"] == point
    assert (track["markers"][0]["heading"], boost["forward"]) == (90, forward)
    measures = [track["markers"][0]["size"], boost["size"], boost["progress"], item["above"]]
    measures += [derived["sectors"][-2]["speed_limit"], derived["checkpoints"][0]["station"]]
    measures += [derived["boost"]["reach"], derived["flight"]["gravity"]]
    assert measures == pytest.approx([unit * x for x in (4, 4, 50, 1, 22, 400, 105, 9.81)])
    assert (boost["across"], derived["sectors"][0]["grip_share"]) == (0.5, 0.7)
    back = [AXES[axes].position(each) for each in derived["walls"][0]["points"]]
    assert np.array(back) == pytest.approx(np.array(plain["walls"][0]["points"]))


def test_a_level_of_version_1_gains_nothing(tmp_path):
    level = with_markers(level=Level((ring(),)))
    document = exported(tmp_path, level)
    save(level, tmp_path / "map.tmx")
    text = json.dumps(document) + (tmp_path / "map.tmx").read_text("utf-8")
    assert document["version"] == 1
    assert not [word for word in ("marker", "surface", "boost", "checkpoint") if word in text]
    assert exported(tmp_path, with_markers(BOOST, level=level))["version"] == 2


@pytest.mark.parametrize("suffix", [".json", *MAPS])
def test_seeded_levels_come_back_whole(tmp_path, suffix):
    """Each goes into the last one's map, where a marker that is left behind would show."""
    path = tmp_path / f"level{suffix}"
    for seed in range(5):
        dice, tracks = np.random.default_rng(seed), []
        for number in range(1 + seed % 2):
            track = stored(drawing(seed + number, "model" if seed == 2 else "kart", hills=0.3))
            ids, road, markers = iter(dice.permutation(50).tolist()), Road(compile_track(track)), ()
            for node in track.nodes[: (3 * seed + 2) % 5]:
                kind = HOSTILE_NAMES[dice.integers(len(HOSTILE_NAMES))]
                markers += stored(laid(road, node.position, kind, ids, int(dice.integers(1, 5))))
            tracks.append(replace(track, name=str(number), markers=markers, cut_rule="checkpoints"))
        save(level := Level(tuple(tracks)), path)
        assert load(path) == level
        written = path.read_bytes()
        save(level, path)
        assert path.read_bytes() == written


@pytest.mark.parametrize(
    ("reader", "suffix"), [(r, s) for r in READERS for s in MAPS if (r, s) != ("PyTMX", ".tmj")]
)
def test_other_readers_find_the_gameplay_in_a_map(tmp_path, reader, suffix):
    save(LEVEL, path := tmp_path / f"map{suffix}")
    frame, objects = read_with(reader, path)
    found = {}
    for kind, x, y, properties in objects:
        place = frame["tw_origin_x"] + x / 4, frame["tw_origin_y"] - y / 4
        found.setdefault(kind, []).append(properties | {"at": place})

    def column(kind, *keys):
        return [tuple(each.get(key) for key in keys) for each in found[kind]]

    assert column("marker", "tw_kind", "at", "tw_size", "tw_progress", "tw_custom_litres") == [
        ("boost", (50, -2.5), 4, 50, None),
        ("item", (150, 0), 3, 150, None),
        ("oil drum", (400, 47.5), 0.5, 400, 200),
    ]
    sectors = column("sector", "tw_surface", "tw_grip_share", "tw_speed_limit")
    assert (sectors[0], sectors[-2]) == (("dirt", 0.7, None), ("asphalt", 1, 22))
    lefts = [(1, (400, 5)), (1, pytest.approx((400, 45), abs=0.2))]
    assert column("checkpoint", "tw_order", "at") == lefts
    assert column("wall", "tw_kind", "tw_side") == [("barrier", "left")]


@pytest.mark.parametrize("version", ["1.8", "1.11"])
def test_markers_survive_a_save_in_tiled(tmp_path, version):
    level = with_markers(BOOST, ITEM, replace(DRUM, position=(400.123456, 47.654321, 10.5)))
    save(level, tmp_path / "map.tmx")
    assert load(resave(version, tmp_path / "map.tmx", tmp_path / "saved.tmx")) == level


@pytest.mark.slow
def test_resizing_a_map_moves_no_marker(tmp_path):
    save(LEVEL, path := tmp_path / "map.tmx")
    resize(path, (120, 40), (7, 3))
    assert load(path) == LEVEL


class Edited:
    """A map in Tiled's JSON, for the edits that an artist makes in Tiled."""

    def __init__(self, tmp_path, level=LEVEL):
        self.path = tmp_path / "map.tmj"
        save(level, self.path)
        self.document = json.loads(self.path.read_text("utf-8"))
        self.layers = {each["name"]: each["objects"] for each in self.document["layers"]}

    def add(self, layer, like=(), at=None, properties=(), **keys):
        """`at` is in metres from the first node."""
        found = json.loads(json.dumps(dict(like))) | {"id": self.document["nextobjectid"], **keys}
        self.document["nextobjectid"] += 1
        if at:
            first = self.layers["Nodes"][0]
            found |= {"x": first["x"] + 4 * at[0], "y": first["y"] - 4 * at[1]}
        for name, value in dict(properties).items():
            self.set(found, name, value)
        self.layers[layer].insert(0, found)
        return found

    def set(self, found, name, value):
        others = [each for each in found.get("properties", ()) if each["name"] != name]
        found["properties"] = [*others, {"name": name, "value": value}]

    def markers(self):
        self.path.write_text(json.dumps(self.document))
        return {each.id: each for each in load(self.path).track().markers}

    def exported_again(self):
        save(level := load(self.path), self.path)
        assert load(self.path) == level
        return {x["name"]: x["objects"] for x in json.loads(self.path.read_text("utf-8"))["layers"]}


def test_a_marker_that_is_moved_in_tiled_keeps_its_height_over_the_road(tmp_path):
    edited = Edited(tmp_path)
    boost, item, drum = edited.layers["Markers"]
    boost["x"] += 400
    item["x"] += 120
    edited.set(item, "tw_z", 20.0)
    drum["y"] -= 800
    assert edited.markers() == {
        4: replace(BOOST, position=(150.0, -2.5, 5.0)),
        1: replace(ITEM, position=(180.0, 0.0, 20.0)),
        9: replace(DRUM, position=(400.0, 247.5, 10.0)),
    }


def test_a_copy_gets_an_id_and_both_keep_their_objects(tmp_path):
    edited = Edited(tmp_path)
    item = edited.layers["Markers"][1]
    copy = edited.add("Markers", item, (250, 2), name="Second box")
    found = edited.markers()
    assert (found[1], found[10]) == (ITEM, replace(ITEM, id=10, position=(250.0, 2.0, 11.0)))
    names = {each["id"]: each["name"] for each in edited.exported_again()["Markers"]}
    assert (len(names), names[item["id"]], names[copy["id"]]) == (4, "1", "Second box")


def test_markers_may_be_drawn_in_tiled_and_notes_stay_notes(tmp_path):
    edited = Edited(tmp_path)
    edited.add("Markers", at=(120, 1), point=True, properties={"tw_kind": "coin", "worth": 5})
    pad = {"type": "marker", "width": 20, "height": 8, "rotation": 90}
    edited.add("Markers", at=(20, 0), properties={"tw_kind": "boost"}, **pad)
    edited.add("Markers", at=(0, 9), name="More here?", point=True)
    found = edited.markers()
    assert len(found) == 5
    assert found[10] == Marker(10, "coin", (120.0, 1.0, 2.0), properties={"worth": 5})
    assert found[11] == Marker(11, "boost", (19.0, -2.5, 0.0), -90.0, 5.0)
    assert [each["name"] for each in edited.exported_again()["Markers"]][5:] == ["More here?"]


def test_the_first_marker_may_be_drawn_among_the_nodes(tmp_path):
    edited = Edited(tmp_path, with_markers())
    node = edited.layers["Nodes"][0]
    edited.add("Nodes", at=(30, 0), point=True, name="Box", properties={"tw_kind": "item"})
    assert edited.markers() == {1: Marker(1, "item", (30.0, 0.0, 0.0))}
    layers = edited.exported_again()
    assert (len(layers["Markers"]), len(layers["Nodes"])) == (1, 9)
    assert layers["Nodes"][0] == node


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("tw_kind", None, "tw_kind is missing"),
        ("tw_id", "first", "tw_id must be a whole number"),
        ("tw_id", [1], "tw_id must be a whole number"),
        ("tw_size", "big", "tw_size must be a finite number"),
        ("tw_above", "high", "tw_above must be a finite number"),
    ],
)
def test_a_faulty_marker_in_a_map_is_named_and_can_be_exported_over(tmp_path, name, value, cause):
    edited = Edited(tmp_path)
    edited.set(found := edited.layers["Markers"][0], name, value)
    with pytest.raises(TrackwrightError, match=f"object {found['id']} in layer 'Markers', {cause}"):
        edited.markers()
    save(LEVEL, edited.path)
    assert load(edited.path) == LEVEL


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": None}, r"markers\[1\].kind is missing"),
        ({"position": None}, r"markers\[1\].position is missing"),
        ({"id": 4}, r"markers\[1\] repeats the id 4 of tracks\[0\].markers\[0\]"),
    ],
)
def test_a_faulty_marker_in_json_is_named(tmp_path, change, cause):
    document = exported(tmp_path)
    document["tracks"][0]["markers"][1] |= change
    (tmp_path / "level.json").write_text(json.dumps(document))
    with pytest.raises(TrackwrightError, match=cause):
        load(tmp_path / "level.json")


def test_a_new_map_holds_every_marker_and_numbered_rectangles_say_what_they_lack(tmp_path):
    assert save(with_markers(replace(DRUM, position=(0, 300, 0))), tmp_path / "a.tmx") == ()
    (warning,) = save(with_markers(DRUM), tmp_path / "b.tmx", origin=(-20, 45))
    assert warning.startswith("1 of 10 nodes and markers lies off the map")
    (warning,) = save(LEVEL, tmp_path / "c.tmx", profile="numbered")
    assert "hold no markers, checkpoints, surfaces, speed limits or barriers" in warning
    assert save(rich_level(), tmp_path / "d.tmx", profile="numbered") == ()


def test_the_picture_shows_markers(tmp_path):
    lost = replace(BOOST, id=2, position=(float("nan"), 0, 0))
    save(with_markers(BOOST, DRUM, lost), tmp_path / "map.svg")
    circles = ElementTree.parse(tmp_path / "map.svg").findall(".//{*}circle")
    found = [(each[0].text, float(each.get("cx")), float(each.get("cy"))) for each in circles]
    assert found == [("boost", 50, 2.5), ("oil drum", 400, -47.5)]


def test_markers_are_counted(tmp_path, capsys, monkeypatch):
    save(LEVEL, path := tmp_path / "level.json")
    assert main(["info", str(path)]) == 0
    assert "branches 1, markers 3" in capsys.readouterr().out
    monkeypatch.setattr(limits, "MOST_NODES", 11)
    for action in (lambda: load(path), lambda: save(LEVEL, path)):
        with pytest.raises(TrackwrightError, match="limit of 11 nodes and waypoints, counting"):
            action()
