"""The two meshes that a terrain's modifier reads: the survey, and the tunnels' bores.

Their objects are in no collection, so nothing shows, renders, exports or picks them.
"""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from ...core.arrays import Floats, Ints
from ...core.terrain.survey import survey
from ...core.terrain.works import Works
from . import journal
from .ownership import is_local
from .stamps import items_of, set_column
from .tags import role_of, set_role
from .terrain import FitRecord
from .terrain_nodes import BORE_SIZE, BORES, LIMITS, SLOPE, SURVEY, WELD

_ROLE = "earthworks"
_WELD = 5e-4  # Of the road's width: far under the shortest edge, and over float32's rounding.


def write_survey(tree: Any, works: Sequence[Works], slope: float, scale: float) -> None:
    """Give the tree new meshes. With no road they are empty, and it leaves a terrain as it is."""
    found = survey(works, slope, _triangulate)
    points = np.column_stack([found.points, np.zeros(len(found.points))]) / scale
    limits = np.column_stack([found.low, found.high, found.sizes]) / scale
    _hand_over(tree, SURVEY, _mesh(points, found.triangles, LIMITS, limits))
    corners = np.concatenate([np.empty((0, 4, 3)), *(each.bores for each in works)]).reshape(-1, 3)
    sizes = np.repeat([each.bore_size for each in works], [4 * len(each.bores) for each in works])
    quads = np.arange(len(corners)).reshape(-1, 4)
    _hand_over(tree, BORES, _mesh(corners / scale, quads, BORE_SIZE, sizes / scale))
    weld = _WELD * min((each.width for each in works), default=1.0) / scale
    for name, value in ((SLOPE, slope), (WELD, weld)):
        journal.put(tree.nodes[name].outputs[0], default_value=value)


def is_complete(tree: Any) -> bool:
    """Whether nobody has deleted a node that is written to, or one of the meshes."""
    named = all(name in tree.nodes for name in (SURVEY, BORES, SLOPE, WELD))
    return named and len(_helpers(tree)) == 2


def remove_unused() -> None:
    """Remove Trackwright's trees that nothing uses, and the meshes that no tree reads."""
    trees = [each for each in bpy.data.node_groups if _is_unused(each) and FitRecord.is_on(each)]
    bpy.data.batch_remove(trees)
    helpers: list[Any] = [x for x in bpy.data.objects if _is_unused(x) and role_of(x) == _ROLE]
    bpy.data.batch_remove([*helpers, *(obj.data for obj in helpers if obj.data.users == 1)])


def name_helpers(tree: Any) -> None:
    for name in (SURVEY, BORES):
        obj = tree.nodes[name].inputs["Object"].default_value
        obj.name = obj.data.name = f"Terrain {name}"


def _is_unused(block: bpy.types.ID) -> bool:
    return not block.users and is_local(block)


def _helpers(tree: Any) -> list[Any]:
    nodes = (tree.nodes[name] for name in (SURVEY, BORES) if name in tree.nodes)
    objects = (node.inputs["Object"].default_value for node in nodes)
    return [obj for obj in objects if obj and role_of(obj) == _ROLE]


def _hand_over(tree: Any, name: str, mesh: bpy.types.Mesh) -> None:
    socket = tree.nodes[name].inputs["Object"]
    if obj := socket.default_value:
        journal.on_success(_retire, obj.data, mesh)
        journal.put(obj, data=mesh)
    else:
        socket.default_value = obj = bpy.data.objects.new(name, mesh)
        set_role(obj, _ROLE)


def _retire(old: bpy.types.Mesh, new: bpy.types.Mesh) -> None:
    if not old.users:
        name = old.name
        bpy.data.meshes.remove(old)
        new.name = name


def _triangulate(points: Floats, edges: Ints, apart: float) -> tuple[Floats, Ints]:
    vertices, _, faces, *_ = delaunay_2d_cdt(points.tolist(), edges.tolist(), [], 0, apart, False)
    return np.array([each[:] for each in vertices]), np.array(faces)


def _mesh(points: Floats, faces: Ints, name: str, values: Floats) -> bpy.types.Mesh:
    """With a value for each point."""
    mesh = bpy.data.meshes.new("Terrain")
    if len(faces):
        mesh.vertices.add(len(points))
        mesh.loops.add(faces.size)
        mesh.polygons.add(len(faces))
        set_column(items_of(mesh.attributes["position"]), "vector", points.astype(np.float32))
        set_column(items_of(mesh.attributes[".corner_vert"]), "value", faces.astype(np.int32))
        set_column(mesh.polygons, "loop_start", np.arange(0, faces.size, faces.shape[1], np.uint32))
        plain = values.ndim == 1
        column = items_of(mesh.attributes.new(name, "FLOAT" if plain else "FLOAT_VECTOR", "POINT"))
        set_column(column, "value" if plain else "vector", values.astype(np.float32))
        mesh.update(calc_edges=True)
    return mesh
