"""Adding a plain field takes its declaration, and nothing else in the code."""

import ast
import importlib.util

import pytest

from support.checkouts import copy_checkout, run_in
from support.shared import require

SIDED = "reverse=neg, mirror=neg"
DECLARATIONS = {
    "Node": [
        f'tilt: float = declare(0.0, "A", unit="°", range=Range(-60, 60), {SIDED}, since=2)',
        'verge: float = declare(1.0, "B", unit="m", range=NOT_NEGATIVE, since=2)',
        'ground: Literal["tar", "wet_sand"] = declare("tar", "C", along="stretch", since=2)',
        'cap: float | None = declare(None, "D", unit="m/s", range=POSITIVE, along="stretch",'
        " since=2)",
        'flag: bool = declare(False, "E", since=2)',
        'note: str = declare("", "F", baked=False, since=2)',
    ],
    "Branch": ['toll: int = declare(0, "G", range=Range(0, 9), since=2)'],
    "Vehicle": ['height: float = declare(1.4, "H", unit="m", range=POSITIVE, since=2)'],
    "Track": ['lit: bool = declare(False, "I", since=2)'],
    "Waypoint": ['island: float = declare(0.0, "J", unit="m", range=NOT_NEGATIVE, since=2)'],
    "Link": ['kerb: float = declare(0.25, "K", unit="m", range=Range(0.0, 2.0), since=2)'],
    "Roads": ['walkers: int = declare(0, "L", range=Range(0, 99), since=2)'],
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = copy_checkout(tmp_path_factory.mktemp("tree"))
    source = tree / "core" / "level.py"
    lines = source.read_text("utf-8").splitlines()
    for part in reversed(ast.parse("\n".join(lines)).body):
        added = DECLARATIONS.get(getattr(part, "name", None), ())
        lines[part.end_lineno : part.end_lineno] = [f"    {each}" for each in added]
    source.write_text("\n".join(lines), "utf-8")
    run_in(tree, "tools/make_schema.py")
    return tree


@pytest.mark.slow
def test_trial_fields_reach_edits_checks_and_files(tree):
    tests = ["tests/core/test_every_field.py", "tests/core/test_migrations.py"]
    run_in(tree, "-m", "pytest", "tests/trial/fields_in_core.py", *tests)


@pytest.mark.slow
def test_trial_fields_reach_blender_and_version_1_stays_as_it_was(tree):
    require(importlib.util.find_spec("bpy"), "needs the bpy wheel")
    tests = ["tests/addon/test_promises.py", "tests/addon/test_migrations.py"]
    run_in(
        tree, "-m", "pytest", "tests/trial/fields_in_blender.py", *tests, "-k", "not public_surface"
    )
