"""Which turns of a junction cannot be driven at the same time, and for how long."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints
from ..city.crossings import HEADROOM
from ..city.driving import CAR_LENGTH, CAR_WIDTH, CLEAR, HALF_CAR, SPACING
from ..city.path_table import PathTable
from ..city.paths import Piece
from ..city.turns import Turn

# Three discs cover a car. They are swept along each turn, from nose in to tail out.
_DISCS = np.array([-1.0, 0.0, 1.0]) * CAR_LENGTH / 3.0
_SAMPLING = 0.7
_MOST_SAMPLES = 1000
_STAGE = 7  # Samples that are passed as one.
_TOUCHING = 2.0 * math.hypot(CAR_LENGTH / 6.0, CAR_WIDTH / 2.0) + 0.15
_CELL = 2.0 * _TOUCHING  # Smaller cells leave fewer pairs to test, but are more to go through.
_BATCH = 256  # Discs whose pairs are tested at once, which bounds the memory.


class ConflictFinder:
    """Remembers each shape of junction, since a town repeats a few of them."""

    def __init__(self) -> None:
        self._known: dict[tuple[float, ...], list[dict[int, float]]] = {}

    def among(self, turns: Sequence[Turn]) -> list[dict[int, float]]:
        """For each turn: its foes' places in `turns`, and the station where it is past each."""
        x, y, z = turns[0].path[0][:3]
        shape = tuple(
            round(value, 3)
            for turn in turns
            for piece in turn.path
            for value in (piece.x - x, piece.y - y, piece.z - z, *piece[3:7])
        )
        if shape not in self._known:
            self._known[shape] = _foes(turns)
        return self._known[shape]


def _foes(turns: Sequence[Turn]) -> list[dict[int, float]]:
    paths = PathTable([(_run_up(turn), *turn.path, _run_out(turn)) for turn in turns])
    sweeps, stations, stages, heights, strides = [], [], [], [], []
    for turn, base in zip(turns, paths.bases, strict=True):
        length = HALF_CAR + turn.length + CLEAR
        count = min(2 + int(length / _SAMPLING), _MOST_SAMPLES)
        along = np.linspace(0.0, length, count)
        stations.append(np.tile(along, len(_DISCS)))
        centres, headings, _ = paths.poses(base + along)
        stages.append(np.tile(np.arange(count) // _STAGE, len(_DISCS)))
        heights.append(np.tile(centres[:, 2], len(_DISCS)))
        strides.append(_STAGE * float(along[1]))
        discs = centres[:, 0] + 1j * centres[:, 1] + np.outer(_DISCS, np.exp(1j * headings))
        sweeps.append(discs.ravel() - complex(*turns[0].path[0][:2]))
    points = np.concatenate(sweeps)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    starts = np.cumsum([0, *(len(sweep) for sweep in sweeps)])
    owners = np.repeat(np.arange(len(turns)), np.diff(starts))
    lanes, station = np.array([turn.from_lane for turn in turns]), np.concatenate(stations)
    stage, z = np.concatenate(stages), np.concatenate(heights)
    touching = np.zeros((len(turns), len(turns), stage.max() + 1), dtype=np.bool_)
    for a, b in _near_pairs(x, y):
        i, j = owners[a], owners[b]
        # Cars from one lane follow each other, which is enough unless their paths recross.
        foes = (lanes[i] != lanes[j]) | (np.abs(station[a] - station[b]) > SPACING - _SAMPLING)
        foes &= (i != j) & (np.abs(z[a] - z[b]) < HEADROOM)
        i, j = i[foes], j[foes]
        touching[i, j, stage[a[foes]]] = touching[j, i, stage[b[foes]]] = True
    passed = touching.shape[2] - touching[..., ::-1].argmax(axis=2)
    return [
        {j: int(row[j]) * stride - HALF_CAR for j in np.flatnonzero(pairs.any(axis=1)).tolist()}
        for row, pairs, stride in zip(passed, touching, strides, strict=True)
    ]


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
