"""What is under a car: which surface, under which speed limit, or nothing at all."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import compress
from operator import attrgetter

import numpy as np

from ..arrays import norm
from ..fields import field_of
from ..level import Node, Surface, Vehicle
from ..motion.rules import KERB, SURFACES
from ..roadside.bridges import PARAPET
from ..scale import scale_of
from ..track.geometry import TrackGeometry
from ..track.going import speed_limits
from ..track.quads import Quad, quads_of
from ..track.routes import NONE
from ..track.section import BRIDGE, JUMP, owner_of, section_of, stretches
from .infield import Infield

_LOOKOUT = 0.25  # Seconds at top speed: several moves, since the inside of a bend is short.
_LEVEL = 1e-9  # m. A smaller difference in height is rounding.
HEADROOM = 1.2
"""In car widths: a car passes under what is this much higher."""


@dataclass(frozen=True, slots=True, eq=False)
class Footing:
    surface: Surface | None
    """None over a gap, and beside a gap or a bridge."""
    limit: float
    """m/s, or infinite."""
    vehicle: Vehicle
    """With the grip and the top speed that the surface leaves it."""
    on_road: bool


def footing_on(
    vehicle: Vehicle, surface: Surface | None, limit: float = math.inf, on_road: bool = True
) -> Footing:
    going = SURFACES[surface or "asphalt"]
    grip, top_speed = vehicle.grip * going.grip, vehicle.top_speed * going.speed
    return Footing(surface, limit, replace(vehicle, grip=grip, top_speed=top_speed), on_road)


class Ground:
    """Equal footings are one object, so that a car sees a change at a glance."""

    def __init__(self, geometry: TrackGeometry) -> None:
        track, section, self._tables = geometry.track, section_of(geometry), quads_of(geometry)
        self._geometry, self.quads = geometry, self._tables.each
        self._kerb = KERB * track.vehicle.width
        self._headroom, self._off_road = HEADROOM * track.vehicle.width, track.off_road
        self._deck = section.shoulder + PARAPET[0] * section.width
        self._chasm = track.run_off + section.width
        self._footing = cache(partial(footing_on, track.vehicle))
        self._spans: list[int] = stretches(geometry, "span").tolist()
        self.gaps = [span == JUMP for span in self._spans]
        self.near_gap = _near_gaps(geometry, self.gaps)
        """By sector: whether a car may pass the edge of a gap in its next move."""
        self.has_drops = JUMP in self._spans or BRIDGE in self._spans
        heights = [geometry.left[:, 2], geometry.right[:, 2]]
        self.hilly = self.has_drops or bool(np.ptp(heights) > _LEVEL)
        """Whether a car's height can ever change."""
        self.floors = _floors(geometry, self.gaps) if self.has_drops else []
        """By sector: the lowest road that a car can land on from there."""
        words = field_of(Node, "surface").words
        surfaces, limits = stretches(geometry, "surface").tolist(), speed_limits(geometry).tolist()
        self._roads = [
            self._footing(None if span == JUMP else words[surface], limit)
            for span, surface, limit in zip(self._spans, surfaces, limits, strict=True)
        ]
        pivots = (norm(geometry.sectors.sides).min(axis=1) == 0.0).tolist()
        self.plain = [
            road if road.surface and not pivot and quad.after != NONE else None
            for quad, road, pivot in zip(self.quads, self._roads, pivots, strict=False)
        ]
        """By sector: the footing between its kerbs, or None where only `under` can tell."""

    @cached_property
    def infield(self) -> Infield:
        return Infield(self._geometry, self._headroom)

    def node_of(self, sector: int) -> int:
        """The id of the node whose settings hold in that sector."""
        return owner_of(self._geometry, sector).id

    def under(self, row: int, x: float, y: float, z: float) -> Footing:
        """For a car that is on that sector, or beside it."""
        quad, road, span = self.quads[row], self._roads[row], self._spans[row]
        if quad.after == NONE and quad.ahead(x, y)[1] >= 0.0:  # Where a sprint's finishers stop.
            return self._footing("asphalt", math.inf)
        if road.surface and self._carries(quad, x, y):
            return road
        for near in self._tables.road_and_run_off.near(x, y):
            other = self.quads[near]
            if (
                self._roads[near].surface
                and self._carries(other, x, y)
                and abs(other.height(other.along(x, y), x, y) - z) < self._headroom
            ):
                return self._roads[near]
        drops = (
            span in (BRIDGE, JUMP)
            and (self._deck if span == BRIDGE else 0.0) <= quad.distance(x, y) < self._chasm
            and z > self.floors[row] - 2.0 * road.vehicle.length  # Or it drives along below.
        )
        return self._footing(None if drops else self._off_road, road.limit, on_road=False)

    def within_kerbs(self, row: int, x: float, y: float) -> bool:
        """Whether the point is between the lines of that sector's kerbs."""
        quad, kerb = self.quads[row], self._kerb
        (a, b, c), (d, e, f) = quad.left, quad.right
        return a * x + b * y + c >= -kerb and d * x + e * y + f >= -kerb

    def _carries(self, quad: Quad, x: float, y: float) -> bool:
        """Whether the point is on the sector or on its kerbs."""
        if not self.within_kerbs(quad.row, x, y):
            return False
        entry, exit_ = quad.ahead(x, y)
        return entry >= 0.0 > exit_ and quad.distance(x, y) <= self._kerb


def _floors(geometry: TrackGeometry, gaps: list[bool]) -> list[float]:
    floors: list[float] = geometry.sectors.corners[..., 2].min(axis=1).tolist()
    quads = quads_of(geometry).each
    for quad in quads:
        if gaps[quad.row] and (quad.before == NONE or not gaps[quad.before]):
            rows = [quad.row]
            while (row := quads[rows[-1]].after) != NONE and gaps[row] and len(rows) < len(quads):
                rows.append(row)
            lowest = min(floors[row] for row in rows)
            for row in rows:
                floors[row] = lowest
    return floors


def _near_gaps(geometry: TrackGeometry, gaps: list[bool]) -> list[bool]:
    quads, vehicle, near = quads_of(geometry).each, geometry.track.vehicle, gaps.copy()
    reach = _LOOKOUT * scale_of(vehicle.length).seconds * vehicle.top_speed
    for gap in compress(quads, gaps):
        for onward in (attrgetter("after"), attrgetter("before")):
            row, covered = onward(gap), 0.0
            while row != NONE and not gaps[row] and covered < reach:
                near[row], covered = True, covered + quads[row].length
                row = onward(quads[row])
    return near
