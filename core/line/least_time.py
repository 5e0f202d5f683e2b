"""The line of least time between bounds.

Lap time as a function of the line alone has a kink wherever a corner's slowest place moves, and
descent stalls on those. So speed² at each sample is an unknown beside the offsets, and the
vehicle's limits, as in `pace`, are smooth constraints. In driving order each touches only a few
neighbouring unknowns, so every Gauss-Newton step is again one banded solve.

Each gate's turn is spread along an arc. Between close gates that is the path that cars drive.
Between far ones it is only near it, and `quickening` goes on from there.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..level import Vehicle
from ..motion.pace import Limits, elapsed, fastest, limits_of
from ..scale import scale_of
from ..solver.interior import Box, longest_share
from ..solver.shape import Gates, Shape, ahead, behind
from ..solver.terms import Terms

_TOLERANCE = 2e-5  # The share of the time that may be left to gain.
_MOST_ITERATIONS = 120
_LONGEST_STEP = 8.0  # m, or less for a model. A car speeds up and brakes along a longer link.
_DEPTH = 2.0  # In car widths: how far an arc passes inside its corner, at most.
_MOST_STEPS = 12  # Per link. The matrix is as wide as two links' unknowns.
_SMOOTHING = 0.003  # What bending costs, as a share of the time: it rules where grip is to spare.
_STRAIGHT = 1e-3  # rad². A line with less bending * length turns by under 2 degrees in all.
_CAUTION = 0.05  # The search starts this share inside every limit. Nearer, its first steps stall.
_CRAWL = 0.01  # m²/s². The time's slope is infinite at a standstill.
_SHARPNESS = 12.0  # Of the smooth stand-in for the lesser of two lengths.


@dataclass(frozen=True, eq=False)
class Lap:
    """A line to start from, and who drives it on what."""

    gates: Gates
    offsets: Floats
    vehicle: Vehicle
    ends: tuple[float, float]
    """The highest speeds at an open route's ends."""
    ground: Floats
    """(4, gates): each gate's height and tilt, and the grip and the top speed after it."""


@dataclass(frozen=True, eq=False)
class _Limit:
    """One of the vehicle's limits on every step, which holds where `excess` is 0 or less."""

    excess: Floats
    terms: Terms
    """Each step touches three offsets, then speed² at its start and at its end."""
    slopes: Floats
    parts: tuple[Floats, ...] = ()
    """The slopes of the terms whose squares add up to the excess."""


def least_time(lap: Lap, bounds: Floats) -> Floats:
    """The offsets, from a lap on a smooth line."""
    if np.array_equal(*bounds):
        return np.clip(lap.offsets, bounds[0], bounds[1])
    problem = _Problem(lap)
    start = np.empty(problem.count)
    start[problem.offset_at] = offsets = _drawn_in(lap.offsets, bounds, 0.02 * _CAUTION)
    start[problem.square_at] = (1.0 - _CAUTION) * problem.speeds(offsets) ** 2
    barrier = 0.2 * _CAUTION * problem.time / problem.count
    box = Box(problem.bounds(bounds), start, 1e-6, barrier)
    gradient, bands, limits = problem.linearise(box.values)
    slacks = np.maximum(-np.stack([limit.excess for limit in limits]), _CAUTION / 2.0)
    forces = barrier / slacks
    pairs, enough = box.pairs + slacks.size, _TOLERANCE * problem.time
    for _ in range(_MOST_ITERATIONS):
        misfits = np.stack([limit.excess for limit in limits]) + slacks
        pushes = (barrier + forces * misfits) / slacks
        for limit, force, slack, push in zip(limits, forces, slacks, pushes, strict=True):
            gradient += limit.terms.total(limit.slopes * push)
            parts = [(force / slack, limit.slopes), *((2.0 * force, p) for p in limit.parts)]
            limit.terms.add_squares(bands, parts)
        step, gain = box.newton(gradient, bands, barrier)
        slack_step = -misfits - [np.sum(x.slopes * step[x.terms.unknowns], 0) for x in limits]
        force_step = (barrier - forces * slack_step) / slacks - forces
        share = min(box.longest(step), longest_share(slack_step / slacks))
        force_share = longest_share(force_step / forces)
        followed = min(share, force_share, box.advance(step, share, barrier))
        slacks += share * slack_step
        forces += force_share * force_step

        gap = box.gap + float(np.sum(slacks * forces))
        if gap < 20.0 * enough and abs(gain) < 5.0 * enough:
            break
        barrier = max(max(0.3, (1.0 - followed) ** 2) * gap, 10.0 * enough) / pairs
        gradient, bands, limits = problem.linearise(box.values)
    found: Floats = box.values[problem.offset_at]
    return found


