"""Measuring lines as the circuits' README does, with no code of the product's."""

from importlib.util import find_spec

import numpy as np

from support.shared import circuit_path, require
from trackwright.motion.pace import fastest, limits_of


def _shapely():
    require(find_spec("shapely"), "needs shapely")
    import shapely

    return shapely


def periodic_spline(along, closed_points):
    require(find_spec("scipy"), "needs scipy")
    from scipy.interpolate import CubicSpline

    return CubicSpline(along, closed_points, bc_type="periodic")


def closed(points):
    return np.vstack([points[:, :2], points[:1, :2]])


def chord_lengths(points):
    return np.append(0.0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))


def published_line(name):
    return np.loadtxt(circuit_path(name, "racelines"), delimiter=",")


def published_edges(name):
    """The left and the right edge, each closed."""
    rows = np.loadtxt(circuit_path(name), delimiter=",")
    centres = rows[:, :2]
    dx, dy = (np.roll(centres, -1, axis=0) - np.roll(centres, 1, axis=0)).T
    right = np.stack([dy, -dx], axis=1) / np.hypot(dx, dy)[:, None]
    return closed(centres - right * rows[:, 3:]), closed(centres + right * rows[:, 2:3])


def every_metre(points):
    """A closed line's spline: its samples, the row that each follows, and J."""
    along = chord_lengths(closed(points))
    spline, at = periodic_spline(along, closed(points)), np.arange(0.0, along[-1])
    (dx, dy), (ddx, ddy) = spline(at, 1).T, spline(at, 2).T
    bending = np.sum((dx * ddy - dy * ddx) ** 2 / np.hypot(dx, dy) ** 5)
    return spline(at), np.searchsorted(along, at, "right") - 1, float(bending)


def spline_clearance(points, edges):
    """The least distance to the edges within 20 rows, so that a bridge's other deck is not one."""
    shapely = _shapely()
    samples, rows, _ = every_metre(points)
    windows = (np.arange(len(points))[:, None] + np.arange(-20, 21)) % len(points)
    return min(
        shapely.distance(shapely.points(samples), shapely.linestrings(edge[windows])[rows]).min()
        for edge in edges
    )


def polyline_clearance(points, edges):
    shapely = _shapely()
    line = shapely.LineString(points[:, :2])
    return min(line.distance(shapely.LineString(edge[:, :2])) for edge in edges)


def distances_from(points, line):
    shapely = _shapely()
    return shapely.distance(shapely.points(points[:, :2]), shapely.LineString(line[:, :2]))


def path_speeds(points, vehicle, closed):
    """The speed model on a bare polyline, with each point's turn spread over its two links."""
    points = np.asarray(points)[:, :2] @ (1, 1j)
    links = np.diff(np.append(points, points[:1]) if closed else points)
    arriving = np.append(links[-1 if closed else 0], links)
    leaving = np.append(links, links[0 if closed else -1])
    curvatures = 2.0 * np.angle(leaving / arriving) / (np.abs(leaving) + np.abs(arriving))
    level, whole = np.zeros_like(curvatures), np.ones_like(curvatures)
    limits = limits_of(vehicle, level, level, vehicle.grip * whole, vehicle.top_speed * whole)
    return fastest(np.abs(links), curvatures, limits, closed=closed)[: len(points)]
