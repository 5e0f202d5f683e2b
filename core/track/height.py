"""The road's height. Every height on a track comes from `road_height`."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..arrays import Floats, clamped

Values = TypeVar("Values", float, Floats)


def height_terms(heights: Floats) -> Floats:
    """(sectors, 4): the terms of `road_height`, from the heights of `Sectors.corners`."""
    entry_left, entry_right, exit_right, exit_left = heights.T
    middle, tilt = (entry_left + entry_right) / 2.0, (entry_right - entry_left) / 2.0
    rise = (exit_left + exit_right) / 2.0 - middle
    twist = (exit_right - exit_left) / 2.0 - tilt
    return np.stack([middle, rise, tilt, twist], axis=1)


def road_height(terms: Sequence[Values] | Floats, u: Values, across: Values) -> Values:
    """The height in a sector, for one point or for arrays: bilinear between its four corners.

    `u` runs from 0 at the entry gate to 1 at the exit, and `across` from -1 at the left edge to 1
    at the right. Beside the road the ground is level with the nearer edge.
    """
    if len(terms) > 4:  # At a crease there are two such surfaces, and the road is the upper one.
        first, second = road_height(terms[:4], u, across), road_height(terms[4:], u, across)
        return first + (second - first) * (second > first)
    middle, rise, tilt, twist = terms
    if not isinstance(across, float):
        across = clamped(across, -1.0, 1.0)
    elif not -1.0 <= across <= 1.0:
        across = 1.0 if across > 0.0 else -1.0
    # In place, so that a batch makes few new arrays.
    height: Values = u * rise
    height += middle
    lift = u * twist
    lift += tilt
    lift *= across
    height += lift
    return height
