"""The ways through a junction: from each road that enters, by its inner roads, to each exit."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Literal

from . import paths
from .junctions import Junction
from .layout import Arm

TurnKind = Literal["straight", "left", "right", "u_turn"]

# Not 45 degrees, where diagonal streets would be classed by rounding.
_STRAIGHT = math.radians(47.0)
_ABOUT_TURN = math.radians(150.0)
_CORNER_COST = 5.0  # The metres that a driver would rather go than turn, for a radian squared.


@dataclass(eq=False, slots=True)
class Way:
    entry: Arm
    exit: Arm
    inner: tuple[Arm, ...]
    """The ends at which it enters each inner road."""
    deflection: float
    """Radians turned in all, positive to the left."""

    @property
    def kind(self) -> TurnKind:
        if self.entry is self.exit:
            return "u_turn"
        if is_straight(self.deflection):
            return "straight"
        return "left" if self.deflection > 0.0 else "right"

    @property
    def doubles_back(self) -> bool:
        """Whether it turns round between carriageways, as a car does only if it must."""
        return bool(self.inner) and abs(self.deflection) > _ABOUT_TURN

    @property
    def waypoints(self) -> tuple[int, ...]:
        ids = [self.entry.waypoint]
        for arm in self.inner:
            ids += arm.road.chain.waypoints[:: 1 if arm is arm.road.arms[0] else -1][1:]
        return tuple(ids)

    @property
    def arrivals(self) -> tuple[Arm, ...]:
        """The end by which it comes to each member that it passes."""
        return (self.entry, *[arm.far for arm in self.inner])


def is_straight(angle: float) -> bool:
    return abs(angle) < _STRAIGHT


def deflection(entry: Arm, exit_: Arm) -> float:
    """Radians turned from one arm into another, positive to the left, and rounded to break ties."""
    return round(paths.wrapped(exit_.bearing - entry.bearing - math.pi), 6)


def kink(arrival: Arm, departure: Arm) -> float:
    """The same, but between their centre lines at the waypoint itself."""
    return paths.wrapped(departure.outward[0].heading - arrival.outward[0].heading - math.pi)


def ways_from(entry: Arm, junction: Junction) -> list[Way]:
    """In the order of the arms. A car turns back into its own road only where it has no other."""
    if junction.single:
        exits = [arm for arm in junction.arms if arm.outbound and arm is not entry]
        ways = [Way(entry, arm, (), deflection(entry, arm)) for arm in exits]
    else:
        found = {way.exit: way for way in reversed(list(_search(entry, junction)))}
        ways = [found[arm] for arm in junction.arms if arm in found]
    if not ways and entry.outbound:
        return [Way(entry, entry, (), deflection(entry, entry))]
    return ways


def _search(entry: Arm, junction: Junction) -> Iterator[Way]:
    """The easiest first."""
    tickets, seen = count(), set[Arm]()
    pending: list[tuple[float, int, tuple[Arm, ...]]] = [(0.0, next(tickets), ())]
    while pending:
        cost, _, route = heapq.heappop(pending)
        if route and not route[-1].road.inner:
            yield Way(entry, route[-1], route[:-1], _turned(entry, route))
        elif (arrival := route[-1].far if route else entry) not in seen:
            seen.add(arrival)
            for arm in junction.arms_at[arrival.waypoint]:
                if arm.outbound and arm is not arrival:
                    step = arm.road.length * arm.road.inner + _CORNER_COST * kink(arrival, arm) ** 2
                    heapq.heappush(pending, (round(cost + step, 6), next(tickets), (*route, arm)))


def _turned(entry: Arm, route: tuple[Arm, ...]) -> float:
    """Unlike a difference of bearings, this tells three right turns from a left one."""
    bends = sum(piece.turn for arm in route[:-1] for piece in arm.outward)
    kinks = kink(entry, route[0]) + sum(kink(a.far, b) for a, b in pairwise(route))
    plain = deflection(entry, route[-1])
    return round(plain + math.tau * round((bends + kinks - plain) / math.tau), 6)
