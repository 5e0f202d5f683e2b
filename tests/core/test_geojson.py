"""GeoJSON, in the forms that maps and GIS programs write."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import circuits
from support.mapped import (
    HOME,
    LAP,
    LAP_LENGTH,
    all_finish,
    at_home,
    collection,
    degrees,
    errors,
    feature,
    is_anticlockwise,
    is_lap,
    loaded,
    stadium,
)
from support.shared import require, slow_except
from trackwright import TrackwrightError, compile_track, load, save
from trackwright.formats import geojson_lines

PLAIN = feature(LAP, width=10)
POINT = {"type": "Point", "coordinates": [10.25, 59.5]}
PIECES = [LAP[:9], LAP[17:], LAP[8:18][::-1]]
FORMS = {
    "a collection": collection(PLAIN),
    "a geometry": PLAIN["geometry"],
    "a geometry collection": {
        "type": "GeometryCollection",
        "geometries": [POINT, PLAIN["geometry"]],
    },
    "with other things": collection(
        {"type": "Feature", "properties": None, "geometry": POINT},
        {"type": "Feature", "geometry": None},
        PLAIN,
    ),
    "a polygon": feature([LAP], "Polygon"),
    "a polygon left open": feature([LAP[:-1]], "Polygon"),
    "ends apart": feature(LAP[:-1]),
    "a multi-line": feature(PIECES, "MultiLineString"),
    "features": collection(*map(feature, PIECES)),
    "single steps": collection(*(feature(LAP[i : i + 2]) for i in range(len(LAP) - 1))),
    "an old crs": collection(PLAIN, crs={"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}),
    "another datum": collection(PLAIN, crs={"type": "EPSG", "properties": {"code": 4258}}),
}


@pytest.fixture
def read(tmp_path):
    return lambda content, name="lap.geojson", **more: loaded(tmp_path / name, content, **more)


def raw(points, crs=None):
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    return {"type": "LineString", "coordinates": np.array(points).tolist(), **named}


@pytest.mark.parametrize("name", slow_except(circuits.MAPPED, "mc-1929"))
def test_real_circuits_race_at_their_stated_lengths(name):
    require(path := circuits.find_mapped(name), circuits.MISSING)
    stated = json.loads(path.read_bytes())["features"][0]["properties"]
    (track,) = load(path).tracks
    assert track.name == stated["Name"]
    assert is_lap(track, stated["length"])
    assert all_finish(track, cars=8)


def test_a_plain_line_is_a_lap_where_the_file_has_it(read):
    found = read(feature(LAP, Name="Ring", width="12 m", length=LAP_LENGTH))
    track, origin = found.level.track(), found.level.origin
    assert (track.name, track.shape, found.notes) == ("Ring", "smooth", ())
    assert {node.width for node in track.nodes} == {12}
    assert is_lap(track)
    assert (origin.latitude, origin.longitude) == pytest.approx((HOME.latitude, HOME.longitude))
    assert at_home(found.level, track.nodes)[0] == pytest.approx(LAP[0], abs=0.01)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(read, form):
    found = read(FORMS[form])
    assert found.level == read(PLAIN).level
    assert [each for each in found.notes if "--width" not in each] == []


def test_pieces_drawn_by_hand_need_not_quite_meet(read):
    pieces = (feature(each + np.array([0.0, 1.5]) * i) for i, each in enumerate(PIECES))
    (track,) = read(collection(*pieces)).level.tracks
    assert is_lap(track)
    assert is_anticlockwise(track)


def test_a_side_road_is_left_out_by_name(read):
    chord = feature([LAP[8], (0, 20), LAP[17]])
    found = read(collection(*map(feature, PIECES), chord))
    assert is_lap(found.level.track())
    assert "feature 4 " in found.notes[0]


def test_separate_lines_are_tracks_with_the_longest_first(read):
    found = read(collection(feature([(0, 200), (300, 200)]), PLAIN, feature(LAP / 2, name="Kart")))
    assert [each.name for each in found.level.tracks] == ["lap", "Kart", "lap 2"]
    assert "3 separate tracks" in found.notes[0]


def test_polygons_beside_a_line_and_streets_beside_a_raceway_are_passed_over(read):
    lake, street = feature([LAP / 3], "Polygon"), feature(LAP * 2, highway="service")
    found = read(collection(feature(LAP), lake))
    assert (found.level, found.notes[0][-10:]) == (read(PLAIN).level, "feature 1.")
    raceway = feature(LAP, highway="raceway")
    assert read(collection(raceway, lake, street)) == read(raceway)
    assert is_lap(read(raceway).level.track())


@pytest.mark.parametrize("lap", [feature([LAP], "Polygon"), feature(LAP)], ids=["polygon", "line"])
def test_a_start_line_is_no_track(read, lap):
    found = read(collection(feature([(0, -68), (0, -52)]), lap))
    assert [is_lap(track) for track in found.level.tracks] == [True]
    assert "feature 1 are side roads or scraps" in found.notes[0]


def test_a_polygon_outranks_a_pit_lane_but_not_a_lap_inside_it(read):
    pits = feature([(-120, -80), (120, -80)])
    assert is_lap(read(collection(pits, feature([LAP], "Polygon"))).level.tracks[0])
    assert read(collection(PLAIN, feature([LAP * 4], "Polygon"))).level == read(PLAIN).level


@pytest.mark.parametrize("way", [1, -1])
def test_a_polygon_with_a_hole_is_the_road_itself(read, way):
    rings = stadium(radius=66, steps=30)[::way], np.roll(stadium(radius=54, steps=20), 7, 0)[::-1]
    found = read(feature([np.vstack([x, x[0]]) for x in rings], "Polygon"))
    track = found.level.track()
    assert (is_lap(track), is_anticlockwise(track), found.notes) == (True, way == 1, ())
    assert [node.width for node in track.nodes] == pytest.approx([12] * len(track.nodes), abs=0.5)


def test_heights_rest_on_the_ground_and_gaps_in_them_are_filled(read):
    hilly = feature(np.column_stack([LAP, 500 + LAP[:, 0] / 30]))
    del hilly["geometry"]["coordinates"][4][2]
    level = read(hilly).level
    assert level.origin.position[2] == 493
    for x, _, z in (node.position for node in level.track().nodes):
        assert z == pytest.approx(7 + x / 30, abs=0.1)


def test_the_width_option_serves_only_where_the_file_has_none(read):
    assert read(feature(LAP), width=7).level.track().nodes[0].width == 7
    assert read(PLAIN, width=7).level.track().nodes[0].width == 10
    assert "width of feature 1" in read(feature(LAP, width="wide")).notes[0]


@pytest.mark.parametrize(
    ("crs", "e"), [("EPSG:3857", 0), ("urn:ogc:def:crs:EPSG::3395", 0.0818192)]
)
def test_mercator_is_not_stretched(read, crs, e):
    east, north = np.radians(degrees(LAP)).T
    ratio = ((1 - e * np.sin(north)) / (1 + e * np.sin(north))) ** (e / 2)
    points = 6378137 * np.column_stack([east, np.log(np.tan(np.pi / 4 + north / 2) * ratio)])
    level = read(raw(points, crs)).level
    assert is_lap(level.track())
    assert level.origin.latitude == pytest.approx(HOME.latitude, abs=1e-5)


def test_a_named_grid_is_metres(read):
    found = read(raw(LAP + np.array([570000, 6600000]), "EPSG:25832"), recentre=True)
    assert is_lap(found.level.track())
    assert found.level.origin.position == (570000, 6600000, 0)
    assert "EPSG:25832 are read as metres" in found.notes[0]


def test_a_stated_length_shows_up_swapped_degrees(read):
    for length in (977, 0.977, 0.607):
        swapped = feature(LAP, length=length, width=10)
        assert not read(swapped).notes
        swapped["geometry"]["coordinates"] = [each[::-1] for each in degrees(LAP)]
        assert "longitude before its latitude" in read(swapped).notes[0]


def test_a_lap_across_the_date_line(read):
    points = np.array(degrees(LAP)) + np.array([169.75, 0])
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    assert is_lap(read(raw(points)).level.track())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"type": "Topology"}, "not GeoJSON"),
        (POINT, "it has no line"),
        (collection(PLAIN, 3), "feature 2 must be an object"),
        (raw(LAP + 500000), "no longitude and latitude.*EPSG:4326"),
        (raw([(34.84, 136.54), (34.85, 136.54)]), "latitude first"),
        (raw(LAP / 3), "latitudes and longitudes of one place"),
        (raw([(1, 2), (1, np.nan)]), "point 2 of feature 1 must be a finite number"),
        (raw([(1, 2), (1, 2)]), "in feature 1, its line is too short"),
        (feature([LAP, LAP / 2, LAP / 3], "Polygon"), "has 2 holes"),
        (feature([LAP[:1], LAP], "Polygon"), "ring of feature 1 has fewer than three"),
        (collection(PLAIN, crs={}), "crs has no name"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_faulty_or_ambiguous_file_is_named(read, content, cause):
    with pytest.raises(TrackwrightError, match=cause):
        read(content)


def test_too_many_points_are_refused(read, monkeypatch):
    monkeypatch.setattr(geojson_lines, "MOST_NODES", 20)
    with pytest.raises(TrackwrightError, match="limit of 20 points"):
        read(PLAIN)


def test_geojson_named_json_is_read_and_never_replaced(read, tmp_path):
    level = read(collection(PLAIN), "lap.json").level
    assert level == read(PLAIN).level
    for name in ("json", "tmj"):
        with pytest.raises(TrackwrightError, match="it holds GeoJSON"):
            save(level, tmp_path / "lap.json", format=name)
    save(level, tmp_path / "own.json")
    assert load(tmp_path / "own.json") == level


def containers(value):
    if isinstance(value, dict | list) and value:
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from containers(each)


WORDS = st.sampled_from(["", "Polygon", "LineString", "Feature", "GeometryCollection", "EPSG:3857"])
JUNK = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | WORDS, st.lists)
SAMPLES = [*FORMS.values(), feature([LAP * 1.1, LAP], "Polygon", name="A", length=900)]


@settings(max_examples=30)
@given(random=st.randoms(use_true_random=True), junk=st.lists(JUNK, min_size=1, max_size=3))
def test_wrong_values_give_a_sound_track_or_our_error(tmp_path_factory, random, junk):
    document = json.loads(json.dumps(random.choice(SAMPLES)))
    for value in junk:
        owners = list(containers(document))
        owner = random.choice(owners[: random.choice([8, len(owners)])])
        keys = [*owner, "crs", "width"] if isinstance(owner, dict) else range(len(owner))
        owner[random.choice(keys)] = json.loads(json.dumps(value))
    with suppress(TrackwrightError):
        level = loaded(tmp_path_factory.getbasetemp() / "fuzzed.geojson", document).level
        assert not errors(level)
        assert compile_track(level.track()).length > 0
