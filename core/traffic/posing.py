"""From the cars' marks to their poses: at once for a game, and afterwards for a recording."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..city.path_table import PathTable
from .fleet import Fleet
from .portals import Absence
from .queues import Swerve

_BATCH = 100_000  # Poses worked out at once, which bounds the memory.
_STRAIGHT = 1e-8  # Under this curvature, a radius would lose more to rounding than it bends.


@dataclass(frozen=True, eq=False)
class CarPoses:
    """Every car now, in the units of a `Recording`."""

    positions: Floats
    headings: Floats
    pitches: Floats
    speeds: Floats
    away: Bools | None = None
    """True for a car that has left by a portal, and is nowhere on the map. None without portals."""


class LivePoses:
    """Keeps each car's piece of path at hand, since few cars leave theirs in one step."""

    def __init__(self, paths: PathTable, cars: int) -> None:
        middles = paths.starts + paths.lengths / 2.0
        positions, headings, pitches = paths.poses(middles)
        bent = np.abs(paths.curvatures) > _STRAIGHT
        radii = np.divide(1.0, paths.curvatures, out=np.zeros_like(middles), where=bent)
        cos, sin = np.cos(headings), np.sin(headings)
        # A line goes by its middle and its direction, and an arc by its centre and its radius.
        x, y = positions[:, 0] - radii * sin, positions[:, 1] + radii * cos
        rates = cos * ~bent, sin * ~bent, np.tan(pitches), paths.curvatures
        self._pieces = np.column_stack(
            [x, y, positions[:, 2], headings, *rates, radii, pitches, middles, paths.lengths / 2.0]
        )
        self._bounds: list[float] = paths.bounds[1:].tolist()
        self._held = held = np.zeros((self._pieces.shape[1], cars))
        self._starts, self._rates, self._by_car = held[:4], held[4:8], held.T
        self._radii, self._pitches, self._middles, self._reaches = held[8:]
        self._reaches -= 1.0

    def __call__(self, fleet: Fleet, swerves: Iterable[Swerve], away: Bools | None) -> CarPoses:
        marks, speeds = fleet.marks(), fleet.speeds.copy()
        along = marks - self._middles
        if moved := (np.abs(along) > self._reaches).nonzero()[0].tolist():
            by_car, pieces, bounds, mark = self._by_car, self._pieces, self._bounds, marks.item
            for car in moved:
                by_car[car] = pieces[bisect_right(bounds, mark(car))]
            along = marks - self._middles
        values = self._rates * along
        values += self._starts
        x, y, headings = values[0], values[1], values[3]
        bent = self._radii.nonzero()[0]
        radii, angles = self._radii[bent], headings[bent]
        x[bent] += radii * np.sin(angles)
        y[bent] -= radii * np.cos(angles)
        positions = values[:3].T.copy()
        for swerve in swerves:
            _shift(swerve, swerve.car, marks, positions, headings, speeds)
        away = None if away is None else away.copy()
        return CarPoses(positions, _wrapped(headings), self._pitches.copy(), speeds, away)


class Log:
    """What is kept of each step, from which all its poses follow."""

    def __init__(self) -> None:
        self._marks, self._speeds = array("d"), array("d")
        self._swerves: list[Swerve] = []
        self._absences: list[Absence] = []

    def add(self, fleet: Fleet, swerves: list[Swerve], absences: list[Absence]) -> None:
        self._marks.frombytes(fleet.marks().tobytes())
        self._speeds.frombytes(fleet.speeds.tobytes())
        self._swerves += swerves
        self._absences += absences

    def poses(self, paths: PathTable, cars: int) -> CarPoses:
        """With a row for each step."""
        speeds = np.array(self._speeds).reshape(-1, cars)
        marks = np.array(self._marks).reshape(speeds.shape)
        positions = np.empty((*speeds.shape, 3))
        headings, pitches = np.empty_like(speeds), np.empty_like(speeds)
        batch = 1 + _BATCH // cars
        for first in range(0, len(speeds), batch):
            rows = slice(first, first + batch)
            positions[rows], headings[rows], pitches[rows] = paths.poses(marks[rows])
        for swerve in self._swerves:
            columns = [each[:, swerve.car] for each in (marks, positions, headings, speeds)]
            for row in range(len(speeds))[swerve.first_row : swerve.end_row]:
                _shift(swerve, row, *columns)
        away = np.zeros(speeds.shape, dtype=np.bool_)
        for absence in self._absences:
            away[absence.first_row : absence.end_row, absence.car] = True
        return CarPoses(positions, _wrapped(headings), pitches, speeds, away)


def _shift(
    swerve: Swerve, i: int, marks: Floats, positions: Floats, headings: Floats, speeds: Floats
) -> None:
    """Turn one pose on the car's lane into its pose beside the lane."""
    (shift, slope), heading = swerve.at(marks.item(i)), headings.item(i)
    positions[i, 0] += shift * math.sin(heading)
    positions[i, 1] -= shift * math.cos(heading)
    headings[i] = heading + math.atan(slope)
    speeds[i] *= math.hypot(1.0, slope)


def _wrapped(headings: Floats) -> Floats:
    """From -pi to pi, in place."""
    turns = headings * (1.0 / math.tau)
    turns -= 1e-13  # Due west is always pi, however it was rounded.
    np.rint(turns, out=turns)
    turns *= math.tau
    headings -= turns
    return headings
