"""A tunnel: a lit tube, with a block at each mouth that holds the hill back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats
from ..materials import CONCRETE, LAMP, STONE
from ..mesh import Mesh
from ..track.roadway import Roadway
from ..track.section import TUNNEL
from .edges import LEFT, RIGHT, SIDES, UP, Edges, Rungs
from .solids import boxes, ends, prism, sheet
from .verges import underside

_ARCH = np.linspace(0.0, np.pi, 15)
_LAMP, _LAMP_SPACING = (0.06, 0.3, 0.012), 0.8  # In road widths.
_PROUD = 0.025  # In road widths: how far a portal's rim and coping stand out.


def portals(road: Roadway) -> Floats:
    """(portals, 2): the distances between which each lies, in order."""
    rows, depth = np.flatnonzero(road.spans == TUNNEL), road.section.portal
    gates = road.gates[:, rows]
    entries, exits = np.bincount(gates.ravel())[gates] == 1
    begins = np.append(road.driven[rows[entries]], road.driven[rows[exits] + 1] - depth)
    return np.column_stack([np.sort(begins), np.sort(begins) + depth])


def in_portal(edges: Edges) -> Bools:
    """Which of a tunnel's pieces are in the block at a mouth."""
    begins, stops = portals(edges.road).T
    return np.searchsorted(begins, edges.middles) > np.searchsorted(stops, edges.middles)


def tunnels(edges: Edges) -> Iterator[Mesh]:
    road, section = edges.road, edges.road.section
    inside = road.spans[edges.rows] == TUNNEL
    if not inside.any():
        return
    edges, depth = edges.only(inside), section.deck
    for side in SIDES:
        own = edges.only(edges.free[side])
        outline = (0.0, 0.0), (section.shoulder, 0.0), (section.shoulder, -depth), (0.0, -depth)
        rails = [own.rungs.beside(side, *each) for each in outline]
        yield from prism(own, side, rails, [CONCRETE] * 3)
    yield from underside(edges, depth)
    at_mouth = in_portal(edges)
    yield from _tube(edges.only(~at_mouth))
    yield from _portal(edges.only(at_mouth))
    at = edges.at(edges.spread(_LAMP_SPACING * road.width, section.portal)[1])
    crowns = _vault(at, road, 0.0)[len(_ARCH) // 2]
    yield boxes(road, at, crowns, [each * road.width for each in _LAMP], LAMP)


def _vault(rungs: Rungs, road: Roadway, beyond: float) -> list[Floats]:
    """The arch from left to right, so far outside the bore."""
    out, half = road.section.shoulder + beyond, road.section.headroom / 2.0
    left, right = (rungs.beside(side, out, half) for side in SIDES)
    middle, rise = (left + right) / 2.0, (half + beyond) * UP
    return [middle + np.cos(each) * (left - middle) + np.sin(each) * rise for each in _ARCH]


def _shell(
    edges: Edges, beyond: float, depth: float, *, inward: bool = False
) -> tuple[list[Floats], list[Mesh]]:
    """Rails from the foot of the left wall to that of the right, and the faces on them.

    A wall is left out where another road joins.
    """
    road = edges.road
    vault, out = _vault(edges.rungs, road, beyond), road.section.shoulder + beyond
    left, right = (edges.rungs.beside(side, out, -depth) for side in SIDES)
    bands = ((left, vault[0]), vault, (vault[-1], right))
    keeps, start = (edges.free[LEFT], None, edges.free[RIGHT]), 20.0 * road.width + 100.0 * beyond
    return [left, *vault, right], [
        sheet(edges, x, CONCRETE, start=start + 3.0 * i * road.width, mirrored=inward, keep=keep)
        for i, (x, keep) in enumerate(zip(bands, keeps, strict=True))
    ]


def _tube(edges: Edges) -> Iterator[Mesh]:
    section = edges.road.section
    yield from _shell(edges, 0.0, section.deck, inward=True)[1]
    yield from _shell(edges, section.lining, section.deck)[1]


def _portal(edges: Edges) -> Iterator[Mesh]:
    """A block of stone. The tube comes through it as a rim, and a coping lies on top."""
    section = edges.road.section
    out, top = section.shoulder + section.portal, section.headroom + section.portal
    corners = (LEFT, -section.portal), (LEFT, top), (RIGHT, top), (RIGHT, -section.portal)
    block = [edges.rungs.beside(side, out, up) for side, up in corners]
    for i, keep in ((0, edges.free[LEFT]), (2, edges.free[RIGHT])):
        yield sheet(edges, block[i : i + 2], STONE, start=(40.0 + i) * section.width, keep=keep)
    opening = _shell(edges, section.lining / 2.0, section.portal)[0]
    yield ends(edges, [*block, *opening[::-1]], STONE, 2.0)

    edges = _lengthened(edges, _PROUD * section.width)
    bore, inner = _shell(edges, 0.0, section.portal, inward=True)
    rim, outer = _shell(edges, section.lining, section.portal)
    yield from (*inner, *outer, ends(edges, [*rim, *bore[::-1]], CONCRETE, 3.0))
    out, high = out + _PROUD * section.width, top + section.lining / 2.0
    corners = (LEFT, top), (LEFT, high), (RIGHT, high), (RIGHT, top)
    coping = [edges.rungs.beside(side, out, up) for side, up in corners]
    yield from prism(edges, RIGHT, coping, [CONCRETE] * 4)


def _lengthened(edges: Edges, by: float) -> Edges:
    """With each run so much longer at both ends."""
    rungs, (firsts, lasts) = edges.rungs, edges.runs()
    steps = np.zeros(len(rungs.rows))
    steps[firsts], steps[lasts] = -by, by
    points = rungs.points.copy()
    points[..., :2] += steps[:, None] * edges.road.geometry.sectors.directions[rungs.rows]
    return replace(edges, rungs=replace(rungs, points=points, distances=rungs.distances + steps))
