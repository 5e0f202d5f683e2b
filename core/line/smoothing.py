"""Recovering the path that a car drove from a log that is noisy, slow or uneven."""

import numpy as np

from ..arrays import Floats, Ints, norm
from ..recording import Run
from ..solver.banded import solve_banded

_SPACING = 1.0  # m between the points of the result, so that its chords cut no corner.
_MOST_PIECES = 128  # Between two rows.
_FEWEST_ROWS = 8  # In a stretch whose noise can be told from its shape.
_SHORTEST_KNOT = 1.0 / 60.0  # s. Nothing that a car does is quicker.
_MOST_KNOTS_PER_ROW = 8
_STIFFNESSES = 10.0 ** np.arange(-5.0, 10.0)
_THIRD_DIFFERENCE = np.array([[-1.0], [3.0], [-3.0], [1.0]])


def smoothed(run: Run, size: float = 1.0) -> Run:
    """The run along a smoothing spline in time. A pause or a dropout is bridged by a straight.

    `size` is that of a model car beside a full-size one.
    """
    intervals = np.diff(run.times)
    if not np.any(intervals > 0.0):
        return run
    longest = max(10.0 * float(np.median(intervals[intervals > 0.0])), 1.0)
    breaks = np.flatnonzero(intervals > longest) + 1
    stretches = [
        _smooth(times, points, _SPACING * size)
        for times, points in zip(
            np.split(run.times, breaks), np.split(run.points, breaks), strict=True
        )
    ]
    times, points = (np.concatenate(each) for each in zip(*stretches, strict=True))
    return Run(times, points, run.name)


def _smooth(times: Floats, points: Floats, spacing: float) -> tuple[Floats, Floats]:
    moments = np.unique(times)
    if len(moments) < _FEWEST_ROWS:
        return times, points
    knot = max(
        float(np.median(np.diff(moments))),
        float(times[-1] - times[0]) / (_MOST_KNOTS_PER_ROW * len(times)),
        min(_SHORTEST_KNOT, float(times[-1] - times[0]) / 1000.0),
    )
    places, plan = (times - times[0]) / knot, points[:, :2] - points[0, :2]
    count = int(places[-1]) + 4

    # The stiffness is the one that best predicts rows that it was not fitted to, so a clean log
    # is hardly touched and a noisy one is smoothed as much as it needs.
    hidden = np.arange(len(times)) % 5 == 2
    fit = _Fit(places[~hidden], plan[~hidden], count)
    errors = [
        norm(_evaluate(fit.solve(each), places[hidden]) - plan[hidden]).mean()
        for each in _STIFFNESSES
    ]
    controls = _Fit(places, plan, count).solve(_STIFFNESSES[np.argmin(errors)])

    rough = np.linspace(0.0, places[-1], count)
    steps = norm(np.diff(_evaluate(controls, rough), axis=0))
    rows = np.cumsum(np.append(0.0, np.clip(np.ceil(steps / spacing), 1, _MOST_PIECES)))
    fine = np.interp(np.arange(rows[-1] + 1), rows, rough)
    at = np.minimum(times[0] + fine * knot, times[-1])
    heights = [np.interp(at, times, column) for column in points[:, 2:].T]
    return at, np.column_stack([_evaluate(controls, fine) + points[0, :2], *heights])


class _Fit:
    """Least squares for a uniform cubic B-spline's control points, with a price on jerk."""

    def __init__(self, places: Floats, points: Floats, count: int) -> None:
        controls, weights = _basis(places)
        self._closeness = _normal_bands(controls[0], weights, count)
        self._jerk = _normal_bands(np.arange(count - 3), _THIRD_DIFFERENCE, count)
        self._sides = np.zeros((count, 2))
        np.add.at(self._sides, controls, weights[..., None] * points)

    def solve(self, stiffness: float) -> Floats:
        bands = self._closeness + stiffness * self._jerk
        return np.stack([solve_banded(bands, side) for side in self._sides.T], axis=1)


def _basis(places: Floats) -> tuple[Ints, Floats]:
    """(4, places): the control points that shape each place, and their weights."""
    first = places.astype(np.int64)
    t, s = places - first, 1.0 - (places - first)
    weights = np.stack([s**3, 4.0 - 3.0 * t**2 * (1.0 + s), 4.0 - 3.0 * s**2 * (1.0 + t), t**3])
    return first + np.arange(4)[:, None], weights / 6.0


def _evaluate(controls: Floats, places: Floats) -> Floats:
    rows, weights = _basis(places)
    points: Floats = np.sum(controls[rows] * weights[..., None], axis=0)
    return points


def _normal_bands(first: Ints, weights: Floats, count: int) -> Floats:
    """The normal equations of rows that each weigh four control points, from `first` on."""
    bands = np.zeros((4, count))
    for i, j in zip(*np.triu_indices(4), strict=True):
        products = np.broadcast_to(weights[i] * weights[j], first.shape)
        bands[j - i] += np.bincount(first + i, products, count)
    return bands
