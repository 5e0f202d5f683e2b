"""The driveline's quads: the track's sectors, joined or cut to the length that the AI expects.

It looks ten quads ahead, and knows a bend by the angle between two. So with a smooth track's short
sectors it would never brake, and with a hand-drawn one's long sectors it would aim across corners.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ....arrays import Floats, norm, running_total
from ....track.layout import Layout
from ....track.section import JUMP, stretches

_LENGTH = 12.0  # Metres.
_ASIDE = 0.06  # Widths by which a quad's edge may miss the road's.
_ABOVE = 0.25  # And metres, in height.
_TIGHT = 0.7  # The widest that a quad may be, in radii of its bend.
_NARROWEST = 6.0  # Metres to which it is narrowed for that.


@dataclass(frozen=True, slots=True)
class Quad:
    corners: Floats
    """(4, 3), as a sector's."""
    route: int
    source: int | None
    """The row of its entry gate, unless it begins inside a sector."""
    target: int | None
    stations: tuple[float, float]
    jump: bool

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=0))


class _Run(NamedTuple):
    """Sectors that follow each other."""

    first: int
    last: int


def quads_of(layout: Layout) -> list[Quad]:
    """The main route's from the start line, and then each branch's."""
    sectors, jumps = layout.sectors, stretches(layout, "span") == JUMP
    quads = []
    for first, last in _runs(layout):
        entry, exit_ = sectors.corners[first, :2], sectors.corners[last, :1:-1]
        length = math.dist(entry.mean(axis=0), exit_.mean(axis=0))
        count = 1 if jumps[first] else max(round(length / _LENGTH), 1)
        shares = np.linspace(0.0, 1.0, count + 1)
        rungs = [(1.0 - share) * entry + share * exit_ for share in shares]
        ends = sectors.entry_stations[first], sectors.exit_stations[last]
        stations = np.interp(shares, (0.0, 1.0), ends).tolist()
        gates = [int(sectors.source[first]), *[None] * (count - 1), int(sectors.target[last])]
        quads += [
            Quad(
                np.concatenate([rungs[a], rungs[b][::-1]]),
                int(sectors.routes[first]),
                gates[a],
                gates[b],
                (stations[a], stations[b]),
                bool(jumps[first]),
            )
            for a, b in pairwise(range(count + 1))
        ]
    return quads


def narrowed(quads: list[Quad]) -> Floats:
    """(quads, 4, 3): their corners, drawn in from the inside of each tight bend.

    The AI aims as far ahead as a quad is wide, so it would drive across a wide hairpin's infield,
    and miss the check line there.
    """
    corners = []
    for _, group in groupby(quads, lambda each: each.route):
        route = np.array([each.corners for each in group])
        rungs = np.concatenate([route[:, :2], route[-1:, :1:-1]])
        spans, steps = rungs[:, 1] - rungs[:, 0], np.diff(rungs.mean(axis=1), axis=0)
        along, widths = running_total(norm(steps)), norm(spans)
        headings = np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))
        middles = (along[:-1] + along[1:]) / 2.0
        behind, ahead = (np.interp(along + each, middles, headings) for each in (-widths, widths))
        radii = 2.0 * widths / np.abs(ahead - behind).clip(1e-9)
        trims = np.maximum(1.0 - np.maximum(_TIGHT * radii, _NARROWEST) / widths, 0.0)
        trims[[0, -1]] = 0.0  # Other quads share these.
        rungs[:, 0] += (trims * (ahead > behind))[:, None] * spans
        rungs[:, 1] -= (trims * (ahead < behind))[:, None] * spans
        corners.append(np.concatenate([rungs[:-1], rungs[1:, ::-1]], axis=1))
    return np.concatenate(corners)


def _runs(layout: Layout) -> Iterator[_Run]:
    """Each becomes one quad, or is one long sector.

    A jump's gap is one quad, since a rescue puts a kart on the quad before the one that it was on.
    """
    sectors, jumps = layout.sectors, stretches(layout, "span") == JUMP
    junctions = {path[end] for path in layout.topology.branches for end in (0, -1)}
    first, count = 0, int(np.count_nonzero(sectors.routed))
    for row in range(1, count):
        if (
            sectors.routes[row] != sectors.routes[first]
            or int(sectors.source[row]) in junctions
            or sectors.ends_lap[row - 1]
            or jumps[row] != jumps[first]
            or not (jumps[row] or _is_one_quad(layout, slice(first, row + 1)))
        ):
            yield _Run(first, row - 1)
            first = row
    yield _Run(first, count - 1)


def _is_one_quad(layout: Layout, rows: slice) -> bool:
    along, corners = np.cumsum(layout.sectors.lengths[rows]), layout.sectors.corners[rows]
    if along[-1] > _LENGTH:
        return False
    entry, exits = corners[0, :2], corners[:, :1:-1]
    misses = exits - entry - (along / along[-1])[:, None, None] * (exits[-1] - entry)
    aside = _ASIDE * math.dist(*entry)
    return bool(np.abs(misses[..., :2]).max() <= aside and np.abs(misses[..., 2]).max() <= _ABOVE)
