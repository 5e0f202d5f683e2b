"""What an artist does to an exported map survives the next export."""

import json
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

import pygame
import pytest

from support.tiled import READERS, node_coordinates, resave
from support.towns import star
from support.tracks import ring, with_node
from trackwright import Level, load, map_frame, save
from trackwright.precision import stored

LEVEL = stored(Level((ring(6),), star()))
TYPED = {"tint": ("color", "#ff112233"), "sound": ("file", "horn.ogg"), "no-file": ("file", "")}
TYPED["partner"] = ("object", 3)


def add(owner, name, kind, value, **more):
    holder = owner.find("properties")
    return SubElement(holder, "property", name=name, type=kind, value=str(value), **more)


def properties(owner):
    return {each["name"]: (each["type"], each["value"]) for each in owner.get("properties", ())}


@pytest.fixture(params=[".tmx", ".tmj"])
def edited(request, tmp_path):
    """Export a level, and let a function edit the map, which Tiled then saves."""

    def edited(edit, level=LEVEL, **options):
        draft = tmp_path / "draft.tmx"
        save(level, draft, **options)
        tree = ElementTree.parse(draft)
        edit({each.get("name"): each for each in tree.getroot()})
        tree.write(draft)
        return resave("1.8", draft, tmp_path / f"map{request.param}")

    return edited


def layers(path):
    """By name, as Tiled reads them."""
    document = json.loads(resave("1.8", path, path.with_name("seen.json")).read_text())
    return {each["name"]: each for each in document["layers"]}


def test_our_layers_keep_their_names_looks_and_properties(edited):
    looks = {"tintcolor": "#80ff00", "color": "#123456", "draworder": "index", "parallaxx": 0.5}

    def edit(found):
        for old, new in (("Nodes", "Gates 1"), ("Lanes", "Spuren")):
            found[old].attrib |= {"name": new, **{key: str(each) for key, each in looks.items()}}
            add(found[old], "glow", "color", "#ff00ff00")

    path = edited(edit)
    level = replace(LEVEL, tracks=(stored(ring(9)),))
    save(level, path)
    once, after = path.read_bytes(), layers(path)
    for name in ("Gates 1", "Spuren"):
        assert after[name].items() >= looks.items()
        assert properties(after[name])["glow"] == ("color", "#ff00ff00")
    assert not {"Nodes", "Lanes"} & after.keys()
    assert load(path) == level
    assert {len(each) for each in node_coordinates(path, READERS[2:]).values()} == {9}
    save(level, path)
    assert path.read_bytes() == once


@pytest.mark.parametrize("imported", [True, False])
def test_properties_added_to_our_objects_keep_their_types(edited, imported):
    names = ("Nodes", "Road Waypoints", "Sectors", "Roads")

    def edit(found):
        for layer in names:
            first = found[layer].find("object")
            first.attrib |= {"visible": "0"} | ({} if layer == "Sectors" else {"name": "Mine"})
            for name, (kind, value) in TYPED.items():
                add(first, name, kind, value)

    path = edited(edit)
    before, level = layers(path), load(path) if imported else LEVEL
    for _ in range(2):
        save(level, path)
    after = layers(path)
    for layer in names:
        old, new = (each[layer]["objects"][0] for each in (before, after))
        prefix = "tw_custom_" if imported and layer != "Sectors" else ""
        assert {name: properties(new)[prefix + name] for name in TYPED} == TYPED
        assert (new["id"], new["name"], new["visible"]) == (old["id"], old["name"], False)
    assert load(path).track().nodes[0].properties == {k: v for k, (_, v) in TYPED.items()}


def test_a_changed_property_keeps_its_type_if_it_fits_and_a_deleted_one_goes(edited):
    def edit(found):
        for name, (kind, value) in {**TYPED, "paint": ("color", "#ff000000")}.items():
            add(found["Nodes"].find("object"), f"tw_custom_{name}", kind, value)

    path = edited(edit)
    custom = {"tint": "#ff445566", "paint": "red", "sound": "bell.ogg", "partner": 5}
    level = replace(LEVEL, tracks=(with_node(LEVEL.track(), 1, properties=custom),))
    save(level, path)
    found = properties(layers(path)["Nodes"]["objects"][0])
    kinds = [found[f"tw_custom_{name}"][0] for name in custom]
    assert (kinds, load(path)) == (["color", "string", "file", "object"], level)


def test_classes_enums_and_lists_stay_as_tiled_wrote_them(tmp_path):
    path = tmp_path / "a.tmx"
    save(LEVEL, path)
    parts = [
        'type="list"><item type="int" value="2"/></property>',
        'type="class" propertytype="Pit"><properties><property name="a" value="b"/></properties>',
        'propertytype="Surface" value="ice"/>',
    ]
    added = '<property name="p" {}<property name="q" {}</property><property name="r" {}'
    mark = '<property name="tw_id"'
    path.write_text(path.read_text().replace(mark, added.format(*parts) + mark, 1))
    level = load(path)
    save(level, path)
    text = "".join(each.strip() for each in path.read_text().splitlines())
    assert all(part in text for part in parts)
    assert load(path).track().nodes[0].properties == {"p": [2], "q": {"a": "b"}, "r": "ice"}


