"""The nearest piece of road to points that may lie anywhere: on it, beside it or over it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot
from .height import road_height
from .layout import Layout
from .routes import NONE
from .section import usual_width
from .sectors import place_in

_BELOW = 2.0  # Things hover over their road, so a metre under one counts for more than one above.
_TIE = 1e-6  # Widths.
_MOST_PAIRS = 1 << 17  # At a time, which bounds the memory.


class Nearest(NamedTuple):
    """A row for each point. Where there is no road the sector is -1, and the rest are NaN."""

    sectors: Ints
    along: Floats
    """From 0 at the sector's entry gate to 1 at its exit."""
    across: Floats
    """From -1 at the left edge to 1 at the right, and further beside the road."""
    beside: Floats
    """Metres in plan from the sector, and 0 on it."""
    above: Floats
    """Metres over the road, or over its nearer edge."""


def nearest_road(layout: Layout, points: Floats, count: int) -> Nearest:
    """Among the first `count` sectors. Height chooses between roads that are near in plan."""
    found = Nearest(np.full(len(points), NONE, np.int64), *np.full((4, len(points)), np.nan))
    usable = np.flatnonzero((np.abs(points) < 1e12).all(axis=1))
    if not count or not len(usable):
        return found
    sectors, width = layout.sectors, usual_width(layout)
    boxes = _Boxes(sectors.columns[:2, :, :count])
    for among, owners, rows in boxes.near(points[usable], width):
        batch = usable[among]
        at, corners = points[batch[owners]], sectors.corners[rows]
        along, across, _, beyond = place_in(corners, at)
        beside = _distances(corners, at)
        above = at[:, 2] - road_height(sectors.height_terms[rows].T, along, across)
        # A tie goes to the main road, and at a gate to the sector that begins there.
        ties = (
            np.sign(sectors.routes[rows]) ** 2
            + beyond / (beyond + width)
            + (along > 1.0 - _TIE) / 2.0
        )
        cost = beside + np.maximum(above, -_BELOW * above) + _TIE * width * ties
        firsts = np.flatnonzero(np.diff(owners, prepend=NONE))
        cost[beside > np.minimum.reduceat(beside, firsts)[owners] + width] = np.inf
        best = np.lexsort((cost, owners))[firsts]
        for column, values in zip(found, (rows, along, across, beside, above), strict=True):
            column[batch] = values[best]
    return found


class _Boxes:
    """Round each sector, and round each run of them. Quick to make, since a drag needs new ones."""

    def __init__(self, columns: Floats) -> None:
        self._lows, self._highs = columns.min(axis=1), columns.max(axis=1)
        self._corners, self._count = columns[:, 0], columns.shape[-1]
        self._run = int(self._count**0.5) + 1
        self._firsts = np.arange(0, self._count, self._run)
        self._run_lows = np.minimum.reduceat(self._lows, self._firsts, axis=1)
        self._run_highs = np.maximum.reduceat(self._highs, self._firsts, axis=1)

    def near(self, points: Floats, margin: float) -> Iterator[tuple[Ints, Ints, Ints]]:
        """The sectors that may be within `margin` of each point's nearest, in batches.

        A batch has the rows of its points, and then pairs in order: which of those, and a sector.
        """
        corners, step = self._corners[:, None, self._firsts], max(_MOST_PAIRS // self._run, 1)
        for start in range(0, len(points), step):
            at = points[start : start + step].T[:2, :, None]
            reach = _gaps(at, corners, corners).min(axis=1) + margin
            near = _gaps(at, self._run_lows[:, None], self._run_highs[:, None]) <= reach[:, None]
            cuts = np.flatnonzero(np.diff(np.cumsum(near.sum(axis=1)) // step)) + 1
            for batch in np.split(np.arange(len(near)), cuts):
                yield start + batch, *self._in_runs(at[:, batch, 0], near[batch], margin)

    def _in_runs(self, points: Floats, near: Bools, margin: float) -> tuple[Ints, Ints]:
        owners, runs = np.nonzero(near)
        rows = (self._firsts[runs, None] + np.arange(self._run)).ravel()
        real = rows < self._count
        owners, rows = np.repeat(owners, self._run)[real], rows[real]
        at, corners = points[:, owners], self._corners[:, rows]
        firsts = np.flatnonzero(np.diff(owners, prepend=NONE))
        reach = np.minimum.reduceat(_gaps(at, corners, corners), firsts) + margin
        kept = _gaps(at, self._lows[:, rows], self._highs[:, rows]) <= reach[owners]
        return owners[kept], rows[kept]


def _gaps(points: Floats, lows: Floats, highs: Floats) -> Floats:
    """From points to boxes. The first axis has x and y."""
    x, y = np.maximum(np.maximum(lows - points, points - highs), 0.0)
    gaps: Floats = np.sqrt(x * x + y * y)
    return gaps


def _distances(corners: Floats, points: Floats) -> Floats:
    """How far each point is outside its sector, in plan."""
    sides = np.roll(corners[..., :2], -1, axis=1) - corners[..., :2]
    offsets = points[:, None, :2] - corners[..., :2]
    squares = dot(sides, sides)
    shares = np.clip(dot(offsets, sides) / np.where(squares > 0.0, squares, 1.0), 0.0, 1.0)
    turns = cross(sides, offsets)
    inside = (turns >= 0.0).all(axis=1) & turns.any(axis=1)
    misses = offsets - shares[..., None] * sides
    return np.where(inside, 0.0, np.sqrt(dot(misses, misses).min(axis=1)))
