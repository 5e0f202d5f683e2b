"""The ground that roads and junctions cover, as faces for a mesh."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from ..arrays import Floats
from ..level import Roads, RoadType, Vec3
from . import paths
from .graph import ROAD_TYPES
from .layout import Arm, Road
from .paths import PathPoint, beside

_ROUNDING = math.radians(16.0)  # Between the points round the outside of a corner or a dead end.


@dataclass(frozen=True, eq=False, kw_only=True)
class Patch:
    """A patch of ground. Patches meet edge to edge, and faces wind anticlockwise from above."""

    kind: Literal["road", "median", "junction"]
    type: RoadType
    vertices: Floats
    """(n, 3). A road or a median alternates left and right; a junction has its middle first."""
    faces: tuple[tuple[int, ...], ...]


def road_surfaces(road: Road, roads: Roads) -> Iterator[Patch]:
    half, median = road.half_width, road.section.median / 2.0
    strips: list[tuple[Literal["road", "median"], float, float]] = [("road", -half, half)]
    if median and not road.section.one_way:
        strips = [("road", -half, -median), ("median", -median, median), ("road", median, half)]
    for type_, pieces in groupby(road.trimmed, lambda piece: roads.links[piece.link].type):
        poses = paths.drawn_poses(tuple(pieces))
        faces = tuple((i, i + 1, i + 3, i + 2) for i in range(0, 2 * len(poses) - 2, 2))
        for kind, left, right in strips:
            edges = [beside(pose, edge) for pose in poses for edge in (left, right)]
            yield Patch(kind=kind, type=type_, vertices=paths.points_of(edges), faces=faces)


def junction_surface(middle: Vec3, arms: list[Arm]) -> Patch:
    arms = sorted(arms, key=lambda arm: arm.bearing % math.tau)
    outline: list[PathPoint] = []
    for arm, following in zip(arms, [*arms[1:], arms[0]], strict=True):
        if (median := arm.link.median / 2.0) and not arm.link.one_way:
            outline += [beside(arm.mouth, median), beside(arm.mouth, -median)]
        outline += _kerb(middle, arm, following)
    count = len(outline)
    return Patch(
        kind="junction",
        type=max((arm.link.type for arm in arms), key=ROAD_TYPES.index),
        vertices=paths.points_of([(*middle, 0.0), *outline]),
        faces=tuple((0, i + 1, (i + 1) % count + 1) for i in range(count)),
    )


def _kerb(middle: Vec3, arm: Arm, following: Arm) -> list[PathPoint]:
    """From the left edge of one arm's mouth to the right edge of the next one's."""
    first, last = arm.road.half_width, following.road.half_width
    start, end = beside(arm.mouth, -first), beside(following.mouth, last)
    gap = math.tau if arm is following else (following.bearing - arm.bearing) % math.tau
    if gap < math.pi + 2.0 * _ROUNDING:
        return paths.drawn_poses(paths.connect(paths.about_turned(start), end))
    count = int((gap - math.pi) / _ROUNDING)
    rounded = [
        beside((*middle, arm.bearing + (gap - math.pi) * share), -first - (last - first) * share)
        for share in (i / count for i in range(count + 1))
    ]
    return [start, *rounded, end]
