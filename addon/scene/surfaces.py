"""Meshes from the core's surfaces, and the plain materials that built things wear."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...core.arrays import Ints
from ...core.surface import Surface
from .stamps import stamp

_UV_METRES = 10.0


def material(
    name: str,
    colour: Sequence[float],
    roughness: float = 0.8,
    *,
    alpha: float = 1.0,
    glow: float = 0.0,
) -> bpy.types.Material:
    """The material of that name, which the artist may have changed, or else a new one."""
    name = f"Trackwright {name}"
    if found := bpy.data.materials.get((name, None)):
        return found
    new = bpy.data.materials.new(name)
    new.diffuse_color, new.roughness = (*colour, alpha), roughness
    if new.node_tree is None:  # From Blender 5.0 every material has nodes.
        new.use_nodes = True
    inputs = next(node for node in new.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value = (*colour, 1.0)
    inputs["Roughness"].default_value, inputs["Alpha"].default_value = roughness, alpha
    if glow:
        inputs["Emission Color"].default_value = (*colour, 1.0)
        inputs["Emission Strength"].default_value = glow
    stamp(new)
    return new


def finishes(surfaces: Sequence[Surface]) -> tuple[dict[str, Sequence[float]], Ints]:
    """The materials' colours by name, in the order of their slots, and each polygon's slot."""
    colours: dict[str, Sequence[float]] = {each.material: each.colour for each in surfaces}
    slots = [list(colours).index(each.material) for each in surfaces]
    return colours, np.repeat(slots, [len(each.corners) for each in surfaces])


def fill_mesh(mesh: bpy.types.Mesh, surfaces: Sequence[Surface], scale: float) -> None:
    """Give a new mesh its shape and its materials."""
    shape_mesh(mesh, surfaces, scale)
    for name, colour in finishes(surfaces)[0].items():
        mesh.materials.append(material(name, colour))
    stamp(mesh)


def shape_mesh(mesh: bpy.types.Mesh, surfaces: Sequence[Surface], scale: float) -> None:
    """Give a new mesh its faces, with their slots and UVs. Corners that coincide become one."""
    corners = np.concatenate([each.corners.reshape(-1, 3) for each in surfaces])
    vertices, indices = np.unique(corners.round(4) + 0.0, axis=0, return_inverse=True)
    counts = [len(each.corners) for each in surfaces]
    sides = np.repeat([each.corners.shape[1] for each in surfaces], counts)
    faces = np.split(indices.ravel(), np.cumsum(sides))[:-1]
    mesh.from_pydata((vertices / scale).tolist(), [], [face.tolist() for face in faces])
    mesh.polygons.foreach_set("material_index", finishes(surfaces)[1].astype(np.int32))
    uvs = [
        each.corners[..., :2] / _UV_METRES if each.uvs is None else each.uvs for each in surfaces
    ]
    flat = np.concatenate([each.ravel() for each in uvs]).astype(np.float32)
    if layer := mesh.uv_layers.new(name="UVMap"):
        layer.uv.foreach_set("vector", flat)
    mesh.validate()
    mesh.update()
