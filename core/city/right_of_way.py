"""Which of a junction's roads yield, and which stop."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from .graph import ROAD_TYPES
from .junctions import Junction
from .layout import Arm
from .ways import Way, deflection, is_straight, kink

LineControl = Literal["stop", "light", "yield"]


def standing(entry: Arm, arms: Sequence[Arm]) -> tuple[int, ...]:
    """How major a road is: by priority, type, carrying on past the waypoint, and then lanes."""
    turned = kink if entry.road.inner else deflection  # A small ring bends at once, and smoothly.
    bends = [abs(turned(entry, arm)) for arm in arms if arm.outbound and arm is not entry]
    link, carries_on = entry.link, is_straight(min(bends, default=math.pi))
    return link.priority, ROAD_TYPES.index(link.type), carries_on, link.lanes


class RightOfWay:
    """A road is minor if it is so at the first waypoint where it meets other traffic."""

    def __init__(self, junction: Junction, ways: Mapping[Arm, Sequence[Way]]) -> None:
        self._junction = junction
        self._controls = {each.id: each.control for each in junction.members}
        self._standings = {
            id_: {arm: standing(arm, arms) for arm in arms if arm.inbound}
            for id_, arms in junction.arms_at.items()
        }
        routes = {arm: {way.arrivals for way in own} or {(arm,)} for arm, own in ways.items()}
        self._signed = {arm for arm, own in routes.items() if any(map(self._passes_sign, own))}
        self.minor = {x for x, own in routes.items() if ways[x] and any(map(self._gives_way, own))}
        if len(self._signed) < len(ways) and not junction.lit:
            self.minor |= self._signed
        self._signed |= {x for x in self.minor if any(map(self._is_told_to_stop, routes[x]))}

    def control(self, entry: Arm) -> LineControl | None:
        if self._junction.lit:
            return "light"
        return "stop" if entry in self._signed else "yield" if entry in self.minor else None

    def _is_crossing(self, arm: Arm) -> bool:
        return len(self._junction.arms_at[arm.waypoint]) > 2

    def _gives_way(self, route: Sequence[Arm]) -> bool:
        for arm in route:
            rivals = self._standings[arm.waypoint]
            if len(rivals) > 1 and (self._junction.single or self._is_crossing(arm)):
                return rivals[arm] < max(rivals.values())
        return False

    def _is_told_to_stop(self, route: Sequence[Arm]) -> bool:
        """By a sign for minor roads, at its first crossing or before it."""
        for arm in route:
            if self._controls[arm.waypoint] == "minor_stop":
                return True
            if self._is_crossing(arm):
                break
        return False

    def _passes_sign(self, route: Sequence[Arm]) -> bool:
        """A sign on a road beyond the first crossing is for the cars that come the other way."""
        crossed = False
        for arm in route:
            crossing = self._is_crossing(arm)
            if self._controls[arm.waypoint] == "stop" and (crossing or not crossed):
                return True
            crossed |= crossing
        return False
