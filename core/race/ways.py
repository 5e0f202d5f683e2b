"""Ways: the drivable line along one sequence of nodes, with its speeds and the room beside it.

Offsets and curvatures in the race are positive to the left.
"""

import math
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import trunc
from weakref import WeakValueDictionary

import numpy as np

from ..arrays import Floats
from ..level import Side
from ..motion.gravity import pull
from ..motion.points import GRID, lengths, snapped
from ..motion.rules import BOOST_SPEED
from ..scale import GRAVITY, scale_of
from ..track.course import EXPERT, NOVICE, Course
from ..track.detours import Detour
from ..track.geometry import TrackGeometry
from ..track.going import going_of
from ..track.quads import quads_of
from ..track.routes import NONE
from .lanes import lanes_of
from .run_ups import RunUp, jumps_of
from .vehicle import STEP

# Metres, seconds and speeds are those of a full-size car, and shrink with a model.
_BEND_MEMORY = 80.0  # m over which a bend ahead loses most of its weight.
_FARTHEST_SIGHT = 2000.0  # m.
_SPARE = 15.0  # Car lengths at each end of a way, which are rounded without knowing what is beyond.
_MOST_WAYS_KEPT = 256
_LIGHT = 0.8  # The share of its weight that a crest may take from a car that counts as planted.
_TWIST = 0.25  # The sine of a car's angle to its way, at which a change of tilt is one of grade.


@dataclass(slots=True)
class Point:
    """A place on the line. `Lanes` explains the members from `divide` on."""

    x: float
    y: float
    dx: float
    dy: float
    curvature: float
    novice: float
    """The square of the speed that a driver of competence 0 aims for."""
    expert: float
    bend: float
    """The curvature of the bend that matters most from here on."""
    middle: float
    """The height of the middle of the road."""
    grade: float
    tilt: float
    """The road's rise per metre to the right, as `grade` is ahead."""
    grip: float
    """The least that the surface gives, from here to where a car could have stopped."""
    planted: float
    """The speed up to which no crest just ahead takes much of a car's weight off the road."""
    divide: float
    veer: float
    bow: float
    lowest: float
    highest: float
    right_loss: float
    left_loss: float
    favour: float


