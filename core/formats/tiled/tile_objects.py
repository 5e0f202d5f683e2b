"""Where Tiled draws an object that shows a tile."""

from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

from ...errors import TrackwrightError
from .. import values
from .linked_files import SideFiles
from .model import MapObject, Pixel

_TILE_BITS = 0x0FFFFFFF  # The bits above say how the tile is flipped.
_ANCHORS = {
    f"{row}{column}" or "center": (x, y)
    for row, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for column, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
}
"""For each alignment, the point of the tile that lies at the object's x and y."""


@dataclass
class _Tileset:
    entry: dict[str, Any]
    folder: PurePath
    files: SideFiles

    @cached_property
    def record(self) -> dict[str, Any]:
        if not isinstance(source := self.entry.get("source"), str):
            return self.entry
        with suppress(TrackwrightError):
            return self.files.read("tileset", str(self.folder / source))
        return {}  # Tiled too places the tiles of a missing tileset in the default way.

    @cached_property
    def tiles(self) -> dict[int, dict[str, Any]]:
        return _by_number(self.record.get("tiles"), "id")

    def size(self, number: int) -> Pixel:
        """A tile with a picture of its own has that size, or the size of a part of it."""
        tile = self.tiles.get(number, {})
        width, height = (
            values.pixels(tile, side, "a tile")
            or values.pixels(tile, f"image{side}", "a tile")
            or values.pixels(self.record, f"tile{side}", "a tileset")
            for side in ("width", "height")
        )
        return width, height


class Tilesets:
    """Those of a map, or the one of a template. `folder` leads there from the map's folder."""

    def __init__(self, entries: Any, folder: PurePath, files: SideFiles) -> None:
        found = _by_number(entries, "firstgid")
        found.setdefault(0, {})
        self._sets = {first: _Tileset(entry, folder, files) for first, entry in found.items()}
        self._firsts = sorted(self._sets)

    def drawn(self, found: MapObject, gid: Any, diamond: Pixel | None) -> MapObject:
        """The rectangle that the tile covers. `diamond` is the tile size of an isometric map."""
        number = gid & _TILE_BITS if isinstance(gid, int) else 0
        first = self._firsts[bisect_right(self._firsts, number) - 1]
        tileset = self._sets[first]
        natural = tileset.size(number - first)
        size = found.width or natural[0], found.height or natural[1]
        usual = _ANCHORS["bottom" if diamond else "bottomleft"]
        anchor = _ANCHORS.get(str(tileset.record.get("objectalignment")), usual)
        offset = values.mapping(tileset.record.get("tileoffset", {}), "a tileset's offset")
        across, down = (
            values.pixels(offset, axis, "a tileset's offset") * (drawn / whole if whole >= 1 else 1)
            - share * drawn
            for axis, drawn, whole, share in zip("xy", size, natural, anchor, strict=True)
        )
        x, y = found.place((across, down))
        tile = replace(found, x=x, y=y, width=size[0], height=size[1])
        if diamond:  # The tile stands upright on the screen, and the map's axes run aslant.
            x, y = tile.centre
            right, below = (x - found.x) * diamond[1] / diamond[0], y - found.y
            tile.x += found.x + below + right - x
            tile.y += found.y + below - right - y
        return tile


def _by_number(records: Any, key: str) -> dict[int, dict[str, Any]]:
    listed = records if isinstance(records, list) else []
    return {
        each[key]: each
        for each in listed
        if isinstance(each, dict) and isinstance(each.get(key), int)
    }
