"""The built-in cars. Each stands on the origin, facing +X, and its paint is its first material."""

import colorsys
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...core.level import VEHICLES, Vehicle
from ...core.materials import Material
from ...core.mesh import Mesh, weld
from ...core.scale import scale_of
from .solids import box, hull, lathe, mirrored, moved, skin
from .wheels import Wheel

PAINT = Material("Paint", (0.8, 0.8, 0.8))
TRIM = Material("Trim", (0.015, 0.015, 0.018))
METAL = Material("Metal", (0.45, 0.46, 0.48))
WHITE = Material("White", (0.85, 0.85, 0.85))
_GLASS = Material("Glass", (0.02, 0.04, 0.07))
_HEADLAMP = Material("Headlamp", (1.0, 0.95, 0.7))
_TAIL_LAMP = Material("Tail Lamp", (0.5, 0.01, 0.01))

_PAINTS = (
    Material("Red", (0.75, 0.02, 0.02)),
    Material("Blue", (0.02, 0.13, 0.8)),
    Material("Yellow", (0.95, 0.7, 0.02)),
    Material("Green", (0.02, 0.45, 0.06)),
    Material("Orange", (0.95, 0.22, 0.01)),
    Material("Purple", (0.27, 0.04, 0.65)),
    Material("Cyan", (0.03, 0.62, 0.8)),
    Material("Pink", (0.95, 0.22, 0.5)),
    Material("Lime", (0.42, 0.8, 0.04)),
    Material("Ivory", (0.85, 0.82, 0.7)),
    Material("Brown", (0.25, 0.09, 0.03)),
    Material("Slate", (0.09, 0.13, 0.18)),
)
_GOLDEN = (math.sqrt(5.0) - 1.0) / 2.0
_SPOKES = 5
_PROUD = 0.03  # Of a wheel's radius: how far its spokes stand out from its tyre.

_Parts = list[Mesh | Wheel]


@dataclass(frozen=True)
class BuiltIn:
    body: Mesh
    wheels: tuple[Wheel, ...]


def paint_of(car: int) -> Material:
    """No two cars' are alike."""
    if car < len(_PAINTS):
        return Material(f"Paint {_PAINTS[car].name}", _PAINTS[car].colour)
    tone = ((0.95, 0.8), (0.7, 0.9), (0.95, 0.3))[car % 3]
    return Material(f"Paint {car}", colorsys.hsv_to_rgb(car * _GOLDEN % 1.0, *tone))


def wheel_mesh(radius: float, width: float) -> Mesh:
    """Round the Y axis, and alike on both sides. Its spokes show that it turns."""
    half, origin = width / 2.0, (0.0, 0.0, 0.0)
    wall, rim = half - _PROUD * radius, 0.66 * radius

    def disc(material: Material, out: float, size: float) -> list[Mesh]:
        return lathe(material, origin, 1, [(-out, size), (out, size)], 24)

    tyre = [(-wall, 0.86 * radius), (-0.75 * wall, radius), (0.75 * wall, radius)]
    parts = lathe(TRIM, origin, 1, [*tyre, (wall, 0.86 * radius)], 32)
    parts += disc(METAL, (2.0 * wall + half) / 3.0, rim) + disc(METAL, half, 0.2 * radius)
    parts += disc(TRIM, (wall + 2.0 * half) / 3.0, 0.86 * rim)
    out = (wall + 5.0 * half) / 6.0
    for spoke in range(_SPOKES):
        cos, sin = (f(spoke * math.tau / _SPOKES) for f in (math.cos, math.sin))
        turn = np.array([(cos, 0.0, sin), (0.0, 1.0, 0.0), (-sin, 0.0, cos)])
        bar = box(METAL, (0.1 * radius, 0.95 * rim), (-out, out), (-0.07 * radius, 0.07 * radius))
        parts += [moved(each, each.vertices @ turn) for each in bar]
    return weld(parts)


def _axle(x: float, outside: float, radius: float, width: float) -> list[Wheel]:
    return [Wheel((x, side * (outside - width / 2.0), radius), radius, width) for side in (1, -1)]


def _arches(x: float, floor: float) -> list[Mesh]:
    """A dark patch through the body, which a wheel stands out from."""
    arch = lathe(TRIM, (x, 0.0, 0.34), 1, [(-0.865, 0.4), (0.865, 0.4)], 20)
    return [moved(each, np.maximum(each.vertices, (-9.0, -9.0, floor - 0.005))) for each in arch]


def _cabin(base: Sequence[float], roof: Sequence[float], low: float, high: float) -> list[Mesh]:
    """`base` and `roof` are the x of the back and of the front."""

    def ring(span: Sequence[float], half: float, z: float) -> list[tuple[float, float, float]]:
        return [(span[0], -half, z), (span[1], -half, z), (span[1], half, z), (span[0], half, z)]

    eaves, crown = ring(roof, 0.62, high - 0.06), (roof[0] + 0.12, roof[1] - 0.12)
    middle = (roof[0] + roof[1]) / 2.0
    pillar = [
        ring((middle - 0.06, middle + 0.06), *at) for at in ((0.77, low), (0.63, high - 0.06))
    ]
    return [
        *skin(np.array([ring(base, 0.76, low), eaves]), _GLASS),
        *skin(np.array([ring(roof, 0.63, high - 0.065), ring(crown, 0.54, high)]), PAINT),
        *skin(np.array(pillar), PAINT),
    ]


