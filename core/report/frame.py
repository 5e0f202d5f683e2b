"""From the level's metres to the map's units."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, running_total
from .markup import number, percent

WIDTH = 1000.0
_MARGIN = 75.0  # For names and pins.
_HEIGHTS = (380.0, 1000.0)
_TOLERANCE = 0.3  # How far a drawn line may stray.


class Frame:
    """The view from above, with Y up the page as in Blender, round all of the points."""

    def __init__(self, points: Floats) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        across, up = (high - low)[:2].tolist()
        self._middle = (low + high) / 2.0
        self.scale: float = 1.0 / max(
            across / (WIDTH - 2.0 * _MARGIN), up / (_HEIGHTS[1] - 2.0 * _MARGIN)
        )
        """Units to the metre."""
        self.height = round(max(up * self.scale + 2.0 * _MARGIN, _HEIGHTS[0]))

    def __call__(self, points: ArrayLike) -> Floats:
        """Heights are scaled too."""
        moved: Floats = (np.asarray(points, float) - self._middle) * self.scale
        return moved * (1.0, -1.0, 1.0) + (WIDTH / 2.0, self.height / 2.0, 0.0)

    def css(self, point: Floats) -> str:
        """Puts an element that lies over the map at a point of the map."""
        return f"left:{percent(point[0] / WIDTH)};top:{percent(point[1] / self.height)}"


def line(points: Floats) -> str:
    """The data of an SVG path, without the points that make no difference."""
    kept = np.round(points[_telling(points[:, :2]), :2], 1)
    steps = np.diff(kept, axis=0, prepend=0.0).tolist()
    first, *rest = (f"{number(x)} {number(y)}" for x, y in steps)
    return f"M{first}l{' '.join(rest or ['0 0'])}".replace(" -", "-")


def _telling(points: Floats) -> list[int]:
    """By Douglas and Peucker's method."""
    kept, spans = {0, len(points) - 1}, [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        chord, inner = points[last] - points[first], points[first + 1 : last] - points[first]
        along = (inner * chord).sum(axis=1) / max(float((chord * chord).sum()), 1e-12)
        errors = ((inner - np.clip(along, 0.0, 1.0)[:, None] * chord) ** 2).sum(axis=1)
        if errors.max() > _TOLERANCE**2:
            worst = first + 1 + int(errors.argmax())
            kept.add(worst)
            spans += [(first, worst), (worst, last)]
    return sorted(kept)


def lengths(points: Floats) -> Floats:
    """In plan, from the first point to each."""
    steps = np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1)
    return running_total(steps)


def points_at(points: Floats, distances: ArrayLike) -> Floats:
    along, wanted = lengths(points), np.asarray(distances, float)
    return np.stack([np.interp(wanted, along, column) for column in points.T], axis=-1)


def evenly(points: Floats, spacing: float) -> Floats:
    length = float(lengths(points)[-1])
    return points_at(points, np.linspace(0.0, length, int(length / spacing) + 2))
