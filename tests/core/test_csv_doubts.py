"""CSV that is easily misread: long headers, cones in codes, rows in no order, and Y up."""

import numpy as np
import pytest

from support.sided import blob, cones_along, csv_of, evenly, length_of, sides
from trackwright import TrackwrightError
from trackwright.formats import read_file
from trackwright.formats.tables.log_csv import read_log

pytestmark = pytest.mark.filterwarnings("error")

LAP = blob(2, 200.0)[::25]
TURNS = np.linspace(0.0, 2.0 * np.pi, 60, endpoint=False)
HAIRPINS = np.array([100.0 * (i % 2) + 30j * i for i in range(24)])
CODES = {"blue": 2, "yellow": 1}


@pytest.fixture
def read(tmp_path):
    def read(header, rows, **options):
        (tmp_path / "road.csv").write_text(csv_of(header, rows), encoding="utf-8")
        return read_file(tmp_path / "road.csv", options)

    return read


def xy(line):
    return [(z.real, z.imag) for z in line]


def log(below):
    return read_log(f"time,speed,lat,lon,alt\n{below}\n0,9,50,6,100\n1,9,50.001,6,200".encode())


@pytest.mark.parametrize(
    ("below", "unit"),
    [
        ("s,m/s,deg,deg,ft\n,calc,7: gps,7: gps,7: gps", 0.3048),
        ("unix time,,deg,deg,ft\nclock,gps,gps,gps,baro", 0.3048),
        ("clock,gps,gps,gps,baro\n# a remark\ns,m/s,deg,deg,ft", 0.3048),
        ("time,speed,lat,lon,alt\nsec,km/h,°,°,cm\n,1,2,3,4\n", 0.01),
        ("time,speed,lat,lon,alt", 1.0),
        (",calc,7: gps,7: gps,7: gps", 1.0),
        ("# a remark\n# s,,deg,deg,ft", 1.0),
    ],
)
def test_further_header_rows_are_passed_over(below, unit):
    columns = log(below).columns
    assert columns["latitude"].tolist() == [50.0, 50.001]
    assert columns["z"] == pytest.approx([100 * unit, 200 * unit])


@pytest.mark.parametrize("above", ["", "s,,deg,deg,m\n", "s,,deg,deg,m\n,,7: gps,7: gps,\n"])
@pytest.mark.parametrize(
    "row",
    ["0,9,fifty,6,1", "a,9,b,c,d", "N/A,N/A,N/A,N/A,N/A", "0s,,50.0.1,6.0.1,1m", "0:01,,x,y,z"],
)
def test_a_broken_first_row_is_not_taken_for_header(above, row):
    with pytest.raises(TrackwrightError, match=f"in row {2 + len(above.splitlines())},"):
        log(above + row)


@pytest.mark.parametrize("below", ["yards,yards", "m,px", "survey feet,survey feet", "m,m\nft,ft"])
def test_units_in_doubt_are_not_passed_over(read, below):
    with pytest.raises(TrackwrightError, match="not a usable number"):
        read(f"x,y\n{below}", xy(LAP))


def test_a_first_row_that_counts_up_is_data(read):
    level = read("note,x,y,z\n,m,m,m", [("", 1, 2, 3), ("", 50, 2, 3)]).level
    assert level.track().nodes[0].position == (1, 2, 3)


@pytest.mark.parametrize("title", ["color", "type"])
@pytest.mark.parametrize("seed", range(3))
def test_shuffled_cones_in_codes_are_refused(read, title, seed):
    rows = [(x, y, CODES[tag]) for tag, x, y in cones_along(blob(seed), 3.5, seed)]
    with pytest.raises(TrackwrightError, match=f"'{title}' has '1', '2'.*'blue'"):
        read(f"x,y,{title}", rows)


@pytest.mark.parametrize("order", ["by side", "by gate", "staggered"])
def test_ordered_cones_in_codes_name_their_column(read, order):
    left, right = sides(evenly(blob(1), np.arange(0.0, length_of(blob(1)), 4.0)), 3.5)
    rows = [(*p, code) for pair in zip(left, right, strict=True) for code, p in enumerate(xy(pair))]
    if order == "by side":
        rows = rows[::2] + rows[1::2]
    elif order == "staggered":
        rows = [row for i, row in enumerate(rows) if i % 4 in (0, 3)]
    with pytest.raises(TrackwrightError, match="'colour' has '0', '1'"):
        read("x,y,colour", rows)
    assert "column 'label'" in " ".join(read("x,y,label", rows).notes)


@pytest.mark.parametrize("title", ["type", "label", "color"])
@pytest.mark.parametrize(
    "line", [LAP, LAP[::8], HAIRPINS[:12], 200 * np.sin(TURNS) + 90j * np.sin(2 * TURNS)]
)
def test_a_centre_line_with_a_column_of_codes_reads_as_without(read, title, line):
    loaded = read(f"x,y,{title}", [(*p, i % 2) for i, p in enumerate(xy(line))], width=9)
    assert (loaded.level, loaded.notes) == (read("x,y", xy(line), width=9).level, ())


@pytest.mark.parametrize("line", [np.random.default_rng(0).permutation(LAP), np.sort(LAP)])
@pytest.mark.parametrize("width", [(), (8,)])
def test_rows_in_no_order_get_a_note(read, line, width):
    loaded = read("x,y" + ",w" * len(width), [(*p, *width) for p in xy(line)])
    assert "no driving order" in " ".join(loaded.notes)


def test_hairpins_and_a_standstill_are_in_order(read):
    jitter = np.random.default_rng(0).normal(0.0, 0.3, (60, 2)) @ [1, 1j]
    for line in (HAIRPINS, np.concatenate([LAP[0] + jitter, LAP[1:]])):
        assert "no driving order" not in " ".join(read("x,y", xy(line)).notes)


@pytest.mark.parametrize(
    "line", [LAP, LAP[: len(LAP) // 2], 500 * np.cos(TURNS) + 100j * np.sin(TURNS)]
)
@pytest.mark.parametrize("header", ["x,z,y", "z,y,x"])
def test_a_line_with_another_axis_up_is_refused(read, line, header):
    rows = [(x, y, 2 + np.sin(x / 90)) for x, y in xy(line if header[0] == "x" else line * 1j)]
    with pytest.raises(TrackwrightError, match="z seems not to be up; name the heights 'z'"):
        read(header, rows)


def test_cones_with_y_up_are_refused(read):
    with pytest.raises(TrackwrightError, match="z seems not to be up"):
        read("tag,x,z,y", [(*row, 0) for row in cones_along(blob(0), 3.5, 0)])


@pytest.mark.parametrize(
    "rows",
    [
        [(10 * i, 0, 4 * i) for i in range(9)],
        [(20 * np.cos(i / 3), 20 * np.sin(i / 3), i) for i in range(120)],
        [(0, 0, 10), (50, 0, 10), (52, 0, 0), (100, 0, 0)],
    ],
)
def test_a_ramp_a_spiral_and_a_drop_have_z_up(read, rows):
    assert len(read("x,y,z", rows).level.track().nodes) == len(rows)
