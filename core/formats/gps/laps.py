"""Finding a lap in a trail, and where on that lap each place of the trail lies."""

from itertools import pairwise

import numpy as np

from ...arrays import Bools, Complexes, Floats, Ints, counted
from ...series import Series, covered, headings, running_median, stretches
from .trail import Trail

_PROBES = 64
_ALIGNED = 0.7  # The cosine between two passes of one place.
_SHORTEST_LAP = 5.0  # Reaches.
_ALIKE = 0.04  # Of a lap's length.
_MOST_TRIED = 4
_BESIDE = 0.6  # Reaches.
_AS_MANY = 6  # Half reaches.
_MOST_IN_CELL = 48
_BATCH = 8192


def best_lap(trail: Trail) -> tuple[int, int] | None:
    """The rows between which the trail goes once round: the quickest lap of the usual length.

    That one has no stop, and no way through the pits.
    """
    places, span = trail.places, trail.span
    ways = headings(places, max(span // 2, 1))
    found: list[tuple[int, int]] = []
    for probe in np.linspace(0, len(places) - 1, _PROBES).astype(np.int64).tolist():
        gaps = np.abs(places - places[probe])
        near = (gaps < trail.reach) & ((ways * ways[probe].conjugate()).real > _ALIGNED)
        passes = [probe]
        for first, stop in stretches(near).tolist():
            row = first + int(gaps[first:stop].argmin())
            if abs(row - probe) > _SHORTEST_LAP * span and _agree(trail, probe, row):
                passes.append(row)
        passes.sort()
        found += [(a, b) for a, b in pairwise(passes) if b - a > _SHORTEST_LAP * span]
    if not found:
        return None
    firsts, lasts = np.array(found).T
    lengths = lasts - firsts
    ordered = np.sort(lengths)
    alike = np.searchsorted(ordered, np.outer([1.0 - _ALIKE, 1.0 + _ALIKE], lengths))
    support = (alike[1] - alike[0]) * lengths
    unseen = np.cumsum(1.0 - trail.seen)
    costs = (trail.times[lasts] - trail.times[firsts]) / np.sqrt(lengths)
    costs *= 1.0 + 5.0 * (unseen[lasts] - unseen[firsts]) / lengths
    costs *= 1.0 + 0.05 * np.abs(places[lasts] - places[firsts]) / trail.reach
    laps: list[tuple[int, int]] = []
    for row in np.argsort(costs, kind="stable").tolist():
        first, last = found[row]
        if support[row] >= 0.6 * support.max() and len(laps) < _MOST_TRIED:
            laps += [(first, last)] * all(abs(first - x) > (last - first) / 2 for x, _ in laps)
    # A lap on which the receiver went astray has less of the log beside it than the others.
    some = slice(None, None, max(span // 2, 1))
    rings = [slice(first, last, some.step) for first, last in laps]
    beside = _BESIDE * trail.reach
    near_by = [nearest(places[some], ways[some], places[x], ways[x], beside) for x in rings]
    counts = np.array([np.count_nonzero(each >= 0) for each in near_by])
    return laps[int(np.argmax(counts >= counts.max() - _AS_MANY))]


def _agree(trail: Trail, one: int, other: int) -> bool:
    """Whether two passes run together, as roads that only touch or cross do not."""
    places, span = trail.places, 2 * trail.span
    shifts = np.arange(-min(one, other, span), min(len(places) - max(one, other), span + 1))
    gaps = places[one + shifts] - places[other + shifts]
    return len(gaps) > span // 2 and bool(np.abs(gaps - gaps.mean()).max() < 0.6 * trail.reach)


def closed_up(places: Complexes, blend: int) -> Complexes:
    """A ring of places whose last stands for the first. The gap fades over `blend` rows a side."""
    rows, last = np.arange(len(places)), len(places) - 1
    blend = max(min(blend, last // 2), 1)
    shares = np.interp(rows, [0, blend, last - blend, last], [-0.5, 0.0, 0.0, 0.5])
    ring: Complexes = (places + shares * (places[0] - places[-1]))[:-1]
    return ring


def evenly(ring: Complexes, count: int) -> Floats:
    """The rows, with fractions, of so many places at equal steps round a ring."""
    along = covered(np.append(ring, ring[0]))
    rows: Floats = np.interp(np.arange(count) * along[-1] / count, along, np.arange(len(along)))
    return rows


def round_ring(ring: Series, rows: Floats) -> Series:
    values: Series = np.interp(rows % len(ring), np.arange(len(ring) + 1), np.append(ring, ring[0]))
    return values


def stations_on(ring: Complexes, trail: Trail) -> tuple[Floats, Bools]:
    """Each place's row on the ring, counted on through the laps, and whether it is on the ring."""
    count, span = len(ring), trail.span
    reach = max(span // 2, 1)
    ways = headings(trail.places, reach), headings(ring, reach, closed=True)
    rows = nearest(trail.places, ways[0], ring, ways[1], trail.reach)
    steps = (np.diff(rows) + count // 2) % count - count // 2
    follows = (rows[1:] >= 0) & (rows[:-1] >= 0) & (np.abs(steps) <= span)
    on = np.zeros(len(rows), np.bool_)
    for first, stop in stretches(follows).tolist():
        on[first : stop + 1] |= steps[first:stop].sum() >= 2 * span
    known = np.flatnonzero(on)
    if not len(known):
        return np.zeros(len(rows)), on
    back = min(3 * span, count // 4)
    onward = (np.diff(rows[known], prepend=rows[known[0]]) + back) % count - back
    stations = np.interp(np.arange(len(rows)), known, rows[known[0]] + np.cumsum(onward))
    lags = running_median(stations - np.arange(len(rows)), span)
    return np.maximum.accumulate(lags + np.arange(len(rows))), on


def nearest(
    places: Complexes, ways: Complexes, line: Complexes, line_ways: Complexes, reach: float
) -> Ints:
    """For each place, the row of the line that is nearest and goes the same way, or else -1."""

    def cells(points: Complexes) -> Ints:
        x, y = np.floor([points.real / reach, points.imag / reach]).astype(np.int64)
        numbers: Ints = x * 2**26 + y
        return numbers

    order = np.argsort(cells(line), kind="stable")
    keys = cells(line)[order]
    around = (np.arange(-1, 2)[:, None] * 2**26 + np.arange(-1, 2)).ravel()
    found = np.full(len(places), -1, np.int64)
    for start in range(0, len(places), _BATCH):
        wanted = (cells(places[start : start + _BATCH])[:, None] + around).ravel()
        firsts = np.searchsorted(keys, wanted)
        sizes = np.minimum(np.searchsorted(keys, wanted, "right") - firsts, _MOST_IN_CELL)
        asked, ranks = counted(sizes)
        owners, rows = start + asked // len(around), order[firsts[asked] + ranks]
        gaps = np.abs(places[owners] - line[rows]) / reach
        cosines = (ways[owners] * line_ways[rows].conj()).real
        fit = (gaps < 1.0) & (cosines > 0.3)
        owners, rows, costs = owners[fit], rows[fit], (gaps**2 + 2.0 * (1.0 - cosines))[fit]
        least = np.full(_BATCH, np.inf)
        heads = np.flatnonzero(np.diff(owners, prepend=-1))
        if len(heads):
            least[owners[heads] - start] = np.minimum.reduceat(costs, heads)
        best = costs == least[owners - start]
        found[owners[best]] = rows[best]
    return found
