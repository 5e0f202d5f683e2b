"""Circuits and runs as CSV, in the forms that users bring."""

import csv
import math

import numpy as np
import pytest

from support.shared import CIRCUITS, circuit_path
from trackwright import Recording, Run, TrackwrightError, check, compile_track, load, read_run
from trackwright.formats.runs import write_points, write_run, write_trace

ANGLES = [math.tau * i / 16 for i in range(16)]
CIRCUIT = [("x_m", "y_m", "w_tr_right_m", "w_tr_left_m")] + [
    (f"{1500 * math.cos(a):.2f}", f"{900 * math.sin(a):.2f}", f"{5 + a / 4:.2f}", "6.50")
    for a in ANGLES
]
RUN = [("t", "x", "y", "z")] + [
    (f"{i / 4:.2f}", f"{1000 + 12.5 * i:.2f}", f"{-3.25 * i:.2f}", "0.50") for i in range(8)
]
MIDWAY_LENGTHS = (5513.7, 4023.4, 5793.2, 2302.4, 5451.9, 7005.0, 5808.4, 4320.3)


def text(rows, delimiter=",", newline="\n"):
    return "".join(delimiter.join(row) + newline for row in rows)


def cells(rows, change):
    return [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def decimal_comma(rows):
    return cells(rows, lambda cell: cell.replace(".", ","))


FORMS = {
    "semicolon": lambda rows: text(rows, ";"),
    "semicolon and decimal comma": lambda rows: text(decimal_comma(rows), ";"),
    "decimal comma and no header": lambda rows: text(decimal_comma(rows)[1:], ";"),
    "quoted decimal comma": lambda rows: text(cells(decimal_comma(rows), '"{}"'.format)),
    "thousands": lambda rows: text(cells(rows, lambda cell: f'"{float(cell):,.2f}"')),
    "tab": lambda rows: text(rows, "\t"),
    "spaces": lambda rows: text(rows, "   "),
    "padded": lambda rows: text(rows, " , "),
    "sep line": lambda rows: "sep=;\n" + text(rows, ";"),
    "BOM": lambda rows: text(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: text(rows, "\t", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda rows: text(rows).encode("utf-16-le"),
    "legacy title": lambda rows: ("Nürburgring\n" + text(rows)).encode("cp1252"),
    "CRLF": lambda rows: text(rows, newline="\r\n"),
    "CR": lambda rows: text(rows, newline="\r"),
    "# header": lambda rows: "# " + text(rows),
    "no header": lambda rows: text(rows[1:]),
    "title rows": lambda rows: 'Survey, 2024, 5\n"Made by"; me\n\n' + text(rows),
    "title and no header": lambda rows: "The harbour, by night\n" + text(rows[1:]),
    "blank rows": lambda rows: text(rows, newline="\n\n,,,\n"),
    "comments": lambda rows: text(rows[:3]) + "# pit entry\n#1,2,3,4\n" + text(rows[3:]),
    "trailing delimiter": lambda rows: text(rows, newline=",\n"),
    "other order": lambda rows: text([row[::-1] for row in rows]),
    "upper case": lambda rows: text(rows).upper(),
    "other columns": lambda rows: text([("note", *row, '"a,\nb"') for row in rows]),
}


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "road.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_circuit_reads_alike(write, form):
    clean = load(write(text(CIRCUIT)))
    assert load(write(FORMS[form](CIRCUIT))) == clean
    assert len(clean.track().nodes) == 16


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_run_reads_alike(write, form):
    run = read_run(write(FORMS[form](RUN)))
    assert np.column_stack([run.times, run.points]).tolist() == np.array(RUN[1:], float).tolist()


@pytest.mark.parametrize(
    "header",
    ["X (m),Y [m],Width Right (m),Left width", "posX,posY,widthRight,w_left", "x,y,right,left"],
)
def test_column_names(write, header):
    clean = load(write(text(CIRCUIT)))
    assert load(write(f"{header}\n{text(CIRCUIT[1:])}")) == clean


@pytest.mark.parametrize(
    "header", ["time_ms,x (ft),Y in cm,z_km", "t,x,y,z\nms,ft,cm,km", "T/ms,x[feet],y cm,z [km]"]
)
def test_units_are_converted(write, header):
    run = read_run(write(f"{header}\n500,10,250,0.002\n"))
    assert [*run.times, *run.points[0]] == pytest.approx([0.5, 3.048, 2.5, 2.0])


def test_one_width_is_two_halves(write):
    two = load(write(text([(x, y, "4", "4") for x, y, *_ in CIRCUIT[1:]])))
    one = text([(x, y, "8") for x, y, *_ in CIRCUIT[1:]])
    assert load(write(one)) == load(write("x,y,width\n" + one)) == two


def test_heights_are_kept(write):
    track = load(write("x,y,z\n0,0,1\n10,0,2.5\n")).track()
    assert [(node.position[2], node.width) for node in track.nodes] == [(1, 10), (2.5, 10)]


def test_a_last_row_that_repeats_the_first_is_dropped(write):
    clean = load(write(text(CIRCUIT)))
    assert load(write(text([*CIRCUIT, CIRCUIT[1]]))) == clean
    assert compile_track(clean.track()).closed


HAIRPIN = [(0, 0), *((200 + 10 * math.sin(a), 10 - 10 * math.cos(a)) for a in ANGLES[:9]), (0, 20)]


@pytest.mark.parametrize(
    "rows",
    [
        CIRCUIT[:-2],
        CIRCUIT[:3],
        [("0", "0"), ("10", "0"), ("20", "0")],
        [("0", "0"), ("50", "0"), ("50", "50")],
        [(str(x), str(y)) for x, y in HAIRPIN],
    ],
)
def test_an_open_road_is_never_forced_shut(write, rows):
    assert load(write(text(rows))).track().nodes[-1].next is None


@pytest.mark.parametrize(("name", "length"), list(zip(CIRCUITS, MIDWAY_LENGTHS, strict=True)))
def test_real_circuits_keep_their_edges(name, length):
    level = load(circuit_path(name))
    geometry = compile_track(level.track())
    rows = np.loadtxt(circuit_path(name), delimiter=",")
    dx, dy = (np.roll(rows[:, :2], -1, axis=0) - np.roll(rows[:, :2], 1, axis=0)).T
    right = np.column_stack([dy, -dx]) / np.hypot(dx, dy)[:, None]
    np.testing.assert_allclose(geometry.right[:, :2], rows[:, :2] + right * rows[:, 2:3], atol=1e-5)
    np.testing.assert_allclose(geometry.left[:, :2], rows[:, :2] - right * rows[:, 3:4], atol=1e-5)
    assert geometry.length == pytest.approx(length, abs=0.06)
    assert (geometry.closed, level.track().name, check(level)) == (True, name, ())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x,y\n0,0\n1,nan\n", "row 3, y has 'nan'"),
        ("x,y\n0,0\n-inf,1\n", "row 3, x has '-inf'"),
        ("x,y\n0,0\n#N/A,1\n2,2\n", "row 3, x has '#N/A'"),
        ("0,oops,5,5\n1,1,5,5\n2,2,5,5\n", "row 1, y has 'oops'"),
        ("x,y,width\n0,0,5\n1,1", "row 3, width has no value"),
        ("x,y,width\n0,0,5\n9,9,0\n", "width in row 3 is not above 0"),
        ("x,y\n0,5,1,5\n", "row 2 has more than the 2 columns"),
        ("x;y\n1.234;2,5\n3;4\n", "'1.234' in row 2 may be a decimal or thousands"),
        ('x,y\n"1,234",2\n3,4\n', "'1,234' in row 2 may be a decimal or thousands"),
        ('x,y,note\n0,0,"open\n1,1,a\n2,2,b\n', "quote in row 2 is not closed"),
        ("x (px),y (px)\n0,0\n1,1\n", "unknown unit 'px'"),
        ("a,b\n50.4,5.9\n50.5,5.8\n", "row 1 names no x or y column"),
        ("lat\n50.4\n50.5\n", "row 1 names no longitude column"),
        ("time,lon\n14:05:09,5.9 E\n14:05:10,5.8 E\n", "row 1 names no latitude column"),
        ("Lap 1\nname,x\nstart,0\nbend,9\n", "row 2 names no y column"),
        ("x,y,x\n0,0,0\n", "two x columns"),
        ("x,y,left\n0,0,1\n9,9,1\n", "one side only"),
        ("x,y,half_width\n0,0,1\n9,9,1\n", "'half_width' is not understood"),
        ("1,2,3,4,5\n", "5 columns and no header"),
        ("x,y\n1,2\n", "needs two"),
        ("x,y\n", "no rows of numbers"),
        (text(RUN), "a run and not a circuit"),
    ],
    ids=lambda each: each[:30],
)
def test_a_faulty_or_ambiguous_circuit_is_named(write, content, cause):
    with pytest.raises(TrackwrightError, match=rf"road\.csv: .*{cause}"):
        load(write(content))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("t,x,y\n1,0,0\n2,0,0\n1.5,0,0\n", "time goes back in row 4"),
        ("t,car,x,y\n0,a,0,0\n0,b,5,0\n", "row 3 is of a second car"),
        (text(CIRCUIT), "names no t column"),
    ],
    ids=lambda each: each[:30],
)
def test_a_faulty_run_is_named(write, content, cause):
    with pytest.raises(TrackwrightError, match=rf"road\.csv: .*{cause}"):
        read_run(write(content))


