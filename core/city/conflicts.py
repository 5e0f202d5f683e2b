"""Which turns of a junction cannot be driven at the same time."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Bools
from .atlas import Atlas
from .driving import CAR_LENGTH, CAR_WIDTH, CLEAR, HALF_CAR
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
        self._known: dict[tuple[float, ...], Bools] = {}

    def among(self, turns: Sequence[Turn]) -> list[list[int]]:
        """For each turn, the places in `turns` of its foes. Cars from one lane just follow."""
        x, y = turns[0].path[0][:2]
        shape = tuple(
            round(value, 3)
            for turn in turns
            for piece in turn.path
            for value in (piece.x - x, piece.y - y, piece.heading, piece.length, piece.turn)
        )
        if shape not in self._known:
            self._known[shape] = _touching(turns)
        return [
            [j for j, hit in enumerate(row) if hit and turns[j].from_lane != turn.from_lane]
            for turn, row in zip(turns, self._known[shape].tolist(), strict=True)
        ]


def _touching(turns: Sequence[Turn]) -> Bools:
    atlas = Atlas([(_run_up(turn), *turn.path, _run_out(turn)) for turn in turns])
    sweeps = []
    for turn, base in zip(turns, atlas.bases, strict=True):
        length = HALF_CAR + turn.length + CLEAR
        count = min(2 + int(length / _SAMPLING), _MOST_SAMPLES)
        centres, headings, _ = atlas.poses(base + np.linspace(0.0, length, count))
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
    return touching


def _run_up(turn: Turn) -> Piece:
    return Piece(*turn.path[0][:4], HALF_CAR, 0.0, 0.0).part(-1.0, 0.0)


def _run_out(turn: Turn) -> Piece:
    return Piece(*turn.path[-1].at(1.0), CLEAR, 0.0, 0.0)
