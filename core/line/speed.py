"""The speed profile: target speeds, braking points and the lap time."""

from dataclasses import astuple, dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..level import Vehicle
from ..limits import FARTHEST
from ..track.course import Course
from ..track.geometry import TrackGeometry, require_geometry
from ..track.quads import quads_of
from ..track.route_courses import route_course

_LEAST_LIMIT = 1e-9
_BRAKING_LOSS = 0.05  # Losing less of the speed than this is a lift, and no braking point.
# Slow to fast. Red to blue through yellow keeps its order for colour-blind eyes.
_RAMP = np.array([(0.84, 0.19, 0.15), (0.99, 0.80, 0.25), (0.35, 0.80, 0.75), (0.20, 0.45, 0.95)])
_NO_SPEED = (0.6, 0.6, 0.6)


@dataclass(frozen=True, eq=False, kw_only=True)
class RouteSpeeds:
    """The path that cars drive along one route. A circuit's is closed."""

    points: Floats
    """(points, 3), from the start or the fork to the finish or the merge. They are on the road."""
    speeds: Floats
    lifts: Floats
    """How far above each point a car flies there."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SpeedProfile:
    """How fast the track's vehicle can drive the racing line."""

    speeds: Floats
    """One per gate: first the nodes', in their order. NaN for a gate on no complete route."""
    braking_points: tuple[int, ...]
    """The id of the last gate at or before each place where braking begins."""
    lap_time: float
    """A flying lap of a circuit's main route, or a sprint's from a standstill."""
    routes: tuple[RouteSpeeds, ...]
    """The main route, then each branch."""


def speed_profile(geometry: TrackGeometry) -> SpeedProfile:
    """The profile of whatever routes are complete. A track may have errors.

    A fork and a merge have the speeds of the route that the branch hangs on. A sprint's targets
    assume a flying start, because a target of zero would keep a car on the grid.
    """
    require_geometry(geometry, "find the speeds")
    topology, vehicle = geometry.topology, geometry.track.vehicle
    speeds = np.full(len(geometry.line), np.nan)
    if len(topology.main) < 2 or not _drivable(vehicle):
        return SpeedProfile(speeds=speeds, braking_points=(), lap_time=0.0, routes=())
    routes, braking, time = [], [], 0.0
    for route in range(len(topology.branches) + 1):
        course, gates, own = route_course(geometry, geometry.line, route)
        along, lifts = course.drive()
        rows, distances = course.gate_rows[own], course.gates[own]
        inner = slice(1, -1) if route else slice(None)
        speeds[rows[inner]] = np.sqrt(np.interp(distances[inner], course.along, along * along))
        if not route:
            time = float(course.times(along)[-1]) if course.closed else course.time
        places = _places(course, distances, gates.index(topology.main[0]) if course.closed else 0)
        begins = places[_braking_points(along[places], course.closed)] * course.spacing
        before = np.searchsorted(distances[1:], begins + course.spacing / 2.0)
        braking += rows[np.minimum(before, len(rows) - 1)].tolist()
        points = _on_the_road(course)
        routes.append(RouteSpeeds(points=points[places], speeds=along[places], lifts=lifts[places]))
    ids = tuple(geometry.ids[i] for i in dict.fromkeys(braking))
    return SpeedProfile(speeds=speeds, braking_points=ids, lap_time=time, routes=tuple(routes))


def speed_colours(speeds: Floats, top_speed: float) -> Floats:
    """(speeds, 3) sRGB from 0 to 1: red at a standstill, blue at top speed and grey for NaN."""
    shares = np.asarray(speeds) / (top_speed if top_speed > 0.0 else 1.0)
    stops = np.linspace(0.0, 1.0, len(_RAMP))
    colours = np.stack([np.interp(shares, stops, channel) for channel in _RAMP.T], axis=-1)
    return np.where(np.isnan(colours), _NO_SPEED, colours)


def _places(course: Course, gates: Floats, start: int) -> Ints:
    """The course's places along a route with these gates. A lap begins at the `start` gate."""
    first, last = np.rint(gates[[start, -1]] / course.spacing).astype(np.int64).tolist()
    if course.closed:
        lap: Ints = np.arange(first, first + last + 1) % last
        return lap
    return np.arange(first, last + 1)


def _on_the_road(course: Course) -> Floats:
    points = np.column_stack([course.places, course.heights])
    if np.ptp(course.heights):
        points[:, 2] = quads_of(course.layout).heights(course.under, points)
    return points


def _drivable(vehicle: Vehicle) -> bool:
    return all(_LEAST_LIMIT < each <= FARTHEST for each in astuple(vehicle))


def _braking_points(speeds: Floats, closed: bool) -> Ints:
    """The place at which each real loss of speed begins."""
    count = len(speeds) - 1
    # From its slowest place, no stretch of braking runs over a closed path's seam.
    first = int(np.argmin(speeds)) if closed else 0
    order = (np.arange(count + 1) + first) % (count if closed else count + 1)
    ordered = speeds[order]
    slowing = np.concatenate([[False], np.diff(ordered) < 0.0, [False]])
    starts, ends = np.flatnonzero(slowing[1:] != slowing[:-1]).reshape(-1, 2).T
    real = ordered[ends] < (1.0 - _BRAKING_LOSS) * ordered[starts]
    return np.sort(order[starts[real]])
