"""The ground under stretches of road, as rectangles that points are tested against."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, running_total
from . import paths
from .paths import Path

_LAP = 0.3  # Each rectangle runs on so far, which closes the wedges outside a bend.
_PROBING = 1.5  # The most between two probes across a road.


class Line:
    """A path as a table, which gives many of its points at once."""

    def __init__(self, path: Path) -> None:
        self.table = np.array(paths.drawn_points(path), dtype=np.float64)
        self.table[:, 3] = np.unwrap(self.table[:, 3])
        self.stations = running_total(np.hypot(*np.diff(self.table[:, :2], axis=0).T))

    def at(self, stations: Floats) -> Floats:
        """(stations, 4): x, y, z and the heading."""
        return np.stack([np.interp(stations, self.stations, x) for x in self.table.T], axis=-1)

    def across(self, stations: Floats, half_width: float) -> Floats:
        """(stations, probes, 3): rows of points from edge to edge."""
        x, y, z, heading = self.at(stations).T[..., None]
        aside = np.linspace(-half_width, half_width, min(2 + int(2.0 * half_width / _PROBING), 40))
        x, y = x + aside * np.sin(heading), y - aside * np.cos(heading)
        return np.stack([x, y, np.broadcast_to(z, x.shape)], axis=-1)


class Strips:
    def __init__(self, roads: Iterable[tuple[Line, float]]) -> None:
        """Each is a centre line and a half width."""
        rows = [
            np.column_stack([x.table[:-1, :3], x.table[1:, :3], np.full(len(x.table) - 1, half)])
            for x, half in roads
        ]
        table = np.concatenate(rows)
        self.owners = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
        self._starts, self._halves = table[:, 0] + 1j * table[:, 1], table[:, 6]
        spans = table[:, 3] + 1j * table[:, 4] - self._starts
        self._lengths = np.maximum(np.abs(spans), paths.TINY)
        self._spins = np.exp(-1j * np.angle(spans))
        self._heights, self._rises = table[:, 2], table[:, 5] - table[:, 2]

    def outside(self, points: Floats, *, but: int = -1, headroom: float | None = None) -> Floats:
        """How far each point is beside the nearest road, or if negative, how far onto one.

        Infinite beyond the roads' ends. A road more than `headroom` above or below does not count.
        """
        along, aside = self._measured(points)
        beside = (along > -_LAP) & (along < self._lengths + _LAP) & (self.owners != but)
        if headroom is not None:
            beside &= np.abs(self._heights_at(along) - points[..., 2:]) < headroom
        gaps: Floats = np.where(beside, aside - self._halves, np.inf).min(axis=-1)
        return gaps

    def beyond(self, points: Floats) -> Floats:
        """As `outside`, but for roads with round ends."""
        gaps: Floats = (self._distances(*self._measured(points)) - self._halves).min(axis=-1)
        return gaps

    def heights(self, points: Floats) -> Floats:
        """A smooth blend of the roads' heights, in which the nearest counts most."""
        along, aside = self._measured(points)
        weights = np.minimum(self._lengths, 4.0) / (self._distances(along, aside) ** 2 + 4.0) ** 2
        heights: Floats = (weights * self._heights_at(along)).sum(axis=-1) / weights.sum(axis=-1)
        return heights

    def _measured(self, points: Floats) -> tuple[Floats, Floats]:
        local = (points[..., :1] + 1j * points[..., 1:2] - self._starts) * self._spins
        return local.real, np.abs(local.imag)

    def _distances(self, along: Floats, aside: Floats) -> Floats:
        return np.hypot(along - np.clip(along, 0.0, self._lengths), aside)

    def _heights_at(self, along: Floats) -> Floats:
        heights: Floats = self._heights + self._rises * np.clip(along / self._lengths, 0.0, 1.0)
        return heights
