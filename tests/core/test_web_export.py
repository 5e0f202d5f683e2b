"""The folder that `--format web` writes. tests/engines plays it."""

import json
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest
import pytiled_parser
import shapely

from support.gameplay import gameplay_level
from support.shared import ROOT
from support.tracks import ring
from trackwright import Level, TrackwrightError, load, save
from trackwright.formats.games.layers import layered
from trackwright.formats.model import Model, Part
from trackwright.materials import Material
from trackwright.mesh import Mesh

STARTERS = ("index.html", "game.js", "race.js", "car.js", "view.js", "hud.js", "package.json")


def files_of(folder):
    return {x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*.*")}


def test_the_folder_has_the_real_map_every_script_and_the_licence(tmp_path):
    level, folder = gameplay_level(), tmp_path / "game"
    save(level, folder, format="web")
    save(level, tmp_path / "again", format="web")
    save(level, tmp_path / "alone.tmj")
    files = files_of(folder)
    assert files == files_of(tmp_path / "again")
    assert files["level.tmj"] == (tmp_path / "alone.tmj").read_bytes()
    assert "Walls" in [x.name for x in pytiled_parser.parse_map(folder / "level.tmj").layers]
    assert load(folder / "level.json") == load(folder / "level.tmj")
    scripts = re.findall(r'<script src="(.*?)"', files["index.html"].decode())
    assert set(scripts) == {name for name in files if name.endswith(".js")}
    assert "typescript/tracker.ts" in files
    assert (folder / "typescript/LICENSE").read_text("utf-8").startswith("MIT")


def test_an_export_replaces_the_level_and_keeps_edited_starters(tmp_path):
    save(Level((ring(8),)), tmp_path, format="web")
    for name in STARTERS:
        (tmp_path / name).write_text("mine")
    save(Level((replace(ring(8), name="Second"),)), tmp_path, format="web")
    assert {(tmp_path / name).read_text() for name in STARTERS} == {"mine"}
    assert b"Second" in (tmp_path / "level.js").read_bytes()


@pytest.mark.parametrize(
    ("level", "cause"),
    [(Level(), "no track and no roads"), (Level((replace(ring(8), metric="classic"),)), "lassic")],
)
def test_a_refusal_leaves_the_earlier_folder_whole(level, cause, tmp_path):
    save(Level((ring(8),)), tmp_path, format="web")
    before = files_of(tmp_path)
    with pytest.raises(TrackwrightError, match=cause):
        save(level, tmp_path, format="web")
    assert files_of(tmp_path) == before


def test_no_name_can_leave_its_string(tmp_path):
    name = "</script><!--'\"\\\n\u2028\0東京"
    save(Level((replace(ring(8), name=name),)), tmp_path, format="web")
    _, line = (tmp_path / "level.js").read_bytes().decode("ascii").splitlines()
    text = re.fullmatch(r"const DATA = JSON\.parse\('((?:[^'\\<]++|\\.)*+)'\);", line)[1]
    assert json.loads(text.encode().decode("unicode_escape"))["level"]["tracks"][0]["name"] == name


def test_every_file_names_the_phaser_that_is_tested():
    tested = json.loads((ROOT / "package.json").read_bytes())["devDependencies"]["phaser"]
    for name in ("runtimes/web/package.json", "runtimes/web/load.js", "docs/web.md"):
        assert set(re.findall(r"\b\d+\.\d+\.\d+\b", (ROOT / name).read_text("utf-8"))) == {tested}


def part_of(corners, role, red):
    mesh = Mesh(
        vertices=corners,
        corners=np.arange(3),
        sides=np.array([3]),
        slots=np.array([0]),
        uvs=np.zeros((3, 2)),
        materials=(Material("Any", (red, 0.0, 0.0)),),
    )
    upwards = np.tile([0.0, 0.0, 1.0], (3, 1))
    return Part(name="", role=role, mesh=mesh, solids=("asphalt",), normals=upwards)


def test_a_pier_that_shares_a_layer_with_its_deck_is_painted_first():
    deck = part_of(np.array([(0.0, 0, 0), (9, 0, 0), (0, 9, 0.2)]), "road", 0.0)
    pier = part_of(np.array([(0.0, 7, 0.1), (1, 7, 0.1), (0, 8, 0.1)]), "road", 1.0)
    found = layered(Model(parts=(deck, replace(pier, solids=("wall",)))), 4.5)
    rows = np.frombuffer(b64decode(found["triangles"]), "<f4").reshape(-1, 13)
    assert (rows[:, 3] > 0).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(6))
def test_layers_painted_in_order_show_the_highest_face(seed):
    dice = np.random.default_rng(seed)
    faces = dice.uniform(0, (100, 100, 12), (8, 3, 3))
    faces[:4, 1, 2] = faces[:4, 0, 2]  # Some have a level edge.
    reds = np.linspace(0.05, 0.7, len(faces))
    parts = tuple(part_of(face, "road", red) for face, red in zip(faces, reds, strict=True))
    found = layered(Model(parts=parts), 4.5)
    rows = np.frombuffer(b64decode(found["triangles"]), "<f4").reshape(-1, 13)
    pieces = shapely.polygons(rows[:, :12].reshape(-1, 3, 4)[..., :2])
    wholes, colours = shapely.polygons(faces[..., :2]), np.unique(rows[:, 3])
    assert shapely.area(pieces).sum() == pytest.approx(shapely.area(wholes).sum(), rel=1e-4)
    depths = np.concatenate([[x[0]] * int(x[2] - x[1]) for x in found["patches"]])
    assert np.abs(rows[:, [2, 6, 10]] - depths[:, None]).max() < 0.45
    planes = np.linalg.solve(np.dstack([faces[..., :2], np.ones((8, 3))]), faces[..., 2:])[..., 0]
    checked = 0
    for x, y in dice.uniform(20, 80, (100, 2)):
        heights = np.where(shapely.contains_xy(wholes, x, y), planes @ (x, y, 1.0), -99.0)
        second, highest = np.sort(heights)[-2:]
        if second > -99.0 and highest - second > 0.45:
            over = np.flatnonzero(shapely.contains_xy(pieces, x, y))
            assert rows[over[depths[over].argmax()], 3] == colours[heights.argmax()]
            checked += 1
    assert checked >= 5
