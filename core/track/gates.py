"""A track's gates: one at each node, and those that are derived between them."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, norm, rightward, unit
from .curve import curve_through
from .links import Links
from .pinching import pinch
from .sectors import corners_of, faulty
from .spacing import BANK, WIDTH, X, Y, mitres, places_along
from .tangents import Aims

SHORTEST_LINK = 1e-4
_NOTICEABLE = 0.99  # Of a gate's half.


@dataclass(frozen=True, eq=False, kw_only=True)
class Gates:
    """The nodes' rows come first. The derived ones follow link after link, in driving order."""

    counts: Ints
    """How many derived gates each link has."""
    sectors: Links
    measures: Floats
    """(6, gates): what a node would say there, in the rows that `spacing` names."""
    forward: Floats
    centres: Floats
    halves: Floats
    """(gates, 3): from the middle of each gate to its right end. The road's tilt is their Z."""
    widths: Floats
    pinched: Bools
    seated: Bools | None = None
    """Those that take their height from another road, if there are any."""
    creases: Floats | None = None
    """As `Sectors.creases`."""


def straight_gates(nodes: Floats, links: Links, given: Floats) -> Gates:
    """`nodes` is the nodes' measures, and `given` their headings in radians or else NaN.

    A link that leaves or joins a road too sharply for one sector is curved, as on a smooth track.
    """
    centres = nodes[:3].T.copy()
    forward, free = np.column_stack([np.cos(given), np.sin(given)]), np.isnan(given)
    if free.any():
        np.copyto(forward, _bisectors(centres, links), where=free[:, None])
    gates = Gates(
        counts=np.zeros(len(links), np.int64),
        sectors=links,
        measures=nodes,
        forward=forward,
        centres=centres,
        halves=_half_gates(forward, nodes[WIDTH], nodes[BANK]),
        widths=nodes[WIDTH],
        pinched=np.zeros(len(centres), np.bool_),
    )
    curved = links.at_junction & (links.routes != 0)
    if curved.any():
        curved[curved] = _faulty(gates, curved)
    if not curved.any():
        return gates
    headings = np.arctan2(forward[:, 1], forward[:, 0])
    return _curved_gates(
        nodes,
        links,
        Aims(headings, 0.0 * headings, np.zeros(len(centres), np.bool_)),
        curved,
        np.zeros_like(curved),
    )


def smooth_gates(nodes: Floats, links: Links, aims: Aims, jumps: Bools) -> Gates:
    """`jumps` marks the links that are gaps."""
    if not len(links):
        return straight_gates(nodes, links, aims.given)
    gates = _curved_gates(nodes, links, aims, np.ones(len(links), np.bool_), jumps)
    if not aims.corners.any():
        return gates
    # A corner with too little room for its gate is rounded, which pinching can always make fit.
    dented = np.repeat(np.arange(len(links)), gates.counts + 1)[_faulty(gates)]
    corners = aims.corners.copy()
    corners[links.source[dented]] = corners[links.target[dented]] = False
    if np.array_equal(corners, aims.corners):
        return gates
    return smooth_gates(nodes, links, replace(aims, corners=corners), jumps)


def with_gates(gates: Gates, links: Links, rows: Ints, shares: Floats) -> Gates:
    """With one more at each of these shares of a sector's length. They come in driving order."""
    nodes = len(gates.centres) - int(gates.counts.sum())
    link = np.repeat(np.arange(len(links)), gates.counts + 1)[rows]
    places = nodes + rows - link
    source, target = gates.sectors.source[rows], gates.sectors.target[rows]
    added = places + np.arange(len(places))
    before = np.insert(np.arange(len(gates.centres)), places, source)

    def blended(table: Floats) -> Floats:
        new = table.take(before, axis=0)
        new[added] += (shares * (table[target] - table[source]).T).T
        return new

    def shared(flags: Bools) -> Bools:
        new = flags[before]
        new[added] &= flags[target]
        return new

    counts, halves = gates.counts + np.bincount(link, minlength=len(links)), blended(gates.halves)
    forward, widths = gates.forward.take(before, axis=0), gates.widths[before]
    forward[added], widths[added] = -rightward(unit(halves[added])), 2.0 * norm(halves[added])
    return replace(
        gates,
        counts=counts,
        sectors=links.divided(counts, nodes),
        measures=blended(gates.measures.T).T,
        forward=forward,
        centres=blended(gates.centres),
        halves=halves,
        widths=widths,
        pinched=shared(gates.pinched),
        seated=None if gates.seated is None else shared(gates.seated),
        creases=None if gates.creases is None else blended(gates.creases),
    )


