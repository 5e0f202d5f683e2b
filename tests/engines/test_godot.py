"""The exported project, in the real Godot: its races, its player, its editor and its add-on."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import engines
import trackwright as tw
from support.engines import finished, run_godot
from support.gameplay import gameplay_level
from support.hand_drawn import hand_drawn
from support.sample import sample_level
from support.shared import ROOT, circuit_path, require
from support.tracks import circuit, ring, sprint, with_node
from trackwright import Level, Marker
from trackwright.city.generate import city_grid
from trackwright.cli import main

pytestmark = pytest.mark.slow
require(engines.find_godot(), engines.NO_GODOT)

SCRIPTS = Path(__file__).with_name("godot")
AWKWARD = 'A "b" \\ [b]c[/b] %s {0} ../ </script> & Москва\n[autoload]\nx="*res://y.gd"'
FROM_BLENDER = """
import sys
from throwaway import start_blender
bpy = start_blender()
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.trackwright.export_game(directory=sys.argv[2], target="GODOT")
"""


def export(level, folder, name="game"):
    tw.save(level, folder / name, format="godot")
    return folder / name


def printed(said):
    (line,) = (each for each in said.splitlines() if each.startswith("{"))
    return json.loads(line)


def autopilot(project, cars, laps, *more):
    words = "--autopilot", "--cars", cars, "--laps", laps, *more
    said = run_godot(project, "--", *words, seconds=400)
    assert len(said.splitlines()) == 1, said
    return json.loads(said)


def play(project, script, *words):
    return printed(run_godot(project, "--fixed-fps", 60, "-s", SCRIPTS / script, "--", *words))


def small_ring(name="Ring", radius=30.0):
    return Level((replace(ring(12, radius), name=name, shape="smooth"),))


def assert_like_the_preview(line, track, cars, laps):
    race = tw.Race(track, tw.RaceSettings(cars=cars, laps=laps, record=False))
    race.run()
    results, preview = line["results"], race.results().cars
    assert [each["place"] for each in results] == list(range(1, cars + 1))
    assert sorted(each["car"] for each in results) == list(range(cars))
    for ours, theirs in zip(results, preview, strict=True):
        kinds = {key: type(value) for key, value in json.loads(json.dumps(asdict(theirs))).items()}
        assert [(key, type(value)) for key, value in ours.items()] == list(kinds.items())
        assert ours["time"] == pytest.approx(theirs.time, rel=0.3)
        assert len(ours["lap_times"]) == len(theirs.lap_times)
        assert sum(ours["lap_times"]) == pytest.approx(ours["time"], abs=1e-3)
        assert ours["gap"] == pytest.approx(ours["time"] - results[0]["time"], abs=1e-3)
    assert sum(each["resets"] for each in results) <= 1, line["respawns"]


@pytest.mark.parametrize("source", ["Blender", "file"])
def test_six_cars_race_on_the_sample(tmp_path, source):
    if source == "Blender":
        project = tmp_path / "game"
        words = sys.executable, "-c", FROM_BLENDER, ROOT / "sample.blend", project
        finished(words, 300, cwd=ROOT / "tools")
        run_godot(project, "--import", seconds=300)
    else:
        project = export(sample_level(), tmp_path)
    line = autopilot(project, 6, 3)
    assert_like_the_preview(line, sample_level().track(), 6, 3)
    assert line["passes"] > 0
    assert any(each["routes"] for each in line["results"])
    assert line["markers"]["item"] > 0
    assert line["town_cars"] > 10


def test_six_cars_race_on_a_real_circuit(tmp_path):
    path, project = circuit_path("Norisring"), tmp_path / "game"
    assert main(["convert", str(path), str(project), "--format", "godot"]) == 0
    line = autopilot(project, 6, 3)
    assert_like_the_preview(line, tw.load(path).track(), 6, 3)
    assert line["passes"] > 0


def with_a_jump():
    straight = [(0, 0, 0), (60, 0, 0), (90, 0, 3), (105, 0, 1.5), (140, 0, 0), (200, 0, 0)]
    track = circuit([*straight, (220, 30, 0), (200, 60, 0), (-40, 60, 0), (-40, 0, 0)], width=12)
    return with_node(track, 3, span="jump")


TRACKS = {
    "jump": with_a_jump,
    "steep bank": lambda: replace(ring(16, 70.0, bank=40.0, barrier="both"), shape="smooth"),
    "sprint": lambda: gameplay_level().track(),
    "kart": lambda: hand_drawn(3, "sparse", preset="kart"),
    "model": lambda: hand_drawn(4, "smooth", preset="model"),
}


@pytest.mark.parametrize("name", TRACKS)
def test_cars_race_on_what_users_bring(tmp_path, name):
    track = TRACKS[name]()
    assert_like_the_preview(autopilot(export(Level((track,)), tmp_path), 2, 1), track, 2, 1)


def test_a_car_that_respawns_beyond_a_jump_stays_out_of_the_gap(tmp_path):
    track = replace(with_a_jump(), vehicle=tw.VEHICLES["kart"])
    seen = play(export(Level((track,)), tmp_path), "play_jump.gd", "--cars", 4)
    assert not seen["stacked"]["on_a_car"]
    assert seen["stacked"]["back"] < 0.1
    assert seen["blocked"]["back"] < 0.3, "It backed towards the gap."
    assert seen["blocked"]["on"] < 1.0, "It drove through the parked car."
    assert seen["resets"] == [2, 1, 1]


def test_better_rivals_start_further_back(tmp_path):
    square = circuit([(0, 0), (100, 0), (100, 100), (0, 100)], width=12)
    project = export(Level((square,)), tmp_path)
    lines = [autopilot(project, 6, 2, "--seed", seed) for seed in range(3)]
    for line in lines:
        grid = [each["competence"] for each in sorted(line["results"], key=lambda x: x["car"])]
        assert grid == sorted(set(grid))
    # One race has from two to six, and the least change to a driver decides which.
    assert sum(line["passes"] for line in lines) >= 3 * len(lines)


def test_falls_after_the_finish_are_not_listed(tmp_path):
    project = export(small_ring(), tmp_path)
    pilot = project / "trackwright/game/pilot.gd"
    falls = "\tracer.race.started.connect(racer.respawn)\n"
    falls += "\tracer.finished.connect(racer.respawn.unbind(1))\n"
    ready = "func _ready() -> void:\n"
    pilot.write_text(pilot.read_text("utf-8").replace(ready, ready + falls), "utf-8")
    line = autopilot(project, 2, 1)
    assert len(line["respawns"]) == sum(each["resets"] for each in line["results"]) == 2


def test_it_quits_when_a_car_cannot_finish(tmp_path):
    project = export(small_ring(), tmp_path)
    car = project / "trackwright/game/car.gd"
    car.write_text(car.read_text("utf-8").replace("can_sleep = false", "freeze = true"), "utf-8")
    line = autopilot(project, 1, 1)
    (result,) = line["results"]
    assert (result["finished"], result["time"], result["best_lap"]) == (False, None, None)
    assert {each["cause"] for each in line["respawns"]} == {"stuck"}


@pytest.mark.parametrize(
    ("words", "fault"),
    [("--cars 99", "grid has room for"), ("--laps=x", "whole number"), ("--lap 1", "not one of")],
)
def test_a_bad_command_line_is_refused(tmp_path, words, fault):
    project = export(small_ring(), tmp_path)
    command = engines.godot(tmp_path / "home", "--path", project, "--", *words.split())
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert done.returncode == 2
    assert fault in done.stderr
    assert "ERROR" not in done.stderr


def test_the_player_drives_with_keys_and_a_gamepad(tmp_path):
    strip = sprint([*((x, 0) for x in (0, 400, 600, 800, 1000)), (1000, 200)], width=14.0)
    strip = with_node(with_node(strip, 2, surface="ice"), 3, speed_limit=15.0, barrier="both")
    markers = Marker(1, "boost", (200.0, 0.0, 0.0)), Marker(2, "item", (210.0, 0.0, 0.0))
    project = export(Level((replace(strip, name=AWKWARD, markers=markers),)), tmp_path)
    seen = play(project, "play_race.gd", "--cars", 1)
    assert seen["countdown"] == "3"
    assert seen["crept"] < 0.05
    assert seen["accelerated"] == pytest.approx(2 * 6.0, rel=0.05)
    assert seen["speedometer"] in {"42 km/h", "43 km/h"}
    assert seen["left"] > 0.3 > -0.3 > max(seen["right"], seen["stick"])
    assert seen["reversed"] < -5.0
    assert seen["wrong_way"] == "Wrong way!"
    assert seen["respawned"] == pytest.approx([0.0, 0.0], abs=0.1)
    assert seen["half_trigger"] == pytest.approx(6.0, rel=0.1)
    assert seen["boosted"] > 10.0 + 1.5 * 6.0 + 8.0
    assert seen["items"] == "Items  1"
    assert seen["braked_on_ice"] == pytest.approx(30.0 - 0.25 * 12.0, abs=0.5)
    assert (seen["limited"], seen["limit"]) == (pytest.approx(15.0, abs=0.2), "Limit 54 km/h")
    assert seen["crashed"][0] < 0.5, "It flew."
    assert seen["crashed"][1] < 8.7, "It went beyond the barrier."
    assert seen["causes"] == ["asked", "flipped", "fallen", "stuck", "cut"]
    assert seen["cut"] == "No shortcuts!"
    assert seen["title"] == AWKWARD
    (result,) = seen["results"]
    assert (result["finished"], result["resets"], result["competence"]) == (True, 5, None)
    assert seen["restarted"] < -2.0


def test_a_level_of_roads_gives_a_drive_in_traffic(tmp_path):
    roads = city_grid(2, 2, (80.0, 80.0), control="light")
    seen = play(export(Level(roads=roads), tmp_path), "play_town.gd")
    assert seen["speed"] == pytest.approx(6.0, rel=0.1)
    assert seen["surface"] == "asphalt"
    assert seen["height"] == pytest.approx(0.0, abs=0.1)
    assert sum(each > 10.0 for each in seen["moved"]) > len(seen["moved"]) / 2 > 5
    assert set(seen["colours"]) == {"green", "yellow", "red"}


def test_an_export_after_the_editor_keeps_the_edits_and_plays_the_new_level(tmp_path, monkeypatch):
    project = export(small_ring("First", 30.0), tmp_path)
    second = export(small_ring("Second", 50.0), tmp_path, "second")
    monkeypatch.setenv("NEXT_EXPORT", str(second / "trackwright"))
    shutil.copy(SCRIPTS / "edit.gd", project)
    details = "".join(f'{key}=""\n' for key in ("name", "description", "author", "version"))
    (project / "edit.cfg").write_text(f'[plugin]\n{details}script="edit.gd"\n', "utf-8")
    settings = (project / "project.godot").read_text("utf-8")
    settings = settings.replace('plugin.cfg"', 'plugin.cfg", "res://edit.cfg"')
    (project / "project.godot").write_text(settings, "utf-8")
    seen = printed(run_godot(project, "--editor", "res://trackwright/game/main.tscn", seconds=300))
    assert seen["before"] == {"track": "First", "across": pytest.approx(70.0, abs=2.0)}
    assert seen["after"] == {"track": "Second", "across": pytest.approx(110.0, abs=2.0)}

    export(small_ring("Second", 50.0), tmp_path)  # The script only copied its files.
    edited = [project / "project.godot", project / "trackwright/game/main.tscn"]
    before = [each.read_text("utf-8") for each in edited]
    assert "Mine" in before[0]
    assert "countdown = 1" in before[1]
    assert "ArrayMesh" not in before[1]
    # The editor never sees this one. On the model that it imported, cars would have no bank.
    third = Level((replace(ring(12, 80.0, bank=30.0), name="Third", shape="smooth"),))
    export(third, tmp_path)
    assert [each.read_text("utf-8") for each in edited] == before
    line = autopilot(project, 1, 1)
    assert line["track"] == "Third"
    assert_like_the_preview(line, third.track(), 1, 1)


def test_the_addon_works_in_a_users_own_project_and_its_exported_build(tmp_path):
    project, pack = tmp_path / "game", tmp_path / "build" / "game.pck"
    settings = 'config_version=5\n[application]\nrun/main_scene="res://mine.tscn"\n'
    settings += '[editor_plugins]\nenabled=["res://addons/trackwright/plugin.cfg"]\n'
    manual = (ROOT / "docs" / "godot.md").read_text("utf-8")
    files = {
        "project.godot": settings,
        ".godot/global_script_class_cache.cfg": "list=[]\n",
        "data.json": "[1, 2]",
        "my_car.gd": re.search(r"```gdscript\n(.*?)```", manual, re.DOTALL)[1],
        "mine.tscn": '[gd_scene format=3]\n[ext_resource type="Script" path="own_game.gd" id="1"]\n'
        '[node name="Mine" type="Node3D"]\nscript = ExtResource("1")\n',
        "export_presets.cfg": '[preset.0]\nname="Linux"\nplatform="Linux"\nrunnable=true\n'
        'export_filter="all_resources"\ninclude_filter=""\nexclude_filter=""\n[preset.0.options]\n'
        'binary_format/architecture="x86_64"\n',
    }
    for folder in (project / ".godot", pack.parent):
        folder.mkdir(parents=True)
    for name, text in files.items():
        (project / name).write_text(text, "utf-8")
    shutil.copy(SCRIPTS / "own_game.gd", project)
    marker = Marker(1, "gate", (0.0, 60.0, 0.0), size=10.0, properties={AWKWARD: AWKWARD})
    export(Level((replace(small_ring(radius=60.0).track(), markers=(marker,)),)), tmp_path)
    assert (project / "project.godot").read_text("utf-8") == settings

    run_godot(project, "--export-pack", "Linux", pack, seconds=300)
    shutil.rmtree(project)
    seen = printed(run_godot(pack.parent, "--main-pack", pack, "--fixed-fps", 60))
    assert [(each["car"], each["resets"]) for each in seen["results"]] == [(1, 0), (0, 0)]
    assert seen["facing"] == pytest.approx(1.0, abs=0.01)
    assert seen["surface"] == "asphalt"
    assert seen["properties"] == {AWKWARD: AWKWARD}
    counts = {"counted_down": 3, "started": 1, "lap_completed": 4, "finished": 2, "ended": 1}
    assert {name: seen["heard"][name] for name in counts} == counts
    assert {"standings_changed", "place_changed", "marker_touched"} < set(seen["heard"])


def test_every_script_is_typed(tmp_path):
    project = export(small_ring(), tmp_path)
    errors = "untyped_declaration", "unsafe_property_access", "unsafe_method_access"
    errors += "unused_variable", "unused_parameter", "shadowed_variable", "narrowing_conversion"
    lines = ["[debug]", "gdscript/warnings/directory_rules={}"]
    lines += [f"gdscript/warnings/{each}=2" for each in errors]
    (project / "override.cfg").write_text("\n".join(lines), "utf-8")
    paths = [x.relative_to(project) for x in project.rglob("*") if x.suffix in {".gd", ".tscn"}]
    words = "-s", SCRIPTS / "load_all.gd", "--"
    assert printed(run_godot(project, *words, *paths)) == {"loaded": len(paths)}

    (project / "addons/trackwright/loose.gd").write_text("var anything = 1\n", "utf-8")
    with pytest.raises(AssertionError, match="has no static type"):
        run_godot(project, *words, "addons/trackwright/loose.gd")
