"""Level files: one `load` and one `save`, with the format chosen by the extension."""

from pathlib import Path
from typing import get_args

from .. import inputs
from ..check import compile_level
from ..diagnostics import refuse_errors
from ..level import Level
from ..malformed import refuse_malformed
from . import values
from .axes import AXES, AxesName
from .circuit_csv import read_circuit
from .destination import KINDS, destination, earlier_map
from .documents import parse_document, suffix_of
from .files import PathLike, check_name, naming, read_bytes, with_line_ends_of, write_atomically
from .kinds import FileKind, kind_of
from .level_json import axes_of, check_version, read_level, write_level
from .limits import MOST_BYTES, count_nodes, limit, limit_nodes
from .overwriting import keep_apart
from .svg import render_svg
from .tiled.export import Profile, image_layer, revise
from .tiled.frame import MapFrame, Origin, frame_of, recorded_scale
from .tiled.hand_made import read_foreign_level
from .tiled.model import PREFIX, TiledMap
from .tiled.origin import export_frame, off_map_warnings
from .tiled.own_level import AUTHORED_ROLES, read_own_level
from .tiled.reader import is_map, read_map
from .tiled.tmj import write_tmj
from .tiled.tmx import write_tmx

__all__ = ["READ_SUFFIXES", "WRITE_SUFFIXES", "MapFrame", "load", "map_frame", "save"]

_TABLES = (".csv", ".tsv", ".txt")
READ_SUFFIXES = (".json", ".tmx", ".tmj", *_TABLES)
WRITE_SUFFIXES = tuple(KINDS)


def load(path: PathLike, *, pixels_per_metre: float | None = None) -> Level:
    """Read level JSON, a Tiled map or circuit CSV. A level with errors loads too.

    `pixels_per_metre` is the scale of a map that records none.
    """
    return load_with_axes(path, pixels_per_metre)[0]


def load_with_axes(path: PathLike, pixels_per_metre: float | None) -> tuple[Level, AxesName]:
    """Also the axes that the file is on, for saving an edited level as it came."""
    with naming("read", path):
        file = Path(path)
        suffix = suffix_of(file, READ_SUFFIXES)
        data = read_bytes(file)
        if suffix in _TABLES:
            return read_circuit(data, file.stem), "blender"
        document = parse_document(data, suffix)
        axes: AxesName = "blender"
        if suffix == ".tmx" or is_map(document):
            level = _level_in(read_map(document, file.parent), pixels_per_metre, file.stem)
        else:
            level, axes = read_level(document), axes_of(document)
        limit_nodes(count_nodes(level))
        return level, axes


def save(
    level: Level,
    path: PathLike,
    *,
    allow_errors: bool = False,
    axes: AxesName = "blender",
    derived: bool = True,
    pixels_per_metre: float | None = None,
    profile: Profile = "full",
    image: PathLike | None = None,
    merge: bool = True,
    origin: Origin | None = None,
) -> tuple[str, ...]:
    """Write level JSON, a Tiled map or an SVG picture, and return any warnings as sentences.

    A file of another kind is never replaced. Options of other formats are ignored.

    JSON: `allow_errors` saves work in progress, `axes` names an engine, and `derived=False`
    leaves out what is there only for games.
    Maps: `image` is a picture of `map_frame`, `merge=False` replaces the whole of a map that is
    already there, and not only our layers, and `origin` is the world's (x, y) at the map's top
    left corner.
    """
    with naming("write", path):
        values.choice(tuple(AXES), axes, "axes")
        values.choice(get_args(Profile), profile, "profile")
        inputs.flag(allow_errors, "allow_errors")
        inputs.flag(derived, "derived")
        inputs.flag(merge, "merge")
        if not inputs.is_flag(image) or image:  # None and False both mean no picture.
            check_name(image, "its picture's name")
    keep_apart([image], [path])
    target = destination(path, merge)
    warnings: tuple[str, ...] = ()
    with naming("write", path):
        refuse_malformed(level)
        limit_nodes(count_nodes(level))
        if target.kind is FileKind.SVG:
            data = render_svg(level).encode("utf-8", "replace")
        else:
            compiled = compile_level(level)
            if not (allow_errors and target.kind is FileKind.LEVEL):
                refuse_errors(compiled.diagnostics, "export a level")
            if target.kind is FileKind.LEVEL:
                sound = all(each.severity != "error" for each in compiled.diagnostics)
                data = write_level(level, axes, compiled if sound and derived else None)
            else:
                earlier, folder = target.earlier, Path(path).parent
                frame = export_frame(level, earlier, pixels_per_metre, origin)
                below = [image_layer(Path(image), folder, earlier, frame)] if image else []
                write = write_tmx if target.kind is FileKind.TMX else write_tmj
                data = write(revise(compiled, earlier, frame, profile, below), target.source)
                data = with_line_ends_of(target.source, data)
                warnings = off_map_warnings(level, earlier, frame)
            limit(len(data), MOST_BYTES, "bytes")
    write_atomically(path, data)
    return warnings


def map_frame(
    level: Level,
    path: PathLike | None = None,
    *,
    pixels_per_metre: float | None = None,
    origin: Origin | None = None,
) -> MapFrame:
    """The frame of the map that `save` would write. Give `path` if it will merge into that file."""
    with naming("frame", "a map" if path is None else path):
        refuse_malformed(level)
        earlier = earlier_map(Path(path))[1] if path and kind_of(Path(path)) else TiledMap()
        return export_frame(level, earlier, pixels_per_metre, origin)


def _level_in(tiled: TiledMap, scale: float | None, name: str) -> Level:
    version = tiled.properties.get(f"{PREFIX}version")
    if version is not None:
        check_version(version, f"{PREFIX}version")
    frame = frame_of(tiled, recorded_scale(tiled), scale)
    if any(layer.role in AUTHORED_ROLES for layer in tiled.layers) or (
        version and not tiled.layers
    ):
        return read_own_level(tiled, frame)
    return read_foreign_level(tiled, frame, name)
