"""Handles on the active node, for its width and its racing-line point."""

from typing import Literal

import bpy
import numpy as np
from bpy.props import EnumProperty
from mathutils import Matrix

from ...core.arrays import dot, norm, rightward
from ...core.errors import TrackwrightError
from ...core.track.geometry import TrackGeometry
from ..operators.base import Outcome
from ..scene import live
from ..scene.fields import unit_scale
from ..scene.ownership import is_local
from ..scene.parts import TRACK, active_in_part, active_marker
from ..scene.properties import NodeSettings
from ..scene.screen import set_header
from ..scene.typed import description_of
from ..wording import distance
from . import pointer
from .gestures import PenOperator, is_drag
from .painter import project, ui_scale
from .tools import pen_in_hand

_COVERING = 16.0  # Pixels.
_NARROWEST = 0.5  # Metres.
_CLEAR = 24.0  # Pixels between a handle and the node, which must stay clickable.


def _active_gate(context: bpy.types.Context) -> tuple[TrackGeometry, int] | None:
    found = active_in_part(context, TRACK) if context.mode == "OBJECT" else None
    if found is None or not is_local(found[1]):
        return None
    part, obj = found
    geometry = live.view_of(context.scene, part, TRACK).compiled
    return geometry, geometry.topology.index[NodeSettings.of(obj).id]


class TRACKWRIGHT_OT_drag_gate(PenOperator):
    """Drag across the road. A click goes to the tool, which has shown what that will do"""

    bl_idname = "trackwright.drag_gate"
    bl_label = "Drag Gate"
    bl_options = {"REGISTER", "UNDO", "INTERNAL", "BLOCKING"}

    handle: Literal["LEFT", "RIGHT", "LINE"] = EnumProperty(
        name="Handle",
        description="What is dragged",
        items=(
            ("LEFT", "Left Edge", "Drag to set the road's width"),
            ("RIGHT", "Right Edge", "Drag to set the road's width"),
            ("LINE", "Racing Line", "Drag to move the racing line across the road"),
        ),
        options={"HIDDEN"},
    )

    @classmethod
    def description(
        cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties
    ) -> str:
        return description_of(cls, "handle", properties.handle)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.region_data and _active_gate(context) else "Select a node"

    def run(self, context: bpy.types.Context) -> None:
        raise TrackwrightError("This takes the mouse; drag a handle of the active node.")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if (gate := _active_gate(context)) is None:
            return {"CANCELLED"}
        geometry, row = gate
        self._track = geometry.track
        self._centre, self._right = geometry.centres[row], rightward(geometry.forward[row])
        self._node, self._grabbed = geometry.track.nodes[row], self._across(context, event)
        self._pressed, self._dragged, self._pen = pointer.mouse(event), False, pen_in_hand(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self._dragged |= is_drag(self._pressed, event) or self._pen is None
        grabbed = self._grabbed if self._dragged and event.type == "MOUSEMOVE" else None
        if grabbed is not None and (across := self._across(context, event)) is not None:
            set_header(context, self._shift(context, across - grabbed))
        cancelled = event.type in {"ESC", "RIGHTMOUSE"}
        if not cancelled and (event.type, event.value) != ("LEFTMOUSE", "RELEASE"):
            return {"RUNNING_MODAL"}
        set_header(context, None)
        if cancelled:
            self._shift(context, 0.0)
        elif self._pen and not self._dragged:
            draws = self._pen.clicks_through(self._track, self._node.id)
            cancelled = not (draws and self.try_click(context, event, self._pen))
        return {"CANCELLED"} if cancelled else {"FINISHED"}

    def _across(self, context: bpy.types.Context, event: bpy.types.Event) -> float | None:
        point = pointer.on_level(context, event, float(self._centre[2]))
        return float(dot(np.array(point) - self._centre, self._right)) if point else None

    def _shift(self, context: bpy.types.Context, metres: float) -> str | None:
        """Move the handle that far to the right of where it was, and say what that gives."""
        if (obj := active_marker(context, TRACK)) is None:
            return None
        settings, node = NodeSettings.of(obj), self._node
        if self.handle == "LINE":
            settings.racing_line = node.racing_line + 2.0 * metres / max(node.width, _NARROWEST)
            return f"Racing line: {settings.racing_line:.2f}"
        growth = 2.0 * metres if self.handle == "RIGHT" else -2.0 * metres
        width = max(node.width + growth, min(node.width, _NARROWEST))
        settings.width = width / unit_scale(context.scene)
        return f"Width: {distance(width, decimals=1)}"


class TRACKWRIGHT_GGT_gate(bpy.types.GizmoGroup):
    bl_label = "Track Node"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _active_gate(context) is not None

    def setup(self, _context: bpy.types.Context) -> None:
        for handle in ("LEFT", "RIGHT", "LINE"):
            gizmo = self.gizmos.new("GIZMO_GT_move_3d")
            gizmo.target_set_operator(TRACKWRIGHT_OT_drag_gate.bl_idname).handle = handle
            gizmo.draw_options = {"FILL", "ALIGN_VIEW"}  # type: ignore[attr-defined]  # This type has it.
            gizmo.scale_basis, gizmo.alpha, gizmo.alpha_highlight = 0.09, 0.95, 1.0
            gizmo.color = (0.2, 0.9, 0.45) if handle == "LINE" else (1.0, 0.65, 0.1)
            gizmo.color_highlight, gizmo.use_draw_modal = (1.0, 1.0, 1.0), True

    def draw_prepare(self, context: bpy.types.Context) -> None:
        """Where the view crowds the handles onto the node, they stand back from it.

        One that would cover another node is hidden, until the view is nearer.
        """
        if (gate := _active_gate(context)) is None:
            return
        geometry, row = gate
        centre, forward = geometry.centres[row], np.append(geometry.forward[row], 0.0)
        right = np.append(rightward(forward), 0.0)
        pixels = project(context, np.array([centre, centre + right, centre + forward]))
        per_metre = np.maximum(np.linalg.norm(pixels[1:] - pixels[0], axis=1), 1e-3)
        aside, ahead = _CLEAR * ui_scale(context) / np.maximum(per_metre, per_metre.max() / 8.0)
        edge = right * max(geometry.widths[row] / 2.0, aside)
        places = centre - edge, centre + edge, geometry.line[row] + forward * ahead
        others = project(context, np.delete(geometry.centres, row, axis=0))
        for gizmo, place in zip(self.gizmos, places, strict=True):
            gaps = norm(others - project(context, place[None]))
            gizmo.hide = not gizmo.is_modal and bool((gaps < _COVERING * ui_scale(context)).any())
            gizmo.matrix_basis = Matrix.Translation(place / unit_scale(context.scene))
