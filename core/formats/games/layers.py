"""A model as flat layers of triangles, which a 2D game paints from the lowest up.

Faces are cut at even heights, so a car that is painted at its own height lies over its road and
under any bridge. Terrain is below all the rest, so that a tunnel shows through its hill.
"""

from base64 import b64encode
from typing import Any

import numpy as np

from ...arrays import Bools, Floats, Ints, counted, cross
from ...motion.rules import SURFACES
from ..model import Model, Part, Solid
from .batches import Batch, batches
from .picture import light_of, srgb

_RANKS = {"terrain": 0, "scenery": 1, "road": 2, "paint": 3}
_ON_ROADS: dict[Solid | None, str] = {None: "paint", "wall": "scenery"}
"""The ranks of a road's other faces. A pier's top may be in the same layer as its deck."""
_SURFACE_NUMBERS: dict[Solid | None, int] = {name: i for i, name in enumerate(SURFACES)}
_NO_SURFACE = -1
# In car lengths.
_THICKNESS = 0.1
_PATCH = 10.0
_SPECK = 0.002  # The side of a square that is too small to see.
_ABOVE_ROADS = 1.0
_MOST_LAYERS = 2000


def layered(model: Model, car_length: float) -> dict[str, Any]:
    """What runtimes/web/scenery.js reads."""
    found = [(part, batch) for part in model.parts for batch in batches(part)]
    heights = [batch.positions[:, 2] for part, batch in found if part.role == "road"]
    heights = heights or [batch.positions[:, 2] for _, batch in found]
    low, high = min(x.min() for x in heights), max(x.max() for x in heights)
    thickness = max(_THICKNESS * car_length, (high - low) / _MOST_LAYERS)
    low -= 1.5 * thickness  # So that no level road lies between two layers.
    top = int((high + _ABOVE_ROADS * car_length - low) / thickness)
    rows, orders = [], []
    for part, batch in found:
        corners = _seen(model, part, batch, car_length)
        rank = _RANKS[_ON_ROADS.get(batch.solid, "road") if part.role == "road" else part.role]
        layers = np.full(len(corners), -1)
        if part.role != "terrain":
            corners[..., 2] = (corners[..., 2] - low) / thickness
            # The leaves of a tree are too many to cut, and no car drives on them.
            small = np.ptp(corners[..., :2], axis=1).max(axis=1) < car_length
            corners, layers = _sliced(corners, top, small & (part.role == "scenery"))
            corners[..., 2] = low + thickness * corners[..., 2]
        colours = srgb(corners[..., 3:]) @ np.array([1 << 16, 1 << 8, 1])
        surface = _SURFACE_NUMBERS.get(batch.solid, _NO_SURFACE)
        packed = np.dstack([corners[..., :3], colours]).reshape(-1, 12)
        rows.append(np.column_stack([packed, np.full(len(packed), surface)]))
        orders.append(layers * len(_RANKS) + rank)
    triangles, order = np.concatenate(rows), np.concatenate(orders)
    triangles, patches = _in_patches(triangles, order, _PATCH * car_length)
    for patch in patches:
        patch[0] = round(low + thickness * patch[0] / len(_RANKS), 6)
    return {
        "surfaces": [going._asdict() for going in SURFACES.values()],
        "background": _edge_colour(triangles),
        "patches": patches,
        "triangles": b64encode(triangles.astype("<f4").tobytes()).decode(),
    }


def _edge_colour(triangles: Floats) -> int:
    """Of the corner that is furthest out, so that the ground seems to go on."""
    corners = triangles[:, :12].reshape(-1, 4)
    return int(corners[(corners[:, 0] + corners[:, 1]).argmax(), 3])


def _seen(model: Model, part: Part, batch: Batch, car_length: float) -> Floats:
    """(triangles, 3, 6): the place and the light of each corner, for faces that show from above."""
    corners: Floats = np.hstack([batch.positions, light_of(model, batch)])[batch.triangles]
    areas = cross(corners[:, 1, :2] - corners[:, 0, :2], corners[:, 2, :2] - corners[:, 0, :2])
    # A road's underside is hidden. Any other mesh may simply have been made inside out.
    if part.role != "road" or not (areas > 0.0).any():
        areas = np.abs(areas)
    return corners[areas > (_SPECK * car_length) ** 2]


def _sliced(corners: Floats, top: int, whole: Bools) -> tuple[Floats, Ints]:
    """Cut at each whole height from 1 to `top`. Gives the pieces and their layers."""
    corners = np.take_along_axis(corners, corners[..., 2:3].argsort(axis=1, kind="stable"), axis=1)
    first, middle, last = corners[..., 2].clip(0, top).astype(np.int64).T
    whole = whole | (first == last)
    rows, steps = counted(np.where(whole, 0, last - first + 1))
    layers, (a, b, c) = first[rows] + steps, corners[rows].swapaxes(0, 1)
    floor = np.where(steps == 0, a[:, 2], layers)
    ceiling = np.where(layers == last[rows], c[:, 2], layers + 1)

    def between(start: Floats, end: Floats, height: Floats, if_level: float) -> Floats:
        rise = end[:, 2] - start[:, 2]
        share = np.divide(height - start[:, 2], rise, np.full(len(rise), if_level), where=rise > 0)
        point: Floats = start + share[:, None] * (end - start)
        return point

    # Each piece runs up the two short sides and back down the long one.
    has_foot, has_head = (floor <= b[:, 2])[:, None], (ceiling >= b[:, 2])[:, None]
    foot = np.where(has_foot, between(a, b, floor, 0.0), between(b, c, floor, 0.0))
    head = np.where(has_head, between(b, c, ceiling, 1.0), between(a, b, ceiling, 1.0))
    knee = np.where(has_foot & has_head, b, foot)
    outline = [between(a, c, floor, 0.0), foot, knee, head, between(a, c, ceiling, 1.0)]
    pieces = np.stack(outline, axis=1)[:, [[0, 1, 2], [0, 2, 3], [0, 3, 4]]].reshape(-1, 3, 6)
    sides = pieces[:, 1:, :2] - pieces[:, :1, :2]
    kept = np.abs(cross(sides[:, 0], sides[:, 1])) > 1e-9
    return (
        np.concatenate([corners[whole], pieces[kept]]),
        np.concatenate([middle[whole], layers.repeat(3)[kept]]),
    )


def _in_patches(triangles: Floats, order: Ints, size: float) -> tuple[Floats, list[list[float]]]:
    """Sorted into runs that lie together. For each: its order, its rows, and the box round it."""
    places = triangles[:, :12].reshape(-1, 3, 4)[..., :3]
    middles = places.mean(axis=1)
    keys = np.column_stack([order, np.floor(middles[:, :2] / size)])
    rows = np.lexsort((middles[:, 2], *keys.T[::-1]))
    keys, places = keys[rows], places[rows, :, :2]
    starts = np.flatnonzero(np.diff(keys, axis=0, prepend=np.nan).any(axis=1))
    lows = np.floor(np.minimum.reduceat(places.min(axis=1), starts) * 100.0) / 100.0
    highs = np.ceil(np.maximum.reduceat(places.max(axis=1), starts) * 100.0) / 100.0
    ends = np.append(starts[1:], len(rows))
    return triangles[rows], np.column_stack([keys[starts, 0], starts, ends, lows, highs]).tolist()
