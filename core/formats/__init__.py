"""Level files: one `load` and one `save`, with the format chosen by the extension."""

from pathlib import Path
from typing import Any, get_args

from ..check import CompiledLevel, compile_level
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..level import Level
from . import values
from .axes import AXES, AxesName
from .circuit_csv import read_circuit
from .files import PathLike, naming, read_bytes, write_atomically
from .frame import MapFrame, frame_of, recorded_scale
from .json_text import parse_json
from .level_json import check_version, read_level, write_level
from .limits import MOST_BYTES, count_nodes, limit, limit_nodes
from .map_export import Profile, export_frame, image_layer, revise
from .map_foreign import read_foreign_level
from .map_import import AUTHORED_ROLES, read_own_level
from .svg import render_svg
from .tiled import PREFIX, TiledMap
from .tiled_reader import is_map, read_map
from .tmj import write_tmj
from .tmx import map_record, write_tmx

__all__ = ["READ_SUFFIXES", "WRITE_SUFFIXES", "MapFrame", "load", "map_frame", "save"]

_TABLES = (".csv", ".tsv", ".txt")
_MAPS = (".tmx", ".tmj")
READ_SUFFIXES = (".json", *_MAPS, *_TABLES)
WRITE_SUFFIXES = (".json", *_MAPS, ".svg")


def load(path: PathLike, *, pixels_per_metre: float | None = None) -> Level:
    """Read level JSON, a Tiled map or circuit CSV. A level with errors loads too.

    `pixels_per_metre` is the scale of a map that records none.
    """
    file = Path(path)
    with naming("read", path):
        suffix = _suffix(file, READ_SUFFIXES)
        data = read_bytes(file)
        if suffix in _TABLES:
            return read_circuit(data, file.stem)
        document = _parse(data, suffix)
        if suffix == ".tmx" or is_map(document):
            level = _level_in(read_map(document, file.parent), pixels_per_metre, file.stem)
        else:
            level = read_level(document)
        limit_nodes(count_nodes(level))
        return level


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
) -> None:
    """Write level JSON, a Tiled map or an SVG picture. Options of other formats are ignored.

    JSON: `allow_errors` saves work in progress, `axes` names an engine, and `derived=False`
    leaves out what is there only for games.
    Maps: `image` is a picture of `map_frame`, and `merge=False` replaces the whole of a map that
    is already there, and not only our layers.
    """
    file = Path(path)
    with naming("write", path):
        suffix = _suffix(file, WRITE_SUFFIXES)
        values.choice(tuple(AXES), axes, "axes")
        values.choice(get_args(Profile), profile, "profile")
        limit_nodes(count_nodes(level))
        if suffix == ".svg":
            data = render_svg(level).encode("utf-8", "replace")
        else:
            compiled = compile_level(level)
            if suffix == ".json":
                sound = all(each.severity != "error" for each in compiled.diagnostics)
                if not allow_errors:
                    _refuse_errors(compiled)
                data = write_level(level, axes, compiled if sound and derived else None)
            else:
                _refuse_errors(compiled)
                source, earlier = _earlier_map(file if merge else None)
                frame = export_frame(level, earlier, pixels_per_metre)
                below = [image_layer(Path(image), file.parent, frame)] if image else []
                write = write_tmx if suffix == ".tmx" else write_tmj
                data = write(revise(compiled, earlier, frame, profile, below), source)
            limit(len(data), MOST_BYTES, "bytes")
    write_atomically(path, data)


def map_frame(
    level: Level, path: PathLike | None = None, *, pixels_per_metre: float | None = None
) -> MapFrame:
    """The frame of the map that `save` would write. Give `path` if it will merge into that file."""
    with naming("frame", path or "a map"):
        _, earlier = _earlier_map(Path(path) if path else None)
        return export_frame(level, earlier, pixels_per_metre)


def _suffix(file: Path, known: tuple[str, ...]) -> str:
    if file.suffix.lower() not in known:
        raise TrackwrightError(f"its name must end in {', '.join(known[:-1])} or {known[-1]}")
    return file.suffix.lower()


def _parse(data: bytes, suffix: str) -> Any:
    # Counting keys refuses an oversized level before any memory goes on parsing it.
    limit_nodes(data.count(f'"{PREFIX}id"'.encode()))
    limit_nodes(min(data.count(b'"id"'), data.count(b'"position"')))
    return map_record(data) if suffix == ".tmx" else parse_json(data)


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


def _refuse_errors(compiled: CompiledLevel) -> None:
    refuse_errors(compiled.diagnostics, "export a level")


def _earlier_map(file: Path | None) -> tuple[bytes | None, TiledMap]:
    """The map to merge into, as bytes and as read. Where there is none, a blank one."""
    if file is None or not file.is_file() or not file.stat().st_size:
        return None, TiledMap()
    try:
        data = read_bytes(file)
        earlier = read_map(_parse(data, file.suffix.lower()), None)
        check_version(earlier.properties.get(f"{PREFIX}version", 1), f"{PREFIX}version")
    except TrackwrightError as error:
        raise TrackwrightError(f"the file there cannot be merged into, because {error}") from None
    return data, earlier
