"""Where an export puts the level on the map, and what it says when the level lies off it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import inputs
from ...arrays import Bools
from ...level import Level
from ..origins import positions_of
from .frame import (
    FARTHEST_ORIGIN,
    Corner,
    MapFrame,
    fit_frame,
    footprint,
    frame_of,
    recorded_scale,
    shifted,
    usual_scale,
)
from .merge import artists_objects
from .model import PREFIX, TiledMap
from .shift import shared_shift


def export_frame(
    level: Level, earlier: TiledMap, scale: float | None, origin: Corner | None
) -> MapFrame:
    """A map with an artist's own work keeps its size and origin, so that the work stays aligned."""
    recorded = recorded_scale(earlier)
    frame = frame_of(earlier, scale, recorded, usual_scale(level))
    origin = None if origin is None else _checked(origin)
    if not any(layer.role is None or artists_objects(layer) for layer in earlier.layers):
        return fit_frame(level, frame.pixels_per_metre, earlier.tile, origin)
    if origin:
        return replace(frame, left=origin[0], top=origin[1])
    if _is_unplaced(earlier):
        # A level that was drawn to match the tiles would lie mostly on them.
        off, centred = _off(level, frame), _centred(level, frame)
        if 2 * off.sum() > len(off) and not _off(level, centred).any():
            return centred
    stands = frame_of(earlier, recorded, frame.pixels_per_metre)
    return replace(
        shifted(stands, shared_shift(earlier, stands)), pixels_per_metre=frame.pixels_per_metre
    )


def off_map_warnings(level: Level, earlier: TiledMap, frame: MapFrame) -> tuple[str, ...]:
    off = _off(level, frame)
    if earlier.infinite or not off.any():
        return ()
    nouns = ["nodes"] * bool(level.tracks) + ["markers"] * any(x.markers for x in level.tracks)
    nouns += ["waypoints"] * bool(level.roads.waypoints)
    count = int(off.sum())
    fault = f"{count} of {len(off)} {' and '.join(nouns)} {'lies' if count == 1 else 'lie'}"
    centred = _centred(level, frame)
    x, y = (np.format_float_positional(each, 3, trim="-") for each in (centred.left, centred.top))
    cure = f"export with the origin option at {x}, {y} (--origin {x} {y})"
    if _off(level, centred).any():
        cure = f"enlarge the map or use fewer pixels per metre, or else {cure}"
    return (f"{fault} off the map; {cure} to centre the level.",)


def _checked(origin: Any) -> Corner:
    if not (inputs.are_numbers(origin, 2) and all(abs(x) <= FARTHEST_ORIGIN for x in origin)):
        inputs.refuse(origin, "origin", f"two numbers within {FARTHEST_ORIGIN:,.0f} m of zero")
    return float(origin[0]) + 0.0, float(origin[1]) + 0.0


def _is_unplaced(tiled: TiledMap) -> bool:
    """Whether nothing ties the map to a place: no origin, and no object that an import placed."""
    return not (
        tiled.infinite
        or any(f"{PREFIX}origin_{axis}" in tiled.properties for axis in "xy")
        or any(layer.objects for layer in tiled.layers)
    )


def _centred(level: Level, frame: MapFrame) -> MapFrame:
    low, high = footprint(level)
    scale = frame.pixels_per_metre
    corner = (low + high) / 2.0 * scale + (-frame.width / 2.0, frame.height / 2.0)
    left, top = (corner.round() / scale + 0.0).tolist()
    return replace(frame, left=left, top=top)


def _off(level: Level, frame: MapFrame) -> Bools:
    """For each node, marker and waypoint, whether it lies off the map."""
    pixels = frame.to_pixels(positions_of(level)[:, :2])
    return np.asarray(((pixels < 0.0) | (pixels > (frame.width, frame.height))).any(axis=1))
