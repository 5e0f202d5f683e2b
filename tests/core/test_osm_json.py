"""OpenStreetMap data as GeoJSON, and as Overpass's JSON, reads as its XML does."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.mapped import LAP, collection, degrees, errors, feature, is_lap, loaded, osm
from trackwright import TrackwrightError

RACE = {"highway": "raceway", "oneway": "yes", "width": "10"}
START = {"raceway": "start-finish"}
RING = np.vstack([LAP[0], [(-120, -60), (0, -60), (120, -60)], LAP[1:]]).round(3)
WAYS = [
    (RING[8:], RACE | {"surface": "dirt"}),
    (RING[:9][::-1], RACE | {"oneway": "-1"}),
    ([(-120, -60), (-70, -78), (70, -78), (120, -60)], RACE | {"raceway": "pitlane"}),
    ([(0, 200), (40, 200)], RACE),
]


def point(place, **properties):
    geometry = {"type": "Point", "coordinates": degrees([place])[0]}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def overpass(inline):
    ids, ways = {}, []
    for i, (points, tags) in enumerate(WAYS, 1):
        places = [tuple(each) for each in degrees(points)]
        nodes = [ids.setdefault(each, len(ids) + 1) for each in places]
        shape = {"geometry": [{"lon": x, "lat": y} for x, y in places]} if inline else {}
        ways.append({"type": "way", "id": i, "nodes": nodes, "tags": tags, **shape})
    nodes = [{"type": "node", "id": i, "lon": x, "lat": y} for (x, y), i in ids.items()]
    start = nodes[ids[tuple(degrees([(0, -60)])[0])] - 1]
    start["tags"] = START
    return {"generator": "Overpass API", "elements": ways + ([start] if inline else nodes)}


FORMS = {
    "geojson": collection(*(feature(x, **tags) for x, tags in WAYS), point((0, -60), **START)),
    "out geom": overpass(inline=True),
    "out body": overpass(inline=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_json_reads_as_the_xml_does(tmp_path, form):
    found = loaded(tmp_path / "lap.json", FORMS[form])
    assert found == loaded(tmp_path / "lap.osm", osm(*WAYS, marked={(0, -60): START}))
    (track,) = found.level.tracks
    assert is_lap(track)
    assert sum(node.branch is not None for node in track.nodes) == 1
    assert found.notes[-1].endswith("left out: way 4.")


def test_streets_of_a_circuit_relation_in_geojson(tmp_path):
    circuit = {"role": "", "rel": 7, "reltags": {"type": "circuit", "name": "Town"}}
    streets = (
        feature(x, highway="primary", **{"@id": f"way/{i + 50}", "@relations": [circuit]})
        for i, x in enumerate([RING[:9], RING[8:]])
    )
    spur = feature([(0, 200), (40, 200)], **RACE, **{"@id": "way/99"})
    found = loaded(tmp_path / "a.geojson", collection(*streets, feature(RING * 2), spur))
    assert (found.level.track().name, is_lap(found.level.track())) == ("Town", True)
    assert any(note.endswith("way 99.") for note in found.notes)


def test_a_raceway_with_heights_keeps_them(tmp_path):
    hilly = feature(np.column_stack([LAP, 500 + LAP[:, 0] / 30]), **RACE)
    nodes = loaded(tmp_path / "a.geojson", hilly).level.track().nodes
    assert max(node.position[2] for node in nodes) == pytest.approx(14, abs=0.1)


def test_an_answer_that_was_cut_short_is_refused(tmp_path):
    with pytest.raises(TrackwrightError, match="download it again"):
        loaded(tmp_path / "a.json", FORMS["out geom"] | {"remark": "runtime error: timed out"})


JUNK = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "way"])
KEYS = ["type", "id", "lat", "tags", "nodes", "geometry", "members", "properties", "@relations"]


@settings(max_examples=30)
@given(
    random=st.randoms(use_true_random=True),
    junk=st.recursive(JUNK, lambda x: st.lists(x) | st.dictionaries(st.sampled_from(KEYS), x)),
)
def test_wrong_values_give_a_sound_track_or_our_error(tmp_path_factory, random, junk):
    document = json.loads(json.dumps(random.choice(list(FORMS.values()))))
    owner = random.choice((document.get("elements") or document["features"])[:6])
    random.choice([owner, owner.get("properties", owner)])[random.choice(KEYS)] = junk
    with suppress(TrackwrightError):
        assert not errors(loaded(tmp_path_factory.getbasetemp() / "fuzzed.json", document).level)
