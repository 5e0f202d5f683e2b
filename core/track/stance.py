"""How cars lie on the road: the pitch and the roll that put their four wheels on it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, rightward
from ..recording import Recording
from .geometry import TrackGeometry
from .height import road_height
from .lookup import Locations, Locator
from .mouths import Mouth, drape
from .quads import quads_of, side
from .roadway import roadway_of
from .routes import NONE
from .section import JUMP, stretches
from .strips import within

_TREAD = 0.85  # From the left wheels to the right ones, in car widths.
_MOST_GATES = 64  # Between a car's centre and one of its wheels.
_TALLEST = 0.4  # Of the ledges that the mesh closes, in road widths.
_SETTLING = 30  # Rows in which a simulated car comes down from a ledge.
_BATCH = 16384  # Cars at a time.


class Stances:
    def __init__(self, geometry: TrackGeometry, *, meshed: bool = False) -> None:
        """The road has its true heights, or if `meshed`, the mesh's where that closes a ledge."""
        self._ledges, self._width = _ledges(geometry) if meshed else ([], 0.0)
        self._quads, self._terms = quads_of(geometry), geometry.sectors.height_terms
        self._geometry, self._vehicle = geometry, geometry.track.vehicle
        # In height, from a car to its road. Across a ledge it is somewhere between two.
        self._reach = max(self._vehicle.length / 4.0, _TALLEST * self._width * bool(self._ledges))
        self._before = np.array([quad.before for quad in self._quads.each])
        self._after = np.array([quad.after for quad in self._quads.each])
        # A wheel that is over a gap stays in line with the road that its car is on.
        self._gaps = stretches(geometry, "span") == JUMP
        own = self._gaps[: len(self._after)]
        self._lips = [self._gaps[x] & ~own & (x != NONE) for x in (self._before, self._after)]
        self._before[self._lips[0]] = self._after[self._lips[1]] = NONE

    def angles(self, points: Floats, directions: Floats, sectors: Ints) -> Floats:
        """(2, cars): radians of pitch and of roll, from XY points, unit vectors and sectors."""
        angles = np.empty((2, len(points)))
        for start in range(0, len(points), _BATCH):
            batch = slice(start, start + _BATCH)
            wheels = self._wheels(points[batch], directions[batch]).reshape(-1, 2)
            heights = self._heights(wheels, np.tile(sectors[batch], 4))
            angles[:, batch] = self._angles(heights.reshape(4, -1))
        return angles

    def seat(self, recording: Recording) -> Recording:
        """With its cars moved from the true heights on to the surface that closes each ledge."""
        if not self._ledges:
            return recording
        positions, pitches = recording.positions.copy(), recording.pitches.copy()
        rolls = np.zeros_like(pitches) if recording.rolls is None else recording.rolls.copy()
        near = self._near_ledges(positions[..., :2])
        if recording.airborne is not None:
            near &= ~recording.airborne
        for car in np.flatnonzero(near.any(axis=0)):
            path, rows = positions[:, car], np.flatnonzero(near[:, car])
            if not len(sectors := self.sectors(path)):
                continue
            # A ghost's road may have moved since its run.
            gaps = self._heights(path[rows, :2], sectors[rows]) - path[rows, 2]
            rows = rows[np.abs(gaps) < self._reach]
            headings = recording.headings[rows, car]
            directions = np.column_stack([np.cos(headings), np.sin(headings)])
            path[rows, 2] = self._under(path[rows, None], sectors[rows])[:, 0]
            wheels = self._wheels(path[rows, :2], directions).swapaxes(0, 1)
            wheels = np.dstack([wheels, np.tile(path[rows, 2:], 4)])
            heights = self._under(wheels, sectors[rows])
            pitches[rows, car], rolls[rows, car] = self._angles(heights.T)
        return replace(recording, positions=positions, pitches=pitches, rolls=rolls)

    def heights(self, path: Floats, points: Floats) -> Floats:
        """The road's height at (poses, points, 3), which lie round a car's path of (poses, 3).

        Beside the road it is that of the nearer edge, moved to the height of a car that is there.
        All are NaN if the car is never on the road.
        """
        found = self._locator.locate_many(path)
        if not len(sectors := self._last_sectors(path, found)):
            return np.full(points.shape[:-1], np.nan)
        heights, off = self._under(points, sectors), np.flatnonzero(found.sector == NONE)
        if len(off):
            heights[off] += path[off, 2:] - self._under(path[off, None], sectors[off])
        return heights

    def sectors(self, path: Floats) -> Ints:
        """For each point of a path, the last one that it was on. Empty if it is never on any."""
        return self._last_sectors(path, self._locator.locate_many(path))

    def _last_sectors(self, path: Floats, found: Locations) -> Ints:
        on = np.flatnonzero(np.abs(found.height - path[:, 2]) < self._reach)
        if not len(on):
            return on
        latest: Ints = on[(np.searchsorted(on, np.arange(len(path)), "right") - 1).clip(0)]
        return found.sector[latest]

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self._geometry)

    def _near_ledges(self, plan: Floats) -> Bools:
        """For (rows, cars, 2): whether a car is at one, or has just been."""
        length, corners = self._vehicle.length, self._geometry.sectors.corners[..., :2]
        near, rows = np.zeros(plan.shape[:2], np.bool_), np.arange(len(plan))[:, None]
        for mouth in self._ledges:
            outline = corners[mouth.rows].reshape(-1, 2)
            low, high = outline.min(axis=0) - length, outline.max(axis=0) + length
            near |= ((plan > low) & (plan < high)).all(axis=-1)
        lately: Bools = rows < np.maximum.accumulate(near * (rows + _SETTLING), axis=0)
        return lately

    def _under(self, points: Floats, sectors: Ints) -> Floats:
        """The road's height at (cars, points, 3), from the sector that each car is on."""
        flat = points.reshape(-1, 3)
        own = self._heights(flat[:, :2], np.repeat(sectors, points.shape[1]))
        # In the mouth of a branch, a wheel may be on the other road.
        located = self._locator.locate_many(flat)
        found = self._shown(flat, located)
        other = (np.abs(found - own) < self._vehicle.length / 4.0) & ~self._gaps[located.sector]
        return np.where(other, found, own).reshape(points.shape[:-1])

    def _shown(self, points: Floats, found: Locations) -> Floats:
        """The heights that were found at these points, with the ledges closed."""
        if not self._ledges:
            return found.height
        heights = found.height.copy()
        on = np.isin(found.sector, np.concatenate([each.rows for each in self._ledges]))
        heights[on] = self._heights(points[on, :2], found.sector[on])
        return heights

    def _wheels(self, points: Floats, directions: Floats) -> Floats:
        """(4, cars, 2), in the order that `_angles` takes their heights."""
        wheelbase, tread = self._vehicle.wheelbase, _TREAD * self._vehicle.width
        ahead, aside = directions * (wheelbase / 2.0), rightward(directions) * (tread / 2.0)
        return points + np.stack([ahead + aside, ahead - aside, aside - ahead, -aside - ahead])

    def _angles(self, heights: Floats) -> tuple[Floats, Floats]:
        wheelbase, tread = self._vehicle.wheelbase, _TREAD * self._vehicle.width
        front_right, front_left, rear_right, rear_left = heights
        grades = ((front_right - rear_right) + (front_left - rear_left)) / (2.0 * wheelbase)
        tilts = ((front_right - front_left) + (rear_right - rear_left)) / (2.0 * tread)
        return np.arctan(grades), np.arctan2(tilts, np.hypot(1.0, grades))

    def _heights(self, points: Floats, rows: Ints) -> Floats:
        """The road's height at each point, which is found from a sector near it."""
        heights, along = self._true_heights(points, rows)
        if not self._ledges:
            return heights
        vertices = np.column_stack([points, heights])
        drape(self._ledges, vertices, within(rows, along.clip(0.0, 1.0)), self._width, 0)
        return vertices[:, 2]

    def _true_heights(self, points: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """And how far along its sector each point is. `rows` become those sectors."""
        x, y = points.T
        entries, exits = self._quads.sides[:2]
        for lines, sign, neighbours in ((exits, 1.0, self._after), (entries, -1.0, self._before)):
            moving = np.arange(len(rows))
            for _ in range(_MOST_GATES):
                beyond = sign * side(lines, rows[moving], x[moving], y[moving]) > 0.0
                moving = moving[beyond & (neighbours[rows[moving]] != NONE)]
                if not len(moving):
                    break
                rows[moving] = neighbours[rows[moving]]
        entry, exit_ = side(entries, rows, x, y), side(exits, rows, x, y)
        with np.errstate(all="ignore"):  # Beside the road, two gates' lines meet.
            u, across = self._quads.place(rows, x, y, entry.clip(0.0), exit_.clip(None, 0.0))
        heights = road_height(self._terms[rows].T, u, across)
        if self._gaps.any():
            sectors, widths = self._geometry.sectors, self._geometry.widths
            beyond = self._lips[0][rows] * entry.clip(None, 0.0) / widths[sectors.source[rows]]
            beyond += self._lips[1][rows] * exit_.clip(0.0) / widths[sectors.target[rows]]
            heights += beyond * self._terms[rows, 1] / sectors.lengths[rows].clip(1e-9)
        return heights, u


def _ledges(geometry: TrackGeometry) -> tuple[list[Mouth], float]:
    """The mouths that have one, and the road's width."""
    if not geometry.topology.branches:
        return [], 0.0
    road = roadway_of(geometry)
    return [each for each in road.mouths if each.has_ledge(road.width)], road.width