def _road_car(half: float, waist: float, floor: float = 0.22) -> _Parts:
    """All that lies below the windows. `half` is half of the length."""
    sections = [
        (-half + 0.03, 0.76, floor + 0.1, waist - 0.06),
        (-half + 0.4, 0.86, floor, waist),
        (half - 1.25, 0.86, floor, waist),
        (half - 0.35, 0.84, floor, waist - 0.11),
        (half - 0.03, 0.72, floor + 0.05, waist - 0.22),
    ]
    nose, tail = (half - 0.1, half), (-half, -half + 0.1)
    return [
        *hull(PAINT, sections),
        *_axle(half - 0.85, 0.9, 0.34, 0.26),
        *_axle(-half + 0.9, 0.9, 0.34, 0.26),
        *_arches(half - 0.85, floor),
        *_arches(-half + 0.9, floor),
        *mirrored(box(_HEADLAMP, nose, (0.38, 0.66), (waist - 0.4, waist - 0.29))),
        *mirrored(box(_TAIL_LAMP, tail, (0.36, 0.69), (waist - 0.3, waist - 0.17))),
        *box(TRIM, nose, (-0.32, 0.32), (floor + 0.1, waist - 0.31)),
        *box(TRIM, tail, (-0.68, 0.68), (floor + 0.06, floor + 0.2)),
    ]


def _saloon() -> _Parts:
    return [*_road_car(2.25, 0.9), *_cabin((-1.55, 1.0), (-0.95, 0.3), 0.89, 1.43)]


def _hatchback() -> _Parts:
    return [*_road_car(1.95, 0.92), *_cabin((-1.75, 0.8), (-1.3, 0.1), 0.88, 1.48)]


def _estate() -> _Parts:
    rails = mirrored(box(METAL, (-1.6, 0.0), (0.42, 0.47), (1.47, 1.53)))
    return [*_road_car(2.25, 0.92), *_cabin((-2.1, 1.0), (-1.85, 0.3), 0.88, 1.48), *rails]


def _pickup() -> _Parts:
    bed = box(TRIM, (-1.85, -0.65), (-0.6, 0.6), (1.0, 1.06))
    return [*_road_car(2.25, 1.05, 0.3), *_cabin((-0.55, 1.05), (-0.45, 0.5), 1.04, 1.68), *bed]


def _van() -> _Parts:
    load = hull(WHITE, [(-2.2, 0.87, 0.85, 2.1), (0.05, 0.87, 0.85, 2.1)])
    return [*_road_car(2.25, 1.05, 0.28), *_cabin((0.0, 1.45), (0.0, 0.9), 0.97, 1.78), *load]


def _touring() -> _Parts:
    return [
        *_road_car(2.22, 0.8, 0.14),
        *_cabin((-1.6, 0.95), (-0.85, 0.15), 0.79, 1.26),
        *box(TRIM, (1.8, 2.25), (-0.82, 0.82), (0.1, 0.16)),
        *box(TRIM, (-2.22, -1.88), (-0.8, 0.8), (1.08, 1.12)),
        *mirrored(box(PAINT, (-2.25, -1.85), (0.8, 0.83), (0.99, 1.18))),
        *mirrored(box(TRIM, (-2.05, -1.93), (0.4, 0.44), (0.72, 1.08))),
        *mirrored(box(WHITE, (-0.73, 0.03), (0.06, 0.22), (1.2, 1.268))),
        *mirrored(lathe(WHITE, (-0.05, 0.85, 0.47), 1, [(0.0, 0.16), (0.018, 0.16)])),
    ]


def _helmet(x: float, z: float) -> list[Mesh]:
    dome = [(-0.14, 0.1), (-0.05, 0.15), (0.05, 0.15), (0.12, 0.1), (0.15, 0.04)]
    visor = box(_GLASS, (x + 0.05, x + 0.15), (-0.09, 0.09), (z - 0.03, z + 0.05))
    return lathe(WHITE, (x, 0.0, z), 2, dome, 8) + visor


