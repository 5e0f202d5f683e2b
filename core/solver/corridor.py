"""The room that a clearance leaves on a route: at its gates, and between them."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, running_total
from .shape import Gates, Shape, ahead, behind, in_plan

_ALONG_LINK = np.array([[0.1], [0.3], [0.5], [0.7], [0.9]])  # Where the curve is checked.
_SHORTEST = 1e-9  # m.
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
        self._centres, self._across = in_plan(gates.centres), in_plan(gates.across)
        self._edges = [
            _Edge(self._centres, self._across * widths / 2.0, outward, clearance)
            for outward in (-1.0, 1.0)
        ]
        room = np.minimum(widths, ahead(widths)) - 2.0 * clearance
        self._most_bulge = _MOST_BULGE * np.maximum(room, 0.0)

    def bounds(self) -> Floats:
        """(2, gates): the offsets between which a point on a gate keeps the clearance.

        They cross where the road is too narrow.
        """
        bounds = np.tile(self._widths / 2.0 - self._clearance, (2, 1))
        for edge, reach in zip(self._edges, bounds, strict=True):
            for gate, link in edge.nearby(self._own):
                turned = edge.outward * self._across[gate].conj()
                first = (edge.firsts[link] - self._centres[gate]) * turned
                entries = _entry(first, edge.spans[link] * turned, self._clearance)
                np.minimum.at(reach, gate, entries)
            reach *= edge.outward
        return bounds

    def shortfalls(self, offsets: Floats, links: Bools, curved: Bools | None = None) -> Floats:
        """(2, gates): how far each point must move from each edge for `links` to clear it.

        A car drives a link straight, and a game may draw a curve through the points instead.
        So the links in `curved` must clear the edges both ways.
        """
        shape = Shape(self._gates, offsets)
        points = self._centres + self._across * offsets
        spline = None if curved is None else _Spline(shape, curved, self._most_bulge)
        moves = np.zeros((2, len(offsets)))
        for edge, move in zip(self._edges, moves, strict=True):
            beside, start = edge.outward * offsets > 0.0, points - edge.firsts
            # Most links lie too far inside their segment's line to need a closer look.
            spare = np.minimum(edge.depths(start), edge.depths(start + shape.links))
            spare -= self._clearance
            # Both ends of a straight link are clear, so only a corner of the edge can be nearer.
            for gate, link in edge.nearby(links & (spare < edge.jut)):
                distances, along = _nearest(edge.firsts[gate] - points[link], shape.links[link])
                _share(move, beside, link, along, self._clearance - distances)
            if spline is None:
                continue
            link, curve = spline.bulging(edge.outward, spare, beside | ahead(beside))
            curve += start[link]
            inside = np.sign(edge.depths(curve, link)) * _nearest(curve, edge.spans[link])[0]
            link, along = np.tile(link, len(_ALONG_LINK)), _ALONG_LINK.repeat(len(link))
            _share(move, beside, link, along, self._clearance - self._sag - inside.ravel())
        return moves


class _Spline:
    """A cubic spline through a line's points, along some of its links."""

    def __init__(self, shape: Shape, links: Bools, most_bulge: Floats) -> None:
        self._shape, self._links, self._most_bulge = shape, links, most_bulge
        curvatures = shape.turns / shape.spans
        alone, leaving = 1.5 * curvatures, shape.lengths / (4.0 * shape.spans)
        arriving = 0.5 - leaving
        # Each Jacobi round on the spline's equations halves the error of the curvatures.
        for _ in range(4):
            curvatures = alone - arriving * behind(curvatures) - leaving * ahead(curvatures)
        self._bends = np.array([curvatures, ahead(curvatures)]) * shape.lengths**2
        # No curve bulges further than an arc of its greater curvature does.
        self._reach = np.abs(self._bends).max(axis=0) / 8.0

    def bulging(self, outward: float, spare: Floats, among: Bools) -> tuple[Ints, Complexes]:
        """The links whose curve may bulge outward by more than they have to spare.

        With them comes (places, links): points on each one's curve, seen from its start.
        """
        link = np.flatnonzero(self._links & among & (spare < self._reach))
        t, (tail, head) = _ALONG_LINK, self._bends[:, link]
        rightward = t * (1.0 - t) / 6.0 * (tail * (2.0 - t) + head * (1.0 + t))
        # Between far-apart gates no curve stays on the road, and straight links are what counts.
        counts = np.abs(rightward).max(axis=0) <= self._most_bulge[link]
        counts &= (outward * rightward > 0.0).any(axis=0)
        link, rightward = link[counts], rightward[:, counts]
        return link, self._shape.links[link] * (t - 1j * rightward / self._shape.lengths[link])


