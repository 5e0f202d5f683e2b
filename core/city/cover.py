"""Finding what lies at many places at once, in time that grows evenly with the town."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, cross
from ..mesh import Mesh

_CELL = 6.0  # Metres, unless the boxes are so large that each would take many.
_CELLS_EACH = 60
_BATCH = 200_000  # Pairs that are worked on at once, which bounds the memory.


class Boxes:
    """Rectangles in plan, sorted into the cells of a grid."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self._low, self._high, self._cell = low[:, :2], high[:, :2], _CELL
        while True:
            first, last = self._cells(self._low), self._cells(self._high)
            sizes = last - first + 1
            if (counts := sizes.prod(axis=1)).sum() <= _CELLS_EACH * len(counts) + _BATCH:
                break
            self._cell *= 2.0
        rows, steps = counted(counts)
        keys = _keys(first[rows] + np.column_stack(np.divmod(steps, sizes[rows, 1])))
        order = np.argsort(keys, kind="stable")
        self._keys, self._rows = keys[order], rows[order]

    def holding(self, points: Floats) -> Iterator[tuple[Ints, Ints]]:
        """In batches: the rows of points, and of the boxes that they are in."""
        keys = _keys(self._cells(points[:, :2]))
        firsts = np.searchsorted(self._keys, keys)
        counts = np.searchsorted(self._keys, keys, side="right") - firsts
        cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _BATCH)) + 1
        for batch in np.split(np.arange(len(points)), cuts):
            own, steps = counted(counts[batch])
            rows = batch[own]
            boxes, at = self._rows[firsts[rows] + steps], points[rows, :2]
            inside = (self._low[boxes] <= at) & (at <= self._high[boxes])
            kept = inside[:, 0] & inside[:, 1]
            yield rows[kept], boxes[kept]

    def _cells(self, points: Floats) -> Ints:
        return np.floor(points / self._cell).astype(np.int64)


def _keys(cells: Ints) -> Ints:
    return cells[:, 0] * 2**32 + cells[:, 1]


class Cover:
    """Ground that is taken, as (triangles, 3, 3) that face up."""

    def __init__(self, triangles: Floats) -> None:
        spans = triangles[:, 1:] - triangles[:, :1]
        self.triangles = triangles = triangles[cross(spans[:, 0], spans[:, 1]) > 1e-9]
        self._boxes = Boxes(triangles.min(axis=1), triangles.max(axis=1))

    def drops(self, points: Floats) -> Iterator[tuple[Ints, Floats]]:
        """In batches: a point's row for each triangle at its place, and how far below that is."""
        for rows, found in self._boxes.holding(points):
            a, b, c = (self.triangles[found] - points[rows, None]).swapaxes(0, 1)
            areas = np.array([cross(b, c), cross(c, a), cross(a, b)])
            on = areas.min(axis=0) >= -1e-9
            heights = areas[0] * a[:, 2] + areas[1] * b[:, 2] + areas[2] * c[:, 2]
            yield rows[on], -heights[on] / areas[:, on].sum(axis=0)

    def lies_below(self, points: Floats, least: float, most: float = np.inf) -> Bools:
        """Whether any of it is between so far below each point and so far. They have any shape."""
        found = np.zeros(points.size // 3, np.bool_)
        for rows, drops in self.drops(points.reshape(-1, 3)):
            found[rows[(least < drops) & (drops < most)]] = True
        return found.reshape(points.shape[:-1])


def halved(quads: Floats) -> Floats:
    """(quads, 4, 3) as triangles, each of which begins with its quad's first side or its third."""
    return np.concatenate([quads[:, :3], quads[:, [2, 3, 0]]])


def triangles_of(surfaces: Iterable[Mesh]) -> Floats:
    """Each surface must be all triangles or all quads."""
    found = [np.empty((0, 3, 3))]
    for surface in surfaces:
        if len(surface.sides):
            faces = surface.vertices[surface.corners].reshape(len(surface.sides), -1, 3)
            found.append(halved(faces) if faces.shape[1] > 3 else faces)
    return np.concatenate(found)
