"""The templates and tilesets that a map refers to, each read once."""

import os
from pathlib import Path
from typing import Any

from ...errors import TrackwrightError
from .. import values
from ..files import read_bytes
from ..json_text import parse_json
from ..limits import MOST_BYTES, limit
from .tmx_reader import side_record

_MOST_BYTES = {"template": 1_000_000, "tileset": MOST_BYTES}


class SideFiles:
    def __init__(self, folder: Path) -> None:
        """`folder` is the map's."""
        self._folder = folder
        self._found: dict[tuple[str, str], dict[str, Any] | str] = {}

    def read(self, kind: str, name: str) -> dict[str, Any]:
        """`kind` is "template" or "tileset"."""
        try:
            path = os.path.realpath(self._folder / name)
        except (OSError, ValueError):
            path = ""
        if (kind, path) not in self._found:
            self._found[kind, path] = _open(kind, Path(path))
        if isinstance(found := self._found[kind, path], str):
            raise TrackwrightError(found.replace("{}", f"its {kind} {name[:200]!r}", 1))
        return found


def _open(kind: str, path: Path) -> dict[str, Any] | str:
    """The file's record, or else its fault, with {} where the file is to be named."""
    try:
        limit(path.stat().st_size, _MOST_BYTES[kind], f"bytes in a {kind}")
        data = read_bytes(path)
        is_json = path.suffix.lower() in (".tj", ".tsj", ".json")
        return values.mapping(parse_json(data) if is_json else side_record(data), "its content")
    except OSError:
        return "{} cannot be opened"
    except TrackwrightError as error:
        return f"in {{}}, {error}"
