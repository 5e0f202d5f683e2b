"""A junction's ground: its outline, with kerbs and islands, and the triangles inside."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from . import paths
from .aprons import joined_sheet
from .fans import fan_sheet
from .graph import ROAD_TYPES
from .junctions import Junction
from .paths import Path
from .relief import eased
from .sheets import NO_SHEET, Kerb, Sheet, heights_on
from .surfaces import RoadSurface, junction_surface

_STEEPEST = 0.45  # A turn bridges any steeper fold of the ground.
_DRAPE_STEP, _DRAPE_TOLERANCE = 1.0, 0.03


class Ground:
    """Made on demand. A plain junction is a fan round its waypoint; any other joins its roads."""

    def __init__(self, junction: Junction, turns: Sequence[Path]) -> None:
        self._junction, self._turns = junction, turns

    @cached_property
    def _sheet(self) -> Sheet:
        junction = self._junction
        if junction.single and (fan := fan_sheet(junction, self._turns)):
            return fan
        if junction.overfull:
            return NO_SHEET
        return joined_sheet(junction, self._turns, level=self.level)

    @cached_property
    def surface(self) -> RoadSurface:
        links = [arm.link for arms in self._junction.arms_at.values() for arm in arms]
        type_ = max((link.type for link in links), key=ROAD_TYPES.index)
        return junction_surface(type_, self._sheet.vertices, self._sheet.faces)

    @property
    def kerbs(self) -> list[Kerb]:
        return self._sheet.kerbs

    @cached_property
    def level(self) -> bool:
        junction = self._junction
        heights = [arm.mouth[2] for arm in junction.arms]
        heights += [each.position[2] for each in junction.members]
        heights += [piece.z for road in junction.inner for piece in road.centre]
        return max(heights) - min(heights) < paths.TINY

    def heights(self, points: Floats) -> Floats:
        """Of its top, at XY points in any shape. NaN beside it."""
        return heights_on(self._sheet, points)

    def draped(self, path: Path) -> Path:
        """The same in plan, and cut where it must be to follow the ground."""
        if self.level:
            return path
        parts = [
            (i, k / count, piece.length / count)
            for i, piece in enumerate(path)
            for count in [min(1 + int(piece.length / _DRAPE_STEP), 100)]
            for k in range(count)
        ]
        points = np.array([*(path[i].at(share) for i, share, _ in parts), path[-1].at(1.0)])
        stations = np.cumsum([0.0, *(length for _, _, length in parts)])
        found = self.heights(points[:, :2])
        found[[0, -1]] = points[[0, -1], 2]
        known = ~np.isnan(found)
        heights = eased(stations, np.interp(stations, stations[known], found[known]), _STEEPEST)
        joints = [row for row, (_, share, _) in enumerate(parts) if not share] + [len(parts)]
        pieces = []
        for piece, (first, last) in zip(path, pairwise(joints), strict=True):
            for low, high in _slopes(heights, first, last):
                part = piece.part((low - first) / (last - first), (high - first) / (last - first))
                z, rise = float(heights[low]), float(heights[high] - heights[low])
                pieces.append(part._replace(z=z, rise=rise))
        return tuple(pieces)


def _slopes(heights: Floats, first: int, last: int) -> Iterator[tuple[int, int]]:
    """The ranges over which evenly spaced heights keep to one gradient."""
    if last - first > 1:
        line = np.linspace(heights[first], heights[last], last - first + 1)
        errors = np.abs(heights[first : last + 1] - line).round(6)
        if errors.max() > _DRAPE_TOLERANCE:
            middle = first + int(errors.argmax())
            yield from _slopes(heights, first, middle)
            yield from _slopes(heights, middle, last)
            return
    yield first, last
