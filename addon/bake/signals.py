"""Traffic lights and signs, on their posts.

A lit lamp is an object of its own, keyed down to a speck while it is dark. Unlike a keyed
material, that shows in Solid view and survives glTF.
"""

import bpy
import numpy as np

from ...core.arrays import Ints
from ...core.city.network import RoadNetwork
from ...core.materials import Material
from ...core.mesh import Mesh, weld
from ..scene.surfaces import material
from .draft import Draft
from .models import METAL, TRIM, WHITE
from .solids import box, lathe, moved

_LAMPS = (
    Material("Red Light", (1.0, 0.01, 0.01)),
    Material("Yellow Light", (1.0, 0.55, 0.0)),
    Material("Green Light", (0.0, 1.0, 0.15)),
)
_LAMP_HEIGHTS = (4.7, 3.95, 3.2)
_DARK = 0.001
_GLOW = 2.0
_SIGN_RED = Material("Sign Red", (0.65, 0.01, 0.01))
_UNLIT = Material("Unlit Lamp", (0.05, 0.05, 0.05))
_SIGN = (0.0, 0.0, 2.5)
# Letters as bars on a grid 3 wide and 5 high: left, right, bottom and top.
_STOP = (
    ((0, 3, 0, 1), (2, 3, 1, 2), (0, 3, 2, 3), (0, 1, 3, 4), (0, 3, 4, 5)),
    ((1, 2, 0, 4), (0, 3, 4, 5)),
    ((0, 3, 0, 1), (0, 1, 1, 4), (2, 3, 1, 4), (0, 3, 4, 5)),
    ((0, 1, 0, 2), (0, 3, 2, 3), (0, 1, 3, 4), (2, 3, 3, 4), (0, 3, 4, 5)),
)


def add_signals(draft: Draft, network: RoadNetwork, signals: Ints) -> None:
    """`signals` is (frames, light groups)."""
    controls = {line.control for line in network.stop_lines}
    posts = {
        each: draft.mesh(_POSTS[each][0], weld(_POSTS[each][1]())) for each in sorted(controls)
    }
    lamps = [_lamp(draft, light) for light in _LAMPS if "light" in controls]
    for number, line in enumerate(network.stop_lines):
        name = f"{_POSTS[line.control][0]} {line.waypoint}-{number}"
        post = draft.object(name, posts[line.control], "signal")
        post.location = np.array(line.post) / draft.scale
        post.rotation_euler.z = line.heading
        for colour, mesh in enumerate(lamps if line.group is not None else ()):
            lamp = draft.object(f"{name} {_LAMPS[colour].name.split()[0]}", mesh, "lamp", post)
            sizes = np.where(signals[:, line.group] == colour, 1.0, _DARK)
            lamp.location.z, lamp.scale = _LAMP_HEIGHTS[colour] / draft.scale, [sizes[0]] * 3
            keys = draft.keys(lamp)
            for axis in range(3):
                keys.switch("scale", sizes, axis)


def _lamp(draft: Draft, light: Material) -> bpy.types.Mesh:
    """It stands proud of the housing all round, to be seen from wherever the artist looks."""
    dome = [(-0.42, 0.15), (-0.32, 0.33), (-0.12, 0.42), (0.1, 0.42), (0.22, 0.3)]
    material(*light, glow=_GLOW)
    return draft.mesh(light.name, weld(lathe(light, (0.0, 0.0, 0.0), 0, dome)))


def _pole(height: float) -> list[Mesh]:
    return lathe(METAL, (0.02, 0.0, 0.0), 2, [(0.0, 0.06), (height, 0.05)], 6)


def _light() -> list[Mesh]:
    lens = [(-0.17, 0.22), (-0.1, 0.26)]
    lenses = [part for z in _LAMP_HEIGHTS for part in lathe(_UNLIT, (0.0, 0.0, z), 0, lens)]
    return _pole(2.8) + box(TRIM, (-0.12, 0.14), (-0.32, 0.32), (2.75, 5.15)) + lenses


def _stop_sign() -> list[Mesh]:
    parts = _pole(2.6) + lathe(WHITE, _SIGN, 0, [(-0.07, 0.6), (-0.05, 0.6)], 8)
    parts += lathe(_SIGN_RED, _SIGN, 0, [(-0.09, 0.55), (-0.06, 0.55)], 8)
    for place, bars in enumerate(_STOP):
        for left, right, low, high in bars:
            y = [0.055 * (7.5 - 4 * place - each) for each in (right, left)]
            z = [_SIGN[2] + 0.07 * (each - 2.5) for each in (low, high)]
            parts += box(WHITE, (-0.105, -0.08), (y[0], y[1]), (z[0], z[1]))
    return parts


def _yield_sign() -> list[Mesh]:
    plates = lathe(_SIGN_RED, (0.0, 0.0, 0.0), 0, [(-0.07, 0.65), (-0.05, 0.65)], 3)
    plates += lathe(WHITE, (0.0, 0.0, 0.0), 0, [(-0.09, 0.42), (-0.06, 0.42)], 3)
    point_down = np.array([(1.0, 0.0, 0.0), (0.0, 0.0, 1.0), (0.0, -1.0, 0.0)])
    turned = [moved(plate, plate.vertices @ point_down + _SIGN) for plate in plates]
    return _pole(2.6) + turned


_POSTS = {
    "light": ("Traffic Light", _light),
    "stop": ("Stop Sign", _stop_sign),
    "yield": ("Yield Sign", _yield_sign),
}
