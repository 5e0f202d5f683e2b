"""A part's road mesh: which object it is, and refreshing it under the artist's work on it."""

from collections.abc import Callable
from typing import cast

import bmesh
import bpy
import numpy as np
from bpy.props import StringProperty
from mathutils import Matrix, Vector

from ...core.arrays import Floats, Ints
from ...core.errors import TrackwrightError
from ...core.mesh import Mesh
from . import journal
from .kind import AnyKind
from .ownership import is_local, plain_name, require_local
from .paint import can_carry, carry_paint, record_origins
from .parts import members
from .slots import slots_for
from .stamps import UNKNOWN, column, is_as_made, is_stamped, is_untouched, stamp
from .surfaces import set_slots, shape_mesh
from .tags import STAMP, role_of, set_role, set_stamp, stamp_of
from .transforms import transformed, world_matrix
from .typed import Attached


class MeshRecord(Attached[bpy.types.Mesh]):
    """On the mesh and not on its part, so that no undo can part it from what it describes."""

    attached = bpy.types.Mesh, "trackwright_road"

    source: str = StringProperty(name="Source", description="Stands for the road that it shows")


def record_source(obj: bpy.types.Object, source: str) -> None:
    if isinstance(obj.data, bpy.types.Mesh):
        journal.put(MeshRecord.of(obj.data), source=source)


def source_of(obj: bpy.types.Object | None) -> str:
    mesh = obj and obj.data
    if isinstance(mesh, bpy.types.Mesh) and MeshRecord.is_on(mesh):
        return MeshRecord.of(mesh).source
    return ""


def claim_road_mesh(part: bpy.types.Collection, kind: AnyKind) -> bpy.types.Object | None:
    """The object that was built for the part, and never a copy of it.

    The part lets go of a deleted one, so that it is really gone. A mesh from before parts pointed
    at theirs has no stamp, and is told from its copies by its name.
    """
    settings, objects = kind.settings(part), members(part)
    if settings.mesh and settings.mesh not in objects and _has_left(settings.mesh, part, kind):
        journal.put(settings, mesh=None)
    suffix = part.name.removeprefix(plain_name(part.name))
    for obj in objects:
        mesh = obj.data
        if not isinstance(mesh, bpy.types.Mesh) or role_of(obj) != "road":
            continue
        if is_local(mesh) and not stamp_of(mesh):
            journal.put(mesh, **{STAMP: UNKNOWN})
            if not settings.mesh and obj.name.removeprefix(plain_name(obj.name)) in {"", suffix}:
                journal.put(settings, mesh=obj)
    return settings.mesh


def _has_left(obj: bpy.types.Object, part: bpy.types.Collection, kind: AnyKind) -> bool:
    """For a mesh outside its part: whether it is deleted, or belongs to the part's original."""
    others = (each for each in bpy.data.collections if each != part and kind.is_part(each))
    rivals = (each for each in others if kind.settings(each).mesh == obj)
    return not obj.users_collection or any(
        obj in members(each) or each.session_uid < part.session_uid for each in rivals
    )


def write_road_mesh(
    part: bpy.types.Collection,
    kind: AnyKind,
    road: Mesh,
    scale: float,
    first_vertices: Callable[[], Floats] | None = None,
) -> bpy.types.Object:
    """Build the mesh, or refresh it. One that has been modelled on is the artist's, and stays.

    `first_vertices` gives those that the first release built for this road, if they were others.
    """
    require_local(part)
    obj = claim_road_mesh(part, kind)
    if obj and is_modelled(obj):
        journal.warn(f"{obj.name} has been modelled on, so it stays as it is, beside a new one")
        obj = None
    if obj is None:
        name = f"{part.name} Surface"
        obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        set_role(obj, "road")
        part.objects.link(obj)
        journal.put(kind.settings(part), mesh=obj)
    elif (mesh := _mesh_of(obj)).users > 1 + mesh.use_fake_user:
        journal.put(obj, data=mesh.copy())
    if is_stamped(_mesh_of(obj)) and is_plain(obj):
        overwrite(obj, road, scale)
        return obj
    if _mesh_of(obj).polygons and not is_stamped(_mesh_of(obj)):
        built = [road.vertices, first_vertices()] if first_vertices else [road.vertices]
        _keep_if_different(obj, [each / scale for each in built])
    _refresh(obj, road, scale)
    return obj


def is_plain(obj: bpy.types.Object) -> bool:
    """Whether the mesh is as it was built, and nothing depends on which vertex is which."""
    mesh = obj.data
    if not (isinstance(mesh, bpy.types.Mesh) and is_local(obj) and is_local(mesh)):
        return False
    if obj.vertex_groups or mesh.users > 1 + mesh.use_fake_user:
        return False
    if any(modifier.type in {"MULTIRES", "HOOK"} for modifier in obj.modifiers):
        return False
    ridden = any(each.parent_type.startswith("VERTEX") for each in obj.children)
    return not ridden and is_untouched(mesh, ungrouped=True)


