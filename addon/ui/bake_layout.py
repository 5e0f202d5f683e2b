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


def bake_status(context: bpy.types.Context, layout: bpy.types.UILayout, kind: BakeKind) -> None:
    """A bake's progress. Once there is a bake: any warning, its cameras, and Clear."""
    if running := under_way(f"bake_{kind}"):
        progress(layout, running.fraction)
    elif bake := last_bake(context.scene, kind):
        if reason := why_outdated(context.scene, kind, bake):
            outdated(context, layout, reason)
        row = layout.row(align=True)
        chase_button(context, row, kind)
        if kind == "race":
            row.operator(
                "trackwright.trackside_cameras",
                text="Trackside",
                icon="OUTLINER_OB_CAMERA",
                depress=is_trackside(context),
            )
        else:
            row.popover("TRACKWRIGHT_PT_traffic_report")
        row.operator("trackwright.clear_bake", text="", icon="TRASH").kind = kind


def traffic_rule(context: bpy.types.Context, layout: bpy.types.UILayout, text: str) -> None:
    """The active track's, in a scene that has roads too."""
    if (part := active_part(context, TRACK)) and active_part(context, ROADS):
        form(layout).prop(TrackSettings.of(part), "traffic", text=text)


def chase_button(
    context: bpy.types.Context,
    layout: bpy.types.UILayout,
    kind: BakeKind,
    car: int | None = None,
    text: str = "Chase",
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
