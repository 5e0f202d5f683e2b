"""Which link carries on from which at each waypoint of smooth roads."""

import cmath
import math
from collections.abc import Iterator
from itertools import combinations

from ..level import Link
from .graph import Graph, other_end

_WIDEST = math.radians(55.0)  # The most that a road turns in a junction, unless it is a ring.
_WIDEST_RING = math.radians(110.0)
_SQUARE = math.radians(22.0)  # So near to straight on, or to a right angle, streets are a grid.
_STRAIGHT = math.radians(4.0)
_ROUND = 1.5  # By this factor, a ring may bend more at one waypoint than at the next.
_RING_SHARE = 1.0 / 3.0  # Of its turn, which counts against a ring.
_TIE = math.radians(0.5)
_UNLIKE = {"one_way": 40.0, "type": 15.0, "name": 10.0, "priority": 10.0, "lanes": 5.0}
"""As how many degrees of turn it counts that two links differ in each of these."""

Pair = tuple[int, int]


class ThroughRoads:
    """Each answer depends only on the waypoints that are up to two links away."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._links = graph, graph.roads.links
        at = {id_: complex(*each.position[:2]) for id_, each in graph.waypoints.items()}
        self._spokes = {
            id_: {i: at[other_end(self._links[i], id_)] - at[id_] for i in links}
            for id_, links in graph.links_at.items()
        }

    def pairs(self, waypoint: int) -> list[Pair]:
        """The links that are one road here. Where two have an equal claim, neither carries on."""
        links = self._graph.links_at[waypoint]
        if len(links) == 2:
            return [(links[0], links[1])]
        if self._graph.is_overfull(waypoint):
            return []
        options, found, used = sorted(self._options(waypoint)), [], set[int]()
        for cost, pair in options:
            if used.isdisjoint(pair):
                tied = (x for other, x in options if abs(other - cost) < _TIE and x != pair)
                rivals = [x for x in tied if used.isdisjoint(x) and set(x) & set(pair)]
                used.update(pair, *rivals)
                if not rivals:
                    found.append(pair)
        return found

    def is_corner(self, waypoint: int) -> bool:
        """Whether the turn stays sharp: it is marked so, or is the corner of a block of streets."""
        links = self._graph.links_at[waypoint]
        if self._graph.waypoints[waypoint].corner:
            return True
        if len(links) != 2 or abs(abs(self._turn(waypoint, *links)) - math.pi / 2.0) > _SQUARE:
            return False
        straight = 0
        for link in links:
            far = other_end(self._links[link], waypoint)
            turns = [abs(self._turn(far, link, x)) for x in self._spokes[far] if x != link]
            if len(turns) > 1 and all(min(x, abs(x - math.pi / 2.0)) < _SQUARE for x in turns):
                return True
            straight += min(turns, default=math.pi) < _STRAIGHT
        return straight == 2

    def _options(self, waypoint: int) -> Iterator[tuple[float, Pair]]:
        """The pairs that could be one road, each with how unlikely that is."""
        links = self._graph.links_at[waypoint]
        turns = {pair: abs(self._turn(waypoint, *pair)) for pair in combinations(links, 2)}
        straight = {link for pair, turn in turns.items() if turn < _SQUARE for link in pair}
        for (a, b), turn in turns.items():
            first, second = self._links[a], self._links[b]
            if turn > _WIDEST_RING or (turn > _WIDEST and straight & {a, b}):
                continue
            if not _flows(first, second, waypoint):
                continue
            ring = turn > _STRAIGHT and self._is_round(waypoint, a, b)
            if ring or turn <= _WIDEST:
                unlike = sum(
                    x for k, x in _UNLIKE.items() if getattr(first, k) != getattr(second, k)
                )
                yield turn * (_RING_SHARE if ring else 1.0) + math.radians(unlike), (a, b)

    def _is_round(self, waypoint: int, a: int, b: int) -> bool:
        """Whether the circle through these links goes on along another at both ends."""
        for behind, link in ((a, b), (b, a)):
            own, far = self._bend(waypoint, behind, link), other_end(self._links[link], waypoint)
            onward = (self._bend(far, link, x) for x in self._spokes[far] if x != link)
            if not own or not any(1.0 / _ROUND < each / own < _ROUND for each in onward):
                return False
        return True

    def _turn(self, waypoint: int, arriving: int, leaving: int) -> float:
        spokes = self._spokes[waypoint]
        return cmath.phase(-spokes[leaving] / spokes[arriving])

    def _bend(self, waypoint: int, arriving: int, leaving: int) -> float:
        """Radians for each metre."""
        lengths = self._graph.lengths
        return (
            2.0 * self._turn(waypoint, arriving, leaving) / (lengths[arriving] + lengths[leaving])
        )


def _flows(a: Link, b: Link, waypoint: int) -> bool:
    return not (a.one_way and b.one_way) or (a.source == waypoint) != (b.source == waypoint)
