"""The sample's land, trees, buildings and bridge, fitted around its level."""

import itertools
import math
import random

import numpy as np

from ...core.arrays import Bools, Floats, norm
from ...core.materials import Material
from ...core.mesh import Mesh, polygons, weld
from ...core.track.geometry import TrackGeometry
from .layout import BLOCK, BLOCKS, TOWN_CORNER

_WEST, _EAST, _SOUTH, _NORTH, _CELL = -420.0, 600.0, -300.0, 400.0, 7.0
_VERGE = 13.0  # Metres of level ground either side of the centre line.
_BANK = 0.45
_SINK = 0.45  # Of the ground below the road, so that no coarse facet pokes through it.
_GRASS = Material("Grass", (0.13, 0.27, 0.055))
_BARK = Material("Bark", (0.1, 0.055, 0.025))
_NEEDLES = Material("Needles", (0.025, 0.11, 0.035))
_YOUNG_NEEDLES = Material("Young Needles", (0.045, 0.16, 0.04))
_WINDOWS = Material("Windows", (0.03, 0.06, 0.09))
_ROOF = Material("Roof", (0.3, 0.11, 0.07))
_GRAVEL = Material("Gravel", (0.36, 0.3, 0.19))
_CONCRETE = Material("Concrete", (0.42, 0.41, 0.38))
_WALLS = {
    "Brick": (0.42, 0.13, 0.07),
    "Plaster": (0.75, 0.62, 0.4),
    "Whitewash": (0.72, 0.72, 0.68),
    "Blue Render": (0.2, 0.33, 0.45),
}
_BOX_SIDES = [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [4, 5, 6, 7]]


def _from_town(points: Floats) -> Floats:
    half = BLOCK * BLOCKS / 2.0
    return norm(np.maximum(np.abs(points - np.add(TOWN_CORNER, half)) - half, 0.0))


def _footing(track: TrackGeometry) -> Floats:
    """Points all along the middle of the road, at the height of its lower edge."""
    corners, points = track.sectors.corners, []
    for gates, length in zip(corners.reshape(-1, 2, 2, 3), track.sectors.lengths, strict=True):
        ends = np.column_stack([gates[..., :2].mean(axis=1), gates[..., 2].min(axis=1)])
        points.append(np.linspace(ends[0], ends[1], math.ceil(length / _CELL), endpoint=False))
    return np.concatenate(points)


def _heights(track: TrackGeometry, points: Floats) -> Floats:
    """Hills, banked up and cut down to meet the roads. The lower deck wins under the bridge."""
    x, y = points.T
    rim = np.clip(np.hypot((x - 90.0) / 400.0, (y - 20.0) / 230.0) - 0.85, 0.0, 0.8)
    hills = 2.0 + 4.0 * np.sin(x / 47.0) * np.cos(y / 39.0)
    hills += (
        rim
        * np.interp(y, (-200.0, 200.0), (10.0, 75.0))
        * (1.2 + 0.5 * np.sin(x / 61.0 + y / 83.0))
    )
    low, high = np.full(len(points), -np.inf), np.full(len(points), np.inf)
    for centre in _footing(track):
        slack = _BANK * np.maximum(norm(points - centre[:2]) - _VERGE, 0.0)
        low, high = np.maximum(low, centre[2] - slack), np.minimum(high, centre[2] + slack)
    slack = _BANK / 2.0 * np.maximum(_from_town(points) - 1.5 * _VERGE, 0.0)
    level = _SINK - 0.05
    ground: Floats = np.clip(np.minimum(np.maximum(hills, low), high), level - slack, level + slack)
    return ground - _SINK


def terrain(track: TrackGeometry) -> Mesh:
    grid = np.stack(
        np.meshgrid(np.arange(_WEST, _EAST, _CELL), np.arange(_SOUTH, _NORTH, _CELL)), -1
    )
    heights = _heights(track, grid.reshape(-1, 2)).reshape(grid.shape[:2])
    points = np.dstack([grid, heights])
    corners = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return weld([polygons(_GRASS, np.stack(corners, axis=2).reshape(-1, 4, 3))])


