"""The modifier that fits a terrain to the roads, and seeing the terrain without it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.props import StringProperty
from mathutils import Vector
from mathutils.interpolate import poly_3d_calc

from .typed import Attached

FILL = "trackwright_fill"
"""On a fitted terrain's vertices: how far each has been raised. It is negative in a cut."""


class FitRecord(Attached[bpy.types.NodeTree]):
    """On the modifier's nodes, which it marks as Trackwright's."""

    attached = bpy.types.NodeTree, "trackwright_fit"

    source: str = StringProperty(name="Source", description="Stands for the roads that it fits to")
    wiring: str = StringProperty(name="Wiring", description="Stands for how the nodes were built")


def fits_of(obj: bpy.types.Object) -> list[bpy.types.NodesModifier]:
    found = (each for each in obj.modifiers if isinstance(each, bpy.types.NodesModifier))
    return [each for each in found if each.node_group and FitRecord.is_on(each.node_group)]


def fitted(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """The terrains that have the modifier, whether it is on or off."""
    if not any(each.users and FitRecord.is_on(each) for each in bpy.data.node_groups):
        return []
    return [obj for obj in scene.objects if obj.type == "MESH" and fits_of(obj)]


def fill_at(context: bpy.types.Context, obj: bpy.types.Object, face: int, point: Vector) -> float:
    """How far the modifier has raised a point that a ray has hit, or zero if there is none.

    For a tool, which cannot wait for `unfitted` at each move of the mouse.
    """
    shown = obj.evaluated_get(context.evaluated_depsgraph_get())
    mesh: Any = shown.data
    if not any(each.show_viewport for each in fits_of(obj)) or FILL not in mesh.attributes:
        return 0.0
    corners = mesh.polygons[face].vertices if 0 <= face < len(mesh.polygons) else ()
    weights = poly_3d_calc([shown.matrix_world @ mesh.vertices[i].co for i in corners], point)
    fills = mesh.attributes[FILL].data
    return float(sum(share * fills[i].value for share, i in zip(weights, corners, strict=True)))


@contextmanager
def unfitted(context: bpy.types.Context) -> Iterator[None]:
    """In this block, the evaluated scene has each terrain as the artist made it.

    Blender fits them again afterwards, which is slow: put it round a batch of rays, not round each.
    """
    shown = [fit for obj in fitted(context.scene) for fit in fits_of(obj) if fit.show_viewport]
    try:
        for fit in shown:
            fit.show_viewport = False
        if shown:
            context.view_layer.update()
        yield
    finally:
        for fit in shown:
            fit.show_viewport = True
