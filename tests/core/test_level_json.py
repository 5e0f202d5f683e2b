"""Level JSON: lossless, versioned, described by its schema, and ready-made for games."""

import difflib
import json
import math
from dataclasses import MISSING, fields, replace
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackwright as tw
from support.gameplay import gameplay_level
from support.levels import HOSTILE_NAMES, moved, rich_level
from support.towns import TOWNS, star
from support.tracks import ring, sprint, with_branch, with_node
from trackwright import Level, TrackwrightError, load, save
from trackwright.formats.axes import AXES
from trackwright.precision import stored

SCHEMA = json.loads(files("trackwright.formats").joinpath("level.schema.json").read_text("utf-8"))
MINIMAL = (
    '{"format": "trackwright", "version": 1, "tracks": [{"nodes": ['
    '{"id": 1, "position": [0, 0, 0], "next": 2}, {"id": 2, "position": [40, 0, 0]}]}]}'
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "level.json"


def exported(level, path, **options):
    save(level, path, **options)
    return json.loads(path.read_text("utf-8"))


def test_every_setting_survives(path):
    save(rich_level(), path)
    assert load(path) == rich_level()


NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
IDS = st.integers(-(2**31) + 1, 2**31 - 1)
VALUES = st.recursive(
    st.booleans() | st.integers() | NUMBERS | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
NODES = st.builds(
    tw.Node,
    IDS,
    st.tuples(NUMBERS, NUMBERS, NUMBERS),
    width=NUMBERS,
    heading=st.none() | NUMBERS,
    next=st.none() | IDS,
    branch=st.none() | st.builds(tw.Branch, IDS, probability=NUMBERS),
    properties=st.dictionaries(st.text(), VALUES, max_size=2),
)


@given(name=st.text(), nodes=st.lists(NODES, max_size=5, unique_by=lambda node: node.id))
def test_any_work_in_progress_survives(tmp_path_factory, name, nodes):
    path = tmp_path_factory.mktemp("any") / "level.json"
    level = Level((tw.Track(name, None, tuple(nodes)),))
    save(level, path, allow_errors=True)
    assert load(path) == level


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("suffix", [".json", ".tmx", ".tmj"])
def test_exporting_again_or_after_import_gives_the_same_bytes(tmp_path, suffix, axes):
    first, second = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    level = stored(rich_level())
    save(level, first, axes=axes)
    original = first.read_bytes()
    save(level, first, axes=axes)
    save(load(first), second, axes=axes)
    assert first.read_bytes() == second.read_bytes() == original
    assert load(first) == level


def test_whole_numbers_and_numpy_values_write_as_floats_do(path):
    plain = sprint([(0, 0), (40, 0)])
    save(Level((plain,)), path)
    expected = path.read_bytes()
    odd = with_node(plain, 2, id=np.int64(2), position=(40, np.float32(0), -0.0), width=10)
    save(Level((odd,)), path)
    assert path.read_bytes() == expected


def changed_lines(path, before, after):
    texts = []
    for level in (before, after):
        save(level, path)
        texts.append(path.read_text("utf-8").splitlines())
    return sum(line.startswith("+") for line in difflib.unified_diff(*texts, n=0)) - 1


def test_moving_one_node_of_a_thousand_changes_few_lines(path):
    level = Level((ring(1000, 2000.0),))
    assert 1 <= changed_lines(path, level, moved(level, 10, 0.5, 0.0)) <= 20


def test_a_path_adds_few_lines_to_that(path):
    level = Level((replace(ring(200, 400.0), off_road="dirt"),))
    assert 1 <= changed_lines(path, level, moved(level, 10, 0.5, 0.0)) <= 30


def test_removing_one_road_changes_few_lines(path):
    roads = TOWNS["all_stop_grid"]()
    fewer = replace(roads, links=roads.links[:3] + roads.links[4:])
    assert 1 <= changed_lines(path, Level((), roads), Level((), fewer)) <= 30


def closed_schema(part):
    """The schema with no key allowed that it does not describe."""
    if not isinstance(part, dict):
        return part
    closed = {key: closed_schema(value) for key, value in part.items()}
    describes_object = part.get("type") == "object" and "properties" in part
    return closed | {"additionalProperties": False} if describes_object else closed


@pytest.mark.parametrize(
    "level", [rich_level(), gameplay_level(), Level(), Level((), TOWNS["highway"]())]
)
def test_the_schema_describes_all_of_an_export(path, level):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    jsonschema.validate(exported(level, path), closed_schema(SCHEMA))


@pytest.mark.parametrize(
    "kind", [tw.Track, tw.Node, tw.Branch, tw.Marker, tw.Vehicle, tw.Roads, tw.Waypoint, tw.Link]
)
def test_the_schema_has_the_models_fields_and_defaults(kind):
    described = SCHEMA["$defs"][kind.__name__.lower()]
    for field in fields(kind):
        key = {"source": "from", "target": "to"}.get(field.name, field.name)
        simple = isinstance(field.default, str | int | float)
        assert described["properties"][key].get("default") == (field.default if simple else None)
        required = field.default is MISSING and field.default_factory is MISSING
        assert (key in described.get("required", ())) == required


def test_derived_track_data(path):
    road = sprint([(0, 0), (30, 0), (80, 0, 2), (130, 0), (170, 0)])
    road = with_branch(with_node(road, 1, racing_line=0.5), 2, [(80, 30)], 4)
    derived = exported(Level((road,)), path)["tracks"][0]["derived"]
    assert (derived["closed"], derived["length"]) == (False, 170)
    assert derived["stations"] == [0, 30, 80, 130, 170, 80]
    assert [gate["prev"] for gate in derived["gates"]] == [None, 1, 2, 3, 4, 2]
    assert derived["gates"][0]["line"] == [0, -2.5, 0]
    assert derived["sectors"][0] == {
        **{"from": 1, "to": 2, "route": 0, "direction": [1, 0, 0], "length": 30},
        "corners": [[0, 5, 0], [0, -5, 0], [30, -5, 0], [30, 5, 0]],
    }
    assert derived["sector_stations"][-1] == [80, 130]
    assert derived["routes"] == [[1, 2, 3, 4, 5], [2, 6, 4]]
    assert derived["forks"] == [{"node": 2, "next": 3, "branch": 6, "merge": 4, "route": 1}]
    assert derived["respawns"][2] == {"point": [80, 0, 2], "forward": [1, 0, 0]}
    geometry = tw.compile_track(road)
    assert derived["speeds"] == pytest.approx(tw.speed_profile(geometry).speeds, abs=1e-6)
    slots = [slot.position for slot in tw.grid_slots(geometry, 32)]
    np.testing.assert_allclose([slot["point"] for slot in derived["grid"]], slots, atol=1e-6)


def test_a_node_on_no_route_has_a_null_station(path):
    track = ring(6)
    track = replace(track, nodes=(*track.nodes, tw.Node(9, (0.0, 0.0, 0.0))))
    document = exported(Level((track,)), path)
    jsonschema.validate(document, SCHEMA)
    assert document["tracks"][0]["derived"]["stations"][-1] is None


@pytest.mark.parametrize("name", TOWNS)
def test_a_game_can_drive_the_roads_with_no_geometry_code(path, name):
    derived = exported(Level((), TOWNS[name]()), path)["roads"]["derived"]
    lanes = {lane["name"]: lane["points"] for lane in derived["lanes"]}
    assert len(lanes) == len(derived["lanes"])
    assert {turn["from"] for turn in derived["turns"]} == set(lanes)
    for turn in derived["turns"]:
        assert math.dist(turn["points"][0], lanes[turn["from"]][-1]) < 1e-4
        assert math.dist(turn["points"][-1], lanes[turn["to"]][0]) < 1e-4


def test_derived_road_data(path):
    derived = exported(Level((), star(control="light")), path)["roads"]["derived"]
    hub = derived["waypoints"][0]
    assert (hub["type"], sorted(hub["connections"])) == ("traffic_light", [2, 3, 4, 5])
    assert [link["length"] for link in derived["links"]] == [80] * 4
    assert [tuple(phase.values()) for phase in derived["lights"][1]["phases"]] == [
        ("red", 0, 20),
        ("green", 20, 35),
        ("yellow", 35, 38),
        ("red", 38, 40),
    ]
    lights = {light["name"]: light["lanes"] for light in derived["lights"]}
    assert len(derived["stop_lines"]) == 4
    assert all(line["lanes"][0] in lights[line["light"]] for line in derived["stop_lines"])


@pytest.mark.parametrize(
    ("axes", "position", "north", "scale"),
    [
        ("blender", [1, 2, 3], [0, 1, 0], 1),
        ("godot", [1, 3, -2], [0, 0, -1], 1),
        ("gltf", [1, 3, -2], [0, 0, -1], 1),
        ("unity", [1, 3, 2], [0, 0, 1], 1),
        ("unreal", [100, -200, 300], [0, -1, 0], 100),
    ],
)
def test_axis_presets(path, axes, position, north, scale):
    track = exported(Level((sprint([(1, 2, 3), (1, 52, 3)]),)), path, axes=axes)["tracks"][0]
    derived = track["derived"]
    assert track["nodes"][0]["position"] == derived["respawns"][0]["point"] == position
    assert derived["sectors"][0]["direction"] == north
    assert (track["nodes"][0]["width"], derived["length"]) == (10 * scale, 50 * scale)
    assert derived["speeds"][0] == track["vehicle"]["top_speed"] == 70 * scale


def test_errors_block_an_export_but_not_work_in_progress(tmp_path, path):
    level = Level((with_node(ring(6), 4, next=99),))
    for suffix in (".json", ".tmx", ".tmj"):
        with pytest.raises(TrackwrightError, match="Node 4 leads to node 99"):
            save(level, tmp_path / f"game{suffix}", allow_errors=suffix != ".json")
    assert not list(tmp_path.iterdir())
    assert "derived" not in exported(level, path, allow_errors=True)["tracks"][0]
    assert load(path) == level


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": math.nan}, r"nodes\[1\].width must be a finite"),
        ({"id": 1}, "repeats the id 1"),
        ({"properties": {"thing": object()}}, r"properties\['thing'\]"),
    ],
)
def test_what_could_not_be_read_back_is_not_written(path, change, cause):
    with pytest.raises(TrackwrightError, match=cause):
        save(Level((with_node(ring(6), 2, **change),)), path, allow_errors=True)


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "half \ud800 a pair"], ids=ascii)
def test_names_stay_text(path, name):
    assert exported(Level((replace(ring(), name=name),)), path)["tracks"][0]["name"] == name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_marks_key_order_unknown_keys_and_stale_derived_data_change_nothing(path, encoding):
    document = exported(rich_level(), path)
    document["tracks"][0]["derived"]["length"] = "stale"
    document["tracks"][0]["nodes"][0]["colour"] = document["layers"] = [1]
    path.write_text(json.dumps(document, sort_keys=True), encoding)
    assert load(path) == rich_level()


