"""Finding the corners of a straight track at which walls can trap a car.

A gate is as long as its node's width, and halves the turn. Measured square to the road, a corner
is therefore narrower: a 10 m road that turns by 170° is 0.9 m wide there. With no walls, a car
only runs wide. A smooth track rounds such a corner, or warns of a pinch.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import cross
from ..diagnostics import Finding
from .layout import Layout
from .names import node_name
from .section import BRIDGE, GROUND, TUNNEL, stretches


def check_corners(layout: Layout) -> Iterator[Finding]:
    track, sectors, spans = layout.track, layout.sectors, stretches(layout, "span")
    barriers = (spans == GROUND) & (stretches(layout, "barrier") > 0)
    walled = barriers | (spans == BRIDGE) | (spans == TUNNEL)
    if track.shape == "smooth" or not walled.any():
        return
    # At a fork or a merge the walls are open, and a gate there may lie almost along the branch.
    rows = np.flatnonzero(walled & ~layout.gates.sectors.at_junction)
    breadths, gates = np.full(len(layout.centres), np.inf), layout.right - layout.left
    for ends in (sectors.source[rows], sectors.target[rows]):
        np.minimum.at(breadths, ends, np.abs(cross(sectors.directions[rows], gates[ends])))
    # A node that is itself narrower than the car is `too_narrow`.
    trapping = (breadths < track.vehicle.width) & (layout.widths >= track.vehicle.width)
    for row in np.flatnonzero(trapping[: len(track.nodes)]).tolist():
        node = track.nodes[row]
        message = (
            f"The corner at {node_name(node)} is so sharp that the road is only "
            f"{breadths[row]:.2g} m wide there, and its walls can trap cars; blunt the corner, or "
            "make the track smooth."
        )
        yield "sharp_corner", [node.id], message, node.position
