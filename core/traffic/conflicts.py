"""Which turns of a junction cannot be driven at the same time, and how near they may come."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints
from ..city.crossings import HEADROOM
from ..city.driving import CAR_LENGTH, CAR_WIDTH, CLEAR, HALF_CAR, SPACING, STOP_SHORT
from ..city.path_table import PathTable
from ..city.paths import Piece
from ..city.turns import Turn

# Three discs cover a car. They are swept along each turn, from nose in to tail out.
_DISCS = np.array([-1.0, 0.0, 1.0]) * CAR_LENGTH / 3.0
_SAMPLING = 0.7
_MOST_SAMPLES = 1000
_TOUCHING = 2.0 * math.hypot(CAR_LENGTH / 6.0, CAR_WIDTH / 2.0) + 0.15
_CELL = 2.0 * _TOUCHING  # Smaller cells leave fewer pairs to test, but are more to go through.
_BATCH = 256  # Discs whose pairs are tested at once, which bounds the memory.
_MOST_STAGES = 64
_NONE = 127
_LEAST_STAGE = 2.0


class Conflicts(NamedTuple):
    """Each turn is cut into stages of one length, the first from a car's nose at the line."""

    foes: list[list[int]]
    """For each turn, its foes' places in the list of turns."""
    stage: float
    firsts: NDArray[np.int8]
    """[i, j, k]: the first stage of turn j that touches turn i in stage k or later."""

    def limit(self, i: int, station: float, j: int) -> float:
        """How far along turn j a car may go, after one that has reached that station of turn i."""
        stage = int((station + HALF_CAR) / self.stage)
        first = self.firsts.item(i, j, stage) if stage < self.firsts.shape[2] else _NONE
        return math.inf if first == _NONE else first * self.stage - STOP_SHORT

    def passed(self, i: int, others: list[int]) -> float:
        """The station of turn i from which a car is in the way of none of those turns."""
        return self.stage * int((self.firsts[i, others] < _NONE).any(axis=0).sum()) - HALF_CAR


class ConflictFinder:
    """Remembers each shape of junction, since a town repeats a few of them."""

    def __init__(self) -> None:
        self._known: dict[tuple[float, ...], Conflicts] = {}

    def among(self, turns: Sequence[Turn]) -> Conflicts:
        x, y, z = turns[0].path[0][:3]
        shape = tuple(
            round(value, 3)
            for turn in turns
            for piece in turn.path
            for value in (piece.x - x, piece.y - y, piece.z - z, *piece[3:7])
        )
        if shape not in self._known:
            self._known[shape] = _conflicts(turns)
        return self._known[shape]


def _conflicts(turns: Sequence[Turn]) -> Conflicts:
    paths = PathTable([(_run_up(turn), *turn.path, _run_out(turn)) for turn in turns])
    sweeps, stations, heights = [], [], []
    for turn, base in zip(turns, paths.bases, strict=True):
        length = HALF_CAR + turn.length + CLEAR
        count = min(2 + int(length / _SAMPLING), _MOST_SAMPLES)
        along = np.linspace(0.0, length, count)
        stations.append(np.tile(along, len(_DISCS)))
        centres, headings, _ = paths.poses(base + along)
        heights.append(np.tile(centres[:, 2], len(_DISCS)))
        discs = centres[:, 0] + 1j * centres[:, 1] + np.outer(_DISCS, np.exp(1j * headings))
        sweeps.append(discs.ravel() - complex(*turns[0].path[0][:2]))
    points = np.concatenate(sweeps)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    starts = np.cumsum([0, *(len(sweep) for sweep in sweeps)])
    owners = np.repeat(np.arange(len(turns)), np.diff(starts))
    lanes, station = np.array([turn.from_lane for turn in turns]), np.concatenate(stations)
    stride = max(_LEAST_STAGE, float(station.max()) / _MOST_STAGES)
    stage, z = (station / stride).astype(np.int8), np.concatenate(heights)
    firsts = np.full((len(turns), len(turns), int(stage.max()) + 1), _NONE, dtype=np.int8)
    for a, b in _near_pairs(x, y):
        i, j = owners[a], owners[b]
        # Cars from one lane follow each other, which is enough unless their paths recross.
        foes = (lanes[i] != lanes[j]) | (np.abs(station[a] - station[b]) > SPACING - _SAMPLING)
        foes &= (i != j) & (np.abs(z[a] - z[b]) < HEADROOM)
        i, j, ours, theirs = i[foes], j[foes], stage[a[foes]], stage[b[foes]]
        for cells, values in (((i, j, ours), theirs), ((j, i, theirs), ours)):
            # Of the values for one cell, the last to be written stays, and that is the least.
            order = np.argsort(-values, kind="stable")
            flat = np.ravel_multi_index(cells, firsts.shape)[order]
            firsts.put(flat, np.minimum(firsts.take(flat), values[order]))
    firsts = np.minimum.accumulate(firsts[..., ::-1], axis=2)[..., ::-1]
    return Conflicts(
        [np.flatnonzero(row).tolist() for row in firsts[..., 0] < _NONE], stride, firsts
    )


def _near_pairs(x: NDArray[np.float32], y: NDArray[np.float32]) -> Iterator[tuple[Ints, Ints]]:
    """In batches, the pairs of discs that touch. Only those in neighbouring cells are compared."""
    column, row = (((each - each.min()) / _CELL).astype(np.int64) for each in (x, y))
    width = int(column.max()) + 2
    cells = row * width + column
    order = np.argsort(cells, kind="stable")
    cells, x, y = cells[order], x[order], y[order]
    filled, firsts = np.unique(cells, return_index=True)
    # A cell meets itself and the next in its row, and the three that adjoin it in the next row.
    bounds = np.searchsorted(cells, filled[:, None] + (1, 2, width - 1, width + 2))
    for first, (last, beside, low, high) in zip(firsts.tolist(), bounds.tolist(), strict=True):
        others = np.concatenate([np.arange(first, beside), np.arange(low, high)])
        for start in range(first, last, _BATCH):
            own = slice(start, min(start + _BATCH, last))
            squares = (x[own, None] - x[others]) ** 2 + (y[own, None] - y[others]) ** 2
            a, b = np.nonzero(squares < _TOUCHING**2)
            yield order[start + a], order[others[b]]


def _run_up(turn: Turn) -> Piece:
    return Piece(*turn.path[0][:4], HALF_CAR, 0.0, 0.0).part(-1.0, 0.0)


def _run_out(turn: Turn) -> Piece:
    return Piece(*turn.path[-1].at(1.0), CLEAR, 0.0, 0.0)
