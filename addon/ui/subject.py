"""Whether the sidebar shows the track or the town. It follows the selection and the tool."""

from dataclasses import dataclass

import bpy

from ..scene.changes import redraw
from ..scene.fields import choice
from ..scene.game_markers import selected_game_markers
from ..scene.kind import AnyKind
from ..scene.parts import KINDS, ROADS, TRACK, active_marker, active_part
from ..scene.typed import Attached
from ..viewport.pointer import active_tool
from ..viewport.tools import TOOLS, pen_in_hand


@dataclass
class _Memory:
    kind: AnyKind = TRACK
    cues: tuple[object, ...] = (None, None, None)


_memory = _Memory()


def subject(context: bpy.types.Context) -> AnyKind:
    """The artist's choice holds until another tool, selection or scene suggests otherwise."""
    pen, present = pen_in_hand(context), [kind for kind in KINDS if active_part(context, kind)]
    picks = [(kind, obj) for kind in KINDS if (obj := active_marker(context, kind))]
    picks += [(TRACK, obj) for obj in selected_game_markers(context)[:1]]
    cues = (context.scene.session_uid, present), pen, [obj.session_uid for _, obj in picks]
    suggested: list[AnyKind | None] = [
        present[0] if len(present) == 1 else None,
        pen.kind if pen else None,
        picks[0][0] if picks else None,
    ]
    for now, before, suggestion in zip(cues, _memory.cues, suggested, strict=True):
        if suggestion and now != before:
            _memory.kind = suggestion
    _memory.cues = cues
    return _memory.kind


def shows(context: bpy.types.Context, kind: AnyKind) -> bool:
    """Whether the sidebar is on this kind's tab."""
    return subject(context) is kind


def _choose(_self: object, index: int) -> None:
    subject(bpy.context)
    _memory.kind = KINDS[index]


class Subject(Attached[bpy.types.WindowManager]):
    attached = bpy.types.WindowManager, "trackwright_sidebar"

    subject: str = choice(
        "Show",
        "What the sidebar shows",
        (TRACK.name, "Track", "A race track and its playtest"),
        (ROADS.name, "Town", "Roads and their traffic"),
        get=lambda _self: KINDS.index(_memory.kind),
        set=_choose,
        update=redraw,
    )


def draw_switch(context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
    row = layout.row(align=True)
    row.ui_units_x = 5.5
    row.prop(Subject.of(context.window_manager), "subject", expand=True)


def draw_or_add(context: bpy.types.Context, layout: bpy.types.UILayout, kind: AnyKind) -> bool:
    """A part's two ways to begin. The result is whether its tool is in hand."""
    drawing, row = active_tool(context) == TOOLS[kind].bl_idname, layout.row(align=True)
    row.scale_y = 1.2
    row.operator("trackwright.use_tool", icon="GREASEPENCIL", depress=drawing).kind = kind.name
    row.menu(f"TRACKWRIGHT_MT_new_{kind.name}", text="New")
    return drawing


def draw_sculpt(layout: bpy.types.UILayout) -> None:
    if bpy.context.mode == "SCULPT":
        layout.operator("object.mode_set", text="Finish Sculpting", depress=True).mode = "OBJECT"
    else:
        layout.operator("trackwright.sculpt_hills")


def draw_other_starts(layout: bpy.types.UILayout) -> None:
    column = layout.column(align=True)
    column.operator_context = "INVOKE_DEFAULT"
    draw_sculpt(column)
    column.operator("trackwright.import_level", text="Import…", icon="IMPORT")
    column.operator("trackwright.add_sample_level", icon="SCENE_DATA")


def has_level(context: bpy.types.Context) -> bool:
    return any(active_part(context, kind) for kind in KINDS)
