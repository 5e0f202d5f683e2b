"""Fixes in degrees: the ones that are on the track's part of the globe at all."""

import numpy as np

from ...arrays import Bools, Floats
from ...series import running_median
from ..globe import ups_at

_ASTRAY = 0.5  # Degrees of arc from the fixes round it: about 55 km.


def near_the_rest(latitudes: Floats, longitudes: Floats) -> Bools:
    """False for the 0, 0 of a receiver with no fix, and for the last place that it was used in."""
    ups = ups_at(latitudes, longitudes)
    fixed = (latitudes != 0.0) | (longitudes != 0.0)
    if not fixed.any():
        return np.ones(len(ups), np.bool_)
    near: Bools = np.linalg.norm(ups - np.median(ups[fixed], axis=0), axis=1) < np.radians(_ASTRAY)
    # A long drive gets that far too, but not in one step.
    rows = np.flatnonzero(fixed)
    around = running_median(ups[rows], min(10, len(rows)))
    near[rows] |= np.linalg.norm(ups[rows] - around, axis=1) < np.radians(_ASTRAY)
    return near
