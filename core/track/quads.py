"""Sectors as side tests: in arrays for batches, and in plain floats for single points."""

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, clamped, cross, dot, norm, rightward, running_total
from ..level import Vec3
from .grid import Grid, gather
from .height import road_height
from .layout import Layout, per_layout
from .routes import NONE

_ROUNDING = 1e-14  # Of the largest coordinate: what an inclusive side lets in.
_SIDES = ("entry", "exit", "left", "right")

Line = tuple[float, float, float]
"""`a`, `b` and `c` of the side test `a x + b y + c`."""


@dataclass(slots=True, eq=False)
class Quad:
    """One sector in plain floats. `u` runs from 0 at its entry gate to 1 at its exit."""

    row: int
    entry: Line
    """Positive ahead of the gate and scaled by its width, as is `exit`."""
    exit: Line
    left: Line
    """The distance inside the edge, as is `right`."""
    right: Line
    bend: float
    """The quadratic term of the inverse bilinear map."""
    entry_station: float
    spanned: float
    """The exit's station less the entry's."""
    corners: list[list[float]]
    height_terms: list[float]
    """Four, unless this very sector has a crease."""
    tilted: bool
    projection: Line
    """The line whose value is the classic metric."""
    start: float
    """The length of all the rows before it: a measure that no branch scales or reverses."""
    length: float
    source: int
    target: int
    nodes: tuple[int, int]
    """The rows of the nodes whose link it is on."""
    route: int
    after: int
    """The row that a car enters next, unless it takes a branch. NONE at a sprint's end."""
    before: int
    ends_lap: bool

    def ahead(self, x: float, y: float) -> tuple[float, float]:
        """The side tests of the entry gate and the exit gate."""
        a0, b0, c0 = self.entry
        a1, b1, c1 = self.exit
        return a0 * x + b0 * y + c0, a1 * x + b1 * y + c1

    def holds(self, x: float, y: float) -> bool:
        a0, b0, c0 = self.entry
        a1, b1, c1 = self.exit
        if not a0 * x + b0 * y + c0 >= 0.0 > a1 * x + b1 * y + c1:
            return False
        a0, b0, c0 = self.left
        a1, b1, c1 = self.right
        return a0 * x + b0 * y + c0 >= 0.0 and a1 * x + b1 * y + c1 >= 0.0

    def along(self, x: float, y: float) -> float:
        """`u`, which beside the road follows the gates' lines."""
        a, b, c = self.entry
        if (entry := a * x + b * y + c) <= 0.0:
            return 0.0
        a, b, c = self.exit
        if (exit_ := a * x + b * y + c) >= 0.0:
            return 1.0
        bend = self.bend
        slope = entry - exit_ - bend
        divisor = slope + math.sqrt(abs(slope * slope + 4.0 * bend * entry))
        return 2.0 * entry / divisor if divisor > 2.0 * entry else 1.0

    def station(self, u: float) -> float:
        return self.entry_station + u * self.spanned

    def metres(self, u: float) -> float:
        """The place in the measure of `start`."""
        return self.start + u * self.length

    @property
    def loses(self) -> bool:
        """Whether it is on a failure path, where progress runs backwards."""
        return self.spanned < 0.0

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

    def height(self, u: float, x: float, y: float) -> float:
        return road_height(self.height_terms, u, self.across(u, x, y) if self.tilted else 0.0)

    def lift(self, x: float, y: float) -> float:
        """How much higher the road is at the point than in its middle."""
        if not self.tilted:
            return 0.0
        u = self.along(x, y)
        return self.height(u, x, y) - road_height(self.height_terms, u, 0.0)

    def centre(self, u: float) -> Vec3:
        x, y, _ = (
            ((a + b) * (1.0 - u) + (c + d) * u) / 2.0
            for a, b, c, d in zip(*self.corners, strict=True)
        )
        return x, y, road_height(self.height_terms, u, 0.0)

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

    def flanks(self, x: float, y: float, reach: float) -> bool:
        """Whether the point is that near the edge on its side: a quick bound on `distance`."""
        a, b, c = self.left
        if a * x + b * y + c < 0.0:
            (ax, ay, _), _, _, (bx, by, _) = self.corners
        else:
            _, (ax, ay, _), (bx, by, _), _ = self.corners
        dx, dy, x, y = bx - ax, by - ay, x - ax, y - ay
        share = (x * dx + y * dy) / (dx * dx + dy * dy or 1.0)
        share = 0.0 if share < 0.0 else 1.0 if share > 1.0 else share
        x, y = x - share * dx, y - share * dy
        return x * x + y * y <= reach * reach

    def misses(self, x0: float, y0: float, x: float, y: float, margin: float) -> bool:
        """True only if all of a straight move is further away than the margin."""
        a, b, c = self.left
        if a * x + b * y + c < -margin and a * x0 + b * y0 + c < -margin:
            return True
        a, b, c = self.right
        if a * x + b * y + c < -margin and a * x0 + b * y0 + c < -margin:
            return True
        half = math.hypot(x - x0, y - y0) / 2.0
        return self.distance((x0 + x) / 2.0, (y0 + y) / 2.0) > margin + half


