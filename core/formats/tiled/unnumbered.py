"""Checkpoints with no numbers: whether the order they are listed in is a road, and what else is."""

import math

import numpy as np

from ...arrays import Floats, Ints, cross, dot, norm, unit
from ...errors import TrackwrightError
from ..lines.centre_line import is_new, leads_back
from ..lines.polylines import feet
from .model import Layer, MapObject, TiledMap, describe
from .track_layer import numbered_layers

_SHARP = math.cos(math.radians(120.0))
_BESIDE = 0.25  # Of a step's length: a checkpoint so near to the step belongs in it.
_FAR = 1.5  # Of that length, for the way there and the way back.
_FEWEST_GUIDES = 5  # Fewer numbered objects do not show the shape of a lap.
_MOST_TRIED = 64  # Sharp turns, each against every step.
_MOST_SORTED = 500  # Each is tried against all the others.


def untangled(
    tiled: TiledMap, layer: Layer, markers: list[MapObject], closed: bool | None
) -> tuple[list[MapObject], tuple[str, ...]]:
    """As listed, or where that zigzags, along another layer's numbered objects. With any note."""
    points = np.array([layer.centre_of(each) for each in markers])
    if (stray := _stray(points, closed)) is None:
        return markers, ()
    for other, numbered in numbered_layers(tiled):
        if _FEWEST_GUIDES <= len(numbered) <= _MOST_SORTED and len(points) <= _MOST_SORTED:
            order = _along(np.array([other.centre_of(each) for each in numbered]), points)
            if _stray(points[order], closed) is None and _is_taut(points[order]):
                note = (
                    f"The objects of {layer.name[:60]!r} are listed in no order, so they are "
                    f"passed in that of the numbered layer {other.name[:60]!r}; if that is wrong, "
                    "number them in their names."
                )
                return [markers[i] for i in order], (note,)
    raise TrackwrightError(
        f"its checkpoints have no numbers, and as listed they zigzag at "
        f"{describe(layer, markers[stray])}; number them along the lap in their names"
    )


def _steps(points: Floats) -> tuple[Floats, Floats]:
    """Their starts and ends, with the one back to the first point if that is like the others."""
    ends = np.roll(points, -1, axis=0)
    return (points, ends) if leads_back(points) else (points[:-1], ends[:-1])


def _stray(points: Floats, closed: bool | None) -> int | None:
    """A point with a sharp turn that is no hairpin.

    The way to it or from it crosses the road, or it lies far off, beside another stretch.
    """
    kept = np.flatnonzero(is_new(points))
    starts, ends = points[kept], np.roll(points[kept], -1, axis=0)
    if len(kept) < 4:
        return None
    steps = ends - starts
    lengths, cosines = norm(steps), dot(unit(np.roll(steps, 1, axis=0)), unit(steps))
    # A sprint has no turn at its ends, but a far-off last point may have been added to a lap.
    if not (leads_back(starts) if closed is None else closed):
        cosines[0], ends[-1], steps[-1] = 1.0, starts[-1], 0.0
        cosines[-1] = cosines[-1] if lengths[-2] > _FAR * lengths[:-2].max() else 1.0
    for i in np.flatnonzero(cosines < _SHARP)[:_MOST_TRIED].tolist():
        for k in (i - 1, i):
            theirs = cross(steps[k], starts - starts[k]) * cross(steps[k], ends - starts[k])
            ours = cross(steps, starts[k] - starts) * cross(steps, ends[k] - starts)
            if ((theirs < 0.0) & (ours < 0.0)).any():
                return int(kept[i])
        spans = starts[i] - starts
        beside = np.abs(cross(steps, spans)) < _BESIDE * dot(steps, steps)
        beside &= (dot(steps, spans) > 0.0) & (dot(steps, spans) < dot(steps, steps))
        if (beside & (_FAR * lengths < min(lengths[i - 1], lengths[i]))).any():
            return int(kept[i])
    return None


def _is_taut(points: Floats) -> bool:
    """Whether neither turning a stretch round nor moving one point would make the way shorter.

    Numbered objects can be too few to show every bend, and then the order that they give is not.
    """
    points = points[is_new(points)]
    starts, ends = _steps(points)
    lengths = norm(ends - starts)
    pairs, between = lengths[:, None] + lengths, norm(starts[:, None] - starts)
    turned = np.triu(pairs - between - norm(ends[:, None] - ends), 2)
    saved = np.roll(lengths, 1) + lengths - norm(ends - np.roll(starts, 1, axis=0))
    moved = saved[:, None] + lengths - between - norm(starts[:, None] - ends)
    own = np.arange(len(starts))
    moved[own, own] = moved[own, own - 1] = 0.0
    return bool(max(turned.max(), moved[int(len(starts) < len(points)) :].max()) < 1e-6)


def _along(guide: Floats, points: Floats) -> Ints:
    """The points' order, by the step of the guide that each is nearest to and its place on that."""
    starts, ends = _steps(guide)
    step = norm(feet(points[:, None], starts, ends) - points[:, None]).argmin(axis=1)
    order: Ints = np.lexsort((dot(points - starts[step], (ends - starts)[step]), step))
    return order
