"""Heights for a lap that crosses itself. The map has none, but says which way is on top."""

import numpy as np

from ...arrays import Floats, Ints, cross, norm, running_total

_HEIGHT = 0.9  # Widths, which is room for a tunnel.
_RAMP = 16.0  # Heights.
_MOST_RAISED = 200  # Steps that are tried against all the others.
_MOST_CROSSINGS = 20


def flyover_heights(points: Floats, layers: Ints, widths: Floats, closed: bool) -> Floats:
    """Of each point. `layers` are those of the steps that leave the points."""
    starts, steps, layers = points[:-1, :2], np.diff(points[:, :2], axis=0), layers[:-1]
    stations, tops = running_total(norm(steps)), []
    for i in np.flatnonzero(layers)[:_MOST_RAISED].tolist():
        sines, spans = cross(steps[i], steps), starts - starts[i]
        sines[np.abs(sines) < 1e-9] = np.inf
        own, other = cross(spans, steps) / sines, cross(spans, steps[i]) / sines
        crossed = (np.minimum(own, other) > 1e-6) & (np.maximum(own, other) < 1.0 - 1e-6)
        for k in np.flatnonzero(crossed & (layers != layers[i]))[:_MOST_CROSSINGS].tolist():
            tops.append(i if layers[i] > layers[k] else k)
    heights = np.zeros(len(points))
    for top in list(dict.fromkeys(tops))[:_MOST_CROSSINGS]:
        middle, half = stations[top : top + 2].mean(), norm(steps[top]) / 2.0
        away = np.abs(stations - middle)
        away = np.minimum(away, stations[-1] - away) if closed else away
        height = _HEIGHT * widths.max()
        down = np.clip((away - half) / (_RAMP * height), 0.0, 1.0)
        heights = np.maximum(heights, height * (1.0 + np.cos(np.pi * down)) / 2.0)
    return heights
