"""What becomes of a bake's objects and data when it is replaced or cleared.

An object takes on its successor's keys and looks. One with no successor goes, unless the artist has
built on it: then it waits, unseen and still, for a bake that has a use for it.
"""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple, TypeGuard

import bpy

from ..scene import journal
from ..scene.ownership import dependents, is_local, plain_name
from ..scene.stamps import fingerprint, is_as_made, is_stamped
from ..scene.tags import ROLE, role_of, stamp_of
from ..scene.transforms import set_parent
from ..scene.typed import Items
from ..wording import listed
from .draft import Draft
from .filming import CAMERA_ROLES
from .reuse import data_of, halt, is_plain, is_worked_on, transplant
from .stored import MADE_FIELDS, Bake, BakeKind, Made, key_of, last_bake, settings_of


class Entry(NamedTuple):
    """The `MADE_FIELDS`, in their order."""

    data: bpy.types.ID
    key: str = ""
    name: str = ""
    pose: str = ""


class Handover:
    def __init__(
        self,
        scene: bpy.types.Scene,
        kind: BakeKind,
        waiting: Items[Made],
        former: bpy.types.Collection | None,
    ) -> None:
        """`waiting` is what earlier bakes left, and `former` the last one's collection, or None."""
        self._scene, self._kind, self._waiting_items = scene, kind, waiting
        left = _entries(waiting)
        if not all(self._is_ours(each.data) for each in left):
            left = []
        entries = left + _entries(Bake.of(former).made if former else ())
        self._objects = {x.data: x for x in entries if isinstance(x.data, bpy.types.Object)}
        self._shed = next((x.data for x in left if isinstance(x.data, bpy.types.Collection)), None)
        self._data = {x.data for x in entries} - self._objects.keys() - {self._shed}
        self._waiting = {each.data for each in left}
        self._bodies = {obj.data for obj in self._objects if role_of(obj) == "car"}
        self._plain = cache(partial(is_plain, ours=self._data))  # Many objects share a mesh.
        self._spare: list[bpy.types.ID] = []
        self._names: dict[bpy.types.ID, str] = {}
        self._successors: dict[bpy.types.Object, bpy.types.Object] = {}

    def take(self, draft: Draft, collection: bpy.types.Collection) -> list[Entry]:
        """Put the draft into the collection, and return all that the new bake has made."""
        by_key = {entry.key: obj for obj, entry in self._objects.items()}
        placed = {*self._scene.objects, *collection.objects} - self._waiting
        stand_ins: dict[bpy.types.Object, bpy.types.Object] = {}
        made = []
        for new, name in draft.names.items():
            entry, self._names[new] = Entry(new, key_of(new, name), name), name
            if isinstance(new, bpy.types.Object):
                if new.parent in stand_ins:
                    set_parent(new, stand_ins[new.parent], new.matrix_parent_inverse.copy())
                old = by_key.pop(entry.key, None)
                if role_of(new) == "signal":
                    entry = entry._replace(pose=_pose(new))
                # A copy of the artist's model is made afresh, to show what they have changed.
                if old and old.type == new.type and role_of(new) != "model":
                    entry, stand_ins[new] = entry._replace(data=old), old
                    self._reuse(old, new)
                elif old:
                    self._successors[old] = new
                if entry.data not in placed:
                    journal.link(collection.objects, entry.data)
            if new != draft.collection:
                made.append(entry._replace(key="") if entry.key == name else entry)
        for obj in [each for each in self._objects if role_of(each) in CAMERA_ROLES]:
            if collection != draft.collection:
                own = self._data.intersection(data_of(obj))
                made += [self._objects.pop(obj), *map(Entry, own)]
                self._data -= own
        bodies = self._data & {obj.data for obj in stand_ins.values()}  # The edited ones.
        return [*made, *map(Entry, bodies)]

    def finish(self, more: Iterable[bpy.types.ID] = ()) -> None:
        """Remove what is left of the last bake, and `more`."""
        leaving = set(self._objects)
        kept = [
            obj for obj in self._objects if is_worked_on(obj, self._data) and obj.users_collection
        ]
        leaving -= {*kept, *self._successors}
        while needed := dependents(leaving).keys():
            kept += sorted(needed, key=lambda obj: obj.name)
            leaving -= needed
        parked = self._park(kept)
        journal.put_items(self._waiting_items, MADE_FIELDS, parked)
        if fresh := [obj.name for obj in kept if obj not in self._waiting]:
            where = f"the hidden collection {parked[0].data.name}"
            journal.warn(f"Kept {listed(fresh)} in {where}, since you have built on it")
        heirs = {old: self._successors[old] for old in dependents(self._successors)}
        leaving |= self._successors.keys() - set(kept)
        journal.on_success(self._remove, [*leaving, *self._spare, *more], heirs, self._edited())

    def _is_ours(self, data: bpy.types.ID) -> bool:
        """A linked copy of the scene has the same list."""
        scenes = data.users_scene if isinstance(data, bpy.types.Object) else ()
        return is_local(data) and set(scenes) <= {self._scene}

    def _reuse(self, old: bpy.types.Object, new: bpy.types.Object) -> None:
        former, name = self._objects.pop(old), self._names.pop(new)
        if plain_name(old.name) == former.name:
            self._names[old] = name
        moved = former.pose not in {"", _pose(old)}
        transplant(old, new, self._data, self._plain, stays=moved and role_of(new) == "signal")
        self._spare.append(new)
        if old in self._waiting:
            for home in old.users_collection:
                journal.unlink(home.objects, old)

    def _park(self, objects: list[bpy.types.Object]) -> list[Entry]:
        """Return all that is to wait: their collection, then the objects and their data."""
        shed = self._shed
        if not objects:
            if shed and not shed.children and set(shed.objects) <= self._objects.keys():
                self._spare.append(shed)
            return []
        if shed is None:
            shed = bpy.data.collections.new(f"Former {self._kind.title()}")
            shed.hide_viewport = shed.hide_render = True
        if shed not in self._scene.collection.children_recursive:
            journal.link(self._scene.collection.children, shed)
        entries = [Entry(shed)]
        used: set[bpy.types.ID | None] = set()
        for obj in objects:
            entry = self._objects[obj]
            if obj not in self._waiting:
                self._data.update(halt(obj, self._data))
                for home in filter(is_local, obj.users_collection):
                    journal.unlink(home.objects, obj)
                if role_of(obj) != "model":
                    journal.put(obj, **{ROLE: "former"})
                if entry.name in {"", plain_name(obj.name)}:
                    journal.put(obj, name=f"Former {plain_name(obj.name)}")
                    entry = entry._replace(name=plain_name(obj.name))
            if not obj.users_collection:
                journal.link(shed.objects, obj)
            entries.append(entry)
            used |= {*data_of(obj), *(each.material for each in obj.material_slots)}
            used |= set(obj.data.materials) if isinstance(obj.data, bpy.types.Mesh) else set()
        return [*entries, *map(Entry, self._data & used)]

    def _edited(self) -> set[bpy.types.ID]:
        """The data that is to be saved even if nothing uses it any more.

        An older file has no stamps. There a car's body is safe to lose only if it is made again.
        """
        edited: set[bpy.types.ID] = set()
        again = {stamp_of(x) for x in self._names if _is_mesh(x)}
        for data in self._data:
            if isinstance(data, bpy.types.Material) and not is_as_made(data):
                edited.add(data)
            elif _is_mesh(data):
                unsure = data in self._bodies and not is_stamped(data)
                if not is_plain(data, self._data) or (unsure and fingerprint(data) not in again):
                    edited.add(data)
        return edited

    def _remove(
        self,
        holders: list[bpy.types.ID],
        heirs: dict[bpy.types.Object, bpy.types.Object],
        edited: set[bpy.types.ID],
    ) -> None:
        """Data goes as far as nothing has come to use it."""
        for old, new in heirs.items():
            old.user_remap(new)
        gone = set(holders)
        names = {data: name for data, name in self._names.items() if data not in gone}
        bpy.data.batch_remove(holders)
        # Other data uses these: a mesh its materials, and a camera's the keys of its lens.
        last = {x for x in self._data if isinstance(x, bpy.types.Material | bpy.types.Action)}
        for group in (self._data - last, last):
            unused = [each for each in group if not each.users]
            for each in edited.intersection(unused):
                each.use_fake_user = True
                if _is_mesh(each) and not is_stamped(each) and each.name in names.values():
                    each.name = f"Former {each.name}"
            bpy.data.batch_remove([each for each in unused if not each.use_fake_user])
        for data, name in names.items():
            if data.name != name:  # The last bake had it until now.
                data.name = name


