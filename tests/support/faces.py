"""Reading a track's mesh with shapely."""

import numpy as np
import shapely

ASPHALT, WHITE, RED = range(3)


def faces(mesh, *slots):
    pairs = zip(mesh.faces, mesh.slots, strict=True)
    return [mesh.vertices[list(face)] for face, slot in pairs if slot in slots]


def plans(mesh, *slots):
    found = faces(mesh, *slots)
    if not found:
        return np.array([])
    owners = np.repeat(np.arange(len(found)), [len(each) for each in found])
    return shapely.polygons(shapely.linearrings(np.concatenate(found)[:, :2], indices=owners))


def triangles(polygons, first):
    """Blender may cut a quad along either diagonal."""
    sizes = np.array([len(each) for each in polygons])
    owners = np.repeat(np.arange(len(sizes)), sizes - 2)
    nth = np.arange(len(owners)) - (np.cumsum(sizes - 2) - (sizes - 2))[owners]
    fans = np.column_stack([0 * nth, nth + 1, nth + 2]) + first
    starts = np.cumsum(sizes) - sizes
    return np.concatenate(polygons)[starts[owners, None] + fans % sizes[owners, None]]


def heights_on(sheet, points):
    """Pairs of a point's row and the height of a triangle over or under it."""
    tree = shapely.STRtree(shapely.polygons(sheet[..., :2]))
    rows, found = tree.query(shapely.points(points[:, :2]), "within")
    a, b, c = sheet[found].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return rows, a[:, 2] - ((points[rows, :2] - a[:, :2]) * normals[:, :2]).sum(axis=1) / normals[
        :, 2
    ]