class Way:
    """The line that cars drive along one sequence of nodes, as evenly spaced `Point`s.

    It is the racing line with its corners rounded, through one choice at each fork. It runs on
    until the next open choice is out of sight, where the car changes to another way.
    `NONE` as the last node is the straight on which a sprint's finishers stop.
    """

    def __init__(self, roadmap: "Roadmap", nodes: tuple[int, ...], decision: int | None) -> None:
        self.nodes = nodes
        self.decision = decision
        """Where in `nodes` the next choice is open. Beyond it the way is only a guess."""
        vehicle, stops = roadmap.vehicle, nodes[-1] == NONE
        course = Course(
            roadmap.geometry,
            roadmap.line,
            nodes[: len(nodes) - stops],
            roadmap.run_out * stops,
        )
        self.spacing, self.curved = course.spacing, course.curved
        self.gates: list[float] = course.gates.tolist()
        """How far along the way each node is."""
        self._inner_gates = self.gates[1:-1]
        self._quads, self.sectors = roadmap.quads, course.sectors
        novice, expert = (np.square(course.targets(each)) for each in (NOVICE, EXPERT))
        if stops:
            left = np.maximum(course.along[-1] - course.along - vehicle.length, 0.0)
            stopping = 2.0 * roadmap.gentle_braking * left
            novice, expert = np.minimum(novice, stopping), np.minimum(expert, stopping)
        grips = going_of(roadmap.geometry).grips[course.under]
        lanes = lanes_of(course, expert, grips)
        self.jumps = jumps_of(course, novice, grips)
        self.detours = course.detours
        self._jump_ends = [each.end for each in self.jumps]
        self._detour_ends = [each.end for each in self.detours]
        columns = (
            *course.places.T,
            *course.directions.T,
            course.curvatures,
            novice,
            expert,
            _bends(course.curvatures, self.spacing / roadmap.scale.metres),
            course.middles,
            course.grades,
            course.tilts,
            _least_grips(grips, expert, self.spacing),
            _planted(course, STEP * roadmap.scale.seconds),
            *lanes,
        )
        self.points = list(map(Point, *(each.tolist() for each in columns)))
        self.last = len(self.points) - 1
        self.last_step = self.last - 1.0
        """The row of the last point that has one after it."""
        self.pairs = list(pairwise(nodes))
        """Each link's two nodes."""
        self.links: dict[tuple[int, ...], list[int]] = {}
        """Where in `nodes` each link begins: more than once on a way that goes round again."""
        for row, pair in enumerate(self.pairs):
            self.links.setdefault(pair, []).append(row)
        self.passes = [self.links[pair] for pair in self.pairs]
        """The same, by where in `nodes` the link begins."""
        self.spans = [roadmap.span(a, b) for a, b in self.pairs[: decision or 0]]
        """The length of each link before the open choice, from centre to centre."""
        self.rows = {roadmap.sectors[link] for link in self.links if link in roadmap.sectors}
        """The sectors that it goes through."""
        self.junctions = [row for row, node in enumerate(nodes[:-1]) if node in roadmap.junctions]
        """Where in `nodes` the forks and merges are."""
        self.junction_gates = [self.gates[row] for row in self.junctions]
        """How far along the way they are."""
        self.nodes_at: dict[int, list[int]] = {}
        """The same, by node."""
        for row in self.junctions:
            self.nodes_at.setdefault(nodes[row], []).append(row)
        onward = np.array([*self.junction_gates, math.inf])
        onward = onward[onward.searchsorted(course.gates - vehicle.length)]
        onward[0] = -math.inf
        self.next_junctions: list[float] = onward.tolist()
        """By link: a car on it has no junction under it or ahead that is nearer than this one."""

    def link_at(self, distance: float) -> int:
        """Where in `nodes` the link at that distance begins."""
        return bisect_right(self._inner_gates, distance)

    def point_at(self, distance: float) -> Point:
        row = trunc(distance / self.spacing + 0.5)
        return self.points[0 if row < 0 else row if row < self.last else self.last]

    def jump_after(self, distance: float) -> RunUp | None:
        """The first whose gap ends beyond that distance."""
        row = bisect_right(self._jump_ends, distance)
        return self.jumps[row] if row < len(self.jumps) else None

    def detour_at(self, distance: float) -> Detour | None:
        row = bisect_right(self._detour_ends, distance)
        found = row < len(self.detours) and self.detours[row].start < distance
        return self.detours[row] if found else None

    def sector_at(self, distance: float) -> int:
        return self.sectors[self.link_at(distance)]

    def lift(self, distance: float, x: float, y: float) -> float:
        """How much higher the road is at a place than its middle is, at that distance."""
        return self._quads.each[self.sector_at(distance)].lift(x, y)

    def find(self, x: float, y: float, row: int) -> float:
        """The distance of a place in the link that begins at that row."""
        first, last = self.gates[row : row + 2]
        start, end = self.point_at(first), self.point_at(last)
        along = (x - start.x) * (end.x - start.x) + (y - start.y) * (end.y - start.y)
        along = min(max(along / max(last - first, self.spacing), 0.0), last - first)
        return self.project(x, y, first + along)[0]

    def project(self, x: float, y: float, near: float) -> tuple[float, float, float, float, Point]:
        """A place's distance and offset, the way's direction beside it, and the nearest point."""
        points, spacing, last = self.points, self.spacing, self.last
        row, tries = trunc(near / spacing + 0.5), 6
        while True:
            row = 0 if row < 0 else last if row > last else row
            point = points[row]
            dx, dy, curvature = point.dx, point.dy, point.curvature
            from_x, from_y = x - point.x, y - point.y
            offset = from_y * dx - from_x * dy
            stretch = 1.0 - curvature * offset
            ahead = (from_x * dx + from_y * dy) / (stretch if stretch > 0.4 else 0.4)
            tries -= 1
            if -spacing < ahead < spacing or not tries:
                break
            row += round(ahead / spacing)
        turn = curvature * ahead if tries else 0.0
        offset -= turn * ahead * 0.5
        return row * spacing + ahead, offset, dx - dy * turn, dy + dx * turn, point


