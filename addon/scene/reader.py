"""The one way from a scene to a Level. It writes nothing, and never trusts a cache."""

from dataclasses import replace
from typing import Any

import bpy

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.level import Level, Roads
from .fields import unit_scale
from .game_markers import game_markers, numbered, read_game_marker
from .kind import Kind
from .migrations import why_behind
from .origins import recorded_origin
from .parts import ROADS, TRACK, markers, parts


def read_level(
    scene: bpy.types.Scene,
    root: bpy.types.Collection | None = None,
    *,
    first: bpy.types.Collection | None = None,
) -> Level:
    """The level in the scene, or in one of its collections. An emptied track is no track."""
    root, scale = root or scene.collection, unit_scale(scene)
    ordered = sorted(parts(root, TRACK), key=lambda part: part != first)
    tracks = [read_part(part, TRACK, scale) for part in ordered]
    return Level(
        tuple(track for track in tracks if track.nodes),
        merge_roads([read_part(part, ROADS, scale) for part in parts(root, ROADS)]),
        recorded_origin(root),
    )


def read_part(part: bpy.types.Collection, kind: Kind[Data, Any], scale: float) -> Data:
    if reason := why_behind(part, kind):
        raise TrackwrightError(f"{part.name}: {reason}")
    data = kind.assemble(part, [kind.read_marker(obj, scale) for obj in markers(part, kind)], scale)
    held = [read_game_marker(obj, scale) for obj in game_markers(part, kind)]
    return kind.with_game_markers(data, numbered(part, held))


def merge_roads(networks: list[Roads]) -> Roads:
    """A level has one network, with the first one's settings. Ids that collide are shifted."""
    networks = [each for each in networks if each.waypoints] or networks
    merged = networks[0] if networks else Roads()
    for roads in networks[1:]:
        taken, ids = ({each.id for each in part.waypoints} for part in (merged, roads))
        shift = max(taken) + 1 - min(ids) if taken & ids else 0
        waypoints = [replace(each, id=each.id + shift) for each in roads.waypoints]
        links = [
            replace(each, source=each.source + shift, target=each.target + shift)
            for each in roads.links
        ]
        merged = replace(
            merged, waypoints=(*merged.waypoints, *waypoints), links=(*merged.links, *links)
        )
    return merged
