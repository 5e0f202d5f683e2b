"""Flat shapes as loops of points, x + iy, with the inside on the left."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, near_pairs

Loop = Complexes

_JITTER = 2e-5  # Moves every point a little, so that no two edges lie along each other.
_TOLERANCE = 0.01
_SLIVER = 0.4  # A loop with less area for each metre round it is dropped, and so a hole is filled.
_CORNER = math.radians(14.0)
_ARC_STEP = math.radians(12.0)
_HOLE = -(1 << 20)
_BATCH = 256


def union(shapes: Sequence[Loop], without: Sequence[Loop] = ()) -> list[Loop]:
    """What any of the shapes winds round. Islands in it come out clockwise."""
    loops = [*shapes, *without]
    sizes = np.array([len(each) for each in loops])
    firsts, owners = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(loops)), sizes)
    weights = np.where(owners < len(shapes), 1, _HOLE)
    origin, rows = loops[0][0], np.arange(len(owners))
    starts = np.concatenate(loops) - origin
    starts += np.random.default_rng(0).uniform(-_JITTER, _JITTER, (len(rows), 2)) @ (1.0, 1j)
    following = firsts[owners] + (rows - firsts[owners] + 1) % sizes[owners]
    spans = starts[following] - starts
    a, b, t, u = _crossings(starts, spans, following)
    points = np.concatenate([starts, starts[a] + t * spans[a]])
    # Walk along every loop, from stop to stop, and keep count of the winding on the right.
    edges, shares = np.concatenate([rows, a, b]), np.concatenate([np.zeros(len(rows)), t, u])
    order = np.lexsort((shares, edges))
    crossing = len(rows) + np.arange(len(a))
    stops = np.concatenate([rows, crossing, crossing])[order]
    turns = np.sign((spans[a].conj() * spans[b]).imag).astype(np.int64)
    steps = np.concatenate([np.zeros_like(rows), -turns * weights[b], turns * weights[a]])[order]
    loop = owners[edges[order]]
    heads = np.searchsorted(loop, np.arange(len(loops)))
    counts, places = np.bincount(loop), np.arange(len(stops))
    nexts = stops[heads[loop] + (places - heads[loop] + 1) % counts[loop]]
    right = np.cumsum(steps)
    probes = (points[stops[heads]] + points[nexts[heads]]) / 2.0
    right += (_windings_right_of(probes, firsts, starts, spans, weights) - right[heads])[loop]
    left = right + weights[edges[order]]
    forward, backward = (left > 0) & (right <= 0), (left <= 0) & (right > 0)
    onward = dict(zip(stops[forward].tolist(), nexts[forward].tolist(), strict=True))
    onward.update(zip(nexts[backward].tolist(), stops[backward].tolist(), strict=True))
    found = (_simplified(points[each] + origin) for each in _cycles(onward))
    return [x for x in found if abs(area(x)) > _SLIVER * np.abs(x - np.roll(x, 1)).sum()]


def area(loop: Loop) -> float:
    local = loop - loop[0]
    return float((local.conj() * np.roll(local, -1)).imag.sum()) / 2.0


def inside(loops: Sequence[Loop], points: Loop) -> Bools:
    starts = np.concatenate(loops)
    ends = np.concatenate([np.roll(each, -1) for each in loops])
    found = [np.empty(0, np.bool_)]
    for first in range(0, len(points), _BATCH):
        batch = points[first : first + _BATCH, None]
        found.append(_ray_crossings(starts - batch, ends - batch).sum(axis=1) > 0)
    return np.concatenate(found)


def _ray_crossings(starts: Loop, ends: Loop) -> Ints:
    """For each edge, 1 or -1 as it crosses the positive X axis upwards or downwards."""
    way = (ends.imag > 0.0).astype(np.int64) - (starts.imag > 0.0)
    crossings: Ints = way * (way * (starts.conj() * ends).imag > 0.0)
    return crossings


def _windings_right_of(probes: Loop, own: Ints, starts: Loop, spans: Loop, weights: Ints) -> Ints:
    """Each probe lies on its `own` edge, and looks out from it to the right."""
    spins = 1j * spans[own, None].conj() / np.abs(spans[own, None])
    local = (starts - probes[:, None]) * spins
    crossings = _ray_crossings(local, local + spans * spins)
    crossings[np.arange(len(own)), own] = 0
    return crossings @ weights


def _crossings(starts: Loop, spans: Loop, following: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """The pairs of edges that cross, and how far along each."""
    ends = np.stack([starts, starts + spans])
    corners = np.stack([ends.real, ends.imag], axis=-1)
    pairs = list(near_pairs(corners.min(axis=0), corners.max(axis=0)))
    a, b = (np.concatenate(each) for each in zip(*pairs, strict=True))
    apart, sine = starts[b] - starts[a], (spans[a].conj() * spans[b]).imag
    sine[sine == 0.0] = np.nan
    t, u = (apart.conj() * spans[b]).imag / sine, (apart.conj() * spans[a]).imag / sine
    hit = (t > 0.0) & (t < 1.0) & (u > 0.0) & (u < 1.0) & (following[a] != b) & (following[b] != a)
    return a[hit], b[hit], t[hit], u[hit]


def _cycles(onward: dict[int, int]) -> Iterator[list[int]]:
    while onward:
        cycle = [next(iter(onward))]
        while cycle[-1] in onward:
            cycle.append(onward.pop(cycle[-1]))
        yield cycle[:-1]


def _simplified(loop: Loop) -> Loop:
    """By Douglas and Peucker's rule, from a point that must be a corner."""
    loop = np.roll(loop, -int(np.abs(loop - loop.mean()).argmax()))
    points: list[complex] = [*loop.tolist(), loop[0]]
    kept, pending = {0}, [(0, len(loop))]
    while pending:
        first, last = pending.pop()
        start, span = points[first], points[last] - points[first]
        worst, at = _TOLERANCE, 0
        for i in range(first + 1, last):
            apart = points[i] - start
            share = min(max((apart / span).real, 0.0), 1.0) if span else 0.0
            if (stray := abs(apart - span * share)) > worst:
                worst, at = stray, i
        if at:
            kept.add(at)
            pending += [(first, at), (at, last)]
    return loop[sorted(kept)]


