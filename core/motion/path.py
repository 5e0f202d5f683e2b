"""From the racing line's points on the gates to the path that a car drives through them.

A race magnifies the last digit of everything here. So the input is snapped to a grid, and after
that there is only arithmetic that every version of numpy rounds alike: no trigonometry, no `hypot`
and no pairwise sums.
"""

import math

import numpy as np

from ..arrays import Floats, Ints, cross, dot, running_total
from ..level import Vehicle
from .arcs import Arcs
from .points import evened, lengths, rows_of
from .rules import tightest_curvature
from .steadying import steadied
from .widening import EDGE_MARGIN, opened, round_the_apexes

_STRAIGHT = 2e-4  # The sine of a turn that is no corner.
_APEX_MARGIN = 0.75  # In car widths, from the inner edge to a car that is rounding a corner.
_DEEPEST_CUT = 2.0  # In car widths, from a corner of the line to the arc that rounds it.
_LEAST_CUT = 0.15
_FREE_SWING = 0.3  # In car widths: how far a line in the middle swings out for a corner.
_SWING_MARGIN = 0.65  # The same, from the outer edge to a car that has swung out.
_SWING_ROUNDS = 3
_CROSSING_ROUNDS = 2
_GLANCING = 0.3  # The sine of the least angle at which a path can be said to cross a gate.
_WIDEST_WOBBLE = 7.0  # In car widths, for a road that is wider than that.
_LEEWAY = (0.08, 0.4)  # In car widths: how far steadying moves a path at an edge, and in the open.
_SPARE_LOCK = 1.25  # The tightest arc's radius, in turning radii.
_SPACING = 0.3  # In car lengths.
_MANY_GATES, _MANY_POINTS = 400, 1500  # Thinning begins here,
_THINNEST = 3.5  # and goes up to this many times the spacing.
_MOST_POINTS = 200_000
_SMOOTHING_PASSES = 4
_SHARP = 0.25  # The sine of a turn that is rounded by itself, however close the next one is.


def rounded_line(
    left: Floats,
    right: Floats,
    line: Floats,
    vehicle: Vehicle,
    width: float,
    *,
    curved: bool,
    thinned: bool,
) -> tuple[Floats, float, Floats]:
    """Evenly spaced XY points, their spacing, and how far along them each gate is.

    `width` is the road's usual one. A `curved` track has derived gates, so many of them can lie
    within one car's length. A long path that is `thinned` has fewer points: enough to time it,
    though not to steer by.
    """
    radius = _SPARE_LOCK / tightest_curvature(vehicle)
    corners, rooms = _within_the_road(left, right, line, vehicle, radius)
    kept = _corner_rows(corners, 0.8 * vehicle.length, curved)
    arcs = _arcs_through(corners, left - right, rooms, kept, vehicle.width, radius)
    straight = running_total(lengths(np.diff(corners, axis=0)))
    gates = np.interp(straight, straight[kept], arcs.middles)

    fine = _SPACING * vehicle.length
    plenty = min(len(corners) / _MANY_GATES, arcs.length / (fine * _MANY_POINTS), _THINNEST)
    spacing = fine * max(plenty, 1.0) if thinned else fine
    count = min(max(math.ceil(arcs.length / spacing), 4), _MOST_POINTS)
    spacing = arcs.length / count
    along = np.arange(count + 1) * spacing
    spare = np.interp(along, gates, rooms.min(axis=0)) / vehicle.width - _APEX_MARGIN
    leeway = np.clip(spare, *_LEEWAY) * vehicle.width
    width = min(width, _WIDEST_WOBBLE * vehicle.width)
    points, spacing, gates = evened(steadied(arcs.at(along), spacing, width, leeway), along, gates)
    # No wheel turns at once from straight ahead to an arc. The blur is as long at any spacing.
    share = min(fine / spacing, 1.0) * min(fine / spacing, 1.0) / 4.0
    for _ in range(_SMOOTHING_PASSES):
        points[1:-1] += (points[:-2] + points[2:] - 2.0 * points[1:-1]) * share
    gates = _crossings(points, spacing, gates, left, right)
    if curved:
        points, spacing, gates = round_the_apexes(points, spacing, gates, left, right, vehicle)
    if arcs.tightest < 1.5 * radius or curved:
        return opened(points, spacing, gates, vehicle)
    return points, spacing, gates


def _crossings(points: Floats, spacing: float, near: Floats, left: Floats, right: Floats) -> Floats:
    """How far along the points each gate is crossed, from a distance that is near that."""
    spans, found = right - left, near
    widths = lengths(spans)
    for _ in range(_CROSSING_ROUNDS):
        rows = np.clip(found / spacing, 0.0, len(points) - 2.0).astype(np.int64)
        starts = rows_of(points, rows)
        forward = cross(spans, rows_of(points, rows + 1) - starts)
        square = forward > _GLANCING * widths * spacing
        crossed = rows + cross(spans, left - starts) / np.where(square, forward, 1.0)
        found = np.where(square, np.clip(crossed * spacing, near - widths, near + widths), near)
    found[[0, -1]] = near[[0, -1]]
    return np.maximum.accumulate(np.clip(found, near[0], near[-1]))


