"""Rows of points along a path, in arithmetic that every version of numpy rounds alike."""

import numpy as np

from ..arrays import Floats, Ints, cross, dot, running_total

GRID = 4096.0  # Per metre.


def snapped(values: Floats, grid: Floats | float = GRID) -> Floats:
    """The values on a grid. The odd offset keeps round numbers away from a tie."""
    on_grid: Floats = np.floor(values * grid + 0.4871) / grid
    return on_grid


def lengths(vectors: Floats) -> Floats:
    """Of the XY part, and never zero."""
    found: Floats = np.maximum(np.sqrt(dot(vectors, vectors)), 1e-9)
    return found


def rows_of(points: Floats, rows: Ints) -> Floats:
    """`points[rows]`, stored by columns, so that numpy's inner loops run along the path."""
    return points.T.take(rows, axis=1).T


def bearings(places: Floats) -> tuple[Floats, Floats]:
    """The direction and the curvature at each point."""
    steps = np.diff(places, axis=0)
    spans = lengths(steps)
    units = steps / spans[:, None]
    units = np.concatenate([units[:1], units, units[-1:]])
    spans = np.concatenate([spans[:1], spans, spans[-1:]])
    directions = units[:-1] + units[1:]
    curvatures = 2.0 * cross(units[:-1], units[1:]) / (spans[:-1] + spans[1:])
    return directions / lengths(directions)[:, None], curvatures


def evened(points: Floats, along: Floats, gates: Floats) -> tuple[Floats, float, Floats]:
    """Spaced evenly again, after points that were at those distances have moved."""
    moved = running_total(lengths(np.diff(points, axis=0)))
    spacing = float(moved[-1]) / (len(points) - 1)
    even = between(np.arange(len(points)) * spacing, moved, points)
    return even, spacing, np.interp(gates, along, moved)


def between(wanted: Floats, known: Floats, points: Floats) -> Floats:
    return np.stack([np.interp(wanted, known, each) for each in points.T]).T
