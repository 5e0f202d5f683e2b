"""The envelope as a mesh in plan, which is fine beside the roads and coarse far from them.

A terrain looks its limits up in this. Sizes here are shares of the road's usual width.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, cross, dot, norm, rightward, unit
from .envelope import FOOT, LEVEL, ROUNDED, Envelope, Limits
from .works import SINK, Works, outward

Triangulator = Callable[[Floats, Ints, float], tuple[Floats, Ints]]
"""From points, edges to keep and a distance within which points are one, to points and faces."""

GRADING = 0.4
"""By how much a terrain's edges may be longer, for each metre further from where they are short."""
_OFFSETS = np.array((-0.1, LEVEL, (LEVEL + ROUNDED) / 2.0, ROUNDED, 0.5))
_CELL, _DOUBLINGS, _CELLS_OUT = 0.35, 11, 4
_END_CELL = 0.1
_COARSEST, _FINEST = 0.15, 0.025  # A terrain's edges at a road's edge.
_SLACK = 0.2  # A fold may be cut by more, the further from the edge. Half, under the road.


class Survey(NamedTuple):
    points: Floats
    """(points, 2)."""
    triangles: Ints
    low: Floats
    high: Floats
    sizes: Floats
    """The longest edge, in plan, with which a terrain can follow the limits there."""


def survey(works: Sequence[Works], slope: float, triangulate: Triangulator) -> Survey:
    if not (works := [each for each in works if len(each.edges)]):
        return Survey(np.empty((0, 2)), np.empty((0, 3), np.int64), *np.empty((3, 0)))
    lines = [x for each in works for x in (each.edges[..., :2], _foot(each), _creases(each))]
    ends, kept = np.unique(np.concatenate(lines).view(np.complex128), return_inverse=True)
    around = [place(each) for each in works for place in (_beside, _lattices, _at_ends)]
    points, triangles = triangulate(
        np.concatenate([np.column_stack([ends.real, ends.imag]), *around]),
        np.unique(np.sort(kept.reshape(-1, 2), axis=1), axis=0),
        1e-3 * min(each.width for each in works),
    )
    limits = Envelope(works, slope).at(points)
    low, high, distance, width = limits
    folds = np.array([_folds(points, triangles, each, width) for each in (low, high)])
    sizes = _sizes(points, triangles, limits, np.abs(folds).max(axis=0))
    # The finest faces still bridge a sharp valley, so at a road's edge that is dug a little deeper.
    deeper = np.clip(folds[1] * _FINEST / 3.0 - SINK, 0.0, 2 * SINK) * (distance < FOOT / 2 * width)
    high = high - deeper * width
    return Survey(points, triangles, np.minimum(low, high), high, sizes)


def _creases(works: Works) -> Floats:
    """Lines across the road, along which it may fold."""
    return works.triangles[:, :2, :2]


def _normals(works: Works) -> tuple[Floats, Floats]:
    """Each (edges, 2, 2): outwards at an edge's ends, square to it and midway to its neighbour."""
    normals = outward(works.edges).repeat(2, axis=0)
    cells = np.round(works.edges[..., :2] / (1e-3 * works.width)).view(np.complex128).ravel()
    shared = np.unique(cells, return_inverse=True)[1]
    middles = unit(np.stack([np.bincount(shared, each) for each in normals.T], axis=1))
    return normals.reshape(-1, 2, 2), middles[shared].reshape(-1, 2, 2)


def _foot(works: Works) -> Floats:
    """Edges that no face may cross, or a wall would begin at the road's own edge."""
    edges: Floats = works.edges[..., :2] + FOOT * works.width * _normals(works)[1]
    return edges


def _beside(works: Works) -> Floats:
    """Rows of points that run along with the outline, and fan out round its corners."""
    ends, (normals, middles) = works.edges[..., :2], _normals(works)
    sharp = dot(normals, middles) < 0.98
    places = np.concatenate([ends[:, 0], ends[sharp]])
    ways = np.concatenate([middles[:, 0], normals[sharp]])
    points: Floats = places + ways * (works.width * _OFFSETS)[:, None, None]
    return points.reshape(-1, 2)


def _lattices(works: Works) -> Floats:
    """Square lattices, each twice as coarse as the last and reaching twice as far."""
    size = _CELL * works.width
    places = works.edges[:, 0, 0] / size + 1j * works.edges[:, 0, 1] / size

    def near(step: float, cells: int) -> np.ndarray:
        steps = np.arange(-cells, cells + 1)
        found = np.unique(np.round(places / step))
        for way in (1.0, 1j):
            found = np.unique(np.add.outer(found, way * steps))
        return found * step

    every = np.concatenate([near(2.0**each, _CELLS_OUT) for each in range(_DOUBLINGS)])
    kept = np.setdiff1d(every, near(1.0, 1))
    points: Floats = size * np.stack([kept.real, kept.imag], axis=1)
    return points


def _at_ends(works: Works) -> Floats:
    """A fine lattice beyond each end, where the ground climbs over a portal or drops into a gap."""
    points, size = [np.empty((0, 2))], _END_CELL * works.width
    for end in works.ends:
        count = int((end.half / works.width + 2.5) / _END_CELL / 2.0)
        aside = np.outer(2.0 * size * np.arange(-count, count + 1), rightward(end.onward))
        beyond = np.outer(size * np.arange(0.2, 7.0), end.onward)
        points.append((end.place[:2] + aside + beyond[:, None]).reshape(-1, 2))
    return np.concatenate(points)


def _folds(points: Floats, triangles: Ints, heights: Floats, width: Floats) -> Floats:
    """By how much the slopes round each point differ. It is negative on a ridge."""
    corners = points[triangles]
    sides = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)  # Each faces its corner.
    areas = cross(sides[:, 0], sides[:, 1])
    sound = np.abs(areas) > 0.004 * width[triangles[:, 0]] * norm(sides).max(axis=1)
    triangles, sides = triangles[sound], sides[sound]
    contours = (heights[triangles, None] * sides).sum(axis=1) / areas[sound, None]
    least, most = np.full((len(points), 2), np.inf), np.full((len(points), 2), -np.inf)
    for corner in triangles.T:
        np.minimum.at(least, corner, contours)
        np.maximum.at(most, corner, contours)
    # Less the slope that they share, which would not cancel round a point that has lost a sliver.
    climbs = dot((least[triangles] + most[triangles]) / 2.0 - contours[:, None], sides)
    rises = np.bincount(triangles.ravel(), climbs.ravel(), len(points))
    folds: Floats = np.copysign(norm(np.maximum(most - least, 0.0)), rises)
    return folds


def _sizes(points: Floats, triangles: Ints, limits: Limits, folds: Floats) -> Floats:
    """Smaller where the ground folds, since a face across a fold cuts its corner."""
    width = limits.width
    slack = _SLACK * limits.distance * np.where(limits.low == limits.high, 0.5, 1.0)
    allowed = (2.2 * SINK * width + slack) / folds.clip(1e-9)
    most = _COARSEST * width + GRADING * limits.distance
    sizes: Floats = allowed.clip(_FINEST * width + slack, most)
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    starts, ends = np.concatenate([starts, ends]), np.concatenate([ends, starts])
    growth = 1.5 * GRADING * norm(points[starts] - points[ends])
    for _ in range(4):
        np.minimum.at(sizes, ends, sizes[starts] + growth)
    return sizes
