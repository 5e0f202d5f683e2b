"""The one way from a Level to a scene. It touches only what differs."""

import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.level import Level, Marker, Node, Roads, Track, Waypoint
from ...core.precision import stored as rounded
from ...core.precision import stored_heading
from ..wording import listed
from . import journal, migrations
from .claims import claimed, marker_name
from .custom import custom_names
from .fields import LARGEST_ID, NO_ID, unit_scale
from .following import cast_off, keep_on_road
from .game_markers import game_markers_by_id
from .game_writer import write_game_markers
from .kind import AnyKind, ById, Kind
from .origins import set_origin
from .ownership import is_local, shared_parent, why_fixed
from .parts import ROADS, TRACK, markers, markers_by_id, parts
from .placing import Spot, place
from .reader import read_part
from .removal import remove_markers
from .sizing import PLAIN_SIZE
from .track_kind import remembered_links, track_name
from .transforms import set_parent, world_matrix


def add_level(
    scene: bpy.types.Scene, level: Level, *, update: bool = False
) -> list[bpy.types.Collection]:
    """Add each track, and the roads, as a new collection.

    With `update`, a track replaces the scene's one of that name, and the roads the scene's.
    Those keep their origin if the level has none.
    """
    scale = unit_scale(scene)
    tracks, roads = (parts(scene.collection, kind) if update else [] for kind in (TRACK, ROADS))
    named = {track_name(part): part for part in tracks}
    jobs: list[tuple[AnyKind, str, Track | Roads, bpy.types.Collection | None]] = [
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
                _warn_of_lost_properties(markers_by_id(part, kind), kind.items(data))
                _warn_of_lost_properties(game_markers_by_id(part, kind), kind.game_markers(data))
                cast_off(part, kind)
            written.append(part or new_part(scene, kind, name))
            write_part(written[-1], kind, data, scale, claimed(part, kind) if part else ())
            if level.origin and is_local(written[-1]):
                set_origin(written[-1], kind, level.origin)
    return written


def write_part(
    part: bpy.types.Collection,
    kind: Kind[Data, Any],
    data: Data,
    scale: float,
    spared: Collection[int] = (),
) -> None:
    """A marker that goes stays as a plain empty if its id is `spared`."""
    items, present = kind.items(data), markers(part, kind)
    on_road, placed = kind.game_markers(data), game_markers_by_id(part, kind)
    check_ids(items, kind.noun)
    check_ids(on_road, "marker")
    former = remembered_links(part) if on_road else {}
    fixed = [each for each in (part, *present) if not is_local(each)]
    if fixed and (
        any(each.library for each in fixed)
        or _unplaced(data, kind) != _unplaced(read_part(part, kind, scale), kind)
    ):
        raise TrackwrightError(f"{why_fixed(fixed[0])}.")
    objects = _match(part, kind, present, items, scale, spared)
    place(spots := {objects[item.id]: _spot(item) for item in items}, scale)
    if not fixed:
        kind.write(part, objects, data, scale)
    if on_road or placed:
        write_game_markers(part, placed, on_road, scale)
        place(spots, scale)  # A node may hang from one of those.
        keep_on_road(part, kind.compile(read_part(part, kind, scale)), former, scale, gather=True)


def new_token() -> int:
    return random.SystemRandom().randrange(1, LARGEST_ID)


def new_part(scene: bpy.types.Scene, kind: AnyKind, name: str) -> bpy.types.Collection:
    part = bpy.data.collections.new(name)
    part.color_tag = kind.colour
    settings = kind.settings(part)
    settings.version = migrations.DATA_VERSION
    settings.token = new_token()
    kind.begin_part(part, name)
    scene.collection.children.link(part)
    return part


def check_ids(items: Iterable[Node | Waypoint | Marker], noun: str) -> None:
    seen = set()
    for item in items:
        if not 0 <= item.id <= LARGEST_ID:
            raise TrackwrightError(
                f"A scene cannot hold {noun} {item.id}; use ids from 0 to {LARGEST_ID}."
            )
        if item.id in seen:
            raise TrackwrightError(
                f"Two {noun}s have the id {item.id}; mend that in the Problems panel first."
            )
        seen.add(item.id)


def _warn_of_lost_properties(objects: ById, items: Sequence[Node | Waypoint | Marker]) -> None:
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


def _unplaced(data: Data, kind: Kind[Data, Any]) -> Data:
    """All but where the markers stand."""
    origin = 0.0, 0.0, 0.0
    on_road = tuple(replace(x, position=origin, heading=0.0) for x in kind.game_markers(data))
    data = kind.with_game_markers(data, on_road)
    return rounded(kind.moved(data, {each.id: origin for each in kind.items(data)}))


def _match(
    part: bpy.types.Collection,
    kind: AnyKind,
    present: list[bpy.types.Object],
    items: Sequence[Node | Waypoint],
    scale: float,
    spared: Collection[int],
) -> ById:
    """Add and remove empties until each item has one. New ones hang from what all the rest do."""
    objects = {kind.marker(obj).id: obj for obj in present}
    settings, wanted = kind.settings(part), {item.id for item in items}
    parent = shared_parent(present)
    space = world_matrix(parent) if parent else None
    inverse = space.inverted() if space and space.determinant() else None
    gone = [obj for obj in present if kind.marker(obj).id not in wanted]
    kept = [obj for obj in gone if kind.marker(obj).id in spared]
    remove_markers(gone, kept, lambda obj: journal.put(kind.marker(obj), id=NO_ID))
    for item in items:
        if item.id not in objects:
            name = marker_name(part, item.id)
            obj = objects[item.id] = bpy.data.objects.new(name, None)
            obj.empty_display_type = kind.display
            obj.empty_display_size = PLAIN_SIZE / scale
            marker = kind.marker(obj)
            marker.id, marker.owner, marker.given_name = item.id, settings.token, name
            kind.begin_marker(obj)
            if inverse:
                set_parent(obj, parent, inverse)
            part.objects.link(obj)
    if settings.next_id <= max(wanted, default=0):
        journal.put(settings, next_id=max(wanted) + 1)
    return objects