def overwrite(obj: bpy.types.Object, road: Mesh, scale: float) -> None:
    """The quick refresh of a mesh that `is_plain`."""
    mesh, world = _mesh_of(obj), _world_of(obj)
    if journal.is_open():
        _held(mesh)
    slots = slots_for(mesh, road)
    mesh.clear_geometry()
    _fill(mesh, road, scale, world, slots)


def _held(mesh: bpy.types.Mesh) -> bmesh.types.BMesh:
    """A copy, which a failure puts back."""
    old = bmesh.new()
    old.from_mesh(mesh)
    journal.on_failure(old.to_mesh, mesh)
    journal.hold(mesh, STAMP)
    return old


def _world_of(obj: bpy.types.Object) -> Matrix:
    world = world_matrix(obj)
    if not world.determinant():
        raise TrackwrightError(f"{obj.name} is scaled flat; clear its scale, and build again.")
    return world


def _mesh_of(obj: bpy.types.Object) -> bpy.types.Mesh:
    """For an object that is new, or has been found not to be modelled on."""
    return cast(bpy.types.Mesh, obj.data)


def is_modelled(obj: bpy.types.Object) -> bool:
    mesh = obj.data
    if not isinstance(mesh, bpy.types.Mesh):  # The artist has converted it.
        return True
    if not (is_local(obj) and is_local(mesh) and can_carry(mesh)):
        return True
    if any(modifier.type == "MULTIRES" for modifier in obj.modifiers):
        return True
    return not is_as_made(mesh) if is_stamped(mesh) else bool(mesh.shape_keys)


def _refresh(obj: bpy.types.Object, road: Mesh, scale: float) -> None:
    """The object stays where it is, for its children's sake, and the road lands in the world."""
    mesh, world = _mesh_of(obj), _world_of(obj)
    fresh = bpy.data.meshes.new(mesh.name)
    _fill(fresh, road, scale, world, slots_for(mesh, road))
    riders = _riders(obj)
    new, origins = carry_paint(mesh, _held(mesh), fresh)
    new.to_mesh(mesh)
    set_stamp(mesh, stamp_of(fresh))
    mesh.update()
    bpy.data.meshes.remove(fresh)
    _reseat(obj, riders)
    for hook in (each for each in obj.modifiers if isinstance(each, bpy.types.HookModifier)):
        if held := hook.vertex_indices[:]:
            journal.on_failure(hook.vertex_indices_set, held)
            hook.vertex_indices_set(np.flatnonzero(np.isin(origins, held)).tolist())


def _fill(mesh: bpy.types.Mesh, road: Mesh, scale: float, world: Matrix, slots: Ints) -> None:
    shape_mesh(mesh, road, scale)
    if mesh.polygons:
        record_origins(mesh, road)
        set_slots(mesh, slots.take(road.slots))
    if world != Matrix():
        mesh.transform(world.inverted())
    if world.is_negative:
        mesh.flip_normals()
    stamp(mesh, ungrouped=True)


def _keep_if_different(obj: bpy.types.Object, built: list[Floats]) -> None:
    """Without a stamp, a difference may be the track's or the artist's."""
    mesh, back = _mesh_of(obj), _world_of(obj).inverted()
    old = column(mesh.vertices, "co", 3, np.float32)
    known = (transformed(each, back) for each in built if each.shape == old.shape)
    if not any(np.allclose(old, each, atol=1e-4) for each in known):
        copy = mesh.copy()
        copy.name, copy.use_fake_user = f"{mesh.name} Before Rebuild", True
        journal.warn(f"In case you had modelled on it, the earlier mesh is kept as {copy.name}")


def _riders(obj: bpy.types.Object) -> list[tuple[bpy.types.Object, Matrix, list[Vector]]]:
    """The children of single vertices, with where they and those vertices are."""
    children = [each for each in obj.children if each.parent_type.startswith("VERTEX")]
    if children:
        bpy.context.view_layer.update()
    vertices = _mesh_of(obj).vertices
    return [
        (
            child,
            child.matrix_world.copy(),
            [vertices[min(i, len(vertices) - 1)].co.copy() for i in child.parent_vertices],
        )
        for child in children
    ]


def _reseat(
    obj: bpy.types.Object, riders: list[tuple[bpy.types.Object, Matrix, list[Vector]]]
) -> None:
    if not riders:
        return
    points = column(_mesh_of(obj).vertices, "co", 3, np.float32)
    for child, _, seats in riders:
        nearest: list[int] = []
        for seat in seats:
            order = np.argsort(np.linalg.norm(points - seat, axis=1))[: len(seats)].tolist()
            nearest.append(next(i for i in order if i not in nearest))
        journal.put(child, parent_vertices=nearest)
    bpy.context.view_layer.update()
    for child, before, _ in riders:
        basis = child.matrix_basis
        back = basis @ child.matrix_world.inverted_safe() @ before @ basis.inverted_safe()
        journal.put(child, matrix_parent_inverse=child.matrix_parent_inverse @ back)
