"""Whether a bake still shows the level as it is."""

import hashlib
import math
from dataclasses import replace
from typing import Any

import bpy

from ...core.level import Node, Roads, Track
from ..scene import live
from ..scene.changes import CHANGES
from ..scene.parts import ROADS, TRACK, parts
from ..scene.reader import merge_roads
from .keys import frame_rate
from .levers import lever_curves

_digests: dict[tuple[int, str], tuple[Any, str]] = {}
"""By scene and kind of bake: the state for which a digest was last worked out, and the digest."""


def track_digest(part: bpy.types.Collection, track: Track) -> str:
    """Of all that a race depends on. A keyed lever counts by its keys, not by where it stands."""
    return _digest(_shape_digest(track), _levers(part, track))


def roads_digest(roads: Roads) -> str:
    waypoints = [replace(each, properties={}) for each in roads.waypoints]
    return _digest(roads.side, waypoints, roads.links)


def why_outdated(scene: bpy.types.Scene, kind: str, bake: Any) -> str | None:
    if kind == "race" and bake.track not in parts(scene.collection, TRACK):
        return "The track is gone"
    key, state = (scene.session_uid, kind), (CHANGES.revision, bake.id_data.session_uid)
    if key not in _digests or _digests[key][0] != state:
        _digests[key] = state, _race_digest(scene, bake) if kind == "race" else _town_digest(scene)
    if _digests[key][1] != bake.digest:
        return "The track has changed" if kind == "race" else "The roads have changed"
    if not math.isclose(bake.rate, frame_rate(scene), rel_tol=1e-6):
        return "The frame rate has changed"
    return None


def _race_digest(scene: bpy.types.Scene, bake: Any) -> str:
    view = live.view_of(scene, bake.track, TRACK)
    return _digest(view.derive(_track_view_digest), _levers(bake.track, view.data))


def _town_digest(scene: bpy.types.Scene) -> str:
    views = [live.view_of(scene, part, ROADS) for part in parts(scene.collection, ROADS)]
    if len(views) == 1:
        return views[0].derive(_roads_view_digest)
    return roads_digest(merge_roads([view.data for view in views]))


def _track_view_digest(view: live.TrackView) -> str:
    return _shape_digest(view.data)


def _roads_view_digest(view: live.RoadsView) -> str:
    return roads_digest(view.data)


def _shape_digest(track: Track) -> str:
    return _digest(replace(track, name="", nodes=()), list(map(_raced_on, track.nodes)))


def _raced_on(node: Node) -> tuple[Any, ...]:
    branch = node.branch and replace(node.branch, open=False)
    return node.id, node.position, node.width, node.racing_line, node.heading, node.next, branch


def _levers(part: bpy.types.Collection, track: Track) -> dict[int, Any]:
    forks = (node for node in track.nodes if node.branch and node.branch.mode == "lever")
    levers: dict[int, Any] = {node.id: node.branch.open for node in forks}
    for fork, curve in lever_curves(part, track).items():
        keys = [key.co[:] for key in curve.keyframe_points]
        levers[fork] = keys, [each.type for each in curve.modifiers if not each.mute]
    return levers


def _digest(*values: Any) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=16).hexdigest()
