"""Banking a track's bends."""

import math
from functools import partial
from typing import Any

import bpy
from bpy.props import FloatProperty

from ...core.level import Track
from ...core.limits import STEEPEST_BANK
from ...core.track.banking import auto_bank, with_run_outs
from ..scene.fields import shown_speed, unit_scale
from ..scene.resting import rested
from ..wording import counted, speed_unit
from .base import Edit, OnSelection, TrackAction

_PACE = 0.25  # The share of the vehicle's top speed that is banked for, unless a speed is given.


def _get_speed(operator: Any) -> float:
    return float(operator.speed) * unit_scale(bpy.context.scene)


def _set_speed(operator: Any, speed: float) -> None:
    operator.speed = speed / unit_scale(bpy.context.scene)


class TRACKWRIGHT_OT_auto_bank(OnSelection[Track], TrackAction):
    """Bank the bends at the selected nodes, or of the whole track, to suit a speed"""

    bl_idname = "trackwright.auto_bank"
    bl_label = "Auto Bank"

    speed: float = FloatProperty(
        name="Speed",
        description="The speed at which the bank alone carries a car round each bend. "
        "The default is a quarter of the vehicle's top speed",
        soft_min=0.0,
        unit="VELOCITY",
        options={"SKIP_SAVE"},
    )
    shown_speed: float = shown_speed(
        "Speed", "The speed at which the bank alone carries a car round", _get_speed, _set_speed
    )
    # With a hard limit, Blender would quietly take a steeper angle for the steepest.
    limit: float = FloatProperty(
        name="Limit",
        description=f"The steepest bank to set, up to {STEEPEST_BANK:g}°",
        default=math.radians(25.0),
        soft_min=0.0,
        soft_max=math.radians(STEEPEST_BANK),
        subtype="ANGLE",
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "shown_speed", text=f"Speed, {speed_unit()[0]}")
        for name in ("limit", "whole"):
            self.layout.prop(self, name)

    def edit(self, edit: Edit[Track]) -> str:
        if not self.properties.is_property_set("speed"):
            self.speed = _PACE * edit.data.vehicle.top_speed / edit.scale
        ids, limit = self.chosen(edit), round(math.degrees(self.limit), 3)
        bank = partial(auto_bank, speed=self.speed * edit.scale, limit=limit)
        longer = with_run_outs(edit.data, bank(edit.data, ids), ids, edit.new_ids)
        added = {node.id for node in longer.nodes[len(edit.data.nodes) :]}
        track = bank(longer, ids | added)
        edit.write(rested(edit.context, edit.part, longer, track))
        banks = [abs(node.bank) for node in track.nodes if node.id in ids and node.bank]
        if not banks:
            return "No bend needs a bank at that speed"
        levelled = f", and added {len(added)} to level the straights" if added else ""
        return f"Banked {counted(len(banks), 'node')}, by up to {max(banks):g}°{levelled}"
