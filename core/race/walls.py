"""Keeping cars out of barriers, parapets and the walls of tunnels."""

import math
from collections.abc import Sequence
from math import trunc
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, counted, dot, rightward
from ..motion.points import lengths, snapped
from ..roadside.walls import Wall
from ..track.geometry import TrackGeometry
from ..track.grid import Grid
from ..track.routes import NONE
from ..track.section import usual_width
from .ground import HEADROOM
from .vehicle import Body, Place

_STRIDE = 0.4  # In car widths. Under a half, so that no centre gets across a wall between looks.
_MOST_STRIDES = 256
_MOST_PUSHES = 8  # In a corner, a push out of one wall is a push into the other.
_CLEARANCE = 0.001  # In car widths: what a push leaves between the car and the wall.
_HEAD_ON = 0.82  # The sine of the angle, 55°, from which a hit stops a car.
_FRICTION = 0.5  # Scraping takes this share of the speed for each radian that it turns a car.
_DECK = 0.15  # In road widths. Roads that are nearer in height open each other's walls.
_LONGEST = 4.0  # In car lengths, so that the grid's cells are small beside the road's width.
_MOST_PARTS = 64  # Of one piece.


class _Block(NamedTuple):
    """A straight piece of wall. Its sizes in plan are measured from its middle."""

    x: float
    y: float
    dx: float
    dy: float
    length: float
    thickness: float
    foot: float
    grade: float
    height: float
    sector: int


class _Hit(NamedTuple):
    depth: float
    nx: float
    """The direction in which the car gets free soonest."""
    ny: float
    sector: int


class Walls:
    def __init__(self, geometry: TrackGeometry, walls: list[Wall], grid: float) -> None:
        """`grid` is what places are `snapped` to, so that walls push alike on every machine."""
        vehicle = geometry.track.vehicle
        self._length, self._width = vehicle.length / 2.0, vehicle.width / 2.0
        self._radius = math.sqrt(self._length * self._length + self._width * self._width)
        self._least = min(self._length, self._width)
        self._deck = min(HEADROOM * vehicle.width, _DECK * usual_width(geometry))
        table = _blocks(walls, grid, _LONGEST * vehicle.length)
        self._blocks = list(map(_Block, *table.T[:-1].tolist(), table[:, -1].astype(int).tolist()))
        self._lines = [
            (-x.dy, x.dx, x.x * x.dy - x.y * x.dx, x.thickness + self._width) for x in self._blocks
        ]
        """`a x + b y + c` is the distance from each block. A car nearer than the 4th may touch."""
        near = _grid_of(table, self._radius)
        self._near, self._occupancy = near.near, near.occupancy()
        self._reach = self._radius + self._least
        """After a shorter move than this, any wall that it crossed is still near the car."""

    def touching(self, bodies: Sequence[Body], starts: Sequence[Place]) -> list[int]:
        """The cars that may have met a wall in the moves that they have driven from there."""
        x0, y0, scale, columns, cells = self._occupancy
        reach, found = self._reach, []
        for body in bodies:
            cell = trunc((body.y - y0) * scale) * columns + trunc((body.x - x0) * scale)
            if cell in cells or body.moved > reach or body.moved < -reach:
                car = bodies.index(body)
                if self._touches(body, starts[car]):
                    found.append(car)
        return found

    def _touches(self, body: Body, start: Place) -> bool:
        x, y = body.x, body.y
        dx, dy, rows = x - start[0], y - start[1], self._near(x, y)
        if (moved := abs(body.moved)) > self._reach:
            looks = min(trunc(moved / self._reach) + 1, _MOST_STRIDES)
            for look in range(1, looks):
                rows = rows + self._near(x - dx * look / looks, y - dy * look / looks)
        for row in rows:
            a, b, c, extent = self._lines[row]
            half = (a * dx + b * dy) * 0.5
            extent += self._length * abs(a * body.dx + b * body.dy) + abs(half)
            met = abs(a * x + b * y + c - half) < extent  # Anywhere in the move.
            if met and self._passes(self._blocks[row], body, dx, dy):
                return True
        return False

    def _passes(self, block: _Block, body: Body, dx: float, dy: float) -> bool:
        """Whether a car's move has brought it abreast of the block, and its sides within reach."""
        x, y, tx, ty, length, thickness, _, _, _, _ = block
        x, y = body.x - dx / 2.0 - x, body.y - dy / 2.0 - y
        if abs(x * tx + y * ty) > length + self._radius + abs(dx * tx + dy * ty) / 2.0:
            return False
        nx, ny = -body.dy, body.dx
        extent = self._width + length * abs(tx * nx + ty * ny) + thickness
        return abs(x * nx + y * ny) < extent + abs(dx * nx + dy * ny) / 2.0

    def confine(self, body: Body, start: Place) -> int | None:
        """Make a body's move from a clear place again, in strides, as far as the walls allow.

        The result is the sector of a wall that it hit.
        """
        dx, dy = body.x - start[0], body.y - start[1]
        distance, end = math.sqrt(dx * dx + dy * dy), (body.x, body.y)
        strides = min(int(distance / (2.0 * _STRIDE * self._least)) + 1, _MOST_STRIDES)
        dx, dy, z, clear, first = dx / strides, dy / strides, body.z, start, None
        body.x, body.y = start[:2]
        for _ in range(strides):
            body.x, body.y = body.x + dx, body.y + dy
            if not body.airborne:
                z += body.grade * (dx * body.dx + dy * body.dy)
            if hit := self._deepest(body, z):
                first, kept = first or hit, self._deflect(body, hit)
                into = min(dx * hit.nx + dy * hit.ny, 0.0)
                dx, dy = (dx - into * hit.nx) * kept, (dy - into * hit.ny) * kept
                if not self._push_out(body, z):
                    body.x, body.y, body.dx, body.dy = clear
                    body.speed = 0.0
                    break
            clear = body.x, body.y, body.dx, body.dy
        if first is None:
            body.x, body.y = end
            return None
        return first.sector

    def _deflect(self, body: Body, hit: _Hit) -> float:
        """Turn the car along the wall, or stop it. The result is the share of its speed left."""
        way = 1.0 if body.speed > 0.0 else -1.0
        into = -way * (body.dx * hit.nx + body.dy * hit.ny)
        if into <= 0.0 or not body.speed:
            return 1.0
        kept = 0.0
        if into < _HEAD_ON:
            # The wall pushes its leading corner aside, which turns it about its centre.
            cos, turn = math.sqrt(1.0 - into * into), min(into, hit.depth / self._length)
            kept = max(1.0 - turn * (_FRICTION + into / cos), 0.0)
            side = way * turn if body.dx * hit.ny > body.dy * hit.nx else -way * turn
            dx, dy = body.dx - side * body.dy, body.dy + side * body.dx
            size = math.sqrt(dx * dx + dy * dy)
            body.dx, body.dy = dx / size, dy / size
        body.speed *= kept
        return kept

    def _push_out(self, body: Body, z: float) -> bool:
        for _ in range(_MOST_PUSHES):
            if not (hit := self._deepest(body, z)):
                return True
            shift = hit.depth + 2.0 * _CLEARANCE * self._width
            body.x, body.y = body.x + hit.nx * shift, body.y + hit.ny * shift
        return False

    def _deepest(self, body: Body, z: float) -> _Hit | None:
        """Only the deepest counts, or a car that scrapes along would catch on the next block."""
        half, wide, dx, dy = self._length, self._width, body.dx, body.dy
        slope = self._radius * (abs(body.grade) + abs(body.tilt))
        found, most = None, 0.0
        for row in self._near(body.x, body.y):
            x, y, tx, ty, length, thickness, foot, grade, height, sector = self._blocks[row]
            x, y = body.x - x, body.y - y
            cos, sin, aside = abs(dx * tx + dy * ty), abs(dy * tx - dx * ty), y * tx - x * ty
            if (depth := thickness + half * sin + wide * cos - abs(aside)) <= most:
                continue
            along, ahead, abreast = x * tx + y * ty, x * dx + y * dy, y * dx - x * dy
            depth, offset, nx, ny = min(
                (depth, aside, -ty, tx),
                (length + half * cos + wide * sin - abs(along), along, tx, ty),
                (half + length * cos + thickness * sin - abs(ahead), ahead, dx, dy),
                (wide + length * sin + thickness * cos - abs(abreast), abreast, -dy, dx),
            )
            if depth <= most:
                continue
            above = z - foot - grade * min(max(along, -length), length)
            top = height
            if not body.airborne:  # A road may pass low over a tunnel, and is never closed by it.
                top = self._deck if body.footing.on_road else max(height, self._deck)
            if -self._deck - slope < above < top + slope:
                sign = 1.0 if offset > 0.0 else -1.0
                found, most = _Hit(depth, sign * nx, sign * ny, sector), depth
        return found