def _formula() -> _Parts:
    tub = [(-2.2, 0.12, 0.2, 0.45), (-0.9, 0.36, 0.1, 0.62), (0.7, 0.33, 0.1, 0.62)]
    tub += [(1.7, 0.18, 0.2, 0.52), (2.5, 0.08, 0.14, 0.26)]
    pod = [(-1.3, 0.1, 0.1, 0.25), (-0.5, 0.24, 0.1, 0.48), (0.45, 0.24, 0.14, 0.52)]
    cover = [(-1.9, 0.03, 0.4, 0.55), (-0.55, 0.17, 0.5, 0.98), (-0.2, 0.15, 0.5, 1.0)]
    return [
        *hull(PAINT, tub),
        *mirrored(hull(PAINT, pod, 0.48)),
        *hull(PAINT, cover),
        *box(TRIM, (-1.3, 0.8), (-0.78, 0.78), (0.06, 0.1)),
        *box(TRIM, (-0.2, 0.55), (-0.2, 0.2), (0.5, 0.63)),
        *_helmet(0.08, 0.73),
        *_axle(1.6, 0.95, 0.35, 0.32),
        *_axle(-1.7, 0.95, 0.37, 0.42),
        *(
            part
            for x in (1.6, -1.7)
            for part in box(TRIM, (x, x + 0.08), (-0.7, 0.7), (0.33, 0.37))
        ),
        *box(WHITE, (2.1, 2.58), (-0.88, 0.88), (0.1, 0.14)),
        *mirrored(box(PAINT, (2.08, 2.6), (0.88, 0.91), (0.08, 0.28))),
        *box(WHITE, (-2.58, -2.15), (-0.5, 0.5), (0.88, 0.93)),
        *box(TRIM, (-2.35, -2.15), (-0.03, 0.03), (0.4, 0.88)),
        *mirrored(box(PAINT, (-2.6, -2.1), (0.5, 0.53), (0.5, 0.99))),
    ]


def _kart() -> _Parts:
    nose = [(0.68, 0.5, 0.06, 0.24), (0.85, 0.46, 0.06, 0.2), (0.95, 0.3, 0.06, 0.13)]
    driver = [(-0.48, 0.2, 0.12, 0.66), (-0.25, 0.22, 0.12, 0.64), (-0.1, 0.19, 0.12, 0.3)]
    return [
        *hull(PAINT, nose),
        *hull(PAINT, [(0.3, 0.11, 0.2, 0.5), (0.72, 0.15, 0.1, 0.24)]),
        *mirrored(hull(PAINT, [(-0.36, 0.12, 0.06, 0.24), (0.3, 0.1, 0.06, 0.2)], 0.5)),
        *hull(PAINT, [*driver, (0.4, 0.15, 0.12, 0.26)]),
        *mirrored(box(PAINT, (-0.3, 0.14), (0.15, 0.23), (0.45, 0.53))),
        *lathe(TRIM, (0.14, 0.0, 0.48), 0, [(0.0, 0.17), (0.04, 0.17)], 8),
        *_helmet(-0.33, 0.78),
        *box(TRIM, (-0.85, 0.7), (-0.42, 0.42), (0.05, 0.11)),
        *box(TRIM, (-0.55, -0.47), (-0.22, 0.22), (0.1, 0.52)),
        *box(METAL, (-0.8, -0.56), (-0.34, -0.06), (0.11, 0.36)),
        *box(TRIM, (-0.95, -0.83), (-0.6, 0.6), (0.09, 0.2)),
        *_axle(0.5, 0.61, 0.14, 0.16),
        *_axle(-0.57, 0.65, 0.16, 0.22),
    ]


_Model = Callable[[], _Parts]

_TOWN_CARS: dict[str, _Model] = {
    "Saloon": _saloon,
    "Hatchback": _hatchback,
    "Estate": _estate,
    "Pickup": _pickup,
    "Van": _van,
}
_RACING_CARS: dict[str, _Model] = {"kart": _kart, "touring": _touring, "formula": _formula}


def town_cars() -> dict[str, BuiltIn]:
    return {name: _assembled(model(), np.ones(3)) for name, model in _TOWN_CARS.items()}


def racing_car(vehicle: Vehicle) -> BuiltIn:
    """The model of the most similar preset, stretched to the vehicle's size."""
    scale = scale_of(vehicle.length)
    full_size = replace(
        vehicle, length=vehicle.length / scale.metres, top_speed=vehicle.top_speed / scale.speed
    )

    def unlikeness(preset: str) -> float:
        pairs = (
            (getattr(full_size, name), getattr(VEHICLES[preset], name))
            for name in ("length", "grip", "top_speed")
        )
        return sum(abs(a - b) / (a + b) for a, b in pairs)

    preset = min(_RACING_CARS, key=unlikeness)
    along, across = vehicle.length / VEHICLES[preset].length, vehicle.width / VEHICLES[preset].width
    return _assembled(_RACING_CARS[preset](), np.array([along, across, math.sqrt(along * across)]))


def _assembled(parts: _Parts, stretch: Floats) -> BuiltIn:
    _, across, up = stretch.tolist()
    wheels = tuple(
        Wheel(tuple((stretch * each.centre).tolist()), each.radius * up, each.width * across)
        for each in parts
        if isinstance(each, Wheel)
    )
    body = weld([moved(each, each.vertices * stretch) for each in parts if isinstance(each, Mesh)])
    # Loose vertices, which nothing draws, give the body the bounds of the whole car.
    x, _, z = wheels[-1].centre
    side = max(each.centre[1] + each.width / 2.0 for each in wheels)
    bounds = [(0.0, 0.0, 0.0), (x, side, z), (x, -side, z)]
    return BuiltIn(replace(body, vertices=np.vstack([body.vertices, bounds])), wheels)
