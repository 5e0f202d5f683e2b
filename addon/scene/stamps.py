"""Telling a mesh or a material that Trackwright made from one that the artist has since edited."""

import hashlib
from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike

from .tags import Stamped, set_stamp, stamp_of

UNKNOWN = "?"
"""The stamp of a mesh from before there were stamps."""

_USUAL = {"position", "material_index", "sharp_face", "sharp_edge", "uv_seam"}


def column(items: Any, name: str, width: int = 1, dtype: DTypeLike = np.int32) -> np.ndarray:
    """One property of all of a mesh's vertices, faces or the like, as (items, width)."""
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def set_column(items: Any, name: str, values: np.ndarray) -> None:
    """Quickest when the values have the property's own number type."""
    items.foreach_set(name, values.ravel())


def stamp(data: Stamped) -> None:
    set_stamp(data, fingerprint(data))


def fingerprint(data: Stamped) -> str:
    """Stands for it as it is now. A mesh's has three words: its shape, its UVs and its paint."""
    if isinstance(data, bpy.types.Material):
        return _look(data)
    return f"{_shape(data)} {''.join(map(_uvs, data.uv_layers))} {_paint(data)}"


def is_untouched(mesh: bpy.types.Mesh) -> bool:
    return is_as_made(mesh) and stamp_of(mesh) == fingerprint(mesh)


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
    return _uvs(layer) == stamp_of(mesh).split(" ")[1]


def _shape(mesh: bpy.types.Mesh) -> str:
    arrays = column(mesh.vertices, "co", 3, np.float32), column(mesh.loops, "vertex_index")
    return _digest(b"".join(each.tobytes() for each in arrays) + b"%d" % len(mesh.edges))


def _uvs(layer: bpy.types.MeshUVLoopLayer) -> str:
    return _digest(column(layer.uv, "vector", 2, np.float32).tobytes())


def _paint(mesh: bpy.types.Mesh) -> str:
    arrays = [column(mesh.polygons, "material_index")]
    for items, name in (
        ("polygons", "use_smooth"),
        ("edges", "use_seam"),
        ("edges", "use_edge_sharp"),
    ):
        arrays.append(column(getattr(mesh, items), name, 1, np.bool_))
    added = sorted(x.name for x in mesh.attributes if x.name[0] != "." and x.name not in _USUAL)
    grouped = any(vertex.groups for vertex in mesh.vertices)
    return _digest(b"".join(each.tobytes() for each in arrays) + repr((added, grouped)).encode())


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


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()
