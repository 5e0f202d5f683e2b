"""A town's tunnels: lit tubes with a flat crown, so that they can fork. Sizes are in metres."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..materials import CONCRETE, LAMP, STONE
from ..mesh import Mesh
from . import paths
from .edges import LINING, Edges
from .solids import band, blocks, caps, footprint, lifted, placed, sheet, upright
from .stretches import BURIED, Stretches

CROWN = 4.8
"""From the road up to the roof."""
LINTEL = 1.2
"""From there to the top of the block at a mouth."""
_HAUNCH = 1.6  # Over this height a wall curves into the roof.
_CURVE = np.linspace(0.0, np.pi / 2.0, 6)
_FLOOR = 0.4
_LAMP, _LAMP_SPACING, _MOST_LAMPS = (2.0, 0.35, 0.08), 7.0, 2_000


def tunnels(stretches: Stretches, edges: Edges) -> Iterator[Mesh]:
    if not any(each.build in BURIED for each in stretches.roads):
        return
    for build, finish, top in zip(BURIED, (CONCRETE, STONE), (LINING, LINTEL), strict=True):
        own, floor = edges.built(build), stretches.triangles(build)
        inner = vault(own, 0.0)
        corners = (0.0, CROWN + top), (own.outer, CROWN + top), (own.outer, -_FLOOR), (0.0, -_FLOOR)
        outer = [own.beside(*each) for each in corners]
        yield band(CONCRETE, *inner[:2])
        yield band(CONCRETE, *inner[1:])
        yield from (band(finish, *outer[i : i + 2]) for i in range(3))
        yield caps(finish, own, [*inner, *outer[:3], own.beside(own.footway, -_FLOOR)])
        yield sheet(CONCRETE, lifted(floor[:, ::-1], CROWN))
        yield sheet(finish, lifted(floor, CROWN + top))
        yield sheet(CONCRETE, lifted(floor[:, ::-1], -_FLOOR))
    yield _lintels(stretches)
    yield upright(CONCRETE, stretches.cuts("tunnel"), CROWN, CROWN + LINING)
    yield _lamps(stretches)


def vault(edges: Edges, beyond: float) -> list[Floats]:
    """Rails from a wall's foot to the roof over the kerb, so far outside the bore."""
    out, rise = edges.footway + beyond, _HAUNCH + beyond
    curve = [edges.beside(out * np.cos(x), CROWN - _HAUNCH + rise * np.sin(x)) for x in _CURVE]
    return [edges.beside(out, -beyond), *curve]


def _lintels(stretches: Stretches) -> Mesh:
    """The front and the back of each mouth's block, over the road."""
    rows = [
        placed(point, [0.0], (-each.half, each.half))[0]
        for each in stretches.roads
        if each.build == "mouth"
        for point, _ in each.ends()
    ]
    return upright(STONE, np.reshape(rows, (-1, 2, 3)), CROWN, CROWN + LINTEL)


def _lamps(stretches: Stretches) -> Mesh:
    places = []
    for path in (each.path for each in stretches.roads if each.build == "tunnel"):
        length = paths.length_of(path)
        count = min(round(length / _LAMP_SPACING), _MOST_LAMPS)
        places += [paths.point_at(path, (i + 0.5) * length / count) for i in range(count)]
    tops = lifted(np.reshape([footprint(x, *_LAMP[:2]) for x in places], (-1, 4, 3)), CROWN)
    return blocks(LAMP, lifted(tops, -_LAMP[2]), lifted(tops, _LAMP[2]))
