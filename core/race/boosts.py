"""Markers that speed up the cars that pass over them."""

import math
from itertools import product
from math import floor
from typing import NamedTuple

import numpy as np

from ..motion.rules import BOOST_SPEED, boost_reach
from ..track.geometry import TrackGeometry
from ..track.markers import marker_places
from .ground import HEADROOM
from .vehicle import Body

_FRESH = 0.9  # A car with this much of a boost left is still on the same row of markers.


class _Pad(NamedTuple):
    id: int
    x: float
    y: float
    z: float
    """Of the road under it."""
    radius: float
    """Within which a car's centre must pass."""


def has_boosts(geometry: TrackGeometry) -> bool:
    return any(each.kind == "boost" for each in geometry.track.markers)


class Boosts:
    def __init__(self, geometry: TrackGeometry, tick: float) -> None:
        vehicle, markers = geometry.track.vehicle, geometry.track.markers
        hovering = np.nan_to_num(marker_places(geometry).above).tolist()
        pads = [
            _Pad(x.id, *x.position[:2], x.position[2] - above, (x.size + vehicle.width) / 2.0)
            for x, above in zip(markers, hovering, strict=True)
            if x.kind == "boost"
        ]
        self._headroom, self._reach = HEADROOM * vehicle.width, boost_reach(vehicle)
        move = (1.0 + BOOST_SPEED) * vehicle.top_speed * tick + vehicle.length
        size = max(each.radius for each in pads) + move
        self._scale = scale = 1.0 / size
        self._cells: dict[tuple[int, int], list[_Pad]] = {}
        for pad, (i, j) in product(pads, product((-1, 0, 1), repeat=2)):
            cell = floor(pad.x * scale) + i, floor(pad.y * scale) + j
            self._cells.setdefault(cell, []).append(pad)
        corners = geometry.sectors.corners[..., :2]
        lows, highs = corners.min(axis=1) - size, corners.max(axis=1) + size
        near = np.zeros(len(corners), dtype=np.bool_)
        for pad in pads:
            near |= ((lows < (pad.x, pad.y)) & (highs > (pad.x, pad.y))).all(axis=1)
        self.near: list[bool] = near.tolist()
        """By sector: whether a car on its road may reach a marker, or leave one, in a move."""

    def collect(self, body: Body, used: set[int], from_x: float, from_y: float) -> int | None:
        """Boost a car that has come abreast of a marker. For a new boost, that is the result.

        `used` has the markers that it has had its boost from, and is still on.
        """
        x, y = body.x, body.y
        if not (pads := self._cells.get((floor(x * self._scale), floor(y * self._scale)))):
            return None
        dx, dy, found = x - from_x, y - from_y, None
        squared = dx * dx + dy * dy
        for marker, pad_x, pad_y, z, radius in pads if squared else ():
            to_x, to_y = pad_x - from_x, pad_y - from_y
            share = (to_x * dx + to_y * dy) / squared
            if share > 0.0:
                to_x, to_y = to_x - share * dx, to_y - share * dy
            if share > 1.0 or to_x * to_x + to_y * to_y > radius * radius:
                if used and (pad_x - x) ** 2 + (pad_y - y) ** 2 > radius * radius:
                    used.discard(marker)
                continue
            past = (1.0 - max(share, 0.0)) * math.sqrt(squared)
            slope = (abs(body.grade) + abs(body.tilt)) * (radius + past)
            if marker not in used and abs(body.z - z) < self._headroom + slope:
                used.add(marker)
                found = marker if body.boost < _FRESH else found
                body.set_boost(max(1.0 - past / self._reach, body.boost))
        return found
