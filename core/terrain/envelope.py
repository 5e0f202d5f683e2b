"""The lowest and the highest that the ground may be, at any place.

From each edge of each road, a cut may rise and a fill may fall at the chosen slope. The ground must
lie under all the cuts and over all the fills. Where two roads leave no room for that, the slope is
steepened by just enough, which takes the ground evenly from one to the other.

Sizes here are shares of the road's usual width.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, norm, smoothstep
from ..track.section import BRIDGE, JUMP, TUNNEL
from .works import End, Works, outward

LEVEL, ROUNDED = 0.12, 0.32
"""Beside a road the ground is level this far, and has curved into its slope by this far."""
FOOT = 0.06
"""So much stays level even at the foot of a wall, whose faces would otherwise lean on the road."""
_WALL = 12.0  # The steepest slope.
_STOREY = 0.25  # A road that is this much lower is another road.
_BEHIND = 6.0  # An edge counts for little behind itself, or a bank would tilt the ground beside it.
_HOLLOW, _HOLLOW_BY = 0.016, 0.3  # Under the road the ground dips so far, by so far in.
_END_REACH = 8.0  # The road this far before an end holds back its earthworks from what follows.
_STEEPER = {BRIDGE: 0.8, JUMP: 8.0, TUNNEL: 0.4}  # Past an end, a slope is so much steeper.
_UNBOUNDED = 1e4  # A limit this far off is none.
_BLOCK = 160  # Points that are worked out together.


class Limits(NamedTuple):
    """For each point, in metres."""

    low: Floats
    high: Floats
    distance: Floats
    """In plan, to the nearest road's outline."""
    width: Floats
    """That road's."""


