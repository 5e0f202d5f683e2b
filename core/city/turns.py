"""The moves through a junction, and the lanes that each may be made from."""

import math
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..limits import STEEPEST_GRADIENT
from . import paths
from .driving import LATERAL_LIMIT
from .graph import joined_up, strong_components
from .ground import Ground
from .junctions import Junction
from .lane_pairs import LanePair, lane_pairs
from .layout import Arm
from .paths import Path
from .ramps import SHALLOW
from .right_of_way import LineControl, RightOfWay, standing
from .turn_paths import TIGHTEST, turn_path
from .ways import TurnKind, Way, ways_from

_HAIRPIN, _PARALLEL = math.radians(120.0), math.radians(15.0)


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
    _ground: Ground | None = field(default=None, repr=False)

    @cached_property
    def length(self) -> float:
        return paths.length_of(self.path)

    @cached_property
    def radius(self) -> float:
        """At its tightest. Infinite if it is a straight line."""
        return paths.radius_of(self.path)

    @property
    def speed(self) -> float:
        """The most that the speed limit and the lateral limit allow."""
        return min(self.speed_limit, math.sqrt(LATERAL_LIMIT * self.radius))

    @cached_property
    def points(self) -> Floats:
        """(Roads.turn_points, 3), evenly spaced in plan, on the junction's surface."""
        points = paths.positions_of(paths.spaced_points(self.path, self.point_count))
        if self._ground is not None and not self._ground.level:
            inner = points[1:-1]  # The ends are the lanes' own.
            heights = self._ground.heights(inner[:, :2])
            inner[:, 2] = np.where(np.isnan(heights), inner[:, 2], heights)
        return points


class Moves(NamedTuple):
    turns: tuple[Turn, ...]
    grounds: Mapping[int, Ground]
    """By leader."""
    controls: Mapping[Arm, LineControl | None]
    """What governs each road into a junction."""


def build_moves(
    junctions: Sequence[Junction], side: float, points: int, focus: Set[int] | None
) -> Moves:
    """With a `focus`, only the junctions with those leaders get any."""
    chosen = [each for each in junctions if focus is None or each.id in focus]
    ways, circuits = _open_ways(junctions, set(chosen), side)
    across = "left" if side > 0.0 else "right"
    turns: list[Turn] = []
    grounds, controls = {}, {}
    for junction in chosen:
        entries = {arm: ways[arm] for arm in junction.arms if arm in ways}
        rules = RightOfWay(junction, entries)
        controls.update({arm: rules.control(arm) for arm in entries})
        pairs = [
            pair
            for own in entries.values()
            for returning in [[way for way in own if _circulates(way, circuits)]]
            for pair in lane_pairs(own, returning, side, flowing=junction.flowing)
        ]
        plans = [turn_path(*pair, junction, side) for pair in pairs]
        merging = _merging(junction, pairs, rules.minor) if junction.flowing else ()
        grounds[junction.id] = ground = Ground(junction, plans)
        for (way, first, second), path in zip(pairs, ground.draped(), strict=True):
            entry, exit_, kind = way.entry, way.exit, way.kind
            turns.append(
                Turn(
                    index=len(turns),
                    waypoint=junction.id,
                    waypoints=way.waypoints,
                    from_lane=entry.arriving[first].index,
                    to_lane=exit_.leaving[second].index,
                    kind=kind,
                    minor=entry in rules.minor,
                    across=kind == across and len(entries) > 1,
                    circulates=_circulates(way, circuits),
                    merges=(way, first, second) in merging and rules.control(entry) != "stop",
                    speed_limit=min([x.link.speed_limit for x in (entry, *way.inner, exit_)]),
                    path=path,
                    point_count=points,
                    _ground=ground,
                )
            )
    return Moves(tuple(turns), grounds, controls)


def _circulates(way: Way, circuits: Mapping[int, int]) -> bool:
    return circuits[way.entry.arriving[0].index] == circuits[way.exit.leaving[0].index]


