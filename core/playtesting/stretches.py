"""Cutting the routes into stretches, and counting what happened on each."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..level import Vec3
from ..race.incidents import IncidentKind, RaceLog
from ..track.layout import Layout
from ..track.sectors import place_in
from .places import Route, routes_of
from .results import MEASURES, Moment, Stretch

_LENGTH = 3.0  # In road widths.
_MOST = 2000  # Stretches. Those of a longer track are longer.


class Tally:
    """Every incident of every race, and where it lies. Arrays have a row for each."""

    def __init__(self, layout: Layout, logs: Sequence[RaceLog]) -> None:
        self.logs, self.routes = logs, routes_of(layout)
        total = sum(route.length for route in self.routes)
        length = max(_LENGTH * self.routes[0].size, total / _MOST)
        self.cuts = [
            np.linspace(0.0, route.length, max(round(route.length / length), 1) + 1)
            for route in self.routes
        ]
        """For each route, the places at which its stretches meet, and its ends."""
        cars = [car for log in logs for car in log.results.cars]
        self.laps = sum(len(car.lap_times) + (not car.finished) for car in cars)
        """Of all cars together."""
        self.lap_time = min((car.best_lap for car in cars if car.best_lap), default=math.inf)
        branches = zip(*(log.results.branches for log in logs), strict=True)
        self._taken = [sum(each.taken for each in branch) for branch in branches]
        self.incidents = [each for log in logs for each in log.incidents]
        self.race: Ints = np.repeat(np.arange(len(logs)), [len(log.incidents) for log in logs])
        self._kinds = np.array([each.kind for each in self.incidents], np.str_)
        sectors = np.array([each.sector for each in self.incidents], np.int64)
        self.positions: Floats = np.array([x.position for x in self.incidents]).reshape(-1, 3)
        shares = place_in(layout.sectors.corners[sectors], self.positions)[0]
        self.route: Ints = layout.sectors.routes[sectors]
        self.place: Floats = np.zeros(len(sectors))
        self.stretch: Ints = np.zeros(len(sectors), np.int64)
        """Counted along its own route."""
        for route, cuts in zip(self.routes, self.cuts, strict=True):
            own = self.route == route.index
            rows = sectors[own] - route.sectors[0] + shares[own]
            self.place[own] = np.interp(rows, np.arange(len(route.along)), route.along)
            self.stretch[own] = np.searchsorted(cuts[1:-1], self.place[own], "right")

    def of(self, kind: IncidentKind) -> Bools:
        chosen: Bools = self._kinds == kind
        return chosen

    def where(self, row: int) -> tuple[Route, float]:
        return self.routes[self.route[row]], float(self.place[row])

    def visits(self, route: Route, places: Floats) -> Floats:
        """About how often a car came by each place."""
        if route.index:
            return np.full(places.shape, float(self._taken[route.index - 1]))
        visits, stations = np.full(places.shape, float(self.laps)), route.layout.stations
        for branch, taken in zip(self.routes[1:], self._taken, strict=True):
            fork, merge = stations[branch.gates[[0, -1]]].tolist()
            merge += route.length * bool(route.layout.sectors.ends_lap[branch.sectors].any())
            if branch.gates[0] in route.gates:
                visits -= taken * route.holds(fork, merge, places)
        return visits.clip(0.0)

    def within(self, route: Route, start: float, end: float) -> Bools:
        chosen: Bools = (self.route == route.index) & route.holds(start, end, self.place)
        return chosen

    def by_race(self, chosen: Bools, route: Route) -> Ints:
        """(races, stretches): how many of those happened on each stretch of the route."""
        own = chosen & (self.route == route.index)
        counts = np.zeros((len(self.logs), len(self.cuts[route.index]) - 1), np.int64)
        np.add.at(counts, (self.race[own], self.stretch[own]), 1)
        return counts

    def races_with(self, chosen: Bools) -> int:
        return len(set(self.race[chosen].tolist()))

    def moment(self, row: int) -> Moment:
        incident = self.incidents[row]
        return Moment(race=int(self.race[row]), time=incident.time, car=incident.car)

    def typical(self, chosen: Bools) -> int:
        """The row of the one that lies most amid the others."""
        rows = np.flatnonzero(chosen)
        offsets = self.positions[rows] - np.median(self.positions[rows], axis=0)
        return int(rows[(offsets * offsets).sum(axis=1).argmin()])


def stretches_of(tally: Tally) -> tuple[Stretch, ...]:
    return tuple(each for route in tally.routes for each in _along(tally, route))


def _along(tally: Tally, route: Route) -> list[Stretch]:
    layout, cuts = route.layout, tally.cuts[route.index]
    counts, examples = {}, {}
    for kind in MEASURES:
        rows = np.flatnonzero(tally.of(kind) & (tally.route == route.index))
        counts[kind] = np.bincount(tally.stretch[rows], minlength=len(cuts) - 1).tolist()
        # Backwards, so that the first stays.
        examples[kind] = dict(zip(tally.stretch[rows[::-1]].tolist(), rows[::-1], strict=True))
    places = np.union1d(cuts, route.along)
    left, right = (_vectors(route.points(edge, places)) for edge in (layout.left, layout.right))
    starts, ends = route.stations(cuts[:-1], "right"), route.stations(cuts[1:], "left")
    return [
        Stretch(
            place=route.at(float(cuts[row : row + 2].mean())),
            route=route.index,
            start=starts[row],
            end=ends[row],
            left=left[first : last + 1],
            right=right[first : last + 1],
            counts={kind: each[row] for kind, each in counts.items()},
            moments={kind: tally.moment(x[row]) for kind, x in examples.items() if row in x},
        )
        for row, (first, last) in enumerate(pairwise(np.searchsorted(places, cuts).tolist()))
    ]


def _vectors(points: Floats) -> tuple[Vec3, ...]:
    return tuple((x, y, z) for x, y, z in points.tolist())