def _arcs_through(
    corners: Floats, gates: Floats, rooms: Floats, kept: Ints, width: float, radius: float
) -> Arcs:
    """An arc at each kept corner. `gates` point to the left, and `width` is the car's.

    An arc passes through its corner by swinging out before and after it: as far beyond the middle
    of the road as the corner is inside that. For the rest of its depth it cuts inside the corner.
    """
    points, leftward = rows_of(corners, kept), rows_of(gates, kept)
    leftward /= lengths(leftward)[:, None]
    moved, (sides, tangents) = points, _turns(points)
    # A swing carries the straights on both sides along, with all the gates on them.
    between = rooms.copy()
    between[:, kept] = np.inf
    between = np.minimum.reduceat(between, kept, axis=1)
    between[:, 1:] = np.minimum(between[:, 1:], between[:, :-1])
    own, margin = rooms.take(kept, axis=1), _SWING_MARGIN * width
    free = np.minimum(own - margin * _secants(tangents), between - margin)
    most = np.maximum(np.minimum(free, _FREE_SWING * width + np.maximum(own - own[::-1], 0.0)), 0.0)
    cuts = np.clip(own - _APEX_MARGIN * width, 0.0, _DEEPEST_CUT * width)
    for _ in range(_SWING_ROUNDS):  # A swing, to the left, changes its neighbours' turns.
        depths = _widest(moved, tangents) * (_secants(tangents) - 1.0)
        swings = np.where(sides > 0.0, -np.minimum(depths, most[1]), np.minimum(depths, most[0]))
        sides, tangents = _turns(moved := points + leftward * swings[:, None])
    depths = np.where(sides > 0.0, cuts[0] - swings, cuts[1] + swings).clip(_LEAST_CUT * width)
    radii = np.maximum(depths / np.maximum(_secants(tangents) - 1.0, 1e-12), radius)
    return Arcs(moved, tangents, np.minimum(radii, _widest(moved, tangents)))


def _widest(corners: Floats, tangents: Floats) -> Floats:
    """The radius that fits each corner. Two share their link so that their radii are equal."""
    shared = lengths(corners[1:] - corners[:-1]) / np.maximum(tangents[:-1] + tangents[1:], 1e-12)
    radii = np.zeros(len(corners))
    np.minimum(shared[:-1], shared[1:], out=radii[1:-1])
    return radii


def _turns(corners: Floats) -> tuple[Floats, Floats]:
    """At each point, the turn's sine (positive to the left) and the tangent of half of it."""
    links = corners[1:] - corners[:-1]
    links /= lengths(links)[:, None]
    sines, tangents = np.zeros((2, len(corners)))
    sines[1:-1] = cross(links[:-1], links[1:])
    tangents[1:-1] = np.abs(sines[1:-1]) / np.maximum(1.0 + dot(links[:-1], links[1:]), 1e-3)
    return sines, tangents


def _secants(tangents: Floats) -> Floats:
    return np.sqrt(1.0 + tangents * tangents)


def _within_the_road(
    left: Floats, right: Floats, line: Floats, vehicle: Vehicle, radius: float
) -> tuple[Floats, Floats]:
    """The line, moved in where a car would not fit or not turn, and its room, left and right."""
    gates = right - left
    widths = lengths(gates)
    sides, tangents = _turns((left + right) / 2.0)
    margin = EDGE_MARGIN * vehicle.width
    depths = _secants(tangents) - 1.0
    # A corner too sharp for the road is taken with a swing that runs a little wide of it.
    inside = np.minimum(margin + radius * depths, widths - margin + margin * 2.0 * depths)
    room = np.minimum(np.maximum(lengths(line - left), margin), widths - margin)
    room = np.where(sides > 0.0, np.maximum(room, inside), np.minimum(room, widths - inside))
    room = np.where(widths < 2.0 * margin, widths / 2.0, room)
    return left + gates * (room / widths)[:, None], np.stack([room, widths - room])


def _corner_rows(points: Floats, shortest: float, curved: bool) -> Ints:
    """Both ends, and the points that turn and are not too close to round one by one."""
    links = np.diff(points, axis=0)
    spans, kept = lengths(links), np.ones(len(points), np.bool_)
    # Nearly all are corners beside the point before them. Only the rest need a walk.
    sines = np.abs(cross(links[:-1], links[1:])) / (spans[:-1] * spans[1:])
    doubtful = (sines <= _STRAIGHT) | (np.maximum(spans[:-1], spans[1:]) < shortest)
    xs, ys = points.T.tolist()
    row, dropped, crowded = 0, [], _SHARP if curved else math.inf
    for first in (np.flatnonzero(doubtful) + 1).tolist():
        if first <= row:
            continue
        last_x, last_y = xs[first - 1], ys[first - 1]
        for row in range(first, len(xs) - 1):
            x, y = xs[row], ys[row]
            ax, ay, bx, by = x - last_x, y - last_y, xs[row + 1] - x, ys[row + 1] - y
            behind, ahead = math.sqrt(ax * ax + ay * ay), math.sqrt(bx * bx + by * by)
            least = _STRAIGHT if behind >= shortest or ahead >= shortest else crowded
            if abs(ax * by - ay * bx) > least * behind * ahead:
                break
            dropped.append(row)
    kept[dropped] = False
    return np.flatnonzero(kept)
