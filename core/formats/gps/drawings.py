"""Telling a drawing from a log, where the points are too far apart for noise to show."""

import numpy as np

from ...arrays import Complexes, Floats, norm
from ...series import covered, headings
from ..lines.polylines import at_places, places_of
from . import fixes
from .trail import reach_of

_FEW = 150  # Points, which are far apart on a track of any size.
_FAR = 25.0  # Metres between points, beside which a receiver's jitter is slight.
_TOO_FAR = 75.0  # The same, for a fix a second.
_SHUT = 0.01  # Metres between the ends.
_DETOUR = 1.5  # Times the direct way, by way of a stray point.
_PROBES = 128
_MOST_PLACES = 50_000
_REPEATED = 0.25  # Of a line. A lap and a seventh has that much on road that it covers twice.


def is_sketch(points: Floats, timed: bool) -> bool:
    """Whether the points are far apart, and end on the first or show no sign of a receiver."""
    lengths = norm(np.diff(points, axis=0))
    step = np.median(lengths)
    if step < _FAR and len(points) > _FEW:
        return False
    if norm(points[-1] - points[0]) < _SHUT:
        return True
    if timed or fixes.has_standstill(points):
        return False
    if step > _TOO_FAR:
        return True
    bobs = fixes.reversals(np.diff(points[:, 2])) > 0.4 and fixes.is_even(lengths, 0.25)
    return not bobs and not _strays(points[:, 0] + 1j * points[:, 1])


def _strays(places: Complexes) -> bool:
    """Whether the line darts aside for a point or two, then goes on as if it had not."""
    steps, along = np.diff(places), covered(places)
    for skip in (2, 3):
        before, after = steps[: -skip - 1], steps[skip + 1 :]
        direct = places[skip + 1 : -1] - places[1 : -skip - 1]
        steady = np.maximum(np.abs(direct / skip - before), np.abs(direct / skip - after))
        darts = along[skip + 1 : -1] - along[1 : -skip - 1] > _DETOUR * np.abs(direct)
        if (darts & (steady < 0.4 * np.abs(direct) / skip)).any():
            return True
    return False


def repeats(points: Floats) -> bool:
    """Whether much of the line is on road that it covers twice, in either direction."""
    along, reach = places_of(points), reach_of(points)
    even = np.linspace(0.0, along[-1], min(int(6.0 * along[-1] / reach), _MOST_PLACES))
    places: Complexes = at_places(points[:, :2], even) @ np.array([1.0, 1j])
    ways, twice = headings(places, 2), 0
    for row in np.linspace(0, len(places) - 1, _PROBES).astype(np.int64).tolist():
        cosines = (ways * ways[row].conjugate()).real
        # The legs of a hairpin are closer together than two laps may be.
        near = np.abs(places - places[row]) < np.where(cosines > 0.0, 0.6, 0.3) * reach
        twice += (near & (np.abs(cosines) > 0.7) & (np.abs(even - even[row]) > 3.0 * reach)).any()
    return bool(twice > _REPEATED * _PROBES)
