"""The moves through a junction, and the lanes that each may be made from."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Floats
from . import paths
from .driving import LATERAL_LIMIT
from .graph import ROAD_TYPES, joined_up, strong_components
from .layout import Arm, Lane
from .paths import Path
from .surfaces import Fan

TurnKind = Literal["straight", "left", "right", "u_turn"]

# Not 45 degrees, where diagonal streets would be classed by rounding.
_STRAIGHT_DOT = math.cos(math.radians(47.0))
_HAIRPIN = 3.0  # On a tighter radius, a car's tail swings into the next lane.
_TAIL_SWING = 1.2  # How far into the junction a hairpin must begin for that to be harmless.
_BERTH = 1.8  # From a turn's centre line to the mouth of a road that it passes.
_MOST_PROBES = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Turn:
    """A way through a junction, from the end of one lane to the start of another."""

    index: int
    """Its place in `RoadNetwork.turns`."""
    waypoint: int
    """Its junction's leader."""
    waypoints: tuple[int, ...]
    """The ids that it passes, in order."""
    from_lane: int
    to_lane: int
    kind: TurnKind
    minor: bool
    """Whether it comes from a minor road, which yields where there is no sign or light."""
    across: bool
    """Whether it turns across the oncoming side, and so yields to oncoming cars."""
    circulates: bool
    """Whether a car that takes it can come round to it again. Traffic takes no other."""
    merges: bool
    """Whether it joins a through lane at a shallow angle, as a ramp does, and at speed."""
    speed_limit: float
    """The lower of the two roads' limits."""
    path: Path = field(repr=False)
    point_count: int = field(repr=False)
    _fan: Fan | None = field(default=None, repr=False)

    @cached_property
    def length(self) -> float:
        return paths.length_of(self.path)

    @cached_property
    def radius(self) -> float:
        """At its tightest. Infinite if it is a straight line."""
        return min(piece.radius for piece in self.path)

    @property
    def speed(self) -> float:
        """The most that the speed limit and the lateral limit allow."""
        return min(self.speed_limit, math.sqrt(LATERAL_LIMIT * self.radius))

    @cached_property
    def points(self) -> Floats:
        """(Roads.turn_points, 3), evenly spaced in plan, on the junction's surface."""
        points = paths.positions_of(paths.spaced_points(self.path, self.point_count))
        if self._fan is not None and not self._fan.level:
            inner = points[1:-1]  # The ends are the lanes' own.
            heights = self._fan.heights(inner[:, :2])
            inner[:, 2] = np.where(np.isnan(heights), inner[:, 2], heights)
        return points


def deflection(entry: Arm, exit_: Arm) -> float:
    """Radians turned from one arm into another, positive to the left, and rounded to break ties."""
    return round(paths.wrapped(exit_.bearing - entry.bearing - math.pi), 6)


def classify(entry: Arm, exit_: Arm) -> TurnKind:
    if entry is exit_:
        return "u_turn"
    angle = deflection(entry, exit_)
    dot, cross = math.cos(angle), math.sin(angle)
    return "straight" if dot > _STRAIGHT_DOT else ("left" if cross > 0.0 else "right")


def build_turns(
    junctions: Mapping[int, list[Arm]],
    fans: Mapping[int, Fan],
    portals: Sequence[int],
    side: float,
    points: int,
) -> tuple[Turn, ...]:
    exits = {
        entry: [arm for arm in arms if arm.leaving and arm is not entry]
        or ([entry] if entry.leaving else [])
        for id_, arms in junctions.items()
        if id_ not in portals
        for entry in arms
        if entry.arriving
    }
    onward = {
        entry.arriving[0].index: [arm.leaving[0].index for arm in arms]
        for entry, arms in exits.items()
    }
    ends = [arm for id_ in portals for arm in junctions[id_]]
    ways_out = [lane.index for arm in ends for lane in arm.arriving[:1]]
    ways_in = [lane.index for arm in ends for lane in arm.leaving[:1]]
    circuits = strong_components(joined_up(onward, ways_out, ways_in))
    standings = {entry: _standing(entry, arms) for entry, arms in exits.items()}
    across = "left" if side > 0.0 else "right"
    turns: list[Turn] = []
    for entry, arms in exits.items():
        circuit = circuits[entry.arriving[0].index]
        returning = [arm for arm in arms if circuits[arm.leaving[0].index] == circuit]
        rivals = [standings[arm] for arm in junctions[entry.waypoint] if arm.arriving]
        minor = standings[entry] < max(rivals)
        for exit_, first, second in _lane_pairs(entry, arms, returning, side):
            start, end, kind = entry.arriving[first], exit_.leaving[second], classify(entry, exit_)
            turns.append(
                Turn(
                    index=len(turns),
                    waypoint=entry.waypoint,
                    waypoints=(entry.waypoint,),
                    merges=False,
                    from_lane=start.index,
                    to_lane=end.index,
                    kind=kind,
                    minor=minor,
                    across=kind == across and len(rivals) > 1,
                    circulates=exit_ in returning,
                    speed_limit=min(entry.link.speed_limit, exit_.link.speed_limit),
                    path=_path(start, end, entry, exit_, junctions[entry.waypoint]),
                    point_count=points,
                    _fan=fans[entry.waypoint],
                )
            )
    return tuple(turns)


