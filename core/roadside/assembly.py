"""A track's whole mesh."""

import numpy as np

from ..mesh import Mesh, joined
from ..track.geometry import TrackGeometry
from ..track.ribbon import ribbon, track_surfaces
from ..track.roadway import roadway_of
from ..track.section import BRIDGE, TUNNEL, section_of, stretches
from .barriers import barriers, block_marks
from .bridges import Ground, bridges
from .edges import Edges, edges_of
from .tunnels import portals, tunnels
from .verges import verges


def track_mesh(geometry: TrackGeometry, ground: Ground | None = None) -> Mesh:
    """The surface and its paint come first. Piers stand on the `ground`."""
    if not has_roadside(geometry):
        return track_surfaces(geometry)
    edges = track_edges(geometry)
    parts = [*verges(edges), *barriers(edges)]
    if geometry.track.look.structures:
        parts += [*bridges(edges, ground), *tunnels(edges)]
    return joined([ribbon(edges.road), *parts])


def track_edges(geometry: TrackGeometry) -> Edges:
    """For a track with a sector or more, cut wherever what stands beside it changes."""
    road = roadway_of(geometry, crossings=True)
    return edges_of(road, np.append(block_marks(road), road.marks_at(portals(road).ravel())))


def has_roadside(geometry: TrackGeometry) -> bool:
    """Whether the mesh is more than the surface and its paint."""
    if not len(geometry.sectors):
        return False
    section = section_of(geometry)
    return bool(section.verge or section.thickness) or has_walls(geometry)


def has_walls(geometry: TrackGeometry) -> bool:
    """Whether any stretch has a barrier, or is a bridge or a tunnel."""
    spans = stretches(geometry, "span")
    return bool(BRIDGE in spans or TUNNEL in spans or stretches(geometry, "barrier").any())
