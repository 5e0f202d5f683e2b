"""The shape of a cut: arcs and the straights between them, as a belt runs round pulleys.

It leaves the lap on one arc and comes back on another, and may go round more on its way. So a few
numbers describe it, and it never turns more sharply than they say. Everything here is done for
many cuts at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import pi, tau

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, counted
from .lap import Lap

_WRONG_SIDE = 1.5 * pi  # An arc that turns further should have turned a little the other way.


@dataclass(frozen=True)
class Belts:
    """A row for each cut. They all have as many bends."""

    ends: Ints
    """(cuts, 2): the lap's rows at which it leaves and comes back."""
    bends: Complexes
    """(cuts, bends): the middle of each arc between the first and the last."""
    radii: Floats
    """(cuts, bends + 2)."""

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, rows: Ints | Bools | list[int]) -> "Belts":
        return Belts(self.ends[rows], self.bends[rows], self.radii[rows])


def joined(parts: Sequence[Belts]) -> Belts:
    return Belts(
        np.concatenate([each.ends for each in parts]),
        np.concatenate([each.bends for each in parts]),
        np.concatenate([each.radii for each in parts]),
    )


@dataclass(frozen=True)
class Pieces:
    """(cuts, pieces): an arc, then a straight, and so on to an arc."""

    starts: Complexes
    headings: Floats
    curvatures: Floats
    lengths: Floats
    """NaN where no straight joins two arcs."""

    def __getitem__(self, rows: Bools) -> "Pieces":
        columns = self.headings, self.curvatures, self.lengths
        return Pieces(self.starts[rows], *(each[rows] for each in columns))


@dataclass(frozen=True)
class Paths:
    """Evenly spaced places along cuts, laid end to end."""

    ends: Ints
    """As in `Belts`."""
    firsts: Ints
    """By cut: the row of its first place, as `lasts` has its last."""
    lasts: Ints
    owners: Ints
    """By place, as are the rest: its cut."""
    shares: Floats
    """From 0 at the first to 1 at the last."""
    steps: Floats
    """The distance to the next, which is 0 at the last."""
    places: Complexes
    curvatures: Floats

    def totals(self, values: Floats | Bools) -> Floats:
        """For each cut, the sum of its places' values."""
        return np.add.reduceat(values, self.firsts, dtype=np.float64)


def pieces_of(belts: Belts, lap: Lap) -> Pieces:
    ends, outer = lap.places[belts.ends], lap.headings[belts.ends]
    points = np.hstack([ends[:, :1], belts.bends, ends[:, 1:]])
    legs = np.angle(np.diff(points, axis=1))
    turns = _wrapped(np.diff(np.hstack([outer[:, :1], legs, outer[:, 1:]]), axis=1))
    facing = np.hstack([outer[:, :1], legs[:, :-1] + turns[:, 1:-1] / 2.0, outer[:, 1:]])
    lefts, radii = 1j * np.exp(1j * facing), np.copysign(belts.radii, turns)
    for again in (False, True):
        centres = points + radii * lefts
        spans, shifts = np.diff(centres, axis=1), np.diff(radii, axis=1)
        squares = np.abs(spans) ** 2 - shifts**2
        straights = np.sqrt(np.where(squares > 0.0, squares, np.nan))
        courses = np.angle(spans) - np.arctan2(shifts, np.nan_to_num(straights))
        headings = np.hstack([outer[:, :1], courses, outer[:, 1:]])
        sweeps = (np.diff(headings, axis=1) * np.sign(radii)) % tau
        if not again:
            radii = np.where(sweeps > _WRONG_SIDE, -radii, radii)
    arcs = np.arange(2 * radii.shape[1] - 1) // 2
    along = np.repeat(headings, 2, axis=1)[:, 1:-2]
    curvatures, lengths = np.zeros((2, *along.shape))
    curvatures[:, ::2], lengths[:, ::2], lengths[:, 1::2] = (
        1 / radii,
        sweeps * abs(radii),
        straights,
    )
    starts = centres[:, arcs] - radii[:, arcs] * 1j * np.exp(1j * along)
    return Pieces(starts, along, curvatures, lengths)


def paths_of(ends: Ints, pieces: Pieces, spacing: float) -> Paths:
    """With places at most `spacing` apart."""
    reached = np.cumsum(pieces.lengths, axis=1)
    counts = np.ceil(reached[:, -1] / spacing).astype(np.int64) + 1
    owners, nth = counted(counts + 1)
    lasts, steps = np.cumsum(counts + 1) - 1, reached[:, -1] / counts
    firsts, distances = lasts - counts, nth * steps[owners]
    rows = owners * reached.shape[1]
    for column in reached.T[:-1]:
        rows += distances > column[owners]
    begun = reached - pieces.lengths
    distances -= begun.ravel()[rows]
    curvatures = pieces.curvatures.ravel()[rows]
    halves = curvatures * distances / 2.0
    chords = distances * np.sinc(halves / pi)
    places = pieces.starts.ravel()[rows] + chords * np.exp(
        1j * (pieces.headings.ravel()[rows] + halves)
    )
    # An arc that lies between two places must still slow the car.
    arcs, middles = pieces.lengths[:, ::2] / steps[:, None], (begun + reached)[:, ::2] / 2.0
    nearest = firsts[:, None] + np.rint(middles / steps[:, None]).astype(np.int64)
    felt = pieces.curvatures[:, ::2] * np.minimum(arcs, 1.0)
    sharper = np.abs(felt) > np.abs(curvatures[nearest])
    curvatures[nearest[sharper]] = felt[sharper]
    spans = steps[owners]
    spans[lasts] = 0.0
    return Paths(ends, firsts, lasts, owners, nth / counts[owners], spans, places, curvatures)


def _wrapped(angles: Floats) -> Floats:
    return (angles + pi) % tau - pi
