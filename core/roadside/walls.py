"""What stops a car, as lines: barriers, a bridge's parapets and a tunnel's walls."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..level import Side
from ..track.geometry import TrackGeometry
from ..track.section import BRIDGE, TUNNEL
from .assembly import has_walls, track_edges
from .barriers import barrier_runs, barrier_size
from .bridges import PARAPET
from .edges import SIDES, Edges
from .tunnels import in_portal

WallKind = Literal["barrier", "parapet", "tunnel"]


class Wall(NamedTuple):
    """An unbroken run, in driving order. One round a whole circuit ends where it began."""

    kind: WallKind
    side: Side
    """Of the road, as a driver sees it."""
    points: Floats
    """(points, 3): the foot of the face that is towards the road."""
    backs: Floats
    """The same for the face that is away from it."""
    sectors: Ints
    """The one that it stands beside, from each point to the next."""
    height: float


def wall_lines(geometry: TrackGeometry) -> list[Wall]:
    """Every wall, just where the mesh has it. So none crosses the mouth of a branch."""
    if not len(geometry.sectors) or not has_walls(geometry):
        return []
    edges = track_edges(geometry)
    road, section, walls = edges.road, edges.road.section, list[Wall]()
    for side, own, fronts in barrier_runs(edges):
        walls += _runs("barrier", own, side, fronts, *barrier_size(road))
    spans, (thickness, height) = road.spans[edges.rows], (x * road.width for x in PARAPET)
    tunnel, portal = spans == TUNNEL, in_portal(edges)
    built: tuple[tuple[WallKind, Bools, float, float], ...] = (
        ("parapet", spans == BRIDGE, thickness, height),
        ("tunnel", tunnel & ~portal, section.lining, section.headroom),
        ("tunnel", tunnel & portal, section.portal, section.headroom + section.portal),
    )
    for kind, pieces, *size in built:
        for side in SIDES:
            if (wanted := pieces & edges.free[side]).any():
                walls += _runs(kind, edges.only(wanted), side, section.shoulder, *size)
    return walls


def _runs(
    kind: WallKind, edges: Edges, side: int, out: Floats | float, thickness: float, height: float
) -> Iterator[Wall]:
    rungs = edges.rungs
    faces = np.array([rungs.beside(side, out), rungs.beside(side, out + thickness)])
    for first, last in zip(*edges.runs(), strict=True):
        kept = first + _corners(faces[:, first : last + 1], rungs.rows[first + 1 : last + 1])
        name: Side = "right" if side else "left"
        yield Wall(kind, name, faces[0, kept], faces[1, kept], rungs.rows[kept[1:]], height)


def _corners(faces: Floats, rows: Ints) -> Ints:
    """The points that a run needs. The mesh has many more along a straight sector."""
    steps = np.diff(faces, axis=1)
    steps /= np.maximum(np.sqrt((steps * steps).sum(axis=2, keepdims=True)), 1e-12)
    turns = np.abs(np.diff(steps, axis=1)).max(axis=(0, 2), initial=0.0) > 1e-6
    return np.flatnonzero(np.concatenate([[True], turns | (np.diff(rows) != 0), [True]]))
