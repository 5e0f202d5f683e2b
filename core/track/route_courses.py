"""The course on which each route of a track is timed."""

import math

import numpy as np

from ..arrays import Floats, dot
from .course import Course
from .layout import Layout
from .routes import NONE

_ASKEW = np.array([0.96, 0.28])  # No straight that is drawn on a grid is square to it.


def route_course(layout: Layout, line: Floats, route: int) -> tuple[Course, list[int], slice]:
    """A route's course, and its `route_gates`. The main route is 0."""
    gates, own = route_gates(layout, route)
    closed = layout.topology.closed and not route
    return Course(layout, line, gates, closed=closed, thinned=True), gates, own


def route_gates(layout: Layout, route: int) -> tuple[list[int], slice]:
    """The gates that decide a route's speeds, and its own part of those."""
    topology = layout.topology
    if route:
        path = topology.branches[route - 1]
        before = _beyond(layout, path[0], topology.prev)
        gates = [*before[::-1], *path, *_beyond(layout, path[-1], topology.next)]
        return gates, slice(len(before), len(before) + len(path))
    gates = topology.main
    if topology.closed:
        # From a gate that the shape decides, so that moving the start line changes no speed.
        first = int(dot(layout.centres, _ASKEW)[layout.sectors.source[: len(gates)]].argmin())
        gates = gates[first:] + gates[: first + 1]
    return gates, slice(0, len(gates))


def _beyond(layout: Layout, gate: int, onward: list[int]) -> list[int]:
    """The gates after one, as far as a car needs to reach its top speed or to stop from it."""
    vehicle = layout.track.vehicle
    gentlest = min(vehicle.acceleration, vehicle.braking, vehicle.grip)
    left = min(vehicle.top_speed * vehicle.top_speed / (2.0 * gentlest), layout.length)
    gates = [gate]
    while (
        onward[gates[-1]] != NONE and (left > 0.0 or len(gates) < 4) and len(gates) <= len(onward)
    ):
        gates.append(onward[gates[-1]])
        left -= math.dist(layout.centres[gates[-2], :2], layout.centres[gates[-1], :2])
    return gates[1:]
