"""Finding and reading the empties that are a track's `Marker`s, such as items and boosts.

The artist calls them markers. In this code that word alone means a node or a waypoint.
"""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, TypeGuard

import bpy

from ...core.level import Marker
from . import journal
from .custom import read_custom
from .declared import read_declared
from .fields import NO_ID
from .game_settings import NEWLY_MARKED, GameMarkerSettings, fit_name
from .kind import AnyKind
from .ownership import is_local
from .parts import KINDS, TRACK, members, parts
from .properties import TrackSettings
from .transforms import heading_of, position_of, world_matrix


class Held(NamedTuple):
    """What one empty holds. Its id may be none, or another's."""

    owner: int
    uid: int
    marker: Marker


def is_game_marker(obj: bpy.types.Object | None) -> TypeGuard[bpy.types.Object]:
    """An empty becomes one as soon as it has a kind."""
    if obj is None or not GameMarkerSettings.is_on(obj) or obj.type != "EMPTY":
        return False
    settings = GameMarkerSettings.of(obj)
    marked = settings.id != NO_ID or bool(settings.kind)
    return marked and not any(kind.is_marker(obj) for kind in KINDS)


def game_markers(part: bpy.types.Collection, kind: AnyKind = TRACK) -> list[bpy.types.Object]:
    return list(filter(is_game_marker, members(part))) if kind.has_game_markers else []


def game_markers_by_id(
    part: bpy.types.Collection, kind: AnyKind = TRACK
) -> dict[int, bpy.types.Object]:
    objects = {obj.session_uid: obj for obj in game_markers(part, kind)}
    claims = [(*_identity(obj), GameMarkerSettings.of(obj).id) for obj in objects.values()]
    return {id_: objects[uid] for uid, id_ in _ids(part, claims).items()} if objects else {}


def selected_game_markers(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The active one first."""
    objects = context.view_layer.objects
    return sorted(filter(is_game_marker, objects.selected), key=lambda obj: obj != objects.active)


def track_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> bpy.types.Collection | None:
    """The track whose collection has this object."""
    return next((part for part in parts(scene.collection, TRACK) if obj in members(part)), None)


def read_game_marker(obj: bpy.types.Object, scale: float) -> Held:
    settings, matrix = GameMarkerSettings.of(obj), world_matrix(obj)
    marker = Marker(
        settings.id,
        position=position_of(matrix, scale),
        heading=heading_of(matrix),
        properties=read_custom(obj, settings),
        **read_declared(settings, scale),
    )
    return Held(*_identity(obj), marker)


def numbered(part: bpy.types.Collection, found: Iterable[Held]) -> tuple[Marker, ...]:
    """In the order of their ids, which are those that they have or are about to be given."""
    markers = {each.uid: each for each in found}
    ids = _ids(part, [(x.owner, x.uid, x.marker.id) for x in markers.values()]) if markers else {}
    ordered = ((markers[uid].marker, id_) for uid, id_ in ids.items())
    return tuple(x if x.id == id_ else replace(x, id=id_) for x, id_ in ordered)


def free_id(part: bpy.types.Collection, taken: Iterable[int]) -> int:
    """The first that the track has never used."""
    return max(TrackSettings.of(part).next_marker_id, max(taken, default=0) + 1)


def adopt_game_markers() -> None:
    """Give ids of their own to those that are new, copied, or moved in from another track."""
    NEWLY_MARKED.clear()
    tracks = [each for each in bpy.data.collections if TRACK.is_part(each)]
    held = {part: game_markers_by_id(part) for part in tracks}
    at_home = {
        obj
        for part, objects in held.items()
        for obj in objects.values()
        if GameMarkerSettings.of(obj).owner == TrackSettings.of(part).token
    }
    for part in filter(is_local, tracks):
        track = TrackSettings.of(part)
        for id_, obj in held[part].items():
            settings = GameMarkerSettings.of(obj)
            if settings.owner != track.token and obj not in at_home and is_local(obj):
                journal.put(settings, owner=track.token, anchors="")
                at_home.add(obj)
            if settings.owner == track.token and settings.id != id_ and is_local(obj):
                journal.put(settings, id=id_)
                fit_name(settings)
        if held[part] and (free := free_id(part, held[part])) != track.next_marker_id:
            journal.put(track, next_marker_id=free)


def _identity(obj: bpy.types.Object) -> tuple[int, int]:
    return GameMarkerSettings.of(obj).owner, obj.session_uid


def _ids(part: bpy.types.Collection, claims: list[tuple[int, int, int]]) -> dict[int, int]:
    """By `session_uid`, in the order of the ids. A claim is an owner, a `session_uid` and an id.

    Of those that claim one id, the track's own keeps it, and then the oldest.
    """
    token, holders, others = TrackSettings.of(part).token, {}, []
    for _, uid, id_ in sorted(claims, key=lambda each: (each[0] != token, each[1])):
        if id_ < 0 or id_ in holders:
            others.append(uid)
        else:
            holders[id_] = uid
    holders |= dict(zip(itertools.count(free_id(part, holders)), others))
    return {holders[id_]: id_ for id_ in sorted(holders)}
