"""The standings in the viewport, read from the baked cars' own keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Color, Vector

from ..bake.chase import chased_car
from ..bake.freshness import why_outdated
from ..bake.naming import shown_name
from ..bake.stored import Bake, RaceBakeSettings, cars_of, last_bake, results_of
from ..scene.animation import find_curve
from ..scene.fields import unit_scale
from ..scene.parts import visible_collections
from ..scene.screen import is_playing, region_of, space_of
from ..wording import distance, lap_time, ordinal
from .painter import (
    Rectangle,
    is_watching,
    paint_labels,
    paint_plate,
    paint_text,
    project,
    text_width,
    ui_scale,
)
from .shapes import PREVIEW, WHITE, Colour, Labels

OUTDATED: Colour = (1.0, 0.45, 0.35, 1.0)

_KEYED = ("place", "lap", "distance")
_MOST_ROWS = 12
_ROW, _WIDTH = 18.0, 262.0  # Pixels, before the interface's scale.
_ROOF = Vector((0.0, 0.0, 0.3))  # Car lengths.


@dataclass(frozen=True)
class Standing:
    """One row of the board."""

    place: int
    car: int
    name: str
    lap: int
    distance: float
    """Metres from the start line, over all laps."""
    outcome: str | None
    """Its time or gap, once it has finished."""
    colour: Colour
    followed: bool
    roof: tuple[float, ...] | None = None
    """Where its tag goes, in metres, unless the car is hidden."""


def swatch(obj: bpy.types.Object) -> Colour:
    colour = Color(obj.color[:3]).from_scene_linear_to_srgb()
    return colour.r, colour.g, colour.b, 1.0


def outcome(result: dict[str, Any]) -> str:
    """The winner's time, or the gap to it."""
    if not result["finished"]:
        return "DNF"
    return lap_time(result["time"]) if result["place"] == 1 else f"+{result['gap']:.2f}"


def standings(scene: bpy.types.Scene, bake: Bake) -> list[Standing]:
    """At the current frame, the leader first."""
    frame, scale, chased = scene.frame_float, unit_scale(scene), chased_car(scene, bake)
    results = {each["car"]: each for each in results_of(bake)["cars"]}
    rows = []
    for number, obj in cars_of(bake).items():
        # The curves, because Blender leaves a hidden object's properties where they were.
        curves = [curve for name in _KEYED if (curve := find_curve(obj, f'["{name}"]'))]
        if len(curves) == len(_KEYED) and obj.users_collection:
            place, lap, metres = (curve.evaluate(frame) for curve in curves)
            result = results[number]
            finished = result["finished"] and result["time"] <= _seconds(scene, bake)
            at, turn, _ = obj.matrix_world.decompose()
            roof = at * scale + turn @ _ROOF * bake.car_length
            rows.append(
                Standing(
                    place=round(place),
                    car=number,
                    name=shown_name(obj, number),
                    lap=round(lap),
                    distance=metres,
                    outcome=outcome(result) if finished else None,
                    colour=swatch(obj),
                    followed=number == chased,
                    roof=roof[:] if obj.visible_get() else None,
                )
            )
    return sorted(rows, key=lambda row: row.place)


def _seconds(scene: bpy.types.Scene, bake: Bake) -> float:
    frame = min(max(scene.frame_float, bake.first_frame), bake.last_frame)
    return (frame - bake.first_frame) / bake.rate


def free_corner(context: bpy.types.Context) -> tuple[float, float]:
    """The top left of the region, clear of the toolbar, the headers and Blender's own text."""
    x, y, scale = 0, region_of(context).height, ui_scale(context)
    overlapping = context.preferences.system.use_region_overlap
    for region in context.area.regions if context.area and overlapping else ():
        if region.type == "TOOLS":
            x += region.width
        elif region.type in {"HEADER", "TOOL_HEADER"} and region.alignment == "TOP":
            y -= region.height
    overlay = space_of(context).overlay
    text = (62.0 * overlay.show_text + 105.0 * overlay.show_stats) * overlay.show_overlays
    return x + 10.0 * scale, y - (8.0 + text) * scale


