"""A junction's ground: its outline, with kerbs and islands, and the triangles inside."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from ..arrays import Floats, counted, running_total
from . import paths
from .aprons import joined_sheet
from .fans import fan_sheet
from .graph import ROAD_TYPES
from .junctions import Junction
from .paths import Path, Piece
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

    def draped(self) -> Sequence[Path]:
        """Its turns, the same in plan, and cut where they must be to follow it."""
        if self.level or not self._turns:
            return self._turns
        counts = [[min(1 + int(x.length / _DRAPE_STEP), 100) for x in path] for path in self._turns]
        pieces = np.array([piece for path in self._turns for piece in path])
        steps = np.concatenate(counts)
        rows, nth = counted(steps)
        x, y, _, heading, length, turn, _, _ = pieces[rows].T
        share = nth / steps[rows]
        chord, bearing = (
            length * share * np.sinc(turn * share / math.tau),
            heading + turn * share / 2.0,
        )
        places = np.column_stack([x + chord * np.cos(bearing), y + chord * np.sin(bearing)])
        found, runs = self.heights(places), length / steps[rows]
        ranges = pairwise([0, *accumulate(map(sum, counts))])
        return [
            _laid_on(path, own, runs[a:b], found[a:b])
            for path, own, (a, b) in zip(self._turns, counts, ranges, strict=True)
        ]


def _laid_on(path: Path, counts: list[int], runs: Floats, found: Floats) -> Path:
    """Each piece has its count of steps, and `found` is the ground's height where each begins."""
    ground = np.concatenate([[path[0].z], found[1:], [path[-1].z + path[-1].rise]])
    if not (np.abs(np.diff(ground)) <= _STEEPEST * runs).all():
        stations, known = running_total(runs), ~np.isnan(ground)
        ground = eased(stations, np.interp(stations, stations[known], ground[known]), _STEEPEST)
    heights, pieces = ground.tolist(), []
    for piece, (first, last) in zip(path, pairwise([0, *accumulate(counts)]), strict=True):
        for low, high in _slopes(heights, first, last):
            part = piece.part((low - first) / (last - first), (high - first) / (last - first))
            pieces.append(
                Piece(part.x, part.y, heights[low], *part[3:6], heights[high] - heights[low])
            )
    return tuple(pieces)


def _slopes(heights: list[float], first: int, last: int) -> list[tuple[int, int]]:
    """The ranges over which evenly spaced heights keep to one gradient."""
    start, slope = heights[first], (heights[last] - heights[first]) / (last - first)
    worst, middle = _DRAPE_TOLERANCE, 0
    for i in range(first + 1, last):
        if (error := abs(heights[i] - start - slope * (i - first))) > worst + paths.TINY:
            worst, middle = error, i
    if not middle:
        return [(first, last)]
    return _slopes(heights, first, middle) + _slopes(heights, middle, last)
