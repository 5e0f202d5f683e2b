"""The shortest way between two places that stays on the road and its run-off."""

import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from ..track.adjacency import Adjacency, adjacency_of
from ..track.geometry import TrackGeometry
from ..track.quads import Quad
from .places import Place
from .taut import LONGEST_CORNER, Gateway, Point, outline, taut_length

_Step = tuple[int, int]
"""A sector's row, and the count of start-gate crossings there."""

_FORWARDS, _SIDEWAYS, _BACKWARDS = 1, 0, -1


class ShortestWays:
    """From one place. A way may go back along any road but a failure path, and change roads where
    the run-offs of a fork touch.
    """

    def __init__(self, geometry: TrackGeometry, start: Place) -> None:
        self._geometry, self._start = geometry, start
        self._gateways: dict[_Step, list[list[Gateway]] | None] = {}
        self._latest: dict[tuple[int, int], tuple[Place, float]] = {}
        """By route and lap."""

    def length_to(self, end: Place) -> float:
        if (step := (end.quad.row, end.turns)) not in self._gateways:
            self._gateways[step] = _gateways_between(self._geometry, self._start, end)
        runs = self._gateways[step]
        length = math.inf if runs is None else taut_length(self._start.point, runs, end.point)
        self._latest[end.quad.route, end.turns] = end, length
        return length

    def bounds(self, end: Place) -> tuple[float, float]:
        """Quick ones from the last that was measured: a way changes only as its end moves."""
        if (key := (end.quad.route, end.turns)) not in self._latest:
            return 0.0, math.inf
        known, length = self._latest[key]
        along = end.quad.metres(end.u) - known.quad.metres(known.u)
        moved = math.dist(known.point, end.point) + abs(along)
        return length - moved, length + moved


def _gateways_between(
    geometry: TrackGeometry, start: Place, end: Place
) -> list[list[Gateway]] | None:
    """A run of them for each road on the way."""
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
    return [gateways_of(adjacency_of(geometry), *run) for run in runs]


def _moves_between(
    geometry: TrackGeometry, start: Place, end: Place
) -> list[tuple[Quad, Quad, int]] | None:
    """From sector to sector, by the roads whose centre lines are shortest."""
    adjacency = adjacency_of(geometry)
    quads = adjacency.quads
    first, last = (start.quad.row, start.turns), (end.quad.row, end.turns)
    laps = range(min(start.turns, end.turns) - 1, max(start.turns, end.turns) + 2)

    def middle(step: _Step) -> Point:
        if step in (first, last):
            return start.point if step == first else end.point
        (ax, ay, _), (bx, by, _), (cx, cy, _), (dx, dy, _) = quads[step[0]].corners
        return (ax + bx + cx + dx) / 4.0, (ay + by + cy + dy) / 4.0

    came: dict[_Step, tuple[_Step, int]] = {}
    waiting = [(0.0, first, first, _SIDEWAYS)]
    while waiting and last not in came:
        metres, step, previous, direction = heappop(waiting)
        if step in came:
            continue
        came[step] = previous, direction
        quad, here = quads[step[0]], middle(step)
        for other, crossings, direction in _neighbours(geometry, adjacency, quad):
            if (onward := (other.row, step[1] + crossings)) in came or onward[1] not in laps:
                continue
            left, right = quad.corners[2:] if direction == _FORWARDS else quad.corners[:2]
            if direction == _SIDEWAYS:  # With a toll, so that it keeps to one road where it can.
                length = math.dist(here, middle(onward)) + math.dist(left, right)
            else:
                gate = (left[0] + right[0]) / 2.0, (left[1] + right[1]) / 2.0
                length = math.dist(here, gate) + math.dist(gate, middle(onward))
            heappush(waiting, (metres + length, onward, step, direction))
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


def _neighbours(
    geometry: TrackGeometry, adjacency: Adjacency, quad: Quad
) -> Iterator[tuple[Quad, int, int]]:
    """Each with the start-gate crossings on the way there, and the direction."""
    for other in adjacency.leaving.get(quad.target, ()):
        yield other, int(quad.ends_lap), _FORWARDS
    for other in () if quad.loses else adjacency.arriving.get(quad.source, ()):
        if not other.loses:
            yield other, -other.ends_lap, _BACKWARDS
    for other in adjacency.touching(quad):
        if not other.loses:
            apart = (quad.station(0.5) - other.station(0.5)) / geometry.length
            yield other, round(apart) if geometry.closed else 0, _SIDEWAYS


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