class Envelope:
    def __init__(self, works: Sequence[Works], slope: float) -> None:
        """`slope` is a rise over a run."""
        self._slope = slope
        beds = [bed for each in works for bed in (each.ground, each.decks)]
        on_ground = [True, False] * len(works)
        self._edges = np.concatenate([each.edges for each in works])
        self._filled = np.repeat(on_ground, [len(each.edges) for each in beds])
        self._widths = np.concatenate([np.full(len(each.edges), each.width) for each in works])
        self._outward, self._middles = outward(self._edges), self._edges.mean(axis=1)
        self._lengths = norm(self._edges[:, 1] - self._edges[:, 0])
        self._beds = np.concatenate([each.triangles for each in works])
        self._filled_beds = np.repeat(on_ground, [len(each.triangles) for each in beds])
        self._boxes = self._beds[..., :2].min(axis=1), self._beds[..., :2].max(axis=1)
        self._ends = [(end, self._before(end)) for each in works for end in each.ends]
        self._free = np.ones(len(self._edges), np.bool_)
        for _, held in self._ends:
            self._free &= ~held

    def at(self, points: Floats) -> Limits:
        """`points` is (points, 2)."""
        found = np.empty((4, len(points)))
        everything = (np.arange(len(each)) for each in (points, self._edges, self._beds))
        for rows, edges, beds in self._blocks(points, *everything):
            found[:, rows] = self._limits(points[rows], edges, beds)
        return Limits(*found)

    def _before(self, end: End) -> Bools:
        offsets, width = self._middles - end.place, end.section.width
        near: Bools = np.linalg.norm(offsets, axis=1) < _END_REACH * width
        return near & (dot(offsets, end.onward) < LEVEL * width)

    def _blocks(
        self, points: Floats, rows: Ints, edges: Ints, beds: Ints
    ) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Points that lie together, with only the edges and the beds that can matter to them."""
        own = points[rows]
        least, most = own.min(axis=0), own.max(axis=0)
        edges = self._relevant(edges, (least + most) / 2.0, float(norm(most - least)) / 2.0)
        beds = beds[((self._boxes[0][beds] <= most) & (self._boxes[1][beds] >= least)).all(axis=1)]
        if len(rows) <= _BLOCK:
            yield rows, edges, beds
            return
        order = np.argpartition(own[:, np.argmax(most - least)], len(rows) // 2)
        for half in np.split(rows[order], [len(rows) // 2]):
            yield from self._blocks(points, half, edges, beds)

    def _relevant(self, edges: Ints, centre: Floats, radius: float) -> Ints:
        """An edge that is further off than another matters only if its height makes up for that."""
        middles, filled = self._middles[edges], self._filled[edges]
        distances = norm(middles[:, :2] - centre)
        kept = np.zeros(len(edges), np.bool_)
        for among in (filled, ~filled):
            rivals = np.flatnonzero(self._free[edges] & (filled | among))
            if not len(rivals):
                kept |= among
                continue
            rival = rivals[distances[rivals].argmin()]
            reach = distances[rival] + 2.0 * radius + self._widths[edges]
            rise = np.abs(middles[:, 2] - middles[rival, 2])
            kept |= among & (distances < reach + rise / self._slope)
        return edges[kept]

    def _limits(self, points: Floats, edges: Ints, beds: Ints) -> Limits:
        """Tables here are (points, edges)."""
        start, end, (out_x, out_y) = *self._edges[edges].swapaxes(0, 1), self._outward[edges].T
        x, y = points[:, :1] - start[:, 0], points[:, 1:] - start[:, 1]
        across, along = x * out_x + y * out_y, y * out_x - x * out_y
        within = along.clip(0.0, self._lengths[edges])
        heights = start[:, 2] + within * ((end - start)[:, 2] / self._lengths[edges])
        distances = np.sqrt(across**2 + (along - within) ** 2)
        each, nearest = np.arange(len(points)), distances.argmin(axis=1)
        distance, width = distances[each, nearest], self._widths[edges][nearest]
        level = heights[each, nearest]

        facing = distances - _BEHIND * np.minimum(across, 0.0)
        low, high = self._slopes(points, edges, heights, facing, width)
        depth = distance / (_HOLLOW_BY * width)
        bed, filled = self._bed(points, beds)
        # From a bank's low edge the ground goes on level at first: a fold there would stand out.
        own = np.isfinite(bed) & (filled == self._filled[edges][nearest])
        dip = np.where(own, np.maximum(bed - level, 0.0), 0.0) * np.clip(1.5 * (1.0 - depth), 0, 1)
        bed -= dip + _HOLLOW * width * depth * np.minimum(depth + 0.5, 1.0)
        high = np.where(filled, bed, np.minimum(high, bed))

        walled = heights < (high - _STOREY * width)[:, None]
        walled[each, np.where(self._filled[edges], distances, np.inf).argmin(axis=1)] = True
        walls = heights + _WALL * np.maximum(distances - FOOT * self._widths[edges], 0.0)
        high = np.minimum(high, np.where(walled, walls, np.inf).min(axis=1))
        low = np.where(filled, high, np.clip(low, high - _UNBOUNDED * width, high))
        return Limits(low, high, distance, width)

    def _slopes(
        self, points: Floats, edges: Ints, heights: Floats, distances: Floats, width: Floats
    ) -> tuple[Floats, Floats]:
        fills, cuts = distances + np.where(self._filled[edges], 0.0, 1e12), distances.copy()
        for end, before in self._ends:
            if (held := before[edges]).any():
                (cuts if end.span == TUNNEL else fills)[:, held] += self._held_back(points, end)
        each, slope = np.arange(len(points)), np.full((len(points), 1), self._slope)
        for _ in range(8):  # Newton's method, on the two edges that are most at odds.
            floors, ceilings = heights - slope * fills, heights + slope * cuts
            upper, lower = floors.argmax(axis=1), ceilings.argmin(axis=1)
            low, high = floors[each, upper], ceilings[each, lower]
            run = fills[each, upper] + cuts[each, lower] + 1e-6 * width
            if (low < high + 1e-4 * width).all():
                break
            slope[:, 0] += np.maximum(low - high, 0.0) / run
        # The level strips take room from the slopes. Where there is too little, each road keeps
        # more of its own strip the nearer it is.
        extra = slope[:, 0] - self._slope
        fill, cut = (
            width * (self._slope * _berm(x, LEVEL, ROUNDED) + extra * _berm(x, 0.0, LEVEL))
            for x in (fills.min(axis=1) / width, cuts.min(axis=1) / width)
        )
        low, high = low + fill, high - cut
        shared = high + np.maximum(low - high, 0.0) * cuts[each, lower] / run
        return np.minimum(low, shared), shared

    def _held_back(self, points: Floats, end: End) -> Floats:
        """(points, 1): how much further off the road before an end counts as being."""
        section, offsets = end.section, points - end.place[:2]
        beyond = np.maximum(dot(offsets, end.onward) - FOOT * section.width, 0.0)
        aside = (np.abs(cross(offsets, end.onward)) - end.half) / section.width
        held: Floats = _STEEPER[end.span] * beyond * smoothstep((5.0 - aside) / 4.0)
        if end.span == TUNNEL:  # The ground climbs over the tube within the portal's depth.
            wing = np.maximum(aside * section.width - section.shoulder - section.portal, 0.0)
            climb = smoothstep(
                (beyond - (LEVEL - FOOT) * section.width) / (section.portal + 1.5 * wing)
            )
            climb *= smoothstep((2.5 - aside) / 2.25)
            held += climb * (section.headroom + section.lining) / self._slope
        return held.reshape(-1, 1)

    def _bed(self, points: Floats, beds: Ints) -> tuple[Floats, Bools]:
        """The lowest bed at each point, or infinity, and whether any there lies on the ground."""
        triangles = self._beds[beds]
        a, b, c = (triangles[:, i, :2] - points[:, None] for i in range(3))
        areas = np.stack([cross(b, c), cross(c, a), cross(a, b)])
        total = areas.sum(axis=0)
        inside = areas.min(axis=0) >= -1e-6 * total
        heights = (areas * triangles[:, :, 2].T[:, None]).sum(axis=0) / total.clip(1e-30)
        lowest = np.where(inside, heights, np.inf).min(axis=1, initial=np.inf)
        return lowest, (inside & self._filled_beds[beds]).any(axis=1)


def _berm(distances: Floats, level: float, rounded: float) -> Floats:
    """How much of a distance from the road is taken up before the slope begins."""
    curved = np.clip(distances - level, 0.0, rounded - level)
    taken: Floats = np.minimum(distances, rounded)
    return taken - curved**2 / (2.0 * (rounded - level))
