"""How cars lie on the road: the pitch and the roll that put their four wheels on it."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, rightward
from .geometry import TrackGeometry
from .height import road_height
from .lookup import Locator
from .quads import quads_of, side
from .routes import NONE

_TREAD = 0.85  # From the left wheels to the right ones, in car widths.
_MOST_GATES = 64  # Between a car's centre and one of its wheels.
_BATCH = 16384  # Cars at a time.


class Stances:
    def __init__(self, geometry: TrackGeometry) -> None:
        self._quads, self._terms = quads_of(geometry), geometry.sectors.height_terms
        self._geometry, self._vehicle = geometry, geometry.track.vehicle
        self._before = np.array([quad.before for quad in self._quads.each])
        self._after = np.array([quad.after for quad in self._quads.each])

    def angles(self, points: Floats, directions: Floats, sectors: Ints) -> Floats:
        """(2, cars): radians of pitch and of roll, from XY points, unit vectors and sectors."""
        angles = np.empty((2, len(points)))
        for start in range(0, len(points), _BATCH):
            batch = slice(start, start + _BATCH)
            angles[:, batch] = self._angles(points[batch], directions[batch], sectors[batch])
        return angles

    def heights(self, path: Floats, points: Floats) -> Floats:
        """The road's height at (poses, points, 3), which lie round a car's path of (poses, 3).

        Beside the road it is that of the nearer edge. All are NaN if the car is never on the road.
        """
        sectors, flat = self.sectors(path), points.reshape(-1, 3)
        if not len(sectors):
            return np.full(points.shape[:-1], np.nan)
        own = self._heights(flat[:, :2], np.repeat(sectors, points.shape[1]))
        # In the mouth of a branch, a wheel may be on the other road.
        found = self._locator.locate_many(flat).height
        other = np.abs(found - own) < self._vehicle.length / 4.0
        return np.where(other, found, own).reshape(points.shape[:-1])

    def sectors(self, path: Floats) -> Ints:
        """For each point of a path, the last one that it was on. Empty if it is never on any."""
        found = self._locator.locate_many(path)
        on = np.flatnonzero(np.abs(found.height - path[:, 2]) < self._vehicle.length / 4.0)
        if not len(on):
            return on
        latest: Ints = on[(np.searchsorted(on, np.arange(len(path)), "right") - 1).clip(0)]
        return found.sector[latest]

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self._geometry)

    def _angles(self, points: Floats, directions: Floats, sectors: Ints) -> tuple[Floats, Floats]:
        wheelbase, tread = self._vehicle.wheelbase, _TREAD * self._vehicle.width
        ahead, aside = directions * (wheelbase / 2.0), rightward(directions) * (tread / 2.0)
        wheels = points + np.stack([ahead + aside, ahead - aside, aside - ahead, -aside - ahead])
        heights = self._heights(wheels.reshape(-1, 2), np.tile(sectors, 4))
        front_right, front_left, rear_right, rear_left = heights.reshape(4, -1)
        grades = ((front_right - rear_right) + (front_left - rear_left)) / (2.0 * wheelbase)
        tilts = ((front_right - front_left) + (rear_right - rear_left)) / (2.0 * tread)
        return np.arctan(grades), np.arctan2(tilts, np.hypot(1.0, grades))

    def _heights(self, points: Floats, rows: Ints) -> Floats:
        """The road's height at each point, which is found from a sector near it."""
        x, y = points.T
        entries, exits = self._quads.sides[:2]
        for lines, sign, neighbours in ((exits, 1.0, self._after), (entries, -1.0, self._before)):
            moving = np.arange(len(rows))
            for _ in range(_MOST_GATES):
                beyond = sign * side(lines, rows[moving], x[moving], y[moving]) > 0.0
                moving = moving[beyond & (neighbours[rows[moving]] != NONE)]
                if not len(moving):
                    break
                rows[moving] = neighbours[rows[moving]]
        entry, exit_ = side(entries, rows, x, y), side(exits, rows, x, y)
        with np.errstate(all="ignore"):  # Beside the road, two gates' lines meet.
            u, across = self._quads.place(rows, x, y, entry.clip(0.0), exit_.clip(None, 0.0))
        return road_height(self._terms[rows].T, u, across)
