"""Bending a line over the boosts that our drivers go out of their way for."""

import numpy as np

from ...arrays import Floats, rightward
from ...track.course import Course
from ...track.detours import EDGE_GAP
from .rooms import rooms_of

_BLUR = 0.08  # Of the shortest detour, to each side: how far a line that meets an edge is rounded.


def over_boosts(course: Course) -> tuple[Floats, Floats]:
    """The places of an open course and their curvatures, with its detours in them."""
    distances: list[float] = []
    offsets: list[float] = []
    for start, end, right, left in course.detours:
        if distances and distances[-1] > start:  # It goes straight from one boost to the next.
            del distances[-1], offsets[-1]
        else:
            distances.append(start)
            offsets.append(0.0)
        distances += end, 2.0 * end - start
        offsets += min(max(0.0, right), left), 0.0
    if not any(offsets):
        return course.places, course.curvatures
    knots = np.arange(len(distances), dtype=np.float64)
    shares, rows = np.modf(np.interp(course.along, distances, knots))
    shifts = np.interp(rows + shares * shares * (3.0 - 2.0 * shares), knots, offsets)

    _, rooms = rooms_of(course, course.places, course.along)
    left_room, right_room = np.maximum(rooms - EDGE_GAP * course.vehicle.width, 0.0)
    shifts = np.clip(shifts, -right_room, left_room)
    reach = int(_BLUR * min(each.end - each.start for each in course.detours) / course.spacing) + 1
    blur = np.full(2 * reach + 1, 1.0 / (2 * reach + 1))
    for _ in range(2):
        shifts = np.convolve(np.pad(shifts, reach, "edge"), blur, "valid")

    bends = np.pad(np.diff(shifts, 2), 1) / (course.spacing * course.spacing)
    stretches = np.maximum(1.0 - course.curvatures * shifts, 0.4)
    places = course.places - rightward(course.directions) * shifts[:, None]
    return places, course.curvatures / stretches + bends
