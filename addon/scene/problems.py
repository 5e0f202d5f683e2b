"""Every problem in a scene: the core's diagnostics, and those that only Blender can have."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import bpy

from ...core.diagnostics import Diagnostic, Severity, name_ids
from . import live, migrations
from .changes import CHANGES
from .kind import AnyKind
from .parts import KINDS, markers, parts
from .transforms import is_uncertain

CODES: dict[str, Severity] = {
    "older_version": "error",
    "newer_version": "warning",
    "hidden_constraint": "warning",
    "stray_markers": "warning",
    "instanced_part": "warning",
}


@dataclass(frozen=True)
class Problem:
    kind: AnyKind
    part: int
    """The collection's `session_uid`, or 0."""
    place: str
    diagnostic: Diagnostic


def problems(scene: bpy.types.Scene) -> list[Problem]:
    """Errors first."""
    found = [
        Problem(view.kind, part.session_uid, part.name, diagnostic)
        for part, view in live.views(scene)
        if view.kind.items(view.data)
        for diagnostic in view.at_rest().compiled.diagnostics
    ]
    found += _remembered(scene.session_uid, CHANGES.arrangement)
    return sorted(found, key=lambda each: each.diagnostic.severity != "error")


@lru_cache(maxsize=1)
def _remembered(scene_uid: int, _arrangement: int) -> list[Problem]:
    scene = next(each for each in bpy.data.scenes if each.session_uid == scene_uid)
    return list(scene_problems(scene))


def scene_problems(scene: bpy.types.Scene) -> Iterator[Problem]:
    """What makes the level that is read differ from the one that the artist may expect."""
    for kind in KINDS:
        found = parts(scene.collection, kind)
        for part in found:
            if reason := migrations.why_behind(part, kind):
                yield _problem(kind, part, "older_version", [], reason)
            if (version := kind.settings(part).version) > migrations.DATA_VERSION:
                message = (
                    f"A newer Trackwright saved this, as data version {version}; "
                    "update the add-on, or some of it may be missed."
                )
                yield _problem(kind, part, "newer_version", [], message)
            if ids := [kind.marker(obj).id for obj in markers(part, kind) if is_uncertain(obj)]:
                message = f"Constraints do not move {name_ids(kind.noun, ids)} while disabled."
                yield _problem(kind, part, "hidden_constraint", ids, f"{message} Enable them.")
        if lost := strays(scene, kind):
            message = f"{lost[0].name} is a {kind.noun} outside any {kind.name} collection"
            others = f", like {len(lost) - 1} more" if len(lost) > 1 else ""
            yield _problem(kind, None, "stray_markers", [], f"{message}{others}; gather them.")
        instanced = {root for obj in scene.objects if (root := obj.instance_collection)}
        for part in {each for root in instanced for each in parts(root, kind)} - set(found):
            message = "This is only instanced, so it is not in the level; add it to the scene."
            yield _problem(kind, part, "instanced_part", [], message)


def strays(scene: bpy.types.Scene, kind: AnyKind) -> list[bpy.types.Object]:
    owned = {obj for part in parts(scene.collection, kind) for obj in markers(part, kind)}
    return [obj for obj in scene.objects if kind.is_marker(obj) and obj not in owned]


def _problem(
    kind: AnyKind, part: bpy.types.Collection | None, code: str, ids: list[int], message: str
) -> Problem:
    uid, place = (part.session_uid, part.name) if part else (0, "Scene")
    return Problem(kind, uid, place, Diagnostic(code, CODES[code], tuple(ids), message, place))
