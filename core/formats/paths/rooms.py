"""Which sector is under each point of a path, and how far the road's edges are."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Bools, Floats, Ints, cross
from ...solver.corridor import to_segment
from ...track.course import Course

_FURTHER = 2.0  # How much further along a path the nearest part of an edge can be than from it.


def rooms_of(course: Course, places: Floats, distances: Floats) -> tuple[Ints, Floats]:
    """For places about that far along a course: their sectors, and (2, places) of room.

    That is the distance to the left edge and to the right one. Beyond an edge it is negative.
    """
    edges = np.stack([course.left[:, :2], course.right[:, :2]])
    own = np.searchsorted(course.gates[1:-1], distances, "right")
    links, rooms = own.copy(), _gaps(edges, own, places)
    inside = _holds(edges, own, places)
    for rows, others in _neighbours(course.gates, own, distances, rooms):
        rooms[:, rows] = np.minimum(rooms[:, rows], _gaps(edges, others, places[rows]))
        found = ~inside[rows] & _holds(edges, others, places[rows])
        links[rows[found]], inside[rows[found]] = others[found], True
    # A path that cuts across a hairpin can touch a later sector before it has left an earlier one.
    ordered = np.minimum.accumulate(links[::-1])[::-1]
    inside &= (ordered == links) | _holds(edges, ordered, places)
    links = ordered
    astray = np.flatnonzero(~inside)
    rooms[rooms[:, astray].argmin(axis=0), astray] *= -1.0
    return np.array(course.sectors)[links], rooms


def _neighbours(
    marks: Floats, links: Ints, distances: Floats, rooms: Floats
) -> Iterator[tuple[Ints, Ints]]:
    """Places, each with a link further from its own, while that could lessen its `rooms`."""
    for step in (1, -1):
        rows, others = np.arange(len(links)), links
        while len(rows):
            gaps = np.abs(marks[others + (step > 0)] - distances[rows])
            others = others + step
            near = (gaps < _FURTHER * rooms[:, rows].max(axis=0)) & (others >= 0)
            near &= others < len(marks) - 1
            rows, others = rows[near], others[near]
            yield rows, others


def _gaps(edges: Floats, links: Ints, places: Floats) -> Floats:
    return np.stack([to_segment(places, edge[links], edge[links + 1])[0] for edge in edges])


def _holds(edges: Floats, links: Ints, places: Floats) -> Bools:
    left, right = edges
    corners = np.stack([left[links], right[links], right[links + 1], left[links + 1]])
    sides = cross(np.roll(corners, -1, axis=0) - corners, places - corners)
    return np.asarray((sides >= -1e-9).all(axis=0))
