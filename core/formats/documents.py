"""Level JSON and maps as plain records, parsed as the file's extension says."""

from pathlib import Path
from typing import Any

from ..errors import TrackwrightError
from ..inputs import either
from .json_text import parse_json
from .limits import limit_nodes
from .tiled.model import PREFIX
from .tiled.tmx_reader import map_record


def suffix_of(file: Path, known: tuple[str, ...], otherwise: str = "") -> str:
    if file.suffix.lower() not in known:
        raise TrackwrightError(f"its name must end in {either(known)}{otherwise}")
    return file.suffix.lower()


def parse_document(data: bytes, suffix: str) -> Any:
    # Counting keys refuses an oversized level before any memory goes on parsing it.
    limit_nodes(data.count(f'"{PREFIX}id"'.encode()))
    limit_nodes(min(data.count(b'"id"'), data.count(b'"position"')))
    return map_record(data) if suffix == ".tmx" else parse_json(data)
