"""The room that a clearance leaves on a route: at its gates, and between them."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, norm, running_total, unit
from .shape import Gates, Shape, ahead, behind

_ALONG_LINK = np.array([0.1, 0.3, 0.5, 0.7, 0.9])  # Where the curve is checked.
_RIGHT = np.array([[1.0], [-1.0]])  # Turns (y, x) into a quarter turn clockwise of (x, y).
_CURVE_SAG = 0.01  # m of the clearance that a curve through the points may lack between them.
_MOST_BULGE = 0.25  # The share of a gate's width that is given up to keep a curve on the road.


class Corridor:
    """A route's edges. Whatever has two rows here has the left edge's first."""

    def __init__(
        self, gates: Gates, widths: Floats, own: Bools, clearance: float, scale: float
    ) -> None:
        """`own` marks the links that belong to the route, and so have edges.

        `scale` is 1 for a full-size car, and less for a model.
        """
        self._sag = _CURVE_SAG * scale
        self._gates, self._widths, self._own, self._clearance = gates, widths, own, clearance
        self._edges = [_Edge(gates, outward, widths, clearance) for outward in (-1.0, 1.0)]

    def bounds(self) -> Floats:
        """(2, gates): the offsets between which a point on a gate keeps the clearance.

        They cross where the road is too narrow.
        """
        bounds = np.tile(self._widths / 2.0 - self._clearance, (2, 1))
        for edge, reach in zip(self._edges, bounds, strict=True):
            for gate, link in edge.nearby(self._own):
                centres = self._gates.centres[gate]
                entries = _entry(
                    edge.outward * self._gates.across[gate],
                    edge.firsts[link] - centres,
                    edge.lasts[link] - centres,
                    self._clearance,
                )
                reach[gate] = np.minimum(reach[gate], entries)
            reach *= edge.outward
        return bounds

    def shortfalls(self, offsets: Floats, links: Bools, curved: Bools | None = None) -> Floats:
        """(2, gates): how far each point must move from each edge for `links` to clear it.

        A car drives a link straight, and a game may draw a curve through the points instead.
        So the links in `curved` must clear the edges both ways.
        """
        shape = Shape(self._gates, offsets)
        ends, bulges = ahead(shape.points), self._bulges(shape)
        moves = np.zeros((2, len(offsets)))
        for edge, move in zip(self._edges, moves, strict=True):
            beside = edge.outward * offsets > 0.0
            # Both ends of a straight link are clear, so only a corner of the edge can be nearer.
            for gate, link in edge.nearby(links):
                distances, along = to_segment(
                    _rows(edge.firsts, gate), _rows(shape.points, link), _rows(ends, link)
                )
                _share(move, beside, link, along, self._clearance - distances)
            if curved is None:
                continue
            towards = np.any(edge.outward * bulges > 0.0, axis=1)
            link = np.flatnonzero(curved & towards & (beside | ahead(beside)))
            # One row for each place along each link.
            along, bulge = np.tile(_ALONG_LINK, len(link)), bulges[link].ravel()
            link = np.repeat(link, len(_ALONG_LINK))
            first, last, start, span = (
                _rows(each, link) for each in (edge.firsts, edge.lasts, shape.points, shape.links)
            )
            curve = start + (span.T * along + span.T[::-1] * _RIGHT * bulge / shape.lengths[link]).T
            inside = np.sign(edge.outward * cross(last - first, curve - first))
            lacking = self._clearance - self._sag - inside * to_segment(curve, first, last)[0]
            _share(move, beside, link, along, lacking)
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
        room = np.maximum(
            np.minimum(self._widths, ahead(self._widths)) - 2.0 * self._clearance, 0.0
        )
        return np.where((np.abs(bulges).max(axis=1) <= _MOST_BULGE * room)[:, None], bulges, 0.0)


class _Edge:
    """One side of a route: a segment for each link."""

    def __init__(self, gates: Gates, outward: float, widths: Floats, clearance: float) -> None:
        self.outward = outward
        """The sign of an offset towards this edge."""
        self.firsts = gates.points(outward * widths / 2.0)
        self.lasts = ahead(self.firsts)
        count = len(widths)
        steps = np.minimum(
            norm(self.lasts - self.firsts), norm(ahead(gates.centres) - gates.centres)
        )
        # Three laps, so that the middle one sees across the seam.
        stations = running_total(np.tile(steps, 3))
        here, reach, own = stations[count : 2 * count], 1.5 * clearance, np.arange(count) + count
        self._from = np.maximum(np.searchsorted(stations, here - reach) - 1, own - count)
        self._stop = np.minimum(np.searchsorted(stations, here + reach, "right"), own + count)

    def nearby(self, links: Bools) -> Iterator[tuple[Ints, Ints]]:
        """In batches, every pair of a gate and one of `links` that may be within the clearance."""
        gate, link = np.arange(len(links)), self._from
        while len(gate):
            wrapped = link % len(links)
            wanted = links[wrapped]
            yield gate[wanted], wrapped[wanted]
            more = link + 1 < self._stop[gate]
            gate, link = gate[more], link[more] + 1


def _rows(points: Floats, indices: Ints) -> Floats:
    """`points[indices]`, stored by columns, which is several times as quick to take and to use."""
    return points.T.take(indices, axis=1).T


def _share(move: Floats, beside: Bools, link: Ints, along: Floats, lacking: Floats) -> None:
    """Make up what is lacking at places along links by the least moves of their two ends.

    A far end on the road's other half is left alone: it may be needed there, as in a chicane.
    """
    short = lacking > 0.0
    link, along = link[short], along[short]
    scaled = lacking[short] / (along**2 + (1.0 - along) ** 2)
    for end, part in ((link, 1.0 - along), ((link + 1) % len(move), along)):
        np.maximum.at(move, end, scaled * part * (beside[end] | (part > 0.5)))


def to_segment(points: Floats, first: Floats, last: Floats) -> tuple[Floats, Floats]:
    """Each point's distance from its segment, and how far along it, from 0 to 1, that is."""
    span, offset = last - first, points - first
    along = np.clip(dot(offset, span) / np.maximum(dot(span, span), 1e-18), 0.0, 1.0)
    gap = offset - (along * span.T).T
    return np.sqrt(dot(gap, gap)), along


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
    return np.where(beside & (entry < entries), entry, entries)
