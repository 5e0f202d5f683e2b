"""Keeping a node's empty in proportion to the road, until the artist resizes it."""

import math

import bpy

from . import journal
from .animation import is_animated
from .changes import touch
from .fields import number, unit_scale
from .ownership import is_local

PLAIN_SIZE = 1.0
"""Metres: the size of a waypoint, and of a node that has no record of its own."""
_SHARE = 0.1  # Of the road's width.


class SizeRecord(bpy.types.PropertyGroup):
    """The part of a node's settings that sizes its empty."""

    width: float
    given_size: float = number(
        "Given Size", "The empty's size as Trackwright set it. Any other is the artist's", 0.0
    )


def fit_size(node: SizeRecord) -> None:
    obj = node.id_data
    obj.empty_display_size = _SHARE * node.width
    node.given_size = obj.empty_display_size


def hold_size(node: SizeRecord) -> None:
    """For an operator to call before it sets the width, so that a failure restores the size."""
    journal.hold(node.id_data, "empty_display_size")
    journal.hold(node, "given_size")


def follow_width(node: SizeRecord, context: bpy.types.Context) -> None:
    """The width's update callback."""
    obj, given = node.id_data, node.given_size or PLAIN_SIZE / unit_scale(context.scene)
    ours = math.isclose(obj.empty_display_size, given, rel_tol=1e-5)
    if ours and is_local(obj) and not is_animated(obj, "empty_display_size"):
        fit_size(node)
    touch(node, context)
