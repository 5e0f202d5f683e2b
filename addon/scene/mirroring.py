"""Keeping the racing line, and every field that declares a mirror, on its side of the road.

A mirror swaps left and right. Each node records whether it was mirrored when its values were set,
so they read right at once. `settle` then brings the stored values up to date.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import bpy
from bpy.props import FloatVectorProperty
from mathutils import Matrix

from ...core.fields import Field, plain_fields
from ...core.level import Node
from .changes import touch
from .fields import switch
from .transforms import is_mirrored, world_matrix

_UNMOVED = 1e-4  # Blender units.
_MIRRORS = {each.name: each.mirror for each in plain_fields(Node) if each.mirror}


class MirrorRecord(bpy.types.PropertyGroup):
    """The part of a node's settings that follows its mirrors."""

    mirrored: bool = switch(
        "Mirrored", "Whether the empty was mirrored when its racing line was set"
    )
    mirrored_at: Sequence[float] = FloatVectorProperty(
        name="Mirrored At", description="Where the empty last stood while mirrored", options=set()
    )


def as_it_stands(values: dict[str, Any], node: MirrorRecord, matrix: Matrix) -> dict[str, Any]:
    """What the node's stored values mean by now."""
    swapped = _swapped({name: values[name] for name in _MIRRORS})
    return values | swapped if swapped and _is_flipped(node, matrix) else values


def side_keeper(field: Field) -> Callable[..., None]:
    """A field's update callback: a new value holds for the node as it stands."""

    def note_side(node: MirrorRecord, context: bpy.types.Context) -> None:
        matrix = world_matrix(node.id_data)
        flipped = _is_flipped(node, matrix)
        _record(node, matrix)
        if flipped:
            _swap(node, _MIRRORS.keys() - {field.name})
        touch(node, context)

    return note_side if field.mirror else touch


def settle(records: Iterable[MirrorRecord]) -> None:
    """Take in what has happened to these nodes, all at one time.

    Flipping a lone node mirrors no road. Nor does applying a negative scale, which moves nothing.
    """
    nodes = [(node, world_matrix(node.id_data)) for node in records]
    flipped = [(node, matrix) for node, matrix in nodes if _is_flipped(node, matrix)]
    applied = all(node.mirrored and _is_unmoved(node, matrix) for node, matrix in flipped)
    for node, matrix in nodes:
        _record(node, matrix)
    if len(flipped) > 1 and not applied:
        for node, _ in flipped:
            _swap(node, _MIRRORS)


def _is_flipped(node: MirrorRecord, matrix: Matrix) -> bool:
    """Whether the stored values mean the other side by now."""
    return node.is_property_set("mirrored") and node.mirrored != is_mirrored(matrix)


def _swapped(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that a mirror changes."""
    return {
        name: new
        for name, value in values.items()
        if value is not None and (new := _MIRRORS[name](value)) != value
    }


def _swap(node: MirrorRecord, names: Iterable[str]) -> None:
    for name, value in _swapped({name: getattr(node, name) for name in names}).items():
        setattr(node, name, value)


def _record(node: MirrorRecord, matrix: Matrix) -> None:
    if not node.is_property_set("mirrored") or node.mirrored != is_mirrored(matrix):
        node.mirrored = is_mirrored(matrix)
    if node.mirrored and not _is_unmoved(node, matrix):
        node.mirrored_at = matrix.translation[:]


def _is_unmoved(node: MirrorRecord, matrix: Matrix) -> bool:
    return math.dist(node.mirrored_at, matrix.translation[:]) <= _UNMOVED
