"""Bringing the parts that an older release stored up to the data version of this one.

A linked or overridden part is migrated too, but in memory, each time that it is loaded. Its own
file stays as it is. So a step changes nothing but Trackwright's properties, which an override
does not keep.
"""

from collections.abc import Callable, Sequence

import bpy

from ...core.errors import TrackwrightError
from ...core.fields import latest_version
from ...core.level import Level
from . import journal
from .changes import CHANGES
from .kind import AnyKind
from .ownership import is_local
from .parts import KINDS, markers

Step = Callable[[AnyKind, bpy.types.Collection, Sequence[bpy.types.Object]], None]
"""It takes a part and the markers to change, and writes through the journal."""

STEPS: dict[int, Step] = {}
"""By the version that each leads from. A version that only gains fields needs none."""

DATA_VERSION = max(latest_version(Level), max(STEPS, default=0) + 1)

_failures: dict[int, str] = {}
"""By a part's `session_uid`: why it could not be migrated."""


def migrate_all(*, retry: bool = False) -> None:
    """Migrate each older part, whole or not at all. One that has failed waits for a `retry`."""
    if retry:
        _failures.clear()
    for kind in KINDS:
        found = [each for each in bpy.data.collections if kind.is_part(each)]
        for part in found:
            if kind.settings(part).version < DATA_VERSION and part.session_uid not in _failures:
                try:
                    with journal.transaction():
                        _migrate(part, kind, found)
                except Exception as error:  # noqa: BLE001  # Whatever a step raises is a problem.
                    _failures[part.session_uid] = str(error).rstrip(".") or type(error).__name__
                CHANGES.arrangement += 1


def why_behind(part: bpy.types.Collection, kind: AnyKind) -> str | None:
    """Why a part is still of an older version, and would be misread, if it is."""
    version = kind.settings(part).version
    if not 0 < version < DATA_VERSION:
        return None
    reason = _failures.get(part.session_uid, "it has only just been loaded")
    return (
        f"An older Trackwright saved this, as data version {version}, and it could not be brought "
        f"up to date: {reason}. Reopen the file to try again, or export it with that release."
    )


def _migrate(part: bpy.types.Collection, kind: AnyKind, found: list[bpy.types.Collection]) -> None:
    settings, objects = kind.settings(part), markers(part, kind)
    versions = [each for each in sorted(STEPS) if each >= settings.version]
    # The file would keep the change to one and not to the other, and the version would be untrue.
    if versions and (odd := [obj for obj in objects if is_local(obj) != is_local(part)]):
        raise TrackwrightError(
            f"only one of {part.name} and {odd[0].name} is local; make both local"
        )
    # A linked copy of a collection, or an override of one, may hold the very same markers.
    twins = [each for each in found if kind.settings(each).token == settings.token]
    for version in versions:
        ahead = (each for each in twins if kind.settings(each).version > version)
        done = {obj for each in ahead for obj in markers(each, kind)}
        STEPS[version](kind, part, [obj for obj in objects if obj not in done])
    journal.put(settings, version=DATA_VERSION)
    for obj in objects:
        CHANGES.add(obj.session_uid)


def register() -> None:
    """Blender hides the open file while an add-on is being enabled, so this waits for it."""
    bpy.app.timers.register(migrate_all)


def unregister() -> None:
    if bpy.app.timers.is_registered(migrate_all):
        bpy.app.timers.unregister(migrate_all)
    _failures.clear()
