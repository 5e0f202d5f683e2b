"""Array types, and the 2D vector arithmetic that batches of points share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Complexes = NDArray[np.complex128]
"""Points or vectors in plan, as x + iy."""
_BATCH = 256  # Boxes whose pairs are tested at once, which bounds the memory.


def cross(a: Floats, b: Floats) -> Floats:
    """The 2D cross product: positive where `b` points to the left of `a`."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def dot(a: Floats, b: Floats) -> Floats:
    """The dot product of the XY parts."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def norm(vectors: Floats) -> Floats:
    """The length of the XY part."""
    return np.hypot(vectors[..., 0], vectors[..., 1])


def unit(vectors: Floats) -> Floats:
    """The XY part at length 1. A zero vector stays zero."""
    lengths = norm(vectors)
    units: Floats = vectors[..., :2] / np.where(lengths > 0.0, lengths, 1.0)[..., None]
    return units


def rightward(vectors: Floats) -> Floats:
    """The XY part turned a quarter clockwise."""
    return np.stack([vectors[..., 1], -vectors[..., 0]], axis=-1)


def clamped(values: Floats, least: float, most: float) -> Floats:
    """Like `clip`, but NaN gives `least`, and values that are all in range are not copied."""
    if least <= values.min(initial=least) and values.max(initial=most) <= most:
        return values
    inside: Floats = np.fmax(values, least)
    np.fmin(inside, most, out=inside)
    return inside


def smoothstep(shares: Floats) -> Floats:
    """From 0 to 1 as the shares go from 0 to 1, and level at both ends and beyond them."""
    shares = shares.clip(0.0, 1.0)
    return shares * shares * (3.0 - 2.0 * shares)


def counted(counts: Ints) -> tuple[Ints, Ints]:
    """Each row as often as its count says, and which time that is."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def running_total(lengths: Floats) -> Floats:
    """Zero, then the sum after each length."""
    return np.concatenate([[0.0], np.cumsum(lengths)])


def near_pairs(low: Floats, high: Floats) -> Iterator[tuple[Ints, Ints]]:
    """The boxes that overlap in plan, in batches, by a sweep along X."""
    order = np.argsort(low[:, 0], kind="stable")
    reach = np.searchsorted(low[order, 0], high[order, 0], side="right")
    for first in range(0, len(order), _BATCH):
        rows, columns = order[first : first + _BATCH], order[first : reach[first:][:_BATCH].max()]
        near = (low[columns, 0] <= high[rows, :1]) & (low[columns, 1] <= high[rows, 1:2])
        i, j = np.nonzero(np.triu(near & (high[columns, 1] >= low[rows, 1:2]), 1))
        yield rows[i], columns[j]
