"""Finding where points are on a track, with no history."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import inputs
from ..arrays import Floats, Ints
from ..errors import TrackwrightError
from .geometry import TrackGeometry, require_geometry
from .grid import gather
from .quads import quads_of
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
        # Each gate as its centre and half its span, and how those change through each sector.
        gates = np.vstack([geometry.centres.T, (geometry.right - geometry.centres).T[:2]])
        self._entries = gather(gates, geometry.sectors.source)
        self._drifts = gather(gates, geometry.sectors.target) - self._entries

    def locate(self, x: float, y: float, z: float | None = None) -> Location | None:
        """Where one point is, or None if it is off the road."""
        try:
            x, y, z = float(x), float(y), None if z is None else float(z)
        except inputs.NOT_NUMBERS:
            inputs.refuse((x, y, z), "The point to locate", "numbers")
        best = None
        for row in self._grid.near(x, y):
            quad = self._quads.each[row]
            if not quad.holds(x, y):
                continue
            u = quad.along(x, y)
            height = quad.height(u)
            if best is None or (z is not None and abs(z - height) < abs(z - best.height)):
                progress = quad.projected(x, y) if self._classic else quad.station(u)
                best = Location(row, progress, quad.across(u, x, y), height)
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
        tests = self._quads.tests
        owners, rows = self._grid.pairs(cells)
        points = gather(near, owners)
        x, y = array.take(points, axis=0, mode="wrap").T[:2].copy()
        entry, exit_ = _side(tests[0:3], rows, x, y), _side(tests[3:6], rows, x, y)
        kept = np.flatnonzero((entry >= 0.0) & (exit_ < 0.0))
        rows, x, y = gather(rows, kept), gather(x, kept), gather(y, kept)
        inside = np.minimum(_side(tests[6:9], rows, x, y), _side(tests[9:12], rows, x, y)) >= 0.0
        if not inside.all():
            on = np.flatnonzero(inside)
            kept, rows, x, y = gather(kept, on), gather(rows, on), gather(x, on), gather(y, on)
        points, entry, exit_ = gather(points, kept), gather(entry, kept), gather(exit_, kept)

        bend, station, spanned = gather(tests[12:], rows)
        slope = entry - exit_ - bend
        u = 2.0 * entry / (slope + np.sqrt(np.abs(slope * slope + 4.0 * bend * entry)))
        u = np.fmin(np.fmax(u, 0.0), 1.0)
        patch = gather(self._drifts, rows)
        patch *= u
        patch += gather(self._entries, rows)
        centre_x, centre_y, height, half_x, half_y = patch
        across = ((x - centre_x) * half_x + (y - centre_y) * half_y) / (half_x**2 + half_y**2)
        if self._classic:
            progress = _side(self._quads.projections.T, rows, x, y)
        else:
            progress = station + u * spanned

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


def _side(lines: Floats, rows: Ints, x: Floats, y: Floats) -> Floats:
    """`a x + b y + c`, in place and in the order in which a single point's test rounds."""
    a, b, c = gather(lines, rows)
    a *= x
    b *= y
    a += b
    a += c
    values: Floats = a
    return values


def _as_points(points: ArrayLike) -> Floats:
    array = inputs.floats(points, "The points to locate")
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise TrackwrightError(f"The points to locate are {array.shape}, not (n, 2) or (n, 3).")
    return np.ascontiguousarray(array)
