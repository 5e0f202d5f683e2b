"""The settings in the Track tool's header."""

import bpy

from ...core.level import USUAL_WIDTH
from .changes import redraw
from .fields import number, switch, unit_scale
from .framing import make_room_again
from .typed import Attached

REACH = 15.0
"""A falloff's usual reach, in road widths."""


def _get_width(options: "TrackOptions") -> float:
    return options.width_metres / unit_scale(bpy.context.scene)


def _set_width(options: "TrackOptions", value: float) -> None:
    options.width_metres = value * unit_scale(bpy.context.scene)


def _suit_view(options: "TrackOptions", context: bpy.types.Context) -> None:
    make_room_again(context, options.width_metres)


class TrackOptions(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_track_tool"

    width_metres: float = number(
        "Width in Metres",
        "The width, whatever the unit scale",
        USUAL_WIDTH,
        min=0.01,
        update=redraw,
    )
    width: float = number(
        "Width",
        "The road's width on the next new track. A narrow one gets a small car",
        USUAL_WIDTH,
        "LENGTH",
        step=10,
        get=_get_width,
        set=_set_width,
        update=_suit_view,
    )
    falloff: bool = switch(
        "Falloff", "Let a dragged node carry its neighbours along the track", update=redraw
    )
    reach: float = number(
        "Reach",
        "How far along the track nodes follow, in road widths. Turn the wheel while you drag",
        REACH,
        min=0.5,
        max=5000.0,
        soft_max=100.0,
        step=100,
        precision=1,
        update=redraw,
    )
