"""Sectors as side tests: in arrays for batches, and in plain floats for single points."""

import math
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, cross, dot, norm, rightward, running_total
from ..level import Vec3
from .geometry import TrackGeometry
from .grid import Grid
from .routes import NONE

_ROUNDING = 1e-14  # Of the largest coordinate: what an inclusive side lets in.


@dataclass(slots=True, eq=False)
class Quad:
    """One sector in plain floats. `u` runs from 0 at its entry gate to 1 at its exit."""

    row: int
    tests: tuple[float, ...]
    """Four lines `a x + b y + c`, then the bend, the entry station and the stations spanned.

    The entry and exit lines are positive ahead, scaled by their gates' widths. The left and right
    lines are the distance inside. The bend is the quadratic term of the inverse bilinear map.
    """
    corners: list[list[float]]
    projection: list[float]
    """The line whose value is the classic metric."""
    start: float
    """The length of all the rows before it: a measure that no branch scales or reverses."""
    length: float
    source: int
    target: int
    route: int
    after: int
    """The row that a car enters next, unless it takes a branch. NONE at a sprint's end."""
    before: int
    ends_lap: bool

    def ahead(self, x: float, y: float) -> tuple[float, float]:
        """The side tests of the entry gate and the exit gate."""
        a0, b0, c0, a1, b1, c1 = self.tests[:6]
        return a0 * x + b0 * y + c0, a1 * x + b1 * y + c1

    def holds(self, x: float, y: float) -> bool:
        a0, b0, c0, a1, b1, c1, a2, b2, c2, a3, b3, c3, _, _, _ = self.tests
        return (
            a0 * x + b0 * y + c0 >= 0.0 > a1 * x + b1 * y + c1
            and a2 * x + b2 * y + c2 >= 0.0
            and a3 * x + b3 * y + c3 >= 0.0
        )

    def along(self, x: float, y: float) -> float:
        """`u`, which beside the road follows the gates' lines."""
        entry, exit_ = self.ahead(x, y)
        if entry <= 0.0:
            return 0.0
        if exit_ >= 0.0:
            return 1.0
        bend = self.tests[12]
        slope = entry - exit_ - bend
        divisor = slope + math.sqrt(abs(slope * slope + 4.0 * bend * entry))
        return 2.0 * entry / divisor if divisor > 2.0 * entry else 1.0

    def station(self, u: float) -> float:
        return self.tests[13] + u * self.tests[14]

    def projected(self, x: float, y: float) -> float:
        a, b, c = self.projection
        return a * x + b * y + c

    def across(self, u: float, x: float, y: float) -> float:
        """From -1 at the left edge to 1 at the right, and further beside the road."""
        (ax, ay, _), (bx, by, _), (cx, cy, _), (dx, dy, _) = self.corners
        left_x, left_y = ax + u * (dx - ax), ay + u * (dy - ay)
        gate_x, gate_y = bx + u * (cx - bx) - left_x, by + u * (cy - by) - left_y
        squared = gate_x * gate_x + gate_y * gate_y
        return 2.0 * ((x - left_x) * gate_x + (y - left_y) * gate_y) / (squared or 1.0) - 1.0

    def height(self, u: float) -> float:
        entry = self.corners[0][2]
        return entry + u * (self.corners[3][2] - entry)

    def centre(self, u: float) -> Vec3:
        x, y, z = (
            ((a + b) * (1.0 - u) + (c + d) * u) / 2.0
            for a, b, c, d in zip(*self.corners, strict=True)
        )
        return x, y, z

    def distance(self, x: float, y: float) -> float:
        """How far the point is outside."""
        if self.holds(x, y):
            return 0.0
        least = math.inf
        ax, ay, _ = self.corners[3]
        for bx, by, _ in self.corners:
            dx, dy, px, py = bx - ax, by - ay, x - ax, y - ay
            share = (px * dx + py * dy) / (dx * dx + dy * dy or 1.0)
            share = 0.0 if share < 0.0 else 1.0 if share > 1.0 else share
            gap = math.hypot(px - share * dx, py - share * dy)
            if gap < least:
                least = gap
            ax, ay = bx, by
        return least


