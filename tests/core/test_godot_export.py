"""The files of a Godot project. tests/engines/test_godot.py runs them."""

import configparser
import json
import random
import re
from dataclasses import replace

import pytest

import trackwright as tw
from support.tracks import ring
from trackwright import Level, TrackwrightError
from trackwright.motion.rules import SURFACES

LEVEL = "trackwright/level.trackwright"


def export(folder, radius=30.0, **changes):
    tw.save(Level((replace(ring(8, radius), **changes),)), folder, format="godot")
    return contents(folder)


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


def test_the_same_level_gives_the_same_project_with_all_that_it_names(tmp_path):
    files = export(tmp_path / "a")
    assert files == export(tmp_path / "b")
    texts = [data for name, data in files.items() if name.endswith((".tscn", ".godot", ".cfg"))]
    named = {each.decode() for text in texts for each in re.findall(rb'"res://(.*?)"', text)}
    assert LEVEL in named < set(files)
    assert files["addons/trackwright/LICENSE"].startswith(b"MIT License")
    classes = {name for name, data in files.items() if re.search(rb"(?m)^class_name ", data)}
    assert classes < named


def test_another_export_replaces_the_level_and_keeps_the_users_files(tmp_path):
    export(tmp_path)
    own = "project.godot", "trackwright/game/main.tscn", "trackwright/game/car.gd", "mine.gd"
    own += "trackwright/level.glb.import", "addons/trackwright/race.gd.uid"
    for name in own:
        (tmp_path / name).write_bytes(b"mine")
    before, after = contents(tmp_path), export(tmp_path, 40.0)
    changed = {name for name in after if after[name] != before[name]}
    assert changed == {LEVEL, "trackwright/level.glb", ".trackwright-files.json"}


def test_an_edited_addon_is_refused_and_the_folder_stays_whole(tmp_path):
    export(tmp_path)
    (tmp_path / "addons/trackwright/race.gd").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(TrackwrightError, match=r"race\.gd.*has been edited"):
        export(tmp_path, 40.0)
    assert contents(tmp_path) == before


def test_a_level_with_nothing_to_drive_on_is_refused(tmp_path):
    with pytest.raises(TrackwrightError, match="no track and no roads"):
        tw.save(Level(), tmp_path / "game", format="godot")
    assert not (tmp_path / "game").exists()


@pytest.mark.parametrize("seed", range(3))
def test_a_name_stays_text(tmp_path, seed):
    pieces = [
        '"',
        "\\",
        "\n",
        "\r",
        "\x07",
        "\u2028",
        "[autoload]",
        "x=1",
        ";",
        "{0}",
        "../",
        "東京",
    ]
    name = "A" + "".join(random.Random(seed).choices(pieces, k=10))
    plain, files = export(tmp_path / "plain"), export(tmp_path / "named", name=name)
    assert set(files) == set(plain)
    assert json.loads(files[LEVEL])["tracks"][0]["name"] == name
    settings, usual = configparser.RawConfigParser(), configparser.RawConfigParser()
    settings.read_string("[top]\n" + files["project.godot"].decode())
    usual.read_string("[top]\n" + plain["project.godot"].decode())
    title = json.loads(settings["application"]["config/name"])
    assert title.split() == name.replace("\x07", " ").split()
    settings["application"]["config/name"] = usual["application"]["config/name"]
    assert settings == usual


def test_the_addon_has_the_surfaces_of_the_preview(tmp_path):
    script = export(tmp_path)["addons/trackwright/level.gd"].decode()
    found = re.findall(r'"(\w+)": Vector2\(([\d.]+), ([\d.]+)\)', script)
    assert {name: (float(grip), float(speed)) for name, grip, speed in found} == SURFACES
