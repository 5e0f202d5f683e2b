"""The path that cars drive through a row of gates, what the road is like there, and its speeds.

The speed profile, the fastest line and the drivers all go by this.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, cross, dot
from ..motion.flight import Relief
from ..motion.gravity import tilts_of
from ..motion.pace import Limits, elapsed, fastest, limits_of
from ..motion.path import rounded_line
from ..motion.points import GRID, bearings, lengths, rows_of, snapped
from ..motion.rules import BOOST_PUSH, BOOST_SPEED, KERB, SURFACES, boost_reach, tightest_curvature
from ..scale import GRAVITY, scale_of
from .detours import Boost, Detour, detours_of
from .going import going_of
from .layout import Layout
from .quads import quads_of
from .section import JUMP, stretches, usual_width

_GRIDS = GRID * np.array([1.0, 1.0, 16.0])  # Per metre of x, y and z. A crest magnifies heights.
_SPEED_GRID = 64.0  # Per m/s.
# A lap is rounded with so much of its other end before and after it: both gates and road widths.
_OVERLAP = 12
_SHARP = 0.5  # Of the car's lock. A path that turns less keeps to the road.
_PIVOT = 0.02  # In gate lengths. An edge that leads less far from its gate is a point.
_MOST_ROUNDS = 4  # Of slowing for crests. Each can bring braking into the flight before it.


class Shares(NamedTuple):
    """How much of its car's limits a driver plans with."""

    grip: float = 1.0
    braking: float = 1.0
    top_speed: float = 1.0
    throttle: float = 1.0
    nerve: float = 1.0
    """The share of gravity that it counts on to keep it down at a crest."""


IDEAL = Shares()
NOVICE = Shares(0.52, 0.45, 0.80, 0.75, 0.7)
EXPERT = Shares(0.88, 0.85, 0.995, nerve=0.85)
"""It keeps some in hand, to steer round other cars."""


