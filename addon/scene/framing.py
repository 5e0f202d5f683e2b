"""Bringing things into view."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Euler

from ...core.level import USUAL_WIDTH, Level, Node, Vec3
from .fields import unit_scale
from .screen import space_of, viewport_in

_SMALLEST_RADIUS = 2.0  # Road widths.
_TOO_CLOSE = 4.0
_ROOM = 7.0
_FROM_ABOVE = Euler((math.radians(45.0), 0.0, 0.0))

_last_step: list[tuple[Any, ...]] = []
"""The view before `make_room` last moved it, and after."""


def usual_width(nodes: Iterable[Node]) -> float:
    """The width by which to measure other lengths among these nodes."""
    return float(np.median([node.width for node in nodes if node.width > 0.0] or [USUAL_WIDTH]))


def positions_in(level: Level) -> list[Vec3]:
    nodes = [node.position for track in level.tracks for node in track.nodes]
    return nodes + [waypoint.position for waypoint in level.roads.waypoints]


def corners_of(level: Level) -> list[Vec3]:
    """Of a square round each node and waypoint, so that a view has room for the road's width."""
    room = usual_width(node for track in level.tracks for node in track.nodes)
    return [(x + s, y + s, z) for x, y, z in positions_in(level) for s in (-room, room)]


def frame(
    context: bpy.types.Context,
    points: Sequence[Vec3],
    *,
    from_above: bool = False,
    width: float | None = None,
) -> None:
    """Fit points, in metres, into this 3D viewport, or into each one, and see that far.

    With the road's `width`, some road shows around points that are close together.
    """
    if not points or context.screen is None:
        return
    scale = unit_scale(context.scene)
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    extent = float(np.linalg.norm(high - low)) / 2.0
    radius = max(extent, _SMALLEST_RADIUS * (width or (0.0 if extent else USUAL_WIDTH))) / scale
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
        # The depth buffer's precision depends on the nearer limit, and road paint is thin.
        near = min(view.view_distance / 500.0, 0.5 / scale)
        space.clip_start = min(max(space.clip_start, near), view.view_distance / 50.0)


def make_room(context: bpy.types.Context, centre: Vec3, width: float) -> None:
    """Step back from a view that is too close to lay such a road in, as a new file's is."""
    space = space_of(context)
    if space.region_3d.view_distance * unit_scale(context.scene) < _TOO_CLOSE * width:
        x, y, z = centre
        before, corners = _pose(space), [(x + s * width, y + s * width, z) for s in (-_ROOM, _ROOM)]
        frame(context, corners, from_above=True)
        _last_step[:] = before, _pose(space)


def make_room_again(context: bpy.types.Context, width: float) -> None:
    """If the view is still where `make_room` left it, make room for this width instead."""
    space = viewport_in(context.area)
    if space and _last_step and _pose(space) == _last_step[1]:
        view = space.region_3d
        before = _last_step[1] = _last_step[0]
        view.view_location, view.view_rotation, view.view_distance, space.clip_start = before
        x, y, z = view.view_location * unit_scale(context.scene)
        make_room(context, (x, y, z), width)


def _pose(space: bpy.types.SpaceView3D) -> tuple[Any, ...]:
    view = space.region_3d
    return view.view_location[:], view.view_rotation[:], view.view_distance, space.clip_start
