"""Faces that lie on each other at one height, which a renderer draws black."""

import numpy as np

from trackwright.arrays import cross, near_pairs


def triangles(mesh):
    """(n, 3, 3), and the face that each is of."""
    firsts = np.cumsum(mesh.sides) - mesh.sides
    faces = np.repeat(np.arange(len(firsts)), mesh.sides - 2)
    nth = np.arange(len(faces)) - np.searchsorted(faces, faces)
    corners = firsts[faces, None] + np.column_stack([0 * nth, nth + 1, nth + 2])
    return mesh.vertices[mesh.corners[corners]], faces


def overlaps(found, apart=0.001, least=1e-3):
    """Each two triangles that share more area than `least`: their rows, that area and its place."""
    sides = np.roll(found, -1, axis=1)[..., :2] - found[..., :2]
    sides /= np.maximum(np.linalg.norm(sides, axis=-1, keepdims=True), 1e-12)
    low, high, pairs = found.min(axis=1), found.max(axis=1), []
    for a, b in near_pairs(low[:, :2], high[:, :2]):
        kept = (low[a, 2] < high[b, 2] + apart) & (low[b, 2] < high[a, 2] + apart)
        for one, other in ((a, b), (b, a)):
            depths = cross(sides[one, :, None], found[other, None, :, :2] - found[one, :, None, :2])
            kept &= depths.max(axis=2).min(axis=1) > 1e-4
        pairs += zip(a[kept].tolist(), b[kept].tolist(), strict=True)
    shared = []
    for a, b in pairs:
        part = found[a]
        for start, side in zip(found[b], sides[b], strict=True):
            part = _clipped(part, cross(side, (part - start)[:, :2]))
        spokes = (part - part[:1])[:, :2]
        area = cross(spokes[:-1], spokes[1:]).sum() / 2.0
        if area > least:
            normal = np.cross(*(found[b, 1:] - found[b, 0]))
            if np.abs((part - found[b, 0]) @ normal).max() < apart * abs(normal[2]):
                shared.append((a, b, float(area), part.mean(axis=0).round(1).tolist()))
    return shared


def _clipped(points, depths):
    kept = []
    for i in range(len(points)):
        if depths[i - 1] * depths[i] < 0.0:
            share = depths[i] / (depths[i] - depths[i - 1])
            kept.append(points[i] + share * (points[i - 1] - points[i]))
        if depths[i] >= 0.0:
            kept.append(points[i])
    return np.reshape(kept, (-1, 3))
