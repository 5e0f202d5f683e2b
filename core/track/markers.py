"""Where a track's markers are on its road."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints, dot
from ..level import Marker
from .layout import Layout
from .nearest import nearest_road
from .routes import NONE


class MarkerPlaces(NamedTuple):
    """A row for each marker: the fields of `Nearest`, among the routed sectors, and `progress`."""

    sectors: Ints
    along: Floats
    across: Floats
    beside: Floats
    above: Floats
    progress: Floats
    """Metres from the start line, by the track's metric."""


_PLACES: WeakKeyDictionary[Layout, MarkerPlaces] = WeakKeyDictionary()


def marker_places(layout: Layout) -> MarkerPlaces:
    """Each marker's place by the nearest routed sector on its deck."""
    if layout not in _PLACES:
        sectors, points = layout.sectors, _positions(layout.track.markers)
        found = nearest_road(layout, points, int(np.count_nonzero(sectors.routed)))
        progress, placed = np.full(len(points), np.nan), found.sectors != NONE
        rows, shares = found.sectors[placed], found.along[placed]
        if layout.track.metric == "classic":
            offsets = points[placed] - layout.centres[sectors.source[rows]]
            shares = dot(offsets, sectors.directions[rows]) / sectors.lengths[rows].clip(1e-9)
        entries = sectors.entry_stations[rows]
        progress[placed] = entries + shares * (sectors.exit_stations[rows] - entries)
        _PLACES[layout] = MarkerPlaces(*found, progress)
    return _PLACES[layout]


def _positions(markers: Sequence[Marker]) -> Floats:
    return np.array([each.position for each in markers], np.float64).reshape(-1, 3)
