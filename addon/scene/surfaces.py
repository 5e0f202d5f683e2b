"""Building a part's road mesh, and the plain materials that built things wear."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...core.surface import Surface
from .parts import members

_UV_METRES = 10.0


def material(name: str, colour: Sequence[float], roughness: float = 0.8) -> bpy.types.Material:
    """The material of that name, which the artist may have changed, or else a new one."""
    name = f"Trackwright {name}"
    if found := bpy.data.materials.get((name, None)):
        return found
    new = bpy.data.materials.new(name)
    new.diffuse_color, new.roughness = (*colour, 1.0), roughness
    if new.node_tree is None:  # From Blender 5.0 every material has nodes.
        new.use_nodes = True
    shader = next(node for node in new.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = (*colour, 1.0)
    shader.inputs["Roughness"].default_value = roughness
    return new


def road_mesh(part: bpy.types.Collection) -> bpy.types.Object | None:
    found = (obj for obj in members(part) if obj.type == "MESH")
    return next((obj for obj in found if obj.trackwright_role == "road"), None)


def write_road_mesh(
    part: bpy.types.Collection, surfaces: Sequence[Surface], scale: float
) -> bpy.types.Object:
    """Build the mesh, or refresh it, keeping the object's modifiers and materials."""
    obj = road_mesh(part)
    if obj is None:
        name = f"{part.name} Surface"
        obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        obj.trackwright_role = "road"
        part.objects.link(obj)
    elif obj.data.users > 1:
        obj.data = obj.data.copy()
    obj.parent = None
    obj.matrix_basis.identity()
    fill_mesh(obj.data, surfaces, scale)
    return obj


def fill_mesh(mesh: bpy.types.Mesh, surfaces: Sequence[Surface], scale: float) -> None:
    """Replace the geometry. Corners that coincide become one vertex."""
    corners = np.concatenate([each.corners.reshape(-1, 3) for each in surfaces])
    vertices, indices = np.unique(corners.round(4) + 0.0, axis=0, return_inverse=True)
    counts = [len(each.corners) for each in surfaces]
    sides = np.repeat([each.corners.shape[1] for each in surfaces], counts)
    faces = np.split(indices.ravel(), np.cumsum(sides))[:-1]
    mesh.clear_geometry()
    mesh.from_pydata((vertices / scale).tolist(), [], [face.tolist() for face in faces])

    colours = {each.material: each.colour for each in surfaces}
    for name, colour in list(colours.items())[len(mesh.materials) :]:
        mesh.materials.append(material(name, colour))
    slots = [list(colours).index(each.material) for each in surfaces]
    mesh.polygons.foreach_set("material_index", np.repeat(slots, counts).astype(np.int32))
    uvs = [
        each.corners[..., :2] / _UV_METRES if each.uvs is None else each.uvs for each in surfaces
    ]
    flat = np.concatenate([each.ravel() for each in uvs]).astype(np.float32)
    if layer := mesh.uv_layers.new(name="UVMap"):
        layer.uv.foreach_set("vector", flat)
    mesh.validate()
    mesh.update()
