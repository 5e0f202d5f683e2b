"""The shortest way between two places that stays on the road and its run-off."""

import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from ..track.adjacency import Adjacency, adjacency_of
from ..track.geometry import TrackGeometry
from ..track.layout import per_layout
from ..track.quads import Quad
from .places import Place
from .taut import LONGEST_CORNER, Gateway, Point, TautString, outline

_Step = tuple[int, int]
"""A sector's row, and the count of start-gate crossings there."""

_FORWARDS, _SIDEWAYS, _BACKWARDS = 1, 0, -1


class ShortestWays:
    """From one place. A way may go back along any road but a failure path, and change roads where
    the run-offs of a fork touch.
    """

    def __init__(self, geometry: TrackGeometry, start: Place) -> None:
        self._geometry, self._start = geometry, start
        self._strings: dict[_Step, TautString | None] = {}
        self._latest: dict[tuple[int, int], tuple[Place, float]] = {}
        """By route and lap."""

    def length_to(self, end: Place) -> float:
        if (step := (end.quad.row, end.turns)) not in self._strings:
            self._strings[step] = _string_between(self._geometry, self._start, end)
        string = self._strings[step]
        length = string.length_to(end.point) if string else math.inf
        self._latest[end.quad.route, end.turns] = end, length
        return length

    def bounds(self, end: Place) -> tuple[float, float]:
        """The least and the most that `length_to` can be, judging by the last length measured."""
        if (key := (end.quad.route, end.turns)) not in self._latest:
            return 0.0, math.inf
        known, length = self._latest[key]
        along = end.quad.metres(end.u) - known.quad.metres(known.u)
        moved = math.dist(known.point, end.point) + abs(along)
        return length - moved, length + moved


def _string_between(geometry: TrackGeometry, start: Place, end: Place) -> TautString | None:
    """Through a run of gateways for each road on the way."""
    moves = _moves_between(geometry, start, end)
    if moves is None:
        return None
    runs: list[tuple[list[Quad], int]] = []
    direction = _SIDEWAYS
    for source, target, towards in moves:
        if towards != _SIDEWAYS:
            if towards != direction:
                runs.append(([source], towards))
            runs[-1][0].append(target)
        direction = towards
    return TautString(start.point, [gateways_of(adjacency_of(geometry), *run) for run in runs])


def _moves_between(
    geometry: TrackGeometry, start: Place, end: Place
) -> list[tuple[Quad, Quad, int]] | None:
    """From sector to sector, by the roads whose centre lines are shortest."""
    quads, known = adjacency_of(geometry).quads, _known_hops(geometry)
    first, last = (start.quad.row, start.turns), (end.quad.row, end.turns)
    laps = range(min(start.turns, end.turns) - 1, max(start.turns, end.turns) + 2)
    came: dict[_Step, tuple[_Step, int]] = {}
    waiting = [(0.0, first, first, _SIDEWAYS, start.point)]
    while waiting and last not in came:
        metres, step, previous, direction, here = heappop(waiting)
        if step in came:
            continue
        came[step] = previous, direction
        row, turns = step
        if row not in known:
            known[row] = list(_hops(geometry, quads[row]))
        for other, crossings, direction, gate, there, toll in known[row]:
            if (onward := (other, turns + crossings)) in came or onward[1] not in laps:
                continue
            there = end.point if onward == last else there
            by = gate or here
            length = math.dist(here, by) + math.dist(by, there) + toll
            heappush(waiting, (metres + length, onward, step, direction, there))
    if last not in came:
        return None
    moves: list[tuple[Quad, Quad, int]] = []
    while last != first:
        previous, direction = came[last]
        source, target = quads[previous[0]], quads[last[0]]
        if direction and moves and moves[-1][2] == -direction:  # Through a gate and back again.
            target, direction = moves.pop()[1], _SIDEWAYS
        moves.append((source, target, direction))
        last = previous
    return moves[::-1]


class _Hop(NamedTuple):
    """From a sector to a neighbour."""

    row: int
    crossings: int
    """Of the start gate."""
    direction: int
    gate: Point | None
    """The middle of the gate between them, if there is one."""
    middle: Point
    toll: float
    """Metres that are added for changing roads, so that a way keeps to one road where it can."""


@per_layout
def _known_hops(geometry: TrackGeometry) -> dict[int, list[_Hop]]:
    """By row. It is filled as searches reach each sector."""
    return {}


def _hops(geometry: TrackGeometry, quad: Quad) -> Iterator[_Hop]:
    adjacency, entry, exit_ = adjacency_of(geometry), quad.corners[:2], quad.corners[2:]

    def hop(
        to: Quad, crossings: int, direction: int, gate: Point | None, toll: float = 0.0
    ) -> _Hop:
        return _Hop(to.row, crossings, direction, gate, _mean(to.corners), toll)

    for other in adjacency.leaving.get(quad.target, ()):
        yield hop(other, quad.ends_lap, _FORWARDS, _mean(exit_))
    for other in () if quad.loses else adjacency.arriving.get(quad.source, ()):
        if not other.loses:
            yield hop(other, -other.ends_lap, _BACKWARDS, _mean(entry))
    for other in adjacency.touching(quad):
        if not other.loses:
            apart = (quad.station(0.5) - other.station(0.5)) / geometry.length
            crossings = round(apart) if geometry.closed else 0
            yield hop(other, crossings, _SIDEWAYS, None, math.dist(*entry))


def _mean(corners: Sequence[Sequence[float]]) -> Point:
    x = y = 0.0
    for corner in corners:
        x, y = x + corner[0], y + corner[1]
    return x / len(corners), y / len(corners)


def gateways_of(
    adjacency: Adjacency, run: Sequence[Quad], direction: int = _FORWARDS
) -> list[Gateway]:
    """The gates between a run of sectors, drawn out to the edges of the run-off."""
    run = run[::direction]
    behind = _approach(adjacency, run[0], forwards=False)[::-1]
    road = [*behind, *run, *_approach(adjacency, run[-1], forwards=True)]
    lefts = outline([(x.left, x.corners[0], x.corners[3]) for x in road], adjacency.reach)
    rights = outline([(x.right, x.corners[1], x.corners[2]) for x in road], adjacency.reach)
    gateways = list(zip(lefts, rights, strict=True))[len(behind) + 1 : len(behind) + len(run)]
    return gateways if direction == _FORWARDS else [(b, a) for a, b in reversed(gateways)]


def _approach(adjacency: Adjacency, quad: Quad, *, forwards: bool) -> list[Quad]:
    """The sectors before or after one that can shape the edge of its run-off."""
    wanted = LONGEST_CORNER * adjacency.reach + math.pi * adjacency.width
    found: list[Quad] = []
    for other in adjacency.onwards(quad, forwards):
        found.append(other)
        if (wanted := wanted - other.length) < 0.0 or other is quad:
            break
    return found
