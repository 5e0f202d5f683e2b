"""The heights of a junction's ground: as gentle as its roads allow, with no crease."""

import numpy as np

from ..arrays import Floats, Ints, cross

_REACH = 5.0  # Metres over which the ground may differ from the roads under it.
_GENTLE = 0.15  # A steeper face is eased before the others.
_ROUNDS = 4


def relaxed(vertices: Floats, faces: Ints, usual: Floats) -> Floats:
    """Heights for all the vertices. Those with NaN are free, and keep near the `usual` ones."""
    corners = vertices[faces, :2]
    sides = np.roll(corners, -2, axis=1) - np.roll(corners, -1, axis=1)
    areas = np.maximum(cross(sides[:, 0], sides[:, 1]) / 2.0, 1e-6)
    # For each face, the form in its corners' heights that is its area times its gradient squared.
    forms = sides @ sides.transpose(0, 2, 1) / (4.0 * areas[:, None, None])
    count, free = len(vertices), np.isnan(vertices[:, 2])
    pull = np.bincount(faces.ravel(), np.repeat(areas, 3), count) / (3.0 * _REACH**2) + 1e-6
    cells = (faces[:, :, None] * count + faces[:, None, :]).ravel()
    heights: Floats = np.where(free, usual, vertices[:, 2])
    weights = np.ones(len(faces))
    for _ in range(_ROUNDS):
        weighted = (forms * weights[:, None, None]).ravel()
        matrix = np.bincount(cells, weighted, count * count).reshape(count, count) + np.diag(pull)
        loads = pull * usual - matrix[:, ~free] @ heights[~free]
        heights[free] = np.linalg.solve(matrix[np.ix_(free, free)], loads[free])
        squares = np.einsum("fi,fij,fj->f", heights[faces], forms, heights[faces]) / areas
        if squares.max(initial=0.0) < _GENTLE**2:
            break
        weights = np.sqrt(weights * np.clip(squares / _GENTLE**2, 1.0, 100.0))
    return heights


def eased(stations: Floats, heights: Floats, steepest: float) -> Floats:
    """The nearest heights along a line that are no steeper, where its ends allow that."""
    steepest = max(steepest, abs(heights[-1] - heights[0]) / stations[-1])
    reach = steepest * np.abs(stations[:, None] - stations)
    middle = ((heights + reach).min(axis=1) + (heights - reach).max(axis=1)) / 2.0
    ends, reach = heights[[0, -1]], reach[:, [0, -1]]
    within: Floats = np.clip(middle, (ends - reach).max(axis=1), (ends + reach).min(axis=1))
    return within
