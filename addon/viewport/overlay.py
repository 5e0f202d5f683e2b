"""The overlay: its toggles, and drawing each visible part from its live view."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import bpy

from ..scene import live
from ..scene.changes import redraw
from ..scene.fields import switch
from ..scene.parts import ROADS, TRACK, Kind, visible_collections
from . import pointer, road_overlay, track_overlay
from .painter import paint_labels, paint_shapes
from .shapes import Drawing, Labels, Shape

LAYERS: dict[Kind, Mapping[str, Callable[[live.View], Drawing]]] = {
    TRACK: track_overlay.LAYERS,
    ROADS: road_overlay.LAYERS,
}
"""What is drawn for each kind of part, by the name of its toggle."""

_handles: list[Any] = []


def _toggle(name: str, description: str) -> Any:
    return switch(name, description, True, update=redraw)


class OverlaySettings(bpy.types.PropertyGroup):
    attached = bpy.types.Scene, "trackwright_overlay"

    show: _toggle("Overlay", "Draw tracks and roads in the viewport")
    sectors: _toggle("Sectors", "Shade the sectors")
    gates: _toggle("Gates", "Draw each node's gate")
    edges: _toggle("Edges", "Draw the edges of tracks and roads")
    arrows: _toggle("Arrows", "Show the direction of travel")
    racing_line: _toggle(
        "Racing Line", "Draw the line, from red for slow to blue for fast, with its braking points"
    )
    start: _toggle("Start", "Draw the start line, the finish line and the grid")
    branches: _toggle("Branches", "Label each branch with its mode")
    lanes: _toggle("Lanes", "Draw the roads' lanes and waypoints. One-way lanes are pink")
    turns: _toggle("Turns", "Draw the ways through junctions. Those that yield are amber")
    signs: _toggle("Signs", "Draw stop lines, signs and lights, in a colour for each light group")
    numbers: _toggle("Numbers", "Show ids, and each node's distance from the start")
    faults: _toggle("Faults", "Mark faulty places in red")


def drawings(context: bpy.types.Context) -> Iterator[Shape | Labels]:
    """All that is to be drawn. Only what has changed since the last call is worked out."""
    settings = context.scene.trackwright_overlay
    if settings.show:
        visible = visible_collections(context.view_layer)
        for part, view in live.views(context.scene):
            for name, layer in LAYERS.get(view.kind, {}).items():
                if part in visible and getattr(settings, name):
                    yield from view.derive(layer)


def _draw(wanted: type, paint: Callable[[bpy.types.Context, Any], None]) -> None:
    context = bpy.context
    if context.space_data.overlay.show_overlays:
        found = [*pointer.preview(context), *drawings(context)]
        paint(context, [each for each in found if isinstance(each, wanted)])


def register() -> None:
    for job, stage in (
        ((Shape, paint_shapes), "POST_VIEW"),
        ((Labels, paint_labels), "POST_PIXEL"),
    ):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, job, "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
