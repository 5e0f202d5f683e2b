"""No write replaces a file of another kind, or an input, under any name."""

import gzip
import json
import os
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from support.playtests import raced
from support.towns import star
from support.tracks import ring, with_node
from trackwright import (
    Level,
    Recording,
    Run,
    TrackwrightError,
    load,
    map_frame,
    read_run,
    save,
    write_report,
    write_run,
    write_trace,
)
from trackwright.cli import main
from trackwright.cli.commands import line, race, traffic
from trackwright.formats.axes import AXES
from trackwright.formats.runs import write_points

LEVEL = Level((ring(8),), star())
RUN = Run(np.arange(3.0), np.ones((3, 2)))
PLAYTEST = raced(ring(8, 30.0))
FLAT = np.zeros((2, 1))
RECORDING = Recording(
    step=0.1, positions=np.ones((2, 1, 3)), headings=FLAT, pitches=FLAT, speeds=FLAT, jumps=FLAT > 0
)
WRITERS = {
    "level.json": lambda path: save(Level((ring(5),)), path),
    "map.tmx": lambda path: save(Level((ring(5),)), path, merge=False),
    "map.tmj": lambda path: save(Level((ring(5),)), path, merge=False),
    "picture.svg": lambda path: save(Level((ring(5),)), path),
    "run.csv": lambda path: write_run(RUN, path),
    "trace.csv": lambda path: write_trace(RECORDING, path),
    "report.html": lambda path: write_report(PLAYTEST, path),
    "points.csv": lambda path: write_points(np.ones((2, 3)), np.ones(2), path),
}
FOREIGN = {
    "package.json": b'{"name": "game", "config": {"format": "trackwright"}}',
    "style.json": b'{"version": 8, "layers": [{"id": "water"}]}',
    "tsconfig.json": b'{\n // A remark.\n "strict": true}',
    "circuit.csv": b"# x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,5,5\n9,0,5,5\n",
    "timed.csv": b"t,x,y,width\n0,0,0,5\n1,9,0,5\n",
    "bare.csv": b"0,0,5\n9,0,5\n",
    "index.html": b'<!DOCTYPE html><html><meta name="generator" content="Hugo">',
    "notes.txt": b"Widen turn three.\n",
    "tiles.tsx": b'<?xml version="1.0"?><!-- <map> --><tileset name="a"/>',
    "scene.blend": b"BLENDER-v402REND",
    "packed.blend": gzip.compress(b"BLENDER-v402REND", mtime=0),
    "top.png": b"\x89PNG\r\n\x1a\n\0\0\0\r",
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {each.name: each.read_bytes() for each in Path().iterdir() if each.is_file()}


@posix
@pytest.mark.parametrize("writer", WRITERS)
def test_each_writer_replaces_its_own_kind_and_no_other(writer):
    for name, write in WRITERS.items():
        write(name)
    for name, content in FOREIGN.items():
        Path(name).write_bytes(content)
    before = contents()
    link = Path(f"link{Path(writer).suffix.upper()}")
    # A map that is named .json takes a level as any map does.
    for name in before.keys() - {writer, "map.tmj" if writer == "level.json" else ""}:
        link.symlink_to(name)
        with pytest.raises(TrackwrightError, match=rf"\ACannot write {link}: it holds [^.]+\.\Z"):
            WRITERS[writer](link)
        link.unlink()
    assert contents() == before
    link.symlink_to(writer)
    Path(writer).write_bytes(b"\xef\xbb\xbf" + before[writer].replace(b"\n", b"\r\n"))
    Path(writer).chmod(0o640)
    WRITERS[writer](link)
    assert (link.is_symlink(), link.stat().st_mode & 0o777) == (True, 0o640)
    assert link.read_bytes() == before[writer]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("blank", [b"", b"\r\n"])
def test_a_blank_file_is_written_over(writer, blank):
    Path(writer).write_bytes(blank)
    WRITERS[writer](writer)
    assert len(Path(writer).read_bytes()) > 20


@pytest.mark.parametrize(
    ("writer", "earlier"),
    [
        ("level.json", '{"tracks": [], "version": 1, "format": "trackwright"}'),
        ("level.json", '{\n  "format": "trackwright",\n<<<<<<< HEAD'),
        ("run.csv", "Monday\nTime (ms);pos_x;pos_y;throttle\n0;1,5;2;1\n"),
        ("trace.csv", '"t";"car";"x";"y";"z";"heading";"speed"\n0;0;1;1;1;0;0\n'),
    ],
)
def test_a_kind_is_known_however_it_was_saved(writer, earlier):
    Path(writer).write_text(earlier, "utf-16")
    WRITERS[writer](writer)
    WRITERS[writer](f"fresh-{writer}")
    assert Path(writer).read_bytes() == Path(f"fresh-{writer}").read_bytes()


def test_a_map_named_json_is_merged_into(capsys):
    ground = {"id": 1, "type": "tilelayer", "name": "Ground", "data": [7]}
    size = {"width": 1, "height": 1, "tilewidth": 2000, "tileheight": 2000}
    Path("web.json").write_text(json.dumps({"type": "map", **size, "layers": [ground]}))
    save(LEVEL, "level.json")
    assert main(["convert", "level.json", "web.json", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["format"] == "tmj"
    assert json.loads(Path("web.json").read_text())["layers"][0] == ground
    assert load("web.json") == LEVEL
    with pytest.raises(TrackwrightError, match="Cannot export"):
        save(Level((with_node(ring(), 1, next=99),)), "web.json", allow_errors=True)


@posix
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("race level.json --trace level.json", "same file as the input level.json"),
        ("race level.json --trace run.csv", "holds a run"),
        ("race level.json --trace gone/trace.csv", "folder does not exist"),
        ("traffic level.json --trace ./sub/../level.json", "same file as the input"),
        ("traffic level.json --trace circuit.csv", "holds a circuit"),
        ("line level.json --points soft.json", "same file as the input"),
        ("line level.json -o hard.json", "same file as the input"),
        ("line soft.json -o level.json", "same file as the input soft.json"),
        ("line level.json -o new.json --points sub/../new.json", "as the other output new.json"),
        ("line level.json -o new.json --points dangling.csv", "as the other output new.json"),
        ("line level.json -o new.json --points circuit.csv", "holds a circuit"),
        ("line level.json -o package.json --points new.csv", "another program's data"),
        ("line level.json -o new.txt", "must end in"),
        ("line level.json --learn circuit.csv run.csv --points run.csv", "input run.csv"),
        ("convert level.json hard.json --track Circuit", "same file as the input"),
        ("convert map.tmx map.tmx --profile numbered", "same file as the input"),
        ("convert level.json map.tmx --image map.tmx", "same file as the input"),
    ],
)
def test_a_command_refuses_before_it_works_or_writes(command, cause, capsys, monkeypatch):
    save(LEVEL, "level.json")
    for name in ("run.csv", "map.tmx"):
        WRITERS[name](name)
    for name in ("circuit.csv", "package.json"):
        Path(name).write_bytes(FOREIGN[name])
    Path("sub").mkdir()
    Path("soft.json").symlink_to("level.json")
    Path("dangling.csv").symlink_to("new.json")
    Path("hard.json").hardlink_to("level.json")
    for module, work in ((race, "Race"), (traffic, "Traffic"), (line, "compile_track")):
        monkeypatch.delattr(module, work)
    before = contents()
    assert main(command.split()) == 1
    assert cause in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("axes", AXES)
def test_line_keeps_the_axes_and_can_be_run_again(axes):
    save(LEVEL, "level.json", axes=axes)
    for _ in range(2):
        assert main(["line", "level.json", "-o", "out.json", "--points", "out.csv"]) == 0
    before, after = (json.loads(Path(name).read_text()) for name in ("level.json", "out.json"))
    assert after["axes"] == axes
    assert after["roads"]["waypoints"] == before["roads"]["waypoints"]


CALLS = {
    "load": load,
    "save": lambda path: save(LEVEL, path),
    "image": lambda path: save(LEVEL, "a.tmx", image=path),
    "map_frame": lambda path: map_frame(LEVEL, path),
    "read_run": read_run,
    "write_run": lambda path: write_run(RUN, path),
    "write_trace": lambda path: write_trace(RECORDING, path),
}


@pytest.mark.parametrize("call", CALLS)
def test_an_unusable_path_raises_our_error(call):
    paths = [3, b"a.json", ["a.json"], np.ones(2), "a\0.json"]
    paths += [None, ""] if call not in ("image", "map_frame") else []
    paths += ["\ud800.json", "a" * 5000 + ".json"] if os.name == "posix" else []
    for path in paths:
        with pytest.raises(TrackwrightError, match="Cannot"):
            CALLS[call](path)
    assert contents() == {}


@pytest.mark.parametrize(
    "option",
    [
        "axes",
        "profile",
        "pixels_per_metre",
        "origin",
        "merge",
        "derived",
        "allow_errors",
    ],
)
def test_an_unusable_option_is_named(option):
    for value in ("8", [1, 2, 3], np.ones((2, 2)), {(1, 2): 3}, (1, float("nan")), 10**5000, 1j):
        with pytest.raises(TrackwrightError, match=option.replace("_", ".")):
            save(LEVEL, "a.tmx", **{option: value})
    assert contents() == {}


def test_any_kind_of_number_is_an_option():
    frame = map_frame(LEVEL, pixels_per_metre=Fraction(5, 2), origin=np.float32([-200, 200]))
    assert (frame.pixels_per_metre, frame.left, frame.top) == (2.5, -200, 200)


@pytest.mark.parametrize(
    "level",
    [
        None,
        ring(5),
        Level(None),
        Level((ring(5), "track")),
        Level((with_node(ring(5), 2, position=(1.0, 2.0)),)),
        Level((with_node(ring(5), 2, width="wide"),)),
        Level((with_node(ring(5), 2, id=None),)),
        Level((with_node(ring(5), 2, properties=[1]),)),
        Level((), replace(star(), links=((1, 2),))),
        Level((), replace(star(), turn_points=None)),
    ],
)
def test_a_malformed_level_is_never_written(level):
    for name in ("a.json", "a.tmx", "a.tmj", "a.svg"):
        with pytest.raises(TrackwrightError, match=rf"Cannot write {name}: .* must be"):
            save(level, name, allow_errors=True)
    with pytest.raises(TrackwrightError, match="must be"):
        map_frame(level)
    assert contents() == {}


def test_a_malformed_run_or_recording_is_never_written():
    runs = [{"times": np.arange(4.0)}, {"points": np.ones(3)}, {"times": [0, 1, np.nan]}]
    for run in (None, RECORDING, *(replace(RUN, **each) for each in runs)):
        with pytest.raises(TrackwrightError, match="run"):
            write_run(run, "a.csv")
    faults = [{"step": None}, {"positions": np.ones((2, 1, 2))}, {"speeds": "x"}, {"headings": []}]
    for recording in (None, RUN, *(replace(RECORDING, **each) for each in faults)):
        with pytest.raises(TrackwrightError, match="recording"):
            write_trace(recording, "a.csv")
    assert contents() == {}
