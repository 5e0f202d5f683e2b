"""Judging a car that is beyond the run-off: where it may come back, and what is a cut."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ..recording import TrackerEventKind
from ..track.adjacency import adjacency_of
from ..track.checkpoints import checkpoints_of
from ..track.geometry import TrackGeometry
from ..track.quads import Quad
from ..track.spacing import WIDTH
from .history import History
from .places import Place, deck_gap, nearest_station, on_deck, place_near, turns_near
from .shortest_way import ShortestWays

_BEARINGS_PER_LAP = 16
_ALONG = 0.5  # The cosine of the widest angle at which a car is driving along a road.

_Point = tuple[float, float]
_Saving = Callable[[], float]
"""Metres. They are slow to measure, and most verdicts only serve to find the moment of one."""


def _nothing() -> float:
    return 0.0


@dataclass(frozen=True, slots=True)
class Verdict:
    """A change in how a car is tracked. `kind` is the event's."""

    kind: TrackerEventKind
    place: Place | None = None
    """Where the car is tracked from here, if it is."""
    saved: _Saving = _nothing
    """What counts against its tolerance."""


class Excursion:
    """One spell away from the track, from the last legal place until the car is back.

    This judges by distance, and a subclass by each other rule. Get one from `excursion_from`.
    """

    def __init__(
        self, geometry: TrackGeometry, history: History, left: Place, z: float | None, node: int
    ) -> None:
        """`left` is where the car left the run-off, and `node` the last one that it touched."""
        self.left, self.cut = left, False
        self._geometry, self._history, self._node = geometry, history, node
        self._adjacency = adjacency_of(geometry)
        # A log's heights may have another zero than the track's.
        above = 0.0 if z is None else z - left.height
        self._floor = min(above, 0.0) - deck_gap(geometry)
        self._ceiling = max(above, 0.0) + deck_gap(geometry)
        # A pinched gate is shorter than the road is wide, just where cars clip the apex.
        gates = [left.quad.source, left.quad.target]
        entry, exit_ = (
            float(max(geometry.widths[gate], geometry.gates.measures[WIDTH, gate]))
            for gate in gates
        )
        self._width = entry + left.u * (exit_ - entry)
        tolerance = geometry.track.cut_tolerance
        self.tolerance = self._width if tolerance is None else tolerance
        self._allowance = history.allowance(self.tolerance)
        self._driven = 0.0
        # Which way round a circuit the car has gone, from a look at the nearest gate now and then.
        self._bearing, self._next_look = left.progress, geometry.length / _BEARINGS_PER_LAP
        self._ways = ShortestWays(geometry, left)

    def drive(self, start: _Point, x: float, y: float, length: float) -> None:
        if self._driven + length > self._next_look and not self.cut:
            self._bearing, self._next_look = self._look(start, x, y)
        self._driven += length

    def _look(self, start: _Point, x: float, y: float) -> tuple[float, float]:
        """The bearing after a move, and the distance at which the next look is due."""
        geometry, bearing, due = self._geometry, self._bearing, self._next_look
        length = math.dist(start, (x, y))
        if self.cut or not length or due >= self._driven + length:
            return bearing, due
        # At the very place, so that the frame rate does not change it.
        share = (due - self._driven) / length
        station = nearest_station(
            geometry, start[0] + share * (x - start[0]), start[1] + share * (y - start[1])
        )
        bearing = station + geometry.length * turns_near(geometry, station, bearing)
        return bearing, max(due + geometry.length / _BEARINGS_PER_LAP, self._driven + length)

    def judge(self, start: _Point, x: float, y: float, z: float | None) -> Verdict | None:
        """What a short move from `start` to (x, y) would bring about."""
        quads = on_deck(self._geometry, self._adjacency.around(x, y), x, y, z)
        marks = self._marks(self._look(start, x, y)[0])
        roads = [laps for quad in quads if (laps := self._places(quad, x, y, marks))]
        roads.sort(key=lambda laps: abs(self._gain(laps[0])))
        for laps in roads:
            for place in laps:
                if (saved := self._saving(place, start, z)) is not None:
                    return Verdict("rejoin", place, saved)
        if self.cut:
            return None
        # Another stretch's run-off, or the ground beneath its bridge, is not yet a return to it.
        for laps in roads:
            # Where the two marks disagree, a cut costs the car less than a lap that is lost.
            place = max(laps, key=self._gain)
            if place.quad.holds(x, y) and self._is_level(place, z):
                return self._on_other_road(place, start)
        return None

    def _places(self, quad: Quad, x: float, y: float, marks: list[float]) -> list[Place]:
        """The point on each lap that it may be on, the likeliest first."""
        laps = {at.turns: at for at in (place_near(self._geometry, quad, x, y, m) for m in marks)}
        return list(filter(self._history.is_road, laps.values()))

    def _marks(self, bearing: float) -> list[float]:
        """A return is within half a lap of one of these. Circling can mislead the bearing."""
        return [self.left.progress] if self.cut else [bearing, self.left.progress]

    def _gain(self, place: Place) -> float:
        return place.progress - self.left.progress

    def _is_level(self, place: Place, z: float | None) -> bool:
        return z is None or z - place.height >= self._floor

    def _saving(self, place: Place, start: _Point, z: float | None) -> _Saving | None:
        """The metres that a return saves, or None if the car may not come back there."""
        gain, driven = self._gain(place), self._driven + math.dist(start, place.point)
        if not self.cut:
            if gain < -self.tolerance - driven:
                return None
            return self._within_allowance(place, driven)
        if -max(self.tolerance, self._width) <= gain <= self._allowance:
            return lambda: max(gain - driven, 0.0)
        # A car that only drifted over another leg comes back to its own from the side, further on.
        direct = math.dist(self.left.point, place.point)
        if gain < -self.tolerance - direct or self._adjacency.follow(place.quad, *start):
            return None
        return self._within_allowance(place, direct)

    def _within_allowance(self, place: Place, driven: float) -> _Saving | None:
        """The lesser of the two measures of a saving, unless even that is too much."""
        gain, most, ways = self._gain(place), driven + self._allowance, self._ways
        if gain <= driven:
            return _nothing
        if gain > most:
            shortest, longest = ways.bounds(place)
            if shortest > most or (longest > most and ways.length_to(place) > most):
                return None
        return lambda: max(min(gain, ways.length_to(place)) - driven, 0.0)

    def _on_other_road(self, place: Place, start: _Point) -> Verdict | None:
        if self._gain(place) > 0.0:
            return Verdict("cut")
        # Drifting over an earlier leg must not cost a place: only driving along it does.
        return Verdict("rejoin", place) if self._drives_along(place, start) else None

    def _drives_along(self, place: Place, start: _Point) -> bool:
        dx, dy = self._geometry.sectors.directions[place.quad.row].tolist()
        (x0, y0), (x, y) = start, place.point
        return bool(dx * (x - x0) + dy * (y - y0) > _ALONG * math.dist(start, place.point))


