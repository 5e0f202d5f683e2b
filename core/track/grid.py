"""A uniform grid that lists the sectors near each cell."""

import math
from math import trunc
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, clamped

Number = TypeVar("Number", bound=np.generic)

_CELLS_PER_SECTOR = 4.0  # Across a typical sector: finer leaves fewer to test, but costs memory.
_MOST_CELLS = 1 << 20
_MOST_PAIRS = 1 << 21


class Grid:
    """Finds the few sectors that may lie within `margin` of a point, in order of their rows."""

    def __init__(self, rows: Ints, corners: Floats, sides: Floats, margin: float) -> None:
        """`corners` is (rows, 4, 2). `sides` is (rows, 4, 3): unit lines, positive inside."""
        lows, highs = corners.min(axis=1) - margin, corners.max(axis=1) + margin
        low, high = (lows.min(axis=0), highs.max(axis=0)) if len(rows) else np.zeros((2, 2))
        self.bounds: list[float] = [*low.tolist(), *high.tolist()]
        size = _cell_size(highs - lows, high - low)
        # A border of empty cells takes every point beyond the bounds.
        origin = low - 1.5 * size
        self._x, self._y = origin.tolist()
        self._scale = 1.0 / size
        self._columns, self._lines = (((high - origin) * self._scale).astype(np.int64) + 2).tolist()

        first = ((lows - origin) * self._scale).astype(np.int64)
        spans = ((highs - origin) * self._scale).astype(np.int64) - first + 1
        owners, nth = _ranges(np.zeros(len(rows), np.int64), spans[:, 0] * spans[:, 1])
        column = first[owners, 0] + nth % spans[owners, 0]
        line = first[owners, 1] + nth // spans[owners, 0]
        x, y = self._x + (column + 0.5) * size, self._y + (line + 0.5) * size
        touches = np.ones(len(owners), dtype=np.bool_)
        for a, b, c in sides.transpose(1, 2, 0):
            deepest = c + (np.abs(a) + np.abs(b)) * (0.501 * size)
            touches &= a[owners] * x + b[owners] * y + deepest[owners] >= -margin
        cells = (line * self._columns + column)[touches]
        self._rows: Ints = rows[owners[touches]][np.argsort(cells, kind="stable")]
        counts = np.bincount(cells, minlength=self._columns * self._lines)
        self._starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
        self._occupied = counts > 0
        self._size = float(self._columns), float(self._lines)
        self._any = self._occupied.tobytes()  # Many times as quick to index one at a time.
        self._visited: dict[int, list[int]] = {}

    def near(self, x: float, y: float) -> list[int]:
        """The rows listed for one point."""
        column, line = (x - self._x) * self._scale, (y - self._y) * self._scale
        columns, lines = self._size
        if not (column >= 0.0 and line >= 0.0 and column < columns and line < lines):
            return []
        cell = trunc(line) * self._columns + trunc(column)
        if not self._any[cell]:
            return []
        rows = self._visited.get(cell)
        if rows is None:
            rows = self._rows[self._starts[cell] : self._starts[cell + 1]].tolist()
            self._visited[cell] = rows
        return rows

    def occupancy(self) -> tuple[float, float, float, int, set[int]]:
        """For a loop that cannot afford to call `near`: `x0`, `y0`, `scale`, `columns` and cells.

        A point with any rows has `trunc((y - y0) * scale) * columns + trunc((x - x0) * scale)`
        among the cells.
        """
        cells = set(np.flatnonzero(self._occupied).tolist())
        return self._x, self._y, self._scale, self._columns, cells

    def cells(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """The indices of the points whose cells list any rows, and those cells."""
        cells = self._steps(y, self._y, self._lines)
        cells *= self._columns
        cells += self._steps(x, self._x, self._columns)
        near = np.flatnonzero(gather(self._occupied, cells))
        return near, gather(cells, near)

    def pairs(self, cells: Ints) -> tuple[Ints, Ints]:
        """Each index into `cells` beside each row listed there, in order of the indices."""
        starts = gather(self._starts, cells).astype(np.int64)
        owners, entries = _ranges(starts, gather(self._starts[1:], cells) - starts)
        return owners, gather(self._rows, entries)

    def frame(self) -> tuple[tuple[float, float], float, int, int]:
        """The corner of the first cell, cells per metre, cells per line, and cells in all."""
        return (self._x, self._y), self._scale, self._columns, len(self._occupied)

    def extents(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The cells that list any rows, and how many each lists, its first and its last."""
        cells = np.flatnonzero(self._occupied)
        starts, ends = (self._starts[each].astype(np.int64) for each in (cells, cells + 1))
        return cells, ends - starts, self._rows[starts], self._rows[ends - 1]

    def _steps(self, values: Floats, origin: float, count: int) -> Ints:
        steps = values - origin
        steps *= self._scale
        return clamped(steps, 0.0, count - 1.0).astype(np.int64)  # NaN goes to the border too.


def gather(table: NDArray[Number], indices: Ints) -> NDArray[Number]:
    """`table[..., indices]`, at twice the speed for not checking the indices."""
    return table.take(indices, axis=-1, mode="wrap")


def _cell_size(boxes: Floats, extent: Floats) -> float:
    if not len(boxes) or not extent.any():
        return 1.0
    typical = float(np.median(boxes.max(axis=1)))
    size = max(typical / _CELLS_PER_SECTOR, float(extent.max()) / math.sqrt(_MOST_CELLS))
    while np.prod(boxes / size + 2.0, axis=1).sum() > max(_MOST_PAIRS, 16 * len(boxes)):
        size *= 2.0
    return size


def _ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Ranges of integers laid end to end: which range each belongs to, and the integers."""
    ends = np.cumsum(counts, dtype=np.int64)
    total = int(ends[-1]) if len(ends) else 0
    owners = np.cumsum(np.bincount(ends, minlength=total)[:total])  # np.repeat is slower.
    return owners, np.arange(total) + gather(starts + counts - ends, owners)
