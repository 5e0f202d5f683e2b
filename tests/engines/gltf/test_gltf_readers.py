"""Our glTF, as Khronos's validator and a plain Godot project read it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.dressed import hill_circuit
from support.engines import run_godot, run_node
from support.levels import HOSTILE_NAMES, rich_level
from support.models import gallery, modelled, sheet, spanned, square
from support.tracks import with_node
from trackwright import Level, save
from trackwright.formats.games.gltf import glb
from trackwright.formats.model import Model
from trackwright.materials import Material

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
HINTS = ("noimp", "col", "convcol", "colonly", "convcolonly", "occ", "occonly", "navmesh")
HINTS += ("rigid", "vehicle", "wheel", "alpha", "vcol", "loop")
FORMS = ("Car-{}", "Car_{}", "Car ${} body", "Car_{}.001", "Car.{}", "CAR-{} 2", "Car-{}\n")
NAMES = (*HOSTILE_NAMES, "../a", *(form.format(hint) for hint in HINTS for form in FORMS))


def named():
    """Each name twice: first without collision, and then with it."""
    parts = (
        sheet(name, [square()], (Material(name, (0.5, 0.5, 0.5)),), (solid,))
        for name in NAMES
        for solid in (None, "wall")
    )
    return Model(parts=tuple(parts))


def test_the_validator_finds_no_error_and_no_warning(tmp_path):
    many = [square(x) for x in range(0, 2**15, 2)]  # 65,536 vertices, one too many for 16 bits.
    models = [modelled(spanned())[0], modelled(rich_level())[0], gallery(), named()]
    models += [Model(parts=()), Model(parts=(sheet("Many", many),))]
    contents = [*map(glb, models), glb(gallery()).replace(b'"VEC2"', b'"VEC4"')]
    files = [tmp_path / f"{i}.glb" for i in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_bytes(content)
    *ours, spoilt = json.loads(run_node(HERE / "validate.ts", tmp_path, *files))
    assert ours == [[]] * len(models)
    assert spoilt


def test_godot_makes_colliders_that_line_up_and_takes_no_name_for_a_hint(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "project.godot").write_text("config_version=5\n")
    track = with_node(hill_circuit(1, branch=False), 3, surface="ice")
    save(Level((track,)), project / "level.json", axes="godot", gltf=True)
    (project / "names.glb").write_bytes(glb(named()))
    shutil.copy(HERE / "probe.gd", project)
    run_godot(project, "--import")
    said = run_godot(project, "-s", "probe.gd")
    found = json.loads(said[said.index('{"hits"') :].splitlines()[0])

    rises, surfaces = zip(*found["hits"], strict=True)
    sectors = json.loads((project / "level.json").read_bytes())["tracks"][0]["derived"]["sectors"]
    assert np.abs(rises).max() < 0.02
    assert list(surfaces) == [each["surface"] for each in sectors]
    assert set(surfaces) == {"asphalt", "ice"}
    plain = [["MeshInstance3D", [], 0], ["MeshInstance3D", ["StaticBody3D"], 0]]
    assert found["nodes"] == plain * len(NAMES)
