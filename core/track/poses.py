"""Where cars stand: on the start grid, and after a reset."""

import math
from dataclasses import dataclass

import numpy as np

from ..level import Vec3
from .geometry import TrackGeometry

_SLOT_GAP = 0.8  # Free road between a car and the next one in its column, in car lengths.
_TWO_ABREAST = 3.0  # The least width of a road that takes two columns, in car widths.


@dataclass(frozen=True, slots=True)
class Pose:
    """A place on a track, facing along the road."""

    position: Vec3
    heading: float
    """Degrees, anticlockwise from +X."""
    progress: float
    """Negative behind a circuit's start line."""
    sector: int


def pose_at(geometry: TrackGeometry, progress: float, across: float = 0.0) -> Pose:
    """The pose on the main route, `across` from -1 at the left edge to 1 at the right."""
    sectors = geometry.sectors
    count = len(geometry.topology.main) - (not geometry.closed)
    station = progress % geometry.length if geometry.closed else progress
    row = min(int(np.searchsorted(sectors.exit_stations[:count], station, "right")), count - 1)
    u = (station - sectors.entry_stations[row]) / (sectors.lengths[row] or 1.0)
    v = (across + 1.0) / 2.0
    weights = np.array([(1 - u) * (1 - v), (1 - u) * v, u * v, u * (1 - v)])
    x, y, z = (weights @ sectors.corners[row]).tolist()
    dx, dy = sectors.directions[row]
    return Pose((x, y, z), math.degrees(math.atan2(dy, dx)), progress, row)


def grid_slots(geometry: TrackGeometry, count: int) -> list[Pose]:
    """Up to `count` staggered slots, pole first: as many as fit on half of the main route.

    A circuit's grid is behind its start line. A sprint has no road there, so its grid stands on
    the first stretch.
    """
    if geometry.length <= 0.0:
        return []
    vehicle = geometry.track.vehicle
    abreast = geometry.widths[geometry.topology.main].min() >= _TWO_ABREAST * vehicle.width
    spacing = vehicle.length * (1.0 + _SLOT_GAP) / (2.0 if abreast else 1.0)
    count = min(count, max(0, math.floor((geometry.length / 2.0 - vehicle.length) / spacing)))
    pole = -vehicle.length if geometry.closed else vehicle.length + (count - 1) * spacing
    across = 0.45 if abreast else 0.0
    return [
        pose_at(geometry, pole - slot * spacing, across if slot % 2 else -across)
        for slot in range(count)
    ]
