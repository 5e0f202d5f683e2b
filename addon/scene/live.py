"""Each part compiled and kept fresh, for whatever draws: the overlay, the panels and the tools.

Handlers note what changed, migrate older parts, adopt copies and settle mirrored nodes. Compiling
waits until something asks, as a live mesh does, and only the markers that changed are read again.
Nothing here holds a Blender object, since undo would invalidate it.
"""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import bpy
import numpy as np
from bpy.app import handlers

from ...core.city.network import RoadNetwork
from ...core.fix import Data
from ...core.level import Roads, Track
from ...core.track.geometry import TrackGeometry
from . import drags, migrations
from .adoption import adopt_everywhere
from .changes import CHANGES
from .fields import unit_scale
from .game_markers import (
    Held,
    adopt_game_markers,
    is_game_marker,
    numbered,
    read_game_marker,
)
from .game_settings import NEWLY_MARKED
from .kind import AnyKind, Compiled, Kind
from .ownership import is_local
from .parts import KINDS, markers_by_id, members, parts
from .transforms import lineage

T = TypeVar("T")
_FEW = 50  # Markers. For more, one pass over the part is quicker than finding each.


@dataclass(eq=False)
class View(Generic[Data, Compiled]):
    """One state of a part. It is replaced, never altered, when the part changes."""

    kind: Kind[Data, Compiled]
    data: Data
    _compiled: Compiled | None = None
    _derived: dict[object, Any] = field(default_factory=dict)
    _before_drag: "dict[int, View[Data, Compiled]]" = field(default_factory=dict)
    base: "View[Data, Compiled] | None" = None
    """An earlier state, from which this one differs only round the ids in `changed`."""
    changed: frozenset[int] = frozenset()

    @property
    def compiled(self) -> Compiled:
        """All of the part. What is drawn at each step of a drag must do without a town's."""
        if self._compiled is None:
            self._compiled = self.kind.compile(self.data)
        return self._compiled

    def at_rest(self) -> "View[Data, Compiled]":
        """The state to take slow results from: this one, or during a drag the one before it.

        Slow are the racing line, the speed profile and the diagnostics. The two states may differ
        in their nodes and gates, so a row of one is no row of the other.
        """
        return self._before_drag.get(drags.current(), self)

    def derive(self, compute: Callable[["View[Data, Compiled]"], T]) -> T:
        """`compute(view)`, worked out once for this state."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        result: T = self._derived[compute]
        return result

    def has_derived(self, compute: Callable[["View[Data, Compiled]"], object]) -> bool:
        return compute in self._derived

    def followed_by(self, data: Data) -> "View[Data, Compiled]":
        if data == self.data:
            return self
        drag, rested = drags.current(), self.at_rest()
        base = self.base if self.base and rested is not self else self
        changed = self.kind.changed(base.data, data)
        # Or each state would keep all the earlier ones alive.
        rested._before_drag, rested.base, base.base = {}, None, None
        before = {drag: rested} if drag else {}
        if changed is None:
            known = self._compiled
            compiled = None if known is None else self.kind.recompile(known, data)
            return View(self.kind, data, compiled, {}, before)
        return View(self.kind, data, None, {}, before, base, changed) if changed else base


TrackView = View[Track, TrackGeometry]
RoadsView = View[Roads, RoadNetwork]
AnyView = View[Any, Any]


@dataclass
class _Entry:
    items: dict[int, Any] = field(default_factory=dict)
    """What each member read as, by `session_uid`. None for an object that is no marker."""
    game_markers: dict[int, Held] = field(default_factory=dict)
    stale: set[int] = field(default_factory=set)
    """Those of the items that have changed since."""
    uids: dict[int, int] = field(default_factory=dict)
    """By id. With `names`, it finds a marker without a search of the part."""
    names: dict[int, str] = field(default_factory=dict)
    ancestors: set[int] = field(default_factory=set)
    revision: int = -1
    arrangement: int = -1
    roster: tuple[str, bytes] | None = None
    view: AnyView | None = None

    def member(self, part: bpy.types.Collection, uid: int) -> bpy.types.Object | None:
        """None also for one that has been renamed, or whose name a linked object shares."""
        # Blender finds a name by walking a list, and the file's may be far longer than the part's.
        obj = part.all_objects.get(self.names[uid]) if uid in self.items else None
        return obj if obj and obj.session_uid == uid else None


@dataclass
class _State:
    entries: dict[tuple[int, AnyKind, float], _Entry] = field(
        default_factory=lambda: defaultdict(_Entry)
    )
    oldest_copy: int = 0


_state = _State()


def view_of(
    scene: bpy.types.Scene, part: bpy.types.Collection, kind: Kind[Data, Compiled]
) -> View[Data, Compiled]:
    _forget_changed()
    scale = unit_scale(scene)
    entry = _state.entries[part.session_uid, kind, scale]
    if entry.view is None or entry.revision != CHANGES.revision:
        data = _amended(entry, part, kind, scale) or _assembled(entry, part, kind, scale)
        entry.view = entry.view.followed_by(data) if entry.view else View(kind, data)
        entry.revision, entry.arrangement = CHANGES.revision, CHANGES.arrangement
        entry.stale.clear()
    return entry.view


def markers_with(
    scene: bpy.types.Scene, part: bpy.types.Collection, kind: AnyKind, ids: Iterable[int]
) -> dict[int, bpy.types.Object]:
    """The markers of those ids that the part has, without looking at all the others."""
    view_of(scene, part, kind)
    entry, wanted = _state.entries[part.session_uid, kind, unit_scale(scene)], set(ids)
    if len(wanted) <= _FEW:
        uids = (entry.uids.get(id_, 0) for id_ in wanted)
        found = (entry.member(part, uid) for uid in uids if entry.items.get(uid))
        known = {kind.marker(obj).id: obj for obj in found if obj}
        if known.keys() == wanted:
            return known
    return {id_: obj for id_, obj in markers_by_id(part, kind).items() if id_ in wanted}


def views(scene: bpy.types.Scene) -> list[tuple[bpy.types.Collection, AnyView]]:
    return [
        (part, view_of(scene, part, kind))
        for kind in KINDS
        for part in parts(scene.collection, kind)
    ]


def forget() -> None:
    """For when anything may have changed unreported."""
    _state.entries.clear()
    CHANGES.revision += 1
    CHANGES.arrangement += 1


def _forget_changed() -> None:
    if not CHANGES.uids:
        return
    for (part, _, _), entry in _state.entries.items():
        if entry.ancestors & CHANGES.uids:  # A hidden child moves with its parent, unreported.
            entry.items.clear()
        if not entry.items or part in CHANGES.uids:
            entry.arrangement = -1
        entry.stale.update(uid for uid in CHANGES.uids if uid in entry.items)
    CHANGES.uids.clear()


def _roster(part: bpy.types.Collection) -> tuple[str, bytes]:
    """Changes with the part's name and its objects, which a script can alter with no update."""
    uids = np.empty(len(part.all_objects), np.int32)
    part.all_objects.foreach_get("session_uid", uids)
    return part.name, uids.tobytes()


