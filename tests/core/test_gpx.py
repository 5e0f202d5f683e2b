"""GPX files, as another library and other programs write them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone

import gpxpy.gpx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import gps_logs as logs
from trackwright import TrackwrightError, check, compile_track, load, read_run
from trackwright.formats import read_file
from trackwright.formats.globe import to_degrees, to_metres
from trackwright.formats.gps import gpx_text

CLUB = logs.club()
LOG = logs.drive(CLUB, 3.0, rate=2.0)
TEXT = logs.gpx_of(LOG)
LAP = len(LOG.times) // 3
BEGAN = datetime(2024, 5, 4, 23, 59, tzinfo=timezone(timedelta(hours=5, minutes=30)))


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "log.gpx").write_text(text, encoding="utf-8")
        return tmp_path / "log.gpx"

    return write


def written(tracks, version="1.1", log=LOG, timed=True):
    """By gpxpy. Each track is a list of its segments' rows."""
    gpx, (north, east) = gpxpy.gpx.GPX(), to_degrees(log.points, logs.HOME)
    for segments in tracks:
        gpx.tracks.append(gpxpy.gpx.GPXTrack("Bäck & Forth"))
        for rows in segments:
            points = [
                gpxpy.gpx.GPXTrackPoint(
                    north[i],
                    east[i],
                    680.0 + log.points[i, 2],
                    BEGAN + timedelta(seconds=log.times[i]) if timed else None,
                )
                for i in range(len(north))[rows]
            ]
            gpx.tracks[-1].segments.append(gpxpy.gpx.GPXTrackSegment(points))
    return gpx.to_xml(version)


def assert_is_the_club(level):
    (track,) = level.tracks
    geometry = compile_track(track)
    assert geometry.closed
    assert geometry.length == pytest.approx(logs.length_of(CLUB), rel=0.01)
    home = to_metres(*to_degrees(geometry.centres, level.origin), logs.HOME)
    assert logs.distances(home, CLUB).max() < 4.0
    assert min(node.position[2] for node in track.nodes) == 0.0


LAPS = [slice(0, LAP), slice(LAP, 2 * LAP), slice(2 * LAP, None)]


@pytest.mark.parametrize(
    ("tracks", "version", "timed"),
    [
        ([[slice(None)]], "1.0", True),
        ([LAPS], "1.1", True),
        ([[slice(0, 50), slice(0, 0), slice(60, None)]], "1.1", False),
        ([[each] for each in LAPS[::-1]], "1.1", True),
        ([[slice(0, LAP + 30)], [slice(LAP + 90, None)]], "1.0", False),
    ],
)
def test_segments_and_tracks_of_one_circuit_are_one_track(file, tracks, version, timed):
    level = load(file(written(tracks, version, timed=timed)))
    assert_is_the_club(level)
    assert level.tracks[0].name == "Bäck & Forth"
    assert level.origin.position[2] == pytest.approx(680.0, abs=8.0)


def test_times_have_zones_and_fractions(file):
    run = read_run(file(written([LAPS])), origin=logs.HOME)
    assert run.times == pytest.approx(LOG.times, abs=1e-5)
    assert run.points == pytest.approx(LOG.points[:, :2], abs=1e-3)
    mixed = TEXT.replace("T10:00:01.000Z", "T12:00:01+02:00").replace("02.000Z", "02.0000000")
    assert read_run(file(mixed), origin=logs.HOME).times == pytest.approx(LOG.times)


@pytest.mark.parametrize(
    "text",
    [
        re.sub(r"<(/?)(?=\w)", r"<\1g:", TEXT).replace(" version", ' xmlns:g="urn:gpx" version'),
        TEXT.replace("</time>", "</time><extensions><a:time>9</a:time></extensions>"),
        re.sub(r"<ele>[^<]*[0-4]</ele>", "", TEXT),
        re.sub(r"<ele>[^<]*</ele>", "", TEXT),
        re.sub(r"<time>[^<]*7.500Z</time>", "", TEXT),
        TEXT.replace("<trkseg>", '<trkseg><trkpt lat="0" lon="0"/>'),
    ],
    ids=["prefix", "extensions", "some heights", "no heights", "some times", "no fix"],
)
def test_other_spellings(file, text):
    assert_is_the_club(load(file(text)))


