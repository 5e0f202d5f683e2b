"""What the Race and Traffic panels share."""

import bpy

from ..bake.chase import chased_car
from ..bake.freshness import why_outdated
from ..bake.stored import BakeKind, CarSettings, last_bake
from ..operators.bakes import is_looking_through_camera, is_trackside
from ..operators.lengthy import under_way
from ..scene.parts import ROADS, TRACK, active_part
from ..scene.properties import TrackSettings
from .layout import form, outdated, progress


def bake_buttons(context: bpy.types.Context, layout: bpy.types.UILayout, kind: BakeKind) -> None:
    """Bake and its progress. Once there is a bake: Clear, any warning, and its cameras."""
    bake, row = last_bake(context.scene, kind), layout.row(align=True)
    row.scale_y = 1.3
    row.operator(f"trackwright.bake_{kind}", icon="PLAY")
    if bake:
        row.operator("trackwright.clear_bake", text="", icon="TRASH").kind = kind
    if running := under_way(f"bake_{kind}"):
        progress(layout, running.fraction)
    elif bake:
        if reason := why_outdated(context.scene, kind, bake):
            outdated(context, layout, f"{reason} since this bake.")
        column = layout.column(align=True)
        chase_button(context, column, kind)
        if kind == "race":
            pressed = is_trackside(context)
            column.operator(
                "trackwright.trackside_cameras", icon="OUTLINER_OB_CAMERA", depress=pressed
            )


def traffic_rule(context: bpy.types.Context, layout: bpy.types.UILayout, text: str) -> None:
    """The active track's, in a scene that has roads too."""
    if (part := active_part(context, TRACK)) and active_part(context, ROADS):
        form(layout).prop(TrackSettings.of(part), "traffic", text=text)


def chase_button(
    context: bpy.types.Context,
    layout: bpy.types.UILayout,
    kind: BakeKind,
    car: int | None = None,
    text: str = "Chase Camera",
) -> None:
    bake = last_bake(context.scene, kind)
    chased = chased_car(context.scene, bake) if bake else None
    watching = chased is not None and car in {None, chased} and is_looking_through_camera(context)
    button = layout.operator(
        "trackwright.chase_camera",
        text=text,
        icon="VIEW_CAMERA",
        depress=watching,
    )
    button.kind = kind
    if car is not None:
        button.car = car


def model_settings(layout: bpy.types.UILayout, settings: CarSettings) -> None:
    column = form(layout)
    column.prop(settings, "model")
    if settings.model != "BUILT_IN":
        for name in (settings.model.lower(), "forward", "fit"):
            column.prop(settings, name)
