"""Keeping the fit below the artist's modifiers that reshape the ground, which would undo it."""

from collections import defaultdict
from functools import cache
from typing import Any

import bpy

from . import journal
from .ownership import is_local
from .terrain import fits_of

_SHAPING = {
    *("ARMATURE", "ARRAY", "CAST", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LATTICE"),
    *("LAPLACIANDEFORM", "LAPLACIANSMOOTH", "MESH_DEFORM", "MIRROR", "OCEAN", "REMESH", "SMOOTH"),
    *("SHRINKWRAP", "SIMPLE_DEFORM", "SUBSURF", "SURFACE_DEFORM", "WARP", "WAVE"),
}
_SHAPING_NODES = {"SetPosition", "SubdivideMesh", "SubdivisionSurface", "ExtrudeMesh", "Transform"}
_SCATTERING_NODES = {"DistributePointsOnFaces", "InstanceOnPoints", "MeshToPoints", "MeshToCurve"}
_ABSENT, _INTACT, _RESHAPED = range(3)  # What has become of the ground at a node.


def misplaced(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """The modifiers below a terrain's fit that belong above it. A pinned one is to stay last."""
    fits = fits_of(obj)
    below = obj.modifiers[obj.modifiers.find(fits[-1].name) + 1 :] if is_local(obj) else []
    active = (x for x in below if (x.show_viewport or x.show_render) and not x.use_pin_to_last)
    return list(filter(_reshapes, active))


def put_in_order(obj: bpy.types.Object) -> None:
    """Those go up, rather than the fit down, so that what is scattered between them stays below."""
    stack, fit = obj.modifiers, fits_of(obj)[-1]
    for modifier in misplaced(obj):
        old, new = stack.find(modifier.name), stack.find(fit.name)
        stack.move(old, new)
        journal.on_failure(stack.move, new, old)


def _reshapes(modifier: bpy.types.Modifier) -> bool:
    if isinstance(modifier, bpy.types.NodesModifier):
        return _outcome(modifier.node_group) == _RESHAPED
    return modifier.type in _SHAPING


def _outcome(tree: Any) -> int:
    """What Geometry Nodes do to the mesh that they are given. Moving its trees about is nothing."""
    if tree is None:
        return _INTACT
    sources = defaultdict(list)
    for link in tree.links:
        if link.is_valid and not link.is_muted and link.to_socket.type == "GEOMETRY":
            sources[link.to_node].append(link.from_node)

    @cache
    def after(node: Any) -> int:
        if node.type == "GROUP_INPUT":
            return _INTACT
        given = max(map(after, sources[node]), default=_ABSENT)
        kind = node.bl_idname.removeprefix("GeometryNode")
        if given == _ABSENT or node.mute:
            return given
        if kind == "Group":
            return (inner := _outcome(node.node_tree)) and max(inner, given)
        if kind in _SCATTERING_NODES:
            return _ABSENT
        return _RESHAPED if kind in _SHAPING_NODES else given

    return max((after(x) for x in tree.nodes if x.type == "GROUP_OUTPUT"), default=_ABSENT)
