"""Judging a car that is beyond the run-off: where it may come back, and what is a cut."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import norm
from ..recording import TrackerEventKind
from ..scale import scale_of
from ..track.adjacency import adjacency_of
from ..track.geometry import TrackGeometry
from ..track.quads import Quad
from .sweep import Sample

_DECK_GAP = 2.0  # Metres, or less for a model. Roads nearer than this in height are one deck.
_BEARINGS_PER_LAP = 16
_ALONG = 0.5  # The cosine of the widest angle at which a car is driving along a road.


@dataclass(frozen=True, slots=True)
class Verdict:
    """A change in how a car is tracked. `kind` is the event's."""

    kind: TrackerEventKind
    quad: Quad | None = None
    """The sector that tracks the car from here, if one does."""
    turns: int = 0
    """The signed count of start-gate crossings that goes with it."""


@dataclass(frozen=True, slots=True)
class _Return:
    """A stretch of road within reach, and the progress that coming back to it would gain."""

    quad: Quad
    turns: int
    gain: float
    height: float


def nearest_station(geometry: TrackGeometry, x: float, y: float) -> float:
    """The station of the main route's nearest node."""
    main = geometry.topology.main
    nearest = int(np.argmin(norm(geometry.centres[main] - (x, y, 0.0))))
    return float(geometry.stations[main[nearest]])


def turns_near(geometry: TrackGeometry, station: float, progress: float) -> int:
    """The whole laps that bring a station nearest to a progress."""
    return math.ceil((progress - station) / geometry.length - 0.5) if geometry.closed else 0


def _deck_gap(geometry: TrackGeometry) -> float:
    return _DECK_GAP * scale_of(geometry.track.vehicle.length).metres


def on_deck(
    geometry: TrackGeometry, quads: list[Quad], x: float, y: float, z: float | None
) -> list[Quad]:
    """Of overlapping sectors, those that the height cannot tell from the nearest."""
    if z is None or len(quads) < 2:
        return quads
    misses = [abs(z - quad.height(quad.along(x, y), x, y)) for quad in quads]
    most = min(misses) + _deck_gap(geometry)
    return [quad for quad, miss in zip(quads, misses, strict=True) if miss < most]


class Excursion:
    """One spell away from the track, from the last legal place until the car is back."""

    def __init__(
        self, geometry: TrackGeometry, quad: Quad, turns: int, node: int, left: Sample
    ) -> None:
        """`node` is the last one touched, and `left` where the car left the run-off."""
        _, self.left_x, self.left_y, z = left
        u = quad.along(self.left_x, self.left_y)
        self._classic = geometry.track.cut_rule == "classic"
        self._geometry = geometry
        self._adjacency = adjacency_of(geometry)
        self._left_at = turns * geometry.length + quad.station(u)
        self._node = node
        # A log's heights may have another zero than the track's.
        above = 0.0 if z is None else z - quad.height(u, self.left_x, self.left_y)
        self._floor = min(above, 0.0) - _deck_gap(geometry)
        entry, exit_ = geometry.widths[[quad.source, quad.target]].tolist()
        self._width = entry + u * (exit_ - entry)
        tolerance = geometry.track.cut_tolerance
        self._tolerance = self._width if tolerance is None else tolerance
        self._driven = 0.0
        # Which way round a circuit the car has gone, from a look at the nearest node now and then.
        self._bearing, self._bearing_driven = self._left_at, 0.0
        self.cut = False

    def drive(self, distance: float, x: float, y: float) -> None:
        self._driven += distance
        geometry = self._geometry
        if (
            not self.cut
            and self._driven > self._bearing_driven + geometry.length / _BEARINGS_PER_LAP
        ):
            station = nearest_station(geometry, x, y)
            self._bearing = station + geometry.length * turns_near(geometry, station, self._bearing)
            self._bearing_driven = self._driven

    def judge(self, x0: float, y0: float, x: float, y: float, z: float | None) -> Verdict | None:
        """What a short move to (x, y) would bring about. It changes nothing."""
        quads = on_deck(self._geometry, self._adjacency.around(x, y), x, y, z)
        returns = sorted((self._return(quad, x, y) for quad in quads), key=lambda r: abs(r.gain))
        for each in returns:
            if self._is_back(each, x0, y0, x, y):
                return Verdict("rejoin", each.quad, each.turns)
        if self.cut:
            return None
        # Another stretch's run-off, or the ground beneath its bridge, is not yet a return to it.
        for each in returns:
            beneath = z is not None and z - each.height < self._floor
            if not beneath and each.quad.holds(x, y):
                return self._on_other_road(each, x0, y0, x, y)
        return None

    def _return(self, quad: Quad, x: float, y: float) -> _Return:
        u = quad.along(x, y)
        station = quad.station(u)
        turns = turns_near(self._geometry, station, self._left_at if self.cut else self._bearing)
        gain = turns * self._geometry.length + station - self._left_at
        return _Return(quad, turns, gain, quad.height(u, x, y))

    def _is_back(self, at: _Return, x0: float, y0: float, x: float, y: float) -> bool:
        if self._classic:
            return self._node in at.quad.nodes
        if not self.cut:
            return abs(at.gain) <= self._tolerance + self._driven + math.hypot(x - x0, y - y0)
        if -max(self._tolerance, self._width) <= at.gain <= self._tolerance:
            return True
        # A car that only drifted over another leg comes back to its own from the side, further on.
        direct = math.hypot(x - self.left_x, y - self.left_y)
        return abs(at.gain) <= self._tolerance + direct and not self._adjacency.follow(
            at.quad, x0, y0
        )

    def _on_other_road(
        self, at: _Return, x0: float, y0: float, x: float, y: float
    ) -> Verdict | None:
        quad = at.quad
        rejoin = Verdict("rejoin", quad, at.turns)
        if self._classic:
            entry, exit_ = quad.ahead(x0, y0)
            if entry >= 0.0 > exit_:
                return None
            touched = quad.source if entry < 0.0 else quad.target
            if touched not in quad.nodes:  # A derived gate is no node.
                return None
            return rejoin if self._adjoins(touched) else Verdict("cut")
        if at.gain > 0.0:
            return Verdict("cut")
        # Drifting over an earlier leg must not cost a place: only driving along it does.
        dx, dy = self._geometry.sectors.directions[quad.row].tolist()
        along = dx * (x - x0) + dy * (y - y0) > _ALONG * math.hypot(x - x0, y - y0)
        return rejoin if along else None

    def _adjoins(self, node: int) -> bool:
        topology, last = self._geometry.node_topology, self._node
        return any(
            links[last] == node or links[node] == last
            for links in (topology.next, topology.alternate)
        )
