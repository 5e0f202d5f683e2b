"""Finding the edges that lie near each other in plan, in linear time, and how they meet."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Ints, clamped, counted, cross, dot, norm
from ...limits import limit
from .graph import Edge, outwards

PARALLEL = 0.8
"""The least cosine between roads that run side by side."""

_FORK = 300.0  # Metres from one arm of a fork back to it, and out along the other.
_CELL = 24.0  # Metres.
_MOST_PAIRS = 200  # For each piece of road, on average. A dense town has about 5.
_BATCH = 100_000


class Near(NamedTuple):
    first: Edge
    second: Edge
    shares: tuple[float, float]
    """How far along each they are nearest."""
    gap: float
    """Between their middles, which is 0 where they cross."""


def near_pairs(edges: Sequence[Edge], margin: float) -> list[Near]:
    """Those that share no point, and whose paving comes within `margin`."""
    if not edges:
        return []
    ends = np.array([(x.a.at.real, x.a.at.imag, x.b.at.real, x.b.at.imag) for x in edges])
    starts, spans = ends[:, :2], ends[:, 2:] - ends[:, :2]
    reaches = np.array([edge.half for edge in edges]) + margin / 2.0
    found = []
    pairs = _sharing_cells(starts, spans, reaches)
    for first in range(0, len(pairs), _BATCH):
        i, k = np.divmod(pairs[first : first + _BATCH], len(edges))
        own, other, gaps = _nearest(starts[i], spans[i], starts[k], spans[k])
        near = gaps < reaches[i] + reaches[k]
        for row, column, s, t, gap in zip(
            *(x[near].tolist() for x in (i, k, own, other, gaps)), strict=True
        ):
            e, f = edges[row], edges[column]
            if e.a is not f.a and e.a is not f.b and e.b is not f.a and e.b is not f.b:
                found.append(Near(e, f, (s, t), gap))
    return found


def _sharing_cells(starts: Floats, spans: Floats, reaches: Floats) -> Ints:
    """Each pair as one number: the lesser row times the count of rows, plus the greater."""
    count, cell = len(starts), max(_CELL, float(np.median(reaches)))
    parts = (norm(spans) // cell).astype(np.int64) + 1
    rows, part = counted(parts)
    steps = spans[rows] / parts[rows, None]
    middles, sizes = starts[rows] + steps * (part[:, None] + 0.5), np.abs(steps) / 2.0
    low, high = (
        ((middles + sign * (sizes + reaches[rows, None])) // cell).astype(np.int64)
        for sign in (-1.0, 1.0)
    )
    across = high - low + 1
    pieces, place = counted(across[:, 0] * across[:, 1])
    x, y = (low[pieces] - low.min(axis=0) + np.column_stack(np.divmod(place, across[pieces, 1]))).T
    cells, rows = np.divmod(np.unique((x * (y.max() + 1) + y) * count + rows[pieces]), count)
    later = np.searchsorted(cells, cells, "right") - np.arange(len(cells)) - 1
    limit(int(later.sum()), _MOST_PAIRS * max(len(part), 10_000), "streets that lie on one another")
    entry, step = counted(later)
    pairs: Ints = np.unique(rows[entry] * count + rows[entry + step + 1])
    return pairs


def _nearest(a: Floats, u: Floats, b: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
    """The shares along two segments at which they are nearest, and the gap there."""
    apart, sines = b - a, cross(u, v)
    own = clamped(cross(apart, v) / np.where(np.abs(sines) < 1e-9, np.inf, sines), 0.0, 1.0)
    other = clamped(dot(u * own[:, None] - apart, v) / np.maximum(dot(v, v), 1e-12), 0.0, 1.0)
    own = clamped(dot(v * other[:, None] + apart, u) / np.maximum(dot(u, u), 1e-12), 0.0, 1.0)
    gaps = norm(apart + v * other[:, None] - u * own[:, None])
    return own, other, np.where(gaps < 1e-6, 0.0, gaps)


def way_to_fork(near: Near) -> float:
    """Back along one arm of a fork and out along the other. It is infinite if none is close."""
    found = way_round(near, _FORK, near.first.heading)
    return found if found < _FORK else math.inf


def are_abreast(first: Edge, second: Edge) -> bool:
    low, high = sorted(((x.at - first.a.at) / first.heading).real for x in (second.a, second.b))
    return min(high, first.length) > max(low, 0.0)


def way_round(near: Near, reach: float, along: complex | None = None) -> float:
    """From one of the nearest points to the other, by roads that run `along` that line if given."""

    def passes(edge: Edge) -> bool:
        span = edge.b.at - edge.a.at
        return along is None or abs((span / along).real) > abs(span) * PARALLEL / 2.0

    first, second, (own, other), _ = near
    leads = {first.a: own * first.length, first.b: (1.0 - own) * first.length}
    tails = {second.a: other * second.length, second.b: (1.0 - other) * second.length}
    for point, covered in outwards(leads, reach, passes):
        if point in tails:
            return covered + tails[point]
    return math.inf