def test_the_artists_objects_in_our_layers_stay_put_even_when_the_layer_goes(edited):
    def edit(found):
        for id_, name in enumerate(("Grid", "Lanes"), 900):
            found[name].set("offsetx", "7")
            SubElement(found[name], "object", id=str(id_), name="Camera", x="30", y="40")

    path = edited(edit)
    frame, slot = map_frame(LEVEL), layers(path)["Grid"]["objects"][0]
    save(Level(LEVEL.tracks), path)
    after = layers(path)
    for name in ("Grid", "Lanes"):
        last = after[name]["objects"][-1]
        assert (last["name"], last["x"] + after[name]["offsetx"], last["y"]) == ("Camera", 37, 40)
    assert after["Grid"]["objects"][0]["x"] + 7 == pytest.approx(slot["x"], abs=0.002)
    assert (len(after["Lanes"]["objects"]), properties(after["Lanes"])) == (1, {})
    assert (map_frame(Level(), path), load(path)) == (frame, Level(LEVEL.tracks))


def test_a_tracks_layers_stay_its_own_when_another_track_goes(edited):
    other = replace(stored(ring(7, 30.0)), name="Karts")
    path = edited(
        lambda found: found["Nodes 2"].set("tintcolor", "#00ff00"), Level((*LEVEL.tracks, other))
    )
    save(Level((other, replace(LEVEL.track(), name="New"))), path)
    after = layers(path)
    assert (after["Nodes"]["tintcolor"], len(after["Nodes"]["objects"])) == ("#00ff00", 7)
    assert "tintcolor" not in after["Nodes 2"]
    assert [track.name for track in load(path).tracks] == ["Karts", "New"]


def test_the_picture_keeps_its_settings_and_stays_if_it_has_the_artists(edited, tmp_path):
    frame, image = map_frame(LEVEL), tmp_path / "top.png"
    pygame.image.save(pygame.Surface((frame.width, frame.height)), image)

    def edit(found):
        found["Picture"].find("image").set("trans", "ff00ff")
        add(found["Picture"], "depth", "int", 2)

    path = edited(edit, image=image)
    for options in ({"image": image}, {}):
        save(LEVEL, path, **options)
        found = layers(path)["Picture"]
        assert (found["image"], found["transparentcolor"]) == ("top.png", "#ff00ff")
        assert properties(found)["depth"] == ("int", 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_remarks_anywhere_and_the_doctype_are_kept(tmp_path, encoding):
    path = tmp_path / "a.tmx"
    save(LEVEL, path)
    lines = path.read_text().splitlines()[1:]
    head = '<!-- © Me -->\n<?xml-stylesheet href="a.css" ?>\n<!DOCTYPE map SYSTEM "map.dtd">\n'
    remarks = [f"<!-- {i} <a /> & -->" if i % 2 else f"<?note {i}?>" for i in range(len(lines))]
    text = head + "\n".join(map("".join, zip(lines, remarks, strict=True)))
    path.write_text(text, encoding, newline="\r\n")
    assert load(path) == LEVEL
    for level in (LEVEL, Level((ring(4),)), Level()):
        save(level, path)
        data = path.read_bytes()
        assert data.count(b"\n") == data.count(b"\r\n") == data.count(b"\r")
        text = path.read_text("utf-8")
        assert text.startswith(f'<?xml version="1.0" encoding="UTF-8"?>\n{head}<map')
        assert [each for each in remarks if text.count(each) != 1] == []
        assert text.endswith(f"</map>\n{remarks[-1]}\n")
        assert load(path) == level
        save(level, path)
        assert path.read_bytes() == data


def test_tiled_json_keeps_its_line_ends(tmp_path):
    path = tmp_path / "a.tmj"
    save(LEVEL, path)
    windows = path.read_bytes().replace(b"\n", b"\r\n")
    path.write_bytes(windows)
    save(LEVEL, path)
    assert path.read_bytes() == windows


def test_a_faulty_layer_of_the_artists_is_neither_refused_nor_changed(tmp_path):
    path = tmp_path / "a.tmx"
    save(LEVEL, path)
    node = ElementTree.parse(path).find("objectgroup[@name='Nodes']/object").get("id")
    faulty = (
        f'<objectgroup id="x" name="Trees" offsetx="far"><object id="{node}" template="gone.tx"/>'
        '<object id="5000" x="nan"/></objectgroup>'
    )
    path.write_text(path.read_text().replace("</map>", f"{faulty}</map>"))
    assert load(path) == LEVEL
    save(LEVEL, path)
    assert (faulty in path.read_text(), load(path)) == (True, LEVEL)
    ids = [each.get("id") for each in ElementTree.parse(path).iter("object")]
    assert len(ids) == len(set(ids))


def test_a_node_that_was_saved_as_a_template_is_still_ours(tmp_path):
    path = tmp_path / "a.tmx"
    save(LEVEL, path)
    original, tree = path.read_bytes(), ElementTree.parse(path)
    node = tree.find("objectgroup[@name='Nodes']/object")
    place = {key: node.attrib.pop(key) for key in ("id", "x", "y")}
    (tmp_path / "gate.tx").write_bytes(b"<template>%s</template>" % ElementTree.tostring(node))
    node.clear()
    node.attrib |= {"template": "gate.tx", **place}
    tree.write(path)
    assert load(path) == LEVEL
    save(LEVEL, path)
    assert path.read_bytes() == original