class Quads:
    """The tables of one geometry's routed sectors. Get them from `quads_of`."""

    def __init__(self, geometry: Layout) -> None:
        sectors = self._sectors = geometry.sectors
        self._topology = geometry.topology
        self._run_off = geometry.track.run_off
        self._rows = np.flatnonzero(sectors.routed)
        corners, source, target = sectors.corners, sectors.source, sectors.target
        self._slack = slack = _ROUNDING * float(np.abs(corners).max(initial=1.0))

        # One line per gate, so that the sectors on both sides of it agree to the last bit.
        gates = _lines(geometry.forward * geometry.widths[:, None], geometry.centres)
        if geometry.topology.main and not geometry.topology.closed:
            first, last = geometry.topology.main[0], geometry.topology.main[-1]
            gates[first, 2] += slack * geometry.widths[first]
            gates[last, 2] -= slack * geometry.widths[last]
        left = _lines(rightward(-sectors.sides[:, 3]), corners[:, 0])
        right = _lines(rightward(-sectors.sides[:, 1]), corners[:, 1])
        left[:, 2] += slack
        right[:, 2] += slack
        spans = geometry.right - geometry.left
        links = geometry.centres[target] - geometry.centres[source]
        spanned = sectors.exit_stations - sectors.entry_stations
        self.sides: Floats = np.stack([gates[source].T, gates[target].T, left.T, right.T]).copy()
        """(4, 3, sectors): the lines of `Quad.entry`, `exit`, `left` and `right`."""
        self.bends = cross(spans[target] - spans[source], links)
        self.entry_stations, self.spanned = sectors.entry_stations, spanned
        # In plan: each gate's centre and half its span, and how those change through each sector.
        frames = np.vstack([geometry.centres.T[:2], (geometry.right - geometry.centres).T[:2]])
        self._frames = gather(frames, source)
        self._drifts = gather(frames, target) - self._frames

        # A branch's links are scaled as its stations are, or a shortcut would lose progress.
        scale = spanned / np.where(sectors.lengths > 0.0, sectors.lengths, 1.0)
        self.projections = _lines(sectors.directions * scale[:, None], geometry.centres[source])
        self.projections[:, 2] += sectors.entry_stations

    def place(
        self, rows: Ints, x: Floats, y: Floats, entry: Floats, exit_: Floats
    ) -> tuple[Floats, Floats]:
        """`Quad.along` and `Quad.across` of points between their sectors' gates.

        `entry` and `exit_` are the side tests of those gates.
        """
        u = self.along(rows, entry, exit_)
        middle_x, middle_y, half_x, half_y = blend(self._frames, self._drifts, rows, u)
        products = (x - middle_x) * half_x + (y - middle_y) * half_y
        return u, products / (half_x * half_x + half_y * half_y)

    def along(self, rows: Ints, entry: Floats, exit_: Floats) -> Floats:
        """The first half of `place`. It works in place, for speed."""
        u = gather(self.bends, rows)
        slope = entry - exit_
        slope -= u
        u *= 4.0
        u *= entry
        u += slope * slope
        slope += np.sqrt(np.abs(u, out=u), out=u)
        np.multiply(entry, 2.0, out=u)
        u /= slope
        return clamped(u, 0.0, 1.0)

    def across(self, rows: Ints, u: Floats, leans: Floats) -> Floats:
        """The second half of `place`, quicker, for points that are in their sectors.

        A point's lean is its left side test less its right. It changes evenly across the road.
        """
        middle, middle_change, half, half_change = self._leans
        across = blend(middle, middle_change, rows, u)
        np.subtract(leans, across, out=across)
        across /= blend(half, half_change, rows, u)
        return across

    @cached_property
    def _leans(self) -> Floats:
        """The lean in the middle of each entry gate, and how far that of its right end exceeds it.

        Each is followed by its change from there to the exit gate.
        """
        a, b, c = self.sides[2] - self.sides[3]
        (x, y, half_x, half_y), (dx, dy, half_dx, half_dy) = self._frames, self._drifts
        vectors = (x, y), (dx, dy), (half_x, half_y), (half_dx, half_dy)
        leans = np.stack([a * each_x + b * each_y for each_x, each_y in vectors])
        leans[0] += c
        return leans

    def heights(self, rows: Ints, points: Floats) -> Floats:
        """`Quad.height` of each point, in the sector that is given for it."""
        return road_height(self._sectors.height_terms[rows].T, *self._place_in(rows, points))

    def lifts(self, rows: Ints, points: Floats) -> Floats:
        """The same for `Quad.lift`."""
        terms, (u, across) = self._sectors.height_terms[rows].T, self._place_in(rows, points)
        return road_height(terms, u, across) - road_height(terms, u, np.zeros_like(u))

    def _place_in(self, rows: Ints, points: Floats) -> tuple[Floats, Floats]:
        x, y = points[:, 0], points[:, 1]
        entry, exit_ = (side(lines, rows, x, y) for lines in self.sides[:2])
        with np.errstate(all="ignore"):  # A faulty sector may have no length or no width.
            return self.place(rows, x, y, np.maximum(entry, 0.0), np.minimum(exit_, 0.0))

    @cached_property
    def each(self) -> list[Quad]:
        """By row. Routed sectors come first, so there are no gaps."""
        sectors, topology, rows = self._sectors, self._topology, self._rows
        sources, targets = sectors.source[rows].tolist(), sectors.target[rows].tolist()
        row_of = {link: row for row, link in enumerate(zip(sources, targets, strict=True))}
        # Sector by sector, so that the numbers which one update reads lie together in memory.
        lines = _as_tuples(self.sides.transpose(2, 0, 1)[rows])
        measures = {
            "bend": self.bends,
            "entry_station": self.entry_stations,
            "spanned": self.spanned,
            "start": running_total(sectors.lengths),
            "length": sectors.lengths,
        }
        numbers = np.column_stack([each[rows] for each in measures.values()]).ravel().tolist()
        columns = {
            "row": rows.tolist(),
            **{name: lines[i :: len(_SIDES)] for i, name in enumerate(_SIDES)},
            **{name: numbers[i :: len(measures)] for i, name in enumerate(measures)},
            "corners": sectors.corners[rows].tolist(),
            "height_terms": [
                each[:4] if each[:4] == each[4:] else each
                for each in sectors.height_terms[rows].tolist()
            ],
            "tilted": sectors.tilted[rows].tolist(),
            "projection": _as_tuples(self.projections[rows]),
            "source": sources,
            "target": targets,
            "nodes": list(
                zip(sectors.from_nodes[rows].tolist(), sectors.to_nodes[rows].tolist(), strict=True)
            ),
            "route": sectors.routes[rows].tolist(),
            "after": [row_of.get((each, topology.next[each]), NONE) for each in targets],
            "before": [row_of.get((topology.prev[each], each), NONE) for each in sources],
            "ends_lap": sectors.ends_lap[rows].tolist(),
        }
        return list(map(Quad, *(columns[each.name] for each in fields(Quad))))

    @cached_property
    def road(self) -> Grid:
        return self.grid(0.0)

    @cached_property
    def road_and_run_off(self) -> Grid:
        return self.grid(self._run_off)

    def grid(self, margin: float) -> Grid:
        """Of the sectors, and all that is within a margin of them."""
        margin += 2.0 * self._slack
        sides = self.sides.transpose(2, 0, 1)[self._rows]
        sides[:, 1] *= -1.0
        lengths = norm(sides)
        sides /= np.where(lengths > 0.0, lengths, 1.0)[..., None]
        return Grid(self._rows, self._sectors.corners[self._rows, :, :2], sides, margin)


def side(lines: Floats, rows: Ints, x: Floats, y: Floats) -> Floats:
    """`a x + b y + c`, in place and in the order in which a single point's test rounds."""
    values, part = gather(lines[0], rows), gather(lines[1], rows)
    values *= x
    part *= y
    values += part
    values += lines[2].take(rows, out=part, mode="wrap")
    return values


def blend(starts: Floats, changes: Floats, rows: Ints, u: Floats) -> Floats:
    """A measure that changes evenly through each sector, at the shares `u` of these."""
    values = gather(changes, rows)
    values *= u
    values += gather(starts, rows)
    return values


def _as_tuples(lines: Floats) -> list[Line]:
    """The lines of a (..., 3) array, in one list."""
    values = iter(lines.ravel().tolist())
    return list(zip(values, values, values, strict=True))


def _lines(normals: Floats, points: Floats) -> Floats:
    """(lines, 3): `a x + b y + c`, exactly zero at each line's point."""
    return np.column_stack([normals, -dot(normals, points)])


@per_layout
def quads_of(geometry: Layout) -> Quads:
    """The tables that all of a geometry's locators and trackers share."""
    return Quads(geometry)
