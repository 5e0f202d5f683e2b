"""Circuits from CSV of cones, edges, latitudes and logs, and rows that repeat."""

from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.shared import ROOT, circuit_path, require
from support.sided import (
    blob,
    cones_along,
    csv_of,
    edges_of,
    evenly,
    furthest,
    length_of,
    plan,
    serpentine,
    sides,
)
from trackwright import VEHICLES, TrackwrightError, check, compile_track, load
from trackwright.formats import read_file
from trackwright.formats.globe import to_degrees
from trackwright.level import Origin

LAP = blob(2, 200.0)
LEFT, RIGHT = sides(LAP, 12.0)
PLACE = Origin(latitude=-33.9, longitude=151.2)


@pytest.fixture
def read(tmp_path):
    def read(header, rows=(), **options):
        (tmp_path / "road.csv").write_text(csv_of(header, rows), encoding="utf-8")
        return read_file(tmp_path / "road.csv", options)

    return read


def case(name):
    path = ROOT.parent / "shared" / "cases" / name
    require(path.is_file(), "Needs the files in ../shared/cases.")
    return path


def xy(line):
    return [(z.real, z.imag) for z in line]


def degrees(line):
    return list(zip(*to_degrees(np.array(xy(line)), PLACE), strict=True))


def beside(a, b):
    return [(*p, *q) for p, q in zip_longest(a, b, fillvalue=("",) * len(a[0]))]


def assert_between(level, left, right, within, closed=True):
    found = edges_of(level)
    assert max(furthest(found[0], left), furthest(found[1], right)) < within
    geometry = compile_track(level.track())
    assert geometry.length == pytest.approx(length_of((left + right) / 2), rel=0.02)
    assert geometry.closed == closed
    assert [each for each in check(level) if each.severity == "error"] == []


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("missing", "within"), [(0.0, 0.6), (0.15, 1.5)])
def test_the_track_lies_between_shuffled_cones(read, seed, missing, within):
    line, width = blob(seed) if seed < 3 else serpentine(7.0)[:: (-1) ** seed], 3 + seed % 3 * 0.7
    loaded = read("tag,x,y", cones_along(line, width, seed, missing))
    assert_between(loaded.level, *sides(line, width), within)
    assert (loaded.level.track().vehicle, loaded.notes) == (VEHICLES["kart"], ())


CONES = cones_along(blob(1), 4.0, 1)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("X,Y,Colour", lambda c, x, y: (x, y, f"{c.upper()}_CONE")),
        ("x,y,right,left", lambda c, x, y: (x, y, c == "yellow", c == "blue")),
        ("tag,x,y,direction,x_variance", lambda c, x, y: (c, x, y, 0, 0.01)),
        ("", lambda c, x, y: (c, x, y, 0, 0.01, 0.01, 0)),
    ],
)
def test_every_way_to_list_cones_reads_alike(read, header, row):
    assert read(header, [row(*each) for each in CONES]).level == read("tag,x,y", CONES).level


def test_the_shared_cones_are_not_widths():
    level = load(case("cones.csv"))
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 999))
    assert_between(level, 17.8 * circle, 21.8 * circle, 0.3)


def test_a_row_of_totals_does_not_make_flags_widths(read):
    rows = [(x, y, c == "yellow", c == "blue") for c, x, y in CONES]
    loaded = read("x,y,right,left", [*rows, np.sum(rows, axis=0)])
    assert loaded.level == read("tag,x,y", CONES).level
    assert loaded.notes == (f"Row {len(rows) + 2} was left out for being of neither side.",)


def test_widths_of_one_metre_are_not_flags(read):
    track = read("x,y,right,left", [(*p, 1, 1) for p in xy(LAP[::50])]).level.track()
    assert {node.width for node in track.nodes} == {2.0}


@pytest.mark.parametrize("tag", ["big_orange", "orange", "car_start"])
def test_a_lap_starts_at_the_orange_cones(read, tag):
    marks = [(tag, *xy([edge[700]])[0]) for edge in sides(blob(1), 4.4)]
    track = read("tag,x,y", CONES + marks).level.track()
    assert abs(complex(*track.nodes[0].position[:2]) - blob(1)[700]) < 0.5


def test_a_strip_runs_from_its_first_orange_cones_to_its_last(read):
    def pair(x):
        tags = ("blue", "yellow") if 0 < x < 75 else ("orange", "orange")
        return [(tags[0], x, 1.5), (tags[1], x, -1.5)]

    loaded = read("tag,x,y", [cone for x in range(100, -1, -5) for cone in pair(x)])
    line = np.linspace(0, 100, 1001) + 0j
    assert_between(loaded.level, *sides(line, 3.0), 0.06, closed=False)
    assert loaded.notes == ()


