"""The shapes that the roads' overlay is made of."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints, counted, rightward
from ...core.city.layout import Lane
from ...core.city.path_table import PathTable
from ...core.city.paths import Path
from ...core.level import Vec3
from . import shapes
from .shapes import Colour

_STEP = math.radians(12.0)  # The most that an arc turns along one drawn segment.
_ARROW_SPACING = 45.0
_FLAT = 1e-3  # Square metres.


@dataclass(frozen=True)
class Traced:
    """Paths as segments: the two ends of each, the way to the right at both, and its path."""

    points: Floats
    right: Floats
    owners: Ints

    def beside(self, distances: Floats) -> Floats:
        """The segments moved to the right, by a distance for each path."""
        return self.points + self.right * distances[self.owners, None, None]


def trace(paths: Sequence[Path]) -> Traced:
    if not paths:
        return Traced(np.empty((0, 2, 3)), np.empty((0, 2, 3)), np.empty(0, dtype=np.int64))
    table = PathTable(paths)
    counts = np.array([1 + int(abs(piece.turn) / _STEP) for path in paths for piece in path])
    pieces, steps = counted(counts)
    reach = (steps[:, None] + np.array((0, 1))) * (table.lengths / counts)[pieces, None]
    points, headings, _ = table.poses(table.starts[pieces, None] + reach)
    return Traced(points, shapes.flat(rightward(directions(headings))), table.owners[pieces])


def directions(headings: Floats) -> Floats:
    return np.stack([np.cos(headings), np.sin(headings)], axis=-1)


def strokes(segments: Floats, colour: Floats | Colour, width: float) -> shapes.Shape:
    return shapes.segments(segments[:, 0], segments[:, 1], colour, width)


def ribbons(traced: Traced, widths: Sequence[float], colour: Floats | Colour) -> shapes.Shape:
    half = np.array(widths) / 2.0
    corners = np.concatenate([traced.beside(half), traced.beside(-half)[:, ::-1]], axis=1)
    return shapes.quads(corners, colour)


def arrowheads(lanes: Sequence[Lane], colours: Floats) -> tuple[shapes.Shape, Ints]:
    """With the place among `lanes` of each."""
    lengths = np.array([lane.length for lane in lanes])
    counts = np.clip(np.round(lengths / _ARROW_SPACING), 1, 200).astype(np.int64)
    rows, steps = counted(counts)
    points, headings = np.empty((0, 3)), np.empty(0)
    if lanes:
        table = PathTable([lane.path for lane in lanes])
        marks = np.array(table.bases)[rows] + (steps + 0.5) * (lengths / counts)[rows]
        points, headings, _ = table.poses(marks)
    sizes = np.array([lane.width * 0.65 for lane in lanes])[rows]
    return shapes.chevrons(points, directions(headings), sizes, colours[rows]), rows


def polygons(
    centres: Floats, sides: int, radius: Floats | float, headings: Floats | float = 0.0
) -> Floats:
    """Level regular polygons, each with a corner along its heading."""
    angles = np.reshape(headings, (-1, 1)) + np.arange(sides) * math.tau / sides
    spokes: Floats = shapes.flat(directions(angles)) * np.reshape(radius, (-1, 1, 1))
    return centres[:, None] + spokes


def filled(octagons: Floats, colour: Colour) -> shapes.Shape:
    return shapes.quads(octagons[:, [0, 1, 2, 3, 0, 3, 4, 7, 4, 5, 6, 7]].reshape(-1, 4, 3), colour)


def hull(points: Iterable[Vec3]) -> list[Vec3]:
    """The corners of the least convex outline round them, seen from above."""
    ordered, outline = sorted(points), list[Vec3]()
    for run in (ordered, ordered[::-1]):
        side: list[Vec3] = []
        for point in run:
            while len(side) > 1 and not _turns_left(side[-2], side[-1], point):
                side.pop()
            side.append(point)
        outline += side[:-1]
    return outline


def _turns_left(a: Vec3, b: Vec3, c: Vec3) -> bool:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) > _FLAT
