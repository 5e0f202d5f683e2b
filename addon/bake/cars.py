"""Making car objects, from the built-in models or the artist's own."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.arrays import Floats
from ...core.errors import TrackwrightError
from ...core.materials import Material
from ..scene.stamps import column
from ..scene.surfaces import material
from ..scene.tags import role_of
from ..scene.transforms import parent_space, world_matrix
from .draft import Draft
from .models import BuiltIn, wheel_mesh
from .stored import CarSettings
from .wheels import Wheel, corner_names, find_wheels

_TURNS = {"+X": 0.0, "+Y": -0.5, "-X": 1.0, "-Y": 0.5}  # Half turns that bring each axis to +X.
GLOSS = 0.3
_SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}

Model = bpy.types.Object | bpy.types.Collection


class Car(NamedTuple):
    body: bpy.types.Object
    wheels: dict[Wheel, bpy.types.Object]
    parts: list[bpy.types.Object]
    """What it has of the artist's model."""


def artists_model(settings: CarSettings) -> Model | None:
    """The object or collection that the settings choose, or None for the built-in cars."""
    if settings.model == "BUILT_IN":
        return None
    model = settings.object if settings.model == "OBJECT" else settings.collection
    if model is None:
        noun = settings.model.lower()
        raise TrackwrightError(f"Choose the cars' {noun} under Model, or use the built-in ones.")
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
        built_in: Mapping[str, BuiltIn],
        length: float,
        settings: CarSettings | None = None,
    ) -> None:
        self._draft, self._length = draft, length / draft.scale
        draft.bake.car_length = length
        self._model = artists_model(settings) if settings else None
        if settings and self._model:
            self._measure(self._model, settings)
        else:
            self._bodies = [(draft.mesh(name, x.body), x.wheels) for name, x in built_in.items()]
            sizes = sorted({wheel[1:] for each in built_in.values() for wheel in each.wheels})
            self._tyres = {
                size: draft.mesh(f"{draft.title} Wheel {number}", wheel_mesh(*size))
                for number, size in enumerate(sizes, 1)
            }

    def build(self, name: str, number: int, paint: Material) -> Car:
        draft, model = self._draft, self._model
        mesh, wheels = (
            (None, tuple(self._wheels)) if model else self._bodies[number % len(self._bodies)]
        )
        car = Car(draft.object(name, mesh, "car"), {}, [])
        car.body["car"], car.body.color = number, (*paint.colour, 1.0)
        car.body.empty_display_size = self._length / 4.0
        for wheel, corner in zip(wheels, corner_names(wheels), strict=True):
            tyre = None if model else self._tyres[wheel[1:]]
            hub = draft.object(f"Wheel {corner} of {name}", tyre, "wheel", car.body)
            hub.location, hub.empty_display_size = Vector(wheel.centre) / draft.scale, 0.0
            hub.rotation_mode = "YZX"  # It spins, then steers, then stays upright under the lean.
            car.wheels[wheel] = hub
        if model is None:
            slot = car.body.material_slots[0]
            slot.link = "OBJECT"
            slot.material = draft.own(material(*paint, GLOSS))
            return car
        mount = draft.object(f"{name} Model", None, "model", car.body)
        mount.matrix_basis, mount.empty_display_size = self._mounting, 0.0
        car.parts.append(mount)
        if isinstance(model, bpy.types.Collection) and not wheels:
            mount.instance_type, mount.instance_collection = "COLLECTION", model
            return car
        copies = self._copy_onto(mount, model, name)
        car.parts.extend(copies.values())
        for wheel, hub in car.wheels.items():
            to_hub = Matrix.Translation(-hub.location) @ self._mounting @ _space_of(model)
            for part in self._wheels[wheel]:
                _fasten(copies[part], hub, to_hub @ world_matrix(part), Matrix())
        return car

    def _copy_onto(
        self, mount: bpy.types.Object, model: Model, name: str
    ) -> dict[bpy.types.Object, bpy.types.Object]:
        copies = {obj: obj.copy() for obj in _objects_of(model)}
        is_object = isinstance(model, bpy.types.Object)
        for original, copy in copies.items():
            self._draft.own(copy, f"{name} {original.name}")
            parent = copies.get(original.parent) if original.parent else None
            self._draft.add(copy, "model", parent or mount)
            if parent:
                copy.parent_type, copy.parent_bone = original.parent_type, original.parent_bone
                copy.matrix_parent_inverse = original.matrix_parent_inverse
            else:
                copy.parent_type = "OBJECT"
                copy.matrix_parent_inverse = _space_of(model) @ parent_space(original)
            for each in (*copy.modifiers, *copy.constraints):
                for pointer in ("object", "mirror_object", "target"):
                    if (target := getattr(each, pointer, None)) in copies:
                        setattr(each, pointer, copies[target])
            if is_object and (model.hide_render or model.hide_viewport):  # A master out of sight.
                copy.hide_render = copy.hide_viewport = False
        if isinstance(model, bpy.types.Object):
            _fasten(copies[model], mount, Matrix(), _at_rest(model))
        return copies

    def _measure(self, model: Model, settings: CarSettings) -> None:
        """Find what turns it to face +X and stands its middle on the origin, and its wheels."""
        turn = Matrix.Rotation(math.pi * _TURNS[settings.forward], 4, "Z")
        depsgraph = bpy.context.evaluated_depsgraph_get()
        space = turn @ _space_of(model)
        shapes = {obj: _points(obj, space, depsgraph) for obj in _objects_of(model)}
        points = np.concatenate(list(shapes.values()))
        if not len(points):
            points = np.zeros((1, 3))
        low, high = points.min(axis=0), points.max(axis=0)
        foot, length = np.append((low + high)[:2] / 2.0, low[2]), high[0] - low[0]
        size = self._length / length if settings.fit and length > 0.0 else 1.0
        self._mounting = Matrix.Scale(size, 4) @ Matrix.Translation((-foot).tolist()) @ turn
        metres = size * self._draft.scale
        self._wheels = find_wheels({obj: (each - foot) * metres for obj, each in shapes.items()})


