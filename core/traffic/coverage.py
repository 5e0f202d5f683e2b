"""Which stretches of the lanes and turns some obstacles cover, or are about to."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..city.crossings import HEADROOM
from ..city.driving import CAR_WIDTH
from ..city.path_table import PathTable
from ..limits import MOST_OBSTRUCTED_METRES, limit_length
from .obstacles import Obstacle
from .queues import Span

MOVING = 1.0
"""The speed in m/s above which an obstacle is taken to move."""
CLEARANCE = CAR_WIDTH / 2.0 + 0.5
"""How near to a lane's centre line an obstacle is in the way."""
_BRUSH = CAR_WIDTH / 2.0 + 0.2  # The same, beside one that moves and will soon be gone.
_CLAIM = 4.0  # Seconds for which the way ahead of a moving obstacle is its own.
_CLIMB = 1.5 * HEADROOM  # How far that way may rise or fall.
_CELL = 32.0
_MOST_CHORDS = 200_000  # In a vast town the cells grow, to keep to about this many.
_BULGE = 0.04  # The most that an arc strays from its chords.

Spans = dict[int, list[Span]]
"""By their path's place in the table."""


class Found(NamedTuple):
    covered: Spans
    claimed: Spans
    """The way ahead of each obstacle that moves."""
    brushed: Spans
    """Where one that stands is anywhere within a lane's width."""


class Coverage:
    """The paths as short chords in a grid, so that an obstacle costs the same in any town."""

    def __init__(self, paths: PathTable, widths: Floats) -> None:
        self._cell = max(_CELL, float(paths.lengths.sum()) / _MOST_CHORDS)
        for_bulge = paths.lengths * np.sqrt(np.abs(paths.curvatures) / (8.0 * _BULGE))
        counts = 1 + np.maximum(paths.lengths / self._cell, for_bulge).astype(np.int64)
        pieces = np.repeat(np.arange(len(counts)), counts)
        steps = np.arange(len(pieces)) - np.repeat(np.cumsum(counts) - counts, counts)
        lengths = (paths.lengths / counts)[pieces]
        marks = paths.starts[pieces] + steps * lengths
        starts, ends = (paths.poses(marks + lengths * share)[0] for share in (0.0, 1.0))
        self._owners = paths.owners[pieces]
        self._margins = np.maximum(widths / 2.0 - CLEARANCE, 0.0)[self._owners]
        self._stations = marks - np.array(paths.bases)[self._owners]
        self._starts, self._runs, self._lengths = starts, ends - starts, lengths
        self._cells: dict[tuple[int, int], list[int]] = {}
        cells = np.floor((starts + ends)[:, :2] / (2.0 * self._cell)).astype(np.int64)
        for chord, (column, row) in enumerate(cells.tolist()):
            self._cells.setdefault((column, row), []).append(chord)

    def __call__(self, obstacles: Sequence[Obstacle], since: list[float]) -> Found:
        """`since` is when each came to stand."""
        boxes, chords, counts = [], [], []
        for each in obstacles:
            x, y, z = (*map(float, each.position), math.nan)[:3]
            cos, sin, speed = math.cos(each.heading), math.sin(each.heading), float(each.speed)
            speed *= abs(speed) > MOVING
            along = float(each.length) / 2.0 + CLEARANCE
            across = float(each.width) / 2.0 + (_BRUSH if speed else CLEARANCE)
            way = _CLAIM * speed
            near = self._near(x, y, way * cos, way * sin, math.hypot(along, across))
            boxes.append((x, y, z, cos, sin, along, across, speed))
            chords += near
            counts.append(len(near))
        owner, chord = np.repeat(np.arange(len(boxes)), counts), np.array(chords, dtype=np.int64)
        metres = np.bincount(owner, self._lengths[chord]).max(initial=0.0)
        what, advice = "An obstacle is near {} of lanes", "make it smaller, or its roads shorter"
        limit_length(float(metres), MOST_OBSTRUCTED_METRES, what, advice)
        return self._clip(np.array(boxes).reshape(-1, 8)[owner].T, owner, chord, since)

    def _near(self, x: float, y: float, dx: float, dy: float, radius: float) -> list[int]:
        """The chords that may come within the radius of the line from (x, y) along (dx, dy)."""
        reach, cell = radius + self._cell / 2.0, self._cell
        columns, rows = (
            range(int((min(a, a + d) - reach) // cell), int((max(a, a + d) + reach) // cell) + 1)
            for a, d in ((x, dx), (y, dy))
        )
        if len(columns) * len(rows) > len(self._cells):
            keys = [key for key in self._cells if key[0] in columns and key[1] in rows]
        else:
            keys = list(product(columns, rows))
        return [chord for key in keys for chord in self._cells.get(key, ())]

    def _clip(self, boxes: Floats, owner: Ints, chord: Ints, since: list[float]) -> Found:
        """Cut each chord to its obstacle's box: as it is, drawn out ahead, and widened."""
        x, y, z, cos, sin, along, across, speed = boxes
        (px, py, pz), (dx, dy, dz) = self._starts[chord].T, self._runs[chord].T
        px, py, lengths = px - x, py - y, self._lengths[chord]
        ahead, forward = px * cos + py * sin, dx * cos + dy * sin
        aside, sideways = py * cos - px * sin, dy * cos - dx * sin
        moving, way = speed != 0.0, speed * (_CLAIM / 2.0)
        speeds = np.where(moving, np.maximum(speed * forward / lengths, 0.0), np.nan)
        found = Found({}, {}, {})
        for spans, wanted, middle, half, half_width, headroom in (
            (found.covered, np.True_, ahead, along, across, HEADROOM),
            (found.claimed, moving, ahead - way, along + np.abs(way), across, _CLIMB),
            (found.brushed, ~moving, ahead, along, across + self._margins[chord], HEADROOM),
        ):
            if not wanted.any():
                continue
            first, last = _within(middle, forward, half)
            low, high = _within(aside, sideways, half_width)
            first, last = np.maximum(first, low).clip(0.0), np.minimum(last, high).clip(None, 1.0)
            # With no height, an obstacle is on every deck.
            apart = np.abs(pz + dz * (first + last) / 2.0 - z) >= headroom
            i = (wanted & (first <= last) & ~apart).nonzero()[0]
            start, length = self._stations[chord[i]], lengths[i]
            cuts = start + first[i] * length, start + last[i] * length
            columns = self._owners[chord[i]], owner[i], *cuts, speeds[i]
            for path, k, a, b, v in sorted(zip(*(c.tolist() for c in columns), strict=True)):
                row = spans.setdefault(path, [])
                if row and row[-1].obstacle == k and a < row[-1].last + CLEARANCE:
                    a = row.pop().first
                row.append(Span(a, b, k, since[k], None if math.isnan(v) else v))
        return found


def _within(start: Floats, run: Floats, half: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest share of `run` at which `start` has come within `half` of 0."""
    run = np.where(np.abs(run) < 1e-12, 1e-12, run)
    middle, spread = -start / run, half / np.abs(run)
    return middle - spread, middle + spread
