"""Gathering waypoints into junctions, until a car can wait on every road that is left."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from ..arrays import Floats, near_pairs
from ..limits import MOST_ARMS
from .crossings import HEADROOM, SEAM
from .driving import SHORTEST_LANE, SPACING
from .graph import Graph, strong_components
from .junctions import Junction
from .layout import Arm, Road
from .parting import part
from .strips import Line

# Short roads go inside first: until then, they seem to crowd their neighbours as long ones would.
_STAGES = (8.0, 16.0, 32.0, math.inf)
_MOST_RUN_ON = 60.0  # How far past its waypoint a portal's road may run, to hold a car.
_WIDEST_LIT = 45.0  # The widest junction that is made only to spare lights their queues.


def gather(graph: Graph, roads: Sequence[Road]) -> list[Junction]:
    """The junctions, with every road trimmed to them or taken inside one."""
    return _Gathering(graph, roads).junctions()


class _Gathering:
    def __init__(self, graph: Graph, roads: Sequence[Road]) -> None:
        self._roads = roads
        self._places = {road: i for i, road in enumerate(roads)}
        arms_at: dict[int, list[Arm]] = {}
        for road in roads:
            for arm in road.arms:
                if not graph.is_overfull(arm.waypoint):
                    arms_at.setdefault(arm.waypoint, []).append(arm)
        self._of = {id_: Junction(graph.waypoints[id_], arms) for id_, arms in arms_at.items()}
        for id_ in self._of.keys() & graph.portals:
            self._of[id_].portal = True
        for junction in self._of.values():
            part(junction)
        self._short: dict[Road, None] = {}
        self._trim(roads)

    def junctions(self) -> list[Junction]:
        self._settle()
        for cars in (2, 3):
            self._join_lights(cars)
        while pairs := list(_overlapping(self._all())):
            self._join(pairs)
            self._settle()
        return self._all()

    def _all(self) -> list[Junction]:
        return list(dict.fromkeys(self._of.values()))

    def _trim(self, roads: Iterable[Road]) -> None:
        for road in roads:
            road.trim()
            self._short.pop(road, None)
            if road.shortfall and all(arm.waypoint in self._of for arm in road.arms):
                self._short[road] = None

    def _settle(self) -> None:
        while self._short:
            due = [road for road in self._short if self._portal_of(road) is None]
            for longest in _STAGES:
                if short := [road for road in due if road.length <= longest]:
                    self._take_in(short)
                    break
            else:
                for road in list(self._short):
                    if arm := self._portal_of(road):
                        road.run_on(arm, min(road.shortfall + 1.0, _MOST_RUN_ON / 4.0))
                self._lay_out(self._of[x.waypoint] for road in self._short for x in road.arms)

    def _portal_of(self, road: Road) -> Arm | None:
        """The end that may move to make room for a car."""
        ends = (arm for arm in road.arms if self._of[arm.waypoint].portal)
        return next(ends, None) if road.beyond < _MOST_RUN_ON else None

    def _take_in(self, roads: Sequence[Road]) -> None:
        for road in roads:
            road.go_inside()
            self._short.pop(road, None)
        self._join([(road.chain.waypoints[0], road.chain.waypoints[-1]) for road in roads])

    def _join(self, pairs: Sequence[tuple[int, int]]) -> None:
        for pair in pairs:
            small, large = sorted((self._of[x] for x in pair), key=lambda x: len(x.members))
            if small is not large:
                large.members += small.members
                large.arms_at.update(small.arms_at)
                self._of.update(dict.fromkeys(small.arms_at, large))
        joined = dict.fromkeys(self._of[a] for a, _ in pairs)
        for junction in joined:
            at = junction.arms_at
            order = {x.id: (x.control != "light", -len(at[x.id]), x.id) for x in junction.members}
            junction.members.sort(key=lambda each: order[each.id])
            arms = [arm for each in junction.members for arm in at[each.id]]
            arms.sort(key=lambda arm: self._places[arm.road])
            junction.arms = [arm for arm in arms if not arm.road.inner]
            junction.inner = list(dict.fromkeys(arm.road for arm in arms if arm.road.inner))
            junction.portal = False
        self._lay_out(joined)

    def _lay_out(self, junctions: Iterable[Junction]) -> None:
        changed = list(dict.fromkeys(junctions))
        for junction in changed:
            part(junction)
        self._trim(dict.fromkeys(arm.road for each in changed for arm in each.arms))

    def _join_lights(self, cars: int) -> None:
        """Those with room for fewer cars between them, unless a whole street or district is so."""
        ends = {
            road: (a, b)
            for road in self._roads
            if not road.inner and road.room < SHORTEST_LANE + (cars - 1) * SPACING
            for a, b in [[self._of.get(arm.waypoint) for arm in road.arms]]
            if a and b and a is not b and a.lit and b.lit
        }
        beside: dict[int, list[int]] = {}
        for a, b in ends.values():
            beside.setdefault(a.id, []).append(b.id)
            beside.setdefault(b.id, []).append(a.id)
        labels = strong_components(beside)
        groups: dict[int, list[Road]] = {}
        for road, (a, _) in ends.items():
            groups.setdefault(labels[a.id], []).append(road)
        chosen = []
        for roads in groups.values():
            lit = {junction for road in roads for junction in ends[road]}
            places = [each.position[:2] for junction in lit for each in junction.members]
            arms = sum(len(junction.arms) for junction in lit) - 2 * len(roads)
            near = (math.dist(a, b) <= _WIDEST_LIT for a, b in combinations(places, 2))
            if 0 < arms <= MOST_ARMS // 2 and all(near):
                chosen += roads
        self._take_in(chosen)
        self._settle()


def _overlapping(junctions: Sequence[Junction]) -> Iterator[tuple[int, int]]:
    """The leaders of any two that lie on one another. A dead end there has a warning instead."""
    junctions = [x for x in junctions if len(x.arms) > 1 and not x.overfull]
    boxes = np.array([_box(each) for each in junctions]).reshape(-1, 4)
    for rows in near_pairs(boxes[:, :2], boxes[:, 2:]):
        for i, j in zip(*rows, strict=True):
            a, b = junctions[i], junctions[j]
            if (a.strips().outside(_probes(b), headroom=HEADROOM) < -SEAM).any():
                yield a.id, b.id


def _box(junction: Junction) -> tuple[float, float, float, float]:
    reach = max([math.hypot(arm.setback, arm.road.half_width) for arm in junction.arms])
    xs, ys, _ = zip(*[each.position for each in junction.members], strict=True)
    return min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach


def _probes(junction: Junction) -> Floats:
    lines = [(Line(path), half) for path, half in junction.paved()]
    rows = [
        line.across(np.linspace(0.0, end, min(2 + int(end / 2.0), 100)), half).reshape(-1, 3)
        for line, half in lines
        for end in line.stations[-1:]
    ]
    return np.concatenate(rows)
