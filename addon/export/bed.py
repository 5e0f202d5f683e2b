"""Finding the faces that the artist has modelled as a road."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from mathutils import Vector

from ...core.arrays import Bools, Floats, Ints, cross, norm
from .things import Thing
from .ways import Ways, tree_of

_REACH = 0.06  # Road widths. A surface that is further above or below the road does not carry it.
_MOSTLY = 0.6
_WIDEST = 2.5  # Times the area of the road that it carries.


class Bed:
    """The faces of some things that lie where a road does."""

    def __init__(self, ways: Ways, things: Sequence[Thing]) -> None:
        self._ways, self._things = ways, things
        rows = [
            np.flatnonzero(ways.near(x.triangles) & is_gentle(x, either_side=True)) for x in things
        ]
        self._owners = np.repeat(np.arange(len(things)), [len(each) for each in rows])
        self._rows = np.concatenate([np.empty(0, np.int64), *rows])
        chosen = (x.vertices[x.corners[each]] for x, each in zip(things, rows, strict=True))
        self._triangles = np.concatenate([np.empty((0, 3, 3)), *chosen])
        self._tree = tree_of(self._triangles)
        slots = np.concatenate(
            [self._rows[:0], *(x.slots[r] for x, r in zip(things, rows, strict=True))]
        )
        self._patches = np.append(self._owners << 16 | slots, -1)
        """Tells objects and their materials apart. The last is for a ray that hits nothing."""
        self._hits = self._under(ways.centres)

    @property
    def carried(self) -> Bools:
        """For each of the road's quads."""
        return self._hits >= 0

    def is_a_road(self, *, expected: bool) -> bool:
        """Ground is not: it reaches far beyond the road, and is the same on both sides.

        Where a road is `expected`, it may share its material with what is beside it.
        """
        if self.carried.mean() < _MOSTLY:
            return False
        hit, quads = self._triangles[np.unique(self._hits[self.carried])], self._ways.quads
        if _area(hit) > _WIDEST * 2.0 * _area(quads[:, :3]):
            return False
        return expected or self._is_narrow

    @cached_property
    def _is_narrow(self) -> bool:
        some = np.flatnonzero(self.carried)[:: len(self._hits) // 400 + 1]
        quads, patches = self._ways.quads[some], self._patches[self._hits[some]]
        across = quads[:, 1] - quads[:, 0]
        across *= 2.0 * self._ways.width / norm(across[:, :2]).clip(1e-9)[:, None]
        left, right = (
            self._patches[self._under(quads.mean(axis=1) + each, 10.0)] == patches
            for each in (across, -across)
        )
        return bool((left & right).mean() < 1.0 - _MOSTLY)

    def road_faces(self) -> Iterator[tuple[Thing, Ints, Ints]]:
        """Each thing, its triangles that are the road, and their surfaces."""
        ways, surfaces = self._ways, np.full(len(self._rows), -1)
        hits, middles = self._hits[self.carried], self._triangles.mean(axis=1)
        patches, counts = np.unique(self._patches[hits], return_counts=True)
        chief = patches[(counts > 0.1 * len(hits)) & self._is_narrow]
        surfaces[hits] = ways.surfaces[self.carried]
        rows = np.flatnonzero(np.isin(self._owners, self._owners[hits]))
        wide, on_top = np.isin(self._patches[rows], chief), self._under(middles[rows]) == rows
        for row, far in zip(rows[wide | on_top].tolist(), wide[wide | on_top], strict=True):
            reach = ways.width * (1.0 if far else _REACH)
            if (quad := ways.tree.find_nearest(middles[row].tolist(), reach)[2]) is not None:
                surfaces[row] = ways.surfaces[quad]
        for owner in np.unique(self._owners[surfaces >= 0]).tolist():
            own = (self._owners == owner) & (surfaces >= 0)
            yield self._things[owner], self._rows[own], surfaces[own]

    def _under(self, points: Floats, reaches: float = 1.0) -> Ints:
        """The topmost triangle that is within reach of each point, or -1."""
        reach, down = reaches * _REACH * self._ways.width, Vector((0.0, 0.0, -1.0))
        origins = (points + np.array((0.0, 0.0, reach))).tolist()
        hits = (self._tree.ray_cast(each, down, 2.0 * reach)[2] for each in origins)
        return np.array([-1 if each is None else each for each in hits], np.int64)


def _area(triangles: Floats) -> float:
    """As seen from above."""
    sides = triangles[:, 1:, :2] - triangles[:, :1, :2]
    return float(np.abs(cross(sides[:, 0], sides[:, 1])).sum() / 2.0)


def is_gentle(thing: Thing, *, either_side: bool = False) -> Bools:
    """The triangles that a car can stand on. A road may be banked by 60 degrees."""
    rise, size = thing.facing[:, 2], np.linalg.norm(thing.facing, axis=1)
    gentle: Bools = np.abs(rise) > 0.45 * size if either_side else rise > 0.75 * size
    return gentle
