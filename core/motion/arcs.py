"""A polyline with a circular arc at each corner, drawn without trigonometry."""

import numpy as np

from ..arrays import Floats, running_total

_MARKS = 5  # The points on which an arc is measured.


class Arcs:
    """Rational Bézier curves, whose weights make them circles, and the straights between them."""

    def __init__(self, corners: Floats, tangents: Floats, radii: Floats) -> None:
        """`tangents` are those of half of each turn. The links must have room for the radii."""
        self._corners = corners.T.copy()
        links = np.diff(self._corners)
        links /= np.maximum(np.sqrt(links[0] * links[0] + links[1] * links[1]), 1e-9)
        self._starts, self._ends = np.zeros((2, *self._corners.shape))
        self._starts[:, 1:], self._ends[:, :-1] = -links, links
        self._starts *= radii * tangents
        self._ends *= radii * tangents
        self._weights = 1.0 / np.sqrt(1.0 + tangents * tangents)
        shares = np.arange(_MARKS)[:, None] / (_MARKS - 1.0)
        x, y = (
            np.diff((corner + _offsets(shares, start, end, self._weights)).T.ravel())
            for corner, start, end in zip(self._corners, self._starts, self._ends, strict=True)
        )
        self._along = running_total(np.maximum(np.sqrt(x * x + y * y), 1e-9))
        self.middles = self._along[_MARKS // 2 :: _MARKS]
        """The distance of each arc's middle."""
        self.tightest = float(radii[1:-1].min(initial=np.inf))
        self.length = float(self._along[-1])

    def at(self, distances: Floats) -> Floats:
        """(distances, 2). They are exactly on the arcs, whose chords would be a row of bumps."""
        marks = np.interp(distances, self._along, np.arange(len(self._along)))
        rows = marks.astype(np.int64) // _MARKS
        steps = (marks - rows * _MARKS) / (_MARKS - 1.0)
        starts, ends, corners = (
            x.take(rows, axis=1) for x in (self._starts, self._ends, self._corners)
        )
        points = corners + _offsets(np.minimum(steps, 1.0), starts, ends, self._weights[rows])
        following = (self._corners + self._starts).take(rows + 1, axis=1, mode="clip")
        points += (following - points) * np.maximum((steps - 1.0) * (_MARKS - 1.0), 0.0)
        found: Floats = points.T
        return found


def _offsets(shares: Floats, starts: Floats, ends: Floats, weights: Floats) -> Floats:
    """From the corners, at those shares of their arcs."""
    first, last = (1.0 - shares) * (1.0 - shares), shares * shares
    return (first * starts + last * ends) / (first + last + 2.0 * shares * (1.0 - shares) * weights)
