"""Where each of a junction's roads has parted from the others, so that its lanes can begin."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from . import paths
from .crossings import HEADROOM, SEAM
from .driving import SPACING
from .junctions import Junction
from .layout import Arm, corner_setback, set_back
from .strips import Line, Strips

_ACUTE = math.radians(60.0)
_STEP, _WINDOW = 0.5, 64  # Metres between the tries for a mouth, and tries in a batch.
_CLEAR_RUN = 14  # So many tries in a row must be clear: a kerb, and a waiting car.
_FARTHEST_MOUTH = 500.0
_SPOKES = 16  # The strips that stand for the round ground at a dead end or outside a corner.
_ROUNDS = 3

_Strip = tuple[Line, float]


def part(junction: Junction) -> None:
    """Find how far along each arm its edges have parted from those of all the other roads."""
    arms = junction.arms
    if junction.overfull or not arms:
        return
    if junction.single:
        set_back(arms)
        if not _may_meet_again(arms):
            return
    roads = [(Line(_own_part(arm, junction)), arm.road.half_width) for arm in arms]
    inner = [(Line(road.centre), road.half_width) for road in junction.inner]
    strips = Strips(roads + inner)
    for i, arm in enumerate(arms):
        clear = _first_clear(*roads[i], strips, i)
        if not junction.single:
            arm.parted = max(clear, corner_setback(arm, junction.arms_at[arm.waypoint]))
        elif clear > arm.parted + 2.0 * _STEP:
            arm.parted = clear
    if not junction.single:
        inner += _round_ends(junction)
        for _ in range(_ROUNDS):
            if not _leave_ground(arms, roads, inner):
                break


def _leave_ground(arms: list[Arm], roads: list[_Strip], inner: list[_Strip]) -> bool:
    """Move each mouth past any of the junction's ground that its road comes back to."""
    reaches = [x.road.length if x.road.beyond else x.parted for x in arms]
    parts = [
        (Line(paths.between(arm.outward, 0.0, max(reach, _STEP))), arm.road.half_width)
        for arm, reach in zip(arms, reaches, strict=True)
    ]
    ground, moved = Strips(parts + inner), False
    places = np.concatenate([line.table[:, :2] for line, _ in parts + inner])
    span = float(np.hypot(*np.ptp(places, axis=0))) + max(half for _, half in parts + inner)
    for i, (arm, (line, half)) in enumerate(zip(arms, roads, strict=True)):
        tries = np.arange(arm.parted, min(line.stations[-1], span), 2.0 * _STEP)
        gaps = ground.outside(line.across(tries, half), but=i, headroom=HEADROOM)
        if len(blocked := tries[gaps.min(axis=1) < -SEAM]):
            arm.parted, moved = float(blocked[-1]) + 2.0 * _STEP, True
    return moved


def _round_ends(junction: Junction) -> Iterator[_Strip]:
    for arms in junction.arms_at.values():
        half, (x, y, z) = max(arm.road.half_width for arm in arms), arms[0].outward[0][:3]
        for i in range(_SPOKES):
            heading = arms[0].outward[0].heading + (i + 0.5) * math.tau / _SPOKES
            if all(math.cos(heading - arm.outward[0].heading) < 0.0 for arm in arms):
                spoke = paths.Piece(x, y, z, heading, half, 0.0, 0.0)
                yield Line((spoke,)), half * math.pi / _SPOKES


def _may_meet_again(arms: Sequence[Arm]) -> bool:
    """Whether two roads leave at a sharp angle, and one of them soon bends."""
    bent = [x for x in arms if len(x.outward) > 1 and x.outward[0].length < x.parted + SPACING]
    return any(
        abs(paths.wrapped(a.bearing_to(a.parted + SPACING) - b.bearing_to(b.parted))) < _ACUTE
        for a in bent
        for b in arms
        if a is not b
    )


def _own_part(arm: Arm, junction: Junction) -> paths.Path:
    """Each end of a road that comes back to the junction has half of it."""
    loops = all(each.waypoint in junction.arms_at for each in arm.road.arms)
    return paths.between(arm.outward, 0.0, min(arm.road.length / (1 + loops), _FARTHEST_MOUTH))


def _first_clear(line: Line, half_width: float, strips: Strips, own: int) -> float:
    length, first = float(line.stations[-1]), 0
    for start in range(0, int(length / _STEP) + 1, _WINDOW):
        tries = np.arange(start, min(start + _WINDOW, int(length / _STEP) + 1))
        gaps = strips.outside(line.across(tries * _STEP, half_width), but=own)
        for blocked in tries[gaps.min(axis=1) < -SEAM / 3.0].tolist():
            if blocked - first >= _CLEAR_RUN:
                break
            first = blocked + 1
        if tries[-1] - first >= _CLEAR_RUN:
            break
    return first * _STEP
