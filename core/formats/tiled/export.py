"""Exporting a level as a Tiled map, new or already there."""

import os
import struct
from pathlib import Path
from typing import Literal

import numpy as np

from ...check import CompiledLevel
from ...errors import TrackwrightError
from ...inputs import either
from ...level import Level, Roads
from ...track.geometry import TrackGeometry
from ..derived import headings, rounded
from ..limits import MOST_MAP_NODES, count_nodes, limit
from ..migrations import version_to_write
from .frame import MapFrame, frame_record
from .layers import level_layers, own_record
from .merge import merge
from .model import ROLE, Layer, MapObject, Revision, TiledMap
from .properties import source_record, to_properties

Profile = Literal["full", "numbered"]

_PNG_HEADER = struct.Struct(">16sII")
_PNG_MARK = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def revise(
    compiled: CompiledLevel,
    earlier: TiledMap,
    frame: MapFrame,
    profile: Profile,
    below: list[Layer],
) -> Revision:
    if profile == "full":
        count = count_nodes(compiled.level)
        limit(count, MOST_MAP_NODES, "nodes and waypoints in a map, counting markers")
        layers = [*below, *level_layers(compiled, frame)]
    elif not compiled.tracks:
        raise TrackwrightError("the numbered profile needs a track")
    else:
        layers = [*below, _numbered_layer(compiled.tracks[0], frame)]
    level = compiled.level
    record = own_record(level, tracks=(), roads=Roads())
    record |= {"version": version_to_write(level)} | source_record(record.pop("origin", {}))
    record |= own_record(level.roads, waypoints=(), links=())
    size = frame.width // earlier.tile[0], frame.height // earlier.tile[1]
    return merge(layers, earlier, size, to_properties(record | frame_record(frame)))


def loss_warnings(level: Level, profile: Profile) -> tuple[str, ...]:
    """What of the first track's gameplay the numbered rectangles cannot hold."""
    if profile == "full":
        return ()
    track = level.track()
    held = {
        "markers": track.markers,
        "checkpoints": track.cut_rule == "checkpoints",
        "surfaces": any(x.surface != "asphalt" for x in track.nodes),
        "speed limits": any(x.speed_limit for x in track.nodes),
        "jumps": any(x.span == "jump" for x in track.nodes),
        "barriers": any(x.barrier != "none" for x in track.nodes),
    }
    if not (lost := [name for name, there in held.items() if there]):
        return ()
    return (f"Numbered rectangles hold no {either(lost)}; use the full profile to keep them.",)


def refuse_picture(earlier: TiledMap) -> None:
    """Raise if a picture from above would not line up with the map."""
    if earlier.orientation != "orthogonal":
        raise TrackwrightError(
            f"the map is {earlier.orientation:.20}, and a picture from above lines up only with "
            "an orthogonal one; export without the picture"
        )


def image_layer(image: Path, folder: Path, earlier: TiledMap, frame: MapFrame) -> Layer:
    """A picture that covers the frame, pixel for pixel. `folder` is the map's."""
    refuse_picture(earlier)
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
    centres = geometry.centres[rows].tolist()
    triggers = [
        MapObject(
            name=f"{i:0{digits}}",
            type="waypoint",
            shape="rectangle",
            x=corners[i][0],
            y=corners[i][1],
            width=side,
            height=side,
            properties={
                "rotation": rotations[i] % 360.0,
                **to_properties({"position": centres[i]}),
            },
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
