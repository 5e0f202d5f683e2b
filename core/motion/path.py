"""Rounding the corners of the piecewise-linear racing line, so that a car can drive it.

A race magnifies the last digit of everything here. So the input is snapped to a grid, and after
that there is only arithmetic that every version of numpy rounds alike: no trigonometry, no `hypot`
and no pairwise sums.
"""

import math

import numpy as np

from ..arrays import Floats, Ints, cross, dot, running_total
from ..level import Vehicle
from .rules import tightest_curvature

GRID = 4096.0  # Per metre.
_STRAIGHT = 2e-4  # The sine of a turn that is no corner.
_EDGE_MARGIN = 0.4  # In car widths, from the edge to a car's centre.
_APEX_MARGIN = 0.75  # The same at the inside of a corner that is being rounded.
_DEEPEST_CUT = 2.0  # In car widths, from a corner of the line to the arc that rounds it.
_LEAST_CUT = 0.15
_SPARE_LOCK = 1.25  # The tightest arc's radius, in turning radii.
_ARC_POINTS = 9
_SPACING = 0.3  # In car lengths.
_MOST_POINTS = 200_000
_SMOOTHING_PASSES = 4
_WIDENING_PASSES = 8
_CLOSE_ENOUGH = 0.2  # In car widths, by which a rounded line may miss its margin.
_SHARP = 0.25  # The sine of a turn that is rounded by itself, however close the next one is.


def snapped(values: Floats, grid: float = GRID) -> Floats:
    """The values on a grid. The odd offset keeps round numbers away from a tie."""
    on_grid: Floats = np.floor(values * grid + 0.4871) / grid
    return on_grid


def lengths(vectors: Floats) -> Floats:
    """Of the XY part, and never zero."""
    found: Floats = np.maximum(np.sqrt(dot(vectors, vectors)), 1e-9)
    return found


