"""The area that a file was cut from: as its bounds say, or else as its contents show."""

import math
from collections.abc import Sequence

import numpy as np

from ....arrays import Floats
from ..data import MapData
from . import road_tags
from .graph import Edge, Streets

_DEGREE = 111_200.0  # Metres, roughly.
_BEYOND = 30.0  # Metres kept outside the bounds, so that a junction on them keeps its arms.
_RIM = 15.0  # Metres inside the area's edge within which a road's end is taken to be cut off.

_Box = tuple[complex, complex]
"""Its south-western corner and its north-eastern one."""


class Area:
    """It has a plane of its own, in rough metres, where a box of degrees is a rectangle."""

    def __init__(self, data: MapData, places: Floats) -> None:
        self._data, self._zero = data, places[0]
        self._metres = _DEGREE * np.array([1.0, max(math.cos(math.radians(places[0, 0])), 1e-3)])
        corners = (self.flat(np.reshape(box, (2, 2))) for box in data.bounds)
        self._boxes = [(a, b) for a, b in corners if a.real < b.real]

    def flat(self, places: Floats) -> list[complex]:
        return [complex(x, y) for y, x in self._plane(places).tolist()]

    def degrees(self, points: Sequence[complex]) -> Floats:
        places: Floats = np.array([(x.imag, x.real) for x in points]) / self._metres + self._zero
        return places

    def clip(self, streets: Streets) -> None:
        """Cuts the streets off just beyond the bounds, and marks the points that are `outer`."""
        box = _round([corner for box in self._boxes for corner in box]) if self._boxes else None
        if box and any(_within(edge, box) for edge in streets.edges):
            for edge in list(streets.edges):
                _cut(streets, edge, _grown(box, _BEYOND))
            boxes, majors_go_on = self._boxes, False
        else:
            boxes, majors_go_on = [self._touched()], True
        for point in streets.points:
            if len(point.edges) < 3:
                point.outer |= not any(_holds(_grown(box, -_RIM), point.at) for box in boxes[:100])
            if majors_go_on and len(point.edges) == 1:
                point.outer |= road_tags.is_major(point.edges[0].tags)

    def _plane(self, places: Floats) -> Floats:
        plane: Floats = ((places - self._zero + 180.0) % 360.0 - 180.0) * self._metres
        return plane

    def _touched(self) -> _Box:
        """The least box that reaches every way, since an extract keeps whole each that it touches.

        What belongs to a relation may have come with that, from anywhere.
        """
        data = self._data
        members = {
            x.id for each in data.relations.values() for x in each.members if x.kind == "way"
        }
        ways = [
            way.nodes
            for id_, way in data.ways.items()
            if len(way.nodes) and (id_ not in members or "highway" in way.tags)
        ]
        plane = self._plane(data.places(np.concatenate(ways)))
        starts = np.cumsum([0, *map(len, ways[:-1])])
        south, west = np.fmin.reduce(np.fmax.reduceat(plane, starts))
        north, east = np.fmax.reduce(np.fmin.reduceat(plane, starts))
        return complex(west, south), complex(east, north)


def _round(points: Sequence[complex]) -> _Box:
    xs, ys = [each.real for each in points], [each.imag for each in points]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def _grown(box: _Box, metres: float) -> _Box:
    return box[0] - metres * (1 + 1j), box[1] + metres * (1 + 1j)


def _holds(box: _Box, at: complex) -> bool:
    return box[0].real <= at.real <= box[1].real and box[0].imag <= at.imag <= box[1].imag


def _within(edge: Edge, box: _Box) -> tuple[float, float] | None:
    """The shares of its length between which it is in the box."""
    first, last, span = 0.0, 1.0, edge.b.at - edge.a.at
    low, high = box[0] - edge.a.at, box[1] - edge.a.at
    for step, least, most in ((span.real, low.real, high.real), (span.imag, low.imag, high.imag)):
        if step:
            enters, leaves = sorted((least / step, most / step))
            first, last = max(first, enters), min(last, leaves)
        elif not least <= 0.0 <= most:
            return None
    return (first, last) if first < last else None


def _cut(streets: Streets, edge: Edge, box: _Box) -> None:
    if not (shares := _within(edge, box)):
        streets.remove(edge)
        return
    first, last = shares
    if last < 1.0:
        edge, beyond = streets.split(edge, last).edges
        streets.remove(beyond)
    if first > 0.0:
        streets.remove(streets.split(edge, first / last).edges[0])
