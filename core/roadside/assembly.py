"""A track's whole mesh."""

import numpy as np

from ..mesh import Mesh, joined
from ..track.geometry import TrackGeometry
from ..track.ribbon import ribbon, track_surfaces
from ..track.roadway import roadway_of
from ..track.section import BRIDGE, TUNNEL, section_of, stretches
from .barriers import barriers, block_marks
from .bridges import Ground, bridges
from .edges import edges_of
from .tunnels import portals, tunnels
from .verges import verges


def track_mesh(geometry: TrackGeometry, ground: Ground | None = None) -> Mesh:
    """The surface and its paint come first. Piers stand on the `ground`."""
    if not has_roadside(geometry):
        return track_surfaces(geometry)
    road = roadway_of(geometry, crossings=True)
    edges = edges_of(road, np.append(block_marks(road), road.marks_at(portals(road).ravel())))
    parts = [*verges(edges), *barriers(edges), *bridges(edges, ground), *tunnels(edges)]
    return joined([ribbon(road), *parts])


def has_roadside(geometry: TrackGeometry) -> bool:
    """Whether the mesh is more than the surface and its paint."""
    if not len(geometry.sectors):
        return False
    section, spans = section_of(geometry), stretches(geometry, "span")
    built = BRIDGE in spans or TUNNEL in spans or stretches(geometry, "barrier").any()
    return bool(section.verge or section.thickness or built)
