"""The road's height under a car's tyres, on a track and in a town."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats, cross, norm
from ...core.city.network import RoadNetwork
from ...core.recording import Recording
from ...core.track.geometry import TrackGeometry
from ...core.track.grid import Grid
from ...core.track.stance import Stances

Footing = Callable[[Floats, Floats], Floats]
"""From a car's path (frames, 3) and points near it (frames, points, 3) to the road's height there.

It is NaN where there is no road.
"""

_LEVEL = 1e-9  # m. A smaller difference in height is rounding.


def no_footing(_path: Floats, points: Floats) -> Floats:
    return np.full(points.shape[:-1], np.nan)


def track_footing(geometry: TrackGeometry | None) -> Footing:
    if geometry is None or not geometry.sectors.routed.any():
        return no_footing
    return _level(geometry.sectors.corners[..., 2]) or Stances(geometry, meshed=True).heights


def seated(recording: Recording, geometry: TrackGeometry | None) -> Recording:
    """The simulation drives over a ledge at a fork. A bake follows the mesh, which closes it."""
    if geometry is None or not geometry.sectors.routed.any():
        return recording
    return Stances(geometry, meshed=True).seat(recording)


def town_footing(network: RoadNetwork) -> Footing:
    fans = [
        faces[:, (0, i, i + 1)]
        for each in network.surfaces
        if len(each.sides)
        for faces in [each.vertices[each.corners].reshape(len(each.sides), -1, 3)]
        for i in range(1, faces.shape[1] - 1)
    ]
    triangles = np.concatenate(fans)
    return _level(triangles[..., 2]) or _Paving(triangles).heights


def _level(heights: Floats) -> Footing | None:
    if np.ptp(heights) > _LEVEL:
        return None
    return lambda _path, points: np.full(points.shape[:-1], heights.flat[0])


class _Paving:
    def __init__(self, triangles: Floats) -> None:
        areas = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        triangles, areas = triangles[areas > _LEVEL], areas[areas > _LEVEL]
        starts, ends = np.roll(triangles, -1, axis=1), np.roll(triangles, -2, axis=1)
        edges = ends - starts
        # For each corner, the line that is zero on the far side and twice the area at the corner.
        lines = np.stack([-edges[..., 1], edges[..., 0], cross(starts, ends)], axis=-1)
        self._planes = (lines * triangles[..., 2:]).sum(axis=1) / areas[:, None]
        self._sides = lines / norm(edges)[..., None]
        self._grid = Grid(np.arange(len(triangles)), triangles[..., :2], self._sides, 0.0)

    def heights(self, _path: Floats, points: Floats) -> Floats:
        """Of roads that cross, the nearest in height."""
        x, y, z = points.reshape(-1, 3).T
        near, cells = self._grid.cells(x, y)
        owners, rows = self._grid.pairs(cells)
        owners = near[owners]
        for a, b, c in self._sides.transpose(1, 2, 0):
            inside = a[rows] * x[owners] + b[rows] * y[owners] + c[rows] >= -1e-6
            owners, rows = owners[inside], rows[inside]
        a, b, c = self._planes[rows].T
        found = a * x[owners] + b * y[owners] + c
        gaps, least = np.abs(found - z[owners]), np.full(len(x), np.inf)
        np.minimum.at(least, owners, gaps)
        heights, best = np.full(len(x), np.nan), gaps == least[owners]
        heights[owners[best]] = found[best]
        return heights.reshape(points.shape[:-1])
