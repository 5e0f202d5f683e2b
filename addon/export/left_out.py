"""Telling of the empties that an artist may expect in an export, and that are not in it."""

from collections.abc import Iterator, Sequence

import bpy

from ...core.diagnostics import listed
from ..scene.game_markers import game_markers, is_game_marker
from ..scene.parts import KINDS, markers, members, parts
from ..scene.tags import role_of
from ..scene.transforms import lineage


def left_out(scene: bpy.types.Scene, root: bpy.types.Collection | None = None) -> Iterator[str]:
    """A warning for each part that has such empties, and one for markers that are in no track."""
    root, exported = root or scene.collection, set[bpy.types.Object]()
    for kind in KINDS:
        for part in parts(root, kind):
            own = markers(part, kind)
            exported.update(game_markers(part, kind) if own else ())
            rig = {each for obj in (*own, *game_markers(part, kind)) for each in lineage(obj)}
            if plain := [obj for obj in members(part) if obj not in rig and _is_plain(obj)]:
                advice = f"only {kind.noun}s are exported"
                if kind.has_game_markers:
                    advice = "to export an empty, select it and press Make Marker"
                yield f"{part.name}: The export leaves out {_named(plain)}; {advice}."
    if lost := [obj for obj in root.all_objects if is_game_marker(obj) and obj not in exported]:
        yield f"The export leaves out {_named(lost)}; a marker must be in a track's collection."


def _is_plain(obj: bpy.types.Object) -> bool:
    """Whether it is an empty that is nothing of Trackwright's, and no part of a marker's model."""
    if obj.type != "EMPTY" or any(kind.is_marker(obj) for kind in KINDS):
        return False
    return not any(role_of(each) or is_game_marker(each) for each in lineage(obj))


def _named(objects: Sequence[bpy.types.Object]) -> str:
    names = listed(sorted(f'"{obj.name}"' for obj in objects))
    return f"the {'empty' if len(objects) == 1 else 'empties'} {names}"
