"""A level as Tiled object layers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...check import CompiledLevel
from ...city.network import RoadNetwork
from ...line.speed import speed_profile
from ...track.geometry import TrackGeometry
from ...track.poses import grid_slots
from ...track.routes import NONE
from ..axes import AXES
from ..derived import GRID_SLOTS, derive_roads, headings, rounded
from ..gameplay import derive_checkpoints, derive_markers, derive_walls, sector_rules, track_rules
from ..migrations import version_to_write
from ..records import to_record
from .frame import MapFrame
from .model import NOTHING, TRACK, Layer, MapObject, Shape
from .properties import to_properties

_LAYERS = {
    "sectors": ("Sectors", "#8a9bb0"),
    "links": ("Links", "#f2c14e"),
    "racing_line": ("Racing Line", "#e5484d"),
    "grid": ("Grid", "#30a46c"),
    "walls": ("Walls", "#ad7f58"),
    "checkpoints": ("Checkpoints", "#00a2c7"),
    "markers": ("Markers", "#d6409f"),
    "gates": ("Gates", "#9ec5ff"),
    "nodes": ("Nodes", "#3e8bff"),
    "lanes": ("Lanes", "#8a9bb0"),
    "turns": ("Turns", "#12a594"),
    "roads": ("Roads", "#f76b15"),
    "stop_lines": ("Stop Lines", "#f2c14e"),
    "lights": ("Lights", "#e5484d"),
    "waypoints": ("Road Waypoints", "#8e4ec6"),
}
_AXES = AXES["blender"]
_GATE_KEYS = ("z", "width", "bank", "racing_line")
_Y_DOWN = np.array([1.0, -1.0])


def level_layers(compiled: CompiledLevel, frame: MapFrame) -> list[Layer]:
    layers, version = [], version_to_write(compiled.level)
    for number, geometry in enumerate(compiled.tracks):
        for layer in _track_layers(geometry, frame, version):
            layer.properties[TRACK] = number
            layer.name += f" {number + 1}" if number else ""
            layers.append(layer)
    layers += _road_layers(compiled.roads, frame)
    return [layer for layer in layers if layer.objects]


def own_record(part: Any, **blanks: Any) -> dict[str, Any]:
    """Without the parts that a map holds elsewhere, for which `blanks` gives empty values."""
    record = to_record(replace(part, **blanks), "", _AXES)
    return {key: value for key, value in record.items() if key not in blanks}


def _layer(role: str, objects: list[MapObject], **record: Any) -> Layer:
    name, colour = _LAYERS[role]
    properties = to_properties({"layer": role, **record})
    return Layer(name=name, colour=colour, objects=objects, properties=properties)


def _point(kind: str, name: object, pixel: ArrayLike, record: Mapping[str, Any]) -> MapObject:
    x, y = np.asarray(pixel).tolist()
    properties = to_properties(record)
    return MapObject(name=str(name), type=kind, shape="point", x=x, y=y, properties=properties)


def _path(
    kind: str, name: object, pixels: ArrayLike, record: Mapping[str, Any], shape: Shape = "polyline"
) -> MapObject:
    absolute = np.asarray(pixels)
    found = _point(kind, name, absolute[0], record)
    found.shape, found.points = shape, tuple((x, y) for x, y in rounded(absolute - absolute[0]))
    return found


def _words(items: Iterable[object]) -> str:
    """Tiled has no list that every reader loads."""
    return " ".join(map(str, items))


def _track_layers(geometry: TrackGeometry, frame: MapFrame, version: int) -> list[Layer]:
    track, topology = geometry.track, geometry.topology
    profile = speed_profile(geometry)
    gates, count = _gates(geometry, frame, profile.speeds), len(track.nodes)
    sectors, links = _sectors_and_links(geometry, frame, gates)
    lines = []
    main = topology.main + topology.main[:1] if topology.closed else topology.main
    for route, rows in enumerate((main, *topology.branches)):
        line = geometry.line[rows]
        record = {"route": route, "heights": _words(rounded(line[:, 2]))}
        record |= {"speeds": _words(rounded(profile.speeds[rows]))}
        name = f"branch {route}" if route else "main"
        lines.append(_path("racing_line", name, frame.to_pixels(line), record))
    slots = []
    for place, pose in enumerate(grid_slots(geometry, GRID_SLOTS), 1):
        record = {"place": place, "z": rounded(pose.position[2])}
        record["direction"] = rounded(pose.heading)
        if version > 1:
            record |= {"pitch": rounded(pose.pitch), "roll": rounded(pose.roll)}
        slots.append(_point("grid_slot", f"P{place}", frame.to_pixels(pose.position), record))
    settings = own_record(track, nodes=(), markers=())
    settings |= {"closed": topology.closed, "length": rounded(geometry.length)}
    if track.start is not None:
        settings["start"] = gates[topology.main[0]]
    if version > 1:
        for sector, rules in zip(sectors, sector_rules(geometry, _AXES), strict=True):
            sector.properties |= to_properties(rules)
        for group, rules in track_rules(geometry, _AXES).items():
            settings |= {f"{group}_{key}": value for key, value in rules.items()}
    return [
        _layer("sectors", sectors),
        _layer("links", links),
        _layer("racing_line", lines),
        _layer("grid", slots),
        _layer("walls", _walls(geometry, frame)),
        _layer("checkpoints", _checkpoints(geometry, frame, sectors, gates)),
        _layer("gates", gates[count:]),
        _layer("nodes", gates[:count], **settings),
        _layer("markers", _markers(geometry, frame, sectors)),
    ]


def _walls(geometry: TrackGeometry, frame: MapFrame) -> list[MapObject]:
    found = []
    for number, wall in enumerate(derive_walls(geometry, _AXES), 1):
        record = {key: wall[key] for key in ("kind", "side", "height")}
        record["heights"] = _words(z for _, _, z in wall["points"])
        found.append(_path("wall", number, frame.to_pixels(wall["points"]), record))
    return found


def _checkpoints(
    geometry: TrackGeometry, frame: MapFrame, sectors: list[MapObject], gates: list[MapObject]
) -> list[MapObject]:
    """A line for each road that a checkpoint lies on."""
    found = []
    for order, each in enumerate(derive_checkpoints(geometry, _AXES), 1):
        node = NOTHING if each["node"] is None else gates[geometry.rows[each["node"]]]
        for line in each["lines"]:
            record = {"order": order, "station": each["station"], "node": node}
            record["sector"] = sectors[line["sector"]]
            record["heights"] = _words(z for _, _, z in line["points"])
            found.append(_path("checkpoint", order, frame.to_pixels(line["points"]), record))
    return found


def _markers(geometry: TrackGeometry, frame: MapFrame, sectors: list[MapObject]) -> list[MapObject]:
    found = []
    for marker, more in zip(geometry.track.markers, derive_markers(geometry, _AXES), strict=True):
        record = to_record(marker, f"marker {marker.id}'s ", _AXES)
        record |= {key: more[key] for key in ("progress", "across", "above")}
        record["road_z"] = rounded(marker.position[2] - more["above"])
        record["sector"] = sectors[more["sector"]]
        found.append(_point("marker", marker.id, frame.to_pixels(marker.position), record))
    return found


def _gates(geometry: TrackGeometry, frame: MapFrame, speeds: Floats) -> list[MapObject]:
    """A point for each node, and then one for each derived gate."""
    nodes, topology = geometry.track.nodes, geometry.node_topology
    derived = {
        "direction": rounded(headings(geometry.forward)),
        "station": rounded(geometry.stations),
        "line_station": rounded(geometry.line_stations),
        "speed": rounded(speeds),
    }
    # An import reads a node from its point, and a pinched gate's middle lies beside its node.
    places = geometry.centres.copy()
    places[: len(nodes)] = geometry.gates.measures[:3, : len(nodes)].T
    pixels, found = frame.to_pixels(places), []
    own = rounded(np.stack([places[:, 2], geometry.widths, geometry.banks, geometry.across], 1))
    for i, id_ in enumerate(geometry.ids):
        if i < len(nodes):
            kind, record = "node", to_record(nodes[i], f"node {id_}'s ", _AXES)
        else:
            kind, record = "gate", {"id": id_, **dict(zip(_GATE_KEYS, own[i], strict=True))}
        record |= {key: column[i] for key, column in derived.items()}
        found.append(_point(kind, id_, pixels[i], record))
    for i, point in enumerate(found):
        if i >= len(nodes):
            ends = {"prev": geometry.topology.prev[i], "next": geometry.topology.next[i]}
        else:
            following, branch = nodes[i].next, nodes[i].branch
            ends = {
                "prev": topology.prev[i],
                "next": NONE if following is None else topology.index[following],
                **({"branch_to": topology.index[branch.to]} if branch else {}),
            }
        point.properties |= to_properties(
            {key: NOTHING if row == NONE else found[row] for key, row in ends.items()}
        )
    return found


def _sectors_and_links(
    geometry: TrackGeometry, frame: MapFrame, gates: list[MapObject]
) -> tuple[list[MapObject], list[MapObject]]:
    sectors = geometry.sectors
    corners, centres = frame.to_pixels(sectors.corners), frame.to_pixels(geometry.centres)
    entries, exits = rounded(sectors.entry_stations), rounded(sectors.exit_stations)
    directions, lengths = rounded(sectors.directions * _Y_DOWN), rounded(sectors.lengths)
    quads, links = [], []
    for i, (a, b) in enumerate(zip(sectors.source.tolist(), sectors.target.tolist(), strict=True)):
        name, ends = f"{gates[a].name}-{gates[b].name}", {"from": gates[a], "to": gates[b]}
        span = {"route": int(sectors.routes[i]), "entry": entries[i], "exit": exits[i]}
        quads.append(_path("sector", name, corners[i], ends | span, "polygon"))
        vector = {"unit_x": directions[i][0], "unit_y": directions[i][1], "length": lengths[i]}
        links.append(_path("link", name, centres[[a, b]], ends | vector))
    return quads, links


def _road_layers(network: RoadNetwork, frame: MapFrame) -> list[Layer]:
    roads, derived = network.roads, derive_roads(network, _AXES)
    waypoints = {}
    for each, more in zip(roads.waypoints, derived["waypoints"], strict=True):
        record = to_record(each, f"waypoint {each.id}'s ", _AXES)
        record |= {"type": more["type"], "connections": _words(more["connections"])}
        waypoints[each.id] = _point("waypoint", each.id, frame.to_pixels(each.position), record)
    links = []
    for link, more in zip(roads.links, derived["links"], strict=True):
        a, b = waypoints[link.source], waypoints[link.target]
        record = to_record(link, f"the road from {a.name} to {b.name}'s ", _AXES)
        record |= {"from": a, "to": b, "length": more["length"]}
        links.append(_path("road", f"{a.name}-{b.name}", [(a.x, a.y), (b.x, b.y)], record))

    def drawn(kind: str, name: str, record: dict[str, Any], **objects: Any) -> MapObject:
        flat = {
            key: _words(value) if isinstance(value, list) else value
            for key, value in record.items()
            if key not in ("name", "points", "post", "forward")
        }
        flat |= {"heights": _words(z for _, _, z in record["points"]), **objects}
        if "waypoint" in record:
            flat["waypoint"] = waypoints[record["waypoint"]]
        return _path(kind, name, frame.to_pixels(record["points"]), flat)

    lanes = {each["name"]: drawn("lane", each["name"], each) for each in derived["lanes"]}
    turns = []
    for each in derived["turns"]:
        ends = {end: lanes[each[end]] for end in ("from", "to")}
        turns.append(drawn("turn", f"{each['from']} to {each['to']}", each, **ends))
    lights = {}
    for each in derived["lights"]:
        at = waypoints[each["waypoint"]]
        phases = ", ".join(_words(phase.values()) for phase in each["phases"])
        record = {"waypoint": at, "lanes": _words(each["lanes"]), "cycle": each["cycle"]}
        lights[each["name"]] = _point(
            "light", each["name"], (at.x, at.y), record | {"phases": phases}
        )
    stop_lines = [
        drawn("stop_line", each["lanes"][0], each, light=lights.get(each["light"], NOTHING))
        for each in derived["stop_lines"]
    ]
    return [
        _layer("roads", links),
        _layer("lanes", list(lanes.values())),
        _layer("turns", turns),
        _layer("stop_lines", stop_lines),
        _layer("lights", list(lights.values())),
        _layer("waypoints", list(waypoints.values())),
    ]
