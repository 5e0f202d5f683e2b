"""Reading the surfaces that the artist has modelled, as triangles in metres."""

from collections import defaultdict
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import TrackwrightError
from ...core.modelled.sheet import Scenery
from . import journal
from .fields import unit_scale
from .parts import KINDS, TRACK, parts
from .properties import TrackSettings
from .road_mesh import claim_road_mesh
from .sources import evaluated_mesh
from .stamps import column, is_stamped, slots_of
from .tags import role_of
from .transforms import lineage, world_matrix

_MOST_TRIANGLES = 2_000_000


@dataclass
class _Model:
    """One mesh, and everywhere that it stands."""

    name: str
    vertices: Floats
    corners: Ints
    slots: Ints
    materials: list[str]
    matrices: list[Floats] = field(default_factory=list)

    def keep(self, wanted: np.ndarray) -> None:
        self.corners, self.slots = self.corners[wanted], self.slots[wanted]

    def count(self) -> int:
        return len(self.corners) * len(self.matrices)

    def fineness(self) -> float:
        """Triangles for each unit of its length, which is high for plants and props."""
        spans = np.ptp(self.vertices, axis=0) @ np.abs(self.matrices[0][:2, :3]).T
        return len(self.corners) / max(float(spans.max()), 1e-9)

    def triangles(self) -> Floats:
        matrices = np.array(self.matrices)
        points = self.vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        triangles: Floats = points[:, self.corners]
        mirrored = np.linalg.det(matrices) < 0.0
        triangles[mirrored] = triangles[mirrored][:, :, ::-1]
        return triangles.reshape(-1, 3, 3)


def read_scenery(context: bpy.types.Context, name: str = "", material: str = "") -> Scenery:
    """All that is visible, with modifiers and instances, but for what Trackwright built.

    A `name` leaves only that object and its children, and a `material` only the faces that have it.
    """
    built = _built(context.scene)
    named = _named(context, name, built) if name else None
    if material and material not in bpy.data.materials:
        raise TrackwrightError(f"There is no material called {material}; choose the road's.")
    models: dict[tuple[int, str, tuple[str, ...]], _Model] = {}
    for instance in context.evaluated_depsgraph_get().object_instances:
        obj = instance.object
        # A curve with a surface comes a second time, as an instance of a mesh.
        if not (obj and isinstance(obj.data, bpy.types.Mesh) and instance.show_self):
            continue
        owner = (instance.parent or obj).original
        family = {*lineage(owner), obj.original}
        if owner in built or (named and named not in family) or any(map(_is_prop, family)):
            continue
        key = obj.data.as_pointer(), owner.name, tuple(_materials(obj))
        if key not in models:
            models[key] = model = _model(owner.name, obj, obj.data)
            if material:
                model.keep((np.array(model.materials) == material)[model.slots])
        models[key].matrices.append(np.array(instance.matrix_world, np.float64))
    found = [model for model in models.values() if model.count()]
    if not found:
        what = f"faces with the material {material}" if material else "faces to fit to"
        raise TrackwrightError(
            f"{name or 'The scene'} has no visible {what}; show the modelled road, or name another."
        )
    return _joined(found, unit_scale(context.scene))


def read_faces(context: bpy.types.Context, obj: bpy.types.Object) -> Scenery:
    """In Edit Mode the selected faces, and otherwise all of them, with the modifiers."""
    mesh = evaluated_mesh(context, obj)
    model = _model(obj.name, obj if obj.mode == "EDIT" else _evaluated(context, obj), mesh)
    if obj.mode == "EDIT":
        faces = column(mesh.loop_triangles, "polygon_index").ravel()
        model.keep(column(mesh.polygons, "select", 1, np.bool_).ravel()[faces])
    if not len(model.corners):
        raise TrackwrightError(f"{obj.name} has no faces selected; select the road's.")
    model.matrices.append(np.array(world_matrix(obj), np.float64))
    return _joined([model], unit_scale(context.scene))


def give_way(part: bpy.types.Collection) -> bpy.types.Object | None:
    """Keep a track's own road from flickering through a modelled one. Return it if it is hidden."""
    obj = claim_road_mesh(part, TRACK)
    if obj is None:
        journal.put(TrackSettings.of(part), live_mesh=False)
        return None
    journal.put(obj, hide_render=True)
    if not obj.visible_get():
        return None
    journal.on_success(obj.hide_set, True)
    return obj


def _evaluated(context: bpy.types.Context, obj: bpy.types.Object) -> bpy.types.Object:
    return obj.evaluated_get(context.evaluated_depsgraph_get())


def _built(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The road meshes of tracks and towns. A copy of one is the artist's."""
    meshes = {kind.settings(x).mesh for kind in KINDS for x in parts(scene.collection, kind)}
    roads = (obj for obj in scene.objects if role_of(obj) == "road")
    return {
        obj
        for obj in roads
        if obj in meshes or (isinstance(obj.data, bpy.types.Mesh) and not is_stamped(obj.data))
    }


def _is_prop(obj: bpy.types.Object) -> bool:
    return role_of(obj) not in {"", "road"}


def _named(context: bpy.types.Context, name: str, built: set[bpy.types.Object]) -> bpy.types.Object:
    obj = context.scene.objects.get(name)
    if obj is None:
        raise TrackwrightError(f"The scene has no object called {name}; choose the road's.")
    if obj in built or _is_prop(obj):
        raise TrackwrightError(f"{name} is Trackwright's own; choose a road that you modelled.")
    return obj


def _materials(obj: bpy.types.Object) -> list[str]:
    return [slot.material.name if slot.material else "" for slot in obj.material_slots] or [""]


def _model(name: str, obj: bpy.types.Object, mesh: bpy.types.Mesh) -> _Model:
    materials, triangles = _materials(obj), mesh.loop_triangles
    vertices = column(mesh.vertices, "co", 3, np.float32).astype(np.float64)
    slots = slots_of(mesh)[column(triangles, "polygon_index").ravel()]
    corners = column(triangles, "vertices", 3)
    return _Model(name, vertices, corners, np.clip(slots, 0, len(materials) - 1), materials)


def _joined(models: list[_Model], scale: float) -> Scenery:
    """Of too many triangles, the finest models are left out, and so a forest before a road."""
    if sum(model.count() for model in models) > _MOST_TRIANGLES:
        ranked, models, room = sorted(models, key=_Model.fineness), [], _MOST_TRIANGLES
        for model in ranked:
            if model.count() <= room:
                models.append(model)
                room -= model.count()
        if not models:
            raise TrackwrightError(
                f"{ranked[0].name} has {ranked[0].count():,} triangles, and the limit is "
                f"{_MOST_TRIANGLES:,}; use a simpler copy of the road."
            )
    patches: defaultdict[tuple[str, str], int] = defaultdict(lambda: len(patches))
    rows = []
    for model in models:
        used, slots = np.unique(model.slots, return_inverse=True)
        own = np.array([patches[model.name, model.materials[slot]] for slot in used.tolist()])
        rows.append(np.tile(own[slots], len(model.matrices)))
    triangles = np.concatenate([model.triangles() for model in models]) * scale
    sound = np.isfinite(triangles).all(axis=(1, 2))
    objects, materials = (list(each) for each in zip(*patches, strict=True))
    return Scenery(triangles[sound], np.concatenate(rows)[sound], objects, materials)
