"""The track in a map made by hand: numbered rectangles or points, or one line."""

import math
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats
from ...errors import TrackwrightError
from ...fields import plain_fields
from ...level import Level, Node
from ...track.geometry import compile_track
from .. import values
from ..axes import AXES
from ..centre_line import leads_back, linked, repeats_first
from ..limits import limit_nodes
from ..records import from_record
from .frame import MapFrame, shifted
from .model import PREFIX, Layer, MapObject, Pixel, TiledMap, describe
from .properties import from_properties
from .shift import shared_shift

_TRACK_WORDS = re.compile(r"waypoint|checkpoint|cent(re|er).?line|track|circuit", re.IGNORECASE)
_LINE_PROPERTIES = [f"{PREFIX}z"] + [
    PREFIX + each.name for each in plain_fields(Node) if each.along != "node" and each.carried
]
_NUMBERED = re.compile(r"(\D*)(\d{1,18})\s*")


def read_foreign_level(tiled: TiledMap, frame: MapFrame, name: str) -> Level:
    layer = _track_layer(tiled)
    layer.refuse_fault()
    if layer.role:
        frame = shifted(frame, shared_shift(tiled, frame))
    markers, lines = _markers(layer), _lines(layer)
    name = values.text(layer.properties.get(f"{PREFIX}name", name), f"{PREFIX}name")
    if len(markers) >= 2 and (not lines or _are_numbered(markers)):
        nodes, closed = _through_markers(layer, _in_order(layer, markers), frame)
    elif len(lines) == 1:
        nodes, closed = _along_line(layer, lines[0], frame)
    else:
        need = "two or more numbered rectangles or points, or exactly one polyline or polygon"
        raise TrackwrightError(f"layer {layer.name[:60]!r} needs {need}")
    return Level((linked(name, nodes, closed),))


def is_waypoints(layer: Layer) -> bool:
    return layer.kind == "objectgroup" and layer.name.strip().casefold() == "waypoints"


def _track_layer(tiled: TiledMap) -> Layer:
    layers = [layer for layer in tiled.layers if layer.objects or layer.fault]
    shaped = [each for each in layers if _are_numbered(_markers(each)) or len(_lines(each)) == 1]
    for candidates in (
        [each for each in layers if is_waypoints(each)],
        [each for each in layers if each.role == "numbered"],
        [each for each in shaped if _TRACK_WORDS.search(each.name)],
        [each for each in layers if each.fault and _TRACK_WORDS.search(each.name)],
        shaped,
    ):
        if len(candidates) == 1:
            return candidates[0]
        if candidates:
            names = " and ".join(repr(each.name[:60]) for each in candidates[:2])
            raise TrackwrightError(
                f"the layers {names} could both be the track; name only the right one 'Waypoints'"
            )
    for each in layers:
        each.refuse_fault()  # The track may be what could not be read.
    raise TrackwrightError(
        "it has no track; add an object layer 'Waypoints' of numbered rectangles or one polyline"
    )


def _markers(layer: Layer) -> list[MapObject]:
    return [each for each in layer.objects if each.shape in ("point", "rectangle")]


def _lines(layer: Layer) -> list[MapObject]:
    return [each for each in layer.objects if each.shape in ("polyline", "polygon")]


def _are_numbered(markers: list[MapObject]) -> bool:
    return len(markers) >= 2 and all(_NUMBERED.fullmatch(each.name) for each in markers)


def _in_order(layer: Layer, markers: list[MapObject]) -> list[MapObject]:
    """By the numbers in their names or, where none has a name, in the layer's order."""
    limit_nodes(len(markers))
    if not any(each.name for each in markers):
        return markers
    numbered = []
    for each in markers:
        if (match := _NUMBERED.fullmatch(each.name)) is None:
            raise TrackwrightError(
                f"{describe(layer, each)} is named {each.name[:40]!r}; number it along the lap"
            )
        numbered.append((int(match[2]), each))
    numbered.sort(key=lambda pair: pair[0])
    for (a, first), (b, second) in pairwise(numbered):
        if a == b:
            raise TrackwrightError(
                f"{describe(layer, second)} repeats the number {a} of object {first.id}"
            )
    return [each for _, each in numbered]


def _through_markers(
    layer: Layer, markers: list[MapObject], frame: MapFrame
) -> tuple[list[Node], bool]:
    nodes = [_node(i, layer, each, each.centre, frame) for i, each in enumerate(markers, 1)]
    points = _positions(nodes)
    if repeats_first(points):
        nodes, closed = nodes[:-1], True
    else:
        key = f"{PREFIX}closed"
        closed = values.flag(layer.properties.get(key, leads_back(points)), key)
    forward = compile_track(linked("", nodes, closed)).forward.tolist()
    for i, (marker, (x, y)) in enumerate(zip(markers, forward, strict=False)):
        if marker.width > 0.0 and marker.height > 0.0 and f"{PREFIX}width" not in marker.properties:
            # A square gives its side at any angle, and a bar across the road gives its length.
            travel = math.atan2(-y, x) - math.radians(marker.rotation)
            across = math.hypot(marker.width * math.sin(travel), marker.height * math.cos(travel))
            nodes[i] = replace(nodes[i], width=round(across / frame.pixels_per_metre, 6))
    return nodes, closed


def _along_line(layer: Layer, line: MapObject, frame: MapFrame) -> tuple[list[Node], bool]:
    limit_nodes(len(line.points))
    if len(line.points) < 2:
        raise TrackwrightError(f"{describe(layer, line)} needs two or more points")
    # The line's other properties belong to no one node.
    shared = {key: line.properties[key] for key in _LINE_PROPERTIES if key in line.properties}
    bare = replace(line, properties=shared)
    nodes = [_node(i, layer, bare, line.place(at), frame) for i, at in enumerate(line.points, 1)]
    if repeats_first(_positions(nodes)):
        return nodes[:-1], True
    return nodes, line.shape == "polygon"


def _node(id_: int, layer: Layer, source: MapObject, at: Pixel, frame: MapFrame) -> Node:
    owner = describe(layer, source)
    record = from_properties(source.properties, owner)
    if (rotation := record["properties"].pop("rotation", None)) is not None:
        if isinstance(rotation, str):  # Tiled's default type, which is easy to leave.
            rotation = values.parse_number(rotation)
        record["heading"] = 0.0 - values.number(rotation, f"in {owner}, the property rotation")
    x, y = frame.to_world((at[0] + layer.offset[0], at[1] + layer.offset[1]))
    height = values.number(record.get("z", 0.0), f"in {owner}, {PREFIX}z")
    record |= {"id": id_, "position": [x, y, height], "next": None, "branch": None}
    return from_record(Node, record, f"in {owner}, {PREFIX}", AXES["blender"])


def _positions(nodes: list[Node]) -> Floats:
    return np.array([node.position for node in nodes])
