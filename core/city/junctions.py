"""Junctions: the waypoints where lanes end, gathered wherever no car can wait between them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from ..arrays import Floats, near_pairs
from ..level import Waypoint
from ..limits import MOST_ARMS, MOST_INNER_ROADS
from . import paths
from .crossings import HEADROOM, SEAM
from .driving import SHORTEST_LANE, SPACING
from .graph import Graph
from .layout import Arm, Road, corner_setback, set_back
from .strips import Line, Strips

# Short roads go inside first: until then, they seem to crowd their neighbours as long ones would.
_STAGES = (8.0, 16.0, 32.0, math.inf)
_MOST_RUN_ON = 60.0  # How far past its waypoint a portal's road may run, to hold a car.
_LIGHTS_APART = SHORTEST_LANE + 2.0 * SPACING  # A lane between two lights must hold three cars,
_WIDEST_LIT = 45.0  # unless their junction would be wider than this.
_ACUTE = math.radians(60.0)
_STEP, _WINDOW = 0.5, 64  # Metres between the tries for a mouth, and tries in a batch.
_CLEAR_RUN = 14  # So many tries in a row must be clear: a kerb, and a waiting car.
_FARTHEST_MOUTH = 500.0


class Junction:
    """One waypoint or several, with the short roads between them."""

    def __init__(self, waypoint: Waypoint, arms: list[Arm]) -> None:
        self.members = [waypoint]
        """The leader is first."""
        self.arms_at = {waypoint.id: arms}
        """By member, with the ends of the inner roads."""
        self.arms = arms
        """The ends of the roads that have lanes."""
        self.inner: list[Road] = []
        self.portal = False
        self.flowing = False
        """Whether it is a meeting of ramps, which cars take at speed."""

    @property
    def id(self) -> int:
        return self.members[0].id

    @property
    def lit(self) -> bool:
        return self.members[0].control == "light" and not self.portal

    @property
    def single(self) -> bool:
        return len(self.members) == 1 and not self.inner

    @property
    def overfull(self) -> bool:
        """Whether it is too large to find the ways through."""
        return len(self.arms) > MOST_ARMS or len(self.inner) > MOST_INNER_ROADS

    def paved(self) -> list[tuple[paths.Path, float]]:
        """The centre line and the half width of each stretch of road inside it."""
        inside = [(paths.between(x.outward, 0.0, x.setback), x.road.half_width) for x in self.arms]
        return inside + [(road.centre, road.half_width) for road in self.inner]

    def strips(self) -> Strips:
        return Strips((Line(path), half) for path, half in self.paved())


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
            _part(junction)
        self._short: dict[Road, None] = {}
        self._trim(roads)

    def junctions(self) -> list[Junction]:
        self._settle()
        self._join_lights()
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
            _part(junction)
        self._trim(dict.fromkeys(arm.road for each in changed for arm in each.arms))

    def _join_lights(self) -> None:
        """Where the queue for one light would block the light before it."""
        close = [road for road in self._roads if not road.inner and road.room < _LIGHTS_APART]
        for road in sorted(close, key=lambda road: round(road.room, 3)):
            ends = [self._of.get(arm.waypoint) for arm in road.arms]
            if not road.inner and len(lit := {x for x in ends if x and x.lit}) == 2:
                places = [each.position[:2] for junction in lit for each in junction.members]
                near = all(math.dist(a, b) <= _WIDEST_LIT for a, b in combinations(places, 2))
                if near and 0 < sum(len(x.arms) for x in lit) - 2 <= MOST_ARMS // 2:
                    self._take_in([road])
                    self._settle()


def _part(junction: Junction) -> None:
    """Find how far along each arm its edges have parted from those of all the other roads."""
    arms = junction.arms
    if junction.overfull or not arms:
        return
    if junction.single:
        set_back(arms)
        if not _may_meet_again(arms):
            return
    roads = [(Line(_own_part(arm, junction)), arm.road.half_width) for arm in arms]
    strips = Strips(roads + [(Line(road.centre), road.half_width) for road in junction.inner])
    for i, arm in enumerate(arms):
        clear = _first_clear(*roads[i], strips, i)
        if not junction.single:
            arm.parted = max(clear, corner_setback(arm, junction.arms_at[arm.waypoint]))
        elif clear > arm.parted + 2.0 * _STEP:
            arm.parted = clear


def _may_meet_again(arms: Sequence[Arm]) -> bool:
    """Whether two roads leave at a sharp angle, and one of them soon bends."""
    bent = [x for x in arms if len(x.outward) > 1 and x.outward[0].length < x.parted + SPACING]
    return any(
        abs(paths.wrapped(a.bearing_to(a.parted + SPACING) - b.bearing_to(b.parted))) < _ACUTE
        for a in bent
        for b in arms
        if a is not b
    )


def _own_part(arm: Arm, junction: Junction) -> paths.Path:
    """Each end of a road that comes back to the junction has half of it."""
    loops = all(each.waypoint in junction.arms_at for each in arm.road.arms)
    return paths.between(arm.outward, 0.0, min(arm.road.length / (1 + loops), _FARTHEST_MOUTH))


def _first_clear(line: Line, half_width: float, strips: Strips, own: int) -> float:
    length, first = float(line.stations[-1]), 0
    for start in range(0, int(length / _STEP) + 1, _WINDOW):
        tries = np.arange(start, min(start + _WINDOW, int(length / _STEP) + 1))
        gaps = strips.outside(line.across(tries * _STEP, half_width), but=own)
        for blocked in tries[gaps.min(axis=1) < -SEAM / 3.0].tolist():
            if blocked - first >= _CLEAR_RUN:
                break
            first = blocked + 1
        if tries[-1] - first >= _CLEAR_RUN:
            break
    return first * _STEP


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
