"""Plays each `scenario_` function in scenarios/ in a windowed Blender. Pictures go to out/."""

import importlib.util
import re
from pathlib import Path

import pytest

from support.shared import ROOT, require
from window import MISSING, blender_command, play

SCENARIOS = [
    pytest.param(script, name, id=name)
    for script in sorted((Path(__file__).parent / "scenarios").glob("*.py"))
    for name in re.findall(r"^def (scenario_\w+)", script.read_text(encoding="utf-8"), re.M)
]


@pytest.mark.slow
@pytest.mark.parametrize(("script", "name"), SCENARIOS)
def test_scenario(script, name):
    require(blender_command(), MISSING)
    require(importlib.util.find_spec("bpy"), "needs the bpy wheel to build the zip")
    output = play(script, name, ROOT / "out" / "windowed", draft=True)
    # Blender only prints these, for a misspelt property or operator in a panel.
    assert not re.search(r"rna_uiItem|RNA_\w+: |unknown operator", output), output
