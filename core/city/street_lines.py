"""The middle of the road along a route, as close points."""

import math

import numpy as np

from ..arrays import Floats, Ints, norm
from ..level import Link
from . import paths
from .driving import side_sign
from .graph import half_width
from .link_lines import LinkLines
from .street_routes import Route

_HAIRPIN = math.radians(120.0)
_REACH = 60.0  # Metres from a waypoint within which its roads may still overlap.

_Spot = tuple[paths.PathPoint, int]
"""A point, and the place of its link."""


def raced_width(link: Link) -> float:
    """The whole road, or one carriageway if a median divides it."""
    return link.lanes * link.lane_width if _is_divided(link) else 2.0 * half_width(link)


def _is_divided(link: Link) -> bool:
    return link.median > 0.0 and not link.one_way


class StreetLines(LinkLines):
    def along(self, route: Route, step: float) -> tuple[Floats, Ints]:
        """Points at most `step` apart, and the link of each. A circuit's first is not repeated."""
        side = side_sign(self.graph.roads)
        spots: list[_Spot] = []
        for start, i in zip(route.waypoints, route.links, strict=False):
            link, path = self.graph.roads.links[i], self.path(i, start)
            if _is_divided(link):
                path = paths.offset(path, side * (link.median + raced_width(link)) / 2.0)
            if path:
                spots[-1:] = [(point, i) for point in _spaced(path, step)]
        spots = self._joined(spots[: len(spots) - route.closed], step, route.closed)
        return paths.positions_of([point for point, _ in spots]), np.array([i for _, i in spots])

    def _joined(self, spots: list[_Spot], step: float, closed: bool) -> list[_Spot]:
        """With no gap or loop where carriageways meet, and with each hairpin opened out."""
        count, pieces = len(spots), [[each] for each in spots]
        for k in range(not closed, count):
            (last, one), (first, other) = spots[k - 1], spots[k]
            hairpin = abs(paths.wrapped(first[3] - last[3])) > _HAIRPIN
            if one == other or not (hairpin or math.dist(last[:2], first[:2]) > 1.5 * step):
                continue
            most = min(math.ceil(_REACH / step), count // 4 if closed else min(k, count - k))
            behind, ahead = [], []
            for n in range(most):
                if not (pieces[k - 1 - n] and pieces[(k + n) % count]):
                    break
                behind.append(k - 1 - n)
                ahead.append((k + n) % count)
            if not behind:
                continue
            a, b = (paths.positions_of([spots[i][0] for i in rows]) for rows in (behind, ahead))
            gaps = norm(a[:, None] - b)
            i, j = divmod(int(gaps.argmin()), len(b))
            if hairpin:
                room = sum(raced_width(self.graph.roads.links[x]) for x in (one, other)) / 2.0
                while max(i, j) < len(b) - 1 and gaps[i, j] < room:
                    i, j = i + 1, j + 1
            for row in (*behind[:i], *ahead[:j]):
                pieces[row] = []
            start, end = spots[behind[i]][0], spots[ahead[j]][0]
            if hairpin and gaps[i, j] > step:
                between = _spaced(paths.connect(start, end), step)
            else:
                between = list(
                    map(tuple, np.linspace(start, end, math.ceil(gaps[i, j] / step) + 1))
                )
            pieces[behind[i]] = [(point, one) for point in between[:-1]]
        return [spot for piece in pieces for spot in piece]


def _spaced(path: paths.Path, step: float) -> list[paths.PathPoint]:
    return paths.spaced_points(path, math.ceil(paths.length_of(path) / step) + 1)
