"""Tiled maps as a format: their options, and reading and writing one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...check import CompiledLevel
from ...errors import TrackwrightError
from ..documents import parse_document
from ..files import read_bytes, with_line_ends_of
from ..format import Export, FileType, Format, Loaded, Output, Reader, Source, Writer
from ..kinds import FileKind
from ..limits import MOST_BYTES, limit
from ..options import SOURCE_COORDINATES, Option
from .export import image_layer, loss_warnings, revise
from .frame import frame_of, recorded_scale
from .hand_made import read_hand_made
from .markers import number_markers
from .model import Revision, TiledMap
from .origin import export_frame, off_map_warnings
from .own_level import AUTHORED_ROLES, read_own_level
from .reader import is_map, read_map
from .tmj import write_tmj
from .tmx import write_tmx
from .versions import VERSION_KEY, migrate_map

_READ_SCALE = Option(
    "pixels_per_metre",
    "number",
    label="Pixels / Metre",
    description="The scale of a Tiled map that records none. Zero uses 4",
    help="a Tiled map's scale",
    checked_in_use=True,
)
PROFILE = Option(
    "profile",
    "choice",
    "full",
    label="Profile",
    description="What the map holds",
    help="maps: which layers to write",
    choices=(
        ("full", "Full", "Every layer, and all that is needed to import it again"),
        ("numbered", "Rectangles", "A Waypoints layer of numbered rectangles"),
    ),
)
_SCALE = Option(
    "pixels_per_metre",
    "number",
    label="Pixels / Metre",
    description="The map's scale. Zero keeps that of a map that is already there, or uses 4, "
    "and more for model cars",
    help="a Tiled map's scale",
    usual_most=64.0,
    checked_in_use=True,
)
IMAGE = Option(
    "image",
    "picture",
    label="Top-Down Picture",
    description="Render the scene from above, as an image layer beside the map",
    help="maps: a picture of the whole map, as an image layer",
)
_MERGE = Option(
    "merge",
    "flag",
    True,
    label="Keep Other Layers",
    description="In a map that is already there, replace only Trackwright's layers",
    help="maps: replace all of a map that is already there",
)
ORIGIN = Option(
    "origin",
    "point",
    label="Origin",
    description="Where the map's top left corner lies in the world, in metres",
    help="maps: where the top left corner lies in the world, in metres",
    remembered=False,  # The map remembers it, and resizing the map in Tiled moves it.
    checked_in_use=True,
)


@dataclass(frozen=True, slots=True)
class EarlierMap:
    """The map to merge into, or else a blank one."""

    source: bytes | None = None
    tiled: TiledMap = field(default_factory=TiledMap)


def earlier_map(file: Path) -> EarlierMap:
    try:
        data = read_bytes(file)
        tiled = read_map(parse_document(data, file.suffix.lower()), file.parent, merging=True)
        migrate_map(tiled)
        number_markers(tiled)
    except TrackwrightError as error:
        raise TrackwrightError(f"the file there cannot be merged into, because {error}") from None
    return EarlierMap(data, tiled)


def _read(source: Source, options: Mapping[str, Any]) -> Loaded:
    tiled = read_map(source.document, source.path.parent)
    migrate_map(tiled)
    number_markers(tiled)
    frame = frame_of(tiled, recorded_scale(tiled), options["pixels_per_metre"])
    if any(layer.role in AUTHORED_ROLES for layer in tiled.layers) or (
        tiled.properties.get(VERSION_KEY) and not tiled.layers
    ):
        return Loaded(read_own_level(tiled, frame), own=True)
    return read_hand_made(tiled, frame, source)


def _write(encode: Callable[[Revision, bytes | None], bytes], export: Export) -> Output:
    compiled, options = export.compiled(), export.options
    earlier: EarlierMap = export.earlier or EarlierMap()
    tiled, image = earlier.tiled, options["image"]
    frame = export_frame(export.level, tiled, options["pixels_per_metre"], options["origin"])
    below = [image_layer(Path(image), export.path.parent, tiled, frame)] if image else []
    data = encode(revise(compiled, tiled, frame, options["profile"], below), earlier.source)
    data = with_line_ends_of(earlier.source, data)
    limit(len(data), MOST_BYTES, "bytes")
    losses = loss_warnings(export.level, options["profile"])
    return Output(data, off_map_warnings(export.level, tiled, frame) + losses)


def new_tmj(compiled: CompiledLevel) -> bytes:
    """A map of its own, as every option's default gives it."""
    blank = TiledMap()
    frame = export_frame(compiled.level, blank, None, None)
    return write_tmj(revise(compiled, blank, frame, "full", []), None)


def _file_type(kind: FileKind, suffix: str, *others: str) -> FileType:
    def matches(file: Path, found: FileKind) -> bool:
        # It may be a damaged map: merging names the fault, and not merging replaces it.
        return found is kind or (
            found is FileKind.UNCLEAR
            and file.suffix.lower() == file.resolve().suffix.lower() == suffix
        )

    return FileType(noun=kind.value, suffix=suffix, other_suffixes=others, matches=matches)


_writer = partial(
    Writer,
    options=(PROFILE, _SCALE, IMAGE, _MERGE, ORIGIN, SOURCE_COORDINATES),
    read_earlier=lambda file, options: earlier_map(file) if options["merge"] else None,
)

# Web engines name their maps .json.
FORMAT = Format(
    "tiled",
    "Tiled Map",
    Reader(
        noun="a Tiled map",
        suffixes=(".tmx", ".tmj"),
        other_suffixes=(".json",),
        read=_read,
        claims=lambda source: is_map(source.document),
        options=(_READ_SCALE,),
    ),
    (
        _writer(
            name="tmx",
            label="Tiled TMX",
            description="A Tiled map of object layers",
            write=partial(_write, write_tmx),
            file=_file_type(FileKind.TMX, ".tmx"),
        ),
        _writer(
            name="tmj",
            label="Tiled JSON",
            description="The same map as JSON",
            write=partial(_write, write_tmj),
            file=_file_type(FileKind.TMJ, ".tmj", ".json"),
        ),
    ),
)
