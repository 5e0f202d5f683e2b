"""Judging a car that is beyond the run-off: where it may come back, and what is a cut."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import norm
from ..track.adjacency import adjacency_of
from ..track.geometry import TrackGeometry
from ..track.quads import Quad

DECK_GAP = 2.0
"""Metres. Roads nearer than this in height are the same deck."""

_BEARINGS_PER_LAP = 16


@dataclass(frozen=True, slots=True)
class Verdict:
    """A change in how a car is tracked. `kind` is the event's."""

    kind: str
    quad: Quad | None = None
    """The sector that tracks the car from here, if one does."""
    turns: int = 0
    """The signed count of start-gate crossings that goes with it."""


def nearest_station(geometry: TrackGeometry, x: float, y: float) -> float:
    """The station of the main route's nearest node."""
    main = geometry.topology.main
    nearest = int(np.argmin(norm(geometry.centres[main] - (x, y, 0.0))))
    return float(geometry.stations[main[nearest]])


def turns_near(geometry: TrackGeometry, station: float, progress: float) -> int:
    """The whole laps that bring a station nearest to a progress."""
    return math.ceil((progress - station) / geometry.length - 0.5) if geometry.closed else 0


def on_deck(quads: list[Quad], x: float, y: float, z: float | None) -> list[Quad]:
    """Of overlapping sectors, those that the height cannot tell from the nearest."""
    if z is None or len(quads) < 2:
        return quads
    misses = [abs(z - quad.height(quad.along(x, y))) for quad in quads]
    return [quad for quad, miss in zip(quads, misses, strict=True) if miss < min(misses) + DECK_GAP]


class Excursion:
    """One spell away from the track, from the last legal place until the car is back."""

    def __init__(
        self, geometry: TrackGeometry, quad: Quad, u: float, turns: int, node: int, lift: float
    ) -> None:
        """`node` is the last one touched, and `lift` how far the car was above the road."""
        self._geometry = geometry
        self._adjacency = adjacency_of(geometry)
        self._left_at = turns * geometry.length + quad.station(u)
        self._node = node
        self._floor = min(lift, 0.0) - DECK_GAP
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
        geometry = self._geometry
        returns = []
        for quad in on_deck(self._adjacency.around(x, y), x, y, z):
            u = quad.along(x, y)
            station = quad.station(u)
            turns = turns_near(geometry, station, self._left_at if self.cut else self._bearing)
            beneath = z is not None and z - quad.height(u) < self._floor
            returns.append(
                (turns * geometry.length + station - self._left_at, quad, turns, beneath)
            )
        returns.sort(key=lambda each: abs(each[0]))

        classic = geometry.track.cut_rule == "classic"
        allowed = self._tolerance + self._driven + math.hypot(x - x0, y - y0)
        for gain, quad, turns, _ in returns:
            if classic:
                back = self._node in (quad.source, quad.target)
            elif self.cut:
                back = -max(self._tolerance, self._width) <= gain <= self._tolerance
            else:
                back = abs(gain) <= allowed
            if back:
                return Verdict("rejoin", quad, turns)
        if self.cut:
            return None
        # Another stretch's run-off, or the ground beneath its bridge, is not yet a return to it.
        for gain, quad, turns, beneath in returns:
            if beneath or not quad.holds(x, y):
                continue
            if not classic:
                return Verdict("cut") if gain > 0.0 else Verdict("rejoin", quad, turns)
            entry, exit_ = quad.ahead(x0, y0)
            if entry < 0.0 or exit_ >= 0.0:
                touched = quad.source if entry < 0.0 else quad.target
                return Verdict("rejoin", quad, turns) if self._adjoins(touched) else Verdict("cut")
        return None

    def _adjoins(self, node: int) -> bool:
        topology, last = self._geometry.topology, self._node
        return any(
            links[last] == node or links[node] == last
            for links in (topology.next, topology.alternate)
        )
