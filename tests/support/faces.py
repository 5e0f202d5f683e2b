"""Reading a track's mesh with shapely."""

import numpy as np
import shapely

ASPHALT, WHITE, RED = range(3)


def faces(mesh, *slots):
    pairs = zip(mesh.faces, mesh.slots, strict=True)
    return [mesh.vertices[list(face)] for face, slot in pairs if slot in slots]


def plans(mesh, *slots):
    return np.array([shapely.Polygon(each[:, :2]) for each in faces(mesh, *slots)])


def triangles(polygons, first):
    """Blender may cut a quad along either diagonal."""
    turned = [np.roll(each, -first, axis=0) for each in polygons]
    return np.array([each[[0, i, i + 1]] for each in turned for i in range(1, len(each) - 1)])


def heights_on(sheet, points):
    """Pairs of a point's row and the height of a triangle over or under it."""
    tree = shapely.STRtree(shapely.polygons(sheet[..., :2]))
    rows, found = tree.query(shapely.points(points[:, :2]), "within")
    a, b, c = sheet[found].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return rows, a[:, 2] - ((points[rows, :2] - a[:, :2]) * normals[:, :2]).sum(axis=1) / normals[
        :, 2
    ]
