"""How the overlay shows what holds along the road, and checkpoints. Sizes are in road widths."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from ...core.arrays import Floats, Ints, running_total
from ...core.level import Span, Surface
from ...core.roadside.walls import wall_lines
from ...core.track.checkpoints import checkpoints_of
from ...core.track.geometry import TrackGeometry
from ...core.track.going import speed_limits as limits_of
from ...core.track.section import JUMP, stretches, usual_width
from ..scene.live import TrackView
from ..wording import speed
from . import shapes
from .shapes import WHITE, Colour, Drawing, Drawn, Labels

_SURFACES: dict[Surface, Colour] = {
    "dirt": (0.85, 0.58, 0.3, 1.0),
    "grass": (0.45, 0.85, 0.3, 1.0),
    "ice": (0.7, 0.92, 1.0, 1.0),
}
_LIMIT: Colour = (1.0, 0.55, 0.6, 1.0)
_BARRIER: Colour = (0.6, 0.72, 0.9, 1.0)
_CHECKPOINT: Colour = (0.3, 1.0, 0.65, 1.0)
JUMP_COLOUR: Colour = (0.8, 0.6, 1.0, 1.0)
_DASH = 0.3
_MOST_DASHES = 4000  # For one stretch.
_INSET = 0.85  # Where a speed limit's dashes run, from the middle of the road to its edge.
_ARCH = 0.35


class _Run:
    """Sectors that follow each other and have one value."""

    def __init__(self, geometry: TrackGeometry, rows: Ints) -> None:
        self.rows, self.corners = rows, geometry.sectors.corners[rows]
        self._along = running_total(np.maximum(geometry.sectors.lengths[rows], 1e-9))
        self.widths = float(self._along[-1]) / usual_width(geometry)
        """Its length."""

    def points(self, shares: Floats, across: float) -> Floats:
        a, b, c, d = self.corners.swapaxes(0, 1)
        v = (across + 1.0) / 2.0
        line = np.vstack([a + (b - a) * v, (d + (c - d) * v)[-1:]])
        return np.column_stack(
            [np.interp(shares * self._along[-1], self._along, x) for x in line.T]
        )

    def label(self, share: float, text: str, colour: Colour = WHITE) -> Labels:
        """On the left, since numbers and branches have the right."""
        left, right = (self.points(np.array([share]), side) for side in (-1.0, 1.0))
        return Labels(left, lambda _: text, colour, away_from=right)

    def ends(self, colour: Colour, width: float) -> Drawn:
        left, right = (self.points(np.array([0.0, 1.0]), side) for side in (-1.0, 1.0))
        return shapes.segments(left, right, colour, width)

    def dashes(self, across: float, colour: Colour) -> Drawn:
        count = int(min(self.widths / _DASH / 2.0, _MOST_DASHES)) + 1
        points = self.points(np.linspace(0.0, 1.0, 2 * count), across)
        return shapes.segments(points[::2], points[1::2], colour, 2.0)


def _runs(geometry: TrackGeometry, values: Ints | Floats) -> Iterator[tuple[_Run, float]]:
    """Each stretch of a value that is not zero. One over a circuit's start line is one."""
    sectors = geometry.sectors
    apart = (sectors.source[1:] != sectors.target[:-1]) | (np.diff(sectors.routes) != 0)
    groups = np.split(np.arange(len(values)), 1 + np.flatnonzero(apart | (np.diff(values) != 0)))
    groups = [rows for rows in groups if len(rows) and values[rows[0]]]
    main = [i for i, rows in enumerate(groups) if sectors.routes[rows[0]] == 0]
    if len(main) > 1:
        first, last = groups[0], groups[main[-1]]
        if sectors.target[last[-1]] == sectors.source[first[0]] and (
            values[first[0]] == values[last[0]]
        ):
            groups[0] = np.concatenate([groups.pop(main[-1]), first])
    return ((_Run(geometry, rows), float(values[rows[0]])) for rows in groups)


