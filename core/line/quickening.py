"""The fastest line, judged on the very path and speeds that the profile and the drivers have."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..motion.gravity import tilts_of
from ..track.course import EXPERT, IDEAL, Shares
from ..track.geometry import TrackGeometry
from ..track.going import going_of
from ..track.layout import points_at
from ..track.route_courses import route_course
from ..track.search import Route, Search
from ..track.section import usual_width
from .least_time import Lap, least_time

_FAR = 1.3  # In road widths. Beside a longer link, the path is not the line from gate to gate.
_TRIES = (0.4, 0.2, 0.2, 0.1, 0.1, 0.04)  # How far a gate's point is moved, as a share of its room.
_APART = 4  # Gates that are tried at once. Each is judged by the time half as many gates each way.
_WORTHWHILE = 0.002  # The share of its time that a driver must gain on the centre line.


class Quickening(Search):
    def __init__(self, geometry: TrackGeometry, clearance: float) -> None:
        super().__init__(geometry, clearance)
        sectors, going = geometry.sectors, going_of(geometry)
        self._ground = np.empty((4, len(geometry.centres)))
        self._ground[:2] = geometry.centres[:, 2], tilts_of(geometry.left, geometry.right)
        self._ground[2:] = np.array([going.grips[:1], going.tops[:1]])
        # A gate has the values of the link that leaves it on its own road, or else of its last.
        tops = np.minimum(going.tops, going.limits)
        for ends in (sectors.target, sectors.source):
            self._ground[2:, ends[::-1]] = going.grips[::-1], tops[::-1]
        self._lone = np.zeros(len(geometry.centres), np.bool_)
        if len(geometry.centres) == len(geometry.track.nodes):
            far = sectors.lengths > _FAR * usual_width(geometry)
            self._lone[sectors.source[far]] = self._lone[sectors.target[far]] = True

    def quicken(self) -> None:
        """Go on from the line of least curvature to the fastest."""
        main = self.routes[0]
        smooth, centre = self.offsets[main.nodes], np.clip(0.0, *self.room[:, main.nodes])
        self.bounds = self.room.copy()
        self._settle(self._solve)
        # What the clearance takes back can outweigh the gain, and a driver is not the ideal.
        found, slowest = self.offsets[main.nodes], self._times(main, centre, EXPERT)[-1]
        gaining = [
            each
            for each in (found, smooth)
            if self._times(main, each, EXPERT)[-1] < (1.0 - _WORTHWHILE) * slowest
        ]
        best = min(gaining or [centre], key=lambda each: self._times(main, each)[-1])
        if best is not found:
            self.bounds[:, main.nodes] = self.offsets[main.nodes] = best
            self._settle(self._solve)

    def _solve(self, route: Route, warm: bool) -> Floats:
        bounds, offsets = self._bounds(route), self.offsets[route.nodes]
        lap = Lap(
            route.gates,
            offsets,
            self.geometry.track.vehicle,
            self._ends(route),
            self._ground[:, route.nodes],
        )
        found = least_time(lap, bounds)
        movable = self._lone[route.nodes] & (bounds[1] > bounds[0])
        if not movable.any():
            return found
        starts = found, np.clip(offsets, *bounds), np.clip(0.0, *bounds)
        start = min(starts, key=lambda each: self._times(route, each)[-1])
        return self._improved(route, start, np.flatnonzero(movable), _TRIES[-2 * warm :])

    def _improved(
        self, route: Route, offsets: Floats, movable: Ints, tries: tuple[float, ...]
    ) -> Floats:
        """Move each point both ways, and keep what gains. That finds how a car rounds a corner."""
        (low, high), times = self._bounds(route), self._times(route, offsets)
        for share in tries:
            for first in range(_APART):
                rows = movable[movable % _APART == first]
                best, least = offsets.copy(), _around(times, rows, route)
                for side in (-share, share):
                    trial = offsets.copy()
                    trial[rows] += side * (high - low)[rows]
                    if np.array_equal(np.clip(trial, low, high, out=trial), offsets):
                        continue
                    local = _around(self._times(route, trial), rows, route)
                    best[rows[local < least]] = trial[rows[local < least]]
                    least = np.minimum(least, local)
                if (best != offsets).any() and (now := self._times(route, best))[-1] < times[-1]:
                    offsets, times = best, now
        return offsets

    def _line(self, route: Route, offsets: Floats) -> Floats:
        every = self.offsets.copy()
        every[route.nodes] = offsets
        return points_at(self.geometry, 2.0 * every / self.geometry.widths)

    def _times(self, route: Route, offsets: Floats, shares: Shares = IDEAL) -> Floats:
        """Seconds to each of the route's gates, and last those of all its course."""
        number = self.routes.index(route)
        course, gates, own = route_course(self.geometry, self._line(route, offsets), number)
        times = course.times(course.drive(shares, 0.0 if route.is_main else math.inf)[0])
        if course.closed:
            start = gates.index(route.nodes[0])
            lap: Floats = np.append(times[start:], times[1 : start + 1] + times[-1]) - times[start]
            return lap
        first = own.start - int(route.owned.argmax()) + (not route.is_main)
        return np.append(times[first : first + len(route.nodes)], times[-1])

    def _ends(self, route: Route) -> tuple[float, float]:
        """The speeds at its two ends, as the routes before it are driven."""
        if route.is_main:
            return 0.0, math.inf
        line = self._line(route, self.offsets[route.nodes])
        course, _, own = route_course(self.geometry, line, self.routes.index(route))
        ends = course.gates[[max(own.start - 1, 0), min(own.stop, len(course.gates) - 1)]]
        first, last = np.interp(ends, course.along, course.drive()[0]).tolist()
        return first, last


def _around(times: Floats, rows: Ints, route: Route) -> Floats:
    """The time from a little before each of those gates to a little after it."""
    count, reach = len(route.nodes), _APART // 2
    ends = np.stack([rows - reach, rows + reach])
    if route.gates.closed:
        before, after = times[ends % count] + ends // count * times[-1]
    else:
        before, after = np.append(0.0, times)[np.clip(ends + 1, 0, count + 1)]
    spent: Floats = after - before
    return spent