class Roadmap:
    """Makes a track's ways as cars ask for them. Cars that choose alike share one."""

    def __init__(self, geometry: TrackGeometry, cars: int, side: Side | None = None) -> None:
        """In traffic, cars follow the middle of their `side` of the road, not the racing line."""
        self.geometry = geometry
        edge = geometry.right if side == "right" else geometry.left
        self.line = geometry.line if side is None else (geometry.centres + edge) / 2.0
        self.vehicle = vehicle = geometry.track.vehicle
        self.scale = scale_of(vehicle.length)
        self.grid = GRID / self.scale.metres
        """What places are `snapped` to."""
        topology, sectors = geometry.topology, geometry.sectors
        self.links = list(zip(sectors.source.tolist(), sectors.target.tolist(), strict=True))
        """Each sector's two nodes."""
        self.sectors: dict[tuple[int, ...], int] = {link: i for i, link in enumerate(self.links)}
        self.forks = {path[0] for path in topology.branches}
        merges = Counter(sectors.target[sectors.routed].tolist())
        self._merges = {node for node, count in merges.items() if count > 1}
        self.junctions = self.forks | self._merges
        self._partings: dict[int, float] = {}
        centres = snapped(geometry.centres, self.grid)
        links = centres[sectors.target] - centres[sectors.source]
        descent = pull(vehicle, float((links[:, 2] / lengths(links)).min(initial=0.0)))
        self.gentle_braking = NOVICE.braking * (min(vehicle.braking, vehicle.grip) + descent)
        """m/s² that every driver is sure of."""
        stopping = vehicle.top_speed * vehicle.top_speed / (2.0 * self.gentle_braking)
        self.quads = quads_of(geometry)
        self._centres: list[list[float]] = centres[:, :2].tolist()
        lap = round(geometry.length / self.scale.metres) * self.scale.metres
        self.sight = min(stopping, lap, _FARTHEST_SIGHT) + 5.0 * vehicle.length
        """The farthest that a driver looks."""
        self.run_out = min(stopping, _FARTHEST_SIGHT) + (cars + 1) * 2.5 * vehicle.length
        self._way = lru_cache(_MOST_WAYS_KEPT)(self._shared)
        self._in_use: WeakValueDictionary[tuple[int, ...], Way] = WeakValueDictionary()

    def way_through(self, source: int, target: int) -> tuple[Way, int]:
        """A way with that link and no choice left open before it, and where the link begins."""
        prev = self.geometry.topology.prev
        since = [target, source]
        while not self._decides(since[-1]):
            since.append(prev[since[-1]])
        history = [since[-1]]
        covered = 0.0
        while prev[history[-1]] != NONE and not self._far_enough(covered, len(history)):
            covered += self.span(history[-1], prev[history[-1]])
            history.append(prev[history[-1]])
        return self._way(tuple(history[::-1]), since[-2]), len(history) + len(since) - 3

    def way_after(self, way: Way, following: int, distance: float) -> tuple[Way, int]:
        """For a car at that distance: the way that settles this one's open choice, and where in
        this one it begins."""
        assert way.decision is not None
        first, covered = way.decision, 0.0
        behind = min(way.link_at(distance - _SPARE * self.vehicle.length), first - 3)
        while first > 0 and not self._far_enough(covered, way.decision - first + 1):
            # Starting at a merge forgets the choices before it, so that more cars share the way.
            if first <= behind and way.nodes[first] in self._merges:
                break
            covered += way.spans[first - 1]
            first -= 1
        return self._way(way.nodes[first : way.decision + 1], following), first

    def parting(self, node: int) -> float:
        """How far before a node it begins to matter which way a car goes there."""
        if node not in self.forks:
            return math.inf
        if node not in self._partings:
            self._partings[node] = self._find_parting(node)
        return self._partings[node]

    def _find_parting(self, fork: int) -> float:
        topology = self.geometry.topology
        normal, row = self.way_through(fork, topology.next[fork])
        branch, _ = self.way_through(fork, topology.alternate[fork])
        for each in (normal, branch):
            # The braking for a later fork could begin before this one.
            if each.decision and each.gates[each.decision] - each.gates[row] < self.sight / 2.0:
                return math.inf
        slack = 2.0 * self.vehicle.grip * normal.spacing
        distance = max(normal.gates[row] - self.sight, 0.0)
        while distance < normal.gates[row]:
            a, b = normal.point_at(distance), branch.point_at(distance)
            aside = abs((b.y - a.y) * a.dx - (b.x - a.x) * a.dy)
            if aside > self.vehicle.width / 10.0 or abs(a.novice - b.novice) > slack:
                break
            distance += normal.spacing
        return normal.gates[row] - distance

    def _shared(self, history: tuple[int, ...], node: int) -> Way:
        """Reuse a way that a car is still on, even if the cache has dropped it.

        Drivers compare ways by identity, so a second copy would change the race.
        """
        if (way := self._in_use.get(key := (*history, node))) is None:
            way = self._in_use[key] = self._continued(history, node)
        return way

    def _continued(self, history: tuple[int, ...], node: int) -> Way:
        """From `node` on by `next`, to the following choice and out of sight beyond it."""
        following, nodes = self.geometry.topology.next, list(history)
        decision, covered = None, 0.0
        while True:
            nodes.append(node)
            if node == NONE:
                break
            if decision is not None:
                covered += self.span(nodes[-2], node)
                if self._far_enough(covered, len(nodes) - decision):
                    break
            elif self._decides(node):
                decision = len(nodes) - 1
            node = following[node]
        return Way(self, tuple(nodes), decision)

    def _decides(self, node: int) -> bool:
        """The start counts as a fork with one way on, so that every way ends."""
        return node in self.forks or node == self.geometry.topology.main[0]

    def _far_enough(self, covered: float, nodes: int) -> bool:
        return covered > self.sight + _SPARE * self.vehicle.length and nodes > 3

    def span(self, a: int, b: int) -> float:
        (ax, ay), (bx, by) = self._centres[a], self._centres[b]
        return max(math.sqrt((ax - bx) * (ax - bx) + (ay - by) * (ay - by)), 1e-4)


