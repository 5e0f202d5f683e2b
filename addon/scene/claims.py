"""Which markers the artist has made their own."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable

import bpy

from .animation import is_animated
from .custom import custom_names
from .kind import AnyKind
from .ownership import dependents, plain_name, shared_parent
from .parts import KINDS, markers
from .properties import MarkerSettings


def marker_name(part: bpy.types.Collection, marker_id: int) -> str:
    return f"{part.name[:24]} {marker_id:03}"


def is_renamed(obj: bpy.types.Object, kind: AnyKind, prefixes: Collection[str]) -> bool:
    """A marker that records no given name is judged by the `prefixes` of its part's names."""
    marker, name = kind.marker(obj), plain_name(obj.name)
    if marker.given_name:
        return name != marker.given_name
    return all(name != f"{prefix} {marker.id:03}" for prefix in prefixes)


def usual_prefixes(part: bpy.types.Collection, objects: Iterable[bpy.types.Object]) -> set[str]:
    """The part's name, and the one that it had when most of its markers were made."""
    counts = Counter(obj.name.rpartition(" ")[0] for obj in objects)
    return {part.name[:24], *(prefix for prefix, _ in counts.most_common(1))}


def claimed(part: bpy.types.Collection, kind: AnyKind) -> set[int]:
    """The ids of the markers that the artist has named, keyed, given properties or tied to."""
    objects = markers(part, kind)
    prefixes = usual_prefixes(part, objects)
    own = worked_on(part, objects, kind.marker, shared_parent(objects))
    return {kind.marker(obj).id for obj in objects if obj in own or is_renamed(obj, kind, prefixes)}


def worked_on(
    part: bpy.types.Collection,
    objects: Collection[bpy.types.Object],
    settings_of: Callable[[bpy.types.Object], MarkerSettings],
    usual_parent: bpy.types.Object | None,
) -> set[bpy.types.Object]:
    """Those that the artist has keyed, given properties or tied to."""
    needed, usual_parents = dependents(objects), {None, usual_parent, *objects}
    homes = {part, *part.children_recursive}
    others = (each for each in bpy.data.collections if each not in homes)
    plain = (each for each in others if not any(kind.is_part(each) for kind in KINDS))
    listed = {obj for each in plain for obj in each.objects}
    return {
        obj
        for obj in objects
        if obj in needed
        or obj in listed
        or obj.instance_collection
        or obj.constraints
        or obj.parent not in usual_parents
        or custom_names(obj)
        or settings_of(obj).extra
        or is_animated(obj)
    }
