"""Where the gates between a smooth road's nodes go: close in bends, and far apart on straights."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints
from .curve import Curve
from .easing import Easing
from .links import Links

X, Y, Z, WIDTH, BANK, LINE = range(6)
"""The rows of a table of measures."""

# The odd numbers keep a round shape from lying just between two counts of gates.
_SAG = 1.0 / 163.0  # In widths: how far a sector's sides may be from the curve's.
_HUMP = 1.0 / 397.0  # The same for the height, where a kink shows more.
_TURN = np.radians(7.3)  # From one gate to the next, as is the twist.
_TWIST = 2.03
_FOR_BANK = 0.21  # Gates per width, for each degree of bank at a junction.
_GROWTH = 0.5  # How fast the spacing grows with the distance from a node.
_CLEAR = 1.15  # The room that a mitre is given, over the room that it takes.
_MOST_PER_PIECE = 512
_MOST_GATES = 2_000_000
_STEPS = 12
_T = np.linspace(0.0, 1.0, _STEPS + 1)


@dataclass(frozen=True, eq=False)
class Places:
    """Points between the nodes, link after link and in driving order."""

    link: Ints
    measures: Floats
    """(6, places)."""
    forward: Complexes


def mitres(half_turns: Floats) -> Floats:
    """How much longer than the road is wide a corner's gate is."""
    ratios: Floats = 1.0 / np.maximum(np.cos(half_turns), 0.5)
    return ratios


def places_along(curve: Curve, links: Links, nodes: Floats, curved: Bools, jumps: Bools) -> Places:
    """`nodes` is the nodes' table of measures. Only the links in `curved` get gates."""
    velocities = curve.terms[:, 1:2] + _T * (
        2.0 * curve.terms[:, 2:3] + 3.0 * curve.terms[:, 3:] * _T
    )
    speeds = np.abs(velocities)
    steps = (speeds[:, :-1] + speeds[:, 1:]) / (2.0 * _STEPS)
    turns = np.abs(np.angle(velocities[:, 1:] * velocities[:, :-1].conj()))
    covered = np.zeros(speeds.shape)
    np.cumsum(steps, axis=1, out=covered[:, 1:])
    link, lengths = curve.link, np.bincount(curve.link, covered[:, -1]).astype(np.float64)
    later = np.append(False, link[1:] == link[:-1])  # Pieces that begin within their link.
    for piece in np.flatnonzero(later):
        covered[piece] += covered[piece - 1, -1]
    easing = Easing(nodes[Z:], links, lengths, jumps)
    totals = np.maximum(lengths, 1e-9)[link, None]
    middles = (covered[:, :-1] + covered[:, 1:]) / 2.0

    widths = np.minimum(nodes[WIDTH, links.source], nodes[WIDTH, links.target])[link, None]
    # Beside a much sharper step, a step bends more at that end than its own turn tells.
    peaks, means = turns.copy(), (turns[:, :-1] + turns[:, 1:]) / 2.0
    for part in (peaks[:, :-1], peaks[:, 1:]):
        np.maximum(part, means, out=part)
    sags, needs = peaks * (steps / widths + turns / 2.0), turns / _TURN
    terms = easing.terms[:, :-1, link, None]
    if terms[1:].any():
        flares, eased = _for_easing(terms, middles / totals, widths)
        sags += flares * (steps / totals) ** 2
        needs = np.maximum(needs, eased * steps / totals)
    needs = np.maximum(needs, np.sqrt(sags / (8.0 * _SAG)))
    if links.at_junction.any():  # A branch comes off a banked road in a dip, or over a hump.
        for own, node, away in (
            (links.leads_on, links.source, middles),
            (links.leads_in, links.target, totals - middles),
        ):
            rate = (np.abs(nodes[BANK, node]) * ~own)[link, None] * _FOR_BANK / widths
            needs = np.maximum(needs, rate * steps / np.maximum(away / (4.0 * widths), 1.0) ** 2)
    needs = _graded(needs, steps, middles, totals, curve, links, nodes[WIDTH])

    pieces, t = _spread(needs * curved[link, None], later & curved[link])
    row = np.minimum((t * _STEPS).astype(np.int64), _STEPS - 1)
    part, speed = t * _STEPS - row, speeds[pieces, row]
    speed += (speeds[pieces, row + 1] - speed) * part / 2.0
    along, link = covered[pieces, row] + speed * part / _STEPS, link[pieces]
    if curve.half_turns.any():
        sines = np.abs(np.sin(curve.half_turns))
        room = _CLEAR * nodes[WIDTH] / 2.0 * mitres(curve.half_turns) * sines
        before, after = room[links.source] * links.leads_on, room[links.target] * links.leads_in
        kept = (along >= before[link]) & (along <= (lengths - after)[link])
        pieces, t, along, link = pieces[kept], t[kept], along[kept], link[kept]
    points, velocity = curve.at(pieces, t)
    eased = easing.at(link, along / totals[pieces, 0])
    forward = velocity / np.maximum(np.abs(velocity), 1e-300)
    return Places(link, np.vstack([points.real, points.imag, eased]), forward)


