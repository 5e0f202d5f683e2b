"""Whether two cars that overlap in plan are on the same piece of road."""

import heapq
import math
from collections import defaultdict

import numpy as np

from ..motion.gravity import tilts_of
from ..track.geometry import TrackGeometry
from .ground import HEADROOM
from .racer import Racer

_SAME_ROAD = 8.0  # In car lengths by road: cars that are this near are not at a crossing.
_PARALLEL = 0.95  # The cosine between two roads that run together.
_CONVERGING = 0.5  # The same for a branch, which can share tarmac with its neighbour for long.


class Decks:
    """Where a track crosses itself there are two decks, whether or not it has heights."""

    def __init__(self, geometry: TrackGeometry) -> None:
        sectors, vehicle = geometry.sectors, geometry.track.vehicle
        self._headroom = HEADROOM * vehicle.width
        grades = np.abs(sectors.height_terms[:, 1]) / np.maximum(sectors.lengths, vehicle.length)
        tilts = np.abs(tilts_of(geometry.left, geometry.right))
        self._tilt = math.hypot(grades.max(), tilts.max())
        self._reach = _SAME_ROAD * vehicle.length + 2.0 * float(geometry.widths.max())
        self._geometry = geometry
        self._roads: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
        for source, target, length in zip(
            sectors.source.tolist(), sectors.target.tolist(), sectors.lengths.tolist(), strict=True
        ):
            self._roads[source].append((target, length))
            self._roads[target].append((source, length))

    def shared(self, a: Racer, b: Racer) -> bool:
        # On a bank or a hill, cars that touch differ in height too.
        spare = abs(a.body.z - b.body.z) - self._headroom
        if spare > 0.0 and spare > self._tilt * math.hypot(
            a.body.x - b.body.x, a.body.y - b.body.y
        ):
            return False
        one, other = a.tracker, b.tracker
        # Off the track, a car is no longer where its sector is.
        if one.sector == other.sector or one.off_track or other.off_track:
            return True
        directions, routes = self._geometry.sectors.directions, self._geometry.sectors.routes
        together = _PARALLEL if routes[one.sector] == routes[other.sector] else _CONVERGING
        cosine = float(directions[one.sector] @ directions[other.sector])
        strayed = max(abs(one.across), abs(other.across)) > 1.0
        if cosine > together or (strayed and cosine < -_PARALLEL):
            return True
        return self._near_by_road(a, b)

    def _near_by_road(self, a: Racer, b: Racer) -> bool:
        goals = {node: distance for distance, node in self._ends(b)}
        queue, done = sorted(self._ends(a)), set()
        while queue:
            distance, node = heapq.heappop(queue)
            if distance > self._reach:
                break
            if node in goals and distance + goals[node] <= self._reach:
                return True
            if node not in done:
                done.add(node)
                for neighbour, length in self._roads[node]:
                    heapq.heappush(queue, (distance + length, neighbour))
        return False

    def _ends(self, racer: Racer) -> list[tuple[float, int]]:
        """The two nodes of the car's sector, each after its distance from the car."""
        sectors, row = self._geometry.sectors, racer.tracker.sector
        ends = []
        for node in (int(sectors.source[row]), int(sectors.target[row])):
            x, y, _ = self._geometry.centres[node].tolist()
            ends.append((math.hypot(x - racer.body.x, y - racer.body.y), node))
        return ends
