"""Copying the core's meshes into Blender, and the plain materials that built things wear."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np

from ...core.mesh import Mesh
from .fields import unit_scale
from .stamps import items_of, set_column, stamp


def material(
    name: str,
    colour: Sequence[float],
    roughness: float = 0.8,
    *,
    alpha: float = 1.0,
    glow: float = 0.0,
    grain: float = 0.0,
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
    if grain and new.node_tree:
        _roughen(new.node_tree, grain / unit_scale(bpy.context.scene))
    stamp(new)
    return new


def _roughen(tree: bpy.types.NodeTree, size: float) -> None:
    """Only with bumps, so that the colour stays one value, which glTF takes and anyone can edit."""
    shader = next(node for node in tree.nodes if node.bl_idname == "ShaderNodeBsdfPrincipled")
    place, noise, bump = added = [
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("NewGeometry", "TexNoise", "Bump")
    ]
    for steps, node in enumerate(reversed(added), 1):
        node.location = shader.location.x - 200.0 * steps, shader.location.y - 150.0
    _set_inputs(noise, {"Scale": 1.0 / size, "Detail": 3.0})
    _set_inputs(bump, {"Strength": 0.7, "Distance": 0.4 * size})
    tree.links.new(place.outputs["Position"], noise.inputs["Vector"])
    tree.links.new(noise.outputs[0], bump.inputs["Height"])
    tree.links.new(bump.outputs["Normal"], shader.inputs["Normal"])


def set_shader(
    owner: bpy.types.Material | bpy.types.World, node_type: str, values: Mapping[str, object]
) -> None:
    """Set inputs of the node that a new material or world starts with."""
    if owner.node_tree is None:  # From Blender 5.0 each has nodes.
        owner.use_nodes = True
    nodes = owner.node_tree.nodes if owner.node_tree else ()
    _set_inputs(next(node for node in nodes if node.type == node_type), values)


def _set_inputs(node: bpy.types.Node, values: Mapping[str, object]) -> None:
    inputs = node.inputs
    for name, value in values.items():
        inputs[name].default_value = value  # type: ignore[attr-defined]  # Each kind has its own.


def fill_mesh(mesh: bpy.types.Mesh, source: Mesh, scale: float) -> None:
    """Give a new mesh its shape and its materials."""
    shape_mesh(mesh, source, scale)
    for each in source.materials:
        mesh.materials.append(material(*each))
    stamp(mesh)


def shape_mesh(mesh: bpy.types.Mesh, source: Mesh, scale: float) -> None:
    """Give an empty mesh its faces, with their slots and UVs. The source must have been welded."""
    mesh.vertices.add(len(source.vertices))
    mesh.loops.add(len(source.corners))
    mesh.polygons.add(len(source.sides))
    if not len(source.sides):
        return
    attributes = mesh.attributes
    points = (source.vertices / scale).astype(np.float32)
    set_column(items_of(attributes["position"]), "vector", points)
    set_column(items_of(attributes[".corner_vert"]), "value", source.corners.astype(np.int32))
    set_column(mesh.polygons, "loop_start", source.starts.astype(np.uint32))
    if not source.smooth:
        mesh.shade_flat()
    mesh.update(calc_edges=True)
    set_slots(mesh, source.slots)
    uvs = attributes.new("UVMap", "FLOAT2", "CORNER")
    set_column(items_of(uvs), "vector", source.uvs.astype(np.float32))
    mesh.uv_layers.active_index = 0
    mesh.uv_layers[0].active_render = True
    mesh.update()


def set_slots(mesh: bpy.types.Mesh, slots: np.ndarray) -> None:
    name = "material_index"
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "INT", "FACE")
    set_column(items_of(attribute), "value", slots.astype(np.int32))
