"""The game's model format, SPM."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....arrays import Floats
from ...games.picture import srgb
from .frame import Frame, turned

_MOST_VERTICES = 65_535  # In a buffer.
_HEADER = b"SP\x0a\x03"  # Version 1, static, with normals and colours.
_REPEATS = 4.0  # UVs are half floats, so each triangle's are moved near zero by a multiple of this.
_LARGEST_UV = 60_000.0
_VERTEX = np.dtype(
    [("place", "<f4", 3), ("normal", "<u4"), ("colour", "u1", 4), ("uv", "<f2", 2)],
)


class Faces(NamedTuple):
    """Triangles on Blender's axes, anticlockwise, with a value for each corner."""

    texture: str
    points: Floats
    """(triangles, 3, 3), as are `normals` and `colours`."""
    normals: Floats
    colours: Floats
    """Linear RGB."""
    uvs: Floats


def spm(faces: Sequence[Faces], frame: Frame) -> bytes:
    textures = list(dict.fromkeys(each.texture for each in faces))
    corners = [
        np.concatenate([_corners(each, frame) for each in faces if each.texture == texture])
        for texture in textures
    ]
    buffers = [x for slot, each in enumerate(corners) for x in _buffers(each, slot)]
    places = np.concatenate([each["place"] for each in corners])
    return b"".join(
        [
            _HEADER,
            struct.pack("<6fH", *places.min(axis=0), *places.max(axis=0), len(textures)),
            *(bytes([len(each), *each.encode("ascii"), 0]) for each in textures),
            struct.pack("<2H", 1, len(buffers)),
            *buffers,
        ]
    )


def _corners(faces: Faces, frame: Frame) -> NDArray[Any]:
    """Swapping two axes mirrors a triangle, so its corners are reversed too."""
    corners = np.zeros(faces.points.shape[:2], _VERTEX)
    corners["place"] = frame.place(faces.points)
    normals = np.round(511.0 * np.clip(turned(faces.normals), -1.0, 1.0)).astype(np.int64) & 1023
    corners["normal"] = (normals << (0, 10, 20)).sum(axis=-1)
    corners["colour"][..., 0] = 255  # Says that red, green and blue follow.
    corners["colour"][..., 1:] = srgb(faces.colours)
    uvs = faces.uvs * (1.0, -1.0) + (0.0, 1.0)
    uvs -= _REPEATS * np.round(uvs.mean(axis=1, keepdims=True) / _REPEATS)
    corners["uv"] = np.clip(uvs, -_LARGEST_UV, _LARGEST_UV)
    return corners[:, ::-1].ravel()


def _buffers(corners: NDArray[Any], slot: int) -> Iterator[bytes]:
    vertices, indices = np.unique(corners.view(f"V{_VERTEX.itemsize}"), return_inverse=True)
    if len(vertices) > _MOST_VERTICES:
        for half in np.array_split(corners.reshape(-1, 3), 2):
            yield from _buffers(half.ravel(), slot)
        return
    packed = indices.astype("<u2" if len(vertices) > 255 else "u1").tobytes()
    yield struct.pack("<2IH", len(vertices), len(indices), slot) + vertices.tobytes() + packed
