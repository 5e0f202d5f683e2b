"""Finding where points are on a track, with no history."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import inputs
from ..arrays import Floats, Ints
from ..errors import TrackwrightError
from .geometry import TrackGeometry, require_geometry
from .grid import gather
from .height import road_height
from .quads import quads_of, side
from .routes import NONE

_BATCH = 16384  # Points at a time, so that the arrays in between stay in the processor's cache.


@dataclass(frozen=True, slots=True)
class Location:
    """A point on the road."""

    sector: int
    """A row of `geometry.sectors`."""
    progress: float
    """Metres from the start line, within the lap."""
    across: float
    """From -1 at the left edge to 1 at the right edge."""
    height: float
    """Of the road."""


@dataclass(frozen=True, eq=False)
class Locations:
    """A `Location` per point, as arrays. Off the road the sector is -1 and the rest are NaN."""

    sector: Ints
    progress: Floats
    across: Floats
    height: Floats


class Locator:
    """Where sectors overlap, the nearest in height wins, and then the first in `sectors`."""

    def __init__(self, geometry: TrackGeometry) -> None:
        require_geometry(geometry, "locate points")
        self._quads = quads_of(geometry)
        self._grid = self._quads.road
        self._classic = geometry.track.metric == "classic"
        self._height_terms = geometry.sectors.height_terms

    def locate(self, x: float, y: float, z: float | None = None) -> Location | None:
        """Where one point is, or None if it is off the road."""
        try:
            x, y, z = float(x), float(y), None if z is None else float(z)
        except inputs.NOT_NUMBERS:
            inputs.refuse((x, y, z), "The point to locate", "numbers")
        best, quads = None, self._quads.each
        for row in self._grid.near(x, y):
            quad = quads[row]
            if not quad.holds(x, y):
                continue
            u = quad.along(x, y)
            across = quad.across(u, x, y)
            height = road_height(quad.height_terms, u, across)
            if best is None or (z is not None and abs(z - height) < abs(z - best.height)):
                progress = quad.projected(x, y) if self._classic else quad.station(u)
                best = Location(row, progress, across, height)
        return best

    def locate_many(self, points: ArrayLike) -> Locations:
        """Where each row of an (n, 2) or (n, 3) array is."""
        array = _as_points(points)
        found = Locations(np.full(len(array), NONE, np.int64), *np.full((3, len(array)), np.nan))
        with np.errstate(all="ignore"):  # Points that are not finite are simply off the road.
            near, cells = self._grid.cells(array[:, 0], array[:, 1])
            for start in range(0, len(near), _BATCH):
                batch = slice(start, start + _BATCH)
                self._fill(found, array, near[batch], cells[batch])
        return found

    def _fill(self, found: Locations, array: Floats, near: Ints, cells: Ints) -> None:
        quads = self._quads
        entries, exits, lefts, rights = quads.sides
        owners, rows = self._grid.pairs(cells)
        points = gather(near, owners)
        numbers, firsts = array.ravel(), points * array.shape[1]
        x, y = gather(numbers, firsts), gather(numbers[1:], firsts)
        entry, exit_ = side(entries, rows, x, y), side(exits, rows, x, y)
        kept = np.flatnonzero((entry >= 0.0) & (exit_ < 0.0))
        rows, x, y = gather(rows, kept), gather(x, kept), gather(y, kept)
        inside = (side(lefts, rows, x, y) >= 0.0) & (side(rights, rows, x, y) >= 0.0)
        if not inside.all():
            on = np.flatnonzero(inside)
            kept, rows, x, y = gather(kept, on), gather(rows, on), gather(x, on), gather(y, on)
        points, entry, exit_ = gather(points, kept), gather(entry, kept), gather(exit_, kept)

        u, across = quads.place(rows, x, y, entry, exit_)
        height = road_height(self._height_terms.take(rows, axis=0, mode="wrap").T, u, across)
        if self._classic:
            progress = side(quads.projections.T, rows, x, y)
        else:
            progress = gather(quads.spanned, rows)
            progress *= u
            progress += gather(quads.entry_stations, rows)

        best: Ints | slice = slice(None)
        if (points[1:] == points[:-1]).any():
            order = np.arange(len(points))
            if array.shape[1] == 3:
                order = np.lexsort((np.abs(array[points, 2] - height), points))
            best = order[np.diff(points, prepend=NONE) != 0]
        points = points[best]
        found.sector[points] = rows[best]
        found.progress[points] = progress[best]
        found.across[points] = across[best]
        found.height[points] = height[best]


def _as_points(points: ArrayLike) -> Floats:
    array = inputs.floats(points, "The points to locate")
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise TrackwrightError(f"The points to locate are {array.shape}, not (n, 2) or (n, 3).")
    return np.ascontiguousarray(array)
