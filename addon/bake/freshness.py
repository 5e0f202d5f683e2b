"""Whether a bake still shows the level as it is."""

import math
from typing import Any

import bpy

from ...core.canonical import canonical, digest
from ...core.level import Roads, Track
from ...core.precision import stored
from ..scene import drags, live
from ..scene.changes import CHANGES
from ..scene.parts import ROADS, TRACK, parts
from ..scene.reader import merge_roads
from . import first_digest
from .keys import frame_rate
from .levers import lever_curves
from .stored import last_bake

_ALONE = "alone"  # In place of the town, for a playtest's race, which never has traffic.
_digests: dict[tuple[int, str], tuple[Any, tuple[str, str]]] = {}
"""By scene and kind of bake: the state for which a digest was last worked out, and the digest."""


def track_digest(part: bpy.types.Collection, track: Track) -> str:
    """Of all that a race depends on. A keyed lever counts by its keys, not by where it stands."""
    return digest(level_digest(track), _levers(part, track))


def race_digest(
    scene: bpy.types.Scene, part: bpy.types.Collection, track: Track, in_traffic: bool
) -> str:
    """The track's, and after a space that of the town whose streets it shares."""
    town = _town_of(scene, part)
    return f"{track_digest(part, track)} {town if in_traffic or not town else _ALONE}".strip()


def traffic_digest(scene: bpy.types.Scene, roads: Roads) -> str:
    """The roads', and after a space that of the tracks that close or share their streets."""
    return f"{level_digest(stored(roads))} {_tracks_now(scene, 'keep_off', 'share')}".strip()


def why_outdated(scene: bpy.types.Scene, kind: str, bake: Any) -> str | None:
    if kind == "race" and bake.track not in parts(scene.collection, TRACK):
        return "The track is gone"
    key, (own, _, others) = (scene.session_uid, kind), bake.digest.partition(" ")
    state = CHANGES.revision, drags.current(), bake.id_data.session_uid, bake.digest
    if key not in _digests or _digests[key][0] != state:
        first = len(own) == first_digest.LENGTH
        if kind == "race":
            now = _race_now(scene, bake.track, first), _town_of(scene, bake.track)
        else:
            now = _town_now(scene, first), _tracks_now(scene, "keep_off", "share")
        _digests[key] = state, now
    reasons = ("The track has changed", "The roads have changed")[:: 1 if kind == "race" else -1]
    for then, current, reason in zip((own, others), _digests[key][1], reasons, strict=True):
        if then not in {current, _ALONE}:
            return reason
    race = last_bake(scene, "race") if kind == "traffic" and bake.track else None
    if race and (race.track != bake.track or race.digest.endswith(_ALONE)):
        return "The race has changed"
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
    views = _town_views(scene)
    if len(views) == 1:
        return views[0].derive(_first_roads_digest if first else view_digest)
    roads = merge_roads([view.data for view in views])
    return first_digest.of_roads(roads) if first else level_digest(roads)


def _town_views(scene: bpy.types.Scene) -> list[live.RoadsView]:
    return [live.view_of(scene, part, ROADS).at_rest() for part in parts(scene.collection, ROADS)]


def _town_of(scene: bpy.types.Scene, part: bpy.types.Collection) -> str:
    shares = live.view_of(scene, part, TRACK).data.traffic == "share"
    if not (shares and any(view.data.links for view in _town_views(scene))):
        return ""
    return digest(_town_now(scene, False), _tracks_now(scene, "keep_off"))


def _tracks_now(scene: bpy.types.Scene, *rules: str) -> str:
    """Of the tracks that have one of these rules for traffic, or empty without any."""
    found = [
        _race_now(scene, part, False)
        for part in parts(scene.collection, TRACK)
        if live.view_of(scene, part, TRACK).data.traffic in rules
    ]
    return digest(sorted(found)) if found else ""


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
