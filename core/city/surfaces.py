"""The ground that roads and junctions cover, as a mesh for each piece."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints, norm, running_total
from ..level import Roads, RoadType
from ..materials import ASPHALT, DIRT, MEDIAN
from ..mesh import Mesh, plan_uvs
from . import paths
from .layout import Road
from .paths import beside

_Kind = Literal["road", "median", "junction"]


@dataclass(frozen=True, eq=False, kw_only=True)
class RoadSurface(Mesh):
    """A piece of ground that faces up, and meets its neighbours edge to edge.

    The vertices of a road or a median alternate left and right; a junction is made of triangles.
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


def junction_surface(type_: RoadType, vertices: Floats, triangles: Ints) -> RoadSurface:
    return _surface("junction", type_, vertices, plan_uvs(vertices), triangles)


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
