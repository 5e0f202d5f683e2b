"""Where a track's markers are on its road."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, dot
from ..level import Marker
from .layout import Layout, per_layout
from .nearest import Nearest, nearest_road
from .routes import NONE

_REACH = 2.0  # Widths beyond the run-off, within which a marker belongs to the road.


class MarkerPlaces(NamedTuple):
    """A row for each marker: the fields of `Nearest`, among the routed sectors, and `progress`."""

    sectors: Ints
    along: Floats
    across: Floats
    beside: Floats
    above: Floats
    progress: Floats
    """Metres from the start line, by the track's metric."""


@per_layout
def marker_places(layout: Layout) -> MarkerPlaces:
    """Each marker's place by the nearest routed sector on its deck."""
    sectors, points = layout.sectors, positions_of(layout.track.markers)
    found = nearest_road(layout, points, int(np.count_nonzero(sectors.routed)))
    progress, placed = np.full(len(points), np.nan), found.sectors != NONE
    rows, shares = found.sectors[placed], found.along[placed]
    if layout.track.metric == "classic":
        offsets = points[placed] - layout.centres[sectors.source[rows]]
        shares = dot(offsets, sectors.directions[rows]) / sectors.lengths[rows].clip(1e-9)
    entries = sectors.entry_stations[rows]
    progress[placed] = entries + shares * (sectors.exit_stations[rows] - entries)
    return MarkerPlaces(*found, progress)


def out_of_reach(layout: Layout, places: Nearest) -> Bools:
    """Which are too far from the road to belong to it, or have no road."""
    far, placed = np.ones(len(places.sectors), np.bool_), places.sectors != NONE
    widths = layout.widths[layout.sectors.source[places.sectors[placed]]]
    reach = max(layout.track.run_off, 0.0) + _REACH * widths
    far[placed] = np.maximum(places.beside, np.abs(places.above))[placed] > reach
    return far


def road_under(layout: Layout) -> Nearest:
    """As `marker_places`, but among all sectors: a road that is half drawn has markers too."""
    if layout.sectors.routed.all():
        return Nearest(*marker_places(layout)[:-1])
    return nearest_road(layout, positions_of(layout.track.markers), len(layout.sectors))


def positions_of(markers: Sequence[Marker]) -> Floats:
    return np.array([each.position for each in markers], np.float64).reshape(-1, 3)
