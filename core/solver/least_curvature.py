"""The line of least curvature between bounds: Gauss-Newton inside an interior-point method.

Each step solves one banded system, so time and memory grow in proportion to the gates.
"""

import numpy as np

from ..arrays import Floats
from .interior import Box
from .shape import Gates, Shape

_TOLERANCE = 2e-5  # The share of the bending that may be left to gain.
_ROUGH = 1e-3  # The same, for a line that only has to show where it will touch the edges.
_MOST_ITERATIONS = 80
_MOST_HALVINGS = 20


def least_curvature(
    gates: Gates, start: Floats, bounds: Floats, *, warm: bool, rough: bool = False
) -> Floats:
    """The offsets. A `warm` start was the answer for similar bounds, which saves iterations."""
    inset, share_of_cost = (1e-4, 3e-4) if warm else (0.25, 2.0)
    shape = Shape(gates, np.clip(start, *bounds))
    # A straight has no bending to measure progress against.
    least_scale = 1e-4 / float(shape.lengths.sum())
    barrier = share_of_cost * (shape.bending + least_scale) / len(start)
    box = Box(bounds, start, inset, barrier)
    if not box.pairs:
        return box.values
    shape = Shape(gates, box.values)
    logs = _logs(box.slacks(box.values))
    for _ in range(_MOST_ITERATIONS):
        step, gain = box.newton(*shape.linearise_bending(), barrier)
        share, merit = box.longest(step), shape.bending - barrier * logs
        for _ in range(_MOST_HALVINGS):
            trial = box.values + share * step
            shape, logs = Shape(gates, trial), _logs(box.slacks(trial))
            if shape.bending - barrier * logs <= merit - 0.1 * share * gain:
                break
            share /= 2.0
        else:
            break
        box.leap(step, share, barrier)
        gap, scale = box.gap, shape.bending + least_scale
        enough = _TOLERANCE * scale
        if gap < 20.0 * enough and abs(gain) < enough:
            break
        if rough and max(gap, abs(gain)) < _ROUGH * scale:
            break
        # The barrier falls only as far as the step was able to follow it.
        barrier = max(max(0.1, (1.0 - share) ** 2) * gap, 2.0 * enough) / box.pairs
    return box.values


def _logs(slacks: Floats) -> float:
    return float(np.log(slacks[0] * slacks[1]).sum())
