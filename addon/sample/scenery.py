"""The sample's trees and houses."""

import itertools
import math
import random

import numpy as np

from ...core.arrays import Floats, norm
from ...core.materials import Material
from ...core.mesh import Mesh, polygons, weld
from ...core.track.geometry import TrackGeometry
from . import hills
from .layout import STREETS

_WOODED = (-560.0, -260.0), (600.0, 330.0)
_CLEARING = 24.0  # Metres from a road's middle to the nearest tree, on level ground.
_BARK = Material("Bark", (0.1, 0.055, 0.025))
_NEEDLES = Material("Needles", (0.025, 0.11, 0.035))
_YOUNG_NEEDLES = Material("Young Needles", (0.045, 0.16, 0.04))
_WINDOWS = Material("Windows", (0.03, 0.06, 0.09))
_ROOFS = Material("Tiles", (0.36, 0.1, 0.05)), Material("Slates", (0.11, 0.1, 0.11))
_WALLS = (
    Material("Brick", (0.42, 0.13, 0.07)),
    Material("Plaster", (0.75, 0.62, 0.4)),
    Material("Whitewash", (0.72, 0.72, 0.68)),
    Material("Blue Render", (0.2, 0.33, 0.45)),
)
_GARAGES = (-52.0, -152.0), (-4.0, -152.0)
_STOREY = 3.2
_SQUARE = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])


def trees(track: TrackGeometry) -> Mesh:
    """Woods of firs, clear of the town and of the ground that is cut and filled for the track."""
    dice = np.random.RandomState(1)
    spots = dice.uniform(*_WOODED, (2300, 2))
    feet = hills.on_ground(spots[hills.patches(spots, 130.0) > 0.12])
    feet = feet[feet[:, 2] < hills.TREE_LINE]
    to_track = feet[:, None] - track.centres
    beyond_slope = norm(to_track[..., :2]) - 1.5 * np.abs(to_track[..., 2])
    to_town = feet[:, None, :2] - np.concatenate(STREETS)
    feet = feet[(beyond_slope.min(axis=1) > _CLEARING) & (norm(to_town).min(axis=1) > 45.0)]
    sizes = dice.uniform(2.6, 4.6, (len(feet), 1, 1, 1))

    def cones(material: Material, count: int, radius: float, base: float, tip: float) -> Mesh:
        turns = np.linspace(0.0, math.tau, count + 1)
        rim = np.insert(radius * np.column_stack([np.cos(turns), np.sin(turns)]), 2, base, axis=1)
        sides = np.stack([rim[:-1], rim[1:], np.tile((0.0, 0.0, tip), (count, 1))], axis=1)
        return polygons(material, (feet[:, None, None] + sides * sizes).reshape(-1, 3, 3))

    crowns = cones(_NEEDLES, 5, 1.0, 0.5, 2.4), cones(_YOUNG_NEEDLES, 5, 0.7, 1.5, 3.3)
    return weld([cones(_BARK, 3, 0.25, -0.5, 2.0), *crowns])


def buildings() -> Mesh:
    """Four houses in each of the town's blocks, and a row of garages beside the pit lane."""
    grid, dice, parts = np.array(STREETS), random.Random(2), []
    for row, column in np.ndindex(len(grid) - 1, len(grid[0]) - 1):
        block = grid[row : row + 2, column : column + 2]
        for north, east in itertools.product((0.33, 0.67), repeat=2):
            place = (1.0 - east, east) @ np.tensordot((1.0 - north, north), block, 1)
            outline = _SQUARE * (dice.uniform(5.5, 7.0), dice.uniform(4.2, 5.2))
            if dice.random() < 0.5:
                outline = outline[:, ::-1] * (-1.0, 1.0)  # A quarter turn.
            parts += _house(place, outline, dice.randint(1, 3), dice)
    for place in np.linspace(*_GARAGES, 4):
        parts += _house(place, _SQUARE * (6.5, 4.0), 1, dice)
    return weld(parts)


def _house(place: Floats, outline: Floats, storeys: int, dice: random.Random) -> list[Mesh]:
    """The ridge of its roof runs the way of the outline's first side."""
    wall, top = dice.choice(_WALLS), _STOREY * storeys + 0.6

    def at(plan: Floats, height: float) -> Floats:
        return np.insert(place + plan, 2, height, axis=-1)

    def upright(starts: Floats, ends: Floats, low: float, high: float) -> Floats:
        return np.stack([at(starts, low), at(ends, low), at(ends, high), at(starts, high)], axis=1)

    following = np.roll(outline, -1, axis=0)
    along, middles = following - outline, (outline + following) / 2.0
    windows = [
        upright(1.01 * middles + share * along, 1.01 * middles + (share + 0.14) * along, z, z + 1.4)
        for share in (-0.35, -0.07, 0.21)
        for z in 1.2 + _STOREY * np.arange(storeys)
    ]
    ridge = middles[[1, 3]]
    gables = [at(outline[[1, 3]], top), at(outline[[2, 0]], top), at(ridge, top + 3.4)]
    eaves, ridge = at(1.15 * outline, top - 0.45), at(1.15 * ridge, top + 3.45)
    slopes = [[*eaves[:2], *ridge], [*eaves[2:], *ridge[::-1]]]
    return [
        polygons(wall, upright(outline, following, -1.5, top)),
        polygons(wall, np.stack(gables, axis=1)),
        polygons(_WINDOWS, np.concatenate(windows)),
        polygons(dice.choice(_ROOFS), np.array(slopes)),
    ]