def _objects_of(model: Model) -> list[bpy.types.Object]:
    if isinstance(model, bpy.types.Collection):
        return list(model.all_objects)
    return [model, *model.children_recursive]


def _at_rest(obj: bpy.types.Object) -> Matrix:
    """The object as it stands in the world, but at the origin."""
    return world_matrix(obj).to_3x3().to_4x4()


def _space_of(model: Model) -> Matrix:
    """What takes the model from where it stands to the origin."""
    if isinstance(model, bpy.types.Collection):
        return Matrix.Translation(-model.instance_offset)
    return _at_rest(model) @ world_matrix(model).inverted_safe()


def _fasten(
    copy: bpy.types.Object, parent: bpy.types.Object, inverse: Matrix, basis: Matrix
) -> None:
    """Whatever moved its original no longer moves it."""
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.parent_type = parent, "OBJECT"
    copy.matrix_parent_inverse, copy.matrix_basis = inverse, basis


def _points(obj: bpy.types.Object, space: Matrix, depsgraph: bpy.types.Depsgraph) -> Floats:
    """Its vertices, since the box round a wheel that has been turned is larger than the wheel."""
    matrix, points = space @ world_matrix(obj), np.empty((0, 3))
    if obj.type in _SOLID_TYPES:
        mesh = obj.evaluated_get(depsgraph).data
        if isinstance(mesh, bpy.types.Mesh) and mesh.vertices:
            points = column(mesh.vertices, "co", 3, np.float32).astype(np.float64)
        else:
            points = np.array(obj.bound_box)
    elif obj.instance_type == "COLLECTION" and (inner := obj.instance_collection):
        inside = Matrix.Translation(-inner.instance_offset)
        points = np.vstack([points, *(_points(x, inside, depsgraph) for x in inner.all_objects)])
    placed: Floats = points @ np.array(matrix.to_3x3()).T + matrix.translation[:]
    return placed