class Quads:
    """The tables of one geometry's routed sectors. Get them from `quads_of`."""

    def __init__(self, geometry: TrackGeometry) -> None:
        sectors = self._sectors = geometry.sectors
        self._topology = geometry.topology
        self._run_off = geometry.track.run_off
        self._rows = np.flatnonzero(sectors.routed)
        corners, source, target = sectors.corners, sectors.source, sectors.target
        self._slack = slack = _ROUNDING * float(np.abs(corners).max(initial=1.0))

        # One line per gate, so that the sectors on both sides of it agree to the last bit.
        gates = _lines(geometry.forward * geometry.widths[:, None], geometry.centres)
        if geometry.topology.main and not geometry.closed:
            first, last = geometry.topology.main[0], geometry.topology.main[-1]
            gates[first, 2] += slack * geometry.widths[first]
            gates[last, 2] -= slack * geometry.widths[last]
        left = _lines(rightward(-sectors.sides[:, 3]), corners[:, 0])
        right = _lines(rightward(-sectors.sides[:, 1]), corners[:, 1])
        left[:, 2] += slack
        right[:, 2] += slack
        spans = geometry.right - geometry.left
        links = geometry.centres[target] - geometry.centres[source]
        bend = cross(spans[target] - spans[source], links)
        spanned = sectors.exit_stations - sectors.entry_stations
        self.tests: Floats = np.column_stack(
            [gates[source], gates[target], left, right, bend, sectors.entry_stations, spanned]
        ).T.copy()
        """(15, sectors): `Quad.tests`."""

        # A branch's links are scaled as its stations are, or a shortcut would lose progress.
        scale = spanned / np.where(sectors.lengths > 0.0, sectors.lengths, 1.0)
        self.projections = _lines(sectors.directions * scale[:, None], geometry.centres[source])
        self.projections[:, 2] += sectors.entry_stations

    @cached_property
    def each(self) -> list[Quad]:
        """By row. Routed sectors come first, so there are no gaps."""
        sectors, topology, rows = self._sectors, self._topology, self._rows
        links = list(zip(sectors.source[rows].tolist(), sectors.target[rows].tolist(), strict=True))
        row_of = {link: row for row, link in enumerate(links)}
        lap_node = topology.main[0] if topology.closed else NONE
        columns = (
            self.tests.T,
            sectors.corners,
            self.projections,
            running_total(sectors.lengths),
            sectors.lengths,
            sectors.routes,
        )
        return [
            Quad(
                row,
                tuple(tests),
                corners,
                projection,
                start,
                length,
                source,
                target,
                route,
                after=row_of.get((target, topology.next[target]), NONE),
                before=row_of.get((topology.prev[source], source), NONE),
                ends_lap=target == lap_node,
            )
            for row, (
                (source, target),
                tests,
                corners,
                projection,
                start,
                length,
                route,
            ) in enumerate(zip(links, *(column[rows].tolist() for column in columns), strict=True))
        ]

    @cached_property
    def road(self) -> Grid:
        return self._grid(2.0 * self._slack)

    @cached_property
    def road_and_run_off(self) -> Grid:
        return self._grid(2.0 * self._slack + self._run_off)

    def _grid(self, margin: float) -> Grid:
        sides = self.tests[:12].T[self._rows].reshape(-1, 4, 3)
        sides[:, 1] *= -1.0
        lengths = norm(sides)
        sides /= np.where(lengths > 0.0, lengths, 1.0)[..., None]
        return Grid(self._rows, self._sectors.corners[self._rows, :, :2], sides, margin)


def _lines(normals: Floats, points: Floats) -> Floats:
    """(lines, 3): `a x + b y + c`, exactly zero at each line's point."""
    return np.column_stack([normals, -dot(normals, points)])


_SHARED: WeakKeyDictionary[TrackGeometry, Quads] = WeakKeyDictionary()


def quads_of(geometry: TrackGeometry) -> Quads:
    """The tables that all of a geometry's locators and trackers share."""
    if geometry not in _SHARED:
        _SHARED[geometry] = Quads(geometry)
    return _SHARED[geometry]
