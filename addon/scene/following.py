"""Keeping items, boosts and a track's other `Marker`s at their places on a road that moves.

Each empty records where it last stood, and its anchor on the road. If it still stands there, it
goes where the anchor is by now. If not, somebody has moved it, and it is anchored afresh. So this
needs no account of edits, and a cancelled drag or an undo is just another change.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import bpy

from ...core.level import Marker, Vec3
from ...core.limits import FARTHEST
from ...core.precision import stored, stored_heading
from ...core.track.anchors import Anchor, Road
from ...core.track.geometry import TrackGeometry
from . import journal
from .animation import ROTATION_PATHS, is_animated
from .game_markers import game_markers_by_id
from .game_settings import GameMarkerSettings
from .kind import AnyKind
from .parts import TRACK, members
from .placing import Spot, place, swing, unlocked
from .properties import TrackSettings
from .transforms import heading_of, is_constrained, lineage, position_of, world_matrix

Pose = tuple[Vec3, float]
"""A position in metres, and a heading."""

_MOST_ANCHORS = 8
_PLACE_PATHS = ("location", "delta_location")


class _Record(NamedTuple):
    pose: Pose
    anchors: list[Anchor | None]
    """The first whose link is there holds. None is for a marker that is far from the road.

    Deleting a node makes no undo step of what follows from it, so the lost anchor is kept.
    """


def keep_on_road(
    part: bpy.types.Collection,
    geometry: TrackGeometry,
    former: Mapping[int, int | None],
    scale: float,
    *,
    gather: bool = False,
) -> None:
    """`former` says where each node led before the road lost any links.

    `gather` also anchors those that the road has come near. Only an operator's undo reverses that.
    """
    objects, token = game_markers_by_id(part), TrackSettings.of(part).token
    markers = {
        obj: each
        for each in geometry.track.markers
        if (obj := objects.get(each.id))
        and GameMarkerSettings.of(obj).owner == token
        and not obj.library
    }
    if not (markers and abs(geometry.sectors.corners).max(initial=0) <= FARTHEST):
        return
    road, records = Road(geometry), {obj: _recorded(obj, each) for obj, each in markers.items()}
    moved = [obj for obj, x in records.items() if x is None or (gather and x.anchors == [None])]
    fresh = road.anchors([markers[obj] for obj in moved]) if moved else []
    anchors = {obj: [anchor] for obj, anchor in zip(moved, fresh, strict=True)}
    tied = {}
    for obj, record in records.items():
        if record and obj not in anchors:
            anchors[obj] = _valid(road, record.anchors, markers[obj], former)
            if anchor := anchors[obj][-1]:
                tied[obj] = anchor
    goals = dict(zip(tied, road.stands(list(tied.values())), strict=True))
    poses = {obj: (stored(x.position), stored_heading(x.heading)) for obj, x in goals.items()}
    poses = {obj: pose for obj, pose in poses.items() if pose != _pose_of(markers[obj])}
    stand(allowed(part, poses, markers), scale)
    for obj, marker in markers.items():
        pose = _read_pose(obj, scale) if obj in poses or obj.parent else _pose_of(marker)
        if (record := _Record(pose, anchors[obj])) != records[obj]:
            journal.put(GameMarkerSettings.of(obj), anchors=json.dumps(record))


def cast_off(part: bpy.types.Collection, kind: AnyKind) -> None:
    """For when the markers are about to be given places on another road."""
    for obj in game_markers_by_id(part, kind).values():
        if not obj.library:
            journal.put(GameMarkerSettings.of(obj), anchors="")


def stand(poses: Mapping[bpy.types.Object, Pose], scale: float) -> None:
    """The artist's children go along, and turn with their marker."""
    for obj in sorted(poses, key=lambda each: len(list(lineage(each)))):
        if heading_of(world_matrix(obj)) != poses[obj][1]:
            swing(obj, poses[obj][1])
    place({obj: Spot(position) for obj, (position, _) in poses.items()}, scale)


def _valid(
    road: Road, anchors: list[Anchor | None], marker: Marker, former: Mapping[int, int | None]
) -> list[Anchor | None]:
    """As far as the first that holds, which may be a new one."""
    for row, anchor in enumerate(anchors):
        if anchor is None or road.link_of(anchor) is not None:
            return anchors[: row + 1]
        lost = anchor
    return [*anchors, road.heir(lost, marker, former)][-_MOST_ANCHORS:]


def allowed(
    part: bpy.types.Collection,
    poses: Mapping[bpy.types.Object, Pose],
    markers: Mapping[bpy.types.Object, Marker],
) -> dict[bpy.types.Object, Pose]:
    """Keys, constraints and locks are the artist's. A node's parent would chase its own road."""
    nodes = [obj for obj in members(part) if obj.parent and TRACK.is_marker(obj)] if poses else []
    carriers = {each for parent in {obj.parent for obj in nodes} for each in lineage(parent)}
    free = {}
    for obj, (position, heading) in poses.items():
        if not (obj in carriers or is_constrained(obj) or is_animated(obj, _PLACE_PATHS)):
            held = obj.lock_rotation[2] or is_animated(obj, ROTATION_PATHS)
            old = markers[obj]
            free[obj] = unlocked(obj, old.position, position), old.heading if held else heading
    return free


def _recorded(obj: bpy.types.Object, marker: Marker) -> _Record | None:
    """None if it has been moved since, or has no record."""
    with suppress(ValueError, TypeError):
        ((x, y, z), heading), anchors = json.loads(GameMarkerSettings.of(obj).anchors)
        if anchors and ((x, y, z), heading) == _pose_of(marker):
            return _Record(_pose_of(marker), [each and Anchor(*each) for each in anchors])
    return None


def _pose_of(marker: Marker) -> Pose:
    return marker.position, marker.heading


def _read_pose(obj: bpy.types.Object, scale: float) -> Pose:
    matrix = world_matrix(obj)
    return position_of(matrix, scale), heading_of(matrix)
