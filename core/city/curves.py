"""How each link of smooth roads leaves its waypoints, in plan and in height."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..track.easing import Easing
from ..track.links import Links
from ..track.tangents import Aims, tangents
from .graph import Graph, half_width, other_end
from .through_roads import ThroughRoads

REACH = 3
"""A heading or a slope depends on the waypoints that are up to so many links away."""


class Curve(NamedTuple):
    """A link, seen from one of its ends."""

    leaving: float
    """Radians to the right of the chord, at this end."""
    arriving: float
    """To the left of it, at the other end."""
    terms: tuple[float, float, float]
    """Of its rise, in s, s² and s³ for a share s of the link."""

    def rise(self, share: float) -> float:
        first, square, cube = self.terms
        return share * (first + share * (square + share * cube))

    def backwards(self) -> "Curve":
        first, square, cube = self.terms
        terms = -first - 2.0 * square - 3.0 * cube, square + 3.0 * cube, -cube
        return Curve(-self.arriving, -self.leaving, terms)


_FOUND: WeakKeyDictionary[Graph, Mapping[tuple[int, int], Curve]] = WeakKeyDictionary()


def curves_of(graph: Graph) -> Mapping[tuple[int, int], Curve]:
    """By a link's place and the id of one of its ends. There must be a link."""
    if graph not in _FOUND:
        _FOUND[graph] = _curves(graph)
    return _FOUND[graph]


def _curves(graph: Graph) -> dict[tuple[int, int], Curve]:
    """Each through road is a track of its own, with a node wherever it passes a waypoint."""
    through = ThroughRoads(graph)
    ids: list[int] = []
    rows: list[tuple[int, int, int]] = []
    for waypoints, places, closed in _through_roads(graph, through):
        first = len(ids)
        ids += waypoints[:-1] if closed else waypoints
        count = len(ids) - first
        rows += [(link, first + i, first + (i + 1) % count) for i, link in enumerate(places)]
    own, source, target = np.array(rows, np.int64).T
    every = np.ones(len(own), np.bool_)
    links = Links(source, target, np.zeros(len(own), np.int64), every, every)
    x, y, z = np.array([graph.waypoints[id_].position for id_ in ids], np.float64).T
    widths = np.zeros(len(ids))
    for ends in (source, target):
        np.maximum.at(widths, ends, [2.0 * half_width(graph.roads.links[i]) for i in own])
    corners = np.array([through.is_corner(id_) for id_ in ids])
    aims = Aims(np.full(len(ids), np.nan), np.zeros(len(ids)), corners)
    plan = tangents(x + 1j * y, widths, links, aims, rounds=0)
    lengths = np.array([graph.lengths[i] for i in own])
    heights = Easing(np.array([z, widths, np.zeros(len(z))]), links, lengths, ~every)
    found = {}
    columns = plan.leaving.tolist(), plan.arriving.tolist(), heights.terms[1:, 0].T.tolist()
    for (link, start, end), leaving, arriving, terms in zip(rows, *columns, strict=True):
        found[link, ids[start]] = curve = Curve(leaving, arriving, tuple(terms))
        found[link, ids[end]] = curve.backwards()
    return found


def _through_roads(
    graph: Graph, through: ThroughRoads
) -> Iterator[tuple[list[int], list[int], bool]]:
    """The waypoints and the links of each, and whether it is a ring."""
    onward = {
        (link, id_): other
        for id_ in graph.waypoints
        for pair in through.pairs(id_)
        for link, other in (pair, pair[::-1])
    }
    ends = [(link, id_) for id_, links in graph.links_at.items() for link in links]
    used: set[int] = set()
    for first, start in sorted(ends, key=onward.__contains__):
        waypoints, places, link = [start], list[int](), first
        while link not in used:
            used.add(link)
            places.append(link)
            waypoints.append(other_end(graph.roads.links[link], waypoints[-1]))
            link = onward.get((link, waypoints[-1]), link)
        if places:
            yield waypoints, places, (first, start) in onward
