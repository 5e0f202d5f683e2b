"""The mean of a trail's laps.

Drift shifts each lap as a whole. Places that are merely nearest to each other would then be from
different parts of a bend, and their mean would shrink it. So each lap's shift is found first.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Complexes, Floats
from ...series import Series, blurred, headings, low_pass, slow_offsets
from .laps import closed_up, evenly, round_ring, stations_on
from .trail import Trail

_ROUNDS = 3
_MOST_LAPS = 200
_OUTLYING = 4.0  # Times the usual distance between a lap and the middle one.
_FAINT = 1e-3  # The weight of a guess, which counts only where nothing else does.


@dataclass(frozen=True, eq=False)
class Course:
    """A line at even steps, which still has some noise."""

    places: Complexes
    heights: Floats
    widths: Floats
    closed: bool
    doubts: Floats | None = None
    """Noise like that left in the heights, where several laps tell it."""


@dataclass(frozen=True, eq=False)
class Average:
    course: Course
    laps: float
    used: Bools
    """For each place of the trail."""
    unseen: float
    """Metres of the lap that no fix covers."""
    driven: float
    """Metres from fix to fix, round the lap that the others were matched to."""


def average(trail: Trail, first: int, last: int) -> Average | None:
    """Of all the laps like the one between those rows. It starts where the trail joins it."""
    ring = closed_up(trail.places[first : last + 1], 4 * trail.span)
    for _ in range(_ROUNDS):
        ring = round_ring(ring, evenly(ring, len(ring)))
        ring = low_pass(ring, trail.span / 6.0, closed=True)
        stations, on = stations_on(ring, trail)
        if not on.any():
            return None
        stations = _aligned(ring, trail, stations, on)
        rows = _rows_by_lap(stations, on, len(ring))
        places = _at(trail.places, rows)
        weights = _weights(trail, rows, on, places, ring)
        ring = _mean(places, weights, ring)
    misses = _mean(_at(trail.misses, rows), weights, np.zeros_like(ring))
    ring = ring + low_pass(misses, trail.span / 5.0, closed=True)
    heights, doubts = _heights(_at(trail.heights, rows), weights)
    widths = _mean(_at(trail.widths, rows), weights, np.full(len(ring), np.median(trail.widths)))
    counts = weights > 10.0 * _FAINT
    order = (evenly(ring, len(ring)) + stations[on.argmax()]) % len(ring)
    course = Course(
        round_ring(ring, order),
        round_ring(heights, order),
        round_ring(widths, order),
        True,
        None if doubts is None else round_ring(doubts, order),
    )
    marks = np.zeros(len(on))
    marks[np.rint(rows[counts]).astype(np.int64)] = 1.0
    used = on & (blurred(marks, 2) > 1e-6)
    unseen = trail.step * np.count_nonzero(_at(trail.seen, rows).max(axis=0) == 0.0)
    driven = float(trail.driven[last] - trail.driven[first])
    return Average(course, counts.sum() / len(ring), used, float(unseen), driven)


def _aligned(ring: Complexes, trail: Trail, stations: Floats, on: Bools) -> Floats:
    ways = headings(ring, 2, closed=True)
    for _ in range(4):
        way, misses = round_ring(ways, stations), trail.places - round_ring(ring, stations)
        aside = (misses * way.conj()).imag
        shifts = slow_offsets(aside, 1j * way, on * trail.seen, 2 * trail.span)
        ahead = np.clip(((misses - shifts) * way.conj()).real / trail.step, -trail.span, trail.span)
        stations = stations + blurred(ahead * on, max(trail.span // 3, 1))
    return np.maximum.accumulate(stations)


def _rows_by_lap(stations: Floats, on: Bools, count: int) -> Floats:
    """(laps, count): the trail's row at each place of the ring, or -1."""
    laps, sizes = np.unique(stations[on] // count, return_counts=True)
    laps = np.sort(laps[np.argsort(-sizes, kind="stable")[:_MOST_LAPS]])
    wanted = laps[:, None] * count + np.arange(count)
    rows = np.arange(len(stations))
    found: Floats = np.interp(wanted, stations + 1e-9 * rows, rows, left=-1.0, right=-1.0)
    return found


def _at(values: Series, rows: Floats) -> Series:
    found: Series = np.interp(rows, np.arange(len(values)), values, left=0.0)
    return found


def _weights(trail: Trail, rows: Floats, on: Bools, places: Complexes, ring: Complexes) -> Floats:
    """Nothing for a lap where it is far from the others. Of two, the quicker is on the track."""
    span, seen = trail.span, _at(trail.seen, rows)
    present = _at(on.astype(np.float64), rows) * seen
    # Where the ring itself crosses a dropout, the laps that saw the road are far from it.
    present = np.where(present.max(axis=0) > 0.5, present, 0.1 * seen)
    paces = _at(blurred(np.gradient(trail.times), span), rows) + 1e-12
    quickest = np.where(present > 0.0, paces, np.inf).min(axis=0)
    votes = present * np.maximum(np.minimum(quickest, paces) / paces, 0.75) ** 2
    aside = ((places - ring) * headings(ring, 2, closed=True).conj()).imag
    order = np.argsort(aside, axis=0)
    sums = np.cumsum(np.take_along_axis(votes, order, 0), axis=0)
    middle = np.take_along_axis(order, (sums >= sums[-1] / 2.0).argmax(axis=0)[None], 0)
    gaps = np.abs(aside - np.take_along_axis(aside, middle, 0))
    others = gaps[(present > 0.5) & (gaps > 0.0)]
    usual = max(float(np.median(others)) if len(others) else 0.0, trail.reach / 16.0)
    weights = present * np.clip(3.0 - 2.0 * gaps / (_OUTLYING * usual), 0.0, 1.0)
    # A lap fades in and out, or its own shift would make a step in the mean.
    fades = blurred(weights.ravel(), 2 * span).reshape(weights.shape)
    faded: Floats = weights * np.clip(2.0 * fades - 1.0, 0.15, 1.0) ** 2
    return faded + _FAINT**2 * (rows >= 0.0)


def _mean(values: Series, weights: Floats, otherwise: Series) -> Series:
    least = _FAINT**4
    mean: Series = ((values * weights).sum(0) + least * otherwise) / (weights.sum(0) + least)
    return mean


def _heights(heights: Floats, weights: Floats) -> tuple[Floats, Floats | None]:
    """The mean, with each lap's own error of level taken out, and a sample of its noise."""
    count, level = heights.shape[1], float(np.average(heights, weights=weights))
    # Heights drift far, so the laps' slopes are averaged, which no lap's start or end disturbs.
    rises = np.diff(heights.ravel(), append=0.0).reshape(heights.shape)
    shares = np.minimum(weights, np.append(weights.ravel()[1:], 0.0).reshape(heights.shape))
    shares = np.where(shares > _FAINT, shares, 0.0)

    def summed(slopes: Floats) -> Floats:
        mean = _mean(slopes, shares, np.zeros(count))
        profile: Floats = np.cumsum(mean - mean.mean())
        centred: Floats = profile - profile.mean()
        return centred

    profile = summed(rises)
    if np.mean(np.count_nonzero(shares, axis=0) > 1) < 0.5:
        return profile + level, None
    signs = (-1.0) ** np.arange(len(heights))[:, None]
    return profile + level, summed(signs * (rises - np.diff(profile, prepend=profile[-1])))
