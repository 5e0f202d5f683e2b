"""The centre line of a smooth road in plan: a cubic for each link, or a few at a sharp junction."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints
from .links import Links
from .tangents import Aims, Tangents, tangents

# One cubic that starts further than this from its chord would turn on the spot, so an arc leads in.
_SHARP_JUNCTION = math.radians(60.0)
_SHARP_HEADING = math.radians(100.0)
_CUSP = math.radians(120.0)  # The same at any node, unless the link's other end turns much alike.
_ALIKE = math.radians(90.0)
_GOLDEN = (math.sqrt(5.0) - 1.0) / 2.0


@dataclass(frozen=True, eq=False)
class Curve:
    """Pieces in the order of their links. Points are complex numbers."""

    link: Ints
    terms: Complexes
    """(pieces, 4): the terms in 1, t, t² and t³."""
    headings: Floats
    """Of each node's gate, in radians."""
    half_turns: Floats
    """Half of the turn at each node that is a corner."""

    def at(self, pieces: Ints, t: Floats) -> tuple[Complexes, Complexes]:
        """Points, and the velocities there."""
        start, first, second, third = self.terms.take(pieces, axis=0).T
        third = third * t
        return start + t * (first + t * (second + third)), first + t * (2.0 * second + 3.0 * third)


def curve_through(points: Complexes, widths: Floats, links: Links, aims: Aims) -> Curve:
    """There must be a link."""
    found, count = tangents(points, widths, links, aims), len(points)
    pieces, link = links, np.arange(len(links))
    if arcs := _lead_ins(
        points, widths, links, found, ~np.isnan(aims.given) | (aims.steers != 0.0)
    ):
        counts = np.zeros(len(links), np.int64)
        counts[list(arcs)] = [len(each) for each in arcs.values()]
        places, headings = zip(*(knot for knots in arcs.values() for knot in knots), strict=True)
        pieces, link = links.divided(counts, count), np.repeat(link, counts + 1)
        points, given = np.append(points, places), np.append(aims.given, headings)
        widths = np.append(widths, np.repeat(widths[links.source], counts))
        steers, corners = (
            np.pad(aims.steers, (0, len(places))),
            np.pad(aims.corners, (0, len(places))),
        )
        found = tangents(points, widths, pieces, Aims(given, steers, corners))
    starts = points[pieces.source]
    terms = _cubics(starts, points[pieces.target] - starts, found.leaving, found.arriving)
    return Curve(link, terms, found.headings[:count], found.half_turns[:count])


def _cubics(starts: Complexes, chords: Complexes, a: Floats, b: Floats) -> Complexes:
    """With Hobby's lengths of tangent, which follow a circle where the two angles are equal."""
    sin_a, cos_a, sin_b, cos_b = np.sin(a), np.cos(a), np.sin(b), np.cos(b)
    out, into = cos_a - 1j * sin_a, cos_b + 1j * sin_b
    skew = math.sqrt(2.0) * (sin_a - sin_b / 16.0) * (sin_b - sin_a / 16.0) * (cos_a - cos_b)
    out *= (2.0 + skew) / np.maximum(1.0 + _GOLDEN * cos_a + (1.0 - _GOLDEN) * cos_b, 0.5)
    into *= (2.0 - skew) / np.maximum(1.0 + _GOLDEN * cos_b + (1.0 - _GOLDEN) * cos_a, 0.5)
    shape = out, 3.0 - 2.0 * out - into, out + into - 2.0
    return np.stack([starts, *(chords * each for each in shape)], axis=1)


def _lead_ins(
    points: Complexes, widths: Floats, links: Links, found: Tangents, manual: Bools
) -> dict[int, list[tuple[complex, float]]]:
    """By link, the points and headings of the arcs that swing its ends round towards each other."""
    widest = np.where(np.abs(found.leaving - found.arriving) > _ALIKE, _CUSP, np.inf)
    starts, ends = (
        np.abs(angles)
        > np.where(own, np.where(manual[nodes], _SHARP_HEADING, widest), _SHARP_JUNCTION)
        for angles, own, nodes in (
            (found.leaving, links.leads_on, links.source),
            (found.arriving, links.leads_in, links.target),
        )
    )
    arcs = {}
    for link in np.flatnonzero((starts | ends) & (points[links.source] != points[links.target])):
        a, b = links.source[link], links.target[link]
        share = 0.25 if starts[link] and ends[link] else 0.4
        most = share * abs(points[b] - points[a])
        knots = []
        if starts[link]:
            knots += _arc(points[a], found.headings[a], points[b], min(widths[a], most))
        if ends[link]:
            back = _arc(points[b], found.headings[b] + math.pi, points[a], min(widths[b], most))
            knots += [(point, heading + math.pi) for point, heading in reversed(back)]
        arcs[int(link)] = knots
    return arcs


def _arc(
    start: complex, heading: float, goal: complex, radius: float
) -> list[tuple[complex, float]]:
    """The middle and the end of the arc after which a car faces the goal, with their headings."""
    facing = cmath.rect(1.0, heading)
    side = math.copysign(1.0, ((goal - start) / facing).imag)
    centre = start + 1j * side * radius * facing
    distance, bearing = cmath.polar(goal - centre)
    sweep = (side * (bearing - heading) + math.asin(radius / distance)) % math.tau
    headings = heading + side * sweep / 2.0, heading + side * sweep
    return [(centre - 1j * side * cmath.rect(radius, each), each) for each in headings]
