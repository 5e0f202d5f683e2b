"""A playtest's result on its track: the road's colours, the cuts, the pins and the legend.

It is drawn from the result alone, so that editing the track works none of it out again. Sizes are
in road widths.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats, running_total
from ...core.cheats.found import Cut
from ...core.level import Vec3
from ...core.playtesting.heat import HeatScale, HeatStep, heat_scale
from ...core.playtesting.results import MEASURES, Stretch
from ...core.playtesting.words import seconds
from ...core.race.incidents import IncidentKind
from ..playtest.freshness import why_outdated
from ..playtest.stored import PlaytestOptions, Result, result_of
from ..scene import live
from ..scene.parts import TRACK, active_part, visible_collections
from ..wording import counted
from . import shapes
from .painter import Rectangle, paint_plate, paint_text, text_width, ui_scale
from .shapes import WHITE, Colour, Dots, Drawing, Drawn, Shape
from .standings import OUTDATED, free_corner

_CHEAT: Colour = (1.0, 0.3, 0.95, 1.0)
_MINOR: Colour = (1.0, 0.75, 0.92, 1.0)
_TEMPTING: Colour = (0.45, 0.95, 0.95, 1.0)
_PINS: dict[str, Colour] = {"problem": (1.0, 0.42, 0.35, 1.0), "hint": (1.0, 0.9, 0.55, 1.0)}
_TITLES = {
    **{"off_road": "Off the Road", "reset": "Resets", "contact": "Contacts"},
    **{"narrow": "Narrow Road", "grid": "Unfair Grid", "passing": "Passing Place"},
}
"""For the findings whose codes would say too little."""
_STALE: Colour = (0.7, 0.7, 0.7, 1.0)
_COVER, _FAINT = 0.8, 0.12  # How much a count hides of the road, and how much none does.
_PIN = 2.0
_DASH = 0.5
_MOST_STRIPS = 16
_ROW, _MARGIN, _SWATCH = 18.0, 8.0, 22.0  # Pixels, before the interface's scale.


class Shown(NamedTuple):
    result: Result
    measure: IncidentKind
    outdated: bool


def shown_on(scene: bpy.types.Scene, part: bpy.types.Collection) -> Shown | None:
    if (result := result_of(scene, part)) is None or not PlaytestOptions.of(scene).show:
        return None
    if not live.view_of(scene, part, TRACK).data.nodes:  # No panel would be there to hide it.
        return None
    return Shown(result, PlaytestOptions.of(scene).measure, bool(why_outdated(scene, part)))


@lru_cache(maxsize=32)
def playtest_drawing(shown: Shown) -> Drawing:
    result, measure, outdated = shown
    drawn = [_heat(result, measure, outdated), *_pins(result, outdated)]
    drawn += _cuts(result, outdated)
    lift = shapes.LIFT * result.width
    return [replace(each, lift=lift) if isinstance(each, Shape) else each for each in drawn]


@lru_cache(maxsize=32)
def _scale(result: Result, measure: IncidentKind) -> HeatScale:
    return heat_scale(each.counts[measure] for each in result.playtest.stretches)


def _colour(step: HeatStep, outdated: bool) -> Colour:
    red, green, blue = step.rgb
    if outdated:
        red = green = blue = 0.3 * red + 0.6 * green + 0.1 * blue
    return red, green, blue, _COVER if step.high else _FAINT


def _heat(result: Result, measure: IncidentKind, outdated: bool) -> Drawn:
    scale, corners, colours = _scale(result, measure), [np.empty((0, 4, 3))], []
    # From the ground up, for a crossing that has no mesh to hide the lower road.
    for each in sorted(result.playtest.stretches, key=lambda x: x.left[len(x.left) // 2][2]):
        corners.append(_quads(each, shapes.LIFT * result.width))
        colours += [_colour(scale.step(each.counts[measure]), outdated)] * len(corners[-1])
    return shapes.quads(np.concatenate(corners), colours)


def _quads(stretch: Stretch, lift: float) -> Floats:
    """Where the bank changes, they are narrow enough that no flat one dips under the road."""
    left, right = np.reshape(stretch.left, (-1, 3)), np.reshape(stretch.right, (-1, 3))
    twist = np.abs(np.diff(right[:, 2] - left[:, 2])).max(initial=0.0)
    strips = min(1 + math.floor(twist / lift), _MOST_STRIPS)
    grid = left + (right - left) * np.linspace(0.0, 1.0, strips + 1)[:, None, None]
    corners = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def _pins(result: Result, outdated: bool) -> list[Drawn]:
    """Each has the number of its finding in the sidebar."""
    drawn: list[Drawn] = []
    for number, finding in enumerate(result.playtest.findings, 1):
        colour, foot = _STALE if outdated else _PINS[finding.severity], np.array([finding.position])
        head = foot + np.array([0.0, 0.0, _PIN * result.width])
        drawn += [shapes.segments(foot, head, colour, 2.0), Dots(head, colour, 9.0)]
        drawn.append(shapes.caption(head, f"{number}. {title_of(finding.code)}", colour))
    return drawn


def title_of(code: str) -> str:
    return _TITLES.get(code) or code.replace("_", " ").title()


def _cuts(result: Result, outdated: bool) -> list[Drawn]:
    """The cheat's lap is thin, and bold where it cuts. The cuts that are punished are dashed."""
    drawn: list[Drawn] = []
    cheat, minor, tempting = [_STALE] * 3 if outdated else [_CHEAT, _MINOR, _TEMPTING]
    if exploit := result.playtest.exploit:
        drawn.append(_line(exploit.path, cheat, 1.5))
        for cut in exploit.cuts:
            drawn += [_line(cut.path, cheat, 5.0), _gain(cut, "Gains", cheat)]
    for cut in result.playtest.minor:
        drawn += [_line(cut.path, minor, 2.5), _gain(cut, "Gains", minor)]
    for cut in result.playtest.tempting:
        dashes = _dashes(cut.path, _DASH * result.width, tempting)
        drawn += [dashes, _gain(cut, "Would gain", tempting)]
    return drawn


