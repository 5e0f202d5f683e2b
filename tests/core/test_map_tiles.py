"""Markers that show a tile lie where Tiled draws them."""

import json

import numpy as np
import pygame
import pytest

from support.tiled import resave, run_tiled
from trackwright import load

ALIGNMENTS = ["topleft", "top", "topright", "left", "center", "right"]
ALIGNMENTS += ["bottomleft", "bottom", "bottomright", "unspecified"]
SIZE = 'tilewidth="20" tileheight="12" tilecount="1"'
IMAGE = '<image source="flag.png" width="20" height="12"/>'
FLIPPED = 1 << 31


def tileset(first, alignment, inner=IMAGE):
    where = f'firstgid="{first}"' if first else ""
    return f'<tileset {where} name="a" {SIZE} objectalignment="{alignment}">{inner}</tileset>'


def write_map(folder, orientation):
    """Each marker is of another sort, and the one of number i lies in cell i of a 5 by 4 grid."""
    picture = pygame.Surface((20, 12))
    picture.fill("white")
    (folder / "art").mkdir()
    for each in (folder, folder / "art"):
        pygame.image.save(picture, each / "flag.png")
    (folder / "art" / "set.tsx").write_text(tileset(0, "topright"))
    (folder / "art" / "flag.tx").write_text(
        '<template><tileset firstgid="1" source="set.tsx"/>'
        '<object gid="1" width="20" height="12"/></template>'
    )
    sets = [tileset(i, each) for i, each in enumerate(ALIGNMENTS, 1)]
    sets.append(tileset(11, "center", f'<tileoffset x="4" y="-3"/>{IMAGE}'))
    sets.append(
        tileset(12, "right", f'<tile id="0">{IMAGE}</tile>').replace('h="20" t', 'h="99" t')
    )
    sets.append('<tileset firstgid="13" source="art/set.tsx"/>')
    sorts = [f'gid="{gid}" width="40" height="24"' for gid in (*range(1, 12), 13, 1 + FLIPPED)]
    sorts += ['gid="12"', 'template="art/flag.tx"', 'gid="6" width="40" height="24" rotation="90"']
    objects = "".join(
        f'<object id="{i + 1}" name="{i}" x="{100 + i % 5 * 150}" y="{100 + i // 5 * 150}" {sort}/>'
        for i, sort in enumerate(sorts)
    )
    (folder / "a.tmx").write_text(
        f'<map orientation="{orientation}" width="25" height="25" tilewidth="64" tileheight="32">'
        f'{"".join(sets)}<objectgroup id="1" name="Waypoints">{objects}</objectgroup></map>'
    )
    return folder / "a.tmx"


def centres(path):
    return np.array([each.position[:2] for each in load(path).track().nodes]) * (4, -4)


def test_each_alignment_hangs_the_tile_from_its_own_point(tmp_path):
    found = centres(write_map(tmp_path, "orthogonal"))
    offsets = found - [(100 + i % 5 * 150, 100 + i // 5 * 150) for i in range(len(found))]
    grid = [[x, y] for y in (12, 0, -12) for x in (20, 0, -20)]
    others = [[20, -12], [8, -6], [-20, 12], [20, 12], [-10, 0], [-10, 6], [0, -20]]
    assert offsets.tolist() == grid + others


@pytest.mark.parametrize("version", ["1.8", pytest.param("1.11", marks=pytest.mark.slow)])
@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
def test_markers_lie_where_tiled_draws_them(tmp_path, version, orientation):
    path = write_map(tmp_path, orientation)
    found = centres(path)
    assert centres(resave(version, path, tmp_path / "a.tmj")) == pytest.approx(found)
    if orientation == "isometric":
        x, y = found.T
        found = np.stack([800 + x - y, (x + y) / 2], axis=1)
    if version == "1.8":  # Its rasteriser reads no templates.
        found = np.delete(found, 14, axis=0)
    run_tiled(version, "tmxrasterizer", "--no-smoothing", path, "out.png", folder=tmp_path)
    drawn = pygame.surfarray.array3d(pygame.image.load(tmp_path / "out.png"))
    white = np.argwhere((drawn == 255).all(axis=2)) + 0.5
    nearest = np.linalg.norm(white[:, None] - found, axis=2).argmin(axis=1)
    middles = [white[nearest == i].mean(axis=0) for i in range(len(found))]
    np.testing.assert_allclose(middles, found, atol=0.51)


def test_a_json_tileset_is_read_and_a_missing_one_gives_the_default(tmp_path):
    objects = [
        {"name": str(i), "gid": i, "x": 400 * i, "y": 40, "width": 8, "height": 8} for i in (1, 2)
    ]
    sets = [{"firstgid": 1, "source": "set.tsj"}, {"firstgid": 2, "source": "gone.tsj"}]
    layer = {"type": "objectgroup", "name": "Waypoints", "objects": objects}
    (tmp_path / "a.tmj").write_text(json.dumps({"tilesets": sets, "layers": [layer]}))
    (tmp_path / "set.tsj").write_text('{"objectalignment": "center"}')
    assert centres(tmp_path / "a.tmj").tolist() == [[400, 40], [804, 36]]
