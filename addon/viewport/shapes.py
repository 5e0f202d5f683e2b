"""What the overlay is made of: plain arrays, in metres, that need no GPU to be worked out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.arrays import Floats

Colour = tuple[float, float, float, float]
"""sRGB and alpha."""

WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
FAULT: Colour = (1.0, 0.16, 0.12, 1.0)
PREVIEW: Colour = (1.0, 0.75, 0.2, 1.0)
LIFT = 0.012
"""In road widths: clear of a track's mesh and its paint."""
_CHEVRON = np.array(
    [
        [-1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, -1.0, -1.0, 0.0],
        [-1.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, -1.0, 0.0],
    ]
)
"""The left tail, the tip twice and the right tail: of one that faces +X, and of one facing +Y."""


@dataclass(frozen=True, eq=False)
class Shape:
    """Line segments, or triangles if `width` is 0."""

    points: NDArray[np.float32]
    colours: NDArray[np.float32]
    width: float
    """Pixels."""
    lift: float = 0.12
    """How far above its points it is drawn, in metres, to clear a road mesh and its paint."""
    detail: float = math.inf
    """Metres. From so far off that this is only a few pixels, it is left out."""


@dataclass(frozen=True, eq=False)
class Labels:
    """Texts at points. Where they crowd each other, the earlier ones win."""

    points: Floats
    text: Callable[[int], str]
    colour: Colour = WHITE
    room: float = 0.0
    """Pixels to keep clear around each one."""
    away_from: Floats | None = None
    """For each, a point that it stands back from. Without these, it is above and to the right."""
    detail: float = math.inf
    """Metres. Each is left out from so far off that this is only a few pixels."""


@dataclass(frozen=True, eq=False)
class Dots:
    """Squares of a fixed size on the screen."""

    points: Floats
    colour: Colour
    size: float
    room: float = 0.0
    """Pixels. A dot that is nearer than this to the one before it is left out."""


@dataclass(frozen=True)
class Box:
    """A rectangle between corners in region pixels."""

    low: tuple[int, int]
    high: tuple[int, int]


Drawn = Shape | Labels | Dots | Box
Drawing = Sequence[Drawn]


def caption(at: Floats, text: str, colour: Colour) -> Labels:
    """One label, which is placed before any that could crowd it out."""
    return Labels(at, lambda _: text, colour, -1.0)


def faded(colour: ArrayLike, alpha: float) -> Floats:
    colours = np.array(colour, dtype=np.float64)
    colours[..., 3] = alpha
    return colours


def segments(starts: Floats, ends: Floats, colour: ArrayLike, width: float = 1.5) -> Shape:
    """Between two (count, 3) arrays. `colour` is one for all, or one per segment."""
    # Column by column, which numpy does several times as fast as short rows.
    return _shape(np.column_stack([*starts.T, *ends.T]), colour, width)


def outlines(polygons: Floats, colour: ArrayLike, width: float = 1.5) -> Shape:
    """`polygons` is (count, sides, 3)."""
    sides = np.repeat(np.arange(polygons.shape[1] + 1) % polygons.shape[1], 2)[1:-1]
    return _shape(polygons[:, sides], colour, width)


def sides(corners: Floats, colour: ArrayLike, width: float) -> Shape:
    """The left and the right side of each sector."""
    return _shape(corners.take([0, 3, 1, 2], axis=1), colour, width)


def quads(corners: Floats, colour: ArrayLike) -> Shape:
    return _shape(corners.take([0, 1, 2, 0, 2, 3], axis=1), colour, 0.0)


def triangles(corners: Floats, colour: ArrayLike) -> Shape:
    return _shape(corners, colour, 0.0)


def chevrons(
    points: Floats, directions: Floats, sizes: Floats | float, colour: ArrayLike, width: float = 2.0
) -> Shape:
    """Arrowheads around points, along 2D unit directions."""
    reach = np.reshape(sizes, (-1, 1)) / 2.0
    arms = (directions * reach) @ _CHEVRON
    return _shape(np.tile(points, 4) + arms, colour, width)


def flat(vectors: Floats) -> Floats:
    """2D vectors as level 3D ones."""
    return np.concatenate([vectors, np.zeros_like(vectors[..., :1])], axis=-1)


def _shape(groups: Floats, colour: ArrayLike, width: float) -> Shape:
    points = groups.astype(np.float32, order="C").reshape(-1, 3)
    colours = np.asarray(colour, np.float32).reshape(-1, 4)
    return Shape(points, colours.repeat(len(points) // max(len(colours), 1), axis=0), width)