def _for_easing(terms: Floats, shares: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """At each share: an edge's bow in widths, and the gates per link that height and bank need."""
    start, first, square, cube = terms
    height, width, bank = np.abs(2.0 * square + 6.0 * cube * shares)
    twist = np.abs(first[2] + shares * (2.0 * square[2] + 3.0 * cube[2] * shares))
    steepest = np.maximum(np.abs(start[2]), np.abs(terms[:, 2].sum(axis=0)))
    edge = np.radians(bank) * (0.5 / np.cos(np.radians(steepest)) ** 2)
    humps = height / widths + edge
    return width / (2.0 * widths), np.maximum(np.sqrt(humps / (8.0 * _HUMP)), twist / _TWIST)


def _graded(
    needs: Floats,
    steps: Floats,
    middles: Floats,
    totals: Floats,
    curve: Curve,
    links: Links,
    widths: Floats,
) -> Floats:
    """With a few more at the ends of a straight, where the racing line is still turning."""
    spacings = np.where(curve.half_turns != 0.0, widths, np.inf)
    for column, ends, nodes in ((0, 1, links.source), (-1, -1, links.target)):
        outermost = np.diff(curve.link[::ends], prepend=-1)[::ends] != 0
        own = steps[outermost, column] / np.maximum(needs[outermost, column], 1e-12)
        np.minimum.at(spacings, nodes, own)
    spacings = np.maximum(spacings, widths / 2.0)
    allowed = np.minimum(
        spacings[links.source][curve.link, None] + _GROWTH * middles,
        spacings[links.target][curve.link, None] + _GROWTH * (totals - middles),
    )
    raised: Floats = np.maximum(needs, steps / allowed)
    return raised


def _spread(needs: Floats, from_zero: Bools) -> tuple[Ints, Floats]:
    """The piece and the parameter of gates that share out each piece's needs evenly."""
    needs = needs + 1e-9
    totals = needs.sum(axis=1)
    most = min(_MOST_PER_PIECE, max(_MOST_GATES // len(needs), 1))
    parts = np.clip(np.ceil(totals - 0.0137), 1, most).astype(np.int64)
    counts = parts - 1 + from_zero
    pieces = np.repeat(np.arange(len(parts)), counts)
    nth = np.arange(len(pieces)) - np.repeat(np.cumsum(counts) - parts, counts)
    # Piece i runs from i to i + 1 on both scales, so that one search serves them all.
    met = np.append(
        0.0, np.cumsum(needs / totals[:, None], axis=1) + np.arange(len(parts))[:, None]
    )
    places = np.interp(pieces + nth / parts[pieces], met, np.arange(len(met)) / _STEPS)
    return pieces, np.maximum(places - pieces, 0.0)
