"""The ground of a plain junction: triangles from its waypoint to its outline."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..arrays import norm
from . import paths
from .junctions import Junction
from .layout import Arm
from .paths import Path, PathPoint, beside
from .sheets import ROUNDING, Kerb, Sheet, heights_on, neighbours, rounded_corner, wheel_points

_CREASE = 0.3
_ACUTE, _SQUARE, _BENT = math.radians(50.0), math.radians(85.0), math.radians(20.0)


def fan_sheet(junction: Junction, turns: Sequence[Path]) -> Sheet | None:
    """None if it would fold over, be steeply creased, or leave a turn bare."""
    arms = junction.arms
    middle = arms[0].outward[0][:3] if junction.portal else junction.members[0].position
    pairs = neighbours(arms, [arm.bearing for arm in arms])
    least, bend = min([gap for _, _, gap in pairs]), max([abs(arm.bend) for arm in arms])
    if least < _ACUTE or bend > _BENT:
        return None
    outline: list[PathPoint] = [(*middle, 0.0)]
    ranges = []
    for arm, following, gap in pairs:
        if (median := arm.link.median / 2.0) and not arm.link.one_way:
            outline += [beside(arm.mouth, median), beside(arm.mouth, -median)]
        kerb = _fan_kerb((*middle, arm.bearing), arm, following, gap, square=junction.portal)
        ends = [0, 2, 4] if junction.portal else [0, len(kerb)]
        links = arm.outward[0].link, following.outward[0].link
        ranges += [(len(outline) + a, len(outline) + b, links) for a, b in pairwise(ends)]
        outline += kerb
    vertices = paths.positions_of(outline)
    faces = np.add.outer(np.arange(len(outline) - 1), (0, 1, 2))
    faces[:, 0], faces[-1, 2] = 0, 1
    sheet = Sheet(vertices, faces, [Kerb(vertices[a:b], links) for a, b, links in ranges])
    if least > _SQUARE and not bend and len({arm.road.half_width for arm in arms}) == 1:
        return sheet
    spokes = vertices[faces[:, 1:]] - vertices[0]
    normals = np.cross(spokes[:, 0], spokes[:, 1])
    if (norm(normals) > _CREASE * normals[:, 2] + paths.TINY).any():
        return None
    bare = (
        turns
        and np.isnan(heights_on(sheet, np.concatenate([wheel_points(x) for x in turns]))).any()
    )
    return None if bare else sheet


def _fan_kerb(
    middle: PathPoint, arm: Arm, following: Arm, gap: float, *, square: bool
) -> list[PathPoint]:
    """From the left edge of one arm's mouth to the right edge of the next one's."""
    first, last = arm.road.half_width, following.road.half_width
    start, end = beside(arm.mouth, -first), beside(following.mouth, last)
    if square:
        return [start, beside(middle, -first), beside(middle, last), end]
    if gap < math.pi + 2.0 * ROUNDING:
        return paths.drawn_points(paths.connect(paths.about_turned(start), end))
    return [start, *rounded_corner(middle, first, last, gap), end]
