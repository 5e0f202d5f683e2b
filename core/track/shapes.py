"""Ready-made tracks, and tracks through given points."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, norm, running_total
from ..level import VEHICLES, Node, Track

BRIDGE_HEIGHT = 0.6
"""In road widths."""
_RUN_OFF = 0.3  # In road widths, as the defaults are.


def track_through(name: str, points: Floats, widths: Floats | float, *, closed: bool) -> Track:
    """Nodes 1, 2, ... at (n, 3) points."""
    count = len(points)
    following = [*range(2, count + 1), 1 if closed else None]
    rows = zip(points.tolist(), np.broadcast_to(widths, count).tolist(), following, strict=True)
    nodes = [Node(i, (x, y, z), w, next=to) for i, ((x, y, z), w, to) in enumerate(rows, 1)]
    return Track(name, 1, tuple(nodes))


def suited(track: Track) -> Track:
    """A new track with a smaller car and run-off, if two touring cars do not fit abreast on it."""
    width = float(np.median([node.width for node in track.nodes]))
    if (name := preset_for(width)) == "touring":
        return track
    return replace(track, vehicle=VEHICLES[name], run_off=_RUN_OFF * width)


def preset_for(width: float) -> str:
    """The largest everyday car of which two fit abreast on such a road, or else the model."""
    return next((x for x in ("touring", "kart") if width >= 2.0 * VEHICLES[x].width), "model")


def oval(length: float, count: int) -> Floats:
    """Two straights and two half circles, anticlockwise from the middle of the near straight."""
    radius = length / 4.0
    angles = np.linspace(-math.pi / 2.0, math.pi / 2.0, 200)
    turn = radius * np.stack([1.0 + np.cos(angles), np.sin(angles), 0.0 * angles], axis=-1)
    outline = np.concatenate([[(0.0, -radius, 0.0)], turn, -turn])
    return spread(outline, count, closed=True)


def figure_eight(length: float, count: int, width: float = 10.0) -> Floats:
    """Two loops, with a bridge where they cross. The start is on the level."""
    angles = np.linspace(0.0, math.tau, 400, endpoint=False) - 0.25
    x, y = length / 2.0 * np.sin(angles), length / 5.0 * np.sin(2.0 * angles)
    z = BRIDGE_HEIGHT * width * np.clip(-np.cos(angles), 0.0, None) ** 2
    return spread(np.stack([x, y, z], axis=-1), count, closed=True)


def bridged(track: Track) -> Track:
    """A closed track with a bridge wherever its road is in the upper half of its heights."""
    heights = np.array([node.position[2] for node in track.nodes])
    aloft = heights + np.roll(heights, -1) > heights.min() + heights.max()
    pairs = zip(track.nodes, aloft, strict=True)
    return replace(track, nodes=tuple(replace(x, span="bridge") if up else x for x, up in pairs))


def spread(rows: Floats, count: int, *, closed: bool) -> Floats:
    """`count` rows at equal 2D distances along a polyline. Columns after x and y come along."""
    path = np.concatenate([rows, rows[:1]]) if closed else rows
    along = running_total(norm(np.diff(path, axis=0)))
    wanted = np.linspace(0.0, along[-1], count, endpoint=not closed)
    return np.stack([np.interp(wanted, along, column) for column in path.T], axis=-1)


def polyline_length(points: Floats | Sequence[Sequence[float]], *, closed: bool) -> float:
    rows = np.asarray(points, dtype=np.float64)
    steps = np.diff(rows, axis=0, append=rows[:1] if closed else rows[-1:])
    return float(norm(steps).sum())
