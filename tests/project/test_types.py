"""The type checker catches what it is there for, and the add-on leaves it nothing to guess."""

import ast
import re
import shutil

import pytest

from support.checkouts import copy_checkout, run
from support.shared import ROOT, require

PLANTED = """
import bpy

from ..core.level import Branch, Track
from .operators.base import Edit
from .scene import live
from .scene.parts import ROADS, TRACK, active_part
from .scene.properties import NodeSettings


def planted(context: bpy.types.Context, part: bpy.types.Collection, track: Track) -> None:
    scene, node = context.scene, NodeSettings.of(part.objects[0])
    print(Branch(1, "lever"), node.next + 1, live.view_of(scene, part, TRACK).data.nodes)
    Branch(1, "levre")  # arg-type
    print(scene.trackwright_exprot)  # attr-defined
    print(track.cut_tolerance + 1.0)  # operator
    print(node.nxet)  # attr-defined
    node.branch.mode = "levre"  # assignment
    print(node.branch.mode == "levre")  # comparison-overlap
    part.objects[0].empty_display_type = "SPEHRE"  # assignment
    NodeSettings.of(part)  # arg-type
    print(active_part(context, TRACK).name)  # union-attr
    print(context.area.type)  # union-attr
    print(live.view_of(scene, part, ROADS).data.nodes)  # attr-defined
    Edit(context, part, ROADS).write(track)  # arg-type
    print(track.name)  # type: ignore[attr-defined]  # unused-ignore
"""


@pytest.mark.exhaustive
def test_the_checker_catches_each_planted_fault_and_nothing_else(tmp_path):
    require(shutil.which("uv"), "needs uv")
    tree = copy_checkout(tmp_path)
    (tree / "addon" / "planted.py").write_text(PLANTED, encoding="utf-8")
    status, said = run("uv", "run", "tools/typecheck.py", "addon/planted.py", cwd=tree)
    found = re.findall(r"^addon.planted.py:(\d+): error: .*\[(.*)\]$", said, re.MULTILINE)
    lines = enumerate(PLANTED.splitlines(), 1)
    wanted = [(str(number), line.rpartition("# ")[2]) for number, line in lines if "#" in line]
    assert found == wanted, said
    assert status == 1


def sources(*folders):
    for path in (each for folder in folders for each in (ROOT / folder).rglob("*.py")):
        yield path.relative_to(ROOT), path.read_text(encoding="utf-8")


def test_each_ignore_gives_its_reason_beside_it_or_above_it():
    bare = [
        f"{path}:{number + 1}"
        for path, text in sources("addon", "core")
        for lines in [text.splitlines()]
        for number, line in enumerate(lines)
        if re.search(r"type: ignore\S*$", line) and not lines[number - 1].lstrip().startswith("#")
    ]
    assert bare == []


def test_no_code_asks_which_kind_it_has():
    """What differs between tracks and roads belongs to `Kind`, or in the viewport to `Pen`."""
    found = [
        f"{path}:{node.lineno}"
        for path, text in sources("addon")
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Compare | ast.Dict)
        for each in (node.keys if isinstance(node, ast.Dict) else [node.left, *node.comparators])
        if isinstance(each, ast.Name) and each.id in {"TRACK", "ROADS"}
    ]
    assert found == []
