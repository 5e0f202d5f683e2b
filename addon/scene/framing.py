"""Bringing things into view."""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Euler

from ...core.level import Level, Vec3
from .fields import unit_scale
from .screen import space_of, viewport_in

_SMALLEST_RADIUS = 20.0  # Metres.
_TOO_CLOSE = 40.0
_ROOM = 70.0
_FROM_ABOVE = Euler((math.radians(45.0), 0.0, 0.0))


def positions_in(level: Level) -> list[Vec3]:
    nodes = [node.position for track in level.tracks for node in track.nodes]
    return nodes + [waypoint.position for waypoint in level.roads.waypoints]


def frame(context: bpy.types.Context, points: Sequence[Vec3], *, from_above: bool = False) -> None:
    """Fit points, in metres, into this 3D viewport, or into each one, and see that far."""
    if not points or context.screen is None:
        return
    scale = unit_scale(context.scene)
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    radius = max(float(np.linalg.norm(high - low)) / 2.0, _SMALLEST_RADIUS) / scale
    here = viewport_in(context.area)
    for space in [here] if here else filter(None, map(viewport_in, context.screen.areas)):
        view = space.region_3d
        if view.view_perspective == "CAMERA":
            view.view_perspective = "PERSP"
        if from_above and view.view_perspective == "PERSP":
            view.view_rotation = _FROM_ABOVE.to_quaternion()
        view.view_location = (low + high) / 2.0 / scale
        view.view_distance = radius * space.lens / 19.0
        space.clip_end = max(space.clip_end, 8.0 * view.view_distance)
        # The depth buffer's precision is the ratio of these, and road paint is thin.
        space.clip_start = max(space.clip_start, min(space.clip_end / 4000.0, 0.5 / scale))


def make_room(context: bpy.types.Context, centre: Vec3) -> None:
    """Step back from a view that is too close to lay a road in, as a new file's is."""
    if space_of(context).region_3d.view_distance * unit_scale(context.scene) < _TOO_CLOSE:
        corners = [(centre[0] + step, centre[1] + step, centre[2]) for step in (-_ROOM, _ROOM)]
        frame(context, corners, from_above=True)
