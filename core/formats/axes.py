"""The axes and units of game engines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..level import Vec3

AxesName = Literal["blender", "godot", "gltf", "unity", "unreal"]


@dataclass(frozen=True, slots=True)
class Axes:
    """The engine's axis `i` is Blender's axis `order[i]` times `signs[i]`."""

    order: tuple[int, int, int]
    signs: Vec3
    units_per_metre: float = 1.0

    def measure(self, metres: float) -> float:
        return _scaled(metres, self.units_per_metre)

    def metres(self, measure: float) -> float:
        return _scaled(measure, 1.0 / self.units_per_metre)

    def point(self, position: Vec3) -> list[float]:
        pairs = zip(self.order, self.signs, strict=True)
        return [self.measure(position[axis] * sign) for axis, sign in pairs]

    def position(self, point: Sequence[float]) -> Vec3:
        """The inverse of `point`."""
        x, y, z = (self.metres(point[i] * self.signs[i]) for i in map(self.order.index, range(3)))
        return x, y, z

    def turn(self, vectors: Floats) -> Floats:
        """2D or 3D vectors as 3D ones on the engine's axes, still in metres."""
        full = np.zeros((*vectors.shape[:-1], 3))
        full[..., : vectors.shape[-1]] = vectors
        turned: Floats = full[..., list(self.order)] * np.array(self.signs)
        return turned


def _scaled(value: float, factor: float) -> float:
    # Fifteen digits drop the product's rounding error, so scaling back gives the same decimal.
    return (float(value) if factor == 1.0 else float(f"{value * factor:.15g}")) + 0.0


_Y_UP = Axes((0, 2, 1), (1.0, 1.0, -1.0))
AXES: Mapping[str, Axes] = {
    "blender": Axes((0, 1, 2), (1.0, 1.0, 1.0)),
    "godot": _Y_UP,
    "gltf": _Y_UP,
    "unity": Axes((0, 2, 1), (1.0, 1.0, 1.0)),
    "unreal": Axes((0, 1, 2), (1.0, -1.0, 1.0), 100.0),
}
