"""Where cars stand: on the start grid, and after a reset."""

import math
from dataclasses import dataclass

from .. import inputs
from ..errors import TrackwrightError
from ..level import Vec3, Vehicle
from ..limits import MOST_RACERS
from .geometry import TrackGeometry, require_geometry
from .height import road_height
from .layout import Layout

_SLOT_GAP = 0.8  # Free road between a car and the next one in its column, in car lengths.
_TWO_ABREAST = 3.0  # The least width of a road that takes two columns, in car widths.
_COLUMN = 0.45  # How far from the middle of the road to its edge a column stands.
_CORNER = (-0.5, 2.0)  # The stretch that a car needs to get away, in car lengths from its slot.
_SHARPEST = 55.0  # Degrees of turn on that stretch, unless the grid has no room to spare.
_NEIGHBOURS = 6  # The slots before one that could be near it.
_TRIES = (1000, 4)  # Places tried: so many, and so many more for each slot. A tiny car has no end.


@dataclass(frozen=True, slots=True)
class Pose:
    """A place on a track, facing along the road."""

    position: Vec3
    heading: float
    """Degrees, anticlockwise from +X."""
    progress: float
    """Negative behind a circuit's start line."""
    sector: int
    pitch: float = 0.0
    """Degrees, positive where the road rises ahead."""
    roll: float = 0.0
    """Degrees about the pitched heading, positive where the road rises to the right."""

    @property
    def up(self) -> Vec3:
        """The unit vector that stands square on the road."""
        heading, pitch, roll = map(math.radians, (self.heading, self.pitch, self.roll))
        ahead, left = -math.sin(pitch) * math.cos(roll), math.sin(roll)
        dx, dy = math.cos(heading), math.sin(heading)
        return ahead * dx - left * dy, ahead * dy + left * dx, math.cos(pitch) * math.cos(roll)


def point_in(layout: Layout, sector: int, u: float, across: float) -> Vec3:
    """The point in a sector, `u` from 0 at its entry gate to 1 at its exit."""
    sectors, v = layout.sectors, (across + 1.0) / 2.0
    (ax, ay, _), (bx, by, _), (cx, cy, _), (dx, dy, _) = sectors.corners[sector].tolist()
    x = (1.0 - u) * (ax + v * (bx - ax)) + u * (dx + v * (cx - dx))
    y = (1.0 - u) * (ay + v * (by - ay)) + u * (dy + v * (cy - dy))
    return x, y, road_height(sectors.height_terms[sector].tolist(), u, across)


def pose_in(
    geometry: TrackGeometry, sector: int, u: float, progress: float, across: float = 0.0
) -> Pose:
    """The pose at that point."""
    sectors, u, across = geometry.sectors, float(u), float(across)
    corners, v = sectors.corners[sector].tolist(), (across + 1.0) / 2.0
    dx, dy = sectors.directions[sector].tolist()
    up_x, up_y, up_z = _upward(corners, u, v)
    back, left = -(up_x * dx + up_y * dy), up_y * dx - up_x * dy
    pitch, roll = math.atan2(back, up_z), math.atan2(left, math.hypot(back, up_z))
    angles = math.degrees(pitch) + 0.0, math.degrees(roll) + 0.0
    position = point_in(geometry, sector, u, across)
    return Pose(position, _heading(geometry, sector), progress, sector, *angles)


def _heading(geometry: TrackGeometry, sector: int) -> float:
    dx, dy = geometry.sectors.directions[sector].tolist()
    return math.degrees(math.atan2(dy, dx))


def _upward(corners: list[list[float]], u: float, v: float) -> Vec3:
    """A vector that stands square on a sector, `v` from 0 at its left edge to 1 at its right."""
    axes, within = list(zip(*corners, strict=True)), min(max(v, 0.0), 1.0)
    ax, ay, az = [(1.0 - within) * (d - a) + within * (c - b) for a, b, c, d in axes]
    rx, ry, rz = [(1.0 - u) * (b - a) + u * (c - d) for a, b, c, d in axes]
    if within != v:  # Beside the road, the ground is level with its edge.
        rz = 0.0
    up = ry * az - rz * ay, rz * ax - rx * az, rx * ay - ry * ax
    return up if up[2] > 0.0 else (0.0, 0.0, 1.0)  # A road that pivots on its edge has no slope.


