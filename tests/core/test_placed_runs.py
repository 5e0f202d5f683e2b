"""Runs in degrees, on other axes and about other origins."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from support import gps_logs as logs
from support.races import raced
from support.tracks import ring
from trackwright import (
    Level,
    Run,
    TrackwrightError,
    compile_track,
    learn_line,
    load,
    read_run,
    save,
    speed_profile,
    write_run,
)
from trackwright.cli import main
from trackwright.formats.axes import AXES
from trackwright.formats.globe import to_degrees
from trackwright.formats.lines.drawn_line import track_along
from trackwright.level import Origin

CLUB = logs.club()
TRACK = track_along("Club", CLUB[::40], 12.0, True)
CLEAN = logs.drive(CLUB, 1.05, rate=2.0, drift=0.0, white=0.0)
NOISY = logs.drive(CLUB, 3.2, begin=0.9, drift=4.0, white=2.0, spikes=6, stops=(0.5,))
FAR = (500_000.0, 5_200_000.0, 0.0)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scored(capsys):
    def run(*arguments):
        assert main(["score", *arguments, "--json"]) == 0
        out, err = capsys.readouterr()
        return json.loads(out)["laps"], err

    return run


def write(points, name="run.csv"):
    write_run(Run(CLEAN.times, points), name)
    return name


def on(axes, points=CLEAN.points):
    return AXES[axes].turn(points) * AXES[axes].units_per_metre


def gpx(tmp_path, log=NOISY):
    (tmp_path / "log.gpx").write_text(logs.gpx_of(log))
    return "log.gpx"


@pytest.mark.parametrize("axes", ["godot", "unity", "unreal"])
def test_a_run_is_on_the_levels_axes_or_on_blenders(scored, axes):
    save(Level((TRACK,)), "level.json", axes=axes)
    laps, err = scored("level.json", write(on(axes)))
    assert laps == 1
    assert f"read on the level's axes, {axes}" in err
    assert read_run("run.csv", axes=axes).points == pytest.approx(CLEAN.points, abs=1e-5)
    assert scored("level.json", write(CLEAN.points)) == (1, "")
    assert scored("level.json", "run.csv", "--axes", axes)[0] == 0


def test_other_axes_need_the_option_which_a_hint_names(scored):
    save(Level((TRACK,)), "level.json")
    laps, err = scored("level.json", write(on("unity")))
    assert laps == 0
    assert "--axes unity" in err
    assert scored("level.json", "run.csv", "--axes", "unity") == (1, "")
    assert main(["line", "level.json", "--learn", "run.csv", "--axes", "unity"]) == 0


@pytest.mark.parametrize(("factor", "shift", "hint"), [(100, 0, "x (cm)"), (1, 900, "origin")])
def test_a_run_that_is_nowhere_near_gets_a_hint(scored, factor, shift, hint):
    save(Level((TRACK,)), "level.json")
    assert hint in scored("level.json", write(CLEAN.points * factor + shift))[1]


def test_a_mirror_image_is_told_by_its_direction(scored):
    save(Level((ring(),)), "level.json", axes="godot")
    turn = np.linspace(-0.1, 6.5, len(CLEAN.times))
    points = 100.0 * np.column_stack([np.cos(turn), np.sin(turn)])
    assert scored("level.json", write(points)) == (1, "")
    laps, err = scored("level.json", write(points * [1, -1]))
    assert laps == 1
    assert "godot" in err


def test_two_readings_that_both_fit_are_named(scored):
    drag = track_along("Drag", np.array([[0.0, 0.0, 0.0], [400.0, 0.0, 0.0]]), 12.0, False)
    save(Level((drag,)), "level.json", axes="godot")
    points = np.linspace([-2.0, 3.0], [405.0, 3.0], len(CLEAN.times))
    assert "both blender and godot" in scored("level.json", write(points))[1]


@pytest.mark.parametrize("shift", [FAR, (0.0, 0.0, 0.0)])
def test_a_run_is_where_the_level_is_or_where_it_came_from(scored, shift):
    save(Level((TRACK,), origin=Origin(FAR)), "level.json")
    assert scored("level.json", write(CLEAN.points + shift)) == (1, "")
    run = read_run("run.csv", origin=Origin(FAR))
    assert run.points == pytest.approx(CLEAN.points, abs=1e-5)


@pytest.mark.parametrize("factor", [1.0, 2.0])
def test_a_scale_applies_to_a_run_in_the_files_coordinates(scored, factor):
    save(Level((TRACK,)), "level.json")
    assert scored("level.json", write(CLEAN.points * factor), "--scale", "2") == (1, "")


@pytest.mark.slow
def test_a_gps_log_scores_as_gpx_and_as_csv(tmp_path, scored):
    save(Level((TRACK,), origin=logs.HOME), "level.json")
    rows = np.column_stack([NOISY.times, *to_degrees(NOISY.points, logs.HOME), NOISY.points[:, 2]])
    np.savetxt("log.csv", rows, "%.8f", ",", header="time,lat,lon,altitude", comments="")
    assert scored("level.json", "log.csv") == (3, "")
    assert scored("level.json", gpx(tmp_path)) == (3, "")
    assert scored("level.json", "log.gpx", "--scale", "2") == (3, "")


def test_a_real_cut_is_not_taken_for_drift(tmp_path, capsys):
    save(Level((TRACK,), origin=logs.HOME), "level.json")
    cut = logs.evenly(np.vstack([CLUB[:1000], CLUB[2200:-1]]))
    assert main(["score", "level.json", gpx(tmp_path, logs.drive(cut, 1.1))]) == 0
    assert re.search(r"0 laps.*\bcut\b", capsys.readouterr().out, re.DOTALL)


def test_a_dropout_in_a_bend_and_a_way_across_the_track_lose_no_lap(tmp_path, scored):
    save(Level((TRACK,), origin=logs.HOME), "level.json")
    way = logs.evenly(np.array([[330.0, 420.0, 0.0], [300.0, 150.0, 0.0], CLUB[-200]]), False)
    log = logs.drive(np.vstack([way[:-1], CLUB[-200:-1], CLUB[:-1], CLUB[:-1], CLUB[:99]]))
    kept = (np.hypot(*(log.truth[:, :2] - [600.0, 200.0]).T) > 110.0) | (log.times > 80.0)
    log = logs.Log(log.times[kept], log.points[kept], None)
    assert scored("level.json", gpx(tmp_path, log)) == (2, "")


def test_a_run_that_strays_is_not_taken_for_a_dot_in_centimetres(scored):
    save(Level((TRACK,)), "level.json", axes="unreal")
    points = np.vstack([CLEAN.points[:-9], np.linspace(CLEAN.points[-9], [200, -700, 0], 9)])
    assert scored("level.json", write(points))[1] == ""


@pytest.mark.slow
def test_a_log_of_another_place_or_direction_is_named(tmp_path, scored):
    save(Level((TRACK,), origin=replace(logs.HOME, latitude=47.3)), "level.json")
    assert re.search(r"is 11,\d+ m from the track", scored("level.json", gpx(tmp_path))[1])
    save(Level((TRACK,), origin=logs.HOME), "level.json")
    assert "against" in scored("level.json", gpx(tmp_path, logs.drive(CLUB[::-1])))[1]


def test_degrees_need_an_origin_on_the_globe_and_times(tmp_path):
    for origin in (None, Origin(FAR)):
        with pytest.raises(TrackwrightError, match="no origin on the globe"):
            read_run(gpx(tmp_path), origin=origin)
    (tmp_path / "log.gpx").write_text(re.sub("<time>.*</time>", "", logs.gpx_of(CLEAN)))
    with pytest.raises(TrackwrightError, match="no times"):
        read_run("log.gpx", origin=logs.HOME)


@pytest.mark.parametrize("options", [{"axes": "maya"}, {"axes": []}, {"origin": (1, 2, 3)}])
def test_unusable_options_are_refused(options):
    with pytest.raises(TrackwrightError, match=next(iter(options))):
        read_run(write(CLEAN.points), **options)


@pytest.mark.parametrize("side", [-3.0, 3.0])
@pytest.mark.slow
def test_the_line_from_gps_is_smooth_and_on_the_side_that_was_driven(tmp_path, side):
    ahead = np.gradient(CLUB, axis=0)
    road = CLUB + np.column_stack([ahead[:, 1], -ahead[:, 0], 0.0 * ahead[:, 0]]) * 2.0 * side
    log = logs.drive(road, 6.1, rate=2.0, drift=2.0, white=2.0, spikes=4)
    learned = learn_line(TRACK, [read_run(gpx(tmp_path, log), origin=logs.HOME)])
    geometry = compile_track(learned.track)
    assert len(learned.laps) == 6
    assert np.mean(geometry.across) * 6.0 == pytest.approx(side, abs=1.0)
    assert speed_profile(geometry).lap_time < speed_profile(compile_track(TRACK)).lap_time


@pytest.mark.slow
def test_one_log_gives_the_circuit_and_its_line(tmp_path, capsys):
    assert main(["line", gpx(tmp_path), "--learn", "log.gpx", "-o", "level.json"]) == 0
    assert capsys.readouterr().out.count("Used a lap") == 3
    assert main(["line", "level.json", "--learn", "log.gpx"]) == 0
    results = raced(load("level.json").tracks[0], cars=3, laps=1).results()
    assert all(car.finished for car in results.cars)
