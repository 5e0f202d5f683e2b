"""Short ways along the streets through some waypoints, which pass no place twice."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..errors import TrackwrightError
from .graph import Graph, other_end
from .paths import wrapped

_WRONG_WAY = 1.25  # A one-way street counts as so much longer against its flow.
_CORNER = 4.0  # Metres for a turn of one radian, so that a way across a grid is no staircase.
_SHARP, _HAIRPIN = math.radians(115.0), 300.0  # Metres for each radian beyond that.
_FIRST_TOLL, _ROUNDS = 10.0, 14

_Leg = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Route:
    waypoints: tuple[int, ...]
    """In driving order. A circuit ends with its first."""
    links: tuple[int, ...]
    """The places in `Roads.links` of the roads between those."""
    length: float
    against: tuple[int, ...]
    """Those of the links that are one-way, the other way."""

    @property
    def closed(self) -> bool:
        return self.waypoints[0] == self.waypoints[-1]


class Router:
    """Finds any number of routes on one town."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._at = {id_: each.position[:2] for id_, each in graph.waypoints.items()}
        self._links = {
            id_: {other_end(graph.roads.links[i], id_): i for i in own}
            for id_, own in graph.links_at.items()
        }

    def route(self, stops: Sequence[int], *, closed: bool) -> Route:
        """Through the stops in order, and if it is `closed`, back to the first."""
        self._check(stops, closed)
        legs = self._legs([*stops, *stops[:closed]])
        ids = (stops[0], *(id_ for leg in legs for id_ in leg[1:]))
        steps = [(a, self._links[a][b]) for a, b in pairwise(ids)]
        return Route(
            ids,
            tuple(link for _, link in steps),
            sum(self.graph.lengths[link] for _, link in steps),
            tuple(link for start, link in steps if self._is_against(start, link)),
        )

    def _check(self, stops: Sequence[int], closed: bool) -> None:
        if len(stops) < 2:
            raise TrackwrightError("A track along the roads needs two waypoints or more.")
        for place, id_ in enumerate(stops):
            if id_ not in self._links:
                raise TrackwrightError(f"The roads have no waypoint {id_}.")
            if id_ in stops[:place]:
                raise TrackwrightError(f"The track passes waypoint {id_} already; choose another.")
            if not self._links[id_]:
                raise TrackwrightError(f"Waypoint {id_} has no road; choose another.")
            if len(self._links[id_]) == 1 and (closed or 0 < place < len(stops) - 1):
                raise TrackwrightError(
                    f"Waypoint {id_} is a dead end, where only a sprint can start or finish."
                )

    def _legs(self, stops: Sequence[int]) -> list[_Leg]:
        """Legs that want the same waypoint pay a rising toll for it, until one goes round."""
        ends = list(pairwise(stops))
        legs: list[_Leg] = [()] * len(ends)
        history, toll, pending = Counter[int](), _FIRST_TOLL, list(range(len(ends)))
        for _ in range(_ROUNDS):
            for i in pending:
                tolls = {id_: toll * count / 2.0 for id_, count in history.items()}
                for id_ in _passed([*legs[:i], *legs[i + 1 :]]):
                    tolls[id_] = tolls.get(id_, 0.0) + toll
                legs[i] = self._leg(legs, i, stops, tolls)
                if not legs[i]:
                    raise self._no_way(*ends[i])
            if not (shared := _shared(legs)):
                break
            history.update(shared)
            pending = [i for i, leg in enumerate(legs) if shared.intersection(leg)]
            toll *= 2.0
        else:
            raise self._no_way(*ends[pending[-1]])
        for i in range(len(legs)):  # Now with no tolls, and knowing the legs on both sides.
            taken = dict.fromkeys(_passed([*legs[:i], *legs[i + 1 :]]), math.inf)
            if (leg := self._leg(legs, i, stops, taken)) and not _shared([leg]):
                legs[i] = leg
        return legs

    def _leg(
        self, legs: Sequence[_Leg], i: int, stops: Sequence[int], tolls: Mapping[int, float]
    ) -> _Leg:
        closed, start, goal = stops[0] == stops[-1], stops[i], stops[i + 1]
        before = legs[i - 1] if i or closed else ()
        after = legs[(i + 1) % len(legs)] if i + 1 < len(legs) or closed else ()
        ends = before[-2] if before else None, after[1] if after else None
        return self._search(start, goal, ends, tolls, set(stops) - {goal})

    def _search(
        self,
        start: int,
        goal: int,
        beyond: tuple[int | None, int | None] = (None, None),
        tolls: Mapping[int, float] | None = None,
        barred: Collection[int] = (),
    ) -> _Leg:
        """A*, from link to link. `beyond` has the waypoints before and after the leg, if known."""
        at, lengths, tolls = self._at, self.graph.lengths, tolls or {}
        pending: list[tuple[float, float, int, int, int]] = [(0.0, 0.0, start, start, start)]
        came: dict[tuple[int, int], int] = {}
        while pending:
            _, cost, earlier, last, here = heapq.heappop(pending)
            if (last, here) in came:
                continue
            came[last, here] = earlier
            if here == goal:
                way = [here, last]
                while way[-1] != start:
                    way.append(came[way[-1], way[-2]])
                return tuple(reversed(way))
            behind = beyond[0] if here == start else last
            for onward, link in self._links[here].items():
                back = (onward == last) or (onward == goal and (behind, beyond[1]) == (goal, here))
                if back or onward in barred or onward == start:
                    continue
                total = cost + lengths[link] * (_WRONG_WAY if self._is_against(here, link) else 1.0)
                total += tolls.get(onward, 0.0) + self._turning(behind, here, onward)
                total += self._turning(here, goal, beyond[1]) if onward == goal else 0.0
                if total < math.inf:
                    least = total + math.dist(at[onward], at[goal])
                    heapq.heappush(pending, (least, total, last, here, onward))
        return ()

    def _is_against(self, start: int, link: int) -> bool:
        road = self.graph.roads.links[link]
        return road.one_way and road.source != start

    def _turning(self, a: int | None, b: int, c: int | None) -> float:
        if a is None or c is None:
            return 0.0
        (ax, ay), (bx, by), (cx, cy) = self._at[a], self._at[b], self._at[c]
        turn = abs(wrapped(math.atan2(cy - by, cx - bx) - math.atan2(by - ay, bx - ax)))
        return _CORNER * turn**2 + _HAIRPIN * max(turn - _SHARP, 0.0)

    def _no_way(self, start: int, goal: int) -> TrackwrightError:
        way = f"from waypoint {start} to waypoint {goal}"
        if not self._search(start, goal):
            return TrackwrightError(f"No road leads {way}; connect them, or choose another.")
        return TrackwrightError(
            f"Every way {way} doubles back or crosses the track; choose another."
        )


def _passed(legs: Sequence[_Leg]) -> list[int]:
    return [id_ for leg in legs for id_ in leg[1:-1]]


def _shared(legs: Sequence[_Leg]) -> set[int]:
    return {id_ for id_, count in Counter(_passed(legs)).items() if count > 1}
