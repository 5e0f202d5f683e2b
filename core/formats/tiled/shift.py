"""How far all of our objects have moved since an export, as Tiled's Resize Map moves them."""

import math
from collections.abc import Iterable

import numpy as np

from ...inputs import LARGEST
from .frame import MapFrame
from .model import PREFIX, MapObject, Pixel, TiledMap

_MARKER_ROLES = ("nodes", "waypoints", "numbered")
_LINE_ROLES = ("links", "roads")

_Sighting = tuple[Pixel, Pixel]
"""Where an object is, and where the export put it."""


def shared_shift(tiled: TiledMap, frame: MapFrame) -> Pixel:
    """In pixels. It is zero unless the level has moved as a whole."""
    markers: list[_Sighting] = []
    exported: dict[int, Pixel] = {}
    for layer in (each for each in tiled.layers if each.role in _MARKER_ROLES):
        for found in layer.objects:
            if (pixel := _exported(found, frame)) is not None:
                markers.append((layer.centre_of(found), pixel))
                exported[found.id] = pixel
    if len(markers) < 2:
        return 0.0, 0.0
    if (shift := _common(markers)) is not None:
        return shift
    # Some markers were edited as well. The lines between them still show how the map moved.
    lines = [
        (layer.centre_of(found), exported[start])
        for layer in tiled.layers
        if layer.role in _LINE_ROLES
        for found in layer.objects
        if isinstance(start := found.properties.get(f"{PREFIX}from"), int) and start in exported
    ]
    shift = _common(lines) if len(lines) > 1 else None
    return shift if shift and any(_fits(shift, each) for each in markers) else (0.0, 0.0)


def rounding(pixels: float) -> float:
    """The most that our three decimals and Tiled's six digits shift a coordinate."""
    return 0.00051 + 0.51 * 10.0 ** (math.floor(math.log10(max(abs(pixels), 1.0))) - 5)


def _exported(found: MapObject, frame: MapFrame) -> Pixel | None:
    x, y = (found.properties.get(PREFIX + axis, math.nan) for axis in "xy")
    if not all(isinstance(each, int | float) and abs(each) < LARGEST for each in (x, y)):
        return None
    return (x - frame.left) * frame.pixels_per_metre, (frame.top - y) * frame.pixels_per_metre


def _bounds(sighting: _Sighting) -> list[Pixel]:
    """For each axis, the least and the most that the object can have moved."""
    bounds = []
    for now, then in zip(*sighting, strict=True):
        slack = rounding(now) + rounding(then)
        bounds.append((now - then - slack, now - then + slack))
    return bounds


def _fits(shift: Pixel, sighting: _Sighting) -> bool:
    pairs = zip(shift, _bounds(sighting), strict=True)
    return all(least <= each <= most for each, (least, most) in pairs)


def _common(sightings: Iterable[_Sighting]) -> Pixel | None:
    """The shift that fits them all, in whole pixels where those fit."""
    bounds = np.array([_bounds(each) for each in sightings])
    least, most = bounds[..., 0].max(axis=0), bounds[..., 1].min(axis=0)
    if (least > most).any():
        return None
    middle = (least + most) / 2.0
    for guess in (middle.round(), np.zeros(2)):
        middle = np.where((least <= guess) & (guess <= most), guess, middle)
    x, y = middle.tolist()
    return x, y