def pose_at(geometry: TrackGeometry, progress: float, across: float = 0.0) -> Pose:
    """The pose on the main route, `across` from -1 at the left edge to 1 at the right."""
    require_geometry(geometry, "find a pose")
    inputs.require_finite(progress, "The progress")
    inputs.require_finite(across, "The place across the road")
    if len(geometry.topology.main) < 2 or (geometry.closed and geometry.length <= 0.0):
        raise TrackwrightError(
            f"No road leads on from the start of {geometry.track.name}, so it has no poses; "
            "extend the track, or move the start."
        )
    return _pose(geometry, progress, across)


def _pose(geometry: TrackGeometry, progress: float, across: float = 0.0) -> Pose:
    return pose_in(geometry, *_place(geometry, progress), progress, across)


def _place(geometry: TrackGeometry, progress: float) -> tuple[int, float]:
    """The main route's sector, and the share of it that lies behind."""
    sectors = geometry.sectors
    count = len(geometry.topology.main) - (not geometry.closed)
    station = progress % geometry.length if geometry.closed else progress
    row = min(int(sectors.exit_stations[:count].searchsorted(station, "right")), count - 1)
    entry, length = sectors.entry_stations.item(row), sectors.lengths.item(row)
    return row, float((station - entry) / (length or 1.0))


def grid_slots(geometry: TrackGeometry, count: int) -> list[Pose]:
    """Up to `count` staggered slots, pole first: as many as fit on half of the main route.

    A circuit's grid is behind its start line. A sprint has no road there, so its grid stands on
    the first stretch. Slots keep out of sharp corners where there is room.
    """
    require_geometry(geometry, "lay out a grid")
    if not inputs.is_number(count) or math.isnan(count):
        inputs.refuse(count, "The count of grid slots", "a whole number")
    length = geometry.track.vehicle.length
    if count <= 0 or geometry.length <= 0.0 or not 1e-9 < length < math.inf:
        return []
    wanted = math.ceil(min(count, MOST_RACERS + 1))
    slots = _slots(geometry, wanted, _SHARPEST)
    if len(slots) < wanted:
        slots = max(slots, _slots(geometry, wanted, math.inf), key=len)
    if len(slots) > MOST_RACERS:
        raise TrackwrightError(
            f"A grid of {float(count):,.15g} slots is past the limit of {MOST_RACERS:,}; "
            "ask for fewer."
        )
    return slots


def _slots(geometry: TrackGeometry, count: int, sharpest: float) -> list[Pose]:
    vehicle = geometry.track.vehicle
    widths, least = geometry.widths, _TWO_ABREAST * vehicle.width
    abreast = bool(widths.min() >= least or widths[geometry.topology.main].min() >= least)
    spacing = vehicle.length * (1.0 + _SLOT_GAP) / (2.0 if abreast else 1.0)
    places = math.floor((geometry.length / 2.0 - vehicle.length) / spacing)
    # A sprint's grid fills from the back.
    direction, side = -1.0 if geometry.closed else 1.0, -1.0
    slots: list[Pose] = []
    for place in range(min(places, _TRIES[0] + _TRIES[1] * count)):
        if len(slots) >= count:
            break
        progress = direction * (vehicle.length + place * spacing)
        pose = _pose(geometry, progress, side * _COLUMN if abreast else 0.0)
        ends = (_place(geometry, progress + each * vehicle.length) for each in _CORNER)
        before, after = (_heading(geometry, row) for row, _ in ends)
        turn = abs((after - before + 180.0) % 360.0 - 180.0)
        # On the inside of a corner, slots bunch up.
        if turn < sharpest and all(_apart(pose, other, vehicle) for other in slots[-_NEIGHBOURS:]):
            slots.append(pose)
            side = -side
    return slots if geometry.closed else slots[::-1]


def _apart(a: Pose, b: Pose, vehicle: Vehicle) -> bool:
    x, y = b.position[0] - a.position[0], b.position[1] - a.position[1]
    if math.hypot(x, y) > 1.1 * math.hypot(vehicle.length, vehicle.width):
        return True
    heading, turn = math.radians(a.heading), math.radians(b.heading - a.heading)
    beside = abs(y * math.cos(heading) - x * math.sin(heading))
    return beside > 1.1 * vehicle.width + vehicle.length / 2.0 * abs(math.sin(turn))
