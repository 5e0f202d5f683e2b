"""How the overlay shows items, boosts and the game's own markers. Sizes are in a marker's own."""

import colorsys
import itertools
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, rightward
from ...core.level import Marker
from ...core.track.geometry import TrackGeometry
from ...core.track.nearest import nearest_road
from ...core.track.section import usual_width
from ..scene.live import TrackView
from . import shapes
from .shapes import LIFT, Colour, Dots, Drawing, Labels, Shape

_COLOURS: dict[str, Colour] = {"item": (1.0, 0.85, 0.15, 1.0), "boost": (0.1, 0.95, 1.0, 1.0)}
_LABEL_ROOM = 15.0  # Pixels.
_LEAST_UP = 0.3  # Of a sector's normal. A steeper one is a fault.


def _path(*points: tuple[float, ...]) -> list[tuple[float, ...]]:
    """The ends of each segment along these points."""
    return [each for pair in itertools.pairwise(points) for each in pair]


# Each point is ahead, to the right and up.
_PAD = (-0.5, -0.5, 0.0), (-0.5, 0.5, 0.0), (0.5, 0.5, 0.0), (0.5, -0.5, 0.0)
_WAIST = (0.5, 0.0, 0.55), (0.0, 0.5, 0.55), (-0.5, 0.0, 0.55), (0.0, -0.5, 0.55)
_POLES = (0.0, 0.0, 0.0), (0.0, 0.0, 1.1)
_RING = [(np.cos(a) / 2.0, np.sin(a) / 2.0, 0.0) for a in np.linspace(0.0, 2.0 * np.pi, 17)]
_CHEVRONS = [[(x - 0.5, -0.5, 0.0), (x, 0.0, 0.0), (x - 0.5, 0.5, 0.0)] for x in (1.0, 1.5, 2.0)]
_FLAG = (0.0, 0.0, 1.0), (0.5, 0.0, 0.8), (0.0, 0.0, 0.6)

_SYMBOLS = {  # Segments, and triangles.
    "item": (
        [*_path(*_WAIST, _WAIST[0]), *(x for a in _POLES for b in _WAIST for x in (a, b))],
        [x for a in _POLES for i in range(4) for x in (a, _WAIST[i - 1], _WAIST[i])],
    ),
    "boost": (
        [*_path(*_PAD, _PAD[0]), *(x for each in _CHEVRONS for x in _path(*each))],
        [_PAD[i] for i in (0, 1, 2, 0, 2, 3)],
    ),
}
_OTHER = [*_path(*_RING), *_path((0.5, 0.0, 0.0), (0.0, 0.0, 0.0), *_FLAG)], list(_FLAG)


def markers(view: TrackView) -> Drawing:
    return symbols(view.compiled, view.data.markers) if view.data.markers else []


def symbols(
    geometry: TrackGeometry, shown: Sequence[Marker], colour: Colour | None = None
) -> Drawing:
    """A gem for an item, a pad with arrows for a boost, and a named flag for any other kind."""
    shown = [x for x in shown if np.abs([*x.position, x.size]).max() < 1e12]
    points = np.array([each.position for each in shown], np.float64).reshape(-1, 3)
    axes, lift = _axes(geometry, shown, points), LIFT * usual_width(geometry)
    drawn: list[Shape | Dots | Labels] = []
    for kind in dict.fromkeys(each.kind for each in shown):
        rows, own = np.flatnonzero([x.kind == kind for x in shown]), colour or _colour_of(kind)
        lines, faces = (points[rows, None] + x @ axes[rows] for x in _SYMBOLS.get(kind, _OTHER))
        starts, ends = lines.reshape(-1, 2, 3).swapaxes(0, 1)
        drawn += [
            replace(shapes.triangles(faces, shapes.faded(own, 0.3)), lift=lift),
            replace(shapes.segments(starts, ends, own, 2.0), lift=lift),
        ]
        if kind not in _SYMBOLS and colour is None:
            drawn.append(_named(points[rows] + axes[rows, 2], kind, own))
    return drawn


def _named(points: Floats, kind: str, colour: Colour) -> Labels:
    return Labels(points, lambda _: kind or "No kind", colour, _LABEL_ROOM)


def _colour_of(kind: str) -> Colour:
    """A kind of the game's own has the same one in every scene."""
    hue = zlib.crc32(kind.encode()) % 360 / 360.0
    return _COLOURS.get(kind, (*colorsys.hsv_to_rgb(hue, 0.45, 1.0), 1.0))


def _axes(geometry: TrackGeometry, shown: Sequence[Marker], points: Floats) -> Floats:
    """(markers, 3, 3): ahead, right and up, at its size. The first two lie as the road does."""
    angles = np.radians([each.heading for each in shown])
    ahead, axes = np.column_stack([np.cos(angles), np.sin(angles)]), np.zeros((len(shown), 3, 3))
    axes[:, 0, :2], axes[:, 1, :2], axes[:, 2, 2] = ahead, rightward(ahead), 1.0
    found = nearest_road(geometry, points, len(geometry.sectors))
    on = np.flatnonzero(found.beside == 0.0)
    a, b, c, d = geometry.sectors.corners[found.sectors[on]].swapaxes(0, 1)
    u, v = found.along[on, None], (found.across[on, None] + 1.0) / 2.0
    up = np.cross((b - a) * (1.0 - u) + (c - d) * u, (d - a) * (1.0 - v) + (c - b) * v)
    least = _LEAST_UP * np.linalg.norm(up, axis=1, keepdims=True) + 1e-12
    axes[on, :2, 2] = -(axes[on, :2] * up[:, None]).sum(axis=2) / np.maximum(up[:, 2:], least)
    axes *= np.array([each.size for each in shown])[:, None, None]
    return axes
