"""Drawing in the inside of a bend that is too tight for the road's width.

A sector is convex just if neither of its gates reaches the line of the other. So each gate stops
short of where those lines cross.
"""

import numpy as np

from ..arrays import Complexes, Floats
from .links import Links
from .routes import NONE
from .sectors import Sectors

_REACH = 0.9  # The share of the way to that crossing which a gate may take.
_FLARE = 0.25  # How fast a pinched edge comes back out, per metre along the road.


def pinch(
    points: Complexes, forward: Complexes, halves: Floats, sectors: Links, nodes: int
) -> Floats:
    """(2, gates): each gate's reach to the left and to the right, which is `halves` if it fits.

    A branch must not narrow the road that it leaves or joins. So where it would, its nearest gate
    is turned parallel to that road's, in `forward`. The first `nodes` gates are never turned.
    """
    source, target = sectors.source, sectors.target
    sines, entries, exits = _crossings(points, forward, sectors)
    reaches = np.stack([halves, halves])
    if not np.any((entries < halves[source]) | (exits < halves[target])):
        return reaches
    for own, room, junction, other in (
        (sectors.leads_on, entries, source, target),
        (sectors.leads_in, exits, target, source),
    ):
        turned = ~own & (room < halves[junction]) & (other >= nodes)
        forward[other[turned]] = forward[junction[turned]]
    if sectors.at_junction.any():
        sines, entries, exits = _crossings(points, forward, sectors)
    inside = (sines < 0.0).astype(np.int64)
    for ends, rooms in ((source, entries), (target, exits)):
        rows = np.flatnonzero(~(rooms >= halves[ends]))
        np.minimum.at(reaches, (inside[rows], ends[rows]), rooms[rows])
    _flare(reaches, halves, np.abs(points[target] - points[source]), sectors)
    return reaches


def tightness(points: Complexes, forward: Complexes, halves: Floats, sectors: Sectors) -> Floats:
    """How much of its room each sector's inside would take. Over 1, it is pinched."""
    _, entries, exits = _crossings(points, forward, sectors)
    return np.maximum(halves[sectors.source] / entries, halves[sectors.target] / exits)


def _crossings(
    points: Complexes, forward: Complexes, sectors: Links | Sectors
) -> tuple[Floats, Floats, Floats]:
    """The sine of each sector's turn, and how far its two gates may reach to the inside."""
    entry, exit_ = forward[sectors.source].conj(), forward[sectors.target].conj()
    chords = points[sectors.target] - points[sectors.source]
    sines = (entry * exit_.conj()).imag
    scale = _REACH / np.maximum(np.abs(sines), 1e-12)
    rooms = (chords * exit_).real * scale, (chords * entry).real * scale
    # No pinch mends a sector that has no length or runs backwards.
    hopeless = np.minimum(*rooms) <= 0.0
    return sines, np.where(hopeless, np.inf, rooms[0]), np.where(hopeless, np.inf, rooms[1])


def _flare(reaches: Floats, halves: Floats, lengths: Floats, sectors: Links) -> None:
    """Ease each pinch out along its own road, so that the edge has no notch."""
    arriving, leaving = sectors.neighbours(len(halves))
    own = ~sectors.at_junction
    for reach in reaches:
        rows = np.flatnonzero(reach < halves)
        while len(rows):  # Each round takes every pinch a gate further, both ways.
            narrowed = []
            for onward, ends in ((leaving, sectors.target), (arriving, sectors.source)):
                steps = onward[rows]
                allowed, at = reach[rows] + _FLARE * lengths[steps], ends[steps]
                wider = (steps != NONE) & own[steps] & (reach[at] > allowed)
                reach[at[wider]] = allowed[wider]
                narrowed.append(at[wider])
            rows = np.concatenate(narrowed)
