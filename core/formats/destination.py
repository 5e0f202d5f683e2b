"""Where a level is saved: which format the place takes, and the map there to merge into."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import TrackwrightError
from .documents import parse_document, suffix_of
from .files import PathLike, naming, read_bytes, writable
from .kinds import FileKind, kind_of
from .level_json import check_version
from .overwriting import refuse_other_kind
from .tiled.model import PREFIX, TiledMap
from .tiled.reader import read_map

KINDS = {".json": FileKind.LEVEL, ".tmx": FileKind.TMX, ".tmj": FileKind.TMJ, ".svg": FileKind.SVG}
MAPS = (FileKind.TMX, FileKind.TMJ)


@dataclass(frozen=True, slots=True)
class Destination:
    kind: FileKind
    source: bytes | None = None
    """The file of the map to merge into."""
    earlier: TiledMap = field(default_factory=TiledMap)
    """That map as read, or else a blank one."""


def destination(path: PathLike, merge: bool = True) -> Destination:
    """Refuses a place that cannot take a level, so call it before long work."""
    with naming("write", path):
        kind = KINDS[suffix_of(Path(path), tuple(KINDS))]
        file = writable(path)
        found = kind_of(file)
        if (kind, found) == (FileKind.LEVEL, FileKind.TMJ):  # Web engines name their maps .json.
            kind = FileKind.TMJ
        if kind in MAPS and found is FileKind.UNCLEAR and KINDS.get(file.suffix.lower()) is kind:
            found = kind  # A damaged map: merging names the fault, and not merging replaces it.
        refuse_other_kind(found, kind)
        if kind in MAPS and found and merge:
            return Destination(kind, *earlier_map(Path(path)))
        return Destination(kind)


def earlier_map(file: Path) -> tuple[bytes, TiledMap]:
    """The map to merge into, as bytes and as read."""
    try:
        data = read_bytes(file)
        earlier = read_map(parse_document(data, file.suffix.lower()), file.parent, merging=True)
        check_version(earlier.properties.get(f"{PREFIX}version", 1), f"{PREFIX}version")
    except TrackwrightError as error:
        raise TrackwrightError(f"the file there cannot be merged into, because {error}") from None
    return data, earlier
