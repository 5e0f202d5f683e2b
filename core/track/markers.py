"""Where a track's markers are on its road, putting them there, and keeping them there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, dot, norm
from ..errors import TrackwrightError
from ..level import Marker, Vec3
from ..precision import stored, stored_heading
from .height import road_height
from .layout import Layout
from .nearest import Nearest, nearest_road
from .relinking import same_spots
from .routes import NONE

_REACH = 2.0  # Widths beyond the run-off, within which a marker belongs to the road.
_SIZE = 0.3  # Of a new marker, in widths.
_ROW_FILL = 0.8  # The most of the road's width that a row's markers cover.
_STILL = 1e-6  # Metres, or degrees.
_ROUND = 0.94  # The cosine of a turn at a gate beyond which it is a corner.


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
        sectors, points = layout.sectors, positions_of(layout.track.markers)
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


def follow_road(
    old: Layout, new: Layout, markers: Sequence[Marker] | None = None
) -> tuple[Marker, ...]:
    """Markers on the old road, by default its own, at the same places on the new one.

    Each keeps its share along its link, its place across the road or its distance from the edge,
    its height over the road and its angle to it. Where the road is turned round, what faced along
    it does so again, and what faced across it stays. One that does not move comes back as the same
    object, as does one that is out of reach or whose road is gone.
    """
    found = list(old.track.markers if markers is None else markers)
    if not found or not len(new.sectors):
        return tuple(found)
    points = positions_of(found)
    places = road_under(old) if markers is None else nearest_road(old, points, len(old.sectors))
    rows = np.flatnonzero(~out_of_reach(old, places))
    spots = same_spots(old, new, places.sectors[rows], places.along[rows])
    sectors, along, turned = (each[spots.sectors != NONE] for each in spots)
    rows = rows[spots.sectors != NONE]
    across, signs = places.across[rows].clip(-1.0, 1.0), np.where(turned, -1.0, 1.0)
    was, faced = _frames(old, places.sectors[rows], places.along[rows], across)
    now, faces = _frames(new, sectors, along, across * signs)

    points = points[rows]
    offsets = points - was
    turns = np.angle(faces * signs * faced.conj())
    flat = (offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(1j * turns)
    now += np.column_stack([flat.real, flat.imag, offsets[:, 2]])
    moved, turns = np.abs(now - points).max(axis=1, initial=0.0) > _STILL, np.degrees(turns)
    for i in np.flatnonzero(moved | turned | (np.abs(turns) > _STILL)).tolist():
        marker, (x, y, z) = found[rows[i]], now[i].tolist()
        heading = marker.heading + float(turns[i])
        if turned[i]:
            heading = 2.0 * float(np.angle(faces[i], deg=True)) + 180.0 - heading
        position = (x, y, z) if moved[i] else marker.position
        found[rows[i]] = replace(marker, position=position, heading=stored_heading(heading))
    return tuple(found)


def markers_at(
    layout: Layout, point: Vec3, kind: str, new_ids: Iterator[int], count: int = 1
) -> tuple[Marker, ...]:
    """One marker at a point, or a row across the road there. They face the way of the road.

    They stand on the road, but for a single one that is off it, which keeps the point's height.
    """
    place = nearest_road(layout, np.array([point], np.float64), len(layout.sectors))
    if place.sectors[0] == NONE:
        raise TrackwrightError(f"{layout.track.name} has no road for a marker; draw one first.")
    if count < 1:
        raise TrackwrightError(f"A row of {count} markers is empty; ask for 1 or more.")
    across = (2.0 * np.arange(count) + 1.0) / count - 1.0 if count > 1 else place.across
    across = np.concatenate([across.clip(-1.0, 1.0), [-1.0, 1.0]])
    sectors, along = (np.repeat(each, len(across)) for each in (place.sectors, place.along))
    points, faces = _frames(layout, sectors, along, across)
    if count == 1 and place.beside[0] > 0.0:
        points[0] = point
    size = float(norm(points[-1] - points[-2])) * min(_SIZE, _ROW_FILL / count)
    heading = float(np.angle(faces[0], deg=True))
    return tuple(
        stored(Marker(next(new_ids), kind, (x, y, z), heading, size))
        for x, y, z in points[:count].tolist()
    )


def _frames(layout: Layout, rows: Ints, along: Floats, across: Floats) -> tuple[Floats, Complexes]:
    """Points on the road, and the way that it runs at each."""
    sectors, u, v = layout.sectors, along[:, None], (across[:, None] + 1.0) / 2.0
    a, b, c, d = sectors.corners[rows].transpose(1, 0, 2)
    points = (a + (b - a) * v) * (1.0 - u) + (d + (c - d) * v) * u
    points[:, 2] = road_height(sectors.height_terms[rows].T, along, across)
    ways = sectors.directions[rows]
    if layout.track.shape == "smooth":  # Its sectors are only facets, which change with any edit.
        gates = (layout.forward[each[rows]] for each in (sectors.source, sectors.target))
        entry, exit_ = (np.where(dot(x, ways)[:, None] > _ROUND, x, ways) for x in gates)
        ways = entry * (1.0 - u) + exit_ * u
    return points, ways[:, 0] + 1j * ways[:, 1]


def positions_of(markers: Sequence[Marker]) -> Floats:
    return np.array([each.position for each in markers], np.float64).reshape(-1, 3)
