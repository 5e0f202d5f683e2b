"""Looking down on triangles: the decks that lie over or under a point."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, cross, dot
from ..errors import TrackwrightError

CELLS_PER_WIDTH = 8
_HEADROOM = 0.1  # In road widths. What has less is an underside, or is covered by an overlap.
_UPRIGHT = np.cos(np.radians(85.0))
_MOST_CELLS = 20_000_000
_ROW = 1 << 31
_SHIFT = np.array([0.371, 0.113])  # In cells, to keep their middles off a model's round numbers.


@dataclass(frozen=True, eq=False)
class Scenery:
    """The artist's surfaces. A patch is the faces of one object that have one material."""

    triangles: Floats
    """(triangles, 3, 3) in metres, anticlockwise as seen from their fronts."""
    patches: Ints
    """Each triangle's patch."""
    objects: list[str]
    """Each patch's object."""
    materials: list[str]
    """Each patch's material, or empty text."""

    def only(self, wanted: Bools) -> "Scenery":
        """With the triangles of the wanted patches alone."""
        rows = wanted[self.patches]
        return Scenery(self.triangles[rows], self.patches[rows], self.objects, self.materials)

    def words_for(self, patches: Bools) -> str:
        """Such as "Road", or "Asphalt of Terrain" for a part of an object."""
        rows = np.flatnonzero(patches).tolist()
        objects = sorted({self.objects[row] for row in rows})
        where = objects[0] if len(objects) == 1 else f"{len(objects)} objects"
        if len(objects) == 1 and self.objects.count(where) == len(rows):
            return where
        return f"{self.materials[rows[0]] or 'the unpainted faces'} of {where}"


class Hits(NamedTuple):
    """The decks at some points, in the order of the points and then from the top down."""

    points: Ints
    triangles: Ints
    heights: Floats


class Sheet:
    """The faces that may be road, in a grid whose cells are a small part of the road's width."""

    def __init__(self, scenery: Scenery, width: float) -> None:
        normals = normals_of(scenery.triangles)
        lying = np.abs(normals[:, 2]) > _UPRIGHT * np.linalg.norm(normals, axis=1)
        self._corners, normals = scenery.triangles[lying], normals[lying]
        self.patches, self.width, self.cell = scenery.patches[lying], width, width / CELLS_PER_WIDTH
        self.slopes: Floats = -normals[:, :2] / normals[:, 2:]
        """(triangles, 2): the rise for each metre along X and along Y."""
        self.face_down: Bools = normals[:, 2] < 0.0
        self._origin = self._corners[..., :2].min(axis=(0, 1), initial=0.0)
        self._origin -= (4.0 + _SHIFT) * self.cell
        keys, triangles = _covered((self._corners[..., :2] - self._origin) / self.cell)
        order = np.argsort(keys)
        self._keys, self._triangles = keys[order], triangles[order]

    def lattice(self) -> tuple[Ints, Floats]:
        """The keys of the cells that any face touches, in order, and their middles."""
        keys = np.unique(self._keys)
        return keys, (np.column_stack([keys % _ROW, keys // _ROW]) + 0.5) * self.cell + self._origin

    def hits(self, points: Floats) -> Hits:
        cells = np.floor((points[:, :2] - self._origin) / self.cell).astype(np.int64)
        owners, entries = matches(self._keys, key_of(cells[:, 0], cells[:, 1]))
        triangles = self._triangles[entries]
        spokes = self._corners[triangles, :, :2] - points[owners, None, :2]
        shares = cross(spokes, np.roll(spokes, -1, axis=1))
        inside = np.all(shares / shares.sum(axis=1, keepdims=True) > -1e-6, axis=1)
        owners, triangles = owners[inside], triangles[inside]
        heights = self._corners[triangles, 0, 2] - dot(self.slopes[triangles], spokes[inside, 0])
        order = np.lexsort((-heights, owners))
        owners, triangles, heights = owners[order], triangles[order], heights[order]
        free = np.diff(owners, prepend=-1) > 0
        free[1:] |= -np.diff(heights) > _HEADROOM * self.width
        return Hits(owners[free], triangles[free], heights[free])

    def deck(self, points: Floats) -> tuple[Ints, Floats]:
        """The triangle whose height is nearest to each point's, and that height; or -1 and NaN."""
        hits = self.hits(points)
        order = np.argsort(-np.abs(hits.heights - points[hits.points, 2]))
        triangles, heights = np.full(len(points), -1), np.full(len(points), np.nan)
        triangles[hits.points[order]] = hits.triangles[order]
        heights[hits.points[order]] = hits.heights[order]
        return triangles, heights


def normals_of(triangles: Floats) -> Floats:
    """Each is as long as twice its triangle's area."""
    first = triangles[:, 0]
    return np.asarray(np.cross(triangles[:, 1] - first, triangles[:, 2] - first), np.float64)


def key_of(columns: Ints, rows: Ints) -> Ints:
    return rows * _ROW + columns


def matches(keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Each index into `wanted`, beside each index of that value in the sorted `keys`."""
    return _ranges(np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, side="right"))


def step_between(rise: Floats, one: Floats, other: Floats) -> Floats:
    """How much of a rise neither of two faces explains, given the rise that each would give."""
    step: Floats = np.maximum(rise - np.maximum(one, other), np.minimum(one, other) - rise)
    return step


def _covered(corners: Floats) -> tuple[Ints, Ints]:
    """Each cell that a triangle touches, beside that triangle. Corners are measured in cells."""
    y = corners[..., 1]
    owners, rows = _ranges(y.min(axis=1).astype(np.int64), y.max(axis=1).astype(np.int64) + 1)
    least, most = np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
    for side in range(3):
        (x0, y0), (x1, y1) = corners[owners, side].T, corners[owners, side - 1].T
        meets = (np.minimum(y0, y1) <= rows + 1) & (np.maximum(y0, y1) >= rows) & (y0 != y1)
        for line in (rows, rows + 1):
            x = x0 + (x1 - x0) * np.clip((line - y0) / np.where(meets, y1 - y0, 1.0), 0.0, 1.0)
            np.minimum(least, x, out=least, where=meets)
            np.maximum(most, x, out=most, where=meets)
    spans, columns = _ranges(least.astype(np.int64), most.astype(np.int64) + 1)
    return key_of(columns, rows[spans]), owners[spans]


def _ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Ranges of integers laid end to end: which range each belongs to, and the integers."""
    counts = ends - starts
    if counts.sum() > _MOST_CELLS:
        raise TrackwrightError(
            "There is too much surface to search for so narrow a road; "
            "name the road's object or material."
        )
    owners, steps = counted(counts)
    return owners, starts[owners] + steps
