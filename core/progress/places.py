"""A car's place on a track: which lap, which deck, and which stretch is nearest."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import norm
from ..scale import scale_of
from ..solver.corridor import to_segment
from ..track.adjacency import adjacency_of
from ..track.geometry import TrackGeometry
from ..track.quads import Quad, quads_of

_DECK_GAP = 2.0  # Metres, or less for a model. Roads nearer than this in height are one deck.


@dataclass(frozen=True, slots=True)
class Place:
    """A point on or beside a sector, on a certain lap."""

    quad: Quad
    turns: int
    """The signed count of start-gate crossings."""
    point: tuple[float, float]
    u: float
    progress: float
    """By stations, whatever the track's metric."""

    @property
    def height(self) -> float:
        return self.quad.height(self.u, *self.point)


def place_near(geometry: TrackGeometry, quad: Quad, x: float, y: float, progress: float) -> Place:
    """On the lap that brings it nearest to a progress."""
    u = quad.along(x, y)
    turns = turns_near(geometry, station := quad.station(u), progress)
    return Place(quad, turns, (x, y), u, turns * geometry.length + station)


def first_place(geometry: TrackGeometry, x: float, y: float, z: float | None) -> Place | None:
    """Where a car with no history is: on a road if it can be, and then nearest to the start."""
    quads = on_deck(geometry, adjacency_of(geometry).around(x, y), x, y, z)
    return min(
        (place_near(geometry, quad, x, y, 0.0) for quad in quads),
        key=lambda at: (at.quad.distance(x, y), at.quad.route, abs(at.progress), at.quad.row),
        default=None,
    )


def turns_near(geometry: TrackGeometry, station: float, progress: float) -> int:
    """The whole laps that bring a station nearest to a progress."""
    return math.ceil((progress - station) / geometry.length - 0.5) if geometry.closed else 0


def nearest_station(geometry: TrackGeometry, x: float, y: float) -> float:
    """The station of the main route's nearest gate."""
    main = geometry.topology.main
    nearest = int(np.argmin(norm(geometry.centres[main] - (x, y, 0.0))))
    return float(geometry.stations[main[nearest]])


def nearest_quad(geometry: TrackGeometry, x: float, y: float) -> Quad:
    """The sector with the nearest centre line, other than a failure path's."""
    sectors = geometry.sectors
    rows = np.flatnonzero(sectors.exit_stations > sectors.entry_stations)
    starts, ends = (geometry.centres[each[rows], :2] for each in (sectors.source, sectors.target))
    gaps = to_segment(np.array([x, y]), starts, ends)[0]
    return quads_of(geometry).each[int(rows[np.argmin(gaps)])]


def deck_gap(geometry: TrackGeometry) -> float:
    return _DECK_GAP * scale_of(geometry.track.vehicle.length).metres


def on_deck(
    geometry: TrackGeometry, quads: list[Quad], x: float, y: float, z: float | None
) -> list[Quad]:
    """Of overlapping sectors, those that the height cannot tell from the nearest."""
    if z is None or len(quads) < 2:
        return quads
    misses = [abs(z - quad.height(quad.along(x, y), x, y)) for quad in quads]
    most = min(misses) + deck_gap(geometry)
    return [quad for quad, miss in zip(quads, misses, strict=True) if miss < most]
