"""Stop lines, the signs and lights beside them, and the lights' timing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..level import Vec3
from .junctions import Junction
from .layout import Arm
from .paths import beside
from .right_of_way import LineControl
from .ways import deflection, is_straight

Colour = Literal["red", "yellow", "green"]
_VERGE = 0.8  # From the road's edge to a post.
_MOST_GROUPS, _MOST_JOINED_GROUPS = 5, 3  # At one waypoint, and at a junction of several.
_IN_LINE = math.sin(math.radians(35.0))


@dataclass(frozen=True, slots=True)
class Phase:
    """A colour, shown from `start` to `end` seconds into each cycle."""

    colour: Colour
    start: float
    end: float


@dataclass(frozen=True, slots=True, kw_only=True)
class LightGroup:
    """The lights of one junction that show the same colour. Every cycle starts at time 0."""

    index: int
    """Its place in `RoadNetwork.light_groups`, and its column in `Recording.signals`."""
    waypoint: int
    lanes: tuple[int, ...]
    cycle: float
    start: float
    """When in the cycle it turns green."""
    green: float
    yellow: float

    @property
    def phases(self) -> tuple[Phase, ...]:
        """One whole cycle, in order."""
        yellow, red = self.start + self.green, self.start + self.green + self.yellow
        phases = (
            Phase("red", 0.0, self.start),
            Phase("green", self.start, yellow),
            Phase("yellow", yellow, red),
            Phase("red", red, self.cycle),
        )
        return tuple(phase for phase in phases if phase.end - phase.start > 1e-9)


def signals_at(groups: Sequence[LightGroup], times: Floats) -> Ints:
    """(times, groups): 0 for red, 1 for yellow and 2 for green."""
    timings = [(each.start, each.cycle, each.green, each.yellow) for each in groups]
    start, cycle, green, yellow = np.array(timings, dtype=np.float64).reshape(-1, 4).T
    since = (times[:, None] - start + 1e-9) % cycle
    signals: Ints = (since < green).astype(np.int64) + (since < green + yellow)
    return signals


@dataclass(frozen=True, slots=True, kw_only=True)
class StopLine:
    """The line across the lanes that enter a junction from one road, where they have to wait."""

    waypoint: int
    control: Literal["stop", "light", "yield"]
    lanes: tuple[int, ...]
    ends: tuple[Vec3, Vec3]
    """From the median's side to the kerb."""
    post: Vec3
    """The foot of its sign or light, beside the kerb."""
    heading: float
    """The direction of travel, in radians. The sign or light faces the opposite way."""
    group: int | None
    """A light's place in `RoadNetwork.light_groups`."""


def light_groups(junction: Junction, first_index: int) -> Iterator[LightGroup]:
    """Roads that face each other share a green, and every other road has its own."""
    waypoint, entries = junction.members[0], [arm for arm in junction.arms if arm.arriving]
    facing = [pair for pair in combinations(entries, 2) if is_straight(deflection(*pair))]
    partners: dict[Arm, Arm] = {}
    for a, b in sorted(facing, key=lambda pair: round(abs(deflection(*pair)), 4)):
        if a not in partners and b not in partners:
            partners[a], partners[b] = b, a
    groups: list[tuple[Arm, ...]] = [
        (arm, partners[arm]) if arm in partners else (arm,)
        for i, arm in enumerate(entries)
        if partners.get(arm) not in entries[:i]
    ]
    groups = _fewer(groups, junction)
    share = waypoint.green + waypoint.yellow + waypoint.all_red
    for i, group in enumerate(groups):
        yield LightGroup(
            index=first_index + i,
            waypoint=waypoint.id,
            lanes=tuple(lane.index for arm in group for lane in arm.arriving),
            cycle=share * len(groups),
            start=share * i,
            green=waypoint.green,
            yellow=waypoint.yellow,
        )


def _fewer(groups: list[tuple[Arm, ...]], junction: Junction) -> list[tuple[Arm, ...]]:
    """Roads that lie most nearly along one line share a green, so that no wait is long."""
    most = _MOST_GROUPS if junction.single else _MOST_JOINED_GROUPS

    def askew(pair: tuple[int, int]) -> float:
        arms = product(groups[pair[0]], groups[pair[1]])
        return round(max(abs(math.sin(a.bearing - b.bearing)) for a, b in arms), 6)

    while len(groups) > (most if junction.single else 1):
        i, j = min(combinations(range(len(groups)), 2), key=askew)
        if len(groups) <= most and askew((i, j)) > _IN_LINE:
            break
        groups[i] += groups.pop(j)
    return groups


def stop_line(
    waypoint: int, arm: Arm, control: LineControl, side: float, group: int | None
) -> StopLine:
    inner, outer = (lane.path[-1].at(1.0) for lane in (arm.arriving[0], arm.arriving[-1]))
    half = side * arm.link.lane_width / 2.0
    return StopLine(
        waypoint=waypoint,
        control=control,
        lanes=tuple(lane.index for lane in arm.arriving),
        ends=(beside(inner, -half)[:3], beside(outer, half)[:3]),
        post=beside(outer, half + side * _VERGE)[:3],
        heading=math.remainder(outer[3], math.tau),
        group=group,
    )
