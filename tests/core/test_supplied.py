"""The options that supply what a file lacks."""

from dataclasses import replace

import numpy as np
import pytest

import trackwright as tw
from support.tracks import ring
from trackwright.cli import _parser, main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def circle(radius, width=None):
    angles = np.linspace(0.0, 2.0 * np.pi, 60, endpoint=False)
    columns = [radius * np.cos(angles), radius * np.sin(angles)]
    np.savetxt("ring.csv", np.column_stack(columns + [[width] * 60] * bool(width)), "%.6f", ",")
    return "ring.csv"


def test_every_command_takes_them():
    for command in _parser()._subparsers._group_actions[0].choices.values():
        assert {"--width", "--vehicle", "--scale"} <= set(command._option_string_actions)


@pytest.mark.parametrize(
    ("given", "options", "width", "radius", "run_off"),
    [
        (None, {}, 10.0, 100.0, 3.0),
        (None, {"width": 14}, 14.0, 100.0, 3.0),
        (None, {"vehicle": "model"}, 1.0, 100.0, 0.3),
        (None, {"width": 7, "scale": 0.5}, 7.0, 50.0, 3.0),
        (None, {"scale": 3}, 10.0, 300.0, 3.0),
        (8, {"width": 14}, 8.0, 100.0, 3.0),
        (8, {"scale": 0.1, "vehicle": "model"}, 0.8, 10.0, 0.3),
    ],
)
def test_widths_cars_and_scales(given, options, width, radius, run_off):
    track = tw.load(circle(100.0, given), **options).track()
    assert [each.width for each in track.nodes] == pytest.approx([width] * 60, abs=1e-5)
    assert (track.nodes[0].position, track.run_off) == ((radius, 0.0, 0.0), run_off)
    assert track.vehicle == tw.VEHICLES[options.get("vehicle", "touring")]


@pytest.mark.parametrize(
    ("radius", "width", "advice", "flags"),
    [
        (12, 2.2, "try --vehicle model, or --scale 4.5 for", "--vehicle model"),
        (12, 0.8, "try --vehicle model, or --scale 12 for", "--scale 12"),
        (30, 3.0, "try --vehicle kart,", "--vehicle kart"),
        (6, None, "too small for a road of 10 m; try --vehicle model", "--vehicle model --width 1"),
        (90_000, 9_000, "--scale suits other units", "--scale 0.001"),
        (90, None, "the road is 10 m wide; --width sets another", "--width 10"),
    ],
)
def test_the_option_that_is_named_helps(capsys, radius, width, advice, flags):
    main(["check", circle(radius, width)])
    assert advice in capsys.readouterr().err
    assert main(["race", "ring.csv", "--cars=2", "--laps=1", *flags.split()]) == 0
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("width", "flags", "car", "changed"),
    [
        (2.2, [], "model", True),
        (3.0, [], "kart", True),
        (8.0, [], "touring", False),
        (2.2, ["--scale=5"], "touring", False),
        (2.2, ["--vehicle=touring"], "touring", False),
        (1.0, ["--vehicle=touring"], "model", True),
    ],
)
def test_fix_gives_a_road_the_car_that_fits_in_place_of_advice(capsys, width, flags, car, changed):
    assert main(["fix", circle(40.0, width), *flags, "-o", "out.json"]) == 0
    said = capsys.readouterr()
    assert tw.load("out.json").track().vehicle == tw.VEHICLES[car]
    assert (said.out.count(f"Chose the {car} vehicle"), said.err) == (changed, "")


@pytest.mark.parametrize(("width", "car"), [(2.2, "touring"), (1.0, "model")])
def test_fix_keeps_the_car_of_our_own_level_where_it_fits(capsys, width, car):
    tw.save(tw.Level((ring(width=width),)), "own.json")
    assert main(["fix", "own.json", "-o", "out.json"]) == 0
    assert tw.load("out.json").track().vehicle == tw.VEHICLES[car]
    assert capsys.readouterr().err == ""


def test_a_width_that_is_not_used_is_mentioned(capsys):
    assert main(["check", circle(100.0, 8.0), "--width", "12"]) == 0
    assert "--width was not used" in capsys.readouterr().err


def test_line_changes_the_car_of_its_own_track_and_convert_that_of_all():
    tw.save(tw.Level((replace(ring(), name="A"), replace(ring(), name="B"))), "two.json")
    assert main(["line", "two.json", "--track", "B", "--vehicle", "kart", "-o", "line.json"]) == 0
    assert main(["convert", "two.json", "all.json", "--vehicle", "kart"]) == 0
    cars = [[x.vehicle for x in tw.load(name).tracks] for name in ("line.json", "all.json")]
    assert cars == [[tw.Vehicle(), tw.VEHICLES["kart"]], [tw.VEHICLES["kart"]] * 2]


def test_every_preset_can_be_named():
    tw.save(tw.Level((ring(),)), "a.json")
    assert {x: tw.load("a.json", vehicle=x).track().vehicle for x in tw.VEHICLES} == tw.VEHICLES