def trees(track: TrackGeometry) -> Mesh:
    rng = random.Random(1)
    spots = np.array(
        [
            (rng.uniform(_WEST + 20, _EAST - 20), rng.uniform(_SOUTH + 20, _NORTH - 20))
            for _ in range(2600)
        ]
    )
    wooded = np.sin(spots[:, 0] / 53.0 + 1.0) * np.sin(spots[:, 1] / 41.0) > 0.2
    clear = norm(spots[:, None] - _footing(track)[:, :2]).min(axis=1) > 1.4 * _VERGE
    spots = spots[wooded & clear & (_from_town(spots) > _VERGE)]
    feet = np.column_stack([spots, _heights(track, spots)])[:, None, None]
    sizes = np.array([rng.uniform(2.4, 4.2) for _ in spots])[:, None, None, None]
    ring = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.arange(7) * math.tau / 6.0])

    def cones(radius: float, base: float, tip: float) -> Floats:
        rim = ring * radius + (0.0, 0.0, base)
        sides = np.stack([rim[:-1], rim[1:], np.tile((0.0, 0.0, tip), (6, 1))], axis=1)
        placed: Floats = feet + sides * sizes
        return placed.reshape(-1, 3, 3)

    parts = [
        polygons(_BARK, cones(0.18, -0.3, 2.0)),
        polygons(_NEEDLES, cones(1.0, 0.5, 2.4)),
        polygons(_YOUNG_NEEDLES, cones(0.7, 1.5, 3.3)),
    ]
    return weld(parts)


def _prisms(tops: Floats, bottoms: Floats) -> Floats:
    """The top and sides of solids between quads."""
    return np.concatenate([bottoms, tops], axis=-2)[..., _BOX_SIDES, :].reshape(-1, 4, 3)


def _box(x: float, y: float, half: float, low: float, high: float) -> Floats:
    square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * half + (x, y, 0.0)
    return _prisms(np.add(square, (0.0, 0.0, high)), np.add(square, (0.0, 0.0, low)))


def buildings() -> Mesh:
    rng, parts = random.Random(2), []
    for column, row in itertools.product(range(BLOCKS), repeat=2):
        x, y = TOWN_CORNER[0] + BLOCK * (column + 0.5), TOWN_CORNER[1] + BLOCK * (row + 0.5)
        parts.append(polygons(_CONCRETE, _box(x, y, BLOCK / 2.0 - 8.0, -0.2, 0.15)))
        for dx, dy in itertools.product((-11.5, 11.5), repeat=2):
            half, floors = rng.uniform(6.0, 8.5), rng.randint(1, 2 + row)
            at, top, wall = (x + dx, y + dy), 3.2 * floors + 0.8, rng.choice(sorted(_WALLS))
            windows = [_box(*at, half + 0.06, 3.2 * i + 1.4, 3.2 * i + 2.6) for i in range(floors)]
            parts += [
                polygons(Material(wall, _WALLS[wall]), _box(*at, half, 0.0, top)),
                polygons(_WINDOWS, np.concatenate(windows)),
                polygons(_ROOF, _box(*at, half + 0.4, top, top + 0.4)),
            ]
    return weld(parts)


def _aloft(track: TrackGeometry) -> Bools:
    corners = track.sectors.corners
    lowest = corners[..., 2].reshape(-1, 2, 2).min(axis=2).mean(axis=1)
    clearance: Floats = lowest - _heights(track, corners[..., :2].mean(axis=1))
    return clearance > 3.0 * _SINK


def shoulders(track: TrackGeometry) -> Mesh:
    """Gravel that slopes from each edge of the road into the ground."""
    corners, strips = track.sectors.corners[~_aloft(track)], []
    for own, opposite in (([0, 3], [1, 2]), ([2, 1], [3, 0])):
        edge = corners[:, own]
        outward = edge - corners[:, opposite]
        fall = np.maximum(outward[..., 2:], 0.0) + 1.5 * _SINK  # A bank's high edge has further.
        reach = (2.0 + 1.5 * fall) * outward[..., :2] / norm(outward)[..., None]
        foot = edge + np.concatenate([reach, -fall], axis=-1)
        strips.append(np.concatenate([edge, foot[:, ::-1]], axis=1))
    return weld([polygons(_GRAVEL, np.concatenate(strips))])


def bridge(track: TrackGeometry) -> Mesh:
    """A deck with parapets wherever the road is clear of the ground."""
    deck = track.sectors.corners[_aloft(track)]
    across = (deck[:, [1, 1, 2, 2]] - deck[:, [0, 0, 3, 3]]) / track.widths.max()
    outward = across * np.array([-1.0, 1.0, 1.0, -1.0])[:, None]
    slab, up = deck + 2.0 * outward, np.array((0.0, 0.0, 1.0))
    left = slab[:, [0, 0, 3, 3]] + across * np.array([0.0, 0.4, 0.4, 0.0])[:, None]
    right = slab[:, [1, 1, 2, 2]] - across * np.array([0.4, 0.0, 0.0, 0.4])[:, None]
    solids = [_prisms(slab - 0.05 * up, slab - up), (slab - up)[:, ::-1]]
    solids += [_prisms(wall + 0.9 * up, wall - 0.05 * up) for wall in (left, right)]
    return weld([polygons(_CONCRETE, np.concatenate(solids))])
