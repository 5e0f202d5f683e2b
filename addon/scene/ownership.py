"""What Trackwright may change, and what the artist has made their own."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import bpy

from ...core.errors import TrackwrightError
from .animation import is_animated
from .custom import custom_names
from .parts import Kind, markers

_COPY_SUFFIX = re.compile(r"\.\d{3,}$")


def is_local(data: bpy.types.ID) -> bool:
    """Whether the file keeps a change to its settings. Of an override, it keeps only moves."""
    return data.library is None and data.override_library is None


def why_fixed(data: bpy.types.ID) -> str | None:
    """Why a datablock's settings cannot be changed here, if there is a reason."""
    if data.library:
        return f"{data.name} is linked from another file; edit it there"
    if data.override_library:
        return (
            f"{data.name} is a library override, which keeps only moves; "
            "edit it in its own file, or make it local"
        )
    return None


def require_local(data: bpy.types.ID) -> None:
    if reason := why_fixed(data):
        raise TrackwrightError(f"{reason}.")


def plain_name(name: str) -> str:
    """Without the number that Blender adds to tell copies apart."""
    return _COPY_SUFFIX.sub("", name)


def marker_name(part: bpy.types.Collection, marker_id: int) -> str:
    return f"{part.name[:24]} {marker_id:03}"


def is_renamed(obj: bpy.types.Object, kind: Kind, prefixes: Collection[str]) -> bool:
    """A marker that records no given name is judged by the `prefixes` of its part's names."""
    marker, name = kind.marker(obj), plain_name(obj.name)
    if marker.given_name:
        return name != marker.given_name
    return all(name != f"{prefix} {marker.id:03}" for prefix in prefixes)


def usual_prefixes(part: bpy.types.Collection, objects: Iterable[bpy.types.Object]) -> set[str]:
    """The part's name, and the one that it had when most of its markers were made."""
    counts = Counter(obj.name.rpartition(" ")[0] for obj in objects)
    return {part.name[:24], *(prefix for prefix, _ in counts.most_common(1))}


def dependents(objects: Collection[bpy.types.Object]) -> dict[bpy.types.Object, set[bpy.types.ID]]:
    """For those that have any: whatever else is parented to one, aims at it or reads it."""
    holders, found = (bpy.types.Collection, bpy.types.Scene, bpy.types.Screen), {}
    users_of = bpy.data.user_map(subset=list(objects)) if objects else {}  # type: ignore[call-arg]
    for obj, users in users_of.items():
        found[obj] = {each for each in users if not isinstance(each, holders)}
    for scene in bpy.data.scenes:
        drivers = scene.animation_data.drivers if scene.animation_data else ()
        read = [t.id for d in drivers for each in d.driver.variables for t in each.targets]
        for obj in {*read, *(marker.camera for marker in scene.timeline_markers)} & found.keys():
            found[obj].add(scene)
    outside = {obj: {each for each in users if each not in found} for obj, users in found.items()}
    return {obj: users for obj, users in outside.items() if users}


def shared_parent(objects: Collection[bpy.types.Object]) -> bpy.types.Object | None:
    """The one object that all these markers hang from, directly or through each other."""
    own = set(objects)
    parents = {(obj.parent, obj.parent_type) for obj in own if obj.parent not in own}
    parent, how = next(iter(parents)) if len(parents) == 1 else (None, "")
    return parent if how == "OBJECT" else None


def claimed(part: bpy.types.Collection, kind: Kind) -> set[int]:
    """The ids of the markers that the artist has named, keyed, given properties or tied to."""
    objects = markers(part, kind)
    prefixes, needed = usual_prefixes(part, objects), dependents(objects)
    usual_parents = {None, shared_parent(objects), *objects}
    homes = {part, *part.children_recursive}
    others = (each for each in bpy.data.collections if each not in homes and not kind.is_part(each))
    listed = {obj for each in others for obj in each.objects}
    return {
        kind.marker(obj).id
        for obj in objects
        if obj in needed
        or obj in listed
        or obj.instance_collection
        or obj.constraints
        or obj.parent not in usual_parents
        or custom_names(obj)
        or kind.marker(obj).extra
        or is_animated(obj)
        or is_renamed(obj, kind, prefixes)
    }