def paint_board(
    context: bpy.types.Context,
    rows: Sequence[Standing],
    laps: int,
    seconds: float,
    warning: str | None = None,
) -> Rectangle:
    """A long field is cut short, but keeps the car that is being followed."""
    behind = [row for row in rows[_MOST_ROWS:] if row.followed]
    shown = [*rows[: _MOST_ROWS - len(behind)], *behind]
    scale, (left, top) = ui_scale(context), free_corner(context)
    height = (len(shown) + 1.5 + bool(warning)) * _ROW * scale
    paint_plate(left, top - height, _WIDTH * scale, height)

    def write(line: int, x: float, text: str, colour: Colour, right: bool = False) -> None:
        x = left + x * scale - right * text_width(context, text)
        paint_text(context, text, x, top - (line + 1) * _ROW * scale, colour)

    write(0, 8.0, "Finished" if rows[0].outcome else f"Lap {rows[0].lap} of {laps}", WHITE)
    write(0, _WIDTH - 8.0, lap_time(seconds), WHITE, right=True)
    for line, row in enumerate(shown, 1):
        colour, base = PREVIEW if row.followed else WHITE, top - ((line + 1) * _ROW + 1.0) * scale
        paint_plate(left + 43.0 * scale, base, 10.0 * scale, 10.0 * scale, row.colour)
        write(line, 37.0, ordinal(row.place), colour, right=True)
        write(line, 59.0, row.name[:11], colour)
        write(line, 140.0, row.outcome or f"Lap {row.lap}", colour)
        write(line, _WIDTH - 8.0, distance(row.distance), colour, right=True)
    if warning:
        write(len(shown) + 1, 8.0, f"Outdated: {warning.lower()}", OUTDATED)
    return left, top - height, left + _WIDTH * scale, top


def _paint_tags(context: bpy.types.Context, rows: Sequence[Standing]) -> list[Rectangle]:
    """Each car wears its number on a badge. The rest is written where there is room."""
    scale, points = ui_scale(context), np.array([row.roof for row in rows]).reshape(-1, 3)

    def text(i: int) -> str:
        return f"{ordinal(rows[i].place)}, lap {rows[i].lap}, {distance(rows[i].distance)}"

    badges = []
    for row, (x, y) in reversed(list(zip(rows, project(context, points).tolist(), strict=True))):
        if 0.0 < x < region_of(context).width and 0.0 < y < region_of(context).height:
            width = text_width(context, str(row.car))
            left = x - width - 2.0 * scale
            paint_plate(left, y + 5.0 * scale, width + 8.0 * scale, 16.0 * scale, row.colour)
            paint_text(context, str(row.car), left + 4.0 * scale, y + 9.0 * scale)
            badges.append((left, y + 5.0 * scale, x + 4.0 * scale, y + 21.0 * scale))
    return [*badges, *paint_labels(context, [Labels(points, text, WHITE, 4.0)], badges)]


def _paint_notice(context: bpy.types.Context, text: str) -> Rectangle:
    """One line in place of the board, which would hide the track that the artist is editing."""
    scale, (left, top) = ui_scale(context), free_corner(context)
    width, height = text_width(context, text) + 16.0 * scale, 1.5 * _ROW * scale
    paint_plate(left, top - height, width, height)
    paint_text(context, text, left + 8.0 * scale, top - _ROW * scale, OUTDATED)
    return left, top - height, left + width, top


def paint_race(context: bpy.types.Context) -> list[Rectangle]:
    """The cars' tags and the board, if there is a race to show, and what they cover."""
    scene, bake = context.scene, last_bake(context.scene, "race")
    if not bake or bake.id_data not in visible_collections(context.view_layer):
        return []
    rows, settings, covered = standings(scene, bake), RaceBakeSettings.of(scene), []
    warning = why_outdated(scene, "race", bake) if rows and settings.show_standings else None
    if warning and not (is_playing(context) or is_watching(context)):
        return [_paint_notice(context, f"The race is outdated: {warning.lower()}")]
    if rows and settings.show_labels:
        covered += _paint_tags(context, [row for row in rows if row.roof])
    if rows and settings.show_standings:
        laps = results_of(bake)["laps"]
        covered.append(paint_board(context, rows, laps, _seconds(scene, bake), warning))
    return covered
