"""Building a bake out of sight."""

from collections.abc import Generator, Sequence
from typing import Protocol, Self, TypeVar

import bpy

from ...core.mesh import Mesh
from ..scene import journal
from ..scene.animation import has_slots
from ..scene.fields import unit_scale
from ..scene.stamps import is_as_made
from ..scene.surfaces import fill_mesh
from ..scene.tags import set_role
from .keys import Keys, frame_rate
from .stored import Bake

T = TypeVar("T")
Data = TypeVar("Data", bound=bpy.types.ID)
Data_co = TypeVar("Data_co", bound=bpy.types.ID, covariant=True)
Job = Generator[float, None, T]
"""Long work that yields the fraction done. Closing it early leaves the scene as it was."""


class _Store(Protocol[Data_co]):
    def new(self, name: str, /) -> Data_co: ...


class Draft:
    """A bake in the making. Unless it is published, leaving its `with` block removes it."""

    def __init__(self, scene: bpy.types.Scene, title: str) -> None:
        self.scene, self.title = scene, title.title()
        self.scale, self.rate = unit_scale(scene), frame_rate(scene)
        self.names: dict[bpy.types.ID, str] = {}
        """All that it has made, with the names that the last bake may still be using."""
        self._shared_action: bpy.types.Action | None = None
        self._handed_over = False
        self.collection = self.new(bpy.data.collections, self.title)
        self.bake = Bake.of(self.collection)
        self.bake.first_frame, self.bake.rate = scene.frame_start, self.rate

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if not self._handed_over:
            _remove(list(self.names))

    def new(self, store: _Store[Data], name: str) -> Data:
        return self.own(store.new(name), name)

    def own(self, data: Data, name: str | None = None) -> Data:
        self.names[data] = name or data.name
        return data

    def add(self, obj: bpy.types.Object, role: str, parent: bpy.types.Object | None) -> None:
        set_role(obj, role)
        obj.parent = parent
        self.collection.objects.link(obj)

    def object(
        self,
        name: str,
        data: bpy.types.Mesh | None,
        role: str,
        parent: bpy.types.Object | None = None,
    ) -> bpy.types.Object:
        obj = self.own(bpy.data.objects.new(name, data), name)
        self.add(obj, role, parent)
        return obj

    def mesh(self, name: str, source: Mesh) -> bpy.types.Mesh:
        mesh = self.new(bpy.data.meshes, name)
        fill_mesh(mesh, source, self.scale)
        for each in filter(None, mesh.materials):
            self.own(each)
        return mesh

    def keys(self, obj: bpy.types.Object) -> Keys:
        """Where actions have slots there is one for the bake, which glTF makes one animation."""
        if has_slots():
            action = self._shared_action or self.new(bpy.data.actions, self.title)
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
