"""A junction's ground as triangles, and what the two ways of making it share."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, cross
from . import paths
from .driving import CAR_WIDTH
from .layout import Arm
from .paths import Path, PathPoint, beside

ROUNDING = math.radians(16.0)
"""Between the points round the outside of a corner or a dead end."""
_BATCH = 2048  # Points whose heights are found at once, which bounds the memory.
_WHEELS = CAR_WIDTH / 2.0 + 0.1  # From a turn's centre line to the nearest that a kerb may be.


class Kerb(NamedTuple):
    """An edge of a junction's ground, which lies to its left."""

    points: Floats
    """(n, 3), from one road's mouth to the next. Round an island, the last repeats the first."""
    links: tuple[int, int]
    """The places in `Roads.links` of the roads at its start and at its end."""
    island: bool = False


class Sheet(NamedTuple):
    vertices: Floats
    faces: Ints
    kerbs: list[Kerb]


NO_SHEET = Sheet(np.empty((0, 3)), np.empty((0, 3), np.int64), [])


def heights_on(sheet: Sheet, points: Floats) -> Floats:
    """At XY points in any shape. NaN beside it."""
    triangles, flat = sheet.vertices[sheet.faces], points.reshape(-1, points.shape[-1])[:, :2]
    (west, south, _), (east, north, _) = (
        triangles.min(axis=1).T - 1e-9,
        triangles.max(axis=1).T + 1e-9,
    )
    heights = np.full(len(flat), np.nan)
    for first in range(0, len(flat), _BATCH):
        x, y = flat[first : first + _BATCH].T[..., None]
        rows, faces = np.nonzero((west <= x) & (x <= east) & (south <= y) & (y <= north))
        corners = triangles[faces, :, :2] - flat[first + rows, None]
        areas = cross(corners[:, (1, 2, 0)], corners[:, (2, 0, 1)])
        total = areas.sum(axis=1)
        on = (areas >= -1e-9).all(axis=1) & (total > 1e-9)
        heights[first + rows[on]] = (areas * triangles[faces, :, 2]).sum(axis=1)[on] / total[on]
    return heights.reshape(points.shape[:-1])


def neighbours(arms: Sequence[Arm], bearings: Sequence[float]) -> list[tuple[Arm, Arm, float]]:
    """Each arm, the next one anticlockwise, and the angle between them."""
    ring = sorted(zip([x % math.tau for x in bearings], arms, strict=True), key=lambda x: x[0])
    ring.append((ring[0][0] + math.tau, ring[0][1]))
    return [(a, b, end - start) for (start, a), (end, b) in pairwise(ring)]


def rounded_corner(middle: PathPoint, first: float, last: float, gap: float) -> list[PathPoint]:
    """Round the outside of a corner, from one half width to the other."""
    count = max(int((gap - math.pi) / ROUNDING + 1e-9), 1)
    return [
        beside((*middle[:3], middle[3] + (gap - math.pi) * share), -first - (last - first) * share)
        for share in (i / count for i in range(count + 1))
    ]


def wheel_points(turn: Path) -> Floats:
    """XY points along both sides of a turn, short of its ends."""
    count = min(4 + int(paths.length_of(turn) / 1.5), 100)
    points = paths.spaced_points(turn, count)[1:-1]
    return np.array([beside(x, aside)[:2] for x in points for aside in (-_WHEELS, _WHEELS)])
