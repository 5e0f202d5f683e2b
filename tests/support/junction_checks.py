"""Judges compiled junctions by their shapes alone, with shapely. Each check yields faults."""

import math
from itertools import pairwise

import numpy as np
import shapely

from support.towns import paved
from trackwright.city import paths


def bodies(poses, half_length=2.25, half_width=0.9):
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    corners = corners.real * half_length + 1j * corners.imag * half_width
    places = poses[:, :1] + 1j * poses[:, 1:2] + np.exp(1j * poses[:, 3:]) * corners
    return shapely.polygons(np.stack([places.real, places.imag], axis=-1))


def poses_along(turn):
    return np.array(paths.spaced_points(turn.path, 3 + int(turn.length)))


def undrivable(network):
    for turn in network.turns:
        lanes = network.lanes[turn.from_lane].path, network.lanes[turn.to_lane].path
        for before, after in pairwise((lanes[0][-1], *turn.path, lanes[1][0])):
            *end, heading = before.at(1.0)
            if (
                math.dist(end, after[:3]) > 1e-3
                or abs(paths.wrapped(heading - after.heading)) > 1e-3
            ):
                yield f"a break in {turn}"
        if turn.radius < 1.3 or any(abs(x.rise) > 0.5 * x.length + 1e-6 for x in turn.path):
            yield f"too tight or too steep: {turn}"


def badly_paved(network):
    triangles = paved(network)
    sides = triangles[:, 1:] - triangles[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1])
    if normals[:, 2].min() < -1e-6:
        yield "a face is upside down"
    triangles, normals = (each[normals[:, 2] > 1e-9] for each in (triangles, normals))
    plans = shapely.polygons(triangles[..., :2])
    if shapely.area(plans).sum() - shapely.union_all(plans, grid_size=1e-6).area > 1.0:
        yield "surfaces overlap"
    tree = shapely.STRtree(plans)
    for turn in network.turns:
        poses = poses_along(turn)
        i, face = tree.query(shapely.points(poses[:, :2]), "dwithin", 0.02)
        above = ((poses[i, :3] - triangles[face, 0]) * normals[face]).sum(1) / normals[face, 2]
        wheels = shapely.points(shapely.get_coordinates(bodies(poses, 1.4, 0.8)))
        if len(set(i[np.abs(above) < 0.3])) < len(poses):
            yield f"off the paving: {turn}"
        if len(set(tree.query(wheels, "dwithin", 0.4)[0])) < len(wheels):
            yield f"a wheel off the paving: {turn}"


def grazing(network):
    """No turn may touch a car that waits at a line, or one that has just left the junction."""
    stands = [(x.index, at) for x in network.lanes for at in (2.5, x.length - 2.75)]
    cars = np.array([paths.point_at(network.lanes[i].path, at) for i, at in stands])
    tree = shapely.STRtree(bodies(cars))
    for turn in network.turns:
        touched = {stands[i][0] for i in tree.query(bodies(poses_along(turn)), "intersects")[1]}
        if touched - {turn.from_lane, turn.to_lane}:
            yield f"touches another lane: {turn}"


def shape_faults(network):
    errors = [each.message for each in network.diagnostics if each.severity == "error"]
    return errors or [*undrivable(network), *badly_paved(network), *grazing(network)]
