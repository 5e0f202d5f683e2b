"""Filters for values in a row, in linear time."""

from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Bools, Complexes, Floats, Ints, running_total

Series = TypeVar("Series", Floats, Complexes)


def running_median(values: Floats, reach: int) -> Floats:
    """Of each row and `reach` to either side. The ends are mirrored."""
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), "symmetric")
    windows = sliding_window_view(padded, 2 * reach + 1, axis=0)
    blocks = np.array_split(windows, len(windows) // 50_000 + 1)
    return np.concatenate([np.partition(each, reach)[..., reach] for each in blocks])


def blurred(values: Series, reach: int, closed: bool = False) -> Series:
    """A mean whose weights fall to nothing at `2 * reach` to either side."""
    for _ in range(2):
        sums = np.cumsum(np.pad(values, (reach + 1, reach), "wrap" if closed else "edge"))
        values = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)
    return values


def low_pass(values: Series, scale: float, closed: bool) -> Series:
    """Without waves of under `scale` rows to the radian. A bend of twice that radius keeps 98%."""
    count = len(values)
    base = np.linspace(values[0], values[-1], count) * (not closed)
    rest = values - base
    ring = rest if closed else np.concatenate([rest, -rest[-2:0:-1]])
    gains = 1.0 / (1.0 + (2.0 * np.pi * scale * np.fft.fftfreq(len(ring))) ** 6)
    smooth = np.fft.ifft(np.fft.fft(ring) * gains)[:count] + base
    result: Series = smooth if np.iscomplexobj(values) else smooth.real
    return result


def stretches(marked: Bools) -> Ints:
    """(n, 2): the first row of each run of marked ones, and the row after its last."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def covered(places: Complexes) -> Floats:
    """The distance along the line to each place."""
    return running_total(np.abs(np.diff(places)))


def headings(places: Complexes, reach: int, closed: bool = False) -> Complexes:
    """Unit vectors, from `reach` rows behind to as many ahead."""
    padded = np.pad(places, reach, "wrap" if closed else "edge")
    spans = padded[2 * reach :] - padded[: -2 * reach]
    units: Complexes = spans / np.maximum(np.abs(spans), 1e-12)
    return units


def slow_offsets(misses: Floats, normals: Complexes, weights: Floats, reach: int) -> Complexes:
    """The slowly changing shift in plan that best explains how far each place misses to the side.

    A straight tells nothing of a shift along it, so there that part fades to nothing.
    """
    total = blurred(weights, reach) * 1.06 + 1e-3
    skew = blurred(weights * normals**2, reach)
    pull = blurred(weights * misses * normals, reach)
    offsets: Complexes = 2.0 * (total * pull - skew * pull.conj()) / (total**2 - np.abs(skew) ** 2)
    return offsets


def filled(values: Floats) -> Floats:
    """With each NaN replaced from the values round it, or by 0 if there are none."""
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        return np.zeros(len(values))
    whole: Floats = np.interp(np.arange(len(values)), known, values[known])
    return whole
