"""What becomes of a bake's objects and data when it is replaced or cleared.

An object takes on its successor's keys and looks. One with no successor goes, unless something of
the artist's depends on it: then it waits, unseen and still, for a bake that has a use for it.
"""

from collections.abc import Iterable
from typing import Any

import bpy
from mathutils import Matrix

from ..scene import journal
from ..scene.animation import curves_of, has_slots, hold_action
from ..scene.custom import hold_custom
from ..scene.ownership import dependents, is_local, plain_name
from ..scene.stamps import is_as_made, is_stamped, stamp
from ..scene.transforms import set_parent, world_matrix
from ..wording import listed
from .draft import Draft
from .keys import carry_own_curves
from .stored import MADE_FIELDS, key_of

Entry = tuple[bpy.types.ID, str, str]
"""Something that a bake made, its key, and the name that it was given."""


class Handover:
    def __init__(self, scene: bpy.types.Scene, settings: Any, former: Any) -> None:
        """`former` is the last bake's collection, or None."""
        self._scene, self._settings = scene, settings
        made = [each for each in (former.trackwright_bake.made if former else ()) if each.data]
        waiting = [each for each in settings.waiting if each.data and self._is_ours(each.data)]
        entries = [
            (x.data, x.key or key_of(x.data, x.data.name), x.name) for x in (*waiting, *made)
        ]
        self._objects = {x[0]: x for x in entries if isinstance(x[0], bpy.types.Object)}
        self._data = {x[0] for x in entries if x[0] not in self._objects}
        self._waiting = {each.data for each in waiting}
        self._data |= {obj.data for obj in self._waiting if _is_emptied(obj)}
        self._spare: list[bpy.types.Object] = []
        self._names: dict[bpy.types.ID, str] = {}
        self._successors: dict[bpy.types.Object, bpy.types.Object] = {}

    def take(self, draft: Draft, collection: bpy.types.Collection) -> list[Entry]:
        """Put the draft into the collection, and return all that the new bake has made."""
        by_key = {key: obj for obj, key, _ in self._objects.values()}
        present, linked, stand_ins, made = set(self._scene.objects), set(collection.objects), {}, []
        for data, name in draft.names.items():
            key, given = key_of(data, name), name
            if isinstance(data, bpy.types.Object):
                if data.parent in stand_ins:
                    inverse = data.matrix_parent_inverse.copy()
                    set_parent(data, stand_ins[data.parent], inverse)
                old = by_key.pop(key, None)
                # A copy of the artist's model is made afresh, to show what they have changed.
                if old and old.type == data.type and data.trackwright_role != "model":
                    former_name = self._objects.pop(old)[2]
                    name = name if plain_name(old.name) == former_name else old.name
                    self._transplant(old, data)
                    self._spare.append(data)
                    stand_ins[data] = data = old
                    if old in self._waiting and old.name in self._scene.collection.objects:
                        journal.unlink(self._scene.collection.objects, old)
                        present.discard(old)
                elif old:
                    self._successors[old] = data
                if data not in present and data not in linked:
                    journal.link(collection.objects, data)
            self._names[data] = name
            if data != draft.collection:
                made.append((data, key, given))
        for obj in [each for each in self._objects if each.trackwright_role == "camera"]:
            if collection != draft.collection:
                own = self._data & {obj.data, _action(obj)}
                made += [self._objects.pop(obj), *((each, "", "") for each in own)]
                self._data -= own
        return made

    def finish(self, more: Iterable[bpy.types.ID] = ()) -> None:
        """Remove what is left of the last bake, and `more`."""
        leaving = {obj for obj in self._objects if obj not in self._successors}
        kept: list[bpy.types.Object] = []
        while needed := dependents(leaving).keys():
            kept += sorted(needed, key=lambda obj: obj.name)
            leaving -= needed
        journal.hold_items(self._settings.waiting, MADE_FIELDS)
        self._settings.waiting.clear()
        present = set(self._scene.objects)
        for obj in kept:
            entry = self._settings.waiting.add()
            entry.data, entry.key, entry.name = obj, self._objects[obj][1], self._park(obj)
            if obj not in present:
                journal.link(self._scene.collection.objects, obj)
        if fresh := [obj.name for obj in kept if obj not in self._waiting]:
            journal.warn(f"Kept {listed(fresh)} out of sight, since things of yours depend on it")
        for obj in leaving:
            if obj.trackwright_role != "model" and obj.data and obj.data not in self._data:
                _keep_safe(obj.data)
        heirs = {old: self._successors[old] for old in dependents(self._successors)}
        journal.on_success(self._remove, [*leaving, *self._successors, *self._spare, *more], heirs)

    def _is_ours(self, obj: bpy.types.Object) -> bool:
        return is_local(obj) and set(obj.users_scene) <= {self._scene}

    def _transplant(self, old: bpy.types.Object, new: bpy.types.Object) -> None:
        """The artist's modifiers, constraints, parent, other keys, mesh and materials stay."""
        if old.type == "MESH" and self._is_plain(old.data):
            own = [(each.link, each.material) for each in old.material_slots]
            journal.on_failure(_dress, old, own)
            journal.put(old, data=new.data)
            wanted = [(each.link, each.material) for each in new.material_slots]
            for i, (link, material) in enumerate(own[: len(wanted)]):
                if link == "OBJECT" and material and material not in self._data:
                    wanted[i] = link, material
            _dress(old, wanted)
        if new.parent or old.parent in self._objects:
            set_parent(old, new.parent, Matrix())
        elif old.parent:
            set_parent(old, old.parent, world_matrix(old.parent).inverted_safe())
        journal.put(old, rotation_mode="XYZ", trackwright_role=new.trackwright_role)
        journal.put(old, location=new.location, rotation_euler=new.rotation_euler)
        for name in {"car", "distance", "place", "lap"} & set(new.keys()):
            hold_custom(old, name)
            old[name] = new[name]
        if _action(new):
            carry_own_curves(curves_of(old), new)
            self._drop_action(old)
            hold_action(old)
            old.animation_data_create().action = _action(new)
            if has_slots():
                old.animation_data.action_slot = new.animation_data.action_slot

    def _is_plain(self, mesh: bpy.types.Mesh) -> bool:
        """Whether a bake made the mesh, and the artist has neither modelled nor painted on it."""
        painted = len(mesh.uv_layers) > 1 or mesh.color_attributes
        unchanged = is_as_made(mesh) or not is_stamped(mesh)
        return mesh in self._data and unchanged and not painted and self._data >= {*mesh.materials}

    def _drop_action(self, obj: bpy.types.Object) -> None:
        if action := _action(obj):
            if action not in self._data:
                _keep_safe(action)
            hold_action(obj)
            obj.animation_data.action = None

    def _park(self, obj: bpy.types.Object) -> str:
        """Return its given name from now on."""
        given = self._objects[obj][2]
        if obj in self._waiting:
            return given
        if obj.trackwright_role == "model":
            journal.put(obj, hide_viewport=True, hide_render=True)
        elif obj.type == "MESH" and obj.data in self._data:
            journal.on_failure(_dress, obj, [(x.link, x.material) for x in obj.material_slots])
            journal.put(obj, data=bpy.data.meshes.new("Nothing"))
            stamp(obj.data)
        if _action(obj) in self._data:
            self._drop_action(obj)
        if obj.trackwright_role != "model":
            journal.put(obj, trackwright_role="former")
        if plain_name(obj.name) == (given or plain_name(obj.name)):
            journal.put(obj, name=f"Former {plain_name(obj.name)}")
            return plain_name(obj.name)
        return given

    def _remove(self, holders: list[bpy.types.ID], heirs: dict[Any, Any]) -> None:
        """Data goes as far as nothing has come to use it. What the artist has edited is kept."""
        for old, new in heirs.items():
            old.user_remap(new)
        gone = set(holders)
        names = {data: name for data, name in self._names.items() if data not in gone}
        bpy.data.batch_remove(holders)
        materials = {each for each in self._data if isinstance(each, bpy.types.Material)}
        edited = set(filter(self._is_edited, self._data))
        for group in (self._data - materials, materials):
            unused = [each for each in group if not each.users]
            for each in edited.intersection(unused):
                each.use_fake_user = True
            bpy.data.batch_remove([each for each in unused if not each.use_fake_user])
        for data, name in names.items():
            if data.name != name:  # The last bake had it until now.
                data.name = name

    def _is_edited(self, data: bpy.types.ID) -> bool:
        if isinstance(data, bpy.types.Material):
            return not is_as_made(data)
        return isinstance(data, bpy.types.Mesh) and not self._is_plain(data)


def _is_emptied(obj: bpy.types.Object) -> bool:
    return obj.type == "MESH" and not obj.data.vertices and is_as_made(obj.data)


def _keep_safe(data: bpy.types.ID) -> None:
    """Blender does not save what has lost its last user."""
    if is_local(data):
        journal.put(data, use_fake_user=True)


def _action(obj: bpy.types.Object) -> bpy.types.Action | None:
    return obj.animation_data.action if obj.animation_data else None


def _dress(obj: bpy.types.Object, materials: list[tuple[str, Any]]) -> None:
    for slot, (link, material) in zip(obj.material_slots, materials, strict=False):
        slot.link = "OBJECT"
        slot.material = material if link == "OBJECT" else None
        slot.link = link
