"""Solids along the road, as meshes with UVs in metres."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Floats, Ints, rightward
from ..materials import TRACK_MATERIALS, Material, slot_of
from ..mesh import Mesh
from ..track.roadway import SPECK, Roadway
from .edges import LEFT, RIGHT, Edges, Rungs

_BOX = np.array(
    [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7], [4, 5, 6, 7], [3, 2, 1, 0]]
)


def sheet(
    edges: Edges,
    rails: Sequence[Floats],
    finish: Material | Ints,
    *,
    start: Floats | float = 0.0,
    mirrored: bool = False,
    keep: Bools | None = None,
) -> Mesh:
    """One smooth surface over rails, each a point on every rung. From left to right, it faces up.

    `finish` may be each piece's slot. U is `start` on the first rail, and V is the distance along.
    """
    exits, points = edges.exits, np.array(rails)
    slots = np.full(len(exits), slot_of(finish)) if isinstance(finish, Material) else finish
    if keep is not None:
        exits, slots = exits[keep], slots[keep]
    uvs, count = np.zeros((*points.shape[:2], 2)), points.shape[1]
    uvs[1:, :, 0] = np.cumsum(_lengths(np.diff(points, axis=0)), axis=0)
    uvs[..., 0] = (uvs[..., 0] + start) * (-1.0 if mirrored else 1.0)
    uvs[..., 1] = edges.rungs.distances
    steps = (count - 1, -1, 0, count) if mirrored else (-1, count - 1, count, 0)
    bands = len(points) - 1
    corners = np.add.outer(np.add.outer(count * np.arange(bands), exits).ravel(), steps)
    rows, uvs = np.tile(edges.rungs.rows[exits], bands), uvs.reshape(-1, 2).take(corners, axis=0)
    return _mesh(edges.road, points.reshape(-1, 3), corners, uvs, rows, np.tile(slots, bands))


def prism(
    edges: Edges, side: int, rails: Sequence[Floats], finishes: Sequence[Material | Ints]
) -> list[Mesh]:
    """A solid beside the road, with sharp edges and closed ends.

    The rails go round it outwards over its top. Each finish is for the face from one to the next,
    and the faces for which there is none are left open.
    """
    parts, start = [], _lengths(edges.rungs.points[RIGHT] - edges.rungs.points[LEFT]) / 2.0
    for inner, outer, finish in zip(rails, [*rails[1:], rails[0]], finishes, strict=False):
        parts.append(sheet(edges, (inner, outer), finish, start=start, mirrored=side == LEFT))
        start = start + _lengths(outer - inner)
    finish = finishes[-1] if isinstance(finishes[-1], Material) else finishes[-1][0]
    return [*parts, ends(edges, rails[::-1] if side == LEFT else rails, finish, 2.0 * side - 1.0)]


def ends(edges: Edges, rails: Sequence[Floats], finish: Material | int, tag: float = 0.0) -> Mesh:
    """A face at each end of each run. The rails go round clockwise, as seen from behind."""
    (firsts, lasts), points = edges.runs(), np.array(rails).swapaxes(0, 1)
    outlines = np.concatenate([points[firsts, ::-1], points[lasts]])
    rungs, rows = np.append(firsts, lasts), edges.rungs.rows[np.append(firsts + 1, lasts)]
    slot = slot_of(finish) if isinstance(finish, Material) else finish
    return _flats(edges.road, outlines, rows, edges.rungs.distances[rungs], 4.0 * tag, slot)


def boxes(
    road: Roadway, at: Rungs, centres: Floats, size: Sequence[Floats | float], finish: Material
) -> Mesh:
    """Upright and square to the road, with the middles of their tops at `centres`.

    `size` is the breadth across the road, the length along it, and the height.
    """
    across = at.outward[RIGHT] / np.maximum(_lengths(at.outward[RIGHT]), 1e-12)[:, None]
    ahead = np.column_stack([-across[:, 1], across[:, 0], across[:, 2]])
    x, y, z = (np.broadcast_to(each, len(centres))[:, None] for each in size)
    signs = (-1, -1), (1, -1), (1, 1), (-1, 1)
    tops = np.stack([centres + (i * x * across + j * y * ahead) / 2.0 for i, j in signs], axis=1)
    bottoms = tops.copy()
    bottoms[..., 2] -= z
    faces = box_faces(bottoms, tops)
    offsets = ((centres - at.points.mean(axis=0)) * across).sum(axis=1) / road.width
    tags = np.add.outer(100.0 * offsets, 8.0 + np.arange(len(_BOX))).ravel()
    rows, distances = np.repeat(at.rows, len(_BOX)), np.repeat(at.distances, len(_BOX))
    return _flats(road, faces, rows, distances, tags, slot_of(finish))


def box_faces(bottoms: Floats, tops: Floats) -> Floats:
    """(6 * boxes, 4, 3), between quads that face up, each (boxes, 4, 3)."""
    faces: Floats = np.concatenate([bottoms, tops], axis=1)[:, _BOX].reshape(-1, 4, 3)
    return faces


def _flats(
    road: Roadway, outlines: Floats, rows: Ints, distances: Floats, tags: Floats | float, slot: int
) -> Mesh:
    """Separate faces. `tags`, in road widths, tell those apart that are at one distance."""
    offsets = outlines - outlines[:, :1]
    normals = normals_of(outlines)
    level = np.column_stack([rightward(-normals), np.zeros(len(normals))])
    level[_lengths(level) <= 1e-3 * _lengths(normals)] = 1.0, 0.0, 0.0
    axes = np.stack([level, np.cross(normals, level)], axis=2)
    uvs = offsets @ (axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-30))
    uvs[..., 0] += np.reshape(tags, (-1, 1)) * road.width
    uvs[..., 1] += distances[:, None]
    corners = np.arange(uvs.size // 2).reshape(uvs.shape[:2])
    return _mesh(road, outlines.reshape(-1, 3), corners, uvs, rows, np.full(len(rows), slot))


def _mesh(
    road: Roadway, vertices: Floats, corners: Ints, uvs: Floats, rows: Ints, slots: Ints
) -> Mesh:
    """Without the faces that have no area. `corners` is (faces, sides)."""
    real = _lengths(normals_of(vertices.take(corners, axis=0))) > (10.0 * SPECK * road.width) ** 2
    if not real.all():
        corners, uvs, rows, slots = corners[real], uvs[real], rows[real], slots[real]
    used = np.bincount(corners.ravel(), None, len(vertices)) > 0
    keys, starts, lengths = (each.take(rows)[:, None] for each in road.links)
    places = np.empty((*corners.shape, 3), np.float32)
    places[..., 0], places[..., 2] = (uvs[..., 1] - starts) / lengths, keys
    places[..., 1] = 0.5 + uvs[..., 0] / road.width
    return Mesh(
        vertices=vertices.compress(used, axis=0),
        corners=(np.cumsum(used) - 1).take(corners.ravel()),
        uvs=uvs.reshape(-1, 2),
        sides=np.full(len(corners), corners.shape[1]),
        slots=slots,
        materials=TRACK_MATERIALS,
        smooth=True,
        places=places.reshape(-1, 3),
    )


def normals_of(outlines: Floats) -> Floats:
    """Each as long as twice its face's area."""
    spokes = outlines[:, 1:] - outlines[:, :1]
    normals: Floats = np.cross(spokes[:, :-1], spokes[:, 1:]).sum(axis=1)
    return normals


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return lengths
