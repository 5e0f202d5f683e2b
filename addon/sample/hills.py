"""The sample's land, as an artist might sculpt it. Fit Terrain makes room for the roads."""

import numpy as np
from mathutils import Vector, noise

from ...core.arrays import Floats
from ...core.materials import Material
from ...core.mesh import Mesh, polygons, weld

_SOUTH_WEST, _NORTH_EAST = (-720.0, -360.0), (720.0, 660.0)
TREE_LINE = 75.0

_CELL = 16.0
_SNOW_LINE = 125.0
_STEEPEST_GRASS = 0.78  # The upward part of a face's normal.
_STROKES = (  # Each is a round heap or hollow: its x and y, its reach along each, and its height.
    (90, 430, 190, 175, 175),
    (-290, 400, 190, 180, 150),
    (450, 400, 170, 170, 140),
    (-600, 180, 130, 190, 95),
    (640, 120, 110, 170, 70),
    (150, 130, 105, 70, 19),
    (106, 195, 24, 55, 19),
    (-55, 5, 85, 50, 17),
    (-230, 10, 110, 70, 6),
    (-270, -18, 22, 28, 20),
    (42, 40, 30, 42, -5),
    (-107, 5, 9, 70, -9),
    (-430, -230, 130, 80, 22),
    (60, -290, 170, 60, 14),
)
_MEADOW = Material("Meadow", (0.115, 0.235, 0.045))
_PASTURE = Material("Pasture", (0.135, 0.235, 0.055))
_ROCK = Material("Rock", (0.2, 0.19, 0.18))
_SNOW = Material("Snow", (0.8, 0.84, 0.9))


def patches(points: Floats, size: float) -> Floats:
    """Noise from about -1 to 1 at each point of the plan, in patches about `size` metres wide."""
    places = (Vector((x / size, y / size, 0.4)) for x, y in points[:, :2].tolist())
    return np.array([noise.fractal(each, 1.0, 2.0, 4) for each in places])


def on_ground(points: Floats) -> Floats:
    """Points of the plan, with their heights. The higher the land, the rougher it is."""
    strokes = np.array(_STROKES, dtype=np.float64)
    away = (points[:, None] - strokes[:, :2]) / strokes[:, 2:4]
    smooth = np.exp(-np.square(away).sum(axis=2)) @ strokes[:, 4]
    roughness = 0.3 + 0.3 * smooth * np.clip(smooth / 90.0, 0.0, 1.0)
    return np.column_stack([points, smooth + roughness * patches(points, 110.0)])


def terrain() -> Mesh:
    """Uneven triangles of grass, with rock where it is steep or high, and snow on the peaks."""
    axes = (np.arange(*ends, _CELL) for ends in zip(_SOUTH_WEST, _NORTH_EAST, strict=True))
    plan = np.stack(np.meshgrid(*axes), axis=-1)
    plan[1:-1, 1:-1] += _CELL * np.random.RandomState(1).uniform(-0.25, 0.25, plan.shape)[2:, 2:]
    grid = on_ground(plan.reshape(-1, 2)).reshape(*plan.shape[:2], 3)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)

    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    middles = faces.mean(axis=1)
    mottle = patches(middles, 70.0)
    height = middles[:, 2] + 22.0 * mottle
    steep = normals[:, 2] < _STEEPEST_GRASS * np.linalg.norm(normals, axis=1)
    cover = np.select([height > _SNOW_LINE, steep | (height > TREE_LINE), mottle > 0.1], [3, 2, 1])
    materials = _MEADOW, _PASTURE, _ROCK, _SNOW
    return weld([polygons(each, faces[cover == i]) for i, each in enumerate(materials)])
