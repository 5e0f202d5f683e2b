"""Exporting a level as a Tiled map, new or already there."""

import itertools
import os
import struct
from collections import defaultdict, deque
from pathlib import Path
from typing import Literal

import numpy as np

from ..check import CompiledLevel
from ..errors import TrackwrightError
from ..level import Level
from ..track.geometry import TrackGeometry
from .derived import headings, rounded
from .frame import MapFrame, fit_frame, frame_of, frame_record, recorded_scale
from .level_json import VERSION
from .limits import MOST_MAP_NODES, count_nodes, limit
from .map_foreign import is_waypoints
from .map_layers import level_layers
from .map_properties import to_properties
from .tiled import ROLE, TRACK, Layer, MapObject, Revision, TiledMap
from .values import LARGEST_INTEGER

Profile = Literal["full", "numbered"]

_PNG_HEADER = struct.Struct(">16sII")
_PNG_MARK = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

_Key = tuple[str | None, str]


def export_frame(level: Level, earlier: TiledMap, scale: float | None) -> MapFrame:
    """A map with an artist's own layers keeps its size and origin, so that they stay aligned."""
    frame = frame_of(earlier, scale, recorded_scale(earlier))
    if any(layer.role is None for layer in earlier.layers):
        return frame
    return fit_frame(level, frame.pixels_per_metre, earlier.tile)


def revise(
    compiled: CompiledLevel,
    earlier: TiledMap,
    frame: MapFrame,
    profile: Profile,
    below: list[Layer],
) -> Revision:
    """Our layers take the places and the ids of their forerunners, so references to them hold."""
    if profile == "full":
        limit(count_nodes(compiled.level), MOST_MAP_NODES, "nodes and waypoints in a map")
        layers = [*below, *level_layers(compiled, frame)]
    elif not compiled.tracks:
        raise TrackwrightError("the numbered profile needs a track")
    else:
        layers = [*below, _numbered_layer(compiled.tracks[0], frame)]
    forerunners: dict[_Key, int] = {}
    replaced: dict[int, list[Layer]] = {}
    for index, old in enumerate(earlier.layers):
        if old.role is not None or (profile == "numbered" and is_waypoints(old)):
            forerunners.setdefault(_key(old), index)
            replaced[index] = []
    layer_ids = itertools.count(earlier.next_layer_id)
    object_ids = itertools.count(earlier.next_object_id)
    waiting: list[Layer] = []
    for layer in layers:
        place = forerunners.get(_key(layer))
        old = Layer(name="") if place is None else earlier.layers[place]
        layer.id = old.id or next(layer_ids)
        spare: defaultdict[str, deque[int]] = defaultdict(deque)
        for each in old.objects:
            spare[each.name].append(each.id)
        for each in layer.objects:
            each.id = (spare[each.name] and spare[each.name].popleft()) or next(object_ids)
        waiting.append(layer)
        if place is not None:
            replaced[place], waiting = waiting, []
    next_ids = next(layer_ids), next(object_ids)
    if max(next_ids) > LARGEST_INTEGER:
        raise TrackwrightError("it has used up Tiled's ids")
    roads = compiled.level.roads
    record = {"version": VERSION, "side": roads.side, "turn_points": int(roads.turn_points)}
    size = frame.width // earlier.tile[0], frame.height // earlier.tile[1]
    return Revision(size, to_properties(record | frame_record(frame)), *next_ids, replaced, waiting)


def _key(layer: Layer) -> _Key:
    return layer.role or "numbered", str(layer.properties.get(TRACK))


def image_layer(image: Path, folder: Path, frame: MapFrame) -> Layer:
    """A picture that covers the frame, pixel for pixel. `folder` is the map's."""
    if not image.is_file():
        raise TrackwrightError(f"its picture {image} is not there")
    with image.open("rb") as file:
        mark, *size = _PNG_HEADER.unpack(file.read(_PNG_HEADER.size).ljust(_PNG_HEADER.size))
    if mark == _PNG_MARK and size != [frame.width, frame.height]:
        raise TrackwrightError(
            f"its picture {image} is {size[0]} by {size[1]} pixels, "
            f"and the map is {frame.width} by {frame.height}"
        )
    try:
        source = Path(os.path.relpath(image, folder))
    except ValueError:  # On Windows, no relative path leads to another drive.
        source = image.absolute()
    return Layer(
        name="Picture",
        kind="imagelayer",
        image=source.as_posix(),
        image_size=(frame.width, frame.height),
        properties={ROLE: "picture"},
    )


def _numbered_layer(geometry: TrackGeometry, frame: MapFrame) -> Layer:
    """A square trigger, as wide as the road, on each node of the main route that has room."""
    rows = _spaced(geometry)
    digits = max(2, len(str(len(rows) - 1)))
    sides = np.round(geometry.widths[rows] * frame.pixels_per_metre, 3)
    corners = rounded(frame.to_pixels(geometry.centres[rows]) - sides[:, None] / 2.0)
    rotations = rounded(-headings(geometry.forward[rows]) % 360.0)
    heights = geometry.centres[rows, 2].tolist()
    triggers = [
        MapObject(
            name=f"{i:0{digits}}",
            type="waypoint",
            shape="rectangle",
            x=corners[i][0],
            y=corners[i][1],
            width=side,
            height=side,
            properties={"rotation": rotations[i] % 360.0, **to_properties({"z": heights[i]})},
        )
        for i, side in enumerate(sides.tolist())
    ]
    record = {"layer": "numbered", "name": geometry.track.name, "closed": geometry.closed}
    properties = to_properties(record)
    return Layer(name="Waypoints", colour="#3e8bff", objects=triggers, properties=properties)


def _spaced(geometry: TrackGeometry) -> list[int]:
    """A car that touched two triggers at once could pass them in the wrong order."""
    centres, widths = geometry.centres.tolist(), geometry.widths.tolist()

    def apart(a: int, b: int) -> bool:
        gap = max(abs(centres[a][axis] - centres[b][axis]) for axis in (0, 1))
        return bool(gap >= (widths[a] + widths[b]) / 2.0)

    first, *others = geometry.topology.main
    last = first if geometry.closed else others.pop()
    rows = [first]
    for row in others:
        if apart(row, rows[-1]):
            rows.append(row)
    while len(rows) > 1 and not apart(rows[-1], last):
        rows.pop()
    if geometry.closed and len(rows) < 3:
        raise TrackwrightError("the circuit is too small for three rectangles as wide as its road")
    return rows if geometry.closed else [*rows, last]
