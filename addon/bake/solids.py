"""Simple closed shapes, in metres, that the built-in models are put together from."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.level import Vec3
from ...core.materials import Material
from ...core.mesh import Mesh, plan_uvs, polygons

Span = tuple[float, float]


def skin(rings: Floats, material: Material, ends: Material | None = None) -> list[Mesh]:
    """Join (rings, corners, 3), each anticlockwise as seen from the next, and cap both ends."""
    turned = np.roll(rings, -1, axis=1)
    sides = np.stack([rings[:-1], turned[:-1], turned[1:], rings[1:]], axis=2).reshape(-1, 4, 3)
    caps = np.stack([rings[0, ::-1], rings[-1]])
    return [polygons(material, sides), polygons(ends or material, caps)]


def box(material: Material, x: Span, y: Span, z: Span) -> list[Mesh]:
    corners = [(y[0], z[0]), (y[1], z[0]), (y[1], z[1]), (y[0], z[1])]
    return skin(np.array([[(end, *corner) for corner in corners] for end in x]), material)


def hull(material: Material, sections: Iterable[Sequence[float]], y: float = 0.0) -> list[Mesh]:
    """A body with bevelled edges. Sections run from the tail: x, half width, bottom and top."""
    rings = []
    for x, half, low, high in sections:
        bevel = min(half, high - low) * 0.28
        side = [(half - bevel / 2, low), (half, low + bevel), (half, high - bevel)]
        side.append((half - bevel, high))
        outline = side + [(-across, z) for across, z in reversed(side)]
        rings.append([(x, y + across, z) for across, z in outline])
    return skin(np.array(rings), material)


def lathe(
    material: Material,
    centre: Vec3,
    axis: int,
    profile: Iterable[Span],
    sides: int = 12,
    ends: Material | None = None,
) -> list[Mesh]:
    """A solid round an axis (0 to 2). The profile has distances along it, rising, and radii."""
    angles = (np.arange(sides) + 0.5) * math.tau / sides
    rings = [
        np.column_stack([np.full(sides, along), radius * np.cos(angles), radius * np.sin(angles)])
        for along, radius in profile
    ]
    return skin(np.roll(np.array(rings), axis, axis=-1) + centre, material, ends)


def moved(part: Mesh, vertices: Floats) -> Mesh:
    """The part with its vertices in new places, and its UVs mapped from above again."""
    return replace(part, vertices=vertices, uvs=plan_uvs(vertices[part.corners]))


def mirrored(parts: list[Mesh]) -> list[Mesh]:
    """The parts and their twins across the XZ plane."""
    return parts + [moved(_inside_out(each), each.vertices * (1.0, -1.0, 1.0)) for each in parts]


def _inside_out(part: Mesh) -> Mesh:
    order = np.repeat(2 * part.starts + part.sides - 1, part.sides) - np.arange(len(part.corners))
    return replace(part, corners=part.corners[order], uvs=part.uvs[order])
