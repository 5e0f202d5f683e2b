"""Finding where points are on a track, with no history."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..errors import TrackwrightError
from .geometry import TrackGeometry
from .quads import quads_of
from .routes import NONE

_BATCH = 8192  # Points at a time, so that the arrays in between stay in the processor's cache.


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
        self._quads = quads_of(geometry)
        self._grid = self._quads.road
        self._classic = geometry.track.metric == "classic"
        left, right, exit_right, exit_left = geometry.sectors.corners.transpose(1, 2, 0)
        gate = (right - left)[:2]
        self._patches = np.vstack(
            [left, exit_left - left, gate, (exit_right - exit_left)[:2] - gate]
        )

    def locate(self, x: float, y: float, z: float | None = None) -> Location | None:
        """Where one point is, or None if it is off the road."""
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
            for start in range(0, len(array), _BATCH):
                self._fill(found, start, array[start : start + _BATCH].T.copy())
        return found

    def _fill(self, found: Locations, start: int, coordinates: Floats) -> None:
        tests = self._quads.tests
        points, rows = self._grid.pairs(coordinates[0], coordinates[1])
        x, y = coordinates[0].take(points), coordinates[1].take(points)
        entry, exit_ = _side(tests[0:3], rows, x, y), _side(tests[3:6], rows, x, y)
        kept = np.flatnonzero((entry >= 0.0) & (exit_ < 0.0))
        rows, x, y = rows.take(kept), x.take(kept), y.take(kept)
        inside = (_side(tests[6:9], rows, x, y) >= 0.0) & (_side(tests[9:12], rows, x, y) >= 0.0)
        kept, rows, x, y = kept[inside], rows[inside], x[inside], y[inside]
        points, entry, exit_ = points.take(kept), entry.take(kept), exit_.take(kept)

        bend, station, spanned = tests[12:].take(rows, axis=1)
        slope = entry - exit_ - bend
        u = 2.0 * entry / (slope + np.sqrt(np.abs(slope * slope + 4.0 * bend * entry)))
        u = np.fmin(np.fmax(u, 0.0), 1.0)
        patch = self._patches.take(rows, axis=1)
        left_x, left_y, height = patch[0:3] + u * patch[3:6]
        gate_x, gate_y = patch[6:8] + u * patch[8:10]
        share = ((x - left_x) * gate_x + (y - left_y) * gate_y) / (gate_x**2 + gate_y**2)
        if self._classic:
            progress = _side(self._quads.projections.T, rows, x, y)
        else:
            progress = station + u * spanned

        best: Ints | slice = slice(None)
        if (points[1:] == points[:-1]).any():
            best = np.arange(len(points))
            if len(coordinates) == 3:
                best = np.lexsort((np.abs(coordinates[2].take(points) - height), points))
            best = best[np.diff(points, prepend=NONE) != 0]
        points = points[best] + start
        found.sector[points] = rows[best]
        found.progress[points] = progress[best]
        found.across[points] = 2.0 * share[best] - 1.0
        found.height[points] = height[best]


def _side(lines: Floats, rows: Ints, x: Floats, y: Floats) -> Floats:
    values: Floats = lines[0].take(rows) * x + lines[1].take(rows) * y + lines[2].take(rows)
    return values


def _as_points(points: ArrayLike) -> Floats:
    try:
        array = np.asarray(points, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise TrackwrightError("The points to locate are not rows of numbers.") from error
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise TrackwrightError(f"The points to locate are {array.shape}, not (n, 2) or (n, 3).")
    return array
