"""What kind of file is already there, judged by its content."""

import re
from enum import Enum
from pathlib import Path

from ..errors import TrackwrightError
from .files import encoding_of, read_bytes
from .geojson_lines import is_geojson
from .json_text import parse_json
from .tables.columns import (
    CIRCUIT_COLUMNS,
    CIRCUIT_FORMS,
    CIRCUIT_ORDERS,
    POINTS_HEADER,
    RUN_COLUMNS,
    TRACE_HEADER,
)
from .tables.table import read_columns
from .tiled.reader import is_map

LEVEL_MARK = "trackwright"
"""What level JSON gives as its "format"."""
REPORT_MARK = "Trackwright playtest"
"""What a report gives as its generator."""
_HEAD = 1 << 16  # Bytes.
_LEVEL_START = re.compile(rf'\{{\s*"format"\s*:\s*"{LEVEL_MARK}"')
_REPORT_TAG = re.compile(rf'<meta\s+name="generator"\s+content="{REPORT_MARK}"')
_XML_PART = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<(?:\w+:)?([\w.-]+)", re.DOTALL)
_BINARY = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Other programs' JSON has "layers" too.
_MAP_KEYS = {"tilewidth", "tiledversion", "nextobjectid", "infinite"}


class FileKind(Enum):
    """Each value names the kind in a sentence."""

    LEVEL = "a level"
    TMX = "a TMX map"
    TMJ = "a Tiled JSON map"
    GEOJSON = "GeoJSON"
    SVG = "an SVG picture"
    PNG = "a PNG picture"
    RUN = "a run"
    TRACE = "a trace"
    POINTS = "a racing line's points"
    REPORT = "a playtest report"
    TABLE = "a circuit or another table of numbers"
    BLEND = "a Blender scene"
    OTHER = "another program's data"
    UNCLEAR = "damaged or unknown text"


def kind_of(file: Path) -> FileKind | None:
    """None where there is nothing to lose: no file, or a blank one."""
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        head = stream.read(_HEAD)
    text = head.decode(encoding_of(head), "replace").lstrip()
    if not text and len(head) < _HEAD:
        return None
    if head.startswith(b"\x89PNG"):
        return FileKind.PNG
    if head.startswith(b"BLENDER"):
        return FileKind.BLEND
    if _BINARY.search(text) or head.startswith(b"\0"):
        return FileKind.OTHER
    if _LEVEL_START.match(text):  # As we write it, so a large level need not be parsed.
        return FileKind.LEVEL
    if text.startswith(("{", "[")):
        return _json_kind(file)
    if text.startswith("<"):
        root = next(filter(None, (each[1] for each in _XML_PART.finditer(text))), "")
        if root == "html" and _REPORT_TAG.search(text):
            return FileKind.REPORT
        return {"map": FileKind.TMX, "svg": FileKind.SVG, "": FileKind.UNCLEAR}.get(
            root, FileKind.OTHER
        )
    return _table_kind(text)


def _json_kind(file: Path) -> FileKind:
    try:
        document = parse_json(read_bytes(file))
    except TrackwrightError:
        return FileKind.UNCLEAR
    if isinstance(document, dict) and document.get("format") == LEVEL_MARK:
        return FileKind.LEVEL
    if is_map(document) and (document.get("type") == "map" or _MAP_KEYS & document.keys()):
        return FileKind.TMJ
    return FileKind.GEOJSON if is_geojson(document) else FileKind.OTHER


def _table_kind(text: str) -> FileKind:
    header = tuple(re.findall(r"\w+", re.split("[\r\n]", text, maxsplit=1)[0].lower()))
    if header == TRACE_HEADER:
        return FileKind.TRACE
    if header == POINTS_HEADER:
        return FileKind.POINTS
    try:
        found = read_columns(
            text.encode(), CIRCUIT_COLUMNS | RUN_COLUMNS, CIRCUIT_ORDERS, CIRCUIT_FORMS
        )
    except TrackwrightError:
        return FileKind.UNCLEAR
    # Without a header, a run cannot be told from a circuit.
    return FileKind.RUN if found - {"z"} == {"t", "x", "y"} else FileKind.TABLE
