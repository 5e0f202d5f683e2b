"""Where a Tiled map lies in the world."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import inputs
from ...arrays import Floats
from ...errors import TrackwrightError
from ...level import Level
from ...limits import FARTHEST
from ...scale import scale_of
from ...track.geometry import compile_track
from .. import values
from ..migrations import version_to_write
from .model import PREFIX, Pixel, TiledMap

PIXELS_PER_METRE = 4.0
FARTHEST_ORIGIN = 10.0 * FARTHEST
_SCALES = (1e-3, 1e4)
_MARGIN = 16.0  # Metres of map beyond the roads' edges, at full size.
_DECIMALS = 3

Corner = tuple[float, float]
"""The world's x and y at a map's top left corner."""


@dataclass(frozen=True, slots=True)
class MapFrame:
    """The map's top left corner is at (`left`, `top`) in the world, and its y runs down."""

    left: float
    top: float
    pixels_per_metre: float
    width: int
    """In pixels, as is `height`."""
    height: int

    @property
    def right(self) -> float:
        return self.left + self.width / self.pixels_per_metre

    @property
    def bottom(self) -> float:
        return self.top - self.height / self.pixels_per_metre

    def to_pixels(self, points: ArrayLike) -> Floats:
        """The places on the map of world points, to a thousandth of a pixel."""
        places = inputs.floats(points, "The points")
        if not (places.ndim and places.shape[-1] >= 2 and np.all(np.abs(places) < inputs.LARGEST)):
            inputs.refuse(points, "The points", "rows of finite x and y")
        offsets = places[..., :2] - (self.left, self.top)
        return np.round(offsets * (self.pixels_per_metre, -self.pixels_per_metre), _DECIMALS) + 0.0

    def to_world(self, pixel: Pixel) -> tuple[float, float]:
        """To the micrometre."""
        if not inputs.are_numbers(pixel, 2, 3):
            inputs.refuse(pixel, "The pixel", "2 numbers (x and y)")
        x, y = float(pixel[0]) / self.pixels_per_metre, float(pixel[1]) / self.pixels_per_metre
        return round(self.left + x, 6) + 0.0, round(self.top - y, 6) + 0.0


def frame_record(frame: MapFrame) -> dict[str, Any]:
    """What a map records of its frame."""
    scale = frame.pixels_per_metre
    return {
        "pixels_per_metre": scale,
        "origin_x": frame.left,
        "origin_y": frame.top,
        "y_down": True,
    }


def recorded_scale(tiled: TiledMap) -> float | None:
    key = f"{PREFIX}pixels_per_metre"
    return values.number(tiled.properties[key], key) if key in tiled.properties else None


def frame_of(tiled: TiledMap, *scales: float | None) -> MapFrame:
    """The map as it stands, at the first scale given. The origin defaults to its corner."""
    left, top = (
        values.number(tiled.properties.get(key, 0.0), key)
        for key in (f"{PREFIX}origin_x", f"{PREFIX}origin_y")
    )
    if max(abs(left), abs(top)) > FARTHEST_ORIGIN:
        raise TrackwrightError(f"{PREFIX}origin_x or {PREFIX}origin_y is too far from zero")
    scale = next((each for each in scales if each is not None), PIXELS_PER_METRE)
    if not (inputs.is_number(scale) and _SCALES[0] <= scale <= _SCALES[1]):
        inputs.refuse(scale, "pixels per metre", f"from {_SCALES[0]:g} to {_SCALES[1]:g}")
    (columns, rows), (across, down) = tiled.size, tiled.tile
    return MapFrame(left, top, float(scale), columns * across, rows * down)


def shifted(frame: MapFrame, shift: Pixel) -> MapFrame:
    """The frame once all that is on the map has moved by so many pixels."""
    if not any(shift):
        return frame
    left, top = frame.to_world((-shift[0], -shift[1]))
    return replace(frame, left=left, top=top)


def footprint(level: Level) -> tuple[Floats, Floats]:
    """The south west and north east corners of the box round the roads and the markers."""
    links = level.roads.links
    widest = max((each.lanes * each.lane_width + each.median / 2.0 for each in links), default=0.0)
    discs = [(*each.position[:2], each.width / 2.0) for t in level.tracks for each in t.nodes]
    for track in (each for each in level.tracks if each.shape == "smooth"):
        geometry = compile_track(track)  # Its curve swings out between the nodes.
        discs += np.column_stack([geometry.centres[:, :2], geometry.widths / 2.0]).tolist()
    discs += [(*each.position[:2], each.size / 2.0) for t in level.tracks for each in t.markers]
    discs += [(*each.position[:2], widest) for each in level.roads.waypoints]
    table = np.array(discs or [(0.0, 0.0, 0.0)], dtype=np.float64)
    if not np.all(np.abs(table) <= FARTHEST):
        raise TrackwrightError("a position or a width is out of range")
    reach = np.abs(table[:, 2:])
    return (table[:, :2] - reach).min(axis=0), (table[:, :2] + reach).max(axis=0)


def usual_scale(level: Level) -> float:
    """The pixels per metre of a new map, which shows a model car as large as a full-size one."""
    return round(PIXELS_PER_METRE / _size(level), 1)


def _size(level: Level) -> float:
    """1, or less for a level of model cars. Version 1's maps keep the scale that games expect."""
    size = max((scale_of(each.vehicle.length).metres for each in level.tracks), default=1.0)
    if size == 1.0 or level.roads.waypoints or version_to_write(level) == 1:
        return 1.0
    return max(size, PIXELS_PER_METRE / _SCALES[1])


def fit_frame(level: Level, scale: float, tile: tuple[int, int], origin: Corner | None) -> MapFrame:
    """The whole tiles round the level: from `origin`, or on a grid through the world's origin."""
    low, high = (corner - (origin or 0.0) for corner in footprint(level))
    margin = _MARGIN * _size(level)
    west, south = map(math.floor, (low - margin) * scale / tile)
    east, north = map(math.ceil, (high + margin) * scale / tile)
    if origin:
        west, north, east, south = 0, 0, max(east, 1), min(south, -1)
    width, height = (east - west) * tile[0], (north - south) * tile[1]
    if max(width, height) > values.LARGEST_INTEGER:
        raise TrackwrightError("the map would be too large for Tiled; use fewer pixels per metre")
    left, top = origin or (west * tile[0] / scale, north * tile[1] / scale)
    return MapFrame(left, top, scale, width, height)