def test_a_route_is_followed_as_it_is_drawn(file):
    gpx, drawn = gpxpy.gpx.GPX(), CLUB[::40]
    gpx.routes.append(gpxpy.gpx.GPXRoute())
    for north, east in zip(*to_degrees(drawn, logs.HOME), strict=True):
        gpx.routes[0].points.append(gpxpy.gpx.GPXRoutePoint(north, east))
    loaded = read_file(file(gpx.to_xml()), {"width": 12.0})
    assert_is_the_club(loaded.level)
    assert not loaded.notes
    (track,) = loaded.level.tracks
    assert (track.name, track.nodes[0].width) == ("log", 12.0)
    nodes = to_degrees(np.array([node.position for node in track.nodes]), loaded.level.origin)
    assert np.median(logs.distances(drawn, to_metres(*nodes, logs.HOME))) < 0.01


def test_separate_roads_are_separate_tracks(file):
    away = logs.drive(logs.stage() + np.array([3000.0, 0.0, 0.0]), rate=1.0)
    away.times += 3600.0
    loaded = read_file(file(TEXT.replace("</gpx>", logs.gpx_of(away).partition(">")[2])), {})
    assert [(x.name, compile_track(x).closed) for x in loaded.level.tracks] == [
        ("Practice", True),
        ("Practice 2", False),
    ]
    assert "2 separate tracks" in " ".join(loaded.notes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<kml/>", "not GPX"),
        ("<gpx><trk><trkseg/></trk></gpx>", "no track or route"),
        ('<gpx><wpt lat="1" lon="2"/></gpx>', "only waypoints"),
        ('<gpx><rte><rtept lat="1" lon="2"/></rte></gpx>', "too short"),
        (TEXT.replace('lat="47.', 'lat="47,', 1), "point 1 has the lat '47,"),
        (TEXT.replace('lat="47.', 'lat="147.', 1), "point 1 has the lat '147"),
        (TEXT.replace(" lon=", " lng=", 1), "point 1 has no lon"),
        (TEXT.replace("</ele>", " ft</ele>", 1), "point 1 has the ele"),
        (TEXT.replace("2024-05-04T10:00:01.000Z", "4/5/24"), "point 3 has the time '4/5/24'"),
        (TEXT[:5000], "cut short"),
    ],
    ids=lambda value: value[:12],
)
def test_a_refusal_names_the_cause(file, text, cause):
    with pytest.raises(TrackwrightError, match=cause):
        load(file(text))


def test_the_limit_on_points(file, monkeypatch):
    monkeypatch.setattr(gpx_text, "MOST_FIXES", 100)
    with pytest.raises(TrackwrightError, match="limit of 100 points"):
        load(file(TEXT))


WORDS = re.split(r'([<>"])', logs.gpx_of(logs.drive(logs.eight(), 1.3, rate=0.7)))
ODD = ["", "0", "-89.9", "47.21", "1e308", "nan", "inf", "-0", "0001-01-01T00:00:00+14:00"]
ODD += ["9999-12-31T23:59:59Z", "trkseg", "/trkseg><trkseg", "/trkpt></trkseg><trkseg><trkpt"]
VALUES = [i for i, word in enumerate(WORDS) if word[:1].isdigit()]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(VALUES), st.sampled_from(ODD), min_size=1, max_size=2))
def test_a_scrambled_file_is_sound_or_refused(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "scrambled.gpx"
    path.write_text("".join(changes.get(i, word) for i, word in enumerate(WORDS)))
    with suppress(TrackwrightError):
        assert not [each for each in check(load(path)) if each.severity == "error"]
    with suppress(TrackwrightError):
        assert np.isfinite(read_run(path, origin=logs.HOME).points).all()
