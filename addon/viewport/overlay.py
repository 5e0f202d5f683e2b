"""The overlay: its toggles, and drawing each visible part from its live view."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..bake.clear_view import is_filming
from ..scene import live
from ..scene.changes import redraw
from ..scene.fields import switch, unit_scale
from ..scene.game_markers import selected_game_markers
from ..scene.parts import KINDS, visible_collections
from ..scene.screen import space_of
from ..scene.selection import selected
from ..scene.typed import Attached
from . import pointer, road_overlay
from .gizmos import handle_places
from .painter import is_watching, paint_flat, paint_labels, paint_shapes
from .playtest_overlay import paint_legend, playtest_drawing, shown_on
from .shapes import Dots, Drawing, Drawn
from .standings import paint_race
from .tools import TOOLS
from .track_overlay import BESIDE_A_PLAYTEST, IN_A_DRAG

_WHILE_WATCHING = {"edges", "racing_line", "start", "faults"}
_WHILE_WATCHING |= {"speed_limits", "barriers", "checkpoints", "markers"}
_IN_A_DRAG: dict[Any, Any] = IN_A_DRAG | road_overlay.IN_A_DRAG
_SELECTED = (1.0, 0.45, 0.0, 1.0)

_handles: list[object] = []


def _toggle(name: str, description: str) -> Any:
    return switch(name, description, True, update=redraw)


class OverlaySettings(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_overlay"

    show: bool = _toggle("Overlay", "Draw tracks and roads in the viewport")
    sectors: bool = _toggle("Sectors", "Shade the sectors")
    gates: bool = _toggle("Gates", "Draw each node and its gate")
    edges: bool = _toggle("Edges", "Draw the edges of tracks and roads")
    arrows: bool = _toggle("Arrows", "Show the direction of travel")
    racing_line: bool = _toggle(
        "Racing Line", "Draw the line, from red for slow to blue for fast, with its braking points"
    )
    start: bool = _toggle("Start", "Draw the start line, the finish line and the grid")
    branches: bool = _toggle("Branches", "Label each branch with its name and mode")
    banks: bool = _toggle("Banks", "Show how steeply each banked node tilts the road")
    surfaces: bool = _toggle("Surfaces", "Tint and name the stretches of dirt, grass and ice")
    speed_limits: bool = _toggle("Limits", "Dash the stretches that have a speed limit")
    jumps: bool = _toggle("Jumps", "Mark the lip and the landing of each jump")
    barriers: bool = _toggle("Barriers", "Draw the barriers that stop a car")
    checkpoints: bool = _toggle(
        "Checkpoints", "Draw an arch at each checkpoint, and a dashed line at an automatic one"
    )
    markers: bool = _toggle("Markers", "Draw items, boosts and the game's own markers")
    lanes: bool = _toggle(
        "Lanes", "Draw the roads' lanes, waypoints and portals. One-way lanes are pink"
    )
    turns: bool = _toggle("Turns", "Draw the ways through junctions. Those that yield are amber")
    signs: bool = _toggle(
        "Signs", "Draw stop lines, signs and lights, in a colour for each light group"
    )
    numbers: bool = _toggle(
        "Numbers", "Show ids and names, and each node's distance from the start"
    )
    faults: bool = _toggle("Faults", "Mark faulty places in red, and pinched bends in amber")


def drawings(context: bpy.types.Context) -> Iterator[Drawn]:
    """All that is to be drawn. Only what has changed since the last call is worked out."""
    settings, watching = OverlaySettings.of(context.scene), is_watching(context)
    if settings.show:
        visible = visible_collections(context.view_layer)
        for part, view in live.views(context.scene):
            shown = None if watching or part not in visible else shown_on(context.scene, part)
            stand_ins = BESIDE_A_PLAYTEST if shown and not shown.outdated else {}
            if view.at_rest() is not view:
                stand_ins = _IN_A_DRAG
            for name, layer in TOOLS[view.kind].pen.layers.items():
                wanted = getattr(settings, name) and (name in _WHILE_WATCHING or not watching)
                if wanted and part in visible:
                    yield from view.derive(stand_ins.get(layer, layer))
            if shown:  # Last, so that no tint changes its colours.
                yield from playtest_drawing(shown)


def _selection(context: bpy.types.Context) -> Drawing:
    """Zoomed out, Blender's own highlight on a small empty is lost under the overlay."""
    if is_watching(context) or not OverlaySettings.of(context.scene).show:
        return []
    chosen = [obj for kind in KINDS for obj in selected(kind)] + selected_game_markers(context)
    places = [obj.matrix_world.translation[:] for obj in chosen]
    return [Dots(np.reshape(places, (-1, 3)) * unit_scale(context.scene), _SELECTED, 8.0)]


def _draw(stage: str) -> None:
    context = bpy.context
    if space_of(context).overlay.show_overlays:
        filming = is_filming(context.scene, space_of(context))
        drawing = [] if filming else [*pointer.preview(context), *drawings(context)]
        if stage == "POST_VIEW":
            paint_shapes(context, drawing)
        else:
            paint_flat(context, [*drawing, *_selection(context)])
            covered = paint_race(context)
            if OverlaySettings.of(context.scene).show and not is_watching(context):
                covered += paint_legend(context)
            paint_labels(context, drawing, covered, handle_places(context).values())


def register() -> None:
    for stage in ("POST_VIEW", "POST_PIXEL"):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (stage,), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
