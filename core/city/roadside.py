"""All that a town's mesh has beside its paving: pavements, bridges and tunnels."""

from collections.abc import Iterator

import numpy as np

from ..limits import WIDEST_PAVED, limit_length
from ..materials import CONCRETE, PAVEMENT
from ..mesh import Mesh
from ..roadside.bridges import Ground
from .bridges import bridges
from .cover import Cover, halved
from .edges import BUILDS, Edges, edges_of
from .network import RoadNetwork
from .solids import band, caps
from .stretches import Stretches
from .tunnels import tunnels

KERB = 0.12
"""How high a pavement stands, in metres."""
_KERBSTONE = 0.18
_SKIRT = 0.1  # Its back goes so far below the road, where the ground may have been fitted.


class Roadside:
    """There must be a lane."""

    def __init__(self, network: RoadNetwork) -> None:
        self.stretches = stretches = Stretches(network)
        widest = max(stretches.links[each.link].pavement for each in stretches.roads)
        limit_length(widest, WIDEST_PAVED, "A pavement is {} wide", "narrow it")
        self._paving = Cover(stretches.triangles(*BUILDS))
        self.edges = edges_of(stretches, self._paving)

    def meshes(self, ground: Ground | None) -> Iterator[Mesh]:
        yield from _pavements(self.edges)
        if self.stretches.feet:
            taken = Cover(np.concatenate([self._paving.triangles, halved(self.edges.strips())]))
            yield from bridges(self.stretches, self.edges, self._paving, taken, ground)
        yield from tunnels(self.stretches, self.edges)


def _pavements(edges: Edges) -> Iterator[Mesh]:
    edges = edges.only(edges.footway.max(axis=1) > 0.0)
    width = np.maximum(edges.footway, 0.004)  # Or a face that ends in a point would be lost.
    stone = np.minimum(_KERBSTONE, width / 2.0)
    outline = (0.0, -_SKIRT), (0.0, KERB), (stone, KERB), (width, KERB), (width, -_SKIRT)
    rails = [edges.beside(*each) for each in outline]
    for i, finish in enumerate((CONCRETE, CONCRETE, PAVEMENT, CONCRETE)):
        yield band(finish, *rails[i : i + 2])
    yield caps(CONCRETE, edges, [*rails[:2], *rails[3:]])
