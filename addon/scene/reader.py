"""The one way from a scene to a Level. It writes nothing, and never trusts a cache."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy

from ...core.level import Branch, Level, Link, Node, Roads, Track, Vehicle, Waypoint
from ...core.track.edits import bridge_gaps
from . import properties as stored
from .custom import read_custom
from .fields import NO_ID, read_fields, unit_scale
from .mirroring import is_flipped
from .parts import ROADS, TRACK, Kind, markers, parts
from .properties import NodeSettings, RoadsSettings, TrackSettings, WaypointSettings
from .transforms import heading_of, position_of, world_matrix

Junction = tuple[Waypoint, tuple[Link, ...]]
"""A waypoint and the links that start at it: what one empty holds."""


def read_level(scene: bpy.types.Scene, root: bpy.types.Collection | None = None) -> Level:
    """The level in the scene, or in one of its collections. An emptied track is no track."""
    root, scale = root or scene.collection, unit_scale(scene)
    tracks = [read_track(part, scale) for part in parts(root, TRACK)]
    return Level(
        tuple(track for track in tracks if track.nodes),
        _merge([read_roads(part, scale) for part in parts(root, ROADS)]),
    )


def read_part(part: bpy.types.Collection, kind: Kind, scale: float) -> Any:
    return (read_track if kind is TRACK else read_roads)(part, scale)


def read_track(part: bpy.types.Collection, scale: float) -> Track:
    return assemble_track(part, [read_node(obj, scale) for obj in markers(part, TRACK)], scale)


def read_roads(part: bpy.types.Collection, scale: float) -> Roads:
    return assemble_roads(part, [read_waypoint(obj, scale) for obj in markers(part, ROADS)], scale)


def track_name(part: bpy.types.Collection) -> str:
    full_name = TrackSettings.of(part).full_name
    return full_name if full_name.startswith(part.name) else part.name


def read_node(obj: bpy.types.Object, scale: float) -> Node:
    node, matrix = NodeSettings.of(obj), world_matrix(obj)
    forks = node.branch.to != NO_ID
    values = read_fields(node, stored.NODE_FIELDS, scale)
    if values["racing_line"] and is_flipped(node, matrix):
        values["racing_line"] *= -1.0
    return Node(
        node.id,
        position_of(matrix, scale),
        heading=heading_of(matrix) if node.manual_heading else None,
        next=None if node.next == NO_ID else node.next,
        branch=Branch(**read_fields(node.branch, stored.BRANCH_FIELDS, scale)) if forks else None,
        properties=read_custom(obj, node),
        **values,
    )


def read_waypoint(obj: bpy.types.Object, scale: float) -> Junction:
    marker = WaypointSettings.of(obj)
    waypoint = Waypoint(
        marker.id,
        position_of(world_matrix(obj), scale),
        properties=read_custom(obj, marker),
        **read_fields(marker, stored.WAYPOINT_FIELDS, scale),
    )
    return waypoint, tuple(
        Link(marker.id, **read_fields(link, stored.LINK_FIELDS, scale)) for link in marker.links
    )


def assemble_track(part: bpy.types.Collection, nodes: Iterable[Node], scale: float) -> Track:
    """Links to deleted nodes are bridged here, so a deletion needs no handler and undoes whole."""
    settings = TrackSettings.of(part)
    tolerance = read_fields(settings, ["cut_tolerance"], scale)["cut_tolerance"]
    track = Track(
        track_name(part),
        None if settings.start == NO_ID else settings.start,
        tuple(sorted(nodes, key=lambda node: node.id)),
        cut_tolerance=tolerance if settings.use_cut_tolerance else None,
        vehicle=Vehicle(**read_fields(settings.vehicle, stored.VEHICLE_FIELDS, scale)),
        **read_fields(settings, stored.TRACK_FIELDS, scale),
    )
    return bridge_gaps(track, lambda: dict(json.loads(settings.links or "[]")))


def assemble_roads(part: bpy.types.Collection, found: Iterable[Junction], scale: float) -> Roads:
    """A deleted waypoint takes its roads with it, as a vertex does its edges."""
    junctions = sorted(found, key=lambda each: each[0].id)
    ids = {waypoint.id for waypoint, _ in junctions}
    return Roads(
        waypoints=tuple(waypoint for waypoint, _ in junctions),
        links=tuple(link for _, links in junctions for link in links if link.target in ids),
        **read_fields(RoadsSettings.of(part), stored.ROADS_FIELDS, scale),
    )


def _merge(networks: list[Roads]) -> Roads:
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
