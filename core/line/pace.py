"""How fast a car can take one polyline, in plan: the model behind every speed and lap time."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, cross, dot, norm, running_total
from ..level import Vehicle

_LONGEST_STEP = 8.0  # m. A longer link is sampled, since a car speeds up and brakes along it.
_ROUNDING = 2.0  # m. The most that a car passes inside a corner of the polyline.
_MOST_STEPS = 256  # Per link, so that a node dragged to the horizon costs nothing.
_SAME_PLACE = 1e-6  # m.


@dataclass(frozen=True, eq=False, kw_only=True)
class Samples:
    """A polyline cut into short steps. A closed one ends with a repeat of its first sample."""

    distances: Floats
    curvatures: Floats
    """1/m, positive to the left."""
    rows: Ints
    """The sample at each of the polyline's points."""
    closed: bool


def sample_path(points: Floats, vehicle: Vehicle, closed: bool) -> Samples:
    """`points` has at least one row, and a closed path's last row repeats its first."""
    links = np.diff(points[:, :2], axis=0)
    lengths = norm(links)
    along = running_total(lengths)
    pieces = np.clip(np.ceil(lengths / _LONGEST_STEP), 1, _MOST_STEPS).astype(np.int64)
    rows = np.concatenate([[0], np.cumsum(pieces)])
    distances = np.interp(np.arange(rows[-1] + 1), rows, along)
    real = lengths > _SAME_PLACE
    if np.count_nonzero(real) < 2:
        curvatures = np.zeros_like(distances)
    else:
        curvatures = _curvatures(links[real], distances, vehicle.wheelbase, closed)
    return Samples(distances=distances, curvatures=curvatures, rows=rows, closed=closed)


def _curvatures(links: Floats, distances: Floats, wheelbase: float, closed: bool) -> Floats:
    """The heading's change over a wheelbase, with each corner's turn spread along an arc.

    The arc reaches to the middle of both links, which is exact for points on a circle. Between
    far-apart points that would leave the road, so there it is as short as `_ROUNDING` demands.
    """
    lengths = norm(links)
    origin = 0.0
    if closed:
        # Enough of the lap's other end to cover a wheelbase on both sides of the seam.
        extra = min(len(links), 2 + int(wheelbase / lengths.min()))
        order = np.arange(-extra, len(links) + extra) % len(links)
        origin = -float(lengths[-extra:].sum())
        links, lengths = links[order], lengths[order]
    turns = np.arctan2(cross(links[:-1], links[1:]), dot(links[:-1], links[1:]))
    corners = origin + np.cumsum(lengths[:-1])
    reach = arc_reach(turns)
    before, after = np.minimum(lengths[:-1] / 2.0, reach), np.minimum(lengths[1:] / 2.0, reach)
    knots = np.stack([corners - before, corners + after], axis=1).ravel()
    headings = np.repeat(running_total(turns), 2)[1:-1]
    ahead = np.interp(distances + wheelbase / 2.0, knots, headings)
    behind = np.interp(distances - wheelbase / 2.0, knots, headings)
    curvatures: Floats = (ahead - behind) / wheelbase
    return curvatures


def arc_reach(turns: Floats) -> Floats:
    """How far along its links the arc that rounds each corner may begin and end."""
    reach: Floats = _ROUNDING / np.maximum(np.tan(np.abs(turns) / 4.0), 1e-12)
    return reach


def traction(vehicle: Vehicle) -> tuple[float, float]:
    """What the tyres give in a straight line, in m/s²: to speed up, and to slow down."""
    return (
        min(vehicle.grip, max(vehicle.acceleration, vehicle.braking)),
        min(vehicle.grip, vehicle.braking),
    )


def fastest(
    samples: Samples, vehicle: Vehicle, first: float = math.inf, last: float = math.inf
) -> Floats:
    """The highest speed at each sample. `first` and `last` cap those at an open path's ends."""
    demand = np.abs(samples.curvatures) / vehicle.grip  # Times speed², the share of grip in use.
    limits = 1.0 / np.maximum(demand, vehicle.top_speed**-2.0)
    steps = np.diff(samples.distances)
    slowest = 0
    if samples.closed and len(steps):
        # Nothing holds a car below the limit of the slowest corner, so one sweep from it is exact.
        slowest = int(np.argmin(limits[:-1]))
        order = (np.arange(len(limits)) + slowest) % len(steps)
        demand, limits, steps = demand[order], limits[order], steps[order[:-1]]
    else:
        limits[0], limits[-1] = min(limits[0], first**2), min(limits[-1], last**2)
    drive, brake = traction(vehicle)
    shares, spans = demand.tolist(), (2.0 * steps).tolist()
    squares = _sweep(limits.tolist(), shares, spans, drive, vehicle.acceleration)
    squares = _sweep(squares[::-1], shares[::-1], spans[::-1], brake, brake)
    speeds: Floats = np.sqrt(squares[::-1])
    if slowest:
        speeds = speeds[(np.arange(len(speeds)) - slowest) % len(steps)]
    return speeds


def _sweep(
    limits: list[float], shares: list[float], spans: list[float], tyres: float, most: float
) -> list[float]:
    """Speeds squared, gaining on each step what the friction ellipse leaves, up to `most`."""
    square = limits[0]
    squares = [square]
    for limit, share, span in zip(limits[1:], shares, spans, strict=False):
        if square < limit:
            used = square * share
            if used < 1.0:
                gain = tyres * math.sqrt(1.0 - used * used)
                square += span * (gain if gain < most else most)
        if square > limit:
            square = limit
        squares.append(square)
    return squares


def travel_time(samples: Samples, speeds: Floats) -> float:
    """Seconds from the first sample to the last, at a steady acceleration within each step."""
    means = (speeds[:-1] + speeds[1:]) / 2.0
    return float(np.sum(np.diff(samples.distances) / np.where(means > 0.0, means, 1.0)))


def lap_time(samples: Samples, vehicle: Vehicle) -> float:
    """A flying lap of a closed path, or a run along an open one from a standstill."""
    return travel_time(samples, fastest(samples, vehicle, first=0.0))