def posts_worked_on(scene: bpy.types.Scene) -> set[str]:
    """The keys of the signs and lights that the artist has moved or built on."""
    bake = last_bake(scene, "traffic")
    entries = _entries(settings_of(scene, "traffic").waiting) + _entries(bake.made if bake else ())
    ours = {each.data for each in entries}
    objects = {x.data: x for x in entries if isinstance(x.data, bpy.types.Object)}
    used = dependents(objects)
    touched = {obj for obj in objects if obj in used or is_worked_on(obj, ours)}
    touched |= {obj.parent for obj in touched if obj.parent}
    return {
        entry.key
        for obj, entry in objects.items()
        if obj in touched or entry.pose not in {"", _pose(obj)}
    }


def _entries(items: Iterable[Made]) -> list[Entry]:
    """Without what the artist has deleted. Most keys are the name. An older file has neither."""
    return [
        Entry(x.data, x.key or x.name or key_of(x.data, x.data.name), x.name, x.pose)
        for x in items
        if x.data
    ]


def _is_mesh(data: bpy.types.ID) -> TypeGuard[bpy.types.Mesh]:
    return isinstance(data, bpy.types.Mesh)


def _pose(obj: bpy.types.Object) -> str:
    return " ".join(f"{each:.4f}" for each in (*obj.location[:], *obj.rotation_euler[:]))
