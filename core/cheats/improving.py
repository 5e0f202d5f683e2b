"""Making cuts quicker, by trying small changes at random and keeping those that gain."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from .belts import Belts, joined
from .trials import USUAL, Field, Trials

Score = Callable[[Trials, Ints], Floats]
"""What trials are worth, given the row of the cut that each is a change to."""

_CHANGES = 10  # Of each cut at a time.
_SMALLEST = 0.02  # Of the largest change.
_LARGEST = 0.2  # As a share of the cut's length,
_LARGEST_RADIUS = 0.8  # and as the logarithm of a factor.
_TURNING = 8.0  # Road widths that a cut takes to turn off the road and back onto it.
_MOST_LAPS = 3.0  # The length of all cuts of one class together.


def best_apart(field: Field, belts: Belts, scores: Floats, least: float) -> Ints:
    """The rows of the best cuts above `least` that differ in place or in size, the best first."""
    rows = np.flatnonzero(scores > least)
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    ends = belts.ends[rows]
    sizes = np.ceil(np.log2(_reach(field, ends) / field.lap.spacing))
    keys = np.column_stack([sizes, ends // 2.0 ** (sizes[:, None] - 1.0)])
    rows = rows[np.sort(np.unique(keys, axis=0, return_index=True)[1])]
    # Long cuts are many and slow to try, so each class of length has the same share of the work.
    ends = belts.ends[rows]
    classes, kept = np.ceil(np.log2(np.diff(ends)[:, 0])), np.zeros(len(rows), np.bool_)
    for each in np.unique(classes):
        work = np.cumsum(_reach(field, ends[classes == each]))
        kept[classes == each] = work < _MOST_LAPS * field.lap.count * field.lap.spacing
    return rows[kept]


def _reach(field: Field, ends: Ints) -> Floats:
    """About how long each cut is."""
    lap = field.lap
    direct = np.abs(np.diff(lap.places[ends])) + _TURNING * field.width
    lengths: Floats = np.minimum(np.diff(ends) * lap.spacing, direct)[:, 0]
    return lengths


def improved(
    field: Field, belts: Belts, score: Score, rounds: int, dice: np.random.RandomState
) -> Belts:
    rows, before = np.arange(len(belts)), belts
    parents = np.tile(rows, _CHANGES + 2)
    for _ in range(rounds if len(belts) else 0):
        # Besides the random ones, the last change again: that follows a narrow valley.
        onward = Belts(
            2 * belts.ends - before.ends,
            2.0 * belts.bends - before.bends,
            belts.radii**2 / before.radii,
        )
        changed = _changed(field, belts[np.tile(rows, _CHANGES)], dice)
        tried = _on_the_lap(field, joined([belts, onward, changed]))
        best = score(field.trials(tried, USUAL), parents).reshape(-1, len(belts)).argmax(axis=0)
        before, belts = belts, tried[best * len(belts) + rows]
    return belts


def _changed(field: Field, belts: Belts, dice: np.random.RandomState) -> Belts:
    sizes = _SMALLEST ** dice.uniform(size=(len(belts), 1))

    def noise(like: Floats | Ints) -> Floats:
        return sizes * dice.normal(size=like.shape) * (dice.uniform(size=like.shape) < 0.6)

    lap = field.lap
    metres = _LARGEST * _reach(field, belts.ends)[:, None]
    return Belts(
        belts.ends + np.rint(noise(belts.ends) * metres / lap.spacing).astype(np.int64),
        belts.bends + metres * (noise(belts.bends.real) + 1j * noise(belts.bends.real)),
        belts.radii * np.exp(_LARGEST_RADIUS * noise(belts.radii)),
    )


def _on_the_lap(field: Field, belts: Belts) -> Belts:
    lap, ends = field.lap, belts.ends
    if lap.closed:
        ends = ends - (ends[:, :1] - lap.first) // lap.count * lap.count
    radii = belts.radii.clip(field.tightest, lap.count * lap.spacing + field.tightest)
    return Belts(ends.clip(0, lap.last), belts.bends, radii)