class _Edge:
    """One side of a route: a segment for each link."""

    def __init__(
        self, centres: Complexes, halves: Complexes, outward: float, clearance: float
    ) -> None:
        self.outward = outward
        """The sign of an offset towards this edge."""
        self.firsts = centres + outward * halves
        self.spans = ahead(self.firsts) - self.firsts
        count, lengths = len(centres), np.abs(self.spans)
        self._turned = self.spans.conj() * (outward / np.maximum(lengths, _SHORTEST))
        steps = np.minimum(lengths, np.abs(ahead(centres) - centres))
        # Three laps, so that the middle one sees across the seam.
        stations = running_total(np.concatenate([steps] * 3))
        here, reach = stations[count : 2 * count + 1], 1.5 * clearance
        own = np.arange(count)
        first = np.searchsorted(stations, here[:-1] - reach) - count
        stop = np.searchsorted(stations, here[1:] + reach, "right") - count
        self._from, self._stop = (
            np.maximum(first, own + 1 - count),
            np.minimum(stop, own + count + 1),
        )
        self.jut = np.zeros(count)
        """How far inside each segment's line the corners near it lie."""
        for gate, link in self.nearby(np.ones(count, np.bool_)):
            depths = self.depths(self.firsts[gate] - self.firsts[link], link)
            self.jut[link] = np.maximum(self.jut[link], depths)

    def depths(self, points: Complexes, links: Ints | slice = slice(None)) -> Floats:
        """How far inside a segment's line each point is, given from that segment's first end."""
        depths: Floats = (points * self._turned[links]).imag
        return depths

    def nearby(self, links: Bools) -> Iterator[tuple[Ints, Ints]]:
        """In batches, every pair of a gate and one of `links` that may be within the clearance."""
        link = np.flatnonzero(links)
        gate, stop = self._from[link], self._stop[link]
        while len(link):
            yield gate % len(links), link
            more = np.flatnonzero(gate + 1 < stop)
            gate, link, stop = gate[more] + 1, link[more], stop[more]


def _share(move: Floats, beside: Bools, link: Ints, along: Floats, lacking: Floats) -> None:
    """Make up what is lacking at places along links by the least moves of their two ends.

    A far end on the road's other half is left alone: it may be needed there, as in a chicane.
    """
    short = np.flatnonzero(lacking > 0.0)
    if not len(short):
        return
    link, along = link[short], along[short]
    scaled = lacking[short] / (along**2 + (1.0 - along) ** 2)
    for end, part in ((link, 1.0 - along), ((link + 1) % len(move), along)):
        np.maximum.at(move, end, scaled * part * (beside[end] | (part > 0.5)))


def to_segment(points: Floats, first: Floats, last: Floats) -> tuple[Floats, Floats]:
    """Each point's distance from its segment, and how far along it, from 0 to 1, that is."""
    return _nearest(in_plan(points - first), in_plan(last - first))


def _nearest(points: Complexes, spans: Complexes) -> tuple[Floats, Floats]:
    """`to_segment`, for segments that start at the origin."""
    turned = spans.conj()
    along = ((points * turned).real / np.maximum((spans * turned).real, _SHORTEST**2)).clip(
        0.0, 1.0
    )
    return np.abs(points - along * spans), along


def _entry(first: Complexes, span: Complexes, radius: float) -> Floats:
    """Where the X axis first comes within `radius` of a segment, or infinity."""
    entries = np.full(len(first), np.inf)
    for end in (first, first + span):
        depth = radius**2 - end.imag**2
        entry = end.real - np.sqrt(np.abs(depth))
        entries = np.minimum(entries, np.where(depth >= 0.0, entry, np.inf))
    length = np.abs(span)
    side = span * (1.0 / np.maximum(length, _SHORTEST))
    crossing = np.abs(side.imag) > 1e-9
    slope, seen = np.where(crossing, side.imag, 1.0), first.conj() * side
    entry = seen.imag / slope - radius / np.abs(slope)
    along = entry * side.real - seen.real
    beside = crossing & (along >= 0.0) & (along <= length)
    return np.where(beside & (entry < entries), entry, entries)
