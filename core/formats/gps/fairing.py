"""Taking the last noise out of a course, and choosing the few points that hold its shape."""

import numpy as np

from ...arrays import Complexes, Floats, running_total
from ...series import blurred, covered, headings, low_pass
from .averaging import Course

_FINEST = 0.12  # Reaches to the radian, of the waves that always go.
_SCALES = (0.18, 0.27, 0.4, 0.6, 0.9, 1.3)  # The same, of those that go where they are slight.
_SLIGHT = 0.045  # Reaches.
_TIGHT = 0.45  # Twice such a scale, over the radius of a bend that it would shrink.
_FALSE_SLOPE = 0.006  # That noise may leave in the heights.
_STEEPEST = 0.2
_BUMPIEST = 1.0 / 1500.0  # The mean curvature of the heights, for one lap with nothing to compare.
_TURN = 0.5  # Radians between points.
_SAG = 0.055  # Reaches between the curve and a chord.
_LONGEST = 5.0  # Reaches between points.


def faired(course: Course, reach: float) -> Floats:
    """(n, 4): x, y, z and width."""
    closed = course.closed
    step = float(covered(course.places)[-1]) / (len(course.places) - 1)
    places = _plan(course.places, reach / step, _SLIGHT * reach, closed)
    heights = _heights(course, step, reach)
    rows = np.column_stack([places.real, places.imag, heights, course.widths])
    if closed:
        rows, places = np.vstack([rows, rows[:1]]), np.append(places, places[0])
    chosen = _chosen(places, reach)
    picked = np.column_stack([np.interp(chosen, np.arange(len(rows)), each) for each in rows.T])
    return picked[:-1] if closed else picked


def _plan(places: Complexes, span: float, slight: float, closed: bool) -> Complexes:
    """Smoothed more where that moves it little, as on a straight, than in a tight bend."""
    places = low_pass(places, _FINEST * span, closed)
    for scale in _SCALES:
        normals = 1j * headings(places, 1, closed)
        moves = low_pass(places, scale * span, closed) - places
        aside, window = (moves * normals.conj()).real, max(round(1.5 * scale * span), 1)
        sizes = np.sqrt(np.abs(blurred(aside**2, window, closed)))
        allowed = min(slight, 3.0 * float(np.median(sizes))) + 1e-9
        # Noise moves a line both ways. A move that is all inwards would shrink a bend.
        bends = np.angle(np.roll(normals, -1) * np.roll(normals, 1).conj()).astype(np.float64)
        tight = blurred(bends, max(window // 2, 1), closed) * scale * span / _TIGHT
        shares = 1.0 / (1.0 + (sizes / allowed) ** 4 + np.abs(blurred(tight**4, window, closed)))
        places = places + moves * blurred(shares, max(window // 2, 1), closed)
    return places


def _heights(course: Course, step: float, reach: float) -> Floats:
    """Smoothed until the slopes that are left are the road's, as far as the log can tell."""
    scale, closed = reach / step / 2.0, course.closed
    # An open line's ends stay where they are, so they must not be single fixes.
    rough = course.heights.copy()
    if not closed:
        near = min(round(2.0 * scale) + 2, len(rough))
        for end, rows in ((0, rough[:near]), (-1, rough[: -near - 1 : -1])):
            rough[end] = np.polyfit(np.arange(near), rows, 1)[1]
    while True:
        heights = low_pass(rough, scale, closed)
        slopes = np.diff(heights) / step
        if course.doubts is None:
            calm = np.std(np.diff(slopes)) / step < _BUMPIEST
        else:
            calm = np.std(np.diff(low_pass(course.doubts, scale, closed))) / step < _FALSE_SLOPE
        if scale > len(rough) or (calm and np.abs(slopes - slopes.mean()).max() < _STEEPEST):
            return heights
        scale *= 1.3


def _chosen(places: Complexes, reach: float) -> Floats:
    """Rows with fractions: close together in a bend, and ever further apart away from one."""
    steps = np.diff(places)
    lengths = np.maximum(np.abs(steps), 1e-9)
    bends = np.abs(np.gradient(np.unwrap(np.angle(steps)))) / lengths + 1e-9
    gaps = np.minimum(_TURN / bends, np.sqrt(8.0 * _SAG * reach / bends))
    gaps = np.clip(gaps, reach / 7.0, _LONGEST * reach)
    growth = 0.4 * np.cumsum(lengths)
    gaps = np.minimum.accumulate(gaps - growth) + growth
    gaps = np.minimum.accumulate((gaps + growth)[::-1])[::-1] - growth
    needed = running_total(lengths / gaps)
    wanted = np.linspace(0.0, needed[-1], max(int(needed[-1]), 3) + 2)
    return np.interp(wanted, needed, np.arange(len(places), dtype=np.float64))