def test_stray_cones_are_named(read):
    loaded = read("tag,x,y", [("blue", 300, 0), ("unknown", 0, 0), *CONES, CONES[0]])
    assert [note[:5] for note in loaded.notes] == ["Row 3", "Row 2"]
    assert_between(loaded.level, *sides(blob(1), 4.0), 0.6)


def skid_pad():
    turn = np.exp(2j * np.pi * np.arange(16) / 16)
    for middle, inner, outer in ((9.125, "yellow", "blue"), (-9.125, "blue", "yellow")):
        yield from ((inner, *p) for p in xy(middle + 7.625 * turn))
        yield from ((outer, *p) for p in xy(middle + 10.625 * turn) if p[0] * middle > 10)


def miscoloured(row):
    colour, *place = CONES[row]
    return [*CONES[:row], ("blue" if colour == "yellow" else "yellow", *place), *CONES[row + 1 :]]


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("tag,x,y", list(skid_pad()), r"near row \d+; .* skid pad"),
        *(("tag,x,y", miscoloured(row), r"near row \d+.* colour") for row in range(4)),
        ("tag,x,y", [each for each in CONES if each[0] == "blue"], "all of one side"),
        ("side,x,y", [(c == "blue", x, y) for c, x, y in CONES], "'side' does not say"),
        ("x,y", degrees(LAP[::50]), "seem to be degrees"),
        ("t,x,y", [(i, *p) for i, p in enumerate(xy(LAP[::50]))], "give --width"),
        ("xl,yl,xr,yr", [(0, 0, 0, 5), (9, "", 9, 5)], "row 3 gives only part of the left"),
        ("xl,yl,zl,xr,yr", [(0, 0, 0, 0, 5), (9, 0, 0, 9, 5)], "heights of one edge only"),
        ("xl,yl,xr", [(0, 0, 0), (9, 0, 9)], "names no right y column"),
        ("xl,yl,xr,yr", beside(xy(LEFT[::20]), xy(LEFT[::20])), "lie on each other"),
        ("xl,yl,xr,yr", [(0, 5, 0, -5), (300, -5, 300, 5)], "change sides near row"),
        ("xl,yl,xr,yr", beside(xy(LEFT[::20]), xy(RIGHT[:600:20])), "other stops near row 31"),
        ("tag,x,y", [(c.replace("yellow", "red"), x, y) for c, x, y in CONES], "unknown colours"),
        ("cone,x,y,right,left", [("blue", i, 0, 0, 1) for i in range(9)], "two cones on each side"),
        ("car,lat,lon", [("a", 50, 5), ("b", 50.001, 5)], "row 3 is of a second car"),
        ("x,y", [(1, 1), (1, 1), (1, 1)], "all at one place"),
    ],
)
def test_what_is_unclear_is_refused(read, header, rows, cause):
    with pytest.raises(TrackwrightError, match=cause):
        read(header, rows)


@pytest.mark.parametrize(
    "header",
    [
        "left_x,left_y,right_x,right_y",
        "xl,yl,xr,yr",
        "LeftEdgeX,LeftEdgeY,RightEdgeX,RightEdgeY",
        "x_inner (m),y_inner (m),x_outer (m),y_outer (m)",
        "x_out,y_out,x_in,y_in",
    ],
)
def test_paired_edges_are_kept_exactly(read, header):
    loaded = read(header, beside(xy(LEFT[::20]), xy(RIGHT[::20])))
    np.testing.assert_allclose(edges_of(loaded.level), [LEFT[:-1:20], RIGHT[:-1:20]], atol=1e-3)
    assert (check(loaded.level), loaded.notes) == ((), ())


@pytest.mark.parametrize(
    "right",
    [
        RIGHT[::13],
        RIGHT[::-7],
        np.roll(RIGHT[:-1], 777)[::20],
        evenly(RIGHT, np.arange(0, length_of(RIGHT), 9)),
    ],
)
def test_edges_need_not_pair_off(read, right):
    level = read("left x,left y,right x,right y", beside(xy(LEFT[:-1:20]), xy(right))).level
    assert_between(level, LEFT, RIGHT, 0.8)


