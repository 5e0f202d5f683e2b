"""A line break in a name does not break a command's text."""

from dataclasses import replace

import pytest

from support.shared import ROOT
from trackwright import Level, load, save
from trackwright.cli import main


@pytest.mark.parametrize("command", ["info", "check", "fix", "line"])
def test_a_name_stays_on_one_line(command, tmp_path, capsys):
    track = load(ROOT / "examples" / "vectors" / "level.json").tracks[0]
    first, *rest = track.nodes
    nodes = (replace(first, width=1.0), *rest)  # Too narrow, so that there is a warning to list.
    save(Level((replace(track, name="Mill\nLane", nodes=nodes),)), tmp_path / "level.json")
    main([command, str(tmp_path / "level.json")])
    text = capsys.readouterr().out
    assert "Mill Lane" in text
    assert "Mill\n" not in text
