"""A bridge: a deck with parapets, on piers. Sizes are in road widths."""

from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Bools, Floats, Ints, counted, dot, norm
from ..materials import CONCRETE
from ..mesh import Mesh
from ..track.overlaps import neighbours
from ..track.roadway import Roadway
from ..track.section import BRIDGE
from .edges import LEFT, RIGHT, SIDES, UP, Edges, Rungs
from .solids import boxes, prism
from .verges import underside

Ground = Callable[[Floats], Floats]
"""Gives the height of the ground under each of some points, or NaN where there is none."""

PARAPET = 0.035, 0.08  # Its thickness and its height.
_BAY = 2.2  # From pier to pier.
_PIER = 0.55, 0.11  # A share of the road's own width across it, and its thickness.
_FOOTING = 0.5  # How far a pier goes into the ground, which may slope or be sculpted later.
_TRIES = np.array([0.0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.4, -0.4])  # In bays.


def bridges(edges: Edges, ground: Ground | None) -> Iterator[Mesh]:
    road, section = edges.road, edges.road.section
    aloft = road.spans[edges.rows] == BRIDGE
    if not aloft.any():
        return
    inner, depth = section.shoulder, section.deck
    outer, height = inner + PARAPET[0] * road.width, PARAPET[1] * road.width
    outline = (0.0, 0.0), (inner, 0.0), (inner, height), (outer, height), (outer, -0.4 * depth)
    for side in SIDES:
        own = edges.only(aloft & edges.free[side])
        rails = [own.rungs.beside(side, *each) for each in (*outline, (0.0, -depth))]
        yield from prism(own, side, rails, [CONCRETE] * len(outline))
    yield from underside(edges.only(aloft), depth)
    yield _piers(edges.only(aloft), ground)


def _piers(edges: Edges, ground: Ground | None) -> Mesh:
    """Each steps aside from a road that passes below. With no ground, they end below the track."""
    road, width = edges.road, edges.road.width
    runs, ideal = edges.spread(_BAY * width, 0.6 * _BAY * width)
    low, high = (edges.rungs.distances[each][runs, None] for each in edges.runs())
    tries = np.clip(ideal[:, None] + _TRIES * _BAY * width, low, high)
    free = _stand_clear(road, edges.at(tries.ravel())).reshape(tries.shape)
    at = edges.at(tries[np.arange(len(tries)), free.argmax(axis=1)][free.any(axis=1)])
    tops = at.points.mean(axis=0) - road.section.deck * UP
    feet = ground(tops) if ground else np.full(len(tops), np.nan)
    feet = np.where(np.isnan(feet), road.geometry.sectors.corners[..., 2].min(), feet)
    standing = np.flatnonzero(tops[:, 2] > feet)
    at, tops, feet = at.between(standing), tops[standing], feet[standing]
    # The top is level, and the deck may not be.
    across, thickness = at.points[RIGHT] - at.points[LEFT], _PIER[1] * width
    tilts = np.maximum(np.abs(across[:, 2]), 1e-12)
    shares = np.minimum(_PIER[0], 0.8 * road.section.deck / tilts)
    tops += 0.5 * road.section.deck * UP
    size = shares * norm(across), thickness, tops[:, 2] - feet + _FOOTING * width
    return boxes(road, at, tops, size, CONCRETE)


def _stand_clear(road: Roadway, at: Rungs) -> Bools:
    """Whether a pier at each rung is off the roads below, and off their shoulders."""
    sectors, room = road.geometry.sectors, road.section.shoulder + _PIER[1] * road.width
    room = max(room, road.section.verge)
    rows, others = neighbours(sectors, room, np.inf, own=True)
    order = np.argsort(rows, kind="stable")
    firsts, stops = np.searchsorted(rows[order], [at.rows, at.rows + 1])
    piers, steps = counted(stops - firsts)
    below: Ints = others[order][firsts[piers] + steps]
    corners, (left, right) = sectors.corners[below], at.points[:, piers]
    begins, ends = corners[:, :2].mean(axis=1), corners[:, 2:].mean(axis=1)
    spans, halves = ends - begins, norm(corners[:, [1, 2]] - corners[:, [0, 3]]).max(axis=1) / 2.0
    blocked = np.zeros(len(at.rows), np.bool_)
    for share in (0.5 - _PIER[0] / 2.0, 0.5, 0.5 + _PIER[0] / 2.0):
        offsets = left + share * (right - left) - begins
        along = np.clip(dot(offsets, spans) / np.maximum(dot(spans, spans), 1e-18), 0.0, 1.0)
        offsets -= along[:, None] * spans
        blocked[piers[(norm(offsets) < halves + room) & (offsets[:, 2] > road.section.deck)]] = True
    return ~blocked
