"""The middle of the road along a route, as close points."""

import math
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..level import Link
from . import paths
from .centre_line import centre_line
from .graph import Graph, half_width
from .street_routes import Route


def raced_width(link: Link) -> float:
    """The whole road, or one carriageway if a median divides it."""
    return link.lanes * link.lane_width if _is_divided(link) else 2.0 * half_width(link)


def _is_divided(link: Link) -> bool:
    return link.median > 0.0 and not link.one_way


class StreetLines:
    """Each road's centre line is laid out when it is first asked for."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._chains = {link: chain for chain in graph.chains() for link in chain.links}
        self._paths: dict[int, paths.Path] = {}

    def along(self, route: Route, step: float) -> tuple[Floats, Ints]:
        """Points at most `step` apart, and the link of each. A circuit's first is not repeated."""
        side = -1.0 if self._graph.roads.side == "left" else 1.0
        points: list[paths.PathPoint] = []
        links: list[int] = []
        for start, i in zip(route.waypoints, route.links, strict=False):
            link, path = self._graph.roads.links[i], self._path(i, start)
            if _is_divided(link):
                path = paths.offset(path, side * (link.median + raced_width(link)) / 2.0)
            if path:
                points += paths.spaced_points(path, math.ceil(paths.length_of(path) / step) + 1)
                last = points.pop()
                links += [i] * (len(points) - len(links))
        if not route.closed:
            points, links = [*points, last], [*links, links[-1]]
        return paths.positions_of(points), np.array(links)

    def _path(self, link: int, start: int) -> paths.Path:
        chain = self._chains[link]
        if link not in self._paths:
            self._paths.update(dict.fromkeys(chain.links, ()))
            for piece in centre_line(self._graph, chain)[0]:
                self._paths[piece.link] += (piece,)
        first = dict(zip(chain.links, pairwise(chain.waypoints), strict=True))[link][0]
        return self._paths[link] if first == start else paths.backwards(self._paths[link])
