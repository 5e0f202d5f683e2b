"""Whether a bake still shows the level as it is."""

import math
from typing import Any

import bpy

from ...core.canonical import canonical, digest
from ...core.level import Roads, Track
from ..scene import live
from ..scene.changes import CHANGES
from ..scene.parts import ROADS, TRACK, parts
from ..scene.reader import merge_roads
from . import first_digest
from .keys import frame_rate
from .levers import lever_curves

_digests: dict[tuple[int, str], tuple[Any, str]] = {}
"""By scene and kind of bake: the state for which a digest was last worked out, and the digest."""


def track_digest(part: bpy.types.Collection, track: Track) -> str:
    """Of all that a race depends on. A keyed lever counts by its keys, not by where it stands."""
    return digest(level_digest(track), _levers(part, track))


def roads_digest(roads: Roads) -> str:
    return level_digest(roads)


def why_outdated(scene: bpy.types.Scene, kind: str, bake: Any) -> str | None:
    if kind == "race" and bake.track not in parts(scene.collection, TRACK):
        return "The track is gone"
    key = scene.session_uid, kind
    state = CHANGES.revision, bake.id_data.session_uid, bake.digest
    if key not in _digests or _digests[key][0] != state:
        first = len(bake.digest) == first_digest.LENGTH
        now = _race_now(scene, bake.track, first) if kind == "race" else _town_now(scene, first)
        _digests[key] = state, now
    if _digests[key][1] != bake.digest:
        return "The track has changed" if kind == "race" else "The roads have changed"
    if not math.isclose(bake.rate, frame_rate(scene), rel_tol=1e-6):
        return "The frame rate has changed"
    return None


def _race_now(scene: bpy.types.Scene, part: bpy.types.Collection, first: bool) -> str:
    view = live.view_of(scene, part, TRACK)
    levers = _levers(part, view.data)
    if first:
        return first_digest.of_race(view.derive(_first_track_digest), levers)
    return digest(view.derive(view_digest), levers)


def _town_now(scene: bpy.types.Scene, first: bool) -> str:
    views = [live.view_of(scene, part, ROADS) for part in parts(scene.collection, ROADS)]
    if len(views) == 1:
        return views[0].derive(_first_roads_digest if first else view_digest)
    roads = merge_roads([view.data for view in views])
    return first_digest.of_roads(roads) if first else level_digest(roads)


def view_digest(view: live.View[Any, Any]) -> str:
    return level_digest(view.data)


def _first_track_digest(view: live.TrackView) -> str:
    return first_digest.of_track(view.data)


def _first_roads_digest(view: live.RoadsView) -> str:
    return first_digest.of_roads(view.data)


def level_digest(data: Track | Roads) -> str:
    return digest(canonical([data]))


def _levers(part: bpy.types.Collection, track: Track) -> dict[int, Any]:
    levers: dict[int, Any] = {
        node.id: node.branch.open
        for node in track.nodes
        if node.branch and node.branch.mode == "lever"
    }
    for fork, curve in lever_curves(part, track).items():
        keys = [key.co[:] for key in curve.keyframe_points]
        levers[fork] = keys, [each.type for each in curve.modifiers if not each.mute]
    return levers
