"""Simple closed shapes, in metres, that the built-in models are put together from."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.level import Vec3
from ...core.surface import Surface

Span = tuple[float, float]


class Finish(NamedTuple):
    name: str
    colour: Vec3
    """Linear RGB."""


def skin(rings: Floats, finish: Finish, ends: Finish | None = None) -> list[Surface]:
    """Join (rings, corners, 3), each anticlockwise as seen from the next, and cap both ends."""
    turned = np.roll(rings, -1, axis=1)
    sides = np.stack([rings[:-1], turned[:-1], turned[1:], rings[1:]], axis=2).reshape(-1, 4, 3)
    caps = np.stack([rings[0, ::-1], rings[-1]])
    return [Surface(*finish, sides), Surface(*(ends or finish), caps)]


def box(finish: Finish, x: Span, y: Span, z: Span) -> list[Surface]:
    corners = [(y[0], z[0]), (y[1], z[0]), (y[1], z[1]), (y[0], z[1])]
    return skin(np.array([[(end, *corner) for corner in corners] for end in x]), finish)


def hull(finish: Finish, sections: Iterable[Sequence[float]], y: float = 0.0) -> list[Surface]:
    """A body with bevelled edges. Sections run from the tail: x, half width, bottom and top."""
    rings = []
    for x, half, low, high in sections:
        bevel = min(half, high - low) * 0.28
        side = [(half - bevel / 2, low), (half, low + bevel), (half, high - bevel)]
        side.append((half - bevel, high))
        outline = side + [(-across, z) for across, z in reversed(side)]
        rings.append([(x, y + across, z) for across, z in outline])
    return skin(np.array(rings), finish)


def lathe(
    finish: Finish,
    centre: Vec3,
    axis: int,
    profile: Iterable[Span],
    sides: int = 12,
    ends: Finish | None = None,
) -> list[Surface]:
    """A solid round an axis (0 to 2). The profile has distances along it, rising, and radii."""
    angles = (np.arange(sides) + 0.5) * math.tau / sides
    rings = [
        np.column_stack([np.full(sides, along), radius * np.cos(angles), radius * np.sin(angles)])
        for along, radius in profile
    ]
    return skin(np.roll(np.array(rings), axis, axis=-1) + centre, finish, ends)


def mirrored(surfaces: list[Surface]) -> list[Surface]:
    """The surfaces and their twins across the XZ plane."""
    twins = [replace(each, corners=each.corners[:, ::-1] * (1.0, -1.0, 1.0)) for each in surfaces]
    return surfaces + twins
