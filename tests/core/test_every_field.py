"""No format loses a declared field, whichever fields there are."""

import json
from dataclasses import replace

import pytest

from support.towns import star
from support.tracks import ring, with_branch
from trackwright import Level, Marker, Node, Origin, load, save
from trackwright.fields import fields_of, plain_fields, version_needed

LEVEL = Level((with_branch(ring(), 2, [(30, 62, 1.5)], 9),), star())


def other_value(field, value):
    if field.words:
        return next(each for each in field.words if each != value)
    if field.name == "line_between":
        return "0.25 -0.5 | 1"
    if field.type in (bool, str):
        return not value if field.type is bool else f"{value} too"
    nearby = (value or 0) + 1 if field.type is int else (value or 0) + 0.125
    return nearby if field.holds(nearby) else 0.75 * value


def variations(part, path=""):
    """The part with one field changed, for each plain field of it and of the parts in it."""
    for field in fields_of(type(part)):
        value, place = getattr(part, field.name), f"{path}{field.name}"
        if field.is_plain:
            yield place, replace(part, **{field.name: other_value(field, value)})
        elif field.is_part and value:
            inner = value if field.many else (value,)
            i = max(range(len(inner)), key=lambda i: bool(getattr(inner[i], "branch", None)))
            for name, new in variations(inner[i], f"{place}."):
                changed = (*inner[:i], new, *inner[i + 1 :]) if field.many else new
                yield name, replace(part, **{field.name: changed})


MARKED = Level((replace(ring(), markers=(Marker(1, "item", (100.0, 1.0, 0.5)),)),))
PLACED = replace(MARKED, origin=Origin((500_000.123456, 5_400_000.654321, 31.5)))
VARIED = dict(variations(PLACED)) | dict(variations(LEVEL))
# A gate turned so far is an error, and no map takes those.
VARIED["tracks.nodes.heading"] = Level(
    (replace(ring(), nodes=(replace(ring().nodes[0], heading=91.0), *ring().nodes[1:])),)
)


def test_the_variations_reach_every_kind_of_part():
    parts = {name.rpartition(".")[0] for name in VARIED}
    assert parts >= {"tracks.vehicle", "tracks.nodes.branch", "roads.links", "roads.waypoints"}
    assert {"tracks.markers", "origin"} <= parts


@pytest.mark.parametrize("suffix", [".json", ".tmx", ".tmj"])
def test_each_field_is_written_read_and_merged(tmp_path, suffix):
    """Each level goes into the last one's map, where a value that is left behind would show."""
    path = tmp_path / f"level{suffix}"
    for name, level in VARIED.items():
        save(level, path)
        assert load(path) == level, name
        if suffix == ".json":
            assert json.loads(path.read_text("utf-8"))["version"] == version_needed(level), name
        elif suffix == ".tmj":
            found = json.loads(path.read_text("utf-8"))["properties"]
            version = next(each["value"] for each in found if each["name"] == "tw_version")
            assert version == version_needed(level), name


def test_a_hand_made_line_gives_its_nodes_what_holds_along_a_road(tmp_path):
    along = [each for each in plain_fields(Node) if each.along != "node" and each.carried]
    given = {each.name: other_value(each, each.default) for each in along}
    line = {"id": 1, "polyline": [{"x": x, "y": 0} for x in (0, 100, 200)]}
    line["properties"] = [{"name": f"tw_{name}", "value": value} for name, value in given.items()]
    path = tmp_path / "line.tmj"
    path.write_text(json.dumps({"layers": [{"type": "objectgroup", "objects": [line]}]}))
    assert "width" in given
    for node in load(path).track().nodes:
        assert {name: getattr(node, name) for name in given} == given
