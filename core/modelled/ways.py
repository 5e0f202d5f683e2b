"""The way along a road from node to node, found on a lattice of its surface."""

import heapq
import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..arrays import Bools, Floats, Ints, dot, norm, unit
from .sheet import CELLS_PER_WIDTH, Sheet, key_of, matches, step_between

_NEIGHBOURS = [each for each in product((-1, 0, 1), repeat=2) if any(each)]
_LEAPS = [(2, 0), (-2, 0), (0, 2), (0, -2)]
_STEP = 0.04  # In road widths: the highest that one deck may have.
_REACH = 1.5  # In road widths: how far beside the road a node may be.
_LEAP_COST = 60.0
_FOREIGN_COST = 6.0
_FACE_DOWN_COST = 1.5
_MISS_COST = 8.0  # Of each metre between a node and the road, against a metre of road.
_NEVER = math.inf


class LostError(Exception):
    """There is no road at one of the points, or none from it to the next."""

    def __init__(self, index: int, *, onwards: bool) -> None:
        self.index, self.onwards = index, onwards


class Lattice:
    """A cell for each deck at each point of a grid, linked to its neighbours on that deck."""

    def __init__(self, sheet: Sheet, road: Bools) -> None:
        """Patches that are not `road` are crossed only where it has a gap."""
        keys, middles = sheet.lattice()
        hits = sheet.hits(middles)
        keys, slopes = keys[hits.points], sheet.slopes[hits.triangles]
        self.points = np.column_stack([middles[hits.points], hits.heights])
        self.patches = sheet.patches[hits.triangles]
        self._width, self._cell = sheet.width, sheet.cell
        offsets = np.array(_NEIGHBOURS + _LEAPS)
        self._links = np.full((len(keys), len(offsets)), -1)
        for way, offset in enumerate(offsets):
            here, there = matches(keys, keys + key_of(offset[:1], offset[1:]))
            rises = slopes @ (offset * sheet.cell)
            step = step_between(hits.heights[there] - hits.heights[here], rises[here], rises[there])
            joined = step < _STEP * sheet.width
            self._links[here[joined], way] = there[joined]
        self._near = self._links[:, : len(_NEIGHBOURS)]
        self._strides = (norm(offsets * sheet.cell) * ([1.0] * 8 + [_LEAP_COST] * 4)).tolist()
        self._room = np.zeros(len(keys))
        for _ in range(CELLS_PER_WIDTH // 2 + 1):
            self._room = np.append(self._room, 0.0)[self._near].min(axis=1) + 1.0
        self._tolls = np.where(road[self.patches], 1.0, _FOREIGN_COST)
        self._tolls *= np.where(sheet.face_down[hits.triangles], _FACE_DOWN_COST, 1.0)
        self._costs = (self._tolls * (1.0 + 4.0 / self._room**2)).tolist()
        self._plan = self.points[:, :2].tolist()

    def route(
        self, points: Floats, *, closed: bool, ends: tuple[int, int] | None
    ) -> list[list[int]]:
        """The cells from each point to the next. `ends` gives the first and last, if known."""
        stops = [self._landings(point) for point in points]
        if ends:
            stops[0], stops[-1] = {ends[0]: 0.0}, {ends[1]: 0.0}
        for index, stop in enumerate(stops):
            if not stop:
                raise LostError(index, onwards=False)
        totals = stops[0]
        found: list[dict[int, list[int]]] = []
        for index, outline in enumerate(_outlines(points, closed)):
            if index + 1 < len(stops):
                targets = stops[index + 1]
            else:
                targets = {_traced(found, totals)[0][0]: 0.0}
            totals, paths = self._search(totals, targets, outline)
            if not paths:
                raise LostError(index, onwards=True)
            found.append(paths)
        return self._without_spurs(_traced(found, totals), closed)

    def is_near(self, point: Floats) -> bool:
        """Whether the point is over the surface, or within a few cells of it."""
        return len(self._within(point, 3.0 * self._cell)) > 0

    def _within(self, point: Floats, reach: float) -> Ints:
        # The cells are in the order of their rows.
        first, last = np.searchsorted(self.points[:, 1], [point[1] - reach, point[1] + reach])
        cells: Ints = first + np.flatnonzero(norm(self.points[first:last] - point) < reach)
        return cells

    def tours(self, fewest: float) -> Iterator[tuple[list[int], bool, float]]:
        """The longest way on each piece of surface, if it has so many cells, from the top down.

        With it come whether it is a loop, and the share of the piece that lies near it.
        """
        unseen = self._room > 1.0
        for seed in np.lexsort((-self.points[:, 2], -np.minimum(self._room, 3.0))).tolist():
            if not unseen[seed]:
                continue
            piece = list(self._flood(seed, set()))
            unseen[piece] = False
            if len(piece) < fewest:
                continue
            before = self._flood(self._last_inner(piece), set())
            path = _path(before, self._last_inner(list(before)))
            if len(path) < fewest:
                continue
            if back := self._way_back(path):
                # The furthest cells may lie on a narrow side road, and the roomiest do not.
                start, end = (x[self._room[x].argmax()] for x in map(_middle, (path, back)))
                other = _path(self._flood(start, set()), end)
                if other_back := self._way_back(other):
                    path, back = other, other_back
                for arriving, leaving in ((path, back), (back, path)):
                    self._cut_spur(arriving, leaving)
                path += back
            yield path, bool(back), float(self._beside(path)[piece].mean())

    def _way_back(self, path: list[int]) -> list[int]:
        """From a path's end to its start by another road, or else nothing."""
        barred = self._beside(_middle(path))
        before = self._flood(path[0], set(np.flatnonzero(barred).tolist()))
        back = _path(before, path[-1])[::-1]
        return back if self._beside(path)[back].mean() < 0.6 else []

    def _last_inner(self, cells: list[int]) -> int:
        rooms = self._room[cells]
        return cells[int(np.flatnonzero(rooms >= min(rooms.max(), 2.0))[-1])]

    def _flood(self, source: int, barred: set[int]) -> dict[int, int]:
        """Each cell that can be reached, nearest first, with the one before it."""
        queue, before = [(0.0, source, -1)], {}
        best = dict.fromkeys(barred, -1.0)
        while queue:
            cost, cell, last = heapq.heappop(queue)
            if cell in before:
                continue
            before[cell], toll = last, self._costs[cell]
            for other, stride in zip(self._links[cell].tolist(), self._strides, strict=True):
                if other >= 0 and (total := cost + stride * toll) < best.get(other, _NEVER):
                    best[other] = total
                    heapq.heappush(queue, (total, other, cell))
        return before

    def _beside(self, cells: list[int]) -> Bools:
        """Those within a road's width of these, on their deck."""
        near = np.zeros(len(self.points) + 1, np.bool_)
        near[cells] = True
        for _ in range(CELLS_PER_WIDTH):
            near[:-1] |= near[self._near].any(axis=1)
        return near[:-1]

    def _landings(self, point: Floats) -> dict[int, float]:
        """The middle of each stretch of road that a node may be meant for, and what it costs."""
        reach = _REACH * self._width
        cells = self._within(point, reach)
        away = norm(self.points[cells] - point)
        beside = np.where(self._near[cells] < 0, cells[:, None], self._near[cells])
        nearest = away <= norm(self.points[beside] - point).min(axis=1)
        nearest &= away < away.min(initial=reach) + 0.5 * self._width
        landings: dict[int, float] = {}
        for cell, miss in zip(cells[nearest].tolist(), away[nearest].tolist(), strict=True):
            while True:
                around = self._near[cell][self._near[cell] >= 0]
                better = around[self._room[around] > self._room[cell]]
                if not len(better):
                    break
                cell = int(better[norm(self.points[better] - point).argmin()])
            cost = _MISS_COST * miss + abs(self.points[cell, 2] - point[2])
            cost += (self._tolls[cell] - 1.0) * self._width
            landings[cell] = min(float(cost), landings.get(cell, _NEVER))
        return landings

    def _search(
        self, sources: dict[int, float], targets: dict[int, float], outline: Floats
    ) -> tuple[dict[int, float], dict[int, list[int]]]:
        """Dijkstra's search: the cost of each target that is reached, and the cells to it.

        A way costs more the further it strays from the outline of start, middle and end.
        """
        a, middle, b = outline[:, :2].tolist()
        half = max(math.dist(a, middle), math.dist(middle, b), 2.0 * self._width)
        least = min(sources.values())
        best = {cell: cost - least for cell, cost in sources.items()}
        queue = sorted((cost, cell) for cell, cost in best.items())
        before: dict[int, int] = {}
        totals: dict[int, float] = {}
        limit = _NEVER
        while queue and len(totals) < len(targets):
            cost, cell = heapq.heappop(queue)
            if cost > limit:
                break
            if cost > best[cell]:
                continue
            if cell in targets:
                totals[cell] = cost + targets[cell]
                limit = min(limit, 2.0 * cost + 20.0 * self._width)
            at = self._plan[cell]
            stray = math.dist(at, middle) + min(math.dist(at, a), math.dist(at, b)) - half
            toll = self._costs[cell] * (1.0 + max(stray, 0.0) / half)
            for other, stride in zip(self._links[cell].tolist(), self._strides, strict=True):
                if other >= 0 and (total := cost + stride * toll) < best.get(other, _NEVER):
                    best[other], before[other] = total, cell
                    heapq.heappush(queue, (total, other))
        return totals, {cell: _path(before, cell) for cell in totals}

    def _without_spurs(self, paths: list[list[int]], closed: bool) -> list[list[int]]:
        """Cut off a short trip to a node and back. A long one means that the road has a gap."""
        lengths = [
            len(path) / (1.0 + math.dist(self._plan[path[0]], self._plan[path[-1]]) / self._cell)
            for path in paths
        ]
        for index in range(not closed, len(paths)):
            if self._cut_spur(paths[index - 1], paths[index]) > 2 * CELLS_PER_WIDTH:
                detour = index if lengths[index] >= lengths[index - 1] else index - 1
                raise LostError(detour % len(paths), onwards=True)
        return paths

    def _cut_spur(self, arriving: list[int], leaving: list[int]) -> int:
        """Shorten two paths by the cells in which one retraces the other, and count those."""
        count = min(len(arriving), len(leaving))
        apart = self.points[arriving[::-1][:count]] - self.points[leaving[:count]]
        shared = int(np.append(np.linalg.norm(apart, axis=1) < 2.5 * self._cell, False).argmin())
        del arriving[len(arriving) - shared + 1 :], leaving[: max(shared - 1, 0)]
        return shared


def _middle(path: list[int]) -> list[int]:
    return path[len(path) * 3 // 10 : len(path) * 7 // 10 + 1]


def _path(before: dict[int, int], cell: int) -> list[int]:
    path = [cell]
    while before.get(path[-1], -1) >= 0:
        path.append(before[path[-1]])
    return path[::-1]


def long_runs(patches: Ints, count: int) -> Bools:
    """The patches that a way stays on for more than half of the road's width."""
    firsts = np.flatnonzero(np.diff(patches, prepend=-1))
    long = np.diff(firsts, append=len(patches)) > CELLS_PER_WIDTH // 2
    return np.bincount(patches[firsts[long]], minlength=count) > 0


def _traced(found: list[dict[int, list[int]]], totals: dict[int, float]) -> list[list[int]]:
    """The cheapest series of paths, followed back from its end."""
    cell, paths = min(totals, key=totals.__getitem__), []
    for each in reversed(found):
        paths.append(each[cell])
        cell = paths[-1][0]
    return paths[::-1]


def _outlines(points: Floats, closed: bool) -> Floats:
    """(links, 3, 2): each link's start, its middle on a curve through the points, and its end."""
    plan = np.concatenate([points, points[:1]])[:, :2] if closed else points[:, :2]
    chords = np.diff(plan, axis=0)
    ways = unit(chords)
    padded = np.concatenate([ways[-1:], ways, ways[:1]] if closed else [ways[:1], ways, ways[-1:]])
    tangents = unit(padded[1:] + padded[:-1])
    bulges = tangents[:-1] - tangents[1:]
    bulges -= ways * dot(bulges, ways)[:, None]
    middles = plan[:-1] + chords / 2.0 + bulges * norm(chords)[:, None] / 7.0
    return np.stack([plan[:-1], middles, plan[1:]], axis=1)
