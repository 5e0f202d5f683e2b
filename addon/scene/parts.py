"""Finding a level's parts, and their markers, in a scene."""

from collections.abc import Iterable

import bpy

from ...core.errors import TrackwrightError
from . import journal
from .game_settings import GameMarkerSettings
from .kind import AnyKind
from .roads_kind import RoadsKind
from .track_kind import TrackKind

TRACK = TrackKind()
ROADS = RoadsKind()
KINDS: tuple[AnyKind, ...] = (TRACK, ROADS)


def layer_collections(layer: bpy.types.ViewLayer) -> list[bpy.types.LayerCollection]:
    found = [layer.layer_collection]
    for each in found:
        found.extend(each.children)
    return found


def visible_collections(layer: bpy.types.ViewLayer) -> set[bpy.types.Collection]:
    return {each.collection for each in layer_collections(layer) if each.is_visible}


def parts(root: bpy.types.Collection, kind: AnyKind) -> list[bpy.types.Collection]:
    """The parts in a collection, itself included, in the outliner's order."""
    return [each for each in dict.fromkeys([root, *root.children_recursive]) if kind.is_part(each)]


def members(part: bpy.types.Collection) -> list[bpy.types.Object]:
    """The part's objects, with those that the artist has sorted into child collections."""
    objects = list(part.objects)
    for child in part.children:
        if not any(kind.is_part(child) for kind in KINDS):
            objects = list(dict.fromkeys(objects + members(child)))
    return objects


def markers(part: bpy.types.Collection, kind: AnyKind) -> list[bpy.types.Object]:
    token = kind.settings(part).token
    return [obj for obj in members(part) if kind.is_marker(obj) and kind.marker(obj).owner == token]


def markers_by_id(part: bpy.types.Collection, kind: AnyKind) -> dict[int, bpy.types.Object]:
    return {kind.marker(obj).id: obj for obj in reversed(markers(part, kind))}


def part_of(
    scene: bpy.types.Scene, obj: bpy.types.Object | None, kind: AnyKind
) -> bpy.types.Collection | None:
    if not kind.is_marker(obj):
        return None
    owner = kind.marker(obj).owner
    found = [each for each in parts(scene.collection, kind) if kind.settings(each).token == owner]
    # A duplicated collection has its original's token. The innermost one comes last.
    return next((each for each in reversed(found) if each.all_objects.get(obj.name) == obj), None)


def active_part(context: bpy.types.Context, kind: AnyKind) -> bpy.types.Collection | None:
    """The active marker's part, or else the active collection, or else the scene's first."""
    layer = context.view_layer
    if part := part_of(context.scene, active_marker(context, kind) or layer.objects.active, kind):
        return part
    found = parts(context.scene.collection, kind)
    chosen = layer.active_layer_collection.collection
    ranked = sorted(found, key=lambda each: each != chosen)
    if len(found) > 1 and (obj := layer.objects.active) and GameMarkerSettings.is_on(obj):
        ranked.sort(key=lambda each: each.all_objects.get(obj.name) != obj)
    return next((each for each in ranked if any(map(kind.is_marker, each.all_objects))), None)


def required_part(context: bpy.types.Context, kind: AnyKind) -> bpy.types.Collection:
    """The active part, for code that runs only once a poll has found one."""
    if part := active_part(context, kind):
        return part
    raise TrackwrightError(f"The scene has no {kind.name}.")


def active_marker(context: bpy.types.Context, kind: AnyKind) -> bpy.types.Object | None:
    """The active object if it is a selected marker, or else any: a box makes none active."""
    objects = context.view_layer.objects
    if kind.is_marker(active := objects.active) and active.select_get():
        return active
    return next(filter(kind.is_marker, objects.selected), None)


def active_in_part(
    context: bpy.types.Context, kind: AnyKind
) -> tuple[bpy.types.Collection, bpy.types.Object] | None:
    """The active marker's part, and the marker, unless there is none or it is a stray."""
    obj = active_marker(context, kind)
    part = part_of(context.scene, obj, kind)
    return (part, obj) if part and obj else None


def selected_markers(
    context: bpy.types.Context, part: bpy.types.Collection, kind: AnyKind
) -> list[bpy.types.Object]:
    """The active one comes last."""
    active = context.view_layer.objects.active
    chosen = [obj for obj in members(part) if obj.select_get() and kind.is_marker(obj)]
    return sorted(chosen, key=lambda obj: obj == active)


def select(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> None:
    """Select only these, as far as they are visible, and make the last one active."""
    layer = context.view_layer
    layer.update()  # New objects cannot be selected until the view layer knows them.
    visible = [obj for obj in objects if obj.visible_get()]
    journal.on_failure(_select_only, layer, list(layer.objects.selected), layer.objects.active)
    _select_only(layer, visible, visible[-1] if visible else layer.objects.active)


def _select_only(
    layer: bpy.types.ViewLayer, objects: list[bpy.types.Object], active: bpy.types.Object | None
) -> None:
    for obj in list(layer.objects.selected):
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    layer.objects.active = active
