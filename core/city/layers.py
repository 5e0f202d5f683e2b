"""Leaving one layer of faces that all look up: anything else renders black, or flickers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, cross, near_pairs, norm
from ..mesh import Mesh, joined, weld

_THIN = 5e-4  # A narrower face may turn over when its vertices are rounded.
_MOST_CUTS = 5000  # Only roads that are heaped on each other need more, and they have errors.
_MOST_PIECES = 50


def one_layer(mesh: Mesh, apart: float) -> Mesh:
    """Each triangle or quad loses what an earlier one covers, within `apart` of its height.

    A face that is folded keeps the part that looks up.
    """
    corners = mesh.starts[:, None] + np.minimum(np.arange(4), mesh.sides[:, None] - 1)
    faces = mesh.vertices[mesh.corners[corners]]
    tips = _looks_up(faces[:, [(0, 1, 2), (2, 3, 0), (1, 2, 3), (3, 0, 1)]])
    kept = np.where(mesh.sides == 3, tips[:, 0], tips.all(axis=1))
    if (folded := ~kept & (mesh.sides == 4) & tips.any(axis=1)).any():
        rows = np.dstack([faces[folded], mesh.uvs[corners[folded]]])
        halves = [
            (slot, half)
            for slot, face in zip(mesh.slots[folded].tolist(), rows, strict=True)
            for half in _unfolded(face)
        ]
        return one_layer(_with(mesh, kept, halves), apart)
    covers, sound = defaultdict(list), np.flatnonzero(kept)
    for earlier, later in islice(_overlapping(faces[sound], apart), _MOST_CUTS):
        covers[sound[later]].append(faces[sound[earlier]])
    pieces = []
    for row, others in covers.items():
        whole = np.hstack([faces[row], mesh.uvs[corners[row]]])[: mesh.sides[row]]
        parts = [whole]
        for other in others:
            if len(parts) < _MOST_PIECES:
                parts = [each for part in parts for each in _without(part, other, apart)]
        if len(parts) != 1 or parts[0] is not whole:
            kept[row] = False
            pieces += [(int(mesh.slots[row]), x) for part in parts for x in _faces_of(part)]
    return _with(mesh, kept, pieces)


def _looks_up(triangles: Floats) -> Bools:
    sides = triangles[..., (1, 2, 0), :2] - triangles[..., :2]
    up: Bools = cross(sides[..., 0, :], sides[..., 1, :]) > _THIN * norm(sides).max(axis=-1)
    return up


def _unfolded(quad: Floats) -> Floats:
    """Its two halves if both look up, or else the largest that does."""
    halves: Floats = quad[np.array([(0, 1, 2), (2, 3, 0), (1, 2, 3), (3, 0, 1)])]
    areas = cross(halves[:, 1] - halves[:, 0], halves[:, 2] - halves[:, 0])
    for pair in (halves[:2], halves[2:]):
        if _looks_up(pair).all():
            return pair
    return halves[int(areas.argmax()) :][:1]


def _overlapping(faces: Floats, apart: float) -> Iterator[tuple[int, int]]:
    """The rows, in order, of convex faces that no side of either parts."""
    low, high = faces.min(axis=1) + _THIN, faces.max(axis=1) - _THIN
    points = (faces[..., 0] + 1j * faces[..., 1]).T
    sides = np.roll(points, -1, axis=0) - points
    sides[2] = np.where(sides[2] == 0.0, sides[3], sides[2])  # A triangle's last corner repeats.
    spins = sides.conj() / np.abs(sides)
    for a, b in near_pairs(low, high):
        near = np.maximum(low[a, 2] - high[b, 2], low[b, 2] - high[a, 2]) < apart + 2.0 * _THIN
        first, last = np.minimum(a, b)[near], np.maximum(a, b)[near]
        for side in (2, 0, 1, 3):
            first, last = _reaching(points, spins, side, first, last)
            last, first = _reaching(points, spins, side, last, first)
        yield from zip(first.tolist(), last.tolist(), strict=True)


def _reaching(
    points: Complexes, spins: Complexes, side: int, own: Ints, other: Ints
) -> tuple[Ints, Ints]:
    """The pairs in which the other face reaches inside that side of the first."""
    kept = ((points[:, other] - points[side, own]) * spins[side, own]).imag.max(axis=0) > _THIN
    return own[kept], other[kept]


def _without(part: Floats, cover: Floats, apart: float) -> list[Floats]:
    """Convex parts, as rows of x, y, z, u and v."""
    outside, rest = [], part
    for start, side in zip(cover, np.roll(cover, -1, axis=0) - cover, strict=True):
        if length := norm(side):
            depths = cross(side, rest[:, :3] - start) / length
            if depths.max() <= _THIN:
                return [part]
            if depths.min() < -_THIN:
                outside.append(_clipped(rest, -depths))
                rest = _clipped(rest, depths)
    normal = np.cross(cover[2] - cover[0], cover[3] - cover[1])
    level = np.abs((rest[:, :3] - cover[0]) @ normal).max() < apart * normal[2]
    return outside if level else [part]


def _clipped(part: Floats, depths: Floats) -> Floats:
    """Where the depth, which is given for each corner, is positive."""
    rows = []
    for i, depth in enumerate(depths.tolist()):
        if depth * depths[i - 1] < 0.0:
            rows.append(part[i] + (part[i - 1] - part[i]) * depth / (depth - depths[i - 1]))
        if depth >= 0.0:
            rows.append(part[i])
    return np.array(rows)


def _faces_of(part: Floats) -> Floats:
    fan = part[np.array([(0, i, i + 1) for i in range(1, len(part) - 1)])]
    faces: Floats = fan[_looks_up(fan)]
    return faces


def _with(mesh: Mesh, kept: Bools, triangles: list[tuple[int, Floats]]) -> Mesh:
    """The kept faces, and then the triangles, each of which comes with its slot."""
    corners = np.repeat(kept, mesh.sides)
    rows = np.array([each for _, each in triangles]).reshape(-1, 5)
    old = replace(
        mesh,
        corners=mesh.corners[corners],
        uvs=mesh.uvs[corners],
        sides=mesh.sides[kept],
        slots=mesh.slots[kept],
    )
    added = replace(
        mesh,
        vertices=rows[:, :3],
        corners=np.arange(len(rows)),
        uvs=rows[:, 3:],
        sides=np.full(len(triangles), 3),
        slots=np.array([slot for slot, _ in triangles], np.int64),
    )
    both = weld([joined([old, added])]) if triangles else old
    used, places = np.unique(both.corners, return_inverse=True)
    return replace(both, vertices=both.vertices[used], corners=places)
