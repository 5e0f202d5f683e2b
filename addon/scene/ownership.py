"""What Trackwright may change, and what depends on an object."""

import re
from collections.abc import Collection

import bpy

from ...core.errors import TrackwrightError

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


def dependents(objects: Collection[bpy.types.Object]) -> dict[bpy.types.Object, set[bpy.types.ID]]:
    """For those that have any: whatever else is parented to one, aims at it or reads it."""
    holders, found = (bpy.types.Collection, bpy.types.Scene, bpy.types.Screen), {}
    # The stubs make every argument required.
    users_of = bpy.data.user_map(subset=list(objects)) if objects else {}  # type: ignore[call-arg]
    for obj, users in users_of.items():
        found[obj] = {each for each in users if not isinstance(each, holders)}
    for scene in bpy.data.scenes:
        curves = scene.animation_data.drivers if scene.animation_data else ()
        variables = (each for curve in curves if curve.driver for each in curve.driver.variables)
        read = [target.id for each in variables for target in each.targets]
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
