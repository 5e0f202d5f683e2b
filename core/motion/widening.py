"""Widening the bends of a path that rounding has shrunk, or that no car could turn."""

import numpy as np

from ..arrays import Floats, dot, rightward
from ..level import Vehicle
from .points import bearings, between, evened, lengths
from .rules import tightest_curvature
from .steadying import blurred

EDGE_MARGIN = 0.4  # In car widths, from the edge to a car's centre.
_CLOSE_ENOUGH = 0.2  # In car widths, by which a rounded line may miss that.
_MOST_PASSES = 8
_SMOOTHING_PASSES = 4
_OPENING = 0.085  # How far a pass moves a bend out, in turning radii or car lengths if less.
_FAINT = 0.15  # Where less of a stretch than this is too tight, it moves less far.


def round_the_apexes(
    points: Floats, spacing: float, gates: Floats, left: Floats, right: Floats, vehicle: Vehicle
) -> tuple[Floats, float, Floats]:
    """Rounding shrinks a hairpin. Where that took the line over the inner edge, widen it again."""
    widths = lengths(right - left)
    across = (right - left) / widths[:, None]
    margins = np.minimum(EDGE_MARGIN * vehicle.width, widths / 2.0)
    along = np.arange(len(points)) * spacing
    for passes in range(_MOST_PASSES):
        room = dot(between(gates, along, points) - left, across)
        short = np.clip(room, margins, widths - margins) - room
        if np.abs(short).max() < _CLOSE_ENOUGH * vehicle.width:
            if not passes:
                return points, spacing, gates
            break
        shifts = between(along, gates, across * short[:, None])
        for _ in range(_SMOOTHING_PASSES):
            shifts[1:-1] = (shifts[:-2] + shifts[2:]) / 4.0 + shifts[1:-1] / 2.0
        points = points + shifts
    return evened(points, along, gates)


def opened(
    points: Floats, spacing: float, gates: Floats, vehicle: Vehicle
) -> tuple[Floats, float, Floats]:
    """With each bend that is tighter than the car's lock blown up, off the road if it must be."""
    radius = 1.0 / tightest_curvature(vehicle)
    stride = _OPENING * min(radius, vehicle.length)
    for _ in range(_MOST_PASSES):
        directions, curvatures = bearings(points)
        tight = np.abs(curvatures) * radius > 1.0
        half = min(int(radius / spacing + 0.5), (len(points) - 2) // 3)
        if not tight.any() or half < 1:
            break
        pushes = blurred((np.sign(curvatures) * tight)[None], half)[0]
        pushes *= stride / np.maximum(blurred(np.abs(pushes)[None], half)[0], _FAINT)
        moved = points + rightward(directions) * pushes[:, None]
        points, spacing, gates = evened(moved, np.arange(len(points)) * spacing, gates)
        points[1:-1] = (points[:-2] + points[2:]) / 4.0 + points[1:-1] / 2.0
    return points, spacing, gates
