"""A model as seen from above, and PNG files."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, counted, cross
from ..model import Model
from .batches import Batch, batches

Pixels = NDArray[np.uint8]
"""(height, width, 3 or 4) in sRGB, with the top row first."""

_SUN = np.array((-0.4, 0.5, 0.77))
_AMBIENT, _DIRECT = 0.45, 0.85
_BACKGROUND = 0.02, 0.025, 0.03
_SMOOTHED = 1 << 20  # Up to so many pixels, each is the mean of four samples.
_AT_ONCE = 1 << 20  # Samples, which bounds the memory.


def png(pixels: Pixels) -> bytes:
    height, width, channels = pixels.shape
    rows = np.zeros((height, 1 + width * channels), np.uint8)  # Each begins with its filter: none.
    rows[:, 1:] = pixels.reshape(height, -1)
    header = struct.pack(">IIBBBBB", width, height, 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each))
        for each in chunks
    )


def srgb(linear: Floats) -> Pixels:
    linear = np.nan_to_num(linear).clip(0.0, 1.0)
    curved = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1.0 / 2.4) - 0.055)
    pixels: Pixels = np.rint(255.0 * curved).astype(np.uint8)
    return pixels


def top_view(
    model: Model, left: float, top: float, metres_per_pixel: float, width: int, height: int
) -> Pixels:
    """RGB, lit by a sun. `left` and `top` are the X and the Y of its top left corner, in metres.

    An image texture shows as its mean colour.
    """
    fine = 2 if width * height <= _SMOOTHED else 1
    columns, rows = fine * width, fine * height
    corners, colours = _lit(model)
    # The samples lie at whole numbers.
    corners[..., :2] = (corners[..., :2] - (left, top)) * (1, -1) * fine / metres_per_pixel - 0.5
    spans = corners[:, 1:] - corners[:, :1]
    areas = cross(spans[:, 0], spans[:, 1])
    seen = np.abs(areas) > 1e-9
    corners, colours, spans = corners[seen], colours[seen], spans[seen] / areas[seen, None, None]

    def weights(owners: Ints, x: Ints, y: Ints) -> Floats:
        offsets = np.column_stack([x, y]) - corners[owners, 0, :2]
        second, third = cross(offsets, spans[owners, 1]), cross(spans[owners, 0], offsets)
        return np.column_stack([1.0 - second - third, second, third])

    heights, shown = np.full(rows * columns, -np.inf), np.full(rows * columns, -1)
    for owners, x, y in _samples(corners, columns, rows):
        places, z = y * columns + x, (weights(owners, x, y) * corners[owners, :, 2]).sum(axis=1)
        np.maximum.at(heights, places, z)
        highest = z == heights[places]
        shown[places[highest]] = owners[highest]
    light = np.full((rows * columns, 3), _BACKGROUND, np.float32)
    for first in range(0, len(shown), _AT_ONCE):
        places = first + np.flatnonzero(shown[first : first + _AT_ONCE] >= 0)
        shares = weights(shown[places], places % columns, places // columns)
        light[places] = np.einsum("ij,ijk->ik", shares, colours[shown[places]])
    return srgb(light.reshape(height, fine, width, fine, 3).mean(axis=(1, 3)))


def light_of(model: Model, batch: Batch) -> Floats:
    """(vertices, 3): the light that leaves them upwards, in linear RGB."""
    facing = (batch.normals @ _SUN) * np.where(batch.normals[:, 2] < 0.0, -1.0, 1.0)
    light: Floats = np.outer(_AMBIENT + _DIRECT * facing.clip(0.0), batch.material.colour)
    if picture := model.pictures.get(batch.material):
        light *= picture.mean
    return light if batch.colours is None else light * batch.colours


def _lit(model: Model) -> tuple[Floats, Floats]:
    """Each (triangles, 3, 3): the corners, and the light that leaves them."""
    corners, colours = [np.empty((0, 3, 3))], [np.empty((0, 3, 3))]
    for batch in (each for part in model.parts for each in batches(part)):
        corners.append(batch.positions[batch.triangles])
        colours.append(light_of(model, batch)[batch.triangles])
    return np.concatenate(corners), np.concatenate(colours)


def _samples(corners: Floats, columns: int, rows: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """The triangle, the column and the row of every sample that a triangle covers."""
    tops = np.ceil(corners[..., 1].min(axis=1).clip(0, rows)).astype(np.int64)
    stops = np.ceil(corners[..., 1].max(axis=1).clip(0, rows)).astype(np.int64)
    for triangles, steps in _counted_in_lots(stops - tops):
        y, begins = tops[triangles] + steps, corners[triangles]
        ends = np.roll(begins, -1, axis=1)
        above, below = begins[..., 1] - y[:, None], ends[..., 1] - y[:, None]
        met = (above <= 0.0) != (below <= 0.0)
        shares = above / np.where(met, above - below, 1.0)
        x = begins[..., 0] + shares * (ends - begins)[..., 0]
        lefts = np.ceil(np.where(met, x - 1e-6, np.inf).min(axis=1).clip(0, columns))
        rights = np.ceil(np.where(met, x, -np.inf).max(axis=1).clip(0, columns))
        for lines, along in _counted_in_lots((rights - lefts).clip(0).astype(np.int64)):
            yield triangles[lines], lefts[lines].astype(np.int64) + along, y[lines]


def _counted_in_lots(counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    lots = np.cumsum(counts) // _AT_ONCE
    for lot in np.split(np.arange(len(counts)), np.flatnonzero(np.diff(lots)) + 1):
        rows, steps = counted(counts[lot])
        yield lot[rows], steps
