"""The ground that roads and junctions cover, as a mesh for each piece."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, cross, norm, running_total
from ..level import Roads, RoadType, Vec3
from ..materials import ASPHALT, DIRT, MEDIAN
from ..mesh import Mesh, plan_uvs
from . import paths
from .graph import ROAD_TYPES
from .layout import Arm, Road
from .paths import PathPoint, beside

_ROUNDING = math.radians(16.0)  # Between the points round the outside of a corner or a dead end.

_Kind = Literal["road", "median", "junction"]


@dataclass(frozen=True, eq=False, kw_only=True)
class RoadSurface(Mesh):
    """A piece of ground that faces up, and meets its neighbours edge to edge.

    The vertices of a road or a median alternate left and right; a junction has its middle first.
    """

    kind: _Kind
    type: RoadType


def road_surfaces(road: Road, roads: Roads) -> Iterator[RoadSurface]:
    """U runs across from 0 to 1 and V along, in widths."""
    half, median = road.half_width, road.section.median / 2.0
    strips: list[tuple[_Kind, float, float]] = [("road", -half, half)]
    if median and not road.section.one_way:
        strips = [("road", -half, -median), ("median", -median, median), ("road", median, half)]
    for type_, pieces in groupby(road.trimmed, lambda piece: roads.links[piece.link].type):
        points = paths.drawn_points(tuple(pieces))
        faces = np.add.outer(2 * np.arange(len(points) - 1), (0, 1, 3, 2))
        for kind, left, right in strips:
            edges = [beside(point, edge) for point in points for edge in (left, right)]
            vertices = paths.positions_of(edges)
            yield _surface(kind, type_, vertices, _strip_uvs(vertices), faces)


class Kerb(NamedTuple):
    """An edge of a junction's ground, which lies to its left."""

    points: Floats
    """(n, 3), from one road's mouth to the next. Round an island, the last repeats the first."""
    links: tuple[int, int]
    """The places in `Roads.links` of the roads at its start and at its end."""
    island: bool = False


class Fan:
    """A junction's ground: triangles from its middle to its outline, made on demand."""

    def __init__(self, middle: Vec3, arms: list[Arm]) -> None:
        self._middle, self._arms = middle, arms

    @cached_property
    def surface(self) -> RoadSurface:
        return _junction_surface(self._middle, self._arms)

    @cached_property
    def kerbs(self) -> list[Kerb]:
        arms = sorted(self._arms, key=lambda arm: arm.bearing % math.tau)
        return [
            Kerb(
                paths.positions_of(_kerb(self._middle, a, b)),
                (a.outward[0].link, b.outward[0].link),
            )
            for a, b in zip(arms, [*arms[1:], arms[0]], strict=True)
        ]

    @cached_property
    def level(self) -> bool:
        return all(abs(arm.mouth[2] - self._middle[2]) < paths.TINY for arm in self._arms)

    def heights(self, points: Floats) -> Floats:
        """Of its top, at XY points in any shape. NaN beside it."""
        triangles = self.surface.vertices[self.surface.corners].reshape(-1, 3, 3)
        a, b, c = (triangles[:, i, :2] - points[..., None, :] for i in range(3))
        areas = np.stack([cross(b, c), cross(c, a), cross(a, b)], axis=-1)
        total = areas.sum(axis=-1)
        inside = (areas >= -1e-9).all(axis=-1) & (total > 1e-9)
        heights = (areas * triangles[:, :, 2]).sum(axis=-1) / np.where(inside, total, np.nan)
        top: Floats = np.fmax.reduce(heights, axis=-1)
        return top


def _junction_surface(middle: Vec3, arms: list[Arm]) -> RoadSurface:
    arms = sorted(arms, key=lambda arm: arm.bearing % math.tau)
    outline: list[PathPoint] = []
    for arm, following in zip(arms, [*arms[1:], arms[0]], strict=True):
        if (median := arm.link.median / 2.0) and not arm.link.one_way:
            outline += [beside(arm.mouth, median), beside(arm.mouth, -median)]
        outline += _kerb(middle, arm, following)
    faces = np.add.outer(np.arange(len(outline)), (0, 1, 2))
    faces[:, 0], faces[-1, 2] = 0, 1
    type_ = max((arm.link.type for arm in arms), key=ROAD_TYPES.index)
    vertices = paths.positions_of([(*middle, 0.0), *outline])
    return _surface("junction", type_, vertices, plan_uvs(vertices), faces)


def _surface(
    kind: _Kind, type_: RoadType, vertices: Floats, uvs: Floats, faces: Ints
) -> RoadSurface:
    """`uvs` is by vertex, and `faces` is (faces, sides)."""
    corners = faces.ravel()
    return RoadSurface(
        kind=kind,
        type=type_,
        vertices=vertices,
        corners=corners,
        uvs=uvs[corners],
        sides=np.full(len(faces), faces.shape[1]),
        slots=np.zeros(len(faces), np.int64),
        materials=(MEDIAN if kind == "median" else DIRT if type_ == "dirt" else ASPHALT,),
    )


def _strip_uvs(vertices: Floats) -> Floats:
    left, right = vertices[::2], vertices[1::2]
    width = max(float(norm(right[0] - left[0])), paths.TINY)
    uvs = np.empty((len(left), 2, 2))
    uvs[..., 0] = 0.0, 1.0
    uvs[..., 1] = running_total(norm(np.diff(left + right, axis=0)))[:, None] / 2.0 / width
    return uvs.reshape(-1, 2)


def _kerb(middle: Vec3, arm: Arm, following: Arm) -> list[PathPoint]:
    """From the left edge of one arm's mouth to the right edge of the next one's."""
    first, last = arm.road.half_width, following.road.half_width
    start, end = beside(arm.mouth, -first), beside(following.mouth, last)
    gap = math.tau if arm is following else (following.bearing - arm.bearing) % math.tau
    if gap < math.pi + 2.0 * _ROUNDING:
        return paths.drawn_points(paths.connect(paths.about_turned(start), end))
    count = int((gap - math.pi) / _ROUNDING)
    rounded = [
        beside((*middle, arm.bearing + (gap - math.pi) * share), -first - (last - first) * share)
        for share in (i / count for i in range(count + 1))
    ]
    return [start, *rounded, end]