@pytest.mark.parametrize("axes", [2, 3])
def test_a_run_survives_and_its_name_never_enters_a_cell(tmp_path, axes):
    run = Run(np.arange(25_000) / 64, np.arange(25_000.0 * axes).reshape(-1, axes) / 8, "=cmd()")
    write_run(run, tmp_path / "lap.csv")
    back = read_run(tmp_path / "lap.csv")
    assert (back.times == run.times).all()
    assert (back.points == run.points).all()
    assert "=" not in (tmp_path / "lap.csv").read_text()


def test_trace_and_points(tmp_path):
    flat = np.zeros((2, 2))
    recording = Recording(
        step=0.1,
        positions=np.arange(12.0).reshape(2, 2, 3),
        headings=flat + 1.5 * math.pi,
        pitches=flat,
        speeds=flat + 7.5,
        jumps=flat > 0,
    )
    write_trace(recording, tmp_path / "trace.csv")
    rows = list(csv.reader((tmp_path / "trace.csv").read_text().splitlines()))
    assert rows[0] == ["t", "car", "x", "y", "z", "heading", "speed"]
    assert rows[3:] == [
        ["0.1", "0", "6", "7", "8", "-90", "7.5"],
        ["0.1", "1", "9", "10", "11", "-90", "7.5"],
    ]
    write_points(np.array([[1.0, 2.0, 3.0]]), np.array([4.5]), tmp_path / "line.csv")
    assert (tmp_path / "line.csv").read_text() == "x,y,z,speed\n1,2,3,4.5\n"