def _blocks(walls: list[Wall], grid: float, longest: float) -> Floats:
    """(blocks, 10), as in `_Block`."""
    fronts = snapped(np.concatenate([each.points for each in walls]), grid)
    backs = snapped(np.concatenate([each.backs for each in walls]), grid)
    # A wall's last point begins no piece.
    sectors = np.concatenate([np.append(each.sectors, NONE) for each in walls])
    heights = np.repeat([each.height for each in walls], [len(each.points) for each in walls])
    spans = np.diff(fronts, axis=0)
    parts = np.ceil(lengths(spans) / longest).clip(1, _MOST_PARTS).astype(np.int64)
    pieces, steps = counted(np.where(sectors[:-1] == NONE, 0, parts))
    runs = spans[pieces] / parts[pieces, None]
    middles, sizes = fronts[pieces] + (steps[:, None] + 0.5) * runs, lengths(runs)
    directions = runs[:, :2] / sizes[:, None]
    normals, depths = rightward(directions), backs - fronts
    halves = dot(depths[pieces] + depths[pieces + 1], normals) / 4.0
    middles[:, :2] += halves[:, None] * normals
    columns = (middles[:, :2], directions, sizes / 2.0, np.abs(halves), middles[:, 2])
    rest = runs[:, 2] / sizes, heights[pieces], sectors[pieces]
    return np.column_stack([*columns, *rest])[sizes > 2.0 / grid]


def _grid_of(table: Floats, margin: float) -> Grid:
    middles, along, sizes = table[:, :2], table[:, 2:4], table[:, 4:6]
    axes = np.stack([along, rightward(along)], axis=1)
    signs = np.array([(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)])
    corners = middles[:, None] + (signs[..., None] * (axes * sizes[..., None])[:, None]).sum(axis=2)
    normals = np.concatenate([axes, -axes], axis=1)
    offsets = np.tile(sizes, 2) - dot(normals, middles[:, None])
    return Grid(np.arange(len(table)), corners, np.dstack([normals, offsets]), margin)