def span_labels(view: TrackView) -> Drawing:
    """At the middle of each bridge, tunnel and jump."""
    if not stretches(view.compiled, "span").any():
        return []
    runs = _runs(view.compiled, stretches(view.compiled, "span"))
    return [run.label(0.5, get_args(Span)[int(span)].title()) for run, span in runs]


def surfaces(view: TrackView) -> Drawing:
    """A tint, with a line at each end. A jump has no road to tint."""
    if not stretches(view.compiled, "surface").any():
        return []
    geometry, drawn = view.compiled, list[Drawn]()
    found = stretches(geometry, "surface") * (stretches(geometry, "span") != JUMP)
    for run, word in _runs(geometry, found):
        colour = _SURFACES[surface := get_args(Surface)[int(word)]]
        fill = shapes.quads(run.corners, shapes.faded(colour, 0.3))
        drawn += [fill, run.ends(colour, 1.5), run.label(0.35, surface.title(), colour)]
    return drawn


def speed_limits(view: TrackView) -> Drawing:
    """Dashes inside both edges, and the speed where it begins."""
    if np.isinf(limits_of(view.compiled)).all():
        return []
    drawn: list[Drawn] = []
    for run, limit in _runs(view.compiled, np.nan_to_num(limits_of(view.compiled), posinf=0.0)):
        drawn += [run.dashes(side * _INSET, _LIMIT) for side in (-1.0, 1.0)]
        drawn += [run.ends(_LIMIT, 3.0), run.label(0.1, f"Limit {speed(limit)}", _LIMIT)]
    return drawn


def jumps(view: TrackView) -> Drawing:
    """The lip and the landing of each. The flight belongs to the racing line."""
    if JUMP not in stretches(view.compiled, "span"):
        return []
    gaps = (stretches(view.compiled, "span") == JUMP).astype(np.int64)
    return [run.ends(JUMP_COLOUR, 4.0) for run, _ in _runs(view.compiled, gaps)]


def barriers(view: TrackView) -> Drawing:
    """The faces that stop a car."""
    if not stretches(view.compiled, "barrier").any():
        return []
    drawn: list[Drawn] = []
    for wall in (each for each in wall_lines(view.compiled) if each.kind == "barrier"):
        foot, top = wall.points, wall.points + np.array([0.0, 0.0, wall.height])
        face = np.stack([foot[:-1], foot[1:], top[1:], top[:-1]], axis=1)
        rim = np.vstack([foot[:1], top, foot[-1:]])
        drawn += [shapes.quads(face, shapes.faded(_BARRIER, 0.3))]
        drawn += [shapes.segments(rim[:-1], rim[1:], _BARRIER, 2.5)]
    return drawn


def checkpoints(view: TrackView) -> Drawing:
    """An arch over each road of one that is marked. An automatic one is a dashed line."""
    if view.data.cut_rule != "checkpoints":
        return []
    drawn: list[Drawn] = []
    up = np.array([0.0, 0.0, _ARCH * usual_width(view.compiled)])
    for number, each in enumerate(checkpoints_of(view.compiled), 1):
        left, right = (
            np.array([(x.left, x.right) for x in each.lines]).reshape(-1, 2, 3).swapaxes(0, 1)
        )
        if each.automatic:
            marks = left + (right - left) * np.linspace(0.0, 1.0, 10)[:, None, None]
            starts, ends = marks[::2].reshape(-1, 3), marks[1::2].reshape(-1, 3)
            drawn.append(shapes.segments(starts, ends, _CHECKPOINT, 3.0))
        else:
            arch = np.stack([left, right, right + up, left + up], axis=1)
            drawn += [shapes.quads(arch, shapes.faded(_CHECKPOINT, 0.15))]
            drawn += [shapes.outlines(arch, _CHECKPOINT, 2.5)]
        text = f"{'Auto' if each.automatic else 'Checkpoint'} {number}"
        drawn.append(_checkpoint_label(left + up * (not each.automatic), right, text))
    return drawn


def _checkpoint_label(left: Floats, right: Floats, text: str) -> Labels:
    return Labels(left, lambda _: text, _CHECKPOINT, away_from=right)
