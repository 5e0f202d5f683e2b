"""A car's wheels, and finding them in the artist's model."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.level import Vec3
from ..scene.transforms import lineage

LOCK = math.radians(40.0)
"""The furthest that a wheel is shown to steer."""
_NAMES = re.compile("wheel|t[iy]re|(?<![a-z])rim", re.IGNORECASE)
_SLACK = 0.25  # Of a radius: how far a wheel may be from round, from the ground, or from its axle.


class Wheel(NamedTuple):
    """In metres, on a car that stands on the origin and faces +X."""

    centre: Vec3
    radius: float
    width: float


def steered(wheels: Sequence[Wheel]) -> list[bool]:
    """Those in the front third of the wheelbase, but for a whole axle in one piece."""
    along = [each.centre[0] for each in wheels]
    front = max(along, default=0.0) - wheelbase_of(wheels) / 3.0
    return [each.centre[0] > front + _SLACK * each.radius and not _is_axle(each) for each in wheels]


def wheelbase_of(wheels: Sequence[Wheel]) -> float:
    return float(np.ptp([each.centre[0] for each in wheels])) if wheels else 0.0


def corner_names(wheels: Sequence[Wheel]) -> list[str]:
    """FL, FR, RL and RR, with a number after any that comes twice."""
    middle = max((each.centre[0] for each in wheels), default=0.0) - wheelbase_of(wheels) / 2.0
    names = [
        "RF"[each.centre[0] > middle] + ("" if _is_axle(each) else "RL"[each.centre[1] > 0.0])
        for each in wheels
    ]
    return [f"{name}{names[:i].count(name) or ''}" for i, name in enumerate(names)]


def find_wheels(shapes: Mapping[bpy.types.Object, Floats]) -> dict[Wheel, list[bpy.types.Object]]:
    """Each wheel of a model, and the objects that it is made of. Their children go with them.

    `shapes` has each object's points, in the space of a `Wheel`. A wheel has the name of one, is
    round from the side and reaches the ground, which a steering wheel, a spare and an arch do not.
    """
    found: dict[bpy.types.Object, Wheel] = {}
    for obj in sorted(shapes, key=lambda each: len(list(lineage(each)))):
        if _NAMES.search(obj.name) and found.keys().isdisjoint(lineage(obj)):
            family = [points for each, points in shapes.items() if obj in lineage(each)]
            # Its own shape first, since a child such as a mudguard need not be round.
            rounds = (_round(points) for points in (shapes[obj], np.concatenate(family)))
            if len(family) < len(shapes) and (fits := [each for each in rounds if each]):
                found[obj] = max(fits, key=lambda each: each.radius)
    wheels: dict[Wheel, list[bpy.types.Object]] = {}
    for obj, part in sorted(found.items(), key=lambda item: (-item[1].radius, item[0].name)):
        if whole := next((each for each in wheels if _holds(each, part)), None):
            wheels[whole].append(obj)
        elif part.centre[2] < (1.0 + _SLACK) * part.radius:
            wheels[part] = [obj]
    return dict(sorted(wheels.items(), reverse=True))


def _round(points: Floats) -> Wheel | None:
    if not len(points):
        return None
    low, high = points.min(axis=0), points.max(axis=0)
    (length, width, height), (x, y, z) = (high - low).tolist(), ((low + high) / 2.0).tolist()
    if abs(length - height) >= _SLACK * height / 2.0:
        return None
    return Wheel((x, y, z), height / 2.0, width)


def _holds(wheel: Wheel, part: Wheel) -> bool:
    along, across, up = np.abs(np.subtract(wheel.centre, part.centre))
    return bool(
        max(along, up) < _SLACK * wheel.radius and across < (wheel.width + part.width) / 1.9
    )


def _is_axle(wheel: Wheel) -> bool:
    return abs(wheel.centre[1]) < wheel.width / 4.0 and wheel.width > 2.0 * wheel.radius
