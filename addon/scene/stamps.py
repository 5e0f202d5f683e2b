"""Telling a mesh or a material that Trackwright made from one that the artist has since edited."""

import hashlib
from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike

from .tags import Stamped, set_stamp, stamp_of

UNKNOWN = "?"
"""The stamp of a mesh from before there were stamps."""

_FOLD = 509  # Words in a row: a prime, so that no pattern of faces lines up with it.
_USUAL = {"position", "material_index", "sharp_face", "sharp_edge", "uv_seam"}


def column(items: Any, name: str, width: int = 1, dtype: DTypeLike = np.int32) -> np.ndarray:
    """One property of all of a mesh's vertices, faces or the like, as (items, width)."""
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def set_column(items: Any, name: str, values: np.ndarray) -> None:
    """Quickest when the values have the property's own number type."""
    items.foreach_set(name, values.ravel())


def values_of(mesh: bpy.types.Mesh, name: str, count: int, dtype: DTypeLike) -> np.ndarray:
    """An attribute of single values, or zeros if the mesh lacks it.

    This is many times as fast as the property of the faces or the edges that stands for it.
    """
    if name not in mesh.attributes:
        return np.zeros(count, dtype)
    return column(items_of(mesh.attributes[name]), "value", 1, dtype).ravel()


def items_of(attribute: bpy.types.Attribute) -> object:
    return attribute.data  # type: ignore[attr-defined]  # Each kind of attribute has its own.


def slots_of(mesh: bpy.types.Mesh) -> np.ndarray:
    return values_of(mesh, "material_index", len(mesh.polygons), np.int32)


def stamp(data: Stamped, *, ungrouped: bool = False) -> None:
    """`ungrouped` promises that the mesh has no vertex groups, which are slow to look for."""
    set_stamp(data, fingerprint(data, ungrouped=ungrouped))


def fingerprint(data: Stamped, *, ungrouped: bool = False) -> str:
    """Stands for it as it is now. A mesh's has three words: its shape, its UVs and its paint."""
    if isinstance(data, bpy.types.Material):
        return _look(data)
    uvs = "".join(_uvs(data, layer) for layer in data.uv_layers)
    return f"{_shape(data)} {uvs} {_paint(data, ungrouped)}"


def is_untouched(mesh: bpy.types.Mesh, *, ungrouped: bool = False) -> bool:
    plain = not (mesh.shape_keys or mesh.has_custom_normals)
    return plain and stamp_of(mesh) == fingerprint(mesh, ungrouped=ungrouped)


def is_stamped(data: Stamped) -> bool:
    return stamp_of(data) not in {"", UNKNOWN}


def is_as_made(data: Stamped) -> bool:
    """For a mesh, only its shape counts. Without a stamp there is no telling, so it is False."""
    made = stamp_of(data).partition(" ")[0]
    if isinstance(data, bpy.types.Material):
        return made == _look(data)
    return made == _shape(data) and not (data.shape_keys or data.has_custom_normals)


def is_own_uv_map(mesh: bpy.types.Mesh, layer: bpy.types.MeshUVLoopLayer) -> bool:
    if not is_stamped(mesh):
        return layer.name == "UVMap"
    return _uvs(mesh, layer) == stamp_of(mesh).split(" ")[1]


def _shape(mesh: bpy.types.Mesh) -> str:
    position = mesh.attributes.get("position")
    points = column(items_of(position), "vector", 3, np.float32) if position else np.empty(0)
    corners = values_of(mesh, ".corner_vert", len(mesh.loops), np.int32)
    return _quick_digest(points, corners, b"%d" % len(mesh.edges))


def _uvs(mesh: bpy.types.Mesh, layer: bpy.types.MeshUVLoopLayer) -> str:
    return _quick_digest(column(layer.uv, "vector", 2, np.float32))


def _paint(mesh: bpy.types.Mesh, ungrouped: bool) -> str:
    seams = "uv_seam" if "uv_seam" in mesh.attributes else ".uv_seam"  # Blender 4.5 renamed it.
    added = sorted(x.name for x in mesh.attributes if x.name[0] != "." and x.name not in _USUAL)
    grouped = not ungrouped and any(vertex.groups for vertex in mesh.vertices)
    return _quick_digest(
        slots_of(mesh),
        ~values_of(mesh, "sharp_face", len(mesh.polygons), np.bool_),
        *(values_of(mesh, name, len(mesh.edges), np.bool_) for name in (seams, "sharp_edge")),
        repr((added, grouped)).encode(),
    )


def _look(material: bpy.types.Material) -> str:
    tree = material.node_tree
    inputs = [
        np.asarray(getattr(socket, "default_value", 0)).tolist()
        for node in (tree.nodes if tree else ())
        for socket in node.inputs
        if socket.type in {"VALUE", "RGBA"}
    ]
    counts = tree and (len(tree.nodes), len(tree.links))
    plain = material.name, material.diffuse_color[:], material.roughness, material.metallic
    return _digest(repr((plain, counts, inputs)).encode())


def _quick_digest(*contents: Any) -> str:
    return _digest(*(part for each in contents for part in _folded(each)))


def _folded(content: Any) -> list[np.ndarray]:
    """Laid out as a table: the sums of its rows and of its columns, and what is left over.

    Hashing all of a road mesh at each step of a drag would take as long as writing it.
    """
    data = np.frombuffer(content, np.uint8)
    whole = len(data) - len(data) % (4 * _FOLD)
    table = data[:whole].view(np.uint32).reshape(-1, _FOLD)
    return [*(table.sum(axis, np.uint32) for axis in (0, 1)), data[whole:]]


def _digest(*contents: Any) -> str:
    """Of bytes and arrays."""
    digest = hashlib.blake2b(digest_size=12)
    for each in contents:
        digest.update(each)
    return digest.hexdigest()
