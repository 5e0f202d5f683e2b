"""The one way from a Level to a scene. It touches only what differs."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import bpy

from ...core.errors import TrackwrightError
from ...core.level import Level, Link, Node, Roads, Track, Waypoint
from ...core.precision import stored as rounded
from . import properties as stored
from .changes import CHANGES
from .custom import write_custom
from .fields import LARGEST_ID, NO_ID, pick, unit_scale, write_fields
from .parts import ROADS, TRACK, Kind, items_of, markers, parts
from .reader import read_node, read_waypoint, track_name
from .transforms import move_to, turn_to, world_matrix

_MARKER_SIZE = 1.0  # Metres.
_LONGEST_NAME = 63  # Bytes, in Blender 4.


def add_level(
    scene: bpy.types.Scene, level: Level, *, update: bool = False
) -> list[bpy.types.Collection]:
    """Add each track, and the roads, as a new collection.

    With `update`, a track replaces the scene's one of that name, and the roads the scene's.
    """
    scale = unit_scale(scene)
    tracks, roads = (parts(scene.collection, kind) if update else [] for kind in (TRACK, ROADS))
    named = {track_name(part): part for part in tracks}
    jobs: list[Any] = [
        (TRACK, each.name, each, named.pop(each.name, None)) for each in level.tracks
    ]
    if level.roads.waypoints:
        if len(roads) > 1:
            raise TrackwrightError("The scene has several road collections; add, do not update.")
        jobs.append((ROADS, "Roads", level.roads, next(iter(roads), None)))
    for kind, _, data, part in jobs:
        check_ids(items_of(data), kind)
        if part:
            _check_local(part, markers(part, kind))
    written = []
    for kind, name, data, part in jobs:
        written.append(part or new_part(scene, kind, name))
        write_part(written[-1], kind, data, scale)
    return written


def write_part(part: bpy.types.Collection, kind: Kind, data: Any, scale: float) -> None:
    (write_track if kind is TRACK else write_roads)(part, data, scale)


def new_part(scene: bpy.types.Scene, kind: Kind, name: str) -> bpy.types.Collection:
    part = bpy.data.collections.new(name)
    part.color_tag = "COLOR_02" if kind is TRACK else "COLOR_05"
    settings = kind.settings(part)
    settings.version = stored.DATA_VERSION
    settings.token = random.SystemRandom().randrange(1, LARGEST_ID)
    if kind is TRACK and len(name.encode()) > _LONGEST_NAME:
        settings.full_name = name
    scene.collection.children.link(part)
    return part


def write_track(part: bpy.types.Collection, track: Track, scale: float) -> None:
    objects = _match(part, TRACK, track.nodes, scale)
    for node in track.nodes:
        _write_node(objects[node.id], node, scale)
    settings = part.trackwright_track
    first = track.nodes[0].id if track.nodes else NO_ID
    values = pick(track, stored.TRACK_FIELDS) | {
        "start": first if track.start is None else track.start,
        "use_cut_tolerance": track.cut_tolerance is not None,
    }
    if track.cut_tolerance is not None:
        values["cut_tolerance"] = track.cut_tolerance
    write_fields(settings, values, scale)
    write_fields(settings.vehicle, pick(rounded(track.vehicle), stored.VEHICLE_FIELDS), scale)
    remember_links(part, {node.id: node.next for node in track.nodes})


def remember_links(part: bpy.types.Collection, links: dict[int, int | None]) -> None:
    part.trackwright_track.links = json.dumps(list(links.items()), separators=(",", ":"))


def write_roads(part: bpy.types.Collection, roads: Roads, scale: float) -> None:
    objects = _match(part, ROADS, roads.waypoints, scale)
    leaving = defaultdict(list)
    for link in roads.links:
        leaving[link.source].append(link)
    for waypoint in roads.waypoints:
        _write_waypoint(objects[waypoint.id], waypoint, tuple(leaving[waypoint.id]), scale)
    write_fields(part.trackwright_roads, pick(roads, stored.ROADS_FIELDS), scale)


def marker_name(part: bpy.types.Collection, marker_id: int) -> str:
    return f"{part.name[:24]} {marker_id:03}"


def check_ids(items: Iterable[Node | Waypoint], kind: Kind) -> None:
    seen = set()
    for item in items:
        if not 0 <= item.id <= LARGEST_ID:
            raise TrackwrightError(
                f"A scene cannot hold {kind.noun} {item.id}; use ids from 0 to {LARGEST_ID}."
            )
        if item.id in seen:
            raise TrackwrightError(
                f"Two {kind.noun}s have the id {item.id}; mend that in the Problems panel first."
            )
        seen.add(item.id)


def _check_local(part: bpy.types.Collection, objects: Iterable[bpy.types.Object]) -> None:
    if any(each.library for each in (part, *objects)):
        raise TrackwrightError(f"{part.name} is linked from another file; edit it there.")


def _match(
    part: bpy.types.Collection, kind: Kind, items: Sequence[Node | Waypoint], scale: float
) -> dict[int, bpy.types.Object]:
    """Add and remove empties until each item has one. Whatever may refuse is checked first."""
    check_ids(items, kind)
    present = markers(part, kind)
    _check_local(part, present)
    objects = {kind.marker(obj).id: obj for obj in present}
    settings = kind.settings(part)
    wanted = {item.id for item in items}
    _remove({obj for obj in present if kind.marker(obj).id not in wanted})
    for item in items:
        if item.id not in objects:
            obj = objects[item.id] = bpy.data.objects.new(marker_name(part, item.id), None)
            obj.empty_display_type = kind.display
            obj.empty_display_size = _MARKER_SIZE / scale
            marker = kind.marker(obj)
            marker.id, marker.owner = item.id, settings.token
            part.objects.link(obj)
    settings.next_id = max(settings.next_id, max(wanted, default=0) + 1)
    return objects


def _remove(objects: set[bpy.types.Object]) -> None:
    """Whatever the artist parented to them stays where it is."""
    if not objects:
        return
    orphans = [(obj, world_matrix(obj)) for obj in bpy.data.objects if obj.parent in objects]
    for obj, matrix in orphans:
        obj.parent = None
        obj.matrix_basis = matrix
    bpy.data.batch_remove(objects)


def _write_node(obj: bpy.types.Object, node: Node, scale: float) -> None:
    old = read_node(obj, scale)
    if old == node:
        return
    node, marker = rounded(node), obj.trackwright_node
    _write_shared(obj, TRACK, old, node, scale)
    if node.heading is not None and node.heading != old.heading:
        turn_to(obj, node.heading)
    values = pick(node, stored.NODE_FIELDS) | {
        "next": NO_ID if node.next is None else node.next,
        "manual_heading": node.heading is not None,
    }
    write_fields(marker, values, scale)
    branch = pick(node.branch, stored.BRANCH_FIELDS) if node.branch else {"to": NO_ID}
    write_fields(marker.branch, branch, scale)


def _write_waypoint(
    obj: bpy.types.Object, waypoint: Waypoint, links: tuple[Link, ...], scale: float
) -> None:
    old, old_links = read_waypoint(obj, scale)
    marker = obj.trackwright_waypoint
    if old != waypoint:
        waypoint = rounded(waypoint)
        _write_shared(obj, ROADS, old, waypoint, scale)
        write_fields(marker, pick(waypoint, stored.WAYPOINT_FIELDS), scale)
    if old_links != links:
        CHANGES.add(obj.session_uid)
        marker.links.clear()
        for link in rounded(links):
            write_fields(marker.links.add(), pick(link, stored.LINK_FIELDS), scale)


def _write_shared(
    obj: bpy.types.Object, kind: Kind, old: Node | Waypoint, new: Node | Waypoint, scale: float
) -> None:
    CHANGES.add(obj.session_uid)
    if old.position != new.position:
        move_to(obj, new.position, scale)
    if old.properties != new.properties:
        write_custom(obj, kind.marker(obj), new.properties)