def _least_grips(grips: Floats, squares: Floats, spacing: float) -> Floats:
    least = grips.copy()
    for row in (np.flatnonzero(np.diff(grips) < 0.0) + 1).tolist():
        before = slice(max(row - int(squares[row] / (2.0 * grips[row - 1] * spacing)), 0), row)
        least[before] = np.minimum(least[before], grips[row])
    return least


def _planted(course: Course, tick: float) -> Floats:
    """A bank that sets in counts as a crest, which it is for one side of the road."""
    falls = np.maximum(-np.diff(course.grades), 0.0) + _TWIST * np.abs(np.diff(course.tilts))
    sharpest = np.append(falls, 0.0) / course.spacing
    reach = 2.0 * tick * (1.0 + BOOST_SPEED) * course.vehicle.top_speed
    covered, wanted = 1, int(reach / course.spacing) + 2
    while covered < wanted:
        shift = min(covered, wanted - covered)
        sharpest[:-shift] = np.maximum(sharpest[:-shift], sharpest[shift:])
        covered += shift
    speeds: Floats = np.sqrt(_LIGHT * GRAVITY / np.maximum(sharpest, 1e-12))
    return speeds


def _bends(curvatures: Floats, spacing: float) -> Floats:
    fade = max(1.0 - spacing / _BEND_MEMORY, 0.0)
    bend, bends = 0.0, []
    for curvature in curvatures[::-1].tolist():
        bend *= fade
        if abs(curvature) > abs(bend):
            bend = curvature
        bends.append(bend)
    return np.array(bends[::-1])
