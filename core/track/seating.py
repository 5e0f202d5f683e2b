"""A branch lies on the road that it leaves or joins, until it is clear of that road.

Its own heights would otherwise cut through a banked road, or hang over it. Only derived gates move.
Off the low edge of a bank it levels out, since the ground is likely to be there. A gate is
straight, so one that lies across that crease takes the line that is nearest to both sides, and
the two sides themselves go to `Sectors.creases`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, cross, dot, norm, rightward, running_total
from ..limits import STEEPEST_BANK
from .gates import Gates
from .height import height_terms, road_height
from .links import Links
from .routes import NONE
from .sectors import corners_of
from .spacing import BANK, Z

_ACROSS = np.linspace(-1.0, 1.0, 9)
_LONGEST = 0.7  # The share of a link that may lie on the other road. The rest climbs to its node.
_RUN_OUT = 3.0  # Widths in which a branch gives up the slope that it left the road with.
_OVERHANG = 0.02  # The say that a gate's part beside the road has, next to its part on the road.
_MOST_SECTORS = 100  # Of the other road, each way from the junction.
_LEVEL = 1e-9


class Surface(NamedTuple):
    """What some sectors are like at each of some points."""

    heights: Floats
    """Beside the road its tilt carries on."""
    outside: Floats
    """How far the point is from the road in plan. Negative on it."""
    low_edges: Floats
    """The height of the road's lower edge there."""
    downhill: Bools
    """Whether that edge is the nearer one."""


def surface_near(corners: Floats, points: Floats) -> Surface:
    left, span = corners[:, 0], corners[:, 1] - corners[:, 0]
    ahead, widening = corners[:, 3] - left, corners[:, 2] - corners[:, 3] - span
    offsets = points[:, None, :2] - left[:, :2]
    # The rung through a point solves a u² + b u + c = 0.
    a, c = cross(ahead, widening), cross(span, offsets)
    b = cross(widening, offsets) + cross(ahead, span)
    root = np.sqrt(np.maximum(b * b - 4.0 * a * c, 0.0))
    u = np.clip(2.0 * c / np.maximum(root - b, 1e-12), 0.0, 1.0)
    offsets = offsets - u[..., None] * ahead[:, :2]
    rungs = span[:, :2] + u[..., None] * widening[:, :2]
    widths = np.maximum(norm(rungs), 1e-9)
    across = 2.0 * dot(offsets, rungs) / widths**2 - 1.0
    beside, beyond = (np.abs(across) - 1.0) * widths / 2.0, np.abs(cross(rungs, offsets)) / widths
    outside = np.where(beyond < 1e-6 * widths, beside, np.hypot(np.maximum(beside, 0.0), beyond))
    nearest = np.arange(len(points)), outside.argmin(axis=1)
    terms, u = height_terms(corners[..., 2])[nearest[1]].T, u[nearest]
    middle, right = (road_height(terms, u, np.full(len(u), each)) for each in (0.0, 1.0))
    tilts = right - middle
    rises = across[nearest] * tilts
    return Surface(middle + rises, outside[nearest], middle - np.abs(tilts), rises < 0.0)


def seated(gates: Gates, links: Links) -> tuple[Gates, Floats | None]:
    """The gates, and their `Sectors.creases`."""
    rows = np.flatnonzero(links.at_junction & (gates.counts > 0))
    if not len(rows) or not (gates.halves[:, 2].any() or np.ptp(gates.centres[:, 2])):
        return gates, None
    gates = replace(
        gates,
        centres=gates.centres.copy(),
        halves=gates.halves.copy(),
        measures=gates.measures.copy(),
    )
    stops = len(gates.centres) - gates.counts.sum() + np.cumsum(gates.counts)
    neighbours = gates.sectors.neighbours(len(gates.centres))
    creases = np.zeros((len(gates.centres), 2, 2))
    for link in rows.tolist():
        between = range(stops[link] - gates.counts[link], stops[link])
        path = np.array([links.source[link], *between, links.target[link]])
        if not links.leads_on[link]:
            held = _seat(gates, creases, neighbours, path)
            path = path[held:]
        if not links.leads_in[link]:
            _seat(gates, creases, neighbours, path[::-1])
    return gates, creases if creases.any() else None


