"""The scene's materials as a model's, each read once, with their images as files."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.formats.games.picture import png, srgb
from ...core.formats.model import Picture, Sheen
from ...core.materials import Material
from ..scene import journal
from .looks import Look, look_of

_LARGEST = 4096  # Pixels a side. Larger textures load on few phones, and slowly anywhere.

Mask = tuple[bpy.types.Image, bool] | None


class Palette:
    def __init__(self) -> None:
        self.pictures: dict[Material, Picture] = {}
        self.sheens: dict[Material, Sheen] = {}
        self._worn: dict[bpy.types.Material | None, tuple[Material, Look | None]] = {}
        self._files: dict[tuple[bpy.types.Image | None, Mask], Picture] = {}

    def read(self, source: bpy.types.Material | None) -> tuple[Material, Look | None]:
        if source not in self._worn:
            self._worn[source] = self._read(source)
        return self._worn[source]

    def is_cut_out(self, material: Material) -> bool:
        return material in self.pictures and self.pictures[material].cut_out

    def _read(self, source: bpy.types.Material | None) -> tuple[Material, Look | None]:
        name, look = source.name_full if source else "No Material", look_of(source)
        if source is None or look is None:
            return Material(name, (look or Look()).colour), look
        image, mask = look.texture.image if look.texture else None, look.mask
        colour = np.array(look.colour)
        for each in dict.fromkeys([image, mask[0] if mask else None]):
            if each and not all(each.size):
                journal.warn(
                    f"{name} has a plain colour in the game, because its image {each.name} is "
                    "missing; find it with File > External Data."
                )
                colour = np.array(source.diffuse_color[:3]) if each == image else colour
                image = mask = None
        red, green, blue = np.nan_to_num(colour).clip(0.0, 1.0).round(6).tolist()
        material = Material(name, (red, green, blue))
        self.sheens[material] = look.sheen
        if image or mask:
            if (image, mask) not in self._files:
                self._files[image, mask] = _picture(image, mask)
            self.pictures[material] = self._files[image, mask]
        return material, look


def _picture(image: bpy.types.Image | None, mask: Mask) -> Picture:
    """The image's own file, if a game can take it as it is."""
    cuts = _cuts(*mask) if mask else None
    if cuts is not None and cuts.min() >= 128:
        cuts = None
    size = (1, 1) if cuts is None else cuts.shape
    pixels = _pixels(image) if image else np.full((*size, 4), 255, np.uint8)
    red, green, blue = ((pixels[::4, ::4, :3] / 255.0) ** 2.2).mean(axis=(0, 1)).tolist()
    mean, data = (red, green, blue), _file_of(image) if image else b""
    if data.startswith(b"\x89PNG") and (cuts is None or mask == (image, True)):
        return Picture(data, ".png", cuts is not None, mean)
    if cuts is None and data.startswith(b"\xff\xd8\xff"):
        return Picture(data, ".jpg", mean=mean)
    if cuts is None:
        return Picture(png(pixels[..., :3]), ".png", mean=mean)
    rows, columns = (np.arange(n) * m // n for n, m in zip(pixels.shape, cuts.shape, strict=False))
    pixels[..., 3] = cuts[rows[:, None], columns]
    return Picture(png(pixels), ".png", cut_out=True, mean=mean)


def _cuts(image: bpy.types.Image, by_alpha: bool) -> np.ndarray:
    return _pixels(image)[..., 3 if by_alpha else 1]


def _file_of(image: bpy.types.Image) -> bytes:
    """Empty if Blender shows something else, such as paint that has not been saved."""
    if image.source != "FILE" or image.is_dirty or image.is_float or max(image.size) > _LARGEST:
        return b""
    if image.packed_file:
        data: object = image.packed_file.data
        return data if isinstance(data, bytes) else b""
    try:
        return Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()
    except OSError:
        return b""


def _pixels(image: bpy.types.Image) -> np.ndarray:
    """(rows, columns, 4) bytes in sRGB, from the top, and halved until they fit a game."""
    width, height = image.size
    stored: Any = image.pixels
    values: np.ndarray = np.empty(len(stored), np.float32)
    stored.foreach_get(values)
    values = values.reshape(height, width, -1)[::-1]
    step = 1
    while max(width, height) > _LARGEST * step:
        step *= 2
    values = np.nan_to_num(values[::step, ::step]).clip(0.0, 1.0)
    pixels = np.ones((*values.shape[:2], 4), np.float32)
    pixels[..., : max(values.shape[2], 3)] = values
    found = (pixels * 255.0).round().astype(np.uint8)
    if image.is_float:
        found[..., :3] = srgb(pixels[..., :3].astype(np.float64))
    return found
