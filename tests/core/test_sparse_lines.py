"""Drawings of few points, and logs of a fix a second."""

import json

import numpy as np
import pytest

from support import gps_logs as logs
from trackwright import compile_track, load
from trackwright.formats.globe import to_degrees
from trackwright.formats.gps import fixes
from trackwright.formats.gps.logged_line import track_from_line
from trackwright.formats.lines.drawn_line import track_along

STREETS, CLUB = logs.streets(), logs.club()
EXHAUSTIVE = pytest.mark.exhaustive


def sketch(road, step, closed):
    """Clicked every so many metres, by an unsteady hand."""
    points = road[: -step : 2 * step] * [1, 1, 0]
    points[:, :2] += np.random.default_rng(step).normal(size=(len(points), 2))
    return np.vstack([points, points[:1]]) if closed else points


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("step", [15, 40, 80])
@pytest.mark.parametrize(
    "road", [STREETS, pytest.param(CLUB, marks=EXHAUSTIVE)], ids=["streets", "club"]
)
def test_a_sketch_is_followed_as_drawn(road, step, closed):
    points = sketch(road, step, closed)
    assert track_from_line("A", points, 10.0) == (track_along("A", points, 10.0), ())


@pytest.mark.parametrize("suffix", ["geojson", "gpx", "csv"])
def test_a_sketch_is_the_same_in_each_format(tmp_path, suffix):
    points = sketch(STREETS, 40, closed=False)
    pairs = np.column_stack(to_degrees(points, logs.HOME)).tolist()
    route = "".join(
        f'<rtept lat="{north}" lon="{east}"><time>2024-05-04T10:{i:02}:00Z</time></rtept>'
        for i, (north, east) in enumerate(pairs)
    )
    texts = {
        "geojson": json.dumps({"type": "LineString", "coordinates": [x[::-1] for x in pairs]}),
        "gpx": f'<gpx version="1.1"><rte>{route}</rte></gpx>',
        "csv": "lat,lon\n" + "".join(f"{north},{east}\n" for north, east in pairs),
    }
    (path := tmp_path / f"sketch.{suffix}").write_text(texts[suffix])
    drawn = compile_track(track_along("A", points, 10.0))
    assert compile_track(load(path, width=10).tracks[0]).length == pytest.approx(drawn.length, 1e-3)


def flat_log(laps, **faults):
    log = logs.drive(STREETS, laps, rate=1.0, drift=1.0, white=0.2, top=60.0, **faults)
    return log.points * [1, 1, 0], log.times


def assert_whole(points, times):
    track, notes = track_from_line("A", points, 10.0, times)
    assert compile_track(track).length == pytest.approx(logs.length_of(STREETS), rel=0.01)
    assert not [note for note in notes if "check" in note]
    return " ".join(notes)


@pytest.mark.parametrize("begin", [0.0, 0.4, 0.8])
@pytest.mark.parametrize("laps", [1.05, *(pytest.param(x, marks=EXHAUSTIVE) for x in (1.5, 2.2))])
def test_a_hairpin_is_no_standstill(laps, begin):
    assert "standstill" not in assert_whole(*flat_log(laps, begin=begin))


def test_a_stop_just_before_a_hairpin_leaves_it_whole():
    assert "1 standstill" in assert_whole(*flat_log(1.05, stops=(0.27,)))


def test_sparse_laps_with_no_times_are_still_averaged():
    assert "average of 2 laps" in assert_whole(flat_log(2.0)[0], None)


def test_a_stray_point_shows_that_a_line_with_no_times_is_a_log():
    points, _ = flat_log(1.0)
    points[4, 1] -= 200.0
    assert "1 stray point" in assert_whole(points, None)


@pytest.mark.parametrize(("laps", "words"), [(1.0, "m in all"), (2.0, "m in a lap")])
def test_a_track_shorter_than_the_drive_is_warned_of(monkeypatch, laps, words):
    """Here the far hairpin is lost on purpose."""
    groups_of = fixes.groups_of

    def without_hairpin(times, points, *rest):
        firsts = groups_of(times, points, *rest)
        return firsts[points[firsts, 0] < 700.0]

    monkeypatch.setattr(fixes, "groups_of", without_hairpin)
    points, times = flat_log(laps)
    assert words in " ".join(track_from_line("A", points, 10.0, times)[1])