class _Problem:
    """The unknowns in driving order: a gate's offset, then speed² along the link that leaves it."""

    def __init__(self, lap: Lap) -> None:
        self.lap = lap
        gates, closed = len(lap.offsets), lap.gates.closed
        shape = Shape(lap.gates, lap.offsets)
        longest = _LONGEST_STEP * scale_of(lap.vehicle.length).metres
        self.pieces = np.clip(np.ceil(shape.lengths / longest), 1, _MOST_STEPS).astype(np.int64)
        if not closed:
            self.pieces[-1] = 1
        firsts = np.cumsum(self.pieces) - self.pieces
        self.link = np.repeat(np.arange(gates), self.pieces)
        """Each sample's link, as `corner` is the gate whose turn it feels."""
        sample = np.arange(len(self.link))
        along = (sample - firsts[self.link]) / self.pieces[self.link]
        self.corner = (self.link + (along > 0.5)) % gates
        from_corner = np.minimum(along, 1.0 - along) * shape.lengths[self.link]
        self.on_arc = from_corner <= _reach(shape.turns, lap.vehicle)[self.corner]
        self.steps = sample if closed else sample[:-1]
        middles, tilts, grips, tops = lap.ground
        heights = middles + tilts * lap.offsets
        grades = (ahead(heights) - heights) / shape.lengths
        tilts = tilts[self.link] + along * (ahead(tilts) - tilts)[self.link]
        self.limits = limits_of(
            lap.vehicle, grades[self.link], tilts, grips[self.link], tops[self.link]
        )
        """Those of the lap, since a move across the road hardly changes the slope ahead."""

        self.offset_at, self.square_at = firsts + np.arange(gates), sample + self.link + 1
        self.count = gates + len(sample)
        self._samples = np.stack([self.steps, (self.steps + 1) % len(sample)])
        ends = (self.link[self.steps] + np.array([[0], [1]])) % gates
        self._ends = Terms(self.offset_at[ends], self.count)
        self._squares = Terms(speed_at := self.square_at[self._samples], self.count)
        around = (self.corner[self._samples][:, None] + np.array([[-1], [0], [1]])) % gates
        self._corners = [
            Terms(np.concatenate([self.offset_at[each], speed_at]), self.count) for each in around
        ]
        self.width = int((self.pieces + np.roll(self.pieces, 1)).max()) + 3
        speeds = np.resize(self.speeds(lap.offsets), len(self.steps) + 1)
        self.time = float(elapsed(self._lengths(shape), speeds)[-1])
        # A straight line has no bending to set a price by. At the price for a bent one, it would
        # bow by metres to start and end on the nearer side of a gate that is askew.
        length = shape.lengths.sum()
        least = _STRAIGHT if shape.bending * length < _STRAIGHT else 1.0
        self.smoothing = _SMOOTHING * self.time / (shape.bending + least / length)

    def speeds(self, offsets: Floats) -> Floats:
        """The highest that the limits allow at each sample."""
        lap = self.lap
        shape = Shape(lap.gates, offsets)
        curvatures = _curvatures(shape, lap.vehicle)[0][self.corner] * self.on_arc
        rows = np.arange(len(self.steps) + 1) % len(self.link)
        limits, (first, last) = Limits(*(each[rows] for each in self.limits)), lap.ends
        speeds = fastest(
            self._lengths(shape),
            curvatures[rows],
            limits,
            closed=lap.gates.closed,
            first=first,
            last=last,
        )
        return speeds[: len(self.link)]

    def _lengths(self, shape: Shape) -> Floats:
        lengths: Floats = (shape.lengths / self.pieces)[self.link[self.steps]]
        return lengths

    def bounds(self, offsets: Floats) -> Floats:
        bounds = np.empty((2, self.count))
        crawl = _CRAWL * scale_of(self.lap.vehicle.length).metres
        bounds[0], bounds[1, self.square_at] = crawl, np.maximum(self.limits.top**2, crawl)
        bounds[:, self.offset_at] = offsets
        if not self.lap.gates.closed:
            ends = self.square_at[[0, -1]]
            bounds[1, ends] = np.clip(np.square(self.lap.ends), crawl, bounds[1, ends])
        return bounds

    def linearise(self, values: Floats) -> tuple[Floats, Floats, list[_Limit]]:
        """The cost's gradient and banded Hessian, and the limits."""
        shape = Shape(self.lap.gates, values[self.offset_at])
        link, samples = self.link[self.steps], self._samples
        squares, lengths = values[self._squares.unknowns], shape.lengths[link]
        steps, growth = lengths / self.pieces[link], shape.stretch[:, link] / lengths
        gradient, bands = np.zeros(self.count), np.zeros((self.width + 1, self.count))

        speeds = np.sqrt(squares)
        times = 2.0 * steps / speeds.sum(axis=0)
        by_square = times / (2.0 * speeds.sum(axis=0) * speeds)
        gradient += self._ends.total(times * growth)
        gradient -= self._squares.total(by_square)
        bands[0] += self._squares.total(1.5 * by_square / squares)
        self._ends.add_squares(bands, [(times, shape.swing[:, link])])
        by_bending, bending_bands = shape.linearise_bending()
        gradient[self.offset_at] += self.smoothing * by_bending
        for k, band in enumerate(bending_bands):
            apart = (np.roll(self.offset_at, -k) - self.offset_at) % self.count
            bands[apart, self.offset_at] += self.smoothing * band

        curvatures, curvature_slopes = _curvatures(shape, self.lap.vehicle)
        gains = (squares[1] - squares[0]) / (2.0 * steps)
        limits = []
        # Speeding up shares the grip at a step's start, and braking that at its end.
        for end, pedal in enumerate((self.limits.drive, -self.limits.brake)):
            corner, tyres = self.corner[samples[end]], pedal[self.steps]
            turning = np.where(curvatures[self.corner] > 0.0, self.limits.left, self.limits.right)
            felt = (self.on_arc / turning)[samples[end]]
            terms = self._corners[end]
            by_gain, by_side = np.zeros((2, *terms.unknowns.shape))
            leaving = corner == link
            by_gain[:2] -= gains * growth * ~leaving
            by_gain[1:3] -= gains * growth * leaving
            by_gain[3], by_gain[4] = -0.5 / steps, 0.5 / steps
            by_side[:3] = felt * squares[end] * curvature_slopes[:, corner]
            by_side[3 + end] = felt * curvatures[corner]
            side = squares[end] * by_side[3 + end]
            push = np.maximum(gains / tyres, 0.0)
            by_push = by_gain * (push > 0.0) / tyres
            slopes = 2.0 * (side * by_side + push * by_push)
            limits.append(_Limit(side**2 + push**2 - 1.0, terms, slopes, (by_side, by_push)))
            if not end:
                power = self.limits.engine[self.steps]
                limits.append(_Limit(gains / power - 1.0, terms, by_gain / power))
        return gradient, bands, limits


