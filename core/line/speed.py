"""The speed profile: target speeds, braking points and the lap time."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..errors import TrackwrightError
from ..level import Vehicle
from ..limits import FARTHEST
from ..motion.gravity import tilts_of
from ..motion.pace import Samples, fastest, lap_time, sample_path, travel_time
from ..track.geometry import TrackGeometry, require_geometry
from ..track.quads import quads_of
from ..track.routes import with_approaches

_LEAST_LIMIT = 1e-9
_BRAKING_LOSS = 0.05  # Losing less of the speed than this is a lift, and no braking point.
# Slow to fast. Red to blue through yellow keeps its order for colour-blind eyes.
_RAMP = np.array([(0.84, 0.19, 0.15), (0.99, 0.80, 0.25), (0.35, 0.80, 0.75), (0.20, 0.45, 0.95)])
_NO_SPEED = (0.6, 0.6, 0.6)


@dataclass(frozen=True, eq=False, kw_only=True)
class RouteSpeeds:
    """One route's racing line, with points added along long links. A circuit's is closed."""

    points: Floats
    """(points, 3), from the start or the fork to the finish or the merge."""
    speeds: Floats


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


def path_speeds(points: ArrayLike, vehicle: Vehicle, closed: bool) -> Floats:
    """The highest speed at each of a polyline's points, given as rows of x, y and optionally z.

    An open path is entered and left at any speed.
    """
    path = np.asarray(points, dtype=np.float64)
    if not path.size:
        return np.zeros(0)
    if path.ndim != 2 or path.shape[1] not in (2, 3) or not np.all(np.abs(path) < 1e15):
        raise TrackwrightError("A path needs rows of two or three finite coordinates.")
    if not _drivable(vehicle):
        raise TrackwrightError("The vehicle needs sizes and limits above 0.")
    samples = sample_path(np.concatenate([path, path[:1]]) if closed else path, vehicle, closed)
    return fastest(samples, vehicle)[samples.rows[: len(path)]]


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
    main = topology.main + topology.main[:1] if topology.closed else topology.main
    routes, braking, time = [], [], 0.0
    for route, path in enumerate((main, *topology.branches)):
        indices = np.array(path)
        if path is main:
            samples = _sample(geometry, indices, topology.closed)
            along = fastest(samples, vehicle)
            speeds[indices] = along[samples.rows]
            time = travel_time(samples, along) if topology.closed else lap_time(samples, vehicle)
        else:
            samples = _sample_branch(geometry, path)
            ends = np.nan_to_num(speeds[[path[0], path[-1]]], nan=vehicle.top_speed)
            along = fastest(samples, vehicle, *ends.tolist())
            speeds[indices[1:-1]] = along[samples.rows[1:-1]]
        braking += indices[_braking_points(samples, along)].tolist()
        routes.append(
            RouteSpeeds(points=_drawn(geometry, route, indices, samples.rows), speeds=along)
        )
    ids = tuple(geometry.ids[i] for i in dict.fromkeys(braking))
    return SpeedProfile(speeds=speeds, braking_points=ids, lap_time=time, routes=tuple(routes))


def speed_colours(speeds: Floats, top_speed: float) -> Floats:
    """(speeds, 3) sRGB from 0 to 1: red at a standstill, blue at top speed and grey for NaN."""
    shares = np.asarray(speeds) / (top_speed if top_speed > 0.0 else 1.0)
    stops = np.linspace(0.0, 1.0, len(_RAMP))
    colours = np.stack([np.interp(shares, stops, channel) for channel in _RAMP.T], axis=-1)
    return np.where(np.isnan(colours), _NO_SPEED, colours)


def _drawn(geometry: TrackGeometry, route: int, nodes: Ints, rows: Ints) -> Floats:
    """The racing line's points along a route, whose nodes are at those rows among them."""
    every = np.arange(rows[-1] + 1)
    x, y, _ = geometry.line[nodes].T
    columns = x, y, geometry.centres[nodes, 2]
    points = np.stack([np.interp(every, rows, each) for each in columns], axis=1)
    if geometry.sectors.tilted.any() or np.ptp(points[:, 2]):
        links = np.searchsorted(rows[1:-1], every, "right")
        sectors = np.flatnonzero(geometry.sectors.routes == route)[links]
        points[:, 2] = quads_of(geometry).heights(sectors, points)
    return points


def _drivable(vehicle: Vehicle) -> bool:
    return all(_LEAST_LIMIT < each <= FARTHEST for each in astuple(vehicle))


def _sample(geometry: TrackGeometry, gates: Ints, closed: bool) -> Samples:
    tilts = tilts_of(geometry.left[gates], geometry.right[gates])
    return sample_path(geometry.line[gates], geometry.track.vehicle, closed, tilts)


def _sample_branch(geometry: TrackGeometry, path: list[int]) -> Samples:
    """From the fork to the merge, with the turns off the road before and onto the road after."""
    nodes, own = with_approaches(geometry.topology, path)
    whole = _sample(geometry, np.array(nodes), closed=False)
    rows = whole.rows[own]
    inner = slice(rows[0], rows[-1] + 1)
    return Samples(
        distances=whole.distances[inner],
        curvatures=whole.curvatures[inner],
        rows=rows - rows[0],
        closed=False,
        footing=None if whole.footing is None else whole.footing[:, inner],
    )


def _braking_points(samples: Samples, speeds: Floats) -> list[int]:
    """The polyline's last point at or before the start of each real loss of speed."""
    count = len(speeds) - 1
    # From its slowest place, no stretch of braking runs over a closed path's seam.
    first = int(np.argmin(speeds)) if samples.closed else 0
    order = (np.arange(count + 1) + first) % (count if samples.closed else count + 1)
    ordered = speeds[order]
    slowing = np.concatenate([[False], np.diff(ordered) < 0.0, [False]])
    starts, ends = np.flatnonzero(slowing[1:] != slowing[:-1]).reshape(-1, 2).T
    real = ordered[ends] < (1.0 - _BRAKING_LOSS) * ordered[starts]
    found: list[int] = (np.searchsorted(samples.rows, order[starts[real]], "right") - 1).tolist()
    return sorted(found)
