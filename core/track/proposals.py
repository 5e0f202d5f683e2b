"""Where a new node goes when the artist has not said."""

import numpy as np

from ..arrays import cross, norm, rightward
from ..level import Track, Vec3
from .geometry import compile_track
from .routes import NONE


def onward_position(track: Track, end: int) -> Vec3:
    """Straight on from an end, as far as its link is long."""
    geometry = compile_track(track)
    topology, centres = geometry.node_topology, geometry.centres
    at = topology.index[end]
    ahead = topology.next[at] == NONE
    other = topology.prev[at] if ahead else topology.next[at]
    reach = 2.0 * geometry.widths[at] if other == NONE else norm(centres[at] - centres[other])
    x, y = (centres[at, :2] + geometry.forward[at] * (reach if ahead else -reach)).tolist()
    return x, y, float(centres[at, 2])


def branch_position(track: Track, source: int) -> Vec3:
    """Ahead of a fork and clear of the road, on the side where most of the track lies."""
    geometry = compile_track(track)
    at = geometry.topology.index[source]
    centre, forward = geometry.centres[at], geometry.forward[at]
    side = -np.copysign(
        1.0, cross(forward, geometry.centres[: len(track.nodes)].mean(axis=0) - centre)
    )
    step = geometry.widths[at] * (2.5 * forward + 1.5 * side * rightward(forward))
    x, y = (centre[:2] + step).tolist()
    return x, y, float(centre[2])