def _drawn_in(offsets: Floats, bounds: Floats, share: float) -> Floats:
    """The whole line moved towards the middle until it is a share of the way inside its bounds.

    Clipping alone would leave kinks, which between close gates bring the car almost to a stop.
    """
    middle, room = bounds.mean(axis=0), (bounds[1] - bounds[0]) / 2.0
    reached = np.abs(offsets - middle) / np.where(room > 0.0, room, np.inf)
    inside = (offsets - middle) / np.clip(reached.max(), 1.0, 1.1)
    drawn: Floats = middle + (1.0 - share) * np.clip(inside, -room, room)
    return drawn


def _reach(turns: Floats, vehicle: Vehicle) -> Floats:
    """How far along its links the arc that rounds each corner may begin and end."""
    reach: Floats = _DEPTH * vehicle.width / np.maximum(np.tan(np.abs(turns) / 4.0), 1e-12)
    return reach


def _curvatures(shape: Shape, vehicle: Vehicle) -> tuple[Floats, Floats]:
    """Each gate's turn over the length of its arc, and the slopes of that by three offsets."""
    lengths = np.stack([behind(shape.lengths), shape.lengths])
    ratios = (lengths / (2.0 * _reach(shape.turns, vehicle))) ** _SHARPNESS
    halves = lengths / 2.0 * (1.0 + ratios) ** (-1.0 / _SHARPNESS)
    arcs = halves.sum(axis=0)
    curvatures = shape.turns / arcs
    # The share of the arc that grows with each link. The rest shrinks as the turn grows.
    growing = halves / (1.0 + ratios) / arcs
    by_turn = (1.0 + (1.0 - growing.sum(axis=0)) / np.sinc(shape.turns / (2.0 * np.pi))) / arcs
    return curvatures, shape.slopes(by_turn, *(-curvatures * growing / lengths))
