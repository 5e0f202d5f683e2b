"""Each junction's turns and stop lines, worked out again only where a drag has changed them."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

from ...core.city.layout import Lane
from ...core.city.network import RoadNetwork, compile_roads
from ...core.city.paths import PathPoint
from ...core.city.signals import StopLine
from ...core.city.turns import Turn
from ..scene.live import RoadsView

_SAME = 1e-6  # Metres or radians.


@dataclass
class Junction:
    """Its lane and group numbers may be those of another compilation."""

    turns: list[Turn] = field(default_factory=list)
    lines: list[StopLine] = field(default_factory=list)


_last: list[tuple[RoadNetwork, dict[int, Junction]]] = []


def junctions(view: RoadsView) -> list[Junction]:
    network = view.compiled
    found = (_last and _patched(*_last[0], network)) or _junctions(network)
    _last[:] = [(network, found)]
    return list(found.values())


def _junctions(network: RoadNetwork) -> dict[int, Junction]:
    found: defaultdict[int, Junction] = defaultdict(Junction)
    for turn in network.turns:
        found[turn.waypoint].turns.append(turn)
    for line in network.stop_lines:
        found[line.waypoint].lines.append(line)
    return dict(found)


def _patched(
    old: RoadNetwork, known: dict[int, Junction], new: RoadNetwork
) -> dict[int, Junction] | None:
    """Compile only the neighbourhood of what moved, if that is sure to give the same."""
    before, roads = old.roads, new.roads
    if replace(before, waypoints=roads.waypoints) != roads or [
        lane.waypoints for lane in old.lanes
    ] != [lane.waypoints for lane in new.lanes]:
        return None
    changed = {each.id for each in set(before.waypoints) ^ set(roads.waypoints)}
    for was, lane in zip(old.lanes, new.lanes, strict=True):
        if was.path != lane.path:
            ends = zip(_ends(lane), _mouths(was), _mouths(lane), strict=True)
            changed |= {id_ for id_, a, b in ends if math.dist(a, b) > _SAME}
    # A road is cut back by what meets it at both ends, so the neighbours' roads are needed too.
    near = {id_ for lane in new.lanes if changed & set(_ends(lane)) for id_ in _ends(lane)}
    lanes = [lane for lane in new.lanes if near & set(_ends(lane))]
    if 2 * len(lanes) > len(new.lanes):
        return None
    ids = {id_ for lane in lanes for id_ in lane.waypoints}
    part = replace(
        roads,
        waypoints=tuple(each for each in roads.waypoints if each.id in ids),
        links=tuple(roads.links[i] for i in sorted({i for lane in lanes for i in lane.links})),
    )
    fresh = {id_: each for id_, each in _junctions(compile_roads(part)).items() if id_ in changed}
    # Which lane may take which turn depends on whether it leads back, and the part may not know.
    both = [*fresh.values(), *(known[id_] for id_ in changed & known.keys())]
    return known | fresh if all(turn.circulates for x in both for turn in x.turns) else None


def _ends(lane: Lane) -> tuple[int, int]:
    return lane.waypoints[0], lane.waypoints[-1]


def _mouths(lane: Lane) -> tuple[PathPoint, PathPoint]:
    return lane.path[0].at(0.0), lane.path[-1].at(1.0)
