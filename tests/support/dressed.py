"""Hilly tracks with a look, and what a ray from above meets on their meshes."""

import math
from dataclasses import replace

import numpy as np
import shapely

from support.faces import heights_on, triangles
from support.tracks import circuit, with_branch, with_node
from trackwright import LOOKS
from trackwright.track.height import road_height


def with_all(track, **changes):
    return replace(track, nodes=tuple(replace(node, **changes) for node in track.nodes))


def hill_circuit(seed, look="circuit", *, shape="smooth", scale=1.0, branch=True):
    """Ten clicks on rolling hills, some banked, with a way round the outside or across."""
    dice = np.random.default_rng(seed)
    phases = dice.uniform(0.0, math.tau, 2)

    def point(angle, radius):
        x, y = radius * math.cos(angle), radius * math.sin(angle)
        z = 6.0 * math.sin(x / 70.0 + phases[0]) + 5.0 * math.cos(y / 55.0 + phases[1])
        return x * scale, y * scale, z * scale

    angles = (np.arange(10) + dice.uniform(-0.25, 0.25, 10)) * math.tau / 10
    track = circuit(list(map(point, angles, dice.uniform(100.0, 140.0, 10))))
    for node in track.nodes[::2]:
        track = with_node(track, node.id, bank=dice.uniform(0.0, 15.0))
    if branch:
        radius = dice.choice([55.0, 185.0])
        track = with_branch(track, 2, [point(each, radius) for each in angles[2:4]], 5)
    return replace(with_all(track, width=10.0 * scale), shape=shape, look=LOOKS[look])


def faces_named(mesh, *names):
    pairs = zip(mesh.faces, mesh.slots, strict=True)
    return [mesh.vertices[list(face)] for face, slot in pairs if mesh.materials[slot].name in names]


def upward(polygons, first=0):
    """The triangles that a ray from above can meet."""
    sheet = triangles(polygons, first)
    return sheet[np.cross(sheet[:, 1] - sheet[:, 0], sheet[:, 2] - sheet[:, 0])[:, 2] > 1e-12]


def top_of(mesh, points, *names, first=0):
    """The height of the highest face at each point, of those materials or of any."""
    names = names or [each.name for each in mesh.materials]
    found = np.full(len(points), -np.inf)
    np.maximum.at(found, *heights_on(upward(faces_named(mesh, *names), first), points))
    return found


def road_points(geometry, count, rows=slice(None), reach=0.999):
    """So many points in each of these sectors, at the road's true height."""
    corners, terms = geometry.sectors.corners[rows], geometry.sectors.height_terms[rows]
    dice = np.random.default_rng(0)
    u, across = dice.uniform(0.001, 0.999, (2, count, len(corners)))
    across = (2.0 * across - 1.0) * reach
    v = (across + 1.0) / 2.0
    weights = np.stack([(1 - u) * (1 - v), (1 - u) * v, u * v, u * (1 - v)], axis=-1)
    points = np.einsum("nsc,scx->nsx", weights, corners)
    points[..., 2] = road_height(terms.T, u, across)
    return points.reshape(-1, 3)


def outline(geometry, rows=slice(None)):
    corners = geometry.sectors.corners[rows][..., :2]
    return shapely.union_all(shapely.buffer(shapely.polygons(corners), 1e-7))


def points_along(lines, spacing):
    return shapely.get_coordinates(shapely.segmentize(lines, spacing))
