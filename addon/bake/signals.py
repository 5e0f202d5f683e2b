"""Traffic lights and signs, on their posts.

A lit lamp is an object of its own, keyed down to a speck while it is dark. Unlike a keyed
material, that shows in Solid view and survives glTF.

Blender's time for adding and removing objects grows faster than their number. So a large town has
one object for each kind of post, and for each set of lamps that change together, which instances
them on its faces. Unlike a modifier's, such instances go into glTF with its usual settings.
"""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import bpy
import numpy as np

from ...core.arrays import Ints
from ...core.city.network import RoadNetwork
from ...core.city.signals import StopLine
from ...core.materials import Material
from ...core.mesh import Mesh, polygons, weld
from ..scene.surfaces import material
from .draft import Draft
from .models import METAL, TRIM, WHITE
from .solids import box, lathe, moved

MOST_POSTS = 100
"""A town with more has them as instances."""

_FACE = 0.08 * np.array([(-0.5, -1 / 3), (0.5, -1 / 3), (0.0, 2 / 3)])  # Its first edge is along X.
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


class Lamp(NamedTuple):
    obj: bpy.types.Object
    group: int
    colour: int

    def show(self, signals: Ints) -> None:
        """`signals` has each light group's colour."""
        size = 1.0 if signals[self.group] == self.colour else _DARK
        if (self.obj.scale.x > 0.5) != (size > 0.5):
            self.obj.scale = (size, size, size)


def add_signals(draft: Draft, network: RoadNetwork, own: Set[str] = frozenset()) -> list[Lamp]:
    """`own` names the posts that the artist has worked on, which stay objects in any town."""
    lines = network.stop_lines
    controls = sorted({line.control for line in lines})
    posts = {each: draft.mesh(_POSTS[each][0], weld(_POSTS[each][1]())) for each in controls}
    domes = [_lamp(draft, light) for light in _LAMPS if "light" in controls]
    lamps, crowd = [], []
    for number, line in enumerate(lines):
        name = f"{_POSTS[line.control][0]} {line.waypoint}-{number}"
        if len(lines) > MOST_POSTS and name not in own:
            crowd.append(line)
            continue
        post = draft.object(name, posts[line.control], "signal")
        post.location = np.array(line.post) / draft.scale
        post.rotation_euler.z = line.heading
        if line.group is not None:
            for colour, mesh in enumerate(domes):
                lamp = draft.object(f"{name} {_LAMPS[colour].name.split()[0]}", mesh, "lamp", post)
                lamp.location.z = _LAMP_HEIGHTS[colour] / draft.scale
                lamps.append(Lamp(lamp, line.group, colour))
    for control, mesh in posts.items():
        if alike := [line for line in crowd if line.control == control]:
            _instance(draft, f"{_POSTS[control][0]}s", mesh, "signals", alike)
    for number, (group, alike) in enumerate(_in_step(network, crowd), 1):
        for colour, mesh in enumerate(domes):
            name, height = f"{_LAMPS[colour].name}s {number}", _LAMP_HEIGHTS[colour]
            lamps.append(Lamp(_instance(draft, name, mesh, "lamp", alike, height), group, colour))
    return lamps


def key_lamps(draft: Draft, lamps: Sequence[Lamp], signals: Ints) -> None:
    """`signals` is (frames, light groups)."""
    for lamp in lamps:
        lamp.show(signals[0])
        sizes = np.where(signals[:, lamp.group] == lamp.colour, 1.0, _DARK)
        keys = draft.keys(lamp.obj)
        for axis in range(3):
            keys.switch("scale", sizes, axis)


def _in_step(
    network: RoadNetwork, lines: Sequence[StopLine]
) -> Iterator[tuple[int, list[StopLine]]]:
    """The lights that have the same timing, after one of their groups."""
    found: dict[object, tuple[int, list[StopLine]]] = {}
    for line in lines:
        if line.group is not None:
            phases = network.light_groups[line.group].phases
            found.setdefault(phases, (line.group, []))[1].append(line)
    yield from found.values()


def _instance(
    draft: Draft,
    name: str,
    mesh: bpy.types.Mesh,
    role: str,
    lines: Sequence[StopLine],
    height: float = 0.0,
) -> bpy.types.Object:
    """An object that shows the mesh at that height on each line's post.

    The viewport also draws the object that is instanced, so that stands on the first post.
    """
    places = np.array([line.post for line in lines]) + np.array([0.0, 0.0, height])
    turns = np.exp(1j * np.array([line.heading for line in lines]))
    offsets = places - places[0]
    corners = (offsets[:, :2] @ (1.0, 1j))[:, None] + turns[:, None] * (_FACE @ (1.0, 1j))
    corners /= turns[0]
    faces = np.stack([corners.real, corners.imag, offsets[:, 2:].repeat(3, axis=1)], axis=-1)
    holder = draft.object(name, draft.mesh(name, polygons(METAL, faces)), role)
    holder.location, holder.rotation_euler.z = places[0] / draft.scale, lines[0].heading
    holder.instance_type = "FACES"
    holder.show_instancer_for_viewport = holder.show_instancer_for_render = False
    draft.object(f"One of the {name}", mesh, "signals", holder)
    return holder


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
