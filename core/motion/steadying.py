"""Taking the wobble out of a path, such as a shaky hand or a survey leaves in a line."""

import numpy as np

from ..arrays import Floats, cross, dot

_WINDOW = 1.2  # In road widths. Wiggles that are shorter than twice this go.
_MOST_SHARE = 100.0


def steadied(points: Floats, spacing: float, width: float, leeway: Floats) -> Floats:
    """Evenly spaced points, each moved sideways by about its `leeway` at most.

    It takes away what a blur loses twice over. That leaves an arc as it is, which one blur shrinks.
    """
    half = min(int(_WINDOW * width / (2.0 * spacing)), (len(points) - 2) // 3)
    if half < 1:
        return points
    rows = (points - points[0]).T
    lost = rows - blurred(rows, half)
    wobble = (lost - blurred(lost, half)).T
    ahead = np.gradient(points, axis=0)
    aside = cross(ahead, wobble) / np.maximum(dot(ahead, ahead), 1e-18)
    # A real corner asks for more than the leeway, and gets a part. That part must change slowly.
    shares = np.minimum(np.abs(aside) * spacing / leeway, _MOST_SHARE)
    shares *= shares
    excess = np.maximum(blurred((shares * shares)[None], half)[0], 0.0)
    aside /= np.sqrt(np.sqrt(1.0 + 4.0 * excess))
    moved: Floats = points + np.stack([ahead[:, 1] * aside, -ahead[:, 0] * aside]).T
    return moved


def blurred(rows: Floats, half: int) -> Floats:
    """Three running means along each row, which goes on beyond its ends as their mirror image."""
    reach, size = 3 * half, 2 * half + 1
    before, after = rows[:, reach:0:-1], rows[:, -2 : -reach - 2 : -1]
    rows = np.hstack([2.0 * rows[:, :1] - before, rows, 2.0 * rows[:, -1:] - after])
    for _ in range(3):
        totals = np.cumsum(rows, axis=1)
        rows = totals[:, size - 1 :].copy()
        rows[:, 1:] -= totals[:, :-size]
    return rows / (size * size * size)