def _seat(gates: Gates, creases: Floats, neighbours: tuple[Ints, Ints], path: Ints) -> int:
    """Move the gates between the path's ends. Return the place in it of the last on the road."""
    centres, halves = gates.centres[path], gates.halves[path]
    along = running_total(norm(np.diff(centres, axis=0)))
    width = 2.0 * float(norm(halves[0]))
    count = int(np.searchsorted(along[:-1], _LONGEST * along[-1]))
    road = _road_around(gates, neighbours, int(path[0]), along[-1] + width)
    if count < 2 or not len(road) or width <= 0.0:
        return 0
    points = centres[1:count, None] + _ACROSS[:, None] * halves[1:count, None]
    surface = surface_near(road, points.reshape(-1, 3))
    heights, outside, floors = (each.reshape(count - 1, -1) for each in surface[:3])
    # The first gate that is clear is seated too, since the sector before it is not.
    held = min(int(np.append((outside < 0.0).any(axis=1), False).argmin()) + 1, count - 1)
    gaps = (np.maximum(heights, floors) - points[..., 2])[:held]
    if np.abs(gaps).max() < _LEVEL:
        return held
    shifts = np.zeros((len(path), 2))
    weights = np.where((outside < 0.0) | (heights < floors), 1.0, _OVERHANG)
    shifts[1 : held + 1] = _fitted(gaps, weights[:held])
    past, rest = along[held:] - along[held], along[-1] - along[held]
    slope = (shifts[held, 0] - shifts[held - 1, 0]) / max(along[held] - along[held - 1], 1e-9)
    share = past / rest
    shifts[held:] = shifts[held] * (1.0 - share * share * (3.0 - 2.0 * share))[:, None]
    shifts[held:, 0] += (
        slope * past * np.maximum(1.0 - past / min(rest, _RUN_OUT * width), 0.0) ** 2
    )
    lows = centres[:, 2] + shifts[:, 0] - np.abs(halves[:, 2] + shifts[:, 1])
    lowest = min(floors[held - 1].min(), lows[-1])
    shifts[held:, 0] += np.maximum(lowest - lows[held:], 0.0)
    _shift(gates, path[1:-1], *shifts[1:-1].T)
    if (heights < floors - _LEVEL)[:held].any():
        rows = path[1 : held + 1]
        now = gates.centres[rows, 2:] + _ACROSS * gates.halves[rows, 2:]
        for side, (wanted, counts) in enumerate(
            ((heights, outside < 0.0), (floors, heights < floors))
        ):
            rises, tilts = _fitted(wanted[:held] - now, np.where(counts[:held], 1.0, _OVERHANG)).T
            creases[rows, side] = np.column_stack([rises - tilts, rises + tilts])
    return held


def _fitted(gaps: Floats, weights: Floats) -> Floats:
    """(gates, 2): the rise of each gate, and of its right end over that, which closes the gaps."""
    weights = weights / weights.sum(axis=1, keepdims=True)
    middles = weights @ _ACROSS
    arms = _ACROSS - middles[:, None]
    tilts = (weights * arms * gaps).sum(axis=1) / (weights * arms * arms).sum(axis=1)
    return np.column_stack([(weights * gaps).sum(axis=1) - tilts * middles, tilts])


def _shift(gates: Gates, rows: Ints, rises: Floats, tilts: Floats) -> None:
    reaches = np.maximum(norm(gates.halves[rows]), 1e-9)
    steepest = np.tan(np.radians(STEEPEST_BANK))
    slopes = np.clip((gates.halves[rows, 2] + tilts) / reaches, -steepest, steepest)
    gates.centres[rows, 2] += rises
    gates.halves[rows, 2] = slopes * reaches
    pinches = dot(gates.centres[rows] - gates.measures[:3, rows].T, rightward(gates.forward[rows]))
    gates.measures[Z, rows] = gates.centres[rows, 2] - slopes * pinches
    gates.measures[BANK, rows] = np.degrees(np.arctan(slopes)).clip(-STEEPEST_BANK, STEEPEST_BANK)


def _road_around(gates: Gates, neighbours: tuple[Ints, Ints], node: int, reach: float) -> Floats:
    """The corners of the node's own road, for so far before it and after it."""
    sectors, found = gates.sectors, []
    for onward, ends in zip(neighbours, (sectors.source, sectors.target), strict=True):
        path = [node]
        rows: list[int] = []
        while len(rows) < _MOST_SECTORS and (row := int(onward[path[-1]])) != NONE:
            rows.append(row)
            path.append(int(ends[row]))
        along = np.cumsum(norm(np.diff(gates.centres[path], axis=0)))
        found += rows[: np.searchsorted(along, reach) + 1]
    both = np.concatenate([sectors.source[found], sectors.target[found]])
    centres, halves, entries = gates.centres[both], gates.halves[both], np.arange(len(found))
    return corners_of(centres - halves, centres + halves, entries, entries + len(found))
