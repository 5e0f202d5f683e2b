"""Each part compiled and kept fresh, for whatever draws: the overlay, the panels and the tools.

Handlers note what changed, adopt copies and settle mirrored nodes. Compiling waits until something
next asks, and only the markers that changed are read again. Nothing here holds a Blender object,
since undo would invalidate it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import bpy
from bpy.app import handlers

from ...core.city.network import compile_roads
from ...core.track.geometry import compile_track
from . import reader
from .adoption import adopt_everywhere
from .changes import CHANGES
from .fields import unit_scale
from .mirroring import settle
from .ownership import is_local
from .parts import KINDS, ROADS, TRACK, Kind, members, parts
from .properties import NodeSettings
from .transforms import lineage

T = TypeVar("T")

_STEPS: dict[Kind, tuple[Any, Any, Any]] = {
    TRACK: (reader.read_node, reader.assemble_track, compile_track),
    ROADS: (reader.read_waypoint, reader.assemble_roads, compile_roads),
}


@dataclass(eq=False)
class View:
    """One state of a part. It is replaced, never altered, when the part changes."""

    kind: Kind
    data: Any
    """The Track or the Roads."""
    compiled: Any
    """The TrackGeometry or the RoadNetwork."""
    _derived: dict[Any, Any] = field(default_factory=dict)

    def derive(self, compute: Callable[["View"], T]) -> T:
        """`compute(view)`, worked out once for this state."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]


@dataclass
class _Entry:
    items: dict[int, Any] = field(default_factory=dict)
    """What each member read as, by `session_uid`. None for an object that is no marker."""
    ancestors: set[int] = field(default_factory=set)
    revision: int = -1
    view: View | None = None


@dataclass
class _State:
    entries: dict[tuple[int, Kind, float], _Entry] = field(default_factory=dict)
    oldest_copy: int = 0


_state = _State()


def view_of(scene: bpy.types.Scene, part: bpy.types.Collection, kind: Kind) -> View:
    _forget_changed()
    scale = unit_scale(scene)
    entry = _state.entries.setdefault((part.session_uid, kind, scale), _Entry())
    if entry.revision != CHANGES.revision:
        _refresh(entry, part, kind, scale)
    return entry.view


def views(scene: bpy.types.Scene) -> list[tuple[bpy.types.Collection, View]]:
    return [
        (part, view_of(scene, part, kind))
        for kind in KINDS
        for part in parts(scene.collection, kind)
    ]


def _forget_changed() -> None:
    if not CHANGES.uids:
        return
    for entry in _state.entries.values():
        if entry.ancestors & CHANGES.uids:  # A hidden child moves with its parent, unreported.
            entry.items.clear()
        for uid in CHANGES.uids & entry.items.keys():
            del entry.items[uid]
    CHANGES.uids.clear()


def _refresh(entry: _Entry, part: bpy.types.Collection, kind: Kind, scale: float) -> None:
    read, assemble, compile_ = _STEPS[kind]
    token, known, items = kind.settings(part).token, entry.items, {}
    for obj in members(part):
        uid = obj.session_uid
        if uid in known:
            items[uid] = known[uid]
        elif kind.is_marker(obj) and kind.marker(obj).owner == token:
            items[uid] = read(obj, scale)
            entry.ancestors.update(each.session_uid for each in lineage(obj.parent))
        else:
            items[uid] = None
    data = assemble(part, filter(None, items.values()), scale)
    entry.items, entry.revision = items, CHANGES.revision
    if entry.view is None or entry.view.data != data:
        entry.view = View(kind, data, compile_(data))


@handlers.persistent
def _after_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    moved = []
    for update in depsgraph.updates:
        CHANGES.add(update.id.original.session_uid)
        if update.is_updated_transform and isinstance(update.id, bpy.types.Object):
            moved.append(update.id.original)
    _settle(moved)
    CHANGES.arrangement += any(map(depsgraph.id_type_updated, ("COLLECTION", "SCENE")))
    if depsgraph.id_type_updated("COLLECTION"):
        adopt_everywhere(_state.oldest_copy)


@handlers.persistent
def _after_undo(*_arguments: Any) -> None:
    _state.entries.clear()
    CHANGES.revision += 1
    CHANGES.arrangement += 1
    adopt_everywhere(_state.oldest_copy)  # A paste's undo step was stored before its adoption.
    _settle(bpy.data.objects)


def _settle(objects: Iterable[bpy.types.Object]) -> None:
    settle(NodeSettings.of(obj) for obj in objects if TRACK.is_marker(obj) and is_local(obj))


@handlers.persistent
def _after_load(*_arguments: Any) -> None:
    _state.oldest_copy = 1 + max((obj.session_uid for obj in bpy.data.objects), default=0)
    _after_undo()


_HANDLERS = (
    (handlers.depsgraph_update_post, _after_update),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.load_post, _after_load),
)


def register() -> None:
    for listeners, handler in _HANDLERS:
        listeners.append(handler)


def unregister() -> None:
    for listeners, handler in _HANDLERS:
        listeners.remove(handler)
    _state.entries.clear()
