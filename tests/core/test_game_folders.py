"""What `convert` promises for every game that it writes."""

import json
import re
import struct
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.levels import HOSTILE_NAMES
from support.tracks import ring, with_branch, with_node
from trackwright import Level, Marker, save
from trackwright.cli import main

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("game", ["godot", "supertuxkart", "web"]),
]
AWKWARD = "".join(
    (
        "\"'\\\n[x]\n</script><!--&%s../\x01\u2028",
        "[b]${1}`",
        *HOSTILE_NAMES,
        "\\",
    )
)


def level_named(name, radius=100.0):
    track = with_branch(ring(12, radius), 3, [(0, 1.4 * radius)], 5, name=name)
    track = with_node(track, 2, name=name, properties={f"{name}.": name})
    markers = (Marker(1, name, (radius, 1.0, 0.0), properties={"note": name}),)
    return Level((replace(track, name=name, markers=markers),))


def convert(level, folder, game):
    save(level, source := folder.with_suffix(".json"), allow_errors=True)
    return main(["convert", str(source), str(folder), "--format", game, "--json"])


def files_in(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


def without_text(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return list(map(without_text, value))
    return "" if isinstance(value, str) else value


def shape_of(name, data):
    """All that a file says but for its text. A name that got out of its quotes would change it."""
    suffix = Path(name).suffix
    if suffix in (".json", ".tmj", ".trackwright"):
        return without_text(json.loads(data))
    if suffix == ".glb":
        return without_text(json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]))
    if suffix == ".xml":
        return [(each.tag, each.keys()) for each in ElementTree.fromstring(data).iter()]
    assert suffix in (".js", ".godot"), f"{name} holds a name"
    assert b"</" not in data or suffix == ".godot"
    quote = b"'" if suffix == ".js" else b'"'
    return re.sub(rb"%s(?:[^%s\\\n]|\\.)*%s" % (quote, quote, quote), b"", data)


def test_it_answers_in_json_and_awkward_names_stay_text(game, tmp_path, capsys):
    for folder, name in (("plain", "Harbour"), ("awkward", AWKWARD)):
        assert convert(level_named(name), tmp_path / folder, game) == 0
        answer = json.loads(capsys.readouterr().out)
        assert (answer["output"], answer["format"]) == (str(tmp_path / folder), game)
    assert len(list(tmp_path.iterdir())) == 4
    plain, awkward = files_in(tmp_path / "plain"), files_in(tmp_path / "awkward")
    assert plain.keys() == awkward.keys()
    named = [name for name in plain if plain[name] != awkward[name]]
    assert len(named) > 1
    for name in named:
        assert shape_of(name, awkward[name]) == shape_of(name, plain[name]), name


def test_a_failed_export_leaves_the_earlier_folder_whole(game, tmp_path, capsys, monkeypatch):
    folder, level = tmp_path / "game", level_named("Harbour")
    assert convert(level, folder, game) == 0
    (folder / "mine.txt").write_text("Mine")
    before, move = files_in(folder), Path.replace
    assert convert(Level((with_node(ring(), 1, next=99),)), folder, game) == 1
    assert files_in(folder) == before

    faults = [OSError(28, "No space left")]

    def fail_at_the_last_file(source, target):
        if target.name == ".trackwright-files.json" and faults:
            raise faults.pop()
        return move(source, target)

    monkeypatch.setattr(Path, "replace", fail_at_the_last_file)
    assert convert(level_named("Other", 120.0), folder, game) == 1
    assert "no space left" in capsys.readouterr().err
    assert files_in(folder) == before

    assert convert(level, folder, game) == 0
    assert files_in(folder) == before
