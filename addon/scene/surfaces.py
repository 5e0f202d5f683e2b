"""Copying the core's meshes into Blender, and the plain materials that built things wear."""

from collections.abc import Mapping, Sequence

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
    values = {"Base Color": (*colour, 1.0), "Roughness": roughness, "Alpha": alpha}
    if glow:
        values |= {"Emission Color": (*colour, 1.0), "Emission Strength": glow}
    set_shader(new, "BSDF_PRINCIPLED", values)
    stamp(new)
    return new


def set_shader(
    owner: bpy.types.Material | bpy.types.World, node_type: str, values: Mapping[str, object]
) -> None:
    """Set inputs of the node that a new material or world starts with."""
    if owner.node_tree is None:  # From Blender 5.0 each has nodes.
        owner.use_nodes = True
    nodes = owner.node_tree.nodes if owner.node_tree else ()
    inputs = next(node for node in nodes if node.type == node_type).inputs
    for name, value in values.items():
        inputs[name].default_value = value  # type: ignore[attr-defined]  # Each kind has its own.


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
