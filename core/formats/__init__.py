"""Level files: one `load` and one `save` for all the formats in `registry.py`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..level import Level, Track
from ..malformed import refuse_malformed
from .axes import AxesName
from .destination import destination
from .documents import suffix_of
from .files import PathLike, naming, read_bytes
from .format import Loaded, Reader, Source
from .kinds import kind_of
from .limits import count_nodes, limit_nodes
from .options import own, settle
from .registry import READ_OPTIONS, READ_SUFFIXES, READERS, WRITE_SUFFIXES
from .supplied import supplied, width_to_read
from .tiled.export import Profile
from .tiled.frame import Corner, MapFrame
from .tiled.maps import EarlierMap, earlier_map
from .tiled.origin import export_frame

__all__ = ["READ_SUFFIXES", "WRITE_SUFFIXES", "MapFrame", "load", "map_frame", "save"]


def load(
    path: PathLike,
    *,
    pixels_per_metre: float | None = None,
    width: float | None = None,
    vehicle: str = "auto",
    scale: float = 1.0,
    recentre: bool = False,
    **options: Any,
) -> Level:
    """Read a level, in the format that the extension names. A level with errors loads too.

    `pixels_per_metre` is the scale of a map that records none, and `width` is the road's in a file
    that gives none. `vehicle` names one of `VEHICLES` for every track. `scale` multiplies the
    file's places and widths. `recentre` moves a far-off level to the origin, and records that.
    `options` are those of single formats: `streets` and `drive_on`, for OpenStreetMap data.
    """
    options |= {"pixels_per_metre": pixels_per_metre, "width": width, "vehicle": vehicle}
    return read_file(path, options | {"scale": scale, "recentre": recentre}).level


def read_file(
    path: PathLike,
    options: Mapping[str, Any],
    chosen: Callable[[Level], Track] | None = None,
    *,
    to_mend: bool = False,
) -> Loaded:
    """As `load`, but the level comes with the reader's notes.

    `chosen` picks the only track that gets the `vehicle`. With `to_mend`, a track whose road is
    too narrow for its car gets a smaller car, where it would otherwise get a note.
    """
    with naming("read", path):
        settled, file = settle(READ_OPTIONS, options, "load"), Path(path)
        suffix = suffix_of(file, READ_SUFFIXES)
        source = Source(file, read_bytes(file), width_to_read(settled), bool(settled["width"]))
        reader = _reader_for(source, suffix)
        loaded = reader.read(source, own(reader.options, settled))
        limit_nodes(count_nodes(loaded.level))
    return supplied(loaded, settled, chosen, to_mend=to_mend)


def _reader_for(source: Source, suffix: str) -> Reader:
    able = [each for each in READERS if suffix in each.suffixes + each.other_suffixes]
    return next((each for each in able if len(able) > 1 and each.claims(source)), able[0])


def save(
    level: Level,
    path: PathLike,
    *,
    format: str | None = None,
    allow_errors: bool = False,
    axes: AxesName = "blender",
    derived: bool = True,
    pixels_per_metre: float | None = None,
    profile: Profile = "full",
    image: PathLike | None = None,
    merge: bool = True,
    origin: Corner | None = None,
    source_coordinates: bool = False,
    **options: Any,
) -> tuple[str, ...]:
    """Write a level, and return any warnings as sentences.

    The extension sets the format, unless `format` names one. A file of another kind is never
    replaced. Options of other formats are ignored.

    JSON: `allow_errors` saves work in progress, `axes` names an engine, and `derived=False`
    leaves out what is there only for games. `gltf` also writes the level's model, as NAME.glb.
    `all_keys` writes the data for the runtimes even for a level of version 1.
    Maps: `image` is a picture of `map_frame`, `merge=False` replaces the whole of a map that is
    already there, and not only our layers, and `origin` is the world's (x, y) at the map's top
    left corner.
    Both: `source_coordinates` puts a level that was moved to the origin back where it came from.
    """
    options |= {"allow_errors": allow_errors, "axes": axes, "derived": derived}
    options |= {"pixels_per_metre": pixels_per_metre, "profile": profile, "image": image}
    options |= {"merge": merge, "origin": origin, "source_coordinates": source_coordinates}
    return destination(path, options, format).write(level)


def map_frame(
    level: Level,
    path: PathLike | None = None,
    *,
    pixels_per_metre: float | None = None,
    origin: Corner | None = None,
) -> MapFrame:
    """The frame of the map that `save` would write. Give `path` if it will merge into that file."""
    with naming("frame", "a map" if path is None else path):
        refuse_malformed(level)
        earlier = earlier_map(Path(path)) if path and kind_of(Path(path)) else EarlierMap()
        return export_frame(level, earlier.tiled, pixels_per_metre, origin)
