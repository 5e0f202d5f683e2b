"""What a game needs to run a town's traffic, added to the roads' derived data."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Floats, norm
from ..city.driving import BRAKING, LATERAL_LIMIT, SHORTEST_LANE, SPACING, STOP_SHORT
from ..city.network import RoadNetwork
from ..city.turns import Turn
from ..traffic.conflicts import ConflictFinder
from ..traffic.streets import driven_lanes
from .axes import Axes
from .derived import in_units
from .json_text import Block


def add_driving(derived: Block, network: RoadNetwork, axes: Axes) -> None:
    roads, lanes, turns = network.roads, network.lanes, network.turns
    limits = [min(roads.links[i].speed_limit for i in lane.links) for lane in lanes]
    _add_speeds(derived["lanes"], [lane.points for lane in lanes], limits, axes)
    limits = [turn.speed_limit for turn in turns]
    _add_speeds(derived["turns"], [turn.points for turn in turns], limits, axes)
    driven = {lane.index for lane in driven_lanes(network)}
    spawns, portals = {x.id for x in roads.waypoints if x.spawn}, set(network.portals)
    for record, lane in zip(derived["lanes"], lanes, strict=True):
        length = record["stations"][-1] / axes.units_per_metre
        room = 1 + max(int((length - SHORTEST_LANE) / SPACING), 0)
        may_start = lane.index in driven and spawns.issuperset(lane.waypoints[:-1])
        # At most half of the room is filled, so that cars always have somewhere to go.
        places = length - STOP_SHORT - SPACING * np.arange(1, room if may_start else 0, 2)
        record["room"] = room
        record["starts"] = in_units(places.round(3), axes)
        record["entrance"] = lane.index in driven and lane.waypoints[0] in portals
    derived["conflicts"] = _conflicts(turns)


def _add_speeds(
    records: list[dict[str, Any]], lines: Sequence[Floats], limits: Sequence[float], axes: Axes
) -> None:
    """Lines with as many points are worked out together."""
    alike = defaultdict(list)
    for row, line in enumerate(lines):
        alike[len(line)].append(row)
    for rows in alike.values():
        steps = np.diff(np.array([lines[row][:, :2] for row in rows]), axis=1)
        lengths = norm(steps)
        stations = np.pad(lengths.cumsum(axis=1), ((0, 0), (1, 0)))
        bends = np.abs(np.diff(np.unwrap(np.arctan2(steps[..., 1], steps[..., 0]))))
        radii = (lengths[:, 1:] + lengths[:, :-1]) / np.maximum(2.0 * bends, 1e-9)
        squares = np.pad(LATERAL_LIMIT * radii, ((0, 0), (1, 1)), constant_values=np.inf)
        squares = np.minimum(squares, np.square([limits[row] for row in rows])[:, None])
        braked = 2.0 * BRAKING * stations
        squares = np.minimum.accumulate((squares + braked)[:, ::-1], axis=1)[:, ::-1] - braked
        columns = in_units(stations.round(3), axes), in_units(np.sqrt(squares).round(2), axes)
        for row, along, speeds in zip(rows, *columns, strict=True):
            records[row].update(stations=along, speeds=speeds)


def _conflicts(turns: Sequence[Turn]) -> list[list[int]]:
    """One list, and so one line of the file, since an edit anywhere shifts the indices."""
    junctions = defaultdict(list)
    for turn in turns:
        junctions[turn.waypoint].append(turn)
    finder = ConflictFinder()
    found: list[list[int]] = [[] for _ in turns]
    for own in junctions.values():
        for turn, foes in zip(own, finder.among(own).foes, strict=True):
            found[turn.index] = [own[foe].index for foe in foes]
    return found
