"""The quick way from many points to their sectors.

Most cells of the road's grid list one sector, or two with a gate between them: a seam. Which side
of that gate a point is on tells the only sector that can hold it.
"""

import numpy as np

from ..arrays import Floats, Ints
from .grid import gather
from .layout import Layout, per_layout
from .quads import quads_of, side
from .sectors import STRAIGHT

EMPTY, CROWDED = -2, -1
"""The keys of a cell with no sector, and of one that has no seam. No sector holds their points.

Any other key is twice the first sector's row, plus 1 if there is a second.
"""

_BATCH = 16384  # Points at a time, so that the arrays in between stay in the processor's cache.


class Seams:
    """Get them from `seams_of`."""

    def __init__(self, layout: Layout) -> None:
        quads, sectors = quads_of(layout), layout.sectors
        origin, self._scale, self._columns, count = quads.road.frame()
        self._origin = complex(*origin)
        rows = np.arange(len(sectors))
        onward = np.where(sectors.ends_lap & (sectors.routes == 0), 0, np.roll(rows, -1))
        cells, listed, low, high = quads.road.extents()
        first, last = np.where(onward[high] == low, (high, low), (low, high))
        two = (listed == 2) & (last == onward[first])
        two &= sectors.target[first] == sectors.source[last]
        # A point beyond the grid may get any cell, and only a convex sector is sure to refuse it.
        convex = sectors.turns.min(axis=1) > STRAIGHT
        plain = (two | (first == last)) & convex[first] & convex[last]
        self._keys = np.full(count, EMPTY, np.min_scalar_type(EMPTY - 2 * len(sectors)))
        self._keys[cells] = np.where(plain, 2 * first + two, CROWDED)
        # Negative keys pick the last lines of each table, which are NaN.
        never = np.full((3, len(sectors) + 1), np.nan)
        entries, exits = (np.hstack([each, never[:, :1]]) for each in quads.sides[:2])
        self._middles = exits.repeat(2, axis=1)
        outers = entries, never, entries, exits[:, np.append(onward, -1)]
        self._outers = np.stack(outers, axis=2).reshape(3, -1)
        self._rows = np.append(np.stack([rows, rows, rows, onward], axis=1), [0] * 4)

    def near(self, points: Floats) -> tuple[Ints, Ints]:
        """The indices of the (n, 2 or 3) points whose cells are not empty, and those keys."""
        places = points[:, :2].view(np.complex128)[:, 0]
        keys = np.empty_like(self._keys, shape=len(points))
        for start in range(0, len(points), _BATCH):
            steps = (places[start : start + _BATCH] - self._origin).view(np.float64)
            steps *= self._scale
            # Read as one number, a pair is column + line * 2³². So the upper half of this product
            # is column + line * columns, and numpy need not stride over every other number.
            cells = steps.astype("<i4").view("<i8")
            cells *= self._columns + (1 << 32)
            cells >>= 32
            self._keys.take(cells, out=keys[start : start + _BATCH], mode="clip")
        near = np.flatnonzero(keys != EMPTY)
        return near, (keys if len(near) == len(keys) else gather(keys, near)).astype(np.int64)

    def sectors(self, keys: Ints, x: Floats, y: Floats) -> tuple[Ints, Floats, Floats]:
        """The sector that may hold each point, and the side tests of its entry and its exit."""
        middle = side(self._middles, keys, x, y)
        outers = keys + keys
        outers += middle >= 0.0
        outer = side(self._outers, outers, x, y)
        rows = gather(self._rows, outers)
        return rows, np.maximum(middle, outer), np.minimum(middle, outer, out=outer)


@per_layout
def seams_of(layout: Layout) -> Seams:
    return Seams(layout)