def _amended(entry: _Entry, part: bpy.types.Collection, kind: AnyKind, scale: float) -> Any:
    """What `_assembled` would give, if only a few markers have changed. It reads no others."""
    if not entry.view or entry.arrangement != CHANGES.arrangement or len(entry.stale) > _FEW:
        return None
    if not drags.current() and entry.roster != _roster(part):
        return None
    data, token, read = entry.view.data, kind.settings(part).token, {}
    for uid in entry.stale:
        obj = entry.member(part, uid)
        if obj is None or uid in entry.game_markers or is_game_marker(obj):
            return None
        if entry.items[uid] is None and not kind.is_marker(obj):  # Such as the road mesh.
            continue
        if not (entry.items[uid] and kind.is_marker(obj) and kind.marker(obj).owner == token):
            return None
        read[uid] = kind.read_marker(obj, scale)
        entry.ancestors.update(each.session_uid for each in lineage(obj.parent))
        if (data := kind.amend(data, entry.items[uid], read[uid])) is None:
            return None
    entry.items.update(read)
    return data


def _assembled(entry: _Entry, part: bpy.types.Collection, kind: AnyKind, scale: float) -> Any:
    token, known, items = kind.settings(part).token, entry.items, {}
    for uid in entry.stale:
        known.pop(uid, None)
    for obj in members(part):
        uid = obj.session_uid
        if uid in known:
            items[uid] = known[uid]
        elif kind.is_marker(obj) and (marker := kind.marker(obj)).owner == token:
            items[uid] = kind.read_marker(obj, scale)
            entry.names[uid], entry.uids[marker.id] = obj.name, uid
            entry.ancestors.update(each.session_uid for each in lineage(obj.parent))
        else:
            items[uid], entry.names[uid] = None, obj.name
            entry.game_markers.pop(uid, None)
            if kind.has_game_markers and is_game_marker(obj):
                entry.game_markers[uid] = read_game_marker(obj, scale)
                entry.ancestors.update(each.session_uid for each in lineage(obj.parent))
    data = kind.assemble(part, filter(None, items.values()), scale)
    if entry.game_markers:
        held = [x for uid, x in entry.game_markers.items() if items.get(uid, x) is None]
        data = kind.with_game_markers(data, numbered(part, held))
    entry.items, entry.roster = items, _roster(part)
    return data


@handlers.persistent
def _after_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    frame = inspect.currentframe()  # Blender's own loop calls a handler with no Python under it.
    drags.note_change(by_script=frame is None or frame.f_back is not None)
    del frame
    moved = []
    for update in depsgraph.updates:
        CHANGES.add(update.id.original.session_uid)
        if update.is_updated_transform and isinstance(update.id, bpy.types.Object):
            moved.append(update.id.original)
    collections = depsgraph.id_type_updated("COLLECTION")
    if collections:  # A part may have been appended or linked.
        migrations.migrate_all()
    _settle(moved)
    CHANGES.arrangement += collections or depsgraph.id_type_updated("SCENE")
    if collections:
        adopt_everywhere(_state.oldest_copy)
    if collections or NEWLY_MARKED:
        adopt_game_markers()


@handlers.persistent
def _after_undo(*_arguments: object) -> None:
    drags.forget()
    forget()
    migrations.migrate_all(retry=True)
    adopt_everywhere(_state.oldest_copy)  # A paste's undo step was stored before its adoption.
    adopt_game_markers()
    _settle(bpy.data.objects)


def _settle(objects: Iterable[bpy.types.Object]) -> None:
    for kind in KINDS:
        kind.settle(obj for obj in objects if kind.is_marker(obj) and is_local(obj))


@handlers.persistent
def _after_load(*_arguments: object) -> None:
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
