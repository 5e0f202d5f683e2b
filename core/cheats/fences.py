"""What no cut gets through: walls, and the chasm round a jump's gap."""

import numpy as np

from ..arrays import Bools, Complexes, Floats
from ..race.ground import HEADROOM
from ..roadside.walls import wall_lines
from ..track.geometry import TrackGeometry
from ..track.grid import Grid
from ..track.section import JUMP, stretches, usual_width
from .belts import Paths

_SIDE = 0.45  # In car widths: how near a car's middle comes to a wall.


class Fences:
    def __init__(self, geometry: TrackGeometry, spacing: float) -> None:
        """`spacing` is the most that a path's places will be apart."""
        walls, width = wall_lines(geometry), geometry.track.vehicle.width
        faces = [(line, each) for each in walls for line in (each.points, each.backs)]
        runs = [(line, each.height, each.kind == "barrier") for line, each in faces]
        runs += [(line, np.inf, True) for line in _chasms(geometry)]
        self.tips: Complexes = np.array([x.points[[0, -1], :2] @ (1, 1j) for x in walls]).ravel()
        """Where the walls end."""
        self._side, self._grid = _SIDE * width, None
        if not runs:
            return
        lines, heights, grounded = zip(*runs, strict=True)
        ends = np.concatenate([np.stack([each[:-1], each[1:]], axis=1) for each in lines])
        counts = [len(each) - 1 for each in lines]
        self._heights, self._headroom = np.repeat(heights, counts), HEADROOM * width
        self._grounded = np.repeat(grounded, counts)
        """Whether the ground comes up to it, so that only another road leads under or over."""
        self._starts, stops = (ends[..., :2] @ (1, 1j)).T
        self._lengths = np.maximum(np.abs(stops - self._starts), 1e-9)
        self._turns = np.exp(-1j * np.angle(stops - self._starts))
        self._feet, self._rises = ends[:, 0, 2], ends[:, 1, 2] - ends[:, 0, 2]
        line = np.stack([self._turns.imag, self._turns.real, -(self._starts * self._turns).imag], 1)
        corners, sides = np.repeat(ends[..., :2], 2, axis=1), np.stack([line, -line], axis=1)
        self._grid = Grid(np.arange(len(ends)), corners, sides, spacing / 2.0 + self._side)

    def hit(self, paths: Paths, heights: Floats, off_road: Bools) -> Bools:
        """By place: whether the step from it meets one."""
        hit = np.zeros(len(heights), np.bool_)
        if self._grid is None:
            return hit
        moves = np.append(np.diff(paths.places), 0.0) * (paths.steps > 0.0)
        middles = paths.places + moves / 2.0
        near, cells = self._grid.cells(middles.real, middles.imag)
        pairs, rows = self._grid.pairs(cells)
        near, turns, lengths = near[pairs], self._turns[rows], self._lengths[rows]
        # Each fence lies along the real axis here, from 0 on.
        here, move = (paths.places[near] - self._starts[rows]) * turns, moves[near] * turns
        crosses = here.imag * (here.imag + move.imag) < 0.0
        here[crosses] -= move[crosses] * here.imag[crosses] / move.imag[crosses]
        along = here.real.clip(0.0, lengths)
        above = heights[near] - self._feet[rows] - self._rises[rows] * along / lengths
        level = (above > -self._headroom) & (above < self._heights[rows])
        level |= self._grounded[rows] & off_road[near]
        hit[near[level & (np.abs(here - along) < self._side)]] = True
        return hit


def _chasms(geometry: TrackGeometry) -> list[Floats]:
    """The outline of each sector of a gap, with as much beside it as has no ground in a race."""
    corners = geometry.sectors.corners[stretches(geometry, "span") == JUMP].copy()
    across = (corners[:, [0, 1, 2, 3]] - corners[:, [1, 0, 3, 2]])[..., :2]
    reach = geometry.track.run_off + usual_width(geometry)
    corners[..., :2] += reach * across / np.linalg.norm(across, axis=-1, keepdims=True)
    return list(corners[:, [0, 1, 2, 3, 0]])
