"""The modifier that fits a terrain to the roads, and seeing the terrain without it."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.props import StringProperty

from .typed import Attached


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
