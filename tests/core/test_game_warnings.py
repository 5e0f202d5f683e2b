"""Every game's export passes on what `check` warns of."""

from dataclasses import replace

import pytest

from support.tracks import ring, with_node
from trackwright import Level, Marker, check, save
from trackwright.cli import main

GAMES = ("godot", "supertuxkart", "web")


@pytest.mark.parametrize("game", GAMES)
def test_convert_tells_of_each_kind_of_warning_once(game, tmp_path, capsys):
    far = tuple(Marker(i, "item", (90.0 + i, 90.0, 0.0)) for i in range(1, 31))
    level = Level((replace(with_node(ring(8, 30.0), 3, span="jump"), markers=far),))
    (jump,) = (x for x in check(level) if x.code == "jump_not_cleared")
    first, *rest = (x for x in check(level) if x.code == "marker_far_from_road")
    save(level, file := tmp_path / "level.json")
    assert main(["convert", str(file), str(tmp_path / "game"), "--format", game]) == 0
    said = capsys.readouterr().err
    assert said.count(str(jump)) == 1
    assert f"{first} The level has 29 more like this." in said
    assert not any(str(each) in said for each in rest)


@pytest.mark.parametrize("game", GAMES)
def test_a_sound_level_gives_none(game, tmp_path):
    assert save(Level((ring(8, 30.0),)), tmp_path / "game", format=game) == ()