def rounded_line(
    left: Floats, right: Floats, line: Floats, vehicle: Vehicle, curved: bool
) -> tuple[Floats, float, Floats]:
    """Evenly spaced XY points, their spacing, and how far along them each gate is.

    A `curved` track has derived gates, so many of them can lie within one car's length.
    """
    radius = _SPARE_LOCK / tightest_curvature(vehicle)
    corners, room_left, room_right = _within_the_road(left, right, line, vehicle, radius)
    kept = _corner_rows(corners, 0.8 * vehicle.length, curved)
    sides, tangents = _turns(corners[kept])
    room = np.where(sides > 0.0, room_left[kept], room_right[kept]) / vehicle.width
    cuts = np.clip(room - _APEX_MARGIN, _LEAST_CUT, _DEEPEST_CUT) * vehicle.width
    radii = np.maximum(cuts / np.maximum(_secants(tangents) - 1.0, 1e-12), radius)
    arcs = _Arcs(corners[kept], tangents, radii)

    # The arcs are measured on a few points each, and then drawn exactly where they are wanted:
    # chords of a long arc would read as a row of bumps.
    marks = np.arange(len(kept) * _ARC_POINTS)
    shares = marks % _ARC_POINTS / (_ARC_POINTS - 1.0)
    along = running_total(lengths(np.diff(arcs.at(marks // _ARC_POINTS, shares), axis=0)))
    count = min(max(math.ceil(along[-1] / (_SPACING * vehicle.length)), 4), _MOST_POINTS)
    spacing = float(along[-1]) / count
    points = arcs.along(np.interp(np.arange(count + 1) * spacing, along, marks))
    for _ in range(_SMOOTHING_PASSES):  # No wheel turns at once from straight ahead to an arc.
        points[1:-1] = (points[:-2] + points[2:]) / 4.0 + points[1:-1] / 2.0
    straight = running_total(lengths(np.diff(corners, axis=0)))
    gates = np.interp(straight, straight[kept], along[_ARC_POINTS // 2 :: _ARC_POINTS])
    if curved:
        return _round_the_apexes(points, spacing, gates, left, right, vehicle)
    return points, spacing, gates


def _round_the_apexes(
    points: Floats, spacing: float, gates: Floats, left: Floats, right: Floats, vehicle: Vehicle
) -> tuple[Floats, float, Floats]:
    """Rounding shrinks a hairpin. Where that took the line over the inner edge, widen it again."""
    widths = lengths(right - left)
    across = (right - left) / widths[:, None]
    margins = np.minimum(_EDGE_MARGIN * vehicle.width, widths / 2.0)
    along = np.arange(len(points)) * spacing
    for passes in range(_WIDENING_PASSES):
        room = dot(_between(gates, along, points) - left, across)
        short = np.clip(room, margins, widths - margins) - room
        if np.abs(short).max() < _CLOSE_ENOUGH * vehicle.width:
            if not passes:
                return points, spacing, gates
            break
        shifts = _between(along, gates, across * short[:, None])
        for _ in range(_SMOOTHING_PASSES):
            shifts[1:-1] = (shifts[:-2] + shifts[2:]) / 4.0 + shifts[1:-1] / 2.0
        points = points + shifts
    moved = running_total(lengths(np.diff(points, axis=0)))
    spacing = float(moved[-1]) / (len(points) - 1)
    even = _between(np.arange(len(points)) * spacing, moved, points)
    return even, spacing, np.interp(gates, along, moved)


def _between(wanted: Floats, known: Floats, points: Floats) -> Floats:
    return np.stack([np.interp(wanted, known, each) for each in points.T], axis=1)


def _turns(corners: Floats) -> tuple[Floats, Floats]:
    """At each point, the turn's sine (positive to the left) and the tangent of half of it."""
    links = np.diff(corners, axis=0)
    links = links / lengths(links)[:, None]
    sines = cross(links[:-1], links[1:])
    tangents = np.abs(sines) / np.maximum(1.0 + dot(links[:-1], links[1:]), 1e-3)
    return np.pad(sines, 1), np.pad(tangents, 1)


def _secants(tangents: Floats) -> Floats:
    return np.sqrt(1.0 + tangents * tangents)


def _within_the_road(
    left: Floats, right: Floats, line: Floats, vehicle: Vehicle, radius: float
) -> tuple[Floats, Floats, Floats]:
    """The line, moved in where a car would not fit or not turn, and the room on its two sides."""
    gates = right - left
    widths = lengths(gates)
    sides, tangents = _turns((left + right) / 2.0)
    margin = _EDGE_MARGIN * vehicle.width
    inside = margin + radius * (_secants(tangents) - 1.0)
    # A corner too sharp for the road is taken with a swing that runs a little wide of it.
    inside = np.minimum(inside, widths - margin + margin * 2.0 * (_secants(tangents) - 1.0))
    least = np.where(sides > 0.0, inside, margin)
    most = widths - np.where(sides > 0.0, margin, inside)
    room = np.minimum(np.maximum(lengths(line - left), least), most)
    room = np.where(widths < 2.0 * margin, widths / 2.0, room)
    return left + gates * (room / widths)[:, None], room, widths - room


def _corner_rows(points: Floats, shortest: float, curved: bool) -> Ints:
    """Both ends, and the points that turn and are not too close to round one by one."""
    rows, places = [0], points.tolist()
    last_x, last_y = places[0]
    for row in range(1, len(places) - 1):
        (x, y), (next_x, next_y) = places[row], places[row + 1]
        ax, ay, bx, by = x - last_x, y - last_y, next_x - x, next_y - y
        behind, ahead = math.sqrt(ax * ax + ay * ay), math.sqrt(bx * bx + by * by)
        least = _STRAIGHT if max(behind, ahead) >= shortest else _SHARP if curved else math.inf
        if abs(ax * by - ay * bx) > least * behind * ahead:
            rows.append(row)
            last_x, last_y = x, y
    return np.array([*rows, len(places) - 1], dtype=np.int64)


class _Arcs:
    """A circular arc at each corner, as wide as its radius and its links allow."""

    def __init__(self, corners: Floats, tangents: Floats, radii: Floats) -> None:
        links = np.diff(corners, axis=0)
        spans = lengths(links)
        # Two corners share the link between them so that their radii are the same.
        widest = spans / np.maximum(tangents[:-1] + tangents[1:], 1e-12)
        radii = np.minimum(radii, np.minimum(np.pad(widest, (1, 0)), np.pad(widest, (0, 1))))
        reach = (radii * tangents)[:, None]
        units = links / spans[:, None]
        self._corners = corners
        self._starts = -np.pad(units, ((1, 0), (0, 0))) * reach
        self._ends = np.pad(units, ((0, 1), (0, 0))) * reach
        self._weights = 1.0 / _secants(tangents)  # These make rational Bézier curves circles.

    def at(self, rows: Ints, shares: Floats) -> Floats:
        """The points at those shares, from 0 to 1, of those arcs."""
        first, last = (1.0 - shares) * (1.0 - shares), shares * shares
        total = first + last + 2.0 * shares * (1.0 - shares) * self._weights[rows]
        offsets = first[:, None] * self._starts[rows] + last[:, None] * self._ends[rows]
        points: Floats = self._corners[rows] + offsets / total[:, None]
        return points

    def along(self, marks: Floats) -> Floats:
        """Points by mark: each arc has `_ARC_POINTS`, and a straight leads to the next arc's."""
        rows = (marks // _ARC_POINTS).astype(np.int64)
        steps = marks - rows * _ARC_POINTS
        on_arc = self.at(rows, np.minimum(steps / (_ARC_POINTS - 1.0), 1.0))
        following = np.minimum(rows + 1, len(self._corners) - 1)
        straight = self._corners[following] + self._starts[following] - on_arc
        points: Floats = on_arc + straight * np.maximum(steps - (_ARC_POINTS - 1.0), 0.0)[:, None]
        return points
