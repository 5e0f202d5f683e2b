"""The room beside a racing line, and the two lanes in which cars go side by side.

A line that sweeps from edge to edge has room on one side at a time. So cars in company keep their
places from the *divide*: a smooth curve near the line, with room for a lane on both of its sides.
Offsets and curvatures are positive to the left.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, cross, running_total
from ..motion.points import lengths
from ..motion.rules import tightest_curvature
from ..scale import scale_of
from ..track.course import EXPERT, Course

LANE = 0.75
"""In car widths, from the divide to the middle of each lane."""

USUAL_GRIP = 12.0
"""The m/s² that the times for moving over suit. With more, a car is nimbler."""

# Seconds and speeds are those of a full-size car, and shrink with a model.
_SIDESTEP = 1.5  # m/s at which a car moves over for a road that narrows.
_LAG = 0.7  # Seconds by which a car trails a lane that moves.
_EDGE_GAP = 0.6  # In car widths, from the edge to the centre of a car that uses the whole road.
# Car lengths a second. In a slower bend, the divide changes as gently as at this pace.
_CRAWL = 3.0
_BLURS = (1.0, 0.8, 0.6, 0.5, 0.5)  # Seconds to each side, over which the divide gives way.
_OVERSHOOT = 1.6  # A blurred push falls short where it is needed most.
_SPARE_BRAKES = 0.3  # The share of its grip with which a car slows early for a tighter lane.
_CHOICE_SECONDS = 4.0  # Over which the two lanes are compared.


class Lanes(NamedTuple):
    """Each has a row for every point of a course."""

    divide: Floats
    """Its offset from the line."""
    veer: Floats
    """The change in that offset for each metre."""
    bow: Floats
    """The curvature that the divide has beyond the line's."""
    lowest: Floats
    """From the divide: where a car stays on the road, here and in time for what is ahead."""
    highest: Floats
    right_loss: Floats
    """The share of its speed squared that a car gives up in the right lane."""
    left_loss: Floats
    favour: Floats
    """The seconds that the left lane gains on the right one, in the stretch ahead."""


def lanes_of(course: Course, squares: Floats, grips: Floats) -> Lanes:
    """`squares` are an expert's speeds squared, and `grips` what the surface gives, in m/s²."""
    vehicle, spacing = course.vehicle, course.spacing
    scale, half = scale_of(vehicle.length), LANE * vehicle.width
    nimble = spacing * np.sqrt(grips / USUAL_GRIP)
    ticks = nimble / np.sqrt(squares + scale.metres)
    clock = running_total(ticks[:-1])
    right, left = _room(course, -1.0, course.right), _room(course, 1.0, course.left)

    middle = (left - right) / 2.0
    least, most = np.minimum(half - right, middle), np.maximum(left - half, middle)
    divide, crawl = np.zeros_like(clock), _CRAWL * vehicle.length / scale.seconds
    brisk = running_total((nimble / np.sqrt(squares + crawl * crawl))[:-1])
    for seconds in _BLURS:
        push = np.minimum(np.maximum(divide, least), most) - divide
        if push.any():
            reach = seconds * scale.seconds
            divide += _OVERSHOOT * _blurred(_blurred(push, brisk, reach), brisk, reach)
    veer = np.gradient(divide, spacing)
    bow = np.gradient(veer, spacing)

    allowance = running_total(np.minimum(_SIDESTEP * scale.speed * ticks, 0.3 * spacing)[:-1])
    trail = _SIDESTEP * _LAG * scale.metres
    lowest = -_in_time(np.maximum(right + divide, 0.0), allowance, trail)
    highest = _in_time(np.maximum(left - divide, 0.0), allowance, trail)

    turning = np.maximum(np.abs(course.curvatures) * squares, EXPERT.grip * grips)
    slowing = np.maximum(-np.diff(squares), 2.0 * spacing * _SPARE_BRAKES * grips[:-1])
    braking = running_total(slowing)
    losses, times = [], []
    for lane in (np.maximum(lowest, -half), np.minimum(highest, half)):
        stretch = np.maximum(1.0 - course.curvatures * (divide + lane), 0.4)
        curvatures = np.maximum(np.abs(course.curvatures / stretch + bow), 1e-9)
        caps = _least_ahead(np.minimum(squares, turning / curvatures), braking)
        losses.append(1.0 - (caps + scale.metres) / (squares + scale.metres))
        times.append(spacing * stretch / np.sqrt(caps + scale.metres))
    gained = running_total((times[0] - times[1])[:-1])
    favour = np.interp(clock + _CHOICE_SECONDS * scale.seconds, clock, gained) - gained
    return Lanes(divide, veer, bow, lowest, highest, losses[0], losses[1], favour)


def _room(course: Course, side: float, edge: Floats) -> Floats:
    """How far a car may be from the line towards one edge: 1 is the left, and -1 the right."""
    vehicle, links = course.vehicle, course.links
    runs = np.diff(edge, axis=0)[links]
    room = side * cross(runs, edge[links, :2] - course.places) / lengths(runs)
    # On the inside of a tight bend, the car's lock ends before the road does.
    radii = 1.0 / np.maximum(side * course.curvatures, 1e-6)
    room = np.minimum(room - _EDGE_GAP * vehicle.width, radii - 1.2 / tightest_curvature(vehicle))
    found: Floats = np.maximum(room, 0.0)
    return found


def _blurred(values: Floats, clock: Floats, seconds: float) -> Floats:
    """The mean over that many seconds to each side."""
    totals = running_total((values[:-1] + values[1:]) / 2.0 * np.diff(clock))
    after, before = (np.interp(clock + each, clock, totals) for each in (seconds, -seconds))
    means: Floats = (after - before) / (2.0 * seconds)
    return means


def _least_ahead(values: Floats, allowance: Floats) -> Floats:
    """The values, lowered so that they fall no faster than the allowance grows."""
    lowered: Floats = np.minimum.accumulate((values + allowance)[::-1])[::-1] - allowance
    return lowered


def _in_time(room: Floats, allowance: Floats, trail: float) -> Floats:
    eased = _least_ahead(room, allowance)
    early: Floats = np.minimum(eased, np.interp(allowance + trail, allowance, eased))
    return early
