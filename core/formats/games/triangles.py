"""Cutting a mesh's faces into triangles."""

import numpy as np

from ...arrays import Floats, Ints, counted, cross, norm
from ...mesh import Mesh


def face_normals(mesh: Mesh) -> Floats:
    """(faces, 3), each as long as twice its face's area."""
    fans, faces = _fans(mesh)
    normals = normals_of(mesh.vertices[mesh.corners[fans]])
    return sums(faces, normals, len(mesh.sides))


def sums(rows: Ints, vectors: Floats, count: int = 0) -> Floats:
    """For each row, the sum of the vectors that belong to it."""
    return np.column_stack([np.bincount(rows, each, count) for each in vectors.T]).astype(float)


def normals_of(triangles: Floats) -> Floats:
    """For (triangles, 3, 3), each as long as twice its triangle's area."""
    spans = triangles[:, 1:] - triangles[:, :1]
    return np.asarray(np.cross(spans[:, 0], spans[:, 1]), np.float64)


def triangulated(mesh: Mesh) -> tuple[Ints, Ints]:
    """(triangles, 3) places in `corners`, and each triangle's face."""
    fans, faces = _fans(mesh)
    points, normals = mesh.vertices[mesh.corners], face_normals(mesh)
    folded = np.unique(faces[(normals_of(points[fans]) * normals[faces]).sum(axis=1) < 0.0])
    firsts, starts = np.searchsorted(faces, folded).tolist(), mesh.starts[folded].tolist()
    for face, first, start in zip(folded.tolist(), firsts, starts, strict=True):
        sides, axis = int(mesh.sides[face]), int(np.abs(normals[face]).argmax())
        outline = points[start : start + sides, [(axis + 1) % 3, (axis + 2) % 3]]
        outline[:, 0] *= np.sign(normals[face, axis])
        fans[first : first + sides - 2] = start + _ears(outline)
    return fans, faces


def _fans(mesh: Mesh) -> tuple[Ints, Ints]:
    faces, steps = counted(np.maximum(mesh.sides - 2, 0))
    firsts = mesh.starts[faces]
    return np.column_stack([firsts, firsts + steps + 1, firsts + steps + 2]), faces


def _ears(outline: Floats) -> Ints:
    """The triangles of an anticlockwise outline. One that crosses itself gets as many."""
    left, found, at, tried = list(range(len(outline))), [], 0, 0
    while len(left) > 3:
        at %= len(left)
        ear = [left[at - 1], left[at], left[(at + 1) % len(left)]]
        if tried > len(left) or _is_ear(outline[ear], outline[left]):
            found.append(ear)
            del left[at]
            tried = 0
        else:
            at, tried = at + 1, tried + 1
    return np.array([*found, left])


def _is_ear(corners: Floats, points: Floats) -> bool:
    sides, offsets = corners[[1, 2, 0]] - corners, points[:, None] - corners
    inside = ((cross(sides, offsets) >= 0.0) & (norm(offsets) > 0.0)).all(axis=1)
    return bool(cross(sides[0], sides[1]) > 0.0 and not inside.any())