def _open_ways(
    junctions: Sequence[Junction], chosen: Set[Junction], side: float
) -> tuple[dict[Arm, list[Way]], dict[int, int]]:
    """The ways from each road, and a label for the first lanes that all lead to one another.

    An awkward way is open only where cars could not otherwise get on, or get there.
    """
    every: dict[Arm, list[Way]] = {}
    awkward: set[Way] = set()
    for junction in junctions:
        for arm in junction.arms:
            if arm.inbound and not junction.portal and not junction.overfull:
                every[arm] = ways_from(arm, junction)
                if junction in chosen:
                    awkward.update(x for x in every[arm] if _is_awkward(x, junction, side))
    portals = [arm for junction in junctions if junction.portal for arm in junction.arms]
    whole = _circuits(every, portals)
    if not awkward:
        return every, whole
    easy = {arm: [x for x in own if x not in awkward] or own for arm, own in every.items()}
    parts = _circuits(easy, portals)
    fed = [way for own in easy.values() for way in own if _circulates(way, parts)]
    left, reached = {way.entry for way in fed}, {way.exit for way in fed}
    useful = (way for way in awkward if _circulates(way, whole))
    needed = {way for way in useful if way.entry not in left or not _circulates(way, parts)}
    for opened in ({x for x in needed if x.entry not in left or x.exit not in reached}, needed):
        ways = {
            arm: [x for x in own if x in easy[arm] or x in opened] for arm, own in every.items()
        }
        circuits = _circuits(ways, portals)
        if all(_circulates(way, circuits) for way in needed):
            break
    return ways, circuits


def _is_awkward(way: Way, junction: Junction, side: float) -> bool:
    (*start, low), (*end, high) = way.entry.mouth[:3], way.exit.mouth[:3]
    if (
        abs(high - low) > STEEPEST_GRADIENT * math.dist(start, end)
        and abs(way.deflection) > _HAIRPIN
    ):
        return True  # As from a road onto the ramp that climbs beside it.
    if junction.single:
        return junction.flowing and abs(way.deflection) > _HAIRPIN
    if way.doubles_back or way.entry is way.exit:
        return True
    if way.kind == "straight":
        return False
    if any(_cuts_up(way, arm) for arm in junction.arms if arm.inbound):
        return True
    kerbward = side * way.deflection < 0.0
    first, second = (kerbward * (arm.link.lanes - 1) for arm in (way.entry, way.exit))
    return paths.radius_of(turn_path(way, first, second, junction, side)) < 2.0 * TIGHTEST


def _cuts_up(way: Way, other: Arm) -> bool:
    """Whether it turns across a carriageway that runs beside its own, in the same direction."""
    (x, y, _, heading), (other_x, other_y, _, other_heading) = way.entry.mouth, other.mouth
    to_left = (other_x - x) * math.sin(heading) - (other_y - y) * math.cos(heading)
    parallel = abs(paths.wrapped(heading - other_heading)) < _PARALLEL
    return parallel and to_left * way.deflection > 0.0


def _circuits(ways: Mapping[Arm, Sequence[Way]], portals: Sequence[Arm]) -> dict[int, int]:
    onward = {
        entry.arriving[0].index: [way.exit.leaving[0].index for way in own]
        for entry, own in ways.items()
    }
    ways_out = [lane.index for arm in portals for lane in arm.arriving[:1]]
    ways_in = [lane.index for arm in portals for lane in arm.leaving[:1]]
    return strong_components(joined_up(onward, ways_out, ways_in))


def _merging(
    junction: Junction, pairs: Sequence[LanePair], minor: Collection[Arm]
) -> list[LanePair]:
    """Those from a ramp, and all but the most direct of those that join one lane."""

    def directness(pair: LanePair) -> tuple[float, ...]:
        way, first, second = pair
        entry = way.entry
        rank = standing(entry, junction.arms_at[entry.waypoint])
        return entry not in minor, *rank, -abs(way.deflection), -abs(first - second)

    shallow = [pair for pair in pairs if abs(pair[0].deflection) < SHALLOW]
    through = {(x[0].exit, x[2]): x for x in sorted(shallow, key=directness)}
    sources = {(way.entry, way.exit) for way, _, _ in shallow}
    return [
        pair
        for pair in shallow
        if through[pair[0].exit, pair[2]] is not pair
        or (pair[0].entry in minor and sum(x is pair[0].exit for _, x in sources) > 1)
    ]