def _line(path: Sequence[Vec3], colour: Colour, width: float) -> Drawn:
    points = np.reshape(path, (-1, 3))
    return shapes.segments(points[:-1], points[1:], colour, width)


def _dashes(path: Sequence[Vec3], length: float, colour: Colour) -> Drawn:
    points = np.reshape(path, (-1, 3))
    along = running_total(np.linalg.norm(np.diff(points, axis=0), axis=1))
    marks = np.linspace(0.0, along[-1], 2 * math.ceil(along[-1] / length / 2.0))
    ends = np.column_stack([np.interp(marks, along, each) for each in points.T])
    return shapes.segments(ends[::2], ends[1::2], colour, 3.0)


def _gain(cut: Cut, verb: str, colour: Colour) -> Drawn:
    """Under the place, since a pin may stand on it."""
    at = np.array([cut.position])
    label = shapes.caption(at, f"{verb} {seconds(cut.gain)}", colour)
    return replace(
        label, away_from=at + np.array([0.0, 0.0, 1e-3 * math.dist(cut.path[0], cut.position)])
    )


def paint_legend(context: bpy.types.Context) -> list[Rectangle]:
    """For the active track, at the bottom left. The result is what it covers."""
    part = active_part(context, TRACK)
    shown = shown_on(context.scene, part) if part else None
    if shown is None or part not in visible_collections(context.view_layer):
        return []
    result, measure, outdated = shown
    playtest, steps = result.playtest, _scale(result, measure).steps
    title = f"{MEASURES[measure]} in {counted(playtest.settings.races, 'race')}"
    keys = [(each.label, _colour(each, outdated), 1, 12.0) for each in reversed(steps)]
    if playtest.exploit:
        keys.append(("Cheat", _STALE if outdated else _CHEAT, 1, 4.0))
    if playtest.minor:
        keys.append(("Minor cut", _STALE if outdated else _MINOR, 1, 2.0))
    if playtest.tempting:
        keys.append(("Tempting cut", _STALE if outdated else _TEMPTING, 3, 3.0))
    scale, (left, _) = ui_scale(context), free_corner(context)
    row, margin, swatch = _ROW * scale, _MARGIN * scale, _SWATCH * scale
    texts = (text_width(context, text) + swatch + margin for text, *_ in keys)
    width = max(text_width(context, title), *texts) + 2.0 * margin
    top = margin + (len(keys) + 1.5 + outdated) * row
    paint_plate(left, margin, width, top - margin)
    if outdated:
        paint_text(context, "Outdated", left + margin, top - row, OUTDATED)
    paint_text(context, title, left + margin, top - (1 + outdated) * row)
    for line, (text, colour, dashes, height) in enumerate(keys, 2 + outdated):
        base, dash = top - line * row, swatch / (2 * dashes - 1)
        for i in range(dashes):
            x, y = left + margin + 2 * i * dash, base + (4.0 - height / 2.0) * scale
            paint_plate(x, y, dash, height * scale, colour)
        paint_text(context, text, left + 2.0 * margin + swatch, base, WHITE)
    return [(left, margin, left + width, top)]


def unregister() -> None:
    playtest_drawing.cache_clear()
