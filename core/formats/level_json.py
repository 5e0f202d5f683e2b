"""Level JSON: the lossless format."""

from functools import partial
from typing import Any

from ..check import CompiledLevel
from ..errors import TrackwrightError
from ..level import Level
from . import values
from .axes import AXES, AxesName
from .derived import derive_roads, derive_track
from .json_text import Block, format_json
from .records import from_record, refuse_repeats, to_record

FORMAT = "trackwright"
VERSION = 1


def check_version(version: Any, where: str) -> None:
    if values.integer(version, where) > VERSION:
        raise TrackwrightError(
            f"it is in version {version} of the format, and this Trackwright reads version "
            f"{VERSION}; update Trackwright"
        )
    if version < 1:
        values.refuse(version, where, "1 or more")


def read_level(document: Any) -> Level:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise TrackwrightError(f'it is not a level, which has "format": "{FORMAT}"')
    check_version(document.get("version"), "version")
    level = from_record(Level, document, "", AXES[axes_of(document)])
    _refuse_repeated_ids(level)
    return level


def axes_of(document: dict[str, Any]) -> AxesName:
    given = document.get("axes")
    name: AxesName = "blender" if given is None else values.choice(tuple(AXES), given, "axes")
    return name


def write_level(level: Level, axes_name: str, compiled: CompiledLevel | None) -> bytes:
    """With the compiled level, the file also holds derived data."""
    _refuse_repeated_ids(level)
    record = to_record(level, "", AXES[axes_name])
    tracks = [Block(each) for each in record["tracks"]]
    roads = Block(record["roads"])
    if compiled:
        for track, geometry in zip(tracks, compiled.tracks, strict=True):
            track["derived"] = derive_track(geometry, AXES[axes_name])
        roads["derived"] = derive_roads(compiled.roads, AXES[axes_name])
    return format_json(
        Block(format=FORMAT, version=VERSION, axes=axes_name, tracks=tracks, roads=roads)
    )


def _refuse_repeated_ids(level: Level) -> None:
    for i, track in enumerate(level.tracks):
        place = partial("tracks[{}].nodes[{}]".format, i)
        refuse_repeats((node.id for node in track.nodes), place)
    refuse_repeats((each.id for each in level.roads.waypoints), "roads.waypoints[{}]".format)
