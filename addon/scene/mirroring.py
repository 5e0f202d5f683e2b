"""Keeping the racing line on its side of the road when nodes are mirrored.

A mirror swaps left and right. Each node records whether it was mirrored when its racing line was
set, so the line reads right at once. `settle` then brings the stored number up to date.
"""

import math
from collections.abc import Iterable, Sequence

import bpy
from bpy.props import FloatVectorProperty
from mathutils import Matrix

from .changes import touch
from .fields import switch
from .transforms import is_mirrored, world_matrix

_UNMOVED = 1e-4  # Blender units.


class MirrorRecord(bpy.types.PropertyGroup):
    """The part of a node's settings that follows its mirrors."""

    racing_line: float
    mirrored: bool = switch(
        "Mirrored", "Whether the empty was mirrored when its racing line was set"
    )
    mirrored_at: Sequence[float] = FloatVectorProperty(
        name="Mirrored At", description="Where the empty last stood while mirrored", options=set()
    )


def is_flipped(node: MirrorRecord, matrix: Matrix) -> bool:
    """Whether the stored racing line means the other side by now."""
    return node.is_property_set("mirrored") and node.mirrored != is_mirrored(matrix)


def note_side(node: MirrorRecord, context: bpy.types.Context) -> None:
    """The racing line's update callback: a new value holds for the node as it stands."""
    _record(node, world_matrix(node.id_data))
    touch(node, context)


def settle(records: Iterable[MirrorRecord]) -> None:
    """Take in what has happened to these nodes, all at one time.

    Flipping a lone node mirrors no road. Nor does applying a negative scale, which moves nothing.
    """
    nodes = [(node, world_matrix(node.id_data)) for node in records]
    flipped = [(node, matrix) for node, matrix in nodes if is_flipped(node, matrix)]
    applied = all(node.mirrored and _is_unmoved(node, matrix) for node, matrix in flipped)
    if len(flipped) > 1 and not applied:
        for node, _ in flipped:
            node.racing_line = 0.0 - node.racing_line
    for node, matrix in nodes:
        _record(node, matrix)


def _record(node: MirrorRecord, matrix: Matrix) -> None:
    if not node.is_property_set("mirrored") or node.mirrored != is_mirrored(matrix):
        node.mirrored = is_mirrored(matrix)
    if node.mirrored and not _is_unmoved(node, matrix):
        node.mirrored_at = matrix.translation[:]


def _is_unmoved(node: MirrorRecord, matrix: Matrix) -> bool:
    return math.dist(node.mirrored_at, matrix.translation[:]) <= _UNMOVED
