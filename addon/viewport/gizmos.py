"""Handles on the active node, for its width, its bank and its racing-line point."""

import math
from typing import Literal, NamedTuple

import bpy
import numpy as np
from bpy.props import EnumProperty
from mathutils import Matrix

from ...core.arrays import Floats, cross, norm, rightward
from ...core.errors import TrackwrightError
from ...core.limits import STEEPEST_BANK
from ..operators.base import Outcome
from ..scene import journal, live
from ..scene.fields import unit_scale
from ..scene.line_points import line_point, set_line_point
from ..scene.ownership import is_local
from ..scene.parts import TRACK, active_in_part, active_marker
from ..scene.properties import NodeSettings
from ..scene.resting import resting
from ..scene.screen import eye_of, set_header
from ..scene.typed import description_of
from ..wording import distance
from . import pointer
from .gestures import PenOperator, is_drag
from .painter import is_watching, project, ui_scale
from .tools import pen_in_hand

_COVERING = 16.0  # Pixels.
_CLEAR = 24.0  # Pixels between a handle and the node, which must stay clickable.
_SHORTEST_LEVER = 100.0  # Pixels. On a shorter one, a pixel would be over half a degree of bank.
_NARROWEST = 0.05  # Of the width before the drag.
_COARSE_BANK = 5.0  # Degrees: the step with Ctrl.
_COLOURS = {
    "LEFT": (1.0, 0.65, 0.1),
    "RIGHT": (1.0, 0.65, 0.1),
    "LINE": (0.2, 0.9, 0.45),
    "BANK": (0.25, 0.6, 1.0),
}


class _Gate(NamedTuple):
    """The active node's."""

    view: live.TrackView
    row: int

    @property
    def centre(self) -> Floats:
        centre: Floats = self.view.compiled.centres[self.row]
        return centre

    @property
    def across(self) -> Floats:
        """Along the banked gate, for each metre to the right in plan."""
        geometry = self.view.compiled
        rise = math.tan(math.radians(np.clip(geometry.banks[self.row], -80.0, 80.0)))
        return np.append(rightward(geometry.forward[self.row]), rise)

    @property
    def half_width(self) -> float:
        return float(self.view.compiled.widths[self.row]) / 2.0

    @property
    def outside(self) -> float:
        """1 if the right edge is the outside of the bend, as on a straight, and otherwise -1."""
        geometry = self.view.compiled
        ends = geometry.topology.prev[self.row], geometry.topology.next[self.row]
        before, after = (geometry.forward[self.row if each < 0 else each] for each in ends)
        return -1.0 if cross(before, after) < -1e-3 else 1.0


def _active_gate(context: bpy.types.Context) -> _Gate | None:
    editing = context.mode == "OBJECT" and not is_watching(context)
    found = active_in_part(context, TRACK) if editing else None
    if found is None or not is_local(found[1]):
        return None
    part, obj = found
    view = live.view_of(context.scene, part, TRACK)
    return _Gate(view, view.compiled.topology.index[NodeSettings.of(obj).id])


