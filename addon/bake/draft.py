"""Building a bake out of sight, swapping it for the last one, and removing one."""

import json
from collections.abc import Generator, Iterable, Sequence
from typing import Any, Self, TypeVar

import bpy

from ...core.surface import Surface
from ..scene.fields import unit_scale
from ..scene.surfaces import fill_mesh
from .keys import Keys, frame_rate, has_slots
from .stored import BAKE_KINDS, last_bake, objects_of, settings_of

T = TypeVar("T")
Job = Generator[float, None, T]
"""Long work that yields the fraction done. Closing it early leaves the scene as it was."""


class Draft:
    """A bake in the making. Unless it is published, leaving its `with` block removes it."""

    def __init__(self, scene: bpy.types.Scene, kind: str) -> None:
        self.scene, self.kind = scene, kind
        self.scale, self.rate = unit_scale(scene), frame_rate(scene)
        self._names: dict[bpy.types.ID, str] = {}
        self._shared_action: bpy.types.Action | None = None
        self._published = False
        self.collection = self.new(bpy.data.collections, kind.title())
        self.bake = self.collection.trackwright_bake
        self.bake.first_frame, self.bake.rate = scene.frame_start, self.rate

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if not self._published:
            _remove(list(self._names))

    def new(self, store: Any, name: str, *arguments: Any) -> Any:
        return self.own(store.new(name, *arguments), name)

    def own(self, data: Any, name: str | None = None) -> Any:
        self._names[data] = name or data.name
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

    def mesh(self, name: str, surfaces: Sequence[Surface]) -> bpy.types.Mesh:
        mesh = self.new(bpy.data.meshes, name)
        fill_mesh(mesh, surfaces, self.scale)
        for each in mesh.materials:
            self.own(each)
        return mesh

    def keys(self, obj: bpy.types.Object) -> Keys:
        """Where actions have slots there is one for the bake, which glTF makes one animation."""
        if has_slots():
            action = self._shared_action or self.new(bpy.data.actions, self.kind.title())
            self._shared_action = action
        else:
            action = self.new(bpy.data.actions, self._names[obj])
        return Keys(obj, action, self.bake.first_frame)

    def publish(self, frames: int, markers: Iterable[tuple[str, int]] = ()) -> None:
        """Replace the last bake of this kind, and end the scene with its longest bake."""
        scene, bake = self.scene, self.bake
        clear(scene, self.kind)
        for data, name in self._names.items():
            if data.name != name:  # The last bake had it until now.
                data.name = name
            if data != self.collection:
                bake.made.add().data = data
        bake.last_frame = bake.first_frame + frames - 1
        placed = [(name, bake.first_frame + frame) for name, frame in markers]
        for name, frame in placed:
            scene.timeline_markers.new(name, frame=frame).select = False
        scene.collection.children.link(self.collection)
        settings = settings_of(scene, self.kind)
        settings.baked, settings.markers = self.collection, json.dumps(placed)
        self._published = True
        fit_frame_range(scene)


def shader_inputs(material: bpy.types.Material) -> list[Any]:
    """Those of each Principled BSDF, of which the artist may have left none."""
    nodes = material.node_tree.nodes
    return [node.inputs for node in nodes if isinstance(node, bpy.types.ShaderNodeBsdfPrincipled)]


def fit_frame_range(scene: bpy.types.Scene) -> None:
    bakes = filter(None, (last_bake(scene, kind) for kind, *_ in BAKE_KINDS))
    scene.frame_end = max((bake.last_frame for bake in bakes), default=scene.frame_end)


def clear(scene: bpy.types.Scene, kind: str) -> None:
    """Remove what the last bake made. Whatever the artist put in its collection stays."""
    settings = settings_of(scene, kind)
    placed = json.loads(settings.markers or "[]")
    for marker in list(scene.timeline_markers):
        if [marker.name, marker.frame] in placed and marker.camera is None:
            scene.timeline_markers.remove(marker)
    collection, settings.baked, settings.markers = settings.baked, None, ""
    if collection is None:
        return
    bake = collection.trackwright_bake
    if scene.camera in objects_of(bake, "camera"):
        scene.camera = bake.former_camera
    others = (each.collection for each in bpy.data.scenes if each != scene)
    if collection.library or any(collection in each.children_recursive for each in others):
        for parent in (scene.collection, *scene.collection.children_recursive):
            if collection in parent.children.values() and not parent.library:
                parent.children.unlink(collection)
        return
    made = {each.data for each in bake.made if each.data}
    for obj in set(collection.objects) - made:
        if len(obj.users_collection) == 1:
            scene.collection.objects.link(obj)
    for child in set(collection.children) - set(scene.collection.children):
        scene.collection.children.link(child)
    _remove([collection, *made])


def _remove(made: Sequence[bpy.types.ID]) -> None:
    """Objects go, and then their data as far as nothing else has come to use it."""
    holders = [each for each in made if isinstance(each, bpy.types.Object | bpy.types.Collection)]
    materials = [each for each in made if isinstance(each, bpy.types.Material)]
    rest = set(made).difference(holders, materials)
    bpy.data.batch_remove(holders)
    for group in (rest, materials):
        bpy.data.batch_remove([each for each in group if not each.users])