class _ByNodes(Excursion):
    """The classic rule: the next node that a car touches must be a neighbour of its last."""

    def _marks(self, bearing: float) -> list[float]:
        geometry = self._geometry
        station = float(geometry.stations[self._node])
        return [station + geometry.length * turns_near(geometry, station, self.left.progress)]

    def _saving(self, place: Place, start: _Point, z: float | None) -> _Saving | None:
        return _nothing if self._node in place.quad.nodes else None

    def _on_other_road(self, place: Place, start: _Point) -> Verdict | None:
        quad = place.quad
        entry, exit_ = quad.ahead(*start)
        if entry >= 0.0 > exit_:
            return None
        touched = quad.source if entry < 0.0 else quad.target
        if touched not in quad.nodes:  # A derived gate is no node.
            return None
        return Verdict("rejoin", place) if self._adjoins(touched) else Verdict("cut")

    def _adjoins(self, node: int) -> bool:
        topology, last = self._geometry.node_topology, self._node
        return any(
            links[last] == node or links[node] == last
            for links in (topology.next, topology.alternate)
        )


class _ByCheckpoints(Excursion):
    """A car may come back anywhere before its next checkpoint.

    To cross a checkpoint's line it must be on the road or the run-off, and so be back already.
    That is why no line is ever tested.
    """

    def __init__(
        self, geometry: TrackGeometry, history: History, left: Place, z: float | None, node: int
    ) -> None:
        super().__init__(geometry, history, left, z, node)
        checkpoints = checkpoints_of(geometry)
        self._next = self._first_of([0.0, *(each.station for each in checkpoints)])
        self._next_marked = self._first_of([x.station for x in checkpoints if not x.automatic])

    def _first_of(self, stations: list[float]) -> float:
        """The progress at the first of them that the car has yet to pass."""
        geometry, furthest = self._geometry, self._history.furthest
        lap = math.floor(furthest / geometry.length)
        laps = (lap, lap + 1) if geometry.closed else (0,)
        ahead = (each * geometry.length + station for each in laps for station in stations)
        return min((each for each in ahead if each > furthest), default=math.inf)

    def _places(self, quad: Quad, x: float, y: float, marks: list[float]) -> list[Place]:
        ahead = place_near(self._geometry, quad, x, y, self._next - self._geometry.length / 2.0)
        if self._gain(ahead) >= 0.0 and self._history.is_road(ahead):
            return [ahead]
        return super()._places(quad, x, y, marks)

    def _is_level(self, place: Place, z: float | None) -> bool:
        return z is None or self._floor <= z - place.height <= self._ceiling

    def _saving(self, place: Place, start: _Point, z: float | None) -> _Saving | None:
        if place.progress >= self._next_marked or not super()._is_level(place, z):
            return None
        if self._gain(place) >= 0.0 and place.progress < self._next and self._is_level(place, z):
            return _nothing
        # Nobody chose the place of an automatic checkpoint, so running wide of one is no offence.
        return super()._saving(place, start, z)

    def _on_other_road(self, place: Place, start: _Point) -> Verdict | None:
        # The way to the next checkpoint may lead across any road.
        return super()._on_other_road(place, start) if self._drives_along(place, start) else None


_BY_RULE = {"distance": Excursion, "classic": _ByNodes, "checkpoints": _ByCheckpoints}


def excursion_from(
    geometry: TrackGeometry, history: History, left: Place, z: float | None, node: int
) -> Excursion:
    return _BY_RULE[geometry.track.cut_rule](geometry, history, left, z, node)
