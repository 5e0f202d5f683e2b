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
from .quads import blend, quads_of, side
from .routes import NONE
from .seams import CROWDED, seams_of

_BATCH = 32768  # Points at a time, so that the arrays in between stay in the processor's cache.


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
        self._geometry, self._quads = geometry, quads_of(geometry)
        self._grid = self._quads.road
        self._classic = geometry.track.metric == "classic"
        self._height_terms = geometry.sectors.height_terms.T.copy()
        self._level = len(self._height_terms) == 4 and not self._height_terms[2:].any()
        """Whether no sector tilts, so that a height depends only on the way along."""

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
            near, keys = seams_of(self._geometry).near(array)
            crowded = np.flatnonzero(keys == CROWDED)
            for start in range(0, len(crowded), _BATCH):
                some = crowded[start : start + _BATCH]
                keys[some] = 2 * self._search(array.take(near[some], axis=0))
            for start in range(0, len(near), _BATCH):
                batch = slice(start, start + _BATCH)
                self._fill(found, array, near[batch], keys[batch])
        return found

    def _search(self, array: Floats) -> Ints:
        """Each point's sector or NONE, from a test of every sector that its cell lists."""
        quads, sectors = self._quads, np.full(len(array), NONE)
        near, cells = self._grid.cells(array[:, 0], array[:, 1])
        owners, rows = self._grid.pairs(cells)
        points = gather(near, owners)
        x, y = _coordinates(array, points)
        entry, exit_ = (side(lines, rows, x, y) for lines in quads.sides[:2])
        kept = np.flatnonzero((entry >= 0.0) & (exit_ < 0.0))
        points, rows = gather(points, kept), gather(rows, kept)
        if (points[1:] == points[:-1]).any():
            x, y = gather(x, kept), gather(y, kept)
            left, right = (side(lines, rows, x, y) for lines in quads.sides[2:])
            kept = np.flatnonzero((left >= 0.0) & (right >= 0.0))
            points, rows = gather(points, kept), gather(rows, kept)
            order = np.arange(len(points))
            if array.shape[1] == 3:
                gaps = np.abs(array[points, 2] - quads.heights(rows, array[points]))
                order = np.lexsort((gaps, points))
            best = order[np.diff(points, prepend=NONE) != 0]
            points, rows = points[best], rows[best]
        sectors[points] = rows
        return sectors

    def _fill(self, found: Locations, array: Floats, points: Ints, keys: Ints) -> None:
        quads, seams = self._quads, seams_of(self._geometry)
        run = slice(points[0], points[-1] + 1)
        unbroken = run.stop - run.start == len(points)
        x, y = array[run, :2].T.copy() if unbroken else _coordinates(array, points)
        rows, entry, exit_ = seams.sectors(keys, x, y)
        left, right = (side(lines, rows, x, y) for lines in quads.sides[2:])
        inside = (left >= 0.0) & (right >= 0.0) & (entry >= 0.0) & (exit_ < 0.0)
        leans = np.subtract(left, right, out=left)
        if not inside.all():
            kept, unbroken = np.flatnonzero(inside), False
            points, rows = gather(points, kept), gather(rows, kept)
            leans, entry, exit_ = (gather(each, kept) for each in (leans, entry, exit_))

        u = quads.along(rows, entry, exit_)
        across = quads.across(rows, u, leans)
        if self._classic:
            progress = side(quads.projections.T, rows, *_coordinates(array, points))
        else:
            progress = blend(quads.entry_stations, quads.spanned, rows, u)
        if self._level:
            heights = blend(self._height_terms[0], self._height_terms[1], rows, u)
        else:
            heights = road_height([gather(x, rows) for x in self._height_terms], u, across)
        where = run if unbroken else points
        found.sector[where], found.progress[where] = rows, progress
        found.across[where], found.height[where] = across, heights


def _coordinates(array: Floats, points: Ints) -> tuple[Floats, Floats]:
    numbers, firsts = array.ravel(), points * array.shape[1]
    return gather(numbers, firsts), gather(numbers[1:], firsts)


def _as_points(points: ArrayLike) -> Floats:
    array = inputs.floats(points, "The points to locate")
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise TrackwrightError(f"The points to locate are {array.shape}, not (n, 2) or (n, 3).")
    return np.ascontiguousarray(array)
