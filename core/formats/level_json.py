"""Level JSON: the lossless format."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..check import CompiledLevel, compile_level
from ..errors import TrackwrightError
from ..level import Level
from . import values
from .axes import AXES
from .derived import derive_roads, derive_track
from .driving import add_driving
from .format import Export, FileType, Format, Loaded, Output, Reader, Source, Writer
from .gameplay import add_gameplay
from .games.gltf import glb
from .games.models import model_of
from .json_text import Block, format_json
from .kinds import LEVEL_MARK, FileKind
from .limits import MOST_BYTES, limit
from .migrations import check_version, migrate, steps_from, version_to_write
from .options import SOURCE_COORDINATES, Option
from .racing import add_racing
from .records import from_record, refuse_repeats, to_record

_OPTIONS = (
    Option(
        "axes",
        "choice",
        "blender",
        label="Axes",
        description="The axes and units of the engine that reads the JSON",
        help="JSON: an engine's axes and units",
        choices=(
            ("blender", "Blender", "Z up, right-handed, in metres"),
            ("godot", "Godot", "Y up, right-handed, in metres"),
            ("gltf", "glTF", "Y up, right-handed, in metres"),
            ("unity", "Unity", "Y up, left-handed, in metres"),
            ("unreal", "Unreal", "Z up, left-handed, in centimetres"),
        ),
    ),
    Option(
        "allow_errors",
        "flag",
        False,
        label="Work in Progress",
        description="Save a level that has errors, without the data for games",
        help="JSON: save work in progress",
        remembered=False,
    ),
    Option("derived", "flag", True, help="JSON: write only the authored data"),
    SOURCE_COORDINATES,
    Option(
        "gltf",
        "flag",
        False,
        label="glTF Model",
        description="Also write the road, the ground and the chosen scenery, as NAME.glb",
        help="JSON: also write the level's model, as NAME.glb",
    ),
    Option(
        "all_keys",
        "flag",
        False,
        label="All Keys",
        description="Write paths and all other data for the runtimes, even for a level so plain "
        "that it is saved as version 1",
        help="JSON: write the data for the runtimes even for a level of version 1",
    ),
)


def _read(source: Source, _options: Mapping[str, Any]) -> Loaded:
    document = source.document
    if not isinstance(document, dict) or document.get("format") != LEVEL_MARK:
        raise TrackwrightError(f'it is not a level, which has "format": "{LEVEL_MARK}"')
    steps = steps_from(check_version(document.get("version"), "version"))
    given = document.get("axes")
    axes = "blender" if given is None else values.choice(tuple(AXES), given, "axes")
    level = from_record(Level, migrate(Level, document, steps), "", AXES[axes])
    _refuse_repeated_ids(level)
    return Loaded(level, {"axes": axes}, own=True)


def _write(export: Export) -> Output:
    level, options = export.level, export.options
    compiled = compile_level(level) if options["allow_errors"] else export.compiled()
    sound = all(each.severity != "error" for each in compiled.diagnostics)
    derived = compiled if options["derived"] and sound else None
    data, warnings = level_json(level, options["axes"], derived, all_keys=options["all_keys"])
    if options["gltf"] and not sound:
        return Output(data, ("The level has errors, so its glTF was not written.",))
    return Output(data, warnings, glb=glb(model_of(export, compiled)) if options["gltf"] else None)


def level_json(
    level: Level, axes_name: str, compiled: CompiledLevel | None, *, all_keys: bool = False
) -> tuple[bytes, tuple[str, ...]]:
    """The file and its warnings. It has derived data if it is `compiled`.

    Without `all_keys`, version 1 has only its own keys, and a level that is near the limit on
    bytes does without those for the runtimes.
    """
    _refuse_repeated_ids(level)
    later_keys = all_keys or version_to_write(level) > 1
    data = _text(level, axes_name, compiled, gameplay=later_keys, runtimes=later_keys)
    warnings: tuple[str, ...] = ()
    if len(data) > MOST_BYTES and later_keys and not all_keys:
        data = _text(level, axes_name, compiled, gameplay=True, runtimes=False)
        warnings = (
            f"The level has no paths or other data for the runtimes, because they would take it "
            f"past the limit of {MOST_BYTES:,} bytes.",
        )
    limit(len(data), MOST_BYTES, "bytes")
    return data, warnings


def _text(
    level: Level, axes_name: str, compiled: CompiledLevel | None, *, gameplay: bool, runtimes: bool
) -> bytes:
    axes = AXES[axes_name]
    record = to_record(level, "", axes)
    tracks, roads = [Block(each) for each in record["tracks"]], Block(record["roads"])
    if compiled:
        for track, geometry in zip(tracks, compiled.tracks, strict=True):
            track["derived"] = derive_track(geometry, axes, gameplay)
            if gameplay:
                add_gameplay(track["derived"], geometry, axes)
            if runtimes:
                add_racing(track["derived"], geometry, axes)
        roads["derived"] = derive_roads(compiled.roads, axes)
        if runtimes:
            add_driving(roads["derived"], compiled.roads, axes)
    head = {"format": LEVEL_MARK, "version": version_to_write(level), "axes": axes_name}
    return format_json(Block(head | record, tracks=tracks, roads=roads))


def _refuse_repeated_ids(level: Level) -> None:
    for i, track in enumerate(level.tracks):
        place = partial("tracks[{}].nodes[{}]".format, i)
        refuse_repeats((int(node.id) for node in track.nodes), place)
        place = partial("tracks[{}].markers[{}]".format, i)
        refuse_repeats((int(marker.id) for marker in track.markers), place)
    refuse_repeats((int(x.id) for x in level.roads.waypoints), "roads.waypoints[{}]".format)


FORMAT = Format(
    "json",
    "JSON",
    Reader(noun="level JSON", suffixes=(".json",), other_suffixes=(".tmj",), read=_read),
    (
        Writer(
            name="json",
            label="Level JSON",
            description="Lossless, with all that a game needs ready-made",
            write=_write,
            file=FileType(
                noun=FileKind.LEVEL.value,
                suffix=".json",
                matches=lambda _, found: found is FileKind.LEVEL,
            ),
            options=_OPTIONS,
            writes_glb=lambda options: options["gltf"],
        ),
    ),
)
