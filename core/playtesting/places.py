"""Places along a track's routes, and what an artist calls them."""

import math
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, running_total
from ..level import Node, Vec3
from ..track.layout import Layout
from ..track.section import usual_width
from .results import Place

# In a route's `size`, and degrees.
_NEAR = 1.5
_HAIRPIN = (8.0, 135.0)
_CORNER = (4.0, 35.0)
_APART = (25.0, 0.25)  # Or that share of the route. Names that are further apart say too little.
_SHAPES = ("hairpin", "corner", "bend", "turn", "curve", "chicane")


class Route:
    """The main route or a branch. A place on it is its distance in plan from where that begins."""

    def __init__(self, layout: Layout, index: int) -> None:
        sectors, nodes = layout.sectors, layout.track.nodes
        self.layout, self.index = layout, index
        self.closed = layout.topology.closed and not index
        self.size = max(usual_width(layout), 2.0 * layout.track.vehicle.length)
        """A road's width, or that of a road to race on where this one is a mere lane."""
        self.sectors: Ints = np.flatnonzero(sectors.routes == index)
        self.gates: Ints = np.append(sectors.source[self.sectors], sectors.target[self.sectors[-1]])
        self.along = running_total(sectors.lengths[self.sectors])
        """The place of each gate."""
        self.length = float(self.along[-1])
        own = self.gates < len(nodes)
        self._nodes = [nodes[row] for row in self.gates[own].tolist()]
        self._places = self.along[own]
        self._named = np.flatnonzero([bool(node.name) for node in self._nodes])

    @property
    def name(self) -> str:
        """A branch's own, or words such as "the branch from node 3"."""
        fork = self._nodes[0]
        return (fork.branch and fork.branch.name) or f"the branch from {_called(fork)}"

    def ends_of(self, sector: int) -> tuple[float, float]:
        row = sector - self.sectors[0]
        return float(self.along[row]), float(self.along[row + 1])

    def sector_at(self, place: float) -> int:
        return int(self.sectors[np.searchsorted(self.along[1:-1], place, "right")])

    def points(self, by_gate: Floats, places: Floats) -> Floats:
        """Between the points that the layout has for its gates."""
        return np.column_stack([np.interp(places, self.along, x) for x in by_gate[self.gates].T])

    def stations(self, places: Floats, side: Literal["left", "right"] = "right") -> list[float]:
        """On a gate, `side` chooses the sector. Where a lap ends, the two differ."""
        sectors, rows = self.layout.sectors, np.searchsorted(self.along[1:-1], places, side)
        own = self.sectors[rows]
        shares = (places - self.along[rows]) / np.maximum(sectors.lengths[own], 1e-12)
        entries, exits = sectors.entry_stations[own], sectors.exit_stations[own]
        stations: list[float] = (entries + shares * (exits - entries)).tolist()
        return stations

    def labels(self) -> list[Place]:
        """A fork and a merge belong to the route that the branch hangs on."""
        own = range(bool(self.index), len(self._nodes) - (self.closed or bool(self.index)))
        named = [(self._nodes[row].name, self._places[row]) for row in self._named if row in own]
        if self.index and (branch := self._nodes[0].branch) and branch.name:
            named.append((branch.name, self.length / 2.0))
        places = np.array([place for _, place in named])
        points = self.points(self.layout.centres, places).tolist()
        return [
            Place(name=name, position=(x, y, z), route=self.index, station=station)
            for (name, _), (x, y, z), station in zip(
                named, points, self.stations(places), strict=True
            )
        ]

    def frame(self, start: float, end: float) -> tuple[Vec3, float]:
        """The middle of that part, and how far from there it reaches."""
        points = self.points(self.layout.centres, self._wrapped(np.linspace(start, end, 17)))
        x, y, z = points[8].tolist()
        return (x, y, z), float(np.linalg.norm(points - points[8], axis=1).max()) + self.size

    def holds(self, start: float, end: float, places: Floats) -> Bools:
        """Whether each place is in that part. On a circuit it may run over the line."""
        past = self._wrapped(places - start)
        return (past >= 0.0) & (past <= end - start)

    def at(self, place: float) -> str:
        """Words such as "at Harbour", "between Harbour and Tunnel" or "at node 5 on Shortcut"."""
        place = float(self._wrapped(np.array(place)))
        row, named = self._nearest(place), self._named
        near = self._gaps(place)[row] <= _NEAR * self.size
        if near and self._nodes[row].name:
            return f"at {self._nodes[row].name}{self._on}"
        after = int(np.searchsorted(self._places[named], place))
        if 0 < after < len(named) or (self.closed and len(named)):
            first, last = (self._nodes[named[each % len(named)]] for each in (after - 1, after))
            ends = self._places[named[[after - 1, after % len(named)]]]
            apart = (ends[1] - ends[0]) % self.length
            if first is not last and apart <= max(_APART[0] * self.size, _APART[1] * self.length):
                return self._between(first, last)
        if near:
            return f"at {_called(self._nodes[row])}{self._on}"
        after = min(max(int(np.searchsorted(self._places, place)), 1), len(self._nodes) - 1)
        return self._between(self._nodes[after - 1], self._nodes[after])

    def over(self, start: float, end: float) -> tuple[str, float, float]:
        """Words for as much of that part as lies between two nodes, and the ends of what they name.

        So what is true of the whole part is true of the words. Named nodes come first.
        """
        places = start + self._wrapped(self._places - start + 1e-6 * self.size) - 1e-6 * self.size
        inside = np.flatnonzero((places >= start - 1e-6 * self.size) & (places <= end + 1e-6))
        inside = inside[np.argsort(places[inside], kind="stable")]
        for rows, least in ((inside[np.isin(inside, self._named)], 0.6), (inside, 0.3)):
            if len(rows) > 1 and places[rows[-1]] - places[rows[0]] > least * (end - start):
                words = self._between(self._nodes[rows[0]], self._nodes[rows[-1]])
                return words, float(places[rows[0]]), float(places[rows[-1]])
        node = self._nodes[self._nearest((start + end) / 2.0)]
        return f"near {_called(node)}{self._on}", start, end

    def node_near(self, place: float) -> str:
        """Words such as "Harbour" or "node 5"."""
        return _called(self._nodes[self._nearest(place)])

    def bend(self, place: float) -> str | None:
        """Words such as "the hairpin" or "the corner at node 5", if the road turns so much here."""
        around = place + self.size * np.linspace(-2.0, 2.0, 9)
        if self._turns(around, _HAIRPIN[0]).max() >= _HAIRPIN[1]:
            shape = "hairpin"
        elif self._turns(around[2:-2], _CORNER[0]).max() >= _CORNER[1]:
            shape = "corner"
        else:
            return None
        # The sharpest part, and of parts that are alike, the nearest.
        sharpness = self._turns(around, 2.0) * (1.0 - 0.1 * np.abs(around - place) / self.size)
        node = self._nodes[self._nearest(float(around[sharpness.argmax()]))]
        if shape == "hairpin" and node.name.lower() in ("", shape) and self._hairpins == 1:
            return f"the hairpin{self._on}"
        if any(word in _SHAPES for word in node.name.lower().split()):
            return f"{node.name}{self._on}"
        return f"the {shape} at {_called(node)}{self._on}"

    def spot(self, place: float) -> str:
        """As `at`, but by the bend if there is one."""
        return f"in {bend}" if (bend := self.bend(place)) else self.at(place)

    @property
    def _on(self) -> str:
        return f" on {self.name}" if self.index else ""

    def _between(self, first: Node, last: Node) -> str:
        if first.name or last.name:
            return f"between {_called(first)} and {_called(last)}{self._on}"
        return f"between nodes {first.id} and {last.id}{self._on}"

    def _wrapped(self, places: Floats) -> Floats:
        return places % self.length if self.closed else places

    def _gaps(self, place: float) -> Floats:
        """From each node."""
        gaps: Floats = np.abs(self._wrapped(self._places - place))
        return np.minimum(gaps, self.length - gaps) if self.closed else gaps

    def _nearest(self, place: float) -> int:
        """A node with a name stands for the unnamed ones close round it."""
        gaps, named = self._gaps(place), self._named
        if len(named) and gaps[named].min() <= max(gaps.min(), _NEAR * self.size):
            return int(named[gaps[named].argmin()])
        return int(gaps.argmin())

    @cached_property
    def _turned(self) -> Floats:
        """The degrees turned on coming into each sector, since the last one of the lap before."""
        ahead = self.layout.sectors.directions[self.sectors]
        behind = np.roll(ahead, 1, axis=0)
        turns = np.degrees(np.arctan2(cross(behind, ahead), dot(behind, ahead)))
        turns[0] *= self.closed
        return np.cumsum(turns)

    def _turns(self, places: Floats, sizes: float) -> Floats:
        """The degrees that the road turns over that many sizes about each place."""
        reach = min(sizes * self.size, self.length / 3.0) / 2.0
        ends = np.stack([places - reach, places + reach])
        rows = np.searchsorted(self.along[1:-1], self._wrapped(ends), "right")
        laps = np.floor(ends / self.length) * self.closed
        before, after = self._turned[rows] + laps * self._turned[-1]
        turns: Floats = np.abs(after - before)
        return turns

    @cached_property
    def _hairpins(self) -> int:
        places = np.linspace(0.0, self.length, min(math.ceil(self.length / self.size), 10_000) * 2)
        sharp = self._turns(places, _HAIRPIN[0]) >= _HAIRPIN[1]
        return len(runs(sharp.tolist(), closed=self.closed))


def routes_of(layout: Layout) -> list[Route]:
    return [Route(layout, index) for index in range(len(layout.topology.branches) + 1)]


def runs(flags: list[bool], *, closed: bool) -> list[range]:
    """Each run of true ones. In a closed list, the last may go on beyond the end."""
    edges = np.flatnonzero(np.diff([0, *map(int, flags), 0])).tolist()
    found = [range(*each) for each in zip(edges[::2], edges[1::2], strict=True)]
    if closed and len(found) > 1 and flags[0] and flags[-1]:
        return [*found[1:-1], range(found[-1].start, len(flags) + found[0].stop)]
    return found


def _called(node: Node) -> str:
    return node.name or f"node {node.id}"
