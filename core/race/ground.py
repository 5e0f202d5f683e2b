"""What is under a car: which surface, under which speed limit, or nothing at all."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..arrays import Floats
from ..fields import field_of
from ..level import Node, Surface, Vehicle
from ..motion.rules import SURFACES
from ..roadside.bridges import PARAPET
from ..track.geometry import TrackGeometry
from ..track.quads import Quad, quads_of
from ..track.routes import NONE
from ..track.section import BRIDGE, JUMP, section_of, stretches

_KERB = 0.25  # In car widths: a car's centre may be so far beyond the edge, and still on the road.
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


def footing_on(vehicle: Vehicle, surface: Surface | None, limit: float = math.inf) -> Footing:
    going = SURFACES[surface or "asphalt"]
    grip, top_speed = vehicle.grip * going.grip, vehicle.top_speed * going.speed
    return Footing(surface, limit, replace(vehicle, grip=grip, top_speed=top_speed))


def speed_limits(geometry: TrackGeometry) -> Floats:
    links = geometry.links
    own = np.array([node.speed_limit or math.inf for node in geometry.track.nodes])
    owners = np.where(links.leads_on, links.source, links.target)
    return np.repeat(own[owners], geometry.gates.counts + 1)


class Ground:
    """Equal footings are one object, so that a car sees a change at a glance."""

    def __init__(self, geometry: TrackGeometry) -> None:
        track, section, self._tables = geometry.track, section_of(geometry), quads_of(geometry)
        self.quads = self._tables.each
        self.kerb = _KERB * track.vehicle.width
        self._headroom, self._off_road = HEADROOM * track.vehicle.width, track.off_road
        self._deck = section.shoulder + PARAPET[0] * section.width
        self._chasm = track.run_off + section.width
        self._footing = cache(lambda surface, limit: footing_on(track.vehicle, surface, limit))
        self._spans: list[int] = stretches(geometry, "span").tolist()
        self.has_drops = JUMP in self._spans or BRIDGE in self._spans
        words = field_of(Node, "surface").words
        surfaces, limits = stretches(geometry, "surface").tolist(), speed_limits(geometry).tolist()
        self._roads = [
            self._footing(None if span == JUMP else words[surface], limit)
            for span, surface, limit in zip(self._spans, surfaces, limits, strict=True)
        ]
        self.within: list[Footing | None] = [x if x.surface else None for x in self._roads]
        """By sector, the footing between its edges' lines, if there is no more to know."""
        pivots = np.flatnonzero(~geometry.sectors.sides.any(axis=2).all(axis=1)).tolist()
        for row in (*pivots, *(quad.row for quad in self.quads if quad.after == NONE)):
            self.within[row] = None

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
        drops = span in (BRIDGE, JUMP) and (
            (self._deck if span == BRIDGE else 0.0) <= quad.distance(x, y) < self._chasm
        )
        return self._footing(None if drops else self._off_road, road.limit)

    def _carries(self, quad: Quad, x: float, y: float) -> bool:
        """Whether the point is on the sector or on its kerbs."""
        (a, b, c), (d, e, f), kerb = quad.left, quad.right, self.kerb
        if a * x + b * y + c < -kerb or d * x + e * y + f < -kerb:
            return False
        entry, exit_ = quad.ahead(x, y)
        return entry >= 0.0 > exit_ and quad.distance(x, y) <= kerb