def _curved_gates(nodes: Floats, links: Links, aims: Aims, curved: Bools, jumps: Bools) -> Gates:
    points, count = nodes[X] + 1j * nodes[Y], nodes.shape[1]
    sound = nodes.copy()
    sound[WIDTH] = np.where(nodes[WIDTH] > 1e-12, nodes[WIDTH], 1.0)  # Checks tell of the rest.
    long_enough = np.abs(points[links.target] - points[links.source]) >= SHORTEST_LINK
    curve = curve_through(points, sound[WIDTH], links, aims)
    places = places_along(curve, links, sound, curved & long_enough, jumps)
    counts = np.bincount(places.link, minlength=len(links))
    sectors, measures = links.divided(counts, count), np.hstack([nodes, places.measures])

    facing = np.append(np.exp(1j * curve.headings), places.forward)
    stretch = np.append(mitres(curve.half_turns), np.ones(len(places.link)))
    full = measures[WIDTH] / 2.0 * stretch
    bent = sectors if curved.all() else sectors.only(np.repeat(curved, counts + 1))
    left, right = pinch(measures[X] + 1j * measures[Y], facing, full, bent, count)
    forward = np.stack([facing.real, facing.imag], axis=1)
    per_metre = _half_gates(forward, np.full(len(forward), 2.0), measures[BANK])
    per_metre[:, 2] /= stretch
    return Gates(
        counts=counts,
        sectors=sectors,
        measures=measures,
        forward=forward,
        centres=measures[:3].T + per_metre * ((right - left) / 2.0)[:, None],
        halves=per_metre * ((left + right) / 2.0)[:, None],
        widths=left + right,
        pinched=(full > 0.0) & (np.minimum(left, right) < _NOTICEABLE * full),
    )


def _faulty(gates: Gates, rows: Bools | slice = slice(None)) -> Bools:
    edges = gates.centres - gates.halves, gates.centres + gates.halves
    return faulty(corners_of(*edges, gates.sectors.source[rows], gates.sectors.target[rows]))


def _half_gates(forward: Floats, widths: Floats, banks: Floats) -> Floats:
    halves = np.zeros((len(widths), 3))
    halves[:, 0], halves[:, 1] = forward[:, 1] * (widths / 2.0), -forward[:, 0] * (widths / 2.0)
    if banks.any():
        halves[:, 2] = np.tan(np.radians(banks)) * (widths / 2.0)
    return halves


def _bisectors(centres: Floats, links: Links) -> Floats:
    """Worked out by columns, which numpy does several times as fast as short rows."""
    plan = centres.T[:2]
    spans = plan.take(links.target, axis=1) - plan.take(links.source, axis=1)
    directions = np.zeros((2, len(links) + 1))  # A missing link is the last, which stays zero.
    directions[:, :-1] = unit(spans.T).T
    arriving, leaving = (directions.take(x, axis=1).T for x in links.neighbours(len(centres)))
    forward = arriving + leaving
    lengths = norm(forward)
    # A road that doubles straight back has no bisector, and a lone node has no neighbours.
    if len(odd := np.flatnonzero(lengths < 1e-9)):
        forward[odd] = np.where((norm(leaving[odd]) < 1e-9)[:, None], (1.0, 0.0), leaving[odd])
        lengths[odd] = norm(forward[odd])
    bisectors: Floats = forward / lengths[:, None]
    return bisectors
