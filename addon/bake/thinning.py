"""Choosing the few frames that need a key: a smooth curve through them stays near all the rest."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints

_AT_REST = 0.002  # Of the tolerance, in a frame.
_SHORTEST_REST = 8  # Frames.
_PRUNINGS, _MERGINGS = 4, 6
_PLACES = np.array([0.25, 0.5, 0.75])  # Between two keys, where one is tried in their stead.
_LEEWAY = 0.95  # Of the tolerance: how far from the truth a key may lie.


class Thinned(NamedTuple):
    """A curve of cubics, each set by the values and the slopes at the keys on both of its ends."""

    frames: Ints
    slopes: Floats
    """At each key, for a frame."""
    holds: Bools
    """The keys whose value stays until the next."""
    played: Floats
    """Its value at every frame."""


def thin(
    table: Floats, tolerances: Floats, holds: Bools, calm: Floats | None = None
) -> list[Thinned]:
    """For (curves, frames). Nothing lies between a frame that `holds` and the next.

    The keys lie on `calm`, a smoother table, as far as the tolerances let them. The curves are laid
    end to end and thinned as one, since numpy's calls cost more than its work.
    """
    count, length = table.shape
    ends = np.tile(np.append(holds[:-1], True), count)
    values = truth = (table / tolerances[:, None]).ravel()
    if calm is not None:
        values = (calm / tolerances[:, None]).ravel().clip(truth - _LEEWAY, truth + _LEEWAY)
    slopes, keyed = _slopes_and_corners(values, ends)
    fixed = keyed.copy()
    keys = np.flatnonzero(keyed)
    starts, stops = keys[:-1], keys[1:]
    while len(starts):
        errors, worst = _errors(truth, *_between(values, slopes, starts, stops), stops - starts)
        starts, stops, worst = (each[errors > 1.0] for each in (starts, stops, worst))
        keyed[worst] = True
        starts, stops = np.concatenate([starts, worst]), np.concatenate([worst, stops])
    for turn in range(_PRUNINGS):  # An early key is often not needed once the later ones are in.
        keys = np.flatnonzero(keyed)
        tried = np.arange(1 + turn % 2, len(keys) - 1, 2)
        tried = tried[~fixed[keys[tried]]]
        if len(tried):
            starts, stops = keys[tried - 1], keys[tried + 1]
            errors = _errors(truth, *_between(values, slopes, starts, stops), stops - starts)[0]
            keyed[keys[tried[errors <= 1.0]]] = False
    for turn in range(_MERGINGS):  # One key between two neighbours may do for both.
        keys = np.flatnonzero(keyed)
        tried = np.arange(1 + turn % 3, len(keys) - 2, 3)
        tried = tried[~fixed[keys[tried]] & ~fixed[keys[tried + 1]]]
        if len(tried):
            before, first, second, after = (keys[tried + i] for i in range(-1, 3))
            middles = first + np.round((second - first) * _PLACES[:, None]).astype(np.int64)
            starts = np.stack([np.broadcast_to(before, middles.shape), middles]).ravel()
            stops = np.stack([middles, np.broadcast_to(after, middles.shape)]).ravel()
            errors = _errors(truth, *_between(values, slopes, starts, stops), stops - starts)[0]
            errors = errors.reshape(2, *middles.shape).max(axis=0)
            fits = errors.min(axis=0) <= 1.0
            keyed[first[fits]] = keyed[second[fits]] = False
            keyed[middles[errors.argmin(axis=0)[fits], fits]] = True
    keys = np.flatnonzero(keyed)
    played = np.append(_between(values, slopes, keys[:-1], keys[1:])[1], values[-1])
    return [
        Thinned(frames, slope[frames] * tolerance, holds[frames], curve * tolerance)
        for tolerance, chosen, slope, curve in zip(
            tolerances,
            *(each.reshape(count, length) for each in (keyed, slopes, played)),
            strict=True,
        )
        for frames in [np.flatnonzero(chosen)]
    ]


def _slopes_and_corners(values: Floats, ends: Bools) -> tuple[Floats, Bools]:
    """Each frame's slope, and those that must be keyed: round a break, and round a rest."""
    after = np.where(ends, 0.0, np.diff(values, append=0.0))
    starts = np.roll(ends, 1)
    slopes = (after + np.roll(after, 1)) / np.where(starts | ends, 1.0, 2.0)
    corners = starts | ends
    still = (np.abs(after) <= _AT_REST) & ~ends
    rests = np.flatnonzero(np.diff(still, prepend=False)).reshape(-1, 2)
    rests = rests[rests[:, 1] - rests[:, 0] >= _SHORTEST_REST]
    corners[rests], slopes[rests] = True, 0.0
    return slopes, corners


def _between(values: Floats, slopes: Floats, starts: Ints, stops: Ints) -> tuple[Ints, Floats]:
    """The frames from each start up to its stop, and the cubic's value at them."""
    spans = stops - starts
    steps = np.arange(spans.sum()) - np.repeat(np.cumsum(spans) - spans, spans)
    mean, first, last = (values[stops] - values[starts]) / spans, slopes[starts], slopes[stops]
    terms = (3.0 * mean - 2.0 * first - last) / spans, first, values[starts]
    curve = np.repeat((first + last - 2.0 * mean) / spans**2, spans)
    for term in terms:
        curve *= steps
        curve += np.repeat(term, spans)
    return steps + np.repeat(starts, spans), curve


def _errors(truth: Floats, frames: Ints, curve: Floats, spans: Ints) -> tuple[Floats, Ints]:
    """How far each cubic strays, and the first frame at which it does so."""
    errors = np.abs(curve - truth[frames])
    firsts = np.cumsum(spans) - spans
    most = np.maximum.reduceat(errors, firsts)
    peaks = np.flatnonzero(errors == np.repeat(most, spans))
    return most, frames[peaks[np.searchsorted(peaks, firsts)]]
