"""How fast a car can take one polyline: the model behind every speed and lap time.

Distances and speeds are measured in plan.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, cross, dot, norm, running_total
from ..level import Vehicle
from ..scale import scale_of
from .gravity import limits

# The first two shrink with a model car.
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
    footing: Floats | None = None
    """(5, samples), as `footing` gives it for the step that leaves each. None on the level."""


def sample_path(
    points: Floats, vehicle: Vehicle, closed: bool, tilts: Floats | None = None
) -> Samples:
    """`points` has at least one row, and a closed path's last row repeats its first.

    A third column is the height. `tilts` is the road's rise per metre to the right at each point.
    """
    links = np.diff(points[:, :2], axis=0)
    lengths = norm(links)
    along = running_total(lengths)
    longest = _LONGEST_STEP * scale_of(vehicle.length).metres
    pieces = np.clip(np.ceil(lengths / longest), 1, _MOST_STEPS).astype(np.int64)
    rows = np.concatenate([[0], np.cumsum(pieces)])
    distances = np.interp(np.arange(rows[-1] + 1), rows, along)
    real = lengths > _SAME_PLACE
    if np.count_nonzero(real) < 2:
        curvatures = np.zeros_like(distances)
    else:
        curvatures = _curvatures(links[real], distances, vehicle, closed)
    rises = np.diff(points[:, 2]) if points.shape[1] > 2 else np.zeros_like(lengths)
    tilts = np.zeros(len(points)) if tilts is None else tilts
    shares = None
    if len(links) and (rises.any() or tilts.any()):
        grades = np.repeat(rises / np.maximum(lengths, _SAME_PLACE), pieces)
        grades = np.append(grades, grades[0 if closed else -1])
        shares = footing(vehicle, grades, np.interp(np.arange(len(grades)), rows, tilts))
    return Samples(
        distances=distances, curvatures=curvatures, rows=rows, closed=closed, footing=shares
    )


def footing(vehicle: Vehicle, grades: Floats, tilts: Floats) -> Floats:
    """(5, places): what the road multiplies the vehicle's limits by.

    They are its grip in a left turn and in a right turn, the two of `traction`, and its engine.
    """
    found = [limits(vehicle, *each) for each in zip(grades.tolist(), tilts.tolist(), strict=True)]
    left, right, pulls = np.array(found).T
    drive, brake = traction(vehicle)
    lengthways = 1.0 - pulls / drive, 1.0 + pulls / brake, 1.0 - pulls / vehicle.acceleration
    return np.stack([left / vehicle.grip, right / vehicle.grip, *lengthways])


def _curvatures(links: Floats, distances: Floats, vehicle: Vehicle, closed: bool) -> Floats:
    """The heading's change over a wheelbase, with each corner's turn spread along an arc.

    The arc reaches to the middle of both links, which is exact for points on a circle. Between
    far-apart points that would leave the road, so there it is as short as `_ROUNDING` demands.
    """
    lengths, wheelbase = norm(links), vehicle.wheelbase
    origin = 0.0
    if closed:
        # Enough of the lap's other end to cover a wheelbase on both sides of the seam.
        extra = min(len(links), 2 + int(wheelbase / lengths.min()))
        order = np.arange(-extra, len(links) + extra) % len(links)
        origin = -float(lengths[-extra:].sum())
        links, lengths = links[order], lengths[order]
    turns = np.arctan2(cross(links[:-1], links[1:]), dot(links[:-1], links[1:]))
    corners = origin + np.cumsum(lengths[:-1])
    reach = arc_reach(turns, vehicle)
    before, after = np.minimum(lengths[:-1] / 2.0, reach), np.minimum(lengths[1:] / 2.0, reach)
    knots = np.stack([corners - before, corners + after], axis=1).ravel()
    headings = np.repeat(running_total(turns), 2)[1:-1]
    ahead = np.interp(distances + wheelbase / 2.0, knots, headings)
    behind = np.interp(distances - wheelbase / 2.0, knots, headings)
    curvatures: Floats = (ahead - behind) / wheelbase
    return curvatures


def arc_reach(turns: Floats, vehicle: Vehicle) -> Floats:
    """How far along its links the arc that rounds each corner may begin and end."""
    rounding = _ROUNDING * scale_of(vehicle.length).metres
    reach: Floats = rounding / np.maximum(np.tan(np.abs(turns) / 4.0), 1e-12)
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
    """The highest speed at each sample. `first` and `last` cap those at an open path's ends.

    The samples may be those of a more able vehicle, of whose limits this one then uses a share.
    """
    demand = np.abs(samples.curvatures) / vehicle.grip  # Times speed², the share of grip in use.
    pedals = np.array([*traction(vehicle), vehicle.acceleration])[:, None]
    if samples.footing is not None:
        demand /= np.where(samples.curvatures > 0.0, *samples.footing[:2])
        pedals = pedals * samples.footing[2:, :-1]
    caps = 1.0 / np.maximum(demand, vehicle.top_speed**-2.0)
    steps = np.diff(samples.distances)
    slowest = 0
    if samples.closed and len(steps):
        # Nothing holds a car below the limit of the slowest corner, so one sweep from it is exact.
        slowest = int(np.argmin(caps[:-1]))
        order = (np.arange(len(caps)) + slowest) % len(steps)
        demand, caps, steps = demand[order], caps[order], steps[order[:-1]]
        pedals = np.roll(pedals, -slowest, axis=1)
    else:
        caps[0], caps[-1] = min(caps[0], first**2), min(caps[-1], last**2)
    drive, brake, engine = (
        each * len(steps) if len(each) == 1 else each for each in pedals.tolist()
    )
    shares, spans = demand.tolist(), (2.0 * steps).tolist()
    squares = _sweep(caps.tolist(), shares, spans, drive, engine)
    squares = _sweep(squares[::-1], shares[::-1], spans[::-1], brake[::-1], brake[::-1])
    speeds: Floats = np.sqrt(squares[::-1])
    if slowest:
        speeds = speeds[(np.arange(len(speeds)) - slowest) % len(steps)]
    return speeds


def _sweep(
    caps: list[float],
    shares: list[float],
    spans: list[float],
    grips: list[float],
    mosts: list[float],
) -> list[float]:
    """Speeds squared, gaining on each step what the friction ellipse leaves, up to its most."""
    square = caps[0]
    squares = [square]
    for limit, share, span, tyres, most in zip(caps[1:], shares, spans, grips, mosts, strict=False):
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
