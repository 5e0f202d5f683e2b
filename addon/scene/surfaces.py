"""Copying the core's meshes into Blender, and the plain materials that built things wear."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...core.mesh import Mesh
from .stamps import set_column, stamp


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


def fill_mesh(mesh: bpy.types.Mesh, source: Mesh, scale: float) -> None:
    """Give a new mesh its shape and its materials."""
    shape_mesh(mesh, source, scale)
    for each in source.materials:
        mesh.materials.append(material(*each))
    stamp(mesh)


def shape_mesh(mesh: bpy.types.Mesh, source: Mesh, scale: float) -> None:
    """Give a new mesh its faces, with their slots and UVs. The source must have been welded."""
    mesh.vertices.add(len(source.vertices))
    mesh.loops.add(len(source.corners))
    mesh.polygons.add(len(source.sides))
    set_column(mesh.vertices, "co", (source.vertices / scale).astype(np.float32))
    set_column(mesh.loops, "vertex_index", source.corners.astype(np.int32))
    set_column(mesh.polygons, "loop_start", source.starts.astype(np.int32))
    mesh.shade_flat()
    mesh.update(calc_edges=True)
    set_column(mesh.polygons, "material_index", source.slots.astype(np.int32))
    if layer := mesh.uv_layers.new(name="UVMap"):
        set_column(layer.uv, "vector", source.uvs.astype(np.float32))
    mesh.update()