def _path(first: Lane, second: Lane, entry: Arm, exit_: Arm, arms: list[Arm]) -> Path:
    """The widest turn that keeps a car's body off the cars that wait at the junction's mouths."""
    start, end = first.path[-1].at(1.0), second.path[0][:4]
    path = paths.connect(start, end)
    if any(piece.radius < _HAIRPIN for piece in path):
        path = paths.connect(start, end, _TAIL_SWING, _TAIL_SWING)
    turn = deflection(entry, exit_)
    inside = [
        arm
        for arm in arms
        if entry not in (arm, exit_) and deflection(entry, arm) * turn > turn * turn
    ]
    reach = min(entry.setback, exit_.setback)
    for share in (0.8, 0.6, 0.4, 0.25):
        if not any(_cuts_across(path, arm) for arm in inside):
            break
        path = paths.connect(
            start, end, entry.setback - reach * share, exit_.setback - reach * share
        )
    return path


def _cuts_across(path: Path, arm: Arm) -> bool:
    x, y, _, heading = arm.mouth
    cos, sin = math.cos(heading), math.sin(heading)
    count = min(2 + int(paths.length_of(path) / _BERTH), _MOST_PROBES)
    return any(
        (px - x) * cos + (py - y) * sin > -_BERTH
        and abs((py - y) * cos - (px - x) * sin) < arm.road.half_width + _BERTH
        for px, py, _, _ in paths.spaced_points(path, count)
    )


def _standing(entry: Arm, exits: list[Arm]) -> tuple[int, ...]:
    """How major a road is: by priority, type, carrying on through the junction, then lanes."""
    bend = min((abs(deflection(entry, arm)) for arm in exits), default=math.pi)
    link = entry.link
    return link.priority, ROAD_TYPES.index(link.type), math.cos(bend) > _STRAIGHT_DOT, link.lanes


def _lane_pairs(
    entry: Arm, exits: list[Arm], returning: list[Arm], side: float
) -> Iterator[tuple[Arm, int, int]]:
    """Each exit, with the numbers of a lane to leave and of the lane to join."""
    if not exits:
        return
    count = len(entry.arriving)
    kerbward = {arm: -side * deflection(entry, arm) for arm in exits}
    ahead = min(exits, key=lambda arm: abs(kerbward[arm]))
    if len(exits) == 1 or classify(entry, ahead) == "straight":
        lanes = {arm: {count - 1 if kerbward[arm] > kerbward[ahead] else 0} for arm in exits}
        lanes[ahead] = set(range(count))
    else:
        lanes = {arm: {count - 1 if kerbward[arm] > 0.0 else 0} for arm in exits}
    # No lane may strand a car that found no gap to leave it by.
    usable = returning or exits
    for number in range(count):
        if not any(number in lanes[arm] for arm in usable):
            nearest = max if 2 * number >= count else min
            lanes[nearest(usable, key=kerbward.__getitem__)].add(number)
    for arm in exits:
        last = len(arm.leaving) - 1
        keeps_to_kerb = arm is not entry and (
            kerbward[arm] > 0.0
            if classify(entry, arm) != "straight"
            else 0 not in lanes[arm] or _joins_from_kerb(entry, arm, side)
        )
        for number in sorted(lanes[arm]):
            joined = last - (count - 1 - number) if keeps_to_kerb else number
            yield arm, number, min(max(joined, 0), last)


def _joins_from_kerb(entry: Arm, exit_: Arm, side: float) -> bool:
    """Whether the entry is a slip road that merges into a wider road from its kerb side."""
    return len(entry.arriving) < len(exit_.leaving) and -side * deflection(entry, exit_) > 0.05