def test_open_edges_stay_open(read):
    level = read("xl,yl,xr,yr", beside(xy(LEFT[:1201:20]), xy(RIGHT[1200::-15]))).level
    assert_between(level, LEFT[:1201], RIGHT[:1201], 0.8, closed=False)


@pytest.mark.parametrize("step", [20, 13])
@pytest.mark.parametrize("way", [1, -1])
def test_heights_give_the_bank(read, step, way):
    left, right = [(*p, 3) for p in xy(LEFT[::20])], [(*p, 5) for p in xy(RIGHT[::step])]
    loaded = read("xl,yl,zl,xr,yr,zr", beside(left[::way], right[::way]))
    found = [(node.bank, node.position[2]) for node in loaded.level.track().nodes]
    np.testing.assert_allclose(found, [(way * 9.46, 4)] * len(found), atol=0.4)
    assert ["left edge on the right" in note for note in loaded.notes] == [True] * (way < 0)


@pytest.mark.parametrize("shuffled", [False, True])
def test_edges_with_a_side_column(read, shuffled):
    rows = [("Left", *p) for p in xy(LEFT[::20])] + [("Right", *p) for p in xy(RIGHT[::13])]
    if shuffled:
        np.random.default_rng(1).shuffle(rows)
    loaded = read("side,x,y", rows)
    assert_between(loaded.level, LEFT, RIGHT, 0.8)
    assert len(loaded.notes) == shuffled


def test_far_edges_lose_nothing(read):
    far = 500_000 + 5_400_000j
    level = read("xl,yl,xr,yr", beside(xy(LEFT[::20] + far), xy(RIGHT[::13] + far))).level
    assert level.origin is None
    assert_between(level, LEFT + far, RIGHT + far, 0.8)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Suzuka", "Norisring"])
def test_real_edges_that_do_not_pair_off(read, name):
    known = compile_track(load(circuit_path(name)).track())
    left, right = plan(known.left), plan(known.right)
    level = read("xl,yl,xr,yr", beside(xy(left), xy(np.roll(right, 99)[::-2]))).level
    assert compile_track(level.track()).length == pytest.approx(known.length, rel=0.005)
    assert [each for each in check(level) if each.severity == "error"] == []


def test_latitudes_give_a_circuit_on_the_globe(read):
    heights = 40 + 5 * np.sin(np.linspace(0, 2 * np.pi, 101))
    rows = [(*p, z) for p, z in zip(degrees(LAP[::20]), heights, strict=True)]
    loaded = read("lat,lon,ele", rows, width=12)
    track, origin = loaded.level.track(), loaded.level.origin
    assert compile_track(track).length == pytest.approx(length_of(LAP), rel=0.005)
    assert (origin.latitude, origin.longitude) == pytest.approx((-33.9, 151.2), abs=0.001)
    assert origin.position[2] == pytest.approx(35, abs=0.1)
    assert min(node.position[2] for node in track.nodes) == pytest.approx(0, abs=0.1)
    assert ({node.width for node in track.nodes}, loaded.has_widths) == ({12}, False)


def test_rows_with_no_fix_are_named(read):
    loaded = read("lat,lon", [(0, 0), ("", 151.2), *degrees(LAP[::20])], width=12)
    assert loaded.notes == ("Rows 2 and 3 were left out for having no fix.",)


def test_edges_on_the_globe(read):
    rows = beside(degrees(LEFT[::20]), degrees(RIGHT[::13]))
    loaded = read("left_lat,left_lon,right_lat,right_lon", rows)
    widths = [node.width for node in loaded.level.track().nodes]
    assert (widths, loaded.has_widths) == (pytest.approx([12] * len(widths), abs=0.6), True)


@pytest.mark.parametrize("time", ["t", "SessionTime"])
def test_a_run_with_a_width_is_a_circuit(read, time):
    rows = [(i / 5, *p) for i, p in enumerate(xy(LAP[::5]))]
    assert_between(read(f"{time},x,y", rows, width=12).level, LEFT, RIGHT, 1.0)


def test_a_run_with_y_up_is_refused(read):
    with pytest.raises(TrackwrightError, match="z seems not to be up"):
        read("t,x,z,y", [(i, *p, 0) for i, p in enumerate(xy(LAP[::20]))], width=12)