def test_only_ids_positions_and_link_ends_are_required(path):
    path.write_text(MINIMAL)
    jsonschema.validate(json.loads(MINIMAL), SCHEMA)
    assert load(path) == Level((tw.Track(nodes=sprint([(0, 0), (40, 0)]).nodes),))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 7', "version 7 of the format"),
        ('"version": 1, ', "", "version is missing"),
        ('"trackwright"', '"other"', "not a level"),
        ("[40, 0, 0]", "[40, NaN, 0]", r"tracks\[0\].nodes\[1\].position must be a finite"),
        ("[40, 0, 0]", "[40, -Infinity, 0]", r"nodes\[1\].position must be a finite"),
        ("[40, 0, 0]", "[40, 1e999, 0]", r"nodes\[1\].position must be a finite"),
        ("[40, 0, 0]", f"[40, {'9' * 400}, 0]", r"nodes\[1\].position must be a finite"),
        ("[40, 0, 0]", f"[40, {'9' * 5000}, 0]", "thousands of digits"),
        ("[40, 0, 0]", "[40, 0]", "a list of 3 numbers, not a list of 2"),
        ('"id": 2', '"id": 1', r"nodes\[1\] repeats the id 1 of tracks\[0\].nodes\[0\]"),
        ('"id": 2, ', "", r"nodes\[1\].id is missing"),
        ('"id": 2', '"id": true', r"nodes\[1\].id must be a whole number"),
        ('"id": 2', '"id": 2.5', r"nodes\[1\].id must be a whole number"),
        ('"next": 2', '"next": "2"', r"nodes\[0\].next must be a whole number"),
        ('"next": 2', '"next": 2, "next": 3', "id 1 has the key 'next' twice"),
        ('"next": 2', '"branch": {"to": 2, "mode": "x"}', "one of lever, lead, chance"),
        ('"next": 2', '"properties": {"a": [NaN]}', r"properties\['a'\]\[0\] must be a finite"),
        ('"tracks"', '"roads": {"links": [{"to": 1}]}, "t"', r"roads.links\[0\].from is missing"),
        ("]}]}", "]}", "cut short"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_named_with_its_file_and_path(path, old, new, cause):
    path.write_text(MINIMAL.replace(old, new))
    with pytest.raises(TrackwrightError, match=rf"level\.json: .*{cause}"):
        load(path)


def test_the_schema_and_the_reader_both_take_null_for_any_optional_key(path):
    track = with_branch(sprint([(0, 0), (40, 0), (80, 0)]), 1, [], 3)
    document = exported(Level((track,), star((0,))), path, allow_errors=True, derived=False)
    first, roads = document["tracks"][0], document["roads"]
    parts = {"track": first, "vehicle": first["vehicle"], "node": first["nodes"][0], "roads": roads}
    parts |= {"branch": first["nodes"][0]["branch"], "link": roads["links"][0]}
    parts |= {"waypoint": roads["waypoints"][0], "level": document}
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for name, part in parts.items():
        described, whole = SCHEMA["$defs"].get(name, SCHEMA), dict(part)
        for key in described["properties"]:
            part[key] = None
            optional = key not in described.get("required", ())
            assert validator.is_valid(document) == optional, (name, key)
            path.write_text(json.dumps(document))
            if optional:
                with_null = load(path)
                del part[key]
                path.write_text(json.dumps(document))
                assert with_null == load(path)
            else:
                with pytest.raises(TrackwrightError):
                    load(path)
            part.clear()
            part.update(whole)


def test_a_value_of_the_wrong_kind_names_its_node_by_id(tmp_path):
    nodes = [{"id": 40, "position": [0, 0, 0]}, {"id": 7, "position": [9, 0, 0], "surface": "mud"}]
    level = {"format": "trackwright", "version": 2, "tracks": [{"nodes": nodes}]}
    (path := tmp_path / "level.json").write_text(json.dumps(level))
    with pytest.raises(TrackwrightError, match=r'nodes\[1\].surface must be .*"mud" \(node 7\)\.$'):
        load(path)
