"""Which turns of a junction cannot be driven at the same time."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Bools
from .atlas import Atlas
from .driving import CAR_LENGTH, CAR_WIDTH, CLEAR, HALF_CAR, SPACING
from .paths import Piece
from .turns import Turn

# Three discs cover a car. They are swept along each turn, from nose in to tail out.
_DISCS = np.array([-1.0, 0.0, 1.0]) * CAR_LENGTH / 3.0
_SAMPLING = 0.7
_MOST_SAMPLES = 400
_TOUCHING = 2.0 * math.hypot(CAR_LENGTH / 6.0, CAR_WIDTH / 2.0) + 0.15


class ConflictFinder:
    """Remembers each shape of junction, since a town repeats a few of them."""

    def __init__(self) -> None:
        self._known: dict[tuple[float, ...], list[list[int]]] = {}

    def among(self, turns: Sequence[Turn]) -> list[list[int]]:
        """For each turn, the places in `turns` of its foes."""
        x, y = turns[0].path[0][:2]
        shape = tuple(
            round(value, 3)
            for turn in turns
            for piece in turn.path
            for value in (piece.x - x, piece.y - y, piece.heading, piece.length, piece.turn)
        )
        if shape not in self._known:
            self._known[shape] = [np.flatnonzero(row).tolist() for row in _touching(turns)]
        return self._known[shape]


def _touching(turns: Sequence[Turn]) -> Bools:
    atlas = Atlas([(_run_up(turn), *turn.path, _run_out(turn)) for turn in turns])
    sweeps, stations = [], []
    for turn, base in zip(turns, atlas.bases, strict=True):
        length = HALF_CAR + turn.length + CLEAR
        count = min(2 + int(length / _SAMPLING), _MOST_SAMPLES)
        along = np.linspace(0.0, length, count)
        stations.append(np.tile(along, len(_DISCS)))
        centres, headings, _ = atlas.poses(base + along)
        discs = centres[:, 0] + 1j * centres[:, 1] + np.outer(_DISCS, np.exp(1j * headings))
        sweeps.append(discs.ravel() - complex(*turns[0].path[0][:2]))
    points = np.concatenate(sweeps)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    starts = np.cumsum([0, *(len(sweep) for sweep in sweeps)])
    touching = np.zeros((len(turns), len(turns)), dtype=np.bool_)
    for i in range(len(turns)):
        first, last = starts[i : i + 2]
        squares = (x[first:last, None] - x[first:]) ** 2 + (y[first:last, None] - y[first:]) ** 2
        nearest = np.minimum.reduceat(squares.min(axis=0), starts[i:-1] - first)
        touching[i, i:] = touching[i:, i] = nearest < _TOUCHING**2
        for j in range(i, len(turns)):
            if turns[j].from_lane == turns[i].from_lane:
                # Cars from one lane follow each other, which is enough unless their paths recross.
                near = squares[:, starts[j] - first : starts[j + 1] - first] < _TOUCHING**2
                apart = np.abs(stations[i][:, None] - stations[j]) > SPACING - _SAMPLING
                touching[i, j] = touching[j, i] = i != j and np.any(near & apart)
    return touching


def _run_up(turn: Turn) -> Piece:
    return Piece(*turn.path[0][:4], HALF_CAR, 0.0, 0.0).part(-1.0, 0.0)


def _run_out(turn: Turn) -> Piece:
    return Piece(*turn.path[-1].at(1.0), CLEAR, 0.0, 0.0)