class TRACKWRIGHT_OT_drag_gate(PenOperator):
    """Drag a handle. A click goes to the tool, which has shown what that will do"""

    bl_idname = "trackwright.drag_gate"
    bl_label = "Drag Gate"
    bl_options = {"REGISTER", "UNDO", "INTERNAL", "BLOCKING"}

    handle: Literal["LEFT", "RIGHT", "LINE", "BANK"] = EnumProperty(
        name="Handle",
        description="What is dragged",
        items=(
            ("LEFT", "Left Edge", "Drag to set the road's width"),
            ("RIGHT", "Right Edge", "Drag to set the road's width"),
            ("LINE", "Racing Line", "Drag to move the racing line across the road"),
            ("BANK", "Bank", "Drag up or down to bank the road. Ctrl goes in steps of 5°"),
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
        if (gate := _active_gate(context)) is None or (node := _active_node(context)) is None:
            return {"CANCELLED"}
        self._gate, self._line = gate, line_point(gate.view, gate.row)
        self._before = {
            name: getattr(node, name) for name in ("width", "bank", "racing_line", "pinned")
        }
        self._location = node.id_data.location[:], node.id_data.delta_location[:]
        self._grabbed = pointer.along(context, event, gate.centre, gate.across)
        self._pressed, self._dragged, self._pen = pointer.mouse(event), False, pen_in_hand(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        node = _active_node(context)
        self._dragged |= is_drag(self._pressed, event) or self._pen is None
        if node and self._dragged and event.type == "MOUSEMOVE":
            follow = self._tilt if self.handle == "BANK" else self._shift
            set_header(context, follow(context, event, node))
        cancelled = event.type in {"ESC", "RIGHTMOUSE"}
        if not cancelled and (event.type, event.value) != ("LEFTMOUSE", "RELEASE"):
            return {"RUNNING_MODAL"}
        set_header(context, None)
        if node and cancelled:
            changed = {
                name: old for name, old in self._before.items() if getattr(node, name) != old
            }
            with journal.unrecorded():
                journal.put(node, **changed)
            node.id_data.location, node.id_data.delta_location = self._location
        elif node and self._pen and not self._dragged:
            draws = self._pen.clicks_through(self._gate.view.data, node.id)
            cancelled = not (draws and self.try_click(context, event, self._pen))
        return {"CANCELLED"} if cancelled else {"FINISHED"}

    def _shift(self, context: bpy.types.Context, event: bpy.types.Event, node: NodeSettings) -> str:
        """Move a handle along the gate, and say what that gives."""
        gate, scale = self._gate, unit_scale(context.scene)
        now = pointer.along(context, event, gate.centre, gate.across)
        if now is None or self._grabbed is None:
            return "This view is along the gate; orbit to drag the handle"
        metres = now - self._grabbed
        if self.handle == "LINE":
            line = self._line + metres / max(gate.half_width, 1e-6)
            set_line_point(node, line, pin=gate.view.data.keep_optimal)
            return f"Racing line: {node.racing_line:.2f}{', pinned' if node.pinned else ''}"
        before = self._before["width"] * scale
        growth = 2.0 * metres if self.handle == "RIGHT" else -2.0 * metres
        width = max(before + growth, _NARROWEST * before)
        with resting(context, [node.id_data]):
            node.width = width / scale
        return f"Width: {distance(width, decimals=1)}"

    def _tilt(self, context: bpy.types.Context, event: bpy.types.Event, node: NodeSettings) -> str:
        """Up on the screen lifts the handle's edge, so that it works from above too."""
        gate = self._gate
        lever = gate.half_width * _pixels_per_metre(context, gate.centre) / ui_scale(context)
        lever = max(lever + _CLEAR, _SHORTEST_LEVER) * ui_scale(context)
        rise = gate.outside * (pointer.mouse(event)[1] - self._pressed[1]) / lever
        wanted = math.degrees(math.atan(math.tan(self._before["bank"]) + rise))
        step = _COARSE_BANK if event.ctrl else 1.0
        bank = min(max(round(wanted / step) * step, -STEEPEST_BANK), STEEPEST_BANK)
        with resting(context, [node.id_data]):
            node.bank = math.radians(bank)
        edge = f", {'right' if bank > 0.0 else 'left'} edge up" if bank else ""
        limit = ". That is the limit: a road banks no steeper" * (abs(bank) == STEEPEST_BANK)
        return f"Bank: {bank:.0f}°{edge}{limit}"


def _active_node(context: bpy.types.Context) -> NodeSettings | None:
    obj = active_marker(context, TRACK)
    return NodeSettings.of(obj) if obj else None


def _pixels_per_metre(context: bpy.types.Context, point: Floats) -> float:
    """Across the screen, at that point."""
    pixels = project(context, np.array([point, point + eye_of(context).view_matrix[0][:3]]))
    return max(float(norm(pixels[1] - pixels[0])), 1e-3)


class TRACKWRIGHT_GGT_gate(bpy.types.GizmoGroup):
    bl_label = "Track Node"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _active_gate(context) is not None

    def setup(self, _context: bpy.types.Context) -> None:
        for handle, colour in _COLOURS.items():
            gizmo = self.gizmos.new("GIZMO_GT_move_3d")
            gizmo.target_set_operator(TRACKWRIGHT_OT_drag_gate.bl_idname).handle = handle
            gizmo.draw_options = {"FILL", "ALIGN_VIEW"}  # type: ignore[attr-defined]  # This type has it.
            gizmo.scale_basis, gizmo.alpha, gizmo.alpha_highlight = 0.09, 0.95, 1.0
            gizmo.color, gizmo.use_draw_modal = colour, True
            gizmo.color_highlight = [(1.0 + each) / 2.0 for each in colour]

    def draw_prepare(self, context: bpy.types.Context) -> None:
        """A handle that would cover another node is hidden, until the view is nearer."""
        if (gate := _active_gate(context)) is None:
            return
        others = project(context, np.delete(gate.view.derive(pointer.positions), gate.row, axis=0))
        for gizmo, point in zip(self.gizmos, handle_places(context).values(), strict=True):
            gaps = norm(others - project(context, point[None]))
            gizmo.hide = not gizmo.is_modal and bool((gaps < _COVERING * ui_scale(context)).any())
            gizmo.matrix_basis = Matrix.Translation((point / unit_scale(context.scene)).tolist())


def handle_places(context: bpy.types.Context) -> dict[str, Floats]:
    """Where the view crowds the handles onto the active node, they stand back."""
    if (gate := _active_gate(context)) is None:
        return {}
    centre, across = gate.centre, gate.across
    forward = np.append(gate.view.compiled.forward[gate.row], 0.0)
    step = 1.0 / _pixels_per_metre(context, centre)
    pixels = project(context, centre + np.array([0.0 * across, across, forward]) * step)
    shortening = np.maximum(norm(pixels[1:] - pixels[0]), 0.125)
    aside, ahead = _CLEAR * ui_scale(context) * step / shortening
    edge = max(gate.half_width, aside)
    line = across * gate.half_width * line_point(gate.view, gate.row) + forward * ahead
    bank = across * gate.outside * (edge + aside)
    offsets = -across * edge, across * edge, line, bank
    return {name: centre + offset for name, offset in zip(_COLOURS, offsets, strict=True)}