def filleted(loop: Loop, reach: float, kept: Loop | None = None) -> Loop:
    """With a curve across each corner, from up to `reach` on either side.

    Corners that point outwards stay at the points `kept`, or with None, everywhere.
    """
    spans = np.roll(loop, -1) - loop
    turns = np.angle(spans * np.roll(spans, 1).conj())
    corners = np.flatnonzero(np.abs(turns) > _CORNER).tolist()
    stations = [0.0, *accumulate(np.abs(spans).tolist())]
    total, added, dropped = stations[-1], [], np.zeros(len(loop), np.bool_)
    places, rounded = np.array(stations[:-1]), turns < 0.0
    if kept is not None:
        rounded |= np.abs(loop[:, None] - kept).min(axis=1, initial=np.inf) > 10.0 * _TOLERANCE

    def room(i: int, other: int, way: int) -> float:
        apart = (way * (stations[other] - stations[i])) % total or total
        return apart * (0.49 if rounded[other] else 0.99)

    for k, i in enumerate(corners):
        if rounded[i]:
            before = min(reach, room(i, corners[k - 1], -1))
            after = min(reach, room(i, corners[(k + 1) % len(corners)], 1))
            before, after = min(before, 1.5 * after), min(after, 1.5 * before)
            low, high = stations[i] - before, stations[i] + after
            start, end = np.interp([low, high], places, loop, period=total).tolist()
            edges = np.searchsorted(places, (low % total, high % total), side="right") - 1
            dropped |= (places - low) % total <= before + after
            added += [
                ((low + (before + after) * share) % total, point)
                for share, point in _arc(start, end, *spans[edges].tolist())
            ]
    added += zip(places[~dropped].tolist(), loop[~dropped].tolist(), strict=True)
    return np.array([point for _, point in sorted(added, key=lambda each: each[0])])


def _arc(
    start: complex, end: complex, out: complex, into: complex
) -> Iterator[tuple[float, complex]]:
    """A cubic with those directions at its ends, which is all but circular if it can be."""
    chord = end - start
    turn = abs(cmath.phase(chord * out.conjugate())) + abs(cmath.phase(into * chord.conjugate()))
    turn = min(turn, math.pi)
    count, handle = 1 + int(turn / _ARC_STEP), abs(chord) / (3.0 * math.cos(turn / 4.0) ** 2)
    a, b = start + handle * out / abs(out), end - handle * into / abs(into)
    for t in (i / count for i in range(count + 1)):
        yield t, (1.0 - t) ** 3 * start + 3.0 * t * (1.0 - t) * ((1.0 - t) * a + t * b) + t**3 * end


def triangles(loops: Sequence[Loop], extra: Loop) -> Ints:
    """(n, 3): the Delaunay triangles inside, by place among the loops' points and then `extra`."""
    points = np.concatenate([*loops, extra]) - loops[0][0]
    points += np.random.default_rng(0).uniform(-1e-8, 1e-8, (len(points), 2)) @ (1.0, 1j)
    firsts = [0, *accumulate(len(each) for each in loops)]
    front = {
        (first + i, first + (i + 1) % len(loop)): None
        for first, loop in zip(firsts, loops, strict=False)
        for i in range(len(loop))
    }
    walls, found = np.array(list(front)), list[tuple[int, int, int]]()
    while front and len(found) < 3 * len(points):
        (a, b), _ = front.popitem()
        if (c := _apex(points, a, b, walls)) is not None:
            found.append((a, b, c))
            for start, end in ((b, c), (c, a)):
                if (start, end) in front:
                    del front[start, end]
                else:
                    front[end, start] = None
    return np.array(found, dtype=np.int64).reshape(-1, 3)


def _apex(points: Loop, a: int, b: int, walls: Ints) -> int | None:
    """The point on the edge's left that sees it under the widest angle, past no wall."""
    products = (points[a] - points).conj() * (points[b] - points)
    products[[a, b]] = 0.0
    left = np.flatnonzero(products.imag > 0.0)
    starts, ends = points[walls.T]
    middle = (points[a] + points[b]) / 2.0
    for c in left[np.argsort(products.real[left] / products.imag[left])].tolist():
        sight = (points[c] - middle).conjugate()
        parted = ((starts - middle) * sight).imag * ((ends - middle) * sight).imag < 0.0
        spans = (ends - starts).conj()
        parted &= ((middle - starts) * spans).imag * ((points[c] - starts) * spans).imag < 0.0
        if not any(c not in wall and wall != [a, b] for wall in walls[parted].tolist()):
            return int(c)
    return None
