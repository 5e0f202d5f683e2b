"""A town's whole mesh: its paving, the paint on that, and all that stands beside it."""

from dataclasses import replace

import numpy as np

from ..limits import MOST_PAVED_METRES, WIDEST_PAVED, limit_length
from ..materials import TOWN_MATERIALS, WHITE_PAINT, YELLOW_PAINT
from ..mesh import Mesh, joined, polygons, weld
from ..roadside.bridges import Ground
from .graph import half_width
from .layers import one_layer
from .markings import markings
from .network import RoadNetwork
from .roadside import Roadside
from .solids import lifted
from .stretches import has_roadside

_USUAL = 5  # So many of the materials have a slot in every town's mesh.
ROAD_HEIGHT, _PAINT_HEIGHT = 0.006, 0.019  # Apart, or the layers flicker through each other.
_ONE_HEIGHT = 0.01  # Nearer faces are one layer. It is less than the paint's height over the road.


def paving(network: RoadNetwork, *, ground: Ground | None = None) -> Mesh:
    """On roads, U runs across from 0 to 1 and V along, in road widths. The rest maps the ground.

    The materials always come in one order, so that a rebuilt mesh keeps its slots. Piers and
    the walls of ramps stand on the `ground`.
    """
    mesh = one_layer(layered(network, (ROAD_HEIGHT, _PAINT_HEIGHT)), _ONE_HEIGHT)
    mesh = replace(mesh, smooth=True, spare=len(TOWN_MATERIALS) - _USUAL)
    if network.lanes and has_roadside(network.roads):
        return joined([mesh, *Roadside(network).meshes(ground)])
    return mesh


def layered(network: RoadNetwork, lifts: tuple[float, float], *, first: bool = False) -> Mesh:
    """The surfaces and their paint, each lifted so far, with nothing cut away."""
    metres, advice = sum(x.length for x in network.lanes), "split them over several collections"
    limit_length(metres, MOST_PAVED_METRES, "The roads have {} of lanes to pave", advice)
    halves = (half_width(network.roads.links[lane.links[0]]) for lane in network.lanes)
    limit_length(2.0 * max(halves, default=0.0), WIDEST_PAVED, "A road is {} wide", "narrow it")
    paint = markings(network, first=first)
    parts = [polygons(material, np.empty((0, 4, 3))) for material in TOWN_MATERIALS]
    for colour in (WHITE_PAINT, YELLOW_PAINT):
        if quads := [each for material, each in paint if material == colour]:
            parts.append(polygons(colour, lifted(np.concatenate(quads), lifts[1])))
    parts += [replace(x, vertices=lifted(x.vertices, lifts[0])) for x in network.surfaces]
    return weld(parts)