def test_noisy_laps_on_the_globe_give_one_circuit_that_rests_on_the_ground(read):
    random, laps = np.random.default_rng(0), np.tile(LAP[:-1:5], 3)
    laps = laps + plan(random.normal(0, 0.7, (len(laps), 2)))
    rows = [(i / 5, *p, random.normal(50, 1)) for i, p in enumerate(degrees(laps))]
    level = read("SessionTime,Lat,Lon,Alt", rows).level
    assert compile_track(level.track()).length == pytest.approx(length_of(LAP), rel=0.01)
    assert min(node.position[2] for node in level.track().nodes) == 0
    assert level.origin.position[2] == pytest.approx(50, abs=1)


SIX = [(0, 0, 0), (60, 0, 0), (100, 40, 0), (60, 80, 0), (0, 80, 0), (-40, 40, 0)]


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ([*SIX[:2], *SIX[1:]], "Row 4 was"),
        ([SIX[0], SIX[0], *SIX, SIX[-1]], "Rows 3, 4 and 10 were"),
        ([*SIX, SIX[0], SIX[0]], "Row 9 was"),
        ([*SIX[:2], (59.99, 0.02, 0), *SIX[2:]], "Row 4 was"),
        ([*SIX[:2], (60, 0, 2), *SIX[2:]], "Row 4 was"),
        ([*SIX, (0.02, 0.01, 0.1)], "Row 8 was"),
        ([*SIX, *SIX[:2]], "Rows 8 and 9 were"),
        (SIX * 3, "Rows 8, 9, 10, 11, 12 and 7 more were"),
    ],
)
def test_repeats_are_dropped_and_named(read, rows, named):
    loaded = read("x,y,z", rows, width=10)
    assert loaded.level == read("x,y,z", [*SIX, SIX[0]]).level
    assert loaded.notes == (f"{named} left out for repeating an earlier place.",)


def test_the_shared_repeat_is_dropped():
    level = load(case("repeated_row.csv"))
    assert (len(level.track().nodes), check(level)) == (6, ())


def test_close_rows_that_do_no_harm_stay(read):
    rows = [(0, 0, 10), (50, 0, 10), (50.05, 0, 6), (100, 0, 6)]
    assert len(read("x,y,width", rows).level.track().nodes) == 4


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        (np.concatenate([LAP[::20], LAP[7::20] + 0.5]), "more than once"),
        (np.concatenate([LEFT[::20], RIGHT[::20]]), "beside itself"),
        (np.concatenate([LEFT[::20], RIGHT[::-20]]), "beside itself"),
        (np.column_stack([LEFT[::10], RIGHT[::10]]).ravel(), "zigzags"),
    ],
)
def test_laps_and_unmarked_edges_are_not_read_in_silence(read, line, doubt):
    assert doubt in " ".join(read("x,y", xy(line)).notes)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("utc", ["noon"]),
        ("lat", ["1"]),
        ("alt", ["3", "4"]),
        ("color", ["red", "blue"]),
        ("type", ["left", "right", "right", "left", "left", "straight"]),
    ],
)
def test_columns_that_were_passed_over_still_are(read, name, cells):
    rows = [(*p, cells[i % len(cells)]) for i, p in enumerate(xy(LAP[::50]))]
    assert read(f"x,y,{name}", rows).level == read("x,y", xy(LAP[::50])).level


CELLS = st.one_of(
    st.integers(-6, 6),
    st.floats(-50, 50),
    st.sampled_from(["", "nan", "1e14", "1e-300", "0:01", "5N", "2024-01-01T00:00"]),
)
SEEDS = {
    "tag,x,y": [*cones_along(blob(0, 12.0), 4.0, 0), ("orange", 0, 0)],
    "side,x,y": [(s, *p) for s, e in (("l", LEFT), ("r", RIGHT)) for p in xy(e[::200] / 4)],
    "xl,yl,xr,yr": beside(xy(LEFT[::200] / 4), xy(RIGHT[::250] / 4)),
    "lat,lon,time": [(*p, i) for i, p in enumerate(degrees(LAP[::200]))],
    "x,y,z": SIX * 2,
}


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("header", SEEDS)
@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    changes=st.lists(st.tuples(st.integers(0, 99), st.integers(0, 3), CELLS), max_size=6),
    kept=st.integers(1, 60),
)
def test_damaged_files_load_or_are_refused(read, header, changes, kept):
    rows = [list(row) for row in SEEDS[header][-kept:]]
    for row, column, cell in changes:
        rows[row % len(rows)][column % len(rows[0])] = cell
    try:
        nodes = read(header, rows).level.track().nodes
    except TrackwrightError:
        return
    assert np.isfinite([(*node.position, node.width, node.bank) for node in nodes]).all()
