"""Writing a track's `Marker`s into a scene. It touches only what differs."""

from collections.abc import Mapping, Sequence

import bpy
from mathutils import Matrix

from ...core.level import Marker
from ...core.precision import stored as rounded
from . import journal
from .claims import worked_on
from .custom import write_custom
from .declared import write_declared
from .fields import NO_ID
from .following import allowed, stand
from .game_markers import free_id, read_game_marker
from .game_settings import GameMarkerSettings, fit_name, fit_size, usual_name
from .kind import ById
from .ownership import is_local, plain_name, shared_parent
from .parts import TRACK, markers
from .properties import TrackSettings
from .removal import remove_markers
from .transforms import set_parent, world_matrix


def write_game_markers(
    part: bpy.types.Collection, present: ById, wanted: Sequence[Marker], scale: float
) -> None:
    """One that goes stays as a plain empty if the artist has worked on it."""
    ids = {each.id for each in wanted}
    _remove(part, {id_: obj for id_, obj in present.items() if id_ not in ids and is_local(obj)})
    objects = {**present, **_added(part, [each for each in wanted if each.id not in present])}
    written = {objects[each.id]: rounded(each) for each in wanted if not objects[each.id].library}
    found = {obj: read_game_marker(obj, scale).marker for obj in written}
    for obj, marker in written.items():
        old, settings = found[obj], GameMarkerSettings.of(obj)
        if is_local(obj) and old != marker:
            if old.properties != marker.properties:
                write_custom(obj, settings, marker.properties)
            write_declared(settings, marker, scale)
            fit_name(settings)
            fit_size(settings)
    poses = {obj: (each.position, each.heading) for obj, each in written.items()}
    # An edit only carries a marker with its road. A new one, or an import's, has no anchor yet.
    carried = {obj: poses.pop(obj) for obj in written if GameMarkerSettings.of(obj).anchors}
    stand(poses | allowed(part, carried, found), scale)
    if (free := free_id(part, ids)) != TrackSettings.of(part).next_marker_id and is_local(part):
        journal.put(TrackSettings.of(part), next_marker_id=free)


def unmark(obj: bpy.types.Object) -> None:
    """Leave an ordinary empty."""
    settings = GameMarkerSettings.of(obj)
    journal.put(settings, kind="", id=NO_ID, owner=0, anchors="", given_name="", given_size=0.0)


def _remove(part: bpy.types.Collection, objects: Mapping[int, bpy.types.Object]) -> None:
    if gone := list(objects.values()):
        parent = shared_parent(markers(part, TRACK))
        own = worked_on(part, gone, GameMarkerSettings.of, parent) | {
            obj for obj in gone if plain_name(obj.name) != GameMarkerSettings.of(obj).given_name
        }
        remove_markers(gone, own, unmark)


def _added(part: bpy.types.Collection, new: Sequence[Marker]) -> ById:
    """They hang from what all the nodes do."""
    parent = shared_parent(markers(part, TRACK)) if new else None
    space, objects = world_matrix(parent) if parent else Matrix(), {}
    for marker in new:
        name = usual_name(marker.kind, marker.id)
        obj = objects[marker.id] = bpy.data.objects.new(name, None)
        obj.empty_display_type, settings = "CUBE", GameMarkerSettings.of(obj)
        settings.id, settings.owner = marker.id, TrackSettings.of(part).token
        settings.given_name, settings.given_size = name, obj.empty_display_size
        if parent and space.determinant():
            set_parent(obj, parent, space.inverted())
        part.objects.link(obj)
    return objects