class Course:
    """Arrays have a row for each of its evenly spaced places, unless they say otherwise."""

    def __init__(
        self,
        layout: Layout,
        line: Floats,
        gates: Sequence[int],
        run_out: float = 0.0,
        *,
        closed: bool = False,
        thinned: bool = False,
    ) -> None:
        """`line` has the racing line's point on every gate of the layout.

        `run_out` adds a straight of that length after a sprint's last gate. The gates of a
        `closed` course end with its first again, as do its places. A `thinned` one is for
        timing only.
        """
        self.layout, self.vehicle, self.closed = layout, layout.track.vehicle, closed
        self.curved = len(layout.centres) > len(layout.track.nodes)
        self.gate_rows = rows = np.fromiter(gates, np.int64, len(gates))
        self._rows = _sectors_between(layout, rows)
        extra = _overlap(layout, self._rows) if closed else 0
        if closed:
            rows = rows[np.arange(-extra, len(rows) + extra) % (len(rows) - 1)]
        self._grid = _GRIDS / scale_of(self.vehicle.length).metres
        ends = np.concatenate([layout.left.T, layout.right.T, line.T, layout.centres.T])
        points = snapped(ends.take(rows, axis=1).reshape(4, 3, -1).swapaxes(1, 2), self._grid)
        if run_out:
            link = points[3, -1, :2] - points[3, -2, :2]
            points = np.concatenate([points, points[:, -1:]], axis=1)
            points[:, -1, :2] += link * (run_out / lengths(link))
            self._rows = np.append(self._rows, self._rows[-1])
        self.sectors: list[int] = self._rows.tolist()
        """The sector of each link. A run-out carries the last one on."""
        left, right, line, _ = points[..., :2]
        self.places, self.spacing, self.gates = rounded_line(
            left,
            right,
            line,
            self.vehicle,
            usual_width(layout),
            curved=self.curved,
            thinned=thinned,
        )
        self.directions, self.curvatures = bearings(self.places)
        own = slice(extra, len(self.gates) - extra)
        self.left, self.right, _, centres = points[:, own]
        """(gates, 3)."""
        if closed:
            self._keep(self.gates[own])
        self.along = np.arange(len(self.places)) * self.spacing
        self.links: Ints = np.searchsorted(self.gates[1:-1], self.along, "right")
        self.under: Ints = self._rows[self.links]
        """The sector at each place."""
        self._lay_on_road(centres[:, 2])

    def _keep(self, gates: Floats) -> None:
        """Only the part from the first of these gates to the last."""
        known = np.arange(len(self.places)) * self.spacing
        count = max(math.ceil((gates[-1] - gates[0]) / self.spacing), 4)
        self.spacing, self.gates = max(float(gates[-1] - gates[0]), 1e-9) / count, gates - gates[0]
        wanted = gates[0] + np.append(np.arange(count), 0) * self.spacing
        columns = (*self.places.T, *self.directions.T, self.curvatures)
        table = np.stack([np.interp(wanted, known, each) for each in columns]).T
        self.places, self.directions, self.curvatures = table[:, :2], table[:, 2:4], table[:, 4]

    def _lay_on_road(self, middles: Floats) -> None:
        along, wheelbase = self.along, self.vehicle.wheelbase
        self.middles = self.heights = np.interp(along, self.gates, middles)
        self.tilts = np.interp(along, self.gates, tilts_of(self.left, self.right))
        if self.layout.sectors.tilted.any():
            lifts = quads_of(self.layout).lifts(self.under, self.places)
            self.heights = self.middles + snapped(lifts, self._grid[2])
        self.grades = np.zeros_like(along)
        if np.ptp(self.heights):
            axles = along + np.array([[0.5], [-0.5]]) * wheelbase
            if not self.closed:
                axles = np.clip(axles, 0.0, along[-1])
            front, rear = np.interp(
                axles % along[-1] if self.closed else axles, along, self.heights
            )
            self.grades = (front - rear) / (axles[0] - axles[1])

    @cached_property
    def boosts(self) -> list[Boost]:
        """Those on its road, once for each time that it passes."""
        found = []
        for sector, point, size in going_of(self.layout).boosts:
            for link in np.flatnonzero(self._rows == sector).tolist():
                first, last = np.searchsorted(self.along, self.gates[link : link + 2]).tolist()
                near = slice(max(first - 1, 0), last + 1)
                place = near.start + int(lengths(self.places[near] - point).argmin())
                offset, direction = point - self.places[place], self.directions[place]
                ahead, aside = float(dot(direction, offset)), float(cross(direction, offset))
                found.append(Boost(place * self.spacing + ahead, aside, size / 2.0))
        return sorted(found)

    @cached_property
    def detours(self) -> list[Detour]:
        if not self.boosts:
            return []
        limits = self._shared(self._unboosted, EXPERT)
        limits = limits._replace(engine=limits.drive)
        squares = np.square(
            fastest(np.diff(self.along), self.curvatures, limits, closed=self.closed)
        )
        turning = np.abs(self.curvatures) * squares / going_of(self.layout).grips[self.under]
        return detours_of(
            self.boosts, self.vehicle, self.spacing, squares, turning, self._rooms, self.closed
        )

    @cached_property
    def relief(self) -> Relief | None:
        """None where no car can leave the ground."""
        gaps = (stretches(self.layout, "span") == JUMP)[self.under]
        rate = (1.0 + BOOST_SPEED) * self.vehicle.top_speed / self.spacing
        sharpest = -np.diff(self.heights, 2).min() * rate * rate
        if sharpest < NOVICE.nerve * GRAVITY and not gaps.any():
            return None
        return Relief(
            self.vehicle, self.spacing, self.heights, self.curvatures, self.tilts, gaps, self.closed
        )

    def targets(self, shares: Shares) -> Floats:
        """The speeds to aim for, which limit only braking and cornering."""
        limits = self._shared(self._boosted(self.boosts), shares)
        speeds, _ = self._drive(limits._replace(engine=limits.drive), shares.nerve, math.inf)
        return snapped(speeds, _SPEED_GRID / scale_of(self.vehicle.length).speed)

    def limits(self, shares: Shares = IDEAL) -> Limits:
        """What a car that takes the boosts on its way can do, but for crests."""
        aimed, half = {each.end for each in self.detours}, self.vehicle.width / 2.0
        taken = [x for x in self.boosts if x.distance in aimed or abs(x.offset) < x.radius + half]
        return self._shared(self._boosted(taken), shares)

    def drive(self, shares: Shares = IDEAL, first: float = math.inf) -> tuple[Floats, Floats]:
        """The speeds that a car reaches, and how high it flies. `first` caps the first speed."""
        return self._drive(self.limits(shares), shares.nerve, first)

    def times(self, speeds: Floats) -> Floats:
        """Seconds from its start to each gate."""
        return np.interp(self.gates, self.along, elapsed(np.diff(self.along), speeds))

    @property
    def time(self) -> float:
        """At the vehicle's limits: a flying lap if it is closed, and else from a standstill."""
        return float(self.times(self.drive(first=0.0)[0])[-1])

    @cached_property
    def _unboosted(self) -> Limits:
        """`top` leaves the speed limits out, which every driver uses to the full."""
        going, rows, vehicle = going_of(self.layout), self.under, self.vehicle
        grips, tops = going.grips[rows], going.tops[rows]
        # A corner can be too sharp for the car to keep to the road.
        if np.abs(self.curvatures).max() > _SHARP * tightest_curvature(vehicle):
            astray = self._rooms.min(axis=0) < -KERB * vehicle.width
            grip, speed = SURFACES.get(self.layout.track.off_road, SURFACES["grass"])
            grips[astray], tops[astray] = vehicle.grip * grip, vehicle.top_speed * speed
        return limits_of(vehicle, self.grades, self.tilts, grips, tops)

    def _boosted(self, boosts: list[Boost]) -> Limits:
        limits, vehicle = self._unboosted, self.vehicle
        if not boosts:
            return limits
        left = np.zeros_like(self.along)
        for boost in boosts:
            since = self.along - (boost.distance - boost.radius - vehicle.width / 2.0)
            since = since % self.along[-1] if self.closed else since
            fading = 1.0 - (since - 2.0 * boost.radius - vehicle.width) / boost_reach(vehicle)
            left = np.maximum(left, np.clip(fading, 0.0, 1.0) * (since >= 0.0))
        push = BOOST_PUSH * vehicle.acceleration * left
        return limits._replace(boost=push, top=limits.top * (1.0 + BOOST_SPEED * left))

    @cached_property
    def _rooms(self) -> Floats:
        """(2, places): how far each is inside the left edge of its link, and inside the right."""
        rooms = []
        for outward, edge in ((1.0, self.left[:, :2]), (-1.0, self.right[:, :2])):
            runs, spans = np.diff(edge, axis=0), (self.right - self.left)[:-1]
            # Where the road pivots on a point, that edge has no direction of its own.
            pivots = cross(spans, runs) < _PIVOT * dot(spans, spans)
            runs[pivots] = spans[pivots, 1::-1] * (-1.0, 1.0)
            runs *= (outward / lengths(runs))[:, None]
            offsets = self.places - rows_of(edge, self.links)
            rooms.append(cross(offsets, rows_of(runs, self.links)))
        return np.stack(rooms)

    def _shared(self, full: Limits, shares: Shares) -> Limits:
        allowed = going_of(self.layout).limits[self.under]
        return Limits(
            shares.grip * full.left,
            shares.grip * full.right,
            shares.grip * full.drive,
            shares.braking * full.brake,
            shares.throttle * full.engine,
            shares.throttle * full.boost,
            np.minimum(shares.top_speed * full.top, allowed),
        )

    def _drive(self, limits: Limits, nerve: float, first: float) -> tuple[Floats, Floats]:
        steps = np.diff(self.along)
        speeds = fastest(steps, self.curvatures, limits, closed=self.closed, first=first)
        lifts = np.zeros_like(speeds)
        for _ in range(_MOST_ROUNDS):
            if not (self.relief and (flights := self.relief.flights(speeds, nerve))):
                break
            top, flown, before = limits.top.copy(), lifts, speeds
            lifts = self.relief.lifts(flights)
            for flight in flights:
                top[flight.start] = min(top[flight.start], flight.speed)
            if np.array_equal(top, limits.top) and np.array_equal(lifts == 0.0, flown == 0.0):
                break  # The same limits would give the same speeds.
            limits, grounded = limits._replace(top=top), lifts == 0.0
            pedals = limits._replace(engine=limits.engine * grounded, boost=limits.boost * grounded)
            speeds = fastest(steps, self.curvatures, pedals, closed=self.closed, first=first)
            if np.all(np.abs(speeds - before) <= 0.005 * before):
                break
        return speeds, lifts


def _sectors_between(layout: Layout, gates: Ints) -> Ints:
    sectors, count = layout.sectors, len(layout.centres)
    keys = sectors.source * count + sectors.target
    order = np.argsort(keys, kind="stable")
    return order[np.searchsorted(keys[order], gates[:-1] * count + gates[1:])]


def _overlap(layout: Layout, sectors: Ints) -> int:
    """How many gates of a lap's other end reach far enough beyond both of its ends."""
    spans, reach = layout.sectors.lengths[sectors], _OVERLAP * usual_width(layout)
    needed = max(int(np.searchsorted(np.cumsum(each), reach)) for each in (spans, spans[::-1]))
    return max(needed + 1, _OVERLAP)
