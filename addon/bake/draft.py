"""Building a bake out of sight."""

from collections.abc import Generator, Sequence
from typing import Any, Self, TypeVar

import bpy

from ...core.mesh import Mesh
from ..scene import journal
from ..scene.animation import has_slots
from ..scene.fields import unit_scale
from ..scene.stamps import is_as_made
from ..scene.surfaces import fill_mesh
from .keys import Keys, frame_rate

T = TypeVar("T")
Job = Generator[float, None, T]
"""Long work that yields the fraction done. Closing it early leaves the scene as it was."""


class Draft:
    """A bake in the making. Unless it is published, leaving its `with` block removes it."""

    def __init__(self, scene: bpy.types.Scene, kind: str) -> None:
        self.scene, self.kind = scene, kind
        self.scale, self.rate = unit_scale(scene), frame_rate(scene)
        self.names: dict[bpy.types.ID, str] = {}
        """All that it has made, with the names that the last bake may still be using."""
        self._shared_action: bpy.types.Action | None = None
        self._handed_over = False
        self.collection = self.new(bpy.data.collections, kind.title())
        self.bake = self.collection.trackwright_bake
        self.bake.first_frame, self.bake.rate = scene.frame_start, self.rate

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if not self._handed_over:
            _remove(list(self.names))

    def new(self, store: Any, name: str, *arguments: Any) -> Any:
        return self.own(store.new(name, *arguments), name)

    def own(self, data: Any, name: str | None = None) -> Any:
        self.names[data] = name or data.name
        return data

    def add(self, obj: bpy.types.Object, role: str, parent: bpy.types.Object | None) -> None:
        obj.trackwright_role, obj.parent = role, parent
        self.collection.objects.link(obj)

    def object(
        self, name: str, data: Any, role: str, parent: bpy.types.Object | None = None
    ) -> bpy.types.Object:
        obj = self.new(bpy.data.objects, name, data)
        self.add(obj, role, parent)
        return obj

    def mesh(self, name: str, source: Mesh) -> bpy.types.Mesh:
        mesh = self.new(bpy.data.meshes, name)
        fill_mesh(mesh, source, self.scale)
        for each in mesh.materials:
            self.own(each)
        return mesh

    def keys(self, obj: bpy.types.Object) -> Keys:
        """Where actions have slots there is one for the bake, which glTF makes one animation."""
        if has_slots():
            action = self._shared_action or self.new(bpy.data.actions, self.kind.title())
            self._shared_action = action
        else:
            action = self.new(bpy.data.actions, self.names[obj])
        return Keys(obj, action, self.bake.first_frame)

    def hand_over(self) -> None:
        """From here on, the open transaction decides whether the draft stays."""
        self._handed_over = True
        journal.on_failure(_remove, list(self.names))


def _remove(made: Sequence[bpy.types.ID]) -> None:
    """A material may be one that was there already."""
    materials = [each for each in made if isinstance(each, bpy.types.Material)]
    bpy.data.batch_remove(set(made).difference(materials))
    bpy.data.batch_remove([each for each in materials if not each.users and is_as_made(each)])
