"""The track in a map made by hand: checkpoints in order, or one line."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Floats, dot, norm, unit
from ...errors import TrackwrightError
from ...fields import plain_fields
from ...level import Level, Node
from ...track.geometry import compile_track
from .. import values
from ..axes import AXES
from ..format import Loaded, Source
from ..limits import limit_nodes
from ..lines.centre_line import is_new, leads_back, linked
from ..lines.going_round import goes_round, lap_end
from ..records import from_record
from .frame import MapFrame, shifted
from .model import PREFIX, Layer, MapObject, Pixel, TiledMap, describe
from .properties import from_properties
from .shift import shared_shift
from .track_layer import are_numbered, in_order, lines_of, markers_of, track_layer
from .unnumbered import untangled

_LINE_PROPERTIES = [f"{PREFIX}z"] + [
    PREFIX + each.name for each in plain_fields(Node) if each.along != "node" and each.carried
]
_CLOSED, _WIDTH = f"{PREFIX}closed", f"{PREFIX}width"
_NEARLY_ROUND = 0.35  # The gap between the ends, over the length.
_BACKWARDS = math.cos(math.radians(150.0))
_DOT, _SQUARE_DOT = 1 / 5, 1 / 15  # Of the usual step between checkpoints.
_BAR = 2.0  # A checkpoint that is so much longer than it is thick lies across the road.
_NARROW = 0.4  # Of the usual width: two cars cannot pass.


def read_hand_made(tiled: TiledMap, frame: MapFrame, source: Source) -> Loaded:
    name, width = source.path.stem, source.width
    layer, notes = track_layer(tiled)
    layer.refuse_fault()
    if layer.role:
        frame = shifted(frame, shared_shift(tiled, frame))
    markers, lines = markers_of(layer), lines_of(layer)
    name = values.text(layer.properties.get(f"{PREFIX}name", name), f"{PREFIX}name")
    line = None
    if len(markers) >= 2 and (not lines or are_numbered(markers)):
        ordered, said = in_order(layer, markers)
        asked = _asked_closed(tiled, layer, None)
        markers, sorted_by = (ordered, ()) if ordered else untangled(tiled, layer, markers, asked)
        said = sorted_by or said
        notes, places = notes + said, [each.centre for each in markers]
    elif len(lines) == 1:
        line = lines[0]
        asked = _asked_closed(tiled, layer, line)
        markers, places = _along(layer, line)
    else:
        need = "two or more numbered rectangles or points, or exactly one polyline or polygon"
        raise TrackwrightError(f"layer {layer.name[:60]!r} needs {need}")
    nodes = [_node(layer, x, at, frame, width) for x, at in zip(markers, places, strict=True)]
    points = _positions(nodes)
    kept = np.flatnonzero(is_new(points))
    usual = float(np.median([node.width for node in nodes]))
    closed, count = _lap(points[kept], usual, line, asked)
    kept = kept[:count]
    nodes = [replace(nodes[k], id=i) for i, k in enumerate(kept.tolist(), 1)]
    markers = [markers[k] for k in kept]
    if asked is None and not closed:
        notes += tuple(_on_gap(layer, points[kept]))
    # In a layer that we wrote, a size is no guess at the width.
    sized = not line and (
        bool(layer.role)
        or not (source.width_given or _are_dots(markers, width * frame.pixels_per_metre))
    )
    if sized:
        nodes = _as_wide_as(markers, nodes, closed, frame)
    if not line:
        notes += tuple(_on_order(layer, markers, points[kept]))
    has_widths = all(_WIDTH in each.properties or (sized and _has_size(each)) for each in markers)
    return Loaded(Level((linked(name, nodes, closed),)), notes=notes, has_widths=has_widths)


def _along(layer: Layer, line: MapObject) -> tuple[list[MapObject], list[Pixel]]:
    limit_nodes(len(line.points))
    if len(line.points) < 2:
        raise TrackwrightError(f"{describe(layer, line)} needs two or more points")
    # The line's other properties belong to no one node.
    shared = {key: line.properties[key] for key in _LINE_PROPERTIES if key in line.properties}
    bare = replace(line, properties=shared, width=0.0)
    return [bare] * len(line.points), [line.place(each) for each in line.points]


def _asked_closed(tiled: TiledMap, layer: Layer, line: MapObject | None) -> bool | None:
    for owner in (line, layer, tiled):
        if owner and _CLOSED in owner.properties:
            said = owner.properties[_CLOSED]  # Text is Tiled's default type.
            words = {"true": True, "false": False}
            return values.flag(words.get(str(said).lower(), said), _CLOSED)
    return None


def _lap(
    points: Floats, width: float, line: MapObject | None, asked: bool | None
) -> tuple[bool, int]:
    """Whether the track is closed, and how many of the points it has."""
    is_polygon = line is not None and line.shape == "polygon"
    # Checkpoints are few, so the step back to the first can be long where a line's cannot.
    is_lap = is_polygon or (not line and leads_back(points))
    if not (is_lap or goes_round(points, width) if asked is None else asked):
        return False, len(points)
    return True, lap_end(points, 0.0 if is_lap else width)


def _on_gap(layer: Layer, points: Floats) -> Iterator[str]:
    gap = norm(points[-1] - points[0])
    if gap < _NEARLY_ROUND * norm(np.diff(points, axis=0)).sum():
        yield (
            f"The track ends {gap:.3g} m from its start, so it is a sprint; for a circuit, set "
            f"the property {_CLOSED} to true on the layer {layer.name[:60]!r}."
        )


def _on_order(layer: Layer, markers: list[MapObject], points: Floats) -> Iterator[str]:
    ways = unit(np.diff(points, axis=0))
    for i in np.flatnonzero(dot(ways[:-1], ways[1:]) < _BACKWARDS)[:1]:
        yield (
            f"The track doubles back at {describe(layer, markers[i + 1])}; "
            "if the order is wrong, number the objects along the lap in their names."
        )


def _has_size(marker: MapObject) -> bool:
    return marker.width > 0.0 and marker.height > 0.0


def _are_dots(markers: list[MapObject], usual: float) -> bool:
    """Whether they mark only places. `usual` is a road's width in pixels."""
    sides = np.array([(each.width, each.height) for each in markers if _has_size(each)])
    if not len(sides) or len(markers) < 2:
        return False
    short, long = np.median(np.sort(sides), axis=0)
    step = np.median(norm(np.diff([each.centre for each in markers], axis=0)))
    share = _DOT if all(x.is_ellipse for x in markers if _has_size(x)) else _SQUARE_DOT
    # Checkpoints as wide as the road can be far apart too, so a dot is also too narrow for a road.
    return bool(long < min(share * step, _NARROW * usual, _BAR * short))


