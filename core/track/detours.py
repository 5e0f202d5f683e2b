"""The boosts beside a path that a driver goes for. The rest count in no lap time."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats
from ..level import Vehicle
from ..scale import scale_of

_ON_THE_BOOST = 0.7  # The share of a boost's radius within which a driver aims.
EDGE_GAP = 0.6  # In car widths, from the edge to the centre of a car that goes for one.
# Seconds and speeds are those of a full-size car, and shrink with a model.
_MOVING_OVER = 1.8  # m/s sideways.
_SETTLING = 1.2  # Seconds.
_STRAIGHT_ENOUGH = 0.6  # The share of its grip that the path may take, round a detour.
_BRAKING = 0.8  # A boost is wasted if the speed squared must fall to this share just after it.


class Boost(NamedTuple):
    distance: float
    offset: float
    """Of its middle, to the left of the path."""
    radius: float


class Detour(NamedTuple):
    """Between two distances, the offsets that lead over a boost."""

    start: float
    end: float
    right: float
    left: float


def detours_of(
    boosts: Sequence[Boost],
    vehicle: Vehicle,
    spacing: float,
    squares: Floats,
    turning: Floats,
    rooms: Floats,
    closed: bool,
) -> list[Detour]:
    """In order, for the boosts that are safe and cheap to reach. Of a row, only the nearest.

    At each place, `squares` is an expert's speed squared with no boosts, `turning` the share of its
    grip that this takes, and `rooms` the distances to the left edge and to the right.
    """
    scale = scale_of(vehicle.length)
    beyond: Literal["wrap", "clip"] = "wrap" if closed else "clip"
    detours: list[Detour] = []
    for distance, offset, radius in sorted(boosts, key=lambda x: abs(x.offset) - x.radius):
        right, left = offset - _ON_THE_BOOST * radius, offset + _ON_THE_BOOST * radius
        aside = min(max(0.0, right), left)
        row = min(max(int(distance / spacing), 0), len(squares) - 1)
        seconds = abs(aside) / (_MOVING_OVER * scale.speed) + _SETTLING * scale.seconds
        reach = seconds * float(np.sqrt(squares[row]))
        if any(x.start < distance and distance - reach < x.end for x in detours):
            continue
        steps = int(reach / spacing) + 1
        if aside and (
            (distance < reach and not closed)
            or abs(aside) > rooms[int(aside < 0.0), row] - EDGE_GAP * vehicle.width
            or turning.take(range(row - steps, row + steps), mode=beyond).max() > _STRAIGHT_ENOUGH
            or squares.take(range(row, row + steps // 2 + 1), mode=beyond).min()
            < _BRAKING * squares[row]
        ):
            continue
        detours.append(Detour(distance - reach, distance, right, left))
    return sorted(detours)
