"""Reading a curve with its bevel, radius and tilt, as Blender sweeps it."""

import bpy
import numpy as np

from ...core.arrays import Floats, cross
from ...core.modelled.sweeps import Sweep
from ...core.track.sources import chains
from .fields import unit_scale
from .sources import curve_of, lone_spline
from .stamps import column
from .transforms import world_matrix

_PLACES = 3000  # About so many along a spline, within the limits below for each of its segments.
_RESOLUTIONS = 2, 64


def read_sweeps(context: bpy.types.Context, obj: bpy.types.Object) -> list[Sweep]:
    profile, found = _profile(curve_of(obj)), []
    matrix = np.array(world_matrix(obj), np.float64)[:3] * unit_scale(context.scene)
    for index, spline in enumerate(curve_of(obj).splines):
        points = np.array([each.co[:3] for each in (*spline.bezier_points, *spline.points)])
        if len(points) < 2:
            continue
        with lone_spline(obj, index) as lone:
            _prepare(curve_of(lone), len(points), bevelled=bool(profile))
            (rungs, closed), (shifted, _) = _extruded(lone, 0.0), _extruded(lone, -1.0)
        if len(rungs) < 2:
            continue
        origins, ups = rungs.mean(axis=1), (rungs[:, 1] - rungs[:, 0]) / 2.0
        axes = np.stack([shifted.mean(axis=1) - origins, ups], axis=1)
        # Blender may begin a cyclic bevel at the last point, and turn a flat one round.
        if closed and curve_of(obj).dimensions == "2D" and _area(origins) * _area(points) < 0.0:
            origins, axes = origins[::-1], axes[::-1]
        first = int(np.linalg.norm(origins - points[0], axis=1).argmin()) if closed else 0
        origins, axes = np.roll(origins, -first, axis=0), np.roll(axes, -first, axis=0)
        radii = np.linalg.norm(axes[:, 1], axis=1)
        origins, axes = origins @ matrix[:, :3].T + matrix[:, 3], axes @ matrix[:, :3].T
        found.append(Sweep(origins, axes, radii, closed, spline.type != "POLY", profile))
    return found


def _area(loop: Floats) -> float:
    """Positive if it runs anticlockwise."""
    return float(cross(loop, np.roll(loop, -1, axis=0)).sum()) / 2.0


def _prepare(curve: bpy.types.Curve, points: int, *, bevelled: bool) -> None:
    curve.resolution_u = int(np.clip(_PLACES // points, *_RESOLUTIONS))
    if not bevelled or (curve.bevel_mode != "OBJECT" and not curve.extrude):
        curve.twist_mode = "Z_UP"  # Nothing shows the twist that hills add, so only tilt counts.
    if not bevelled:
        curve.bevel_factor_start, curve.bevel_factor_end = 0.0, 1.0
    if curve.dimensions == "2D":
        curve.fill_mode = "NONE"  # type: ignore[assignment]  # The stubs list only those of 3D.
    curve.bevel_object = curve.taper_object = None
    curve.bevel_mode, curve.use_fill_caps = "ROUND", False
    curve.bevel_depth, curve.extrude = 0.0, 1.0


def _extruded(lone: bpy.types.Object, offset: float) -> tuple[Floats, bool]:
    """The bottom and the top of a wall along the spline, and whether that is a loop."""
    curve_of(lone).offset = offset
    mesh = lone.to_mesh()
    if mesh is None or not mesh.polygons:
        return np.empty((0, 2, 3)), False
    rungs = column(mesh.vertices, "co", 3, np.float32).astype(np.float64).reshape(-1, 2, 3)
    return rungs, len(mesh.polygons) == len(rungs)


def _profile(curve: bpy.types.Curve) -> list[Floats]:
    if curve.bevel_mode == "OBJECT" and curve.bevel_object:
        lines = _outlines(curve.bevel_object)
    else:
        x, y = curve.bevel_depth * (curve.bevel_mode != "OBJECT"), curve.extrude
        lines = [np.array([(-x, y), (x, y), (x, -y), (-x, -y), (-x, y)])] if x or y else []
    return [line - (curve.offset, 0.0) for line in lines]


def _outlines(bevel: bpy.types.Object) -> list[Floats]:
    """A bevel object's scale counts, and its place and rotation do not."""
    if not isinstance(bevel.data, bpy.types.Curve):
        return []
    lines = []
    for index in range(len(bevel.data.splines)):
        with lone_spline(bevel, index) as lone:
            curve = curve_of(lone)
            curve.dimensions = "3D"
            mesh = lone.to_mesh()
            if mesh is None or mesh.polygons:
                continue
            points = column(mesh.vertices, "co", 3, np.float32)[:, :2] * np.array(bevel.scale)[:2]
            paths = chains(edge.vertices[:] for edge in mesh.edges)
            lines += [points[path + path[:closed]] for path, closed in paths]
    return lines
