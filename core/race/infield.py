"""The height of the ground away from the track, which meets every road that lies on it."""

import numpy as np

from ..track.geometry import TrackGeometry
from ..track.section import GROUND, stretches, usual_width

_STEEPEST = 1.0  # A road that would take a steeper climb to reach is on another deck.
_NEAREST = 0.01  # In road widths.


class Infield:
    def __init__(self, geometry: TrackGeometry, headroom: float) -> None:
        sectors = geometry.sectors
        corners = sectors.corners[sectors.routed & (stretches(geometry, "span") == GROUND)]
        self._starts = corners[:, [0, 1]].reshape(-1, 3).T.copy()
        self._runs = corners[:, [3, 2]].reshape(-1, 3).T - self._starts
        self._squares = np.maximum(self._runs[0] ** 2 + self._runs[1] ** 2, 1e-18)
        self._run_off, self._headroom = geometry.track.run_off, headroom
        self._nearest = _NEAREST * usual_width(geometry)

    def height(self, x: float, y: float, z: float) -> float:
        """For a car that was last at height `z`: a mean of the edges', by far most the nearest."""
        (from_x, from_y, from_z), (dx, dy, dz) = self._starts, self._runs
        to_x, to_y = x - from_x, y - from_y
        shares = ((to_x * dx + to_y * dy) / self._squares).clip(0.0, 1.0)
        apart = np.sqrt((to_x - shares * dx) ** 2 + (to_y - shares * dy) ** 2)
        heights = from_z + shares * dz
        reachable = np.abs(heights - z) < self._headroom + _STEEPEST * apart
        reachable &= apart == apart.reshape(-1, 2).min(axis=1).repeat(2)  # Each sector's near edge.
        if not reachable.any():
            return z
        beyond = np.maximum(apart[reachable] - self._run_off, self._nearest)
        weights = np.square(np.square(beyond.min() / beyond))
        return float((weights * heights[reachable]).sum() / weights.sum())
