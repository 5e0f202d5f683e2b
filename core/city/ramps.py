"""Junctions that are taken at speed: where a ramp joins or leaves a fast road, or a lane ends."""

import math
from collections.abc import Sequence
from itertools import product

from .driving import LATERAL_LIMIT, SHORTEST_LANE
from .junctions import Junction
from .lane_pairs import LanePair, lane_pairs
from .layout import Arm
from .paths import radius_of
from .turn_paths import turn_path
from .ways import ways_from

SHALLOW = math.radians(35.0)
_FAST = 16.0  # m/s: the least speed limit of a road that has ramps.
_TAPERS = (0.0, 12.0, 25.0, 45.0, 70.0)  # The metres that a road may give to such a junction,
_MOST_SHARE = 0.4  # and the share of its lanes.
_METRE = 0.001  # What a metre of it must gain, as a share of the speed limit.


def _is_flowing(junction: Junction) -> bool:
    arms = junction.arms
    if len(arms) < 2 or junction.overfull or max([x.link.speed_limit for x in arms]) < _FAST:
        return False
    if any(each.control in ("stop", "light") for each in junction.members):
        return False
    if len(arms) == 2 and arms[0].road is arms[1].road:
        return False
    widest = max(arms, key=lambda arm: (arm.link.lanes, arm.link.speed_limit))
    ways = [way for arm in arms if arm.inbound for way in ways_from(arm, junction)]
    in_line = all(abs(math.sin(x.bearing - widest.bearing)) < math.sin(SHALLOW) for x in arms)
    return in_line and any(abs(way.deflection) < SHALLOW for way in ways)


def taper(junctions: Sequence[Junction], side: float) -> None:
    """Lengthen each flowing junction until cars can keep their speed, as far as its roads allow."""
    for junction in junctions:
        junction.flowing = _is_flowing(junction)
    flowing = [each for each in junctions if each.flowing]
    spare = {
        arm: max(_MOST_SHARE * (arm.road.room - 2.0 * SHORTEST_LANE), 0.0)
        for junction in flowing
        for arm in junction.arms
    }
    for junction in flowing:
        pairs = [
            pair
            for arm in junction.arms
            if arm.inbound
            for pair in lane_pairs(ways_from(arm, junction), (), side, flowing=True)
            if abs(pair[0].deflection) < SHALLOW
        ]
        setbacks = {arm: arm.setback for arm in junction.arms}
        best, chosen = -math.inf, dict.fromkeys(junction.arms, 0.0)
        for before, after in sorted(product(_TAPERS, repeat=2), key=sum):
            if best >= 1.0 - _METRE * (before + after):
                break
            tapers = {
                x: min(before if _is_before(x, junction) else after, spare[x]) for x in setbacks
            }
            for arm, setback in setbacks.items():
                arm.move_mouth(setback + tapers[arm])
            if (merit := _pace(pairs, junction, side) - _METRE * (before + after)) > best + 1e-6:
                best, chosen = merit, tapers
        for arm, metres in chosen.items():
            arm.taper = metres
            arm.road.trim()


def _is_before(arm: Arm, junction: Junction) -> bool:
    """Whether it is on the side that the first road in comes from."""
    first = next(each for each in junction.arms if each.inbound)
    return math.cos(arm.outward[0].heading - first.outward[0].heading) > 0.0


def _pace(pairs: Sequence[LanePair], junction: Junction, side: float) -> float:
    """The share of their speed limits at which its turns can be taken. The slowest counts most."""
    shares = []
    for way, first, second in pairs:
        radius = radius_of(turn_path(way, first, second, junction, side))
        limit = min(way.entry.link.speed_limit, way.exit.link.speed_limit)
        shares.append(min(math.sqrt(LATERAL_LIMIT * radius) / limit, 1.0))
    return (min(shares) + sum(shares) / len(shares)) / 2.0 if shares else 1.0
