"""From the cars' marks to their poses: at once for a game, and afterwards for a recording."""

import math
from array import array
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
        starts = _starts(paths)
        pieces = np.searchsorted(paths.starts, starts, side="right") - 1
        ends = np.minimum(np.append(starts[1:], np.inf), (paths.starts + paths.lengths)[pieces])
        middles, curvatures = (starts + ends) / 2.0, paths.curvatures[pieces]
        positions, headings, pitches = paths.poses(middles)
        headings = _wrapped(headings)
        bent = np.abs(curvatures) > _STRAIGHT
        radii = np.divide(1.0, curvatures, out=np.zeros_like(middles), where=bent)
        cos, sin = np.cos(headings), np.sin(headings)
        # A line goes by its middle and its direction, and an arc by its centre and its radius.
        x, y = positions[:, 0] - radii * sin, positions[:, 1] + radii * cos
        rates = cos * ~bent, sin * ~bent, np.tan(pitches), curvatures * bent
        self._pieces = np.column_stack(
            [x, y, positions[:, 2], headings, *rates, radii, pitches, middles, ends - middles]
        )
        self._bounds = np.where(starts == paths.starts[pieces], paths.bounds[pieces], starts)[1:]
        self._held = held = np.zeros((self._pieces.shape[1], cars))
        self._starts, self._rates, self._by_car = held[:4], held[4:8], held.T
        self._radii, self._pitches, self._middles, self._reaches = held[8:]
        self._reaches -= 1.0
        # A call is all overhead, so its working arrays are made once.
        self._values = values = np.zeros((4, cars))
        self._x, self._y, self._z, self._headings = values
        self._along, self._spare = np.zeros((2, cars))
        self._flags = np.zeros(cars, dtype=np.bool_)

    def __call__(self, fleet: Fleet, swerves: Iterable[Swerve], away: Bools | None) -> CarPoses:
        marks, speeds = fleet.marks(), fleet.speeds.copy()
        along, spare, flags = self._along, self._spare, self._flags
        np.abs(np.subtract(marks, self._middles, along), spare)
        moved = np.greater(spare, self._reaches, flags).nonzero()[0]
        if len(moved):
            self._by_car[moved] = self._pieces.take(
                self._bounds.searchsorted(marks[moved], "right"), 0
            )
            np.subtract(marks, self._middles, along)
        values = self._values
        np.add(np.multiply(self._rates, along, values), self._starts, values)
        x, y, headings = self._x, self._y, self._headings.copy()
        bent = self._radii.astype(np.bool_).nonzero()[0]
        radii, angles = self._radii[bent], headings[bent]
        x[bent] += radii * np.sin(angles)
        y[bent] -= radii * np.cos(angles)
        positions = np.empty((len(x), 3))
        positions[:, 0], positions[:, 1], positions[:, 2] = x, y, self._z
        for swerve in swerves:
            _shift(swerve, swerve.car, marks, positions, headings, speeds)
        away = None if away is None else away.copy()
        return CarPoses(positions, headings, self._pitches.copy(), speeds, away)


def _starts(paths: PathTable) -> Floats:
    """The pieces' first marks, and those where an arc passes due west and its heading wraps."""
    headings, turns = paths.poses(paths.starts)[1], paths.curvatures * paths.lengths
    to_west = (np.sign(turns) * (math.pi - headings)) % math.tau
    wraps = (to_west > 1e-6) & (to_west < np.abs(turns) - 1e-6)
    cuts = paths.starts[wraps] + to_west[wraps] / np.abs(paths.curvatures[wraps])
    return np.sort(np.concatenate([paths.starts, cuts]))


class Log:
    """What is kept of each step, from which all its poses follow."""

    def __init__(self, fleet: Fleet) -> None:
        self._states = array("d")
        self._fleet, self._state = fleet, fleet.state.data.cast("B")
        self._swerves: list[Swerve] = []
        self._absences: list[Absence] = []

    def add(self, swerves: list[Swerve], absences: list[Absence]) -> None:
        self._fleet.marks()
        self._states.frombytes(self._state)
        self._swerves += swerves
        self._absences += absences

    def poses(self, paths: PathTable) -> CarPoses:
        """With a row for each step."""
        cars = self._fleet.size
        states = np.frombuffer(self._states).reshape(-1, 2, cars)
        marks, speeds = states[:, 0].copy(), states[:, 1].copy()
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
    headings[i] = math.remainder(heading + math.atan(slope), math.tau) if slope else heading
    speeds[i] *= math.hypot(1.0, slope)


def _wrapped(headings: Floats) -> Floats:
    """From -pi to pi, in place."""
    turns = headings * (1.0 / math.tau)
    turns -= 1e-13  # Due west is always pi, however it was rounded.
    np.rint(turns, out=turns)
    turns *= math.tau
    headings -= turns
    return headings
