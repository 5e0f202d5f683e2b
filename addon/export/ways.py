"""Where cars drive, as a sheet of small quads to hold the scene's triangles against."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.arrays import Bools, Floats, Ints, counted, norm
from ...core.city.network import RoadNetwork
from ...core.level import Surface, Vehicle
from ...core.track.geometry import TrackGeometry
from ...core.track.height import road_height
from ...core.track.section import JUMP, stretches, usual_width

SURFACES: tuple[Surface, ...] = get_args(Surface)
_COLUMNS = 4
_MARGIN = 0.02  # Of the road's width. What stands at its very edge is beside it.
_USED = 0.6  # Of a lane's width.
_LEVELS = 0.012, 0.06, 0.15, 0.28  # Car lengths above the road, from a tyre to the roof.
_MOST_CELLS = 1024  # A side.


def tree_of(faces: Floats) -> BVHTree:
    """Of (faces, corners, 3)."""
    corners = np.arange(faces.size // 3).reshape(faces.shape[:2])
    return BVHTree.FromPolygons(faces.reshape(-1, 3).tolist(), corners.tolist())


@dataclass(frozen=True, eq=False)
class Ways:
    quads: Floats
    """(quads, 4, 3): entry left, entry right, exit right, exit left."""
    surfaces: Ints
    """Each one's place in SURFACES."""
    width: float
    car: Vehicle

    @cached_property
    def centres(self) -> Floats:
        centres: Floats = self.quads.mean(axis=1)
        return centres

    @cached_property
    def tree(self) -> BVHTree:
        return tree_of(self.quads)

    def near(self, triangles: Floats) -> Bools:
        """Quickly, all that are within a road's width of it as seen from above, and a few more."""
        origin, cell, sums = self._grid
        low, high = (
            ((each - origin) / cell + step).clip(0, np.array(sums.shape) - 1).astype(np.int64).T
            for each, step in ((triangles[..., :2].min(1), -2), (triangles[..., :2].max(1), 3))
        )
        inside = sums[*high] + sums[*low] - sums[low[0], high[1]] - sums[high[0], low[1]]
        near: Bools = inside > 0
        return near

    def crossed_by(self, triangles: Floats) -> Bools:
        """Those that a car on the road could hit."""
        crossing, rows = np.zeros(len(triangles), np.bool_), np.flatnonzero(self.near(triangles))
        if len(rows):
            pairs = tree_of(triangles[rows]).overlap(self._levels)
            crossing[rows[[first for first, _ in pairs]]] = True
        return crossing

    def lain_on_by(self, triangles: Floats) -> Bools:
        """Those that lie flat on the road, as a decal does, and hardly beyond its edge."""
        lying, rows = np.zeros(len(triangles), np.bool_), np.flatnonzero(self.near(triangles))
        lift, reach = _LEVELS[0] * self.car.length, 3.0 * _MARGIN * self.width
        middles = triangles[rows].mean(axis=1) + np.array((0.0, 0.0, lift / 4.0))
        cast, nearest = self.tree.ray_cast, self.tree.find_nearest
        for row, middle in zip(rows.tolist(), middles.tolist(), strict=True):
            if cast(middle, (0.0, 0.0, -1.0), 1.25 * lift)[2] is not None:
                lying[row] = all(nearest(x, reach)[2] is not None for x in triangles[row].tolist())
        return lying

    @cached_property
    def _levels(self) -> BVHTree:
        lifts = np.outer(_LEVELS, (0.0, 0.0, self.car.length))
        return tree_of((self.quads + lifts[:, None, None]).reshape(-1, 4, 3))

    @cached_property
    def _grid(self) -> tuple[Floats, float, Ints]:
        """A corner, a cell's size, and how many cells with road lie before each in both ways."""
        points = self.centres[:, :2]
        origin = points.min(axis=0)
        cell = max(self.width, float(np.ptp(points, axis=0).max()) / _MOST_CELLS)
        cells = ((points - origin) / cell).astype(np.int64) + 1
        taken = np.zeros(cells.max(axis=0) + 1, np.int64)
        taken[*cells.T] = 1
        return origin, cell, taken.cumsum(axis=0).cumsum(axis=1)


def track_ways(geometry: TrackGeometry) -> Ways:
    """Without its jumps."""
    sectors, width = geometry.sectors, usual_width(geometry)
    pieces = np.ceil(2.0 * sectors.lengths / width).astype(np.int64)
    rows, steps = counted(pieces * (stretches(geometry, "span") != JUMP))
    along = (steps[:, None, None] + np.array([0, 0, 1, 1])) / pieces[rows, None, None]
    edges = np.linspace(_MARGIN, 1.0 - _MARGIN, _COLUMNS + 1)
    along, across = np.broadcast_arrays(along, edges[np.arange(_COLUMNS)[:, None] + (0, 1, 1, 0)])
    u, v = along[..., None], across[..., None]
    a, b, c, d = sectors.corners[rows, :, None, None].swapaxes(0, 1)
    quads = (1.0 - u) * ((1.0 - v) * a + v * b) + u * ((1.0 - v) * d + v * c)
    terms = np.broadcast_to(
        sectors.height_terms[rows].T[..., None, None], (sectors.height_terms.shape[1], *along.shape)
    )
    quads[..., 2] = road_height(terms, along, 2.0 * across - 1.0)
    surfaces = stretches(geometry, "surface")[rows].repeat(_COLUMNS)
    return Ways(quads.reshape(-1, 4, 3), surfaces, width, geometry.track.vehicle)


def town_ways(network: RoadNetwork) -> Ways:
    """The middle of each lane and turn."""
    lanes, links, quads, surfaces = network.lanes, network.roads.links, [], []
    width = float(np.median([each.width for each in lanes]))
    lines = [(each.points, each) for each in lanes]
    for points, lane in [*lines, *((x.points, lanes[x.from_lane]) for x in network.turns)]:
        spans = np.diff(points, axis=0)
        lengths = norm(spans[:, :2])
        pieces = np.ceil(lengths / width).astype(np.int64)
        rows, steps = counted(pieces)
        step = spans[rows] / pieces[rows, None]
        entry = points[rows] + steps[:, None] * step
        side = np.cross(spans[rows], (0.0, 0.0, _USED * lane.width / 2.0)) / lengths[rows, None]
        corners = entry - side, entry + side, entry + step + side, entry + step - side
        quads.append(np.stack(corners, axis=1))
        surface: Surface = "dirt" if links[lane.links[0]].type == "dirt" else "asphalt"
        surfaces.append(np.full(len(rows), SURFACES.index(surface)))
    return Ways(np.concatenate(quads), np.concatenate(surfaces), 2.0 * width, Vehicle())
