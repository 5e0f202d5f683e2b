"""The one way from a Level to a scene. It touches only what differs."""

import json
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...core.errors import TrackwrightError
from ...core.level import Level, Link, Node, Roads, Track, Waypoint
from ...core.precision import stored as rounded
from ...core.precision import stored_heading
from ..wording import listed
from . import journal
from . import properties as stored
from .changes import CHANGES
from .claims import claimed, marker_name
from .custom import custom_names, write_custom
from .fields import LARGEST_ID, NO_ID, pick, unit_scale, write_fields
from .ownership import is_local, shared_parent, why_fixed
from .parts import ROADS, TRACK, Kind, items_of, markers, markers_by_id, parts
from .placing import Spot, place
from .properties import NodeSettings, RoadsSettings, TrackSettings, WaypointSettings
from .reader import read_node, read_part, read_waypoint, track_name
from .removal import remove_markers
from .transforms import is_mirrored, set_parent, world_matrix

_MARKER_SIZE = 1.0  # Metres.
_LONGEST_NAME = 63  # Bytes, in Blender 4.

_ById = dict[int, bpy.types.Object]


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
    written = []
    with journal.transaction():
        for kind, name, data, part in jobs:
            if part:
                _warn_of_lost_properties(markers_by_id(part, kind), items_of(data))
            written.append(part or new_part(scene, kind, name))
            write_part(written[-1], kind, data, scale, claimed(part, kind) if part else ())
    return written


def write_part(
    part: bpy.types.Collection, kind: Kind, data: Any, scale: float, spared: Collection[int] = ()
) -> None:
    """A marker that goes stays as a plain empty if its id is `spared`."""
    items, present = items_of(data), markers(part, kind)
    check_ids(items, kind)
    fixed = [each for each in (part, *present) if not is_local(each)]
    if fixed and (
        any(each.library for each in fixed)
        or _unplaced(data, kind) != _unplaced(read_part(part, kind, scale), kind)
    ):
        raise TrackwrightError(f"{why_fixed(fixed[0])}.")
    objects = _match(part, kind, present, items, scale, spared)
    place({objects[item.id]: _spot(item) for item in items}, scale)
    if not fixed:
        (_write_track if kind is TRACK else _write_roads)(part, objects, data, scale)


def new_token() -> int:
    return random.SystemRandom().randrange(1, LARGEST_ID)


def new_part(scene: bpy.types.Scene, kind: Kind, name: str) -> bpy.types.Collection:
    part = bpy.data.collections.new(name)
    part.color_tag = "COLOR_02" if kind is TRACK else "COLOR_05"
    settings = kind.settings(part)
    settings.version = stored.DATA_VERSION
    settings.token = new_token()
    if kind is TRACK and len(name.encode()) > _LONGEST_NAME:
        settings.full_name = name
    scene.collection.children.link(part)
    return part


def _write_track(part: bpy.types.Collection, objects: _ById, track: Track, scale: float) -> None:
    for node in track.nodes:
        _write_node(objects[node.id], node, scale)
    settings = TrackSettings.of(part)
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
    text = json.dumps(list(links.items()), separators=(",", ":"))
    journal.put(TrackSettings.of(part), links=text)


def _write_roads(part: bpy.types.Collection, objects: _ById, roads: Roads, scale: float) -> None:
    leaving = defaultdict(list)
    for link in roads.links:
        leaving[link.source].append(link)
    for waypoint in roads.waypoints:
        _write_waypoint(objects[waypoint.id], waypoint, tuple(leaving[waypoint.id]), scale)
    write_fields(RoadsSettings.of(part), pick(roads, stored.ROADS_FIELDS), scale)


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


def _warn_of_lost_properties(objects: _ById, items: Sequence[Node | Waypoint]) -> None:
    """An update cannot tell one that the file has dropped from one that is newer than the file."""
    lost = [
        f"{name!r} from {objects[item.id].name}"
        for item in items
        if item.id in objects
        for name in custom_names(objects[item.id])
        if name not in item.properties
    ]
    if lost:
        journal.warn(f"Removed the custom property {listed(lost)}; Undo brings it back")


def _spot(item: Node | Waypoint) -> Spot:
    heading = getattr(item, "heading", None)
    return Spot(rounded(item.position), None if heading is None else stored_heading(heading))


def _unplaced(data: Any, kind: Kind) -> Any:
    """All but where the markers stand."""
    items = sorted(items_of(data), key=lambda each: each.id)
    moved = tuple(replace(each, position=(0.0, 0.0, 0.0)) for each in items)
    return rounded(replace(data, **{f"{kind.noun}s": moved}))


def _match(
    part: bpy.types.Collection,
    kind: Kind,
    present: list[bpy.types.Object],
    items: Sequence[Node | Waypoint],
    scale: float,
    spared: Collection[int],
) -> _ById:
    """Add and remove empties until each item has one. New ones hang from what all the rest do."""
    objects = {kind.marker(obj).id: obj for obj in present}
    settings, wanted = kind.settings(part), {item.id for item in items}
    parent = shared_parent(present)
    space = world_matrix(parent) if parent else None
    inverse = space.inverted() if space and space.determinant() else None
    remove_markers(kind, [obj for obj in present if kind.marker(obj).id not in wanted], spared)
    for item in items:
        if item.id not in objects:
            name = marker_name(part, item.id)
            obj = objects[item.id] = bpy.data.objects.new(name, None)
            obj.empty_display_type = kind.display
            obj.empty_display_size = _MARKER_SIZE / scale
            marker = kind.marker(obj)
            marker.id, marker.owner, marker.given_name = item.id, settings.token, name
            if kind is TRACK:
                marker.mirrored = False
            if inverse:
                set_parent(obj, parent, inverse)
            part.objects.link(obj)
    if settings.next_id <= max(wanted, default=0):
        journal.put(settings, next_id=max(wanted) + 1)
    return objects


def _write_node(obj: bpy.types.Object, node: Node, scale: float) -> None:
    old = read_node(obj, scale)
    if old == node:
        return
    node, marker = rounded(node), NodeSettings.of(obj)
    _write_custom(obj, TRACK, old, node)
    journal.hold(marker, "mirrored_at")
    journal.put(marker, mirrored=is_mirrored(world_matrix(obj)))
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
    marker = WaypointSettings.of(obj)
    if old != waypoint:
        waypoint = rounded(waypoint)
        _write_custom(obj, ROADS, old, waypoint)
        write_fields(marker, pick(waypoint, stored.WAYPOINT_FIELDS), scale)
    if old_links != links:
        CHANGES.add(obj.session_uid)
        journal.hold_items(marker.links, stored.LINK_FIELDS)
        marker.links.clear()
        with journal.unrecorded():
            for link in rounded(links):
                write_fields(marker.links.add(), pick(link, stored.LINK_FIELDS), scale)


def _write_custom(
    obj: bpy.types.Object, kind: Kind, old: Node | Waypoint, new: Node | Waypoint
) -> None:
    if old.properties != new.properties:
        CHANGES.add(obj.session_uid)
        write_custom(obj, kind.marker(obj), new.properties)
