"""Putting a bake into the scene in place of the last one, and clearing one."""

import json
from collections.abc import Iterable

import bpy

from ...core.errors import TrackwrightError
from ..scene import journal
from ..scene.fields import pick
from ..scene.ownership import is_local
from .chase import chased_car, follow
from .draft import Draft
from .filming import CAMERA_ROLES, own_cuts, set_cuts
from .handover import Handover
from .stored import (
    BAKE_KINDS,
    MADE_FIELDS,
    Bake,
    BakeKind,
    BakeSlot,
    Timeline,
    cars_of,
    last_bake,
    objects_of,
    settings_of,
)
from .trackside import film

_OUTCOME = ("track", "digest", "first_frame", "rate", "car_length", "results", "report")


def publish(
    draft: Draft, kind: BakeKind, frames: int, markers: Iterable[tuple[str, int]] = ()
) -> None:
    """The last bake's collection and objects are used again, so all that points at them holds."""
    scene, settings = draft.scene, settings_of(draft.scene, kind)
    with journal.transaction():
        draft.hand_over()
        former, watched = settings.baked, chased_car(scene, last_bake(scene, kind))
        if cutting := kind == "race" and bool(own_cuts(scene)):
            set_cuts(scene)
        if not _is_ours_alone(scene, former) or last_bake(scene, kind) is None:
            former = None
        handover = Handover(scene, kind, settings.waiting, former or _let_go(scene, kind))
        collection = former or draft.collection
        bake = Bake.of(collection)
        journal.put_items(bake.made, MADE_FIELDS, handover.take(draft, collection))
        journal.put(bake, **pick(draft.bake, _OUTCOME))
        journal.put(bake, last_frame=bake.first_frame + frames - 1)
        if former is None:
            journal.link(scene.collection.children, collection)
        journal.put(settings, baked=collection)
        _set_markers(scene, settings, [(name, bake.first_frame + at) for name, at in markers])
        _fit_frame_range(scene)
        if (car := watched if watched is not None else bake.chased) >= 0:
            follow(scene, bake, car if car in cars_of(bake) else 0, watch=watched is not None)
        if cutting or objects_of(bake, "trackside"):
            try:
                with journal.transaction():
                    film(scene, bake, watch=cutting)
            except TrackwrightError as error:  # The race is worth having without them.
                journal.warn(str(error).rstrip("."))
        if bpy.app.version >= (5, 0):  # An older file leaves a copy here, which holds on to data.
            journal.on_success(collection.pop, Bake.attached[1], None)
        handover.finish([draft.collection] if former else [])


def clear(scene: bpy.types.Scene, kind: BakeKind) -> None:
    """Remove what the last bake made, and give back the scene's camera and frame range."""
    settings = settings_of(scene, kind)
    with journal.transaction():
        timeline, bake = Timeline.of(scene), last_bake(scene, kind)
        if (
            bake
            and not timeline.is_property_set("baked_end")
            and scene.frame_end == bake.last_frame
        ):
            journal.put(timeline, baked_end=scene.frame_end, own_end=scene.frame_end)
        if kind == "race":
            set_cuts(scene)
        handover = Handover(scene, kind, settings.waiting, _let_go(scene, kind))
        _set_markers(scene, settings, [])
        if scene.frame_end == timeline.baked_end:
            _fit_frame_range(scene)
        handover.finish()


def _is_ours_alone(scene: bpy.types.Scene, collection: bpy.types.Collection | None) -> bool:
    others = (each.collection for each in bpy.data.scenes if each != scene)
    return (
        collection is not None
        and is_local(collection)
        and not any(collection in each.children_recursive for each in others)
    )


def _let_go(scene: bpy.types.Scene, kind: BakeKind) -> bpy.types.Collection | None:
    """Take the last bake out of the scene. Return it, unless another scene or file has it too.

    Whatever the artist put in its collection moves to where that was.
    """
    settings = settings_of(scene, kind)
    collection = settings.baked
    if collection is None:
        return None
    journal.put(settings, baked=None)
    bake = Bake.of(collection)
    if any(scene.camera in objects_of(bake, role) for role in CAMERA_ROLES):
        journal.put(scene, camera=bake.former_camera)
    tree = dict.fromkeys([scene.collection, *scene.collection.children_recursive])
    parents = [each for each in tree if collection in each.children.values() and is_local(each)]
    for parent in parents:
        journal.unlink(parent.children, collection)
    if not _is_ours_alone(scene, collection):
        return None
    made = {each.data for each in bake.made}
    for parent in parents[:1]:
        for obj in set(collection.objects) - made - set(scene.objects):
            journal.link(parent.objects, obj)
        for child in set(collection.children) - set(parent.children):
            journal.link(parent.children, child)
    journal.on_success(bpy.data.collections.remove, collection)
    return collection


def _set_markers(scene: bpy.types.Scene, settings: BakeSlot, placed: list[tuple[str, int]]) -> None:
    """One that the artist has moved, renamed or bound to a camera is theirs, and stays."""
    former, markers = json.loads(settings.markers or "[]"), scene.timeline_markers
    for marker in markers:
        if [marker.name, marker.frame] in former and marker.camera is None:
            former.remove([marker.name, marker.frame])
            journal.on_success(markers.remove, marker)
    for name, frame in placed:
        marker = markers.new(name, frame=frame)
        journal.on_failure(markers.remove, marker)
        marker.select = False
    journal.put(settings, markers=json.dumps(placed) if placed else "")


def _fit_frame_range(scene: bpy.types.Scene) -> None:
    """End the scene with its longest bake, or without one, where the artist last had it end."""
    timeline = Timeline.of(scene)
    if scene.frame_end != timeline.baked_end:
        journal.put(timeline, own_end=scene.frame_end)
    bakes = filter(None, (last_bake(scene, kind) for kind, *_ in BAKE_KINDS))
    end = max((bake.last_frame for bake in bakes), default=timeline.own_end)
    journal.put(scene, frame_end=max(end, scene.frame_start))
    journal.put(timeline, baked_end=scene.frame_end)
