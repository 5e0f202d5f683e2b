"""Finding rings of full lanes that wait on each other, and sending cars another way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .drivers import Drivers
from .permits import Permits
from .queues import Car, Queue

_PERIOD = 2.0
_PATIENCE = 20.0  # Seconds that a car stands for a full lane before it takes any free one.


@dataclass(frozen=True, slots=True)
class Gridlock:
    """A ring of full lanes with no way out."""

    time: float
    waypoints: tuple[int, ...]
    """The junctions round the ring."""
    cars: tuple[int, ...]
    """The car that waits first at each of them."""


class GridlockBreaker:
    """Every few seconds, reroutes cars that are stuck behind full lanes.

    `gridlocks` lists each ring that it finds no way out of, once.
    """

    def __init__(self, permits: Permits, drivers: Drivers) -> None:
        self._permits, self._drivers = permits, drivers
        self._reported: set[Queue] = set()
        self.gridlocks: list[Gridlock] = []
        permits.at(_PERIOD, self._check)

    def _check(self) -> None:
        permits = self._permits
        permits.at(permits.time + _PERIOD, self._check)
        stuck: dict[Queue, Car] = {}
        awaited: dict[Queue, Queue] = {}
        for queue in sorted(permits.refused, key=lambda queue: queue.lane.index):
            car = queue.waiting() if queue.places and not queue.permits else None
            if car and car.move and car.move.room() < 1:
                stuck[queue] = car
                if not car.move.obstructed and not car.move.exit.obstructed:
                    awaited[queue] = car.move.exit
            else:
                permits.refused.remove(queue)
        if not stuck:
            self._reported.clear()
            return
        rings = list(_rings(awaited))
        ringed = {queue for ring in rings for queue in ring}
        locked = _without_escape(set(stuck))
        for queue, car in stuck.items():
            if queue in ringed or permits.wait_of(car) > _PATIENCE:
                moves = [move for move in queue.moves.values() if move.room() > 0]
                if not moves and queue in ringed:
                    moves = [
                        move
                        for move in queue.moves.values()
                        if move.exit not in ringed and not move.obstructed
                    ]
                if moves:
                    self._drivers.reroute(car, self._drivers.pick(moves))
                    permits.review(queue.junction)
        self._reported &= locked
        for ring in rings:
            if ring[0] in locked and ring[0] not in self._reported:
                self._reported |= locked
                ids = tuple(queue.junction.waypoint for queue in ring)
                cars = tuple(stuck[queue].index for queue in ring)
                self.gridlocks.append(Gridlock(permits.time, ids, cars))


def _rings(awaited: Mapping[Queue, Queue]) -> Iterator[list[Queue]]:
    seen: set[Queue] = set()
    for queue in awaited:
        trail = []
        while queue in awaited and queue not in seen:
            seen.add(queue)
            trail.append(queue)
            queue = awaited[queue]
        if queue in trail:
            yield trail[trail.index(queue) :]


def _without_escape(stuck: set[Queue]) -> set[Queue]:
    """The lanes from which every move leads into another such lane, and a full one."""
    while loose := {
        queue
        for queue in stuck
        if any(move.exit not in stuck or move.room() > 0 for move in queue.moves.values())
    }:
        stuck = stuck - loose
    return stuck
