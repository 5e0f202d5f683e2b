"""A Tiled map as far as Trackwright is concerned, whether its file is TMX or TMJ."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from ...errors import TrackwrightError

PREFIX = "tw_"
"""On every property that we write: readers take many plain names for their own."""
ROLE = f"{PREFIX}layer"
"""The property that marks a layer as ours, and says what it holds."""
TRACK = f"{PREFIX}track"
TILE = 32

NEW_MAP = {
    "version": "1.8",
    "tiledversion": "1.8.2",
    "orientation": "orthogonal",
    "renderorder": "right-down",
    "width": 1,
    "height": 1,
    "tilewidth": TILE,
    "tileheight": TILE,
    "infinite": False,
}
OBJECT_LOOKS = ("visible", "opacity")
"""What an artist sets on our objects in Tiled, and an export leaves alone."""

Pixel = tuple[float, float]
Shape = Literal["point", "rectangle", "polyline", "polygon", "text"]
LayerKind = Literal["objectgroup", "imagelayer", "other"]


class Reference(int):
    """A property that names an object by its id."""


NOTHING = Reference(0)


class Colour(str):
    """A property of Tiled's type color, which not every text fits."""


@dataclass(frozen=True, slots=True)
class Kept:
    """For writing: the forerunner's property of this name, with its type."""

    name: str
    value: str | float | None = None
    """None keeps its value too."""


@dataclass(slots=True, kw_only=True)
class MapObject:
    """In pixels, y down. An ellipse or a tile is read as the rectangle round it."""

    id: int = 0
    name: str
    type: str
    shape: Shape
    x: float
    y: float
    width: float = 0.0
    height: float = 0.0
    rotation: float = 0.0
    """Degrees, clockwise about (x, y)."""
    is_ellipse: bool = False
    points: tuple[Pixel, ...] = ()
    """Relative to (x, y)."""
    properties: dict[str, Any] = field(default_factory=dict)
    """For writing, a value may be another MapObject, whose id is not yet settled, or Kept."""
    forerunner: int | None = None
    """For writing: the index, in the earlier layer, of the object that this one replaces."""

    def place(self, point: Pixel) -> Pixel:
        """Where in the layer a point relative to the object lies."""
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        return self.x + point[0] * cos - point[1] * sin, self.y + point[0] * sin + point[1] * cos

    @property
    def centre(self) -> Pixel:
        return self.place((self.width / 2.0, self.height / 2.0))


@dataclass(slots=True, kw_only=True)
class Layer:
    id: int = 0
    name: str
    kind: LayerKind = "objectgroup"
    colour: str = ""
    offset: Pixel = (0.0, 0.0)
    """Its own and its groups' together."""
    group_offset: Pixel = (0.0, 0.0)
    objects: list[MapObject] = field(default_factory=list)
    image: str = ""
    image_size: tuple[int, int] = (0, 0)
    properties: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None
    """Why some of it could not be read, which matters only if we use this layer."""
    kept_objects: list[int] = field(default_factory=list)
    """For writing: the indices of the artist's own objects in the layer that this one replaces."""

    def refuse_fault(self) -> None:
        if self.fault:
            raise TrackwrightError(self.fault)

    def centre_of(self, found: MapObject) -> Pixel:
        """On the map."""
        x, y = found.centre
        return x + self.offset[0], y + self.offset[1]

    @property
    def own_offset(self) -> Pixel:
        return self.offset[0] - self.group_offset[0], self.offset[1] - self.group_offset[1]

    @property
    def role(self) -> str | None:
        role = self.properties.get(ROLE)
        return role if isinstance(role, str) and self.kind != "other" else None


@dataclass(slots=True, kw_only=True)
class TiledMap:
    size: tuple[int, int] = (1, 1)
    """In tiles."""
    tile: tuple[int, int] = (TILE, TILE)
    """How far apart the columns and the rows are, in the pixels that place objects."""
    orientation: str = "orthogonal"
    infinite: bool = False
    layers: list[Layer] = field(default_factory=list)
    """From the bottom up, with each group after the layers in it."""
    properties: dict[str, Any] = field(default_factory=dict)
    next_layer_id: int = 1
    next_object_id: int = 1


@dataclass(frozen=True, slots=True)
class Revision:
    """How an export changes a map file."""

    size: tuple[int, int]
    properties: dict[str, Any]
    next_layer_id: int
    next_object_id: int
    replaced: dict[int, list[Layer]]
    """What takes the place of an earlier layer, by its index in `TiledMap.layers`.

    The last of each list is that layer's successor, and inherits from it.
    """
    added: list[Layer]

    @property
    def counts(self) -> dict[str, int]:
        """The map's attributes that change."""
        return {
            "width": self.size[0],
            "height": self.size[1],
            "nextlayerid": self.next_layer_id,
            "nextobjectid": self.next_object_id,
        }


def describe(layer: Layer, found: MapObject) -> str:
    return f"object {found.id} in layer {layer.name[:60]!r}"


def typed(value: Any) -> tuple[str, Any]:
    """A property's type as Tiled names it, and its value."""
    if isinstance(value, MapObject):
        return "object", value.id
    return {Reference: "object", bool: "bool", int: "int", float: "float", str: "string"}[
        type(value)
    ], value
