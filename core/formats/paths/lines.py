"""What our drivers would drive through one row of gates, and where two such lines agree."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Bools, Floats, dot, running_total
from ...motion.points import bearings, lengths
from ...race.run_ups import jumps_of
from ...race.ways import Roadmap
from ...scale import scale_of
from ...track.course import EXPERT, NOVICE, Course
from ...track.going import going_of
from ...track.routes import NONE
from .boosts import over_boosts

DRIVERS = (NOVICE, EXPERT)
_SPARE = 15.0  # Car lengths at each end of a line, which are rounded without what lies beyond.
_SPARE_GATES = 3  # Where gates are far apart, a corner changes the line for so many.
_FADE = 2.0  # Seconds.
# In car widths. Lines that are nearer to each other agree: close to their junction, and a fade
# away from it, since the swing out for a corner shifts the whole straight before it.
_APART = (0.1, 0.35)
_PROJECTIONS = 3


class Line:
    """Distances are measured along it. Its arrays have a row for each place of its course."""

    def __init__(self, roadmap: Roadmap, gates: list[int]) -> None:
        """A sprint's line has a run-out if it reaches the last gate."""
        geometry, vehicle = roadmap.geometry, roadmap.vehicle
        self.gates, self.stops = gates, geometry.topology.next[gates[-1]] == NONE
        self.course = course = Course(geometry, roadmap.line, gates, roadmap.run_out * self.stops)
        self.places, self.curvatures = over_boosts(course)
        self.directions, _ = bearings(self.places)
        # A course's own distances are a few percent long in a tight bend.
        self.along = running_total(lengths(np.diff(self.places, axis=0)))
        self.marks: list[float] = np.interp(course.gates, course.along, self.along).tolist()
        """The distance of each gate."""
        self.length = float(self.along[-1])
        self.squares = np.square([course.targets(each) for each in DRIVERS])
        """(2, places): the speeds of a novice and of an expert, squared."""
        if self.stops:
            left = np.maximum(self.length - self.along - vehicle.length, 0.0)
            self.squares = np.minimum(self.squares, 2.0 * roadmap.gentle_braking * left)
        self.needed = np.zeros_like(course.along)
        """The square of the speed that the next jump needs there."""
        for jump in jumps_of(course, self.squares[0], going_of(geometry).grips[course.under]):
            rows = slice(*np.searchsorted(course.along, (jump.start, jump.end)))
            self.needed[rows] = [jump.needed(each) for each in course.along[rows].tolist()]

    def at(self, values: Floats, distances: ArrayLike) -> Floats:
        """One of its arrays, at those distances."""
        wanted, along = np.asarray(distances, np.float64), self.along
        if values.ndim == 1:
            return np.asarray(np.interp(wanted, along, values))
        return np.stack([np.interp(wanted, along, each) for each in values.T], axis=-1)

    def fade(self, distance: float) -> float:
        """How far it takes there to move gently onto a line that agrees with it."""
        length = self.course.vehicle.length
        speed = math.sqrt(self.at(self.squares[1], distance))
        return _FADE * scale_of(length).seconds * speed + length

    def find(self, places: Floats, near: Floats) -> Floats:
        """The distances beside some places, from distances that are near those."""
        for _ in range(_PROJECTIONS):
            offsets = places - self.at(self.places, near)
            ahead = dot(offsets, self.at(self.directions, near))
            near = np.clip(near + ahead, 0.0, self.length)
        return near


class Overlap:
    """A line and another, on the run of gates that they share round one gate."""

    def __init__(self, line: Line, gate: int, other: Line, others_gate: int) -> None:
        """`gate` and `others_gate` are where that one comes in each line's gates."""
        self.line, self.other, self.gate, self.others_gate = line, other, gate, others_gate
        back = _in_common(line.gates[gate::-1], other.gates[others_gate::-1]) - 1
        on = _in_common(line.gates[gate:], other.gates[others_gate:])
        self._marks = np.array(line.marks[gate - back : gate + on])
        self._shifts = other.marks[others_gate - back : others_gate + on] - self._marks

    def onto(self, distances: ArrayLike) -> Floats:
        """The other's distances beside those of the line."""
        own = np.asarray(distances, np.float64)
        near = own + np.interp(own, self._marks, self._shifts)
        return self.other.find(self.line.at(self.line.places, own), near)

    def back(self, place: Floats, others_distance: float) -> float:
        """The line's distance beside a place on the other."""
        shift = np.interp(others_distance, self._marks + self._shifts, self._shifts)
        return float(self.line.find(place, np.asarray(others_distance - shift)))

    def parting(self, first: float, last: float) -> float:
        """The first of these distances at which the two differ, in place or in braking."""
        distances, beside, differ = self._compare(first, last)
        slack = 2.0 * self.line.course.vehicle.grip * self.line.course.spacing
        own, others = self.line.at(self.line.squares.T, distances), self.other.squares.T
        others = self.other.at(others, beside)
        # Where both speed up, the difference comes from what lies before one of the lines.
        braking = np.diff(np.minimum(own, others), axis=0, append=-math.inf) < 0.0
        differ |= (braking & (np.abs(own - others) > slack)).any(axis=1)
        return float(distances[differ.argmax()]) if differ.any() else last

    def joining(self, first: float, last: float) -> float:
        """The last of these distances at which the two lie apart."""
        distances, _, differ = self._compare(first, last)
        return float(distances[differ][-1]) if differ.any() else first

    def _compare(self, first: float, last: float) -> tuple[Floats, Floats, Bools]:
        course = self.line.course
        distances = np.append(np.arange(first, last, course.spacing), last)
        beside = self.onto(distances)
        gaps = self.line.at(self.line.places, distances) - self.other.at(self.other.places, beside)
        junction = self.line.marks[self.gate]
        apart = np.where(np.abs(distances - junction) < self.line.fade(junction), *_APART)
        return distances, beside, lengths(gaps) > apart * course.vehicle.width


def _in_common(gates: list[int], others: list[int]) -> int:
    pairs = enumerate(zip(gates, others, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(gates), len(others)))


def beyond(roadmap: Roadmap, gate: int, onward: list[int]) -> list[int]:
    """The gates that follow one by `onward`, until they are well out of a driver's sight."""
    gates, spare = [gate], _SPARE_GATES
    left = roadmap.sight + _SPARE * roadmap.vehicle.length
    while spare and onward[gates[-1]] != NONE:
        spare -= left <= 0.0
        gates.append(onward[gates[-1]])
        left -= roadmap.span(gates[-2], gates[-1])
    return gates[1:]
