"""What level JSON holds ready-made for a game. A reader ignores all of it.

Whatever accumulates along a track changes with every edit upstream of it. Each such quantity is
one list on one line, so that a small edit stays a small diff.
"""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..city.network import RoadNetwork
from ..line.speed import speed_profile
from ..motion.gravity import tilts_of
from ..track.geometry import TrackGeometry
from ..track.poses import grid_slots, pose_in
from ..track.routes import NONE
from .axes import Axes
from .json_text import Block

GRID_SLOTS = 32
_DECIMALS = 6


def rounded(numbers: ArrayLike) -> Any:
    """Plain floats, with None for NaN, and without the last digits, which differ by machine."""
    array = np.round(np.asarray(numbers, dtype=np.float64), _DECIMALS) + 0.0
    gaps = np.isnan(array)
    return (np.where(gaps, np.array(None), array) if gaps.any() else array).tolist()


def headings(vectors: Floats) -> Floats:
    degrees: Floats = np.degrees(np.arctan2(vectors[..., 1], vectors[..., 0]))
    return degrees


def records_of(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def in_units(metres: ArrayLike, axes: Axes) -> Any:
    return rounded(np.asarray(metres) * axes.units_per_metre)


def on_axes(positions: Floats, axes: Axes) -> Any:
    return in_units(axes.turn(positions), axes)


def derive_track(geometry: TrackGeometry, axes: Axes, all_keys: bool) -> Block:
    """Without `all_keys`, it has only those of version 1."""
    topology, sectors = geometry.topology, geometry.sectors
    profile = speed_profile(geometry)
    ids = geometry.ids

    def named(rows: ArrayLike) -> list[int | None]:
        return [None if row == NONE else ids[row] for row in np.asarray(rows).tolist()]

    gates = {
        "node": ids,
        "prev": named(topology.prev),
        "forward": rounded(axes.turn(geometry.forward)),
        "left": on_axes(geometry.left, axes),
        "right": on_axes(geometry.right, axes),
        "line": on_axes(geometry.line, axes),
    }
    quads = {
        "from": named(sectors.source),
        "to": named(sectors.target),
        "route": sectors.routes.tolist(),
        "direction": rounded(axes.turn(sectors.directions)),
        "length": in_units(sectors.lengths, axes),
        "corners": on_axes(sectors.corners, axes),
    }
    stations = np.stack([sectors.entry_stations, sectors.exit_stations], axis=-1)
    forks: list[dict[str, Any]] = [
        {"node": ids[path[0]], "next": ids[topology.next[path[0]]], "branch": ids[path[1]]}
        | {"merge": ids[path[-1]], "route": route}
        for route, path in enumerate(topology.branches, 1)
    ]
    slots = grid_slots(geometry, GRID_SLOTS)
    grid = _poses(
        np.array([slot.position for slot in slots]).reshape(-1, 3),
        sectors.directions[[slot.sector for slot in slots]],
        axes,
    )
    respawns = _poses(geometry.centres[sectors.source], sectors.directions, axes)
    records = records_of(quads)
    if all_keys:
        for row, sides in sectors.creased().items():
            records[row]["crease"] = on_axes(sides, axes)
        gates["bank"] = rounded(np.degrees(np.arctan(tilts_of(geometry.left, geometry.right))))
        entries = [pose_in(geometry, row, 0.0, 0.0) for row in range(len(sectors))]
        for poses, stances in ((grid, slots), (respawns, entries)):
            vectors = np.array([each.up for each in stances]).reshape(-1, 3)
            for pose, up in zip(poses, rounded(axes.turn(vectors)), strict=True):
                pose["up"] = up
        for fork, path in zip(forks, topology.branches, strict=True):
            branch = geometry.track.nodes[path[0]].branch
            fork["name"] = branch.name if branch else ""
    return Block(
        closed=topology.closed,
        length=in_units(geometry.length, axes),
        line_length=in_units(geometry.line_length, axes),
        length_3d=in_units(geometry.length_3d, axes),
        lap_time=rounded(profile.lap_time),
        routes=[named(path) for path in (topology.main, *topology.branches)],
        forks=forks,
        gates=records_of(gates),
        stations=in_units(geometry.stations, axes),
        line_stations=in_units(geometry.line_stations, axes),
        speeds=in_units(profile.speeds, axes),
        braking_points=list(profile.braking_points),
        sectors=records,
        sector_stations=in_units(stations, axes),
        respawns=respawns,
        grid=[pose | {"sector": slot.sector} for pose, slot in zip(grid, slots, strict=True)],
    )


def _poses(positions: Floats, forward: Floats, axes: Axes) -> list[dict[str, Any]]:
    return records_of({"point": on_axes(positions, axes), "forward": rounded(axes.turn(forward))})


def derive_roads(network: RoadNetwork, axes: Axes) -> Block:
    """Lanes and lights have names made of waypoint ids, which other edits leave alone."""
    roads = network.roads
    names = ["{}-{}.{}".format(*lane.waypoints[:2], lane.number) for lane in network.lanes]
    seen: Counter[int] = Counter()
    lights = []
    for group in network.light_groups:
        lights.append(
            {
                "name": f"{group.waypoint}.{seen[group.waypoint]}",
                "waypoint": group.waypoint,
                "lanes": [names[lane] for lane in group.lanes],
                "cycle": rounded(group.cycle),
                "phases": [
                    {"colour": each.colour, "start": rounded(each.start), "end": rounded(each.end)}
                    for each in group.phases
                ],
            }
        )
        seen[group.waypoint] += 1
    waypoints = [
        {"waypoint": id_, "type": kind, "connections": list(network.connections[id_])}
        for id_, kind in network.types.items()
    ]
    links = [
        {"from": link.source, "to": link.target, "length": length}
        for link, length in zip(roads.links, in_units(network.link_lengths, axes), strict=True)
    ]
    lanes = [
        {
            "name": name,
            "waypoints": list(lane.waypoints),
            "number": lane.number,
            "width": in_units(lane.width, axes),
            "length": in_units(lane.length, axes),
            "speed_limit": in_units(min(roads.links[i].speed_limit for i in lane.links), axes),
            "points": on_axes(lane.points, axes),
        }
        for name, lane in zip(names, network.lanes, strict=True)
    ]
    turns = [
        {
            "waypoint": turn.waypoint,
            "waypoints": list(turn.waypoints),
            "from": names[turn.from_lane],
            "to": names[turn.to_lane],
            "kind": turn.kind,
            "minor": bool(turn.minor),
            "across": bool(turn.across),
            "circulates": bool(turn.circulates),
            "merges": bool(turn.merges),
            "length": in_units(turn.length, axes),
            "speed": in_units(turn.speed, axes),
            "points": on_axes(turn.points, axes),
        }
        for turn in network.turns
    ]
    stop_lines = [
        {
            "waypoint": line.waypoint,
            "control": line.control,
            "lanes": [names[lane] for lane in line.lanes],
            "light": None if line.group is None else lights[line.group]["name"],
            "points": on_axes(np.array(line.ends), axes),
            "post": on_axes(np.array(line.post), axes),
            "forward": rounded(axes.turn(np.array([np.cos(line.heading), np.sin(line.heading)]))),
        }
        for line in network.stop_lines
    ]
    return Block(
        waypoints=waypoints,
        links=links,
        lanes=lanes,
        turns=turns,
        lights=lights,
        stop_lines=stop_lines,
        junctions=[{"waypoint": id_, "members": list(x)} for id_, x in network.junctions.items()],
        portals=list(network.portals),
    )
