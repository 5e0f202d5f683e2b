"""A Delaunay triangulation that takes one point at a time. Whole numbers make its tests exact."""

import numpy as np

from ...arrays import Floats, Ints

_STRIDES = (
    64,
    8,
    1,
)  # A few points from everywhere go in first, so that each later one changes little.


class Delaunay:
    def __init__(self, low: Floats, high: Floats, grain: float) -> None:
        """For points between these corners. Those within `grain` of each other may be one."""
        self._middle, self._grain = (low + high) / 2.0, grain
        far = 4 * int((high - low).max() / grain)
        self._places = [(-far, -far), (2 * far, -far), (-far, 2 * far)]
        self._rows: dict[tuple[int, int], int] = {}
        self._apexes = {(0, 1): 2, (1, 2): 0, (2, 0): 1}
        """For each side of each triangle, going anticlockwise: the corner that faces it."""
        self._last = 0, 1

    def add(self, points: Floats) -> Ints:
        """The number of each point. It is quickest if each lies near the one before."""
        whole = np.rint((points[:, :2] - self._middle) / self._grain).astype(np.int64)
        places = [(x, y) for x, y in whole.tolist()]
        for place in (each for stride in _STRIDES for each in places[::stride]):
            if place not in self._rows:
                self._insert(place)
        return np.array([self._rows[each] - 3 for each in places], np.int64)

    def lacks(self, edges: Ints) -> Ints:
        """The rows of those pairs of points that no side joins."""
        pairs = enumerate((edges + 3).tolist())
        return np.array(
            [i for i, (a, b) in pairs if a != b and (a, b) not in self._apexes], np.int64
        )

    def points(self) -> Floats:
        found: Floats = self._middle + self._grain * np.array(self._places[3:], np.float64)
        return found

    def triangles(self) -> Ints:
        """Anticlockwise."""
        own = [(a, b, c) for (a, b), c in self._apexes.items() if 3 <= a < b and a < c]
        return np.array(own, np.int64) - 3

    def _insert(self, place: tuple[int, int]) -> None:
        """Take out the triangles whose circles hold it, and join it to the outline of that hole."""
        places, apexes, new = self._places, self._apexes, len(self._places)
        a, b, c = self._holder(place)
        places.append(place)
        self._rows[place] = new
        sides = [(a, b), (b, c), (c, a)]
        del apexes[a, b], apexes[b, c], apexes[c, a]
        while sides:
            a, b = sides.pop()
            beyond = apexes.get((b, a))
            if beyond is not None and _in_circle(places[b], places[a], places[beyond], place):
                del apexes[b, a], apexes[a, beyond], apexes[beyond, b]
                sides += (a, beyond), (beyond, b)
            else:
                apexes[a, b], apexes[b, new], apexes[new, a] = new, a, b
                self._last = a, b

    def _holder(self, place: tuple[int, int]) -> tuple[int, int, int]:
        """Walks there from the last triangle that was made."""
        (x, y), (a, b), places = place, self._last, self._places
        while True:
            c = self._apexes[a, b]
            for start, end in (b, c), (c, a), (a, b):
                (x0, y0), (x1, y1) = places[start], places[end]
                if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                    a, b = end, start
                    break
            else:
                return a, b, c


def _in_circle(*corners: tuple[int, int]) -> bool:
    """Whether the fourth lies inside the circle through the others."""
    (ax, ay), (bx, by), (cx, cy), (x, y) = corners
    ax, ay, bx, by, cx, cy = ax - x, ay - y, bx - x, by - y, cx - x, cy - y
    return (
        (ax * ax + ay * ay) * (bx * cy - by * cx)
        + (bx * bx + by * by) * (cx * ay - cy * ax)
        + (cx * cx + cy * cy) * (ax * by - ay * bx)
    ) > 0
