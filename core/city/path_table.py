"""Many paths laid end to end on one axis, so that one number, a mark, places a car."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, running_total
from .paths import Path

_GUTTER = 1.0  # Between paths, so that rounding never puts a mark on the wrong one.


class PathTable:
    def __init__(self, paths: Sequence[Path]) -> None:
        pieces = np.array([piece for path in paths for piece in path], dtype=np.float64)
        self._x, self._y, self._z, self._heading, self.lengths, turns, rises, _ = pieces.T.copy()
        self.curvatures, self._slope = turns / self.lengths, rises / self.lengths
        counts = np.array([len(path) for path in paths], dtype=np.int64)
        self.owners: Ints = np.repeat(np.arange(len(paths)), counts)
        """Each piece's path."""
        self.starts = running_total(self.lengths)[:-1] + self.owners * _GUTTER
        """Each piece's first mark."""
        firsts = np.cumsum(counts) - counts
        self.bases: list[float] = self.starts[firsts].tolist()
        """Each path's first mark."""
        self.bounds = self.starts.copy()
        """The least mark that is each piece's, which for a path's first lies in the gutter."""
        self.bounds[firsts] -= _GUTTER / 2.0

    def poses(self, marks: Floats) -> tuple[Floats, Floats, Floats]:
        """Positions, headings and pitches, for marks of any shape."""
        i = np.searchsorted(self.bounds, marks, side="right") - 1
        along = marks - self.starts[i]
        half = along * self.curvatures[i] / 2.0
        chord, bearing, slope = (
            along * np.sinc(half / np.pi),
            self._heading[i] + half,
            self._slope[i],
        )
        x, y = self._x[i] + chord * np.cos(bearing), self._y[i] + chord * np.sin(bearing)
        positions = np.stack([x, y, self._z[i] + slope * along], axis=-1)
        return positions, bearing + half, np.arctan(slope)
