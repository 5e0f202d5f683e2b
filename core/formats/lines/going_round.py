"""Whether a drawn line is a lap. Its ends seldom meet: they stop short, or pass each other."""

import numpy as np

from ...arrays import Floats, dot, norm, running_total, unit
from .polylines import turns_between

_SAME_PLACE = 1e-3
_OVERSHOOT = 0.15  # Of the line's length.
_MERGING = 3.0  # Along the road, for each metre that the end lies to the side of the start.
_WIDEST_GAP = 0.22  # Of the line's length. A hexagon that lacks a side is within it.
_LACKING_STRAIGHT = 0.75  # The same, where the ends point at each other.
_POINTING = np.radians(50.0)
_TOUCHING = 0.75  # Widths.
_NEAR = 5.0  # Widths.
_LONGER = 1.5  # Than the longest step, for a gap that is not near.
_FACING = np.radians(140.0)  # The turns at both ends of the gap. Those of a U make 180°.
_AHEAD = 0.5  # The cosine between the way that the line ends and the way to its start.
_AGAINST = -0.5  # The cosine between two stretches that run opposite ways.
_STEEPEST = 0.25


def lap_end(points: Floats, width: float) -> int:
    """How many of the points come before the line is back at its start: all, if it never is."""
    steps = np.diff(points, axis=0)
    lengths = norm(steps)
    covered = running_total(lengths)
    if len(points) < 4 or not covered[-1]:
        return len(points)
    reach = max(min(width, covered[-1] / 20.0), _SAME_PLACE)
    shares = dot(points[0] - points[:-1], steps) / np.maximum(lengths**2, 1e-18)
    nearest = points[:-1] + steps * np.clip(shares, 0.0, 1.0)[:, None]
    misses = np.linalg.norm(nearest - points[0], axis=1)
    passing = (covered[:-1] + lengths * shares >= (1.0 - _OVERSHOOT) * covered[-1]) & (
        dot(unit(steps), _leaving(points, reach)) > _AGAINST
    )
    misses[~passing | (lengths == 0.0)] = np.inf
    step = int(misses.argmin())
    if misses[step] > reach or (step == len(steps) - 1 and shares[step] < 0.0):
        return len(points)
    short = lengths[step] * (shares[step] - 1.0)
    if step == len(steps) - 1 and short > max(_AHEAD * misses[step], _SAME_PLACE):
        return len(points)  # It stops before the start, and heads for it.
    # Points close to the start would make the closing step a jog to the side.
    station = covered[step] + lengths[step] * shares[step]
    room = max(_MERGING * misses[step], _SAME_PLACE)
    return max(int(np.searchsorted(covered, station - room)), 3)


def goes_round(points: Floats, width: float) -> bool:
    """Whether the line is back at its start, or its ends face each other across a short gap."""
    if len(points) < 4:
        return False
    lengths, gap = norm(np.diff(points, axis=0)), points[0] - points[-1]
    total, across = lengths.sum(), float(norm(gap))
    reach = min(width, total / 20.0)
    if lap_end(points, width) < len(points) or np.linalg.norm(gap) <= _TOUCHING * reach:
        return True
    if across > max(_NEAR * width, _LONGER * lengths.max()) or abs(gap[2]) > _STEEPEST * across:
        return False
    ends = np.array([-_leaving(points[::-1], reach), _leaving(points, reach)])
    turns = np.abs(turns_between(ends, gap)).sum()
    widest = _LACKING_STRAIGHT if turns <= _POINTING else _WIDEST_GAP
    return bool(turns <= _FACING and across <= widest * total)


def _leaving(points: Floats, reach: float) -> Floats:
    """The way that the line sets off, whatever repeats and kinks it begins with."""
    spans = points - points[0]
    return unit(spans[(norm(spans) > reach / 2.0).argmax()])