def _as_wide_as(
    markers: list[MapObject], nodes: list[Node], closed: bool, frame: MapFrame
) -> list[Node]:
    nodes, forward = list(nodes), compile_track(linked("", nodes, closed)).forward.tolist()
    for i, (marker, (x, y)) in enumerate(zip(markers, forward, strict=False)):
        if _has_size(marker) and _WIDTH not in marker.properties:
            # A square gives its side at any angle, and a bar across the road gives its length.
            travel = math.atan2(-y, x) - math.radians(marker.rotation)
            across = math.hypot(marker.width * math.sin(travel), marker.height * math.cos(travel))
            nodes[i] = replace(nodes[i], width=round(across / frame.pixels_per_metre, 6))
    return nodes


def _node(layer: Layer, source: MapObject, at: Pixel, frame: MapFrame, width: float) -> Node:
    owner = describe(layer, source)
    record = from_properties(source.properties, owner)
    record.setdefault("width", width)
    if (rotation := record["properties"].pop("rotation", None)) is not None:
        if isinstance(rotation, str):  # Tiled's default type, which is easy to leave.
            rotation = values.parse_number(rotation)
        record["heading"] = 0.0 - values.number(rotation, f"in {owner}, the property rotation")
    x, y = frame.to_world((at[0] + layer.offset[0], at[1] + layer.offset[1]))
    height = values.number(record.get("z", 0.0), f"in {owner}, {PREFIX}z")
    record |= {"id": 1, "position": [x, y, height], "next": None, "branch": None}
    return from_record(Node, record, f"in {owner}, {PREFIX}", AXES["blender"])


def _positions(nodes: list[Node]) -> Floats:
    return np.array([node.position for node in nodes])
