"""Making car objects, from the built-in models or the artist's own, and keying their motion."""

import math
from collections.abc import Iterable, Mapping

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.errors import TrackwrightError
from ...core.materials import Material
from ...core.mesh import Mesh
from ..scene.surfaces import material
from ..scene.tags import role_of
from ..scene.transforms import world_matrix
from .draft import Draft
from .keys import Keys
from .sampling import Motion
from .stored import CarSettings

_TURNS = {"+X": 0.0, "+Y": -0.5, "-X": 1.0, "-Y": 0.5}  # Half turns that bring each axis to +X.
GLOSS = 0.3
_SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}

Model = bpy.types.Object | bpy.types.Collection


def artists_model(settings: CarSettings) -> Model | None:
    """The object or collection that the settings choose, or None for the built-in cars."""
    if settings.model == "BUILT_IN":
        return None
    model = settings.object if settings.model == "OBJECT" else settings.collection
    if model is None:
        noun = settings.model.lower()
        raise TrackwrightError(f"Choose the cars' {noun} under Cars, or use the built-in ones.")
    objects = _objects_of(model)
    if not objects:
        raise TrackwrightError(f"{model.name} is empty; choose a collection that holds a car.")
    if any(role_of(obj) for obj in objects):
        raise TrackwrightError(f"Trackwright built {model.name}; choose a car of your own.")
    return model


class Garage:
    """Makes a bake's cars. Each has its origin on the road, under its centre, and faces +X."""

    def __init__(
        self,
        draft: Draft,
        built_in: Mapping[str, Mesh],
        length: float,
        settings: CarSettings | None = None,
    ) -> None:
        self._draft, self._length = draft, length / draft.scale
        draft.bake.car_length = length
        self._model = artists_model(settings) if settings else None
        if settings and self._model:
            self._mounting = self._mount(self._model, settings)
        else:
            self._meshes = [draft.mesh(name, body) for name, body in built_in.items()]

    def car(self, name: str, number: int, paint: Material) -> bpy.types.Object:
        draft, model = self._draft, self._model
        mesh = None if model else self._meshes[number % len(self._meshes)]
        obj = draft.object(name, mesh, "car")
        obj["car"], obj.color = number, (*paint.colour, 1.0)
        obj.empty_display_size = self._length / 4.0
        if model is None:
            slot = obj.material_slots[0]
            slot.link = "OBJECT"
            slot.material = draft.own(material(*paint, GLOSS))
            return obj
        mount = draft.object(f"{name} Model", None, "model", obj)
        mount.matrix_basis, mount.empty_display_size = self._mounting, 0.0
        if isinstance(model, bpy.types.Collection):
            mount.instance_type, mount.instance_collection = "COLLECTION", model
        else:
            self._copy_onto(mount, model, name)
        return obj

    def _copy_onto(self, mount: bpy.types.Object, model: bpy.types.Object, name: str) -> None:
        copies = {obj: obj.copy() for obj in _objects_of(model)}
        for original, copy in copies.items():
            self._draft.own(copy, f"{name} {original.name}")
            parent = copies.get(original.parent) if original.parent else None
            self._draft.add(copy, "model", parent or mount)
            copy.parent_type, copy.parent_bone = original.parent_type, original.parent_bone
            copy.matrix_parent_inverse = original.matrix_parent_inverse
            for modifier in copy.modifiers:
                for pointer in ("object", "mirror_object"):
                    if (target := getattr(modifier, pointer, None)) in copies:
                        setattr(modifier, pointer, copies[target])
            if model.hide_render or model.hide_viewport:  # A master kept out of sight.
                copy.hide_render = copy.hide_viewport = False
        root = copies[model]
        root.animation_data_clear()
        root.constraints.clear()
        root.parent_type = "OBJECT"
        root.matrix_parent_inverse.identity()
        root.matrix_basis = _at_rest(model)

    def _mount(self, model: Model, settings: CarSettings) -> Matrix:
        """What turns the model to face +X, and stands the middle of its bounds on the origin."""
        turn = Matrix.Rotation(math.pi * _TURNS[settings.forward], 4, "Z")
        if isinstance(model, bpy.types.Collection):
            space = turn @ Matrix.Translation(-model.instance_offset)
        else:
            space = turn @ _at_rest(model) @ world_matrix(model).inverted_safe()
        corners = np.array(_corners(_objects_of(model), space))
        if not len(corners):
            return turn
        low, high = corners.min(axis=0), corners.max(axis=0)
        foot = Vector((*(low + high)[:2] / 2.0, low[2]))
        length = high[0] - low[0]
        size = self._length / length if settings.fit and length > 0.0 else 1.0
        return Matrix.Scale(size, 4) @ Matrix.Translation(-foot) @ turn


def _objects_of(model: Model) -> list[bpy.types.Object]:
    if isinstance(model, bpy.types.Collection):
        return list(model.all_objects)
    return [model, *model.children_recursive]


def _at_rest(obj: bpy.types.Object) -> Matrix:
    """The object as it stands in the world, but at the origin."""
    return world_matrix(obj).to_3x3().to_4x4()


def _corners(objects: Iterable[bpy.types.Object], space: Matrix) -> list[Vector]:
    corners = []
    for obj in objects:
        matrix = space @ world_matrix(obj)
        if obj.type in _SOLID_TYPES:
            corners += [matrix @ Vector(corner) for corner in obj.bound_box]
        elif obj.instance_type == "COLLECTION" and (inner := obj.instance_collection):
            inside = matrix @ Matrix.Translation(-inner.instance_offset)
            corners += _corners(inner.all_objects, inside)
    return corners


def key_motion(draft: Draft, obj: bpy.types.Object, motion: Motion) -> Keys:
    keys, locations = draft.keys(obj), motion.positions / draft.scale
    rotations = np.column_stack([0.0 - motion.rolls, -motion.pitches, motion.headings])
    obj.location, obj.rotation_euler = locations[0], rotations[0]
    for path, values in (("location", locations), ("rotation_euler", rotations)):
        for axis in range(3):
            keys.glide(path, values[:, axis], motion.holds, axis)
    return keys
