"""The room that a clearance leaves on a route: at its gates, and between them."""

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, norm, rightward, running_total, unit
from .shape import Gates, Shape, ahead, behind

_ALONG_LINK = np.array([0.1, 0.3, 0.5, 0.7, 0.9])  # Where the curve is checked.
_MOST_BULGE = 0.25  # The share of a gate's width that is given up to keep a curve on the road.
_OUTWARD = (-1.0, 1.0)  # The sign of an offset towards the left edge, and towards the right.


class Corridor:
    """A route's edges. Whatever has two rows here has the left edge's first."""

    def __init__(self, gates: Gates, widths: Floats, own: Bools, clearance: float) -> None:
        """`own` marks the links that belong to the route, and so have edges."""
        self.gates, self.widths, self.clearance = gates, widths, clearance
        self.edges = [gates.points(outward * widths / 2.0) for outward in _OUTWARD]
        self._near = [self._nearby(edge, own) for edge in self.edges]

    def bounds(self) -> Floats:
        """(2, gates): the offsets between which a point on a gate keeps the clearance.

        They cross where the road is too narrow.
        """
        bounds = []
        for outward, edge, (gate, link) in zip(_OUTWARD, self.edges, self._near, strict=True):
            reach = self.widths / 2.0 - self.clearance
            centres = self.gates.centres[gate]
            entries = _entry(
                outward * self.gates.across[gate],
                edge[link] - centres,
                ahead(edge)[link] - centres,
                self.clearance,
            )
            np.minimum.at(reach, gate, entries)
            bounds.append(outward * reach)
        return np.stack(bounds)

    def shortfalls(self, offsets: Floats, links: Bools, curved: Bools) -> Floats:
        """(2, gates): how far each point must move from each edge for `links` to clear it.

        A car drives a link straight, and a game may draw a curve through the points instead.
        So the links in `curved` must clear the edges both ways.
        """
        shape = Shape(self.gates, offsets)
        ends = ahead(shape.points)
        bulges = self._bulges(shape)
        moves = np.zeros((2, len(offsets)))
        for outward, edge, (gate, link), move in zip(
            _OUTWARD, self.edges, self._near, moves, strict=True
        ):
            # Both ends of a straight link are clear, so only a corner of the edge can be nearer.
            gate, link = gate[links[link]], link[links[link]]
            distances, along = to_segment(edge[gate], shape.points[link], ends[link])
            self._share(move, link, along, self.clearance - distances)

            link = np.flatnonzero(curved & np.any(outward * bulges > 0.0, axis=1))
            first, last = edge[link, None], ahead(edge)[link, None]
            curve = (
                shape.points[link, None]
                + shape.links[link, None] * _ALONG_LINK[:, None]
                + rightward(unit(shape.links[link]))[:, None] * bulges[link, :, None]
            )
            distances, _ = to_segment(curve, first, last)
            lacking = self.clearance - distances * np.sign(
                outward * cross(last - first, curve - first)
            )
            along = np.tile(_ALONG_LINK, len(link))
            self._share(move, np.repeat(link, len(_ALONG_LINK)), along, lacking.ravel())
        return moves

    def _bulges(self, shape: Shape) -> Floats:
        """(links, places): how far right of each link a cubic spline through the points runs."""
        turns = shape.turns
        # Each Jacobi round on the spline's equations halves the error of the curvatures.
        curvatures = turns / shape.spans
        for _ in range(4):
            pulled = behind(shape.lengths * curvatures) + shape.lengths * ahead(curvatures)
            curvatures = (6.0 * turns - pulled) / (4.0 * shape.spans)
        t = _ALONG_LINK
        blend = curvatures[:, None] * (2.0 - t) + ahead(curvatures)[:, None] * (1.0 + t)
        bulges = shape.lengths[:, None] ** 2 * t * (1.0 - t) * blend / 6.0
        # Between far-apart gates no curve stays on the road, and straight links are what counts.
        room = np.maximum(np.minimum(self.widths, ahead(self.widths)) - 2.0 * self.clearance, 0.0)
        return np.where((np.abs(bulges).max(axis=1) <= _MOST_BULGE * room)[:, None], bulges, 0.0)

    @staticmethod
    def _share(move: Floats, link: Ints, along: Floats, lacking: Floats) -> None:
        """Make up what is lacking at places along links by the least moves of their two ends."""
        short = lacking > 0.0
        link, along = link[short], along[short]
        scaled = lacking[short] / (along**2 + (1.0 - along) ** 2)
        np.maximum.at(move, link, scaled * (1.0 - along))
        np.maximum.at(move, (link + 1) % len(move), scaled * along)

    def _nearby(self, edge: Floats, own: Bools) -> tuple[Ints, Ints]:
        """Pairs of a gate and a link that may be within the clearance of each other."""
        count = len(edge)
        centres = self.gates.centres
        steps = np.minimum(norm(ahead(edge) - edge), norm(ahead(centres) - centres))
        # Three laps, so that the middle one sees across the seam.
        stations = running_total(np.tile(steps, 3))
        gate = np.arange(count)
        here, reach = stations[count : 2 * count], 1.5 * self.clearance
        first = np.maximum(np.searchsorted(stations, here - reach) - 1, gate + count // 2)
        stop = np.minimum(np.searchsorted(stations, here + reach, "right"), gate + 2 * count)
        sizes = stop - first
        link = (np.arange(sizes.sum()) + np.repeat(stop - np.cumsum(sizes), sizes)) % count
        return np.repeat(gate, sizes)[own[link]], link[own[link]]


def to_segment(points: Floats, first: Floats, last: Floats) -> tuple[Floats, Floats]:
    """Each point's distance from its segment, and how far along it, from 0 to 1, that is."""
    span, offset = last - first, points - first
    along = np.clip(dot(offset, span) / np.maximum(dot(span, span), 1e-18), 0.0, 1.0)
    return norm(offset - along[..., None] * span), along


def _entry(direction: Floats, first: Floats, last: Floats, radius: float) -> Floats:
    """Where a line through the origin first comes within `radius` of a segment, or infinity."""
    entries = np.full(len(direction), np.inf)
    for end in (first, last):
        depth = radius**2 - cross(direction, end) ** 2
        entry = dot(direction, end) - np.sqrt(np.abs(depth))
        entries = np.minimum(entries, np.where(depth >= 0.0, entry, np.inf))
    side = unit(last - first)
    slope = cross(direction, side)
    crossing = np.abs(slope) > 1e-9
    slope = np.where(crossing, slope, 1.0)
    entry = cross(first, side) / slope - radius / np.abs(slope)
    along = entry * dot(direction, side) - dot(first, side)
    beside = crossing & (along >= 0.0) & (along <= norm(last - first))
    return np.minimum(entries, np.where(beside, entry, np.inf))
