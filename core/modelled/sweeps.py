"""The road that a profile makes when it is swept along a curve."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats, cross, dot, norm
from .ribbons import WIDTH, ribbon_between

_CREASE = np.radians(20.0)
_UPRIGHT = np.cos(np.radians(80.0))  # A profile that is steeper on average is a wall.
_RIVAL = 0.4  # A share of the widest flat part of a profile. A narrower one is a kerb or a wall.


@dataclass(frozen=True, eq=False)
class Sweep:
    """A spline, as many places along it."""

    origins: Floats
    axes: Floats
    """(places, 2, 3): where a unit of the profile's X and of its Y leads, with radius and tilt."""
    radii: Floats
    closed: bool
    sampled: bool
    """False if the places are the spline's own points."""
    profile: list[Floats]
    """The bevel, as lines of (points, 2). There are none on a bare curve."""


def swept(sweep: Sweep, width: float) -> Floats:
    """A ribbon on top of the profile. If that has no width, it is `width` times the radius."""
    axes, closed = sweep.axes, sweep.closed
    rises = (axes[..., 2] / np.maximum(np.linalg.norm(axes, axis=2), 1e-12)).mean(axis=0)
    decks = []
    for up in (0, 1):  # An extruded curve is a wall until a tilt of 90° lays it flat.
        sign = np.sign(rises[up])
        ends = _deck([line[:, [1 - up, up]] * (1.0, sign) for line in sweep.profile])
        if ends is not None and abs(rises[up]) > _UPRIGHT:
            edges = [sweep.origins + x * axes[:, 1 - up] + y * sign * axes[:, up] for x, y in ends]
            decks.append(ribbon_between(edges[0], edges[1], closed=closed))
    if decks:
        return max(decks, key=lambda ribbon: ribbon[:, WIDTH].mean())
    ribbon = ribbon_between(sweep.origins - axes[:, 0], sweep.origins + axes[:, 0], closed=closed)
    ribbon[:, WIDTH] = width * sweep.radii
    return ribbon


def _deck(profile: list[Floats]) -> Floats | None:
    """The two ends of the highest wide part that has no crease. X is across and Y is up."""
    parts = [part for line in profile for part in _uncreased(line)]
    widths = [float(np.ptp(part[:, 0])) for part in parts]
    if not parts or max(widths) <= 1e-6 * max(np.ptp(part[:, 1]) for part in parts):
        return None
    wide = [x for x, width in zip(parts, widths, strict=True) if width >= _RIVAL * max(widths)]
    # Verges and the tops of walls lie to one side.
    middle = (min(x[:, 0].min() for x in parts) + max(x[:, 0].max() for x in parts)) / 2.0
    central = [x for x in wide if x[:, 0].min() < middle < x[:, 0].max()] or wide
    deck = max(central, key=lambda part: part[:, 1].mean())
    return deck[[deck[:, 0].argmin(), deck[:, 0].argmax()]]


def _uncreased(line: Floats) -> list[Floats]:
    line = line[np.append(True, norm(np.diff(line, axis=0)) > 1e-9)]
    steps = np.diff(line, axis=0)
    turns = np.abs(np.arctan2(cross(steps[:-1], steps[1:]), dot(steps[:-1], steps[1:])))
    cuts = [0, *(np.flatnonzero(turns > _CREASE) + 1).tolist(), len(line) - 1]
    if len(cuts) > 2 and np.allclose(line[0], line[-1]):
        seam = np.arctan2(cross(steps[-1], steps[0]), dot(steps[-1], steps[0]))
        if abs(seam) <= _CREASE:  # A loop that starts in the middle of a flat part.
            return _uncreased(np.concatenate([line[cuts[1] : -1], line[: cuts[1] + 1]]))
    return [line[first : last + 1] for first, last in pairwise(cuts)]
